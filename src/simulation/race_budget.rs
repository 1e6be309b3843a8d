//! Decides when HashLife and a steady engine race each other on the infinite plane, and for how long.
//!
//! A steady engine's cost can be predicted, and HashLife's cannot. So HashLife is tried whenever much work is left,
//! for a share of the time that this work would take. `cpu` is tried when HashLife has fallen behind that prediction.

use super::Lap;
use std::time::Duration;

/// Less work than this is done before a thread has started.
const LEAST_WORK_SECONDS: f64 = 0.001;
/// A world that has run for less than this is raced from its first generation.
const BEGINNING_SECONDS: f64 = 0.02;
/// A watched run that is behind by less than this keeps its pace.
const WATCHED_BACKLOG_SECONDS: f64 = 0.03;
/// Copying the cells takes about a nanosecond for each byte of the engine, and must be a small part of the work.
const LEAST_WORK_SECONDS_A_BYTE: f64 = 1e-8;
/// The share of a long run for which HashLife races.
const SHARE: f64 = 0.1;
/// The better its pace, the more it gets of a short one: all, from this share of the leader's pace on. It speeds up
/// as it learns, and its step under way does not count yet.
const HOPEFUL_LEAD: f64 = 0.5;
const SHORT_RUN_SECONDS: f64 = 2.0;
/// With nothing learnt yet, HashLife's pace says little for this long.
const WARMING_SECONDS: f64 = 0.02;
/// The leader first waits for this share of the time that it needs, so that a quick HashLife has the machine to itself.
const HEAD_START_SHARE: f64 = 0.03;
const LONGEST_HEAD_START_SECONDS: f64 = 0.15;
/// A race that has lasted this long, and longer than all before it, begins again from the leader's cells. They may
/// have settled meanwhile.
const STALE_SECONDS: f64 = 0.3;
/// `cpu` shows its speed in this time, once it has its cells.
const STEADY_TRIAL_SECONDS: f64 = 0.02;
/// A guess, until the `cpu` engine has run: seconds for one generation of one live cell.
const CPU_SECONDS_A_CELL: f64 = 3e-10;

/// What is known after a step.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub lap: Lap,
    pub is_watched: bool,
    pub leader_bytes: u64,
}

#[derive(Default)]
pub(super) struct RaceBudget {
    /// Seconds for a generation on `gpu`, if that is known. HashLife has to beat it too.
    pub gpu_cost: Option<f64>,
    generations: f64,
    spent: f64,
    /// Of that, with HashLife as the rival.
    raced: f64,
    race_start: f64,
    next_steady_trial: f64,
    /// Seconds for a generation of one live cell on `cpu`, and the population when it was last counted.
    cell_cost: Option<f64>,
    population: f64,
    /// How far HashLife has fallen behind the prediction since it was last ahead.
    loss: f64,
    /// Generations a second in its last step.
    hashlife_pace: f64,
}

impl RaceBudget {
    pub(super) fn add(&mut self, lap: Lap, is_hashlife_rival: bool) {
        self.generations += lap.done;
        self.spent += lap.seconds;
        self.raced += if is_hashlife_rival { lap.seconds } else { 0.0 };
    }

    pub(super) fn begin_race(&mut self) {
        (self.race_start, self.loss) = (self.spent, 0.0);
    }

    pub(super) fn race_seconds(&self) -> f64 {
        self.spent - self.race_start
    }

    /// Whether the last so many generations took next to no time.
    pub(super) fn has_just_begun(&self, generations: f64) -> bool {
        generations <= self.generations && self.spent < BEGINNING_SECONDS
    }

    /// The rival's pace, in times the leader's, given the generations that each has done in this race.
    pub(super) fn lead(&self, rival: f64, leader: f64, head_start: f64) -> f64 {
        rival * (self.race_seconds() - head_start) / (leader.max(1.0) * self.race_seconds())
    }

    /// A watched run has no end, so assume that it goes on for a while.
    fn allowance(&self, standing: Standing, lead: f64) -> f64 {
        let run = self.spent + if standing.is_watched { 3.0 } else { standing.lap.seconds_left() };
        let share = (lead / HOPEFUL_LEAD).powi(2).min(1.0);
        (SHARE * run).max(share * run.min(SHORT_RUN_SECONDS)).max(WARMING_SECONDS)
    }

    fn has_work_left(standing: Standing) -> bool {
        let least = if standing.is_watched { WATCHED_BACKLOG_SECONDS } else { LEAST_WORK_SECONDS };
        standing.lap.seconds_left() > least.max(standing.leader_bytes as f64 * LEAST_WORK_SECONDS_A_BYTE)
    }

    pub(super) fn invites_hashlife(&self, standing: Standing) -> bool {
        // A first step also compiles the rule and wakes every cell, so it says little of the cost to come.
        let is_first_step = self.spent == standing.lap.seconds;
        !is_first_step && Self::has_work_left(standing) && 2.0 * self.raced <= self.allowance(standing, 0.0)
    }

    pub(super) fn head_start(&self, standing: Standing) -> Duration {
        let seconds = if standing.is_watched || self.raced > 0.0 { 0.0 } else { standing.lap.seconds_left() };
        Duration::from_secs_f64((HEAD_START_SHARE * seconds).min(LONGEST_HEAD_START_SECONDS))
    }

    pub(super) fn dismisses_hashlife(&self, standing: Standing, lead: f64) -> bool {
        self.raced > self.allowance(standing, lead) || self.race_seconds() > STALE_SECONDS.max(2.0 * self.race_start)
    }

    /// Whether the GPU would have done these generations in less time than the race has taken.
    pub(super) fn gpu_would_lead(&self, generations: f64) -> bool {
        self.gpu_cost.is_some_and(|cost| cost * generations < self.race_seconds())
    }

    /// HashLife takes over from a `cpu` engine whose last step this was.
    pub(super) fn note_cpu(&mut self, lap: Lap, population: f64) {
        self.population = population.max(1.0);
        self.cell_cost = (lap.done > 0.0).then(|| lap.seconds / lap.done / self.population).or(self.cell_cost);
    }

    fn cpu_cost(&self) -> f64 {
        self.cell_cost.unwrap_or(CPU_SECONDS_A_CELL) * self.population
    }

    pub(super) fn prefers_gpu(&self) -> bool {
        self.gpu_cost.is_some_and(|cost| cost < self.cpu_cost())
    }

    fn steady_cost(&self) -> f64 {
        self.gpu_cost.map_or(self.cpu_cost(), |cost| cost.min(self.cpu_cost()))
    }

    /// Takes in a step of HashLife's, and says whether it is worth counting the cells to be sure.
    pub(super) fn doubts_hashlife(&mut self, lap: Lap) -> bool {
        /// Its short first steps cost as much as longer ones, so a pace that grows by this much is no guide yet.
        const GAINING: f64 = 1.2;
        let pace = lap.done / lap.seconds;
        let is_gaining = pace > GAINING * std::mem::replace(&mut self.hashlife_pace, pace);
        self.loss = (self.loss + lap.seconds - lap.done * self.steady_cost()).max(0.0);
        self.is_losing() && !is_gaining
    }

    fn is_losing(&self) -> bool {
        self.loss > (SHARE * self.spent).max(STEADY_TRIAL_SECONDS) && self.spent >= self.next_steady_trial
    }

    /// The pattern may have grown a great deal since it was last counted.
    pub(super) fn invites_steady(&mut self, lap: Lap, population: f64) -> bool {
        let before = self.steady_cost();
        self.population = population.max(1.0);
        self.loss = (self.loss - lap.done * (self.steady_cost() - before)).max(0.0);
        // Moving the cells costs about as much as this many generations.
        const MOVING_GENERATIONS: f64 = 100.0;
        let invites = self.is_losing() && self.loss > MOVING_GENERATIONS * self.cpu_cost();
        if invites {
            self.next_steady_trial = 2.0 * self.spent;
        }
        invites
    }

    /// For a `cpu` engine that is behind.
    pub(super) fn dismisses_steady(&self) -> bool {
        self.race_seconds() > STEADY_TRIAL_SECONDS.max(self.race_start / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The starts and lengths of the races in a steady run of this length, which HashLife never wins.
    fn races(seconds: f64, is_watched: bool) -> Vec<(f64, f64)> {
        let (mut budget, mut races, mut is_racing) = (RaceBudget::default(), Vec::new(), false);
        for left in (0..(seconds * 1000.0) as u32).rev() {
            let lap = Lap { done: 1.0, remaining: left.into(), seconds: 0.001 };
            let standing = Standing { lap, is_watched, leader_bytes: 0 };
            budget.add(lap, is_racing);
            if is_racing && budget.dismisses_hashlife(standing, 0.1) {
                races.push((budget.race_start, budget.race_seconds()));
                is_racing = false;
            }
            if !is_racing && budget.invites_hashlife(standing) {
                budget.begin_race();
                is_racing = true;
            }
        }
        races
    }

    #[test]
    fn chaos_is_raced_from_the_start_for_a_small_share_of_its_time() {
        for (seconds, most) in [(0.1, 0.03), (100.0, 10.1), (1000.0, 100.1)] {
            let races = races(seconds, false);
            let raced: f64 = races.iter().map(|(_, length)| length).sum();
            assert!(races[0].0 < 0.003 && raced > 0.04 * seconds && raced < most, "{races:?}");
        }
    }

    #[test]
    fn a_watched_run_is_raced_again_and_again_for_longer() {
        let races = races(600.0, true);
        let &(start, length) = races.last().unwrap();
        assert!(start > 200.0 && length > 10.0 && races.len() < 20, "{races:?}");
    }

    #[test]
    fn hashlife_is_doubted_only_while_it_is_slower_than_the_cpu_would_be() {
        let mut budget = RaceBudget::default();
        budget.note_cpu(Lap { done: 1000.0, remaining: 0.0, seconds: 0.01 }, 500.0);
        let slow = Lap { done: 1000.0, remaining: 1e6, seconds: 0.1 };
        budget.add(slow, false);
        assert!(!budget.doubts_hashlife(Lap { done: 1e5, ..slow }));
        assert!(budget.doubts_hashlife(slow));
        assert!(!budget.invites_steady(slow, 50_000.0), "a hundred times the cells would be slow there too");
        budget.note_cpu(Lap { done: 1000.0, remaining: 0.0, seconds: 0.01 }, 500.0);
        assert!(budget.doubts_hashlife(slow) && budget.invites_steady(slow, 500.0));
    }
}
