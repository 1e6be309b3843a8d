//! Runs the infinite plane, or a strip, on a bounded grid that is moved and grown before the pattern reaches its edge.

use super::chunks::TEXEL_CELLS;
use super::tuner::TunedGrid;
use crate::engine::error::{EngineError, EngineResult};
use crate::engine::interface::{Engine, Picture, Step, Survey};
use crate::engine::options::Options;
use crate::pattern::{raster::View, walk::Quadtree};
use crate::topology::{MAX_SIDE, Topology};
use crate::{BigInt, BigUint, Pattern, Rect, Rule, text};
use num_integer::Integer;
use num_traits::Zero;

/// The margin on each side of a pattern is at least this many cells, and lasts at least this many generations.
const MIN_MARGIN: i64 = 256;
const MIN_MARGIN_GENERATIONS: i64 = 8;
/// For a large pattern, the margin is its size divided by this.
const MARGIN_DIVISOR: u32 = 8;
/// A grid is replaced if its area is more than this many times what the pattern needs.
const MAX_WASTE: u32 = 3;

pub(super) struct GpuPlane {
    rule: Rule,
    options: Options,
    device: String,
    storage: Storage,
    /// The number of generations for which no cell can reach the grid's edge.
    safe_generations: u64,
}

enum Storage {
    /// The cells stay in main memory until a step needs a grid.
    InMemory(Pattern),
    OnDevice(Box<TunedGrid>),
}

/// Extends `bounds` by the margin divided by `divisor` along each unbounded axis, and to the world's edges along a
/// bounded one.
fn with_margin(rule: &Rule, bounds: &Rect, divisor: u32) -> Rect {
    let least = BigInt::from(MIN_MARGIN.max(MIN_MARGIN_GENERATIONS * rule.reach()));
    let [across, down] =
        [bounds.width(), bounds.height()].map(|side| (side / MARGIN_DIVISOR).max(least.clone()) / divisor);
    let world = rule.topology();
    let mut rect = bounds.clone();
    let world_rect = Rect::sized(world.corner(), world.width, world.height);
    (rect.min.x, rect.end.x) = match world.width {
        0 => {
            let texel = BigInt::from(TEXEL_CELLS);
            ((rect.min.x - &across).prev_multiple_of(&texel), (rect.end.x + across).next_multiple_of(&texel))
        }
        _ => (world_rect.min.x, world_rect.end.x),
    };
    (rect.min.y, rect.end.y) = match world.height {
        0 => (rect.min.y - &down, rect.end.y + down),
        _ => (world_rect.min.y, world_rect.end.y),
    };
    rect
}

/// Returns the rule on the bounded grid that a pattern with these bounds would get.
pub(crate) fn grid_rule(rule: &Rule, bounds: &Rect) -> EngineResult<Rule> {
    let rect = with_margin(rule, bounds, 1);
    let [Some(width), Some(height)] =
        [rect.width(), rect.height()].map(|side| side.try_into().ok().filter(|&side| side <= MAX_SIDE))
    else {
        return Err(EngineError::PatternTooWide { engine: "gpu", limit: text::grouped(MAX_SIDE) });
    };
    // No cell reaches the grid's edges on the plane, so any edges will do. A torus is cheapest, because it has no
    // walls.
    let edges = if rule.topology().is_plane() { Topology::torus(1, 1).edges } else { rule.topology().edges };
    Ok(rule.on_unchecked(Topology { width, height, edges }))
}

impl GpuPlane {
    pub(super) fn new(rule: &Rule, options: &Options) -> EngineResult<Self> {
        let device = options.gpu.get()?.describe();
        let storage = Storage::InMemory(Pattern::default());
        Ok(Self { rule: rule.clone(), options: options.clone(), device, storage, safe_generations: 0 })
    }

    fn move_to_memory(&mut self) -> EngineResult<()> {
        self.storage = Storage::InMemory(self.read(None)?);
        self.safe_generations = 0;
        Ok(())
    }

    /// Moves the pattern to another grid if its margin is too small or too large, and works out how long it can then
    /// run.
    fn ensure_margin(&mut self) -> EngineResult<()> {
        let Some(bounds) = self.survey()?.bounds else {
            self.storage = Storage::InMemory(Pattern::default());
            return Ok(());
        };
        let wanted = with_margin(&self.rule, &bounds, 1);
        let area = |rect: &Rect| rect.width() * rect.height();
        let is_suitable =
            |rect: &Rect| rect.covers(&with_margin(&self.rule, &bounds, 2)) && area(rect) <= area(&wanted) * MAX_WASTE;
        let rect = match &self.storage {
            Storage::OnDevice(tuned) if is_suitable(&tuned.grid.rect()) => tuned.grid.rect(),
            _ => {
                self.move_to_new_grid(&grid_rule(&self.rule, &bounds)?, &wanted)?;
                wanted
            }
        };
        let mut gaps = Vec::new();
        if self.rule.topology().width == 0 {
            gaps.extend([&bounds.min.x - &rect.min.x, &rect.end.x - &bounds.end.x]);
        }
        if self.rule.topology().height == 0 {
            gaps.extend([&bounds.min.y - &rect.min.y, &rect.end.y - &bounds.end.y]);
        }
        self.safe_generations =
            u64::try_from(gaps.into_iter().min().unwrap_or_default() / self.rule.reach()).unwrap_or(0);
        Ok(())
    }

    fn move_to_new_grid(&mut self, rule: &Rule, rect: &Rect) -> EngineResult<()> {
        let mut tuned = match TunedGrid::new(rule, &self.options) {
            // The new grid may fit once the old one has been freed.
            Err(EngineError::OutOfMemory(_)) if matches!(self.storage, Storage::OnDevice(_)) => {
                self.move_to_memory()?;
                TunedGrid::new(rule, &self.options)?
            }
            created => created?,
        };
        let grid = &mut tuned.grid;
        grid.move_to(rect.min.clone());
        match &mut self.storage {
            Storage::InMemory(cells) => grid.paint(cells)?,
            Storage::OnDevice(old) => {
                let old = &mut old.grid;
                // If the old grid's device was lost, the new grid is on another device, and cannot copy the cells.
                old.gpu.check()?;
                grid.copy_from(old)?;
                grid.full_steps = old.full_steps;
                grid.raster_buffers = std::mem::take(&mut old.raster_buffers);
            }
        }
        self.storage = Storage::OnDevice(Box::new(tuned));
        Ok(())
    }
}

impl Engine for GpuPlane {
    fn device(&self) -> String {
        self.device.clone()
    }

    fn bytes(&self) -> u64 {
        if let Storage::OnDevice(tuned) = &self.storage { tuned.bytes() } else { 0 }
    }

    fn step(&mut self, step: Step) -> EngineResult<BigUint> {
        if self.safe_generations.is_zero() {
            self.ensure_margin()?;
        }
        let Storage::OnDevice(tuned) = &mut self.storage else {
            // Only an empty world has no grid at this point.
            return Ok(step.at_most.clone());
        };
        let done = tuned.step(Step { at_most: &step.capped(self.safe_generations).into(), ..step })?;
        self.safe_generations -= u64::try_from(&done).unwrap_or(self.safe_generations);
        Ok(done)
    }

    fn read(&mut self, region: Option<&Pattern>) -> EngineResult<Pattern> {
        match &mut self.storage {
            Storage::InMemory(cells) => Ok(cells.clone()),
            Storage::OnDevice(tuned) => tuned.read(region.map(|region| region.cropped(&tuned.grid.rect())).as_ref()),
        }
    }

    fn toggle(&mut self, change: &Pattern) -> EngineResult<()> {
        let Some(bounds) = change.bounds() else { return Ok(()) };
        self.safe_generations = 0;
        match &mut self.storage {
            Storage::OnDevice(tuned) if tuned.grid.rect().covers(&bounds) => tuned.toggle(change),
            _ => {
                self.storage = Storage::InMemory(self.read(None)?.toggled(change));
                Ok(())
            }
        }
    }

    fn survey(&mut self) -> EngineResult<Survey> {
        match &mut self.storage {
            Storage::InMemory(cells) => Ok(Survey::of(cells)),
            Storage::OnDevice(tuned) => tuned.survey(),
        }
    }

    fn rasterise(&mut self, view: &View) -> EngineResult<Picture> {
        match &mut self.storage {
            Storage::InMemory(cells) => Ok(cells.as_tree().rasterise(view).into()),
            Storage::OnDevice(tuned) => tuned.rasterise(view),
        }
    }

    fn prepare(&mut self) -> EngineResult<()> {
        self.ensure_margin()?;
        if let Storage::OnDevice(tuned) = &mut self.storage { tuned.prepare() } else { Ok(()) }
    }

    fn finish(&mut self) -> EngineResult<()> {
        if let Storage::OnDevice(tuned) = &mut self.storage { tuned.finish() } else { Ok(()) }
    }
}
