//! Compiles a circuit to AVX2 machine code, so that any rule runs from registers as Life does.
//!
//! The code sums up and down first, from three plain loads, and then sideways within registers. It writes each
//! row over the one above it, so a block climbs a row with each generation and needs no second buffer.
#![expect(unsafe_code, reason = "calling generated code has no safe form; docs/performance.md has what it gains")]

mod assembler;
mod listing;
mod weave;

use super::{Layout, Line, RunOptions};
use crate::Rule;
use crate::rule::circuit::Effort;
use fearless_simd::x86::Avx2;
use memmap2::{Mmap, MmapMut};
use std::ops::Range;

/// The bytes that one turn of the loop takes in each plane.
fn step_bytes(layout: Layout) -> usize {
    if layout == Layout::Wide { 64 } else { 32 }
}

fn row_words(layout: Layout) -> usize {
    if layout == Layout::Wide { 8 } else { 1 }
}

/// The lines from one plane to the next: the most that a block has, and some for the loop to read beyond.
/// The number is odd, so that the planes do not compete for the same sets of the cache.
fn plane_lines(layout: Layout) -> usize {
    if layout == Layout::Wide { 515 } else { 9 }
}

/// From the first byte to work on, the byte to stop at, room for spills, and [`listing::CONSTANTS`].
type Generation = unsafe extern "sysv64" fn(*mut u64, *const u64, *mut Line, *const [u64; 4]);

struct Code {
    memory: Mmap,
    spill_lines: usize,
}

pub(in crate::engine) struct Native {
    avx2: Avx2,
    layout: Layout,
    planes: usize,
    keeps_empty: bool,
    /// One, or one for even and one for odd generations.
    phases: Vec<Code>,
}

#[derive(Default)]
pub(super) struct NativeScratch {
    planes: Vec<Line>,
    open: Vec<Line>,
    spills: Vec<Line>,
}

fearless_simd::kernel!(
    #[inline(always)]
    fn is_occupied(avx2: Avx2, rows: [u64; 4]) -> bool {
        let rows = bytemuck::cast(rows);
        std::arch::x86_64::_mm256_testz_si256(rows, rows) == 0
    }
);

impl Native {
    /// `None` if the rule has no circuit, or the system allows no generated code.
    pub(super) fn new(avx2: Avx2, rule: &Rule, layout: Layout, effort: Effort) -> Option<Self> {
        // A circuit shares what it computes along a row. Here that has to be a column.
        let turned = rule.transposed()?;
        let compile = |circuit| {
            let (bytes, spills) = assembler::assemble(&listing::of(circuit, layout), step_bytes(layout));
            let mut memory = MmapMut::map_anon(bytes.len()).ok()?;
            memory.copy_from_slice(&bytes);
            Some(Code { memory: memory.make_exec().ok()?, spill_lines: spills.div_ceil(2) })
        };
        let phases: Vec<Code> = turned.circuits_with(effort).iter().map(compile).collect::<Option<_>>()?;
        let (planes, keeps_empty) = (rule.planes(), rule.keeps_empty());
        (!phases.is_empty()).then_some(Self { avx2, layout, planes, keeps_empty, phases })
    }

    /// Inlined, so that its loops get the caller's instruction set.
    #[inline(always)]
    pub(super) fn run(&self, block: &mut [Line], run_options: &RunOptions, scratch: &mut NativeScratch) {
        // A square is small, so it pays for its sizes to be constants.
        match (self.layout, self.planes) {
            (Layout::Square, 1) => self.run_as(Layout::Square, 1, &mut block[..8], run_options, scratch),
            (layout, planes) => self.run_as(layout, planes, block, run_options, scratch),
        }
    }

    #[inline(always)]
    fn run_as(
        &self,
        layout: Layout,
        planes: usize,
        block: &mut [Line],
        run_options: &RunOptions,
        scratch: &mut NativeScratch,
    ) {
        let (lines, stride, row_words) = (block.len() / planes, plane_lines(layout), row_words(layout));
        scratch.planes.resize(planes * stride, Line::default());
        for (from, to) in block.chunks_exact(lines).zip(scratch.planes.chunks_exact_mut(stride)) {
            self.enter(layout, from, &mut to[..lines]);
        }
        if let Some(walls) = &run_options.walls {
            scratch.open.resize(lines, Line::default());
            self.enter(layout, walls.open, &mut scratch.open);
        }
        let (mut fresh, mut occupied) = (lines * 8 / row_words, self.occupied_rows(layout, planes, block));
        for generation in 0..run_options.generations {
            run_options.prefetch.inspect(|fetch| fetch(generation));
            fresh -= 2;
            occupied = occupied.start.saturating_sub(2)..occupied.end.min(fresh);
            if !occupied.is_empty() {
                let code = &self.phases[(generation + usize::from(run_options.odd)) & (self.phases.len() - 1)];
                self.advance(layout, code, occupied.start * row_words..occupied.end * row_words, scratch);
            }
            if let Some(walls) = &run_options.walls {
                let open = &bytemuck::cast_slice::<_, u64>(&scratch.open)[(generation + 1) * row_words..];
                for (plane, cells) in scratch.planes.chunks_exact_mut(stride).enumerate() {
                    let fill = if plane == 0 && walls.state == 1 { u64::MAX } else { 0 };
                    let words = bytemuck::cast_slice_mut::<_, u64>(cells).iter_mut();
                    words.zip(open).for_each(|(word, open)| *word = *word & open | fill & !open);
                }
            }
        }
        for (to, from) in block.chunks_exact_mut(lines).zip(scratch.planes.chunks_exact(stride)) {
            let to =
                &mut bytemuck::cast_slice_mut::<_, u64>(to)[run_options.generations * row_words..][..fresh * row_words];
            match layout {
                Layout::Wide => weave::unweave(self.avx2, &from[..fresh], bytemuck::cast_slice_mut(to)),
                Layout::Square => to.copy_from_slice(&bytemuck::cast_slice(from)[..fresh]),
            }
        }
    }

    #[inline(always)]
    fn enter(&self, layout: Layout, from: &[Line], to: &mut [Line]) {
        match layout {
            Layout::Wide => weave::weave(self.avx2, from, to),
            Layout::Square => to[..8].copy_from_slice(&from[..8]),
        }
    }

    /// Beyond them all is empty, and stays so until cells come near.
    #[inline(always)]
    fn occupied_rows(&self, layout: Layout, planes: usize, block: &[Line]) -> Range<usize> {
        let (lines, rows_a_line) = (block.len() / planes, 8 / row_words(layout));
        if !self.keeps_empty {
            return 0..lines * rows_a_line;
        }
        if layout == Layout::Square {
            // A bit for each four rows, found without a branch.
            let mut fours = 0_u16;
            for plane in bytemuck::cast_slice::<_, [[u64; 4]; 16]>(block) {
                for (four, rows) in plane.iter().enumerate() {
                    fours |= u16::from(is_occupied(self.avx2, *rows)) << four;
                }
            }
            return if fours == 0 {
                0..0
            } else {
                4 * fours.trailing_zeros() as usize..4 * (fours.ilog2() as usize + 1)
            };
        }
        let is_occupied = |&row: &usize| {
            (0..planes).any(|plane| block[plane * lines + row].0.iter().fold(0, |any, word| any | word) != 0)
        };
        let Some(first) = (0..lines).find(is_occupied) else { return 0..0 };
        first..(0..lines).rfind(is_occupied).unwrap_or(first) + 1
    }

    /// Computes these words of each plane.
    #[inline(always)]
    fn advance(&self, layout: Layout, code: &Code, words: Range<usize>, scratch: &mut NativeScratch) {
        if scratch.spills.len() < code.spill_lines {
            scratch.spills.resize(code.spill_lines, Line::default());
        }
        let (step, stride) = (step_bytes(layout) / 8, plane_lines(layout) * 8);
        let (start, end) = (words.start & !(step - 1), (words.end + step - 1) & !(step - 1));
        assert!(
            layout == self.layout
                && start < end
                && end + 2 * row_words(layout) <= stride
                && scratch.planes.len() * 8 == self.planes * stride
        );
        let first = scratch.planes.as_mut_ptr().cast::<u64>();
        // SAFETY: `self.avx2` proves that the instructions exist, and the memory holds a whole function of this
        // type. In each plane it touches the words from `start` to two rows past `end`, which the assertion
        // keeps within `scratch.planes`. Beyond that it uses only the spills that it asked for, and the constants.
        unsafe {
            let generation = std::mem::transmute::<*const u8, Generation>(code.memory.as_ptr());
            generation(first.add(start), first.add(end), scratch.spills.as_mut_ptr(), listing::CONSTANTS.as_ptr());
        }
    }
}
