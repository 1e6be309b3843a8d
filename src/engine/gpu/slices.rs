//! Divides the rows of a texture among dispatches that are short, and yet fill the card.

use std::ops::Range;

/// With fewer workgroups than this, a large card stands partly idle.
pub(super) const WORKGROUPS_TO_FILL_GPU: f64 = 512.0;
/// Well within the 65,535 that a dispatch may have, even with the spare tiles of a shuffled kernel.
const MAX_WORKGROUPS: f64 = 16_000.0;

/// Rows that cannot be divided.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub rows: i64,
    pub workgroups: f64,
    pub work: i64,
}

impl Band {
    /// For a shader with workgroups of 64.
    pub(super) fn of(rows: i64, invocations: i64, work: i64) -> Self {
        Self { rows, workgroups: invocations as f64 / 64.0, work }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Slicer {
    /// The work that a dispatch should stay within.
    pub budget: u64,
    /// Whether [`WORKGROUPS_TO_FILL_GPU`] matter more than the budget.
    pub fills_gpu: bool,
}

impl Slicer {
    /// The first and the end row of slices that are as equal as whole bands allow.
    pub(super) fn slices(self, rows: Range<i64>, band: Band) -> impl Iterator<Item = (i64, i64)> {
        let bands = ((rows.end - rows.start) as u64).div_ceil(band.rows as u64);
        let mut count = bands.div_ceil((self.budget / band.work.max(1) as u64).max(1));
        if self.fills_gpu {
            count = count.min(bands / (WORKGROUPS_TO_FILL_GPU / band.workgroups).ceil() as u64);
        }
        let count = count.max(bands.div_ceil(((MAX_WORKGROUPS / band.workgroups) as u64).max(1)));
        let edge = move |slice: u64| rows.end.min(rows.start + (bands * slice / count) as i64 * band.rows);
        (0..count).map(move |slice| (edge(slice), edge(slice + 1)))
    }
}
