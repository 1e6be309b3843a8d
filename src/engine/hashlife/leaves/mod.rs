//! The smallest squares of the quadtree. Their futures are computed directly, without recursion.
//!
//! [`LeafFormat`] says how their cells are stored, and [`for_rule`] picks one of its two implementations. A large leaf
//! saves levels of lookups, but there are more distinct large leaves, and each is expensive to compute. Patterns under
//! a rule table are mostly finely detailed constructions, so they get the 4x4 leaves of [`bytes`]. Other rules get the
//! 16x16 leaves of [`bit_planes`].

mod bit_planes;
mod bytes;
mod interface;

pub(super) use interface::{Id, LEAF, LeafFormat, LeafScratch, LeafStep};

use crate::Rule;
use fearless_simd::Level;

pub(super) fn for_rule(rule: &Rule, simd: Level) -> Box<dyn LeafFormat> {
    match rule.diagram() {
        Some(_) => Box::new(bytes::ByteLeaves::new(rule)),
        None => Box::new(bit_planes::BitPlaneLeaves::new(rule, simd)),
    }
}
