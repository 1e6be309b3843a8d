//! States the search for a periodic pattern in one box as constraints.
//!
//! A [`PeriodicBox`] describes the search, and numbers its variables in a [`Layout`]. Only the live cells are variables.
//! Under Generations a cell is dying if it was alive recently, so the live cells of one period determine all states.

use super::constraints::{ALWAYS_OFF, Constraints, FIRST_CELL, Variable};
use super::implications::{Implications, NEIGHBOURHOOD};
use super::layout::{Layout, Place};
use super::symmetry::Symmetry;
use crate::geometry::Area;
use crate::pattern::Cell;
use crate::pattern::Orientation;
use std::sync::Arc;

#[derive(Clone)]
pub(super) struct PeriodicBox {
    pub rule: Arc<Implications>,
    /// The number of states that a dying cell passes through. It is 0 under a two-state rule.
    pub dying_states: i64,
    pub area: Area,
    pub period: i64,
    pub shift: (i64, i64),
    pub symmetry: Symmetry,
    /// The cells of generation 0 that must be alive, or must not be.
    pub given: Vec<((i64, i64), bool)>,
}

/// Which solutions may be left out because an equivalent one remains.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Equivalence {
    /// Every placement and phase counts.
    None,
    /// Moved and mirrored copies are left out.
    Placement,
    /// So are the other phases.
    PlacementAndPhase,
}

impl PeriodicBox {
    /// Rates how hard the box is to search by columns, and by rows. The work grows steeply with this thickness, which is
    /// the number of independent cells in a line. A line counts for less if a spaceship moves through it head-on.
    fn thicknesses(&self) -> [i64; 2] {
        let thickness = |side: i64, mirror: Symmetry, is_head_on: bool| {
            let is_mirrored = self.symmetry == mirror || self.symmetry == Symmetry::BothAxes;
            (if is_mirrored { (side + 1) / 2 } else { side }) * if is_head_on { 3 } else { 4 }
        };
        let (dx, dy) = self.shift;
        [
            thickness(self.area.height(), Symmetry::TopBottom, dx.abs() > dy.abs()),
            thickness(self.area.width(), Symmetry::LeftRight, dy.abs() > dx.abs()),
        ]
    }

    fn thickness(&self) -> i64 {
        let [by_columns, by_rows] = self.thicknesses();
        by_columns.min(by_rows)
    }

    /// Returns whether the SAT solver should search beside backtracking. That pays if given cells constrain the middle
    /// of the box, or if a pattern that stays in place has far more room than backtracking could ever cover.
    pub(super) fn suits_sat_solver(&self) -> bool {
        const MIN_LOOSE_THICKNESS: i64 = 4 * 14;
        !self.given.is_empty() || self.shift == (0, 0) && self.thickness() >= MIN_LOOSE_THICKNESS
    }

    /// Returns boxes within this one that grow thicker, and at last this box itself.
    ///
    /// Trying the thin ones first costs little, and finds a small pattern at once even in a box that could never be
    /// searched to the end. With `shortens_too` they grow in both directions, which puts the compact patterns first.
    pub(super) fn growing_boxes(&self, shortens_too: bool) -> Vec<Self> {
        /// A box that is less than two cells thinner than the whole would add too much to the work.
        const MIN_SAVING: i64 = 6;
        let whole = self.area;
        // A symmetric box loses a cell on both sides, so that its centre stays in place.
        let orientations = self.symmetry.orientations();
        let flips_x = i64::from(orientations.iter().any(|orientation| orientation.flips_x));
        let flips_y = i64::from(orientations.iter().any(|orientation| orientation.flips_y));
        let narrowed = |by: i64| Area { left: whole.left + flips_x * by, right: whole.right - by, ..whole };
        let lowered = |by: i64| Area { top: whole.top + flips_y * by, bottom: whole.bottom - by, ..whole };
        let [by_columns, by_rows] = self.thicknesses();
        let areas = (1..whole.width().max(whole.height())).flat_map(|by| match self.shift {
            _ if self.symmetry.needs_square() => vec![narrowed(by).intersection(lowered(by))],
            _ if shortens_too => {
                let excess = whole.width() - whole.height();
                vec![narrowed((by + excess.min(0)).max(0)).intersection(lowered((by - excess.max(0)).max(0)))]
            }
            (0, 0) if by_columns <= by_rows => vec![lowered(by)],
            (0, 0) => vec![narrowed(by)],
            _ => vec![lowered(by), narrowed(by)],
        });
        let areas = areas.filter(|area| !area.is_empty() && self.given.is_empty());
        let mut boxes: Vec<Self> = areas.map(|area| Self { area, ..self.clone() }).collect();
        boxes.retain(|smaller| smaller.thickness() + MIN_SAVING <= self.thickness());
        boxes.sort_by_key(Self::thickness);
        boxes.push(self.clone());
        boxes
    }

    pub(super) fn layout(&self) -> Layout {
        let [by_columns, by_rows] = self.thicknesses();
        // The search begins at the front of a spaceship, where far fewer patterns are possible than at its back.
        let step = |shift: i64| if shift > 0 { -1 } else { 1 };
        let direction = if by_columns <= by_rows { (step(self.shift.0), 0) } else { (0, step(self.shift.1)) };
        Layout::new(self.area, self.period, self.shift, self.symmetry, direction)
    }

    /// Returns the cells of generation 0 in a solution.
    pub(super) fn cells(&self, layout: &Layout, solution: &[bool]) -> Vec<Cell> {
        let cell = |(x, y): (i64, i64)| {
            let age = (0..=self.dying_states).find(|age| solution[layout.variable((x, y, -age)) as usize])?;
            Some((x, y, 1 + age as u8))
        };
        self.area.points().filter_map(cell).collect()
    }

    pub(super) fn constraints(&self, layout: &Layout, equivalence: Equivalence) -> Constraints {
        let mut constraints = Constraints::new(&self.rule, layout.lines.clone(), self.area);
        constraints.first_generation = self.area.points().map(|(x, y)| layout.variable((x, y, 0))).collect();
        // Counting at a low period gains more from the memo than from early contradictions.
        constraints.lines_ahead = usize::from(equivalence != Equivalence::None || self.period > 2);
        // Dead cells first give small patterns soon. A spaceship that moves along the lines is the exception: it needs
        // their whole length, and that order would begin by confining it to their ends.
        let is_sideways =
            self.shift != (0, 0) && self.shift.0 * layout.direction.0 + self.shift.1 * layout.direction.1 == 0;
        constraints.tries_on_first = is_sideways && self.given.is_empty();
        self.add_rule(layout, &mut constraints);
        self.forbid_shorter_periods(layout, &mut constraints);
        for &((x, y), is_alive) in &self.given {
            constraints.add_clause(vec![(layout.variable((x, y, 0)), is_alive)]);
        }
        for (variable, &place) in (FIRST_CELL..).zip(&layout.places) {
            if !self.may_be_alive(layout, place) {
                constraints.add_clause(vec![(variable, false)]);
            }
        }
        if equivalence != Equivalence::None && self.given.is_empty() {
            let shifts_phase = equivalence == Equivalence::PlacementAndPhase;
            self.require_first_line(layout, shifts_phase, &mut constraints);
            constraints.symmetries = self.line_symmetries(layout, shifts_phase);
        }
        constraints
    }

    /// Returns whether a cell is in the box, and would also stay in it while it is dying.
    fn may_be_alive(&self, layout: &Layout, (x, y, generation): Place) -> bool {
        [generation, generation + self.dying_states]
            .iter()
            .all(|&generation| layout.variable((x, y, generation)) != ALWAYS_OFF)
    }

    fn add_rule(&self, layout: &Layout, constraints: &mut Constraints) {
        let mut orientations = self.symmetry.orientations();
        orientations.retain(|orientation| self.rule.is_unchanged_by(|cell| orientation.of(cell)));
        // The last generation must also produce the whole of the shifted box.
        let reach = self.area.grown(1).union(self.area.shifted(self.shift.0, self.shift.1));
        for (x, y) in reach.points() {
            // Where both the pattern and the rule are symmetric, mirrored cells have the same constraints.
            if orientations.iter().any(|orientation| orientation.within(self.area, (x, y)) < (x, y)) {
                continue;
            }
            let is_near = self.area.grown(1).contains(x, y);
            for generation in if is_near { 0 } else { self.period - 1 }..self.period {
                self.add_transition(layout, (x, y, generation), constraints);
            }
        }
    }

    fn add_transition(&self, layout: &Layout, (x, y, generation): Place, constraints: &mut Constraints) {
        let neighbourhood = NEIGHBOURHOOD.map(|(dx, dy)| layout.variable((x + dx, y + dy, generation)));
        let now = layout.variable((x, y, generation));
        let next = layout.variable((x, y, generation + 1));
        let phase = generation as usize % self.rule.phases();
        let mut earlier: Vec<Variable> =
            (1..=self.dying_states).map(|age| layout.variable((x, y, generation - age))).collect();
        earlier.retain(|&variable| variable != ALWAYS_OFF);
        earlier.sort_unstable();
        earlier.dedup();
        if earlier.is_empty() {
            return constraints.add_transition(neighbourhood, next, phase);
        }
        // `fires` is what the two-state rule gives. It is the next state unless the cell is dying, which means that the
        // cell is not alive now but was in one of the earlier generations.
        let fires = constraints.add_auxiliary();
        constraints.link(neighbourhood.iter().chain(&earlier).copied().chain([next]));
        constraints.add_transition(neighbourhood, fires, phase);
        constraints.add_clause(vec![(next, false), (fires, true)]);
        constraints.add_clause(vec![(fires, false), (now, false), (next, true)]);
        constraints.add_clause(earlier.iter().map(|&was| (was, true)).chain([(fires, false), (next, true)]).collect());
        for was in earlier {
            constraints.add_clause(vec![(next, false), (now, true), (was, false)]);
        }
    }

    /// A pattern that repeats sooner also repeats after the period divided by one of its prime factors.
    fn forbid_shorter_periods(&self, layout: &Layout, constraints: &mut Constraints) {
        let (dx, dy) = self.shift;
        let is_prime = |number: i64| (2..number).all(|divisor| number % divisor != 0);
        let divides_all =
            |factor: &i64| [self.period / self.rule.phases() as i64, dx, dy].iter().all(|value| value % factor == 0);
        for factor in (2..=self.period).filter(divides_all).filter(|&factor| is_prime(factor)) {
            let pairs = [-1, 1].into_iter().flat_map(|sign| {
                let image = layout.permutation(|(x, y, generation)| {
                    (x + sign * dx / factor, y + sign * dy / factor, generation + sign * self.period / factor)
                });
                (0..).zip(image).map(|(variable, image)| [variable, image])
            });
            constraints.add_difference(pairs);
        }
        // A pattern that differs from one of its phases is not empty. Any other needs a condition of its own.
        if constraints.differences.is_empty() {
            constraints.add_difference(constraints.cells().map(|cell| [cell, ALWAYS_OFF]));
        }
    }

    /// Requires the pattern to lie as close to the first line as it can, unless the symmetry fixes its position.
    fn require_first_line(&self, layout: &Layout, shifts_phase: bool, constraints: &mut Constraints) {
        let (step_x, step_y) = layout.direction;
        if self.symmetry.orientations().iter().any(|orientation| orientation.of(layout.direction) != layout.direction) {
            return;
        }
        let mut moves = vec![(-step_x, -step_y, 0)];
        // Starting a spaceship in another phase moves it too, by a part of a cell.
        let along = self.shift.0 * step_x + self.shift.1 * step_y;
        if shifts_phase && along != 0 && self.shift == (along * step_x, along * step_y) {
            moves.push((0, 0, along.signum() * self.rule.phases() as i64));
        }
        let mut last_cell = FIRST_CELL;
        for (dx, dy, generations) in moves {
            let prevents_move = |&(x, y, generation): &Place| {
                self.may_be_alive(layout, (x, y, generation))
                    && !self.may_be_alive(layout, (x + dx, y + dy, generation + generations))
            };
            let cells: Vec<Variable> = layout
                .places
                .iter()
                .filter(|place| prevents_move(place))
                .map(|&place| layout.variable(place))
                .collect();
            last_cell = cells.iter().copied().fold(last_cell, Variable::max);
            constraints.add_clause(cells.into_iter().map(|cell| (cell, true)).collect());
        }
        constraints.uniform_from = Some(layout.lines.partition_point(|line| line.start <= last_cell));
    }

    /// Returns the mirror images and changes of phase that keep each cell in its line.
    fn line_symmetries(&self, layout: &Layout, shifts_phase: bool) -> Vec<Vec<Variable>> {
        /// Checking more of them costs more than it saves.
        const MAX_SYMMETRIES: usize = 32;
        let keeps_problem = |orientation: &Orientation| {
            orientation.of(layout.direction) == layout.direction
                && orientation.of(self.shift) == self.shift
                && self.rule.is_unchanged_by(|cell| orientation.of(cell))
                && (!self.symmetry.needs_square() || !(orientation.flips_x || orientation.flips_y))
        };
        let orientations: Vec<Orientation> = Orientation::all().filter(keeps_problem).collect();
        let phases = if shifts_phase && self.shift == (0, 0) { self.period } else { 1 };
        let mut symmetries = Vec::new();
        for later in (0..phases).step_by(self.rule.phases()).take(MAX_SYMMETRIES / 2) {
            for orientation in &orientations {
                let image = layout.permutation(|(x, y, generation)| {
                    let (x, y) = orientation.within(self.area, (x, y));
                    (x, y, generation + later)
                });
                if !image.is_sorted() && !symmetries.contains(&image) {
                    symmetries.push(image);
                }
            }
        }
        symmetries
    }
}
