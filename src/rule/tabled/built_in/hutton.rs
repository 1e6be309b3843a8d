//! Hutton's change to Nobili's rule. What is built depends on the heading of the arrow that builds it, so
//! a machine works when it is rotated, and an arm retracts by itself.

use super::arrows::{
    Arrow, CONFLUENT, CROSSING, ORDINARY_PULSE, QUIET_INPUT, SPECIAL_PULSE, Sight, crossed, is_fed, joined, transmitted,
};

pub(super) fn next_state(state: u8, around: [Sight; 4]) -> u8 {
    match Arrow::of(state) {
        Some(arrow) if arrow.is_special => special(arrow, around),
        _ if state >= 9 && around.contains(&SPECIAL_PULSE) => 0,
        Some(arrow) => ordinary(arrow, around),
        None if state < CONFLUENT => built(state, around),
        None => {
            let inputs = around.iter().filter(|sight| matches!(sight, Sight::Input { .. })).count();
            let outlets = around.iter().filter(|sight| matches!(sight, Sight::Outlet { .. })).count();
            let crosses = state >= CROSSING || state == CONFLUENT && (inputs, outlets) == (2, 2);
            if crosses { crossed(around) } else { joined(state, around) }
        }
    }
}

/// The ground and the sensitised states take an ordinary pulse for a 1, and a special one for a 0.
fn built(state: u8, around: [Sight; 4]) -> u8 {
    /// Where several arrows are excited, the first of these sides builds.
    const PRECEDENCE: [usize; 4] = [2, 3, 0, 1];
    let is_one = around.contains(&ORDINARY_PULSE);
    if (1..=3).contains(&state) {
        return 2 * state + u8::from(is_one);
    }
    let Some(side) = PRECEDENCE.into_iter().find(|&side| [ORDINARY_PULSE, SPECIAL_PULSE].contains(&around[side]))
    else {
        // No machine leaves a cell half built. These are the states that Golly gives one.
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
        // Nor does any send both kinds of pulse at once.
        (5, true) if around[side] == SPECIAL_PULSE => arrow(true, 0) + 8,
        (5, true) => arrow(true, 0),
        (6, false) => arrow(true, 1),
        (6, true) => arrow(true, 2),
        (7, false) => arrow(true, 3),
        (7, true) => CONFLUENT,
        _ => arrow(false, 1),
    }
}

/// It gives way when the cell that it builds is about to be finished.
fn ordinary(arrow: Arrow, around: [Sight; 4]) -> u8 {
    let (ahead, is_fed) = (around[arrow.heading], is_fed(arrow, around));
    let is_quiet_special =
        [Sight::Outlet { is_quiet_special: true }, Sight::Input { is_special: true, is_excited: false }];
    match (ahead, arrow.is_excited) {
        (Sight::Unbuilt(7), true) => is_fed.into(),
        (Sight::Unbuilt(8), _) | (Sight::Unbuilt(4), true) | (Sight::Unbuilt(5), false) if is_fed => 0,
        _ if is_fed && is_quiet_special.contains(&ahead) => 0,
        (Sight::Unbuilt(0..=3), true) if !is_fed => Arrow { is_special: true, ..arrow }.state(),
        _ => transmitted(arrow, around),
    }
}

/// While it builds, it stands for a 0 in the signal of the ordinary arrow behind it.
fn special(arrow: Arrow, around: [Sight; 4]) -> u8 {
    let (has_pulse, has_gap) = (around.contains(&ORDINARY_PULSE), around.contains(&QUIET_INPUT));
    match around[arrow.heading] {
        _ if !arrow.is_excited => transmitted(arrow, around),
        Sight::Unbuilt(0) => Arrow { is_excited: around.contains(&SPECIAL_PULSE), ..arrow }.state(),
        Sight::Unbuilt(1..=4) if has_pulse || has_gap => Arrow { is_special: !has_pulse, ..arrow }.state(),
        Sight::Unbuilt(5..) if has_gap && !has_pulse => Arrow { is_special: false, is_excited: false, ..arrow }.state(),
        _ => transmitted(arrow, around),
    }
}
