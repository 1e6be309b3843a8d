//! Compiles a 3x3 rule to a circuit.

use super::circuit::{Builder, Circuit, Gate, Logic, Wire};
use super::family::{Family, HISTORY_WALL};
use super::minimise::minimise;
use super::neighbourhood::{Neighbourhood, OFFSETS};
use super::table::Table;
use super::three_by_three::{self, ThreeByThree};

pub(super) fn circuit(near: &ThreeByThree, odd: bool, family: Family) -> Circuit {
    let mut builder = Builder::default();
    let bits = (family.states() - 1).ilog2() as usize + 1;
    let planes: Vec<Wire> = (0..bits).map(|plane| builder.add(Gate::Plane(plane))).collect();
    let alive = match family {
        Family::Generations(_) => is_state(&mut builder, &planes, 1),
        _ => planes[0],
    };
    let mut fires = fires(&mut builder, alive, near.applied(odd), near.shape);
    if family == Family::History {
        let wall = is_state(&mut builder, &planes, HISTORY_WALL.into());
        let walls = any_neighbour(&mut builder, wall, near.shape);
        let killed = builder.logic(Logic::And, &[walls, alive]);
        fires = builder.logic(Logic::AndNot, &[fires, killed]);
    }
    let outputs = match family {
        Family::TwoState | Family::Generations(2) => vec![fires],
        Family::Generations(states @ 17..) => long_decay(&mut builder, &planes, alive, fires, states),
        _ => {
            let variables = [&planes[..], &[fires]].concat();
            let next = |index: usize| {
                let state = index % (1 << bits);
                (state < family.states().into()).then(|| family.next(state as u8, index >> bits == 1))
            };
            let plane = |bit| minimise(&mut builder, &variables, |index| Some(next(index)? >> bit & 1 == 1));
            (0..bits).map(plane).collect()
        }
    };
    builder.finish(&outputs)
}

/// True where the planes spell `state`, which is not zero.
fn is_state(builder: &mut Builder, planes: &[Wire], state: u16) -> Wire {
    let with = |bit| -> Vec<Wire> {
        (0..planes.len()).filter(|plane| state >> plane & 1 == bit).map(|plane| planes[plane]).collect()
    };
    let set = builder.reduce(Logic::And, &with(1));
    builder.reduce(Logic::AndNot, &[vec![set], with(0)].concat())
}

/// The offsets of the neighbours in one row, as if it were the middle one.
fn row_of(builder: &mut Builder, wire: Wire, shape: Neighbourhood, dy: i64) -> Vec<Wire> {
    shape.offsets().filter(|offset| offset.1 == dy).map(|(dx, _)| builder.at(wire, (dx, 0))).collect()
}

fn any_neighbour(builder: &mut Builder, wire: Wire, shape: Neighbourhood) -> Wire {
    let rows = [-1, 0, 1].map(|dy| {
        let row = row_of(builder, wire, shape, dy);
        let any = builder.reduce(Logic::Or, &row);
        builder.at(any, (0, dy))
    });
    builder.reduce(Logic::Or, &rows)
}

fn fires(builder: &mut Builder, alive: Wire, table: &Table, shape: Neighbourhood) -> Wire {
    let Some(counts) = three_by_three::counts(table, shape) else {
        let cells: Vec<Wire> = OFFSETS.iter().rev().map(|&offset| builder.at(alive, offset)).collect();
        return minimise(builder, &cells, |index| Some(table.get(index)));
    };
    // Add each row, then the rows' ones and twos. The count is left as a sum of weighted wires.
    let (mut ones, mut twos) = (Vec::new(), Vec::new());
    for dy in [-1, 0, 1] {
        let mut row = row_of(builder, alive, shape, dy);
        if row.len() == 3 {
            // West and east first, so that their sum is shared with the middle row's.
            row.swap(1, 2);
        }
        if let [only] = row[..] {
            ones.push(builder.at(only, (0, dy)));
        } else {
            let [one, two] = builder.sum(&row).map(|bit| builder.at(bit, (0, dy)));
            ones.push(one);
            twos.push(two);
        }
    }
    let [one, carry] = builder.sum(&ones);
    let mut variables = vec![alive, one, carry];
    variables.extend(if twos.len() == 1 { twos } else { builder.sum(&twos).into() });
    minimise(builder, &variables, |index| {
        let count: usize = [1, 2, 2, 4].iter().enumerate().map(|(bit, weight)| (index >> (bit + 1) & 1) * weight).sum();
        counts[index & 1].get(count).copied()
    })
}

/// A binary counter, which for many states is smaller than anything that the search finds.
fn long_decay(builder: &mut Builder, planes: &[Wire], alive: Wire, fires: Wire, states: u16) -> Vec<Wire> {
    let occupied = builder.reduce(Logic::Or, planes);
    let survives = builder.logic(Logic::And, &[alive, fires]);
    let last = is_state(builder, planes, states - 1);
    let mut carry = builder.logic(Logic::AndNot, &[occupied, survives]);
    let mut outputs = Vec::new();
    for &plane in planes {
        let [bit, next_carry] = builder.sum(&[plane, carry]);
        outputs.push(builder.logic(Logic::AndNot, &[bit, last]));
        carry = next_carry;
    }
    let born = builder.logic(Logic::AndNot, &[fires, occupied]);
    outputs[0] = builder.logic(Logic::Or, &[outputs[0], born]);
    outputs
}
