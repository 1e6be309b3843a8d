//! What an exported picture can have on top of its cells: labels, and Explain's marks.

use super::effects::Effects;
use super::painter::Painter;
use super::palette::{Colour, Palette, PickedColours, contrast, mix};
use crate::analysis::explain::CellExplanation;
use crate::format::viewer::Label;
use crate::pattern::raster::View;
use ab_glyph::{Font, FontRef, ScaleFont};
use num_traits::ToPrimitive;
use std::sync::LazyLock;

/// Explain's numbers need cells of this many pixels.
pub(crate) const EXPLAINED_CELL: u32 = 12;
pub(crate) const DEATH: Colour = [0xc8, 0x28, 0x3c];

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the tests draw with it"));

pub(crate) fn birth_colour(palette: &Palette) -> Colour {
    if contrast(palette.background(), [0; 3]) < 4.0 { [0x4a, 0xe0, 0x8a] } else { [0x0a, 0x80, 0x40] }
}

#[derive(Clone, Default)]
pub(crate) struct Extras {
    pub effects: Effects,
    pub picked_colours: PickedColours,
    /// Whether every zoomed-out picture is coloured as in the window. Otherwise only a crowded one is.
    pub always_fits_contrast: bool,
    pub has_grid_lines: bool,
    pub explains: bool,
    pub labels: Vec<Label>,
    /// The age of the world at the first frame, in generations. It decides which labels are shown.
    pub age: f64,
}

/// For each line of a picture, the pixels to paint: where, in what colour, and how opaquely.
pub(super) struct Overlay {
    width: u32,
    lines: Vec<Vec<(u32, Colour, f32)>>,
}

impl Overlay {
    pub(super) fn new([width, height]: [u32; 2]) -> Self {
        Self { width, lines: vec![Vec::new(); height as usize] }
    }

    fn dot(&mut self, [x, y]: [f32; 2], colour: Colour, cover: f32) {
        if let Some(line) = self.lines.get_mut(y as usize).filter(|_| x.min(y) >= 0.0 && x < self.width as f32) {
            line.extend((cover > 0.0).then_some((x as u32, colour, cover.min(1.0))));
        }
    }

    fn disc(&mut self, [x, y]: [f32; 2], radius: f32, colour: Colour) {
        let steps = -(radius as i32) - 1..=radius as i32 + 1;
        for (dx, dy) in steps.clone().flat_map(|dx| steps.clone().map(move |dy| (dx as f32, dy as f32))) {
            let pixel = [(x + dx).floor(), (y + dy).floor()];
            self.dot(pixel, colour, radius + 0.5 - (pixel[0] + 0.5 - x).hypot(pixel[1] + 0.5 - y));
        }
    }

    /// Draws text that is centred on a point, and turned about it by an angle in degrees.
    fn text(&mut self, text: &str, [x, y]: [f32; 2], (height, angle): (f32, f32), colour: Colour, alpha: f32) {
        let font = FONT.as_scaled(height);
        let (sine, cosine) = angle.to_radians().sin_cos();
        let advance = font.h_advance(font.glyph_id('0'));
        for (row, line) in text.lines().enumerate() {
            let baseline = (row as f32 - text.lines().count() as f32 / 2.0) * height + font.ascent();
            for (column, character) in line.chars().enumerate() {
                let left = (column as f32 - line.chars().count() as f32 / 2.0) * advance;
                let glyph = font.glyph_id(character).with_scale_and_position(height, (left.round(), baseline.round()));
                let Some(outline) = FONT.outline_glyph(glyph) else { continue };
                let corner = outline.px_bounds().min;
                outline.draw(|across, down, cover| {
                    let dx = corner.x + across as f32;
                    let dy = corner.y + down as f32;
                    self.dot(
                        [x + dx * cosine - dy * sine, y + dx * sine + dy * cosine].map(f32::round),
                        colour,
                        cover * alpha,
                    );
                });
            }
        }
    }

    /// As in the window, a ring marks a birth and a disc a death.
    pub(super) fn add_explanations(&mut self, cell_explanations: &[CellExplanation], view: &View, painter: &Painter) {
        let palette = &painter.palette;
        let size = painter.side as f32;
        for CellExplanation { cell, seen } in cell_explanations {
            let Some((x, y)) = cell.relative_to(&view.origin) else { continue };
            let middle = painter.pixel_of([x as f64 + 0.5, y as f64 + 0.5], view);
            let Some(count) = seen.count.map(|count| count.to_string()) else {
                if seen.next != seen.state() {
                    self.disc(middle, 0.27 * size, palette.ink(1.0));
                    self.disc(middle, 0.22 * size, palette.states[usize::from(seen.next)]);
                }
                continue;
            };
            let ink = match (palette.look.is_alive(seen.state()), palette.look.is_alive(seen.next)) {
                (false, true) => {
                    self.disc(middle, 0.42 * size, birth_colour(palette));
                    self.disc(middle, 0.35 * size, mix(palette.background(), birth_colour(palette), 0.2));
                    birth_colour(palette)
                }
                (true, false) => {
                    self.disc(middle, 0.38 * size, DEATH);
                    [255; 3]
                }
                (true, true) => palette.background(),
                (false, false) => palette.ink(if seen.state() == 0 { 0.6 } else { 1.0 }),
            };
            self.text(&count, middle, (0.66 * size / count.len() as f32, 0.0), ink, 1.0);
        }
    }

    pub(super) fn add_labels(&mut self, labels: &[Label], age: f64, view: &View, painter: &Painter) {
        let texel = (-f64::from(view.shift)).exp2();
        for label in labels {
            let Some((height, alpha)) = label.look_at(age, f64::from(painter.side) * texel) else { continue };
            let from_corner = &label.place.cell - &view.origin;
            let [x, y] = label.offset_at(age);
            let place = [(from_corner.x, x), (from_corner.y, y)]
                .map(|(cells, more)| (cells.to_f64().unwrap_or(1e30) + more) * texel);
            let [x, y] = painter.pixel_of(place, view);
            let look = (height, label.angle as f32);
            for [dx, dy] in
                [[-1.0, 0.0], [1.0, 0.0], [0.0, -1.0], [0.0, 1.0], [1.0, 1.0]].into_iter().filter(|_| label.has_shadow)
            {
                self.text(&label.text, [x + dx, y + dy], look, painter.palette.background(), alpha);
            }
            self.text(&label.text, [x, y], look, label.colour.unwrap_or(painter.palette.ink(1.0)), alpha);
        }
    }

    /// Paints the overlay on line `y` of the picture, which has three bytes for each pixel.
    pub(super) fn paint(&self, line: &mut [u8], y: u32) {
        let pixels = line.as_chunks_mut::<3>().0;
        for &(x, colour, cover) in self.lines.get(y as usize).into_iter().flatten() {
            pixels[x as usize] = mix(pixels[x as usize], colour, cover);
        }
    }
}
