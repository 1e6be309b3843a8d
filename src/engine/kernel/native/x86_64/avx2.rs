//! AVX2 helpers for moving a block into and out of the generated code's layout.

use crate::engine::kernel::block::Line;
use std::arch::x86_64::*;

/// Builds the table for a byte shuffle within each half of a register. Bit `i` of a byte's old index is bit
/// `sources[i]` of its new index.
const fn shuffle(sources: [usize; 4]) -> [u8; 32] {
    let mut table = [0; 32];
    let mut index = 0;
    while index < 32 * 4 {
        table[index / 4] |= ((index / 4) as u8 >> sources[index % 4] & 1) << (index % 4);
        index += 1;
    }
    table
}

const fn inverse(sources: [usize; 4]) -> [usize; 4] {
    let mut inverse = [0; 4];
    let mut bit = 0;
    while bit < 4 {
        inverse[sources[bit]] = bit;
        bit += 1;
    }
    inverse
}

/// These two shuffles transpose 8x8 bytes, if the middle quarters are exchanged between them and two registers are
/// interleaved afterwards.
const FIRST: [usize; 4] = [2, 1, 3, 0];
const SECOND: [usize; 4] = [0, 2, 3, 1];
const MIDDLE_QUARTERS_EXCHANGED: i32 = 0b11_01_10_00;

/// Transposes the 8x8 bits of each word.
#[inline]
#[target_feature(enable = "avx2")]
fn transposed(words: __m256i) -> __m256i {
    let words = exchanged::<7>(words, 0x00aa_00aa_00aa_00aa);
    exchanged::<28>(exchanged::<14>(words, 0x0000_cccc_0000_cccc), 0xf0f0_f0f0)
}

#[inline]
#[target_feature(enable = "avx2")]
fn exchanged<const DISTANCE: i32>(words: __m256i, mask: i64) -> __m256i {
    let differing =
        _mm256_and_si256(_mm256_xor_si256(words, _mm256_srli_epi64::<DISTANCE>(words)), _mm256_set1_epi64x(mask));
    _mm256_xor_si256(_mm256_xor_si256(words, differing), _mm256_slli_epi64::<DISTANCE>(differing))
}

#[inline]
#[target_feature(enable = "avx2")]
fn shuffled(bytes: __m256i, [first, second]: [[u8; 32]; 2]) -> __m256i {
    let bytes =
        _mm256_permute4x64_epi64::<MIDDLE_QUARTERS_EXCHANGED>(_mm256_shuffle_epi8(bytes, bytemuck::cast(first)));
    _mm256_shuffle_epi8(bytes, bytemuck::cast(second))
}

fearless_simd::kernel!(
    pub(super) fn interleave(avx2: Avx2, from: &[Line], to: &mut [Line]) {
        const SHUFFLES: [[u8; 32]; 2] = [shuffle(FIRST), shuffle(SECOND)];
        for (from, to) in from.iter().zip(to) {
            let [left, right]: [__m256i; 2] = bytemuck::cast(*from);
            let left = shuffled(transposed(left), SHUFFLES);
            let right = shuffled(transposed(right), SHUFFLES);
            *to = bytemuck::cast([_mm256_unpacklo_epi32(left, right), _mm256_unpackhi_epi32(left, right)]);
        }
    }
);

fearless_simd::kernel!(
    pub(super) fn deinterleave(avx2: Avx2, from: &[Line], to: &mut [Line]) {
        const SHUFFLES: [[u8; 32]; 2] = [shuffle(inverse(SECOND)), shuffle(inverse(FIRST))];
        for (from, to) in from.iter().zip(to) {
            let [even, odd]: [__m256; 2] = bytemuck::cast(*from);
            let left = _mm256_castps_si256(_mm256_shuffle_ps::<0b10_00_10_00>(even, odd));
            let right = _mm256_castps_si256(_mm256_shuffle_ps::<0b11_01_11_01>(even, odd));
            *to = bytemuck::cast([transposed(shuffled(left, SHUFFLES)), transposed(shuffled(right, SHUFFLES))]);
        }
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    pub(super) fn is_occupied(avx2: Avx2, rows: [u64; 4]) -> bool {
        let rows = bytemuck::cast(rows);
        _mm256_testz_si256(rows, rows) == 0
    }
);
