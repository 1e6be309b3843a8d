//! The size of a grid, and how its edges join.
//!
//! A [`Topology`] is a width, a height and a kind of [`Edges`]. It is written as the suffix of a rule, such as
//! `:T640,480`, and a [`GridError`] says why a grid is not valid. [`Boundary`] is the simpler list of choices that the
//! window and the command line offer.
//!
//! [`Topology::source`] maps any position outside the grid to the cell that appears there. Engines use it to fill a
//! border around the grid, so their kernels need not know about edges.

mod error;
mod suffix;

pub(crate) use error::GridError;

use crate::geometry::{Area, Point, Rect};

/// The longest side of a bounded grid, as in Golly.
pub(crate) const MAX_SIDE: u32 = 2_000_000_000;

/// How the edges of a grid join.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Edges {
    Dead,
    Alive,
    Mirror,
    /// Crossing the bottom adds `shift_x` to x; crossing the right adds `shift_y` to y.
    Torus {
        shift_x: i64,
        shift_y: i64,
    },
    /// `flips_x` twists the top and bottom edges; otherwise the left and right ones twist.
    Klein {
        flips_x: bool,
        shifted: bool,
    },
    Cross,
    Sphere,
}

/// The kinds of grid that a user picks from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub(crate) enum Boundary {
    Infinite,
    Wrap,
    Dead,
    Alive,
    Mirror,
    Klein,
    Cross,
    Sphere,
}

/// A grid's size and edges. A side of zero is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Topology {
    pub width: u32,
    pub height: u32,
    pub edges: Edges,
}

/// A straight line of grid cells that appears as part of a row outside the grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SourceRun {
    pub x: i64,
    pub y: i64,
    pub step: (i64, i64),
    pub length: i64,
}

impl Topology {
    pub(crate) const PLANE: Self = Self { width: 0, height: 0, edges: Edges::Dead };

    pub(crate) fn torus(width: u32, height: u32) -> Self {
        Self { width, height, edges: Edges::Torus { shift_x: 0, shift_y: 0 } }
    }

    /// Checks a grid and converts it to Golly's canonical form.
    pub(crate) fn new(width: u32, height: u32, edges: Edges) -> Result<Self, GridError> {
        if width.max(height) > MAX_SIDE {
            return Err(GridError::SideTooLong { limit: MAX_SIDE });
        }
        let grid = Self { width, height, edges };
        if !grid.is_bounded() && !grid.is_plain() {
            return Err(GridError::InfiniteSide);
        }
        let edges = match edges {
            _ if grid.is_plane() => Edges::Dead,
            Edges::Torus { shift_x, shift_y } if shift_x != 0 && shift_y != 0 => {
                return Err(GridError::TwoShifts);
            }
            Edges::Torus { shift_x, shift_y } => {
                Edges::Torus { shift_x: shift_x % i64::from(width.max(1)), shift_y: shift_y % i64::from(height.max(1)) }
            }
            Edges::Klein { flips_x, shifted } => {
                let twisted = if flips_x { width } else { height };
                Edges::Klein { flips_x, shifted: shifted && twisted % 2 == 0 }
            }
            Edges::Sphere if width != height => return Err(GridError::SphereNotSquare),
            other => other,
        };
        Ok(Self { edges, ..grid })
    }

    pub(crate) fn with_boundary(boundary: Boundary, width: u32, height: u32) -> Result<Self, GridError> {
        let edges = match boundary {
            Boundary::Infinite => return Ok(Self::PLANE),
            Boundary::Wrap => Self::torus(width, height).edges,
            Boundary::Dead => Edges::Dead,
            Boundary::Alive => Edges::Alive,
            Boundary::Mirror => Edges::Mirror,
            Boundary::Klein => Edges::Klein { flips_x: true, shifted: false },
            Boundary::Cross => Edges::Cross,
            Boundary::Sphere => Edges::Sphere,
        };
        Self::new(width, height, edges)
    }

    /// Swaps x and y.
    pub(crate) fn transposed(self) -> Self {
        let edges = match self.edges {
            Edges::Torus { shift_x, shift_y } => Edges::Torus { shift_x: shift_y, shift_y: shift_x },
            Edges::Klein { flips_x, shifted } => Edges::Klein { flips_x: !flips_x, shifted },
            edges => edges,
        };
        Self { width: self.height, height: self.width, edges }
    }

    pub(crate) fn boundary(self) -> Boundary {
        match self.edges {
            _ if self.is_plane() => Boundary::Infinite,
            Edges::Dead => Boundary::Dead,
            Edges::Alive => Boundary::Alive,
            Edges::Mirror => Boundary::Mirror,
            Edges::Torus { .. } => Boundary::Wrap,
            Edges::Klein { .. } => Boundary::Klein,
            Edges::Cross => Boundary::Cross,
            Edges::Sphere => Boundary::Sphere,
        }
    }

    pub(crate) fn is_plane(self) -> bool {
        self.width == 0 && self.height == 0
    }

    pub(crate) fn is_bounded(self) -> bool {
        self.width != 0 && self.height != 0
    }

    /// Returns whether the grid has dead edges, or is a torus with no shift.
    pub(crate) fn is_plain(self) -> bool {
        matches!(self.edges, Edges::Dead | Edges::Torus { shift_x: 0, shift_y: 0 })
    }

    /// Whether crossing an edge reflects or turns the grid.
    pub(crate) fn is_twisted(self) -> bool {
        matches!(self.edges, Edges::Mirror | Edges::Klein { .. } | Edges::Cross | Edges::Sphere)
    }

    /// The state of every cell beyond the edges, or `None` if the edges are joined or mirrored.
    pub(crate) fn wall(self) -> Option<u8> {
        match self.edges {
            Edges::Dead => Some(0),
            Edges::Alive => Some(1),
            _ => None,
        }
    }

    pub(crate) fn cell_count(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The top-left cell; zero along an infinite side.
    pub(crate) fn corner(self) -> Point {
        Point::new(-i64::from(self.width / 2), -i64::from(self.height / 2))
    }

    /// The grid relative to [`Self::corner`]. An infinite side reaches as far as an [`Area`] can.
    pub(crate) fn area(self) -> Area {
        let span = |side: u32| if side == 0 { (-1 << 61, 1 << 61) } else { (0, i64::from(side)) };
        let (left, right) = span(self.width);
        let (top, bottom) = span(self.height);
        Area { left, top, right, bottom }
    }

    pub(crate) fn rect(self) -> Option<Rect> {
        self.is_bounded().then(|| Rect::sized(self.corner(), self.width, self.height))
    }

    /// The part of `rect` that lies on the grid.
    pub(crate) fn clip(self, rect: &Rect) -> Option<Rect> {
        let mut grid = Rect::sized(self.corner(), self.width, self.height);
        if self.width == 0 {
            grid.min.x = rect.min.x.clone();
            grid.end.x = rect.end.x.clone();
        }
        if self.height == 0 {
            grid.min.y = rect.min.y.clone();
            grid.end.y = rect.end.y.clone();
        }
        grid.intersection(rect)
    }

    /// Returns the grid cell that appears at `(x, y)`, or `None` beyond a dead or live edge. Both positions are
    /// relative to [`Self::corner`].
    ///
    /// Copies of the grid tile the whole plane, so this works at any distance from the edges.
    pub(crate) fn source(self, x: i64, y: i64) -> Option<(i64, i64)> {
        if self.area().contains(x, y) {
            return Some((x, y));
        }
        let (width, height) = (i64::from(self.width), i64::from(self.height));
        let wrap = |value: i64, side: i64| value.checked_rem_euclid(side).unwrap_or(value);
        let across = x.checked_div_euclid(width).unwrap_or(0);
        let down = y.checked_div_euclid(height).unwrap_or(0);
        let flip = |value: i64, crossings: i64, shifted: bool| {
            if crossings % 2 == 0 { value } else { -1 - value - i64::from(shifted) }
        };
        let (x, y) = match self.edges {
            Edges::Dead | Edges::Alive => return None,
            Edges::Mirror => (flip(x, across, false), flip(y, down, false)),
            Edges::Torus { shift_x, shift_y } => (x + down * shift_x, y + across * shift_y),
            Edges::Klein { flips_x: true, shifted } => (flip(x, down, shifted), y),
            Edges::Klein { flips_x: false, shifted } => (x, flip(y, across, shifted)),
            Edges::Cross => (flip(x, down, false), flip(y, across, false)),
            Edges::Sphere => match (across % 2 == 0, down % 2 == 0) {
                (true, true) => (x, y),
                (false, true) => (y, -1 - x),
                (true, false) => (-1 - y, x),
                (false, false) => (-1 - x, -1 - y),
            },
        };
        Some((wrap(x, width), wrap(y, height)))
    }

    /// Returns the source cells of `(x, y)` and of the positions to its right, for as long as they form a straight
    /// line.
    pub(crate) fn run(self, x: i64, y: i64) -> Option<SourceRun> {
        let (width, height) = (i64::from(self.width), i64::from(self.height));
        let first = self.source(x, y)?;
        let step = self.source(x + 1, y).map_or((0, 0), |next| (next.0 - first.0, next.1 - first.1));
        let (step, cells_to_edge) = match step {
            (1, 0) => (step, width - first.0),
            (-1, 0) => (step, first.0 + 1),
            (0, 1) => (step, height - first.1),
            (0, -1) => (step, first.1 + 1),
            _ => ((1, 0), 1),
        };
        Some(SourceRun { x: first.0, y: first.1, step, length: cells_to_edge.min(width - x.rem_euclid(width)) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(suffix: &str) -> Topology {
        suffix.parse().unwrap()
    }

    #[test]
    fn neighbours_beyond_an_edge_are_those_of_golly() {
        for (suffix, outside, inside) in [
            ("T10+3,6", (2, 6), (5, 0)),
            ("T10+3,6", (2, -1), (9, 5)),
            ("T10,6-1", (10, 0), (0, 5)),
            ("K10*,6", (2, -1), (7, 5)),
            ("K10*+1,6", (2, 6), (6, 0)),
            ("K10,6", (-1, 1), (9, 4)),
            ("C10,6", (-1, -1), (0, 0)),
            ("S8", (-1, 3), (3, 0)),
            ("S8", (3, 8), (7, 3)),
            ("S8", (8, -1), (7, 0)),
            ("M10,6", (10, -1), (9, 0)),
            ("T0,6", (-500, 6), (-500, 0)),
        ] {
            assert_eq!(grid(suffix).source(outside.0, outside.1), Some(inside), "{suffix}");
        }
        assert_eq!(grid("P10,6").source(10, 0), None);
    }

    #[test]
    fn runs_agree_with_single_cells() {
        for suffix in ["T2+1,3", "T7,5+2", "K6*+1,5", "K5,4*", "C3,2", "S1", "S5", "M4,1"] {
            let grid = grid(suffix);
            for (x, y) in grid.area().grown(12).points() {
                let run = grid.run(x, y).unwrap();
                for i in 0..run.length {
                    let along = (run.x + i * run.step.0, run.y + i * run.step.1);
                    assert_eq!(grid.source(x + i, y), Some(along), "{suffix}");
                }
            }
        }
    }

    #[test]
    fn suffixes_print_as_golly_prints_them() {
        for (typed, canonical) in [
            ("t7", "T7,7"),
            ("T20+23,13", "T20+3,13"),
            ("T20-3,13", "T20-3,13"),
            ("K20,13", "K20,13*"),
            ("k20*+3,13", "K20*+1,13"),
            ("K21*+1,13", "K21*,13"),
            ("T0,0", ""),
        ] {
            assert_eq!(grid(typed).to_string(), canonical);
        }
    }

    #[test]
    fn an_invalid_suffix_gives_its_cause() {
        for (suffix, cause) in [
            ("S5,5", GridError::SphereWithTwoSizes),
            ("T5+1,5+1", GridError::TwoShifts),
            ("K0,5", GridError::InfiniteSide),
            ("K5*,5*", GridError::TwoTwists),
            ("K6+1,6*", GridError::ShiftOnUntwistedEdge),
            ("T5*,5", GridError::UnexpectedTwist),
            ("Q5", GridError::UnknownKind),
            ("T", GridError::InvalidSide { limit: MAX_SIDE }),
            ("P5+1,5", GridError::UnexpectedShift),
        ] {
            assert_eq!(suffix.parse::<Topology>(), Err(cause), "{suffix}");
        }
    }
}
