//! The symmetries that a periodic pattern can be required to have.

use crate::pattern::Orientation;
use std::fmt;
use std::str::FromStr;

/// A symmetry about the centre of the box, which every phase of a pattern must have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symmetry {
    /// `C1`: no symmetry is required.
    #[default]
    None,
    /// `C2`: unchanged by a half turn.
    HalfTurn,
    /// `C4`: unchanged by a quarter turn. The box must be square.
    QuarterTurn,
    /// `D2|`: the left half mirrors the right half.
    LeftRight,
    /// `D2-`: the top half mirrors the bottom half.
    TopBottom,
    /// `D2\`: mirrored in the diagonal from the top left. The box must be square.
    Diagonal,
    /// `D2/`: mirrored in the diagonal from the top right. The box must be square.
    Antidiagonal,
    /// `D4+`: mirrored from left to right and from top to bottom.
    BothAxes,
    /// `D4x`: mirrored in both diagonals. The box must be square.
    BothDiagonals,
    /// `D8`: unchanged by every flip and turn. The box must be square.
    Full,
}

/// A name that is not that of a [`Symmetry`].
#[derive(Debug, thiserror::Error)]
#[error("the symmetries are {}", Symmetry::ALL.map(|symmetry| format!("{symmetry} ({})", symmetry.word())).join(", "))]
#[non_exhaustive]
pub struct UnknownSymmetry;

impl Symmetry {
    pub(crate) const ALL: [Self; 10] = [
        Self::None,
        Self::HalfTurn,
        Self::QuarterTurn,
        Self::LeftRight,
        Self::TopBottom,
        Self::Diagonal,
        Self::Antidiagonal,
        Self::BothAxes,
        Self::BothDiagonals,
        Self::Full,
    ];

    fn names(self) -> [&'static str; 2] {
        match self {
            Self::None => ["C1", "none"],
            Self::HalfTurn => ["C2", "half-turn"],
            Self::QuarterTurn => ["C4", "quarter-turn"],
            Self::LeftRight => ["D2|", "left-right"],
            Self::TopBottom => ["D2-", "top-bottom"],
            Self::Diagonal => ["D2\\", "diagonal"],
            Self::Antidiagonal => ["D2/", "antidiagonal"],
            Self::BothAxes => ["D4+", "both-axes"],
            Self::BothDiagonals => ["D4x", "both-diagonals"],
            Self::Full => ["D8", "full"],
        }
    }

    /// A name that needs no quotes in a shell.
    pub(crate) fn word(self) -> &'static str {
        self.names()[1]
    }

    /// The orientations that leave a pattern with this symmetry unchanged.
    pub(super) fn orientations(self) -> Vec<Orientation> {
        let keeps = |&Orientation { transposes, flips_x, flips_y }: &Orientation| match self {
            Self::None => !transposes && !flips_x && !flips_y,
            Self::HalfTurn => !transposes && flips_x == flips_y,
            Self::QuarterTurn => transposes == (flips_x != flips_y),
            Self::LeftRight => !transposes && !flips_y,
            Self::TopBottom => !transposes && !flips_x,
            Self::Diagonal => !flips_x && !flips_y,
            Self::Antidiagonal => transposes == flips_x && transposes == flips_y,
            Self::BothAxes => !transposes,
            Self::BothDiagonals => flips_x == flips_y,
            Self::Full => true,
        };
        Orientation::all().filter(keeps).collect()
    }

    pub(super) fn needs_square(self) -> bool {
        self.orientations().iter().any(|orientation| orientation.transposes)
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.names()[0])
    }
}

impl FromStr for Symmetry {
    type Err = UnknownSymmetry;

    fn from_str(typed: &str) -> Result<Self, UnknownSymmetry> {
        let is_named = |symmetry: &Self| symmetry.names().iter().any(|name| name.eq_ignore_ascii_case(typed.trim()));
        Self::ALL.into_iter().find(is_named).ok_or(UnknownSymmetry)
    }
}
