//! The ghost: a pattern that follows the pointer until it is pasted.

use crate::simulation::converted;
use crate::topology::Topology;
use crate::{BigInt, Pattern, Point, Rect, Rule, Turn};

pub(crate) struct Ghost {
    /// The cells as they were read, after any rotations and flips.
    cells: Pattern,
    /// The rectangle around the cells. It stays fixed while they are advanced, so that they do not jump about under the
    /// pointer.
    pub(super) frame: Rect,
    /// The rule that came with the cells.
    pub rule: Rule,
    /// The corner that the cells had in the pattern that they came from.
    pub home: Point,
    /// The offset from the pointer that the arrow keys have added.
    pub nudge: Point,
    /// The cell that the pointer was last over.
    pub(super) hover: Option<Point>,
    /// Whether a position has been typed, so that the pointer no longer moves the ghost.
    pub is_pinned: bool,
    /// The number of generations that the cells are advanced by before they are pasted.
    pub age: u64,
    /// The cells as they would be pasted.
    pub(super) shown: Pattern,
    /// The rule and the age for which `shown` was made.
    made_for: Option<(Rule, u64)>,
}

/// A request to advance the ghost's cells, which a job carries out.
#[derive(Clone, PartialEq)]
pub(crate) struct GhostAdvance {
    pub cells: Pattern,
    pub rule: Rule,
    pub generations: u64,
}

impl Ghost {
    pub(crate) fn new(cells: Pattern, frame: Rect, rule: Rule) -> Self {
        let home = frame.min.clone();
        let shown = cells.clone();
        let nudge = Point::default();
        Self { cells, frame, rule, home, nudge, hover: None, is_pinned: false, age: 0, shown, made_for: None }
    }

    pub(crate) fn population(&self) -> BigInt {
        self.shown.population().into()
    }

    pub(super) fn turn(&mut self, turn: Turn) {
        self.shown = self.shown.turned_in(&self.frame, turn).0;
        (self.cells, self.frame) = self.cells.turned_in(&self.frame, turn);
        self.made_for = None;
    }

    /// Converts the cells to a world's rule. If they also have to be advanced, this returns the request for that.
    pub(crate) fn adapt_to(&mut self, rule: &Rule) -> Option<GhostAdvance> {
        let rule = rule.on_unchecked(Topology::PLANE);
        if self.made_for.as_ref() == Some(&(rule.clone(), self.age)) {
            return None;
        }
        let advance_request =
            GhostAdvance { cells: converted(&self.cells, &self.rule, &rule), rule, generations: self.age };
        if self.age > 0 {
            return Some(advance_request);
        }
        self.shown = advance_request.cells;
        self.made_for = Some((advance_request.rule, 0));
        None
    }

    /// Stores the advanced cells, unless the ghost has changed since they were requested.
    pub(crate) fn take_aged(&mut self, advance_request: GhostAdvance, cells: Pattern) {
        if self.adapt_to(&advance_request.rule).as_ref() == Some(&advance_request) {
            self.shown = cells;
            self.made_for = Some((advance_request.rule, advance_request.generations));
        }
    }
}
