//! The smallest squares of the quadtree. Their futures are computed directly, without recursion.
//!
//! [`Leaves`] is the interface to their storage, and [`for_rule`] picks one of its two implementations. A large leaf
//! saves levels of lookups, but there are more distinct large leaves, and each is expensive to compute. Patterns under
//! a rule table are mostly finely detailed constructions, so they get the 4x4 leaves of [`bytes`]. Other rules get the
//! 16x16 leaves of [`bit_planes`].

mod bit_planes;
mod bytes;

use crate::Rule;
use crate::pattern::Tile;
use fearless_simd::Level;

/// Identifies a square. Zero is the empty square of any size.
pub(super) type Id = u32;
/// This bit is set in the id of every leaf.
pub(super) const LEAF: Id = 1 << 31;

pub(super) trait Leaves: Send {
    /// Returns the base-2 logarithm of a leaf's side.
    fn level(&self) -> u32;

    /// Stores the leaf whose top-left cell is at `(x, y)` in a tile, and returns its id.
    fn add(&mut self, tile: &Tile, x: usize, y: usize) -> Id;

    /// Copies a leaf to `(x, y)` in a tile. That part of the tile must be empty, and the tile must have all of the
    /// rule's planes.
    fn copy(&self, id: Id, tile: &mut Tile, x: usize, y: usize);

    /// Computes the middle of each square of four leaves after `generations`, which is at most half a leaf's side.
    fn advance(&mut self, squares: &[[Id; 4]], generations: usize, is_odd: bool, middles: &mut [Id]);

    fn population(&self, id: Id) -> u32;

    fn bytes(&self) -> u64;

    /// Returns one more than the highest index.
    fn end(&self) -> usize;

    /// Frees every leaf whose index is not marked.
    fn sweep(&mut self, marked: &[bool]);
}

pub(super) fn for_rule(rule: &Rule, simd: Level, max_bytes: usize) -> Box<dyn Leaves> {
    match rule.diagram() {
        Some(_) => Box::new(bytes::ByteLeaves::new(rule, max_bytes)),
        None => Box::new(bit_planes::BitPlaneLeaves::new(rule, simd, max_bytes)),
    }
}
