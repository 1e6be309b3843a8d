//! What is about to be pasted.

use crate::simulation::converted;
use crate::topology::Topology;
use crate::{BigInt, Pattern, Point, Rect, Rule, Turn};

pub(crate) struct Ghost {
    /// As they came, but for turns.
    cells: Pattern,
    /// It stays while the cells are stepped, so that they do not jump about under the pointer.
    pub(super) frame: Rect,
    /// The rule that came with the cells.
    pub rule: Rule,
    /// The corner that they had where they came from.
    pub home: Point,
    /// From the pointer, by the arrow keys.
    pub nudge: Point,
    /// The cell that the pointer was last over.
    pub(super) hover: Option<Point>,
    /// Once a place has been typed, the pointer no longer moves it.
    pub is_pinned: bool,
    /// The generations that it is to be advanced by.
    pub age: u64,
    /// The cells as they would be pasted.
    pub(super) shown: Pattern,
    /// The rule and the age that those were made for.
    made_for: Option<(Rule, u64)>,
}

/// Cells that have yet to be advanced, and the terms to give them back with.
#[derive(Clone, PartialEq)]
pub(crate) struct Ageing {
    pub cells: Pattern,
    pub rule: Rule,
    pub generations: u64,
}

impl Ghost {
    pub(crate) fn new(cells: Pattern, frame: Rect, rule: Rule) -> Self {
        let (home, shown, nudge) = (frame.min.clone(), cells.clone(), Point::default());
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

    /// Converts the cells for a world's rule. Gives what is left to do if they have to be advanced as well.
    pub(crate) fn adapt_to(&mut self, rule: &Rule) -> Option<Ageing> {
        let rule = rule.on_unchecked(Topology::PLANE);
        if self.made_for.as_ref() == Some(&(rule.clone(), self.age)) {
            return None;
        }
        let ageing = Ageing { cells: converted(&self.cells, &self.rule, &rule), rule, generations: self.age };
        if self.age > 0 {
            return Some(ageing);
        }
        (self.shown, self.made_for) = (ageing.cells, Some((ageing.rule, 0)));
        None
    }

    /// Takes the advanced cells, if they are still the ones that it needs.
    pub(crate) fn take_aged(&mut self, ageing: Ageing, cells: Pattern) {
        if self.adapt_to(&ageing.rule).as_ref() == Some(&ageing) {
            (self.shown, self.made_for) = (cells, Some((ageing.rule, ageing.generations)));
        }
    }
}
