//! Leaves of 4x4 cells with a byte for each cell, for rule tables. The table's decision diagram is walked for every
//! cell.

use super::interface::{Id, LEAF, LeafFormat, LeafScratch, LeafStep};
use crate::Rule;
use crate::engine::hashlife::arena::{Arena, baseline_simd};
use crate::engine::kernel::SPREAD;
use crate::geometry::set_bits;
use crate::pattern::Tile;
use crate::rule::diagram::Diagram;

type Rows = [[u8; 4]; 4];
const WORDS: usize = size_of::<Rows>() / 8;
/// The 8x8 cells of four leaves, row by row.
type Square = [u8; 64];

pub(super) struct ByteLeaves {
    rule: Rule,
}

impl ByteLeaves {
    pub(super) fn new(rule: &Rule) -> Self {
        Self { rule: rule.clone() }
    }
}

#[inline(always)]
fn rows(words: &[u64]) -> Rows {
    bytemuck::cast([words[0], words[1]])
}

#[inline(always)]
fn id_of(arena: &Arena<u64>, scratch: &mut LeafScratch, rows: Rows) -> Id {
    let words: [u64; WORDS] = bytemuck::cast(rows);
    let index = arena.index_of(baseline_simd(), &mut scratch.reserve, &words);
    index.map_or(0, |index| LEAF | index)
}

/// Returns the next states of the `SIDE` by `SIDE` cells in the middle. All cells walk the diagram together, one level
/// at a time, so that the processor can overlap their loads.
#[inline(always)]
fn step<const SIDE: usize>(diagram: &Diagram, square: &Square) -> Square {
    let rim = (8 - SIDE) / 2;
    let mut nodes = [[diagram.root; SIDE]; SIDE];
    for &(dx, dy) in &diagram.offsets {
        let seen = &square[((rim as i64 + dy) * 8 + rim as i64 + dx) as usize..][..8 * (SIDE - 1) + SIDE];
        for (y, nodes) in nodes.iter_mut().enumerate() {
            for (x, node) in nodes.iter_mut().enumerate() {
                *node = diagram.entries[*node as usize + usize::from(seen[8 * y + x])];
            }
        }
    }
    let mut next = [0; 64];
    for (y, states) in nodes.iter().enumerate() {
        states.iter().enumerate().for_each(|(x, &state)| next[8 * (rim + y) + rim + x] = state as u8);
    }
    next
}

impl LeafFormat for ByteLeaves {
    fn level(&self) -> u32 {
        2
    }

    fn words(&self) -> usize {
        WORDS
    }

    fn add(&self, arena: &Arena<u64>, scratch: &mut LeafScratch, tile: &Tile, x: usize, y: usize) -> Id {
        let mut rows = [0_u32; 4];
        for (bit, plane) in tile.planes.iter().enumerate() {
            for (row, cells) in rows.iter_mut().zip(&plane[y..]) {
                *row |= (SPREAD[(cells >> x) as usize % 16] as u32) << bit;
            }
        }
        id_of(arena, scratch, rows.map(u32::to_le_bytes))
    }

    fn copy(&self, words: &[u64], tile: &mut Tile, x: usize, y: usize) {
        for (cell, &state) in rows(words).as_flattened().iter().enumerate() {
            set_bits(state.into()).for_each(|plane| tile.planes[plane][y + cell / 4] |= 1 << (x + cell % 4));
        }
    }

    fn advance(
        &self,
        arena: &Arena<u64>,
        scratch: &mut LeafScratch,
        squares: &[[Id; 4]],
        leaf_step: LeafStep,
        middles: &mut [Id],
    ) {
        for (leaves, middle) in squares.iter().zip(middles) {
            let Some(diagram) = self.rule.diagram() else { unreachable!("only a diagram has these leaves") };
            let leaves = leaves.map(|leaf| rows(arena.value_of_width(leaf & !LEAF, WORDS)));
            let halves: [[u8; 4]; 16] = std::array::from_fn(|half| leaves[half / 8 * 2 + half % 2][half / 2 % 4]);
            let square: Square = bytemuck::cast(halves);
            let square = match leaf_step.generations {
                0 => square,
                1 => step::<4>(diagram, &square),
                _ => step::<4>(diagram, &step::<6>(diagram, &square)),
            };
            *middle =
                id_of(arena, scratch, std::array::from_fn(|y| std::array::from_fn(|x| square[8 * (y + 2) + x + 2])));
        }
    }

    fn population(&self, words: &[u64]) -> u32 {
        rows(words).as_flattened().iter().map(|&state| u32::from(state != 0)).sum()
    }
}
