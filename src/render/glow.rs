//! The glow of an exported picture. `shaders/glow.wgsl` computes the same for the window.

use super::palette::Colour;

/// How strongly a lone cell glows.
pub(super) const GLOW_GAIN: f32 = 1.9;
/// How much the glow is weakened where cells are crowded, so that a soup stays sharp.
pub(super) const GLOW_CROWD_DIMMING: f32 = 4.0;
const BLUR_WEIGHTS: [f32; 5] = [1.0 / 16.0, 4.0 / 16.0, 6.0 / 16.0, 4.0 / 16.0, 1.0 / 16.0];

/// Red, green and blue from 0 to 255, each multiplied by the alpha that follows them.
type Light = [f32; 4];

/// Returns the texels across one texel of the glow. It is a power of two that keeps the glow some pixels wide.
pub(super) fn reduction(pixels_per_texel: f32) -> u32 {
    ((4.0 / pixels_per_texel).ceil().clamp(1.0, 4.0) as u32).next_power_of_two()
}

fn add_scaled(sum: &mut Light, light: Light, factor: f32) {
    for (total, channel) in sum.iter_mut().zip(light) {
        *total += factor * channel;
    }
}

pub(super) struct Glow {
    reduction: usize,
    width: usize,
    height: usize,
    lights: Vec<Light>,
}

impl Glow {
    /// Returns the most memory that the glow takes for one texel of the picture.
    pub(super) fn bytes_per_texel(pixels_per_texel: u32) -> u64 {
        2 * size_of::<Light>() as u64 / u64::from(reduction(pixels_per_texel as f32).pow(2))
    }

    /// `cell` gives the colour and the opacity of each texel.
    pub(super) fn new(
        [columns, rows]: [usize; 2],
        pixels_per_texel: u32,
        cell: impl Fn(usize, usize) -> (Colour, f32),
    ) -> Self {
        let reduction = reduction(pixels_per_texel as f32) as usize;
        let width = columns.div_ceil(reduction);
        let height = rows.div_ceil(reduction);
        let mut glow = Self { reduction, width, height, lights: vec![Light::default(); width * height] };
        for y in 0..rows {
            for x in 0..columns {
                let ([red, green, blue], opacity) = cell(x, y);
                let sum = &mut glow.lights[y / reduction * width + x / reduction];
                add_scaled(sum, [red.into(), green.into(), blue.into(), 1.0], opacity / reduction.pow(2) as f32);
            }
        }
        glow.blur_along(1, 0);
        glow.blur_along(0, 1);
        for light in &mut glow.lights {
            let strength = GLOW_GAIN / (1.0 + GLOW_CROWD_DIMMING * light[3]);
            *light = light.map(|channel| channel * strength);
        }
        glow
    }

    fn blur_along(&mut self, dx: isize, dy: isize) {
        let blurred = |index: usize| {
            let mut sum = Light::default();
            for (offset, weight) in (-2..).zip(BLUR_WEIGHTS) {
                let x = (index % self.width).wrapping_add_signed(offset * dx);
                let y = (index / self.width).wrapping_add_signed(offset * dy);
                if x < self.width && y < self.height {
                    add_scaled(&mut sum, self.lights[y * self.width + x], weight);
                }
            }
            sum
        };
        self.lights = (0..self.lights.len()).map(blurred).collect();
    }

    /// Lays the glow at a position, in texels of the picture, over a colour.
    pub(super) fn over(&self, background: Colour, position: [f32; 2]) -> Colour {
        let [x, y] = position.map(|texels| (texels / self.reduction as f32 - 0.5).max(0.0));
        let mut light = Light::default();
        for (row, row_weight) in [(y as usize, 1.0 - y.fract()), (y as usize + 1, y.fract())] {
            for (column, weight) in [(x as usize, 1.0 - x.fract()), (x as usize + 1, x.fract())] {
                let index = row.min(self.height - 1) * self.width + column.min(self.width - 1);
                add_scaled(&mut light, self.lights[index], weight * row_weight);
            }
        }
        [0, 1, 2].map(|channel| (light[channel] + f32::from(background[channel]) * (1.0 - light[3])).round() as u8)
    }
}
