//! Carries commands out.

use super::clipboard::GhostUse;
use super::state::Workspace;
use crate::editing::selection_edit::SelectionEdit;
use crate::editing::tools::{Button, Tool, Toolbox};
use crate::editor::clipboard::ClipboardUse;
use crate::editor::command::{Command, Reply};
use crate::editor::copy_form::CopyForm;
use crate::editor::file_dialog::Purpose;
use crate::editor::jobs::JobPurpose;
use crate::editor::tab::{CameraMove, Tab};
use crate::editor::worker::Order;
use crate::format::viewer::{Place, Viewpoint};
use crate::{BigInt, Point, Soup};

/// The points that an arrow key pans by.
const PAN_STEP: f64 = 60.0;

impl Workspace {
    pub(crate) fn can(&self, command: &Command) -> bool {
        let tab = self.tab();
        let has_selection = tab.view.selection.is_some();
        let has_ghost = tab.view.ghost.is_some();
        match command {
            Command::PasteText(_) if self.clipboard.is_wanted_by_a_script() => true,
            _ if self.scripts.running.is_some() && !command.is_allowed_during_a_script() => false,
            Command::Undo => tab.frame.can_undo || tab.is_working() || tab.view.is_dragging(),
            Command::Redo => tab.frame.can_redo || tab.is_working(),
            Command::Cut | Command::Deselect | Command::Shrink | Command::EditSelection(_) | Command::FillSelection => {
                has_selection
            }
            Command::StepGhost(by) => tab.view.ghost.as_ref().is_some_and(|ghost| *by > 0 || ghost.age > 0),
            Command::GoThroughViewHistory { is_forward } => tab.view.history.can_go(*is_forward),
            Command::Turn(_) | Command::StepGhostOrSelection => has_selection || has_ghost,
            Command::NextPasteMode | Command::Place | Command::TryPlacements => has_ghost,
            Command::FindCopies | Command::Solve(_) => has_selection,
            Command::ShowNextCopy | Command::ReplaceCopies => tab.copies().is_some_and(|copies| copies.count() > 0),
            Command::FitGrid => tab.frame.rule.topology().is_bounded(),
            Command::NextCluster => !self.jobs.has(JobPurpose::FindingClusters, Some(tab.id)),
            Command::NextTab(_) | Command::ShiftTab(_) => self.tabs.len() > 1,
            Command::ToggleInStep => self.pair.is_some(),
            Command::Answer(_) => self.question().is_some(),
            Command::Identify => !self.jobs.has(JobPurpose::Identifying, Some(tab.id)),
            Command::Census | Command::CountObjects => !self.jobs.has(JobPurpose::Counting, Some(tab.id)),
            Command::StartSearch(_) => self.next_search.is_none(),
            Command::ResumeSearch => self.search.as_ref().is_some_and(|search| search.is_idle()),
            Command::Choose(Purpose::SaveSearch) => self.search.is_some(),
            Command::Benchmark(_) => !self.jobs.has(JobPurpose::Measuring, None),
            Command::Choose(Purpose::Recording) => self.exports.last_recording.is_some(),
            Command::ToggleRecording => !self.jobs.has(JobPurpose::FinishingRecording, None),
            _ => true,
        }
    }

    pub(crate) fn perform(&mut self, command: Command) -> Reply {
        if !self.can(&command) {
            return Reply::Refused;
        }
        self.carry_out(command);
        self.open_queued_patterns();
        self.continue_closing();
        self.look_ahead();
        match (self.question(), self.is_working()) {
            (Some(_), _) => Reply::Asking,
            (None, true) => Reply::Working,
            (None, false) => Reply::Done,
        }
    }

    fn carry_out(&mut self, command: Command) {
        let pen = self.pen();
        let display_scale = self.host.display_scale;
        let is_recording = self.recorded_time().is_some();
        let is_replacing = self.is_replacing_copies();
        let (tab, notices) = self.tab_and_notices();
        let id = tab.id;
        let selection = tab.view.selection.clone();
        let grid = tab.frame.rule.topology();
        match command {
            Command::New => self.add_blank_tab(),
            Command::Open(source) => self.to_open.push_back(source),
            Command::Choose(purpose) => self.choose_path(id, purpose),
            Command::Paste => self.clipboard.ask_for_text(ClipboardUse::Paste),
            Command::OpenClipboard => self.clipboard.ask_for_text(ClipboardUse::Open),
            Command::RunClipboard => self.clipboard.ask_for_text(ClipboardUse::Run),
            Command::PasteText(text) => self.use_clipboard(text),
            Command::Save => self.save(id),
            // Quitting would drop the recording, so it is offered for saving first.
            Command::Quit | Command::ToggleRecording if is_recording => self.stop_recording(),
            Command::ToggleRecording => self.start_recording(),
            Command::PreviewExport(request) => self.preview_export(request),
            Command::Quit => {
                tab.end_gesture(notices);
                match self.scripts.running.as_mut() {
                    Some(run) => run.stop_and_quit(),
                    None => self.request_close(None),
                }
            }
            Command::Answer(answer) => self.answer(answer),
            Command::Dismiss(text) => notices.remove(|notice| notice.text == text),
            Command::SetSettings(settings) => self.settings = *settings,
            Command::SetToolbox(toolbox) => self.toolbox = toolbox,
            Command::SetModes(modes) => tab.modes = modes,

            Command::ShowTab(id) => self.show_tab(id),
            Command::NextTab(by) => self.show_next_tab(by),
            Command::ShiftTab(by) => self.shift_tab(by),
            Command::MoveTab { tab, to } => self.move_tab(tab, to),
            Command::DuplicateTab => self.duplicate_tab(false),
            Command::CloseTab(named) => {
                tab.end_gesture(notices);
                self.request_close(named.or(Some(id)));
            }
            Command::ToggleSideBySide => self.toggle_side_by_side(),
            Command::ToggleInStep => self.toggle_in_step(),

            Command::Press { at, button: Button::Left, .. }
                if pen.brush.tool == Tool::Picker && tab.view.ghost.is_none() =>
            {
                self.pick_state(at)
            }
            Command::Press { button: Button::Left, .. } | Command::Place if is_replacing => self.replace_copies(),
            Command::PressToCombine(at, combination) => tab.begin_selecting(at, pen.brush.tool, combination),
            Command::Press { at, button, is_shift_held } => {
                tab.press(at, button, is_shift_held, pen, notices);
                if tab.lifted_cells().is_some() {
                    self.lift_selection();
                }
            }
            Command::PointAt(Some(at)) => tab.move_to(at, pen.symmetry),
            Command::PointAt(None) => tab.view.pointer = None,
            Command::Release(button) => tab.release(button, notices),

            Command::Undo if tab.view.is_painting_live() => {
                tab.end_gesture(notices);
                self.pause_and_change(Order::Undo);
            }
            // An unfinished stroke is undone first.
            Command::Undo if tab.view.abandon_gesture() => {}
            Command::Undo => self.pause_and_change(Order::Undo),
            Command::Redo => self.pause_and_change(Order::Redo),
            Command::Cut => self.copy(CopyForm::Rle, true),
            Command::Copy => self.copy(CopyForm::Rle, false),
            Command::CopyAs(form) => self.copy(form, false),
            Command::CopyDocument(document) => self.put_on_clipboard(move || Ok(*document), CopyForm::Rle, "copied"),
            Command::Stamp(source) => self.stamp(source, GhostUse::Stamped),
            Command::NextPasteMode => self.toolbox.paste_mode = pen.paste_mode.next(),
            Command::Place => tab.place_ghost(false, pen.paste_mode, notices),
            Command::PinGhost(corner) => tab.pin_ghost(corner),
            Command::StepGhost(by) => {
                if let Some(ghost) = &mut tab.view.ghost {
                    ghost.age = ghost.age.saturating_add_signed(by);
                }
            }
            Command::StepGhostOrSelection if tab.view.ghost.is_some() => self.carry_out(Command::StepGhost(1)),
            Command::StepGhostOrSelection => self.carry_out(Command::EditSelection(SelectionEdit::Advance)),
            Command::TogglePreview => self.toolbox.previews ^= true,
            Command::ToggleLanes => self.toolbox.shows_lanes ^= true,
            Command::ToggleSnapping => self.toolbox.snaps ^= true,
            Command::TryPlacements => self.try_placements(),
            Command::StopTryingPlacements => self.stop_trying_placements(),
            Command::ShowPlacement(cells) => self.show_placement(cells),
            Command::Select(rect) => tab.view.selection = grid.clip(&rect).map(Into::into).or(selection),
            Command::SelectShape(new) => tab.view.selection = new.clipped(grid).or(selection),
            Command::SelectObject(at, combination) => self.select_object(at, combination),
            Command::FindCopies => self.find_copies(),
            Command::ShowNextCopy => tab.show_next_copy(display_scale),
            Command::ReplaceCopies => self.clipboard.ask_for_text(ClipboardUse::Replace),
            Command::SetReplacing(replaces) => self.set_replacing(replaces),
            Command::SelectAll => self.select_live_cells(None),
            Command::Deselect => tab.view.selection = None,
            Command::Shrink => self.select_live_cells(selection),
            Command::EditSelection(edit) => tab.edit_selection(edit, notices),
            Command::FillSelection => {
                tab.centre_symmetry(false);
                self.toolbox.seed = Soup::fresh_seed();
                self.carry_out(Command::EditSelection(SelectionEdit::Fill(self.fill())));
            }
            Command::Turn(turn) => tab.turn(turn, notices),
            Command::Nudge(dx, dy) if let Some(ghost) = &mut tab.view.ghost => {
                ghost.nudge = &ghost.nudge + &tab.view.period.lengthened_move(&Point::new(dx, dy));
            }
            Command::Nudge(dx, dy) if selection.is_some() => {
                tab.edit_selection(SelectionEdit::Move(Point::new(dx, dy)), notices)
            }
            Command::Nudge(dx, dy) => tab.pan([dx, dy].map(|steps| -PAN_STEP * display_scale * steps as f64)),
            Command::UseTool(tool) => {
                tab.view.abandon_gesture();
                tab.view.ghost = None;
                tab.view.ruler = None;
                self.toolbox.tool = tool;
            }
            Command::SetSymmetry(symmetry) => {
                tab.centre_symmetry(true);
                self.toolbox = Toolbox { symmetry, ..self.toolbox };
            }
            Command::CentreSymmetry => tab.centre_symmetry(false),
            Command::EditNotes(edit) => tab.edit_notes(edit, display_scale),
            Command::EndLabelling => tab.view.labelled = None,

            Command::RunOrPause => self.set_running(!self.is_running()),
            Command::Stop => self.stop(),
            Command::CancelWork => self.cancel_work(),
            Command::Step => self.travel(|_| Order::Step(1.into())),
            Command::BigStep => {
                let generations = BigInt::from(self.settings.big_step);
                self.travel(|_| Order::Step(generations.clone()));
            }
            Command::StepBack => self.travel(|_| Order::Step((-1).into())),
            Command::GoTo { generation, continues } => {
                let by = &generation - &tab.frame.generation;
                self.travel(|tab| {
                    let generation = if tab.id == id { generation.clone() } else { &tab.frame.generation + &by };
                    Order::GoTo { generation, continues }
                });
            }
            Command::SetGeneration(generation) => self.pause_and_change(Order::SetGeneration(generation)),
            Command::Reset => self.travel(|_| Order::Reset),
            Command::Clear => self.clear(),
            Command::RandomFill { reseeds } => {
                self.toolbox.seed = if reseeds { Soup::fresh_seed() } else { self.toolbox.seed };
                self.start_soup();
            }
            Command::ChangeSpeed(by) => {
                tab.modes.speed = tab.modes.speed.at_present(tab.frame.reached).nudged(by, grid.is_plane())
            }
            Command::SetRule(rule) => tab.change_rule(rule, false),
            Command::SetGridSide(side) => self.set_grid_side(side),
            Command::FindRule(typed) => self.find_rule(typed),
            Command::SetEngine(engine) => tab.worker.send(Order::SetEngine(engine)),

            Command::Pan(by) => tab.pan(by),
            Command::Zoom(doublings) => tab.view.camera.animate_zoom_by(doublings, tab.view.focus()),
            Command::Pinch(doublings) => tab.view.camera.zoom_by(doublings, tab.view.focus()),
            Command::Fit => {
                tab.view.next_camera_move = Some(CameraMove::Exactly(tab.frame.survey.bounds.clone().or(grid.rect())))
            }
            Command::FitGrid => tab.view.next_camera_move = Some(CameraMove::Exactly(grid.rect())),
            Command::NextCluster => self.visit_next_cluster(),
            Command::GoToCell(cell) => tab.jump_to(Viewpoint {
                middle: Place { cell, offset: [0.5; 2] },
                ..tab.view.camera.viewpoint(display_scale)
            }),
            Command::GoToBookmark(index) => {
                if let Some(bookmark) = tab.staging.bookmarks.get(index) {
                    tab.jump_to(bookmark.view.clone());
                }
            }
            Command::GoThroughViewHistory { is_forward } => {
                if let Some(view) = tab.view.history.go(is_forward) {
                    tab.jump_to(view);
                }
            }
            Command::ToggleMinimap => self.settings.minimap ^= true,
            Command::ToggleAxes => self.settings.axes ^= true,
            Command::ToggleFollow => tab.modes.follows ^= true,
            Command::ToggleGridLines => {
                self.settings.grid_lines = !tab.modes.grid_lines.take().unwrap_or(self.settings.grid_lines)
            }
            Command::ToggleExplain => tab.toggle_explaining(display_scale),
            Command::ToggleTrails => self.settings.trails ^= true,
            Command::ToggleGlow => self.settings.glow = Some(!self.effects().glow),
            Command::SetTheme(theme) => {
                self.settings.theme = theme;
                self.theme_override = None;
            }

            Command::Identify => self.identify(),
            Command::CountObjects => self.census(true),
            Command::Census => self.census(false),
            Command::FindObject(row) => {
                if let Some(generation) = tab.show_counted_object(row, display_scale) {
                    self.carry_out(Command::GoTo { generation, continues: false });
                }
            }
            Command::StartSearch(form) => self.start_search(form),
            Command::ResumeSearch => self.resume_search(),
            Command::OpenSearch(path) => self.open_search(path),
            Command::StopSearch => {
                if let Some(search) = &self.search {
                    search.stop();
                }
            }
            Command::Solve(job) => self.solve(job),
            Command::SetPeriodicForm(form) => self.set_periodic_form(*form),
            Command::FindPeriodic => self.find_periodic(),
            Command::StopSolver => self.stop_solver(),
            Command::Benchmark(request) => self.benchmark(request),
            Command::StopBenchmark => self.jobs.cancel(|job| job.purpose == JobPurpose::Measuring),
            Command::ListFolders => self.list_folders(),
            Command::StartLesson(number) => self.start_lesson(number),
            Command::EndTour => self.end_tour(),

            Command::RunScript(script) => self.run_script(script),
            Command::RunScriptFile(path) => self.run_script_file(&path),
            Command::RunLine(line) => self.run_line(&line),
            Command::SendScriptEvent(event) => {
                if let Some(run) = &self.scripts.running {
                    run.send_event(&event);
                }
            }
        }
    }

    fn pause_and_change(&mut self, order: Order) {
        self.set_running(false);
        self.tab_mut().send_change(order);
    }

    /// Moves through time, in both tabs if they are in step.
    fn travel(&mut self, order: impl Fn(&Tab) -> Order) {
        self.set_running(false);
        // The recovery file is written first, because reading the last edit is quickest before the world leaves it.
        for id in self.shown() {
            self.autosave(id);
        }
        for tab in self.tabs_in_step() {
            tab.worker.send(order(tab));
        }
    }

    fn stop(&mut self) {
        if self.is_trying_placements() {
            return self.stop_trying_placements();
        }
        let is_idle = !self.is_running() && !self.is_working();
        let (tab, notices) = self.tab_and_notices();
        if tab.view.abandon_gesture() || tab.view.ghost.take().is_some() {
            return;
        }
        if is_idle {
            tab.view.selection = None;
            tab.view.ruler = None;
            notices.remove(|_| true);
        }
        self.cancel_work();
    }

    pub(super) fn cancel_work(&mut self) {
        if let Some(run) = &mut self.scripts.running {
            run.stop();
        }
        self.to_open.clear();
        self.jobs.cancel(|job| job.purpose.can_cancel());
        if let Some(pair) = &mut self.pair {
            pair.lockstep = None;
        }
        for tab in &mut self.tabs {
            tab.worker.cancel_restoring();
            tab.stop();
        }
    }
}
