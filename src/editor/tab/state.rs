//! The [`Tab`] type, which also decides whether the tab has unsaved work.

use super::autosave::Autosave;
use super::file_state::FileState;
use super::findings::{Findings, FoundCopies};
use super::notes_edit::NotesEdit;
use super::viewport::{CameraMove, Viewport};
use crate::editing::selection::Selection;
use crate::editor::jobs::{Failure, Waker};
use crate::editor::tab_id::TabId;
use crate::editor::worker::{Event, Frame, Order, ReplyTo, Snapshot, Worker};
use crate::engine::Picture;
use crate::format::viewer::Staging;
use crate::render::palette::{Palette, PickedColours};
use crate::render::theme::Theme;
use crate::simulation::history::EpochId;
use crate::simulation::pacing::Speed;
use crate::topology::Topology;
use crate::{Rect, Rule, Simulation};
use std::mem::Discriminant;
use std::sync::{Arc, mpsc};

/// How a tab runs and is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Modes {
    pub speed: Speed,
    pub follows: bool,
    pub explains: bool,
    /// Overrides the setting, if the pattern asks for grid lines or for none.
    pub grid_lines: Option<bool>,
    /// Whether an identified oscillator has its rotor and stator marked.
    pub shows_rotor: bool,
    pub runs_backwards: bool,
    pub stops_when_stable: bool,
}

/// What the user has done to the world, as far as the window knows.
#[derive(Default)]
struct Changes {
    /// Whether the user has ever edited the world's cells.
    is_edited: bool,
    /// The number of the last order that may have left something to save.
    last_order: u64,
    /// The number of the last order by which the user changed cells.
    last_edit_order: u64,
    /// The epoch in which the timeline ends, as it was after `known_after` orders.
    last_epoch: EpochId,
    known_after: u64,
}

/// What the camera is to do once an order has given the world a grid.
struct PlannedCameraMove {
    order: u64,
    grid: Topology,
    target: CameraMove,
}

pub(crate) struct Tab {
    pub id: TabId,
    pub frame: Frame,
    pub view: Viewport,
    pub modes: Modes,
    pub file: FileState,
    pub findings: Findings,
    pub(in crate::editor) found_copies: Option<FoundCopies>,
    /// The kind of the last edit of the notes, and the count of changes after it.
    pub(super) last_typing: Option<(Discriminant<NotesEdit>, u64)>,
    /// The labels, views and speed that the pattern's notes ask for.
    pub staging: Arc<Staging>,
    pub(in crate::editor) autosave: Autosave,
    /// Whether the tab exists only so that the window is not empty. The next new tab replaces it.
    pub(in crate::editor) is_placeholder: bool,
    /// Whether it belongs to the present lesson of the tour.
    pub(in crate::editor) is_practice: bool,
    pub(in crate::editor) worker: Worker,
    pub(super) palette: Arc<Palette>,
    /// The user's colours that the palette has.
    pub(super) picked_colours: PickedColours,
    planned_camera_move: Option<PlannedCameraMove>,
    /// The speed that a showcase has set, and the one that the user had before.
    showcase_speed: Option<(Speed, Speed)>,
    /// The number of the order that started the run.
    run_order: Option<u64>,
    changes: Changes,
}

impl Tab {
    pub(in crate::editor) fn new(
        id: TabId,
        world: Simulation,
        file: FileState,
        is_shown: bool,
        waker: Waker,
    ) -> std::io::Result<Self> {
        let (worker, frame) = Worker::start(world, is_shown, waker)?;
        Ok(Self {
            id,
            palette: Arc::new(Palette::new(Theme::default(), frame.rule.look())),
            changes: Changes { last_epoch: frame.last_epoch, ..Changes::default() },
            frame,
            view: Viewport::default(),
            modes: Modes::default(),
            staging: file.notes.staging().into(),
            file,
            findings: Findings::default(),
            found_copies: None,
            last_typing: None,
            autosave: Autosave::default(),
            is_placeholder: false,
            is_practice: false,
            picked_colours: PickedColours::default(),
            planned_camera_move: None,
            showcase_speed: None,
            worker,
            run_order: None,
        })
    }

    /// Returns whether closing the tab would lose edits or notes that have not been saved.
    pub(crate) fn is_unsaved(&self) -> bool {
        let Changes { is_edited, last_order, last_epoch, known_after, .. } = self.changes;
        let Some(saved) = self.file.saved.filter(|_| self.file.saved_notes_version == self.file.notes_version) else {
            return true;
        };
        // Trying rules and soups in a tab that has no file leaves nothing to save.
        (is_edited || self.file.path.is_some()) && (known_after < last_order || last_epoch != saved)
    }

    /// Returns whether the tab has neither a file nor a name, so that a soup may replace its cells.
    pub(in crate::editor) fn is_untitled(&self) -> bool {
        let FileState { path, notes, saved, saving_to, .. } = &self.file;
        let has_notes = *notes != Default::default() && !self.is_practice;
        path.is_none() && saving_to.is_none() && saved.is_some() && !has_notes
    }

    /// Returns whether the tab is untitled, and shows only what the program has made: a soup, a showcase, or nothing.
    pub(crate) fn holds_no_work(&self) -> bool {
        self.is_untitled() && self.frame.is_generated && self.frame.orders_done >= self.changes.last_edit_order
    }

    pub(in crate::editor) fn is_edited(&self) -> bool {
        self.changes.is_edited
    }

    /// Returns a number that grows each time the user changes something.
    pub(in crate::editor) fn change_count(&self) -> u64 {
        self.changes.last_order
    }

    /// Returns whether the world is running, or has been sent a change that the last frame does not show yet.
    pub(in crate::editor) fn is_changing(&self) -> bool {
        self.is_running() || self.frame.orders_done < self.changes.last_order
    }

    /// Returns whether there is unsaved work that the recovery file does not have either.
    pub(in crate::editor) fn needs_autosave(&self) -> bool {
        let Changes { last_order, last_epoch, known_after, .. } = self.changes;
        // A soup can be made again, so the recovery file keeps the drawing that the soup replaced.
        if self.holds_no_work() && self.autosave.written_epoch.is_some() {
            return false;
        }
        let holds = (self.autosave.written_epoch, self.autosave.notes_version);
        self.is_unsaved() && (known_after < last_order || holds != (Some(last_epoch), self.file.notes_version))
    }

    /// Records the epoch in which the timeline ended after this many orders, unless a later one is known.
    pub(in crate::editor) fn note_timeline(&mut self, orders: u64, last_epoch: EpochId) {
        if orders >= self.changes.known_after {
            self.changes.known_after = orders;
            self.changes.last_epoch = last_epoch;
        }
    }

    pub(crate) fn palette(&self) -> &Arc<Palette> {
        &self.palette
    }

    pub(crate) fn graph_stretches(&self, count: usize) -> Vec<Vec<[f64; 2]>> {
        self.worker.graph().stretches(count)
    }

    pub(in crate::editor) fn is_running(&self) -> bool {
        self.run_order.is_some()
    }

    /// Returns whether the worker has unfinished orders, or is restoring the world.
    pub(in crate::editor) fn is_working(&self) -> bool {
        self.frame.orders_done < self.worker.sent || self.worker.restoring().is_some()
    }

    pub(in crate::editor) fn set_running(&mut self, runs: bool) {
        if runs != self.is_running() {
            self.worker.send(Order::Run(runs));
            self.run_order = runs.then_some(self.worker.sent);
        }
    }

    /// Pauses, and drops the generations that have been ordered.
    pub(in crate::editor) fn stop(&mut self) {
        self.worker.cancel();
        self.worker.send(Order::Run(false));
        self.run_order = None;
    }

    /// Sends an order that may change the timeline's edits.
    pub(in crate::editor) fn send_change(&mut self, order: Order) {
        self.worker.send(order);
        self.changes.last_order = self.worker.sent;
    }

    /// Sends an order by which the user changes cells.
    pub(in crate::editor) fn send_edit(&mut self, order: Order) {
        self.send_change(order);
        self.changes.last_edit_order = self.worker.sent;
        self.mark_edited();
    }

    /// Changes the rule or the grid, keeps the cells, and then shows what has changed about the grid.
    pub(in crate::editor) fn change_rule(&mut self, rule: Rule, may_cut: bool) {
        let old = self.frame.rule.topology();
        let new = rule.topology();
        self.modes.runs_backwards &= rule.text_without_grid() == self.frame.rule.text_without_grid();
        self.send_change(Order::SetRule { rule, may_cut });
        // When the grid becomes the infinite plane, the view moves to an old edge only if cells reach it.
        let is_reached = |grid: &Rect| {
            let inside = Rect { min: grid.min.offset(1, 1), end: grid.end.offset(-1, -1) };
            self.frame.survey.bounds.as_ref().is_some_and(|cells| !inside.covers(cells))
        };
        if old.boundary() != new.boundary() {
            if let Some(edges) = new.rect().or(old.rect().filter(is_reached)) {
                self.move_camera_after_change(new, CameraMove::AnimateToEdge(edges));
            }
        } else if old.rect() != new.rect() {
            self.move_camera_after_change(new, CameraMove::AnimateToGrid);
        }
    }

    /// Moves the camera once the orders so far are done, if they have given the world this grid.
    pub(in crate::editor) fn move_camera_after_change(&mut self, grid: Topology, target: CameraMove) {
        self.planned_camera_move = Some(PlannedCameraMove { order: self.worker.sent, grid, target });
    }

    /// Takes the speed that a showcase needs. If it needs none, the speed from before the last showcase returns.
    pub(in crate::editor) fn use_showcase_speed(&mut self, generations_per_second: Option<f64>) {
        let usual = match self.showcase_speed {
            Some((set, before)) if set == self.modes.speed => before,
            _ => self.modes.speed,
        };
        self.modes.speed = generations_per_second.map_or(usual, Speed::Steady);
        self.showcase_speed = Some((self.modes.speed, usual));
    }

    pub(in crate::editor) fn mark_edited(&mut self) {
        self.changes.is_edited = true;
        self.is_placeholder = false;
    }

    /// Sends an order that has an answer. Returns a closure that waits for the answer, which only a job may call.
    pub(in crate::editor) fn ask<T: Send, F: FnOnce(&mut Self, ReplyTo<T>)>(
        &mut self,
        send: F,
    ) -> impl FnOnce() -> Result<T, Failure> + Send + use<T, F> {
        let (sender, reply) = mpsc::channel();
        send(self, sender);
        move || Ok(reply.recv().map_err(|_| "the cells could not be read")??)
    }

    /// Asks for all the cells with the tab's notes, or for the cells in a rectangle. The closure waits for them.
    pub(in crate::editor) fn snapshot(
        &mut self,
        region: Option<Rect>,
    ) -> impl FnOnce() -> Result<Snapshot, Failure> + Send + use<> {
        self.snapshot_of(region.map(Selection::from))
    }

    /// Like [`Self::snapshot`], for a selection of any shape.
    pub(in crate::editor) fn snapshot_of(
        &mut self,
        region: Option<Selection>,
    ) -> impl FnOnce() -> Result<Snapshot, Failure> + Send + use<> {
        let notes = if region.is_none() { self.file.notes.clone() } else { Default::default() };
        let snapshot = self.ask(|tab, reply| tab.worker.send(Order::Snapshot(region, reply)));
        move || {
            let mut snapshot = snapshot()?;
            snapshot.document.notes = notes;
            Ok(snapshot)
        }
    }

    /// Stores the worker's latest frame, and returns its events.
    pub(in crate::editor) fn take_updates(&mut self) -> Vec<Event> {
        let (frame, events) = self.worker.take_updates();
        if let Some(mut frame) = frame {
            self.view.drafts.retain(|(order, _)| *order > frame.orders_done);
            self.view.adopt_rule(&frame.rule);
            if frame.epoch != self.frame.epoch {
                self.findings = Findings::default();
            }
            if let Some(track) = self.staging.track.filter(|_| frame.span.0 == self.frame.span.0) {
                let generations = num_traits::ToPrimitive::to_f64(&(&frame.generation - &self.frame.generation));
                self.view.camera.move_by(track.map(|cells| cells * generations.unwrap_or(0.0).clamp(-1e290, 1e290)));
            }
            if !frame.is_shown {
                // A hidden tab keeps its last picture to show when it returns, unless the picture takes video memory.
                frame.picture = self.frame.picture.take().filter(|picture| matches!(picture, Picture::Memory(_)));
            }
            self.note_timeline(frame.orders_done, frame.last_epoch);
            if let Some(planned) = self.planned_camera_move.take_if(|planned| planned.order <= frame.orders_done)
                && planned.grid == frame.rule.topology()
            {
                self.modes.follows = false;
                self.view.next_camera_move = Some(planned.target);
            }
            self.frame = frame;
        }
        for event in &events {
            if let Event::Halted(orders) = event {
                self.run_order.take_if(|order| *order <= *orders);
            }
        }
        events
    }
}
