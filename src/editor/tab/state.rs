//! A tab, and the one answer to whether it is saved.

use super::autosave::Autosave;
use super::file_state::FileState;
use super::findings::Findings;
use super::viewport::Viewport;
use crate::editor::jobs::{Failure, Waker};
use crate::editor::tab_id::TabId;
use crate::editor::worker::{Event, Frame, Order, ReplyTo, Snapshot, Worker};
use crate::engine::Picture;
use crate::format::viewer::Staging;
use crate::render::palette::Palette;
use crate::render::theme::Theme;
use crate::simulation::history::EpochId;
use crate::simulation::pacing::Speed;
use crate::{Rect, Simulation};
use std::sync::{Arc, mpsc};

/// How a tab runs and is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Modes {
    pub speed: Speed,
    pub follows: bool,
    pub explains: bool,
    /// In place of the setting, if the pattern has asked for that.
    pub grid_lines: Option<bool>,
    /// Whether an identified oscillator has its rotor and stator marked.
    pub shows_rotor: bool,
    pub runs_backwards: bool,
    pub stops_when_stable: bool,
}

/// What the user has done to the world, as far as the window knows.
#[derive(Default)]
struct Changes {
    /// Whether they have ever touched its cells.
    is_edited: bool,
    /// The number of the last order that may have left something to save.
    last_order: u64,
    /// The epoch in which the timeline ends, and after how many orders it did.
    last_epoch: EpochId,
    known_after: u64,
}

pub(crate) struct Tab {
    pub id: TabId,
    pub frame: Frame,
    pub view: Viewport,
    pub modes: Modes,
    pub file: FileState,
    pub findings: Findings,
    /// What its notes ask for.
    pub staging: Arc<Staging>,
    pub(in crate::editor) autosave: Autosave,
    /// Whether it is only there so that the window is not empty.
    pub(in crate::editor) is_placeholder: bool,
    pub(in crate::editor) worker: Worker,
    pub(super) palette: Arc<Palette>,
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
            autosave: Autosave::default(),
            is_placeholder: false,
            worker,
            run_order: None,
        })
    }

    /// Whether closing it would lose something: the timeline ends in other edits than those that were saved.
    pub(crate) fn is_unsaved(&self) -> bool {
        let Changes { is_edited, last_order, last_epoch, known_after } = self.changes;
        let Some(saved) = self.file.saved.filter(|_| self.file.saved_notes_changes == self.file.notes_changes) else {
            return true;
        };
        // Trying rules and soups in a tab that has no file leaves nothing to save.
        (is_edited || self.file.path.is_some()) && (known_after < last_order || last_epoch != saved)
    }

    /// Whether it has neither a name nor any of the user's work, so that a soup may take its place.
    pub(in crate::editor) fn is_scratch(&self) -> bool {
        let FileState { path, notes, saved, saving_to, .. } = &self.file;
        let is_nameless = path.is_none() && saving_to.is_none() && *notes == Default::default();
        !self.changes.is_edited && saved.is_some() && is_nameless
    }

    pub(in crate::editor) fn is_edited(&self) -> bool {
        self.changes.is_edited
    }

    /// Differs whenever the user has changed something in between.
    pub(in crate::editor) fn change_count(&self) -> u64 {
        self.changes.last_order + self.file.notes_changes
    }

    /// Whether there is unsaved work that the recovery file lacks too.
    pub(in crate::editor) fn needs_autosave(&self) -> bool {
        let Changes { last_order, last_epoch, known_after, .. } = self.changes;
        let holds = (self.autosave.holds, self.autosave.notes_changes);
        self.is_unsaved() && (known_after < last_order || holds != (Some(last_epoch), self.file.notes_changes))
    }

    /// Takes in where the timeline ended after so many orders, unless something later is known.
    pub(in crate::editor) fn note_timeline(&mut self, orders: u64, last_epoch: EpochId) {
        if orders >= self.changes.known_after {
            (self.changes.known_after, self.changes.last_epoch) = (orders, last_epoch);
        }
    }

    pub(crate) fn palette(&self) -> &Palette {
        &self.palette
    }

    pub(crate) fn graph_stretches(&self, count: usize) -> Vec<Vec<[f64; 2]>> {
        self.worker.graph().stretches(count)
    }

    pub(in crate::editor) fn is_running(&self) -> bool {
        self.run_order.is_some()
    }

    /// Whether the worker has orders in hand, or is restoring the world.
    pub(in crate::editor) fn is_working(&self) -> bool {
        self.frame.serial < self.worker.sent || self.worker.restoring().is_some()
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
        self.mark_edited();
    }

    pub(in crate::editor) fn mark_edited(&mut self) {
        (self.changes.is_edited, self.is_placeholder) = (true, false);
    }

    /// For a job to call: waits for the worker's answer, which comes after all orders so far.
    pub(in crate::editor) fn ask<T: Send, F: FnOnce(&mut Self, ReplyTo<T>)>(
        &mut self,
        send: F,
    ) -> impl FnOnce() -> Result<T, Failure> + Send + use<T, F> {
        let (sender, reply) = mpsc::channel();
        send(self, sender);
        move || Ok(reply.recv().map_err(|_| "the cells could not be read")??)
    }

    /// Of all cells with the tab's notes, or of those in a rectangle.
    pub(in crate::editor) fn snapshot(
        &mut self,
        region: Option<Rect>,
    ) -> impl FnOnce() -> Result<Snapshot, Failure> + Send + use<> {
        let notes = if region.is_none() { self.file.notes.clone() } else { Default::default() };
        let snapshot = self.ask(|tab, reply| tab.worker.send(Order::Snapshot(region, reply)));
        move || {
            let mut snapshot = snapshot()?;
            snapshot.document.notes = notes;
            Ok(snapshot)
        }
    }

    /// Takes in the latest frame, and gives what else the worker has to say.
    pub(in crate::editor) fn take_news(&mut self) -> Vec<Event> {
        let (frame, events) = self.worker.take_news();
        if let Some(mut frame) = frame {
            self.view.drafts.retain(|(order, _)| *order > frame.serial);
            self.view.camera.lattice = frame.rule.look().lattice;
            if frame.epoch != self.frame.epoch {
                self.findings = Findings::default();
            }
            if let Some(track) = self.staging.track.filter(|_| frame.span.0 == self.frame.span.0) {
                let generations = num_traits::ToPrimitive::to_f64(&(&frame.generation - &self.frame.generation));
                self.view.camera.move_by(track.map(|cells| cells * generations.unwrap_or(0.0).clamp(-1e290, 1e290)));
            }
            if !frame.is_shown {
                // Something to show at once on its return, unless it would hold the device's memory.
                frame.picture = self.frame.picture.take().filter(|picture| matches!(picture, Picture::Memory(_)));
            }
            self.note_timeline(frame.serial, frame.last_epoch);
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
