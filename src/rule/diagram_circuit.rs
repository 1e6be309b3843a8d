//! Converts a decision diagram to a circuit, if the circuit would be faster.

use super::circuit::{Circuit, CircuitBuilder, Effort, Gate, Logic, Wire};
use super::diagram::Diagram;
use super::gates::{self, Planes};
use super::neighbourhood::{Neighbourhood, OFFSETS};
use super::truth_table::TruthTable;
use std::collections::BTreeMap;

/// Evaluating a diagram costs about as much as a thousand gates, but engines skip it wherever nothing has changed.
const MAX_COST: usize = 250;
/// Five bits of state and the four wires of a count make nine variables, which is the minimiser's limit.
const MAX_STATES: u16 = 32;

pub(super) fn compile_if_small(diagram: &Diagram, effort: Effort) -> Option<Circuit> {
    if diagram.states > MAX_STATES || diagram.entries.len() > MAX_COST * usize::from(diagram.states) {
        return None;
    }
    let circuit = [two_states, counting, by_paths].into_iter().find_map(|method| method(diagram, effort))?;
    (circuit.cost() <= MAX_COST).then_some(circuit)
}

/// The next state when the neighbours whose bits are set in `index` are in `state`, and the others are in state 0.
fn outcome(diagram: &Diagram, centre: u8, index: usize, state: u8) -> u8 {
    diagram.next_state(|dx, dy| match OFFSETS.iter().position(|&offset| offset == (dx, dy)) {
        _ if (dx, dy) == (0, 0) => centre,
        Some(cell) if index >> (8 - cell) & 1 == 1 => state,
        _ => 0,
    })
}

fn shape_of(diagram: &Diagram) -> Option<Neighbourhood> {
    let shapes = [Neighbourhood::VonNeumann, Neighbourhood::Hexagonal, Neighbourhood::Moore];
    shapes.into_iter().find(|shape| shape.size() + 1 == diagram.offsets.len())
}

fn two_states(diagram: &Diagram, effort: Effort) -> Option<Circuit> {
    if diagram.states != 2 {
        return None;
    }
    let builder = &mut CircuitBuilder::new(effort);
    let alive = builder.add(Gate::Plane(0));
    let table = TruthTable::from_fn(|index| outcome(diagram, (index >> 4 & 1) as u8, index, 1) == 1);
    let next = gates::fires(builder, alive, &table, shape_of(diagram).unwrap_or(Neighbourhood::Moore));
    Some(builder.finish(&[next]))
}

/// Builds the circuit of a rule such as WireWorld, which only counts the neighbours of one kind.
fn counting(diagram: &Diagram, effort: Effort) -> Option<Circuit> {
    let shape = shape_of(diagram)?;
    let layers = diagram.layers();
    let neighbour_layers = layers.iter().zip(&diagram.offsets).filter(|(_, offset)| **offset != (0, 0));
    let rows: Vec<&[u32]> = neighbour_layers.flat_map(|(nodes, _)| nodes).map(|&node| diagram.row(node)).collect();
    let are_alike = |a: u8, b: u8| rows.iter().all(|row| row[usize::from(a)] == row[usize::from(b)]);
    let counted: Vec<u8> = (0..diagram.states as u8).filter(|&state| !are_alike(state, 0)).collect();
    let &first = counted.first().filter(|&&first| counted.iter().all(|&state| are_alike(state, first)))?;
    let mut next = BTreeMap::new();
    for centre in 0..diagram.states as u8 {
        for index in 0..TruthTable::ENTRIES {
            let state = outcome(diagram, centre, index, first);
            if *next.entry((centre, shape.count(index))).or_insert(state) != state {
                return None;
            }
        }
    }
    let builder = &mut CircuitBuilder::new(effort);
    let planes = Planes::new(builder, diagram.states);
    let is_counted = planes.test(builder, |state| counted.contains(&state));
    let count = gates::count(builder, is_counted, shape);
    let outputs = planes.next(builder, &count, |state, values| next.get(&(state, gates::count_of(values))).copied());
    Some(builder.finish(&outputs))
}

/// Builds a circuit for any diagram. Each node gets a wire that is true for the cells whose path passes through it.
fn by_paths(diagram: &Diagram, effort: Effort) -> Option<Circuit> {
    let layers = diagram.layers();
    let targets = |node: u32| {
        let mut targets: BTreeMap<u32, Vec<u8>> = BTreeMap::new();
        for (state, &target) in (0..).zip(diagram.row(node)) {
            targets.entry(target).or_default().push(state);
        }
        targets
    };
    if layers.iter().flatten().map(|&node| targets(node).len() - 1).sum::<usize>() > MAX_COST / 2 {
        return None;
    }
    let builder = &mut CircuitBuilder::new(effort);
    let planes = Planes::new(builder, diagram.states);
    let zero = builder.add(Gate::Zero);
    let everywhere = builder.logic(Logic::Not, &[zero]);
    let mut tests: BTreeMap<Vec<u8>, Wire> = BTreeMap::new();
    let mut reached = BTreeMap::from([(diagram.root, vec![everywhere])]);
    for &offset in &diagram.offsets {
        for (node, paths) in std::mem::take(&mut reached) {
            let here = builder.reduce(Logic::Or, &paths);
            for (target, states) in targets(node) {
                let mut path = here;
                if states.len() < diagram.states.into() {
                    let test =
                        tests.entry(states).or_insert_with_key(|states| planes.test(builder, |s| states.contains(&s)));
                    let holds = builder.at(*test, offset);
                    path = if here == everywhere { holds } else { builder.logic(Logic::And, &[here, holds]) };
                }
                reached.entry(target).or_default().push(path);
            }
        }
    }
    let ends: Vec<(u32, Wire)> =
        reached.iter().map(|(&state, paths)| (state, builder.reduce(Logic::Or, paths))).collect();
    let plane = |bit: usize| {
        let paths: Vec<Wire> = ends.iter().filter(|(state, _)| state >> bit & 1 == 1).map(|&(_, wire)| wire).collect();
        if paths.is_empty() { zero } else { builder.reduce(Logic::Or, &paths) }
    };
    let outputs: Vec<Wire> = (0..planes.wires.len()).map(plane).collect();
    Some(builder.finish(&outputs))
}
