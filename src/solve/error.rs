//! The reasons why the solver refuses a question or fails.

use super::symmetry::Symmetry;
use crate::engine::{EngineError, SimulationError};
use crate::{Rule, text};

/// Why a question was refused, or why its search failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// Memory or threads ran out, or a solution could not be run.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    /// The rule has a bounded grid.
    #[error("the solver works on the infinite plane, and {0} has a grid")]
    BoundedGrid(Rule),
    /// The rule is neither a two-state 3x3 rule nor Generations.
    #[error("the solver needs a two-state 3x3 rule, or Generations for a periodic pattern, and {0} is neither")]
    UnsuitableRule(Rule),
    /// A parent or a synthesis was asked for under Generations.
    #[error("parents and syntheses need a rule with two states, and {0} has {states}", states = .0.states())]
    TooManyStates(Rule),
    /// The box, the period or the number of generations is 0.
    #[error("{0} must be at least 1")]
    Zero(&'static str),
    /// A side of the box, the period or the number of generations is too large.
    #[error("{what} must be at most {}", text::grouped(max))]
    #[non_exhaustive]
    TooLarge {
        /// What is too large.
        what: &'static str,
        /// Its limit.
        max: u64,
    },
    /// The box has too many cells over all generations.
    #[error(
        "the box has {} cells over all its generations, and the limit is {}",
        text::grouped(cells),
        text::grouped(max)
    )]
    #[non_exhaustive]
    TooManyCells {
        /// The number of unknown cells.
        cells: u64,
        /// The limit under this rule.
        max: u64,
    },
    /// The rule's background blinks, and the period is odd.
    #[error("the background of {0} blinks, so the period must be even")]
    OddPeriod(Rule),
    /// The symmetry exchanges rows and columns, and the box is not square.
    #[error("the symmetry {0} needs a square box")]
    NotSquare(Symmetry),
    /// The symmetry would turn the shift into another one.
    #[error("a pattern with the symmetry {0} cannot move in that direction")]
    AsymmetricShift(Symmetry),
    /// A given cell lies outside the box.
    #[error("a given cell lies outside the box")]
    GivenOutsideBox,
    /// The pattern that should be made has no live cells.
    #[error("the pattern is empty")]
    EmptyTarget,
    /// The number of gliders is not from 1 to 3.
    #[error("a synthesis can have 1, 2 or 3 gliders")]
    UnsupportedGliderCount,
    /// Life's glider does not work under the rule.
    #[error("the glider does not fly in all four directions under {0}")]
    NoGlider(Rule),
    /// The pattern that gliders should make does not repeat.
    #[error(
        "gliders can be asked to make a still life, an oscillator or a spaceship with at most {max_cells} cells and a period of at most {max_period}, and this pattern is none of those"
    )]
    #[non_exhaustive]
    NotAnObject {
        /// The limit on the population.
        max_cells: usize,
        /// The limit on the period.
        max_period: usize,
    },
    /// The count does not fit in 128 bits.
    #[error("there are at least 2^128 - 1 solutions, which is too many to count")]
    CountOverflow,
    /// The reference engine disagrees with the search. This is a fault in Lifeloom.
    #[error("the reference engine did not confirm a solution, which is a fault in Lifeloom")]
    Unconfirmed,
}

impl From<EngineError> for SolveError {
    fn from(error: EngineError) -> Self {
        Self::Simulation(error.into())
    }
}
