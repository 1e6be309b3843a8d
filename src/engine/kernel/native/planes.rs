//! How the planes of a block lie in the memory that the generated code works on.
//!
//! The 512 cells of a wide row are interleaved across its eight words, so that a cell's neighbours are the same bit of
//! other words. Cell x becomes bit x / 8 of word x % 8. The words are then dealt out to the row's vectors in turn: with
//! two vectors in a row, the first has the even words and the second has the odd ones.

use crate::engine::kernel::block::Layout;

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
