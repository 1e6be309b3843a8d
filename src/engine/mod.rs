//! The engines that hold and advance cells, behind one blocking interface.

mod bitmap;
pub(crate) mod choice;
mod cpu;
pub(crate) mod errand;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
pub(crate) mod gpu;
mod hashlife;
mod hints;
mod kernel;
mod reference;
pub(crate) mod simd;
#[cfg(test)]
mod tests;
mod transposed;

pub(crate) use cpu::{Dish, Trace, thread_count};
pub(crate) use hints::lower_priority;

use crate::geometry::Rect;
#[cfg(feature = "gpu")]
use crate::gpu::{GpuError, GpuProvider, GpuRaster};
use crate::memory::{Budget, Claim};
use crate::pattern::raster::{Raster, View};
use crate::{Pattern, Progress, Soup, memory, text};
use num_bigint::BigUint;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// A way of computing generations. All of them give the same cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EngineKind {
    /// Compute shaders, for any grid.
    Gpu,
    /// SIMD and threads, for any grid.
    Cpu,
    /// A memoised quadtree, for regular patterns on the infinite plane.
    HashLife,
    /// Slow and plainly right, for bounded grids.
    Reference,
}

impl EngineKind {
    pub(crate) const ALL: [Self; 4] = [Self::Gpu, Self::Cpu, Self::HashLife, Self::Reference];
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::HashLife => "hashlife",
            Self::Reference => "reference",
        })
    }
}

/// Why a simulation could not do what was asked. It stays at its last whole generation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationError {
    /// The engine, or every engine, cannot run this world.
    #[error("{0}")]
    Unsupported(String),
    /// The world does not fit in the memory limit.
    #[error("{0}")]
    OutOfMemory(String),
    /// The graphics device stopped working, and nothing could take over.
    #[error("the graphics device failed: {0}")]
    Device(String),
    /// [`Progress::cancel`] was called.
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

/// What a simulation may use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// An engine to use or to refuse with. By default the fastest is chosen, and changed as needed.
    pub engine: Option<EngineKind>,
    /// The number of threads for the `cpu` engine. By default, one for each core.
    pub threads: Option<usize>,
    /// The most bytes that the engine may take. By default, half of the machine's memory.
    pub memory_limit: u64,
    /// Shared by all that the program holds. Without one, each simulation has the whole limit.
    pub(crate) budget: Option<Budget>,
    /// For checkpoints that are too large for memory. By default, the system's folder for temporary files.
    pub(crate) checkpoint_folder: Option<PathBuf>,
    pub(crate) pool: Arc<cpu::Pool>,
    #[cfg(feature = "gpu")]
    pub(crate) gpu: Arc<GpuProvider>,
    pub(crate) simd: fearless_simd::Level,
    /// Whether a window shows the world. It has the first claim on the cores, and must not be kept waiting.
    pub(crate) is_interactive: bool,
    /// Whether compiling may go on beside stepping. A driver can crash if the process ends meanwhile, so
    /// this is only for the program, which knows how it ends.
    pub(crate) works_in_background: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: None,
            threads: None,
            memory_limit: memory::default_limit(),
            budget: None,
            checkpoint_folder: None,
            pool: Arc::default(),
            #[cfg(feature = "gpu")]
            gpu: GpuProvider::shared(),
            simd: simd::level(),
            is_interactive: false,
            works_in_background: false,
        }
    }
}

impl Options {
    pub(crate) fn with_engine(&self, engine: Option<EngineKind>) -> Self {
        Self { engine, ..self.clone() }
    }

    /// What the limit leaves.
    pub(crate) fn available(&self) -> u64 {
        self.memory_limit.saturating_sub(self.budget.as_ref().map_or(0, Budget::used))
    }

    /// For an engine that takes the place of what `own` holds, and keeps count of its memory itself.
    pub(crate) fn in_place_of(&self, own: &Claim) -> Self {
        let others = self.budget.as_ref().map_or(0, |budget| budget.used().saturating_sub(own.bytes()));
        Self { memory_limit: self.memory_limit.saturating_sub(others), budget: None, ..self.clone() }
    }

    pub(crate) fn empty_claim(&self) -> Claim {
        self.budget.as_ref().map(Budget::empty_claim).unwrap_or_default()
    }

    /// Takes a part of the shared budget for a job, or refuses. Without a budget the limit is the engine's alone.
    pub(crate) fn claim(&self, what: impl fmt::Display, bytes: u64) -> Result<Claim> {
        let mut claim = self.empty_claim();
        if self.budget.is_some() {
            self.reserve(what, bytes)?;
            claim.set(bytes);
        }
        Ok(claim)
    }

    /// Refuses, before it is allocated, what would not fit.
    pub(crate) fn reserve(&self, what: impl fmt::Display, bytes: u64) -> Result<()> {
        if bytes <= self.available() {
            return Ok(());
        }
        let needed = if bytes == u64::MAX { "more than 16 EiB".into() } else { text::bytes(bytes) };
        let available = text::bytes(self.available());
        Err(SimulationError::OutOfMemory(format!(
            "{what} needs {needed} of memory, and the limit leaves {available} available"
        )))
    }
}

/// The terms of one step.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    /// At least one.
    pub at_most: &'a BigUint,
    /// Whether the present generation is odd.
    pub odd: bool,
    /// Whether someone is watching, so that short steps matter more than throughput.
    pub smooth: bool,
    pub cancel: &'a Progress,
}

impl Step<'_> {
    fn capped(&self, most: u64) -> u64 {
        u64::try_from(self.at_most).map_or(most, |wanted| wanted.min(most))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Survey {
    pub population: BigUint,
    pub bounds: Option<Rect>,
}

impl Survey {
    fn of(pattern: &Pattern) -> Self {
        Self { population: pattern.population(), bounds: pattern.bounds() }
    }
}

/// A raster, wherever its engine made it.
#[derive(Clone)]
pub(crate) enum Picture {
    Memory(Arc<Raster>),
    #[cfg(feature = "gpu")]
    Gpu(GpuRaster),
}

impl From<Raster> for Picture {
    fn from(raster: Raster) -> Self {
        Self::Memory(Arc::new(raster))
    }
}

impl Picture {
    pub(crate) fn view(&self) -> &View {
        match self {
            Self::Memory(raster) => &raster.view,
            #[cfg(feature = "gpu")]
            Self::Gpu(raster) => &raster.view,
        }
    }

    pub(crate) fn into_memory(self) -> Result<Raster> {
        match self {
            Self::Memory(raster) => Ok(Arc::unwrap_or_clone(raster)),
            #[cfg(feature = "gpu")]
            Self::Gpu(raster) => Ok(raster.download()?),
        }
    }
}

/// An engine starts empty. After any error but [`SimulationError::Device`] its cells are unchanged.
pub(crate) trait Engine: Send {
    /// What it runs on, for people.
    fn device(&self) -> String;

    /// Advances by one or more generations, as many as suit the engine, and says how many.
    fn step(&mut self, step: Step) -> Result<BigUint>;

    /// At least the cells under the live cells of `region`, or else all cells.
    fn read(&mut self, region: Option<&Pattern>) -> Result<Pattern>;

    /// Exclusive-ors states into the cells. `change` lies on the grid. Every edit is one of these,
    /// and so is its own undoing.
    fn toggle(&mut self, change: &Pattern) -> Result<()>;

    fn survey(&mut self) -> Result<Survey>;

    /// Pictures about `view`; the engine aligns it to its own lattice.
    fn rasterise(&mut self, view: &View) -> Result<Picture>;

    /// Fills `rect` while the engine is still empty. On a bounded grid it is the whole grid.
    fn fill(&mut self, soup: Soup, rect: &Rect) -> Result<()> {
        self.toggle(&soup.pattern(rect).unwrap_or_default())
    }

    /// The memory that it holds.
    fn bytes(&self) -> u64;

    /// For an engine on the plane, whose memory changes as it runs.
    fn set_memory_limit(&mut self, _bytes: u64) {}

    /// Whether to leave a core to another engine.
    fn leave_core(&mut self, _leaves: bool) {}

    /// Does now, so that it is not timed, what the first step would: compiling and tuning.
    fn prepare(&mut self) -> Result<()> {
        Ok(())
    }

    /// Waits for steps that are still running on a device.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    /// All cells, freeing whatever it can first.
    fn into_pattern(mut self: Box<Self>) -> Result<Pattern> {
        self.read(None)
    }
}

/// Advances by exactly so many generations from generation `from`.
fn advance(engine: &mut dyn Engine, from: u64, generations: impl Into<BigUint>) -> Result<()> {
    let (wanted, mut done, cancel) = (generations.into(), BigUint::ZERO, &Progress::default());
    while done < wanted {
        done += engine.step(Step { at_most: &(&wanted - &done), odd: (&done + from).bit(0), smooth: false, cancel })?;
    }
    Ok(())
}

/// Bytes for `count` things, or `u64::MAX`.
fn total_bytes(count: u64, each: u64) -> u64 {
    count.saturating_mul(each)
}

pub(crate) fn grid_name(grid: crate::topology::Topology) -> String {
    format!("a {}x{} grid", grid.width, grid.height)
}
