//! The definition of a Larger than Life rule.

use super::outline::RangeShape;
use crate::rule::family::Family;
use crate::rule::look::Lattice;
use crate::rule::period::{Period, Phase};
use crate::topology::{GridError, Topology};

/// Inclusive intervals of counts, which are sorted and do not overlap.
pub(crate) type Intervals = Vec<(i32, i32)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::rule) struct RangedRule {
    pub(super) radius: i64,
    pub states: u16,
    pub(super) outline: RangeShape,
    pub(super) counts_centre: bool,
    pub(super) birth: Intervals,
    pub(super) survival: Intervals,
    /// Whether the rule is written in HROT's list notation.
    pub(super) list_form: bool,
    /// The sum of all weights.
    pub(super) total: i32,
    /// Whether B0 fills the grid. Otherwise cells are stored relative to the background.
    pub(super) is_b0_literal: bool,
    /// Whether the triangles are upside down. On a bounded grid, the top-left one must point down even if its x + y is
    /// odd.
    pub(super) is_flipped: bool,
}

/// Whether cells are complemented before a step, and after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Complements {
    pub(super) before: bool,
    pub(super) after: bool,
}

impl RangedRule {
    pub(in crate::rule) fn reach(&self) -> i64 {
        if self.outline == RangeShape::Triangle { 2 * self.radius } else { self.radius }
    }

    pub(in crate::rule) fn is_diamond(&self) -> bool {
        self.outline == RangeShape::Diamond
    }

    pub(in crate::rule) fn lattice(&self) -> Lattice {
        if self.is_flipped { Lattice::UpturnedTriangular } else { self.outline.lattice() }
    }

    pub(in crate::rule) fn is_weighted(&self) -> bool {
        matches!(self.outline, RangeShape::Gaussian | RangeShape::Weighted { .. })
    }

    pub(in crate::rule) fn is_own_transpose(&self) -> bool {
        !matches!(self.outline, RangeShape::Triangle | RangeShape::Custom { .. } | RangeShape::Weighted { .. })
    }

    /// The weight of the neighbour at an offset, seen from a cell whose x + y is even.
    pub(super) fn weight(&self, dx: i64, dy: i64) -> i32 {
        let weight = self.outline.weight(self.radius, dx, if self.is_flipped { -dy } else { dy });
        match self.outline {
            _ if (dx, dy) != (0, 0) => weight,
            RangeShape::Weighted { .. } => weight,
            RangeShape::Gaussian => weight + i32::from(self.counts_centre),
            _ => self.counts_centre.into(),
        }
    }

    pub(super) fn weights(&self) -> impl Iterator<Item = (i64, i64, i32)> {
        let radius = self.radius;
        let reach = self.reach();
        (-radius..=radius).flat_map(move |dy| (-reach..=reach).map(move |dx| (dx, dy, self.weight(dx, dy))))
    }

    pub(super) fn state_weight(&self, state: u8) -> i32 {
        match &self.outline {
            RangeShape::Weighted { by_state: Some(weights), .. } => weights[usize::from(state)].into(),
            _ => (state == 1).into(),
        }
    }

    /// The count when every cell of the neighbourhood is in `state`.
    fn uniform_count(&self, state: u8) -> i32 {
        self.total * self.state_weight(state)
    }

    pub(in crate::rule) fn count(&self, phase: Phase, state_at: impl Fn(i64, i64) -> u8) -> i32 {
        let flip = if phase.cell == 1 { -1 } else { 1 };
        let counted = self.weights().filter(|&(.., weight)| weight != 0);
        counted.map(|(dx, dy, weight)| weight * self.state_weight(state_at(dx, flip * dy))).sum()
    }

    fn fires(&self, alive: bool, count: i32) -> bool {
        let intervals = if alive { &self.survival } else { &self.birth };
        intervals.iter().any(|&(low, high)| (low..=high).contains(&count))
    }

    fn has_b0(&self) -> bool {
        self.fires(false, self.uniform_count(0))
    }

    pub(super) fn complements(&self, phase: usize) -> Complements {
        if self.is_b0_literal || !self.has_b0() {
            Complements { before: false, after: false }
        } else if self.fires(true, self.uniform_count(1)) {
            Complements { before: true, after: true }
        } else {
            Complements { before: phase == 1, after: phase == 0 }
        }
    }

    /// Converts a count to the one that results when live and dead cells are swapped.
    pub(super) fn complemented(&self, count: i32) -> i32 {
        self.uniform_count(0) + self.uniform_count(1) - count
    }

    pub(in crate::rule) fn period(&self) -> Period {
        let time = if self.complements(0) == self.complements(1) { 1 } else { 2 };
        let space = if self.lattice().is_triangular() { Period::CHESSBOARD } else { Period::UNIFORM };
        Period { time, ..space }
    }

    pub(in crate::rule) fn keeps_empty(&self) -> bool {
        !self.is_b0_literal
    }

    pub(in crate::rule) fn next_state(&self, phase: Phase, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        let state = state_at(0, 0);
        let count = self.count(phase, &state_at);
        let Complements { before, after } = self.complements(phase.time);
        let fires =
            if before { self.fires(state != 1, self.complemented(count)) } else { self.fires(state == 1, count) };
        Family::Generations(self.states).after(state, fires != after)
    }

    /// Adapts the rule to a grid. Also returns the grid to use, which is enlarged as in Golly if it is too small for
    /// the range.
    pub(in crate::rule) fn on_grid(&self, grid: Topology) -> Result<(Self, Topology), GridError> {
        let is_b0_literal = self.has_b0() && (self.states > 2 || !self.list_form && !grid.is_plane());
        if grid.is_plane() && is_b0_literal {
            return Err(GridError::RangedRuleFillsEmptySpace);
        }
        if !grid.is_plane() && !grid.is_plain() {
            return Err(GridError::UnsupportedEdges);
        }
        let min_side = if grid.is_plane() { 0 } else { 2 * self.reach() as u32 };
        let grid = Topology { width: grid.width.max(min_side), height: grid.height.max(min_side), ..grid };
        let is_flipped = self.lattice().is_triangular() && grid.is_bounded() && grid.corner().is_odd();
        Ok((Self { is_b0_literal, is_flipped, ..self.clone() }, grid))
    }
}
