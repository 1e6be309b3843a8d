//! Advances one block of a bounded grid through a pass of several generations, together with a halo of the cells around
//! it.

use crate::Rule;
use crate::engine::bitmap::Bitmap;
use crate::engine::hints;
use crate::engine::kernel::{Kernel, Layout, Line, RangedScratch, RunOptions, Scratch, Walls, advance_ranged};
use crate::geometry::Area;
use crate::rule::Phase;
use fearless_simd::{Level, Simd};

/// The width of a block in 32-bit words. A line has 16 words, and one on each side is halo.
pub(super) const BLOCK_WORDS: usize = 14;
/// A plane of up to this many words stays in cache from one pass to the next.
const CACHED_WORDS: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    /// Whether the last pass or an edit changed the block. If not, both bitmaps hold the same cells for it.
    pub changed: bool,
    pub occupied: bool,
}

/// The division of a grid into blocks.
#[derive(Clone, Copy)]
pub(super) struct BlockGrid {
    pub inside: Area,
    pub width: i64,
    pub height: i64,
    pub columns: usize,
}

impl BlockGrid {
    pub(super) fn area(self, column: i64, row: i64) -> Area {
        Area::sized(column * self.width, row * self.height, self.width, self.height).intersection(self.inside)
    }

    pub(super) fn all(self) -> Area {
        self.inside.blocks(self.width, self.height)
    }

    pub(super) fn index(self, column: i64, row: i64) -> usize {
        row as usize * self.columns + column as usize
    }
}

/// Splits a bitmap into bands, one for each row of blocks. A band holds a slice of each plane.
pub(super) fn bands(cells: &mut Bitmap, block_grid: BlockGrid) -> Vec<Vec<&mut [u32]>> {
    let rows = cells.index(cells.left, 0)..cells.index(cells.left, block_grid.inside.bottom);
    let mut bands: Vec<Vec<&mut [u32]>> = (0..block_grid.all().bottom).map(|_| Vec::new()).collect();
    for plane in &mut cells.planes {
        let parts = plane[rows.clone()].chunks_mut(cells.stride * block_grid.height as usize);
        for (band, part) in bands.iter_mut().zip(parts) {
            band.push(part);
        }
    }
    bands
}

/// Working memory for one thread.
#[derive(Default)]
pub(super) struct BlockBuffers {
    block: Vec<Line>,
    open: Vec<Line>,
    scratch: Scratch,
    ranged: RangedScratch,
}

/// What all blocks share during one pass.
pub(super) struct BlockPass<'a> {
    pub front: &'a Bitmap,
    pub rule: &'a Rule,
    pub kernel: Option<&'a Kernel>,
    pub block_grid: BlockGrid,
    pub wall: Option<u8>,
    pub generations: usize,
    /// The phase of the grid's top-left cell when the pass starts.
    pub phase: Phase,
}

impl BlockPass<'_> {
    /// Reads one block from the front bitmap, advances it, and writes it to its band of the back bitmap.
    #[inline(always)]
    pub(super) fn block<S: Simd>(
        &self,
        simd: S,
        area: Area,
        band: &mut [&mut [u32]],
        buffers: &mut BlockBuffers,
    ) -> Block {
        let inside = self.block_grid.inside;
        let Some(kernel) = self.kernel else {
            return self.ranged_block(simd.level(), area, band, &mut buffers.ranged);
        };
        let seen = area.grown(self.generations as i64);
        let rows = seen.height() as usize;
        let BlockBuffers { block, open, scratch, .. } = buffers;
        block.resize(rows * band.len(), Line::default());
        for (plane, lines) in block.chunks_exact_mut(rows).enumerate() {
            for (y, line) in (seen.top..).zip(lines) {
                line.0.copy_from_slice(self.front.row(plane, area.left - 32, y, 16));
            }
        }
        let mask = Line(std::array::from_fn(|word| inside.column_mask(area.left + 32 * (word as i64 - 1)) as u32));
        let walls = self.wall.filter(|_| seen.intersection(inside) != seen).map(|state| {
            open.clear();
            open.extend((seen.top..seen.bottom).map(|y| if inside.contains(0, y) { mask } else { Line::default() }));
            Walls { open, state }
        });
        // The rows of a block are too far apart for the hardware prefetcher. So prefetch the memory that this block
        // will be stored to, and the memory that the next block will load.
        let fetch = |generation: usize| {
            let share = rows.div_ceil(self.generations);
            for (front, back) in self.front.planes.iter().zip(&*band) {
                for row in generation * share..rows.min((generation + 1) * share) {
                    let end = self.front.index(area.right, self.front.top + row as i64);
                    hints::prefetch_far(back.as_ptr().wrapping_add(end));
                    hints::prefetch_far(
                        front.as_ptr().wrapping_add(end + self.front.index(self.front.left, seen.top) + BLOCK_WORDS),
                    );
                }
            }
        };
        let prefetch = (self.front.planes[0].len() > CACHED_WORDS).then_some(&fetch as _);
        let corner_phase = self.rule.period().cell_phase_beside(self.phase.cell, (area.left - 32, seen.top));
        let generations = self.generations;
        let phase = self.phase.time;
        let run_options = RunOptions { layout: Layout::Wide, generations, phase, corner_phase, walls, prefetch };
        kernel.run(simd, block, run_options, scratch);
        self.store(area, band, &mask.0[1..=BLOCK_WORDS], |plane, y| {
            &block[plane * rows + (y - seen.top) as usize].0[1..=BLOCK_WORDS]
        })
    }

    #[inline(always)]
    fn ranged_block(&self, level: Level, area: Area, band: &mut [&mut [u32]], scratch: &mut RangedScratch) -> Block {
        let reach = self.rule.reach();
        let whole_words = |area: Area| Area { left: area.left & !31, right: (area.right + 31) & !31, ..area };
        let area = whole_words(area);
        let reached = if self.rule.keeps_empty() {
            self.front.occupied_words(whole_words(area.grown(reach))).map(|cells| cells.grown(reach))
        } else {
            Some(area)
        };
        let mut next = Bitmap::new(area, band.len());
        if let Some(reached_part) = reached
            .map(|reached| whole_words(reached).intersection(area))
            .filter(|reached_part| !reached_part.is_empty())
        {
            next.copy_from(advance_ranged(self.rule, level, self.front, reached_part, self.phase, scratch));
        }
        let mask = |word: i64| self.block_grid.inside.column_mask(area.left + 32 * word) as u32;
        let mask: Vec<u32> = (0..next.stride as i64).map(mask).collect();
        self.store(area, band, &mask, |plane, y| next.row(plane, area.left, y, next.stride))
    }

    #[inline(always)]
    fn store<'a>(
        &self,
        area: Area,
        band: &mut [&mut [u32]],
        mask: &[u32],
        row: impl Fn(usize, i64) -> &'a [u32],
    ) -> Block {
        let mut changed = 0;
        let mut occupied = 0;
        for (plane, words) in band.iter_mut().enumerate() {
            for y in area.top..area.bottom {
                let old = self.front.row(plane, area.left, y, mask.len());
                let new = &row(plane, y)[..mask.len()];
                let stored = &mut words[self.front.index(area.left, y - area.top + self.front.top)..][..mask.len()];
                stored.copy_from_slice(new);
                // Once the block is known to be both changed and occupied, the remaining rows need no comparison.
                if changed == 0 || occupied == 0 {
                    for word in 0..mask.len() {
                        changed |= (old[word] ^ new[word]) & mask[word];
                        occupied |= new[word] & mask[word];
                    }
                }
            }
        }
        Block { changed: changed != 0, occupied: occupied != 0 }
    }
}
