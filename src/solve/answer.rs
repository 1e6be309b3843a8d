//! What the solver returns.

use crate::format::Document;
use std::fmt;
use std::time::Duration;

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// There is a solution. If the fewest cells or a count was asked for, that has been proved too.
    Found,
    /// There is no solution within [`Answer::bounds`].
    None,
    /// The search ran out of time or was cancelled.
    Unknown,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Found => "found",
            Self::None => "none",
            Self::Unknown => "unknown",
        })
    }
}

/// A pattern that answers a question.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The cells and their rule.
    pub document: Document,
    /// The generations after which the pattern has repeated, or has become what was asked for.
    pub generations: u64,
}

/// The result of a search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// How the search ended.
    pub outcome: Outcome,
    /// What was found. If the outcome is unknown, this can hold the smallest solution so far.
    pub solutions: Vec<Solution>,
    /// The number of solutions, if it was asked for and the search was completed.
    pub count: Option<u128>,
    /// What was searched for, in words, such as "still life in a box of 5x5".
    pub bounds: String,
    /// How long the search took.
    pub elapsed: Duration,
}

impl Outcome {
    /// `is_complete` says whether the search did all that it needed to, whether or not it found anything.
    pub(super) fn of(is_complete: bool, solutions: &[Solution]) -> Self {
        match (is_complete, solutions) {
            (false, _) => Self::Unknown,
            (true, []) => Self::None,
            (true, _) => Self::Found,
        }
    }
}
