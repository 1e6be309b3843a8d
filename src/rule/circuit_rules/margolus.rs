//! Margolus rules, which replace each 2x2 block of cells by a table. The blocks move diagonally by one cell in every
//! generation.

use super::family::{CircuitFamily, CircuitRule, StateAt};
use super::wires::CellWires;
use crate::geometry::Point;
use crate::rule::circuit::{Logic, Wire};
use crate::rule::definition::Definition;
use crate::rule::error::{SpellingError, number};
use crate::rule::look::{Colouring, Lattice, Look};
use crate::rule::period::{Period, Phase};
use std::sync::Arc;

const WALL: u8 = 2;
const FULL_BLOCK: u8 = 15;

/// The block that each block becomes. The top-left, top-right, bottom-left and bottom-right cells count 1, 2, 4 and 8.
type Table = [u8; 16];

#[derive(Clone, Debug)]
struct Margolus {
    table: Table,
    /// Whether there is a third state. A block that contains it does not change.
    has_walls: bool,
    /// Whether the blocks of an even generation begin in odd columns, and whether they begin in odd rows.
    origin: [bool; 2],
    is_inverse: bool,
}

/// Reads LifeViewer's `M0,8,4,…` or MCell's `MS,D0;8;4;…`.
pub(super) fn parse(text: &str) -> Option<Result<Definition, SpellingError<'_>>> {
    let is_list = |rest: &&str| rest.starts_with(|c: char| c.is_ascii_digit()) && rest.contains(',');
    let list = text.strip_prefix("ms,d").or(text.strip_prefix('m').filter(is_list))?;
    let read = || {
        let numbers = list.strip_suffix("walls").unwrap_or(list);
        let blocks = numbers.split([',', ';']).map(|part| Ok(number(part, "a block", 0, FULL_BLOCK.into())? as u8));
        let table = Table::try_from(blocks.collect::<Result<Vec<u8>, _>>()?).map_err(|blocks| {
            SpellingError::new(numbers, format!("a Margolus rule needs 16 numbers, not {}", blocks.len()))
        })?;
        let rule = Margolus { table, has_walls: numbers != list, origin: [false; 2], is_inverse: false };
        Ok(Definition::Circuit(CircuitRule::new(rule)))
    };
    Some(read())
}

impl Margolus {
    /// Returns the table for the stored cells in one phase in time, and the `origin` of its blocks.
    fn step(&self, phase: usize) -> (Table, [bool; 2]) {
        // The inverse undoes the step that led to this generation.
        let is_odd = (phase == 1) != self.is_inverse;
        let forwards: Table = std::array::from_fn(|block| match (self.has_blinking_background(), is_odd) {
            (false, _) => self.table[block],
            (true, false) => self.table[block] ^ FULL_BLOCK,
            (true, true) => self.table[block ^ usize::from(FULL_BLOCK)],
        });
        let mut table = forwards;
        if self.is_inverse {
            for (block, &next) in (0..).zip(&forwards) {
                table[usize::from(next)] = block;
            }
        }
        (table, self.origin.map(|begins_odd| begins_odd != is_odd))
    }
}

/// Returns the place in its block, from 0 to 3, of a cell with this phase in space.
fn place_in_block(cell_phase: usize, origin: [bool; 2]) -> usize {
    cell_phase ^ usize::from(origin[0]) ^ usize::from(origin[1]) << 1
}

impl CircuitFamily for Margolus {
    fn states(&self) -> u16 {
        if self.has_walls { 3 } else { 2 }
    }

    fn spelling(&self) -> String {
        let suffix = if self.has_walls { "Walls" } else { "" };
        format!("M{}{suffix}", self.table.map(|block| block.to_string()).join(","))
    }

    fn look(&self) -> Look {
        let names = ["dead", "alive", "wall"].map(String::from)[..self.states().into()].to_vec();
        let colouring =
            if self.has_walls { Colouring::own(&[0x0f_11_18, 0xe8_c1_70, 0x8a_93_a6]) } else { Colouring::Fading };
        let alive = (0..self.states()).map(|state| state == 1).collect();
        Look { lattice: Lattice::Square, colouring, icons: Default::default(), names, alive }
    }

    fn next_state(&self, phase: Phase, state_at: StateAt) -> u8 {
        let (table, origin) = self.step(phase.time);
        let own = place_in_block(phase.cell, origin) as i64;
        let states = [0, 1, 2, 3].map(|place| state_at(place % 2 - own % 2, place / 2 - own / 2));
        if states.contains(&WALL) {
            return state_at(0, 0);
        }
        let block: usize = (0..4).map(|place| usize::from(states[place]) << place).sum();
        table[block] >> own & 1
    }

    fn outputs(&self, cells: &mut CellWires, phase: usize) -> Vec<Wire> {
        let (table, origin) = self.step(phase);
        let alive = cells.planes.wires[0];
        let variables = [&[alive], &cells.block_partners(alive, origin)[..], &cells.phase].concat();
        let next = cells.lookup(&variables, &|values| {
            let own = place_in_block(values >> 4, origin);
            let block: usize = (0..4).map(|partner| (values >> partner & 1) << (own ^ partner)).sum();
            Some(table[block] >> own & 1 == 1)
        });
        if !self.has_walls {
            return vec![next];
        }
        let wall = cells.planes.wires[1];
        let walls = [&[wall], &cells.block_partners(wall, origin)[..]].concat();
        let is_locked = cells.builder.reduce(Logic::Or, &walls);
        vec![cells.builder.logic(Logic::Select, &[is_locked, alive, next]), wall]
    }

    fn cause(&self, state: u8, _: Option<i32>) -> String {
        if state == WALL { ", which never changes" } else { ", by the table for its 2x2 block" }.into()
    }

    fn period(&self) -> Period {
        Period::BLOCKS
    }

    fn starting_at(&self, corner: &Point) -> Option<Arc<dyn CircuitFamily>> {
        Some(Arc::new(Self { origin: [corner.x.bit(0), corner.y.bit(0)], ..self.clone() }))
    }

    fn block_corner(&self, cell: Point) -> Point {
        cell.offset(-i64::from(cell.x.bit(0) != self.origin[0]), -i64::from(cell.y.bit(0) != self.origin[1]))
    }

    fn has_blinking_background(&self) -> bool {
        self.table[0] == FULL_BLOCK && self.table[usize::from(FULL_BLOCK)] == 0 && !self.has_walls
    }

    fn inverse(&self) -> Option<Arc<dyn CircuitFamily>> {
        let is_permutation = (0..=FULL_BLOCK).all(|block| self.table.contains(&block));
        is_permutation.then(|| Arc::new(Self { is_inverse: !self.is_inverse, ..self.clone() }) as _)
    }
}
