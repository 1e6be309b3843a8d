//! How a rule's cells are shown and spoken of.

use super::icons::Icons;

pub(crate) type Colour = [u8; 3];

pub(crate) const fn rgb(hex: u32) -> Colour {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
}

/// The ground of the dark themes, and of a rule that names none.
pub(crate) const NIGHT: u32 = 0x0f_11_18;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Lattice {
    #[default]
    Square,
    /// Each row lies half a cell to the left of the one above.
    Hexagonal,
    /// A cell points down where x + y is even, and up elsewhere.
    Triangular,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Colouring {
    /// The theme's, with any states above 1 as stages of decay.
    Fading,
    /// The theme's, with the states above 1 as marks to be told apart.
    Marks,
    /// By state, whatever the theme.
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
    pub icons: Option<Icons>,
    /// By state, and empty where there is none.
    pub(super) names: Vec<String>,
    pub(super) alive: Vec<bool>,
}

impl Look {
    pub(crate) fn states(&self) -> usize {
        self.alive.len()
    }

    pub(crate) fn is_alive(&self, state: u8) -> bool {
        self.alive.get(usize::from(state)) == Some(&true)
    }

    /// Such as `3, wire`, or `state 3`.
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

/// For a state that has been given no colour. Neighbouring states get hues that are far apart.
pub(super) fn default_colour(state: usize) -> Colour {
    const GOLDEN_TURN: f32 = 0.381_966;
    if state == 0 {
        return rgb(NIGHT);
    }
    let hue = 0.43 + GOLDEN_TURN * (state - 1) as f32;
    [0.0, 1.0, 2.0].map(|channel: f32| (165.0 + 85.0 * (std::f32::consts::TAU * (hue - channel / 3.0)).cos()) as u8)
}
