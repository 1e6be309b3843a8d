//! Larger than Life on the infinite plane. Each generation computes the blocks that a live cell
//! can reach.

use super::{Machine, check_reach};
use crate::engine::bitmap::Bitmap;
use crate::engine::kernel::range::RangeKernel;
use crate::engine::{Engine, Picture, Result, SimulationError, Step, Survey, total_bytes};
use crate::geometry::{Area, Point};
use crate::pattern::{PatternBuilder, Tile, raster::View, tile, walk::Quadtree};
use crate::rule::{Phase, Transition};
use crate::{Pattern, Rule};
use hashbrown::{HashMap, HashSet};
use num_bigint::BigUint;
use rayon::prelude::*;

pub(crate) struct RangedPlane {
    rule: Rule,
    machine: Machine,
    cells: Pattern,
}

impl RangedPlane {
    pub(crate) fn new(rule: &Rule, machine: Machine) -> Self {
        Self { rule: rule.clone(), machine, cells: Pattern::default() }
    }

    fn reserve(&self, tiles: u64) -> Result<()> {
        self.machine.options.reserve("the pattern", total_bytes(tiles, 2 * Tile::bytes(self.rule.planes())))
    }
}

impl Engine for RangedPlane {
    fn bytes(&self) -> u64 {
        self.cells.bytes()
    }

    fn device(&self) -> String {
        self.machine.describe()
    }

    fn step(&mut self, step: Step) -> Result<BigUint> {
        let (Transition::Count(count), Some(bounds)) = (self.rule.transition(), self.cells.bounds()) else {
            return Ok(step.at_most.clone());
        };
        let kernel = RangeKernel(count);
        let side = 2 * kernel.margin();
        let (tiles, (left, top)) = self.cells.tiles_by_row(&bounds.min);
        let tiles: HashMap<(i64, i64), &Tile> =
            tiles.into_iter().map(|(column, row, tile)| ((column, row), tile)).collect();
        let reached = tiles.iter().filter_map(|(&(column, row), tile)| {
            Some(
                tile::extent(&tile.occupied())?
                    .shifted(column * 64, row * 64)
                    .grown(self.rule.reach())
                    .blocks(side, side),
            )
        });
        let blocks: Vec<(i64, i64)> = reached.flat_map(Area::points).collect::<HashSet<_>>().into_iter().collect();
        self.reserve(total_bytes(blocks.len() as u64, (side * side) as u64 / 4096))?;

        let phase = Phase { is_odd_generation: step.odd, is_odd_cell: bounds.min.offset(left, top).is_odd() };
        let advance = |&(column, row): &(i64, i64)| {
            let area = Area::sized(column * side, row * side, side, side);
            let seen = area.grown(kernel.margin());
            let mut source = Bitmap::new(seen, self.rule.planes());
            for place in seen.blocks(64, 64).points() {
                tiles.get(&place).inspect(|tile| source.toggle_tile(place.0, place.1, tile));
            }
            let next =
                (!step.cancel.is_cancelled()).then(|| kernel.run(self.machine.options.simd, &source, area, phase))?;
            let tiles = area
                .blocks(64, 64)
                .points()
                .filter_map(|(column, row)| Some(((column, row), next.tile(column, row, area)?)));
            Some(tiles.collect::<Vec<_>>())
        };
        let results: Option<Vec<_>> = self.machine.pool.install(|| blocks.par_iter().map(advance).collect());
        drop(tiles);
        let mut builder = PatternBuilder::default();
        for (place, tile) in results.ok_or(SimulationError::Cancelled)?.into_iter().flatten() {
            *builder.tile_mut(place) = tile;
        }
        self.cells = builder.finish(&bounds.min.offset(left, top));
        Ok(1_u8.into())
    }

    fn read(&mut self, _: Option<&Pattern>) -> Result<Pattern> {
        Ok(self.cells.clone())
    }

    fn toggle(&mut self, change: &Pattern) -> Result<()> {
        let cells = self.cells.toggled(change);
        check_reach(&cells, &cells.bounds().map_or_else(Point::default, |bounds| bounds.min))?;
        self.reserve(cells.tile_count())?;
        self.cells = cells;
        Ok(())
    }

    fn survey(&mut self) -> Result<Survey> {
        Ok(Survey::of(&self.cells))
    }

    fn rasterise(&mut self, view: &View) -> Result<Picture> {
        Ok(self.cells.as_tree().rasterise(view).into())
    }
}
