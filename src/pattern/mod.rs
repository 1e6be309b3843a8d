//! Immutable patterns of cells, of any size and at any position.
//!
//! A [`Pattern`] is a quadtree (`tree`) whose leaves are [`Tile`]s of 64x64 cells, stored as bit planes. Subtrees are
//! reference-counted and shared, so a clone is cheap and an edit copies only what it changes. A [`PatternBuilder`]
//! collects cells in any order and builds the tree once. A [`Soup`] fills a rectangle with seeded random cells, and a
//! [`Turn`] flips or rotates a pattern.
//!
//! The [`walk::Quadtree`] trait provides the queries that a pattern and HashLife's tree have in common, such as the
//! bounding box.
//! A [`raster::View`] says which part of the world is visible, and at what scale. The trait draws that part into a
//! [`raster::Raster`].

mod builder;
mod cells;
mod orientation;
pub(crate) mod raster;
mod soup;
#[cfg(test)]
mod tests;
pub(crate) mod tile;
mod transform;
pub(crate) mod tree;
pub(crate) mod walk;

pub(crate) use builder::PatternBuilder;
pub use cells::Pattern;
pub(crate) use cells::{Cell, PlacedTile, grow_towards, level_for};
pub(crate) use orientation::Orientation;
pub use soup::Soup;
pub(crate) use tile::Tile;
pub use transform::Turn;
