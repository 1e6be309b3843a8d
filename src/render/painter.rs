//! Enlarges a raster's texels to the pixels of an exported picture.

use super::palette::{Colour, Palette, mix};
use super::shading::Shading;
use super::theme::Theme;
use crate::pattern::raster::View;
use crate::rule::icons::{Icons, mean};
use crate::rule::look::Lattice;

/// A cell of at least this many pixels is drawn as a shape.
pub(crate) const SHAPED_CELL: u32 = 6;
/// A cell of at least this many pixels is drawn as its icon, if it has one.
pub(crate) const ICON_CELL: u32 = 8;

/// Returns the lattice on which cells of this size are drawn. Small cells are always squares.
pub(super) fn drawn_lattice(lattice: Lattice, pixels: u32) -> Lattice {
    if pixels >= SHAPED_CELL { lattice } else { Lattice::Square }
}

/// Returns the width and height, in columns, that so many columns and rows take up.
pub(super) fn extent(lattice: Lattice, [columns, rows]: [f64; 2]) -> [f64; 2] {
    let [left, top] = overhang(lattice);
    [columns + rows * lattice.lean() + 2.0 * left, rows * lattice.row_pitch() + 2.0 * top]
}

/// Returns how far the outermost cells reach beyond their columns and rows.
fn overhang(lattice: Lattice) -> [f64; 2] {
    match lattice {
        Lattice::Square => [0.0, 0.0],
        Lattice::Hexagonal => [0.0, 0.15],
        Lattice::Triangular | Lattice::UpturnedTriangular => [0.5, 0.0],
    }
}

pub(super) struct Painter {
    pub palette: Palette,
    pub side: u32,
    pub has_grid_lines: bool,
    pub lattice: Lattice,
    /// A GIF has too few colours for smooth edges.
    is_smooth: bool,
    /// How much of each pixel a live square covers. Empty for plain squares.
    coverage: Vec<f32>,
}

impl Painter {
    pub(super) fn new(palette: Palette, side: u32, is_smooth: bool) -> Self {
        let is_rounded = (SHAPED_CELL..=1024).contains(&side) && palette.theme != Theme::CoordinateExact;
        let size = side as f32;
        // The shape of `cell_cover` in shaders/canvas.wgsl.
        let half = 0.47 * size;
        let radius = 0.2 * size;
        let cover = |pixel: u32| {
            let [x, y] = [pixel % side, pixel / side]
                .map(|along| ((along as f32 + 0.5 - size / 2.0).abs() - half + radius).max(0.0));
            let cover = (0.5 + radius - x.hypot(y)).clamp(0.0, 1.0);
            if is_smooth { cover } else { cover.round() }
        };
        let coverage = if is_rounded { (0..side * side).map(cover).collect() } else { Vec::new() };
        Self {
            lattice: drawn_lattice(palette.look.lattice, side),
            palette,
            side,
            has_grid_lines: false,
            is_smooth,
            coverage,
        }
    }

    /// Returns the pixels across and down for a raster of this size.
    pub(super) fn size(&self, columns: u32, rows: u32) -> [u32; 2] {
        extent(self.lattice, [columns.into(), rows.into()]).map(|length| (length * f64::from(self.side)).ceil() as u32)
    }

    /// Returns the pixel for a place that is given in columns and rows of a view.
    pub(super) fn pixel_of(&self, place: [f64; 2], view: &View) -> [f32; 2] {
        let [x, y] = self.lattice.to_screen(place);
        let [left, top] = overhang(self.lattice);
        [x + left + f64::from(view.height) * self.lattice.lean(), y + top]
            .map(|along| (along * f64::from(self.side)) as f32)
    }

    /// Returns one row of pixels. A picture can be put together from several rasters only if its cells are squares.
    pub(super) fn line(&self, shading: &Shading, y: u32) -> Vec<u8> {
        let view = &shading.raster.view;
        let mut line = Vec::with_capacity(3 * self.size(view.width, view.height)[0] as usize);
        if self.lattice != Lattice::Square {
            self.shapes(&mut line, shading, y);
            return line;
        }
        self.squares(&mut line, shading, y as usize);
        if self.has_grid_lines {
            let step = if y.is_multiple_of(self.side) { 1 } else { self.side as usize };
            for pixel in line.as_chunks_mut::<3>().0.iter_mut().step_by(step) {
                *pixel = self.line_colour();
            }
        }
        line
    }

    fn line_colour(&self) -> Colour {
        self.palette.ink(0.16)
    }

    fn squares(&self, line: &mut Vec<u8>, shading: &Shading, y: usize) {
        let side = self.side as usize;
        let row = y / side;
        let y_in_cell = y % side;
        let icons = self.palette.look.icons.get().filter(|_| self.side >= ICON_CELL);
        let coverage = self.coverage.get(y_in_cell * side..(y_in_cell + 1) * side);
        for column in 0..shading.raster.view.width as usize {
            let state = shading.value(column, row);
            let coverage = coverage.filter(|_| state != 0);
            if let Some(icons) = icons.filter(|_| state != 0) {
                line.extend((0..side).flat_map(|x| self.icon_pixel(icons, state, [x, y_in_cell])));
            } else if coverage.is_none() && !shading.has_glow() {
                line.extend(std::iter::repeat_n(shading.colour(column, row), side).flatten());
            } else {
                let (colour, opacity) = shading.cell(column, row);
                for x in 0..side {
                    let position = [column * side + x, y].map(|pixels| (pixels as f32 + 0.5) / side as f32);
                    let cover = coverage.map_or(1.0, |coverage| coverage[x]);
                    line.extend(mix(shading.background(column, row, position), colour, opacity * cover));
                }
            }
        }
    }

    fn icon_pixel(&self, icons: &Icons, state: u8, [x, y]: [usize; 2]) -> Colour {
        let sample = |(dx, dy): (f32, f32)| {
            icons.at(state, [x as f32 + dx, y as f32 + dy].map(|along| along / self.side as f32))
        };
        let pixel = mean([(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)].map(sample));
        let ground = mix(self.palette.background(), [0; 3], f32::from(pixel[3]) / 255.0);
        [0, 1, 2].map(|channel| ground[channel].saturating_add(pixel[channel]))
    }

    fn shapes(&self, line: &mut Vec<u8>, shading: &Shading, y: u32) {
        let view = &shading.raster.view;
        let size = f64::from(self.side);
        let [left, top] = overhang(self.lattice);
        let is_origin_odd = view.origin.is_odd();
        let left = left + f64::from(view.height) * self.lattice.lean();
        for x in 0..self.size(view.width, view.height)[0] {
            let screen = [(f64::from(x) + 0.5) / size - left, (f64::from(y) + 0.5) / size - top];
            let place = self.lattice.to_place(screen);
            let spot = self.lattice.spot(place, is_origin_odd);
            let [column, row] = spot.cell;
            if !(0.0..view.width.into()).contains(&column) || !(0.0..view.height.into()).contains(&row) {
                line.extend(self.palette.background());
                continue;
            }
            if self.has_grid_lines && spot.depth * size < 0.6 {
                line.extend(self.line_colour());
                continue;
            }
            let [column, row] = [column as usize, row as usize];
            let smooth_cover = ((spot.depth - 0.03) * size + 0.5).clamp(0.0, 1.0) as f32;
            let cover = match shading.value(column, row) {
                0 => 1.0,
                _ if self.is_smooth => smooth_cover,
                _ => smooth_cover.round(),
            };
            let (colour, opacity) = shading.cell(column, row);
            let background = shading.background(column, row, place.map(|texels| texels as f32));
            line.extend(mix(background, colour, opacity * cover));
        }
    }
}
