//! Decides when a tab's recovery file is written.

use crate::editor::recovery::Recovery;
use crate::simulation::history::EpochId;
use std::sync::Arc;
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_secs(2);
/// The delay grows by a second for this many live cells, because a large world takes longer to write.
const LIVE_CELLS_A_SECOND_OF_DELAY: u64 = 5_000_000;

#[derive(Default)]
pub(crate) struct Autosave {
    pub file: Option<Arc<Recovery>>,
    /// The epoch that the file holds.
    pub written_epoch: Option<EpochId>,
    pub notes_version: u64,
    pub due: Option<Instant>,
    /// Whether the last write failed. The user is told only of the first failure in a row.
    pub has_failed: bool,
}

impl Autosave {
    /// Removes the recovery file, because the work has been saved or discarded.
    pub(crate) fn discard(&mut self) {
        std::mem::take(self).file.inspect(|file| file.discard());
    }

    /// Returns the time at which to write the file. The first call after a change sets that time.
    pub(crate) fn schedule(&mut self, now: Instant, live_cells: u64) -> Instant {
        *self.due.get_or_insert(now + DELAY + Duration::from_secs(live_cells / LIVE_CELLS_A_SECOND_OF_DELAY))
    }
}
