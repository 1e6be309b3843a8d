//! The errors of engines and simulations.
//!
//! Engines, and the code that chooses and replaces them, use [`EngineError`], which has a variant for each cause. The
//! methods of a simulation convert it to the public [`SimulationError`], which has only the distinctions that matter to
//! their callers.

#[cfg(feature = "gpu")]
use crate::gpu::GpuError;
use crate::topology::GridError;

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

pub(crate) type Result<T, E = SimulationError> = std::result::Result<T, E>;

/// The reason why an engine, or the simulation around it, failed. A `String` holds the details for the message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum EngineError {
    #[error("cancelled")]
    Cancelled,
    /// The memory limit or the video memory is too small.
    #[error("{0}")]
    OutOfMemory(String),
    /// The graphics device has been lost, and the engine's cells with it.
    #[error("the graphics device failed: {0}")]
    Device(String),
    /// The engine cannot run this rule or this grid.
    #[error("{0}")]
    UnsuitableEngine(String),
    #[error("no engine can run this world")]
    NoEngine,
    #[error("the {engine} engine holds patterns up to {limit} cells across")]
    PatternTooWide { engine: &'static str, limit: String },
    /// There is no adapter that can run compute shaders.
    #[error("{0}")]
    NoAdapter(String),
    /// The graphics driver cannot compile a kernel.
    #[error("{0}")]
    KernelNotCompiled(String),
    /// The graphics driver failed one of the checks of its results.
    #[error("{0}")]
    WrongGpuResult(String),
    #[error("{first} and {second} reached different cells under {rule}")]
    EnginesDisagree { first: String, second: String, rule: String },
    #[error("cannot start threads: {0}")]
    ThreadStart(String),
    #[error("the thread that prepares the graphics device ended without a result")]
    BackgroundTaskLost,
    #[error("cannot keep a checkpoint on disk: {0}")]
    CheckpointWrite(String),
    #[error("cannot read a checkpoint from disk: {0}")]
    CheckpointRead(String),
    #[error(transparent)]
    Grid(#[from] GridError),
    #[error("a soup needs a bounded grid")]
    UnboundedSoup,
    #[error("the pattern has states that the rule {rule} lacks")]
    UnknownStates { rule: String },
    #[error(
        "the rule {rule} cannot run backwards. Only SecondOrder rules can, and reversible Margolus rules on the plane \
         or a torus"
    )]
    Irreversible { rule: String },
    #[error("this rule repeats every {period} generations, so the generation has to change by a multiple of {period}")]
    GenerationOutOfPhase { period: usize },
}

pub(crate) type EngineResult<T> = std::result::Result<T, EngineError>;

impl EngineError {
    /// Returns whether moving the cells to another engine could avoid this error.
    pub(crate) fn calls_for_another_engine(&self) -> bool {
        match self {
            Self::OutOfMemory(_)
            | Self::UnsuitableEngine(_)
            | Self::PatternTooWide { .. }
            | Self::NoAdapter(_)
            | Self::KernelNotCompiled(_)
            | Self::WrongGpuResult(_)
            | Self::ThreadStart(_)
            | Self::BackgroundTaskLost => true,
            // A lost device takes the cells with it, so they are restored from the history instead.
            Self::Device(_) => false,
            Self::Cancelled
            | Self::NoEngine
            | Self::EnginesDisagree { .. }
            | Self::CheckpointWrite(_)
            | Self::CheckpointRead(_)
            | Self::Grid(_)
            | Self::UnboundedSoup
            | Self::UnknownStates { .. }
            | Self::Irreversible { .. }
            | Self::GenerationOutOfPhase { .. } => false,
        }
    }
}

#[doc(hidden)]
impl From<EngineError> for SimulationError {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::Cancelled => Self::Cancelled,
            EngineError::OutOfMemory(cause) => Self::OutOfMemory(cause),
            EngineError::Device(cause) => Self::Device(cause),
            // Released programs expect every other cause under this variant.
            other => Self::Unsupported(other.to_string()),
        }
    }
}

#[cfg(feature = "gpu")]
impl From<GpuError> for EngineError {
    fn from(error: GpuError) -> Self {
        match error {
            GpuError::Missing(cause) => Self::NoAdapter(cause),
            GpuError::Lost(cause) => Self::Device(cause),
            GpuError::Full(cause) => Self::OutOfMemory(cause),
            GpuError::NotCompiled(cause) => Self::KernelNotCompiled(cause),
            GpuError::WrongCells(cause) => Self::WrongGpuResult(cause),
        }
    }
}

#[cfg(feature = "gpu")]
#[doc(hidden)]
impl From<GpuError> for SimulationError {
    fn from(error: GpuError) -> Self {
        EngineError::from(error).into()
    }
}
