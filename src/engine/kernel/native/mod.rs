//! A just-in-time compiler from a rule's circuit to machine code, so that any rule runs from registers as Life does.
//!
//! Compiling has four stages. [`validate`] checks that the circuit reads only a cell's eight neighbours. [`listing`]
//! turns it into vector instructions on values that are each assigned once. [`allocator`] puts those values in
//! registers. An encoder then writes the bytes of a loop around the instructions, and [`code::Code`] makes them
//! executable and calls them. [`NativeKernel`] copies a block into the layout of [`planes`], and calls the code once
//! for each generation.
//!
//! The first three stages serve every processor, and learn what they need about it from an
//! [`architecture::Architecture`]. A back end has the encoder, and a [`Processor`] that says which instructions may be
//! used and that rearranges the rows of a block.
//!
//! The code first adds up each column, from three plain loads, and then adds sideways within registers. It writes each
//! row over the one above it, so a block moves up by one row in each generation and needs no second buffer.

#[cfg(target_arch = "aarch64")]
mod aarch64;
mod allocator;
mod architecture;
mod code;
mod error;
mod executable;
mod listing;
mod planes;
#[cfg(test)]
mod tests;
mod validate;
#[cfg(target_arch = "x86_64")]
mod x86_64;

#[cfg(target_arch = "aarch64")]
pub(super) use aarch64::Processor;
#[cfg(target_arch = "aarch64")]
use aarch64::{Function, encode};
#[cfg(target_arch = "x86_64")]
pub(super) use x86_64::Processor;
#[cfg(target_arch = "x86_64")]
use x86_64::{Function, encode};

use super::block::{Layout, Line, RunOptions, next_phase};
use crate::Rule;
use crate::rule::circuit::{Circuit, Effort};
use code::Code;
use error::CompileError;
use planes::{plane_lines, row_words};
use std::ops::Range;

/// A rule that has been compiled to machine code for blocks of one layout.
pub(in crate::engine) struct NativeKernel {
    processor: Processor,
    layout: Layout,
    planes: usize,
    keeps_empty: bool,
    /// The function for each phase in time.
    phases: Vec<Code>,
}

/// Working memory for one thread.
#[derive(Default)]
pub(super) struct NativeScratch {
    planes: Vec<Line>,
    /// The mask of the cells that are not walls, laid out like one of the planes.
    open: Vec<Line>,
    spills: Vec<Line>,
}

impl NativeKernel {
    pub(super) fn new(processor: Processor, rule: &Rule, layout: Layout, effort: Effort) -> Result<Self, CompileError> {
        // A circuit shares the sums along a row between outputs. This code shares the sums down a column instead, so
        // it is compiled from the transposed rule.
        let transposed = rule.transposed().ok_or(CompileError::NoCircuit)?;
        let has_every_gate = processor.architecture().has_every_gate();
        let circuits = transposed.circuits_with(if has_every_gate { effort } else { effort.for_two_inputs() });
        if circuits.is_empty() {
            return Err(CompileError::NoCircuit);
        }
        let phase_planes = rule.period().phase_planes();
        let planes = rule.planes() + phase_planes;
        let compile =
            |circuit: &Circuit| Code::compile(processor, &circuit.keeping_phase(phase_planes), planes, layout);
        let phases = circuits.iter().map(compile);
        Ok(Self {
            processor,
            layout,
            planes,
            keeps_empty: rule.keeps_empty(),
            phases: phases.collect::<Result<_, _>>()?,
        })
    }

    /// Advances a block. This is inlined so that its loops are compiled for the caller's instruction set.
    #[inline(always)]
    pub(super) fn run(&self, block: &mut [Line], options: &RunOptions, scratch: &mut NativeScratch) {
        // A square is so small that it runs faster when its sizes are constants.
        match (self.layout, self.planes) {
            (Layout::Square, 1) => self.run_as(Layout::Square, 1, &mut block[..8], options, scratch),
            (layout, planes) => self.run_as(layout, planes, block, options, scratch),
        }
    }

    #[inline(always)]
    fn run_as(
        &self,
        layout: Layout,
        planes: usize,
        block: &mut [Line],
        options: &RunOptions,
        scratch: &mut NativeScratch,
    ) {
        let lines = block.len() / planes;
        let stride = plane_lines(layout);
        let row_words = row_words(layout);
        scratch.planes.resize(planes * stride, Line::default());
        for (from, to) in block.chunks_exact(lines).zip(scratch.planes.chunks_exact_mut(stride)) {
            self.copy_in(layout, from, &mut to[..lines]);
        }
        if let Some(walls) = &options.walls {
            scratch.open.resize(lines, Line::default());
            self.copy_in(layout, walls.open, &mut scratch.open);
        }
        let mut valid_rows = lines * 8 / row_words;
        let mut occupied = self.occupied_rows(layout, planes, block);
        let mut phase = options.phase;
        for generation in 0..options.generations {
            if let Some(prefetch) = options.prefetch {
                prefetch(generation);
            }
            valid_rows -= 2;
            // The cells can spread by one row each way, and the block moves up by one row.
            occupied = occupied.start.saturating_sub(2)..occupied.end.min(valid_rows);
            if !occupied.is_empty() {
                let code = &self.phases[phase];
                let words = occupied.start * row_words..occupied.end * row_words;
                code.run(layout, words, &mut scratch.planes, &mut scratch.spills);
            }
            phase = next_phase(phase, self.phases.len());
            if let Some(walls) = &options.walls {
                let open = &bytemuck::cast_slice::<_, u64>(&scratch.open)[(generation + 1) * row_words..];
                for (plane, cells) in scratch.planes.chunks_exact_mut(stride).enumerate() {
                    let fill = if plane == 0 && walls.state == 1 { u64::MAX } else { 0 };
                    let words = bytemuck::cast_slice_mut::<_, u64>(cells).iter_mut();
                    words.zip(open).for_each(|(word, open)| *word = *word & open | fill & !open);
                }
            }
        }
        for (to, from) in block.chunks_exact_mut(lines).zip(scratch.planes.chunks_exact(stride)) {
            let to = &mut bytemuck::cast_slice_mut::<_, u64>(to)[options.generations * row_words..];
            let to = &mut to[..valid_rows * row_words];
            match layout {
                Layout::Wide => self.processor.deinterleave(&from[..valid_rows], bytemuck::cast_slice_mut(to)),
                Layout::Square => to.copy_from_slice(&bytemuck::cast_slice(from)[..valid_rows]),
            }
        }
    }

    /// Copies one plane into the layout that the generated code works on.
    #[inline(always)]
    fn copy_in(&self, layout: Layout, from: &[Line], to: &mut [Line]) {
        match layout {
            Layout::Wide => self.processor.interleave(from, to),
            Layout::Square => to[..8].copy_from_slice(&from[..8]),
        }
    }

    /// Returns the rows that must be computed. The others are empty, and stay empty until cells come near them.
    #[inline(always)]
    fn occupied_rows(&self, layout: Layout, planes: usize, block: &[Line]) -> Range<usize> {
        let lines = block.len() / planes;
        let rows_per_line = 8 / row_words(layout);
        if !self.keeps_empty {
            return 0..lines * rows_per_line;
        }
        if layout == Layout::Square {
            // Each bit stands for a group of four rows. The bits are found without a branch.
            let mut groups = 0_u16;
            for plane in bytemuck::cast_slice::<_, [[u64; 4]; 16]>(block) {
                for (group, rows) in plane.iter().enumerate() {
                    groups |= u16::from(self.processor.is_occupied(*rows)) << group;
                }
            }
            return if groups == 0 {
                0..0
            } else {
                4 * groups.trailing_zeros() as usize..4 * (groups.ilog2() as usize + 1)
            };
        }
        let is_occupied = |&row: &usize| {
            (0..planes).any(|plane| block[plane * lines + row].0.iter().fold(0, |any, word| any | word) != 0)
        };
        let Some(first) = (0..lines).find(is_occupied) else { return 0..0 };
        first..(0..lines).rfind(is_occupied).unwrap_or(first) + 1
    }
}
