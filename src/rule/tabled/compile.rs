//! Compiles a table to a decision diagram.
//!
//! Once some cells have been asked, all that is left of a case is a *demand* on the other cells. A node
//! is the list of demands that are still open, each with its outcome, so equal lists are worked out once.

use super::error::TableError;
use super::state_set::StateSet;
use super::table::{SetId, Table};
use crate::rule::diagram::{Diagram, MOST_ENTRIES, Nodes};

use hashbrown::HashMap;

/// Each about a second's work, or 100 MiB.
const MOST_STEPS: usize = 300_000_000;
const MOST_REMEMBERED: usize = 25_000_000;
const MOST_DEMANDS: usize = 1_500_000;
/// What remembering a list costs besides its items, in items.
const LIST_OVERHEAD: usize = 16;

/// A demand's index, times 256, plus its outcome.
type Item = u32;

struct Demand {
    /// For the next cell: the sets that it may be in, smallest first, and the demand that each leaves.
    ways: Vec<(SetId, u32)>,
    /// Whether any cells at all would meet it.
    is_met: bool,
    /// The last list that it was put in.
    stamp: usize,
}

struct Compiler<'a> {
    table: &'a Table,
    sets: Vec<StateSet>,
    /// For each set, its states or the others, whichever are fewer.
    exceptions: Vec<StateSet>,
    /// For each state, the first one that no set tells from it.
    first_alike: Vec<usize>,
    demands: Vec<Demand>,
    known_demands: HashMap<Vec<SetId>, u32>,
    known_lists: HashMap<Vec<Item>, u32>,
    nodes: Nodes,
    steps: usize,
    remembered: usize,
}

pub(super) fn diagram(table: &Table) -> Result<Diagram, TableError> {
    let states = (0..table.states).map(|state| state as u8);
    let mut compiler = Compiler::new(table);
    let anything = vec![table.sets.len() as SetId; table.offsets.len() - 1];
    let unmatched = compiler.demand(anything)?;
    let demands = table.cases.iter().map(|case| compiler.demand(case.inputs[1..].to_vec()));
    let demands = demands.collect::<Result<Vec<u32>, TableError>>()?;
    let mut row = Vec::new();
    for centre in states {
        let cases = table.cases.iter().zip(&demands);
        let open = cases.filter(|(case, _)| table.sets[case.inputs[0] as usize].contains(centre));
        let open = open.map(|(case, &demand)| (demand, case.output)).chain([(unmatched, centre)]);
        let (mut list, stamp) = (Vec::new(), compiler.spend(table.cases.len())?);
        for (demand, outcome) in open {
            if push(&mut compiler.demands, &mut list, stamp, demand, outcome) {
                break;
            }
        }
        row.push(compiler.node(1, list)?);
    }
    let root = compiler.nodes.add(0, &row);
    Ok(compiler.nodes.finish(table.states, table.offsets.clone(), root))
}

/// Says whether the list is now complete, since nothing after this could ever decide.
#[inline]
fn push(demands: &mut [Demand], list: &mut Vec<Item>, stamp: usize, demand: u32, outcome: u8) -> bool {
    let Demand { is_met, stamp: last, .. } = &mut demands[demand as usize];
    if *is_met {
        while list.pop_if(|item| *item as u8 == outcome).is_some() {}
    }
    if std::mem::replace(last, stamp) != stamp {
        list.push(demand << 8 | u32::from(outcome));
    }
    *is_met
}

impl<'a> Compiler<'a> {
    fn new(table: &'a Table) -> Self {
        let mut sets = table.sets.clone();
        sets.push((0..table.states).map(|state| state as u8).collect());
        let mut is_asked = vec![false; sets.len()];
        table.cases.iter().flat_map(|case| &case.inputs[1..]).for_each(|&set| is_asked[set as usize] = true);
        let mut firsts = HashMap::new();
        let first_alike = |state: usize| {
            let asked = sets.iter().zip(&is_asked).filter(|(_, is_asked)| **is_asked);
            *firsts.entry(asked.map(|(set, _)| set.contains(state as u8)).collect::<Vec<bool>>()).or_insert(state)
        };
        let exceptions = |set: &StateSet| {
            let is_small = 2 * set.len() <= table.states.into();
            (0..table.states).map(|state| state as u8).filter(|&state| set.contains(state) == is_small).collect()
        };
        Self {
            table,
            exceptions: sets.iter().map(exceptions).collect(),
            first_alike: (0..table.states.into()).map(first_alike).collect(),
            sets,
            demands: Vec::new(),
            known_demands: HashMap::new(),
            known_lists: HashMap::new(),
            nodes: Nodes::default(),
            steps: 0,
            remembered: 0,
        }
    }

    /// Gives a number that it never gave before.
    fn spend(&mut self, steps: usize) -> Result<usize, TableError> {
        self.steps += steps + 1;
        let is_too_large =
            self.remembered > MOST_REMEMBERED || self.demands.len() > MOST_DEMANDS || self.nodes.is_full();
        if self.steps > MOST_STEPS || is_too_large {
            return Err(TableError::TooComplex { max_steps: MOST_STEPS, max_entries: MOST_ENTRIES });
        }
        Ok(self.steps)
    }

    fn demand(&mut self, mut sets: Vec<SetId>) -> Result<u32, TableError> {
        if self.table.is_permuted {
            sets.sort_unstable_by_key(|&set| (self.sets[set as usize].len(), set));
        }
        if let Some(&known) = self.known_demands.get(&sets) {
            return Ok(known);
        }
        self.spend(LIST_OVERHEAD)?;
        let choices = if self.table.is_permuted { sets.len() } else { sets.len().min(1) };
        let mut ways = Vec::new();
        for place in (0..choices).filter(|&place| place == 0 || sets[place] != sets[place - 1]) {
            ways.push((sets[place], self.demand([&sets[..place], &sets[place + 1..]].concat())?));
        }
        let is_met = sets.iter().all(|&set| self.sets[set as usize].len() == u32::from(self.table.states));
        self.demands.push(Demand { ways, is_met, stamp: 0 });
        self.known_demands.insert(sets, self.demands.len() as u32 - 1);
        Ok(self.demands.len() as u32 - 1)
    }

    /// What the list comes to when the next cell is in `state`.
    fn narrowed(&mut self, list: &[Item], state: u8) -> Result<Vec<Item>, TableError> {
        let (stamp, mut narrowed) = (self.spend(list.len() + LIST_OVERHEAD)?, Vec::new());
        for &item in list {
            let (demand, mut smallest) = ((item >> 8) as usize, None::<StateSet>);
            for way in 0..self.demands[demand].ways.len() {
                let (set, rest) = self.demands[demand].ways[way];
                let set = &self.sets[set as usize];
                // Using up a larger set where a smaller one would do can never help.
                if set.contains(state) && !smallest.is_some_and(|smallest| smallest.is_within(set)) {
                    smallest = smallest.or(Some(*set));
                    if push(&mut self.demands, &mut narrowed, stamp, rest, item as u8) {
                        return Ok(narrowed);
                    }
                }
            }
        }
        Ok(narrowed)
    }

    /// Those that the list treats in some particular way in the next cell. It treats all others alike.
    fn named_states(&self, list: &[Item]) -> StateSet {
        let ways = list.iter().flat_map(|&item| &self.demands[(item >> 8) as usize].ways);
        ways.fold(StateSet::default(), |named, &(set, _)| named.union(&self.exceptions[set as usize]))
    }

    fn node(&mut self, depth: usize, list: Vec<Item>) -> Result<u32, TableError> {
        if depth == self.table.offsets.len() {
            return Ok(list[0] & 0xff);
        }
        if let Some(&known) = self.known_lists.get(&list) {
            return Ok(known);
        }
        self.spend(self.table.states.into())?;
        let mut row: Vec<u32> = Vec::with_capacity(self.table.states.into());
        let (named, mut first_unnamed) = (self.named_states(&list), None);
        for state in 0..self.table.states.into() {
            let alike =
                if named.contains(state as u8) { self.first_alike[state] } else { *first_unnamed.get_or_insert(state) };
            let entry = match row.get(alike) {
                Some(&alike) => alike,
                None => {
                    let narrowed = self.narrowed(&list, state as u8)?;
                    self.node(depth + 1, narrowed)?
                }
            };
            row.push(entry);
        }
        let node = self.nodes.add(depth, &row);
        self.remembered += list.len() + LIST_OVERHEAD;
        self.known_lists.insert(list, node);
        Ok(node)
    }
}
