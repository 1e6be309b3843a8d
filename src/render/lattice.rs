//! Where hexagons and triangles lie. `shaders/canvas.wgsl` has the same shapes.
//!
//! A *place* is in columns and rows, so the cell (x, y) is about x + ½, y + ½. Distances on the screen are
//! in the width of a column.

use crate::rule::look::Lattice;

/// Half the square root of three.
const SINE_60: f64 = 0.866_025_403_784_438_6;

/// The cell that contains a place, and the distance from that place to the cell's border.
pub(crate) struct CellHit {
    pub cell: [f64; 2],
    pub depth: f64,
}

impl Lattice {
    pub(crate) fn row_pitch(self) -> f64 {
        match self {
            Self::Square => 1.0,
            Self::Hexagonal => SINE_60,
            Self::Triangular | Self::UpturnedTriangular => 2.0 * SINE_60,
        }
    }

    /// Returns how far each row lies to the left of the one above.
    pub(crate) fn lean(self) -> f64 {
        if self == Self::Hexagonal { 0.5 } else { 0.0 }
    }

    pub(crate) fn to_screen(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x - y * self.lean(), y * self.row_pitch()]
    }

    pub(crate) fn to_place(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x + y / self.row_pitch() * self.lean(), y / self.row_pitch()]
    }

    /// Returns the cell that contains a place. `is_origin_odd` is the parity of x + y in the world at the place (0, 0).
    pub(crate) fn spot(self, [x, y]: [f64; 2], is_origin_odd: bool) -> CellHit {
        let offset_from = |[column, row]: [f64; 2]| self.to_screen([x - column - 0.5, y - row - 0.5]);
        let in_cell = |cell: [f64; 2]| {
            let [across, down] = offset_from(cell);
            let depth = match self {
                Self::Square => 0.5 - across.abs().max(down.abs()),
                Self::Hexagonal => 0.5 - across.abs().max(0.5 * across.abs() + SINE_60 * down.abs()),
                Self::Triangular | Self::UpturnedTriangular => {
                    let points_up = self.points_up(((cell[0] + cell[1]).rem_euclid(2.0) == 1.0) != is_origin_odd);
                    let from_base = SINE_60 + if points_up { -down } else { down };
                    from_base.min(SINE_60 * (1.0 - across.abs()) - 0.5 * from_base)
                }
            };
            CellHit { cell, depth }
        };
        let [first, second] = match self {
            Self::Square => [[x.floor(), y.floor()]; 2],
            Self::Hexagonal => {
                [0.0, 1.0].map(|step| (y - 0.5).floor() + step).map(|row| [(x - 0.5 * (y - row - 0.5)).floor(), row])
            }
            Self::Triangular | Self::UpturnedTriangular => [0.0, 1.0].map(|step| [(x - 0.5).floor() + step, y.floor()]),
        }
        .map(in_cell);
        if first.depth >= second.depth { first } else { second }
    }
}
