//! The back end for 64-bit ARM. A [`Processor`] has NEON, and may also have the SHA3 extension.

mod encoder;
mod neon;
#[cfg(test)]
mod tests;

pub(super) use encoder::{Function, encode};

use super::architecture::Architecture;
use crate::engine::kernel::block::Line;
use fearless_simd::Level;
use fearless_simd::aarch64::Neon;

/// A processor that can run generated code. A value proves that it has the instructions of its architecture.
#[derive(Clone, Copy)]
pub(in crate::engine::kernel) struct Processor {
    neon: Neon,
    has_sha3: bool,
}

impl Processor {
    pub(in crate::engine::kernel) fn of(level: Level) -> Option<Self> {
        Some(Self { neon: level.as_neon()?, has_sha3: std::arch::is_aarch64_feature_detected!("sha3") })
    }

    pub(super) fn architecture(self) -> Architecture {
        if self.has_sha3 { encoder::NEON_SHA3 } else { encoder::NEON }
    }

    #[inline(always)]
    pub(super) fn interleave(self, from: &[Line], to: &mut [Line]) {
        neon::interleave(self.neon, from, to);
    }

    #[inline(always)]
    pub(super) fn deinterleave(self, from: &[Line], to: &mut [Line]) {
        neon::deinterleave(self.neon, from, to);
    }

    #[inline(always)]
    pub(super) fn is_occupied(self, rows: [u64; 4]) -> bool {
        rows[0] | rows[1] | rows[2] | rows[3] != 0
    }
}
