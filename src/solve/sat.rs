//! Searches for solutions with a SAT solver, which learns a clause from each contradiction.
//!
//! A [`SatSearch`] is slower for each decision than backtracking, but it is not tied to an order of the cells. That
//! suits boxes that are wide in both directions, and parents. Its work is counted in the units of backtracking, so that
//! the two can take turns in a way that does not depend on a clock.

use super::backtracking::Event;
use super::constraints::{ALWAYS_OFF, ALWAYS_ON, Constraints, FIRST_CELL, Literal, Variable};
use super::implications::ClauseTemplate;
use super::limits::Stop;
use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};

/// Adding a clause and propagating a literal take about as long as this much work does in backtracking.
const WORK_PER_CLAUSE: u64 = 4;
const WORK_PER_PROPAGATION: u64 = 40;
/// The solver is paused after this many conflicts.
const CONFLICTS_PER_CALL: u64 = 500;
/// The memory for a clause and for each of its literals. Both allow for lists that double and for garbage collection.
const BYTES_PER_CLAUSE: u64 = 64;
const BYTES_PER_LITERAL: u64 = 12;

/// Counts the solver's conflicts and memory, and tells it when to pause.
struct SatCallbacks {
    stop: Stop,
    conflicts_left: u64,
    bytes: u64,
}

fn bytes_of(clause: &[Lit]) -> u64 {
    BYTES_PER_CLAUSE + BYTES_PER_LITERAL * clause.len() as u64
}

impl Callbacks for SatCallbacks {
    fn on_new_clause(&mut self, clause: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            self.conflicts_left = self.conflicts_left.saturating_sub(1);
            self.bytes += bytes_of(clause);
        }
    }

    fn on_delete_clause(&mut self, clause: &[Lit]) {
        self.bytes = self.bytes.saturating_sub(bytes_of(clause));
    }

    fn stop(&self) -> bool {
        self.conflicts_left == 0 || self.stop.is_due()
    }
}

pub(super) struct SatSearch<'a> {
    constraints: &'a Constraints,
    solver: Solver<SatCallbacks>,
    /// The rule's clauses in each of its phases.
    templates: Vec<Vec<ClauseTemplate>>,
    /// How many of the transitions, and then of the clauses, the solver has been given.
    loaded: usize,
    /// Entry `i` is true if generation 0 has more than `i` live cells. The list is empty until a maximum is set.
    more_than: Vec<Lit>,
    clause_work: u64,
    max_bytes: u64,
}

impl<'a> SatSearch<'a> {
    pub(super) fn new(constraints: &'a Constraints, stop: &Stop, max_bytes: u64) -> Self {
        let callbacks = SatCallbacks { stop: stop.clone(), conflicts_left: 0, bytes: 0 };
        let mut search = Self {
            constraints,
            solver: Solver::new(SolverOpts::default(), callbacks),
            templates: (0..constraints.rule.phases()).map(|phase| constraints.rule.clauses(phase)).collect(),
            loaded: 0,
            more_than: Vec::new(),
            clause_work: 0,
            max_bytes,
        };
        for _ in 0..constraints.variable_count {
            search.solver.new_var_default();
        }
        search.add_literals([(ALWAYS_OFF, false)]);
        search.add_literals([(ALWAYS_ON, true)]);
        for pairs in &constraints.differences {
            let differences = pairs.iter().map(|&pair| search.difference_of(pair)).collect();
            search.add(differences);
        }
        search
    }

    pub(super) fn work(&self) -> u64 {
        self.clause_work + WORK_PER_PROPAGATION * self.solver.num_propagations()
    }

    /// Returns whether the solver has outgrown its memory. It then does no more work, and should be dropped.
    pub(super) fn is_out_of_memory(&self) -> bool {
        self.solver.cb().bytes > self.max_bytes
    }

    fn literal(&mut self, (variable, value): Literal) -> Lit {
        Lit::new(self.solver.var_of_int(variable), value)
    }

    fn new_literal(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    fn add(&mut self, mut clause: Vec<Lit>) {
        self.clause_work += WORK_PER_CLAUSE;
        self.solver.cb_mut().bytes += bytes_of(&clause);
        self.solver.add_clause_reuse(&mut clause);
    }

    fn add_literals(&mut self, literals: impl IntoIterator<Item = Literal>) {
        let clause = literals.into_iter().map(|literal| self.literal(literal)).collect();
        self.add(clause);
    }

    /// Returns a literal that can be true only if the two variables differ.
    fn difference_of(&mut self, [a, b]: [Variable; 2]) -> Lit {
        let [a, b] = [a, b].map(|variable| self.literal((variable, true)));
        let differs = self.new_literal();
        self.add(vec![!differs, a, b]);
        self.add(vec![!differs, !a, !b]);
        differs
    }

    /// Gives the solver the next transition or clause. Returns `false` if it has them all.
    fn load_next(&mut self) -> bool {
        let constraints = self.constraints;
        if let Some(transition) = constraints.transitions.get(self.loaded) {
            for index in 0..self.templates[transition.phase].len() {
                let template = &self.templates[transition.phase][index];
                let literals: Vec<_> = template.iter().map(|&(cell, value)| (transition.cells[cell], value)).collect();
                if !literals.iter().any(|&(variable, value)| variable < FIRST_CELL && (variable == ALWAYS_ON) == value)
                {
                    self.add_literals(literals);
                }
            }
        } else if let Some(clause) = constraints.clauses.get(self.loaded - constraints.transitions.len()) {
            self.add_literals(clause.iter().copied());
        } else {
            return false;
        }
        self.loaded += 1;
        true
    }

    /// Allows only solutions with at most this many live cells in generation 0. The maximum may only be lowered.
    pub(super) fn limit_population(&mut self, max_population: u32) {
        if self.more_than.is_empty() {
            let cells = &self.constraints.first_generation;
            let cells: Vec<Lit> = cells.iter().map(|&cell| self.literal((cell, true))).collect();
            self.more_than = self.count_in_unary(&cells, max_population as usize + 1);
        }
        if let Some(&too_many) = self.more_than.get(max_population as usize) {
            self.add(vec![!too_many]);
        }
    }

    /// Returns up to `length` literals, of which number `i` is true if more than `i` inputs are. This encoding is known
    /// as a totalizer.
    fn count_in_unary(&mut self, inputs: &[Lit], length: usize) -> Vec<Lit> {
        if inputs.len() == 1 {
            return inputs.to_vec();
        }
        let (left, right) = inputs.split_at(inputs.len() / 2);
        let left = self.count_in_unary(left, length);
        let right = self.count_in_unary(right, length);
        let sum: Vec<Lit> = (0..inputs.len().min(length)).map(|_| self.new_literal()).collect();
        for left_count in 0..=left.len() {
            if self.is_out_of_memory() || self.solver.cb().stop.is_due() {
                break;
            }
            for right_count in
                (0..=right.len()).filter(|right_count| (1..=sum.len()).contains(&(left_count + right_count)))
            {
                let mut clause = vec![sum[left_count + right_count - 1]];
                clause.extend(left[..left_count].last().map(|&at_least| !at_least));
                clause.extend(right[..right_count].last().map(|&at_least| !at_least));
                self.add(clause);
            }
        }
        sum
    }

    /// Searches until the next solution, or until [`Self::work`] has reached `work_limit`.
    pub(super) fn resume(&mut self, work_limit: u64) -> Event {
        while self.work() < work_limit && !self.is_out_of_memory() && !self.solver.cb().stop.is_due() {
            if self.load_next() {
                continue;
            }
            self.solver.cb_mut().conflicts_left = CONFLICTS_PER_CALL;
            let answer = self.solver.solve_limited(&[]);
            if answer == lbool::FALSE {
                return Event::Exhausted;
            }
            if answer == lbool::TRUE {
                let cells = self.constraints.cells();
                let model = &self.solver.get_model()[..cells.end as usize];
                let solution: Vec<bool> = model.iter().map(|&value| value == lbool::TRUE).collect();
                self.add_literals(cells.map(|cell| (cell, !solution[cell as usize])));
                return Event::Found(solution);
            }
        }
        Event::Paused
    }
}
