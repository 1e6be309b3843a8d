//! Detects when a whole bounded grid repeats, by Brent's algorithm, so that whole periods can be skipped.

use crate::engine::bitmap::Bitmap;
use crate::geometry::Area;
use crate::rule::Period;

#[derive(Default)]
pub(super) struct RepeatDetector {
    /// The cells of `age` generations ago. They are replaced when `age` exceeds `max_age`.
    earlier: Vec<u32>,
    age: u64,
    max_age: u64,
    period: Option<u64>,
}

impl RepeatDetector {
    /// Returns a multiple of the true period, if the grid has repeated.
    pub(super) fn period(&self) -> Option<u64> {
        self.period
    }

    /// Compares the cells after a pass of `generations`. A repeat counts only if the rule is in the same phase again.
    pub(super) fn observe(&mut self, cells: &Bitmap, inside: Area, generations: u64, rule_period: Period) {
        if self.period.is_some() {
            return;
        }
        self.age += generations;
        let is_in_phase = rule_period.repeats_after(self.age);
        if is_in_phase && words(cells, inside).eq(self.earlier.iter().copied()) {
            self.period = Some(self.age);
        } else if self.age > self.max_age {
            self.earlier = words(cells, inside).collect();
            self.max_age = 2 * self.age;
            self.age = 0;
        }
    }
}

fn words(cells: &Bitmap, inside: Area) -> impl Iterator<Item = u32> {
    let count = inside.blocks(32, 1).width() as usize;
    let rows = (0..cells.planes.len()).flat_map(move |plane| (0..inside.bottom).map(move |y| (plane, y)));
    rows.flat_map(move |(plane, y)| {
        let row = (0..).step_by(32).zip(cells.row(plane, 0, y, count));
        row.map(move |(x, word)| word & inside.column_mask(x) as u32)
    })
}
