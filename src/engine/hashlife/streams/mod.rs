//! StreamLife, Adam P. Goucher's method for patterns in which streams of spaceships pass each other.
//!
//! HashLife meets each relative offset of two such streams as a new square. StreamLife therefore keeps the world in two
//! *layers*, whose live cells together are the world's cells. Spaceships that fly in one half of all directions are put
//! into the second layer, and everything else into the first. A *pair* is a node that holds one square of each layer,
//! and its result is a pair too. Where both squares hold only spaceships, on lanes that cannot meet, each is simply
//! moved. Everywhere else the usual recursion applies, and the smallest squares are merged, advanced and sorted into
//! the layers again. How the cells are sorted affects only the speed.
//!
//! [`motion`] defines what counts as a stream, [`lanes`] defines when two of them cannot meet, and both say why that is
//! exact. [`classify`] finds the motion and the lanes of squares, and [`pairs`] computes the results of pairs.
//! [`sample`] measures whether plain HashLife spends its time on streams.

mod classify;
mod lanes;
mod motion;
mod pairs;
mod sample;

pub(super) use pairs::{layers_of, merged_leaf, pair_children};

use crate::Rule;

/// Returns whether StreamLife can run a rule. It needs two states and the same transition in every generation. Which
/// spaceships a rule has is found by running it.
pub(super) fn suits(rule: &Rule) -> bool {
    rule.is_plain_two_state() && rule.period().time == 1
}
