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
pub(super) const QUICKEST_CANCEL: Duration = Duration::from_millis(400);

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

pub(super) fn ask_system(blank: AsyncFileDialog, purpose: &Purpose, suggestion: &Path) -> Option<PathBuf> {
    let dialog = blank.set_directory(suggestion.parent().unwrap_or(suggestion));
    let name = suggestion.file_name().unwrap_or_default().to_string_lossy();
    let chosen = match purpose {
        Purpose::Open => pollster::block_on(
            dialog
                .add_filter("Patterns", &PATTERN_EXTENSIONS)
                .add_filter("Images", &["png", "gif", "bmp", "jpg", "jpeg"])
                .add_filter("Rules", &["rule", "table", "tree"])
                .add_filter("All files", &["*"])
                .pick_file(),
        ),
        Purpose::Script => pollster::block_on(dialog.add_filter("Scripts", &["lua", "py"]).pick_file()),
        Purpose::OpenSearch => {
            pollster::block_on(dialog.add_filter("Searches", &["json"]).add_filter("All files", &["*"]).pick_file())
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
