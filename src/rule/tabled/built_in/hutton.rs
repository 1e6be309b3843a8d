//! Hutton's variant of Nobili's rule. What is built depends on the direction of the arrow that builds it, so a machine
//! still works when it is rotated, and a construction arm retracts by itself.

use super::arrows::{
    Arrow, CONFLUENT, CROSSING, Neighbour, ORDINARY_PULSE, QUIET_INPUT, SPECIAL_PULSE, crossed, is_fed, joined,
    transmitted,
};

pub(super) fn next_state(state: u8, around: [Neighbour; 4]) -> u8 {
    match Arrow::of(state) {
        Some(arrow) if arrow.is_special => next_for_special_arrow(arrow, around),
        _ if state >= 9 && around.contains(&SPECIAL_PULSE) => 0,
        Some(arrow) => next_for_ordinary_arrow(arrow, around),
        None if state < CONFLUENT => next_for_unbuilt(state, around),
        None => {
            let inputs = around.iter().filter(|neighbour| matches!(neighbour, Neighbour::Input { .. })).count();
            let outlets = around.iter().filter(|neighbour| matches!(neighbour, Neighbour::Outlet { .. })).count();
            let crosses = state >= CROSSING || state == CONFLUENT && (inputs, outlets) == (2, 2);
            if crosses { crossed(around) } else { joined(state, around) }
        }
    }
}

/// The next state of a ground or sensitised cell. It reads an ordinary pulse as a 1 and a special pulse as a 0.
fn next_for_unbuilt(state: u8, around: [Neighbour; 4]) -> u8 {
    /// If several arrows are excited, the first of these sides does the building.
    const PRECEDENCE: [usize; 4] = [2, 3, 0, 1];
    let is_one = around.contains(&ORDINARY_PULSE);
    if (1..=3).contains(&state) {
        return 2 * state + u8::from(is_one);
    }
    let Some(side) = PRECEDENCE.into_iter().find(|&side| [ORDINARY_PULSE, SPECIAL_PULSE].contains(&around[side]))
    else {
        // A working machine never leaves a cell half built. For that case, these states match Golly's.
        return [0, 0, 0, 0, 8, 7, 17, 15, 8][usize::from(state)];
    };
    let arrow =
        |is_special, left_turns: usize| Arrow { is_special, is_excited: false, heading: side + 2 + left_turns }.state();
    match (state, is_one) {
        (0, true) => 1,
        (0 | 8, false) => arrow(false, 0),
        (4, false) => 8,
        (4, true) => arrow(false, 2),
        (5, false) => arrow(false, 3),
        // A working machine never sends both kinds of pulse at once. For that case too, the state matches Golly's.
        (5, true) if around[side] == SPECIAL_PULSE => arrow(true, 0) + 8,
        (5, true) => arrow(true, 0),
        (6, false) => arrow(true, 1),
        (6, true) => arrow(true, 2),
        (7, false) => arrow(true, 3),
        (7, true) => CONFLUENT,
        _ => arrow(false, 1),
    }
}

/// The next state of an ordinary arrow. It retracts when the cell that it is building is about to be finished.
fn next_for_ordinary_arrow(arrow: Arrow, around: [Neighbour; 4]) -> u8 {
    let ahead = around[arrow.heading];
    let is_fed = is_fed(arrow, around);
    let is_quiet_special =
        [Neighbour::Outlet { is_quiet_special: true }, Neighbour::Input { is_special: true, is_excited: false }];
    match (ahead, arrow.is_excited) {
        (Neighbour::Unbuilt(7), true) => is_fed.into(),
        (Neighbour::Unbuilt(8), _) | (Neighbour::Unbuilt(4), true) | (Neighbour::Unbuilt(5), false) if is_fed => 0,
        _ if is_fed && is_quiet_special.contains(&ahead) => 0,
        (Neighbour::Unbuilt(0..=3), true) if !is_fed => Arrow { is_special: true, ..arrow }.state(),
        _ => transmitted(arrow, around),
    }
}

/// The next state of a special arrow. While it builds, it represents a 0 in the signal from the ordinary arrow behind
/// it.
fn next_for_special_arrow(arrow: Arrow, around: [Neighbour; 4]) -> u8 {
    let has_pulse = around.contains(&ORDINARY_PULSE);
    let has_gap = around.contains(&QUIET_INPUT);
    match around[arrow.heading] {
        _ if !arrow.is_excited => transmitted(arrow, around),
        Neighbour::Unbuilt(0) => Arrow { is_excited: around.contains(&SPECIAL_PULSE), ..arrow }.state(),
        Neighbour::Unbuilt(1..=4) if has_pulse || has_gap => Arrow { is_special: !has_pulse, ..arrow }.state(),
        Neighbour::Unbuilt(5..) if has_gap && !has_pulse => {
            Arrow { is_special: false, is_excited: false, ..arrow }.state()
        }
        _ => transmitted(arrow, around),
    }
}
