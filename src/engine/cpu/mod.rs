//! The `cpu` engine. It has three implementations, which all get their threads from [`CpuResources`].
//!
//! [`Dense`] holds a bounded grid in two bitmaps, and advances it in [`blocks`] that fit in cache. [`Sparse`] runs a
//! 3x3 rule on the plane or on a strip, and stores only the [`patches`] that hold cells. [`RangedPlane`] runs Larger
//! than Life there, on tiles. All three skip the parts of the world that have not changed.
//!
//! [`Dish`] is not an engine. It runs the small worlds of a soup search on the same kernels.

mod blocks;
mod cellwise;
mod dense;
mod dish;
mod halo;
mod measure;
mod patches;
mod ranged;
mod repeat;
mod resources;
mod sparse;
mod strip;
mod visit;

pub(super) use dense::Dense;
pub(crate) use dish::{Dish, Trace};
pub(super) use ranged::RangedPlane;
pub(super) use resources::CpuResources;
pub(super) use sparse::Sparse;
