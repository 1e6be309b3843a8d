//! The Investigator family: a two-state rule with nineteen more states, which ignore their neighbours but affect them.

use super::circuit::{CircuitBuilder, Logic, Wire};
use super::colour::NIGHT;
use super::gates::{self, Planes};
use super::minimise::minimise;
use super::neighbourhood::{CENTRE, Neighbourhood};
use super::truth_table::TruthTable;

#[rustfmt::skip]
pub(super) const NAMES: [&str; 21] = [
    "dead", "alive", "killer, on", "killer, off", "always on", "always off", "blinking killer, on",
    "blinking killer, off", "egg, on", "egg, off", "blinking, on", "blinking, off", "blinking egg, on",
    "blinking egg, off", "inverter", "catalyst", "killing catalyst", "on for births", "on for survival",
    "blinking, on for births", "blinking, on for survival",
];

#[rustfmt::skip]
pub(super) const COLOURS: [u32; 21] = [
    NIGHT, 0x5eeab4, 0x50e8ff, 0xe04555, 0xf4f4ff, 0x484c58, 0xf050e8, 0x64308c, 0xffee58, 0xc89c20, 0x38b050,
    0x1c6430, 0xffa038, 0xb05c18, 0x4868ff, 0xc0c4d0, 0x848894, 0xffa8cc, 0x983080, 0x68b0b4, 0x207078,
];

const ALWAYS_COUNTED: [u8; 9] = [1, 2, 4, 6, 8, 10, 12, 15, 16];
/// The states that also count as neighbours of a dead cell, and those that also count for a live cell.
const ALSO_COUNTED: [[u8; 2]; 2] = [[17, 19], [18, 20]];
const KILLERS: [u8; 6] = [2, 3, 6, 7, 14, 16];
const EGGS: [u8; 5] = [8, 9, 12, 13, 14];
/// Next to one of these, a birth needs a neighbour in state 1.
const CATALYSTS: [u8; 2] = [15, 16];

pub(super) fn is_counted(neighbour: u8, centre: u8) -> bool {
    ALWAYS_COUNTED.contains(&neighbour) || ALSO_COUNTED[usize::from(centre)].contains(&neighbour)
}

/// The next state for the states above 1, which ignore their neighbours.
fn blinked(state: u8) -> u8 {
    match state {
        6 | 10 | 12 | 19 => state + 1,
        7 | 11 | 13 | 20 => state - 1,
        _ => state,
    }
}

/// `fires` evaluates the two-state rule, given a test for which states count as alive.
pub(super) fn next_state(state: u8, fires: impl Fn(&dyn Fn(u8) -> bool) -> bool, neighbours: &[u8]) -> u8 {
    if state > 1 {
        return blinked(state);
    }
    let has = |states: &[u8]| neighbours.iter().any(|neighbour| states.contains(neighbour));
    let fires = fires(&|neighbour| is_counted(neighbour, state));
    u8::from(match state {
        0 => has(&EGGS) || fires && (has(&[1]) || !has(&CATALYSTS)),
        _ => fires && !has(&KILLERS),
    })
}

pub(super) fn outputs(
    builder: &mut CircuitBuilder,
    planes: &Planes,
    table: &TruthTable,
    shape: Neighbourhood,
) -> Vec<Wire> {
    let [birth, survival] = [0, 1].map(|centre| {
        let counted = planes.test(builder, |neighbour| is_counted(neighbour, centre));
        let half = TruthTable::from_fn(|index| table.get(if centre == 1 { index | CENTRE } else { index & !CENTRE }));
        gates::fires(builder, counted, &half, shape)
    });
    let [egg, alive, catalyst, killer] = [&EGGS[..], &[1], &CATALYSTS, &KILLERS].map(|states| {
        let wire = planes.test(builder, |state| states.contains(&state));
        gates::any_neighbour(builder, wire, shape)
    });
    let is_born = minimise(builder, &[egg, birth, alive, catalyst], |values| {
        let [egg, fires, alive, catalyst] = std::array::from_fn(|bit| values >> bit & 1 == 1);
        Some(egg || fires && (alive || !catalyst))
    });
    let survives = builder.logic(Logic::AndNot, &[survival, killer]);
    let will_live = builder.logic(Logic::Select, &[planes.wires[0], survives, is_born]);
    planes.next(builder, &[will_live], |state, lives| Some(if state > 1 { blinked(state) } else { lives as u8 }))
}
