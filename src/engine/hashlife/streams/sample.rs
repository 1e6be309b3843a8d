//! Samples the squares that plain HashLife is computing, to measure how much of its time StreamLife would save.

use super::motion::Directions;
use crate::engine::hashlife::arena::hash_words;
use crate::engine::hashlife::leaves::{Id, LeafStep};
use crate::engine::hashlife::method::Sample;
use crate::engine::hashlife::stop::Stop;
use crate::engine::hashlife::store::{NewEntries, Store, four};
use crate::engine::hashlife::worker::{Report, Worker};

/// Work on squares that are fewer levels than this above the base level counts towards the square that it is part of.
const MIN_SAMPLED_HEIGHT: u32 = 2;
/// A sample looks at this many random places in one square.
const PLACES_PER_SAMPLE: u64 = 12;

/// Returns a random descendant that is not empty, this many levels down.
fn random_descendant(store: &Store, mut id: Id, levels: u32, seed: u64) -> Id {
    for level in 0..levels {
        let children: Vec<Id> = store.children(id).into_iter().filter(|&child| child != 0).collect();
        id = children[hash_words(&[seed, level.into()]) as usize % children.len()];
    }
    id
}

impl Worker<'_> {
    /// Reports what a random square of the batch holds.
    #[cold]
    pub(in crate::engine::hashlife) fn take_sample(&mut self, batch: &[Id], level: u32) -> Result<(), Stop> {
        if level < self.base_level + MIN_SAMPLED_HEIGHT {
            return Ok(());
        }
        self.safe_point(NewEntries::for_leaves(9 * PLACES_PER_SAMPLE as usize))?;
        let seed = hash_words(&[self.safe_points.into()]);
        let square = batch[seed as usize % batch.len()];
        let mut common = Directions::ALL;
        let mut axes = Directions::ALL;
        for place in 0..PLACES_PER_SAMPLE {
            let part = random_descendant(self.access.store(), square, level - self.base_level - 1, seed ^ place);
            for directions in self.directions_within(part) {
                common = common.and(directions);
                axes = axes.and(directions.both_ways());
            }
            if axes == Directions::NONE {
                return self.report(Report::Sample(Sample::Other));
            }
        }
        self.report(Report::Sample(if common == Directions::NONE { Sample::TwoWay } else { Sample::OneWay }))
    }

    /// Returns the directions of the nine base squares in a square of 4x4 leaves.
    fn directions_within(&mut self, id: Id) -> [Directions; 9] {
        let store = self.access.store();
        let leaves = store.grandchildren(id);
        let squares: [[Id; 4]; 9] = std::array::from_fn(|part| four::<4>(&leaves, part % 3, part / 3));
        let mut results = [0; 9];
        store.advance_leaves(self.scratch, &squares, LeafStep { generations: 8, phase: 0 }, &mut results);
        std::array::from_fn(|part| {
            Directions::of_base_square(&store.base_rows(squares[part]), &store.leaf_rows(results[part]))
        })
    }
}
