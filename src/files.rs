//! Replaces a file whole or not at all, and only one that may be replaced.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};
use tempfile::NamedTempFile;

/// A file on its way is named by these, whatever the length of the name that it will get.
const DRAFT_PREFIX: &str = ".lifeloom-";
const DRAFT_SUFFIX: &str = ".draft";
/// As Linux allows.
const MOST_LINKS: usize = 40;

/// Tells whether a file has been written since it was last looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct FileStamp {
    bytes: u64,
    pub modified: Option<SystemTime>,
}

impl FileStamp {
    /// `None` unless there is an ordinary file.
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

/// Where a write to `path` would land: at the end of its links, even if nothing is there yet.
fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else {
            let name = path.file_name().ok_or(io::ErrorKind::IsADirectory)?;
            return Ok(fs::canonicalize(folder_of(&path))?.join(name));
        };
        path = folder_of(&path).join(target);
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// Whether two paths lead to one file, which need not exist.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    let resolved = |path| fs::canonicalize(path).or_else(|_| destination(path)).ok();
    a == b || resolved(a).is_some_and(|a| Some(a) == resolved(b))
}

/// Removes what killed saves have left in a folder. A living save holds a lock on its draft.
pub(crate) fn sweep_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_draft = entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX));
        let Some(about) = is_draft.then(|| entry.metadata().ok()).flatten().filter(fs::Metadata::is_file) else {
            continue;
        };
        // An empty one may have been made this instant, and not be locked yet.
        let is_old = about.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > Duration::from_secs(1)));
        if (about.len() > 0 || is_old) && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// An empty file beside `target`, with the permissions that it should end up with.
fn draft_for(target: &Path) -> io::Result<NamedTempFile> {
    let existing = match fs::metadata(target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        found => Some(found?),
    };
    // Renaming needs only the folder's permission, so the file's own has to be asked for.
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

/// Replaces a file only once `fill` has succeeded. It writes through a link, and into a pipe or
/// device, instead of replacing them.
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
    // The new name outlasts a power cut only once its folder is on disk. Not every system can do that.
    File::open(folder_of(&target)).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

/// Fails where [`write_atomically`] would fail at once, and changes nothing.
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

/// Waits for `patience`, and says whether one call on a pipe has been blocked throughout.
pub(crate) fn is_stuck_on_pipe(patience: Duration) -> bool {
    let ended = PIPE_CALLS_ENDED.load(Relaxed);
    let is_within_call = PIPE_CALLS_BEGUN.load(Relaxed) > ended;
    std::thread::sleep(patience);
    is_within_call && PIPE_CALLS_ENDED.load(Relaxed) == ended
}

/// A destination that blocks for as long as no one reads from it.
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
    fn the_draft_of_a_killed_save_goes_and_that_of_a_living_one_stays() {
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
