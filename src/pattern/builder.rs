//! Collects cells, in any order, into a pattern.

use super::Pattern;
use super::tile::{TILE_LEVEL, Tile};
use super::tree::{self, Tree};
use crate::geometry::{Point, low_bits};
use hashbrown::HashMap;

/// Coordinates are relative to the anchor given at the end, and within ±2^62.
#[derive(Default)]
pub(crate) struct PatternBuilder {
    tiles: Vec<((i64, i64), Tile)>,
    places: HashMap<(i64, i64), usize>,
    latest: usize,
}

impl PatternBuilder {
    pub(crate) fn tile_count(&self) -> u64 {
        self.tiles.len() as u64
    }

    /// The tile in this column and row of tiles.
    #[inline]
    pub(crate) fn tile_mut(&mut self, place: (i64, i64)) -> &mut Tile {
        if self.tiles.get(self.latest).is_none_or(|(latest, _)| *latest != place) {
            self.latest = *self.places.entry(place).or_insert_with(|| {
                self.tiles.push((place, Tile::default()));
                self.tiles.len() - 1
            });
        }
        &mut self.tiles[self.latest].1
    }

    /// Sets one cell, whatever it held.
    pub(crate) fn set(&mut self, x: i64, y: i64, state: u8) {
        let (tile, row, mask) = (self.tile_mut((x >> 6, y >> 6)), (y & 63) as usize, 1 << (x & 63));
        tile.planes.iter_mut().for_each(|plane| plane[row] &= !mask);
        tile.add(row, mask, state);
    }

    /// Fills dead cells from `(x, y)` rightward.
    #[inline]
    pub(crate) fn add_run(&mut self, mut x: i64, y: i64, length: i64, state: u8) {
        let end = x + length;
        while x < end {
            let count = (64 - (x & 63)).min(end - x);
            self.tile_mut((x >> 6, y >> 6)).add((y & 63) as usize, low_bits(count as u32) << (x & 63), state);
            x += count;
        }
    }

    /// Adds one plane of some rows of 64 cells, the first of them at `(x, y)`.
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
        let left = self.tiles.iter().map(|(place, _)| place.0).min().unwrap_or(0);
        let top = self.tiles.iter().map(|(place, _)| place.1).min().unwrap_or(0);
        let mut squares: Vec<((i64, i64), Tree)> =
            self.tiles.into_iter().map(|((x, y), tile)| ((x - left, y - top), tree::leaf(tile))).collect();
        let mut level = TILE_LEVEL;
        while squares.len() > 1 {
            let mut parents: HashMap<(i64, i64), [Tree; 4]> = HashMap::new();
            for ((x, y), square) in squares {
                parents.entry((x / 2, y / 2)).or_default()[(y % 2 * 2 + x % 2) as usize] = square;
            }
            squares = parents.into_iter().map(|(place, children)| (place, tree::branch(children))).collect();
            level += 1;
        }
        Pattern::from_tree(squares.pop().and_then(|(_, root)| root), level, anchor.offset(left * 64, top * 64))
    }
}
