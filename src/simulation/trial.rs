//! Runs a second engine on a thread of its own, so that its speed can be compared with the running engine's.

use crate::engine::{Engine, EngineError, EngineKind, EngineResult, Step};
use crate::rule::Period;
use crate::sync::{lock, thread_with_large_stack};
use crate::{BigInt, Progress};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

/// A trial engine and its thread. Dropping it cancels the work and waits until the engine has been freed.
pub(super) struct Trial {
    pub kind: EngineKind,
    pub period: Period,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Option<Box<dyn Engine>>>>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    state_changed: Condvar,
    /// Interrupts the trial engine's step.
    interrupt: Progress,
}

#[derive(Default)]
struct State {
    generation: BigInt,
    bytes: u64,
    /// This is `None` while the trial is paused.
    target: Option<Target>,
    ending: Option<Ending>,
}

struct Target {
    generation: BigInt,
    /// The trial cancels this when it reaches the generation, which interrupts the running engine's step.
    on_arrival: Progress,
}

/// What the thread does with its engine when it ends.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Return,
    Free,
}

impl Trial {
    /// Starts a paused trial. `build` runs on the new thread, and returns an engine that holds `generation`.
    pub(super) fn start(
        kind: EngineKind,
        period: Period,
        generation: BigInt,
        build: impl FnOnce() -> EngineResult<Box<dyn Engine>> + Send + 'static,
    ) -> std::io::Result<Self> {
        let state = Mutex::new(State { generation, ..State::default() });
        let shared = Arc::new(Shared { state, ..Shared::default() });
        let for_thread = shared.clone();
        let work = move || match build().and_then(|engine| for_thread.run(engine, period)) {
            Ok(engine) => (lock(&for_thread.state).ending == Some(Ending::Return)).then_some(engine),
            Err(error) => {
                log::debug!("the trial of the {kind} engine failed: {error}");
                None
            }
        };
        let thread = thread_with_large_stack("trial engine").spawn(work)?;
        Ok(Self { kind, period, shared, thread: Some(thread) })
    }

    /// Lets the trial run up to `generation`. It cancels `on_arrival` when it gets there.
    pub(super) fn run_to(&self, generation: &BigInt, on_arrival: &Progress) {
        let mut state = lock(&self.shared.state);
        if state.generation == *generation {
            on_arrival.cancel();
        }
        let was_paused = state.target.is_none();
        state.target = Some(Target { generation: generation.clone(), on_arrival: on_arrival.clone() });
        if was_paused {
            self.shared.state_changed.notify_one();
        }
    }

    /// Waits until the trial has reached `generation`, or the timeout has passed.
    pub(super) fn wait_for(&self, generation: &BigInt, timeout: Duration) {
        let is_behind = |state: &mut State| state.generation < *generation;
        drop(self.shared.state_changed.wait_timeout_while(lock(&self.shared.state), timeout, is_behind));
    }

    pub(super) fn pause(&self) {
        let mut state = lock(&self.shared.state);
        state.target = None;
        self.shared.interrupt.cancel();
    }

    pub(super) fn generation(&self) -> BigInt {
        lock(&self.shared.state).generation.clone()
    }

    pub(super) fn bytes(&self) -> u64 {
        lock(&self.shared.state).bytes
    }

    /// Whether the thread has ended, because the trial failed or was cancelled.
    pub(super) fn has_ended(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Asks the thread to stop and to free its engine, and does not wait for that.
    pub(super) fn cancel(&self) {
        self.end(Ending::Free);
    }

    /// Stops the trial and returns its engine and the generation that it holds, unless the trial has failed.
    pub(super) fn into_engine(mut self) -> Option<(Box<dyn Engine>, BigInt)> {
        self.end(Ending::Return);
        let engine = self.thread.take()?.join().ok()??;
        Some((engine, self.generation()))
    }

    fn end(&self, ending: Ending) {
        let mut state = lock(&self.shared.state);
        state.ending = Some(ending);
        self.shared.interrupt.cancel();
        self.shared.state_changed.notify_one();
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        self.cancel();
        if let Some(thread) = self.thread.take()
            && thread.join().is_err()
        {
            log::warn!("the trial of the {} engine panicked", self.kind);
        }
    }
}

impl Shared {
    fn run(&self, mut engine: Box<dyn Engine>, period: Period) -> EngineResult<Box<dyn Engine>> {
        lock(&self.state).bytes = engine.bytes();
        engine.set_on_trial(true);
        let mut goal = lock(&self.state).generation.clone();
        while let Some((generation, target)) = self.wait_for_work() {
            // The goal stays until it is reached. If it moved with every frame, HashLife could only take short steps.
            if goal <= generation || goal > target {
                goal = target;
            }
            let remaining = &goal - &generation;
            let step = Step {
                at_most: remaining.magnitude(),
                phase: period.phase_of(&generation),
                is_watched: false,
                cancel: &self.interrupt,
            };
            match engine.step(step) {
                Ok(done) => self.publish(generation + BigInt::from(done), engine.bytes()),
                Err(EngineError::Cancelled) => lock(&self.state).bytes = engine.bytes(),
                Err(error) => return Err(error),
            }
        }
        engine.set_on_trial(false);
        Ok(engine)
    }

    /// Returns the present generation and a later one to run to, or `None` when the trial ends.
    fn wait_for_work(&self) -> Option<(BigInt, BigInt)> {
        let is_idle = |state: &mut State| {
            state.ending.is_none() && state.target.as_ref().is_none_or(|target| target.generation <= state.generation)
        };
        let state = self.state_changed.wait_while(lock(&self.state), is_idle).unwrap_or_else(PoisonError::into_inner);
        if state.ending.is_some() {
            return None;
        }
        self.interrupt.reset();
        Some((state.generation.clone(), state.target.as_ref()?.generation.clone()))
    }

    fn publish(&self, generation: BigInt, bytes: u64) {
        let mut state = lock(&self.state);
        if let Some(target) = &state.target
            && target.generation == generation
        {
            target.on_arrival.cancel();
        }
        state.generation = generation;
        state.bytes = bytes;
        self.state_changed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::choice;
    use crate::testing::{R_PENTOMINO, pattern};
    use crate::{Options, Rule};

    #[test]
    fn a_trial_reports_each_arrival_and_hands_over_a_whole_generation() {
        let build = || {
            let mut engine = choice::create(EngineKind::HashLife, &Rule::default(), &Options::default())?;
            engine.toggle(&pattern(R_PENTOMINO)).map(|()| engine)
        };
        let trial = Trial::start(EngineKind::HashLife, Period::UNIFORM, 7.into(), build).unwrap();
        for target in [500, 1110] {
            let arrival = Progress::default();
            trial.run_to(&target.into(), &arrival);
            while !arrival.is_cancelled() {
                assert!(!trial.has_ended());
                std::thread::yield_now();
            }
            trial.pause();
            assert_eq!(trial.generation(), target.into());
        }
        trial.run_to(&(BigInt::from(1) << 900), &Progress::default());
        let (mut engine, generation) = trial.into_engine().unwrap();
        assert!(generation >= 1110.into());
        assert_eq!(engine.survey().unwrap().population, 116_u8.into());
    }
}
