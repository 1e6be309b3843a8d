//! How a rule's cells are drawn, and what its states are called.

use super::colour::{Colour, rgb};
use super::icons::LazyIcons;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Lattice {
    #[default]
    Square,
    /// Each row lies half a cell to the left of the one above.
    Hexagonal,
    /// A cell points down where x + y is even, and up elsewhere.
    Triangular,
    /// A cell points up where x + y is even, and down elsewhere.
    UpturnedTriangular,
}

impl Lattice {
    pub(crate) fn is_triangular(self) -> bool {
        matches!(self, Self::Triangular | Self::UpturnedTriangular)
    }

    /// Returns whether a triangular cell points up, given the parity of its x + y.
    pub(crate) fn points_up(self, is_odd_cell: bool) -> bool {
        is_odd_cell != (self == Self::UpturnedTriangular)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Colouring {
    /// The theme's colours, with any states above 1 shown as stages of decay.
    Fading,
    /// The theme's colours, with a distinct colour for each state above 1.
    Marks,
    /// The rule's own colour for each state, in every theme.
    Own(Vec<Colour>),
}

impl Colouring {
    pub(super) fn own(colours: &[u32]) -> Self {
        Self::Own(colours.iter().copied().map(rgb).collect())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Look {
    pub lattice: Lattice,
    pub colouring: Colouring,
    pub icons: LazyIcons,
    /// The name of each state, which is empty if it has none.
    pub(super) names: Vec<String>,
    pub(super) alive: Vec<bool>,
}

impl Look {
    /// Returns the look of a rule on squares, from the name and the colour of each state.
    pub(super) fn coloured(states: Vec<(String, Colour)>) -> Self {
        let alive = (0..states.len()).map(|state| state > 0).collect();
        let (names, colours) = states.into_iter().unzip();
        Self { lattice: Lattice::Square, colouring: Colouring::Own(colours), icons: LazyIcons::default(), names, alive }
    }

    pub(crate) fn states(&self) -> usize {
        self.alive.len()
    }

    pub(crate) fn is_alive(&self, state: u8) -> bool {
        self.alive.get(usize::from(state)) == Some(&true)
    }

    /// Describes a state, such as `3, wire` or `state 3`.
    pub(crate) fn label(&self, state: u8) -> String {
        match self.name(state) {
            Some(name) => format!("{state}, {name}"),
            None => format!("state {state}"),
        }
    }

    pub(crate) fn name(&self, state: u8) -> Option<&str> {
        self.names.get(usize::from(state)).map(String::as_str).filter(|name| !name.is_empty())
    }
}
