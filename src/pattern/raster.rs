//! A screen-sized picture of cells: a state for each texel, or a density when zoomed out.

use crate::geometry::{Area, Point, Rect, low_bits, set_bits};
use num_bigint::BigInt;
use std::borrow::Cow;

/// The part of the world to draw. Each texel covers `2^shift` by `2^shift` cells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct View {
    pub origin: Point,
    pub shift: u32,
    pub width: u32,
    pub height: u32,
}

impl View {
    pub(crate) fn rect(&self) -> Rect {
        let cells = |texels: u32| BigInt::from(texels) << self.shift;
        Rect::sized(self.origin.clone(), cells(self.width), cells(self.height))
    }

    /// Moves the view up and left until texel boundaries line up with `anchor`. Each texel then covers the same cells
    /// while the user pans.
    pub(crate) fn aligned_to(&self, anchor: &Point) -> Self {
        let offset = &self.origin - anchor;
        let rounded = Point::new(offset.x >> self.shift << self.shift, offset.y >> self.shift << self.shift);
        Self { origin: anchor + &rounded, ..*self }
    }

    /// The texels of an aligned view, counted from `anchor`. Distances beyond 2^62 are clamped.
    pub(crate) fn texels_from(&self, anchor: &Point) -> Area {
        let offset = &self.origin - anchor;
        let far = BigInt::from(1_i64 << 62);
        let [left, top] = [offset.x, offset.y]
            .map(|cells| i64::try_from((cells >> self.shift).clamp(-&far, far.clone())).unwrap_or(0));
        Area::sized(left, top, self.width.into(), self.height.into())
    }

    pub(crate) fn texel_count(&self) -> usize {
        self.width as usize * self.height as usize
    }
}

/// One value for each texel of a view. If `view.shift` is 0, it is the cell's state. Otherwise it is a density, from 0
/// for no live cells to 255 for all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Raster {
    pub view: View,
    pub values: Vec<u8>,
}

/// The value of a texel that holds at least one live cell.
pub(crate) fn density_value(density: f32) -> u8 {
    (density * 255.0).ceil().clamp(1.0, 255.0) as u8
}

pub(crate) struct RasterBuilder {
    view: View,
    texels: Area,
    states: Vec<u8>,
    densities: Vec<f32>,
}

impl RasterBuilder {
    /// Positions will be given relative to `anchor`, to which `view` is aligned.
    pub(crate) fn new(view: View, anchor: &Point) -> Self {
        let [states, densities] = if view.shift == 0 { [view.texel_count(), 0] } else { [0, view.texel_count()] };
        Self { texels: view.texels_from(anchor), view, states: vec![0; states], densities: vec![0.0; densities] }
    }

    pub(crate) fn view(&self) -> &View {
        &self.view
    }

    /// Returns whether any part of a square of texels is in view.
    pub(crate) fn shows(&self, x: i64, y: i64, side: i64) -> bool {
        !self.texels.intersection(Area::sized(x, y, side, side)).is_empty()
    }

    /// The planes to draw: all of them when drawing states, or their union when drawing densities.
    pub(crate) fn layers<'a, const ROWS: usize>(&self, planes: &'a [[u64; ROWS]]) -> Cow<'a, [[u64; ROWS]]> {
        if self.view.shift == 0 || planes.len() == 1 {
            return planes.into();
        }
        vec![std::array::from_fn(|y| planes.iter().fold(0, |row, plane| row | plane[y]))].into()
    }

    fn index(&self, x: i64, y: i64) -> Option<usize> {
        self.texels
            .contains(x, y)
            .then(|| ((y - self.texels.top) * self.texels.width() + x - self.texels.left) as usize)
    }

    pub(crate) fn add_density(&mut self, x: i64, y: i64, density: f32) {
        if let Some(index) = self.index(x, y) {
            self.densities[index] += density.max(f32::MIN_POSITIVE);
        }
    }

    /// Adds rows of 64 cells. The first row starts at cell `(x, y)`.
    pub(crate) fn add_rows(&mut self, x: i64, y: i64, plane: usize, rows: &[u64]) {
        let shift = self.view.shift.min(62);
        let density_per_cell = 0.25_f32.powi(self.view.shift as i32);
        for (y, &row) in (y..).zip(rows).filter(|(_, row)| **row != 0) {
            if shift == 0 {
                for bit in set_bits(row) {
                    if let Some(index) = self.index(x + bit as i64, y) {
                        self.states[index] |= 1 << plane;
                    }
                }
                continue;
            }
            let mut rest = row;
            while rest != 0 {
                let texel = (x + i64::from(rest.trailing_zeros())) >> shift;
                let within = low_bits((((texel + 1) << shift) - x).min(64) as u32);
                self.add_density(texel, y >> shift, (rest & within).count_ones() as f32 * density_per_cell);
                rest &= !within;
            }
        }
    }

    pub(crate) fn finish(self) -> Raster {
        let values = match self.view.shift {
            0 => self.states,
            _ => self.densities.iter().map(|&density| if density > 0.0 { density_value(density) } else { 0 }).collect(),
        };
        Raster { view: self.view, values }
    }
}
