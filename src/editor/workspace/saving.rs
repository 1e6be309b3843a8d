//! Choosing paths, saving, and acting on the answers to questions.

use super::clipboard::GhostUse;
use super::state::Workspace;
use crate::editor::file_dialog::{self, Purpose, QUICKEST_CANCEL};
use crate::editor::jobs::{Failure, JobPurpose};
use crate::editor::notices::NoticeKind;
use crate::editor::question::{Answer, Expected, Question, SaveRequest};
use crate::editor::source::Source;
use crate::editor::tab_id::TabId;
use crate::editor::worker::Snapshot;
use crate::files::{self, FileStamp};
use crate::format::{self, Format};
use crate::simulation::history::EpochId;
use crate::text;
use std::path::PathBuf;
use std::time::Instant;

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

    fn save_as(&mut self, id: TabId, request: SaveRequest) {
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
        self.attempt(JobPurpose::Saving, Some(id), work, move |workspace, outcome| {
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

    fn suggested_path(&self, id: TabId, purpose: &Purpose) -> PathBuf {
        let file = self.find(id).map(|tab| &tab.file);
        let known = file.and_then(|file| file.path.as_ref()).or(self.settings.recent_files.first());
        let folder = known.and_then(|path| Some(std::path::absolute(path).ok()?.parent()?.to_owned()));
        let name = if *purpose == Purpose::SaveSearch {
            "search".into()
        } else {
            file.map(|file| file.name()).unwrap_or_default()
        };
        let stem: String =
            name.chars().take_while(|&c| c != '.').filter(|c| c.is_alphanumeric() || " -_'".contains(*c)).collect();
        let name = purpose.extensions().first().map_or(String::new(), |extension| format!("{stem}.{extension}"));
        folder.or(std::env::current_dir().ok()).unwrap_or_default().join(name)
    }

    pub(super) fn choose_path(&mut self, id: TabId, purpose: Purpose) {
        let suggestion = self.suggested_path(id, &purpose);
        if !self.host.has_file_dialogs {
            return self.questions.push_back(Question::Path(id, purpose, suggestion.to_string_lossy().into()));
        }
        if self.jobs.has(JobPurpose::ChoosingPath, None) {
            return;
        }
        let blank = self.host.blank_dialog.clone();
        let ask = move |_: &_| {
            let start = Instant::now();
            let chosen =
                std::panic::catch_unwind(|| file_dialog::ask_system(blank, &purpose, &suggestion)).ok().flatten();
            Ok((purpose, chosen, start.elapsed()))
        };
        self.spawn(JobPurpose::ChoosingPath, None, ask, move |workspace, (purpose, chosen, took)| match chosen {
            Some(path) => workspace.use_path(id, purpose, path, true),
            None if took < QUICKEST_CANCEL => {
                workspace.host.has_file_dialogs = false;
                workspace.choose_path(id, purpose);
            }
            None => workspace.give_up_path(&purpose),
        });
    }

    fn use_path(&mut self, id: TabId, purpose: Purpose, mut path: PathBuf, mut may_overwrite: bool) {
        if let Some(extension) = purpose.extensions().first().filter(|_| path.extension().is_none()) {
            path.set_extension(extension);
            may_overwrite = false;
        }
        match purpose {
            Purpose::Open => self.to_open.push_back(Source::File(path)),
            Purpose::Folder => self.add_folder(&path),
            Purpose::Script => self.run_script_file(&path),
            Purpose::OpenSearch => self.open_search(path),
            _ if self.find(id).is_none() => self.notices.show_error("that tab has been closed, so nothing was written"),
            _ if let Err(cause) = purpose.check(&path) => {
                self.notices.add(format!("cannot save {}: {cause}", path.display()), NoticeKind::FailedSave);
                match self.host.has_file_dialogs {
                    true => self.cancel_leaving(),
                    false => self.questions.push_front(Question::Path(id, purpose, path.to_string_lossy().into())),
                }
            }
            _ if !may_overwrite && path.exists() => self.questions.push_front(Question::Overwrite(id, purpose, path)),
            Purpose::Save => {
                let expected = if may_overwrite { Expected::Anything } else { Expected::NoFile };
                self.save_as(id, SaveRequest { path, expected, may_lose: false });
            }
            Purpose::Picture(request) => self.export(id, &request, path),
            Purpose::Recording => self.save_recording(path),
            Purpose::SaveSearch => self.save_search_as(path),
            Purpose::Csv => self.export_graph(id, path),
        }
    }

    /// The user has closed a dialog without choosing a path.
    fn give_up_path(&mut self, purpose: &Purpose) {
        self.cancel_leaving();
        if matches!(purpose, Purpose::Recording) {
            self.notices.show("the recording is not lost. File > Save the last recording saves it");
        }
    }

    fn discard_changes(&mut self, id: TabId) {
        let changes = self.find(id).map_or(0, |tab| tab.change_count());
        if let Some(closing) = &mut self.closing {
            closing.discarded.push((id, changes));
        }
    }

    /// Returns whether a save is under way, or a path is being chosen for one.
    pub(super) fn is_saving(&self) -> bool {
        self.jobs.has(JobPurpose::Saving, None) || self.jobs.has(JobPurpose::ChoosingPath, None)
    }

    pub(super) fn answer(&mut self, answer: Answer) {
        let Some(question) = self.questions.pop_front() else { return };
        match (question, answer) {
            (Question::RunScript(path), Answer::Yes) => self.run_script_file(&path),
            (Question::Script(_), answer) => self.answer_script(answer),
            (Question::Discard(id), Answer::Yes) => self.save(id),
            (Question::Discard(id), Answer::No) => self.discard_changes(id),
            (Question::DiscardSearch(_), Answer::Yes) => self.choose_path(self.active, Purpose::SaveSearch),
            (Question::DiscardSearch(_), Answer::No) => self.search = None,
            (Question::DiscardAll(tabs), Answer::Yes) => {
                if let Some(closing) = &mut self.closing {
                    closing.to_save = tabs.into_iter().map(|(id, _)| id).collect();
                }
            }
            (Question::DiscardAll(tabs), Answer::No) => {
                for (id, _) in tabs {
                    self.discard_changes(id);
                }
            }
            (Question::Cut(id, rule, _), Answer::Yes) => {
                if let Some(tab) = self.find_mut(id) {
                    tab.change_rule(rule, true);
                }
            }
            (Question::Recover(files), Answer::Yes) => self.recover(files),
            (Question::Recover(files), Answer::No) => {
                for file in files {
                    file.discard();
                }
            }
            (Question::Lossy(id, request, _), Answer::Yes) => {
                self.save_as(id, SaveRequest { may_lose: true, ..request })
            }
            (Question::Changed(id, request), Answer::Yes) => {
                self.save_as(id, SaveRequest { expected: Expected::Anything, ..request })
            }
            (Question::Changed(id, _), Answer::No) => self.choose_path(id, Purpose::Save),
            (Question::Path(id, purpose, _), Answer::Path(typed)) => {
                let at_home = typed.trim().strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
                self.use_path(id, purpose, at_home.unwrap_or_else(|| typed.trim().into()), false);
            }
            (Question::Path(_, purpose, _) | Question::Overwrite(_, purpose, _), Answer::Cancel) => {
                self.give_up_path(&purpose)
            }
            (Question::Overwrite(id, purpose, path), Answer::Yes) => self.use_path(id, purpose, path, true),
            (Question::Pick { source, is_for_pasting, .. }, Answer::Pattern(number)) => {
                let picked = Source::Picked(Box::new(source), number);
                if is_for_pasting { self.stamp(picked, GhostUse::Pasted) } else { self.to_open.push_back(picked) }
            }
            (Question::InstallRule(id, offer), answer @ (Answer::Yes | Answer::No)) => {
                let is_installed = self.install_rule(&offer);
                if let Some(tab) = self.find_mut(id).filter(|_| is_installed && answer == Answer::Yes) {
                    tab.change_rule(offer.rule, false);
                }
            }
            _ => self.cancel_leaving(),
        }
    }
}
