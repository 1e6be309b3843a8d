//! Measures the adapter on temporary grids, for engine selection and for the benchmark's report.

pub(crate) use super::timing::Timing;

use super::check;
use super::chunks::ChunkPlan;
use super::grid::GpuGrid;
use super::shape::{AdapterProfile, Shape};
use crate::engine::choice;
use crate::engine::error::{EngineResult, Result};
use crate::engine::interface::{Engine, Step};
use crate::engine::options::{EngineKind, Options, grid_name};
use crate::topology::Topology;
use crate::{BigUint, Progress, Rect, Rule, Soup};
use std::time::{Duration, Instant};

/// Returns whether a grid can be created without waiting for the shader compiler.
pub(crate) fn is_ready(rule: &Rule, options: &Options) -> bool {
    options.gpu.get().is_ok_and(|gpu| check::verified_shape(&gpu, rule, options).is_some())
}

/// Checks that a grid fits in memory, and compiles and verifies its kernel.
pub(crate) fn make_ready(rule: &Rule, options: &Options) -> EngineResult<()> {
    let gpu = options.gpu.get()?;
    let plan = ChunkPlan::new(rule, &gpu);
    options.reserve(grid_name(rule.topology()), plan.bytes())?;
    drop(plan.allocate(rule, &gpu)?);
    gpu.settle()?;
    check::verify_first_shape(&gpu, rule, options).map(drop)
}

fn fixed_grid(rule: &Rule, options: &Options, shape: Shape) -> EngineResult<GpuGrid> {
    let gpu = options.gpu.get()?;
    let plan = ChunkPlan::new(rule, &gpu);
    options.reserve(grid_name(rule.topology()), plan.bytes())?;
    let mut grid = GpuGrid::with_shape(rule, options, gpu, plan, shape)?;
    grid.calibrate()?;
    Ok(grid)
}

/// Measures the seconds that an engine takes for one generation of a random grid, including its overheads. If the grid
/// has more than `max_cells`, a smaller one is timed and the result is scaled.
pub(crate) fn generation_seconds(
    kind: EngineKind,
    rule: &Rule,
    max_cells: u64,
    options: &Options,
) -> EngineResult<f64> {
    const RUN: Duration = Duration::from_millis(10);
    let whole = rule.topology();
    let shrink = (whole.cell_count() as f64 / max_cells as f64).sqrt().max(1.0);
    let [width, height] = [whole.width, whole.height].map(|side| (f64::from(side) / shrink).ceil() as u32);
    let part = rule.on(Topology::new(width, height, whole.edges)?)?;
    let mut engine: Box<dyn Engine> = match kind {
        EngineKind::Gpu => {
            let shape = check::verify_first_shape(&options.gpu.get()?, rule, options)?;
            Box::new(fixed_grid(&part, options, shape)?)
        }
        _ => choice::create(kind, &part, options)?,
    };
    let grid = part.topology();
    engine.fill(Soup::new(0.5, 1), &Rect::sized(grid.corner(), grid.width, grid.height))?;
    let mut seconds = f64::MAX;
    // The first run also pays for waking the GPU or mapping memory, so the best of three counts.
    for _ in 0..3 {
        let start = Instant::now();
        let mut done = 0.0;
        while start.elapsed() < RUN {
            let step =
                Step { at_most: &BigUint::from(64_u8), phase: 0, is_watched: false, cancel: &Progress::default() };
            done += f64::from(u32::try_from(engine.step(step)?).unwrap_or(1));
        }
        engine.finish()?;
        seconds = seconds.min(start.elapsed().as_secs_f64() / done);
    }
    Ok(seconds * whole.cell_count() as f64 / grid.cell_count() as f64)
}

/// One shape of a rule's kernel, to be checked and timed on the current adapter.
pub(crate) struct KernelTrial {
    rule: Rule,
    options: Options,
    shape: Shape,
}

impl KernelTrial {
    pub(crate) fn all(rule: &Rule, options: &Options) -> Result<Vec<Self>> {
        let shapes = Shape::all(rule, &AdapterProfile::of(&*options.gpu.get()?));
        Ok(shapes.into_iter().map(|shape| Self { rule: rule.clone(), options: options.clone(), shape }).collect())
    }

    pub(crate) fn name(&self) -> String {
        self.shape.name()
    }

    pub(crate) fn is_right(&self) -> Result<bool> {
        Ok(check::is_right(&self.options.gpu.get()?, &self.rule, self.shape, &self.options)?)
    }

    pub(crate) fn time(&self) -> Result<Timing> {
        let mut grid = fixed_grid(&self.rule, &self.options, self.shape)?;
        grid.fill_with(Soup::new(0.5, 1))?;
        Ok(grid.time(self.shape)?)
    }
}
