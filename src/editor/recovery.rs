//! Keeps unsaved work on disk, and finds what a crashed window left behind.
//!
//! A recovery file is an ordinary pattern file whose first comment gives the format's version and
//! the user's own file. Its window holds a lock on a file beside it for as long as it lives.

use crate::Soup;
use crate::files::{self, FileStamp};
use crate::format::{self, Document, Format, FormatError, ReadOptions};
use crate::simulation::Start;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// The start of the first comment in version 1. The path follows as JSON.
const MARK_1: &str = "Lifeloom recovery 1 ";
/// The start of the first comment in version 2. An [`Original`] follows as JSON.
const MARK_2: &str = "Lifeloom recovery 2 ";

/// The user's own file, as it was when it was last read or saved.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Original {
    path: Option<String>,
    stamp: Option<FileStamp>,
}

/// A recovery file that no other window can claim.
#[derive(Debug)]
pub(crate) struct Recovery {
    path: PathBuf,
    lock: Option<File>,
    is_discarded: AtomicBool,
}

impl Recovery {
    fn claim(path: PathBuf) -> io::Result<Self> {
        let lock = File::create(path.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Self { path, lock: Some(lock), is_discarded: AtomicBool::new(false) })
    }

    pub(super) fn create(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        loop {
            let path = folder.join(format!("{}-{}.pattern", std::process::id(), Soup::fresh_seed()));
            if !path.exists() && !path.with_extension("lock").exists() {
                return Self::claim(path);
            }
        }
    }

    /// Returns the recovery files whose windows have ended, oldest first. It also removes their stale locks and
    /// half-written files.
    pub(super) fn find_abandoned(folder: &Path) -> Vec<Self> {
        files::sweep_drafts(folder);
        let mut found = Vec::new();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            match name.split('.').collect::<Vec<_>>()[..] {
                [_, "pattern"] => found.extend(Self::claim(entry.path())),
                [_, "lock"] if !entry.path().with_extension("pattern").exists() => {
                    drop(Self::claim(entry.path().with_extension("pattern")))
                }
                // Release 0.1.0 wrote its drafts under such names.
                ["", owner, "pattern", _] if Self::claim(folder.join(owner).with_extension("pattern")).is_ok() => {
                    fs::remove_file(entry.path()).ok();
                }
                _ => {}
            }
        }
        found.sort_by_key(|file| FileStamp::of(&file.path).and_then(|stamp| stamp.modified));
        found
    }

    pub(super) fn write(
        &self,
        mut document: Document,
        path: Option<&Path>,
        stamp: Option<FileStamp>,
    ) -> Result<(), FormatError> {
        let path = path.and_then(|path| std::path::absolute(path).ok()?.into_os_string().into_string().ok());
        let original = serde_json::to_string(&Original { path, stamp }).map_err(io::Error::other)?;
        document.notes.comments.insert(0, format!("{MARK_2}{original}"));
        let is_listable = !document.pattern.is_repetitive() && format::losses(&document, Format::Rle).is_ok();
        let written = files::write_atomically(&self.path, |file| {
            format::write(&document, if is_listable { Format::Rle } else { Format::Macrocell }, file)
        });
        if self.is_discarded.load(SeqCst) {
            self.discard();
        }
        written
    }

    pub(super) fn read(&self, options: &ReadOptions) -> Result<Start, FormatError> {
        let mut start = Start::from(format::open(&self.path, options)?);
        let first = start.notes.comments.first().map_or("", String::as_str);
        let original = if let Some(original) = first.strip_prefix(MARK_2) {
            serde_json::from_str(original).unwrap_or_default()
        } else if let Some(path) = first.strip_prefix(MARK_1) {
            self.original_of_version_1(serde_json::from_str(path).ok())
        } else {
            return Ok(start);
        };
        start.notes.comments.remove(0);
        Ok(Start { path: original.path.map(PathBuf::from), stamp: original.stamp, ..start })
    }

    /// Version 1 has no stamp. A file that is no newer than the recovery file is taken to be unchanged.
    fn original_of_version_1(&self, path: Option<String>) -> Original {
        let written = FileStamp::of(&self.path).and_then(|stamp| stamp.modified);
        let stamp = path.as_ref().and_then(|path| FileStamp::of(Path::new(path)));
        Original { path, stamp: stamp.filter(|stamp| stamp.modified <= written) }
    }

    /// Renames a file that cannot be read so that it is not offered again, and returns the new path.
    pub(super) fn set_aside(&self) -> io::Result<PathBuf> {
        let aside = self.path.with_extension("damaged.rle");
        fs::rename(&self.path, &aside).map(|()| aside)
    }

    /// Removes the file. If it is still being written, it is removed when the write ends.
    pub(super) fn discard(&self) {
        self.is_discarded.store(true, SeqCst);
        fs::remove_file(&self.path).ok();
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        // Windows cannot remove an open file.
        self.lock = None;
        fs::remove_file(self.path.with_extension("lock")).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulation::Seed;
    use crate::testing::{GLIDER, pattern};

    #[test]
    fn version_1_opens_whole_and_only_once_its_window_is_gone() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("1-1.pattern"), include_str!("../../tests/samples/recovery-v1.pattern")).unwrap();
        let found = Recovery::find_abandoned(folder.path()).remove(0);
        assert!(Recovery::find_abandoned(folder.path()).is_empty());
        let start = found.read(&ReadOptions::default()).unwrap();
        assert!(
            matches!(start.seed, Seed::Cells(cells) if cells == pattern(GLIDER).translated(&crate::Point::new(-1, 4)))
        );
        assert_eq!((start.rule.to_string(), start.generation), ("B36/S23:T40,30".into(), 12.into()));
        assert_eq!(start.path.unwrap(), Path::new("/patterns/my glider.rle"));
        assert_eq!(
            (start.notes.name.unwrap(), start.notes.comments),
            ("Work in progress".into(), vec!["A comment of the user's.".into()])
        );
    }

    #[test]
    fn version_2_opens_whole_and_is_written_back_the_same() {
        let folder = tempfile::tempdir().unwrap();
        let sample = include_str!("../../tests/samples/recovery-v2.pattern");
        fs::write(folder.path().join("1-1.pattern"), sample).unwrap();
        let found = Recovery::find_abandoned(folder.path()).remove(0);
        let Start { seed: Seed::Cells(cells), rule, generation, notes, path, stamp, .. } =
            found.read(&ReadOptions::default()).unwrap()
        else {
            panic!("no cells")
        };
        assert!(stamp.is_some() && path.is_some());
        found.write(Document { generation, notes, ..Document::new(cells, rule) }, path.as_deref(), stamp).unwrap();
        if cfg!(unix) {
            assert_eq!(fs::read_to_string(&found.path).unwrap(), sample);
        }
    }

    #[test]
    fn what_killed_windows_left_is_swept_up() {
        let folder = tempfile::tempdir().unwrap();
        let living = Recovery::create(folder.path()).unwrap();
        for name in ["7-7.lock", ".7-7.pattern.a1B2c3", ".lifeloom-a1B2c3.draft"] {
            fs::write(folder.path().join(name), "half").unwrap();
        }
        assert!(Recovery::find_abandoned(folder.path()).is_empty());
        let left: Vec<_> = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert_eq!(left, [living.path.with_extension("lock")]);
    }
}
