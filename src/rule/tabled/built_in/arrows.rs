//! The states and transitions that von Neumann's rule shares with Nobili's and Hutton's.
//!
//! State 0 is the ground state. States 1 to 8 are sensitised: the cell is being built, and its state records the pulses
//! that it has received. States 9 to 24 are ordinary and special arrows, which transmit pulses. States from 25 on are
//! confluent cells, which join and split signals and hold two pulses.

pub(super) const CONFLUENT: u8 = 25;
/// The first of the three crossing states: excited horizontally, vertically, and both ways.
pub(super) const CROSSING: u8 = 29;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Arrow {
    pub is_special: bool,
    pub is_excited: bool,
    pub heading: usize,
}

impl Arrow {
    pub(super) fn of(state: u8) -> Option<Self> {
        let index = state.checked_sub(9).filter(|&index| index < 16)?;
        Some(Self { is_special: index >= 8, is_excited: index & 4 != 0, heading: usize::from(index % 4) })
    }

    pub(super) fn state(self) -> u8 {
        9 + 8 * u8::from(self.is_special) + 4 * u8::from(self.is_excited) + (self.heading % 4) as u8
    }
}

/// A neighbour, classified by what it means to the centre cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Neighbour {
    /// The ground or a sensitised state.
    Unbuilt(u8),
    /// An arrow that points at the centre cell.
    Input {
        is_special: bool,
        is_excited: bool,
    },
    /// Any other arrow.
    Outlet {
        is_quiet_special: bool,
    },
    Confluent {
        sends: bool,
    },
}

pub(super) const ORDINARY_PULSE: Neighbour = Neighbour::Input { is_special: false, is_excited: true };
pub(super) const SPECIAL_PULSE: Neighbour = Neighbour::Input { is_special: true, is_excited: true };
pub(super) const QUIET_INPUT: Neighbour = Neighbour::Input { is_special: false, is_excited: false };
pub(super) const CONFLUENT_PULSE: Neighbour = Neighbour::Confluent { sends: true };

/// The next state of an arrow. A pulse of the other kind destroys it.
pub(super) fn transmitted(arrow: Arrow, around: [Neighbour; 4]) -> u8 {
    if around.contains(&Neighbour::Input { is_special: !arrow.is_special, is_excited: true }) {
        return 0;
    }
    Arrow { is_excited: is_fed(arrow, around), ..arrow }.state()
}

pub(super) fn is_fed(arrow: Arrow, around: [Neighbour; 4]) -> bool {
    let pulses = [Neighbour::Input { is_special: arrow.is_special, is_excited: true }, CONFLUENT_PULSE];
    (0..4).any(|side| side != arrow.heading && pulses.contains(&around[side]))
}

pub(super) fn all_fire(around: [Neighbour; 4]) -> bool {
    around.contains(&ORDINARY_PULSE) && !around.contains(&QUIET_INPUT)
}

/// The next state of a confluent cell. It accepts a pulse if all its ordinary inputs have one, and sends the pulse on a
/// generation later.
pub(super) fn joined(state: u8, around: [Neighbour; 4]) -> u8 {
    CONFLUENT + u8::from(all_fire(around)) + 2 * u8::from(state == 26 || state == 28)
}

pub(super) fn crossed(around: [Neighbour; 4]) -> u8 {
    let [across, upright] = [0, 1].map(|axis| [around[axis], around[axis + 2]].contains(&ORDINARY_PULSE));
    [CONFLUENT, CROSSING, CROSSING + 1, CROSSING + 2][usize::from(across) + 2 * usize::from(upright)]
}
