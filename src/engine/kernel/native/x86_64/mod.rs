//! The back end for x86-64. A [`Processor`] has AVX2, and may also have AVX-512.

mod avx2;
mod avx512;
mod encoder;
#[cfg(test)]
mod tests;

pub(super) use encoder::{Function, encode};

use super::architecture::Architecture;
use crate::engine::kernel::block::Line;
use fearless_simd::Level;
use fearless_simd::x86::{Avx2, Avx512};

/// A processor that can run generated code. A value proves that it has the instructions of its architecture.
#[derive(Clone, Copy)]
pub(in crate::engine::kernel) struct Processor {
    avx2: Avx2,
    avx512: Option<Avx512>,
}

impl Processor {
    pub(in crate::engine::kernel) fn of(level: Level) -> Option<Self> {
        Some(Self { avx2: level.as_avx2()?, avx512: level.as_avx512() })
    }

    pub(super) fn architecture(self) -> Architecture {
        if self.avx512.is_some() { encoder::AVX512 } else { encoder::AVX2 }
    }

    #[inline(always)]
    pub(super) fn interleave(self, from: &[Line], to: &mut [Line]) {
        match self.avx512 {
            Some(token) => avx512::interleave(token, from, to),
            None => avx2::interleave(self.avx2, from, to),
        }
    }

    #[inline(always)]
    pub(super) fn deinterleave(self, from: &[Line], to: &mut [Line]) {
        match self.avx512 {
            Some(token) => avx512::deinterleave(token, from, to),
            None => avx2::deinterleave(self.avx2, from, to),
        }
    }

    #[inline(always)]
    pub(super) fn is_occupied(self, rows: [u64; 4]) -> bool {
        avx2::is_occupied(self.avx2, rows)
    }
}
