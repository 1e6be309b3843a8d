//! Compiles a table to a decision diagram.
//!
//! The diagram reads one cell at a time. Once it has read some, what remains of each case is a condition on the unread
//! cells. A node corresponds to the ordered list of conditions that can still be met, each with its output state. Equal
//! lists are compiled only once.

use super::error::TableError;
use super::state_set::StateSet;
use super::table::{RuleTable, SetId};
use crate::rule::diagram::{Diagram, DiagramBuilder, MAX_ENTRIES};

use hashbrown::HashMap;

/// Each of these limits corresponds to about a second of work, or 100 MiB of memory.
const MAX_STEPS: usize = 300_000_000;
const MAX_MEMOISED: usize = 25_000_000;
const MAX_CONDITIONS: usize = 1_500_000;
/// The fixed cost of memoising a list, in units of one candidate.
const LIST_OVERHEAD: usize = 16;
/// The memory for a condition, and for one unit of a memoised list. Both include the entry in a hash map.
const CONDITION_BYTES: usize = 220;
const MEMOISED_BYTES: usize = 6;

/// A condition's index in the upper 24 bits, and the output state in the lower 8.
type Candidate = u32;

/// What a case still requires of the cells that have not been read.
struct Condition {
    /// The sets that the next cell may be in, smallest first, each with the condition that then remains.
    branches: Vec<(SetId, u32)>,
    /// Whether the condition holds whatever the remaining cells are.
    is_always_met: bool,
    /// Identifies the last list that this condition was added to, so that no list has it twice.
    stamp: usize,
}

struct TableCompiler<'a> {
    table: &'a RuleTable,
    sets: Vec<StateSet>,
    /// For each set, either its members or its complement, whichever is smaller.
    exceptions: Vec<StateSet>,
    /// For each state, the lowest state that belongs to exactly the same sets.
    first_equivalent: Vec<usize>,
    conditions: Vec<Condition>,
    known_conditions: HashMap<Vec<SetId>, u32>,
    known_lists: HashMap<Box<[Candidate]>, u32>,
    nodes: DiagramBuilder,
    steps: usize,
    memoised: usize,
    memory_limit: u64,
}

pub(super) fn diagram(table: &RuleTable, memory_limit: u64) -> Result<Diagram, TableError> {
    let states = (0..table.states).map(|state| state as u8);
    let mut compiler = TableCompiler::new(table, memory_limit);
    let anything = vec![table.sets.len() as SetId; table.offsets.len() - 1];
    let unmatched = compiler.condition(anything)?;
    let conditions = table.cases.iter().map(|case| compiler.condition(case.inputs[1..].to_vec()));
    let conditions = conditions.collect::<Result<Vec<u32>, TableError>>()?;
    let mut row = Vec::new();
    for centre in states {
        let cases = table.cases.iter().zip(&conditions);
        let open = cases.filter(|(case, _)| table.sets[case.inputs[0] as usize].contains(centre));
        let open = open.map(|(case, &condition)| (condition, case.output)).chain([(unmatched, centre)]);
        let mut list = Vec::new();
        let stamp = compiler.count_steps(table.cases.len())?;
        for (condition, outcome) in open {
            if push_candidate(&mut compiler.conditions, &mut list, stamp, condition, outcome) {
                break;
            }
        }
        row.push(compiler.node(1, list)?);
    }
    let root = compiler.nodes.add(0, &row);
    Ok(compiler.nodes.finish(table.states, table.offsets.clone(), root))
}

/// Appends a candidate to a list. Returns whether the list is complete, because no later candidate could ever apply.
#[inline]
fn push_candidate(
    conditions: &mut [Condition],
    list: &mut Vec<Candidate>,
    stamp: usize,
    condition: u32,
    outcome: u8,
) -> bool {
    let Condition { is_always_met, stamp: last, .. } = &mut conditions[condition as usize];
    if *is_always_met {
        // Candidates just before one that always applies are redundant if they have the same output.
        while list.pop_if(|candidate| *candidate as u8 == outcome).is_some() {}
    }
    if std::mem::replace(last, stamp) != stamp {
        list.push(condition << 8 | u32::from(outcome));
    }
    *is_always_met
}

impl<'a> TableCompiler<'a> {
    fn new(table: &'a RuleTable, memory_limit: u64) -> Self {
        let mut sets = table.sets.clone();
        sets.push((0..table.states).map(|state| state as u8).collect());
        let mut is_used = vec![false; sets.len()];
        for &set in table.cases.iter().flat_map(|case| &case.inputs[1..]) {
            is_used[set as usize] = true;
        }
        let mut firsts = HashMap::new();
        let first_equivalent = |state: usize| {
            let used = sets.iter().zip(&is_used).filter(|(_, is_used)| **is_used);
            *firsts.entry(used.map(|(set, _)| set.contains(state as u8)).collect::<Vec<bool>>()).or_insert(state)
        };
        let exceptions = |set: &StateSet| {
            let is_small = 2 * set.len() <= table.states.into();
            (0..table.states).map(|state| state as u8).filter(|&state| set.contains(state) == is_small).collect()
        };
        Self {
            table,
            exceptions: sets.iter().map(exceptions).collect(),
            first_equivalent: (0..table.states.into()).map(first_equivalent).collect(),
            sets,
            conditions: Vec::new(),
            known_conditions: HashMap::new(),
            known_lists: HashMap::new(),
            nodes: DiagramBuilder::default(),
            steps: 0,
            memoised: 0,
            memory_limit,
        }
    }

    /// Counts work against the limits. Returns the total so far, which differs on every call and so serves as a stamp.
    fn count_steps(&mut self, steps: usize) -> Result<usize, TableError> {
        self.steps += steps + 1;
        let is_too_large =
            self.memoised > MAX_MEMOISED || self.conditions.len() > MAX_CONDITIONS || self.nodes.is_full();
        if self.steps > MAX_STEPS || is_too_large {
            return Err(TableError::TooComplex { max_steps: MAX_STEPS, max_entries: MAX_ENTRIES });
        }
        let working_bytes = self.conditions.len() * CONDITION_BYTES + self.memoised * MEMOISED_BYTES;
        if (self.table.bytes() + working_bytes + self.nodes.bytes()) as u64 > self.memory_limit {
            return Err(TableError::OutOfMemory { limit: self.memory_limit });
        }
        Ok(self.steps)
    }

    fn condition(&mut self, mut sets: Vec<SetId>) -> Result<u32, TableError> {
        if self.table.is_permuted {
            sets.sort_unstable_by_key(|&set| (self.sets[set as usize].len(), set));
        }
        if let Some(&known) = self.known_conditions.get(&sets) {
            return Ok(known);
        }
        self.count_steps(LIST_OVERHEAD)?;
        let choices = if self.table.is_permuted { sets.len() } else { sets.len().min(1) };
        let mut branches = Vec::new();
        for position in (0..choices).filter(|&position| position == 0 || sets[position] != sets[position - 1]) {
            branches.push((sets[position], self.condition([&sets[..position], &sets[position + 1..]].concat())?));
        }
        let is_always_met = sets.iter().all(|&set| self.sets[set as usize].len() == u32::from(self.table.states));
        self.conditions.push(Condition { branches, is_always_met, stamp: 0 });
        self.known_conditions.insert(sets, self.conditions.len() as u32 - 1);
        Ok(self.conditions.len() as u32 - 1)
    }

    /// The candidates that remain when the next cell is in `state`.
    fn narrowed(&mut self, list: &[Candidate], state: u8) -> Result<Vec<Candidate>, TableError> {
        let stamp = self.count_steps(list.len() + LIST_OVERHEAD)?;
        let mut narrowed = Vec::new();
        for &candidate in list {
            let condition = (candidate >> 8) as usize;
            let mut smallest: Option<StateSet> = None;
            for branch in 0..self.conditions[condition].branches.len() {
                let (set, rest) = self.conditions[condition].branches[branch];
                let set = &self.sets[set as usize];
                // Matching a larger set can never help when a subset of it also matches.
                if set.contains(state) && !smallest.is_some_and(|smallest| smallest.is_within(set)) {
                    smallest = smallest.or(Some(*set));
                    if push_candidate(&mut self.conditions, &mut narrowed, stamp, rest, candidate as u8) {
                        return Ok(narrowed);
                    }
                }
            }
        }
        Ok(narrowed)
    }

    /// The states of the next cell that the list may treat specially. It treats all other states alike.
    fn distinguished_states(&self, list: &[Candidate]) -> StateSet {
        let branches = list.iter().flat_map(|&candidate| &self.conditions[(candidate >> 8) as usize].branches);
        branches
            .fold(StateSet::default(), |distinguished, &(set, _)| distinguished.union(&self.exceptions[set as usize]))
    }

    fn node(&mut self, depth: usize, list: Vec<Candidate>) -> Result<u32, TableError> {
        if depth == self.table.offsets.len() {
            return Ok(list[0] & 0xff);
        }
        if let Some(&known) = self.known_lists.get(&list[..]) {
            return Ok(known);
        }
        self.count_steps(self.table.states.into())?;
        let mut row: Vec<u32> = Vec::with_capacity(self.table.states.into());
        let distinguished = self.distinguished_states(&list);
        let mut first_other = None;
        for state in 0..self.table.states.into() {
            let equivalent = if distinguished.contains(state as u8) {
                self.first_equivalent[state]
            } else {
                *first_other.get_or_insert(state)
            };
            let entry = match row.get(equivalent) {
                Some(&equivalent) => equivalent,
                None => {
                    let narrowed = self.narrowed(&list, state as u8)?;
                    self.node(depth + 1, narrowed)?
                }
            };
            row.push(entry);
        }
        let node = self.nodes.add(depth, &row);
        self.memoised += list.len() + LIST_OVERHEAD;
        self.known_lists.insert(list[..].into(), node);
        Ok(node)
    }
}
