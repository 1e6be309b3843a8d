//! Whether two things that move in straight lines could come close enough to disturb each other.

use crate::geometry::Area;

#[derive(Clone, Copy)]
pub(super) struct Course {
    /// All that it covers in its first `window` generations.
    pub envelope: Area,
    pub displacement: (i64, i64),
    pub window: u64,
    /// The generation at which it starts.
    pub since: u64,
}

impl Course {
    pub(super) fn moves(&self) -> bool {
        self.displacement != (0, 0)
    }

    /// Along one axis: its speed, and the cells that it can change at generation 0, were it there by then.
    fn along(&self, first: i64, end: i64, cells: i64) -> (f64, f64, f64) {
        let (speed, margin) = (cells as f64 / self.window as f64, 1 + cells.abs());
        let back = speed * self.since as f64;
        (speed, (first - margin) as f64 - back, (end + margin) as f64 - back)
    }

    fn axes(&self) -> [(f64, f64, f64); 2] {
        let (area, (dx, dy)) = (self.envelope, self.displacement);
        [self.along(area.left, area.right, dx), self.along(area.top, area.bottom, dy)]
    }

    /// It errs towards yes.
    pub(super) fn may_meet(&self, other: &Self) -> bool {
        let (mut from, mut to) = (self.since.max(other.since) as f64, f64::INFINITY);
        for ((speed, low, high), (other_speed, other_low, other_high)) in self.axes().into_iter().zip(other.axes()) {
            let (closing, gaps) = (speed - other_speed, [other_low - high, other_high - low]);
            if closing == 0.0 {
                to = if gaps[0] <= 0.0 && gaps[1] >= 0.0 { to } else { -1.0 };
            } else {
                let times = gaps.map(|gap| gap / closing);
                (from, to) = (from.max(times[0].min(times[1])), to.min(times[0].max(times[1])));
            }
        }
        from <= to
    }
}
