//! Times a grid's kernel on the device, without changing its cells.

use super::grid::{GpuGrid, GpuPass};
use super::shape::Shape;
use crate::engine::error::EngineResult;
use crate::gpu::Task;

/// A grid with fewer cells than this is limited by the cost of dispatching, so timing its kernel is pointless.
pub(super) const MIN_TIMED_CELLS: u64 = 1 << 18;

/// How fast a shape ran.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    /// The number of workgroups in the smallest dispatch.
    pub workgroups: u32,
    /// The cell updates per second in the fastest run.
    pub best: f64,
    /// The cell updates per second in the slowest run.
    pub worst: f64,
}

impl GpuGrid {
    /// Sizes submissions to the GPU's speed until tuning has measured it properly. GPUs differ by a factor of 100, and
    /// a submission that takes too long freezes the window or makes the system reset the driver.
    pub(super) fn calibrate(&mut self) -> EngineResult<()> {
        if self.gpu.is_software() || self.rule.topology().cell_count() < MIN_TIMED_CELLS {
            return Ok(());
        }
        let pass = GpuPass { generations: self.shape().generations, phase: 0, from: self.front };
        // The first dispatch is short enough for the slowest GPU, so it may not fill a large one. The second does.
        self.batch.set_rate(0.0);
        for _ in 0..2 {
            let task = self.chunk_tasks(&self.chunks[0], self.shape(), &self.kernel.shader, pass)?.remove(0);
            // It runs twice, because the first run also clears textures.
            self.batch.time(std::slice::from_ref(&task))?;
            let seconds = self.batch.time(std::slice::from_ref(&task))?;
            self.batch.set_rate(task.work as f64 / seconds);
        }
        Ok(())
    }

    /// Times a shape. Its passes write only to the back textures, so they change no cell.
    pub(super) fn time(&mut self, shape: Shape) -> EngineResult<Timing> {
        /// A run is long enough for a GPU to raise its clock speed, and too short for the user to notice.
        const RUN_SECONDS: f64 = 0.015;
        const MAX_DISPATCHES: usize = 128;
        const RUNS: usize = 3;
        let pass = GpuPass { generations: shape.generations, phase: 0, from: self.front };
        let tasks = self.pass_tasks(shape, &shape.shader(&self.rule), pass)?;
        let work = |tasks: &[Task]| tasks.iter().map(|task| task.work as f64).sum::<f64>();
        let updates_per_work = self.rule.topology().cell_count() as f64 * f64::from(shape.generations) / work(&tasks);

        // The first run also pays for any work that the driver defers until first use.
        self.batch.time(&tasks[..1])?;
        let count = ((RUN_SECONDS / self.batch.time(&tasks[..1])?) as usize).clamp(1, MAX_DISPATCHES);
        // Each run continues where the last one ended, so that a large grid is not timed on rows that are cached.
        let mut dispatches = tasks.iter().cycle();
        let workgroups = tasks.iter().map(|task| task.workgroups).min().unwrap_or(0);
        let mut timing = Timing { workgroups, best: 0.0, worst: f64::MAX };
        for _ in 0..RUNS {
            let run: Vec<Task> = dispatches.by_ref().take(count).cloned().collect();
            let rate = work(&run) * updates_per_work / self.batch.time(&run)?;
            timing.best = timing.best.max(rate);
            timing.worst = timing.worst.min(rate);
        }
        Ok(timing)
    }
}
