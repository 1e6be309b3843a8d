//! Stores each distinct square of cells once.
//!
//! Any number of threads can read a [`Store`] and add to it. Each needs its own [`Scratch`], which holds the unused
//! indices that it has reserved. Before a thread adds anything, it makes sure that it has reserved room for its
//! [`NewEntries`].

use super::arena::{Arena, Item, Reserve, baseline_simd, hash_words};
use super::leaves::{self, Id, LEAF, LeafFormat, LeafScratch, LeafStep};
use super::parallel::Threads;
use super::short_results::ShortResults;
use crate::Rule;
use fearless_simd::{Level, Simd, dispatch};
use std::sync::atomic::{AtomicU32, Ordering};

/// The result of a node whose future has not been computed.
pub(super) const UNKNOWN: Id = Id::MAX;
/// While a worker computes a node's future, the node's result is this plus the worker's number.
pub(super) const FIRST_CLAIM: Id = UNKNOWN - MAX_WORKERS as Id;
pub(super) const MAX_WORKERS: usize = 1024;
pub(super) const LANE_SET_WORDS: usize = 16;
/// The maximum number of nodes that are looked up together.
const MAX_JOINS: usize = 256;

#[derive(Default)]
pub(super) struct Node {
    children: [Id; 4],
    /// The middle half of the node, after as many generations as a quarter of its side.
    result: AtomicU32,
}

impl Item for Node {
    #[inline(always)]
    fn hash(value: &[Self]) -> u64 {
        hash_children(value[0].children)
    }

    #[inline(always)]
    fn is_blank(value: &[Self]) -> bool {
        value[0].children == [0; 4]
    }
}

#[inline(always)]
fn hash_children(children: [Id; 4]) -> u64 {
    hash_words(&bytemuck::cast::<_, [u64; 2]>(children))
}

/// What StreamLife knows about a node. Both numbers are 0 until it has worked them out.
#[derive(Default)]
pub(super) struct Motion {
    pub directions: AtomicU32,
    /// An index into the store's lane sets.
    pub lane_set: AtomicU32,
}

/// The most nodes, leaves and lane sets that a piece of work can add.
#[derive(Clone, Copy)]
pub(super) struct NewEntries {
    pub nodes: usize,
    pub leaves: usize,
    pub lane_sets: usize,
}

impl NewEntries {
    pub(super) fn for_nodes(nodes: usize) -> Self {
        Self { nodes, leaves: 0, lane_sets: 0 }
    }

    pub(super) fn for_leaves(leaves: usize) -> Self {
        Self { nodes: 0, leaves, lane_sets: 0 }
    }

    pub(super) fn for_lane_sets(lane_sets: usize) -> Self {
        Self { nodes: 0, leaves: 0, lane_sets }
    }
}

/// One thread's unused indices and working memory. It is aligned so that two threads never write to one cache line.
#[repr(align(128))]
pub(super) struct Scratch {
    reserve: Reserve,
    pub leaves: LeafScratch,
    lane_set_reserve: Reserve,
    hashes: [u64; MAX_JOINS],
    places: [u8; MAX_JOINS],
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            reserve: Reserve::default(),
            leaves: LeafScratch::default(),
            lane_set_reserve: Reserve::default(),
            hashes: [0; MAX_JOINS],
            places: [0; MAX_JOINS],
        }
    }
}

pub(super) struct Store {
    pub nodes: Arena<Node>,
    pub leaves: Arena<u64>,
    pub leaf_format: Box<dyn LeafFormat>,
    /// The level of a node whose children are leaves.
    pub base_level: u32,
    pub planes: usize,
    pub short_results: ShortResults,
    /// What StreamLife knows about each node, by its index. Plain HashLife has no such list.
    pub motions: Option<Vec<Motion>>,
    /// The sets of lanes that StreamLife's streams use. They are quick to work out again, so a collection frees them
    /// all.
    pub lane_sets: Arena<u64>,
    /// The threads that rebuild tables and collect garbage.
    pub threads: Threads,
    simd: Level,
}

impl Store {
    /// This limit keeps indices below [`LEAF`], and hash tables addressable with 32 bits.
    pub(super) const MAX_BYTES: u64 = 32 << 30;

    pub(super) fn new(rule: &Rule, simd: Level, max_bytes: u64) -> Self {
        let max_bytes = usize::try_from(max_bytes.min(Self::MAX_BYTES)).unwrap_or(0);
        let leaf_format = leaves::for_rule(rule, simd);
        Self {
            nodes: Arena::new(1, max_bytes),
            leaves: Arena::new(leaf_format.words(), max_bytes),
            base_level: leaf_format.level() + 1,
            leaf_format,
            planes: rule.planes(),
            short_results: ShortResults::default(),
            motions: None,
            lane_sets: Arena::new(LANE_SET_WORDS, max_bytes),
            threads: Threads::ONE,
            simd,
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        let motion_bytes = self.motions.as_deref().map_or(0, size_of_val) as u64;
        self.nodes.bytes() + self.leaves.bytes() + self.lane_sets.bytes() + self.short_results.bytes() + motion_bytes
    }

    /// Says whether more than one thread may add to the store. Only one thread may be using it during this call.
    pub(super) fn set_shared(&self, is_shared: bool) {
        self.nodes.set_shared(is_shared);
        self.leaves.set_shared(is_shared);
        self.lane_sets.set_shared(is_shared);
    }

    #[inline(always)]
    pub(super) fn has_room(&self, scratch: &Scratch, room: NewEntries) -> bool {
        self.nodes.has_reserved(&scratch.reserve, room.nodes)
            && self.leaves.has_reserved(&scratch.leaves.reserve, room.leaves)
            && self.lane_sets.has_reserved(&scratch.lane_set_reserve, room.lane_sets)
    }

    /// Returns false if the store must grow first.
    pub(super) fn try_to_reserve(&self, scratch: &mut Scratch, room: NewEntries) -> bool {
        self.nodes.refill(&mut scratch.reserve, room.nodes)
            && self.leaves.refill(&mut scratch.leaves.reserve, room.leaves)
            && self.lane_sets.refill(&mut scratch.lane_set_reserve, room.lane_sets)
    }

    /// Reserves room without collecting garbage, so every id stays valid.
    pub(super) fn reserve(&mut self, scratch: &mut Scratch, room: NewEntries) {
        while !self.try_to_reserve(scratch, room) {
            self.grow_if_full();
        }
    }

    pub(super) fn grow_if_full(&mut self) {
        self.nodes.grow_if_full(&self.threads);
        self.leaves.grow_if_full(&self.threads);
        self.lane_sets.grow_if_full(&self.threads);
        self.keep_motions(self.motions.is_some());
    }

    /// Frees the list of motions, or makes sure that it has one for every node.
    pub(super) fn keep_motions(&mut self, keeps: bool) {
        self.motions = keeps.then(|| self.motions.take().unwrap_or_default());
        if let Some(motions) = &mut self.motions {
            motions.reserve_exact(self.nodes.capacity() - motions.len());
            motions.resize_with(self.nodes.capacity(), Motion::default);
        }
    }

    #[inline(always)]
    fn node(&self, id: Id) -> &Node {
        &self.nodes.value_of_width(id, 1)[0]
    }

    #[inline(always)]
    pub(super) fn children(&self, id: Id) -> [Id; 4] {
        self.node(id).children
    }

    /// Returns the 4x4 grandchildren of a square, row by row.
    #[inline(always)]
    pub(super) fn grandchildren(&self, id: Id) -> [Id; 16] {
        let [nw, ne, sw, se] = self.children(id);
        let [a, b, c, d] = [self.children(nw), self.children(ne), self.children(sw), self.children(se)];
        [a[0], a[1], b[0], b[1], a[2], a[3], b[2], b[3], c[0], c[1], d[0], d[1], c[2], c[3], d[2], d[3]]
    }

    /// Returns a node's result, a claim or [`UNKNOWN`].
    #[inline(always)]
    pub(super) fn result(&self, id: Id) -> Id {
        self.node(id).result.load(Ordering::Acquire)
    }

    /// Every thread computes the same result for a node, so it does not matter which of them writes last.
    #[inline(always)]
    pub(super) fn set_result(&self, id: Id, result: Id) {
        self.node(id).result.store(result, Ordering::Release);
    }

    pub(super) fn leaf_words(&self, id: Id) -> &[u64] {
        self.leaves.value(id & !LEAF)
    }

    pub(super) fn add_leaf(&self, scratch: &mut Scratch, words: &[u64]) -> Id {
        self.leaves.add(&mut scratch.leaves.reserve, words).map_or(0, |index| LEAF | index)
    }

    pub(super) fn add_lane_set(&self, scratch: &mut Scratch, words: &[u64]) -> u32 {
        self.lane_sets.add(&mut scratch.lane_set_reserve, words).unwrap_or(0)
    }

    /// Computes the middle of each square of four leaves after a short step.
    #[inline(always)]
    pub(super) fn advance_leaves(
        &self,
        scratch: &mut Scratch,
        squares: &[[Id; 4]],
        step: LeafStep,
        middles: &mut [Id],
    ) {
        self.leaf_format.advance(&self.leaves, &mut scratch.leaves, squares, step, middles);
    }

    /// Finds or creates the node for each group of children, and appends its id to `ids`. Looking up many nodes
    /// together overlaps their cache misses, and avoids an unpredictable branch on whether each is new.
    pub(super) fn join_all(&self, scratch: &mut Scratch, groups: &[[Id; 4]], ids: &mut Vec<Id>) {
        let start = ids.len();
        ids.resize(start + groups.len(), 0);
        dispatch!(self.simd, simd => {
            for (groups, ids) in groups.chunks(MAX_JOINS).zip(ids[start..].chunks_mut(MAX_JOINS)) {
                self.join_some(simd, scratch, groups, ids);
            }
        });
    }

    #[inline(always)]
    fn join_some<S: Simd>(&self, simd: S, scratch: &mut Scratch, groups: &[[Id; 4]], ids: &mut [Id]) {
        let Scratch { reserve, hashes, places, .. } = scratch;
        for (hash, &children) in hashes.iter_mut().zip(groups) {
            *hash = hash_children(children);
            self.nodes.prefetch(*hash);
        }
        for (id, &hash) in ids.iter_mut().zip(&*hashes) {
            *id = self.nodes.guess(simd, hash, 1);
        }
        let mut misses = 0;
        for (place, (&id, &children)) in ids.iter().zip(groups).enumerate() {
            places[misses % MAX_JOINS] = place as u8;
            misses += usize::from(self.children(id) != children);
        }
        for &place in &places[..misses] {
            let place = usize::from(place);
            ids[place] = self.join_hashed(simd, reserve, groups[place], hashes[place]);
        }
    }

    /// Finds or creates one node.
    pub(super) fn join(&self, scratch: &mut Scratch, children: [Id; 4]) -> Id {
        let hash = hash_children(children);
        self.join_hashed(baseline_simd(), &mut scratch.reserve, children, hash)
    }

    #[inline(always)]
    fn join_hashed<S: Simd>(&self, simd: S, reserve: &mut Reserve, children: [Id; 4], hash: u64) -> Id {
        if children == [0; 4] {
            return 0;
        }
        let new_node = |_| Node { children, result: AtomicU32::new(UNKNOWN) };
        self.nodes.find_or_add(simd, reserve, (hash, 1), |node| node[0].children == children, new_node)
    }
}

/// Returns the 2x2 block at `(x, y)` from squares that are listed in rows of `SIDE`.
#[inline(always)]
pub(super) fn four<const SIDE: usize>(squares: &[Id], x: usize, y: usize) -> [Id; 4] {
    let first = y * SIDE + x;
    [squares[first], squares[first + 1], squares[first + SIDE], squares[first + SIDE + 1]]
}

/// Returns the four 2x2 blocks within 3x3 squares.
#[inline(always)]
pub(super) fn overlapping(nine: &[Id; 9]) -> [[Id; 4]; 4] {
    [four::<3>(nine, 0, 0), four::<3>(nine, 1, 0), four::<3>(nine, 0, 1), four::<3>(nine, 1, 1)]
}
