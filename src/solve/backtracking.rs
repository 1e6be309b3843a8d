//! Searches for solutions by deciding one cell after another, and undoing the last decision on a contradiction.
//!
//! A [`Backtracker`] works through the box line by line. Among the unknown cells of the current line and the next one,
//! it decides the one from which most will follow. That choice depends only on the known cells, so the
//! order of the solutions is fixed. At the end of each line it checks the conditions that propagation does not
//! know, and asks its [`Memo`] whether it has searched the rest before. It can be paused, and can hand a [`Branch`] of
//! its search to another thread.

use super::constraints::{Constraints, FIRST_CELL, Variable};
use super::implications::{ON, UNKNOWN};
use super::memo::{Allowance, Key, Memo};
use super::propagation::Assignment;
use crate::geometry::{low_bits, set_bits};

/// The decisions that lead to a part of the search, with `true` where the second value was taken. Comparing two branches
/// tells which is searched first.
pub(super) type Branch = Vec<bool>;

/// Why a search has returned.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Event {
    /// It has found a solution, which has a value for each cell's variable. It can go on to the next one.
    Found(Vec<bool>),
    /// There are no more solutions.
    Exhausted,
    /// It has done the work that it was allowed.
    Paused,
}

struct Decision {
    variable: Variable,
    /// Whether the cell has the value that is tried second.
    is_second: bool,
    /// Whether this search has yet to try the other value.
    has_alternative: bool,
    /// The state before the decision.
    trail_length: usize,
    next_cell: Variable,
    population: u32,
    tied_symmetries: u32,
}

/// How the pattern compares, cell by cell, with its images under the symmetries.
#[derive(PartialEq, Eq)]
enum Comparison {
    /// It is greater than one of them. Of each set of equivalent patterns only the least is kept.
    Greater,
    /// The comparison depends on this unknown cell.
    DependsOn(Variable),
    NotGreater,
}

/// What was known when the search reached a line.
#[derive(Clone, Copy)]
struct LineState {
    /// The number of decisions.
    depth: usize,
    /// A bit for each list of differences that no pair has satisfied yet.
    missing_differences: u32,
    /// The live cells of generation 0 in the earlier lines.
    population: u32,
    key: Option<Key>,
    solutions: u128,
    work: u64,
}

pub(super) struct Backtracker<'a> {
    constraints: &'a Constraints,
    assignment: Assignment<'a>,
    memo: Memo,
    /// How many cells of generation 0 each variable stands for.
    weights: Vec<u32>,
    /// The length of the trail before any decision.
    root_length: usize,
    /// Whether the constraints can be propagated before any decision without a contradiction.
    is_consistent: bool,
    /// The part of the search that this backtracker has been given.
    branch: Branch,
    /// The search below this many decisions is not all done here, so its results must not be remembered.
    shared_depth: usize,
    decisions: Vec<Decision>,
    /// The state at the start of each line up to the current one.
    lines: Vec<LineState>,
    /// Every cell before this one has a value.
    next_cell: Variable,
    /// A bit for each symmetry of which it is not yet known whether it turns the pattern into a greater one.
    tied_symmetries: u32,
    must_backtrack: bool,
    max_population: Option<u32>,
    /// The live cells of generation 0. They are counted only if there is a maximum.
    population: u32,
    is_counting: bool,
    solutions: u128,
}

impl<'a> Backtracker<'a> {
    pub(super) fn new(constraints: &'a Constraints, memo_bytes: u64) -> Self {
        let mut assignment = Assignment::new(constraints);
        let is_consistent = assignment.propagate_constraints();
        let mut weights = vec![0; constraints.variable_count as usize];
        for &cell in &constraints.first_generation {
            weights[cell as usize] += 1;
        }
        let mut backtracker = Self {
            constraints,
            root_length: assignment.trail().len(),
            is_consistent,
            assignment,
            memo: Memo::new(constraints, memo_bytes),
            weights,
            branch: Branch::new(),
            shared_depth: 0,
            decisions: Vec::new(),
            lines: Vec::new(),
            next_cell: FIRST_CELL,
            tied_symmetries: 0,
            must_backtrack: false,
            max_population: None,
            population: 0,
            is_counting: false,
            solutions: 0,
        };
        backtracker.start(Branch::new(), None);
        backtracker
    }

    /// Makes it count the solutions instead of returning them. The constraints must have no symmetries or uniform lines.
    pub(super) fn count_only(&mut self) {
        self.is_counting = true;
    }

    /// Starts again on a branch, for solutions with at most `max_population` live cells in generation 0.
    pub(super) fn start(&mut self, branch: Branch, max_population: Option<u32>) {
        self.assignment.undo_to(self.root_length);
        self.shared_depth = branch.len();
        self.branch = branch;
        self.decisions.clear();
        self.lines = vec![LineState {
            depth: 0,
            missing_differences: low_bits(self.constraints.differences.len() as u32) as u32,
            population: 0,
            key: None,
            solutions: 0,
            work: 0,
        }];
        self.next_cell = FIRST_CELL;
        self.tied_symmetries = low_bits(self.constraints.symmetries.len() as u32) as u32;
        self.solutions = 0;
        self.max_population = max_population;
        self.population = 0;
        self.must_backtrack = !(self.is_consistent && self.add_population_from(0));
    }

    /// Lowers the maximum that was given at the start.
    pub(super) fn limit_population(&mut self, max_population: u32) {
        self.max_population = self.max_population.map(|earlier| earlier.min(max_population));
    }

    /// The number of solutions since the start. It stops growing at the largest value of its type.
    pub(super) fn solutions(&self) -> u128 {
        self.solutions
    }

    pub(super) fn work(&self) -> u64 {
        self.assignment.work
    }

    pub(super) fn values(&self) -> &[u8] {
        self.assignment.values()
    }

    /// The decisions that lead to the current position.
    pub(super) fn position(&self) -> Branch {
        let decided = self.decisions.iter().map(|decision| decision.is_second);
        decided.chain(self.branch.iter().copied().skip(self.decisions.len())).collect()
    }

    /// Gives up the largest branch that has not been started, so that another thread can search it.
    pub(super) fn split(&mut self) -> Option<Branch> {
        let depth = self.decisions.iter().position(|decision| decision.has_alternative)?;
        self.decisions[depth].has_alternative = false;
        self.shared_depth = self.shared_depth.max(depth + 1);
        Some(self.decisions[..depth].iter().map(|decision| decision.is_second).chain([true]).collect())
    }

    /// Searches until the next solution, or until [`Self::work`] has reached `work_limit`.
    pub(super) fn resume(&mut self, work_limit: u64) -> Event {
        while self.assignment.work < work_limit {
            if self.must_backtrack {
                if !self.try_alternative() {
                    return Event::Exhausted;
                }
                continue;
            }
            let line_end = self.constraints.lines[self.lines.len() - 1].end;
            let values = self.assignment.values();
            while self.next_cell < line_end && values[self.next_cell as usize] != UNKNOWN {
                self.next_cell += 1;
            }
            if self.next_cell < line_end {
                let Some(variable) = self.choose_variable() else {
                    self.must_backtrack = true;
                    continue;
                };
                let given = self.branch.get(self.decisions.len()).copied();
                self.decide(variable, given.unwrap_or(false), given.is_none());
            } else if let Some(solution) = self.finish_line() {
                return Event::Found(solution);
            }
        }
        Event::Paused
    }

    /// Returns the cell to decide next, or `None` if the pattern is left out in favour of an equivalent one.
    fn choose_variable(&mut self) -> Option<Variable> {
        let lines = &self.constraints.lines;
        let line = self.lines.len() - 1;
        let end = lines[(line + self.constraints.lines_ahead).min(lines.len() - 1)].end;
        match self.compare_with_images() {
            Comparison::Greater => None,
            // The comparison is settled first, because the search below would otherwise be done for each image.
            Comparison::DependsOn(cell) if cell < end => Some(cell),
            _ => Some(self.cell_with_most_implications(end)),
        }
    }

    /// Compares the pattern with its images, and forgets the symmetries that can no longer make it the greater one.
    fn compare_with_images(&mut self) -> Comparison {
        let mut comparison = Comparison::NotGreater;
        // A symmetry that is still tied has left all earlier lines unchanged.
        let cells = self.constraints.lines[self.lines.len() - 1].start..self.constraints.cells().end;
        for index in set_bits(self.tied_symmetries.into()) {
            let values = self.assignment.values();
            let images = &self.constraints.symmetries[index];
            let pairs = cells.clone().map(|cell| [cell, images[cell as usize]]).filter(|[a, b]| a != b);
            let mut pairs = pairs.map(|pair| (pair, pair.map(|cell| values[cell as usize])));
            match pairs.find(|(_, [own, image])| own != image || *own == UNKNOWN) {
                Some(([cell, _], [UNKNOWN, _]) | ([_, cell], [_, UNKNOWN])) => {
                    if comparison == Comparison::NotGreater {
                        comparison = Comparison::DependsOn(cell);
                    }
                }
                Some((_, [ON, _])) => return Comparison::Greater,
                _ => self.tied_symmetries &= !(1 << index),
            }
        }
        comparison
    }

    /// Returns the unknown cell before `end` for which both values imply the most. Earlier cells are preferred.
    fn cell_with_most_implications(&mut self, end: Variable) -> Variable {
        /// This is added to both scores, so that a cell with a score of 0 for one value is still ranked by the other.
        const BASE_SCORE: u32 = 16;
        /// No more cells than this are compared, however long the lines are.
        const MAX_WINDOW: Variable = 192;
        let line_length = self.constraints.lines[self.lines.len() - 1].len() as Variable;
        let window = (2 * line_length).min(MAX_WINDOW);
        let start = self.next_cell;
        let end = end.min(start + window);
        let mut best = (0, start);
        for (values, first) in self.values()[start as usize..end as usize].chunks(64).zip((start..).step_by(64)) {
            let unknown = values.iter().rev().fold(0, |bits, &value| bits << 1 | u64::from(value == UNKNOWN));
            for cell in set_bits(unknown).map(|bit| first + bit as Variable) {
                let [off, on] = self.assignment.scores(cell).map(|score| u64::from(score + BASE_SCORE));
                let nearness = 2 * window - (cell - start);
                best = best.max((off * on * u64::from(nearness), cell));
            }
        }
        // Comparing eight cells takes about as long as setting one cell.
        self.assignment.work += u64::from(end - start) / 8;
        best.1
    }

    #[inline(always)]
    fn decide(&mut self, variable: Variable, is_second: bool, has_alternative: bool) {
        let trail_length = self.assignment.trail().len();
        let Self { next_cell, population, tied_symmetries, .. } = *self;
        self.decisions.push(Decision {
            variable,
            is_second,
            has_alternative,
            trail_length,
            next_cell,
            population,
            tied_symmetries,
        });
        self.must_backtrack = !(self.assignment.decide(variable, is_second != self.constraints.tries_on_first)
            && self.add_population_from(trail_length));
    }

    /// Counts the live cells from a position of the trail on. Returns `false` if there are now too many.
    #[inline]
    fn add_population_from(&mut self, trail_position: usize) -> bool {
        let Some(max_population) = self.max_population else { return true };
        self.population += self.population_of(self.assignment.trail()[trail_position..].iter().copied());
        self.population <= max_population
    }

    fn population_of(&self, variables: impl Iterator<Item = Variable>) -> u32 {
        variables.map(|variable| self.weights[variable as usize] * u32::from(self.assignment.is_on(variable))).sum()
    }

    /// Changes the last decision that has an alternative. Returns `false` if there is none.
    fn try_alternative(&mut self) -> bool {
        let Some(depth) = self.decisions.iter().rposition(|decision| decision.has_alternative) else {
            self.leave_lines_deeper_than(0);
            return false;
        };
        self.leave_lines_deeper_than(depth);
        let Decision { variable, trail_length, next_cell, population, tied_symmetries, .. } = self.decisions[depth];
        self.decisions.truncate(depth);
        self.assignment.undo_to(trail_length);
        self.population = population;
        self.next_cell = next_cell;
        self.tied_symmetries = tied_symmetries;
        self.decide(variable, true, false);
        true
    }

    /// Remembers the result of each line whose search is complete.
    fn leave_lines_deeper_than(&mut self, depth: usize) {
        while let Some(state) = self.lines.pop_if(|state| state.depth > depth) {
            let solutions = self.solutions - state.solutions;
            if let Some(key) = state.key
                && state.depth >= self.shared_depth
                && (self.is_counting || solutions == 0)
                && let Some(allowance) = self.allowance(self.lines.len(), state.population)
            {
                self.memo.insert(key, allowance, solutions, self.assignment.work - state.work);
            }
        }
    }

    /// Returns `None` if the population is already too large.
    fn allowance(&self, line: usize, population: u32) -> Option<Allowance> {
        Some(Allowance {
            lines: (self.constraints.lines.len() - line) as u32,
            live_cells: self
                .max_population
                .map_or(Some(u32::MAX), |max_population| max_population.checked_sub(population))?,
        })
    }

    /// Moves on to the next line, or arranges to backtrack. Returns a solution if the pattern is complete.
    fn finish_line(&mut self) -> Option<Vec<bool>> {
        self.must_backtrack = true;
        if self.compare_with_images() == Comparison::Greater {
            return None;
        }
        let mut state = self.state_after_line();
        let next_line = self.lines.len();
        let is_last = next_line == self.constraints.lines.len();
        let is_gap = !is_last && self.memo.is_gap_before(next_line, self.values());
        if state.missing_differences == 0 && (is_last || is_gap) {
            // Whatever could follow a gap is a separate pattern, so only empty space may.
            let cells = self.constraints.cells();
            if (self.next_cell..cells.end).any(|cell| self.assignment.is_on(cell)) {
                return None;
            }
            self.solutions = self.solutions.saturating_add(1);
            return (!self.is_counting).then(|| (0..cells.end).map(|cell| self.assignment.is_on(cell)).collect());
        }
        // If the cells before a gap contribute nothing, any solution is also found without them.
        if is_last || is_gap && state.missing_differences == self.lines[0].missing_differences {
            return None;
        }
        if state.depth >= self.branch.len() {
            state.key = self.memo.key(next_line, self.values(), [state.missing_differences, self.tied_symmetries]);
        }
        let allowance = self.allowance(next_line, state.population)?;
        match state.key.and_then(|key| self.memo.solutions(&key, allowance)) {
            Some(solutions) => self.solutions = self.solutions.saturating_add(solutions),
            None => {
                self.lines.push(state);
                self.must_backtrack = false;
            }
        }
        None
    }

    fn state_after_line(&self) -> LineState {
        let cells = self.constraints.lines[self.lines.len() - 1].clone();
        let before = self.lines[self.lines.len() - 1];
        let values = self.values();
        let is_on = |cell: Variable| values[cell as usize] == ON;
        let mut state = LineState {
            depth: self.decisions.len(),
            key: None,
            solutions: self.solutions,
            work: self.assignment.work,
            ..before
        };
        for index in set_bits(before.missing_differences.into()) {
            // The pairs are sorted by their later cell, which comes first.
            let pairs = &self.constraints.differences[index];
            let first = pairs.partition_point(|pair| pair[0] < cells.start);
            if pairs[first..].iter().take_while(|pair| pair[0] < cells.end).any(|&[a, b]| is_on(a) != is_on(b)) {
                state.missing_differences &= !(1 << index);
            }
        }
        if self.max_population.is_some() {
            state.population += self.population_of(cells);
        }
        state
    }
}

/// Estimates the fraction of the whole search that comes before a branch.
pub(super) fn fraction_before(branch: &[bool]) -> f64 {
    branch.iter().rev().fold(0.0, |later, &value| (later + f64::from(value)) / 2.0)
}
