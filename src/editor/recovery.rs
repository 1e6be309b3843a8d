//! Keeps unsaved work on disk, and finds what a crashed window left behind.
//!
//! A recovery file is an ordinary pattern file whose first comment gives the format's version and
//! the name of the user's own file. Its window holds a lock on a file beside it for as long as it lives.

use crate::Soup;
use crate::format::{self, Document, Format, FormatError, ReadOptions};
use crate::simulation::Start;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const MARK: &str = "Lifeloom recovery 1 ";

/// A recovery file that no other window can claim.
#[derive(Debug)]
pub(crate) struct Recovery {
    path: PathBuf,
    lock: Option<File>,
}

impl Recovery {
    fn claim(path: PathBuf) -> io::Result<Self> {
        let lock = File::create(path.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Self { path, lock: Some(lock) })
    }

    pub(crate) fn create(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        Self::claim(folder.join(format!("{}-{}.pattern", std::process::id(), Soup::fresh_seed())))
    }

    /// The newest file whose window is gone.
    pub(crate) fn find_abandoned(folder: &Path) -> Option<Self> {
        let paths = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
        let mut paths: Vec<_> =
            paths.filter(|path| path.extension().is_some_and(|extension| extension == "pattern")).collect();
        paths.sort_by_key(|path| fs::metadata(path).and_then(|file| file.modified()).ok());
        paths.into_iter().rev().find_map(|path| Self::claim(path).ok())
    }

    pub(crate) fn write(&self, mut document: Document, original: Option<&Path>) -> Result<(), FormatError> {
        let original = original.and_then(|path| std::path::absolute(path).ok());
        document
            .notes
            .comments
            .insert(0, format!("{MARK}{}", serde_json::json!(original.as_deref().and_then(Path::to_str))));
        let is_listable = !document.pattern.is_repetitive() && format::losses(&document, Format::Rle).is_ok();
        crate::files::write_atomically(&self.path, |file| {
            format::write(&document, if is_listable { Format::Rle } else { Format::Macrocell }, file)
        })
    }

    pub(crate) fn read(&self, options: &ReadOptions) -> Result<Start, FormatError> {
        let mut start = Start::from(format::open(&self.path, options)?);
        let comments = &mut start.notes.comments;
        if let Some(original) = comments.first().and_then(|first| first.strip_prefix(MARK)) {
            start.path = serde_json::from_str(original).ok();
            comments.remove(0);
        }
        Ok(start)
    }

    pub(crate) fn discard(&self) {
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
        let found = Recovery::find_abandoned(folder.path()).unwrap();
        assert!(Recovery::find_abandoned(folder.path()).is_none());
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
}
