//! The ghost: a pattern that follows the pointer until it is pasted.

use crate::construction::Device;
use crate::editing::selection_edit::move_after_turn;
use crate::simulation::converted;
use crate::topology::Topology;
use crate::{BigInt, Pattern, Point, Rect, Rule, Turn};
use std::sync::Arc;

pub(crate) struct Ghost {
    /// The cells as they were read, after any rotations and flips.
    cells: Pattern,
    /// The rectangle around the cells. It stays fixed while they are advanced, so that they do not jump about under the
    /// pointer.
    pub frame: Rect,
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
    /// The generation that the cells were copied in.
    pub generation: BigInt,
    /// The number of generations that the cells are advanced by before they are pasted.
    pub age: u64,
    /// The cells as they would be pasted.
    pub shown: Pattern,
    /// The eater or reflector that it is, if it can snap to a lane.
    pub device: Option<Arc<Device>>,
    /// Picks one of the ways in which the device fits on a lane.
    pub lane_choice: usize,
    /// The cells in their place, while the ghost lies on a lane or shows a placement from the gallery.
    pub aimed: Option<Pattern>,
    /// The spaceships that placing it on a lane removes.
    pub in_the_way: Pattern,
    /// Whether placing it replaces the copies of the selection.
    pub replaces_copies: bool,
    /// The rule and the age for which `shown` was made.
    made_for: Option<(Rule, u64)>,
}

/// A request to advance the ghost's cells, which a job carries out.
#[derive(Clone, PartialEq)]
pub(crate) struct GhostAdvance {
    pub cells: Pattern,
    pub rule: Rule,
    /// The generation that the cells are from.
    pub start: BigInt,
    pub generations: u64,
}

impl Ghost {
    pub(crate) fn new(cells: Pattern, frame: Rect, rule: Rule) -> Self {
        let home = frame.min.clone();
        let shown = cells.clone();
        let nudge = Point::default();
        Self {
            cells,
            frame,
            rule,
            home,
            nudge,
            hover: None,
            is_pinned: false,
            generation: BigInt::ZERO,
            age: 0,
            shown,
            device: None,
            lane_choice: 0,
            aimed: None,
            in_the_way: Pattern::default(),
            replaces_copies: false,
            made_for: None,
        }
    }

    pub(crate) fn population(&self) -> BigInt {
        self.aimed.as_ref().unwrap_or(&self.shown).population().into()
    }

    pub(super) fn turn(&mut self, turn: Turn) {
        if self.aimed.is_some() {
            self.lane_choice += 1;
            return;
        }
        let by = move_after_turn(&self.rule, &self.frame, turn);
        self.shown = self.shown.turned_in(&self.frame, turn).0;
        (self.cells, self.frame) = self.cells.turned_in(&self.frame, turn);
        self.translate(&by);
        self.made_for = None;
    }

    fn translate(&mut self, by: &Point) {
        self.cells = self.cells.translated(by);
        self.shown = self.shown.translated(by);
        self.frame = self.frame.translated(by);
    }

    /// Returns false if the ghost is of this rule, but the rule is in another phase at this generation than the ghost.
    pub(super) fn is_in_phase(&self, rule: &Rule, generation: &BigInt) -> bool {
        let is_same_phase = rule.period().phase_of(&(&self.generation + self.age - generation)) == 0;
        is_same_phase || !self.rule.has_same_live_cells(rule)
    }

    /// Makes the aimed cells its own, so that it keeps their orientation and phase when it is moved away.
    pub(super) fn keep_snapped_cells(&mut self, rule: &Rule) {
        if let Some(cells) = self.aimed.take()
            && let Some(frame) = cells.bounds()
        {
            *self = Self {
                device: self.device.take(),
                home: self.home.clone(),
                ..Self::new(cells, frame, rule.without_edges())
            };
        }
    }

    /// Converts the cells to a world's rule. If they also have to be advanced, this returns the request for that.
    pub(crate) fn adapt_to(&mut self, rule: &Rule) -> Option<GhostAdvance> {
        let rule = rule.on_unchecked(Topology::PLANE);
        if self.made_for.as_ref() == Some(&(rule.clone(), self.age)) {
            return None;
        }
        let by = self.rule.move_to_blocks_of(&rule);
        if by != Point::default() {
            self.translate(&by);
            self.rule = self.rule.with_blocks_of(&rule);
        }
        let cells = converted(&self.cells, &self.rule, &rule);
        let advance_request = GhostAdvance { cells, rule, start: self.generation.clone(), generations: self.age };
        if self.age > 0 {
            return Some(advance_request);
        }
        self.shown = advance_request.cells;
        self.made_for = Some((advance_request.rule, 0));
        None
    }

    /// Stores the advanced cells, unless the ghost has changed since they were requested.
    pub(crate) fn set_advanced_cells(&mut self, advance_request: GhostAdvance, cells: Pattern) {
        if self.adapt_to(&advance_request.rule).as_ref() == Some(&advance_request) {
            self.shown = cells;
            self.made_for = Some((advance_request.rule, advance_request.generations));
        }
    }
}
