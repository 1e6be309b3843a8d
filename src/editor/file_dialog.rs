//! Asks the operating system's file dialog for a path, and says what the path is for.

use super::jobs::Failure;
use super::pattern_folder::PATTERN_EXTENSIONS;
use crate::render::export::{self, CellSize};
use crate::script::{Prompt, PromptKind};
use crate::{files, format};
use rfd::AsyncFileDialog;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// If a dialog returns faster than this, the user did not cancel it: the system has no file dialog.
pub(super) const MIN_TIME_TO_CANCEL: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    Everything,
    View,
    Selection,
}

/// What the user asks of an export.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PictureRequest {
    pub is_animated: bool,
    pub extent: Extent,
    pub cell_size: Option<CellSize>,
    pub frames: u32,
    pub every: u64,
    /// Frames a second.
    pub rate: u32,
    /// Whether one period takes the place of `frames`, if there is one.
    pub finds_period: bool,
    pub has_grid_lines: bool,
    pub has_labels: bool,
    pub explains: bool,
}

impl Default for PictureRequest {
    fn default() -> Self {
        Self {
            is_animated: false,
            extent: Extent::View,
            cell_size: None,
            frames: 60,
            every: 1,
            rate: 10,
            finds_period: true,
            has_grid_lines: false,
            has_labels: true,
            explains: false,
        }
    }
}

/// What a path is wanted for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Purpose {
    Open,
    Save,
    Picture(PictureRequest),
    Recording,
    Csv,
    Folder,
    Script,
    OpenSearch,
    SaveSearch,
}

impl Purpose {
    /// Checks that the file could be written.
    pub(super) fn check(&self, path: &Path) -> Result<(), Failure> {
        match self {
            Self::Save => format::Format::for_path(path).map(drop)?,
            Self::Picture(_) => export::is_animated(path).map(drop)?,
            Self::Recording if !export::is_animated(path).unwrap_or(false) => {
                return Err("the name must end in .gif".into());
            }
            _ => {}
        }
        Ok(files::check_writable(path)?)
    }

    /// Returns the extensions of the file to write, the usual one first. There are none if no file is written.
    pub(super) fn extensions(&self) -> &'static [&'static str] {
        match self {
            Self::Open | Self::Folder | Self::Script | Self::OpenSearch => &[],
            Self::SaveSearch => &["json"],
            Self::Save => &["rle", "mc", "cells", "lif", "gz"],
            Self::Picture(picture) if picture.is_animated => &["gif"],
            Self::Picture(_) => &["png"],
            Self::Recording => &["gif"],
            Self::Csv => &["csv"],
        }
    }
}

/// Returns the name and the extensions of each kind of file that the dialog offers to open.
///
/// macOS merges the filters into one list and has no wildcard, so it would grey out every file with another extension.
/// A pattern is recognised by its content, and so it gets no filters there.
fn filters_for_opening(purpose: &Purpose, merges_filters: bool) -> Vec<(&'static str, &'static [&'static str])> {
    const SCRIPTS: (&str, &[&str]) = ("Scripts", &["lua", "py"]);
    const ALL: (&str, &[&str]) = ("All files", &["*"]);
    match purpose {
        Purpose::Script => vec![SCRIPTS],
        _ if merges_filters => Vec::new(),
        Purpose::OpenSearch => vec![("Searches", &["json"]), ALL],
        _ => vec![
            ("Patterns", &PATTERN_EXTENSIONS),
            ("Images", &["png", "gif", "bmp", "jpg", "jpeg"]),
            ("Rules", &["rule", "table", "tree"]),
            SCRIPTS,
            ALL,
        ],
    }
}

pub(super) fn ask_system(blank: AsyncFileDialog, purpose: &Purpose, suggestion: &Path) -> Option<PathBuf> {
    let dialog = blank.set_directory(suggestion.parent().unwrap_or(suggestion));
    let name = suggestion.file_name().unwrap_or_default().to_string_lossy();
    let chosen = match purpose {
        Purpose::Open | Purpose::Script | Purpose::OpenSearch => {
            let filters = filters_for_opening(purpose, cfg!(target_os = "macos"));
            let filtered =
                filters.iter().fold(dialog, |dialog, (name, extensions)| dialog.add_filter(*name, extensions));
            pollster::block_on(filtered.pick_file())
        }
        Purpose::Folder => pollster::block_on(dialog.pick_folder()),
        _ => pollster::block_on(
            dialog.add_filter(purpose.extensions().join(", "), purpose.extensions()).set_file_name(name).save_file(),
        ),
    };
    chosen.map(|file| file.path().into())
}

pub(super) fn ask_system_for_script(blank: AsyncFileDialog, prompt: &Prompt) -> Option<PathBuf> {
    let suggestion = Path::new(&prompt.suggestion);
    let (folder, name) = match suggestion.is_dir() {
        true => (suggestion, Default::default()),
        false => (suggestion.parent().unwrap_or(suggestion), suggestion.file_name().unwrap_or_default()),
    };
    let dialog = blank.set_title(&prompt.title).set_directory(folder);
    let chosen = match prompt.kind {
        PromptKind::Folder => pollster::block_on(dialog.pick_folder()),
        PromptKind::FileToSave => pollster::block_on(dialog.set_file_name(name.to_string_lossy()).save_file()),
        _ => pollster::block_on(dialog.pick_file()),
    };
    chosen.map(|file| file.path().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_open_dialog_lets_the_user_choose_any_file() {
        for purpose in [Purpose::Open, Purpose::OpenSearch] {
            assert!(filters_for_opening(&purpose, true).is_empty());
            assert!(filters_for_opening(&purpose, false).iter().any(|(_, extensions)| extensions == &["*"]));
        }
    }
}
