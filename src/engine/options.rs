//! Which engine a simulation uses, and the threads and memory that it may use.

use super::error::{EngineError, EngineResult, Result};
use super::simd;
use super::threads::SharedPool;
#[cfg(feature = "gpu")]
use crate::gpu::GpuProvider;
use crate::memory::{Budget, Claim};
use crate::topology::Topology;
use crate::{memory, text};
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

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

/// The engine and the resources that a simulation may use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The only engine to use. If it cannot run the world, that is an error. By default the simulation chooses the
    /// fastest engine, and switches as needed.
    pub engine: Option<EngineKind>,
    /// The number of threads for the `cpu` and `hashlife` engines. By default, one for each core.
    pub threads: Option<usize>,
    /// The maximum number of bytes that the engine may use. The default is half of the machine's memory.
    pub memory_limit: u64,
    /// The memory budget that the whole program shares. Without one, each simulation may use the whole limit.
    pub(crate) budget: Option<Budget>,
    /// The folder for checkpoints that are too large for memory. The default is the system's temporary folder.
    pub(crate) checkpoint_folder: Option<PathBuf>,
    pub(crate) pool: Arc<SharedPool>,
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
    pub(crate) fn reserve(&self, what: impl fmt::Display, bytes: u64) -> EngineResult<()> {
        if bytes <= self.available() {
            return Ok(());
        }
        let needed = if bytes == u64::MAX { "more than 16 EiB".into() } else { text::bytes(bytes) };
        let available = text::bytes(self.available());
        Err(EngineError::OutOfMemory(format!(
            "{what} needs {needed} of memory, and the limit leaves {available} available"
        )))
    }
}

pub(crate) fn thread_count(options: &Options) -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    options.threads.filter(|&threads| threads > 0).unwrap_or_else(|| *CORES)
}

/// Returns the size of `count` items of `each` bytes, or `u64::MAX` if that overflows.
pub(super) fn total_bytes(count: u64, each: u64) -> u64 {
    count.saturating_mul(each)
}

/// Describes a grid for a message about memory.
pub(crate) fn grid_name(grid: Topology) -> String {
    format!("a {}x{} grid", grid.width, grid.height)
}
