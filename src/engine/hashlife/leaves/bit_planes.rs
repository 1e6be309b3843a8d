//! Leaves of 16x16 cells, stored as bit planes. Four groups of 2x2 leaves are advanced together in one 64x64 square of
//! the kernel. They disturb only each other's rims, which are discarded anyway.

use super::interface::{Id, LEAF, Leaves};
use crate::Rule;
use crate::engine::hashlife::arena::{Arena, hash_words};
use crate::engine::hints;
use crate::engine::kernel::{Kernel, Layout, Line, RunOptions, Scratch};
use crate::pattern::Tile;
use crate::rule::circuit::Effort;
use fearless_simd::{Level, Simd, dispatch, prelude::*, u16x16, u32x8};

/// One plane of a leaf.
type Rows = [u16; 16];
const WORDS: usize = size_of::<Rows>() / 8;

pub(super) struct BitPlaneLeaves {
    arena: Arena<u64>,
    kernel: Kernel,
    simd: Level,
    square: Vec<Line>,
    /// The words of the leaves that are being computed.
    new_leaves: Vec<u64>,
    scratch: Scratch,
}

impl BitPlaneLeaves {
    pub(super) fn new(rule: &Rule, simd: Level, max_bytes: usize) -> Self {
        Self {
            arena: Arena::of_words(WORDS * rule.planes(), max_bytes),
            kernel: Kernel::new(rule, Layout::Square, simd, Effort::Quick),
            simd,
            square: vec![Line::default(); 8 * rule.planes()],
            new_leaves: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    #[inline(always)]
    fn rows(&self, id: Id, plane: usize) -> Rows {
        bytemuck::cast(self.arena.value(id & !LEAF).as_chunks::<WORDS>().0[plane])
    }

    /// Returns the 16 rows of four leaves that are placed side by side.
    #[inline(always)]
    fn band<S: Simd>(&self, simd: S, leaves: [Id; 4], plane: usize) -> [Line; 2] {
        let [a, b, c, d] = leaves;
        let west =
            u16x16::load_array(simd, self.rows(a, plane)).interleave(u16x16::load_array(simd, self.rows(b, plane)));
        let east =
            u16x16::load_array(simd, self.rows(c, plane)).interleave(u16x16::load_array(simd, self.rows(d, plane)));
        let upper = west.0.bitcast::<u32x8<S>>().interleave(east.0.bitcast::<u32x8<S>>());
        let lower = west.1.bitcast::<u32x8<S>>().interleave(east.1.bitcast::<u32x8<S>>());
        bytemuck::cast([upper.0.to_array(), upper.1.to_array(), lower.0.to_array(), lower.1.to_array()])
    }

    #[inline(always)]
    fn advance_all<S: Simd>(
        &mut self,
        simd: S,
        planes: usize,
        squares: &[[Id; 4]],
        (generations, phase): (usize, usize),
        middles: &mut [Id],
    ) {
        self.new_leaves.resize(self.new_leaves.len().max(squares.len().next_multiple_of(4) * WORDS * planes), 0);
        for &leaf in squares.as_flattened() {
            hints::prefetch(self.arena.value(leaf & !LEAF).as_ptr());
        }
        for (group, squares) in squares.chunks(4).enumerate() {
            let run_options = RunOptions { prefetch: None, layout: Layout::Square, generations, phase, walls: None };
            self.advance_group(simd, squares, run_options, planes, 4 * group);
        }
        for words in self.new_leaves.chunks_exact(WORDS * planes).take(middles.len()) {
            self.arena.prefetch(hash_words(0, words));
        }
        for (middle, words) in middles.iter_mut().zip(self.new_leaves.chunks_exact(WORDS * planes)) {
            *middle = self.arena.index_of(simd, words).map_or(0, |index| LEAF | index);
        }
    }

    /// Computes the middles of up to four squares, and writes them to `new_leaves`, starting at leaf `first`.
    #[inline(always)]
    fn advance_group<S: Simd>(
        &mut self,
        simd: S,
        given: &[[Id; 4]],
        run_options: RunOptions,
        planes: usize,
        first: usize,
    ) {
        let mut squares = [[0; 4]; 4];
        for (square, given) in squares.iter_mut().zip(given) {
            *square = *given;
        }
        for plane in 0..planes {
            for band in 0..4 {
                let west = squares[band / 2 * 2];
                let east = squares[band / 2 * 2 + 1];
                let half = band % 2 * 2;
                let lines = self.band(simd, [west[half], west[half + 1], east[half], east[half + 1]], plane);
                self.square[8 * plane + 2 * band..][..2].copy_from_slice(&lines);
            }
        }
        if run_options.generations > 0 {
            self.kernel.run(simd, &mut self.square, run_options, &mut self.scratch);
        }
        let new_leaves = self.new_leaves.as_chunks_mut::<WORDS>().0;
        for (plane, lines) in self.square.as_chunks::<8>().0[..planes].iter().enumerate() {
            for pair in 0..2 {
                let [a, b, c, d]: [[u32; 8]; 4] = bytemuck::cast([lines[4 * pair + 1], lines[4 * pair + 2]]);
                let upper = (u32x8::load_array(simd, a) >> 8).deinterleave(u32x8::load_array(simd, b) >> 8);
                let lower = (u32x8::load_array(simd, c) >> 8).deinterleave(u32x8::load_array(simd, d) >> 8);
                for (side, (upper, lower)) in [(upper.0, lower.0), (upper.1, lower.1)].into_iter().enumerate() {
                    let rows = upper.bitcast::<u16x16<S>>().unzip_low(lower.bitcast::<u16x16<S>>());
                    new_leaves[(first + 2 * pair + side) * planes + plane] = bytemuck::cast(rows.to_array());
                }
            }
        }
    }
}

impl Leaves for BitPlaneLeaves {
    fn level(&self) -> u32 {
        4
    }

    fn add(&mut self, tile: &Tile, x: usize, y: usize) -> Id {
        self.new_leaves.clear();
        for plane in 0..self.square.len() / 8 {
            let rows: Rows = std::array::from_fn(|row| (tile.plane(plane)[y + row] >> x) as u16);
            self.new_leaves.extend(bytemuck::cast::<_, [u64; WORDS]>(rows));
        }
        dispatch!(self.simd, simd => self.arena.index_of(simd, &self.new_leaves)).map_or(0, |index| LEAF | index)
    }

    fn copy(&self, id: Id, tile: &mut Tile, x: usize, y: usize) {
        for (index, plane) in tile.planes.iter_mut().enumerate() {
            plane[y..].iter_mut().zip(self.rows(id, index)).for_each(|(row, cells)| *row |= u64::from(cells) << x);
        }
    }

    fn advance(&mut self, squares: &[[Id; 4]], generations: usize, phase: usize, middles: &mut [Id]) {
        // The usual case of one plane is faster with a constant size.
        dispatch!(self.simd, simd => match self.square.len() / 8 {
            1 => self.advance_all(simd, 1, squares, (generations, phase), middles),
            planes => self.advance_all(simd, planes, squares, (generations, phase), middles),
        });
    }

    fn population(&self, id: Id) -> u32 {
        let planes = self.arena.value(id & !LEAF).as_chunks::<WORDS>().0;
        (0..WORDS).map(|word| planes.iter().fold(0, |any, plane| any | plane[word]).count_ones()).sum()
    }

    fn bytes(&self) -> u64 {
        self.arena.bytes()
    }

    fn end(&self) -> usize {
        self.arena.end()
    }

    fn sweep(&mut self, marked: &[bool]) {
        self.arena.sweep(marked);
    }
}
