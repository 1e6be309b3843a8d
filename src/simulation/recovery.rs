//! Calls the engine, and computes the world again from its history when the engine has been lost.

use super::probe;
use super::slot::{EngineSlot, RecoveryWatcher};
use super::stored::StoredCells;
use super::world::Simulation;
use crate::engine::{Engine, EngineError, EngineKind, EngineResult, Result, Step, gpu};
use crate::{BigUint, Progress, text};
use std::time::{Duration, Instant};

/// How often a recovery checks whether the window has opened a new device.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

impl Simulation {
    pub(crate) fn watch_recovery(&mut self, watcher: RecoveryWatcher) {
        self.slot.recovery.watcher = Some(watcher);
    }

    /// Computes the present cells again on a new engine, and uses nothing from the old one.
    pub(crate) fn rebuild(&mut self) -> Result<()> {
        self.slot.release();
        self.slot.recovery.is_under_way = false;
        self.saved_cells = None;
        Ok(self.restore(&Progress::default())?)
    }

    /// Calls the engine. If its device fails, the world is restored and the call is repeated.
    pub(super) fn with_engine<T>(
        &mut self,
        mut call: impl FnMut(&mut dyn Engine) -> EngineResult<T>,
    ) -> EngineResult<T> {
        self.with_recovery(&Progress::default(), |slot| slot.call(&mut call))
    }

    /// Repeats `attempt`, which gives `None` if the slot has no engine, and restores the world before each repeat.
    /// The recovery reports to `progress`, unless there is a watcher.
    pub(super) fn with_recovery<T>(
        &mut self,
        progress: &Progress,
        mut attempt: impl FnMut(&mut EngineSlot) -> Option<EngineResult<T>>,
    ) -> EngineResult<T> {
        loop {
            match attempt(&mut self.slot) {
                None => self.restore(progress)?,
                Some(Err(cause @ EngineError::Device(_))) => self.slot.lose_engine(&cause)?,
                Some(outcome) => return outcome,
            }
        }
    }

    /// Reads from the engine. If the card has no memory left for reading its cells, the world is restored on the CPU.
    pub(super) fn inspect<T>(&mut self, mut call: impl FnMut(&mut dyn Engine) -> EngineResult<T>) -> EngineResult<T> {
        match self.with_engine(&mut call) {
            Err(cause @ EngineError::OutOfMemory(_)) if self.is_running_on_gpu() => {
                self.slot.lose_engine(&cause)?;
                self.with_engine(call)
            }
            outcome => outcome,
        }
    }

    fn is_running_on_gpu(&self) -> bool {
        self.engine() == EngineKind::Gpu && self.slot.has_engine()
    }

    /// Returns the generations of one step and the time that it took, without the time of any recovery.
    pub(super) fn step_with_recovery(&mut self, step: Step) -> EngineResult<(BigUint, Duration)> {
        loop {
            self.check_named_gpu_is_usable()?;
            let start = Instant::now();
            match self.slot.call(|engine| engine.step(step)) {
                None => self.restore(step.cancel)?,
                Some(Err(cause @ EngineError::Device(_))) => self.slot.lose_engine(&cause)?,
                Some(outcome) => return Ok((outcome?, start.elapsed())),
            }
        }
    }

    /// Without a window, no other engine steps in for a GPU that the user named. The CPU may only hold the cells.
    fn check_named_gpu_is_usable(&self) -> EngineResult<()> {
        if self.options.engine != Some(EngineKind::Gpu) || self.options.is_interactive || self.is_running_on_gpu() {
            return Ok(());
        }
        match gpu::is_hardware(&self.options) {
            Ok(_) if self.engine() == EngineKind::Gpu => Ok(()),
            Ok(_) => Err(EngineError::Device("the world could not be restored on it".into())),
            Err(error) => Err(EngineError::Device(error.to_string())),
        }
    }

    /// Gives the world an engine again, from its saved cells or else by replaying the history.
    fn restore(&mut self, progress: &Progress) -> EngineResult<()> {
        if let Some(saved) = self.saved_cells.clone() {
            return self.resume(&saved.cells);
        }
        let progress = &self.slot.recovery.watcher.as_ref().map_or(progress, |watcher| &watcher.progress).clone();
        let before = self.history.position().clone();
        let named_engine = self.options.engine;
        let earlier_notices = self.notices.len();
        self.slot.recovery.set_under_way(true);
        let outcome = loop {
            progress.report(0.0);
            self.wait_for_gpu_or_leave_it(progress);
            let intact_checkpoints = self.history.intact_stored_checkpoints();
            match self.replay(&before.now, progress) {
                // A checkpoint on disk was damaged, so the next replay starts from an earlier point.
                Err(_) if self.history.intact_stored_checkpoints() < intact_checkpoints => self.slot.release(),
                Err(cause @ EngineError::Device(_)) => {
                    self.slot.release();
                    self.slot.recovery.cause = Some(cause);
                }
                // The grid may not fit on the card a second time.
                Err(error) if self.would_restore_on_gpu() && error != EngineError::Cancelled => {
                    self.leave_gpu(&error);
                }
                outcome => break outcome,
            }
        };
        self.slot.recovery.set_under_way(false);
        if !self.options.is_interactive {
            self.options.engine = named_engine;
        }

        // The window shows one notice at a time, so everything goes into a single one.
        let mut parts = Vec::new();
        if let Some(cause) = self.slot.recovery.cause.take() {
            parts.push(cause.to_string());
        }
        let was_lost = !parts.is_empty();
        parts.extend(self.notices.drain(earlier_notices..));
        let generation = text::grouped(self.generation());
        if *self.history.now() != before.now {
            let lost = text::grouped(&before.now.generation);
            parts.push(format!("restoring generation {lost} stopped at generation {generation}"));
            self.history.remember(before);
        } else if outcome.is_ok() && was_lost {
            parts.push(format!("generation {generation} was restored on {}", self.device()));
        }
        if !parts.is_empty() {
            self.notices.push(parts.join("; "));
        }
        outcome
    }

    fn would_restore_on_gpu(&self) -> bool {
        self.engine() == EngineKind::Gpu || self.options.engine == Some(EngineKind::Gpu)
    }

    fn leave_gpu(&mut self, cause: &EngineError) {
        self.slot.fall_back_to_cpu();
        self.give_up_gpu(cause);
    }

    /// A world that was on the GPU is replayed there if possible, because the CPU may take far longer.
    fn wait_for_gpu_or_leave_it(&mut self, progress: &Progress) {
        if self.engine() != EngineKind::Gpu {
            return;
        }
        let readiness = match &self.slot.recovery.cause {
            Some(cause @ EngineError::OutOfMemory(_)) => Err(cause.clone()),
            _ => self.wait_for_gpu(progress),
        };
        if let Err(error) = readiness {
            self.leave_gpu(&error);
        }
    }

    /// Waits until there is a working device that has compiled the rule's kernel.
    fn wait_for_gpu(&self, progress: &Progress) -> EngineResult<()> {
        let grid = probe::gpu_grid(self.rule(), None)?;
        let timeout = self.slot.recovery.device_timeout;
        let mut deadline = Instant::now() + timeout;
        while !progress.is_cancelled() {
            match gpu::is_hardware(&self.options) {
                Err(EngineError::Device(_)) if Instant::now() < deadline => std::thread::sleep(POLL_INTERVAL),
                Err(error) => return Err(error),
                Ok(_) => match probe::prepare(grid.clone(), &self.own_options()).wait_unless_cancelled(progress) {
                    Err(EngineError::Device(_)) => deadline = Instant::now() + timeout,
                    outcome => return outcome.map(drop),
                },
            }
        }
        Err(EngineError::Cancelled)
    }

    pub(super) fn checkpoint_if_due(&mut self, progress: &Progress) -> EngineResult<()> {
        if self.history.wants_checkpoint() {
            let start = Instant::now();
            let cells = self.read_all()?;
            self.history.add_checkpoint(cells, start.elapsed());
        }
        // A checkpoint on disk is only of use for rewinding, or when a graphics device may lose the cells.
        let is_rewindable = self.history.allows_undo() && self.rule().topology().is_bounded();
        if (is_rewindable || self.engine() == EngineKind::Gpu) && self.history.wants_stored_checkpoint() {
            self.store_checkpoint(progress)?;
        }
        Ok(())
    }

    fn store_checkpoint(&mut self, progress: &Progress) -> EngineResult<()> {
        let rect = match self.rule().topology().rect() {
            Some(grid) => Some(grid),
            None => self.count()?.bounds,
        };
        let folder = self.options.checkpoint_folder.clone();
        let write = |rect| self.inspect(|engine| StoredCells::write(engine, &rect, folder.as_deref(), progress));
        match rect.map(write).transpose() {
            Ok(cells) => self.history.add_stored_checkpoint(cells),
            Err(error @ EngineError::CheckpointWrite(_)) => {
                let cause = error.to_string();
                self.history.add_stored_checkpoint(None);
                if !self.notices.contains(&cause) {
                    self.notices.push(cause);
                }
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
