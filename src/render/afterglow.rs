//! What the age, trails and heat themes remember: one byte for each texel in view. Seen from far, the other themes
//! remember how much its density has been changing.

use super::theme::Theme;
use crate::pattern::raster::Raster;
use num_bigint::BigInt;
use std::sync::Arc;

/// After this many generations an afterglow looks as it would after any more.
pub(crate) const WARM_UP: u32 = 120;

#[derive(Clone, Default)]
pub(crate) struct Afterglow {
    theme: Theme,
    raster: Arc<Raster>,
    generation: BigInt,
    /// One for each texel of the last raster.
    pub values: Arc<Vec<u8>>,
}

impl Afterglow {
    /// Carries on from `values`, which belong to `raster`.
    pub(crate) fn resumed(theme: Theme, raster: &Arc<Raster>, generation: &BigInt, values: &Arc<Vec<u8>>) -> Self {
        Self { theme, raster: raster.clone(), generation: generation.clone(), values: values.clone() }
    }

    /// Takes in the next raster. It follows a pan; a new scale or a step back starts it afresh.
    pub(crate) fn update(&mut self, theme: Theme, raster: &Arc<Raster>, generation: &BigInt) {
        let (view, old) = (&raster.view, &self.raster.view);
        let continues = theme == self.theme && view.shift == old.shift && *generation >= self.generation;
        let elapsed = u8::try_from(generation - &self.generation).unwrap_or(u8::MAX);
        let is_live = |value: u8| value == 1 || value > 1 && view.shift > 0;
        let next = |glow: u8, before: u8, now: u8| match theme {
            Theme::Age if is_live(before) && is_live(now) => glow.saturating_add(elapsed),
            Theme::Trails if now != 0 => u8::MAX,
            Theme::Trails if elapsed > 0 => (u16::from(glow) * 15 / 16) as u8,
            Theme::Trails if before == 0 => glow,
            Theme::Heat if elapsed > 0 => (u16::from(glow) * 31 / 32) as u8 + if before != now { 8 } else { 0 },
            Theme::Heat => glow,
            _ if theme.glows() || view.shift == 0 => 0,
            _ if elapsed == 0 => glow,
            // Chance moves a density by half as much at each doubling of a texel.
            _ => glow / 4 * 3 + (u32::from(before.abs_diff(now)) << view.shift.min(8)).saturating_sub(32).min(63) as u8,
        };
        let mut values: Vec<u8> =
            raster.values.iter().map(|&now| if theme == Theme::Trails { next(0, 0, now) } else { 0 }).collect();
        let here = view.texels_from(&old.origin);
        let shared = here.intersection(old.texels_from(&old.origin));
        for y in (shared.top..shared.bottom).filter(|_| continues && !shared.is_empty()) {
            let from = (y * i64::from(old.width) + shared.left) as usize;
            let to = ((y - here.top) * here.width() + shared.left - here.left) as usize;
            let earlier = self.values[from..].iter().zip(&self.raster.values[from..]).take(shared.width() as usize);
            for ((value, &now), (&glow, &before)) in values[to..].iter_mut().zip(&raster.values[to..]).zip(earlier) {
                *value = next(glow, before, now);
            }
        }
        *self = Self::resumed(theme, raster, generation, &Arc::new(values));
    }
}
