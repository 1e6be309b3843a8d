//! Building blocks that the circuits of several families share.

use super::circuit::{CircuitBuilder, Effort, Gate, Logic, Wire};
use super::minimise::minimise;
use super::neighbourhood::{Neighbourhood, OFFSETS};
use super::truth_table::TruthTable;
use super::{three_by_three, three_input};

/// The wires that carry a cell's state, one for each bit.
pub(super) struct Planes {
    pub wires: Vec<Wire>,
    states: usize,
}

impl Planes {
    pub(super) fn new(builder: &mut CircuitBuilder, states: u16) -> Self {
        let bits = (states - 1).ilog2() as usize + 1;
        Self { wires: (0..bits).map(|plane| builder.add(Gate::Plane(plane))).collect(), states: states.into() }
    }

    /// A wire that is true where the cell is in `state`, which must not be 0.
    pub(super) fn is_state(&self, builder: &mut CircuitBuilder, state: u16) -> Wire {
        let with = |bit| -> Vec<Wire> {
            (0..self.wires.len()).filter(|plane| state >> plane & 1 == bit).map(|plane| self.wires[plane]).collect()
        };
        let set = builder.reduce(Logic::And, &with(1));
        builder.reduce(Logic::AndNot, &[vec![set], with(0)].concat())
    }

    pub(super) fn test(&self, builder: &mut CircuitBuilder, holds: impl Fn(u8) -> bool) -> Wire {
        self.test_with(builder, &[], |state, _| Some(holds(state)))
    }

    /// A wire that computes `holds` from the state and the `more` wires, whose values it receives as the bits of a
    /// number. `holds` returns `None` where the result does not matter.
    pub(super) fn test_with(
        &self,
        builder: &mut CircuitBuilder,
        more: &[Wire],
        holds: impl Fn(u8, usize) -> Option<bool>,
    ) -> Wire {
        let bits = self.wires.len();
        minimise(builder, &[&self.wires, more].concat(), |index| {
            let state = index % (1 << bits);
            if state < self.states { holds(state as u8, index >> bits) } else { None }
        })
    }

    /// Like [`Self::test_with`], but computes a whole state, and returns a wire for each of its bits.
    pub(super) fn next(
        &self,
        builder: &mut CircuitBuilder,
        more: &[Wire],
        next: impl Fn(u8, usize) -> Option<u8>,
    ) -> Vec<Wire> {
        let plane = |bit| self.test_with(builder, more, |state, values| Some(next(state, values)? >> bit & 1 == 1));
        (0..self.wires.len()).map(plane).collect()
    }
}

/// The wires of the neighbours in row `dy`, before they are shifted vertically.
fn row_of(builder: &mut CircuitBuilder, wire: Wire, shape: Neighbourhood, dy: i64) -> Vec<Wire> {
    shape.offsets().filter(|offset| offset.1 == dy).map(|(dx, _)| builder.at(wire, (dx, 0))).collect()
}

pub(super) fn any_neighbour(builder: &mut CircuitBuilder, wire: Wire, shape: Neighbourhood) -> Wire {
    let rows = [-1, 0, 1].map(|dy| {
        let mut row = row_of(builder, wire, shape, dy);
        sides_first(&mut row);
        let any = builder.reduce(Logic::Or, &row);
        builder.at(any, (0, dy))
    });
    builder.reduce(Logic::Or, &rows)
}

/// Puts west and east first, so that the gate which combines them is shared with the middle row.
fn sides_first(row: &mut [Wire]) {
    if row.len() == 3 {
        row.swap(1, 2);
    }
}

/// Counts the neighbours in which `wire` is true. [`count_of`] converts the values of the resulting wires to a number.
pub(super) fn count(builder: &mut CircuitBuilder, wire: Wire, shape: Neighbourhood) -> Vec<Wire> {
    // Add up each row, and then add the rows' low bits and their high bits.
    let mut ones = Vec::new();
    let mut twos = Vec::new();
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

/// A wire that looks up the 3x3 values of `alive` in the table.
pub(super) fn fires(builder: &mut CircuitBuilder, alive: Wire, table: &TruthTable, shape: Neighbourhood) -> Wire {
    let Some(counts) = three_by_three::counts(table, shape) else {
        let cells: Vec<Wire> = OFFSETS.iter().rev().map(|&offset| builder.at(alive, offset)).collect();
        return minimise(builder, &cells, |index| Some(table.get(index)));
    };
    let variables = [vec![alive], count(builder, alive, shape)].concat();
    // With so few variables, even the thorough search is fast.
    let effort = builder.effort;
    if effort == Effort::Quick {
        builder.effort = Effort::Thorough;
    }
    let minimised = minimise(builder, &variables, |index| counts[index & 1].get(count_of(index >> 1)).copied());
    builder.effort = effort;
    if effort != Effort::ThreeInput || shape != Neighbourhood::Moore {
        return minimised;
    }
    let mut row = row_of(builder, alive, shape, -1);
    sides_first(&mut row);
    let [low, high] = builder.sum(&row).map(|bit| [-1, 0, 1].map(|dy| builder.at(bit, (0, dy))));
    let searched = three_input::fires(builder, [low[0], low[1], low[2], high[0], high[1], high[2], alive], &counts);
    let gates = |wire: Wire| builder.finish(&[wire]).fused().logic_gates();
    searched.filter(|&searched| gates(searched) < gates(minimised)).unwrap_or(minimised)
}
