//! Divides the rows of a texture into dispatches that are short, but still large enough to keep the GPU busy.

use std::ops::Range;

/// With fewer workgroups than this, a large GPU is partly idle.
pub(super) const WORKGROUPS_TO_FILL_GPU: f64 = 512.0;
/// This is well below the limit of 65,535 workgroups in a dispatch, even with the spare tiles of a shuffled kernel.
const MAX_WORKGROUPS: f64 = 16_000.0;

/// Filling the GPU may take this many budgets, or about 0.1 s. Windows resets a GPU whose dispatch takes about 2 s.
const MAX_BUDGETS_TO_FILL_GPU: u64 = 25;

/// A group of rows that cannot be split between dispatches.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub rows: i64,
    pub workgroups: f64,
    pub work: i64,
}

impl Band {
    /// Describes a band for a shader that has 64 invocations in a workgroup.
    pub(super) fn of(rows: i64, invocations: i64, work: i64) -> Self {
        Self { rows, workgroups: invocations as f64 / 64.0, work }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Slicer {
    /// The amount of work that one dispatch should not exceed.
    pub budget: u64,
    /// Whether a dispatch should reach [`WORKGROUPS_TO_FILL_GPU`] even if it then takes several budgets.
    pub fills_gpu: bool,
}

impl Slicer {
    /// Returns the first row and the end row of each slice. The slices are as equal as whole bands allow.
    pub(super) fn slices(self, rows: Range<i64>, band: Band) -> impl Iterator<Item = (i64, i64)> {
        let bands = ((rows.end - rows.start) as u64).div_ceil(band.rows as u64);
        let bands_within_budget = (self.budget / band.work.max(1) as u64).max(1);
        let bands_to_fill_gpu = (WORKGROUPS_TO_FILL_GPU / band.workgroups).ceil() as u64;
        let bands_within_limit = ((MAX_WORKGROUPS / band.workgroups) as u64).max(1);
        let mut count = bands.div_ceil(bands_within_budget);
        if self.fills_gpu {
            let bands_within_time = (self.budget * MAX_BUDGETS_TO_FILL_GPU / band.work.max(1) as u64).max(1);
            count = count.min(bands / bands_to_fill_gpu).max(bands.div_ceil(bands_within_time));
        }
        let count = count.max(bands.div_ceil(bands_within_limit));
        let edge = move |slice: u64| rows.end.min(rows.start + (bands * slice / count) as i64 * band.rows);
        (0..count).map(move |slice| (edge(slice), edge(slice + 1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filling_the_gpu_never_makes_a_dispatch_very_long() {
        let longest = |work| {
            let slices =
                Slicer { budget: 1000, fills_gpu: true }.slices(0..2048, Band { rows: 1, workgroups: 1.0, work });
            slices.map(|(first, end)| end - first).max().unwrap()
        };
        assert_eq!([10, 1000, 25_000, 1_000_000].map(longest), [512, 25, 1, 1]);
    }
}
