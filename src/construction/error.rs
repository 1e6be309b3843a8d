//! The reasons why objects cannot be found or tried.

use crate::engine::{EngineError, SimulationError};
use crate::runner::RunError;
use crate::text;

pub(super) type Result<T> = std::result::Result<T, ConstructionError>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ConstructionError {
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    #[error("objects are told apart only under rules with a range of up to {max_reach}")]
    RangeTooLong { max_reach: i64 },
    #[error("{what} has more than {} live cells", text::grouped(max_cells))]
    TooManyCells { what: &'static str, max_cells: u64 },
    #[error("{what} is more than {} cells across", text::grouped(max_side))]
    TooWide { what: &'static str, max_side: i64 },
    #[error("there are no live cells to look for")]
    NothingSought,
    #[error("that would be more than {} placements. Select a smaller area", text::grouped(max_count))]
    TooManyPlacements { max_count: u64 },
    #[error("too much of the world affects this area. Copy the part that matters to a new tab, and try it there")]
    NeighbourhoodTooLarge,
}

impl From<EngineError> for ConstructionError {
    fn from(error: EngineError) -> Self {
        Self::Simulation(error.into())
    }
}

impl RunError for ConstructionError {
    fn is_cancellation(&self) -> bool {
        matches!(self, Self::Simulation(SimulationError::Cancelled))
    }
}

pub(super) fn check_cancelled(progress: &crate::Progress) -> Result<()> {
    if progress.is_cancelled() { Err(SimulationError::Cancelled.into()) } else { Ok(()) }
}
