//! Enlarges a raster's texels to the pixels of an exported picture.

use super::canvas::{ICON_CELL, SHAPED_CELL};
use super::palette::{Colour, Palette, mix};
use super::theme::Theme;
use crate::pattern::raster::{Raster, View};
use crate::rule::icons::{Icons, mean};
use crate::rule::look::Lattice;

/// The lattice that cells of so many pixels are drawn on.
pub(super) fn drawn_lattice(lattice: Lattice, pixels: u32) -> Lattice {
    if pixels >= SHAPED_CELL { lattice } else { Lattice::Square }
}

/// The width and height, in columns, that so many columns and rows take up.
pub(super) fn extent(lattice: Lattice, [columns, rows]: [f64; 2]) -> [f64; 2] {
    let [left, top] = overhang(lattice);
    [columns + rows * lattice.lean() + 2.0 * left, rows * lattice.row_pitch() + 2.0 * top]
}

/// How far the outermost cells reach beyond their columns and rows.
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
        let (half, radius) = (0.47 * size, 0.2 * size);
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

    /// The pixels across and down for a raster of this size.
    pub(super) fn size(&self, columns: u32, rows: u32) -> [u32; 2] {
        extent(self.lattice, [columns.into(), rows.into()]).map(|length| (length * f64::from(self.side)).ceil() as u32)
    }

    /// For a place in columns and rows of a view.
    pub(super) fn pixel_of(&self, place: [f64; 2], view: &View) -> [f32; 2] {
        let ([x, y], [left, top]) = (self.lattice.to_screen(place), overhang(self.lattice));
        [x + left + f64::from(view.height) * self.lattice.lean(), y + top]
            .map(|along| (along * f64::from(self.side)) as f32)
    }

    /// One row of pixels. Only on squares can a picture be made of several rasters.
    pub(super) fn line(&self, raster: &Raster, glow: &[u8], y: u32) -> Vec<u8> {
        let mut line = Vec::with_capacity(3 * self.size(raster.view.width, raster.view.height)[0] as usize);
        if self.lattice != Lattice::Square {
            self.shapes(&mut line, raster, glow, y);
            return line;
        }
        self.squares(&mut line, raster, glow, y as usize);
        if self.has_grid_lines {
            let step = if y.is_multiple_of(self.side) { 1 } else { self.side as usize };
            line.as_chunks_mut::<3>().0.iter_mut().step_by(step).for_each(|pixel| *pixel = self.line_colour());
        }
        line
    }

    fn line_colour(&self) -> Colour {
        self.palette.ink(0.16)
    }

    fn behind(&self, glow: &[u8], index: usize) -> Colour {
        self.palette.dead[usize::from(glow.get(index).copied().unwrap_or(0))]
    }

    fn squares(&self, line: &mut Vec<u8>, raster: &Raster, glow: &[u8], y: usize) {
        let (colours, side, width) =
            (self.palette.colours(raster, glow), self.side as usize, raster.view.width as usize);
        let (row, y) = (y / side, y % side);
        let icons = self.palette.look.icons.get().filter(|_| self.side >= ICON_CELL);
        for x in 0..width {
            let (colour, index) = (colours(x, row), row * width + x);
            match (raster.values[index], icons, self.coverage.get(y * side..(y + 1) * side)) {
                (state @ 1.., Some(icons), _) => {
                    line.extend((0..side).flat_map(|x| self.icon_pixel(icons, state, [x, y])))
                }
                (1.., _, Some(coverage)) => {
                    line.extend(coverage.iter().flat_map(|&cover| mix(self.behind(glow, index), colour, cover)));
                }
                _ => (0..side).for_each(|_| line.extend(colour)),
            }
        }
    }

    fn icon_pixel(&self, icons: &Icons, state: u8, [x, y]: [usize; 2]) -> Colour {
        let sample = |(dx, dy): (f32, f32)| {
            icons.at(state, [x as f32 + dx, y as f32 + dy].map(|along| along / self.side as f32))
        };
        let pixel = mean([(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)].map(sample));
        let ground = mix(self.palette.ground(), [0; 3], f32::from(pixel[3]) / 255.0);
        [0, 1, 2].map(|channel| ground[channel].saturating_add(pixel[channel]))
    }

    fn shapes(&self, line: &mut Vec<u8>, raster: &Raster, glow: &[u8], y: u32) {
        let (colours, view, size) = (self.palette.colours(raster, glow), &raster.view, f64::from(self.side));
        let ([left, top], is_origin_odd) = (overhang(self.lattice), view.origin.is_odd());
        let left = left + f64::from(view.height) * self.lattice.lean();
        for x in 0..self.size(view.width, view.height)[0] {
            let screen = [(f64::from(x) + 0.5) / size - left, (f64::from(y) + 0.5) / size - top];
            let spot = self.lattice.spot(self.lattice.to_place(screen), is_origin_odd);
            let [column, row] = spot.cell;
            if !(0.0..view.width.into()).contains(&column) || !(0.0..view.height.into()).contains(&row) {
                line.extend(self.palette.ground());
                continue;
            }
            if self.has_grid_lines && spot.depth * size < 0.6 {
                line.extend(self.line_colour());
                continue;
            }
            let cover = ((spot.depth - 0.03) * size + 0.5).clamp(0.0, 1.0) as f32;
            let behind = self.behind(glow, row as usize * view.width as usize + column as usize);
            line.extend(mix(
                behind,
                colours(column as usize, row as usize),
                if self.is_smooth { cover } else { cover.round() },
            ));
        }
    }
}
