//! How a rule varies from one generation to the next, and from one cell to the next.
//!
//! Most rules treat every generation and every cell alike. The others have a [`Period`]. A B0 rule whose background
//! blinks has a period of 2 in time, a rule on triangles has a period of 2 in space, and a Margolus rule has both. A
//! [`Phase`] says where one cell in one generation is within those periods.

use crate::geometry::Point;
use num_bigint::BigInt;
use num_integer::Integer;

/// The distances in time and space after which a rule repeats.
///
/// In space, the plane is covered like a brick wall by bricks of `x` by `y` cells, with a corner at the origin. The
/// rule treats every brick alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Period {
    /// The rule goes through this many phases, one in each generation.
    pub time: usize,
    pub x: i64,
    pub y: i64,
    /// Each row of bricks lies this many cells to the right of the row above it.
    pub stagger: i64,
}

/// The position of one cell in one generation within a rule's [`Period`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Phase {
    /// The generation modulo [`Period::time`].
    pub time: usize,
    /// The number of the cell within its brick, counted row by row.
    pub cell: usize,
}

impl Default for Period {
    fn default() -> Self {
        Self::UNIFORM
    }
}

impl Period {
    /// The period of a rule that treats every generation and every cell alike.
    pub(crate) const UNIFORM: Self = Self { time: 1, x: 1, y: 1, stagger: 0 };
    /// The period of a rule whose cells alternate as on a chessboard. A cell's phase is 1 if its x + y is odd.
    pub(crate) const CHESSBOARD: Self = Self { time: 1, x: 2, y: 1, stagger: 1 };
    /// The period of a Margolus rule. Bit 0 of a cell's phase is the parity of its x, and bit 1 that of its y.
    pub(crate) const BLOCKS: Self = Self { time: 2, x: 2, y: 2, stagger: 0 };

    /// Lists every phase in time and space.
    pub(super) fn phases(self) -> impl Iterator<Item = Phase> {
        (0..self.time).flat_map(move |time| (0..(self.x * self.y) as usize).map(move |cell| Phase { time, cell }))
    }

    /// The number of bits that a phase in space needs.
    pub(crate) fn phase_planes(self) -> usize {
        ((self.x * self.y) as u64).next_power_of_two().ilog2() as usize
    }

    /// Returns one bit of the phases of 32 cells, which begin `dy` rows under a cell that has `phase`. The period must
    /// divide 2 along each axis.
    pub(crate) fn phase_word(self, phase: usize, bit: usize, dy: i64) -> u32 {
        let [even, odd] = [0, 1].map(|dx| (self.cell_phase_beside(phase, (dx, dy)) >> bit & 1) as u32);
        (even | odd << 1) * 0x5555_5555
    }

    /// Returns the phase that a cell has once x and y are swapped. The period must be the same along both axes.
    pub(super) fn transposed_cell_phase(self, phase: usize) -> usize {
        self.cell_phase_beside(0, (phase as i64 / self.x, phase as i64 % self.x))
    }

    /// Returns the phase in time of a generation.
    pub(crate) fn phase_of(self, generation: &BigInt) -> usize {
        remainder(generation, self.time as i64) as usize
    }

    /// Returns the phase in time that comes `generations` after `phase`.
    pub(crate) fn phase_after(self, phase: usize, generations: u64) -> usize {
        (phase + (generations % self.time as u64) as usize) % self.time
    }

    /// Returns whether the rule is in the same phase again after this many generations.
    pub(crate) fn repeats_after(self, generations: u64) -> bool {
        generations.is_multiple_of(self.time as u64)
    }

    pub(crate) fn varies_in_space(self) -> bool {
        (self.x, self.y) != (1, 1)
    }

    /// Returns the phase in space of a cell.
    pub(crate) fn cell_phase(self, cell: &Point) -> usize {
        // The staggered rows line up again after `x` rows of bricks.
        self.cell_phase_beside(0, (remainder(&cell.x, self.x), remainder(&cell.y, self.x * self.y)))
    }

    /// Returns the phase in space of the cell at an offset from a cell that has `phase`.
    pub(crate) fn cell_phase_beside(self, phase: usize, (dx, dy): (i64, i64)) -> usize {
        if !self.varies_in_space() {
            return 0;
        }
        let x = phase as i64 % self.x + dx;
        let y = phase as i64 / self.x + dy;
        let brick_row = y.div_euclid(self.y);
        let column = (x - brick_row * self.stagger).rem_euclid(self.x);
        (y.rem_euclid(self.y) * self.x + column) as usize
    }

    /// Returns whether a pattern evolves in the same way after it has been moved by this displacement.
    pub(crate) fn allows_move(self, displacement: (i64, i64)) -> bool {
        self.cell_phase_beside(0, displacement) == 0
    }

    /// Lengthens a displacement as little as needed for [`Self::allows_move`] to accept it. A displacement along one
    /// axis stays on that axis.
    pub(crate) fn lengthened_move(self, by: &Point) -> Point {
        let outward = |value: &BigInt| if *value < BigInt::ZERO { -1 } else { 1 };
        let mut by = by.clone();
        while remainder(&by.y, self.y) != 0 {
            by.y += outward(&by.y);
        }
        while self.cell_phase(&by) != 0 {
            if by.x == BigInt::ZERO {
                by.y += outward(&by.y) * self.y;
            } else {
                by.x += outward(&by.x);
            }
        }
        by
    }
}

/// Returns a remainder that is never negative. The usual divisor of 1 needs no arithmetic on big integers.
fn remainder(value: &BigInt, divisor: i64) -> i64 {
    if divisor == 1 {
        return 0;
    }
    value.mod_floor(&divisor.into()).try_into().expect("a remainder is smaller than its divisor")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Area;

    const BRICKS: Period = Period { time: 3, x: 3, y: 2, stagger: 1 };

    #[test]
    fn phases_in_time_continue_below_zero_and_beyond_64_bits() {
        assert_eq!([-4, -1, 0, 5].map(|generation| BRICKS.phase_of(&generation.into())), [2, 2, 0, 2]);
        assert_eq!(BRICKS.phase_of(&(BigInt::from(1) << 100)), 1);
        assert_eq!(BRICKS.phase_after(2, u64::MAX), 2);
    }

    #[test]
    fn a_chessboard_has_the_parity_of_x_plus_y_as_its_phase() {
        for (x, y) in Area::sized(-3, -3, 7, 7).points() {
            assert_eq!(Period::CHESSBOARD.cell_phase(&Point::new(x, y)) as i64, (x + y).rem_euclid(2));
        }
    }

    #[test]
    fn the_phase_of_a_cell_is_the_same_from_any_origin() {
        for period in [Period::UNIFORM, Period::CHESSBOARD, Period::BLOCKS, BRICKS] {
            for (x, y) in Area::sized(-7, -7, 15, 15).points() {
                let origin = Point::new((BigInt::from(1) << 70) + x, y);
                let beside = period.cell_phase_beside(period.cell_phase(&origin), (-5, 3));
                assert_eq!(beside, period.cell_phase(&origin.offset(-5, 3)), "{period:?}");
            }
        }
    }

    #[test]
    fn a_move_is_lengthened_along_its_own_axis() {
        let cases = [
            (Period::UNIFORM, (1, 0), (1, 0)),
            (Period::CHESSBOARD, (1, 1), (1, 1)),
            (Period::CHESSBOARD, (-2, 1), (-3, 1)),
            (Period::CHESSBOARD, (0, -1), (0, -2)),
            (Period::BLOCKS, (1, -1), (2, -2)),
            (BRICKS, (0, 1), (0, 6)),
        ];
        for (period, (x, y), expected) in cases {
            assert_eq!(period.lengthened_move(&Point::new(x, y)), Point::new(expected.0, expected.1), "{period:?}");
            assert!(period.allows_move(expected));
        }
    }
}
