//! Connects the selector to the world: takes the measurements that it needs, and carries out its decisions.

use super::history::Origin;
use super::limits::Limits;
use super::reason::EngineReason;
use super::seed::Seed;
use super::selector::{
    Decision, GridSize, Measurement, RunTraits, StepReport, TrialPlan, TrialState, WorldSize, WorldTraits,
};
use super::world::Simulation;
use super::{build, probe};
use crate::engine::gpu::{self, trials};
use crate::engine::{EngineError, EngineKind, EngineResult, Options, Result, as_float, choice};
use crate::{BigInt, BigUint, Rule};
use std::time::Duration;

/// On a grid of this many cells, the engine is chosen before the first step.
const HUGE_CELLS: u64 = 1 << 28;
/// How long such a grid waits for the GPU probe.
const HUGE_GRID_TIMEOUT: Duration = Duration::from_secs(3);

fn grid_size(grid: &Rule) -> GridSize {
    GridSize { cells: grid.topology().cell_count() as f64, planes: grid.planes() as f64 }
}

impl Simulation {
    /// Returns why the world runs on its engine. This is cheap, and never opens a device or blocks.
    pub(crate) fn engine_reason(&self) -> EngineReason {
        let engine = self.engine();
        match self.options.engine {
            // A world that has not been given its engine yet will get the named one.
            Some(named) if named == engine || !self.slot.has_engine() => EngineReason::ChosenByUser,
            Some(_) if self.is_waiting_for_gpu() => EngineReason::GpuBeingPrepared,
            Some(_) => EngineReason::GpuFailed,
            None if engine == EngineKind::Cpu => self.reason_against_gpu().unwrap_or(self.selector.reason(engine)),
            None => self.selector.reason(engine),
        }
    }

    fn reason_against_gpu(&self) -> Option<EngineReason> {
        if let Some(obstacle) = self.selector.gpu_obstacle().or_else(|| probe::known_obstacle(&self.options)) {
            Some(obstacle)
        } else if !self.suits(EngineKind::Gpu) {
            Some(EngineReason::GpuCannotRunWorld)
        } else if self.probe.is_some() {
            Some(EngineReason::GpuBeingPrepared)
        } else {
            None
        }
    }

    fn suits(&self, engine: EngineKind) -> bool {
        choice::objection(engine, self.rule()).is_none()
    }

    /// Reports a step towards `target` to the selector, and does what it decides. If a trial engine takes over, the
    /// world moves on to that engine's generation, which is at most `target`.
    pub(super) fn choose_engine_after_step(
        &mut self,
        generations: f64,
        work: Duration,
        target: &BigInt,
        limits: Limits,
    ) -> EngineResult<()> {
        if self.options.engine.is_some() {
            return self.poll_named_gpu();
        }
        self.poll_probe(Duration::ZERO);
        let generation = &self.history.now().generation;
        let report = StepReport {
            engine: self.engine(),
            engine_bytes: self.engine_bytes(),
            generations,
            remaining_generations: as_float((target - generation).magnitude()),
            seconds: work.as_secs_f64(),
            ended_at: self.created.elapsed().as_secs_f64(),
            run: RunTraits {
                is_watched: limits.is_watched,
                wanted_speed: limits.wanted_speed,
                is_whole_job: limits.reports_progress,
            },
            world: WorldTraits {
                is_bounded: self.rule().topology().is_bounded(),
                is_in_window: self.options.is_interactive,
                suits_gpu: self.selector.gpu_obstacle().is_none() && self.suits(EngineKind::Gpu),
                suits_hashlife: self.suits(EngineKind::HashLife),
            },
            trial: self.slot.poll_trial(generation, target),
            is_probing_gpu: self.probe.is_some(),
        };
        self.consult_selector(Measurement::Step(report), target)
    }

    /// Gives the selector a measurement, and then every further measurement that its decisions ask for.
    pub(super) fn consult_selector(&mut self, measurement: Measurement, target: &BigInt) -> EngineResult<()> {
        let mut next = Some(measurement);
        while let Some(measurement) = next {
            let decision = self.selector.observe(measurement);
            next = self.carry_out(decision, target)?;
        }
        Ok(())
    }

    /// Returns the measurement that the decision asks for, if there is one.
    pub(super) fn carry_out(&mut self, decision: Decision, target: &BigInt) -> EngineResult<Option<Measurement>> {
        match decision {
            Decision::Continue => {}
            Decision::MeasureSize => return Ok(Some(Measurement::Size(self.measure_size()?))),
            Decision::ProbeGpu => {
                let grid = self.present_gpu_grid()?;
                self.start_probe(grid, &[EngineKind::Gpu]);
            }
            Decision::Switch(EngineKind::Gpu) => {
                let grid = self.present_gpu_grid()?;
                if trials::is_ready(&grid, &self.options) {
                    self.move_to_gpu()?;
                } else {
                    // A device that has replaced a lost one has not compiled anything yet.
                    self.start_probe(grid, &[EngineKind::Gpu]);
                }
            }
            Decision::Switch(engine) => {
                if let Err(error) = self.move_to(engine) {
                    log::info!("staying on {}: {error}", self.engine());
                }
            }
            Decision::StartTrial(plan) => return self.start_trial(plan, target),
            Decision::StopTrial => self.slot.cancel_trial(),
            Decision::AdoptTrial { swap } => self.adopt_trial(target, swap),
        }
        Ok(None)
    }

    fn measure_size(&mut self) -> EngineResult<WorldSize> {
        if self.rule().topology().is_bounded() {
            return Ok(WorldSize { population: 1.0, gpu_grid: Some(grid_size(self.rule())) });
        }
        let survey = self.count()?;
        let gpu_grid = probe::gpu_grid(self.rule(), survey.bounds).ok();
        Ok(WorldSize { population: as_float(&survey.population).max(1.0), gpu_grid: gpu_grid.as_ref().map(grid_size) })
    }

    fn start_trial(&mut self, plan: TrialPlan, target: &BigInt) -> EngineResult<Option<Measurement>> {
        let generation = self.generation().clone();
        let (seed, start) = match plan.max_seed_age.and_then(|max_age| self.recent_seed(max_age)) {
            Some(origin) => origin,
            None => (Seed::Cells(self.read_all()?), generation.clone()),
        };
        let rule = self.rule().clone();
        let options = self.own_options();
        self.slot.start_trial(
            plan.engine,
            rule.period(),
            start,
            generation.clone(),
            options.memory_limit,
            move |memory_limit| {
                Ok(build::first_that_works(&[plan.engine], &rule, &seed, &Options { memory_limit, ..options })?.engine)
            },
        );
        if plan.head_start.is_zero() {
            return Ok(None);
        }
        let seconds = self.slot.run_trial_alone(target, plan.head_start).as_secs_f64();
        Ok(match self.slot.poll_trial(&generation, target) {
            TrialState::Running(trial) => Some(Measurement::HeadStart { seconds, trial }),
            TrialState::Absent | TrialState::Stopping => None,
        })
    }

    /// Returns the world's seed and its generation, if the seed is at most `max_age` generations old. HashLife does
    /// better from there, because the seed keeps its shared parts and leaves a round number of generations to go.
    fn recent_seed(&self, max_age: f64) -> Option<(Seed, BigInt)> {
        let epoch = self.history.epoch(self.history.now().epoch);
        let Origin::Seed(seed) = &epoch.origin else { return None };
        let age = BigUint::try_from(self.generation() - &epoch.start).ok()?;
        (as_float(&age) <= max_age).then(|| (seed.clone(), epoch.start.clone()))
    }

    fn adopt_trial(&mut self, target: &BigInt, swap: bool) {
        let generation = self.generation().clone();
        let memory_limit = self.own_options().memory_limit;
        if let Some(reached) = self.slot.adopt_trial(&generation, target, memory_limit, swap) {
            self.history.advance(&(reached - generation), Duration::ZERO);
            self.selector.engine_replaced();
            self.update_claim();
            self.log_engine();
        }
    }

    /// Lets a huge grid wait briefly for the GPU probe, because a soup is cheapest to move before it has changed.
    pub(super) fn choose_engine_before_running(&mut self) -> EngineResult<()> {
        let is_huge = self.rule().topology().cell_count() >= HUGE_CELLS;
        let is_on_automatic_cpu = self.options.engine.is_none() && self.engine() == EngineKind::Cpu;
        let needs_probe = self.probe.is_none() && self.selector.is_gpu_untried();
        if !(is_huge && is_on_automatic_cpu && needs_probe && self.suits(EngineKind::Gpu)) {
            return Ok(());
        }
        self.start_probe(self.rule().clone(), &[EngineKind::Gpu, EngineKind::Cpu]);
        if self.poll_probe(HUGE_GRID_TIMEOUT) && matches!(self.unchanged_seed(), Some(Seed::Soup(..))) {
            self.consult_selector(Measurement::UnchangedSoup(grid_size(self.rule())), &self.generation().clone())?;
        }
        Ok(())
    }

    fn start_probe(&mut self, grid: Rule, timed_engines: &'static [EngineKind]) {
        self.probe = Some(probe::measure(grid, &self.own_options(), timed_engines));
    }

    /// Passes the result of the GPU probe to the selector. Returns whether the probe has just ended without an error.
    fn poll_probe(&mut self, timeout: Duration) -> bool {
        let Some(outcome) = self.probe.as_ref().and_then(|probe| probe.wait(timeout)) else { return false };
        self.probe = None;
        match outcome {
            Ok(measurement) => {
                self.selector.observe(measurement);
                return true;
            }
            // If the user chose the GPU, it is prepared again on the next device.
            Err(EngineError::Device(_)) if self.is_waiting_for_gpu() => {}
            Err(error) => self.give_up_gpu(&error),
        }
        false
    }

    /// Stops using the GPU for this world, and tells the user why.
    pub(super) fn give_up_gpu(&mut self, cause: &EngineError) {
        self.options.engine = None;
        self.probe = None;
        self.selector.observe(Measurement::GpuUnavailable(EngineReason::of_gpu_error(cause)));
        if *cause != EngineError::Cancelled {
            self.notices.push(format!("using the CPU: {cause}"));
        }
    }

    /// Whether the user chose the GPU in a window, and the CPU runs the world until the GPU is ready.
    pub(crate) fn is_waiting_for_gpu(&self) -> bool {
        self.options.is_interactive && self.options.engine == Some(EngineKind::Gpu) && self.engine() != EngineKind::Gpu
    }

    /// Moves such a world to the GPU if that is ready, and otherwise makes sure that it is being prepared.
    pub(crate) fn move_to_gpu_when_ready(&mut self) -> Result<()> {
        Ok(self.poll_named_gpu()?)
    }

    fn poll_named_gpu(&mut self) -> EngineResult<()> {
        if self.is_waiting_for_gpu() && self.poll_probe(Duration::ZERO) {
            return self.move_to_gpu();
        }
        if self.is_waiting_for_gpu() && self.probe.is_none() {
            match gpu::is_hardware(&self.options) {
                // The window has not replaced its lost device yet.
                Err(EngineError::Device(_)) => {}
                device => match device.and_then(|_| self.present_gpu_grid()) {
                    Ok(grid) => self.probe = Some(probe::prepare(grid, &self.own_options())),
                    Err(error) => self.give_up_gpu(&error),
                },
            }
        }
        Ok(())
    }

    fn present_gpu_grid(&mut self) -> EngineResult<Rule> {
        let bounds = if self.rule().topology().is_bounded() { None } else { self.count()?.bounds };
        probe::gpu_grid(self.rule(), bounds)
    }

    fn move_to_gpu(&mut self) -> EngineResult<()> {
        match self.move_to(EngineKind::Gpu) {
            Err(EngineError::Cancelled) => return Err(EngineError::Cancelled),
            Err(error) => self.give_up_gpu(&error),
            Ok(()) => {}
        }
        Ok(())
    }
}
