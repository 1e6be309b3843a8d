//! Saves files safely.
//!
//! [`write_atomically`] writes a temporary file, called a draft, beside its target and then renames it, so a failed
//! save never damages the old file. [`FileStamp`] detects that another program has changed a file. [`Piped`] records
//! when a write is blocked on a pipe, so that Ctrl+C can still end the program.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};
use tempfile::NamedTempFile;

/// A draft's name does not include the target's, which may already be as long as the file system allows.
const DRAFT_PREFIX: &str = ".lifeloom-";
const DRAFT_SUFFIX: &str = ".draft";
/// The longest chain of symbolic links that is followed. Linux has the same limit.
const MAX_LINKS: usize = 40;

/// A file's size and modification time. Comparing two stamps tells whether the file has been written in between.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct FileStamp {
    bytes: u64,
    pub modified: Option<SystemTime>,
}

impl FileStamp {
    /// Returns `None` unless `path` is a regular file.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Self { bytes: file.len(), modified: file.modified().ok().filter(|&time| time >= SystemTime::UNIX_EPOCH) })
    }
}

pub(crate) fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Returns the file that a write to `path` would reach after following symbolic links, even if it does not exist yet.
fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else {
            let name = path.file_name().ok_or(io::ErrorKind::IsADirectory)?;
            return Ok(fs::canonicalize(folder_of(&path))?.join(name));
        };
        path = folder_of(&path).join(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// Whether two paths lead to one file, which need not exist.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    let resolved = |path| fs::canonicalize(path).or_else(|_| destination(path)).ok();
    a == b || resolved(a).is_some_and(|a| Some(a) == resolved(b))
}

/// Removes the drafts that killed processes have left in a folder. A save in progress holds a lock on its draft.
pub(crate) fn sweep_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_draft = entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX));
        if !is_draft {
            continue;
        }
        let Some(metadata) = entry.metadata().ok().filter(fs::Metadata::is_file) else { continue };
        // An empty draft may have just been created, and not be locked yet.
        let is_old = metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > Duration::from_secs(1)));
        if (metadata.len() > 0 || is_old) && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// Creates an empty draft beside `target`, with the owner and permissions of any file that it will replace.
fn draft_for(target: &Path) -> io::Result<NamedTempFile> {
    let existing = match fs::metadata(target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        found => Some(found?),
    };
    // Renaming needs only write access to the folder, so the file's own permissions have to be checked here.
    if existing.as_ref().is_some_and(|file| file.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    if existing.is_some() {
        File::options().write(true).open(target)?;
    }
    let mut builder = tempfile::Builder::new();
    builder.prefix(DRAFT_PREFIX).suffix(DRAFT_SUFFIX);
    let draft = builder.make_in(folder_of(target), |path| File::create_new(path))?;
    // Some file systems have neither locks nor permissions.
    draft.as_file().try_lock().ok();
    if let Some(existing) = existing {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(draft.as_file(), Some(existing.uid()), Some(existing.gid())).ok();
        }
        draft.as_file().set_permissions(existing.permissions()).ok();
    }
    Ok(draft)
}

/// Replaces a file only once `fill` has succeeded. A symbolic link is followed, and a pipe or a device is written to
/// directly, so none of those is replaced.
pub(crate) fn write_atomically<E: From<io::Error>>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fill(&mut Piped(waiting_on_pipe(|| File::options().write(true).open(path))?));
    }
    let target = destination(path)?;
    sweep_drafts(folder_of(&target));
    let mut draft = draft_for(&target)?;
    fill(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    draft.persist(&target).map_err(|failure| failure.error)?;
    // The rename survives a power cut only once the folder is synced. Not every system can sync a folder.
    File::open(folder_of(&target)).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

/// Checks that [`write_atomically`] could start writing to `path`, without changing the file.
pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(existing) if existing.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(existing) if !existing.is_file() => Ok(()),
        _ => draft_for(&destination(path)?)?.close(),
    }
}

static PIPE_CALLS_BEGUN: AtomicU64 = AtomicU64::new(0);
static PIPE_CALLS_ENDED: AtomicU64 = AtomicU64::new(0);

fn waiting_on_pipe<T>(call: impl FnOnce() -> T) -> T {
    PIPE_CALLS_BEGUN.fetch_add(1, Relaxed);
    let outcome = call();
    PIPE_CALLS_ENDED.fetch_add(1, Relaxed);
    outcome
}

/// Sleeps for `duration`, and returns whether one call on a pipe was blocked for all of that time.
pub(crate) fn is_stuck_on_pipe(duration: Duration) -> bool {
    let ended = PIPE_CALLS_ENDED.load(Relaxed);
    let is_within_call = PIPE_CALLS_BEGUN.load(Relaxed) > ended;
    std::thread::sleep(duration);
    is_within_call && PIPE_CALLS_ENDED.load(Relaxed) == ended
}

/// Wraps a writer that may block for as long as nothing reads from it, so that [`is_stuck_on_pipe`] can notice.
pub(crate) struct Piped<W>(pub W);

impl<W: Write> Write for Piped<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        waiting_on_pipe(|| self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        waiting_on_pipe(|| self.0.flush())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::fs::{PermissionsExt, symlink};

    fn write(path: &Path) -> io::Result<()> {
        check_writable(path).and_then(|()| write_atomically(path, |file| file.write_all(b"new")))
    }

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn a_file_keeps_its_permissions_and_a_read_only_one_its_content() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a".repeat(251) + ".rle");
        for (permissions, content) in [(0o640, "new"), (0o444, "old")] {
            fs::write(&path, "old").unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(permissions)).unwrap();
            assert_eq!(write(&path).is_ok(), content == "new");
            assert_eq!((fs::read_to_string(&path).unwrap().as_str(), mode(&path)), (content, permissions));
        }
        assert!(write(&folder.path().join("a".repeat(256))).is_err());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_dangling_link_is_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let [link, target, plain, circle] = ["link", "target", "plain", "circle"].map(|name| folder.path().join(name));
        symlink("target", &link).unwrap();
        assert!(is_same_file(&link, &folder.path().join("./target")) && !is_same_file(&link, &plain));
        write(&link).unwrap();
        fs::write(&plain, "").unwrap();
        assert!(link.is_symlink() && fs::read(&target).unwrap() == b"new" && mode(&target) == mode(&plain));
        symlink("circle", &circle).unwrap();
        assert!(write(&circle).is_err() && circle.is_symlink());
    }

    #[test]
    fn the_draft_of_a_killed_save_is_removed_and_that_of_a_running_save_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let killed = folder.path().join(".lifeloom-abcdef.draft");
        fs::write(&killed, "half").unwrap();
        write_atomically(&folder.path().join("slow"), |file| {
            file.write_all(b"half")?;
            write(&folder.path().join("quick"))
        })
        .unwrap();
        assert!(!killed.exists() && fs::read_dir(folder.path()).unwrap().count() == 2);
    }
}
