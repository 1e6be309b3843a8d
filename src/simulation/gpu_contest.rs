//! Decides between `cpu` and `gpu`, from what each was measured to cost.
//!
//! The GPU's cost follows the grid and the CPU's follows what moves in it. So while the GPU runs, the
//! CPU gets a short trial now and then, and these take a small and falling share of the time.

use super::Lap;
use crate::engine::EngineKind;
use std::time::Instant;

/// On a bounded grid the GPU may be this much slower, since it leaves the processor free.
const CLOSE: f64 = 1.25;
/// On the plane it also has a grid to keep moving, so it must be faster.
const CLEARLY_FASTER: f64 = 0.7;
/// How much faster the CPU must be to get a world back. It is beyond [`CLOSE`], so that they do not take turns.
const HYSTERESIS: f64 = 1.5;
/// The share of the time within which a GPU is expected to keep a speed, since only long passes were timed.
const EASY_LOAD: f64 = 0.25;
/// The share within which an engine is seen to keep it, and the share of the speed that counts as kept.
const BEARABLE_LOAD: f64 = 0.8;
const KEPT_SHARE: f64 = 0.8;
const MOST_SHORTFALLS: u32 = 3;
/// A cautious rate for moving cells between engines, by way of a pattern, and what a move costs anyway.
const MOVED_CELLS_A_SECOND: f64 = 2e9;
const MOVE_SECONDS: f64 = 0.02;
/// A trial takes at most one part in this many of the time so far.
const TRIAL_SHARE: f64 = 20.0;
/// A longer trial would show as a stutter.
const LONGEST_WATCHED_TRIAL: f64 = 0.15;
/// The generations of the few steps that make a trial.
const TRIAL_GENERATIONS: f64 = 100.0;

/// Seconds for a generation, and how large the world was then.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub seconds: f64,
    pub size: f64,
}

/// The world and the run, as they stand.
#[derive(Clone, Copy)]
pub(super) struct Outlook {
    pub is_bounded: bool,
    /// What the GPU's and the CPU's costs follow: the cells of the grid, and on the plane the population.
    pub cells: f64,
    pub load: f64,
    /// The cells that a change of engine has to carry over.
    pub moved_cells: f64,
    /// The seconds that the run is expected to go on for, on the present engine.
    pub horizon: f64,
    pub is_watched: bool,
    pub pace: Option<f64>,
}

impl Outlook {
    fn move_seconds(&self) -> f64 {
        MOVE_SECONDS + self.moved_cells / MOVED_CELLS_A_SECOND
    }

    fn keeps_pace(&self, seconds: f64, load: f64) -> bool {
        self.pace.is_some_and(|pace| seconds * pace <= load)
    }
}

/// The steps since the last judgement.
#[derive(Default)]
struct Sample {
    done: f64,
    seconds: f64,
    laps: u32,
    /// When the first step ended, and its generations.
    first: Option<(Instant, f64)>,
}

impl Sample {
    /// Generations a second by the clock. Waiting behind the window's frames looks like work, but
    /// does not show here.
    fn reached(&self) -> f64 {
        self.first.map_or(0.0, |(since, first)| (self.done - first) / since.elapsed().as_secs_f64())
    }
}

#[derive(Default)]
pub(super) struct GpuContest {
    pub cpu: Option<Cost>,
    pub gpu: Option<Cost>,
    /// Seconds of stepping, in all and since the GPU last got the world.
    pub spent: f64,
    spent_on_gpu: f64,
    trials: i32,
    /// How many samples in a row have fallen short of the wanted speed. One may hold a pause.
    shortfalls: u32,
    next_survey: f64,
    pace: Option<f64>,
    sample: Sample,
}

impl GpuContest {
    /// The engine or the cells have changed.
    pub(super) fn begin_anew(&mut self) {
        (self.sample, self.spent_on_gpu, self.next_survey) = (Sample::default(), 0.0, 0.0);
    }

    pub(super) fn add_waiting(&mut self, seconds: f64) {
        self.sample.seconds += seconds;
        self.spent += seconds;
    }

    /// Says whether the wanted speed has changed. The steps so far are then no guide, since short ones cost more.
    pub(super) fn note_pace(&mut self, pace: Option<f64>) -> bool {
        let has_changed = std::mem::replace(&mut self.pace, pace) != pace;
        if has_changed {
            self.forget_sample();
        }
        has_changed
    }

    /// Says whether there have been steps enough to judge by.
    pub(super) fn add(&mut self, engine: EngineKind, lap: Lap) -> bool {
        self.add_waiting(lap.seconds);
        self.sample.done += lap.done;
        self.sample.laps += 1;
        self.sample.first.get_or_insert_with(|| (Instant::now(), lap.done));
        // A step on the GPU returns before its work is done, which evens out over many.
        let enough = if engine == EngineKind::Gpu { 0.2 } else { 0.02 };
        self.sample.laps >= 3 && self.sample.seconds >= enough
            || self.sample.laps >= 64 && self.sample.seconds >= enough / 10.0
    }

    /// Seconds for a generation in the steps since the last judgement.
    pub(super) fn recent_cost(&self) -> Option<f64> {
        (self.sample.done > 0.0).then(|| self.sample.seconds / self.sample.done)
    }

    /// True each time that the work so far has grown by a fifth, or after a change of engine.
    pub(super) fn is_survey_due(&mut self) -> bool {
        let is_due = self.spent >= self.next_survey;
        if is_due {
            self.next_survey = self.spent + (self.spent / 5.0).min(2.0);
        }
        is_due
    }

    pub(super) fn forget_sample(&mut self) {
        self.sample = Sample::default();
    }

    /// A smaller grid than the one measured may be no faster, since it leaves the card idle.
    pub(super) fn gpu_cost(&self, cells: f64) -> Option<f64> {
        self.gpu.map(|cost| cost.seconds * (cells / cost.size).max(1.0))
    }

    /// The engine for the world, which `engine` has now.
    pub(super) fn judge(&mut self, engine: EngineKind, outlook: Outlook) -> EngineKind {
        let (recent, seconds) = (self.recent_cost(), self.sample.seconds);
        let is_short = outlook.pace.is_some_and(|pace| self.sample.reached() < KEPT_SHARE * pace);
        self.shortfalls = if is_short && engine == EngineKind::Gpu { self.shortfalls + 1 } else { 0 };
        self.forget_sample();
        let wants_gpu = if engine == EngineKind::Gpu {
            self.gpu = recent.map(|seconds| Cost { seconds, size: outlook.cells }).or(self.gpu);
            self.spent_on_gpu += seconds;
            !self.should_hand_back(outlook)
        } else {
            self.cpu = recent.map(|seconds| Cost { seconds, size: outlook.load }).or(self.cpu);
            self.should_take_gpu(outlook)
        };
        if wants_gpu { EngineKind::Gpu } else { EngineKind::Cpu }
    }

    fn cpu_cost(&self, outlook: Outlook) -> Option<f64> {
        self.cpu.map(|cost| cost.seconds * outlook.load / cost.size)
    }

    fn should_take_gpu(&self, outlook: Outlook) -> bool {
        let (Some(gpu), Some(cpu)) = (self.gpu_cost(outlook.cells), self.cpu_cost(outlook)) else { return false };
        if outlook.is_bounded && outlook.keeps_pace(gpu, EASY_LOAD) {
            return true;
        }
        if !outlook.is_bounded && outlook.keeps_pace(cpu, BEARABLE_LOAD) {
            return false;
        }
        let allowance = if outlook.is_bounded { CLOSE } else { CLEARLY_FASTER };
        outlook.horizon * gpu / cpu + outlook.move_seconds() <= allowance * outlook.horizon
    }

    fn should_hand_back(&mut self, outlook: Outlook) -> bool {
        let Some(gpu) = self.gpu_cost(outlook.cells) else { return false };
        let (cpu, keeps_pace) = (self.cpu_cost(outlook), outlook.pace.is_some() && self.shortfalls < MOST_SHORTFALLS);
        if outlook.is_bounded && keeps_pace {
            return false;
        }
        if cpu.is_some_and(|cpu| HYSTERESIS * outlook.horizon * cpu / gpu + outlook.move_seconds() < outlook.horizon) {
            return true;
        }
        let trial = 2.0 * outlook.move_seconds() + TRIAL_GENERATIONS * cpu.unwrap_or(gpu);
        let is_due = self.spent_on_gpu > TRIAL_SHARE * trial * 2_f64.powi(self.trials);
        let is_affordable =
            outlook.horizon > TRIAL_SHARE * trial && !(outlook.is_watched && trial > LONGEST_WATCHED_TRIAL);
        let tries = is_due && is_affordable && !keeps_pace;
        self.trials += i32::from(tries);
        tries
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use EngineKind::{Cpu, Gpu};

    const CELLS: f64 = 1.6e7;
    const GRID: Outlook = Outlook {
        is_bounded: true,
        cells: CELLS,
        load: 1.0,
        moved_cells: CELLS,
        horizon: 0.0,
        is_watched: false,
        pace: None,
    };

    /// The seconds that a run takes, its last engine and its number of moves. The CPU's cost and load are
    /// given by generation.
    fn run(generations: f64, outlook: Outlook, gpu: f64, cpu: impl Fn(f64) -> (f64, f64)) -> (f64, EngineKind, u32) {
        let mut contest = GpuContest { gpu: Some(Cost { seconds: gpu, size: CELLS }), ..GpuContest::default() };
        let (mut engine, mut at, mut moves) = (Cpu, 0.0, 0);
        while at < generations {
            let cost = if engine == Gpu { gpu } else { cpu(at).0 };
            let done = (0.004 / cost).min(generations - at);
            at += done;
            if contest.add(engine, Lap { done, remaining: generations - at, seconds: done * cost }) {
                let wanted =
                    contest.judge(engine, Outlook { horizon: (generations - at) * cost, load: cpu(at).1, ..outlook });
                if wanted != engine {
                    (engine, moves) = (wanted, moves + 1);
                    contest.begin_anew();
                }
            }
        }
        (contest.spent + f64::from(moves) * outlook.move_seconds(), engine, moves)
    }

    #[test]
    fn a_strong_card_wins_a_close_one_too_and_a_weak_one_loses() {
        let steady = |_| (1e-4, 1.0);
        let (seconds, engine, _) = run(1e7, GRID, 5e-6, steady);
        assert!(engine == Gpu && seconds < 52.0, "{seconds}");
        assert_eq!(run(1e5, GRID, 1.1e-4, steady).1, Gpu);
        assert_eq!(run(1e5, GRID, 2e-4, steady).2, 0);
    }

    #[test]
    fn even_a_weak_card_gets_a_grid_whose_speed_it_keeps() {
        let watched = |pace| Outlook { is_watched: true, pace: Some(pace), ..GRID };
        let (_, engine, moves) = run(1e5, watched(30.0), 1e-3, |_| (1e-4, 1.0));
        assert_eq!((engine, moves), (Gpu, 1));
        assert_eq!(run(1e5, watched(3000.0), 1e-3, |_| (1e-4, 1.0)).2, 0);
    }

    #[test]
    fn a_grid_that_has_settled_returns_to_the_cpu() {
        let (seconds, engine, _) = run(1e9, GRID, 5e-6, |at| (if at < 1e4 { 1e-4 } else { 1e-9 }, 1.0));
        assert!(engine == Cpu && seconds < 5.0, "{seconds}");
    }

    #[test]
    fn the_plane_returns_when_it_thins_out() {
        let population = |at| if at < 1e4 { 1e6 } else { 1e3 };
        let (_, engine, moves) =
            run(1e6, Outlook { is_bounded: false, ..GRID }, 5e-6, |at| (1e-9 * population(at), population(at)));
        assert_eq!((engine, moves), (Cpu, 2));
    }
}
