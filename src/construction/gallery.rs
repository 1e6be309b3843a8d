//! The results of a placement search, grouped by their outcome.

use super::outcome::Outcome;
use crate::Pattern;
use std::collections::BTreeMap;

/// A group keeps this many of its placements.
const MAX_KEPT: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Placement {
    /// The number of the candidate. Those nearest to the middle of the area have the lowest.
    pub(super) number: u64,
    /// The ghost's cells, where they are put.
    pub cells: Pattern,
    /// What is left of the ghost and its reaction.
    pub remains: Pattern,
}

/// The placements that have the same outcome.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Group {
    pub count: u64,
    /// Those with the lowest numbers, in order.
    pub placements: Vec<Placement>,
}

/// It does not depend on the order in which the placements were tried.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Gallery {
    /// The number of placements that there are, and of those that have been tried.
    pub total: u64,
    pub tried: u64,
    /// The number of placements that meet nothing, and of those that lie on live cells, touch them or leave the grid.
    pub untouched: u64,
    pub blocked: u64,
    groups: BTreeMap<Outcome, Group>,
}

impl Gallery {
    /// Returns the groups, with the cleanest outcome first.
    pub(crate) fn groups(&self) -> Vec<(&Outcome, &Group)> {
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_by_key(|(outcome, _)| outcome.rank());
        groups
    }

    pub(super) fn add(&mut self, outcome: Outcome, count: u64, placements: Vec<Placement>) {
        let group = self.groups.entry(outcome).or_default();
        group.count += count;
        group.placements.extend(placements);
        group.placements.sort_by_key(|placement| placement.number);
        group.placements.truncate(MAX_KEPT);
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.tried += other.tried;
        self.untouched += other.untouched;
        self.blocked += other.blocked;
        for (outcome, Group { count, placements }) in other.groups {
            self.add(outcome, count, placements);
        }
    }
}
