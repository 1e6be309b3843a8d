//! How a block of cells lies in memory, and how a kernel is asked to advance it.

use bytemuck::{Pod, Zeroable};

#[cfg(target_endian = "big")]
compile_error!("rows of cells are read both as 32-bit and as 64-bit little-endian words");

/// 512 cells on one cache line.
#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(in crate::engine) struct Line(pub [u32; 16]);

/// How the lines of each plane of a block make up rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Layout {
    /// A line is a row of 512 cells.
    Wide,
    /// Eight lines are 64 rows of 64 cells.
    Square,
}

/// Cells that are held in a fixed state, 0 or 1, in every generation.
pub(in crate::engine) struct Walls<'a> {
    /// A mask that is laid out like a plane. Its clear bits are the walls.
    pub open: &'a [Line],
    pub state: u8,
}

/// The options of one call to a kernel.
pub(in crate::engine) struct RunOptions<'a> {
    pub layout: Layout,
    pub generations: usize,
    /// The phase in time of the generation that the block starts at.
    pub phase: usize,
    /// The phase in space of the block's first cell.
    pub corner_phase: usize,
    pub walls: Option<Walls<'a>>,
    /// The kernel calls this before each generation, so that the caller can prefetch memory while it computes.
    pub prefetch: Option<&'a dyn Fn(usize)>,
}

/// Returns the phase that follows `phase` in a period of `phases`. It avoids a division, which would show in the time
/// of a small block.
#[inline(always)]
pub(super) fn next_phase(phase: usize, phases: usize) -> usize {
    if phase + 1 == phases { 0 } else { phase + 1 }
}
