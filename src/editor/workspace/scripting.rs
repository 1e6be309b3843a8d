//! Starts scripts, and applies their changes to the tabs.

use super::state::Workspace;
use crate::editing::selection::Selection;
use crate::editor::clipboard::ClipboardUse;
use crate::editor::command::Command;
use crate::editor::question::{Answer, Question};
use crate::editor::script_run::{Console, ScriptRequest, ScriptRun, ScriptSetup, SharedState};
use crate::editor::tab::{CameraMove, Tab};
use crate::editor::tab_id::TabId;
use crate::editor::worker::Order;
use crate::format::Document;
use crate::script::{Controls, Interruption, Layer, LayerUpdate, MessageKind, Script, Update};
use crate::sync::lock;
use crate::text;
use std::path::Path;
use std::sync::MutexGuard;

impl Command {
    /// Returns whether a command is allowed while a script runs. A script works on copies of the worlds, so any other
    /// change to them would be lost.
    pub(super) fn is_allowed_during_a_script(&self) -> bool {
        use Command as C;
        let is_control =
            matches!(self, C::Quit | C::Answer(_) | C::Dismiss(_) | C::Stop | C::CancelWork | C::SendScriptEvent(_));
        let is_setting =
            matches!(self, C::SetSettings(_) | C::SetToolbox(_) | C::SetTheme(_) | C::UseTool(_) | C::ListFolders);
        let is_view =
            matches!(self, C::Pan(_) | C::Zoom(_) | C::Pinch(_) | C::Fit | C::FitGrid | C::GoToCell(_) | C::PointAt(_));
        let pans = matches!(self, C::Press { button: crate::editing::tools::Button::Middle, .. } | C::Release(_));
        is_control
            || is_setting
            || is_view
            || pans
            || matches!(self, C::ToggleGridLines | C::ToggleMinimap | C::StopSearch)
            || matches!(self, C::ToggleTrails | C::ToggleGlow | C::ToggleRecording)
    }
}

impl Workspace {
    pub(crate) fn script(&self) -> Option<&ScriptRun> {
        self.scripts.running.as_ref()
    }

    pub(crate) fn console(&self) -> MutexGuard<'_, Console> {
        lock(&self.scripts.console)
    }

    /// Returns whether a script has printed something since the last call.
    pub(crate) fn take_new_console_output(&mut self) -> bool {
        std::mem::take(&mut self.scripts.has_new_output)
    }

    pub(super) fn run_line(&mut self, line: &str) {
        self.console().write(&format!("> {line}\n"), false);
        self.run_script(Script::of_console_line(line));
    }

    pub(super) fn run_script_file(&mut self, path: &Path) {
        match Script::open(path) {
            Ok(script) => {
                self.settings.note_recent_script(path);
                self.run_script(script);
            }
            Err(cause) => self.notices.show_error(cause),
        }
    }

    pub(super) fn run_script(&mut self, script: Script) {
        if self.scripts.running.is_some() {
            return self.notices.show_error("a script is running already");
        }
        self.cancel_work();
        let (tab, notices) = self.tab_and_notices();
        tab.end_gesture(notices);
        tab.view.ghost = None;
        let layer = |(key, tab): (u64, &Tab)| {
            let mut layer = Layer::new(key, tab.file.name(), tab.view.camera.clone());
            layer.path = tab.file.path.clone();
            layer.notes = tab.file.notes.clone();
            layer.selection = tab.view.selection.as_ref().map(|selection| selection.bounds().clone());
            layer
        };
        let current = self.place_of(self.active).unwrap_or(0);
        let setup = ScriptSetup {
            layers: ((0..).zip(&self.tabs).map(layer).collect(), current),
            tabs: (0..).zip(self.tabs.iter().map(|tab| tab.id)).collect(),
            shared: SharedState {
                view: Some((current as u64, self.tab().view.camera.clone(), self.controls())),
                ..SharedState::default()
            },
            options: crate::Options { is_interactive: false, ..self.job_options() },
            rules: self.rule_source(),
            console: self.scripts.console.clone(),
            variables: self.scripts.variables.clone(),
            blank_dialog: self.host.has_file_dialogs.then(|| self.host.blank_dialog.clone()),
            waker: self.jobs.waker.clone(),
        };
        match ScriptRun::start(script, setup) {
            Ok(run) => self.scripts.running = Some(run),
            Err(error) => self.notices.show_error(format!("cannot start a thread: {error}")),
        }
    }

    fn controls(&self) -> Controls {
        Controls { tool: self.toolbox.tool, drawn_state: self.pen().brush.state, grid_lines: self.settings.grid_lines }
    }

    pub(super) fn answer_script(&mut self, answer: Answer) {
        let text = match answer {
            Answer::Path(text) => Some(text),
            Answer::Yes => Some("yes".into()),
            Answer::No => Some("no".into()),
            _ => None,
        };
        if let Some((reply, text)) = self.scripts.running.as_mut().and_then(|run| run.reply.take()).zip(text) {
            reply.send(text).ok();
        }
    }

    pub(super) fn serve_script(&mut self) {
        let Some(mut run) = self.scripts.running.take() else { return };
        let mut ending = run.is_stuck().then_some(Err(Interruption::Stopped));
        while let Ok(request) = run.requests.try_recv() {
            match request {
                ScriptRequest::World(key, reply) => {
                    if let Some(tab) = run.tabs.get(&key).and_then(|&id| self.find_mut(id)) {
                        reply.send(Box::new(tab.ask(|tab, reply| tab.worker.send(Order::Duplicate(reply))))).ok();
                    }
                }
                ScriptRequest::Show(update, reply) => {
                    self.apply_update(&mut run, update);
                    run.showing = Some(reply);
                }
                ScriptRequest::Ask(prompt, reply) => {
                    run.reply = Some(reply);
                    self.questions.push_back(Question::Script(prompt));
                }
                ScriptRequest::Clipboard(reply) => {
                    run.reply = Some(reply);
                    self.clipboard.ask_for_text(ClipboardUse::ForScript);
                }
                ScriptRequest::Ended(outcome) => ending = Some(outcome),
            }
        }
        self.read_shared_state(&mut run);
        run.showing.take_if(|_| !self.tabs.iter().any(Tab::is_working));
        match ending {
            None => self.scripts.running = Some(run),
            Some(outcome) => self.end_script(&run, outcome),
        }
    }

    fn read_shared_state(&mut self, run: &mut ScriptRun) {
        let mut shared = lock(&run.shared);
        let key = run.tabs.iter().find(|(_, id)| **id == self.active).map(|(key, _)| *key);
        shared.view = key.map(|key| (key, self.tab().view.camera.clone(), self.controls()));
        shared.pointer = self.tab().view.pointed_cell();
        if let Some(text) = shared.copied.take() {
            self.clipboard.copy(text);
        }
        self.scripts.has_new_output |= std::mem::take(&mut shared.has_printed);
        match shared.status.take() {
            Some((MessageKind::Error, error_text)) => self.notices.show_error(error_text),
            Some((_, status)) => run.status = text::printable(&status).trim().chars().take(600).collect(),
            None => {}
        }
    }

    fn end_script(&mut self, run: &ScriptRun, outcome: Result<(), Interruption>) {
        self.questions.retain(|question| !matches!(question, Question::Script(_)));
        match outcome {
            Err(Interruption::Error(cause)) => {
                lock(&self.scripts.console).write(&cause, true);
                if !run.is_console_line {
                    self.notices.show_error(format!("the script failed: {cause}"));
                }
            }
            Err(_) if run.is_stuck() => self
                .notices
                .show_error(format!("{} could not be stopped. Changes that it had not shown yet are lost", run.name)),
            Err(_) if run.is_console_line => lock(&self.scripts.console).write("The line was stopped.", true),
            Err(_) => self.notices.show(format!("stopped {}", run.name)),
            Ok(()) if run.status.is_empty() => {}
            Ok(()) => {
                lock(&self.scripts.console).write(&format!("{}\n", run.status), false);
                self.notices.show(&run.status);
            }
        }
        if run.ends_in_quitting {
            self.request_close(None);
        }
    }

    fn apply_update(&mut self, run: &mut ScriptRun, Update { layers, current, controls }: Update) {
        let keys: Vec<_> = layers.iter().map(|layer| layer.key).collect();
        let ids: Vec<TabId> = layers.into_iter().filter_map(|layer| self.apply_layer_update(run, layer)).collect();
        if let Some(&id) = ids.get(current) {
            self.show_tab(id);
        }
        for (_, id) in run.tabs.extract_if(|key, _| !keys.contains(key)) {
            if run.made.contains(&id) || self.find(id).is_some_and(|tab| !tab.is_unsaved()) {
                self.remove_tab(id);
            } else {
                self.notices.show("a tab that the script closed has unsaved work, so it stays");
            }
        }
        let mut places: Vec<usize> = ids.iter().filter_map(|&id| self.place_of(id)).collect();
        places.sort_unstable();
        for (id, place) in ids.into_iter().zip(places) {
            self.move_tab(id, place);
        }
        if let Some(Controls { tool, drawn_state, grid_lines }) = controls {
            self.toolbox.tool = tool;
            self.toolbox.drawn_state = drawn_state.max(1);
            self.settings.grid_lines = grid_lines;
        }
    }

    fn apply_layer_update(&mut self, run: &mut ScriptRun, layer: LayerUpdate) -> Option<TabId> {
        let LayerUpdate { key, name, mut world, timeline, new_notes, selection, view } = layer;
        // A pattern that the script opens gets a new tab, unless this tab has no name and none of the user's work.
        let may_stay = |tab: &&Tab| {
            new_notes.is_none() || run.made.contains(&tab.id) || tab.holds_no_work() || run.borrowed.contains(&tab.id)
        };
        let id = match run.tabs.get(&key).and_then(|&id| self.find(id)).filter(may_stay) {
            Some(tab) => tab.id,
            None => {
                let rule = world.as_ref()?.rule.clone();
                let id = self.open_in_new_tab(Document::new(Default::default(), rule).into())?.id;
                run.tabs.insert(key, id);
                run.made.insert(id);
                id
            }
        };
        let display_scale = self.host.display_scale;
        let tab = self.find_mut(id)?;
        if tab.holds_no_work() {
            run.borrowed.insert(id);
        }
        if let Some(change) = new_notes.and_then(|notes| tab.replace_notes(notes)) {
            tab.send_change(Order::RecordNotes { change, continues: !run.changed.insert(id) });
        }
        if let Some(document) = world.take() {
            tab.send_edit(Order::ApplyScriptResult {
                document: Box::new(document),
                timeline,
                continues: !run.changed.insert(id),
            });
        }
        if let Some(name) = name.filter(|_| tab.file.path.is_none()) {
            tab.file.notes.name = Some(text::printable(&name));
        }
        if let Some(view) = view {
            tab.view.next_camera_move = Some(CameraMove::View(view.viewpoint(display_scale)));
            tab.view.camera = view.resized(tab.view.camera.size);
        }
        // A script sees only the bounds of a selection, so the shape stays unless the script changes those.
        if tab.view.selection.as_ref().map(Selection::bounds) != selection.as_ref() {
            tab.view.selection = selection.map(Selection::from);
        }
        tab.is_placeholder = false;
        Some(id)
    }
}
