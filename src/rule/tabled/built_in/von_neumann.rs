//! Von Neumann's 29 states, and Nobili's three more for signals that cross.

use super::arrows::{
    Arrow, CONFLUENT, CROSSING, Neighbour, ORDINARY_PULSE, QUIET_INPUT, SPECIAL_PULSE, all_fire, crossed, joined,
    transmitted,
};
use super::hutton;
use crate::rule::colour::{Colour, NIGHT, rgb};
use crate::rule::diagram::Diagram;
use crate::rule::icons::{Icons, LazyIcons, is_on_arrow};
use crate::rule::tabled::loaded::Tabled;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Variant {
    Original,
    Nobili,
    Hutton,
}

/// The four directions, in the order of an arrow's states and of the neighbours.
const SIDES: [((i64, i64), &str); 4] = [((1, 0), "east"), ((0, -1), "north"), ((-1, 0), "west"), ((0, 1), "south")];

/// Classifies a neighbour, keeping only the distinctions that matter to a cell in state `centre`.
fn classify(variant: Variant, centre: u8, side: usize, state: u8) -> Neighbour {
    // Fewer distinctions make the diagram faster to build. Only Hutton's rule looks at the cell that an arrow points
    // to.
    let own_arrow = Arrow::of(centre);
    let is_detailed = variant == Variant::Hutton && own_arrow.is_some_and(|arrow| arrow.heading == side);
    let neighbour = classify_in_detail(side, state, is_detailed);
    let matters = match neighbour {
        Neighbour::Input { is_excited, .. } => is_excited || own_arrow.is_some() || centre >= CONFLUENT,
        Neighbour::Outlet { .. } => is_detailed || centre >= CONFLUENT,
        Neighbour::Confluent { sends } => is_detailed || sends && own_arrow.is_some(),
        Neighbour::Unbuilt(_) => true,
    };
    if matters { neighbour } else { Neighbour::Unbuilt(0) }
}

fn classify_in_detail(side: usize, state: u8, is_detailed: bool) -> Neighbour {
    match Arrow::of(state) {
        Some(Arrow { is_special, is_excited, heading }) if heading == (side + 2) % 4 => {
            Neighbour::Input { is_special, is_excited }
        }
        Some(arrow) => Neighbour::Outlet { is_quiet_special: is_detailed && arrow.is_special && !arrow.is_excited },
        None if state < CONFLUENT => Neighbour::Unbuilt(if is_detailed { state } else { 0 }),
        None => Neighbour::Confluent { sends: [27, 28, 31, CROSSING + side as u8 % 2].contains(&state) },
    }
}

fn next_state(variant: Variant, state: u8, around: [Neighbour; 4]) -> u8 {
    /// What each state up to 8 becomes without a pulse, and with one.
    const BUILDING: [[u8; 2]; 9] = [[0, 1], [2, 3], [4, 5], [6, 7], [8, 11], [12, 17], [18, 19], [20, 25], [9, 10]];
    if let Some(outcomes) = BUILDING.get(usize::from(state)) {
        return outcomes[usize::from(around.contains(&ORDINARY_PULSE) || around.contains(&SPECIAL_PULSE))];
    }
    if let Some(arrow) = Arrow::of(state) {
        return transmitted(arrow, around);
    }
    let has_outlet = around.iter().any(|neighbour| matches!(neighbour, Neighbour::Outlet { .. }));
    let is_through = |axis: usize| {
        let ends = [around[axis], around[axis + 2]];
        ends.iter().any(|end| matches!(end, Neighbour::Outlet { .. }))
            && (ends.contains(&QUIET_INPUT) || ends.contains(&ORDINARY_PULSE))
    };
    match variant {
        _ if around.contains(&SPECIAL_PULSE) => 0,
        Variant::Nobili if is_through(0) && is_through(1) => crossed(around),
        // A confluent cell with no output acts as memory, and keeps its pulses.
        Variant::Nobili if !has_outlet && !all_fire(around) && state < CROSSING => state,
        _ => joined(state, around),
    }
}

fn name_and_colour(state: u8) -> (String, Colour) {
    const PULSES_RECEIVED: [&str; 8] = ["", "0", "1", "00", "01", "10", "11", "000"];
    const CONFLUENTS: [(&str, u32); 7] = [
        ("confluent", 0x8a_7a_30),
        ("confluent, about to fire", 0xd0_a0_30),
        ("confluent, firing", 0xff_e0_50),
        ("confluent, firing twice", 0xff_f6_c0),
        ("crossing, firing across", 0xf0_90_e0),
        ("crossing, firing up and down", 0xb0_90_ff),
        ("crossing, firing both ways", 0xf4_f4_ff),
    ];
    let (name, colour) = match (state, Arrow::of(state)) {
        (0, _) => ("ground".into(), NIGHT),
        (_, Some(Arrow { is_special, is_excited, heading })) => {
            let colours = [[0x48_68_d0, 0x5e_ea_b4], [0xc0_44_54, 0xff_a0_e0]][usize::from(is_special)];
            let kind = if is_special { "special" } else { "ordinary" };
            let name = format!("{kind} arrow {}{}", SIDES[heading].1, if is_excited { ", excited" } else { "" });
            (name, colours[usize::from(is_excited)])
        }
        (..CONFLUENT, _) => (
            format!("sensitised S{}", PULSES_RECEIVED[usize::from(state) - 1]),
            0xff_60_20 + 0x10_08 * u32::from(state),
        ),
        _ => (CONFLUENTS[usize::from(state - CONFLUENT)].0.into(), CONFLUENTS[usize::from(state - CONFLUENT)].1),
    };
    (name, rgb(colour))
}

pub(super) fn rule(variant: Variant) -> Tabled {
    let (name, states) = [("JvN29", 29), ("Nobili32", 32), ("Hutton32", 32)][variant as usize];
    let next = |state, around| match variant {
        Variant::Hutton => hutton::next_state(state, around),
        _ => next_state(variant, state, around),
    };
    let diagram = Diagram::from_fn(
        states.into(),
        SIDES.map(|side| side.0),
        |centre, side, state| classify(variant, centre, side, state),
        next,
    );
    let icons = LazyIcons::new(move || Some(icons(states)));
    Tabled::built_in(name.into(), diagram, (0..states).map(name_and_colour).collect(), icons)
}

fn icons(states: u8) -> Icons {
    let colours: Vec<Colour> = (0..states).map(|state| name_and_colour(state).1).collect();
    Icons::drawn(states.into(), |state, x, y| {
        let covers = match Arrow::of(state as u8) {
            Some(arrow) => is_on_arrow(SIDES[arrow.heading].0, x, y),
            None if state < CONFLUENT.into() => x.hypot(y) < 0.7,
            None => x.abs() + y.abs() < 0.95,
        };
        covers.then_some(colours[state])
    })
}
