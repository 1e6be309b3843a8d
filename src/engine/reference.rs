//! The `reference` engine. It stores a byte for each cell, and applies the rule's definition to one cell at a time.

use super::error::{EngineError, EngineResult};
use super::interface::{Engine, Picture, Step, Survey};
use super::options::{Options, grid_name, total_bytes};
use crate::pattern::{PatternBuilder, raster::View, walk::Quadtree};
use crate::rule::Phase;
use crate::topology::Topology;
use crate::{Pattern, Rule};
use num_bigint::BigUint;

/// The memory reserved for each cell. It covers the current generation, the next one and a copy.
const BYTES_PER_CELL: u64 = 3;

pub(super) struct Reference {
    rule: Rule,
    grid: Topology,
    cells: Vec<u8>,
}

impl Reference {
    pub(super) fn new(rule: &Rule, options: &Options) -> EngineResult<Self> {
        let grid = rule.topology();
        options.reserve(grid_name(grid), total_bytes(grid.cell_count(), BYTES_PER_CELL))?;
        Ok(Self { rule: rule.clone(), grid, cells: vec![0; grid.cell_count() as usize] })
    }

    fn index(&self, x: i64, y: i64) -> usize {
        (y * i64::from(self.grid.width) + x) as usize
    }

    fn state(&self, x: i64, y: i64) -> u8 {
        match self.grid.source(x, y) {
            Some((x, y)) => self.cells[self.index(x, y)],
            None => self.grid.wall().unwrap_or(0),
        }
    }
}

impl Engine for Reference {
    fn bytes(&self) -> u64 {
        self.grid.cell_count() * BYTES_PER_CELL
    }

    fn device(&self) -> String {
        "CPU, one cell at a time".into()
    }

    fn step(&mut self, step: Step) -> EngineResult<BigUint> {
        let mut next = Vec::with_capacity(self.cells.len());
        let period = self.rule.period();
        let corner_phase = period.cell_phase(&self.grid.corner());
        for (x, y) in self.grid.area().points() {
            if step.cancel.is_cancelled() {
                return Err(EngineError::Cancelled);
            }
            let phase = Phase { time: step.phase, cell: period.cell_phase_beside(corner_phase, (x, y)) };
            next.push(self.rule.defined_state(phase, |dx, dy| self.state(x + dx, y + dy)));
        }
        self.cells = next;
        Ok(1_u8.into())
    }

    fn read(&mut self, _: Option<&Pattern>) -> EngineResult<Pattern> {
        let mut builder = PatternBuilder::default();
        for ((x, y), &state) in self.grid.area().points().zip(&self.cells).filter(|(_, state)| **state != 0) {
            builder.set(x, y, state);
        }
        Ok(builder.finish(&self.grid.corner()))
    }

    fn toggle(&mut self, change: &Pattern) -> EngineResult<()> {
        change.for_each_tile(&self.grid.corner(), |column, row, tile| {
            for (x, y, state) in tile.cells() {
                let index = self.index(column * 64 + x as i64, row * 64 + y as i64);
                self.cells[index] ^= state;
            }
        });
        Ok(())
    }

    fn survey(&mut self) -> EngineResult<Survey> {
        Ok(Survey::of(&self.read(None)?))
    }

    fn rasterise(&mut self, view: &View) -> EngineResult<Picture> {
        Ok(self.read(None)?.as_tree().rasterise(view).into())
    }
}
