//! The file that a tab belongs to.

use crate::editor::pattern_folder;
use crate::editor::question::{Expected, SaveRequest};
use crate::files::FileStamp;
use crate::format::Notes;
use crate::simulation::Start;
use crate::simulation::history::EpochId;
use crate::text;
use std::collections::VecDeque;
use std::path::PathBuf;

#[derive(Clone, Default)]
pub(crate) struct FileState {
    pub path: Option<PathBuf>,
    pub notes: Notes,
    /// The numbers of the present version of the notes, and of the one that has been saved.
    pub notes_version: u64,
    pub saved_notes_version: u64,
    /// The file as it was when it was last read or saved.
    pub stamp: Option<FileStamp>,
    /// The epoch that was last saved or opened. It is `None` for recovered work, which is in none of the user's files.
    pub saved: Option<EpochId>,
    /// The path of the save that is in progress.
    pub saving_to: Option<PathBuf>,
    /// Saves that wait for the one in progress.
    pub next_saves: VecDeque<SaveRequest>,
}

impl FileState {
    /// Returns the state of a tab that has just been opened.
    pub(crate) fn of(start: &Start) -> Self {
        let mut path = start.path.clone();
        let mut notes = start.notes.clone();
        if let Some(borrowed) = path.take_if(|path| pattern_folder::belongs_to_golly(path)) {
            notes.name = notes.name.or(borrowed.file_name().map(|name| name.to_string_lossy().into()));
        }
        Self { path, notes, stamp: start.stamp, saved: Some(EpochId::default()), ..Self::default() }
    }

    pub(crate) fn name(&self) -> String {
        const LONGEST_NAME: usize = 120;
        let file_name = self.path.as_ref().and_then(|path| path.file_name()).map(|name| name.to_string_lossy().into());
        let name = file_name.or(self.notes.name.clone()).unwrap_or_else(|| "Untitled".into());
        text::printable(&name).chars().take(LONGEST_NAME).collect()
    }

    /// Returns what is at the path if no other program has written there.
    pub(crate) fn expected(&self) -> Expected {
        self.stamp.map_or(Expected::NoFile, Expected::File)
    }
}
