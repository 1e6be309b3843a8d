//! Checks the GPU in the background while the world runs on: whether the grid fits, whether the kernel gives the
//! right cells, and how fast it is.

use super::reason::EngineReason;
use super::selector::{Cost, Measurement};
use crate::engine::background::BackgroundTask;
use crate::engine::gpu::{self, grid_rule, trials};
use crate::engine::{EngineKind, EngineResult, Options};
use crate::{Rect, Rule};

/// A larger grid is timed on a part of this size. 8192² cells keep any card busy, and exceed a processor's caches.
const MAX_TIMED_CELLS: u64 = 1 << 26;

/// A check of the GPU that is under way. Its result is meant for the selector.
pub(super) type GpuProbe = BackgroundTask<Measurement>;

/// Returns the rule on the bounded grid that the GPU would use for cells within `bounds`.
pub(super) fn gpu_grid(rule: &Rule, bounds: Option<Rect>) -> EngineResult<Rule> {
    if rule.topology().is_bounded() {
        return Ok(rule.clone());
    }
    grid_rule(rule, &bounds.unwrap_or_else(|| Rect::sized(rule.topology().corner(), 1, 1)))
}

/// Prepares the GPU without timing it, for a world that will use it whatever its speed.
pub(super) fn prepare(grid: Rule, options: &Options) -> GpuProbe {
    let for_thread = options.clone();
    BackgroundTask::start(options, move |_| {
        trials::make_ready(&grid, &for_thread).map(|()| Measurement::Probe(Vec::new()))
    })
}

/// Prepares the GPU, and times `engines` on a busy scratch grid.
pub(super) fn measure(grid: Rule, options: &Options, engines: &'static [EngineKind]) -> GpuProbe {
    let for_thread = options.clone();
    BackgroundTask::start(options, move |_| {
        let options = &for_thread;
        // Having no card is normal, so it is not reported as an error.
        if !gpu::has_card(options) {
            return Ok(Measurement::GpuUnavailable(known_obstacle(options).unwrap_or(EngineReason::GpuFailed)));
        }
        trials::make_ready(&grid, options)?;
        let mut costs = Vec::new();
        for &engine in engines {
            let seconds = trials::generation_seconds(engine, &grid, MAX_TIMED_CELLS, options)?;
            let size = if engine == EngineKind::Gpu { grid.topology().cell_count() as f64 } else { 1.0 };
            costs.push((engine, Cost { seconds, size }));
        }
        Ok(Measurement::Probe(costs))
    })
}

/// Returns why no world can use the GPU, if that is known already. It never opens a device.
#[cfg(feature = "gpu")]
pub(super) fn known_obstacle(options: &Options) -> Option<EngineReason> {
    use crate::gpu::Obstacle;
    Some(match options.gpu.known_obstacle()? {
        Obstacle::NoCard => EngineReason::NoGraphicsCard,
        Obstacle::NoComputeShaders => EngineReason::NoComputeShaders,
        Obstacle::RepeatedFailures => EngineReason::GpuFailed,
    })
}

#[cfg(not(feature = "gpu"))]
pub(super) fn known_obstacle(_: &Options) -> Option<EngineReason> {
    Some(EngineReason::GpuCannotRunWorld)
}
