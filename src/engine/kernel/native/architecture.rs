//! Describes an instruction set to the stages of the compiler that serve all processors.

use crate::engine::kernel::block::Layout;
use crate::rule::circuit::Logic;

#[derive(Clone, Copy)]
pub(super) struct Architecture {
    /// The size of a vector register, which is 16, 32 or 64 bytes. Its lanes have 64 bits.
    pub vector_bytes: usize,
    /// The number of vector registers. It must be at least two, or three for gates of three inputs.
    pub registers: u8,
    /// Whether the second operand of a binary instruction can be read straight from memory.
    pub has_memory_operands: bool,
    /// Whether a gate of three inputs is one instruction.
    pub has_gate: fn(Logic) -> bool,
}

impl Architecture {
    pub(super) fn has_every_gate(self) -> bool {
        (self.has_gate)(Logic::Table(0))
    }

    /// Returns how many bytes of each plane one iteration of the generated loop computes. That is one wide row, or at
    /// least four rows of a square.
    pub(super) fn step_bytes(self, layout: Layout) -> usize {
        if layout == Layout::Wide { 64 } else { self.vector_bytes.max(32) }
    }

    /// Returns how many vectors of each plane one iteration computes.
    pub(super) fn parts(self, layout: Layout) -> usize {
        self.step_bytes(layout) / self.vector_bytes
    }
}
