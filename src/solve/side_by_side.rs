//! Runs backtracking and the SAT solver on the same question, since either can be far faster than the other.
//!
//! [`SideBySide`] works in rounds, in which both do the same amount of work, on two threads if there are two. Their
//! results are compared only between rounds, and backtracking comes first. The answer therefore does not depend on
//! which of them happens to run faster.

use super::backtracking::{Backtracker, Branch, Event};
use super::constraints::Constraints;
use super::resources::Resources;
use super::sat::SatSearch;
use crate::engine::EngineError;

/// The work of each search in one round, which takes about 20 ms.
const WORK_PER_ROUND: u64 = 400_000;
/// Backtracking gives the smaller patterns, so it does this much work before the SAT solver starts.
const HEAD_START: u64 = WORK_PER_ROUND;

/// What a round has shown.
pub(super) enum Step {
    /// Backtracking has found a solution in the current box.
    Found(Vec<bool>),
    /// The SAT solver has found a solution in the whole box.
    FoundInWhole(Vec<bool>),
    /// The current box has no more solutions.
    BoxExhausted,
    /// The whole box has no more solutions.
    WholeExhausted,
    /// The search was cancelled or ran out of time.
    Stopped,
}

pub(super) struct SideBySide<'a> {
    resources: &'a Resources<'a>,
    /// The constraints for the SAT solver, until it has been started.
    unstarted: Option<&'a Constraints>,
    sat: Option<SatSearch<'a>>,
    /// The work that backtracking has done, over all boxes.
    work: u64,
    /// A result of the SAT solver that has to wait, because backtracking had one in the same round.
    postponed: Option<Step>,
    max_population: Option<u32>,
}

impl<'a> SideBySide<'a> {
    /// The SAT solver searches `whole`. Without that, backtracking runs alone.
    pub(super) fn new(whole: Option<&'a Constraints>, resources: &'a Resources) -> Self {
        Self { resources, unstarted: whole, sat: None, work: 0, postponed: None, max_population: None }
    }

    /// Returns a backtracker for the whole box or a part of it.
    pub(super) fn backtracker<'b>(&self, constraints: &'b Constraints, counts_cells: bool) -> Backtracker<'b> {
        let mut backtracker = Backtracker::new(constraints, self.resources.bytes_per_search);
        backtracker.start(Branch::new(), counts_cells.then(|| self.max_population.unwrap_or(u32::MAX)));
        backtracker
    }

    /// From now on, both searches look only for solutions with at most this many live cells.
    pub(super) fn limit_population(&mut self, max_population: u32, backtracker: &mut Backtracker) {
        self.max_population = Some(max_population);
        backtracker.limit_population(max_population);
    }

    pub(super) fn stop_sat(&mut self) {
        self.unstarted = None;
        self.sat = None;
        self.postponed = None;
    }

    /// Runs rounds until something happens.
    pub(super) fn next(
        &mut self,
        constraints: &Constraints,
        backtracker: &mut Backtracker,
    ) -> Result<Step, EngineError> {
        loop {
            if let Some(step) = self.postponed.take() {
                return Ok(step);
            }
            if self.resources.stop.is_due() {
                return Ok(Step::Stopped);
            }
            let work_before = backtracker.work();
            let (event, sat_event) = self.run_round(backtracker)?;
            self.work += backtracker.work() - work_before;
            self.resources.show(constraints, backtracker);
            self.sat.take_if(|sat| sat.is_out_of_memory());
            self.postponed = match sat_event {
                Event::Found(solution) => Some(Step::FoundInWhole(solution)),
                Event::Exhausted => Some(Step::WholeExhausted),
                Event::Paused => None,
            };
            match event {
                Event::Found(solution) => return Ok(Step::Found(solution)),
                Event::Exhausted => return Ok(Step::BoxExhausted),
                Event::Paused => {}
            }
        }
    }

    fn run_round(&mut self, backtracker: &mut Backtracker) -> Result<(Event, Event), EngineError> {
        let resources = self.resources;
        let mut backtrack = || backtracker.resume(backtracker.work() + WORK_PER_ROUND);
        // The SAT solver may catch up with the work that backtracking has done since its head start.
        let sat_work = self.work.saturating_sub(HEAD_START);
        if let Some(whole) = self.unstarted.take_if(|_| sat_work > 0) {
            self.sat = Some(SatSearch::new(whole, &resources.stop, resources.bytes_per_search));
        }
        let Some(sat) = self.sat.as_mut().filter(|sat| sat.work() < sat_work) else {
            return Ok((backtrack(), Event::Paused));
        };
        let max_population = self.max_population;
        let mut solve = move || {
            if let Some(max_population) = max_population {
                sat.limit_population(max_population);
            }
            sat.resume(sat_work)
        };
        if resources.threads == 1 {
            return Ok((backtrack(), solve()));
        }
        std::thread::scope(|scope| {
            let solving = std::thread::Builder::new().spawn_scoped(scope, || {
                resources.prepare_thread();
                solve()
            });
            let solving = solving.map_err(|error| EngineError::ThreadStart(error.to_string()))?;
            Ok((backtrack(), solving.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
        })
    }
}
