//! Checks that a question is within the solver's reach, and divides the threads and the memory for its search.

use super::backtracking::{self, Backtracker};
use super::constraints::Constraints;
use super::error::SolveError;
use super::implications::{Implications, ON, UNKNOWN};
use super::limits::{Limits, PartialPattern, Stop};
use crate::memory::Claim;
use crate::rule::Phase;
use crate::{Rule, engine};
use std::sync::Arc;

/// The limit on the cells of a box times its generations.
const MAX_CELLS: u64 = 1 << 16;
/// Under Generations, the limit on that number times the states of a dying cell.
const MAX_DYING_CELLS: u64 = 1 << 20;
/// The limit on each side of a box, and on its generations.
const MAX_LENGTH: u64 = 1024;

/// The memory for the constraints or for one backtracker: a fixed part, and parts for each cell and its dying states.
const FIXED_BYTES: u64 = 1 << 20;
const BYTES_PER_CELL: u64 = 600;
const BYTES_PER_DYING_STATE: u64 = 100;
/// A memo or a SAT solver gains little from more memory than this.
const MAX_BYTES_PER_SEARCH: u64 = 1 << 30;

/// Refuses a rule that the solver cannot take.
pub(super) fn check_rule(rule: &Rule, allows_generations: bool) -> Result<(), SolveError> {
    if !rule.is_two_state_or_generations() {
        Err(SolveError::UnsuitableRule(rule.clone()))
    } else if rule.states() > 2 && !allows_generations {
        Err(SolveError::TooManyStates(rule.clone()))
    } else if !rule.topology().is_plane() {
        Err(SolveError::BoundedGrid(rule.clone()))
    } else {
        Ok(())
    }
}

pub(super) fn check_length(what: &'static str, length: u64) -> Result<(), SolveError> {
    match length {
        0 => Err(SolveError::Zero(what)),
        1..=MAX_LENGTH => Ok(()),
        _ => Err(SolveError::TooLarge { what, max: MAX_LENGTH }),
    }
}

/// Returns the implications of a rule for cells that are dead or alive.
pub(super) fn implications_of(rule: &Rule) -> Arc<Implications> {
    let next_states = |time: usize| {
        let is_alive_next = |index: usize| {
            rule.next_state(Phase { time, cell: 0 }, |dx, dy| (index >> (3 * (dy + 1) + dx + 1) & 1) as u8) == 1
        };
        (0..512).map(is_alive_next).collect()
    };
    Arc::new(Implications::new((0..rule.period().time).map(next_states).collect()))
}

pub(super) struct Resources<'a> {
    pub limits: &'a Limits,
    pub stop: Stop,
    pub threads: usize,
    /// The memory that each thread's memo may use, and that the SAT solver may use.
    pub bytes_per_search: u64,
    _claim: Claim,
}

impl<'a> Resources<'a> {
    /// Refuses a box with too many cells over all its generations, or one that does not fit in memory.
    pub(super) fn new(rule: &Rule, cells: u64, limits: &'a Limits) -> Result<Self, SolveError> {
        let dying_states = u64::from(rule.states() - 2);
        let max = MAX_CELLS.min(MAX_DYING_CELLS / dying_states.max(1));
        if cells > max {
            return Err(SolveError::TooManyCells { cells, max });
        }
        let options = &limits.options;
        let copy_bytes = FIXED_BYTES + cells * (BYTES_PER_CELL + dying_states * BYTES_PER_DYING_STATE);
        // The constraints can exist for the whole box and for a smaller one, and at least one thread has a backtracker.
        options.reserve("the search", 3 * copy_bytes)?;
        let available = options.available();
        let threads = (engine::thread_count(options) as u64).min(available / (3 * copy_bytes)).max(1);
        let needed = (threads + 2) * copy_bytes;
        // Half of what is left stays free for the worlds that share the limit.
        let searches = threads.max(2);
        let bytes_per_search = (available.saturating_sub(needed) / 2 / searches).min(MAX_BYTES_PER_SEARCH);
        let _claim = options.claim("the search", needed + searches * bytes_per_search)?;
        Ok(Self { limits, stop: Stop::new(limits), threads: threads as usize, bytes_per_search, _claim })
    }

    /// Lets the caller see how far a backtracker has come, and what it is trying.
    pub(super) fn show(&self, constraints: &Constraints, backtracker: &Backtracker) {
        self.limits.progress.report(backtracking::fraction_before(&backtracker.position()));
        if self.limits.options.is_interactive {
            let digits = constraints.first_generation.iter().map(|&cell| backtracker.values()[cell as usize]);
            let cells = digits.map(|digit| (digit != UNKNOWN).then_some(digit == ON)).collect();
            self.limits.watch.show_partial(PartialPattern { area: constraints.area, cells });
        }
    }

    /// Call this first on each new thread.
    pub(super) fn prepare_thread(&self) {
        if self.limits.options.is_interactive {
            engine::lower_priority();
        }
    }
}
