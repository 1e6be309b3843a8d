//! What the age, trails and heat themes remember in a file or a terminal: one byte for each texel.
//!
//! The window keeps the same bytes on the graphics device, in `shaders/colour.wgsl`.

use super::theme::Theme;
use crate::pattern::raster::Raster;
use num_bigint::BigInt;
use std::sync::Arc;

/// After this many generations, running for longer no longer changes how an afterglow looks.
pub(crate) const WARM_UP: u32 = 120;

#[derive(Clone, Default)]
pub(crate) struct Afterglow {
    theme: Theme,
    raster: Arc<Raster>,
    generation: BigInt,
    /// The afterglow of each texel of the last raster.
    pub values: Vec<u8>,
}

/// Returns the old index and the new index of each texel that two rasters of the same scale share.
pub(super) fn shared_texels(old: &Raster, new: &Raster) -> impl Iterator<Item = (usize, usize)> {
    let old_area = old.view.texels_from(&old.view.origin);
    let new_area = new.view.texels_from(&old.view.origin);
    new_area.intersection(old_area).points().map(move |(x, y)| {
        let old_index = y * old_area.width() + x;
        let new_index = (y - new_area.top) * new_area.width() + x - new_area.left;
        (old_index as usize, new_index as usize)
    })
}

impl Afterglow {
    /// Takes in the next raster. The afterglow follows a pan, and starts afresh after a zoom or a step back.
    pub(crate) fn update(&mut self, theme: Theme, raster: &Arc<Raster>, generation: &BigInt) {
        let elapsed = u8::try_from(generation - &self.generation).unwrap_or(u8::MAX);
        let next = |afterglow: u8, before: u8, now: u8, elapsed: u8| match theme {
            Theme::Age if is_live(raster, before) && is_live(raster, now) => afterglow.saturating_add(elapsed),
            Theme::Trails if now != 0 => u8::MAX,
            Theme::Trails if elapsed > 0 => (u16::from(afterglow) * 15 / 16) as u8,
            Theme::Trails if before == 0 => afterglow,
            Theme::Heat if elapsed > 0 => (u16::from(afterglow) * 31 / 32) as u8 + if before != now { 8 } else { 0 },
            Theme::Heat => afterglow,
            _ => 0,
        };
        let mut values: Vec<u8> = raster.values.iter().map(|&now| next(0, 0, now, 0)).collect();
        if theme == self.theme && raster.view.shift == self.raster.view.shift && *generation >= self.generation {
            for (old, new) in shared_texels(&self.raster, raster) {
                values[new] = next(self.values[old], self.raster.values[old], raster.values[new], elapsed);
            }
        }
        *self = Self { theme, raster: raster.clone(), generation: generation.clone(), values };
    }
}

/// Returns whether a value of this raster is a cell in state 1 or, in a zoomed-out raster, any occupied texel.
pub(super) fn is_live(raster: &Raster, value: u8) -> bool {
    if raster.view.shift == 0 { value == 1 } else { value != 0 }
}
