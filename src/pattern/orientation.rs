//! The eight ways in which a pattern can be turned and flipped.

use super::cells::{Cell, Pattern};
use super::transform::Turn;
use crate::geometry::Area;

/// One of the eight ways to flip and turn a square. It transposes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Orientation {
    pub transposes: bool,
    pub flips_x: bool,
    pub flips_y: bool,
}

impl Orientation {
    /// All eight, beginning with the one that changes nothing.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..8).map(|bits| Self { transposes: bits & 4 != 0, flips_x: bits & 1 != 0, flips_y: bits & 2 != 0 })
    }

    /// Turns a cell about the origin.
    pub(crate) fn of(self, (x, y): (i64, i64)) -> (i64, i64) {
        let (x, y) = if self.transposes { (y, x) } else { (x, y) };
        (if self.flips_x { -x } else { x }, if self.flips_y { -y } else { y })
    }

    /// Turns a cell about the centre of an area, which must be square if the orientation transposes.
    pub(crate) fn within(self, area: Area, (x, y): (i64, i64)) -> (i64, i64) {
        let (x, y) = self.of((x - area.left, y - area.top));
        (
            x + if self.flips_x { area.right - 1 } else { area.left },
            y + if self.flips_y { area.bottom - 1 } else { area.top },
        )
    }

    pub(crate) fn of_cells(self, cells: &[Cell]) -> Vec<Cell> {
        let turned = |&(x, y, state): &Cell| {
            let (x, y) = self.of((x, y));
            (x, y, state)
        };
        cells.iter().map(turned).collect()
    }

    pub(crate) fn of_pattern(self, pattern: &Pattern) -> Pattern {
        let turns = [(self.transposes, Turn::Transpose), (self.flips_x, Turn::FlipX), (self.flips_y, Turn::FlipY)];
        turns.into_iter().filter(|(applies, _)| *applies).fold(pattern.clone(), |cells, (_, turn)| cells.turned(turn))
    }
}
