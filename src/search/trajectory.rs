//! Predicts whether two objects that move in straight lines could come close enough to disturb each other.

use crate::geometry::Area;

#[derive(Clone, Copy)]
pub(super) struct Trajectory {
    /// The area that the object covers in its first `window` generations.
    pub envelope: Area,
    /// How far the object moves in `window` generations.
    pub displacement: (i64, i64),
    pub window: u64,
    /// The generation at which the trajectory starts.
    pub since: u64,
}

/// A trajectory along one axis.
struct Motion {
    /// Cells per generation.
    speed: f64,
    /// The interval of cells that the object can affect, extrapolated back to generation 0.
    low: f64,
    high: f64,
}

impl Trajectory {
    pub(super) fn moves(&self) -> bool {
        self.displacement != (0, 0)
    }

    fn motion(&self, first: i64, end: i64, displacement: i64) -> Motion {
        let speed = displacement as f64 / self.window as f64;
        let margin = 1 + displacement.abs();
        let travelled = speed * self.since as f64;
        Motion { speed, low: (first - margin) as f64 - travelled, high: (end + margin) as f64 - travelled }
    }

    fn motions(&self) -> [Motion; 2] {
        let area = self.envelope;
        let (dx, dy) = self.displacement;
        [self.motion(area.left, area.right, dx), self.motion(area.top, area.bottom, dy)]
    }

    /// Whether there is a generation at which the two overlap on both axes. In case of doubt it returns `true`.
    pub(super) fn may_meet(&self, other: &Self) -> bool {
        let mut earliest = self.since.max(other.since) as f64;
        let mut latest = f64::INFINITY;
        for (own, other) in self.motions().into_iter().zip(other.motions()) {
            let closing_speed = own.speed - other.speed;
            let gaps = [other.low - own.high, other.high - own.low];
            if closing_speed != 0.0 {
                let times = gaps.map(|gap| gap / closing_speed);
                earliest = earliest.max(times[0].min(times[1]));
                latest = latest.min(times[0].max(times[1]));
            } else if gaps[0] > 0.0 || gaps[1] < 0.0 {
                return false;
            }
        }
        earliest <= latest
    }
}
