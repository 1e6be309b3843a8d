//! How large the cells of an exported picture are.

use super::painter;
use crate::rule::look::Lattice;
use crate::{BigInt, Rect, text};
use std::{fmt, str::FromStr};

pub(super) const LONGEST_SIDE: u32 = 65_535;

/// Whole pixels for a cell, or a power of two of cells for a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CellSize {
    pub(super) pixels: u32,
    pub(super) shift: u32,
}

impl CellSize {
    /// Returns the size at which one pixel covers `2^shift` cells in each direction.
    pub(crate) fn zoomed_out(shift: u32) -> Self {
        Self { pixels: 1, shift }
    }

    pub(super) fn texels(self, rect: &Rect) -> [BigInt; 2] {
        [rect.width(), rect.height()].map(|cells| ((cells - 1) >> self.shift) + 1)
    }

    pub(super) fn image(self, rect: &Rect, lattice: Lattice) -> [BigInt; 2] {
        let texels = self.texels(rect);
        let lattice = painter::drawn_lattice(lattice, self.pixels);
        match texels.each_ref().map(u32::try_from) {
            [Ok(columns), Ok(rows)] => painter::extent(lattice, [columns.into(), rows.into()])
                .map(|length| BigInt::from((length * f64::from(self.pixels)).ceil() as u64)),
            _ => texels.map(|texels| texels * self.pixels),
        }
    }

    pub(super) fn fits(self, rect: &Rect, lattice: Lattice, longest_side: u32, most_pixels: u64) -> bool {
        let [width, height] = self.image(rect, lattice);
        &width * &height <= most_pixels.into() && width.max(height) <= longest_side.into()
    }

    /// Returns the largest size that fits, of at most `pixels`.
    pub(super) fn fitting(pixels: u32, fits: impl Fn(Self) -> bool) -> Self {
        let sizes = (1..=pixels)
            .rev()
            .map(|pixels| Self { pixels, shift: 0 })
            .chain((1..).map(|shift| Self { pixels: 1, shift }));
        sizes.into_iter().find(|&size| fits(size)).expect("one pixel always fits")
    }
}

impl FromStr for CellSize {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let cells = match typed.trim().strip_prefix("1/") {
            Some(cells) => text::parse_count(cells).ok(),
            None => typed
                .trim()
                .parse::<f64>()
                .ok()
                .filter(|size| (1.0 / size).fract() == 0.0)
                .map(|size| BigInt::from((1.0 / size) as u64)),
        };
        match (typed.trim().parse(), cells) {
            (Ok(pixels @ 1..=LONGEST_SIDE), _) => Ok(Self { pixels, shift: 0 }),
            (_, Some(cells)) if cells > BigInt::ZERO && cells.magnitude().count_ones() == 1 => {
                Ok(Self { pixels: 1, shift: cells.bits() as u32 - 1 })
            }
            _ => Err(format!("give whole pixels from 1 to {LONGEST_SIDE}, or 1/2, 1/4, 1/8 and so on")),
        }
    }
}

impl fmt::Display for CellSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shift {
            0 => write!(f, "{}", self.pixels),
            shift @ ..=16 => write!(f, "1/{}", 1 << shift),
            shift => write!(f, "1/2^{shift}"),
        }
    }
}
