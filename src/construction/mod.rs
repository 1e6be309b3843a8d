//! Helps to build patterns out of objects: finds the objects, their copies and their lanes, and tries where to put one.
//!
//! A `Splitter` divides the present cells into objects without running the world. [`count_objects`] and [`object_at`]
//! use it directly, and [`Lanes`] uses it to follow the spaceships. A [`Device`] is an eater or a reflector that knows
//! how it must lie on a lane. [`Copies`] are the places where a pattern occurs in any orientation and phase.
//!
//! An [`Outcome`] says what becomes of a pattern that is put into a world. It comes from comparing three runs: the
//! world alone, the pattern alone, and both together. [`preview`] finds it for one placement, and a [`PlacementSearch`]
//! for every placement in an area.
//!
//! Lists of cells are in machine integers, relative to an anchor cell.

mod cells;
mod copies;
mod cycle;
mod device;
mod error;
mod future;
mod gallery;
mod lanes;
mod neighbourhood;
mod orientation;
mod outcome;
mod placements;
mod present;
mod preview;
mod splitter;
#[cfg(test)]
mod tests;

pub(crate) use copies::Copies;
pub(crate) use device::{Device, Snap};
pub(crate) use gallery::{Gallery, Group};
pub(crate) use lanes::Lanes;
pub(crate) use outcome::Outcome;
pub(crate) use placements::PlacementSearch;
pub(crate) use present::{OBJECT_RADIUS, count_objects, object_at};
pub(crate) use preview::{Preview, preview};
