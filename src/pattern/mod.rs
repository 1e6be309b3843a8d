//! Immutable cells with shared subtrees.

mod builder;
mod cells;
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
pub(crate) use cells::{Aligned, Cell, PlacedTile, grow_towards, level_for};
pub use soup::Soup;
pub(crate) use tile::Tile;
pub use transform::Turn;
