//! The `cpu` engine: one layout for bounded grids, and two for grids without end.

mod blocks;
mod cellwise;
mod dense;
mod dish;
mod halo;
mod measure;
mod patches;
mod ranged;
mod repeat;
mod sparse;
mod strip;
mod visit;

pub(super) use dense::Dense;
pub(crate) use dish::{Dish, Trace};
pub(super) use ranged::RangedPlane;
pub(super) use sparse::Sparse;

use super::{Options, Result, SimulationError};
use crate::geometry::Point;
use crate::sync::lock;
use crate::{Pattern, text};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

/// The number of threads that was asked for, and whether they give way to a window.
type PoolSettings = (usize, bool);

/// Engines come and go, so their threads are kept with the options for the next one.
#[derive(Debug, Default)]
pub(crate) struct Pool(Mutex<Option<(PoolSettings, Arc<ThreadPool>)>>);

/// The threads, instruction set and memory that an engine may use.
pub(super) struct CpuResources {
    /// Started when they are first needed, which in a small job is never.
    pool: OnceLock<Result<Arc<ThreadPool>>>,
    threads: usize,
    options: Options,
}

pub(crate) fn thread_count(options: &Options) -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    options.threads.filter(|&threads| threads > 0).unwrap_or_else(|| *CORES)
}

impl CpuResources {
    pub(super) fn new(options: &Options) -> Self {
        Self { pool: OnceLock::new(), threads: thread_count(options), options: options.clone() }
    }

    fn pool(&self) -> Result<Arc<ThreadPool>> {
        self.pool.get_or_init(|| self.kept_or_new_pool()).clone()
    }

    fn kept_or_new_pool(&self) -> Result<Arc<ThreadPool>> {
        let mut kept = lock(&self.options.pool.0);
        let settings @ (_, is_interactive) = (self.threads, self.options.is_interactive);
        if let Some((_, pool)) = kept.as_ref().filter(|(kept_settings, _)| *kept_settings == settings) {
            return Ok(pool.clone());
        }
        let builder = ThreadPoolBuilder::new().num_threads(self.threads).start_handler(move |_| {
            if is_interactive {
                super::hints::lower_priority()
            }
        });
        let pool =
            builder.build().map_err(|error| SimulationError::Unsupported(format!("cannot start threads: {error}")))?;
        Ok(kept.insert((settings, Arc::new(pool))).1.clone())
    }

    fn describe(&self) -> String {
        format!("{}, {}", super::simd::name(self.options.simd), text::counted(self.threads, "thread"))
    }
}

/// Fails if any cell is too far from `anchor`. Coordinates relative to the anchor must fit in 64 bits, even after the
/// pattern has travelled.
fn check_reach(cells: &Pattern, anchor: &Point) -> Result<()> {
    let near = |area: crate::geometry::Area| {
        [area.left, area.top, area.right, area.bottom].iter().all(|edge| edge.abs() <= 1 << 60)
    };
    match cells.bounds() {
        Some(bounds) if !bounds.relative_to(anchor).is_some_and(near) => {
            Err(SimulationError::Unsupported("the cpu engine holds patterns up to 2^60 cells across".into()))
        }
        _ => Ok(()),
    }
}
