//! Keeps a pattern's cells in their places within the 2x2 blocks of a Margolus rule.
//!
//! The blocks begin at the corner of a bounded grid, so they lie differently on different grids. Under every other rule,
//! these methods ask for no move.

use super::definition::{Definition, Rule};
use super::period::Period;
use crate::geometry::Point;
use crate::topology::Topology;

impl Rule {
    pub(crate) fn has_blocks(&self) -> bool {
        self.period() == Period::BLOCKS
    }

    /// Returns the corner of the block that holds a cell in even generations. Without blocks, that is the cell itself.
    pub(crate) fn block_corner(&self, cell: Point) -> Point {
        if let Definition::Circuit(rule) = self.definition() { rule.family.block_corner(cell) } else { cell }
    }

    /// Returns the move that takes cells from this rule's blocks to the same places in another rule's blocks. If the
    /// other grid is larger, the cells stay on it.
    pub(crate) fn move_to_blocks_of(&self, other: &Self) -> Point {
        if !self.has_blocks() || !other.has_blocks() {
            return Point::default();
        }
        let difference = &self.block_corner(Point::default()) - &other.block_corner(Point::default());
        let along = |differs: bool, old_side: u32, new_side: u32| match differs {
            false => 0,
            true if new_side > old_side => -1,
            true => 1,
        };
        let (old, new) = (self.topology(), other.topology());
        Point::new(along(difference.x.bit(0), old.width, new.width), along(difference.y.bit(0), old.height, new.height))
    }

    /// The same automaton on the infinite plane, with its blocks where another rule has them.
    pub(crate) fn with_blocks_of(&self, other: &Self) -> Self {
        let Definition::Circuit(rule) = self.definition() else { return self.clone() };
        Self::from_definition(Definition::Circuit(rule.starting_at(&other.block_corner(Point::default()))))
    }

    /// The same automaton on the infinite plane, with its blocks or triangles where they are now. Its spelling does not
    /// say where those are, so a pattern that may be saved needs [`Self::on_the_plane`] instead.
    pub(crate) fn without_edges(&self) -> Self {
        let on_the_plane = self.on_the_plane();
        if self.period().varies_in_space() && on_the_plane.topology().is_plane() {
            self.on_unchecked(Topology::PLANE)
        } else {
            on_the_plane
        }
    }
}
