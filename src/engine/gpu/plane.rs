//! The infinite plane, or a strip of it, on a grid that is moved and grown ahead of the pattern.

use super::GpuGrid;
use super::chunks::TEXEL_CELLS;
use crate::engine::{Engine, Options, Picture, Result, SimulationError, Step, Survey};
use crate::pattern::{raster::View, walk::Quadtree};
use crate::topology::{MAX_SIDE, Topology};
use crate::{BigInt, BigUint, Pattern, Rect, Rule, text};
use num_integer::Integer;
use num_traits::Zero;

/// The least room on each side of a pattern, in cells and in generations.
const LEAST_MARGIN: i64 = 256;
const LEAST_LEAD: i64 = 8;
/// A larger pattern gets this share of its length.
const MARGIN_DIVISOR: u32 = 8;
/// A grid that is this many times too large is replaced.
const MOST_WASTE: u32 = 3;

pub(in crate::engine) struct GpuPlane {
    rule: Rule,
    options: Options,
    device: String,
    holding: Holding,
    /// The generations in which nothing can reach the grid's edge.
    lead: u64,
}

enum Holding {
    /// In memory, until a step needs a grid.
    Parked(Pattern),
    Placed(Box<GpuGrid>),
}

/// `bounds` with as much of the margin as `divisor` leaves, on the sides that have no end.
fn with_margin(rule: &Rule, bounds: &Rect, divisor: u32) -> Rect {
    let least = BigInt::from(LEAST_MARGIN.max(LEAST_LEAD * rule.reach()));
    let [across, down] =
        [bounds.width(), bounds.height()].map(|side| (side / MARGIN_DIVISOR).max(least.clone()) / divisor);
    let (world, mut rect) = (rule.topology(), bounds.clone());
    let edged = Rect::sized(world.corner(), world.width, world.height);
    (rect.min.x, rect.end.x) = match world.width {
        0 => {
            let texel = BigInt::from(TEXEL_CELLS);
            ((rect.min.x - &across).prev_multiple_of(&texel), (rect.end.x + across).next_multiple_of(&texel))
        }
        _ => (edged.min.x, edged.end.x),
    };
    (rect.min.y, rect.end.y) = match world.height {
        0 => (rect.min.y - &down, rect.end.y + down),
        _ => (edged.min.y, edged.end.y),
    };
    rect
}

/// The rule on the grid that a pattern with these bounds would be given.
pub(crate) fn grid_rule(rule: &Rule, bounds: &Rect) -> Result<Rule> {
    let rect = with_margin(rule, bounds, 1);
    let [Some(width), Some(height)] =
        [rect.width(), rect.height()].map(|side| side.try_into().ok().filter(|&side| side <= MAX_SIDE))
    else {
        let most = text::grouped(MAX_SIDE);
        return Err(SimulationError::Unsupported(format!("the gpu engine holds patterns up to {most} cells across")));
    };
    // Nothing reaches an edge that the world lacks, and a torus has no walls to pay for.
    let edges = if rule.topology().is_plane() { Topology::torus(1, 1).edges } else { rule.topology().edges };
    Ok(rule.standing_on(Topology { width, height, edges }))
}

impl GpuPlane {
    pub(in crate::engine) fn new(rule: &Rule, options: &Options) -> Result<Self> {
        let (device, holding) = (options.gpu.get()?.describe(), Holding::Parked(Pattern::default()));
        Ok(Self { rule: rule.clone(), options: options.clone(), device, holding, lead: 0 })
    }

    fn park(&mut self) -> Result<()> {
        (self.holding, self.lead) = (Holding::Parked(self.read(None)?), 0);
        Ok(())
    }

    /// Finds out how far the pattern can run, and gives it another grid if that is not far.
    fn look_ahead(&mut self) -> Result<()> {
        let Some(bounds) = self.survey()?.bounds else {
            self.holding = Holding::Parked(Pattern::default());
            return Ok(());
        };
        let (wanted, area) = (with_margin(&self.rule, &bounds, 1), |rect: &Rect| rect.width() * rect.height());
        let suits =
            |rect: &Rect| rect.covers(&with_margin(&self.rule, &bounds, 2)) && area(rect) <= area(&wanted) * MOST_WASTE;
        let rect = match &self.holding {
            Holding::Placed(grid) if suits(&grid.rect()) => grid.rect(),
            _ => {
                self.place(&grid_rule(&self.rule, &bounds)?, &wanted)?;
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
        self.lead = u64::try_from(gaps.into_iter().min().unwrap_or_default() / self.rule.reach()).unwrap_or(0);
        Ok(())
    }

    fn place(&mut self, rule: &Rule, rect: &Rect) -> Result<()> {
        let mut grid = match GpuGrid::new(rule, &self.options) {
            // It may fit once the old grid has gone.
            Err(SimulationError::OutOfMemory(_)) if matches!(self.holding, Holding::Placed(_)) => {
                self.park()?;
                GpuGrid::new(rule, &self.options)?
            }
            created => created?,
        };
        grid.move_to(rect.min.clone());
        match &mut self.holding {
            Holding::Parked(cells) => grid.paint(cells)?,
            Holding::Placed(old) => {
                // The provider gives a new device in place of a lost one, and only the old has the cells.
                old.gpu.check()?;
                grid.copy_from(old)?;
                (grid.tuner.full_steps, grid.easel) = (old.tuner.full_steps, std::mem::take(&mut old.easel));
            }
        }
        self.holding = Holding::Placed(Box::new(grid));
        Ok(())
    }
}

impl Engine for GpuPlane {
    fn device(&self) -> String {
        self.device.clone()
    }

    fn bytes(&self) -> u64 {
        if let Holding::Placed(grid) = &self.holding { grid.bytes() } else { 0 }
    }

    fn step(&mut self, step: Step) -> Result<BigUint> {
        if self.lead.is_zero() {
            self.look_ahead()?;
        }
        let Holding::Placed(grid) = &mut self.holding else {
            // Only an empty world is left without a grid.
            return Ok(step.at_most.clone());
        };
        let done = grid.step(Step { at_most: &step.capped(self.lead).into(), ..step })?;
        self.lead -= u64::try_from(&done).unwrap_or(self.lead);
        Ok(done)
    }

    fn read(&mut self, region: Option<&Pattern>) -> Result<Pattern> {
        match &mut self.holding {
            Holding::Parked(cells) => Ok(cells.clone()),
            Holding::Placed(grid) => grid.read(region.map(|region| region.cropped(&grid.rect())).as_ref()),
        }
    }

    fn toggle(&mut self, change: &Pattern) -> Result<()> {
        let Some(bounds) = change.bounds() else { return Ok(()) };
        self.lead = 0;
        match &mut self.holding {
            Holding::Placed(grid) if grid.rect().covers(&bounds) => grid.toggle(change),
            _ => {
                self.holding = Holding::Parked(self.read(None)?.toggled(change));
                Ok(())
            }
        }
    }

    fn survey(&mut self) -> Result<Survey> {
        match &mut self.holding {
            Holding::Parked(cells) => Ok(Survey::of(cells)),
            Holding::Placed(grid) => grid.survey(),
        }
    }

    fn rasterise(&mut self, view: &View) -> Result<Picture> {
        match &mut self.holding {
            Holding::Parked(cells) => Ok(cells.as_tree().rasterise(view).into()),
            Holding::Placed(grid) => grid.rasterise(view),
        }
    }

    fn prepare(&mut self) -> Result<()> {
        self.look_ahead()?;
        if let Holding::Placed(grid) = &mut self.holding { grid.prepare() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<()> {
        if let Holding::Placed(grid) = &mut self.holding { grid.finish() } else { Ok(()) }
    }
}
