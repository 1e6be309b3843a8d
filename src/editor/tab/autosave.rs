//! Decides when a tab's recovery file is written.

use crate::editor::recovery::Recovery;
use crate::simulation::history::EpochId;
use std::sync::Arc;
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_secs(2);
/// A rough rate of writing, from which large worlds get a longer delay.
const LIVE_CELLS_A_SECOND_OF_DELAY: u64 = 5_000_000;

#[derive(Default)]
pub(crate) struct Autosave {
    pub file: Option<Arc<Recovery>>,
    /// The epoch that the file holds, or that could not be written.
    pub holds: Option<EpochId>,
    pub notes_changes: u64,
    pub due: Option<Instant>,
}

impl Autosave {
    /// The work is saved, or unwanted.
    pub(crate) fn discard(&mut self) {
        std::mem::take(self).file.inspect(|file| file.discard());
    }

    /// The time to write at, which is set by the first call after a change.
    pub(crate) fn schedule(&mut self, now: Instant, live_cells: u64) -> Instant {
        *self.due.get_or_insert(now + DELAY + Duration::from_secs(live_cells / LIVE_CELLS_A_SECOND_OF_DELAY))
    }
}
