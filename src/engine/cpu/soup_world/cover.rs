//! Chooses a small set of squares that covers every cell that recent changes can reach in eight generations.

use super::board::{Corner, MIDDLE, RIM};
use crate::geometry::Area;

#[inline(always)]
fn squares_along(cells: i64) -> i64 {
    ((cells + MIDDLE - 1) as u32 / MIDDLE as u32).into()
}

#[inline(always)]
fn cost(area: Area) -> i64 {
    squares_along(area.width()) * squares_along(area.height())
}

/// Adds the corners of squares whose middles cover an area without overlapping, and are centred on it.
#[inline(always)]
pub(super) fn tile(area: Area, corners: &mut Vec<Corner>) {
    let [columns, rows] = [area.width(), area.height()].map(squares_along);
    let left = area.left - (columns * MIDDLE - area.width()) / 2 - RIM;
    let top = area.top - (rows * MIDDLE - area.height()) / 2 - RIM;
    for row in 0..rows {
        for column in 0..columns {
            corners.push((left + column * MIDDLE, top + row * MIDDLE));
        }
    }
}

/// Replaces `corners` with squares that cover the changes, and empties `changes`. Two changes are merged whenever that
/// needs no more squares.
#[inline(always)]
pub(super) fn cover(changes: &mut Vec<Area>, corners: &mut Vec<Corner>) {
    let mut kept = 0;
    for index in 0..changes.len() {
        let mut area = changes[index].grown(RIM);
        while let Some(other) =
            changes[..kept].iter().position(|&other| cost(area.union(other)) <= cost(area) + cost(other))
        {
            area = area.union(changes[other]);
            kept -= 1;
            changes[other] = changes[kept];
        }
        changes[kept] = area;
        kept += 1;
    }
    corners.clear();
    for &area in &changes[..kept] {
        tile(area, corners);
    }
    changes.clear();
}
