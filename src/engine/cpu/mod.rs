//! The `cpu` engine. It has three implementations, which all get their threads from [`CpuResources`].
//!
//! [`Dense`] holds a bounded grid in two bitmaps, and advances it in [`blocks`] that fit in cache. [`Sparse`] runs a
//! 3x3 rule on the plane or on a strip, and stores only the [`patches`] that hold cells. [`RangedPlane`] runs Larger
//! than Life there, on tiles. All three skip the parts of the world that have not changed.
//!
//! [`SoupWorld`] is not an engine. It runs the small worlds of a soup search on the same kernels.

mod blocks;
mod cellwise;
mod dense;
mod halo;
mod measure;
mod patches;
mod ranged;
mod repeat;
mod resources;
mod soup_world;
mod sparse;
mod strip;
mod visit;

pub(super) use dense::Dense;
pub(super) use ranged::RangedPlane;
pub(super) use resources::CpuResources;
pub(crate) use soup_world::{SoupWorld, Trace};
pub(super) use sparse::Sparse;
