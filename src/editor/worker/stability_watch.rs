//! Runs ahead of the world on a thread of its own, to learn exactly when it will come to rest.

use crate::analysis::Search;
use crate::analysis::fate::{self, Ending};
use crate::engine::{EngineError, Result};
use crate::simulation::history::EpochId;
use crate::sync::thread_with_large_stack;
use crate::{BigInt, Progress, Simulation};
use std::sync::{Arc, OnceLock};

pub(super) struct StabilityWatch {
    pub epoch: EpochId,
    progress: Progress,
    /// The generation to stop at, and why.
    found_ending: Arc<OnceLock<(BigInt, Ending)>>,
    pub has_stopped_run: bool,
}

impl StabilityWatch {
    pub(super) fn start(world: &mut Simulation) -> Result<Self> {
        let document = world.document()?;
        let progress = Progress::default();
        let found_ending = Arc::new(OnceLock::new());
        let search = Search::for_soup(&document, &world.options().with_engine(None), &progress);
        let seen = found_ending.clone();
        let watch = move || {
            if let Some(ending) = fate::find(&document, &search).ok().and_then(|fate| fate.ending(&document.generation))
            {
                // A world that is stable already runs for one period before it stops.
                let wait = if ending.generation == document.generation { ending.period.unwrap_or(0) } else { 0 };
                seen.set((&ending.generation + wait, ending)).ok();
            }
        };
        thread_with_large_stack("stability watch")
            .spawn(watch)
            .map_err(|error| EngineError::ThreadStart(error.to_string()))?;
        Ok(Self { epoch: world.history().now().epoch, progress, found_ending, has_stopped_run: false })
    }

    /// Returns the generation that the run must not pass.
    pub(super) fn limit(&self) -> Option<&BigInt> {
        self.found_ending.get().filter(|_| !self.has_stopped_run).map(|(generation, _)| generation)
    }

    /// Returns the ending once the world has reached it. It is returned only once, so that the user can run on.
    pub(super) fn arrival(&mut self, generation: &BigInt) -> Option<(BigInt, Ending)> {
        self.limit().filter(|limit| *limit <= generation)?;
        self.has_stopped_run = true;
        self.found_ending.get().cloned()
    }
}

impl Drop for StabilityWatch {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
