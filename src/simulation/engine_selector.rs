//! Moves a running world to the engine that suits it. The GPU is first tried beside the world, which
//! runs on meanwhile: whether there is room, whether it is right, and how fast it is.

use super::gpu_contest::{Cost, Outlook};
use super::{Lap, Limits, Seed, Simulation, as_float};
use crate::engine::errand::Errand;
use crate::engine::gpu::{self, grid_rule, trials};
use crate::engine::{EngineKind, Options, Result, SimulationError, choice};
use crate::{BigInt, Rect, Rule};
use std::time::Duration;

/// With less work left than this, opening a device and compiling would not pay.
const WORTHY_SECONDS: f64 = 0.5;
/// How long a watched run is assumed to go on for, at least.
const WATCHED_SECONDS: f64 = 10.0;
/// On a grid this large, even the first steps are worth choosing for.
const HUGE_CELLS: u64 = 1 << 28;
const HUGE_PATIENCE: Duration = Duration::from_secs(3);
/// 8192² fills any card, and is beyond a processor's nearer caches.
const MEASURED_CELLS: u64 = 1 << 26;
/// On the plane a GPU is tried for a pattern with this many cells, and a live one in every so many.
const LEAST_PLANE_POPULATION: f64 = 50_000.0;
const THINNEST_PLANE: f64 = 500.0;

#[derive(Default)]
pub(super) enum Audition {
    #[default]
    NotHeld,
    Running(Errand<Costs>),
    /// The contest has whatever was measured.
    Over,
}

/// Of a busy grid.
#[derive(Default)]
pub(super) struct Costs {
    gpu: Option<Cost>,
    cpu: Option<Cost>,
}

/// The rule on the grid that the GPU would use for cells within `bounds`.
pub(super) fn gpu_grid(rule: &Rule, bounds: Option<Rect>) -> Result<Rule> {
    if rule.topology().is_bounded() {
        return Ok(rule.clone());
    }
    grid_rule(rule, &bounds.unwrap_or_else(|| Rect::sized(rule.topology().corner(), 1, 1)))
}

/// For a GPU that will be used whatever it costs.
pub(super) fn ready_gpu(grid: &Rule, options: &Options) -> Errand<Costs> {
    let (grid, own_options) = (grid.clone(), options.clone());
    Errand::start(options, move |_| trials::make_ready(&grid, &own_options).map(|()| Costs::default()))
}

fn measure_gpu(grid: Rule, options: &Options, with_cpu: bool) -> Errand<Costs> {
    let own_options = options.clone();
    Errand::start(options, move |_| {
        // Having no card is nothing to remark on.
        if gpu::is_hardware(&own_options) != Ok(true) {
            return Ok(Costs::default());
        }
        trials::make_ready(&grid, &own_options)?;
        let cost = |kind, size| {
            trials::generation_seconds(kind, &grid, MEASURED_CELLS, &own_options).map(|seconds| Cost { seconds, size })
        };
        let gpu = Some(cost(EngineKind::Gpu, grid.topology().cell_count() as f64)?);
        Ok(Costs { gpu, cpu: with_cpu.then(|| cost(EngineKind::Cpu, 1.0)).transpose()? })
    })
}

impl Simulation {
    /// Gives the GPU up for this world, and says why.
    pub(super) fn do_without_gpu(&mut self, cause: &SimulationError) {
        (self.options.engine, self.audition, self.gpu_contest.gpu) = (None, Audition::Over, None);
        if *cause != SimulationError::Cancelled {
            self.notices.push(format!("using the CPU: {cause}"));
        }
    }

    /// Says whether an audition has just ended well.
    fn hear_audition(&mut self, patience: Duration) -> bool {
        let Audition::Running(errand) = &self.audition else { return false };
        match errand.wait(patience) {
            None => return false,
            Some(Ok(costs)) => {
                (self.gpu_contest.gpu, self.gpu_contest.cpu) = (costs.gpu, costs.cpu.or(self.gpu_contest.cpu));
                self.audition = Audition::Over;
                return true;
            }
            // A named GPU is tried on the next device too.
            Some(Err(SimulationError::Device(_))) if self.is_standing_in() => self.audition = Audition::NotHeld,
            Some(Err(error)) => self.do_without_gpu(&error),
        }
        false
    }

    /// Whether the CPU runs a window's world until the named GPU is ready.
    pub(crate) fn is_standing_in(&self) -> bool {
        self.options.is_interactive && self.options.engine == Some(EngineKind::Gpu) && self.kind != EngineKind::Gpu
    }

    pub(crate) fn relieve_stand_in(&mut self) -> Result<()> {
        if self.hear_audition(Duration::ZERO) {
            return self.move_to_gpu();
        }
        if self.is_standing_in() && !matches!(self.audition, Audition::Running(_)) {
            match gpu::is_hardware(&self.options) {
                Err(SimulationError::Device(_)) => {}
                device => match device.and_then(|_| self.present_gpu_grid()) {
                    Ok(grid) => self.audition = Audition::Running(ready_gpu(&grid, &self.own_options())),
                    Err(error) => self.do_without_gpu(&error),
                },
            }
        }
        Ok(())
    }

    fn present_gpu_grid(&mut self) -> Result<Rule> {
        let bounds = if self.rule().topology().is_bounded() { None } else { self.bounds()? };
        gpu_grid(self.rule(), bounds)
    }

    fn move_to_gpu(&mut self) -> Result<()> {
        match self.move_to(EngineKind::Gpu) {
            Err(SimulationError::Cancelled) => return Err(SimulationError::Cancelled),
            Err(error) => self.do_without_gpu(&error),
            Ok(()) => {}
        }
        Ok(())
    }

    fn may_choose_gpu(&self) -> bool {
        let is_ruled_out = matches!(self.audition, Audition::Over) && self.gpu_contest.gpu.is_none();
        self.options.engine.is_none()
            && (self.kind == EngineKind::Gpu
                || !is_ruled_out && choice::objection(EngineKind::Gpu, self.rule()).is_none())
    }

    /// A huge grid waits a moment for the GPU, since it is cheapest to move before it has changed.
    pub(super) fn choose_before_running(&mut self) -> Result<()> {
        let cells = self.rule().topology().cell_count();
        if cells < HUGE_CELLS || !self.may_choose_gpu() || !matches!(self.audition, Audition::NotHeld) {
            return Ok(());
        }
        self.audition = Audition::Running(measure_gpu(self.rule().clone(), &self.own_options(), true));
        if self.hear_audition(HUGE_PATIENCE) && matches!(self.unchanged_seed(), Some(Seed::Soup(..))) {
            let outlook = Outlook {
                is_bounded: true,
                cells: cells as f64,
                load: 1.0,
                moved_cells: 0.0,
                horizon: WATCHED_SECONDS,
                is_watched: false,
                pace: None,
            };
            if self.gpu_contest.judge(self.kind, outlook) == EngineKind::Gpu {
                self.move_to_gpu()?;
            }
        }
        Ok(())
    }

    pub(super) fn steer(&mut self, lap: Lap, target: &BigInt, limits: Limits) -> Result<()> {
        if self.is_standing_in() {
            return self.relieve_stand_in();
        }
        let stepped_on = self.kind;
        self.referee(lap, target, limits)?;
        if self.kind == stepped_on && lap.done > 0.0 && self.may_choose_gpu() {
            self.weigh_gpu(lap, limits)?;
        }
        Ok(())
    }

    fn weigh_gpu(&mut self, lap: Lap, limits: Limits) -> Result<()> {
        let has_news = self.hear_audition(Duration::ZERO);
        if has_news {
            self.race_budget.gpu_cost = self.gpu_contest.gpu.map(|cost| cost.seconds);
        }
        if self.kind == EngineKind::HashLife {
            return Ok(());
        }
        let is_bounded = self.rule().topology().is_bounded();
        let is_first_look = matches!(self.audition, Audition::NotHeld) && self.kind == EngineKind::Cpu;
        let has_news = self.gpu_contest.note_pace(limits.pace) && self.kind == EngineKind::Cpu || has_news;
        let has_sample = self.gpu_contest.add(self.kind, lap);
        // A window's grid goes to any card that keeps its speed, so there is nothing to wait for.
        let is_wanted_anyway = is_first_look && is_bounded && self.options.is_interactive;
        if !(has_sample || has_news || is_wanted_anyway) || matches!(self.audition, Audition::Running(_)) {
            return Ok(());
        }

        let mut horizon = lap.remaining * self.gpu_contest.recent_cost().unwrap_or(0.0);
        if !limits.reports {
            // Part of a longer job, which is assumed to go on for about as long again.
            horizon = horizon.max(self.gpu_contest.spent).max(if limits.smooth { WATCHED_SECONDS } else { 0.0 });
        }
        let grid = if is_first_look && horizon < WORTHY_SECONDS && !is_wanted_anyway {
            None
        } else {
            self.outlook(horizon, limits)?
        };
        let Some((grid, outlook)) = grid else {
            self.gpu_contest.forget_sample();
            return Ok(());
        };
        let wanted = self.gpu_contest.judge(self.kind, outlook);
        self.race_budget.gpu_cost = self.gpu_contest.gpu_cost(outlook.cells);
        let is_dense = outlook.load >= LEAST_PLANE_POPULATION && outlook.load * THINNEST_PLANE >= outlook.cells;
        let is_worth_trying = is_first_look && (is_bounded || is_dense);
        let takes_gpu = wanted == EngineKind::Gpu && self.kind == EngineKind::Cpu;
        // A new device has not compiled anything yet.
        if is_worth_trying || takes_gpu && !trials::is_ready(&grid, &self.options) {
            self.audition = Audition::Running(measure_gpu(grid, &self.own_options(), false));
        } else if takes_gpu {
            self.move_to_gpu()?;
        } else if wanted != self.kind {
            // If the CPU has no room, staying is right.
            self.move_to(wanted).unwrap_or_else(|error| log::info!("staying on {}: {error}", self.kind));
        }
        Ok(())
    }

    /// The grid that the GPU would use, if it can hold the world.
    fn outlook(&mut self, horizon: f64, limits: Limits) -> Result<Option<(Rule, Outlook)>> {
        let is_bounded = self.rule().topology().is_bounded();
        // Surveying the CPU's plane takes time, so that is done less and less often.
        if !is_bounded && self.kind == EngineKind::Cpu && !self.gpu_contest.is_survey_due() {
            return Ok(None);
        }
        let survey = if is_bounded { None } else { Some(self.survey()?) };
        let load = survey.as_ref().map_or(1.0, |survey| as_float(&survey.population).max(1.0));
        let Ok(grid) = gpu_grid(self.rule(), survey.and_then(|survey| survey.bounds)) else { return Ok(None) };
        let cells = grid.topology().cell_count() as f64;
        let moved_cells = cells * grid.planes() as f64;
        let outlook =
            Outlook { is_bounded, cells, load, moved_cells, horizon, is_watched: limits.smooth, pace: limits.pace };
        Ok(Some((grid, outlook)))
    }
}
