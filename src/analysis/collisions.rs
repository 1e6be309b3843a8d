//! Predicts whether objects that move in straight lines will ever collide.

use crate::geometry::Area;
use hashbrown::HashMap;

/// The motion of a periodic object.
pub(super) struct ObjectPath {
    /// The bounding box of all its phases.
    pub envelope: Area,
    pub displacement: (i64, i64),
    pub period: i64,
}

/// A displacement divided by a period, in lowest terms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Velocity {
    cells: [i128; 2],
    generations: i128,
}

impl Velocity {
    pub(super) fn new((dx, dy): (i64, i64), period: i64) -> Self {
        let divisor = [dx, dy].into_iter().fold(period, num_integer::gcd);
        Self { cells: [dx, dy].map(|cells| (cells / divisor).into()), generations: (period / divisor).into() }
    }

    /// The direction of this velocity as seen from `other`. The vector's length has no meaning.
    fn relative_to(self, other: Self) -> [i128; 2] {
        [0, 1].map(|axis| self.cells[axis] * other.generations - other.cells[axis] * self.generations)
    }
}

/// The interval that a box covers on the axis at right angles to a direction. Two boxes can collide only if their
/// lanes overlap.
fn lane(area: Area, [dx, dy]: [i128; 2]) -> (i128, i128) {
    let across = |(x, y): (i64, i64)| i128::from(x) * dy - i128::from(y) * dx;
    let Area { left, top, right, bottom } = area;
    let corners = [(left, top), (right, top), (left, bottom), (right, bottom)].map(across);
    corners.into_iter().fold((i128::MAX, i128::MIN), |(low, high), at| (low.min(at), high.max(at)))
}

/// Given two boxes in the same lane, returns whether the moving one has not yet passed the other.
fn is_approaching(moving: Area, other: Area, [dx, dy]: [i128; 2]) -> bool {
    let is_past_x = dx > 0 && moving.left > other.right || dx < 0 && moving.right < other.left;
    let is_past_y = dy > 0 && moving.top > other.bottom || dy < 0 && moving.bottom < other.top;
    !is_past_x && !is_past_y
}

/// Returns whether any moving box will hit one of the others. It sweeps across the lanes, so that it compares only the
/// boxes whose lanes overlap.
fn any_collide(moving: &[Area], others: &[Area], direction: [i128; 2]) -> bool {
    let sides = [moving, others].into_iter().enumerate();
    let mut boxes: Vec<_> =
        sides.flat_map(|(side, areas)| areas.iter().map(move |&area| (lane(area, direction), side, area))).collect();
    boxes.sort_unstable_by_key(|(lane, ..)| *lane);
    let mut open: [Vec<(i128, Area)>; 2] = Default::default();
    for ((low, high), side, area) in boxes {
        open[1 - side].retain(|(end, _)| *end >= low);
        let collides = |&(_, other): &(i128, Area)| match side {
            0 => is_approaching(area, other, direction),
            _ => is_approaching(other, area, direction),
        };
        if open[1 - side].iter().any(collides) {
            return true;
        }
        open[side].push((high, area));
    }
    false
}

/// Returns whether any two objects may interact. Objects with the same velocity keep their distance, so they are
/// assumed never to meet.
pub(super) fn any_meet(trajectories: impl IntoIterator<Item = ObjectPath>, reach: i64) -> bool {
    let mut by_velocity: HashMap<Velocity, Vec<Area>> = HashMap::new();
    for ObjectPath { envelope, displacement, period } in trajectories {
        let margin = reach + displacement.0.abs().max(displacement.1.abs());
        by_velocity.entry(Velocity::new(displacement, period)).or_default().push(envelope.grown(margin));
    }
    let by_velocity: Vec<_> = by_velocity.into_iter().collect();
    by_velocity.iter().enumerate().any(|(index, (velocity, areas))| {
        by_velocity[..index].iter().any(|(other, others)| any_collide(areas, others, velocity.relative_to(*other)))
    })
}
