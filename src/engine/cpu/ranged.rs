//! The `cpu` engine on the infinite plane for Larger than Life, and for other rules that reach beyond the 3x3 cells.
//! Each generation computes only the cells that the previous generation's changes can reach. Once the whole pattern
//! repeats, even in another position, whole periods are skipped.

use super::resources::{CpuResources, check_reach};
use crate::engine::bitmap::Bitmap;
use crate::engine::error::{EngineError, EngineResult};
use crate::engine::interface::{Engine, Picture, Step, Survey};
use crate::engine::kernel::{RangedScratch, advance_ranged};
use crate::engine::options::total_bytes;
use crate::geometry::{Area, Point};
use crate::pattern::{PatternBuilder, Tile, raster::View, tile, walk::Quadtree};
use crate::rule::{Period, Phase};
use crate::{Pattern, Rule};
use hashbrown::HashMap;
use num_bigint::{BigInt, BigUint};
use rayon::prelude::*;

/// Work is grouped into square blocks. Their side is at least this many cells, and at least this many times the reach.
const MIN_BLOCK_SIDE: i64 = 256;
const MIN_BLOCK_REACHES: i64 = 8;
/// With fewer cells to compute than this, threads cost more than they save.
const MIN_PARALLEL_CELLS: i64 = 1 << 18;
/// Computing this many cells takes about a millisecond.
const CELLS_PER_STEP: i64 = 1 << 21;
/// The fixed cost of a generation, expressed as a number of cells.
const GENERATION_CELLS: i64 = 1 << 12;

type TilePosition = (i64, i64);

pub(in crate::engine) struct RangedPlane {
    rule: Rule,
    period: Period,
    resources: CpuResources,
    anchor: Point,
    tiles: HashMap<TilePosition, Tile>,
    population: u64,
    /// The areas in which cells have just changed. Only cells within reach of them can change next.
    changes: Vec<Area>,
    repeat_state: RepeatState,
    scratch: RangedScratch,
}

/// The state of Brent's algorithm for finding a repeat.
enum RepeatState {
    /// The cells are compared with those of `age` generations ago. A new snapshot is taken when `age` reaches
    /// `max_age`.
    Searching {
        earlier: Option<Snapshot>,
        age: u64,
        max_age: u64,
    },
    Repeats {
        period: u64,
        displacement: Point,
    },
}

impl Default for RepeatState {
    fn default() -> Self {
        Self::Searching { earlier: None, age: 0, max_age: 8 }
    }
}

struct Snapshot {
    population: u64,
    bounds: Area,
    cells: Pattern,
}

fn extent(&(column, row): &TilePosition, tile: &Tile) -> Option<Area> {
    Some(tile::extent(&tile.occupied())?.shifted(column * 64, row * 64))
}

impl RangedPlane {
    pub(in crate::engine) fn new(rule: &Rule, resources: CpuResources) -> Self {
        Self {
            rule: rule.clone(),
            period: rule.period(),
            resources,
            anchor: Point::default(),
            tiles: HashMap::new(),
            population: 0,
            changes: Vec::new(),
            repeat_state: RepeatState::default(),
            scratch: RangedScratch::default(),
        }
    }

    /// Returns the memory needed for some tiles, for their changes, and for the snapshot that they are compared with.
    fn tile_bytes(&self, tiles: u64) -> u64 {
        total_bytes(tiles, 3 * Tile::bytes(self.rule.planes()))
    }

    fn extents(&self) -> impl Iterator<Item = Area> {
        self.tiles.iter().filter_map(|(position, tile)| extent(position, tile))
    }

    fn bounds(&self) -> Area {
        self.extents().fold(Area::NOTHING, Area::union)
    }

    fn pattern(&self) -> Pattern {
        let mut builder = PatternBuilder::default();
        for (&position, tile) in &self.tiles {
            *builder.tile_mut(position) = tile.clone();
        }
        builder.finish(&self.anchor)
    }

    /// Returns areas that contain every cell that can change. They consist of whole words, and do not overlap.
    fn pending_areas(&self) -> Vec<Area> {
        let reach = self.rule.reach();
        let side = MIN_BLOCK_SIDE.max((MIN_BLOCK_REACHES as u64 * reach as u64).next_multiple_of(64) as i64);
        let whole_words = |area: Area| Area { left: area.left & !31, right: (area.right + 31) & !31, ..area };
        let all = self.changes.iter().fold(Area::NOTHING, |all, area| all.union(area.grown(reach)));
        if all.width().max(all.height()) <= side {
            return vec![whole_words(all)];
        }
        let mut blocks: HashMap<TilePosition, Area> = HashMap::new();
        for reached in self.changes.iter().map(|area| area.grown(reach)) {
            for (column, row) in reached.blocks(side, side).points() {
                let part = reached.intersection(Area::sized(column * side, row * side, side, side));
                blocks.entry((column, row)).and_modify(|area| *area = area.union(part)).or_insert(part);
            }
        }
        blocks.into_values().map(whole_words).collect()
    }

    /// Returns the changes in an area, as tiles to combine with the cells by exclusive or.
    fn changes_in(&self, area: Area, phase: Phase, scratch: &mut RangedScratch) -> Vec<(TilePosition, Tile)> {
        let positions = area.grown(self.rule.reach()).blocks(64, 64);
        let seen =
            Area::sized(positions.left * 64, positions.top * 64, positions.width() * 64, positions.height() * 64);
        let mut source = Bitmap::new(seen, self.rule.planes());
        for position in positions.points() {
            if let Some(tile) = self.tiles.get(&position) {
                source.toggle_tile(position.0, position.1, tile);
            }
        }
        let next = advance_ranged(&self.rule, self.resources.options.simd, &source, area, phase, scratch);
        let change = |(column, row): TilePosition| {
            let part = area.intersection(Area::sized(column * 64, row * 64, 64, 64));
            let mut tile = Tile::from_fn(next.planes.len(), |_, _| 0);
            for (plane, rows) in tile.planes.iter_mut().enumerate() {
                for x in (part.left..part.right).step_by(32) {
                    for y in part.top..part.bottom {
                        let differing = next.planes[plane][next.index(x, y)] ^ source.planes[plane][source.index(x, y)];
                        rows[(y & 63) as usize] |= u64::from(differing) << (x & 63);
                    }
                }
            }
            Some(((column, row), tile.trimmed()?))
        };
        area.blocks(64, 64).points().filter_map(change).collect()
    }

    fn apply(&mut self, position: TilePosition, change: &Tile) {
        self.changes.extend(extent(&position, change));
        let mut tile = self.tiles.remove(&position).unwrap_or_default();
        self.population -= u64::from(tile.population());
        for (plane, rows) in change.planes.iter().enumerate() {
            tile.plane_mut(plane).iter_mut().zip(rows).for_each(|(row, change)| *row ^= change);
        }
        self.population += u64::from(tile.population());
        if let Some(tile) = tile.trimmed() {
            self.tiles.insert(position, tile);
        }
    }

    /// Advances one generation from the phase `time`, and returns the number of cells computed.
    fn advance(&mut self, time: usize, step: Step) -> EngineResult<i64> {
        let areas = self.pending_areas();
        let cells = areas.iter().map(|area| area.width() * area.height()).sum::<i64>();
        self.resources
            .options
            .reserve("the pattern", self.tile_bytes((self.tiles.len() as u64).max(cells as u64 / 4096)))?;
        let phase = Phase { time, cell: self.period.cell_phase(&self.anchor) };
        let mut scratch = std::mem::take(&mut self.scratch);
        let compute = |scratch: &mut RangedScratch, &area: &Area| {
            (!step.cancel.is_cancelled()).then(|| self.changes_in(area, phase, scratch))
        };
        let results: Option<Vec<_>> = if cells >= MIN_PARALLEL_CELLS && areas.len() > 1 {
            self.resources.pool()?.install(|| areas.par_iter().map_init(RangedScratch::default, compute).collect())
        } else {
            areas.iter().map(|area| compute(&mut scratch, area)).collect()
        };
        let results = results.ok_or(EngineError::Cancelled)?;
        self.scratch = scratch;
        self.changes = Vec::new();
        for (position, change) in results.iter().flatten() {
            self.apply(*position, change);
        }
        // The next generation has another transition, so any cell may change in it.
        if self.period.time > 1 {
            self.changes = self.extents().collect();
        }
        Ok(cells)
    }

    fn look_for_repeat(&mut self) {
        let RepeatState::Searching { earlier, age, max_age } = std::mem::take(&mut self.repeat_state) else { return };
        let age = age + 1;
        let repeat = earlier
            .as_ref()
            .filter(|earlier| earlier.population == self.population && self.population > 0)
            .and_then(|earlier| {
                let before = earlier.bounds;
                let now = self.bounds();
                let displacement = Point::new(now.left - before.left, now.top - before.top);
                let is_in_phase = self.period.repeats_after(age) && self.period.cell_phase(&displacement) == 0;
                let may_repeat = is_in_phase && (before.width(), before.height()) == (now.width(), now.height());
                (may_repeat && earlier.cells.translated(&displacement) == self.pattern()).then_some(displacement)
            });
        self.repeat_state = match repeat {
            Some(displacement) => RepeatState::Repeats { period: age, displacement },
            None if age < max_age => RepeatState::Searching { earlier, age, max_age },
            None => {
                let snapshot = Snapshot { population: self.population, bounds: self.bounds(), cells: self.pattern() };
                RepeatState::Searching { earlier: Some(snapshot), age: 0, max_age: 2 * max_age }
            }
        };
    }
}

impl Engine for RangedPlane {
    fn bytes(&self) -> u64 {
        self.tile_bytes(self.tiles.len() as u64)
    }

    fn device(&self) -> String {
        self.resources.describe()
    }

    fn step(&mut self, step: Step) -> EngineResult<BigUint> {
        let mut done = 0;
        let mut cells = 0;
        while cells < CELLS_PER_STEP && done < step.capped(u64::MAX) {
            if self.changes.is_empty() {
                return Ok(step.at_most.clone());
            }
            if let RepeatState::Repeats { period, displacement } = &self.repeat_state
                && step.at_most - done >= (*period).into()
            {
                let periods = (step.at_most - done) / period;
                let times = BigInt::from(periods.clone());
                self.anchor = &self.anchor + &Point::new(&displacement.x * &times, &displacement.y * &times);
                return Ok(periods * period + done);
            }
            match self.advance(self.period.phase_after(step.phase, done), step) {
                Ok(computed) => {
                    done += 1;
                    cells += computed + GENERATION_CELLS;
                }
                Err(error) if done == 0 => return Err(error),
                Err(_) => break,
            }
            if matches!(self.repeat_state, RepeatState::Searching { .. }) {
                self.look_for_repeat();
            }
        }
        Ok(done.into())
    }

    fn read(&mut self, region: Option<&Pattern>) -> EngineResult<Pattern> {
        let Some(region) = region.filter(|region| region.tile_count() < self.tiles.len() as u64) else {
            return Ok(self.pattern());
        };
        let mut builder = PatternBuilder::default();
        region.for_each_tile(&self.anchor, |column, row, _| {
            if let Some(tile) = self.tiles.get(&(column, row)) {
                *builder.tile_mut((column, row)) = tile.clone();
            }
        });
        Ok(builder.finish(&self.anchor))
    }

    fn toggle(&mut self, change: &Pattern) -> EngineResult<()> {
        if self.tiles.is_empty()
            && let Some(bounds) = change.bounds()
        {
            self.anchor = bounds.min;
            self.changes = Vec::new();
        }
        check_reach(change, &self.anchor)?;
        let tiles = change.tile_count().saturating_add(self.tiles.len() as u64);
        self.resources.options.reserve("the pattern", self.tile_bytes(tiles))?;
        change.for_each_tile(&self.anchor.clone(), |column, row, tile| self.apply((column, row), tile));
        self.repeat_state = RepeatState::default();
        Ok(())
    }

    fn survey(&mut self) -> EngineResult<Survey> {
        Ok(Survey { population: self.population.into(), bounds: self.bounds().anchored(&self.anchor) })
    }

    fn rasterise(&mut self, view: &View) -> EngineResult<Picture> {
        Ok(self.pattern().as_tree().rasterise(view).into())
    }
}
