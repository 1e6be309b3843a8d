//! The thread pool that the CPU engines share.

use super::error::{EngineError, EngineResult};
use super::hints;
use crate::sync::lock;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PoolSettings {
    pub threads: usize,
    /// Whether the threads run at a low priority, so that a window stays responsive.
    pub is_low_priority: bool,
}

/// Keeps a thread pool in the options, so that the next engine does not have to start its threads again.
#[derive(Debug, Default)]
pub(crate) struct SharedPool(Mutex<Option<(PoolSettings, Arc<ThreadPool>)>>);

impl SharedPool {
    /// Returns the kept pool if it has these settings, and otherwise replaces it with a new one.
    pub(super) fn get(&self, settings: PoolSettings) -> EngineResult<Arc<ThreadPool>> {
        let mut kept = lock(&self.0);
        if let Some((kept_settings, pool)) = &*kept
            && *kept_settings == settings
        {
            return Ok(pool.clone());
        }
        let builder = ThreadPoolBuilder::new().num_threads(settings.threads).start_handler(move |_| {
            if settings.is_low_priority {
                hints::lower_priority();
            }
        });
        let pool = builder.build().map_err(|error| EngineError::ThreadStart(error.to_string()))?;
        let pool = Arc::new(pool);
        *kept = Some((settings, pool.clone()));
        Ok(pool)
    }
}
