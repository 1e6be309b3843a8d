//! The colour of a texel that covers many cells. Its hue comes from its coordinates, and its brightness from its
//! density. `shaders/colour.wgsl` and `shaders/density_range.wgsl` compute the same for the window.

use crate::pattern::raster::View;
use crate::topology::Topology;
use num_traits::ToPrimitive;

/// The hue at the origin, as a share of the palette's table.
pub(super) const MIDDLE_HUE: f32 = 0.3;
pub(super) const HUE_PER_DOUBLING: f32 = 0.34;
/// In a sparse view even the thinnest texel is bright, so that a lone glider never vanishes.
pub(super) const LEAST_SPARSE_OPACITY: f32 = 0.8;
pub(super) const LEAST_FITTED_OPACITY: f32 = 0.1;
/// Between these shares of occupied texels, a view changes from sparse to crowded.
pub(super) const SPARSE_OCCUPANCY: f32 = 0.15;
pub(super) const CROWDED_OCCUPANCY: f32 = 0.5;

/// A hue that runs once through the rainbow across a grid, and ever more slowly beyond it. It depends on a cell's
/// coordinates alone, so a place keeps its hue at every zoom.
#[derive(Clone, Copy, Default)]
pub(super) struct BroadHue {
    /// 2x + y at the first texel, in sides of the grid, and its change for one texel.
    pub origin: f32,
    pub step: f32,
}

impl BroadHue {
    pub(super) fn new(view: &View, grid: Topology) -> Self {
        const SIDE_ON_THE_PLANE: f64 = 1024.0;
        /// From further out the numbers would not fit an `f32`, so the hue then follows the zoom.
        const LARGEST_SHIFT: u32 = 60;
        let side = match grid.rect() {
            Some(_) => (2.0 * f64::from(grid.width) + f64::from(grid.height)) / 3.0,
            None => SIDE_ON_THE_PLANE,
        };
        let shift = view.shift.min(LARGEST_SHIFT);
        let along = (2_u8 * &view.origin.x + &view.origin.y) >> (view.shift - shift);
        let origin = along.to_f64().unwrap_or(0.0) / side;
        Self { origin: origin.clamp(-1e30, 1e30) as f32, step: (f64::from(shift).exp2() / side) as f32 }
    }

    /// Returns the index into a table of hues.
    pub(super) fn at(self, x: usize, y: usize) -> usize {
        let along = self.origin + self.step * (2 * x + y) as f32;
        let hue = MIDDLE_HUE + HUE_PER_DOUBLING * along.signum() * (1.0 + along.abs()).log2();
        (255.0 * hue.rem_euclid(1.0)) as usize
    }
}

/// Sums over the densities of one raster, or of several bands of a picture.
#[derive(Default)]
pub(crate) struct DensitySums {
    texels: u64,
    occupied: u64,
    sum: u64,
    sum_of_squares: u64,
}

impl DensitySums {
    pub(crate) fn of(densities: &[u8]) -> Self {
        let mut sums = Self::default();
        sums.add(densities);
        sums
    }

    pub(super) fn add(&mut self, densities: &[u8]) {
        self.texels += densities.len() as u64;
        for density in densities.iter().copied().map(u64::from) {
            self.occupied += density.min(1);
            self.sum += density;
            self.sum_of_squares += density * density;
        }
    }

    /// Returns the share of the texels that hold any cell.
    pub(super) fn occupancy(&self) -> f32 {
        self.occupied as f32 / self.texels.max(1) as f32
    }

    pub(crate) fn range(&self) -> DensityRange {
        let count = self.occupied.max(1) as f64;
        let mean = self.sum as f64 / count;
        let deviation = (self.sum_of_squares as f64 / count - mean * mean).max(0.0).sqrt();
        DensityRange {
            // The range begins one lower, so that a world of a single density is bright.
            low: (mean - 2.0 * deviation - 1.0).max(0.0) as f32,
            high: (mean + 2.0 * deviation).max(1.0) as f32,
            crowding: ((self.occupancy() - SPARSE_OCCUPANCY) / (CROWDED_OCCUPANCY - SPARSE_OCCUPANCY)).clamp(0.0, 1.0),
        }
    }
}

/// The range of densities over which a crowded view goes from dark to bright.
#[derive(Clone, Copy)]
pub(crate) struct DensityRange {
    low: f32,
    high: f32,
    /// From 0 for a sparse view to 1 for a crowded one.
    crowding: f32,
}

impl DensityRange {
    pub(super) fn opacity(self, density: u8) -> f32 {
        let between = |from: f32, to: f32, share: f32| from + (to - from) * share.clamp(0.0, 1.0);
        let sparse = between(LEAST_SPARSE_OPACITY, 1.0, f32::from(density) / 255.0);
        let fitted = between(LEAST_FITTED_OPACITY, 1.0, (f32::from(density) - self.low) / (self.high - self.low));
        between(sparse, fitted, self.crowding)
    }
}
