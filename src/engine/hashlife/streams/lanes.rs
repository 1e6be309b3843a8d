//! Says which lanes a stream uses, and whether two streams are far enough apart to pass each other.
//!
//! A *lane* is a line of cells in the direction of travel. At every eighth generation the cells of a moving square are
//! on the lanes that they are on now, and in between they are at most 7 cells from there. Two squares cannot affect
//! each other unless a cell has a neighbour in both, which needs two live cells that are at most 2 cells apart.

use super::motion::Axis;
use crate::engine::hashlife::store::LANE_SET_WORDS;

/// Cells that are further apart than this at every eighth generation, horizontally or vertically, never interact.
const MAX_INTERACTION_DISTANCE: u32 = 7 + 2 + 7;
/// A square has up to twice as many lanes as its side has cells, and their numbers must fit in 32 bits.
pub(super) const MAX_LANE_LEVEL: u32 = 30;
/// Lanes are recorded in groups of this many, so that spaceships in different phases have equal sets.
const LANE_GROUP: u32 = 4;
const MAX_RANGES: usize = LANE_SET_WORDS - 1;

/// Returns the lane of `(x, y)` in a square whose last row is `last_row`. No lane is negative.
pub(super) fn lane(axis: Axis, x: u32, y: u32, last_row: u32) -> u32 {
    match axis {
        Axis::Horizontal => y,
        Axis::Vertical => x,
        Axis::Falling => x + last_row - y,
        Axis::Rising => x + y,
    }
}

/// Cells on lanes that differ by more than this never interact.
fn max_interacting_gap(axis: Axis) -> u32 {
    match axis {
        Axis::Horizontal | Axis::Vertical => MAX_INTERACTION_DISTANCE,
        Axis::Falling | Axis::Rising => 2 * MAX_INTERACTION_DISTANCE,
    }
}

/// Ranges of lanes that include the lane of every live cell of a square. Each range is its first and its last lane.
#[derive(Debug, PartialEq)]
pub(super) struct Lanes {
    pub axis: Axis,
    ranges: Vec<[u32; 2]>,
}

impl Lanes {
    pub(super) fn none(axis: Axis) -> Self {
        Self { axis, ranges: Vec::new() }
    }

    /// Adds the lanes of a base square.
    pub(super) fn add_rows(&mut self, rows: &[u32; 32]) {
        let mut first = u32::MAX;
        let mut last = 0;
        for (y, row) in (0..).zip(rows).filter(|(_, row)| **row != 0) {
            first = first.min(lane(self.axis, row.trailing_zeros(), y, 31));
            last = last.max(lane(self.axis, row.ilog2(), y, 31));
        }
        if first <= last {
            self.ranges.push([first & !(LANE_GROUP - 1), last | (LANE_GROUP - 1)]);
        }
    }

    /// Adds the lanes from [`Self::to_words`], moved by `offset`. Returns false if they are along another axis.
    pub(super) fn add_words(&mut self, words: &[u64], offset: u32) -> bool {
        if words[0] != self.axis_word() {
            return false;
        }
        let ranges = words[1..].iter().take_while(|&&word| word != 0);
        self.ranges.extend(ranges.map(|&word| [word as u32 + offset, (word >> 32) as u32 + offset]));
        true
    }

    /// The first word is never 0, so no set is the arena's blank value.
    fn axis_word(&self) -> u64 {
        self.axis as u64 + 1
    }

    /// Returns the form in which the store keeps the lanes. Ranges are joined where no stream could pass between them,
    /// and across the narrowest gaps if there are too many.
    pub(super) fn to_words(&self) -> [u64; LANE_SET_WORDS] {
        let mut sorted = self.ranges.clone();
        sorted.sort_unstable();
        let mut joined: Vec<[u32; 2]> = Vec::with_capacity(sorted.len());
        for [first, last] in sorted {
            match joined.last_mut() {
                Some([_, end]) if first <= *end + 2 * max_interacting_gap(self.axis) => *end = last.max(*end),
                _ => joined.push([first, last]),
            }
        }
        while joined.len() > MAX_RANGES
            && let Some(next) = (1..joined.len()).min_by_key(|&next| joined[next][0] - joined[next - 1][1])
        {
            joined[next - 1][1] = joined.remove(next)[1];
        }
        let mut words = [0; LANE_SET_WORDS];
        words[0] = self.axis_word();
        for (word, [first, last]) in words[1..].iter_mut().zip(joined) {
            *word = u64::from(first) | u64::from(last) << 32;
        }
        words
    }

    pub(super) fn is_clear_of(&self, other: &Self) -> bool {
        let gap = max_interacting_gap(self.axis);
        self.ranges.iter().all(|&[first, last]| {
            other.ranges.iter().all(|&[other_first, other_last]| last + gap < other_first || other_last + gap < first)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::motion::{Directions, velocity};
    use super::*;
    use crate::geometry::SPACESHIP_MOVES;

    #[test]
    fn a_spaceship_stays_on_its_lane() {
        for (direction, (dx, dy)) in SPACESHIP_MOVES.map(velocity).into_iter().enumerate() {
            let directions = Directions(1 << direction);
            let axis = directions.common_axis(directions).unwrap();
            assert_eq!(lane(axis, (10 + dx) as u32, (10 + dy) as u32, 31), lane(axis, 10, 10, 31));
        }
    }

    #[test]
    fn stored_lanes_include_every_range_even_if_there_are_too_many() {
        let ranges: Vec<[u32; 2]> = (0..40).map(|stream| [stream * stream * 50, stream * stream * 50 + 3]).collect();
        let words = Lanes { axis: Axis::Rising, ranges: ranges.clone() }.to_words();
        let mut stored = Lanes::none(Axis::Rising);
        assert!(stored.add_words(&words, 0));
        assert_eq!(stored.ranges.len(), MAX_RANGES);
        for [first, last] in ranges {
            assert!(stored.ranges.iter().any(|range| range[0] <= first && last <= range[1]));
        }
        assert!(!Lanes::none(Axis::Falling).add_words(&words, 0));
    }
}
