//! Runs a search on several threads.
//!
//! The candidates of a search are numbered, and wait in a [`CandidateQueue`]. [`run`] gives each thread an
//! [`Evaluator`], which takes batches from the queue and merges its results into a total that all threads share.

use crate::engine::{self, EngineError, SimulationError};
use crate::sync::{lock, thread_with_large_stack};
use crate::{Options, Progress};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const TICK_INTERVAL: Duration = Duration::from_millis(250);

/// The numbers of the candidates that no thread has taken yet.
pub(crate) struct CandidateQueue(Mutex<VecDeque<Range<u64>>>);

impl CandidateQueue {
    pub(crate) fn new(ranges: Vec<Range<u64>>) -> Self {
        Self(Mutex::new(ranges.into()))
    }

    pub(crate) fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    /// Takes up to `max_count` consecutive candidates from the front.
    pub(crate) fn take(&self, max_count: u64) -> Option<Range<u64>> {
        let mut ranges = lock(&self.0);
        let Range { start, end } = ranges.pop_front()?;
        let cut = end.min(start.saturating_add(max_count));
        if cut < end {
            ranges.push_front(cut..end);
        }
        Some(start..cut)
    }

    /// Returns candidates that could not be evaluated, so that they are taken next.
    #[cfg(feature = "gpu")]
    pub(crate) fn put_back(&self, candidates: Range<u64>) {
        lock(&self.0).push_front(candidates);
    }
}

/// The reason why a search has stopped early.
pub(crate) trait RunError: From<EngineError> + Send {
    /// Returns whether the search was merely cancelled, which does not count as a failure.
    fn is_cancellation(&self) -> bool;
}

impl RunError for SimulationError {
    fn is_cancellation(&self) -> bool {
        *self == Self::Cancelled
    }
}

/// The part of a search that runs on one thread.
pub(crate) trait Evaluator {
    /// The result that all threads share. It must not depend on the order in which batches are merged.
    type Total: Send;
    type Error: RunError;

    /// Takes a batch of any size from the queue and evaluates it. Returns `false` if no candidate was left.
    fn evaluate_batch(&mut self, candidates: &CandidateQueue) -> Result<bool, Self::Error>;

    /// Moves the results of the last batch into the total. An error stops the search.
    fn merge_into(&mut self, total: &mut Self::Total) -> Result<(), Self::Error>;
}

/// Evaluates all candidates, and calls `tick` on the calling thread a few times a second.
///
/// Each thread calls `new_evaluator` with a handle that is cancelled when `progress` is, or when a thread fails.
/// Cancelling is not an error. However the search ends, `total` holds every batch that was finished.
pub(crate) fn run<E: Evaluator>(
    candidates: &CandidateQueue,
    new_evaluator: impl Fn(&Progress) -> E + Sync,
    total: &Mutex<E::Total>,
    options: &Options,
    progress: &Progress,
    mut tick: impl FnMut(),
) -> Result<(), E::Error> {
    let stop = progress.child();
    let work = || {
        if options.is_interactive {
            engine::lower_priority();
        }
        let mut evaluator = new_evaluator(&stop);
        while evaluator.evaluate_batch(candidates)? {
            evaluator.merge_into(&mut lock(total))?;
        }
        Ok(())
    };
    let (sender, outcomes) = mpsc::channel::<Result<(), E::Error>>();
    let mut failure = None;
    std::thread::scope(|scope| {
        for _ in 0..engine::thread_count(options) {
            let sender = sender.clone();
            if let Err(error) = thread_with_large_stack("runner").spawn_scoped(scope, move || sender.send(work())) {
                stop.cancel();
                failure = Some(EngineError::ThreadStart(error.to_string()).into());
                break;
            }
        }
        // The channel closes when the last thread drops its sender.
        drop(sender);
        loop {
            match outcomes.recv_timeout(TICK_INTERVAL) {
                Ok(Ok(())) => {}
                Ok(Err(error)) if error.is_cancellation() => {}
                Ok(Err(error)) => {
                    stop.cancel();
                    failure.get_or_insert(error);
                }
                Err(RecvTimeoutError::Timeout) => tick(),
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
    });
    failure.map_or(Ok(()), Err)
}
