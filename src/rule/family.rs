//! What the states of a rule mean.

/// What the states mean, and how they follow from firing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    TwoState,
    /// A cell that fails to survive decays through the remaining states.
    Generations(u16),
    History,
    SecondOrder,
}

/// The History state that never changes and kills the live cells beside it.
pub(crate) const HISTORY_WALL: u8 = 6;

impl Family {
    pub(crate) fn states(self) -> u16 {
        match self {
            Self::TwoState => 2,
            Self::Generations(states) => states,
            Self::History => 7,
            Self::SecondOrder => 4,
        }
    }

    /// Whether a cell in this state counts as a live neighbour.
    pub(crate) fn is_alive(self, state: u8) -> bool {
        match self {
            Self::TwoState | Self::Generations(_) => state == 1,
            Self::History | Self::SecondOrder => state & 1 == 1,
        }
    }

    pub(crate) fn next(self, state: u8, fires: bool) -> u8 {
        match (self, state, fires) {
            (Self::TwoState, ..) => u8::from(fires),
            (Self::Generations(_), 0, _) | (Self::Generations(_), 1, true) => u8::from(fires),
            (Self::Generations(states), ..) => ((u16::from(state) + 1) % states) as u8,
            (Self::History, 0 | 2, true) => 1,
            (Self::History, 4, true) => 3,
            (Self::History, 1, false) => 2,
            (Self::History, 3 | 5, false) => 4,
            (Self::History, ..) => state,
            (Self::SecondOrder, ..) => (u8::from(fires) ^ (state >> 1)) | ((state & 1) << 1),
        }
    }
}
