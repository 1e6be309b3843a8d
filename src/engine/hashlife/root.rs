//! The root of the quadtree and its place on the plane, and the operations on it that need no workers.

use super::leaves::{Id, LEAF};
use super::stop::Stop;
use super::store::{NewEntries, Scratch, Store, four};
use super::streams;
use crate::geometry::{Point, low_bits};
use crate::pattern::Tile;
use crate::pattern::tile::TILE_LEVEL;
use crate::pattern::tree::{self, Tree};
use crate::pattern::walk::Quadtree;
use hashbrown::HashMap;
use num_bigint::{BigInt, BigUint};
use std::borrow::Cow;

/// Adds to the store while no step is running. It grows the store as needed and never collects, so no id is pinned.
pub(super) struct TreeBuilder<'a> {
    pub store: &'a mut Store,
    pub scratch: &'a mut Scratch,
    /// An edit fails if it takes the store past this many bytes.
    pub ceiling: u64,
}

impl TreeBuilder<'_> {
    pub(super) fn join(&mut self, children: [Id; 4]) -> Id {
        self.store.reserve(self.scratch, NewEntries::for_nodes(1));
        self.store.join(self.scratch, children)
    }

    /// Returns a node that is empty except for one child.
    pub(super) fn corner(&mut self, child: Id, quadrant: usize) -> Id {
        self.join(std::array::from_fn(|index| if index == quadrant { child } else { 0 }))
    }

    /// Returns the square of twice the side that has this one as its middle half.
    fn padded(&mut self, id: Id) -> Id {
        let children = self.store.children(id);
        let corners = std::array::from_fn(|quadrant| self.corner(children[quadrant], 3 - quadrant));
        self.join(corners)
    }

    fn middle(&mut self, id: Id) -> Id {
        self.join(four::<4>(&self.store.grandchildren(id), 1, 1))
    }

    /// Returns the square that has the live cells of both. The rule must have two states.
    pub(super) fn merged(&mut self, first: Id, second: Id, memo: &mut HashMap<(Id, Id), Id>) -> Id {
        if first == 0 || second == 0 {
            return first | second;
        }
        if first & LEAF != 0 {
            self.store.reserve(self.scratch, NewEntries::for_leaves(1));
            return streams::merged_leaf(self.store, self.scratch, first, second);
        }
        if let Some(&known) = memo.get(&(first, second)) {
            return known;
        }
        let [firsts, seconds] = [self.store.children(first), self.store.children(second)];
        let children = std::array::from_fn(|quadrant| self.merged(firsts[quadrant], seconds[quadrant], memo));
        let merged = self.join(children);
        memo.insert((first, second), merged);
        merged
    }

    /// Returns the exclusive or of a square and a tree of the same level.
    pub(super) fn toggled(
        &mut self,
        id: Id,
        change: &Tree,
        level: u32,
        memo: &mut HashMap<(Id, usize), Id>,
    ) -> Result<Id, Stop> {
        let Some(node) = change else { return Ok(id) };
        // A node with one owner is reached twice only if its parent is.
        let may_repeat = std::sync::Arc::strong_count(node) > 1;
        if may_repeat && let Some(&known) = memo.get(&(id, tree::address(change))) {
            return Ok(known);
        }
        if self.store.bytes() > self.ceiling {
            return Err(Stop::OutOfMemory);
        }
        let toggled = if level > TILE_LEVEL {
            let mut children = self.store.children(id);
            for (quadrant, child) in children.iter_mut().enumerate() {
                *child = self.toggled(*child, tree::child(change, quadrant), level - 1, memo)?;
            }
            self.join(children)
        } else if id == 0 {
            self.add_tile(tree::tile(change))
        } else {
            let old = tile_of(self.store, id);
            let change = tree::tile(change);
            self.add_tile(&Tile::from_fn(self.store.planes, |plane, y| old.plane(plane)[y] ^ change.plane(plane)[y]))
        };
        if may_repeat {
            memo.insert((id, tree::address(change)), toggled);
        }
        Ok(toggled)
    }

    fn add_tile(&mut self, tile: &Tile) -> Id {
        let leaf_side = 1 << (self.store.base_level - 1);
        let mut side = 64 / leaf_side;
        self.store.reserve(self.scratch, NewEntries { nodes: side * side / 3, leaves: side * side, lane_sets: 0 });
        let Self { store, scratch, .. } = self;
        let occupied = tile.occupied();
        let mut squares = Vec::with_capacity(side * side);
        for (y, rows) in (0..).step_by(leaf_side).zip(occupied.chunks(leaf_side)) {
            let columns = rows.iter().fold(0, |columns, row| columns | row);
            squares.extend((0..64).step_by(leaf_side).map(|x| match columns >> x & low_bits(leaf_side as u32) {
                0 => 0,
                _ => store.leaf_format.add(&store.leaves, &mut scratch.leaves, tile, x, y),
            }));
        }
        while side > 1 {
            let corners = (0..side * side / 4).map(|group| group / (side / 2) * 2 * side + group % (side / 2) * 2);
            let groups: Vec<[Id; 4]> =
                corners.map(|nw| [nw, nw + 1, nw + side, nw + side + 1].map(|at| squares[at])).collect();
            squares.clear();
            store.join_all(scratch, &groups, &mut squares);
            side /= 2;
        }
        squares[0]
    }
}

/// The square that holds all of a world's cells.
pub(super) struct Root {
    pub id: Id,
    /// StreamLife's two layers, which together have the same live cells. They are missing until it has taken a step.
    pub layers: Option<[Id; 2]>,
    pub level: u32,
    pub origin: Point,
}

impl Default for Root {
    fn default() -> Self {
        Self { id: 0, layers: None, level: TILE_LEVEL, origin: Point::default() }
    }
}

impl Root {
    fn half_side(&self) -> Point {
        let half = BigInt::from(1) << (self.level - 1);
        Point::new(half.clone(), half)
    }

    /// Doubles the side, and keeps the centre in place.
    pub(super) fn pad(&mut self, builder: &mut TreeBuilder) {
        self.id = builder.padded(self.id);
        self.layers = self.layers.map(|layers| layers.map(|layer| builder.padded(layer)));
        self.origin = &self.origin - &self.half_side();
        self.level += 1;
    }

    /// Replaces the root by a square in the place of its middle half.
    pub(super) fn narrow_to(&mut self, id: Id, layers: Option<[Id; 2]>) {
        self.id = id;
        self.layers = layers;
        self.level -= 1;
        self.origin = &self.origin + &self.half_side();
    }

    /// Shrinks the root for as long as all cells lie in its middle half.
    pub(super) fn trim(&mut self, builder: &mut TreeBuilder) {
        while self.level > TILE_LEVEL {
            let cells = builder.store.grandchildren(self.id);
            if (0..16).any(|index| cells[index] != 0 && ![5, 6, 9, 10].contains(&index)) {
                break;
            }
            let layers = self.layers.map(|layers| layers.map(|layer| builder.middle(layer)));
            self.narrow_to(builder.middle(self.id), layers);
        }
    }
}

/// Returns the cells of a node that has the size of a tile.
fn tile_of(store: &Store, id: Id) -> Tile {
    let mut tile = Tile::from_fn(store.planes, |_, _| 0);
    copy(store, id, TILE_LEVEL, &mut tile, (0, 0));
    tile
}

fn copy(store: &Store, id: Id, level: u32, tile: &mut Tile, (x, y): (usize, usize)) {
    if id & LEAF != 0 {
        store.leaf_format.copy(store.leaf_words(id), tile, x, y);
    } else if id != 0 {
        let half = 1 << (level - 1);
        for (quadrant, child) in store.children(id).into_iter().enumerate() {
            copy(store, child, level - 1, tile, (x + quadrant % 2 * half, y + quadrant / 2 * half));
        }
    }
}

/// Reads the cells below a root.
pub(super) struct TreeReader<'a> {
    pub store: &'a Store,
    pub root: &'a Root,
}

impl TreeReader<'_> {
    pub(super) fn exported(&self, id: Id, level: u32, memo: &mut HashMap<Id, Tree>) -> Tree {
        if id == 0 {
            return None;
        }
        if let Some(known) = memo.get(&id) {
            return known.clone();
        }
        let tree = match level {
            TILE_LEVEL => tree::leaf(tile_of(self.store, id)),
            _ => tree::branch(self.store.children(id).map(|child| self.exported(child, level - 1, memo))),
        };
        memo.insert(id, tree.clone());
        tree
    }

    pub(super) fn total_population(&self) -> BigUint {
        // A square of this level has fewer than 2^128 cells, and machine integers are several times as fast.
        const MAX_SMALL_LEVEL: u32 = 63;
        if self.root.level > MAX_SMALL_LEVEL {
            return self.total(|id| self.population(id));
        }
        self.population_of_large(self.root.id, self.root.level, &mut HashMap::new()).into()
    }

    fn population_of_large(&self, id: Id, level: u32, memo: &mut HashMap<Id, u128>) -> u128 {
        // Counting a square of four base squares again takes no longer than looking it up.
        if id == 0 || level <= self.store.base_level + 1 {
            return self.population(id).into();
        }
        if let Some(&known) = memo.get(&id) {
            return known;
        }
        let population = self.store.children(id).map(|child| self.population_of_large(child, level - 1, memo));
        *memo.entry(id).or_insert(population.iter().sum())
    }

    /// Returns the population of a node that is no larger than a tile.
    fn population(&self, id: Id) -> u32 {
        match id {
            0 => 0,
            LEAF.. => self.store.leaf_format.population(self.store.leaf_words(id)),
            _ => self.store.children(id).into_iter().map(|child| self.population(child)).sum(),
        }
    }
}

impl Quadtree for TreeReader<'_> {
    type Id = Id;

    fn root(&self) -> Option<Id> {
        (self.root.id != 0).then_some(self.root.id)
    }

    fn level(&self) -> u32 {
        self.root.level
    }

    fn origin(&self) -> &Point {
        &self.root.origin
    }

    fn children(&self, id: Id) -> [Option<Id>; 4] {
        self.store.children(id).map(|child| (child != 0).then_some(child))
    }

    fn tile(&self, id: Id) -> Cow<'_, Tile> {
        Cow::Owned(tile_of(self.store, id))
    }
}
