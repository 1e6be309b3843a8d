//! Folders of pattern files: the user's own, and Golly's collection where it is installed.

use super::lexicon::Term;
use crate::{golly, text};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) const PATTERN_EXTENSIONS: [&str; 10] = ["rle", "cells", "lif", "life", "mc", "mcl", "gz", "zip", "txt", "l"];
/// Listing stops here, in case the folder is a whole disk.
const MAX_ENTRIES: usize = 50_000;

/// The patterns on disk that the Library page lists beside the built-in ones.
#[derive(Default)]
pub(super) struct InstalledPatterns {
    /// This is `None` until the folders have been listed.
    pub folders: Option<Vec<PatternFolder>>,
    pub lexicon: Arc<[Term]>,
}

pub(crate) struct PatternFolder {
    pub title: String,
    pub folder: PathBuf,
    pub is_own: bool,
    /// For each file, its path below the folder as text, and its whole path. They are sorted by the text.
    pub files: Vec<(String, PathBuf)>,
}

impl PatternFolder {
    fn list(title: &str, folder: PathBuf, is_own: bool) -> Self {
        let mut files = Vec::new();
        let mut pending = vec![folder.clone()];
        let mut budget = 0..MAX_ENTRIES;
        while let Some(below) = pending.pop() {
            for (entry, _) in std::fs::read_dir(below).into_iter().flatten().flatten().zip(&mut budget) {
                let path = entry.path();
                let is_pattern = path.extension().is_some_and(|extension| {
                    PATTERN_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
                });
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    pending.push(path);
                } else if let Some(name) = path.strip_prefix(&folder).ok().filter(|_| is_pattern) {
                    files
                        .push((text::printable(&name.to_string_lossy()).replace(std::path::MAIN_SEPARATOR, "/"), path));
                }
            }
        }
        files.sort_by_cached_key(|(name, _)| name.to_lowercase());
        Self { title: text::printable(title), folder, is_own, files }
    }
}

/// Lists the user's own folders, and then Golly's.
pub(super) fn list_all(own: Vec<PathBuf>) -> Vec<PatternFolder> {
    let own = own.into_iter().map(|folder| {
        PatternFolder::list(&folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy(), folder.clone(), true)
    });
    own.chain(golly::folders("Patterns").next().map(|folder| PatternFolder::list("Golly's collection", folder, false)))
        .collect()
}

/// Returns whether a file is in Golly's collection, even through a link. Saving must never replace such a file.
pub(super) fn belongs_to_golly(file: &Path) -> bool {
    file.canonicalize().is_ok_and(|file| golly::folders("Patterns").any(|patterns| file.starts_with(patterns)))
}
