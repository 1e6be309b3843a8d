//! Squares of cells, each stored once, and the collector that frees them.

use super::arena::{Arena, hash_words};
use super::leaves::{self, Id, LEAF, Leaves};
use crate::Rule;
use crate::geometry::low_bits;
use crate::pattern::Tile;
use crate::pattern::tile::TILE_LEVEL;
use fearless_simd::{Level, Simd, dispatch};
use hashbrown::HashMap;

pub(super) const UNKNOWN: Id = Id::MAX;
/// Unknown too, and in a batch already.
pub(super) const PENDING: Id = UNKNOWN - 1;
/// The most nodes that are looked up together.
const MAX_JOINS: usize = 256;

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub children: [Id; 4],
    /// The middle half, a quarter of the side in generations later.
    pub result: Id,
}

#[inline(always)]
fn hash_children(children: [Id; 4]) -> u64 {
    hash_words(0, &bytemuck::cast::<_, [u64; 2]>(children))
}

pub(super) struct Store {
    pub nodes: Arena<Node>,
    pub leaves: Box<dyn Leaves>,
    /// The level of a node of four leaves.
    pub base_level: u32,
    planes: usize,
    simd: Level,
    hashes: [u64; MAX_JOINS],
    missed: [u8; MAX_JOINS],
    /// Results of steps shorter than a node's own, by node and base-2 logarithm of the step.
    pub short_results: HashMap<(Id, u32), Id>,
}

impl Store {
    /// Keeps indices clear of [`LEAF`], and tables within 32 bits.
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

    /// Appends the nodes with these children. Looking many up together hides the wait for memory, and spares the
    /// processor from guessing which are new.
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
            Ok(id) => id,
            Err(position) => self.nodes.insert(position, hash, &[Node { children, result: UNKNOWN }]),
        }
    }

    /// The cells of a node of a tile's level.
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

    /// Of a node of at most a tile's level.
    pub(super) fn population(&self, id: Id) -> u32 {
        match id {
            0 => 0,
            LEAF.. => self.leaves.population(id),
            _ => self.children(id).into_iter().map(|child| self.population(child)).sum(),
        }
    }

    pub(super) fn add_tile(&mut self, tile: &Tile) -> Id {
        let (leaf_side, occupied) = (1 << (self.base_level - 1), tile.occupied());
        let (mut side, mut squares) = (64 / leaf_side, Vec::new());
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

    /// Frees all that the roots do not reach, through children and, if they are kept, results.
    pub(super) fn collect(&mut self, roots: &[Id], keep_results: bool) {
        let (mut nodes, mut leaves) = (vec![false; self.nodes.end()], vec![false; self.leaves.end()]);
        (nodes[0], leaves[0]) = (true, true);
        let mut pending = roots.to_vec();
        while let Some(id) = pending.pop() {
            if id & LEAF != 0 {
                leaves[(id & !LEAF) as usize] = true;
            } else if !std::mem::replace(&mut nodes[id as usize], true) {
                let Node { children, result } = self.nodes[id];
                pending.extend(children);
                pending.extend(Some(result).filter(|&result| keep_results && result < PENDING));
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

/// The corners of the quadrants of a square of this level.
fn quadrants((x, y): (usize, usize), level: u32) -> [(usize, usize); 4] {
    let half = 1 << (level - 1);
    [(x, y), (x + half, y), (x, y + half), (x + half, y + half)]
}
