//! Advances patches by a few generations. Each patch is computed in a square that includes a rim of cells from its
//! neighbours.

use super::patches::{Id, OWN, Patches, RIM, Rows, SIDE};
use super::strip::Strip;
use crate::engine::kernel::{Kernel, Layout, Line, RunOptions, Scratch, Walls};
use crate::rule::Phase;
use fearless_simd::{Simd, prelude::*, u64x8};

/// Working memory for one thread.
#[derive(Default)]
pub(super) struct PatchBuffers {
    square: Vec<Line>,
    scratch: Scratch,
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, line: &Line) -> u64x8<S> {
    u64x8::load_array(simd, bytemuck::cast(*line))
}

/// Returns a bit for each of the 3x3 patches that these cells of the middle patch can reach in one pass.
#[inline(always)]
pub(super) fn seen_from<S: Simd>(cells: [u64x8<S>; 6]) -> u16 {
    let all = cells[0] | cells[1] | cells[2] | cells[3] | cells[4] | cells[5];
    let mut directions = 0;
    for (row, band) in [cells[0], all, cells[5]].into_iter().enumerate() {
        let columns = band.to_array().into_iter().fold(0, |any, row| any | row);
        let sides =
            u16::from(columns & 0xff << RIM != 0) | u16::from(columns != 0) << 1 | u16::from(columns >> SIDE != 0) << 2;
        directions |= sides << (3 * row);
    }
    directions
}

/// What all patches share during one pass.
pub(super) struct PatchPass<'a> {
    pub patches: &'a Patches,
    pub kernel: &'a Kernel,
    pub strip: Option<Strip>,
    pub generations: usize,
    /// The phase of the anchor. The sides of patches and rims are even, so every square begins with that phase too.
    pub phase: Phase,
}

impl PatchPass<'_> {
    #[inline(always)]
    pub(super) fn advance_patches<S: Simd>(
        &self,
        simd: S,
        ids: &[Id],
        results: &mut [Rows],
        to_wake: &mut [u16],
        buffers: &mut PatchBuffers,
    ) {
        let planes = self.patches.cells(0).len();
        buffers.square.resize(8 * planes, Line::default());
        for ((&id, results), to_wake) in ids.iter().zip(results.chunks_exact_mut(planes)).zip(to_wake) {
            // The usual case of one plane is faster with a constant size.
            *to_wake = match planes {
                1 => self.visit(simd, id, &mut results[..1], buffers),
                _ => self.visit(simd, id, results, buffers),
            };
        }
    }

    /// Advances one patch into `results`, and returns a bit for each neighbour that must wake.
    #[inline(always)]
    fn visit<S: Simd>(
        &self,
        simd: S,
        id: Id,
        results: &mut [Rows],
        PatchBuffers { square, scratch }: &mut PatchBuffers,
    ) -> u16 {
        let patch = self.patches.patch(id);
        let square = &mut square[..8 * results.len()];
        for (plane, square) in square.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let mut around = [&self.patches.cells(0)[0]; 9];
            for (cells, &neighbour) in around.iter_mut().zip(&patch.around) {
                *cells = &self.patches.cells(neighbour)[plane];
            }
            for (line, (row, source)) in
                square.iter_mut().zip([(0, 5), (3, 0), (3, 1), (3, 2), (3, 3), (3, 4), (3, 5), (6, 0)])
            {
                let west = load(simd, &around[row][source]) >> SIDE as u32;
                let east = load(simd, &around[row + 2][source]) << SIDE as u32;
                *line = bytemuck::cast((west | load(simd, &around[row + 1][source]) | east).to_array());
            }
        }
        let mut run = RunOptions {
            prefetch: None,
            layout: Layout::Square,
            generations: self.generations,
            phase: self.phase.time,
            corner_phase: self.phase.cell,
            walls: None,
        };
        if let Some(strip) = self.strip.filter(|strip| strip.borders(patch.position)) {
            let open: [Line; 8] = bytemuck::cast(strip.open(patch.position));
            strip.wrap_into(self.patches, patch.position, bytemuck::cast_slice_mut(square));
            run.walls = strip.0.wall().map(|state| Walls { open: &open, state });
            self.kernel.run(simd, square, run, scratch);
            for (line, open) in square.iter_mut().zip(open.iter().cycle()) {
                line.0.iter_mut().zip(open.0).for_each(|(word, open)| *word &= open);
            }
        } else {
            self.kernel.run(simd, square, run, scratch);
        }
        let mut changed = [u64x8::splat(simd, 0); 6];
        for ((square, result), old) in square.as_chunks::<8>().0.iter().zip(results).zip(self.patches.cells(id)) {
            for line in 0..6 {
                let new = load(simd, &square[line + 1]) & OWN;
                changed[line] |= new ^ load(simd, &old[line]);
                result[line] = bytemuck::cast(new.to_array());
            }
        }
        seen_from(changed)
    }
}
