//! Divides the store's maintenance, such as rebuilding a table, among the threads of the shared pool.

use crate::engine::hints;
use crate::engine::threads::{PoolSettings, SharedPool};
use rayon::ThreadPool;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;

/// A thread takes this many items at a time. Less work than this is not worth waking a thread for.
const PIECE: usize = 1 << 14;

/// The threads that may do maintenance. They are started when they are first needed.
#[derive(Clone)]
pub(super) struct Threads(Option<(Arc<SharedPool>, PoolSettings)>);

impl Threads {
    /// Only the calling thread.
    pub(super) const ONE: Self = Self(None);

    pub(super) fn of(pool: &Arc<SharedPool>, settings: PoolSettings) -> Self {
        Self((settings.threads > 1).then(|| (pool.clone(), settings)))
    }

    /// Returns whether work on this many items is divided among several threads.
    pub(super) fn would_share(&self, items: usize) -> bool {
        self.0.is_some() && items > 2 * PIECE
    }

    /// If the threads cannot be started, the calling thread does the work.
    fn pool_for(&self, items: usize) -> Option<Arc<ThreadPool>> {
        let (pool, settings) = self.0.as_ref().filter(|_| self.would_share(items))?;
        pool.get(*settings).ok()
    }

    /// Calls `work` for each piece of `0..items`, and returns the results in order.
    pub(super) fn map_ranges<R: Send>(&self, items: usize, work: &(dyn Fn(Range<usize>) -> R + Sync)) -> Vec<R> {
        let pieces = 0..items.div_ceil(PIECE);
        let work = |piece: usize| work(piece * PIECE..items.min((piece + 1) * PIECE));
        match self.pool_for(items) {
            Some(pool) => pool.install(|| pieces.into_par_iter().map(work).collect()),
            None => pieces.map(work).collect(),
        }
    }

    /// Returns a vector of default values, in huge pages. Most of the time goes to page faults, which threads can
    /// share.
    pub(super) fn defaults<T: Default + Send>(&self, length: usize) -> Vec<T> {
        let mut values = Vec::with_capacity(length);
        hints::use_huge_pages(&mut values);
        match self.pool_for(length) {
            Some(pool) => {
                pool.install(|| (0..length).into_par_iter().map(|_| T::default()).collect_into_vec(&mut values))
            }
            None => values.resize_with(length, T::default),
        }
        values
    }
}
