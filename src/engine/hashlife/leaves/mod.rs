//! The smallest squares, which are computed rather than looked up.
//!
//! A large leaf saves levels of lookups, but comes in more variants, and each is dear to compute. So a table,
//! whose patterns are mostly finely detailed machines, has smaller leaves than other rules.

mod bit_planes;
mod bytes;

use crate::Rule;
use crate::pattern::Tile;
use fearless_simd::Level;

/// A square. Zero is the empty one of any size.
pub(super) type Id = u32;
/// Set in the id of a leaf.
pub(super) const LEAF: Id = 1 << 31;

pub(super) trait Leaves: Send {
    /// The base-2 logarithm of a leaf's side.
    fn level(&self) -> u32;

    /// The leaf whose top left cell is at `(x, y)` of a tile.
    fn add(&mut self, tile: &Tile, x: usize, y: usize) -> Id;

    /// The other way round, into a blank part of a tile that has all of the rule's planes.
    fn copy(&self, id: Id, tile: &mut Tile, x: usize, y: usize);

    /// The middles of squares of four leaves, up to half a leaf's side in generations on.
    fn advance(&mut self, squares: &[[Id; 4]], generations: usize, is_odd: bool, middles: &mut [Id]);

    fn population(&self, id: Id) -> u32;

    fn bytes(&self) -> u64;

    /// One more than the highest index.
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
