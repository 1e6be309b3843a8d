//! How the planes of a block lie in the memory that the generated code works on.

use crate::engine::kernel::block::Layout;

/// The size of one value of the generated code: four lanes of 64 bits.
pub(super) const VECTOR_BYTES: usize = 32;

/// Returns how many bytes of each plane one iteration of the generated loop computes. That is one wide row, or four
/// rows of a square.
pub(super) fn step_bytes(layout: Layout) -> usize {
    if layout == Layout::Wide { 2 * VECTOR_BYTES } else { VECTOR_BYTES }
}

/// Returns the number of 64-bit words in a row.
pub(super) fn row_words(layout: Layout) -> usize {
    if layout == Layout::Wide { 8 } else { 1 }
}

/// Returns the distance in lines from one plane to the next. It covers the largest block and the rows that the loop
/// reads past its end. The number is odd so that the planes do not compete for the same cache sets.
pub(super) fn plane_lines(layout: Layout) -> usize {
    if layout == Layout::Wide { 515 } else { 9 }
}

pub(super) fn plane_bytes(layout: Layout) -> usize {
    64 * plane_lines(layout)
}
