//! Leaves of 16x16 cells, stored as bit planes. Four groups of 2x2 leaves are advanced together in one 64x64 square of
//! the kernel. They disturb only each other's rims, which are discarded anyway.

use super::interface::{Id, LEAF, LeafFormat, LeafScratch, LeafStep};
use crate::Rule;
use crate::engine::hashlife::arena::{Arena, hash_words};
use crate::engine::hints;
use crate::engine::kernel::{Kernel, Layout, Line, RunOptions};
use crate::pattern::Tile;
use crate::rule::circuit::Effort;
use fearless_simd::{Level, Simd, dispatch, prelude::*, u16x16, u32x8};

/// One plane of a leaf.
type Rows = [u16; 16];
const WORDS: usize = size_of::<Rows>() / 8;

pub(super) struct BitPlaneLeaves {
    planes: usize,
    kernel: Kernel,
    simd: Level,
}

impl BitPlaneLeaves {
    pub(super) fn new(rule: &Rule, simd: Level) -> Self {
        Self { planes: rule.planes(), kernel: Kernel::new(rule, Layout::Square, simd, Effort::Quick), simd }
    }
}

/// Everything that advancing a batch of squares needs. The number of planes is a constant in the usual case.
struct LeafBatch<'a, S: Simd> {
    simd: S,
    planes: usize,
    kernel: &'a Kernel,
    arena: &'a Arena<u64>,
    scratch: &'a mut LeafScratch,
}

impl<S: Simd> LeafBatch<'_, S> {
    #[inline(always)]
    fn rows(&self, id: Id, plane: usize) -> u16x16<S> {
        let words = self.arena.value_of_width(id & !LEAF, WORDS * self.planes).as_chunks::<WORDS>().0[plane];
        u16x16::load_array(self.simd, bytemuck::cast(words))
    }

    /// Returns the 16 rows of four leaves that are placed side by side.
    #[inline(always)]
    fn band(&self, leaves: [Id; 4], plane: usize) -> [Line; 2] {
        let [a, b, c, d] = leaves;
        let west = self.rows(a, plane).interleave(self.rows(b, plane));
        let east = self.rows(c, plane).interleave(self.rows(d, plane));
        let upper = west.0.bitcast::<u32x8<S>>().interleave(east.0.bitcast::<u32x8<S>>());
        let lower = west.1.bitcast::<u32x8<S>>().interleave(east.1.bitcast::<u32x8<S>>());
        bytemuck::cast([upper.0.to_array(), upper.1.to_array(), lower.0.to_array(), lower.1.to_array()])
    }

    #[inline(always)]
    fn advance_all(mut self, squares: &[[Id; 4]], step: LeafStep, middles: &mut [Id]) {
        let width = WORDS * self.planes;
        let words = &mut self.scratch.words;
        words.resize(words.len().max(squares.len().next_multiple_of(4) * width), 0);
        self.scratch.square.resize(8 * self.planes, Line::default());
        for &leaf in squares.as_flattened() {
            hints::prefetch(self.arena.value_of_width(leaf & !LEAF, width).as_ptr());
        }
        for (group, squares) in squares.chunks(4).enumerate() {
            self.advance_group(squares, step, 4 * group);
        }
        let LeafScratch { reserve, words, .. } = self.scratch;
        for words in words.chunks_exact(width).take(middles.len()) {
            self.arena.prefetch(hash_words(words));
        }
        for (middle, words) in middles.iter_mut().zip(words.chunks_exact(width)) {
            *middle = self.arena.index_of(self.simd, reserve, words).map_or(0, |index| LEAF | index);
        }
    }

    /// Computes the middles of up to four squares, and writes them to the scratch's words, starting at leaf `first`.
    #[inline(always)]
    fn advance_group(&mut self, given: &[[Id; 4]], LeafStep { generations, phase }: LeafStep, first: usize) {
        let simd = self.simd;
        let planes = self.planes;
        let mut squares = [[0; 4]; 4];
        for (square, given) in squares.iter_mut().zip(given) {
            *square = *given;
        }
        for plane in 0..planes {
            for band in 0..4 {
                let west = squares[band / 2 * 2];
                let east = squares[band / 2 * 2 + 1];
                let half = band % 2 * 2;
                let lines = self.band([west[half], west[half + 1], east[half], east[half + 1]], plane);
                self.scratch.square[8 * plane + 2 * band..][..2].copy_from_slice(&lines);
            }
        }
        let LeafScratch { words, square, kernel: kernel_scratch, .. } = self.scratch;
        if generations > 0 {
            // The root is placed so that the corner of every leaf has phase 0.
            let run_options =
                RunOptions { prefetch: None, layout: Layout::Square, generations, phase, corner_phase: 0, walls: None };
            self.kernel.run(simd, square, run_options, kernel_scratch);
        }
        let new_leaves = words.as_chunks_mut::<WORDS>().0;
        for (plane, lines) in square.as_chunks::<8>().0[..planes].iter().enumerate() {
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

impl LeafFormat for BitPlaneLeaves {
    fn level(&self) -> u32 {
        4
    }

    fn words(&self) -> usize {
        WORDS * self.planes
    }

    fn add(&self, arena: &Arena<u64>, scratch: &mut LeafScratch, tile: &Tile, x: usize, y: usize) -> Id {
        let LeafScratch { reserve, words, .. } = scratch;
        words.clear();
        for plane in 0..self.planes {
            let tile_rows = &tile.plane(plane)[y..y + 16];
            let rows: Rows = std::array::from_fn(|row| (tile_rows[row] >> x) as u16);
            words.extend(bytemuck::cast::<_, [u64; WORDS]>(rows));
        }
        arena.add(reserve, words).map_or(0, |index| LEAF | index)
    }

    fn copy(&self, words: &[u64], tile: &mut Tile, x: usize, y: usize) {
        for (plane, &words) in tile.planes.iter_mut().zip(words.as_chunks::<WORDS>().0) {
            for (row, cells) in plane[y..].iter_mut().zip(bytemuck::cast::<_, Rows>(words)) {
                *row |= u64::from(cells) << x;
            }
        }
    }

    fn advance(
        &self,
        arena: &Arena<u64>,
        scratch: &mut LeafScratch,
        squares: &[[Id; 4]],
        step: LeafStep,
        middles: &mut [Id],
    ) {
        let kernel = &self.kernel;
        dispatch!(self.simd, simd => match self.planes {
            1 => LeafBatch { simd, planes: 1, kernel, arena, scratch }.advance_all(squares, step, middles),
            planes => LeafBatch { simd, planes, kernel, arena, scratch }.advance_all(squares, step, middles),
        });
    }

    fn population(&self, words: &[u64]) -> u32 {
        let planes = words.as_chunks::<WORDS>().0;
        (0..WORDS).map(|word| planes.iter().fold(0, |any, plane| any | plane[word]).count_ones()).sum()
    }
}
