//! Advances a grid with its current kernel, and implements [`Engine`] for it.

use super::grid::{GpuGrid, GpuPass};
use crate::engine::error::{EngineError, EngineResult};
use crate::engine::interface::{Engine, Picture, Step, Survey};
use crate::gpu::Task;
use crate::pattern::raster::View;
use crate::{Pattern, Rect, Soup};
use num_bigint::BigUint;
use std::sync::Arc;

impl GpuGrid {
    fn pass(&mut self, generations: u32, phase: usize) -> EngineResult<Arc<[Task]>> {
        let pass = GpuPass { generations, phase, from: self.front };
        if !self.kernel.passes.contains_key(&pass) {
            let tasks = self.pass_tasks(self.kernel.shape, &self.kernel.shader, pass)?;
            self.kernel.passes.insert(pass, tasks.into());
        }
        Ok(self.kernel.passes[&pass].clone())
    }

    /// Runs one pass, and returns whether it filled a submission. A pass that fails has written only to the back
    /// textures.
    fn advance_once(&mut self, generations: u32, phase: usize, step: Step) -> EngineResult<bool> {
        let tasks = self.pass(generations, phase)?;
        let mut filled = false;
        if self.halo_generations_left < generations.into() {
            // These tasks are never cancelled, because each scatter must clear the words that were gathered for it.
            for task in &self.halo_tasks[self.front] {
                filled |= self.batch.push(task.clone())?;
            }
            self.halo_generations_left = (self.plan().depth / self.rule.reach()) as u64;
        }
        for task in tasks.iter() {
            if step.cancel.is_cancelled() {
                return Err(EngineError::Cancelled);
            }
            filled |= self.batch.push(task.clone())?;
        }
        self.front = 1 - self.front;
        self.halo_generations_left -= u64::from(generations);
        Ok(filled)
    }
}

impl Engine for GpuGrid {
    fn bytes(&self) -> u64 {
        self.plan().bytes()
    }

    fn device(&self) -> String {
        self.gpu.describe()
    }

    fn step(&mut self, step: Step) -> EngineResult<BigUint> {
        let wanted = step.capped(1 << 20);
        let period = self.rule.period();
        let mut done = 0;
        while done < wanted {
            let generations = (wanted - done).min(self.kernel.shape.generations.into());
            let filled = match self.advance_once(generations as u32, period.phase_after(step.phase, done), step) {
                // Report the generations so far. The next step will return the same error.
                Err(EngineError::Cancelled | EngineError::OutOfMemory(_)) if done > 0 => break,
                outcome => outcome?,
            };
            done += generations;
            if filled {
                self.full_steps = self.full_steps.saturating_add(1);
                break;
            }
        }
        Ok(done.into())
    }

    fn read(&mut self, region: Option<&Pattern>) -> EngineResult<Pattern> {
        Ok(self.download(region)?)
    }

    fn toggle(&mut self, change: &Pattern) -> EngineResult<()> {
        Ok(self.paint(change)?)
    }

    fn fill(&mut self, soup: Soup, _: &Rect) -> EngineResult<()> {
        Ok(self.fill_with(soup)?)
    }

    fn survey(&mut self) -> EngineResult<Survey> {
        Ok(self.count()?)
    }

    fn rasterise(&mut self, view: &View) -> EngineResult<Picture> {
        Ok(Picture::Gpu(self.make_raster(view)?))
    }

    fn prepare(&mut self) -> EngineResult<()> {
        // The first use of a texture clears it, which takes time. A pass into the back textures does that now, and
        // changes no cell.
        for task in self.pass(self.kernel.shape.generations, 0)?.iter().take(1) {
            self.batch.push(task.clone())?;
        }
        self.finish()
    }

    fn finish(&mut self) -> EngineResult<()> {
        Ok(self.batch.finish()?)
    }

    fn into_pattern(mut self: Box<Self>) -> EngineResult<Pattern> {
        self.finish()?;
        for chunk in &self.chunks {
            chunk.textures[1 - self.front].destroy();
        }
        self.read(None)
    }
}
