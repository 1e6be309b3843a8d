//! The eight ways in which a pattern can be turned and flipped.

use super::cells::Offset;
use crate::pattern::Cell;
use crate::rule::Phase;
use crate::{Pattern, Rule, Turn};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// A rotation or a reflection about the origin. The axes are swapped before they are flipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Orientation {
    swaps_axes: bool,
    flips_x: bool,
    flips_y: bool,
}

impl Orientation {
    /// Returns the orientations in which a pattern behaves the same under a rule. The first changes nothing.
    pub(super) fn kept_by(rule: &Rule) -> Vec<Self> {
        let all = (0..8).map(|bits| Self { swaps_axes: bits & 4 != 0, flips_x: bits & 1 != 0, flips_y: bits & 2 != 0 });
        all.filter(|orientation| orientation.is_kept_by(rule)).collect()
    }

    /// Compares the rule's results for many pseudo-random neighbourhoods with those for their turned copies.
    fn is_kept_by(self, rule: &Rule) -> bool {
        const SAMPLES: u64 = 4096;
        let samples = (SAMPLES / (rule.reach() * rule.reach()) as u64).max(16);
        (0..samples).all(|sample| {
            let state_at = |offset: Offset| {
                let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((sample, offset));
                let is_alive = hash % 8 <= sample % 7;
                if is_alive { 1 + (hash / 8 % u64::from(rule.states() - 1)) as u8 } else { 0 }
            };
            let phase = Phase { time: rule.period().phase_after(0, sample), cell: 0 };
            let plain = rule.next_state(phase, |dx, dy| state_at((dx, dy)));
            plain == rule.next_state(phase, |dx, dy| state_at(self.of_offset((dx, dy))))
        })
    }

    pub(super) fn of_offset(self, (x, y): Offset) -> Offset {
        let (x, y) = if self.swaps_axes { (y, x) } else { (x, y) };
        (if self.flips_x { -x } else { x }, if self.flips_y { -y } else { y })
    }

    pub(super) fn of_cells(self, cells: &[Cell]) -> Vec<Cell> {
        let turned = |&(x, y, state): &Cell| {
            let (x, y) = self.of_offset((x, y));
            (x, y, state)
        };
        cells.iter().map(turned).collect()
    }

    pub(super) fn of_pattern(self, pattern: &Pattern) -> Pattern {
        let turns = [(self.swaps_axes, Turn::Transpose), (self.flips_x, Turn::FlipX), (self.flips_y, Turn::FlipY)];
        turns.into_iter().filter(|(applies, _)| *applies).fold(pattern.clone(), |cells, (_, turn)| cells.turned(turn))
    }
}
