//! Shares one backtracking search between threads.
//!
//! Each thread has its own [`Backtracker`]. A busy one hands its largest open branch to the others whenever few branches
//! are waiting. The solution that wins is the one that a single thread would have returned, because solutions are
//! compared by their position in the search and not by when they were found.

use super::backtracking::{Backtracker, Branch, Event};
use super::constraints::Constraints;
use super::resources::Resources;
use crate::engine::EngineError;
use crate::sync::lock;
use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

/// A thread looks at the shared state after this much work, which takes a few milliseconds.
const WORK_PER_SLICE: u64 = 50_000;
/// A thread that waits for a branch checks this often whether the search should stop.
const WAIT: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Task {
    First,
    /// Finds the solution with the fewest live cells, among those with at most this many.
    Fewest(u32),
    Count,
}

pub(super) struct Findings {
    /// Whether the search was completed.
    pub is_complete: bool,
    pub solution: Option<Vec<bool>>,
    /// The number of solutions, if they were counted.
    pub count: u128,
}

struct Best {
    /// The number of live cells if the fewest are wanted, and otherwise 0.
    population: u32,
    position: Branch,
    solution: Vec<bool>,
}

#[derive(Default)]
struct State {
    waiting: BTreeSet<Branch>,
    /// The position of each thread that has a branch.
    positions: Vec<Option<Branch>>,
    best: Option<Best>,
    count: u128,
}

impl State {
    fn is_complete(&self) -> bool {
        self.waiting.is_empty() && self.positions.iter().all(Option::is_none)
    }
}

struct SharedSearch<'a> {
    constraints: &'a Constraints,
    task: Task,
    resources: &'a Resources<'a>,
    state: Mutex<State>,
    changed: Condvar,
}

pub(super) fn search(constraints: &Constraints, task: Task, resources: &Resources) -> Result<Findings, EngineError> {
    let state = State { waiting: [Branch::new()].into(), positions: vec![None; resources.threads], ..State::default() };
    let search = &SharedSearch { constraints, task, resources, state: Mutex::new(state), changed: Condvar::new() };
    let mut failure = None;
    std::thread::scope(|scope| {
        // Most boxes take less time than starting a thread, so the others are started only after the first slice.
        let mut unstarted = 1..resources.threads;
        search.work(0, || {
            for thread in unstarted.by_ref() {
                let work = move || {
                    resources.prepare_thread();
                    search.work(thread, || {});
                };
                if let Err(error) = std::thread::Builder::new().spawn_scoped(scope, work) {
                    resources.stop.progress.cancel();
                    failure = Some(EngineError::ThreadStart(error.to_string()));
                }
            }
        });
    });
    let mut state = lock(&search.state);
    let solution = state.best.take().map(|best| best.solution);
    failure.map_or(Ok(Findings { is_complete: state.is_complete(), solution, count: state.count }), Err)
}

/// Stops the other threads if this one panics, since they would wait for its branch for ever.
struct StopOnPanic<'a>(&'a Resources<'a>);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.stop.progress.cancel();
        }
    }
}

impl SharedSearch<'_> {
    fn work(&self, thread: usize, mut on_pause: impl FnMut()) {
        let _guard = StopOnPanic(self.resources);
        let mut backtracker = Backtracker::new(self.constraints, self.resources.bytes_per_search);
        if self.task == Task::Count {
            backtracker.count_only();
        }
        while let Some(branch) = self.take_branch(thread) {
            backtracker.start(branch, if let Task::Fewest(max) = self.task { Some(max) } else { None });
            let mut event = Event::Paused;
            while self.exchange(thread, &mut backtracker, event) {
                if self.resources.stop.is_due() {
                    return;
                }
                event = backtracker.resume(backtracker.work() + WORK_PER_SLICE);
                if event == Event::Paused {
                    on_pause();
                }
            }
        }
    }

    /// Waits for a branch. Returns `None` once the search has ended.
    fn take_branch(&self, thread: usize) -> Option<Branch> {
        let mut state = lock(&self.state);
        while !state.is_complete() && !self.resources.stop.is_due() {
            if let Some(branch) = state.waiting.pop_first() {
                state.positions[thread] = Some(branch.clone());
                return Some(branch);
            }
            state = self.changed.wait_timeout(state, WAIT).unwrap_or_else(PoisonError::into_inner).0;
        }
        None
    }

    /// Tells the other threads what has happened, and learns what they have found. Returns whether the backtracker's
    /// branch needs more work.
    fn exchange(&self, thread: usize, backtracker: &mut Backtracker, event: Event) -> bool {
        let position = backtracker.position();
        let mut state = lock(&self.state);
        let mut is_finished = event == Event::Exhausted;
        if let Event::Found(solution) = event {
            let population = if self.task == Task::First { 0 } else { self.constraints.population(&solution) };
            if state.best.as_ref().is_none_or(|best| (population, &position) < (best.population, &best.position)) {
                state.best = Some(Best { population, position: position.clone(), solution });
            }
        }
        if let Some(best) = &state.best {
            // An earlier solution wins with as many cells as the best, and a later one needs fewer.
            match best.population.checked_sub((position >= best.position).into()) {
                Some(max_population) => backtracker.limit_population(max_population),
                None => is_finished = true,
            }
        }
        if is_finished {
            state.count = state.count.saturating_add(backtracker.solutions());
            state.positions[thread] = None;
            self.changed.notify_all();
            return false;
        }
        while state.waiting.len() + 1 < self.resources.threads
            && let Some(branch) = backtracker.split()
        {
            state.waiting.insert(branch);
            self.changed.notify_one();
        }
        state.positions[thread] = Some(position);
        if state.positions.iter().flatten().min() == state.positions[thread].as_ref() {
            self.resources.show(self.constraints, backtracker);
        }
        true
    }
}
