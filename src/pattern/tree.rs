//! The immutable quadtree that stores a pattern. Operations that build a tree process each shared subtree only once.

use super::tile::{TILE_LEVEL, Tile};
use hashbrown::HashMap;
use num_bigint::BigUint;
use std::sync::Arc;

/// A square of cells, or `None` if it is empty. A node does not store its level (the base-2 logarithm of its side), so
/// callers keep track of that.
pub(crate) type Tree = Option<Arc<Node>>;

#[derive(Debug)]
pub(crate) enum Node {
    Leaf(Tile),
    /// North-west, north-east, south-west, south-east.
    Branch([Tree; 4]),
}

pub(crate) fn leaf(tile: Tile) -> Tree {
    tile.trimmed().map(|tile| Arc::new(Node::Leaf(tile)))
}

pub(crate) fn branch(children: [Tree; 4]) -> Tree {
    children.iter().any(Option::is_some).then(|| Arc::new(Node::Branch(children)))
}

pub(crate) fn address(tree: &Tree) -> usize {
    tree.as_ref().map_or(0, |node| Arc::as_ptr(node).addr())
}

pub(crate) fn child(tree: &Tree, quadrant: usize) -> &Tree {
    match tree.as_deref() {
        Some(Node::Branch(children)) => &children[quadrant],
        _ => &None,
    }
}

pub(crate) fn tile(tree: &Tree) -> &Tile {
    static EMPTY: Tile = Tile { planes: Vec::new() };
    match tree.as_deref() {
        Some(Node::Leaf(tile)) => tile,
        _ => &EMPTY,
    }
}

/// Visits each tile with its column and row. `x`, `y` and `side` give the tree's position and size, in tiles.
pub(crate) fn for_each_tile<'a>(tree: &'a Tree, side: i64, x: i64, y: i64, visit: &mut impl FnMut(i64, i64, &'a Tile)) {
    match tree.as_deref() {
        None => {}
        Some(Node::Leaf(tile)) => visit(x, y, tile),
        Some(Node::Branch(children)) => {
            for (quadrant, child) in (0..).zip(children) {
                for_each_tile(child, side / 2, x + quadrant % 2 * side / 2, y + quadrant / 2 * side / 2, visit);
            }
        }
    }
}

/// Rebuilds a tree from changed tiles, taking each branch's children in the given order.
pub(crate) fn map(
    tree: &Tree,
    order: [usize; 4],
    change: &dyn Fn(&Tile) -> Tile,
    memo: &mut HashMap<usize, Tree>,
) -> Tree {
    if let Some(known) = memo.get(&address(tree)) {
        return known.clone();
    }
    let mapped = match tree.as_deref()? {
        Node::Leaf(tile) => leaf(change(tile)),
        Node::Branch(children) => branch(order.map(|quadrant| map(&children[quadrant], order, change, memo))),
    };
    memo.insert(address(tree), mapped.clone());
    mapped
}

/// A way to combine the cells of two trees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Merge {
    /// The live cells of the second tree replace those of the first.
    Overlay,
    /// Each state is the exclusive or of the two.
    Toggle,
    /// Keeps the cells of the first tree that are alive in the second.
    Keep,
    /// Keeps the cells of the first tree that are dead in the second.
    Erase,
}

impl Merge {
    pub(crate) fn adds_cells(self) -> bool {
        matches!(self, Self::Overlay | Self::Toggle)
    }

    pub(crate) fn trees(self, a: &Tree, b: &Tree, memo: &mut HashMap<(usize, usize), Tree>) -> Tree {
        let key = (address(a), address(b));
        let is_same_tree = key.0 == key.1;
        let merged = match (a.as_deref(), b) {
            (None, _) if self.adds_cells() => return b.clone(),
            (None, _) => return None,
            (_, None) if self == Self::Keep => return None,
            (_, None) => return a.clone(),
            _ if is_same_tree && matches!(self, Self::Overlay | Self::Keep) => return a.clone(),
            _ if is_same_tree => return None,
            _ if memo.contains_key(&key) => return memo[&key].clone(),
            (Some(Node::Leaf(first)), _) => match self.tiles(first, tile(b)) {
                same if same == *first => a.clone(),
                changed => leaf(changed),
            },
            _ => branch(std::array::from_fn(|quadrant| self.trees(child(a, quadrant), child(b, quadrant), memo))),
        };
        memo.insert(key, merged.clone());
        merged
    }

    fn tiles(self, a: &Tile, b: &Tile) -> Tile {
        let mask = b.occupied();
        Tile::from_fn(a.planes.len().max(b.planes.len()), |plane, y| {
            let a = a.plane(plane)[y];
            let b = b.plane(plane)[y];
            match self {
                Self::Overlay => a & !mask[y] | b,
                Self::Toggle => a ^ b,
                Self::Keep => a & mask[y],
                Self::Erase => a & !mask[y],
            }
        })
    }
}

/// Cuts a square out of a 2x2 block of squares of its own size, at an offset.
pub(crate) struct SquareCutter {
    dx: BigUint,
    dy: BigUint,
    memo: HashMap<[usize; 4], Tree>,
}

impl SquareCutter {
    pub(crate) fn new(dx: BigUint, dy: BigUint) -> Self {
        Self { dx, dy, memo: HashMap::new() }
    }

    pub(crate) fn cut(&mut self, block: [&Tree; 4], level: u32) -> Tree {
        self.cut_part(block, level, false)
    }

    /// A block can be reached twice only below a node with several owners, so results are memoised only there.
    fn cut_part(&mut self, block: [&Tree; 4], level: u32, may_repeat: bool) -> Tree {
        let aligned = |offset: &BigUint| offset.trailing_zeros().is_none_or(|zeros| zeros >= level.into());
        let key = block.map(address);
        if key == [0; 4] || aligned(&self.dx) && aligned(&self.dy) {
            return block[0].clone();
        }
        if may_repeat && let Some(known) = self.memo.get(&key) {
            return known.clone();
        }
        let cut = if level == TILE_LEVEL {
            leaf(self.cut_tiles(block.map(tile)))
        } else {
            let [right, down] = [&self.dx, &self.dy].map(|offset| usize::from(offset.bit((level - 1).into())));
            let grandchild = |x: usize, y: usize| child(block[y / 2 * 2 + x / 2], y % 2 * 2 + x % 2);
            branch(std::array::from_fn(|quadrant| {
                let (x, y) = (right + quadrant % 2, down + quadrant / 2);
                let inner = std::array::from_fn(|part| grandchild(x + part % 2, y + part / 2));
                let is_shared = inner.iter().copied().flatten().any(|node| Arc::strong_count(node) > 1);
                self.cut_part(inner, level - 1, may_repeat || is_shared)
            }))
        };
        if may_repeat {
            self.memo.insert(key, cut.clone());
        }
        cut
    }

    fn cut_tiles(&self, tiles: [&Tile; 4]) -> Tile {
        let [dx, dy] = [&self.dx, &self.dy].map(|offset| offset.iter_u32_digits().next().unwrap_or(0) % 64);
        let planes = tiles.iter().map(|tile| tile.planes.len()).max().unwrap_or(0);
        Tile::from_fn(planes, |plane, y| {
            let y = y + dy as usize;
            let [left, right] = [0, 1].map(|side| tiles[y / 64 * 2 + side].plane(plane)[y % 64]);
            left >> dx | right.unbounded_shl(64 - dx)
        })
    }
}

/// A square that is alive in its top-left `width` by `height` cells.
pub(crate) fn solid(
    level: u32,
    width: &BigUint,
    height: &BigUint,
    memo: &mut HashMap<(u32, BigUint, BigUint), Tree>,
) -> Tree {
    let side = BigUint::from(1_u8) << level;
    let key = (level, width.min(&side).clone(), height.min(&side).clone());
    if key.1 == BigUint::ZERO || key.2 == BigUint::ZERO {
        return None;
    }
    if let Some(known) = memo.get(&key) {
        return known.clone();
    }
    let tree = if level == TILE_LEVEL {
        let [width, height] = [&key.1, &key.2].map(|length| u32::try_from(length).unwrap_or(64));
        leaf(Tile::from_fn(1, |_, y| if y < height as usize { crate::geometry::low_bits(width) } else { 0 }))
    } else {
        let half = side >> 1;
        let part = |length: &BigUint, second: bool| if second { length - length.min(&half) } else { length.clone() };
        branch(std::array::from_fn(|quadrant| {
            solid(level - 1, &part(&key.1, quadrant % 2 == 1), &part(&key.2, quadrant >= 2), memo)
        }))
    };
    memo.insert(key, tree.clone());
    tree
}
