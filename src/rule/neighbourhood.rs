//! The cells of a 3x3 neighbourhood, and their bits in a truth table's index.

use super::look::Lattice;

/// The cells of a table index, highest bit first.
pub(crate) const OFFSETS: [(i64, i64); 9] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
pub(crate) const CENTRE: usize = 0b000_010_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Neighbourhood {
    Moore,
    Hexagonal,
    VonNeumann,
}

impl Neighbourhood {
    /// The neighbours' bits in a table index.
    pub(crate) fn mask(self) -> usize {
        match self {
            Self::Moore => 0b111_101_111,
            Self::Hexagonal => 0b110_101_011,
            Self::VonNeumann => 0b010_101_010,
        }
    }

    pub(crate) fn size(self) -> usize {
        self.mask().count_ones() as usize
    }

    pub(crate) fn count(self, index: usize) -> usize {
        (index & self.mask()).count_ones() as usize
    }

    pub(crate) fn offsets(self) -> impl Iterator<Item = (i64, i64)> {
        (0..9).filter(move |cell| self.mask() >> (8 - cell) & 1 == 1).map(|cell| OFFSETS[cell])
    }

    pub(crate) fn lattice(self) -> Lattice {
        if self == Self::Hexagonal { Lattice::Hexagonal } else { Lattice::Square }
    }

    pub(crate) fn letter(self) -> &'static str {
        match self {
            Self::Moore => "",
            Self::Hexagonal => "H",
            Self::VonNeumann => "V",
        }
    }
}
