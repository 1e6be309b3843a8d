//! The least and the greatest isotropic rule that agree on all that a pattern needs.

use super::definition::{Definition, Rule};
use super::family::Family;
use super::hensel;
use super::neighbourhood::{Neighbourhood, OFFSETS};
use super::three_by_three::ThreeByThree;
use super::truth_table::TruthTable;

/// The arrangements of 3x3 cells that occur in a pattern's life.
#[derive(Default)]
pub(crate) struct SeenNeighbourhoods(TruthTable);

impl SeenNeighbourhoods {
    pub(crate) fn add(&mut self, is_alive: impl Fn(i64, i64) -> bool) {
        self.0.set(OFFSETS.iter().fold(0, |index, &(dx, dy)| index << 1 | usize::from(is_alive(dx, dy))));
    }
}

impl Rule {
    /// Whether it has two states, is isotropic on the eight neighbours, and lacks B0.
    pub(crate) fn has_extremes(&self) -> bool {
        matches!(self.definition(), Definition::ThreeByThree(near, Family::TwoState | Family::Generations(2))
            if near.shape == Neighbourhood::Moore && near.is_symmetric() && !near.table().get(0))
    }

    /// For a rule that [`Self::has_extremes`].
    pub(crate) fn extremes(&self, SeenNeighbourhoods(met): &SeenNeighbourhoods) -> Option<[Self; 2]> {
        let Definition::ThreeByThree(near, _) = self.definition() else { return None };
        let needed = TruthTable::from_fn(|index| index == 0 || hensel::images(index).any(|image| met.get(image)));
        Some([near.table() & needed, near.table() | !needed].map(|table| {
            Self::on_plane(Definition::ThreeByThree(ThreeByThree::new(Neighbourhood::Moore, table), Family::TwoState))
        }))
    }
}
