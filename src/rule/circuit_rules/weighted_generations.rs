//! MCell's Weighted Generations, in which a neighbour counts as the weight of its state times the weight of its place.

use super::family::{CircuitFamily, CircuitRule, StateAt};
use super::wires::{CellWires, Sum};
use crate::rule::circuit::{Logic, Wire};
use crate::rule::definition::Definition;
use crate::rule::error::{SpellingError, number};
use crate::rule::family::Family;
use crate::rule::look::{Lattice, Look};
use crate::rule::neighbourhood::Neighbourhood;
use crate::rule::period::Phase;
use std::collections::BTreeSet;

const MAX_STATES: u32 = 16;
const WEIGHT_BITS: usize = 4;
const MAX_WEIGHT: u32 = (1 << WEIGHT_BITS) - 1;
const MAX_TOTAL: u32 = 8 * MAX_WEIGHT * MAX_WEIGHT;

#[derive(Debug)]
struct WeightedGenerations {
    state_weights: Vec<usize>,
    /// The weights of the eight neighbours, row by row.
    place_weights: Vec<usize>,
    survival: BTreeSet<usize>,
    birth: BTreeSet<usize>,
}

/// Reads `WeightedGen,C4,SW0;2;0;1,PW1;1;1;1;1;1;1;1,RS6;7,RB4`.
pub(super) fn parse(text: &str) -> Option<Result<Definition, SpellingError<'_>>> {
    let fields = text.strip_prefix("weightedgen,")?;
    Some(read_fields(fields).map(|rule| Definition::Circuit(CircuitRule::new(rule))))
}

fn read_fields(fields: &str) -> Result<WeightedGenerations, SpellingError<'_>> {
    fn list<'a>(text: &'a str, what: &str, most: u32) -> Result<Vec<usize>, SpellingError<'a>> {
        text.split_terminator(';').map(|part| Ok(number(part, what, 0, most)? as usize)).collect()
    }
    let mut states = 2;
    let mut rule = WeightedGenerations {
        state_weights: Vec::new(),
        place_weights: vec![1; 8],
        survival: BTreeSet::new(),
        birth: BTreeSet::new(),
    };
    for field in fields.split(',') {
        match field.split_at(field.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(field.len())) {
            ("c", value) => states = number(value, "the number of states", 2, MAX_STATES)?,
            ("sw", values) => rule.state_weights = list(values, "a weight", MAX_WEIGHT)?,
            ("pw", values) => rule.place_weights = list(values, "a weight", MAX_WEIGHT)?,
            ("rs", values) => rule.survival.extend(list(values, "a total", MAX_TOTAL)?),
            ("rb", values) => rule.birth.extend(list(values, "a total", MAX_TOTAL)?),
            _ => return Err(SpellingError::new(field, "expected a part that starts with C, SW, PW, RS or RB")),
        }
        if rule.place_weights.len() != 8 {
            return Err(SpellingError::new(field, "PW needs a weight for each of the 8 neighbours"));
        }
    }
    rule.state_weights.resize(states as usize, 0);
    Ok(rule)
}

impl WeightedGenerations {
    fn total(&self, state_at: StateAt) -> usize {
        let places = Neighbourhood::Moore.offsets().zip(&self.place_weights);
        places.map(|((dx, dy), weight)| weight * self.state_weights[usize::from(state_at(dx, dy))]).sum()
    }
}

impl CircuitFamily for WeightedGenerations {
    fn states(&self) -> u16 {
        self.state_weights.len() as u16
    }

    fn spelling(&self) -> String {
        fn list<'a>(numbers: impl IntoIterator<Item = &'a usize>) -> String {
            numbers.into_iter().map(usize::to_string).collect::<Vec<_>>().join(";")
        }
        format!(
            "WeightedGen,C{},SW{},PW{},RS{},RB{}",
            self.states(),
            list(&self.state_weights),
            list(&self.place_weights),
            list(&self.survival),
            list(&self.birth)
        )
    }

    fn look(&self) -> Look {
        Family::Generations(self.states()).look(Lattice::Square)
    }

    fn next_state(&self, _: Phase, state_at: StateAt) -> u8 {
        let state = state_at(0, 0);
        let totals = if state == 0 { &self.birth } else { &self.survival };
        Family::Generations(self.states()).after(state, totals.contains(&self.total(state_at)))
    }

    fn outputs(&self, cells: &mut CellWires, _: usize) -> Vec<Wire> {
        let mut sum = Sum::default();
        for bit in (0..WEIGHT_BITS).filter(|bit| self.state_weights.iter().any(|weight| weight >> bit & 1 == 1)) {
            let has_bit = cells.test(|state| self.state_weights[usize::from(state)] >> bit & 1 == 1);
            for (offset, &weight) in Neighbourhood::Moore.offsets().zip(&self.place_weights) {
                let seen = cells.at(has_bit, offset);
                sum.add(cells, seen, weight << bit);
            }
        }
        let most = sum.most;
        let bits = sum.bits(cells);
        let [is_born, survives] = [&self.birth, &self.survival]
            .map(|totals| cells.lookup(&bits, &|total| (total <= most).then(|| totals.contains(&total))));
        // Only states 0 and 1 depend on the total, and the lowest plane tells those apart.
        let fires = cells.builder.logic(Logic::Select, &[cells.planes.wires[0], survives, is_born]);
        cells.generations(fires, self.states())
    }

    fn count(&self, _: Phase, state_at: StateAt) -> Option<i32> {
        Some(self.total(state_at) as i32)
    }

    fn cause(&self, state: u8, count: Option<i32>) -> String {
        match state {
            0 | 1 => format!(": its weighted neighbour count is {}", count.unwrap_or(0)),
            _ => ", regardless of its neighbours".into(),
        }
    }
}
