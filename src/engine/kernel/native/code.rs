//! Compiles one circuit into executable memory, and calls it safely.
#![expect(unsafe_code, reason = "calling generated code has no safe form; docs/performance.md says what it gains")]

use super::allocator::{self, Allocation};
use super::architecture::Architecture;
use super::error::CompileError;
use super::executable::Executable;
use super::listing::{self, Address, CONSTANTS};
use super::planes::{plane_bytes, plane_lines, row_words};
use super::validate::ValidCircuit;
use super::{Function, Processor, encode};
use crate::engine::kernel::block::{Layout, Line};
use crate::rule::circuit::Circuit;
use std::ops::Range;

/// A generated function that computes one generation.
///
/// [`Code::compile`] is the only constructor, and it guarantees what [`Code::run`] relies on:
/// 1. `memory` holds a whole function of the type [`Function`], in instructions that the processor has.
/// 2. In each of `planes` planes, one iteration touches only the bytes that it computes and the next two rows.
/// 3. Otherwise the function touches only `spill_lines` lines of spills and the [`CONSTANTS`].
pub(super) struct Code {
    memory: Executable,
    layout: Layout,
    planes: usize,
    /// The number of words that one iteration computes, which is a power of two.
    step_words: usize,
    spill_lines: usize,
}

impl Code {
    pub(super) fn compile(
        processor: Processor,
        circuit: &Circuit,
        planes: usize,
        layout: Layout,
    ) -> Result<Self, CompileError> {
        let architecture = processor.architecture();
        let fused = architecture.has_every_gate().then(|| circuit.fused());
        let circuit = ValidCircuit::new(fused.as_ref().unwrap_or(circuit), planes)?;
        let allocation = allocator::allocate(&listing::build(circuit, layout, architecture), architecture);
        assert_addresses_in_bounds(&allocation, planes, layout, architecture);
        let step_bytes = architecture.step_bytes(layout);
        let memory = Executable::new(&encode(&allocation.instructions, step_bytes, architecture))?;
        let spill_lines = allocation.spill_bytes.div_ceil(size_of::<Line>());
        Ok(Self { memory, layout, planes, step_words: step_bytes / 8, spill_lines })
    }

    /// Computes the given 64-bit words of each plane, rounded outwards to whole iterations. The caller passes the
    /// layout again so that it can be a constant after inlining.
    #[inline(always)]
    pub(super) fn run(&self, layout: Layout, words: Range<usize>, planes: &mut [Line], spills: &mut Vec<Line>) {
        if spills.len() < self.spill_lines {
            spills.resize(self.spill_lines, Line::default());
        }
        let step_words = self.step_words;
        let start = words.start & !(step_words - 1);
        let end = (words.end + step_words - 1) & !(step_words - 1);
        let last_end = plane_bytes(layout) / 8 - 2 * row_words(layout);
        assert!(
            layout == self.layout
                && start < end
                && end <= last_end
                && planes.len() == self.planes * plane_lines(layout),
            "the generated code must stay within the planes"
        );
        let first = planes.as_mut_ptr().cast::<u64>();
        // SAFETY: By guarantee 1 of `Code`, the function can be called. By guarantee 2, it touches the words of each
        // plane from `start` to two rows past `end`, and the assertion keeps those within `planes`. By guarantee 3,
        // it otherwise uses only the constants and `spills`, which has just been made long enough.
        unsafe {
            let function = std::mem::transmute::<*const u8, Function>(self.memory.as_ptr());
            function(first.add(start), first.add(end), spills.as_mut_ptr(), &CONSTANTS);
        }
    }
}

/// Checks guarantees 2 and 3 of [`Code`] on the final instructions, so that they do not depend on the earlier stages.
pub(super) fn assert_addresses_in_bounds(
    allocation: &Allocation,
    planes: usize,
    layout: Layout,
    architecture: Architecture,
) {
    let vector_bytes = architecture.vector_bytes;
    let reachable_bytes = architecture.step_bytes(layout) + 2 * 8 * row_words(layout);
    for address in allocation.instructions.iter().filter_map(|instruction| instruction.address()) {
        let is_in_bounds = match address {
            Address::Cells(offset) => {
                offset / plane_bytes(layout) < planes && offset % plane_bytes(layout) + vector_bytes <= reachable_bytes
            }
            Address::Constants(offset) => offset + vector_bytes <= size_of_val(&CONSTANTS),
            Address::Spills(offset) => offset + vector_bytes <= allocation.spill_bytes,
        };
        assert!(is_in_bounds, "the generated code would access {address:?}, which is out of bounds");
    }
}
