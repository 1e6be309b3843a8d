//! Small operations on lists of cells.

use super::error::{ConstructionError, Result};
use crate::analysis::objects::extent;
use crate::geometry::Area;
use crate::pattern::Cell;
use crate::{Pattern, Point};
use hashbrown::HashMap;

/// A position or a displacement in cells.
pub(super) type Offset = (i64, i64);

/// The state of each live cell.
pub(super) type CellMap = HashMap<Offset, u8>;

/// The largest pattern that some job takes.
pub(super) struct SizeLimit {
    /// How a message refers to the pattern.
    pub what: &'static str,
    pub max_cells: u64,
    pub max_side: i64,
}

impl SizeLimit {
    /// The side up to which sums and products of a few coordinates fit in machine integers.
    pub(super) const WIDEST: i64 = 1 << 40;

    /// Checks the pattern's size, and returns the corner of its bounding box.
    pub(super) fn anchor_of(&self, pattern: &Pattern) -> Result<Point> {
        let Self { what, max_cells, max_side } = *self;
        let Some(bounds) = pattern.bounds() else { return Ok(Point::default()) };
        if pattern.population() > max_cells.into() {
            return Err(ConstructionError::TooManyCells { what, max_cells });
        }
        if bounds.longest_side() > max_side.into() {
            return Err(ConstructionError::TooWide { what, max_side });
        }
        Ok(bounds.min)
    }
}

pub(super) fn cell_map(cells: &[Cell]) -> CellMap {
    cells.iter().map(|&(x, y, state)| ((x, y), state)).collect()
}

pub(super) fn shifted(cells: &[Cell], (dx, dy): Offset) -> Vec<Cell> {
    cells.iter().map(|&(x, y, state)| (x + dx, y + dy, state)).collect()
}

pub(super) fn pattern_at(cells: &[Cell], anchor: &Point) -> Pattern {
    Pattern::from_cells(cells.iter().copied()).translated(anchor)
}

/// Returns the positions that are at most `distance` columns and rows from one position, which is among them.
pub(super) fn around((x, y): Offset, distance: i64) -> impl Iterator<Item = Offset> {
    Area::sized(x, y, 1, 1).grown(distance).points()
}

/// Returns the cells row by row with their bounding box at the origin, and the corner that the box had.
pub(super) fn normalised(cells: &[Cell]) -> (Vec<Cell>, Offset) {
    if cells.is_empty() {
        return Default::default();
    }
    let area = extent(cells);
    let mut shape = shifted(cells, (-area.left, -area.top));
    shape.sort_unstable_by_key(|&(x, y, _)| (y, x));
    (shape, (area.left, area.top))
}

/// Removes the cells that can be reached from `start` in steps of at most `gap` cells, and returns them. It stops early
/// once it has more than `max_cells`.
pub(super) fn take_cluster(rest: &mut CellMap, start: Offset, gap: i64, max_cells: usize) -> Vec<Cell> {
    let mut cluster: Vec<Cell> = rest.remove(&start).map(|state| (start.0, start.1, state)).into_iter().collect();
    let mut visited = 0;
    while cluster.len() <= max_cells
        && let Some(&(x, y, _)) = cluster.get(visited)
    {
        cluster.extend(around((x, y), gap).filter_map(|(x, y)| Some((x, y, rest.remove(&(x, y))?))));
        visited += 1;
    }
    cluster
}

/// Groups the cells that are connected by steps of at most `gap` cells.
pub(super) fn clusters(cells: &[Cell], gap: i64) -> Vec<Vec<Cell>> {
    let mut rest = cell_map(cells);
    let taken = cells.iter().map(|&(x, y, _)| take_cluster(&mut rest, (x, y), gap, usize::MAX));
    taken.filter(|cluster| !cluster.is_empty()).collect()
}
