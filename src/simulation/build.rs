//! Builds an engine and fills it with a world's cells.

use super::probe::{self, GpuProbe};
use super::seed::Seed;
use crate::Rule;
use crate::engine::gpu::{self, trials};
use crate::engine::{Engine, EngineError, EngineKind, EngineResult, Options, choice, grid_name};
use std::time::Duration;

/// How long a window waits for the shader compiler before it starts the world on the CPU.
const COMPILE_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct BuiltEngine {
    pub kind: EngineKind,
    pub engine: Box<dyn Engine>,
    /// The preparation of the GPU, if the CPU runs the world only until that has finished.
    pub probe: Option<GpuProbe>,
}

fn create_and_fill(kind: EngineKind, rule: &Rule, seed: &Seed, options: &Options) -> EngineResult<BuiltEngine> {
    let mut engine = choice::create(kind, rule, options)?;
    match seed {
        Seed::Cells(cells) => engine.toggle(cells)?,
        Seed::Stored(stored) => stored.load_into(&mut *engine)?,
        // The engines generate only soups of two states in place.
        Seed::Soup(soup, rect) if soup.states > 2 => {
            const BAND_HEIGHT: i64 = 512;
            if !rule.topology().is_bounded() {
                options.reserve("the soup", soup.bytes(rect).saturating_mul(4))?;
            }
            let height = i64::try_from(rect.height()).unwrap_or(0);
            for top in (0..height).step_by(BAND_HEIGHT as usize) {
                engine.toggle(&soup.rows(rect, top..top + BAND_HEIGHT).unwrap_or_default())?;
            }
        }
        Seed::Soup(soup, rect) => {
            if !rule.topology().is_bounded() {
                options.reserve("the soup", soup.bytes(rect).saturating_mul(4))?;
            }
            engine.fill(*soup, rect)?;
        }
    }
    Ok(BuiltEngine { kind, engine, probe: None })
}

/// Builds the GPU engine that the user chose in a window, or the CPU engine if the GPU is not ready yet.
fn gpu_or_temporary_cpu(rule: &Rule, seed: &Seed, options: &Options) -> EngineResult<BuiltEngine> {
    let grid = probe::gpu_grid(rule, seed.bounds())?;
    let on_cpu = |probe| Ok(BuiltEngine { probe, ..create_and_fill(EngineKind::Cpu, rule, seed, options)? });
    let mut readiness = Ok(());
    if !trials::is_ready(&grid, options) {
        let probe = probe::prepare(grid, options);
        let Some(outcome) = probe.wait(COMPILE_TIMEOUT) else { return on_cpu(Some(probe)) };
        readiness = outcome.map(drop);
    }
    match readiness.and_then(|()| create_and_fill(EngineKind::Gpu, rule, seed, options)) {
        Err(EngineError::Device(_)) => on_cpu(None),
        outcome => outcome,
    }
}

fn build_one(kind: EngineKind, rule: &Rule, seed: &Seed, options: &Options) -> EngineResult<BuiltEngine> {
    let is_named_gpu = options.engine == Some(EngineKind::Gpu) && kind == EngineKind::Gpu;
    if is_named_gpu && options.is_interactive && choice::objection(kind, rule).is_none() {
        return gpu_or_temporary_cpu(rule, seed, options);
    }
    loop {
        match create_and_fill(kind, rule, seed, options) {
            // The loop ends, because the provider opens no more devices after a few losses.
            Err(EngineError::Device(_)) if is_named_gpu && gpu::is_hardware(options).is_ok() => {}
            outcome => return outcome,
        }
    }
}

/// Builds the first of `kinds` that can hold the cells. If none can, it returns the first one's error.
pub(super) fn first_that_works(
    kinds: &[EngineKind],
    rule: &Rule,
    seed: &Seed,
    options: &Options,
) -> EngineResult<BuiltEngine> {
    let mut first_error = None;
    for &kind in kinds {
        match build_one(kind, rule, seed, options) {
            Ok(built) => return Ok(built),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    Err(first_error.unwrap_or(EngineError::NoEngine))
}

/// Returns the least memory that any engine needs for a bounded grid: two copies of one bit per cell and plane.
pub(super) fn min_grid_bytes(rule: &Rule) -> u64 {
    (rule.topology().cell_count() / 4).saturating_mul(rule.planes() as u64)
}

/// Refuses a grid that no engine could fit in the memory limit.
pub(super) fn check_grid_fits(rule: &Rule, options: &Options) -> EngineResult<()> {
    options.reserve(grid_name(rule.topology()), min_grid_bytes(rule))
}
