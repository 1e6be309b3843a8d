//! The errors of engines and simulations.

#[cfg(feature = "gpu")]
use crate::gpu::GpuError;

/// The reason why a simulation could not do what was asked. The simulation stays at its last complete generation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationError {
    /// The requested engine cannot run this world, or no engine can.
    #[error("{0}")]
    Unsupported(String),
    /// The world does not fit in the memory limit.
    #[error("{0}")]
    OutOfMemory(String),
    /// The graphics device stopped working, and no other engine could take over.
    #[error("the graphics device failed: {0}")]
    Device(String),
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("cancelled")]
    Cancelled,
}

#[cfg(feature = "gpu")]
#[doc(hidden)]
impl From<GpuError> for SimulationError {
    fn from(error: GpuError) -> Self {
        match error {
            GpuError::Missing(cause) => Self::Unsupported(cause),
            GpuError::Lost(cause) => Self::Device(cause),
            GpuError::Full(cause) => Self::OutOfMemory(cause),
        }
    }
}

pub(crate) type Result<T, E = SimulationError> = std::result::Result<T, E>;
