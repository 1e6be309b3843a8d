//! The switches that work over every theme, and the trails of an exported picture.

use super::afterglow::{is_live, shared_texels};
use crate::BigInt;
use crate::pattern::raster::Raster;

/// How opaque a trail is where a cell has only just died.
pub(super) const TRAIL_OPACITY: f32 = 0.42;
/// A trail has faded away after this many generations.
pub(crate) const TRAIL_GENERATIONS: u32 = 32;
const TRAIL_RETENTION_PER_GENERATION: f32 = 0.88;
/// At a high speed, a frame fades a trail by no more than this many generations, or no trail would ever show.
const MAX_GENERATIONS_PER_FRAME: u8 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Effects {
    /// Whether a cell that dies fades out.
    pub trails: bool,
    /// Whether cells shed a soft light around them.
    pub glow: bool,
}

/// Returns the share of a trail, out of 256, that remains after some generations.
pub(super) fn trail_retention(elapsed: u8, is_running: bool) -> u32 {
    let counted = if is_running { elapsed.min(MAX_GENERATIONS_PER_FRAME) } else { elapsed };
    (256.0 * TRAIL_RETENTION_PER_GENERATION.powi(counted.into())) as u32
}

/// How recently each texel was alive, from 255 for now down to 0.
#[derive(Clone, Default)]
pub(super) struct Trails {
    /// Its values are the trails.
    pub raster: Raster,
    generation: BigInt,
}

impl Trails {
    /// Takes in a later raster of the same scale, which may have moved.
    pub(super) fn update(&mut self, cells: &Raster, generation: &BigInt) {
        let elapsed = u8::try_from(generation - &self.generation).unwrap_or(u8::MAX);
        let retention = trail_retention(elapsed, true);
        let mut values: Vec<u8> = cells.values.iter().map(|&now| if is_live(cells, now) { 255 } else { 0 }).collect();
        for (old, new) in shared_texels(&self.raster, cells) {
            let faded = (u32::from(self.raster.values[old]) * retention) >> 8;
            values[new] = values[new].max(faded as u8);
        }
        *self = Self { raster: Raster { view: cells.view.clone(), values }, generation: generation.clone() };
    }
}
