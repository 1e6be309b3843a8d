//! Collects cells, in any order, into a pattern.

use super::cells::Pattern;
use super::tile::{TILE_LEVEL, Tile};
use super::tree::{self, Tree};
use crate::geometry::{Point, low_bits};
use hashbrown::HashMap;

/// Builds a [`Pattern`]. Coordinates are relative to the anchor that is passed to [`Self::finish`], and must be within
/// ±2^62.
#[derive(Default)]
pub(crate) struct PatternBuilder {
    tiles: Vec<((i64, i64), Tile)>,
    /// The index in `tiles` of each column and row.
    indices: HashMap<(i64, i64), usize>,
    /// Consecutive cells are usually in the same tile, so remembering its index saves most lookups.
    last_used: usize,
}

impl PatternBuilder {
    pub(crate) fn tile_count(&self) -> u64 {
        self.tiles.len() as u64
    }

    /// The tile in this column and row of tiles.
    #[inline]
    pub(crate) fn tile_mut(&mut self, position: (i64, i64)) -> &mut Tile {
        if self.tiles.get(self.last_used).is_none_or(|(last_used, _)| *last_used != position) {
            self.last_used = *self.indices.entry(position).or_insert_with(|| {
                self.tiles.push((position, Tile::default()));
                self.tiles.len() - 1
            });
        }
        &mut self.tiles[self.last_used].1
    }

    /// Sets one cell, replacing its previous state.
    pub(crate) fn set(&mut self, x: i64, y: i64, state: u8) {
        let tile = self.tile_mut((x >> 6, y >> 6));
        let row = (y & 63) as usize;
        let mask = 1 << (x & 63);
        for plane in &mut tile.planes {
            plane[row] &= !mask;
        }
        tile.add(row, mask, state);
    }

    /// Sets `length` cells from `(x, y)` to the right. They must all be dead so far.
    #[inline]
    pub(crate) fn add_run(&mut self, mut x: i64, y: i64, length: i64, state: u8) {
        let end = x + length;
        while x < end {
            let count = (64 - (x & 63)).min(end - x);
            self.tile_mut((x >> 6, y >> 6)).add((y & 63) as usize, low_bits(count as u32) << (x & 63), state);
            x += count;
        }
    }

    /// Adds rows of 64 cells to one bit plane. The first row starts at `(x, y)`.
    pub(crate) fn add_rows(&mut self, x: i64, y: i64, plane: usize, rows: &[u64]) {
        for side in 0..2 {
            let offset = (x & 63) as u32;
            for (y, row) in (y..).zip(rows) {
                let bits = if side == 0 { row << offset } else { row.unbounded_shr(64 - offset) };
                if bits != 0 {
                    self.tile_mut(((x >> 6) + side, y >> 6)).plane_mut(plane)[(y & 63) as usize] |= bits;
                }
            }
        }
    }

    pub(crate) fn finish(self, anchor: &Point) -> Pattern {
        let left = self.tiles.iter().map(|(position, _)| position.0).min().unwrap_or(0);
        let top = self.tiles.iter().map(|(position, _)| position.1).min().unwrap_or(0);
        let mut tiles: Vec<_> = self.tiles.into_iter().map(|((x, y), tile)| ((x - left, y - top), tile)).collect();
        let furthest = tiles.iter().map(|&((x, y), _)| x.max(y)).max().unwrap_or(0);
        let depth = i64::BITS - furthest.leading_zeros();
        Pattern::from_tree(build_tree(&mut tiles, depth), TILE_LEVEL + depth, anchor.offset(left * 64, top * 64))
    }
}

impl Pattern {
    /// Builds a pattern from `(x, y, state)` cells. If two have the same position, the later one is used.
    pub fn from_cells(cells: impl IntoIterator<Item = (i64, i64, u8)>) -> Self {
        let mut builder = PatternBuilder::default();
        // Callers often pass nested iterators, which `for_each` compiles to nested loops and `for` does not.
        for (x, y, state) in cells {
            builder.set(x, y, state);
        }
        builder.finish(&Point::default())
    }
}

/// Builds the tree that is `depth` levels above its tiles. Building depth first puts the nodes in memory in the order
/// in which they are later visited.
fn build_tree(tiles: &mut [((i64, i64), Tile)], depth: u32) -> Tree {
    let (_, first) = tiles.first_mut()?;
    let Some(child_depth) = depth.checked_sub(1) else { return tree::leaf(std::mem::take(first)) };
    let quadrant_of =
        |&((x, y), _): &((i64, i64), Tile)| ((y >> child_depth & 1) * 2 + (x >> child_depth & 1)) as usize;
    tiles.sort_unstable_by_key(quadrant_of);
    let mut children: [Tree; 4] = Default::default();
    for part in tiles.chunk_by_mut(|a, b| quadrant_of(a) == quadrant_of(b)) {
        let quadrant = quadrant_of(&part[0]);
        children[quadrant] = build_tree(part, child_depth);
    }
    tree::branch(children)
}
