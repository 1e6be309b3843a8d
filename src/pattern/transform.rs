//! Flips, rotations and changes of state.

use super::cells::Pattern;
use super::tile::{self, Tile};
use super::tree;
use super::walk::Quadtree;
use crate::geometry::{Point, Rect, set_bits};
use hashbrown::HashMap;

/// A flip or a quarter turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Turn {
    /// Left and right change places.
    FlipX,
    /// Top and bottom change places.
    FlipY,
    /// x and y change places.
    Transpose,
    /// What pointed right points down.
    Clockwise,
    /// What pointed right points up.
    Anticlockwise,
}

impl Pattern {
    /// Flips or rotates the pattern about the centre of cell `(0, 0)`.
    pub fn turned(&self, turn: Turn) -> Self {
        let Rect { min, end } = self.as_tree().frame();
        match turn {
            Turn::FlipX => self.map_tiles([1, 0, 3, 2], Point::new(1 - end.x, min.y), &|tile| {
                tile.map_planes(|plane| plane.map(u64::reverse_bits))
            }),
            Turn::FlipY => self.map_tiles([2, 3, 0, 1], Point::new(min.x, 1 - end.y), &|tile| {
                tile.map_planes(|plane| std::array::from_fn(|y| plane[63 - y]))
            }),
            Turn::Transpose => {
                self.map_tiles([0, 2, 1, 3], Point::new(min.y, min.x), &|tile| tile.map_planes(tile::transposed))
            }
            Turn::Clockwise => self.turned(Turn::Transpose).turned(Turn::FlipX),
            Turn::Anticlockwise => self.turned(Turn::Transpose).turned(Turn::FlipY),
        }
    }

    /// Flips or rotates the pattern and `frame` together about the frame's centre, and returns both.
    pub(crate) fn turned_in(&self, frame: &Rect, turn: Turn) -> (Self, Rect) {
        let turned_frame = Self::solid(frame).turned(turn).bounds().unwrap_or_else(|| frame.clone());
        let back = &frame.centre() - &turned_frame.centre();
        (self.turned(turn).translated(&back), turned_frame.translated(&back))
    }

    /// Replaces every state other than 0.
    pub(crate) fn map_states(&self, replace: impl Fn(u8) -> u8) -> Self {
        self.map_tiles([0, 1, 2, 3], self.origin.clone(), &|tile| {
            let mut mapped = Tile::default();
            if let [only] = &tile.planes[..] {
                for (y, &row) in only.iter().enumerate() {
                    mapped.add(y, row, replace(1));
                }
            } else {
                for y in 0..64 {
                    for x in set_bits(tile.occupied_row(y)) {
                        mapped.add(y, 1 << x, replace(tile.state(x, y)));
                    }
                }
            }
            mapped
        })
    }

    /// Replaces each tile that has cells.
    pub(crate) fn with_tiles(&self, change: &dyn Fn(&Tile) -> Tile) -> Self {
        self.map_tiles([0, 1, 2, 3], self.origin.clone(), change)
    }

    /// Swaps the present and the previous generation of a second-order rule, which reverses time.
    pub(crate) fn time_reversed(&self) -> Self {
        self.map_tiles([0, 1, 2, 3], self.origin.clone(), &|tile| Tile { planes: vec![*tile.plane(1), *tile.plane(0)] })
    }

    /// Returns whether any cell is in state `least` or higher.
    pub(crate) fn has_states_from(&self, least: u16) -> bool {
        let is_high =
            |tile: &Tile| 1 << tile.planes.len() > least && tile.cells().any(|cell| u16::from(cell.2) >= least);
        let mut found = false;
        self.for_each_node(|node| found = found || matches!(node, tree::Node::Leaf(tile) if is_high(tile)));
        found
    }

    /// The cells in state `least` or higher.
    pub(crate) fn states_from(&self, least: u16) -> Self {
        self.map_tiles([0, 1, 2, 3], self.origin.clone(), &|tile| {
            let mut high = Tile::default();
            if 1 << tile.planes.len() > least {
                for y in 0..64 {
                    for x in set_bits(tile.occupied_row(y)) {
                        let state = tile.state(x, y);
                        if u16::from(state) >= least {
                            high.add(y, 1 << x, state);
                        }
                    }
                }
            }
            high
        })
    }

    /// Applies `change` to every tile, and puts the quadrants of every branch in the given `order`.
    fn map_tiles(&self, order: [usize; 4], origin: Point, change: &dyn Fn(&Tile) -> Tile) -> Self {
        Self::from_tree(tree::map(&self.root, order, change, &mut HashMap::new()), self.level, origin)
    }
}
