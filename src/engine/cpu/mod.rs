//! The `cpu` engine: one layout for bounded grids, and two for grids without end.

mod dense;
mod halo;
mod measure;
mod patches;
mod ranged;
mod sparse;
mod strip;

pub(super) use dense::Dense;
pub(super) use ranged::RangedPlane;
pub(super) use sparse::Sparse;

use super::{Options, Result, SimulationError};
use crate::geometry::Point;
use crate::sync::lock;
use crate::{Pattern, text};
use fearless_simd::Level;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Arc, Mutex};

/// The number of threads that was asked for, and whether they give way to a window.
type Terms = (Option<usize>, bool);

/// Engines come and go, so their threads are kept with the options for the next one.
#[derive(Debug, Default)]
pub(crate) struct Pool(Mutex<Option<(Terms, Arc<ThreadPool>)>>);

/// The threads, instruction set and memory that an engine may use.
pub(super) struct Machine {
    pool: Arc<ThreadPool>,
    options: Options,
}

impl Machine {
    pub(super) fn new(options: &Options) -> Result<Self> {
        let mut kept = lock(&options.pool.0);
        let terms @ (_, is_interactive) = (options.threads, options.is_interactive);
        let pool = match kept.take() {
            Some((kept_terms, pool)) if kept_terms == terms => pool,
            _ => Arc::new(
                ThreadPoolBuilder::new()
                    .num_threads(options.threads.unwrap_or(0))
                    .start_handler(move |_| {
                        if is_interactive {
                            super::hints::lower_priority()
                        }
                    })
                    .build()
                    .map_err(|error| SimulationError::Unsupported(format!("cannot start threads: {error}")))?,
            ),
        };
        *kept = Some((terms, pool.clone()));
        Ok(Self { pool, options: options.clone() })
    }

    fn describe(&self) -> String {
        format!("{}, {}", simd_name(self.options.simd), text::counted(self.pool.current_num_threads(), "thread"))
    }
}

pub(super) fn simd_name(level: Level) -> &'static str {
    match level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(_) => "CPU with AVX-512",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(_) => "CPU with AVX2",
        #[cfg(target_arch = "aarch64")]
        Level::Neon(_) => "CPU with NEON",
        _ => "CPU",
    }
}

/// Refuses cells that machine coordinates around `anchor` cannot reach, with room to travel.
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
