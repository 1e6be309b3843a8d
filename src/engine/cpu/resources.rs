//! What a CPU engine may use: its threads, its instruction set, its memory and its range of coordinates.

use crate::engine::error::{EngineError, EngineResult};
use crate::engine::options::{Options, thread_count};
use crate::engine::simd;
use crate::engine::threads::PoolSettings;
use crate::geometry::{Area, Point};
use crate::{Pattern, text};
use rayon::ThreadPool;
use std::sync::{Arc, OnceLock};

pub(in crate::engine) struct CpuResources {
    /// The threads are started when they are first needed. A small job never needs them.
    pool: OnceLock<EngineResult<Arc<ThreadPool>>>,
    pub(super) threads: usize,
    pub(super) options: Options,
}

impl CpuResources {
    pub(in crate::engine) fn new(options: &Options) -> Self {
        Self { pool: OnceLock::new(), threads: thread_count(options), options: options.clone() }
    }

    pub(super) fn pool(&self) -> EngineResult<Arc<ThreadPool>> {
        let settings = PoolSettings { threads: self.threads, is_low_priority: self.options.is_interactive };
        self.pool.get_or_init(|| self.options.pool.get(settings)).clone()
    }

    pub(super) fn describe(&self) -> String {
        format!("{}, {}", simd::name(self.options.simd), text::counted(self.threads, "thread"))
    }
}

/// Fails if any cell is too far from `anchor`. Coordinates relative to the anchor must fit in 64 bits, even after the
/// pattern has travelled.
pub(super) fn check_reach(cells: &Pattern, anchor: &Point) -> EngineResult<()> {
    let near = |area: Area| [area.left, area.top, area.right, area.bottom].iter().all(|edge| edge.abs() <= 1 << 60);
    match cells.bounds() {
        Some(bounds) if !bounds.relative_to(anchor).is_some_and(near) => {
            Err(EngineError::PatternTooWide { engine: "cpu", limit: "2^60".into() })
        }
        _ => Ok(()),
    }
}
