//! Stores each distinct square of cells once, and frees those that are no longer needed.

use super::arena::{Arena, Lookup, hash_words};
use super::leaves::{self, Id, LEAF, Leaves};
use crate::Rule;
use crate::geometry::low_bits;
use crate::pattern::Tile;
use crate::pattern::tile::TILE_LEVEL;
use fearless_simd::{Level, Simd, dispatch};
use hashbrown::HashMap;

/// The result of a node whose future has not been computed.
pub(super) const UNKNOWN: Id = Id::MAX;
/// The result of a node whose future has not been computed, but which is already in a batch.
pub(super) const PENDING: Id = UNKNOWN - 1;
/// The maximum number of nodes that are looked up together.
const MAX_JOINS: usize = 256;

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub children: [Id; 4],
    /// The middle half of the node, after as many generations as a quarter of its side.
    pub result: Id,
}

#[inline(always)]
fn hash_children(children: [Id; 4]) -> u64 {
    hash_words(0, &bytemuck::cast::<_, [u64; 2]>(children))
}

/// A step that is shorter than the one whose result a node holds itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ShortStep {
    /// The step has `2^length` generations.
    pub length: u16,
    /// The phase in time at which it starts.
    pub phase: u16,
}

pub(super) struct Store {
    pub nodes: Arena<Node>,
    pub leaves: Box<dyn Leaves>,
    /// The level of a node whose children are leaves.
    pub base_level: u32,
    planes: usize,
    simd: Level,
    hashes: [u64; MAX_JOINS],
    missed: [u8; MAX_JOINS],
    /// The results of steps that are shorter than a node's own. The key is the node and the base-2 logarithm of the
    /// step.
    pub short_results: HashMap<(Id, ShortStep), Id>,
}

impl Store {
    /// This limit keeps indices below [`LEAF`], and hash tables addressable with 32 bits.
    pub(super) const MAX_BYTES: u64 = 32 << 30;

    pub(super) fn new(rule: &Rule, simd: Level, max_bytes: u64) -> Self {
        let max_bytes = usize::try_from(max_bytes).unwrap_or(0);
        let nodes = Arena::new(1, max_bytes, |node: &[Node]| hash_children(node[0].children));
        let leaves = leaves::for_rule(rule, simd, max_bytes);
        Self {
            nodes,
            base_level: leaves.level() + 1,
            leaves,
            planes: rule.planes(),
            simd,
            hashes: [0; MAX_JOINS],
            missed: [0; MAX_JOINS],
            short_results: HashMap::new(),
        }
    }

    pub(super) fn planes(&self) -> usize {
        self.planes
    }

    pub(super) fn bytes(&self) -> u64 {
        self.nodes.bytes() + self.leaves.bytes() + self.short_results.allocation_size() as u64
    }

    #[inline(always)]
    pub(super) fn children(&self, id: Id) -> [Id; 4] {
        self.nodes[id].children
    }

    /// Finds or creates the node for each group of children, and appends its id to `ids`. Looking up many nodes
    /// together overlaps their cache misses, and avoids an unpredictable branch on whether each is new.
    pub(super) fn join_all(&mut self, groups: &[[Id; 4]], ids: &mut Vec<Id>) {
        let start = ids.len();
        ids.resize(start + groups.len(), 0);
        dispatch!(self.simd, simd => {
            for (groups, ids) in groups.chunks(MAX_JOINS).zip(ids[start..].chunks_mut(MAX_JOINS)) {
                self.join_some(simd, groups, ids);
            }
        });
    }

    #[inline(always)]
    fn join_some<S: Simd>(&mut self, simd: S, groups: &[[Id; 4]], ids: &mut [Id]) {
        for (hash, &children) in self.hashes.iter_mut().zip(groups) {
            *hash = hash_children(children);
            self.nodes.prefetch(*hash);
        }
        for (id, &hash) in ids.iter_mut().zip(&self.hashes) {
            *id = self.nodes.guess(simd, hash);
        }
        let mut misses = 0;
        for (place, (&id, &children)) in ids.iter().zip(groups).enumerate() {
            self.missed[misses % MAX_JOINS] = place as u8;
            misses += usize::from(self.children(id) != children);
        }
        for miss in 0..misses {
            let place = usize::from(self.missed[miss]);
            ids[place] = self.join_hashed(simd, groups[place], self.hashes[place]);
        }
    }

    pub(super) fn join(&mut self, children: [Id; 4]) -> Id {
        dispatch!(Level::baseline(), simd => self.join_hashed(simd, children, hash_children(children)))
    }

    #[inline(always)]
    fn join_hashed<S: Simd>(&mut self, simd: S, children: [Id; 4], hash: u64) -> Id {
        if children == [0; 4] {
            return 0;
        }
        match self.nodes.find(simd, hash, |id| self.children(id) == children) {
            Lookup::Found(id) => id,
            Lookup::Vacant(position) => self.nodes.insert(position, hash, &[Node { children, result: UNKNOWN }]),
        }
    }

    /// Returns the cells of a node that has the size of a tile.
    pub(super) fn tile(&self, id: Id) -> Tile {
        let mut tile = Tile::from_fn(self.planes, |_, _| 0);
        self.copy(id, TILE_LEVEL, &mut tile, (0, 0));
        tile
    }

    fn copy(&self, id: Id, level: u32, tile: &mut Tile, corner: (usize, usize)) {
        if id & LEAF != 0 {
            self.leaves.copy(id, tile, corner.0, corner.1);
        } else if id != 0 {
            for (child, corner) in self.children(id).into_iter().zip(quadrants(corner, level)) {
                self.copy(child, level - 1, tile, corner);
            }
        }
    }

    /// Returns the population of a node that is no larger than a tile.
    pub(super) fn population(&self, id: Id) -> u32 {
        match id {
            0 => 0,
            LEAF.. => self.leaves.population(id),
            _ => self.children(id).into_iter().map(|child| self.population(child)).sum(),
        }
    }

    pub(super) fn add_tile(&mut self, tile: &Tile) -> Id {
        let leaf_side = 1 << (self.base_level - 1);
        let occupied = tile.occupied();
        let mut side = 64 / leaf_side;
        let mut squares = Vec::new();
        for (y, rows) in (0..).step_by(leaf_side).zip(occupied.chunks(leaf_side)) {
            let columns = rows.iter().fold(0, |columns, row| columns | row);
            squares.extend((0..64).step_by(leaf_side).map(|x| match columns >> x & low_bits(leaf_side as u32) {
                0 => 0,
                _ => self.leaves.add(tile, x, y),
            }));
        }
        while side > 1 {
            let corners = (0..side * side / 4).map(|group| group / (side / 2) * 2 * side + group % (side / 2) * 2);
            let groups: Vec<[Id; 4]> =
                corners.map(|nw| [nw, nw + 1, nw + side, nw + side + 1].map(|at| squares[at])).collect();
            squares.clear();
            self.join_all(&groups, &mut squares);
            side /= 2;
        }
        squares[0]
    }

    /// Frees every square that cannot be reached from the roots. It follows children, and also results if
    /// `keep_results` is set.
    pub(super) fn collect(&mut self, roots: &[Id], keep_results: bool) {
        let mut nodes = vec![false; self.nodes.end()];
        let mut leaves = vec![false; self.leaves.end()];
        nodes[0] = true;
        leaves[0] = true;
        let mut pending = roots.to_vec();
        while let Some(id) = pending.pop() {
            if id & LEAF != 0 {
                leaves[(id & !LEAF) as usize] = true;
            } else if !std::mem::replace(&mut nodes[id as usize], true) {
                let Node { children, result } = self.nodes[id];
                pending.extend(children);
                if keep_results && result < PENDING {
                    pending.push(result);
                }
            }
        }
        let is_kept =
            |id: Id| if id & LEAF == 0 { nodes[id as usize] } else { id < PENDING && leaves[(id & !LEAF) as usize] };
        for id in (1..nodes.len() as Id).filter(|&id| nodes[id as usize]) {
            if !is_kept(self.nodes[id].result) {
                self.nodes[id].result = UNKNOWN;
            }
        }
        self.short_results.retain(|&(id, _), result| is_kept(id) && is_kept(*result));
        self.short_results.shrink_to_fit();
        self.nodes.sweep(&nodes);
        self.leaves.sweep(&leaves);
    }
}

/// Returns the top-left corners of the four quadrants of a square of this level.
fn quadrants((x, y): (usize, usize), level: u32) -> [(usize, usize); 4] {
    let half = 1 << (level - 1);
    [(x, y), (x + half, y), (x, y + half), (x + half, y + half)]
}
