//! Chooses a kernel's shape by timing each candidate on the grid that will actually run.

use super::check;
use super::chunks::ChunkPlan;
use super::grid::GpuGrid;
use super::passes::relative_cost;
use super::shape::Shape;
use super::shape_cache::{self, ShapeChoice};
use super::timing::MIN_TIMED_CELLS;
use crate::engine::background::BackgroundTask;
use crate::engine::error::{EngineError, EngineResult};
use crate::engine::interface::{Engine, Picture, Step, Survey};
use crate::engine::options::{Options, grid_name};
use crate::pattern::raster::View;
use crate::{BigUint, Pattern, Rect, Rule, Soup};
use std::time::Duration;

/// Tuning starts after this many steps have filled a submission, which takes some milliseconds each time. Until then
/// the kernel's speed does not hold the world back, so compiling other kernels would not pay.
const FULL_STEPS_BEFORE_TUNING: u32 = 64;
/// How long [`Engine::prepare`] waits for the other kernels to compile before the run starts without them.
const COMPILE_TIMEOUT: Duration = Duration::from_secs(4);

/// The `gpu` engine for a bounded grid. It starts with a verified shape, and switches to the fastest one.
pub(super) struct TunedGrid {
    pub grid: GpuGrid,
    stage: Stage,
}

enum Stage {
    NotStarted,
    /// The candidates are being compiled and checked. The result is the list of those that give the right cells.
    Verifying(BackgroundTask<Vec<Shape>>),
    /// One shape is timed before each step, so that no step is delayed for long.
    Timing {
        waiting: Vec<Shape>,
        best: Option<ShapeChoice>,
    },
    Finished,
}

impl TunedGrid {
    pub(super) fn new(rule: &Rule, options: &Options) -> EngineResult<Self> {
        let gpu = options.gpu.get()?;
        let plan = ChunkPlan::new(rule, &gpu);
        options.reserve(grid_name(rule.topology()), plan.bytes())?;
        // Allocate first, so that a grid that does not fit fails without waiting for the compiler.
        let storage = plan.allocate(rule, &gpu)?;
        let shape = match check::verified_shape(&gpu, rule, options) {
            Some(shape) if options.works_in_background => shape,
            _ => check::verify_first_shape(&gpu, rule, options)?,
        };
        let mut tuned = Self { grid: GpuGrid::assemble(rule, options, gpu, storage, shape)?, stage: Stage::NotStarted };
        match shape_cache::recorded(&tuned.grid.gpu, rule) {
            Some(choice) if choice.shape == shape => tuned.stage = tuned.adopt(choice)?,
            _ => tuned.grid.calibrate()?,
        }
        Ok(tuned)
    }

    /// Does the next part of tuning. If that fails, tuning ends and the current shape stays in use.
    fn tune(&mut self, timeout: Duration) -> EngineResult<()> {
        let stage = match std::mem::replace(&mut self.stage, Stage::Finished) {
            Stage::NotStarted => self.begin_verifying(),
            stage => stage,
        };
        let next = match stage {
            Stage::Verifying(task) => match task.wait(timeout) {
                None => Ok(Stage::Verifying(task)),
                Some(shapes) => shapes.and_then(|shapes| self.begin_timing(shapes)),
            },
            Stage::Timing { waiting, best } => self.time_next(waiting, best),
            stage => Ok(stage),
        };
        match next {
            Ok(stage) => self.stage = stage,
            Err(error @ EngineError::Device(_)) => return Err(error),
            Err(error) => log::warn!("tuning failed, so the kernel keeps {}: {error}", self.grid.shape()),
        }
        Ok(())
    }

    fn begin_verifying(&self) -> Stage {
        let gpu = self.grid.gpu.clone();
        let rule = self.grid.rule.clone();
        let options = self.grid.options.clone();
        let shapes = match shape_cache::recorded(&gpu, &rule) {
            Some(choice) => vec![choice.shape],
            None => shape_cache::candidates(&gpu, &rule),
        };
        let is_pointless = rule.topology().cell_count() < MIN_TIMED_CELLS || shapes == [self.grid.shape()];
        // If a device has been lost, one of the other kernels may have been the cause.
        if is_pointless || options.gpu.has_lost_a_device() {
            return Stage::Finished;
        }
        Stage::Verifying(BackgroundTask::start(&self.grid.options, move |progress| {
            let mut verified = Vec::new();
            for shape in shapes {
                if progress.is_cancelled() {
                    break;
                }
                if check::is_right(&gpu, &rule, shape, &options)? {
                    verified.push(shape);
                }
            }
            Ok(verified)
        }))
    }

    fn begin_timing(&mut self, shapes: Vec<Shape>) -> EngineResult<Stage> {
        match shape_cache::recorded(&self.grid.gpu, &self.grid.rule) {
            Some(choice) if shapes.contains(&choice.shape) => self.adopt(choice),
            _ => Ok(Stage::Timing { waiting: shapes, best: None }),
        }
    }

    fn time_next(&mut self, mut waiting: Vec<Shape>, best: Option<ShapeChoice>) -> EngineResult<Stage> {
        if let Some(shape) = waiting.pop() {
            let rate = self.grid.time(shape)?.best * relative_cost(&self.grid.rule);
            log::info!("{shape}: equivalent to {rate:.3e} cell updates/s under Life");
            let best = best.filter(|best| best.rate >= rate).unwrap_or(ShapeChoice { shape, rate });
            return Ok(Stage::Timing { waiting, best: Some(best) });
        }
        let Some(best) = best else { return Ok(Stage::Finished) };
        shape_cache::record(&self.grid.gpu, &self.grid.rule, best);
        self.adopt(best)
    }

    /// Switches to the chosen shape, which finishes tuning.
    fn adopt(&mut self, choice: ShapeChoice) -> EngineResult<Stage> {
        self.grid.batch.finish()?;
        self.grid.batch.set_rate(choice.rate);
        self.grid.set_shape(choice.shape);
        Ok(Stage::Finished)
    }
}

impl Engine for TunedGrid {
    fn step(&mut self, step: Step) -> EngineResult<BigUint> {
        if self.grid.full_steps >= FULL_STEPS_BEFORE_TUNING {
            self.tune(Duration::ZERO)?;
        }
        self.grid.step(step)
    }

    fn prepare(&mut self) -> EngineResult<()> {
        self.tune(COMPILE_TIMEOUT)?;
        while matches!(self.stage, Stage::Timing { .. }) {
            self.tune(COMPILE_TIMEOUT)?;
        }
        self.grid.prepare()
    }

    fn bytes(&self) -> u64 {
        self.grid.bytes()
    }

    fn device(&self) -> String {
        self.grid.device()
    }

    fn read(&mut self, region: Option<&Pattern>) -> EngineResult<Pattern> {
        self.grid.read(region)
    }

    fn toggle(&mut self, change: &Pattern) -> EngineResult<()> {
        self.grid.toggle(change)
    }

    fn fill(&mut self, soup: Soup, rect: &Rect) -> EngineResult<()> {
        self.grid.fill(soup, rect)
    }

    fn survey(&mut self) -> EngineResult<Survey> {
        self.grid.survey()
    }

    fn rasterise(&mut self, view: &View) -> EngineResult<Picture> {
        self.grid.rasterise(view)
    }

    fn finish(&mut self) -> EngineResult<()> {
        self.grid.finish()
    }

    fn into_pattern(self: Box<Self>) -> EngineResult<Pattern> {
        Box::new(self.grid).into_pattern()
    }
}
