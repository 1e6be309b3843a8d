//! The trait that both kinds of leaf implement, and the ids of squares.

use crate::engine::hashlife::arena::{Arena, Reserve};
use crate::engine::kernel::{self, Line};
use crate::pattern::Tile;

/// Identifies a square. Zero is the empty square of any size.
pub(in crate::engine::hashlife) type Id = u32;
/// This bit is set in the id of every leaf.
pub(in crate::engine::hashlife) const LEAF: Id = 1 << 31;

/// One thread's unused leaf indices and working memory.
#[derive(Default)]
pub(in crate::engine::hashlife) struct LeafScratch {
    pub reserve: Reserve,
    /// The words of the leaves that are being computed.
    pub words: Vec<u64>,
    pub(super) square: Vec<Line>,
    pub(super) kernel: kernel::Scratch,
}

/// Says how a leaf's cells are stored in the words of an arena, and computes their future. A method that returns new
/// leaves needs an index in the scratch's reserve for each of them.
pub(in crate::engine::hashlife) trait LeafFormat: Send + Sync {
    /// Returns the base-2 logarithm of a leaf's side.
    fn level(&self) -> u32;

    /// Returns the number of words in a leaf.
    fn words(&self) -> usize;

    /// Stores the leaf whose top-left cell is at `(x, y)` in a tile, and returns its id.
    fn add(&self, arena: &Arena<u64>, scratch: &mut LeafScratch, tile: &Tile, x: usize, y: usize) -> Id;

    /// Copies a leaf's words to `(x, y)` in a tile. That part of the tile must be empty, and the tile must have all of
    /// the rule's planes.
    fn copy(&self, words: &[u64], tile: &mut Tile, x: usize, y: usize);

    /// Computes the middle of each square of four leaves after a short step.
    fn advance(
        &self,
        arena: &Arena<u64>,
        scratch: &mut LeafScratch,
        squares: &[[Id; 4]],
        step: LeafStep,
        middles: &mut [Id],
    );

    fn population(&self, words: &[u64]) -> u32;
}

#[derive(Clone, Copy)]
pub(in crate::engine::hashlife) struct LeafStep {
    /// This is at most half a leaf's side. With 0, the middle is only cut out.
    pub generations: usize,
    /// The phase in time of the first of those generations.
    pub phase: usize,
}
