//! The reasons why a search stops early.

use crate::engine::SimulationError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum SearchError {
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    #[error("{unresolved} of {soups} soups exploded or never settled, so there is little to find under this rule")]
    Explosive { unresolved: u64, soups: u64 },
}
