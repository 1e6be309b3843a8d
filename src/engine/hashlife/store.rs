//! Squares of cells, each stored once, and the collector that frees them.

use super::arena::Arena;
use crate::engine::kernel::Line;
use crate::pattern::Tile;
use hashbrown::HashMap;

/// A square. Zero is the empty one of any size.
pub(super) type Id = u32;
/// Set in the id of a leaf, a square of 32x32 cells.
const LEAF: Id = 1 << 31;
pub(super) const UNKNOWN: Id = Id::MAX;

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub children: [Id; 4],
    /// The middle half, a quarter of the side in generations later.
    pub result: Id,
}

/// One plane of a leaf: 32 rows.
pub(super) type LeafPlane = [Line; 2];

#[inline(always)]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
fn hash_children(children: [Id; 4]) -> u64 {
    let [a, b]: [u64; 2] = bytemuck::cast(children);
    fold(fold(a ^ 0x243f_6a88_85a3_08d3, b ^ 0x1319_8a2e_0370_7344), 0x9e37_79b9_7f4a_7c15)
}

#[inline(always)]
fn hash_leaf(planes: &[LeafPlane]) -> u64 {
    let mut key = 0xa409_3822_299f_31d0_u64;
    let mut sum = 0_u64;
    for plane in planes {
        for &[a, b] in bytemuck::cast_ref::<_, [[u64; 2]; 8]>(plane) {
            key = key.wrapping_add(0x9e37_79b9_7f4a_7c15);
            sum = sum.wrapping_add(fold(a ^ key, b ^ key.rotate_left(29)));
        }
    }
    fold(sum, 0x9e37_79b9_7f4a_7c15)
}

pub(super) struct Store {
    pub nodes: Arena<Node>,
    leaves: Arena<LeafPlane>,
    planes: usize,
    hashes: Vec<u64>,
    /// Results of steps shorter than a node's own, by node and base-2 logarithm of the step.
    pub short_results: HashMap<(Id, u32), Id>,
}

impl Store {
    /// Keeps indices clear of [`LEAF`], and tables within 32 bits.
    pub(super) const MAX_BYTES: u64 = 32 << 30;

    pub(super) fn new(planes: usize, most_bytes: u64) -> Self {
        let most_bytes = usize::try_from(most_bytes).unwrap_or(0);
        let nodes = Arena::new(1, most_bytes, |node: &[Node]| hash_children(node[0].children));
        Self {
            nodes,
            leaves: Arena::new(planes, most_bytes, hash_leaf),
            planes,
            hashes: Vec::new(),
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

    #[inline(always)]
    pub(super) fn leaf(&self, id: Id) -> &[LeafPlane] {
        self.leaves.value(id & !LEAF)
    }

    /// Appends the nodes with these children. Looking many up together hides the wait for memory.
    pub(super) fn join_all(&mut self, groups: &[[Id; 4]], ids: &mut Vec<Id>) {
        let mut hashes = std::mem::take(&mut self.hashes);
        hashes.clear();
        hashes
            .extend(groups.iter().map(|&children| hash_children(children)).inspect(|&hash| self.nodes.prefetch(hash)));
        hashes.iter().for_each(|&hash| self.nodes.prefetch_match(hash));
        ids.extend(groups.iter().zip(&hashes).map(|(&children, &hash)| self.join_hashed(children, hash)));
        self.hashes = hashes;
    }

    pub(super) fn join(&mut self, children: [Id; 4]) -> Id {
        self.join_hashed(children, hash_children(children))
    }

    #[inline(always)]
    fn join_hashed(&mut self, children: [Id; 4], hash: u64) -> Id {
        if children == [0; 4] {
            return 0;
        }
        match self.nodes.find(hash, |id| self.children(id) == children) {
            Ok(id) => id,
            Err(position) => self.nodes.insert(position, hash, &[Node { children, result: UNKNOWN }]),
        }
    }

    #[inline(always)]
    pub(super) fn prefetch_leaf(&self, id: Id) {
        self.leaf(id).as_flattened().iter().for_each(|line| crate::engine::hints::prefetch(line));
    }

    #[inline(always)]
    pub(super) fn add_leaf(&mut self, planes: &[LeafPlane]) -> Id {
        let differs = |a: &[LeafPlane], b: &[LeafPlane]| {
            let words = |plane| bytemuck::cast_ref::<LeafPlane, [u64; 16]>(plane);
            a.iter().zip(b).any(|(a, b)| {
                words(a).iter().zip(bytemuck::cast_ref::<_, [u64; 16]>(b)).fold(0, |any, (a, b)| any | (a ^ b)) != 0
            })
        };
        if !differs(planes, self.leaf(0)) {
            return 0;
        }
        let hash = hash_leaf(planes);
        LEAF | match self.leaves.find(hash, |index| !differs(self.leaves.value(index), planes)) {
            Ok(index) => index,
            Err(position) => self.leaves.insert(position, hash, planes),
        }
    }

    /// The cells of a node of four leaves.
    pub(super) fn tile(&self, id: Id) -> Tile {
        let leaves = self.children(id).map(|leaf| bytemuck::cast_slice::<_, [u32; 32]>(self.leaf(leaf)));
        Tile::from_fn(self.planes, |plane, y| {
            let [west, east] = [0, 1].map(|side| u64::from(leaves[y / 32 * 2 + side][plane][y % 32]));
            west | east << 32
        })
    }

    pub(super) fn add_tile(&mut self, tile: &Tile) -> Id {
        let leaves = std::array::from_fn(|quadrant| {
            let plane = |plane| {
                let rows: [u32; 32] =
                    std::array::from_fn(|y| (tile.plane(plane)[quadrant / 2 * 32 + y] >> (quadrant % 2 * 32)) as u32);
                bytemuck::cast(rows)
            };
            self.add_leaf(&(0..self.planes).map(plane).collect::<Vec<LeafPlane>>())
        });
        self.join(leaves)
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
                pending.extend(Some(result).filter(|&result| keep_results && result != UNKNOWN));
            }
        }
        let is_kept =
            |id: Id| if id & LEAF == 0 { nodes[id as usize] } else { id != UNKNOWN && leaves[(id & !LEAF) as usize] };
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
