//! Calls the engine, and computes the world again from its history when the engine has been lost.

use super::{Simulation, StoredCells, engine_selector};
use crate::engine::{Engine, EngineKind, Result, SimulationError, Step, gpu};
use crate::{BigUint, Progress, text};
use std::time::{Duration, Instant};

/// How long a window may take to open a new device. A driver's reset takes some seconds.
const DEVICE_PATIENCE: Duration = Duration::from_secs(if cfg!(test) { 2 } else { 15 });
const GLANCE: Duration = Duration::from_millis(10);

/// Whoever shows that a world is being restored, and may cancel that.
pub(crate) struct Watcher {
    pub progress: Progress,
    /// Called with `true` at the start, and with `false` at the end.
    pub announce: Box<dyn Fn(bool) + Send>,
}

#[derive(Default)]
pub(super) struct Recovery {
    watcher: Option<Watcher>,
    is_under_way: bool,
    /// Why the engine was lost, until the user has been told.
    cause: Option<SimulationError>,
}

impl Simulation {
    pub(crate) fn watch_recovery(&mut self, watcher: Watcher) {
        self.recovery.watcher = Some(watcher);
    }

    /// Computes the present again on a new engine, trusting nothing in the old one.
    pub(crate) fn rebuild(&mut self) -> Result<()> {
        (self.engine, self.resting, self.recovery.is_under_way) = (None, None, false);
        self.restore(&Progress::default())
    }

    /// Within a recovery this is an error, which makes that recovery begin again.
    pub(super) fn lose_engine(&mut self, cause: &SimulationError) -> Result<()> {
        (self.engine, self.recovery.cause) = (None, Some(cause.clone()));
        if self.recovery.is_under_way { Err(cause.clone()) } else { Ok(()) }
    }

    /// Calls the engine. If its device fails, the world is restored for another try.
    pub(super) fn with_engine<T>(&mut self, call: impl FnMut(&mut dyn Engine) -> Result<T>) -> Result<T> {
        self.with_restored_engine(&Progress::default(), call)
    }

    /// `progress` is for restoring, unless there is a watcher.
    pub(super) fn with_restored_engine<T>(
        &mut self,
        progress: &Progress,
        mut call: impl FnMut(&mut dyn Engine) -> Result<T>,
    ) -> Result<T> {
        loop {
            match self.engine.as_mut().map(|engine| call(&mut **engine)) {
                None => self.restore(progress)?,
                Some(Err(cause @ SimulationError::Device(_))) => self.lose_engine(&cause)?,
                Some(outcome) => return outcome,
            }
        }
    }

    /// For reading, which must work even if the card has no room left to give its cells out.
    pub(super) fn inspect<T>(&mut self, mut call: impl FnMut(&mut dyn Engine) -> Result<T>) -> Result<T> {
        match self.with_engine(&mut call) {
            Err(cause @ SimulationError::OutOfMemory(_)) if self.kind == EngineKind::Gpu && self.engine.is_some() => {
                self.lose_engine(&cause)?;
                self.with_engine(call)
            }
            outcome => outcome,
        }
    }

    /// The generations of one step, and the time that they took.
    pub(super) fn step(&mut self, step: Step) -> Result<(BigUint, Duration)> {
        self.on_any_engine(|world| {
            loop {
                world.refuse_another_engine()?;
                let start = Instant::now();
                match world.engine.as_mut().map(|engine| engine.step(step)) {
                    None => world.restore(step.cancel)?,
                    Some(Err(cause @ SimulationError::Device(_))) => world.lose_engine(&cause)?,
                    Some(outcome) => return Ok((outcome?, start.elapsed())),
                }
            }
        })
    }

    /// Without a window a named engine is never swapped. The CPU may hold its cells, but not run on.
    fn refuse_another_engine(&self) -> Result<()> {
        let is_on_gpu = self.kind == EngineKind::Gpu;
        if self.options.engine != Some(EngineKind::Gpu)
            || self.options.is_interactive
            || is_on_gpu && self.engine.is_some()
        {
            return Ok(());
        }
        match gpu::is_hardware(&self.options) {
            Ok(_) if is_on_gpu => Ok(()),
            Ok(_) => Err(SimulationError::Device("it cannot take the world back".into())),
            Err(error) => Err(SimulationError::Device(error.to_string())),
        }
    }

    fn restore(&mut self, progress: &Progress) -> Result<()> {
        if let Some(resting) = self.resting.clone() {
            return self.wake(&resting.cells);
        }
        let progress = &self.recovery.watcher.as_ref().map_or(progress, |watcher| &watcher.progress).clone();
        let (before, named) = (self.history.place().clone(), self.options.engine);
        let earlier_notices = self.notices.len();
        self.announce(true);
        let outcome = loop {
            progress.report(0.0);
            self.await_gpu(progress);
            let whole_checkpoints = self.history.whole_stored_checkpoints();
            match self.replay(&before.now, progress) {
                Err(_) if self.history.whole_stored_checkpoints() < whole_checkpoints => self.engine = None,
                Err(cause @ SimulationError::Device(_)) => (self.engine, self.recovery.cause) = (None, Some(cause)),
                // Perhaps it does not fit a second time.
                Err(error) if self.is_bound_for_gpu() && error != SimulationError::Cancelled => {
                    self.engine = None;
                    self.leave_gpu(&error);
                }
                outcome => break outcome,
            }
        };
        self.announce(false);
        if !self.options.is_interactive {
            self.options.engine = named;
        }

        // One notice tells it all, since a window shows one at a time.
        let mut story: Vec<String> = self.recovery.cause.take().iter().map(ToString::to_string).collect();
        let was_lost = !story.is_empty();
        story.extend(self.notices.drain(earlier_notices..));
        let generation = text::grouped(self.generation());
        if *self.history.now() != before.now {
            let lost = text::grouped(&before.now.generation);
            story.push(format!("restoring generation {lost} stopped at generation {generation}"));
            self.history.remember(before);
        } else if outcome.is_ok() && was_lost {
            story.push(format!("generation {generation} was restored on {}", self.device()));
        }
        self.notices.extend((!story.is_empty()).then(|| story.join("; ")));
        outcome
    }

    fn announce(&mut self, is_under_way: bool) {
        self.recovery.is_under_way = is_under_way;
        self.recovery.watcher.iter().for_each(|watcher| (watcher.announce)(is_under_way));
    }

    fn is_bound_for_gpu(&self) -> bool {
        self.kind == EngineKind::Gpu || self.options.engine == Some(EngineKind::Gpu)
    }

    fn leave_gpu(&mut self, cause: &SimulationError) {
        self.kind = EngineKind::Cpu;
        self.do_without_gpu(cause);
    }

    /// A world that was on the GPU is replayed there if it can be, since the CPU may take far longer.
    fn await_gpu(&mut self, progress: &Progress) {
        if self.kind != EngineKind::Gpu {
            return;
        }
        let readiness = match &self.recovery.cause {
            Some(cause @ SimulationError::OutOfMemory(_)) => Err(cause.clone()),
            _ => self.wait_for_kernel(progress),
        };
        if let Err(error) = readiness {
            self.leave_gpu(&error);
        }
    }

    fn wait_for_kernel(&self, progress: &Progress) -> Result<()> {
        let grid = engine_selector::gpu_grid(self.rule(), None)?;
        let mut deadline = Instant::now() + DEVICE_PATIENCE;
        while !progress.is_cancelled() {
            match gpu::is_hardware(&self.options) {
                Err(SimulationError::Device(_)) if Instant::now() < deadline => std::thread::sleep(GLANCE),
                Err(error) => return Err(error),
                Ok(_) => {
                    let errand = engine_selector::ready_gpu(&grid, &self.own_options());
                    match errand.wait_unless_cancelled(progress) {
                        Err(SimulationError::Device(_)) => deadline = Instant::now() + DEVICE_PATIENCE,
                        outcome => return outcome.map(drop),
                    }
                }
            }
        }
        Err(SimulationError::Cancelled)
    }

    pub(super) fn checkpoint_if_due(&mut self, progress: &Progress) -> Result<()> {
        if self.history.wants_checkpoint() {
            let start = Instant::now();
            let cells = self.pattern()?;
            self.history.add_checkpoint(cells, start.elapsed());
        }
        // Without a budget nothing is rewound, and only a device can lose the cells.
        let is_rewindable = self.history.is_kept() && self.rule().topology().is_bounded();
        if (is_rewindable || self.kind == EngineKind::Gpu) && self.history.wants_stored_checkpoint() {
            self.store_checkpoint(progress)?;
        }
        Ok(())
    }

    pub(super) fn store_checkpoint(&mut self, progress: &Progress) -> Result<()> {
        let rect = self.rule().topology().rect().map_or_else(|| self.bounds(), |rect| Ok(Some(rect)))?;
        let folder = self.options.checkpoint_folder.clone();
        let write = |rect| self.inspect(|engine| StoredCells::write(engine, &rect, folder.as_deref(), progress));
        match rect.map(write).transpose() {
            Ok(cells) => self.history.add_stored_checkpoint(cells),
            Err(SimulationError::Unsupported(cause)) => {
                self.history.add_stored_checkpoint(None);
                self.notices.extend(Some(cause).filter(|cause| !self.notices.contains(cause)));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
