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

/// A method of computing generations. All engines give the same cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EngineKind {
    /// Runs compute shaders on the graphics device. It handles any grid.
    Gpu,
    /// Uses SIMD instructions and threads. It handles any grid.
    Cpu,
    /// Uses a memoised quadtree. It suits regular patterns on the infinite plane.
    HashLife,
    /// Applies the rule's definition to one cell at a time. It is slow but easy to verify, and needs a bounded grid.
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

/// The engine and the resources that a simulation may use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The only engine to use. If it cannot run the world, that is an error. By default the simulation chooses the
    /// fastest engine, and switches as needed.
    pub engine: Option<EngineKind>,
    /// The number of threads for the `cpu` engine. By default, one for each core.
    pub threads: Option<usize>,
    /// The maximum number of bytes that the engine may use. The default is half of the machine's memory.
    pub memory_limit: u64,
    /// The memory budget that the whole program shares. Without one, each simulation may use the whole limit.
    pub(crate) budget: Option<Budget>,
    /// The folder for checkpoints that are too large for memory. The default is the system's temporary folder.
    pub(crate) checkpoint_folder: Option<PathBuf>,
    pub(crate) pool: Arc<cpu::Pool>,
    #[cfg(feature = "gpu")]
    pub(crate) gpu: Arc<GpuProvider>,
    pub(crate) simd: fearless_simd::Level,
    /// Whether a window shows the world. The window then has priority on the cores, and must not be kept waiting.
    pub(crate) is_interactive: bool,
    /// Whether shaders may be compiled in the background. A driver can crash if the process exits during compilation,
    /// so only the application sets this, since it controls how the process exits.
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

    /// Returns how many bytes of the memory limit are not yet claimed.
    pub(crate) fn available(&self) -> u64 {
        self.memory_limit.saturating_sub(self.budget.as_ref().map_or(0, Budget::used))
    }

    /// Returns the options for an engine that will replace the memory claimed by `own`. Its limit is what the other
    /// claims leave, and it has no shared budget, because the engine tracks its own memory.
    pub(crate) fn in_place_of(&self, own: &Claim) -> Self {
        let others = self.budget.as_ref().map_or(0, |budget| budget.used().saturating_sub(own.bytes()));
        Self { memory_limit: self.memory_limit.saturating_sub(others), budget: None, ..self.clone() }
    }

    pub(crate) fn empty_claim(&self) -> Claim {
        self.budget.as_ref().map(Budget::empty_claim).unwrap_or_default()
    }

    /// Claims part of the shared budget for a job, or fails if that does not fit. Without a budget the limit applies
    /// only to engines, so the claim always succeeds.
    pub(crate) fn claim(&self, what: impl fmt::Display, bytes: u64) -> Result<Claim> {
        let mut claim = self.empty_claim();
        if self.budget.is_some() {
            self.reserve(what, bytes)?;
            claim.set(bytes);
        }
        Ok(claim)
    }

    /// Fails if `bytes` would not fit in the memory limit. Call this before allocating them.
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

/// A request to an engine to advance.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    /// The maximum number of generations to advance. It is at least one.
    pub at_most: &'a BigUint,
    /// Whether the current generation is odd.
    pub odd: bool,
    /// Whether the user is watching, so that short steps matter more than throughput.
    pub smooth: bool,
    pub cancel: &'a Progress,
}

impl Step<'_> {
    /// Returns `at_most`, limited to `most`.
    fn capped(&self, most: u64) -> u64 {
        u64::try_from(self.at_most).map_or(most, |wanted| wanted.min(most))
    }
}

/// The population and the bounding box of an engine's cells.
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

/// A raster, in main memory or on the graphics device.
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

/// Holds the cells of one world and advances them.
///
/// An engine starts empty. After any error other than [`SimulationError::Device`], its cells are unchanged.
pub(crate) trait Engine: Send {
    /// Describes the hardware that the engine runs on, for the user.
    fn device(&self) -> String;

    /// Advances by as many generations as suit the engine, but at least one, and returns that number.
    fn step(&mut self, step: Step) -> Result<BigUint>;

    /// Returns all cells. With a `region`, the engine may leave out those that are not under the region's live cells.
    fn read(&mut self, region: Option<&Pattern>) -> Result<Pattern>;

    /// Combines the states of `change` with the cells by exclusive or. `change` must lie on the grid. Every edit is
    /// made this way, so applying an edit again undoes it.
    fn toggle(&mut self, change: &Pattern) -> Result<()>;

    fn survey(&mut self) -> Result<Survey>;

    /// Makes a raster of `view`. The engine may shift the view slightly to align it with its own storage.
    fn rasterise(&mut self, view: &View) -> Result<Picture>;

    /// Fills `rect` with a soup. The engine must still be empty. On a bounded grid, `rect` must be the whole grid.
    fn fill(&mut self, soup: Soup, rect: &Rect) -> Result<()> {
        self.toggle(&soup.pattern(rect).unwrap_or_default())
    }

    /// Returns the amount of memory that the engine uses.
    fn bytes(&self) -> u64;

    /// Changes the memory limit. This matters only to engines on the plane, whose memory use changes as they run.
    fn set_memory_limit(&mut self, _bytes: u64) {}

    /// Tells the engine whether to leave one core free for another engine.
    fn leave_core(&mut self, _leaves: bool) {}

    /// Does the compiling and tuning that the first step would otherwise do, so that they are not timed with it.
    fn prepare(&mut self) -> Result<()> {
        Ok(())
    }

    /// Waits for steps that are still running on a device.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    /// Returns all cells. The engine first frees whatever memory it can.
    fn into_pattern(mut self: Box<Self>) -> Result<Pattern> {
        self.read(None)
    }
}

/// Advances by exactly `generations`, starting at generation `from`.
fn advance(engine: &mut dyn Engine, from: u64, generations: impl Into<BigUint>) -> Result<()> {
    let wanted = generations.into();
    let mut done = BigUint::ZERO;
    let cancel = &Progress::default();
    while done < wanted {
        done += engine.step(Step { at_most: &(&wanted - &done), odd: (&done + from).bit(0), smooth: false, cancel })?;
    }
    Ok(())
}

/// Returns the size of `count` items of `each` bytes, or `u64::MAX` if that overflows.
fn total_bytes(count: u64, each: u64) -> u64 {
    count.saturating_mul(each)
}

pub(crate) fn grid_name(grid: crate::topology::Topology) -> String {
    format!("a {}x{} grid", grid.width, grid.height)
}
