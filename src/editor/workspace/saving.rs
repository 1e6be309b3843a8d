//! Saves a tab's world to its file.

use super::state::Workspace;
use crate::editor::file_dialog::Purpose;
use crate::editor::jobs::{Failure, JobPurpose};
use crate::editor::notices::NoticeKind;
use crate::editor::question::{Expected, Question, SaveRequest};
use crate::editor::tab_id::TabId;
use crate::editor::worker::Snapshot;
use crate::files::{self, FileStamp};
use crate::format::{self, Format};
use crate::simulation::history::EpochId;
use crate::text;

enum Outcome {
    Saved {
        stamp: Option<FileStamp>,
        epoch: EpochId,
        last_epoch: EpochId,
        generation: String,
    },
    WouldLose(String),
    /// Someone else has written to the path.
    Changed,
}

fn write(snapshot: Snapshot, request: &SaveRequest) -> Result<Outcome, Failure> {
    let path = &request.path;
    let Snapshot { document, epoch, last_epoch } = snapshot;
    let loss = format::losses(&document, Format::for_path(path)?.0)?;
    if let Some(loss) = loss.filter(|_| !request.may_lose) {
        return Ok(Outcome::WouldLose(loss));
    }
    // If the file has been deleted, writing it again loses nothing.
    let found = FileStamp::of(path).map(Expected::File);
    if request.expected != Expected::Anything && found.is_some_and(|found| found != request.expected) {
        return Ok(Outcome::Changed);
    }
    format::save(&document, path)?;
    Ok(Outcome::Saved { stamp: FileStamp::of(path), epoch, last_epoch, generation: text::grouped(document.generation) })
}

impl Workspace {
    /// Saves a tab to its own file, or asks for a path if it has no file in a format that can be written.
    pub(super) fn save(&mut self, id: TabId) {
        let Some(file) = self.find(id).map(|tab| &tab.file) else { return };
        match file.path.clone().filter(|path| Format::for_path(path).is_ok()) {
            Some(path) => self.save_as(id, SaveRequest { path, expected: file.expected(), may_lose: false }),
            None => self.choose_path(id, Purpose::Save),
        }
    }

    pub(super) fn save_as(&mut self, id: TabId, request: SaveRequest) {
        let is_saving = self.jobs.has(JobPurpose::Saving, Some(id));
        // Another tab may be saving to the same path, and its file would not be there yet.
        let mut targets = self.tabs.iter().filter(|tab| tab.id != id).filter_map(|tab| tab.file.saving_to.as_ref());
        if request.expected != Expected::Anything && targets.any(|path| files::is_same_file(path, &request.path)) {
            return self.questions.push_back(Question::Changed(id, request));
        }
        let Some(tab) = self.find_mut(id) else { return };
        if is_saving {
            return tab.file.next_saves.push_back(request);
        }
        tab.file.saving_to = Some(request.path.clone());
        let snapshot = tab.snapshot(None);
        let orders = tab.worker.sent;
        let asked = request.clone();
        let notes_version = tab.file.notes_version;
        let work = move |_: &_| write(snapshot()?, &asked);
        self.spawn_with_outcome(JobPurpose::Saving, Some(id), work, move |workspace, outcome| {
            workspace.end_save(id, request, [orders, notes_version], outcome);
            if let Some(next) = workspace.find_mut(id).and_then(|tab| tab.file.next_saves.pop_front()) {
                workspace.save_as(id, next);
            }
        });
    }

    fn end_save(
        &mut self,
        id: TabId,
        request: SaveRequest,
        [orders, notes_version]: [u64; 2],
        outcome: Result<Outcome, Failure>,
    ) {
        if let Some(tab) = self.find_mut(id) {
            tab.file.saving_to = None;
        }
        match outcome {
            Ok(Outcome::WouldLose(loss)) => self.questions.push_back(Question::Lossy(id, request, loss)),
            Ok(Outcome::Changed) => self.questions.push_back(Question::Changed(id, request)),
            Ok(Outcome::Saved { stamp, epoch, last_epoch, generation }) => {
                let path = request.path;
                self.notices.remove(|notice| notice.kind == NoticeKind::FailedSave);
                self.notices.show(match epoch == last_epoch {
                    true => format!("saved {}", path.display()),
                    false => format!(
                        "saved generation {generation} in {}. Later edits on the timeline are not in it",
                        path.display()
                    ),
                });
                self.settings.note_recent(&path);
                let Some(tab) = self.find_mut(id) else { return };
                tab.note_timeline(orders, last_epoch);
                tab.file.saved_notes_version = notes_version;
                tab.file.stamp = stamp;
                tab.file.saved = Some(epoch);
                tab.is_placeholder = false;
                // Waiting saves to the same path must expect the file that has just been written.
                let expected = tab.file.expected();
                let waiting = tab.file.next_saves.iter_mut().filter(|next| files::is_same_file(&next.path, &path));
                for next in waiting {
                    next.expected = expected;
                }
                tab.file.path = Some(path);
            }
            Err(failure) => {
                self.closing = None;
                self.notices.add(format!("cannot save {}: {failure}", request.path.display()), NoticeKind::FailedSave);
            }
        }
    }

    /// Returns whether a save is under way, or a path is being chosen for one.
    pub(super) fn is_saving(&self) -> bool {
        self.jobs.has(JobPurpose::Saving, None) || self.jobs.has(JobPurpose::ChoosingPath, None)
    }
}
