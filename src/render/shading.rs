//! The colours of one raster, computed on the CPU as `shaders/colour.wgsl` computes them for the window.

use super::effects::TRAIL_OPACITY;
use super::far_view::{BroadHue, DensityRange, DensitySums};
use super::glow::Glow;
use super::palette::{Colour, Palette, mix, residue};
use super::theme::Theme;
use crate::pattern::raster::Raster;
use crate::topology::Topology;

pub(crate) struct Shading<'a> {
    pub raster: &'a Raster,
    palette: &'a Palette,
    /// The first cell's coordinates mod 255.
    residue: [usize; 2],
    hue: BroadHue,
    /// Each of these is empty, or has a byte for each texel.
    pub(super) afterglow: &'a [u8],
    pub(super) trails: &'a [u8],
    /// Without a range, a zoomed-out texel takes the palette's fixed colour for its density.
    pub(super) density_range: Option<DensityRange>,
    glow: Option<Glow>,
}

impl<'a> Shading<'a> {
    /// Returns a shading with no trails, no glow and no fitted contrast.
    pub(super) fn plain(raster: &'a Raster, palette: &'a Palette, grid: Topology) -> Self {
        let origin = &raster.view.origin;
        Self {
            raster,
            palette,
            residue: [residue(&origin.x) as usize, residue(&origin.y) as usize],
            hue: BroadHue::new(&raster.view, grid),
            afterglow: &[],
            trails: &[],
            density_range: None,
            glow: None,
        }
    }

    /// Returns a shading whose contrast is fitted to the raster, as it is in the window.
    pub(crate) fn fitted(raster: &'a Raster, palette: &'a Palette, grid: Topology) -> Self {
        let density_range = (raster.view.shift > 0).then(|| DensitySums::of(&raster.values).range());
        Self { density_range, ..Self::plain(raster, palette, grid) }
    }

    /// Call this last, since the glow comes from the colours as they are by then.
    pub(super) fn add_glow(&mut self, pixels_per_texel: u32) {
        let size = [self.raster.view.width as usize, self.raster.view.height as usize];
        self.glow = Some(Glow::new(size, pixels_per_texel, |x, y| self.cell(x, y)));
    }

    pub(super) fn has_glow(&self) -> bool {
        self.glow.is_some()
    }

    fn byte(&self, bytes: &[u8], x: usize, y: usize) -> u8 {
        bytes.get(y * self.raster.view.width as usize + x).copied().unwrap_or(0)
    }

    pub(super) fn value(&self, x: usize, y: usize) -> u8 {
        self.byte(&self.raster.values, x, y)
    }

    /// Returns the colour and the opacity of what lies on a texel's background: its cells, or else their trail.
    pub(super) fn cell(&self, x: usize, y: usize) -> (Colour, f32) {
        let value = self.value(x, y);
        if value != 0 {
            let range = self.density_range.filter(|_| self.raster.view.shift > 0);
            return (self.occupied_colour(x, y, value), range.map_or(1.0, |range| range.opacity(value)));
        }
        let opacity = TRAIL_OPACITY * f32::from(self.byte(self.trails, x, y)) / 255.0;
        if opacity == 0.0 {
            (self.palette.background(), 0.0)
        } else if self.palette.theme == Theme::Smooth {
            (self.occupied_colour(x, y, 1), opacity)
        } else {
            (self.palette.trails[self.hue.at(x, y)], opacity)
        }
    }

    fn occupied_colour(&self, x: usize, y: usize, value: u8) -> Colour {
        let palette = self.palette;
        let is_far = self.raster.view.shift > 0;
        let [cell_x, cell_y] = [self.residue[0] + x, self.residue[1] + y];
        if value > 1 && !is_far {
            palette.states[usize::from(value)]
        } else if palette.theme.has_afterglow() {
            palette.live[usize::from(self.byte(self.afterglow, x, y))]
        } else if is_far && self.density_range.is_some() {
            palette.hues[self.hue.at(x, y)]
        } else if is_far {
            palette.far[usize::from(value)]
        } else if palette.theme == Theme::Smooth {
            palette.live[(2 * cell_x + cell_y) % 255]
        } else {
            palette.live[cell_x % 255 * (cell_y % 255) % 255]
        }
    }

    /// Returns what shows behind a texel's cells, at a `position` in texels.
    pub(super) fn background(&self, x: usize, y: usize, position: [f32; 2]) -> Colour {
        let colour = self.palette.dead[usize::from(self.byte(self.afterglow, x, y))];
        self.glow.as_ref().map_or(colour, |glow| glow.over(colour, position))
    }

    /// Returns the colour in the middle of a texel.
    pub(crate) fn colour(&self, x: usize, y: usize) -> Colour {
        match self.cell(x, y) {
            (colour, 1.0) => colour,
            (colour, opacity) => mix(self.background(x, y, [x as f32 + 0.5, y as f32 + 0.5]), colour, opacity),
        }
    }
}
