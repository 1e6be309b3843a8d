//! The time and the resources that a search may use, and the ways to watch and stop it.

use super::answer::Solution;
use crate::geometry::Area;
use crate::sync::lock;
use crate::{Options, Progress};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// The limits of a search. By default it has every core, half of the memory, and all the time that it needs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// The search keeps to these threads and this memory limit.
    pub options: Options,
    /// Lets the caller cancel the search, and receives a rough estimate of how much has been searched.
    pub progress: Progress,
    /// The search gives up after this long.
    pub time_limit: Option<Duration>,
    pub(crate) watch: Watch,
}

/// Generation 0 of the pattern that backtracking is trying.
#[derive(Clone, Debug)]
pub(crate) struct PartialPattern {
    pub area: Area,
    /// Whether each cell is alive, row by row, if that has been decided.
    pub cells: Vec<Option<bool>>,
}

/// Shows a running search to another thread. Clones refer to the same search.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watch {
    partial: Arc<Mutex<Option<PartialPattern>>>,
    solutions: Arc<Mutex<Vec<Solution>>>,
}

impl Watch {
    pub(crate) fn partial(&self) -> Option<PartialPattern> {
        lock(&self.partial).clone()
    }

    /// Returns the solutions of a list that have been confirmed so far, without the first `skipped`.
    pub(crate) fn solutions_after(&self, skipped: usize) -> Vec<Solution> {
        lock(&self.solutions).iter().skip(skipped).cloned().collect()
    }

    pub(super) fn show_partial(&self, partial: PartialPattern) {
        *lock(&self.partial) = Some(partial);
    }

    pub(super) fn add_solution(&self, solution: &Solution) {
        lock(&self.solutions).push(solution.clone());
    }
}

/// Tells a search when to give up.
#[derive(Clone)]
pub(super) struct Stop {
    /// Cancelling this stops the search, but not the caller's job.
    pub progress: Progress,
    pub start: Instant,
    time_limit: Option<Duration>,
}

impl Stop {
    /// Starts the clock.
    pub(super) fn new(limits: &Limits) -> Self {
        Self { progress: limits.progress.child(), start: Instant::now(), time_limit: limits.time_limit }
    }

    /// Returns whether the search has been cancelled or has run out of time.
    pub(super) fn is_due(&self) -> bool {
        self.progress.is_cancelled() || self.time_limit.is_some_and(|limit| self.start.elapsed() >= limit)
    }
}
