//! Finds the minimum and the maximum isotropic rule in which a pattern evolves the same way.

use super::definition::{Definition, Rule};
use super::family::Family;
use super::hensel;
use super::neighbourhood::{Neighbourhood, OFFSETS};
use super::three_by_three::ThreeByThree;
use super::truth_table::TruthTable;

/// The arrangements of 3x3 cells that occur while a pattern evolves.
#[derive(Default)]
pub(crate) struct SeenNeighbourhoods(TruthTable);

impl SeenNeighbourhoods {
    pub(crate) fn add(&mut self, is_alive: impl Fn(i64, i64) -> bool) {
        self.0.set(OFFSETS.iter().fold(0, |index, &(dx, dy)| index << 1 | usize::from(is_alive(dx, dy))));
    }
}

impl Rule {
    /// Returns whether the rule has two states, is isotropic on the Moore neighbourhood, and neither alternates nor
    /// has B0.
    pub(crate) fn has_extremes(&self) -> bool {
        matches!(self.definition(), Definition::ThreeByThree(base_rule, Family::TwoState | Family::Generations(2))
            if base_rule.shape == Neighbourhood::Moore
                && base_rule.is_symmetric()
                && base_rule.phases() == 1
                && !base_rule.table().get(0))
    }

    /// The minimum and the maximum rule. Call it only if [`Self::has_extremes`] is true.
    pub(crate) fn extremes(&self, SeenNeighbourhoods(seen): &SeenNeighbourhoods) -> Option<[Self; 2]> {
        let Definition::ThreeByThree(base_rule, _) = self.definition() else { return None };
        let needed = TruthTable::from_fn(|index| index == 0 || hensel::images(index).any(|image| seen.get(image)));
        Some([base_rule.table() & needed, base_rule.table() | !needed].map(|table| {
            Self::from_definition(Definition::ThreeByThree(
                ThreeByThree::new(Neighbourhood::Moore, table),
                Family::TwoState,
            ))
        }))
    }
}
