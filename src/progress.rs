//! A handle for watching and stopping a long job from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// A handle that a job shares with the thread that waits for it. Clones refer to the same job.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<State>);

#[derive(Debug, Default)]
struct State {
    cancelled: AtomicBool,
    fraction: AtomicU32,
    parent: Option<Progress>,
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

    pub(crate) fn report(&self, fraction: f64) {
        self.0.fraction.store((fraction.clamp(0.0, 1.0) as f32).to_bits(), Relaxed);
    }

    /// Clears a cancellation, so that the handle can be used for another job.
    pub(crate) fn reset(&self) {
        self.0.cancelled.store(false, Relaxed);
    }
}
