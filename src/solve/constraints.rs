//! A search problem in the form that both backtracking and the SAT solver read.
//!
//! [`Constraints`] has a Boolean [`Variable`] for each unknown cell in each generation. Cells that must be equal, by
//! symmetry or because the pattern repeats, share a variable. The variables are numbered *line* by line, where a line is
//! one row or one column of the box in all generations. Backtracking works through the lines in order.

use super::implications::{CELLS, Implications};
use crate::geometry::Area;
use std::ops::Range;
use std::sync::Arc;

pub(super) type Variable = u32;
/// A variable, and the value that makes a clause true.
pub(super) type Literal = (Variable, bool);

pub(super) const ALWAYS_OFF: Variable = 0;
pub(super) const ALWAYS_ON: Variable = 1;
pub(super) const FIRST_CELL: Variable = 2;

/// One application of the rule to one cell.
pub(super) struct Transition {
    /// The neighbourhood, and then the result.
    pub cells: [Variable; CELLS],
    /// The rule's phase in time.
    pub phase: usize,
}

pub(super) struct Constraints {
    pub rule: Arc<Implications>,
    /// The variables of each line.
    pub lines: Vec<Range<Variable>>,
    /// The number of variables. Those after the last line are no cells, and follow from the cells.
    pub variable_count: Variable,
    pub transitions: Vec<Transition>,
    pub clauses: Vec<Vec<Literal>>,
    /// In each of these lists, the variables of at least one pair must differ.
    pub differences: Vec<Vec<[Variable; 2]>>,
    /// The box of generation 0, and its variables row by row.
    pub area: Area,
    pub first_generation: Vec<Variable>,
    /// Permutations of the cells that keep each in its line, and that turn any solution into an equivalent one. Only
    /// one of those solutions needs to be found.
    pub symmetries: Vec<Vec<Variable>>,
    /// If this is set, all lines from this one on have the same constraints, and a solution may be moved along them.
    pub uniform_from: Option<usize>,
    /// Backtracking may decide a cell that lies this many lines after the current one. That finds contradictions
    /// sooner, but makes it rarer that the memo has seen the same position before.
    pub lines_ahead: usize,
    /// Whether backtracking tries a live cell before a dead one.
    pub tries_on_first: bool,
    /// For each variable, the last cell that shares a constraint with it.
    last_partner: Vec<Variable>,
}

impl Constraints {
    pub(super) fn new(rule: &Arc<Implications>, lines: Vec<Range<Variable>>, area: Area) -> Self {
        let variable_count = lines.last().map_or(FIRST_CELL, |line| line.end);
        Self {
            rule: rule.clone(),
            lines,
            variable_count,
            transitions: Vec::new(),
            clauses: Vec::new(),
            differences: Vec::new(),
            area,
            first_generation: Vec::new(),
            symmetries: Vec::new(),
            uniform_from: None,
            lines_ahead: 0,
            tries_on_first: false,
            last_partner: vec![0; variable_count as usize],
        }
    }

    pub(super) fn cells(&self) -> Range<Variable> {
        FIRST_CELL..self.last_partner.len() as Variable
    }

    /// Adds a variable that is no cell. The caller must [`Self::link`] all the cells that it connects.
    pub(super) fn add_auxiliary(&mut self) -> Variable {
        self.variable_count += 1;
        self.variable_count - 1
    }

    /// Records that the cells among these variables constrain each other.
    pub(super) fn link(&mut self, variables: impl Iterator<Item = Variable> + Clone) {
        let all_cells = self.cells();
        let cells = variables.filter(|variable| all_cells.contains(variable));
        let last = cells.clone().max().unwrap_or(0);
        for cell in cells {
            let partner = &mut self.last_partner[cell as usize];
            *partner = last.max(*partner);
        }
    }

    pub(super) fn add_transition(&mut self, neighbourhood: [Variable; 9], result: Variable, phase: usize) {
        let cells = std::array::from_fn(|cell| neighbourhood.get(cell).copied().unwrap_or(result));
        // Every rule leaves empty space empty, because cells are stored relative to the background.
        if cells != [ALWAYS_OFF; CELLS] {
            self.link(cells.into_iter());
            self.transitions.push(Transition { cells, phase });
        }
    }

    pub(super) fn add_clause(&mut self, mut literals: Vec<Literal>) {
        literals.sort_unstable();
        literals.dedup();
        literals.retain(|&literal| literal != (ALWAYS_OFF, true));
        if !literals.contains(&(ALWAYS_OFF, false)) {
            self.link(literals.iter().map(|literal| literal.0));
            self.clauses.push(literals);
        }
    }

    pub(super) fn add_difference(&mut self, pairs: impl Iterator<Item = [Variable; 2]>) {
        let mut pairs: Vec<_> = pairs.filter(|[a, b]| a != b).map(|[a, b]| [a.max(b), a.min(b)]).collect();
        pairs.sort_unstable();
        pairs.dedup();
        for pair in &pairs {
            self.link(pair.iter().copied());
        }
        self.differences.push(pairs);
    }

    /// Returns the cells before `end` that share a constraint with a later cell. Once all cells before `end` are
    /// decided, the rest of the search depends only on these.
    pub(super) fn frontier(&self, end: Variable) -> impl Iterator<Item = Variable> {
        (FIRST_CELL..end).filter(move |&cell| self.last_partner[cell as usize] >= end)
    }

    /// Returns the number of live cells in generation 0 of a solution.
    pub(super) fn population(&self, solution: &[bool]) -> u32 {
        self.first_generation.iter().filter(|&&cell| solution[cell as usize]).count() as u32
    }
}
