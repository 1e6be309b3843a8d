//! A second engine that runs the same world on a thread of its own, for as long as the first one runs.

use crate::engine::{Engine, EngineKind, Result, SimulationError, Step};
use crate::sync::lock;
use crate::{BigInt, Progress};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

/// Dropping it ends its thread.
pub(super) struct Rival {
    pub kind: EngineKind,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Result<Box<dyn Engine>>>>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    news: Condvar,
    /// Stops the rival's step.
    halt: Progress,
}

#[derive(Default)]
struct State {
    generation: BigInt,
    bytes: u64,
    /// `None` while the leader rests.
    heat: Option<Heat>,
    is_over: bool,
}

struct Heat {
    target: BigInt,
    /// Stops the leader's step.
    leader: Progress,
}

impl Rival {
    /// `build` gives an engine that holds this generation.
    pub(super) fn start(
        kind: EngineKind,
        generation: BigInt,
        build: impl FnOnce() -> Result<Box<dyn Engine>> + Send + 'static,
    ) -> Option<Self> {
        let shared =
            Arc::new(Shared { state: Mutex::new(State { generation, ..State::default() }), ..Shared::default() });
        let own = shared.clone();
        let builder = std::thread::Builder::new().name("rival".into()).stack_size(16 << 20);
        let thread = builder.spawn(move || own.run(build()?)).ok()?;
        Some(Self { kind, shared, thread: Some(thread) })
    }

    /// Lets it run. `leader` is cancelled when it has reached the target.
    pub(super) fn race_to(&self, target: &BigInt, leader: &Progress) {
        let mut state = lock(&self.shared.state);
        if state.generation == *target {
            leader.cancel();
        }
        if state.heat.replace(Heat { target: target.clone(), leader: leader.clone() }).is_none() {
            self.shared.news.notify_one();
        }
    }

    /// Until it has reached `target`, or for so long.
    pub(super) fn wait_for(&self, target: &BigInt, patience: Duration) {
        let is_behind = |state: &mut State| state.generation < *target;
        drop(self.shared.news.wait_timeout_while(lock(&self.shared.state), patience, is_behind));
    }

    pub(super) fn pause(&self) {
        let mut state = lock(&self.shared.state);
        state.heat = None;
        self.shared.halt.cancel();
    }

    pub(super) fn generation(&self) -> BigInt {
        lock(&self.shared.state).generation.clone()
    }

    pub(super) fn bytes(&self) -> u64 {
        lock(&self.shared.state).bytes
    }

    pub(super) fn has_failed(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Its engine, and the generation that this holds.
    pub(super) fn finish(mut self) -> Option<(Box<dyn Engine>, BigInt)> {
        self.dismiss();
        let engine = self.thread.take()?.join().ok()?.ok()?;
        Some((engine, self.generation()))
    }

    fn dismiss(&self) {
        let mut state = lock(&self.shared.state);
        state.is_over = true;
        self.shared.halt.cancel();
        self.shared.news.notify_one();
    }
}

impl Drop for Rival {
    fn drop(&mut self) {
        self.dismiss();
    }
}

impl Shared {
    fn run(&self, mut engine: Box<dyn Engine>) -> Result<Box<dyn Engine>> {
        let mut goal = None;
        while let Some((generation, target)) = self.wait_for_work() {
            // A goal that moved with every frame would keep HashLife to short steps.
            let kept = goal.take().filter(|goal| generation < *goal && *goal <= target);
            let remaining = goal.insert(kept.unwrap_or(target)).clone() - &generation;
            let step =
                Step { at_most: remaining.magnitude(), odd: generation.bit(0), smooth: false, cancel: &self.halt };
            match engine.step(step) {
                Ok(done) => self.publish(generation + BigInt::from(done), engine.bytes()),
                Err(SimulationError::Cancelled) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(engine)
    }

    /// The present generation and a later one to run to, or `None` at the end.
    fn wait_for_work(&self) -> Option<(BigInt, BigInt)> {
        let is_idle = |state: &mut State| {
            !state.is_over && state.heat.as_ref().is_none_or(|heat| heat.target <= state.generation)
        };
        let state = self.news.wait_while(lock(&self.state), is_idle).unwrap_or_else(PoisonError::into_inner);
        self.halt.reset();
        let heat = state.heat.as_ref().filter(|_| !state.is_over)?;
        Some((state.generation.clone(), heat.target.clone()))
    }

    fn publish(&self, generation: BigInt, bytes: u64) {
        let mut state = lock(&self.state);
        if let Some(heat) = state.heat.as_ref().filter(|heat| heat.target == generation) {
            heat.leader.cancel();
        }
        (state.generation, state.bytes) = (generation, bytes);
        self.news.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::choice;
    use crate::testing::{R_PENTOMINO, pattern};
    use crate::{Options, Rule};

    #[test]
    fn it_stops_the_leader_at_each_target_and_hands_over_a_whole_generation() {
        let build = || {
            let mut engine = choice::create(EngineKind::HashLife, &Rule::default(), &Options::default())?;
            engine.toggle(&pattern(R_PENTOMINO)).map(|()| engine)
        };
        let rival = Rival::start(EngineKind::HashLife, 7.into(), build).unwrap();
        for target in [500, 1110] {
            let leader = Progress::default();
            rival.race_to(&target.into(), &leader);
            while !leader.is_cancelled() {
                assert!(!rival.has_failed());
                std::thread::yield_now();
            }
            rival.pause();
            assert_eq!(rival.generation(), target.into());
        }
        rival.race_to(&(BigInt::from(1) << 900), &Progress::default());
        let (mut engine, generation) = rival.finish().unwrap();
        assert!(generation >= 1110.into());
        assert_eq!(engine.survey().unwrap().population, 116_u8.into());
    }
}
