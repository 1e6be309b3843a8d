//! Keeps the values of the variables during backtracking, and deduces what each new value implies.
//!
//! An [`Assignment`] keeps the descriptor of every transition up to date. Setting a variable adds to the descriptors
//! of the ten or so transitions that contain it, and queues those that now imply something.

use super::constraints::{ALWAYS_OFF, ALWAYS_ON, Constraints, FIRST_CELL, Variable};
use super::implications::{CELLS, CONFLICT, CONFLICTS, DESCRIPTORS, DIGIT_WEIGHTS, IMPLIES, OFF, ON, UNKNOWN};
use crate::geometry::set_bits;

/// A variable's place in a transition.
#[derive(Clone, Copy)]
struct Use {
    transition: u32,
    /// The weight of its digit in the descriptor, or the sum of the weights if it occurs several times.
    weight: u32,
}

pub(super) struct Assignment<'a> {
    constraints: &'a Constraints,
    /// [`UNKNOWN`], [`OFF`] or [`ON`] for each variable.
    values: Vec<u8>,
    /// The variables that have a value, in the order in which they got it.
    trail: Vec<Variable>,
    descriptors: Vec<u32>,
    /// The uses of each variable, in groups whose fixed length lets the compiler unroll the loops. Only a variable that
    /// stands for several cells has more than one group.
    uses: Vec<Box<[[Use; CELLS]]>>,
    /// The clauses that contain each variable.
    clauses: Vec<Vec<u32>>,
    /// The transitions to look at. The list has room for every use, and `queue_end` of its entries are in use.
    queue: Vec<u32>,
    queue_end: usize,
    /// The number of times that a variable has been set.
    pub work: u64,
}

fn digit_of(value: bool) -> u8 {
    if value { ON } else { OFF }
}

impl<'a> Assignment<'a> {
    pub(super) fn new(constraints: &'a Constraints) -> Self {
        let variable_count = constraints.variable_count as usize;
        let mut values = vec![UNKNOWN; variable_count];
        values[ALWAYS_OFF as usize] = OFF;
        values[ALWAYS_ON as usize] = ON;

        let mut uses = vec![Vec::<Use>::new(); variable_count];
        let mut descriptors = Vec::new();
        for (index, transition) in (0..).zip(&constraints.transitions) {
            let mut descriptor = transition.phase * DESCRIPTORS;
            for (&cell, weight) in transition.cells.iter().zip(DIGIT_WEIGHTS) {
                let uses = &mut uses[cell as usize];
                match uses.last_mut() {
                    _ if cell < FIRST_CELL => descriptor += weight * usize::from(values[cell as usize]),
                    Some(last) if last.transition == index => last.weight += weight as u32,
                    _ => uses.push(Use { transition: index, weight: weight as u32 }),
                }
            }
            descriptors.push(descriptor as u32);
        }
        let mut clauses = vec![Vec::new(); variable_count];
        for (index, clause) in (0..).zip(&constraints.clauses) {
            for &(variable, _) in clause {
                clauses[variable as usize].push(index);
            }
        }
        let queue_end = descriptors.len();
        let queue_room = queue_end + uses.iter().map(Vec::len).sum::<usize>() + 1;
        // The groups are filled up with uses of a transition whose cells are all off, since that implies nothing.
        let padding = Use { transition: descriptors.len() as u32, weight: 0 };
        descriptors.push(DIGIT_WEIGHTS.iter().sum::<usize>() as u32 * u32::from(OFF));
        let padded = |uses: &[Use]| std::array::from_fn(|index| uses.get(index).copied().unwrap_or(padding));
        Self {
            constraints,
            values,
            trail: Vec::new(),
            descriptors,
            uses: uses.into_iter().map(|uses| uses.chunks(CELLS).map(padded).collect()).collect(),
            clauses,
            queue: (0..queue_room as u32).collect(),
            queue_end,
            work: 0,
        }
    }

    /// Deduces what holds before any decision. Returns `false` if that is a contradiction.
    pub(super) fn propagate_constraints(&mut self) -> bool {
        (0..self.constraints.clauses.len()).all(|clause| self.check_clause(clause)) && self.propagate(0)
    }

    pub(super) fn values(&self) -> &[u8] {
        &self.values
    }

    pub(super) fn is_on(&self, variable: Variable) -> bool {
        self.values[variable as usize] == ON
    }

    pub(super) fn trail(&self) -> &[Variable] {
        &self.trail
    }

    /// Estimates how much would follow from setting an unknown variable to off, and to on.
    #[inline(always)]
    pub(super) fn scores(&self, variable: Variable) -> [u32; 2] {
        let summaries = &self.constraints.rule.summaries[..];
        let mut scores = [0, 0];
        for group in &self.uses[variable as usize] {
            for place in group {
                let descriptor = self.descriptors[place.transition as usize];
                scores[0] += u32::from(summaries[(descriptor + place.weight) as usize]);
                scores[1] += u32::from(summaries[(descriptor + 2 * place.weight) as usize]);
            }
        }
        scores
    }

    /// Sets an unknown variable and everything that follows from it. Returns `false` on a contradiction.
    #[inline]
    pub(super) fn decide(&mut self, variable: Variable, value: bool) -> bool {
        self.queue_end = 0;
        let trail_start = self.trail.len();
        self.set(variable, digit_of(value)) && self.propagate(trail_start)
    }

    /// Forgets all values but the first `trail_length`.
    #[inline]
    pub(super) fn undo_to(&mut self, trail_length: usize) {
        let descriptors = &mut self.descriptors[..];
        for &variable in &self.trail[trail_length..] {
            let digit = u32::from(std::mem::replace(&mut self.values[variable as usize], UNKNOWN));
            for group in &self.uses[variable as usize] {
                for place in group {
                    descriptors[place.transition as usize] -= place.weight * digit;
                }
            }
        }
        self.trail.truncate(trail_length);
    }

    #[inline(always)]
    fn set(&mut self, variable: Variable, digit: u8) -> bool {
        self.work += 1;
        self.values[variable as usize] = digit;
        self.trail.push(variable);
        let descriptors = &mut self.descriptors[..];
        let summaries = &self.constraints.rule.summaries[..];
        let queue = &mut self.queue[..];
        let mut queue_end = self.queue_end;
        let mut flags = 0;
        for group in &self.uses[variable as usize] {
            for place in group {
                let descriptor = &mut descriptors[place.transition as usize];
                *descriptor += place.weight * u32::from(digit);
                let summary = summaries[*descriptor as usize];
                // The transition is always written and only sometimes kept, because a branch here is unpredictable.
                queue[queue_end] = place.transition;
                queue_end += usize::from(summary & IMPLIES);
                flags |= summary;
            }
        }
        self.queue_end = queue_end;
        flags & CONFLICTS == 0
    }

    /// Works through the queue, and through the clauses of the variables from `trail_position` on.
    #[inline(always)]
    fn propagate(&mut self, mut trail_position: usize) -> bool {
        let constraints = self.constraints;
        let mut queue_position = 0;
        loop {
            while queue_position < self.queue_end {
                let transition = self.queue[queue_position] as usize;
                queue_position += 1;
                let entry = constraints.rule.entries[self.descriptors[transition] as usize];
                if entry == CONFLICT {
                    return false;
                }
                for bit in set_bits(entry.into()) {
                    let cell = constraints.transitions[transition].cells[bit / 2];
                    // A variable that occurs twice in the transition may have been set just now.
                    if self.values[cell as usize] == UNKNOWN && !self.set(cell, digit_of(bit % 2 == 1)) {
                        return false;
                    }
                }
            }
            while queue_position == self.queue_end {
                let Some(&variable) = self.trail.get(trail_position) else { return true };
                trail_position += 1;
                for index in 0..self.clauses[variable as usize].len() {
                    if !self.check_clause(self.clauses[variable as usize][index] as usize) {
                        return false;
                    }
                }
            }
        }
    }

    /// Makes the clause true if only one variable can still do that. Returns `false` on a contradiction.
    fn check_clause(&mut self, clause: usize) -> bool {
        let mut open = None;
        for &(variable, value) in &self.constraints.clauses[clause] {
            match self.values[variable as usize] {
                UNKNOWN if open.is_some() => return true,
                UNKNOWN => open = Some((variable, value)),
                digit if digit == digit_of(value) => return true,
                _ => {}
            }
        }
        open.is_some_and(|(variable, value)| self.set(variable, digit_of(value)))
    }
}
