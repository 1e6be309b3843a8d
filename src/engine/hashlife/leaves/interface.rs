//! The trait that both kinds of leaf implement, and the ids of squares.

use crate::pattern::Tile;

/// Identifies a square. Zero is the empty square of any size.
pub(in crate::engine::hashlife) type Id = u32;
/// This bit is set in the id of every leaf.
pub(in crate::engine::hashlife) const LEAF: Id = 1 << 31;

pub(in crate::engine::hashlife) trait Leaves: Send {
    /// Returns the base-2 logarithm of a leaf's side.
    fn level(&self) -> u32;

    /// Stores the leaf whose top-left cell is at `(x, y)` in a tile, and returns its id.
    fn add(&mut self, tile: &Tile, x: usize, y: usize) -> Id;

    /// Copies a leaf to `(x, y)` in a tile. That part of the tile must be empty, and the tile must have all of the
    /// rule's planes.
    fn copy(&self, id: Id, tile: &mut Tile, x: usize, y: usize);

    /// Computes the middle of each square of four leaves after `generations`, which is at most half a leaf's side.
    /// The first of those generations has `phase`.
    fn advance(&mut self, squares: &[[Id; 4]], generations: usize, phase: usize, middles: &mut [Id]);

    fn population(&self, id: Id) -> u32;

    fn bytes(&self) -> u64;

    /// Returns one more than the highest index.
    fn end(&self) -> usize;

    /// Frees every leaf whose index is not marked.
    fn sweep(&mut self, marked: &[bool]);
}
