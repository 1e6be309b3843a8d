//! Says in which direction all cells of a square move.
//!
//! A base square of 32x32 cells *moves* with a velocity if its middle, after 8 generations, equals its present cells
//! moved by that velocity. A larger square moves if all base squares within it do, at every multiple of 16 cells. After
//! 8 generations its cells are then the present ones moved, apart from a rim of 8 cells. The same holds for the next 8
//! generations, with another such rim, and so on. So its result is its present cells moved, whatever the rule is.

use crate::geometry::SPACESHIP_MOVES;

/// Returns the velocity of one of the [`SPACESHIP_MOVES`], in cells for each 8 generations.
pub(super) fn velocity((dx, dy): (i32, i32)) -> (i32, i32) {
    (2 * dx, 2 * dy)
}

/// A set of [`SPACESHIP_MOVES`]. A square with few or no cells can move with several.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Directions(pub u8);

impl Directions {
    pub(super) const NONE: Self = Self(0);
    pub(super) const ALL: Self = Self(u8::MAX);

    /// Returns the directions of a base square, given its rows and those of its result.
    pub(super) fn of_base_square(rows: &[u32; 32], result: &[u16; 16]) -> Self {
        let mut directions = 0;
        for (direction, (dx, dy)) in SPACESHIP_MOVES.map(velocity).into_iter().enumerate() {
            let sources = &rows[(8 - dy) as usize..][..16];
            let differences =
                sources.iter().zip(result).fold(0, |any, (row, next)| any | (row >> (8 - dx)) as u16 ^ next);
            directions |= u8::from(differences == 0) << direction;
        }
        Self(directions)
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Adds the reverse of each direction.
    pub(super) fn both_ways(self) -> Self {
        Self(self.0 | self.0.rotate_left(4))
    }

    pub(super) fn velocity(self) -> Option<(i32, i32)> {
        SPACESHIP_MOVES.get(self.0.trailing_zeros() as usize).copied().map(velocity)
    }

    /// Returns the layer for cells that move like this.
    pub(super) fn layer(self) -> usize {
        usize::from(self != Self::NONE && self.0.trailing_zeros() >= 4)
    }

    /// Returns an axis along which both sets have a direction.
    pub(super) fn common_axis(self, other: Self) -> Option<Axis> {
        Axis::ALL.get(self.both_ways().and(other.both_ways()).0.trailing_zeros() as usize).copied()
    }
}

/// The axes are in the order of the first four [`SPACESHIP_MOVES`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Axis {
    Horizontal,
    Vertical,
    Falling,
    Rising,
}

impl Axis {
    const ALL: [Self; 4] = [Self::Horizontal, Self::Vertical, Self::Falling, Self::Rising];
}
