//! The deadline, the speed and the progress handle of a run.

use super::pacing::{FRAME, Speed};
use crate::Progress;
use std::time::Instant;

/// Says when a run stops early, and who is waiting for it.
#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    pub progress: &'a Progress,
    /// The deadline is checked between steps, so it never interrupts one.
    pub deadline: Option<Instant>,
    /// Whether someone is watching, so that short steps matter more than throughput.
    pub is_watched: bool,
    /// The generations per second that the user chose, unless the speed is unlimited.
    pub wanted_speed: Option<f64>,
    /// Whether the run is a whole job, and so reports to `progress` how far it has got.
    pub reports_progress: bool,
}

impl<'a> Limits<'a> {
    /// Returns the limits for a run within a longer job, which reports its progress itself.
    pub(crate) fn part_of(progress: &'a Progress) -> Self {
        Self { progress, deadline: None, is_watched: false, wanted_speed: None, reports_progress: false }
    }

    pub(crate) fn reporting(progress: &'a Progress) -> Self {
        Self { reports_progress: true, ..Self::part_of(progress) }
    }

    /// Returns the limits for one frame of a run that someone is watching.
    pub(crate) fn watched(progress: &'a Progress, speed: Speed) -> Self {
        Self {
            deadline: Some(Instant::now() + FRAME),
            is_watched: true,
            wanted_speed: speed.pace(),
            ..Self::part_of(progress)
        }
    }
}
