//! NEON helpers for moving a block into and out of the generated code's layout.

use crate::engine::kernel::block::Line;
use std::arch::aarch64::*;

/// The order in which the words of an interleaved row are stored.
const WORD_ORDER: [usize; 8] = [0, 4, 1, 5, 2, 6, 3, 7];

/// For each byte of a row, the byte that it is taken from: first when interleaving, and then when undoing that.
const SHUFFLES: [[u8; 64]; 2] = {
    let mut tables = [[0; 64]; 2];
    let mut index = 0;
    while index < 64 {
        let source = index % 8 * 8 + WORD_ORDER[index / 8];
        tables[0][index] = source as u8;
        tables[1][source] = index as u8;
        index += 1;
    }
    tables
};

/// Transposes the 8x8 bits of each word.
#[inline]
#[target_feature(enable = "neon")]
fn transposed(line: Line) -> Line {
    let mut quarters: [uint64x2_t; 4] = bytemuck::cast(line);
    for words in &mut quarters {
        let pairs = exchanged::<7>(*words, 0x00aa_00aa_00aa_00aa);
        *words = exchanged::<28>(exchanged::<14>(pairs, 0x0000_cccc_0000_cccc), 0xf0f0_f0f0);
    }
    bytemuck::cast(quarters)
}

#[inline]
#[target_feature(enable = "neon")]
fn exchanged<const DISTANCE: i32>(words: uint64x2_t, mask: u64) -> uint64x2_t {
    let differing = vandq_u64(veorq_u64(words, vshrq_n_u64::<DISTANCE>(words)), vdupq_n_u64(mask));
    veorq_u64(veorq_u64(words, differing), vshlq_n_u64::<DISTANCE>(differing))
}

#[inline]
#[target_feature(enable = "neon")]
fn shuffled(line: Line, sources: [u8; 64]) -> Line {
    let mut quarters: [uint8x16_t; 4] = bytemuck::cast(sources);
    for quarter in &mut quarters {
        *quarter = vqtbl4q_u8(bytemuck::cast(line), *quarter);
    }
    bytemuck::cast(quarters)
}

fearless_simd::kernel!(
    pub(super) fn interleave(neon: Neon, from: &[Line], to: &mut [Line]) {
        for (from, to) in from.iter().zip(to) {
            *to = shuffled(transposed(*from), SHUFFLES[0]);
        }
    }
);

fearless_simd::kernel!(
    pub(super) fn deinterleave(neon: Neon, from: &[Line], to: &mut [Line]) {
        for (from, to) in from.iter().zip(to) {
            *to = transposed(shuffled(*from, SHUFFLES[1]));
        }
    }
);
