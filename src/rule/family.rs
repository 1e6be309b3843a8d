//! The families that are built over a two-state 3x3 rule, and what their states mean.

use super::look::{Colouring, Lattice, Look};
use super::neighbourhood::{Neighbourhood, OFFSETS};
use super::super_states::WALL;
use super::three_by_three::ThreeByThree;
use super::truth_table::TruthTable;
use super::{investigator, super_states};

/// Gives the states their meaning. The two-state rule *fires* when it would have a cell be born or survive, and the
/// family turns that into the next state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    TwoState,
    /// A cell that fails to survive decays through the remaining states.
    Generations(u16),
    History,
    Super,
    Investigator,
    SecondOrder,
}

/// The families that are spelled as a two-state rule and a word.
pub(super) const SUFFIXES: [(&str, Family); 4] = [
    ("History", Family::History),
    ("Super", Family::Super),
    ("Investigator", Family::Investigator),
    ("SecondOrder", Family::SecondOrder),
];

impl Family {
    /// Returns Generations, or the plain family if there are only two states.
    pub(super) fn with_states(states: u16) -> Self {
        if states == 2 { Self::TwoState } else { Self::Generations(states) }
    }

    pub(super) fn states(self) -> u16 {
        match self {
            Self::TwoState => 2,
            Self::Generations(states) => states,
            Self::History => 7,
            Self::Super => 26,
            Self::Investigator => 21,
            Self::SecondOrder => 4,
        }
    }

    pub(super) fn is_alive(self, state: u8) -> bool {
        match self {
            Self::TwoState | Self::Generations(_) | Self::Investigator => state == 1,
            Self::History | Self::Super | Self::SecondOrder => state & 1 == 1,
        }
    }

    /// Returns whether live cells evolve as under the two-state rule, in the absence of walls and other fixed cells.
    pub(super) fn has_two_state_dynamics(self) -> bool {
        matches!(self, Self::TwoState | Self::Generations(2) | Self::History | Self::Super | Self::Investigator)
    }

    /// Returns whether the next state depends on more about the neighbours than which of them are alive.
    pub(super) fn depends_on_neighbour_states(self) -> bool {
        matches!(self, Self::History | Self::Super | Self::Investigator)
    }

    pub(super) fn next_state(self, table: &TruthTable, shape: Neighbourhood, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        let state = state_at(0, 0);
        let fires = |counts: &dyn Fn(u8) -> bool| {
            table.get(OFFSETS.iter().fold(0, |index, &(dx, dy)| index << 1 | usize::from(counts(state_at(dx, dy)))))
        };
        let neighbours = || shape.offsets().map(|(dx, dy)| state_at(dx, dy)).collect::<Vec<u8>>();
        match self {
            Self::Investigator => investigator::next_state(state, fires, &neighbours()),
            Self::Super => super_states::next_state(state, fires(&|state| self.is_alive(state)), &neighbours()),
            Self::History if self.is_alive(state) && neighbours().contains(&WALL) => self.after(state, false),
            _ => self.after(state, fires(&|state| self.is_alive(state))),
        }
    }

    /// The next state, for the families in which it depends only on the current state and on `fires`.
    pub(super) fn after(self, state: u8, fires: bool) -> u8 {
        match (self, state, fires) {
            (Self::Generations(_), 0, _) | (Self::Generations(_), 1, true) => u8::from(fires),
            (Self::Generations(states), ..) => ((u16::from(state) + 1) % states) as u8,
            (Self::History, 0 | 2, true) => 1,
            (Self::History, 4, true) => 3,
            (Self::History, 1, false) => 2,
            (Self::History, 3 | 5, false) => 4,
            (Self::History, ..) => state,
            (Self::SecondOrder, ..) => {
                let is_alive = state & 1;
                let was_alive = state >> 1;
                (u8::from(fires) ^ was_alive) | is_alive << 1
            }
            _ => u8::from(fires),
        }
    }

    /// Converts a state to the one with the closest meaning in another family.
    pub(super) fn converted(self, state: u8, to: Self) -> u8 {
        /// The Investigator state that acts as a wall.
        const DEAD_KILLER: u8 = 3;
        match (self, to) {
            _ if self == to => state,
            (Self::Generations(_), Self::Generations(states)) if u16::from(state) < states => state,
            (Self::History, Self::Super) => state,
            (Self::Super, Self::History) => super_states::in_history(state),
            (Self::History | Self::Super, Self::Investigator) if state == WALL => DEAD_KILLER,
            (Self::Investigator, Self::History | Self::Super) if state == DEAD_KILLER => WALL,
            _ => self.is_alive(state).into(),
        }
    }

    pub(super) fn spelling(self, base_rule: &ThreeByThree) -> String {
        if let Self::Generations(states) = self {
            return base_rule.spelling(Some(states));
        }
        let suffix = SUFFIXES.iter().find(|(_, family)| *family == self).map_or("", |(suffix, _)| suffix);
        match base_rule.spelling(None) {
            life if life == "B3/S23" && self.depends_on_neighbour_states() => format!("Life{suffix}"),
            other => other + suffix,
        }
    }

    pub(super) fn look(self, lattice: Lattice) -> Look {
        let (colouring, names): (_, &[&str]) = match self {
            Self::TwoState | Self::Generations(_) => (Colouring::Fading, &["dead", "alive"]),
            Self::History => (Colouring::Marks, &super_states::NAMES[..7]),
            Self::Super => (Colouring::own(&super_states::COLOURS), &super_states::NAMES),
            Self::Investigator => (Colouring::own(&investigator::COLOURS), &investigator::NAMES),
            Self::SecondOrder => (Colouring::Marks, &["dead", "newly alive", "newly dead", "still alive"]),
        };
        let name = |state: u16| names.get(usize::from(state)).copied().unwrap_or("fading").into();
        Look {
            lattice,
            colouring,
            names: (0..self.states()).map(name).collect(),
            alive: (0..self.states()).map(|state| self.is_alive(state as u8)).collect(),
            icons: Default::default(),
        }
    }
}
