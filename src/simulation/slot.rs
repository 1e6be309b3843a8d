//! Owns a world's engines: the one that runs it, and at most one trial engine.

use super::selector::{TrialProgress, TrialState};
use super::trial::Trial;
use crate::engine::{Engine, EngineError, EngineKind, EngineResult, as_float};
use crate::rule::Period;
use crate::{BigInt, Pattern, Progress};
use std::time::{Duration, Instant};

/// An engine of this size is freed before its successor is built. A smaller one stays until then, so that nothing
/// is lost if the successor cannot be built.
const LARGE_BYTES: u64 = 4 << 20;
/// How long a window may take to open a new device. A driver's reset takes some seconds.
const DEVICE_TIMEOUT: Duration = Duration::from_secs(if cfg!(test) { 2 } else { 15 });

/// Lets the user see that a lost world is being restored, and cancel that.
pub(crate) struct RecoveryWatcher {
    pub progress: Progress,
    /// This is called with `true` when the recovery starts, and with `false` when it ends.
    pub announce: Box<dyn Fn(bool) + Send>,
}

/// The state of the recovery from a lost engine.
pub(super) struct Recovery {
    pub watcher: Option<RecoveryWatcher>,
    pub is_under_way: bool,
    /// Why the engine was lost. This is kept until the user has been told.
    pub cause: Option<EngineError>,
    pub device_timeout: Duration,
}

impl Recovery {
    pub(super) fn set_under_way(&mut self, is_under_way: bool) {
        self.is_under_way = is_under_way;
        if let Some(watcher) = &self.watcher {
            (watcher.announce)(is_under_way);
        }
    }
}

/// A trial, and the terms on which it runs.
struct RunningTrial {
    trial: Trial,
    /// The generations that the trial engine and the running engine held when the trial began.
    trial_start: BigInt,
    running_start: BigInt,
    /// The part of the memory limit that is left to the running engine. The trial engine has the rest.
    running_memory: u64,
}

enum TrialSlot {
    Empty,
    Running(RunningTrial),
    /// The trial has been cancelled. Its memory counts as used until its thread has been joined.
    Stopping(Trial),
}

/// Holds the running engine and the trial engine, and divides the cores and the memory between them.
///
/// A trial is only valid while the cells evolve undisturbed, so the slot ends it whenever the cells are edited or
/// another engine is about to be built.
pub(super) struct EngineSlot {
    /// This is `None` once the engine has been lost or released. `kind` then names the last engine.
    engine: Option<Box<dyn Engine>>,
    kind: EngineKind,
    trial: TrialSlot,
    pub recovery: Recovery,
}

/// Returns the memory that a running engine of `held` bytes may grow to while a trial has the rest of `limit`.
fn running_share(held: u64, limit: u64) -> u64 {
    let room_to_double = held.saturating_mul(2);
    // The trial engine gets at least half of the memory that is free.
    let half_of_the_free_memory = held.midpoint(limit);
    // A small pattern can grow to many times its size.
    let minimum = limit / 4;
    room_to_double.min(half_of_the_free_memory).max(minimum)
}

impl EngineSlot {
    pub(super) fn empty(kind: EngineKind) -> Self {
        let recovery = Recovery { watcher: None, is_under_way: false, cause: None, device_timeout: DEVICE_TIMEOUT };
        Self { engine: None, kind, trial: TrialSlot::Empty, recovery }
    }

    pub(super) fn kind(&self) -> EngineKind {
        self.kind
    }

    pub(super) fn has_engine(&self) -> bool {
        self.engine.is_some()
    }

    pub(super) fn device(&self) -> Option<String> {
        self.engine.as_ref().map(|engine| engine.device())
    }

    pub(super) fn engine_bytes(&self) -> u64 {
        self.engine.as_ref().map_or(0, |engine| engine.bytes())
    }

    /// Returns the memory that both engines hold.
    pub(super) fn bytes(&self) -> u64 {
        let trial_bytes = match &self.trial {
            TrialSlot::Empty => 0,
            TrialSlot::Running(RunningTrial { trial, .. }) | TrialSlot::Stopping(trial) => trial.bytes(),
        };
        self.engine_bytes() + trial_bytes
    }

    pub(super) fn is_large(&self) -> bool {
        self.engine_bytes() >= LARGE_BYTES
    }

    /// Reads or advances the running engine, if there is one. Edits go through [`Self::toggle`].
    pub(super) fn call<T>(&mut self, call: impl FnOnce(&mut dyn Engine) -> EngineResult<T>) -> Option<EngineResult<T>> {
        self.engine.as_mut().map(|engine| call(&mut **engine))
    }

    pub(super) fn toggle(&mut self, change: &Pattern) -> Option<EngineResult<()>> {
        self.end_trial();
        self.call(|engine| engine.toggle(change))
    }

    /// Gives the running engine other cells, so that it keeps its cache. Returns false if a new engine is needed.
    pub(super) fn replace_cells(&mut self, cells: &Pattern) -> bool {
        self.end_trial();
        match self.engine.as_mut().and_then(|engine| engine.replace_cells(cells)) {
            Some(Ok(())) => return true,
            Some(Err(_)) => self.release(),
            None => {}
        }
        false
    }

    /// Makes room for a new engine: ends the trial, and gives up the running engine if that is large.
    pub(super) fn make_room(&mut self) -> Option<Box<dyn Engine>> {
        self.end_trial();
        if self.is_large() { self.engine.take() } else { None }
    }

    pub(super) fn put(&mut self, kind: EngineKind, engine: Box<dyn Engine>) {
        self.kind = kind;
        self.engine = Some(engine);
    }

    /// Frees both engines.
    pub(super) fn release(&mut self) {
        self.end_trial();
        self.engine = None;
    }

    /// Frees both engines, and has the world restored on the CPU.
    pub(super) fn fall_back_to_cpu(&mut self) {
        self.release();
        self.kind = EngineKind::Cpu;
    }

    /// Discards an engine that has failed. During a recovery this returns the error, so that the recovery starts again.
    pub(super) fn lose_engine(&mut self, cause: &EngineError) -> EngineResult<()> {
        self.release();
        self.recovery.cause = Some(cause.clone());
        if self.recovery.is_under_way { Err(cause.clone()) } else { Ok(()) }
    }

    /// Starts a trial from generation `trial_start`, while the running engine holds generation `running_start`.
    /// `build` runs on the trial's thread, and is given the trial engine's share of `memory_limit`.
    pub(super) fn start_trial(
        &mut self,
        kind: EngineKind,
        period: Period,
        trial_start: BigInt,
        running_start: BigInt,
        memory_limit: u64,
        build: impl FnOnce(u64) -> EngineResult<Box<dyn Engine>> + Send + 'static,
    ) {
        self.end_trial();
        let running_memory = running_share(self.engine_bytes(), memory_limit);
        let trial_memory = memory_limit.saturating_sub(running_memory);
        let build_within_limit = move || {
            let mut engine = build(trial_memory)?;
            engine.set_memory_limit(trial_memory);
            Ok(engine)
        };
        match Trial::start(kind, period, trial_start.clone(), build_within_limit) {
            Ok(trial) => {
                self.trial = TrialSlot::Running(RunningTrial { trial, trial_start, running_start, running_memory });
            }
            Err(error) => log::warn!("cannot start a thread to try the {kind} engine: {error}"),
        }
    }

    /// Lets a trial run towards `target` during the running engine's next step. If it gets there, it interrupts that
    /// step by cancelling `step_progress`.
    pub(super) fn begin_step(&mut self, target: &BigInt, step_progress: &Progress) {
        if let Some(engine) = &mut self.engine {
            engine.keep_one_core_free(matches!(self.trial, TrialSlot::Running(_)));
        }
        let TrialSlot::Running(running) = &self.trial else { return };
        // A step on the GPU is short unless it includes a recovery, and a recovery must not be interrupted.
        let on_arrival = if self.kind == EngineKind::Gpu { &Progress::default() } else { step_progress };
        running.trial.run_to(target, on_arrival);
    }

    /// Lets the trial run alone until it reaches `target` or the timeout passes. Returns the time that this took.
    pub(super) fn run_trial_alone(&self, target: &BigInt, timeout: Duration) -> Duration {
        let start = Instant::now();
        if let TrialSlot::Running(RunningTrial { trial, .. }) = &self.trial {
            trial.run_to(target, &Progress::default());
            trial.wait_for(target, timeout);
            // Pausing ends HashLife's attempt to reach the target in one step, so its speed can be seen from now on.
            trial.pause();
        }
        start.elapsed()
    }

    pub(super) fn pause_trial(&self) {
        if let TrialSlot::Running(running) = &self.trial {
            running.trial.pause();
        }
    }

    /// Reports on the trial, given the running engine's generation. A cancelled trial that has ended is joined here.
    pub(super) fn poll_trial(&mut self, generation: &BigInt, target: &BigInt) -> TrialState {
        match &self.trial {
            TrialSlot::Running(running) => {
                let reached = running.trial.generation();
                TrialState::Running(TrialProgress {
                    engine: running.trial.kind,
                    generations: as_float((&reached - &running.trial_start).magnitude()),
                    running_generations: as_float((generation - &running.running_start).magnitude()),
                    is_ahead: reached > *generation,
                    has_reached_target: reached == *target,
                    can_continue: !running.trial.has_ended() && self.engine_bytes() <= running.running_memory,
                })
            }
            TrialSlot::Stopping(trial) if !trial.has_ended() => TrialState::Stopping,
            TrialSlot::Stopping(_) | TrialSlot::Empty => {
                self.end_trial();
                TrialState::Absent
            }
        }
    }

    /// Cancels the trial without waiting for it, so that the running engine is not held up while its memory is freed.
    pub(super) fn cancel_trial(&mut self) {
        self.trial = match std::mem::replace(&mut self.trial, TrialSlot::Empty) {
            TrialSlot::Running(RunningTrial { trial, .. }) => {
                log::debug!("the trial of the {} engine ends at generation {}", trial.kind, trial.generation());
                trial.cancel();
                TrialSlot::Stopping(trial)
            }
            other => other,
        };
    }

    /// Cancels the trial, and waits until its memory is free.
    pub(super) fn end_trial(&mut self) {
        self.trial = TrialSlot::Empty;
    }

    /// Makes the trial engine the running engine, and returns the generation that it holds. With `swap`, the replaced
    /// engine, which holds `generation`, becomes the trial engine.
    ///
    /// Returns `None` and discards the trial if it has failed, or if an earlier run has taken it beyond `target`.
    pub(super) fn adopt_trial(
        &mut self,
        generation: &BigInt,
        target: &BigInt,
        memory_limit: u64,
        swap: bool,
    ) -> Option<BigInt> {
        let TrialSlot::Running(running) = std::mem::replace(&mut self.trial, TrialSlot::Empty) else { return None };
        let kind = running.trial.kind;
        let period = running.trial.period;
        let (mut engine, reached) = running.trial.into_engine()?;
        if reached > *target {
            return None;
        }
        engine.set_memory_limit(memory_limit);
        let replaced_kind = std::mem::replace(&mut self.kind, kind);
        if let Some(replaced) = self.engine.replace(engine)
            && swap
            && reached != *target
        {
            self.start_trial(replaced_kind, period, generation.clone(), reached.clone(), memory_limit, |_| {
                Ok(replaced)
            });
        }
        Some(reached)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::choice;
    use crate::testing::{R_PENTOMINO, pattern};
    use crate::{Options, Rule};
    use std::sync::mpsc;

    fn hashlife() -> EngineResult<Box<dyn Engine>> {
        let mut engine = choice::create(EngineKind::HashLife, &Rule::default(), &Options::default())?;
        engine.toggle(&pattern(R_PENTOMINO)).map(|()| engine)
    }

    #[test]
    fn a_cancelled_trial_keeps_its_memory_until_it_is_joined() {
        let mut slot = EngineSlot::empty(EngineKind::Cpu);
        slot.start_trial(EngineKind::HashLife, Period::UNIFORM, BigInt::ZERO, BigInt::ZERO, 1 << 30, |_| hashlife());
        slot.run_trial_alone(&100.into(), Duration::from_secs(3600));
        slot.cancel_trial();
        assert!(slot.bytes() > 0);
        slot.make_room();
        assert_eq!(slot.bytes(), 0);
    }

    #[test]
    fn a_cancelled_trial_occupies_the_slot_until_its_thread_ends() {
        let (unblock, blocked) = mpsc::channel();
        let mut slot = EngineSlot::empty(EngineKind::Cpu);
        slot.start_trial(EngineKind::HashLife, Period::UNIFORM, BigInt::ZERO, BigInt::ZERO, 1 << 30, move |_| {
            blocked.recv().unwrap();
            hashlife()
        });
        slot.cancel_trial();
        let state = slot.poll_trial(&BigInt::ZERO, &1.into());
        unblock.send(()).unwrap();
        assert!(matches!(state, TrialState::Stopping));
        slot.end_trial();
        assert!(unblock.send(()).is_err(), "the thread has dropped its end of the channel");
        assert!(matches!(slot.poll_trial(&BigInt::ZERO, &1.into()), TrialState::Absent));
    }

    #[test]
    fn the_running_engine_has_room_to_grow_and_leaves_half_of_the_free_memory() {
        assert_eq!([10, 200, 600].map(|held| running_share(held, 1000)), [250, 400, 800]);
    }
}
