//! The Super family: History's seven states, and nineteen more for coloured trails and labels.
//! Odd states are alive.

use super::circuit::{CircuitBuilder, Logic, Wire};
use super::colour::NIGHT;
use super::gates::{Planes, any_neighbour};
use super::minimise::minimise;
use super::neighbourhood::Neighbourhood;

#[rustfmt::skip]
pub(super) const NAMES: [&str; 26] = [
    "dead", "alive", "trail", "marked, alive", "marked, dead", "starting cell", "wall",
    "end of trails, alive", "end of trails, dead", "alive, second colour", "second trail",
    "alive, third colour", "third trail", "no trail, white", "label that vanishes", "no trail, salmon",
    "label that a touch removes", "no trail, orange", "label 1", "no trail, cyan", "label 2", "no trail, lime",
    "label 3", "no trail, green", "label that a touch shows", "no trail, magenta",
];

#[rustfmt::skip]
pub(super) const COLOURS: [u32; 26] = [
    NIGHT, 0x5eeab4, 0x243480, 0xffc4e6, 0xe04555, 0xffd840, 0x707684, 0xff6fb8, 0x7a3cb0, 0x6cc4ff, 0x36506e,
    0x3ce0d8, 0x1c5c5c, 0xf4f4ff, 0xf06448, 0xff9a88, 0xb86470, 0xffa438, 0xe8d4a4, 0x50f0ff, 0xb4b8c4, 0xb8e448,
    0xf4b4c0, 0x58ff70, 0x23262f, 0xff3c94,
];

/// The state of History and Super that never changes, and kills the live cells beside it.
pub(super) const WALL: u8 = 6;
/// From this state on, a live cell passes its colour to its offspring.
const FIRST_COLOURED: u8 = 9;
/// From this state on, a live cell leaves no trail. Parents of different colours have offspring in this state.
const FIRST_WITHOUT_TRAIL: u8 = 13;

pub(super) fn next_state(state: u8, fires: bool, neighbours: &[u8]) -> u8 {
    let is_touched = neighbours.iter().any(|&neighbour| touches(neighbour, state));
    next_unless_born(state, fires, neighbours.contains(&WALL), is_touched).unwrap_or_else(|| offspring(neighbours))
}

/// Whether a neighbour makes a label change.
fn touches(neighbour: u8, label: u8) -> bool {
    match label {
        16 => neighbour % 2 == 1 || neighbour == 14,
        18 => neighbour == 22,
        20 => neighbour == 18,
        22 => neighbour == 20,
        24 => neighbour % 2 == 1 || neighbour == 14 || neighbour == 18,
        _ => false,
    }
}

/// The next state, or `None` for a birth, whose state depends on the parents.
fn next_unless_born(state: u8, fires: bool, is_next_to_wall: bool, is_touched: bool) -> Option<u8> {
    let is_alive = state % 2 == 1;
    Some(match state {
        WALL => WALL,
        7 | 8 | FIRST_WITHOUT_TRAIL.. if is_next_to_wall => 0,
        _ if is_alive && fires && !is_next_to_wall => state,
        1 | 3 | 7 | 9 | 11 => state + 1,
        5 => 4,
        _ if is_alive => 0,
        4 | 8 if fires => state - 1,
        _ if fires => return None,
        14 => 0,
        18 if is_touched => 22,
        24 if is_touched => 18,
        16 | 20 | 22 if is_touched => state - 2,
        _ => state,
    })
}

/// What matters about the parents of a newborn cell.
struct Parents {
    /// Whether any parent is in state 1 or 5.
    has_plain: bool,
    has_3: bool,
    has_7: bool,
    /// Whether any parent is in state 9 or 11.
    has_coloured_trail: bool,
    /// Whether there are coloured parents, and they are all in the same state.
    has_one_colour: bool,
}

impl Parents {
    /// The newborn cell's state, or `None` if it inherits the parents' common colour.
    fn offspring(&self) -> Option<u8> {
        match *self {
            Self { has_plain: true, .. } => Some(1),
            Self { has_coloured_trail: true, has_one_colour: true, has_3: false, .. } => None,
            Self { has_coloured_trail: true, .. } => Some(1),
            Self { has_one_colour: true, has_7: false, .. } => None,
            Self { has_3: true, .. } => Some(1),
            _ => Some(FIRST_WITHOUT_TRAIL),
        }
    }
}

fn is_coloured(state: u8) -> bool {
    state % 2 == 1 && state >= FIRST_COLOURED
}

fn offspring(neighbours: &[u8]) -> u8 {
    let coloured: Vec<u8> = neighbours.iter().copied().filter(|&state| is_coloured(state)).collect();
    let parents = Parents {
        has_plain: neighbours.contains(&1) || neighbours.contains(&5),
        has_3: neighbours.contains(&3),
        has_7: neighbours.contains(&7),
        has_coloured_trail: coloured.iter().any(|&state| state < FIRST_WITHOUT_TRAIL),
        has_one_colour: !coloured.is_empty() && coloured.iter().all(|&state| state == coloured[0]),
    };
    parents.offspring().unwrap_or_else(|| coloured[0])
}

/// Converts a state to the nearest state of the History family.
pub(super) fn in_history(state: u8) -> u8 {
    match state {
        0..=WALL => state,
        7 | 8 => state - 4,
        10 | 12 => 2,
        _ => state % 2,
    }
}

pub(super) fn outputs(builder: &mut CircuitBuilder, planes: &Planes, fires: Wire, shape: Neighbourhood) -> Vec<Wire> {
    let mut has_neighbour = |holds: &dyn Fn(u8) -> bool| {
        let wire = planes.test(builder, holds);
        any_neighbour(builder, wire, shape)
    };
    let is_next_to_wall = has_neighbour(&|state| state == WALL);
    let [by_life, by_18, by_20, by_22] =
        [16, 20, 22, 18].map(|label| has_neighbour(&|neighbour| touches(neighbour, label)));
    let is_touched = planes.test_with(builder, &[by_life, by_18, by_20, by_22], |state, values| match state {
        16 | 18 | 20 | 22 | 24 => {
            let seen = [1, 18, 20, 22].into_iter().enumerate().filter(|(bit, _)| values >> bit & 1 == 1);
            Some(seen.into_iter().any(|(_, neighbour)| touches(neighbour, state)))
        }
        _ => None,
    });
    let more = [fires, is_next_to_wall, is_touched];
    let fate = |state, values: usize| next_unless_born(state, values & 1 != 0, values & 2 != 0, values & 4 != 0);
    let is_born = planes.test_with(builder, &more, |state, values| Some(fate(state, values).is_none()));
    let own = planes.next(builder, &more, fate);
    let born = offspring_planes(builder, planes, shape);
    let mut outputs = vec![builder.logic(Logic::Or, &[is_born, own[0]])];
    outputs.extend(born.iter().zip(&own[1..]).map(|(&born, &own)| builder.logic(Logic::Select, &[is_born, born, own])));
    outputs
}

/// All but the lowest plane of [`offspring`].
fn offspring_planes(builder: &mut CircuitBuilder, planes: &Planes, shape: Neighbourhood) -> Vec<Wire> {
    let coloured = planes.test(builder, is_coloured);
    let mut colour = Vec::new();
    let mut disagreements = Vec::new();
    for &plane in &planes.wires[1..] {
        let [set, clear] = [Logic::And, Logic::AndNot].map(|logic| {
            let wire = builder.logic(logic, &[coloured, plane]);
            any_neighbour(builder, wire, shape)
        });
        colour.push(set);
        disagreements.push(builder.logic(Logic::And, &[set, clear]));
    }
    let has_colour = builder.reduce(Logic::Or, &colour[2..]);
    let disagree = builder.reduce(Logic::Or, &disagreements);
    let mut facts = vec![builder.logic(Logic::AndNot, &[has_colour, disagree])];
    for states in [&[1, 5][..], &[3], &[7], &[9, 11]] {
        let wire = planes.test(builder, |state| states.contains(&state));
        facts.push(any_neighbour(builder, wire, shape));
    }
    let outcome = |values: usize| {
        let [has_one_colour, has_plain, has_3, has_7, has_coloured_trail] =
            std::array::from_fn(|bit| values >> bit & 1 == 1);
        Parents { has_plain, has_3, has_7, has_coloured_trail, has_one_colour }.offspring()
    };
    let [inherits, leaves_no_trail] = [None, Some(FIRST_WITHOUT_TRAIL)]
        .map(|wanted| minimise(builder, &facts, |values| Some(outcome(values) == wanted)));
    let plane = |(bit, wire): (u32, Wire)| {
        let inherited = builder.logic(Logic::And, &[inherits, wire]);
        if FIRST_WITHOUT_TRAIL >> bit & 1 == 1 {
            builder.logic(Logic::Or, &[inherited, leaves_no_trail])
        } else {
            inherited
        }
    };
    (1..).zip(colour).map(plane).collect()
}
