//! The reasons why a search cannot start or stops early, and why its results cannot be read or merged.

use crate::engine::{EngineError, SimulationError};
use crate::format::hashsoup::UnknownSymmetry;
use crate::runner::RunError;
use crate::{EngineKind, Rule, RuleError, text};

#[derive(Debug, thiserror::Error)]
pub(crate) enum SearchError {
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    #[error("a search runs on cpu or gpu, not on {0}")]
    UnsuitableEngine(EngineKind),
    #[error("{unresolved} of {soups} soups exploded or never settled, so there is little to find under this rule")]
    Explosive { unresolved: u64, soups: u64 },
}

impl From<EngineError> for SearchError {
    fn from(error: EngineError) -> Self {
        Self::Simulation(error.into())
    }
}

impl RunError for SearchError {
    fn is_cancellation(&self) -> bool {
        matches!(self, Self::Simulation(SimulationError::Cancelled))
    }
}

/// Why some soups cannot be searched.
#[derive(Debug, thiserror::Error)]
pub(crate) enum PlanError {
    #[error("soups are searched on the infinite plane, and {0} has a grid")]
    BoundedGrid(Rule),
    #[error("a search takes two-state 3x3 rules and Generations, and {0} is neither")]
    UnsuitableRule(Rule),
    #[error("a root has at most {max_bytes} bytes, and no spaces or slashes")]
    InvalidRoot { max_bytes: usize },
}

/// Why one haul cannot be added to another. The messages follow the name of the added haul's file.
#[derive(Debug, thiserror::Error)]
pub(crate) enum MergeError {
    #[error("it has {difference}")]
    DifferentPlan { difference: String },
    #[error("soups {first} to {last} would be counted twice")]
    Overlap { first: u64, last: u64 },
}

/// Why a saved haul cannot be read. The messages follow the file's name.
#[derive(Debug, thiserror::Error)]
pub(crate) enum HaulFileError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is longer than {}", text::bytes(*max_bytes))]
    TooLong { max_bytes: u64 },
    #[error("it is not a whole file from `search -o` ({})", text::printable(&cause.to_string()))]
    NotAHaul { cause: serde_json::Error },
    #[error("it has version {found}, and this Lifeloom reads versions up to {supported}")]
    UnknownVersion { found: u64, supported: u64 },
    #[error("its soups, seconds or objects are damaged")]
    Damaged,
    #[error(transparent)]
    Rule(#[from] RuleError),
    #[error(transparent)]
    Symmetry(#[from] UnknownSymmetry),
    #[error(transparent)]
    Plan(#[from] PlanError),
}
