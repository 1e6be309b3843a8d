//! The reason why a world runs on its engine, in words for the user.

use crate::engine::{EngineError, EngineKind};
use std::fmt;

/// Why a world runs on its engine. Its text completes a sentence such as "CPU, because ...".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum EngineReason {
    #[default]
    NothingElseTried,
    ChosenByUser,
    AlreadyRunning,
    RepeatedParts,
    PreferredEngineFailed,
    FasterThan(EngineKind),
    GpuKeepsSpeed,
    GpuNearlyAsFast,
    CpuKeepsSpeed,
    CpuBeingTimed,
    GpuGainsTooLittle,
    TooSparseForGpu,
    GpuBeingPrepared,
    NoGraphicsCard,
    NoComputeShaders,
    GpuFailed,
    GpuOutOfMemory,
    GpuCannotRunWorld,
    GpuCancelled,
}

impl EngineReason {
    /// Returns the reason for using the CPU after the GPU has given this error.
    pub(super) fn of_gpu_error(error: &EngineError) -> Self {
        match error {
            EngineError::Device(_) => Self::GpuFailed,
            EngineError::OutOfMemory(_) => Self::GpuOutOfMemory,
            EngineError::Cancelled => Self::GpuCancelled,
            EngineError::KernelNotCompiled(_) | EngineError::WrongGpuResult(_) => Self::GpuFailed,
            _ => Self::GpuCannotRunWorld,
        }
    }
}

impl fmt::Display for EngineReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NothingElseTried => "no other engine has been tried yet",
            Self::ChosenByUser => "you chose it",
            Self::AlreadyRunning => "it was already running this world",
            Self::RepeatedParts => "this pattern is made of parts that repeat",
            Self::PreferredEngineFailed => "the first choice of engine could not hold this pattern",
            Self::FasterThan(EngineKind::Gpu) => "it was faster than the GPU on this world",
            Self::FasterThan(EngineKind::Cpu | EngineKind::Reference) => "it was faster than the CPU on this world",
            Self::FasterThan(EngineKind::HashLife) => "it was faster than HashLife on this world",
            Self::GpuKeepsSpeed => "it keeps the chosen speed and leaves the processor free",
            Self::GpuNearlyAsFast => "it is nearly as fast as the CPU and leaves the processor free",
            Self::CpuKeepsSpeed => "it keeps the chosen speed",
            Self::CpuBeingTimed => "its speed is being compared with the GPU's",
            Self::GpuGainsTooLittle => "moving to the GPU would save too little time",
            Self::TooSparseForGpu => "this pattern is too small or too sparse to gain from the GPU",
            Self::GpuBeingPrepared => "the GPU is still being prepared",
            Self::NoGraphicsCard => "no graphics card was found",
            Self::NoComputeShaders => "the graphics card cannot run compute shaders",
            Self::GpuFailed => "the graphics card failed",
            Self::GpuOutOfMemory => "there is not enough memory for this grid on the GPU",
            Self::GpuCannotRunWorld => "the GPU cannot run this world",
            Self::GpuCancelled => "you cancelled the wait for the GPU",
        })
    }
}
