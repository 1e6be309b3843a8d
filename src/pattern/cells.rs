//! The [`Pattern`] type, with its queries and the ways to combine two patterns.

use super::tile::{TILE_LEVEL, Tile};
use super::tree::{self, Merge, Node, SquareCutter, Tree};
use super::walk::Quadtree;
use crate::geometry::{Area, Point, Rect};
use hashbrown::{HashMap, HashSet};
use num_bigint::{BigInt, BigUint};
use std::borrow::Cow;
use std::sync::Arc;
use std::{fmt, hash};

/// A cell's position relative to some anchor, and its state.
pub(crate) type Cell = (i64, i64, u8);

/// A tile with its column and row.
pub(crate) type PlacedTile<'a> = (i64, i64, &'a Tile);

/// Cells at their positions. Cloning and moving are cheap, and repeated regions are stored once.
#[derive(Clone)]
pub struct Pattern {
    pub(super) root: Tree,
    /// The root covers `2^level` by `2^level` cells.
    pub(super) level: u32,
    /// The top-left cell of the root.
    pub(super) origin: Point,
}

impl Default for Pattern {
    fn default() -> Self {
        Self::from_tree(None, TILE_LEVEL, Point::default())
    }
}

impl Pattern {
    /// Whether every cell is in state 0.
    pub fn is_empty(&self) -> bool {
        self.root.is_none()
    }

    /// The number of cells that are not in state 0.
    pub fn population(&self) -> BigUint {
        self.total(Tile::population)
    }

    /// The smallest rectangle that holds every cell not in state 0.
    pub fn bounds(&self) -> Option<Rect> {
        Quadtree::bounds(&self.as_tree())
    }

    /// The state of one cell.
    pub fn state(&self, at: &Point) -> u8 {
        let offset = at - &self.origin;
        let within = |value: &BigInt| usize::try_from(value & BigInt::from(63)).unwrap_or(0);
        let square = self.as_tree().square(TILE_LEVEL, &(&offset.x >> 6), &(&offset.y >> 6));
        square.map_or(0, |square| tree::tile(square.0).state(within(&offset.x), within(&offset.y)))
    }

    /// Iterates lazily over every cell that is not in state 0, in no particular order.
    pub fn cells(&self) -> impl Iterator<Item = (Point, u8)> {
        let mut pending = vec![(&self.root, self.level, self.origin.clone())];
        let tiles = std::iter::from_fn(move || {
            loop {
                let (square, level, corner) = pending.pop()?;
                match square.as_deref() {
                    None => {}
                    Some(Node::Leaf(tile)) => return Some((corner, tile)),
                    Some(Node::Branch(children)) => {
                        pending.extend(children.iter().enumerate().map(|(quadrant, child)| {
                            let [x, y] = [quadrant % 2, quadrant / 2].map(|side| BigInt::from(side) << (level - 1));
                            (child, level - 1, &corner + &Point::new(x, y))
                        }))
                    }
                }
            }
        });
        tiles.flat_map(|(corner, tile)| {
            tile.cells().map(move |(x, y, state)| (corner.offset(x as i64, y as i64), state))
        })
    }

    /// The same cells, moved.
    pub fn translated(&self, by: &Point) -> Self {
        Self::from_tree(self.root.clone(), self.level, &self.origin + by)
    }

    pub(crate) fn from_tree(root: Tree, level: u32, origin: Point) -> Self {
        Self { root, level, origin }
    }

    pub(crate) fn as_tree(&self) -> PatternTree<'_> {
        PatternTree(self)
    }

    /// A rectangle in which every cell is alive.
    pub(crate) fn solid(rect: &Rect) -> Self {
        let level = level_for(rect);
        let root = tree::solid(level, rect.width().magnitude(), rect.height().magnitude(), &mut HashMap::new());
        Self::from_tree(root, level, rect.min.clone())
    }

    /// Lists the cells row by row, relative to `anchor`. Use it only for small patterns near the anchor.
    pub(crate) fn cells_from(&self, anchor: &Point) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.for_each_tile(anchor, |column, row, tile| {
            cells.extend(tile.cells().map(|(x, y, state)| (column * 64 + x as i64, row * 64 + y as i64, state)));
        });
        cells.sort_unstable_by_key(|&(x, y, _)| (y, x));
        cells
    }

    /// The number of tiles that the cells would fill if none were shared.
    pub(crate) fn tile_count(&self) -> u64 {
        u64::try_from(self.total(|_| 1)).unwrap_or(u64::MAX)
    }

    /// Returns whether the pattern is large and consists mostly of shared subtrees.
    pub(crate) fn is_repetitive(&self) -> bool {
        let tiles = self.tile_count();
        tiles > 10_000 && tiles.saturating_mul(Tile::bytes(1)) > 2 * self.bytes()
    }

    /// Returns whether the pattern is large and looks engineered. Its squares of 16x16 cells are then mostly empty, or
    /// are of a few kinds, such as the gliders of a tape. Neither is true of a soup or of its debris.
    pub(crate) fn looks_engineered(&self) -> bool {
        const MIN_TILES: usize = 1000;
        const SAMPLED_TILES: usize = 1000;
        const MIN_USES_OF_A_PART: usize = 3;
        const MAX_PARTS_OF_A_SPARSE_TILE: usize = 5;
        let mut tiles = Vec::new();
        self.for_each_node(|node| {
            if let Node::Leaf(tile) = node {
                tiles.push(tile);
            }
        });
        if tiles.len() < MIN_TILES {
            return false;
        }
        let mut parts = 0;
        let mut distinct_parts = HashSet::new();
        let sample = tiles.iter().step_by(tiles.len() / SAMPLED_TILES);
        let sampled_tiles = sample.len();
        for tile in sample {
            for rows in tile.occupied().as_chunks::<16>().0 {
                let squares = [0, 16, 32, 48].map(|x| rows.map(|row| (row >> x) as u16));
                for square in squares.into_iter().filter(|square| *square != [0; 16]) {
                    parts += 1;
                    distinct_parts.insert(square);
                }
            }
        }
        parts <= MAX_PARTS_OF_A_SPARSE_TILE * sampled_tiles || parts >= MIN_USES_OF_A_PART * distinct_parts.len()
    }

    /// The memory held, counting shared parts once.
    pub(crate) fn bytes(&self) -> u64 {
        let mut bytes = 0;
        self.for_each_node(|node| {
            bytes += Tile::bytes(if let Node::Leaf(tile) = node { tile.planes.len() } else { 0 })
        });
        bytes
    }

    /// Visits every node, and each shared subtree only once.
    pub(super) fn for_each_node<'a>(&'a self, mut visit: impl FnMut(&'a Node)) {
        let mut seen = HashSet::new();
        let mut pending = vec![&self.root];
        while let Some(square) = pending.pop() {
            // A node with one owner cannot be reached twice, so a sparse pattern needs almost no hashing.
            let is_new = |node: &&Arc<Node>| Arc::strong_count(node) == 1 || seen.insert(tree::address(square));
            if let Some(node) = square.as_ref().filter(is_new) {
                visit(node);
                if let Node::Branch(children) = &**node {
                    pending.extend(children);
                }
            }
        }
    }

    /// The sum of `weight` over all tiles, each as often as it occurs.
    fn total(&self, weight: impl Fn(&Tile) -> u32) -> BigUint {
        fn sum(square: &Tree, weight: &impl Fn(&Tile) -> u32, shared: &mut HashMap<usize, u64>) -> Option<u64> {
            let Some(node) = square else { return Some(0) };
            let is_shared = Arc::strong_count(node) > 1;
            if is_shared && let Some(&known) = shared.get(&tree::address(square)) {
                return Some(known);
            }
            let total = match &**node {
                Node::Leaf(tile) => weight(tile).into(),
                Node::Branch(children) => {
                    children.iter().try_fold(0_u64, |total, child| total.checked_add(sum(child, weight, shared)?))?
                }
            };
            if is_shared {
                shared.insert(tree::address(square), total);
            }
            Some(total)
        }
        let tree = self.as_tree();
        // If the sum overflows 64 bits, compute it again with big integers.
        sum(&self.root, &weight, &mut HashMap::new())
            .map_or_else(|| tree.total(|id| weight(&tree.tile(id))), Into::into)
    }

    /// Cuts the pattern into tiles whose boundaries line up with `anchor`. Cells more than 2^61 from the anchor may be
    /// dropped.
    pub(crate) fn aligned_to(&self, anchor: &Point) -> Aligned {
        let reach = (1_i64 << 61) - 1;
        let near = Rect::sized(anchor.offset(-reach, -reach), 2 * reach, 2 * reach);
        let area = self.bounds().and_then(|bounds| bounds.intersection(&near)?.relative_to(anchor));
        let tiles = area.map_or(Area::sized(0, 0, 1, 1), |area| area.blocks(64, 64));
        let side = (tiles.width().max(tiles.height()) as u64).next_power_of_two();
        let root = self.square(&anchor.offset(tiles.left * 64, tiles.top * 64), TILE_LEVEL + side.ilog2());
        Aligned { root, tiles: Area::sized(tiles.left, tiles.top, side as i64, side as i64) }
    }

    /// Visits the tiles of [`Self::aligned_to`], with their column and row.
    pub(crate) fn for_each_tile(&self, anchor: &Point, visit: impl FnMut(i64, i64, &Tile)) {
        self.aligned_to(anchor).for_each_tile(visit);
    }

    /// Lists the pattern's existing tiles, sorted by row, without cutting them again. Also returns the position of tile
    /// `(0, 0)` relative to `anchor`. The pattern must lie within 2^60 of the anchor.
    pub(crate) fn tiles_by_row(&self, anchor: &Point) -> (Vec<PlacedTile<'_>>, (i64, i64)) {
        let Some(bounds) = self.bounds() else { return Default::default() };
        let (corner, level, squares) = self.as_tree().cover(&bounds, 0);
        let side = 1 << (level - TILE_LEVEL);
        let mut tiles = Vec::new();
        for (part, square) in (0..).zip(squares) {
            let tree = square.map_or(&None, |square| square.0);
            tree::for_each_tile(tree, side, part % 2 * side, part / 2 * side, &mut |x, y, tile| {
                tiles.push((x, y, tile))
            });
        }
        tiles.sort_unstable_by_key(|&(x, y, _)| (y, x));
        (tiles, corner.relative_to(anchor).unwrap_or_default())
    }

    /// Cuts out the square of side `2^level` at `corner`, as a separate tree.
    pub(crate) fn square(&self, corner: &Point, level: u32) -> Tree {
        let mut whole = self.clone();
        while whole.level < level {
            whole.root = tree::branch([whole.root, None, None, None]);
            whole.level += 1;
        }
        let offset = corner - &whole.origin;
        let (x, y) = (&offset.x >> level, &offset.y >> level);
        let block = [0, 1, 2, 3].map(|part| whole.as_tree().square(level, &(&x + part % 2), &(&y + part / 2)));
        let [dx, dy] = [offset.x - (x << level), offset.y - (y << level)].map(|rest| rest.into_parts().1);
        SquareCutter::new(dx, dy).cut(block.map(|square| square.map_or(&None, |square| square.0)), level)
    }

    /// Keeps only the smallest square tree that starts at the corner of `rect` and contains it.
    pub(crate) fn reframed(&self, rect: &Rect) -> Self {
        let level = level_for(rect);
        Self::from_tree(self.square(&rect.min, level), level, rect.min.clone())
    }

    fn merged(&self, other: &Self, merge: Merge) -> Self {
        if self.is_empty() && merge.adds_cells() {
            return other.clone();
        }
        let mut result = self.clone();
        if merge.adds_cells()
            && let Some(bounds) = other.bounds()
        {
            while !result.as_tree().frame().covers(&bounds) {
                let quadrant = grow_towards(&mut result.origin, &mut result.level, &bounds);
                let mut children: [Tree; 4] = Default::default();
                children[quadrant] = result.root;
                result.root = tree::branch(children);
            }
        }
        result.root = merge.trees(&result.root, &other.square(&result.origin, result.level), &mut HashMap::new());
        result
    }

    /// Returns this pattern with the live cells of `other` on top.
    pub fn overlaid(&self, other: &Self) -> Self {
        self.merged(other, Merge::Overlay)
    }

    /// Returns the exclusive or of each cell's states. Toggling either pattern with the result gives the other.
    pub fn toggled(&self, other: &Self) -> Self {
        self.merged(other, Merge::Toggle)
    }

    /// The cells that lie under a live cell of `mask`.
    pub fn within(&self, mask: &Self) -> Self {
        self.merged(mask, Merge::Keep)
    }

    /// The cells that lie under no live cell of `mask`.
    pub fn without(&self, mask: &Self) -> Self {
        self.merged(mask, Merge::Erase)
    }

    /// The cells within a rectangle.
    pub fn cropped(&self, rect: &Rect) -> Self {
        match self.bounds() {
            Some(bounds) if !rect.covers(&bounds) => self.within(&Self::solid(rect)),
            _ => self.clone(),
        }
    }

    /// Removes the cells that are outside a grid.
    pub(crate) fn clipped(&self, grid: crate::topology::Topology) -> Self {
        self.bounds().and_then(|bounds| grid.clip(&bounds)).map(|rect| self.cropped(&rect)).unwrap_or_default()
    }
}

/// A pattern cut into tiles by [`Pattern::aligned_to`].
pub(crate) struct Aligned {
    root: Tree,
    tiles: Area,
}

impl Aligned {
    pub(crate) fn for_each_tile<'a>(&'a self, mut visit: impl FnMut(i64, i64, &'a Tile)) {
        tree::for_each_tile(&self.root, self.tiles.width(), self.tiles.left, self.tiles.top, &mut visit);
    }
}

/// The level of the smallest square that holds `rect`.
pub(crate) fn level_for(rect: &Rect) -> u32 {
    ((rect.longest_side() - 1_u8).bits() as u32).max(TILE_LEVEL)
}

/// Doubles a square in the direction of `target`, and returns the quadrant that the old square now occupies.
pub(crate) fn grow_towards(origin: &mut Point, level: &mut u32, target: &Rect) -> usize {
    let (west, north) = (target.min.x < origin.x, target.min.y < origin.y);
    origin.x -= BigInt::from(west) << *level;
    origin.y -= BigInt::from(north) << *level;
    *level += 1;
    usize::from(north) * 2 + usize::from(west)
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.toggled(other).is_empty()
    }
}

impl Eq for Pattern {}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pattern({} cells:", self.population())?;
        self.cells().take(12).try_for_each(|(at, state)| write!(f, " {},{}={state}", at.x, at.y))?;
        write!(f, ")")
    }
}

/// A pattern seen as a [`Quadtree`].
#[derive(Clone, Copy)]
pub(crate) struct PatternTree<'a>(&'a Pattern);

/// A subtree that is not empty, compared by address.
#[derive(Clone, Copy)]
pub(crate) struct Subtree<'a>(&'a Tree);

impl<'a> Subtree<'a> {
    fn of(tree: &'a Tree) -> Option<Self> {
        tree.is_some().then_some(Self(tree))
    }
}

impl PartialEq for Subtree<'_> {
    fn eq(&self, other: &Self) -> bool {
        tree::address(self.0) == tree::address(other.0)
    }
}

impl Eq for Subtree<'_> {}

impl hash::Hash for Subtree<'_> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        state.write_usize(tree::address(self.0));
    }
}

impl<'a> Quadtree for PatternTree<'a> {
    type Id = Subtree<'a>;

    fn root(&self) -> Option<Subtree<'a>> {
        Subtree::of(&self.0.root)
    }

    fn level(&self) -> u32 {
        self.0.level
    }

    fn origin(&self) -> &Point {
        &self.0.origin
    }

    fn children(&self, id: Subtree<'a>) -> [Option<Subtree<'a>>; 4] {
        std::array::from_fn(|quadrant| Subtree::of(tree::child(id.0, quadrant)))
    }

    fn tile(&self, id: Subtree<'a>) -> Cow<'_, Tile> {
        Cow::Borrowed(tree::tile(id.0))
    }
}
