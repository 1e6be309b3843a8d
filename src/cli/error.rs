//! The errors that decide the exit status.

use crate::SimulationError;
use crate::format::FormatError;
use crate::render::export::ExportError;
use std::io;

/// The options contradict each other, or a required one is missing. The program exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Usage(pub &'static str);

pub(super) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let io_error = match error.downcast_ref() {
        Some(FormatError::Io(error)) => Some(error),
        _ => error.downcast_ref::<io::Error>(),
    };
    io_error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

pub(super) fn is_cancellation(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(SimulationError::Cancelled))
        || matches!(error.downcast_ref(), Some(ExportError::Simulation(SimulationError::Cancelled)))
}
