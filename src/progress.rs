//! A handle for watching and stopping a long job from another thread.

use crate::sync::lock;
use num_bigint::BigInt;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// A handle that a job shares with the thread that waits for it. Clones refer to the same job.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<State>);

#[derive(Debug, Default)]
struct State {
    cancelled: AtomicBool,
    fraction: AtomicU32,
    /// The first and the last generation, if the job is to run a world.
    generations: Mutex<Option<(BigInt, BigInt)>>,
    parent: Option<Progress>,
    /// If this is set, the handle stands for all of the parent's job after this fraction, and passes its reports on.
    start_in_parent: Option<f64>,
}

impl Progress {
    /// Asks the job to stop as soon as it can.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Whether [`Self::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed) || self.0.parent.as_ref().is_some_and(Self::is_cancelled)
    }

    /// Returns how much of the job is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.0.fraction.load(Relaxed))
    }

    /// Returns a handle for a part of the job. Cancelling the job cancels the part, but not the other way round.
    pub(crate) fn child(&self) -> Self {
        Self(Arc::new(State { parent: Some(self.clone()), ..State::default() }))
    }

    /// Returns a [`Self::child`] for what is left of the job once `done` is done. Its reports count for the job too.
    pub(crate) fn rest(&self, done: f64) -> Self {
        Self(Arc::new(State { parent: Some(self.clone()), start_in_parent: Some(done), ..State::default() }))
    }

    pub(crate) fn report(&self, fraction: f64) {
        let fraction = fraction.clamp(0.0, 1.0);
        self.0.fraction.store((fraction as f32).to_bits(), Relaxed);
        if let (Some(parent), Some(start)) = (&self.0.parent, self.0.start_in_parent) {
            parent.report(start + (1.0 - start) * fraction);
        }
    }

    /// Says that the job now runs a world from one generation to another, and has done none of that yet.
    pub(crate) fn set_generations(&self, first: BigInt, last: BigInt) {
        self.report(0.0);
        *lock(&self.0.generations) = Some((first, last));
    }

    /// Returns roughly which generation the job has reached, and its last one, if it runs a world.
    pub(crate) fn generations(&self) -> Option<(BigInt, BigInt)> {
        const FRACTION_BITS: u32 = 24;
        let (first, last) = lock(&self.0.generations).clone()?;
        let parts_done = (self.fraction() * (1 << FRACTION_BITS) as f32) as u32;
        Some((&first + (((&last - &first) * parts_done) >> FRACTION_BITS), last))
    }

    /// Clears a cancellation, so that the handle can be used for another job.
    pub(crate) fn reset(&self) {
        self.0.cancelled.store(false, Relaxed);
        *lock(&self.0.generations) = None;
    }
}

#[cfg(test)]
#[test]
fn progress_within_a_step_counts_towards_the_generation_that_is_reached() {
    let job = Progress::default();
    job.set_generations(1000.into(), 2000.into());
    job.rest(0.5).report(0.5);
    assert_eq!((job.fraction(), job.generations()), (0.75, Some((1750.into(), 2000.into()))));
    job.child().report(0.1);
    assert_eq!(job.fraction(), 0.75);
    job.reset();
    assert_eq!(job.generations(), None);
}
