//! AVX-512 helpers for moving a block into and out of the generated code's layout.

use crate::engine::kernel::block::Line;
use fearless_simd::x86::Avx512;
use fearless_simd::{prelude::*, u8x64};
use std::arch::x86_64::*;

/// The table for a shuffle that transposes 8x8 bytes.
const TRANSPOSED_BYTES: [u8; 64] = {
    let mut table = [0; 64];
    let mut index = 0;
    while index < 64 {
        table[index] = (index % 8 * 8 + index / 8) as u8;
        index += 1;
    }
    table
};

#[inline(always)]
fn vector(avx512: Avx512, bytes: [u8; 64]) -> __m512i {
    u8x64::load_array(avx512, bytes).into()
}

#[inline(always)]
fn line(avx512: Avx512, vector: __m512i) -> Line {
    let bytes: u8x64<_> = vector.simd_into(avx512);
    bytemuck::cast(bytes.to_array())
}

fearless_simd::kernel!(
    /// Transposes the 8x8 bits of each word. The instruction multiplies the unit vectors by a word, which it takes as
    /// a matrix whose last byte is its first row.
    #[inline(always)]
    fn transposed(avx512: Avx512, words: __m512i) -> __m512i {
        const REVERSED_BYTES: [[u8; 16]; 4] = [[7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8]; 4];
        const UNIT_VECTORS: [[u8; 8]; 8] = [[1, 2, 4, 8, 16, 32, 64, 128]; 8];
        let matrices = _mm512_shuffle_epi8(words, vector(avx512, bytemuck::cast(REVERSED_BYTES)));
        _mm512_gf2p8affine_epi64_epi8::<0>(vector(avx512, bytemuck::cast(UNIT_VECTORS)), matrices)
    }
);

fearless_simd::kernel!(
    pub(super) fn interleave(avx512: Avx512, from: &[Line], to: &mut [Line]) {
        for (from, to) in from.iter().zip(to) {
            let words = transposed(avx512, vector(avx512, bytemuck::cast(*from)));
            *to = line(avx512, _mm512_permutexvar_epi8(vector(avx512, TRANSPOSED_BYTES), words));
        }
    }
);

fearless_simd::kernel!(
    pub(super) fn deinterleave(avx512: Avx512, from: &[Line], to: &mut [Line]) {
        for (from, to) in from.iter().zip(to) {
            let words = vector(avx512, bytemuck::cast(*from));
            *to = line(avx512, transposed(avx512, _mm512_permutexvar_epi8(vector(avx512, TRANSPOSED_BYTES), words)));
        }
    }
);
