//! Larger than Life on the infinite plane. Each generation computes only what the last one's changes can reach,
//! and once the whole pattern repeats, wherever it has moved to, whole periods are skipped.

use super::{Machine, check_reach};
use crate::engine::bitmap::Bitmap;
use crate::engine::kernel::range::{RangeKernel, Room};
use crate::engine::{Engine, Picture, Result, SimulationError, Step, Survey, total_bytes};
use crate::geometry::{Area, Point};
use crate::pattern::{PatternBuilder, Tile, raster::View, tile, walk::Quadtree};
use crate::rule::{Phase, Transition};
use crate::{Pattern, Rule};
use hashbrown::HashMap;
use num_bigint::{BigInt, BigUint};
use rayon::prelude::*;

/// The least side of the blocks that work is gathered in, and how many times the reach it is at least.
const LEAST_BLOCK: i64 = 256;
const BLOCK_REACHES: i64 = 8;
/// With fewer cells to compute than this, threads do not pay.
const SHARED_CELLS: i64 = 1 << 18;
/// About a millisecond of work, and what a generation costs besides its cells.
const CELLS_A_STEP: i64 = 1 << 21;
const GENERATION_CELLS: i64 = 1 << 12;

type Place = (i64, i64);

pub(crate) struct RangedPlane {
    rule: Rule,
    machine: Machine,
    anchor: Point,
    tiles: HashMap<Place, Tile>,
    population: u64,
    /// Where cells have just changed. Nothing else can change next.
    changes: Vec<Area>,
    watch: Watch,
    room: Room,
}

/// Brent's search for a repeat.
enum Watch {
    /// The cells are compared with those of `age` generations ago, until that is `patience`.
    Searching {
        earlier: Option<Sample>,
        age: u64,
        patience: u64,
    },
    Repeats {
        period: u64,
        displacement: Point,
    },
}

impl Default for Watch {
    fn default() -> Self {
        Self::Searching { earlier: None, age: 0, patience: 8 }
    }
}

struct Sample {
    population: u64,
    bounds: Area,
    cells: Pattern,
}

fn extent(&(column, row): &Place, tile: &Tile) -> Option<Area> {
    Some(tile::extent(&tile.occupied())?.shifted(column * 64, row * 64))
}

impl RangedPlane {
    pub(crate) fn new(rule: &Rule, machine: Machine) -> Self {
        Self {
            rule: rule.clone(),
            machine,
            anchor: Point::default(),
            tiles: HashMap::new(),
            population: 0,
            changes: Vec::new(),
            watch: Watch::default(),
            room: Room::default(),
        }
    }

    /// With their changes, and the earlier cells that they are compared with.
    fn tile_bytes(&self, tiles: u64) -> u64 {
        total_bytes(tiles, 3 * Tile::bytes(self.rule.planes()))
    }

    fn extents(&self) -> impl Iterator<Item = Area> {
        self.tiles.iter().filter_map(|(place, tile)| extent(place, tile))
    }

    fn bounds(&self) -> Area {
        self.extents().fold(Area::NOTHING, Area::union)
    }

    fn pattern(&self) -> Pattern {
        let mut builder = PatternBuilder::default();
        self.tiles.iter().for_each(|(&place, tile)| *builder.tile_mut(place) = tile.clone());
        builder.finish(&self.anchor)
    }

    /// Areas of whole words that do not overlap, and that hold all that can change.
    fn due_areas(&self) -> Vec<Area> {
        let reach = self.rule.reach();
        let side = LEAST_BLOCK.max((BLOCK_REACHES as u64 * reach as u64).next_multiple_of(64) as i64);
        let whole_words = |area: Area| Area { left: area.left & !31, right: (area.right + 31) & !31, ..area };
        let all = self.changes.iter().fold(Area::NOTHING, |all, area| all.union(area.grown(reach)));
        if all.width().max(all.height()) <= side {
            return vec![whole_words(all)];
        }
        let mut blocks: HashMap<Place, Area> = HashMap::new();
        for reached in self.changes.iter().map(|area| area.grown(reach)) {
            for (column, row) in reached.blocks(side, side).points() {
                let part = reached.intersection(Area::sized(column * side, row * side, side, side));
                blocks.entry((column, row)).and_modify(|area| *area = area.union(part)).or_insert(part);
            }
        }
        blocks.into_values().map(whole_words).collect()
    }

    /// What changes in an area, as exclusive ors.
    fn changes_in(&self, area: Area, phase: Phase, room: &mut Room) -> Vec<(Place, Tile)> {
        let Transition::Count(count) = self.rule.transition() else { unreachable!("only a count runs here") };
        let places = area.grown(count.reach).blocks(64, 64);
        let seen = Area::sized(places.left * 64, places.top * 64, places.width() * 64, places.height() * 64);
        let mut source = Bitmap::new(seen, self.rule.planes());
        for place in places.points() {
            self.tiles.get(&place).inspect(|tile| source.toggle_tile(place.0, place.1, tile));
        }
        let next = RangeKernel(count).run(self.machine.options.simd, &source, area, phase, room);
        let change = |(column, row): Place| {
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

    fn apply(&mut self, place: Place, change: &Tile) {
        self.changes.extend(extent(&place, change));
        let mut tile = self.tiles.remove(&place).unwrap_or_default();
        self.population -= u64::from(tile.population());
        for (plane, rows) in change.planes.iter().enumerate() {
            tile.plane_mut(plane).iter_mut().zip(rows).for_each(|(row, change)| *row ^= change);
        }
        self.population += u64::from(tile.population());
        self.tiles.extend(tile.trimmed().map(|tile| (place, tile)));
    }

    /// Says how many cells it computed.
    fn advance(&mut self, odd: bool, step: Step) -> Result<i64> {
        let areas = self.due_areas();
        let cells = areas.iter().map(|area| area.width() * area.height()).sum::<i64>();
        self.machine
            .options
            .reserve("the pattern", self.tile_bytes((self.tiles.len() as u64).max(cells as u64 / 4096)))?;
        let phase = Phase { is_odd_generation: odd, is_odd_cell: self.anchor.is_odd() };
        let mut room = std::mem::take(&mut self.room);
        let compute =
            |room: &mut Room, &area: &Area| (!step.cancel.is_cancelled()).then(|| self.changes_in(area, phase, room));
        let results: Option<Vec<_>> = match cells >= SHARED_CELLS && areas.len() > 1 {
            true => self.machine.pool()?.install(|| areas.par_iter().map_init(Room::default, compute).collect()),
            false => areas.iter().map(|area| compute(&mut room, area)).collect(),
        };
        let results = results.ok_or(SimulationError::Cancelled)?;
        (self.room, self.changes) = (room, Vec::new());
        results.iter().flatten().for_each(|(place, change)| self.apply(*place, change));
        if self.rule.alternates() {
            self.changes = self.extents().collect();
        }
        Ok(cells)
    }

    fn look_for_repeat(&mut self) {
        let Watch::Searching { earlier, age, patience } = std::mem::take(&mut self.watch) else { return };
        let age = age + 1;
        let repeat = earlier
            .as_ref()
            .filter(|earlier| earlier.population == self.population && self.population > 0)
            .and_then(|earlier| {
                let (before, now) = (earlier.bounds, self.bounds());
                let displacement = Point::new(now.left - before.left, now.top - before.top);
                let is_in_phase =
                    (age % 2 == 0 || !self.rule.alternates()) && !(displacement.is_odd() && self.rule.is_chequered());
                let may_repeat = is_in_phase && (before.width(), before.height()) == (now.width(), now.height());
                (may_repeat && earlier.cells.translated(&displacement) == self.pattern()).then_some(displacement)
            });
        self.watch = match repeat {
            Some(displacement) => Watch::Repeats { period: age, displacement },
            None if age < patience => Watch::Searching { earlier, age, patience },
            None => {
                let sample = Sample { population: self.population, bounds: self.bounds(), cells: self.pattern() };
                Watch::Searching { earlier: Some(sample), age: 0, patience: 2 * patience }
            }
        };
    }
}

impl Engine for RangedPlane {
    fn bytes(&self) -> u64 {
        self.tile_bytes(self.tiles.len() as u64)
    }

    fn device(&self) -> String {
        self.machine.describe()
    }

    fn step(&mut self, step: Step) -> Result<BigUint> {
        let (mut done, mut cells) = (0, 0);
        while cells < CELLS_A_STEP && done < step.capped(u64::MAX) {
            if self.changes.is_empty() {
                return Ok(step.at_most.clone());
            }
            if let Watch::Repeats { period, displacement } = &self.watch
                && step.at_most - done >= (*period).into()
            {
                let periods = (step.at_most - done) / period;
                let times = BigInt::from(periods.clone());
                self.anchor = &self.anchor + &Point::new(&displacement.x * &times, &displacement.y * &times);
                return Ok(periods * period + done);
            }
            match self.advance(step.odd ^ (done % 2 == 1), step) {
                Ok(computed) => (done, cells) = (done + 1, cells + computed + GENERATION_CELLS),
                Err(error) if done == 0 => return Err(error),
                Err(_) => break,
            }
            if matches!(self.watch, Watch::Searching { .. }) {
                self.look_for_repeat();
            }
        }
        Ok(done.into())
    }

    fn read(&mut self, _: Option<&Pattern>) -> Result<Pattern> {
        Ok(self.pattern())
    }

    fn toggle(&mut self, change: &Pattern) -> Result<()> {
        if let Some(bounds) = change.bounds().filter(|_| self.tiles.is_empty()) {
            (self.anchor, self.changes) = (bounds.min, Vec::new());
        }
        check_reach(change, &self.anchor)?;
        let tiles = change.tile_count().saturating_add(self.tiles.len() as u64);
        self.machine.options.reserve("the pattern", self.tile_bytes(tiles))?;
        change.for_each_tile(&self.anchor.clone(), |column, row, tile| self.apply((column, row), tile));
        self.watch = Watch::default();
        Ok(())
    }

    fn survey(&mut self) -> Result<Survey> {
        Ok(Survey { population: self.population.into(), bounds: self.bounds().anchored(&self.anchor) })
    }

    fn rasterise(&mut self, view: &View) -> Result<Picture> {
        Ok(self.pattern().as_tree().rasterise(view).into())
    }
}
