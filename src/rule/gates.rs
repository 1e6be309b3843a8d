//! The parts that the circuits of several families are made of.

use super::circuit::{Builder, Effort, Gate, Logic, Wire};
use super::minimise::minimise;
use super::neighbourhood::{Neighbourhood, OFFSETS};
use super::three_by_three;
use super::truth_table::TruthTable;

/// The bit planes of a cell, and gates on them.
pub(super) struct Planes {
    pub wires: Vec<Wire>,
    states: usize,
}

impl Planes {
    pub(super) fn new(builder: &mut Builder, states: u16) -> Self {
        let bits = (states - 1).ilog2() as usize + 1;
        Self { wires: (0..bits).map(|plane| builder.add(Gate::Plane(plane))).collect(), states: states.into() }
    }

    /// True where the planes spell `state`, which is not zero.
    pub(super) fn is_state(&self, builder: &mut Builder, state: u16) -> Wire {
        let with = |bit| -> Vec<Wire> {
            (0..self.wires.len()).filter(|plane| state >> plane & 1 == bit).map(|plane| self.wires[plane]).collect()
        };
        let set = builder.reduce(Logic::And, &with(1));
        builder.reduce(Logic::AndNot, &[vec![set], with(0)].concat())
    }

    pub(super) fn test(&self, builder: &mut Builder, holds: impl Fn(u8) -> bool) -> Wire {
        self.test_with(builder, &[], |state, _| Some(holds(state)))
    }

    /// A function of the state and of some more wires, whose values come as the bits of a number.
    pub(super) fn test_with(
        &self,
        builder: &mut Builder,
        more: &[Wire],
        holds: impl Fn(u8, usize) -> Option<bool>,
    ) -> Wire {
        let bits = self.wires.len();
        minimise(builder, &[&self.wires, more].concat(), |index| {
            let state = index % (1 << bits);
            if state < self.states { holds(state as u8, index >> bits) } else { None }
        })
    }

    /// The planes of a state that is such a function.
    pub(super) fn next(
        &self,
        builder: &mut Builder,
        more: &[Wire],
        next: impl Fn(u8, usize) -> Option<u8>,
    ) -> Vec<Wire> {
        let plane = |bit| self.test_with(builder, more, |state, values| Some(next(state, values)? >> bit & 1 == 1));
        (0..self.wires.len()).map(plane).collect()
    }
}

/// The neighbours in one row, as if it were the middle one.
fn row_of(builder: &mut Builder, wire: Wire, shape: Neighbourhood, dy: i64) -> Vec<Wire> {
    shape.offsets().filter(|offset| offset.1 == dy).map(|(dx, _)| builder.at(wire, (dx, 0))).collect()
}

pub(super) fn any_neighbour(builder: &mut Builder, wire: Wire, shape: Neighbourhood) -> Wire {
    let rows = [-1, 0, 1].map(|dy| {
        let mut row = row_of(builder, wire, shape, dy);
        sides_first(&mut row);
        let any = builder.reduce(Logic::Or, &row);
        builder.at(any, (0, dy))
    });
    builder.reduce(Logic::Or, &rows)
}

/// So that what is made of west and east is shared with the middle row.
fn sides_first(row: &mut [Wire]) {
    if row.len() == 3 {
        row.swap(1, 2);
    }
}

/// The number of neighbours in which `wire` is true, as wires that [`count_of`] adds up.
pub(super) fn count(builder: &mut Builder, wire: Wire, shape: Neighbourhood) -> Vec<Wire> {
    // Add each row, then the rows' ones and twos.
    let (mut ones, mut twos) = (Vec::new(), Vec::new());
    for dy in [-1, 0, 1] {
        let mut row = row_of(builder, wire, shape, dy);
        sides_first(&mut row);
        if let [only] = row[..] {
            ones.push(builder.at(only, (0, dy)));
        } else {
            let [one, two] = builder.sum(&row).map(|bit| builder.at(bit, (0, dy)));
            ones.push(one);
            twos.push(two);
        }
    }
    let mut digits = builder.sum(&ones).to_vec();
    digits.extend(if twos.len() == 1 { twos } else { builder.sum(&twos).into() });
    digits
}

pub(super) fn count_of(values: usize) -> usize {
    [1, 2, 2, 4].iter().enumerate().map(|(bit, weight)| (values >> bit & 1) * weight).sum()
}

/// The table's entry for the 3x3 values of `alive`.
pub(super) fn fires(builder: &mut Builder, alive: Wire, table: &TruthTable, shape: Neighbourhood) -> Wire {
    let Some(counts) = three_by_three::counts(table, shape) else {
        let cells: Vec<Wire> = OFFSETS.iter().rev().map(|&offset| builder.at(alive, offset)).collect();
        return minimise(builder, &cells, |index| Some(table.get(index)));
    };
    let variables = [vec![alive], count(builder, alive, shape)].concat();
    // With so few variables, any search is quick.
    let effort = std::mem::replace(&mut builder.effort, Effort::Thorough);
    let fires = minimise(builder, &variables, |index| counts[index & 1].get(count_of(index >> 1)).copied());
    builder.effort = effort;
    fires
}
