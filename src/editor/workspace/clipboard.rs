//! Copying, pasting, and the other things that need the selection's cells in the window.

use super::state::Workspace;
use crate::analysis::Search;
use crate::construction::Device;
use crate::editing::camera::Pixel;
use crate::editing::tools::{Tool, Toolbox};
use crate::editor::clipboard::ClipboardUse;
use crate::editor::copy_form::CopyForm;
use crate::editor::jobs::{Failure, JobPurpose};
use crate::editor::question::{Answer, Question};
use crate::editor::source::{Found, Source};
use crate::editor::tab::Ghost;
use crate::editor::worker::Order;
use crate::format::{Document, ReadOptions};
use crate::script::Script;
use crate::simulation::Seed;
use crate::{Progress, Rect, library, text};

/// What a ghost is made for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GhostUse {
    Pasted,
    /// It comes from the library, so an empty tab takes its rule.
    Stamped,
    /// It replaces the copies of the selection.
    Replacement,
}

impl Workspace {
    pub(super) fn use_clipboard(&mut self, text: String) {
        match self.clipboard.take_use() {
            ClipboardUse::Replace if text.trim().is_empty() => {
                self.notices.show("the clipboard is empty. First copy the object that is to replace them");
            }
            ClipboardUse::Paste | ClipboardUse::Open if text.trim().is_empty() => {
                self.notices.show("the clipboard holds no text");
            }
            ClipboardUse::Paste => self.stamp(Source::Text(text), GhostUse::Pasted),
            ClipboardUse::Replace => self.stamp(Source::Text(text), GhostUse::Replacement),
            ClipboardUse::Open => self.to_open.push_back(Source::Text(text)),
            ClipboardUse::Run => self.run_script(Script::of_text("the clipboard", &text)),
            ClipboardUse::ForScript => self.answer_script(Answer::Path(text)),
        }
    }

    /// Fetches the cells of a selection that has just been picked up, to show them on the move.
    pub(super) fn lift_selection(&mut self) {
        let tab = self.tab_mut();
        let snapshot = tab.snapshot_of(tab.view.selection.clone());
        self.spawn_for_tab(
            JobPurpose::ReadingCells,
            |_| snapshot(),
            |tab, lifted| {
                if let Some(cells) = tab.lifted_cells() {
                    *cells = lifted.document.pattern;
                }
            },
        );
    }

    /// Chooses the state of the cell under a pixel for drawing, and switches to the pencil.
    pub(super) fn pick_state(&mut self, at: Pixel) {
        let cell = self.tab().view.camera.cell_at(at);
        let snapshot = self.tab_mut().snapshot(Some(Rect::spanning(&cell, &cell)));
        let read = move |_: &_| Ok(snapshot()?.document.pattern.state(&cell));
        self.spawn(JobPurpose::ReadingCells, Some(self.active), read, |workspace, state| {
            if state == 0 {
                return workspace.notices.show("that cell is empty. Use the eraser to draw empty cells");
            }
            workspace.toolbox = Toolbox { drawn_state: state, tool: Tool::Pencil, ..workspace.toolbox };
            workspace.notices.show(format!("drawing {}", workspace.tab().frame.rule.look().label(state)));
        });
    }

    /// Copies the selection, or else everything.
    pub(super) fn copy(&mut self, form: CopyForm, cuts: bool) {
        let tab = self.tab_mut();
        let region = tab.view.selection.clone();
        let notes = if region.is_none() { tab.file.notes.clone() } else { Default::default() };
        let snapshot = tab.ask(move |tab, reply| match cuts {
            true => tab.send_edit(Order::Copy { region, cuts, reply }),
            false => tab.worker.send(Order::Copy { region, cuts, reply }),
        });
        let read = || {
            let mut document = Document { notes, ..snapshot()?.document };
            document.change_grid(document.rule.on_the_plane());
            Ok(document)
        };
        self.put_on_clipboard(read, form, if cuts { "cut" } else { "copied" });
    }

    pub(super) fn put_on_clipboard(
        &mut self,
        read: impl FnOnce() -> Result<Document, Failure> + Send + 'static,
        form: CopyForm,
        verb: &'static str,
    ) {
        let options = self.job_options();
        let write = move |progress: &Progress| {
            let document = read()?;
            let search = Search { options, progress: progress.clone(), ..Search::default() };
            let (text, words) = form.text_of(&document, &search)?;
            Ok((text, format!("{verb} {} {words}", text::counted(document.pattern.population(), "cell"))))
        };
        let purpose = if form == CopyForm::Apgcode { JobPurpose::Identifying } else { JobPurpose::ReadingCells };
        self.spawn(purpose, None, write, move |workspace, (text, words)| {
            workspace.clipboard.copy(text);
            workspace.notices.show(words);
        });
    }

    /// Reads a pattern and makes it the ghost. A source that names no rule is read under the tab's rule.
    pub(super) fn stamp(&mut self, source: Source, purpose: GhostUse) {
        if source.is_rule() {
            return self.ask_to_install_rule(source);
        }
        let id = self.active;
        let assumed_rule = Some(self.tab().frame.rule.on_the_plane());
        let options = self.read_options_factory();
        self.jobs.cancel(|job| job.purpose == JobPurpose::Pasting);
        let read = move |progress: &_| {
            let device =
                if let Source::Library(name) = source { library::find(name).and_then(Device::of) } else { None };
            Ok((source.read(&ReadOptions { keep_outside_cells: true, assumed_rule, ..options(progress) })?, device))
        };
        self.spawn(JobPurpose::Pasting, Some(id), read, move |workspace, (found, device)| {
            let start = match found {
                Found::One(start) => *start,
                Found::Several(source, names) => {
                    return workspace.questions.push_back(Question::Pick { source, names, is_for_pasting: true });
                }
            };
            for warning in &start.warnings {
                workspace.notices.show_error(warning);
            }
            // A reflector comes without the glider that shows it at work.
            let seed = device.as_ref().map_or(start.seed, |device| Seed::Cells(device.cells()));
            let mut ghost = match (seed.bounds(), seed) {
                (Some(frame), Seed::Cells(cells)) => Ghost::new(cells, frame, start.rule),
                _ => return workspace.notices.show("there are no live cells to paste"),
            };
            ghost.generation = start.generation;
            ghost.device = device.map(Into::into);
            if let Some(tab) = workspace.find_mut(id) {
                tab.view.ghost = Some(ghost);
                let is_empty = tab.frame.survey.bounds.is_none() && !tab.is_working();
                if let Some(rule) = tab.offered_rule().filter(|_| purpose == GhostUse::Stamped && is_empty) {
                    tab.change_rule(rule, false);
                }
            }
            if purpose == GhostUse::Replacement && id == workspace.active {
                workspace.set_replacing(true);
            }
        });
    }
}
