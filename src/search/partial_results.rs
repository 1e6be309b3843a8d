//! Collects one thread's findings, so that it needs the shared haul only once for each batch.

use super::catalogue::Species;
use super::haul::{Find, Growth, Haul, Plan, SoupLifespan};
use std::ops::Range;
use std::sync::Arc;

pub(super) struct PartialResults {
    /// Everything except the objects.
    haul: Haul,
    /// The objects, by the index of their species. An index is faster to look up than an apgcode.
    finds: Vec<Option<Find>>,
    /// A soup that settles before this generation cannot be among the longest-lived.
    min_notable_age: u64,
}

impl PartialResults {
    pub(super) fn new(plan: &Plan) -> Self {
        Self { haul: Haul::new(plan.clone()), finds: Vec::new(), min_notable_age: 0 }
    }

    pub(super) fn add_objects(&mut self, soup: u64, index: usize, species: &Arc<Species>, count: u64) {
        if self.finds.len() <= index {
            self.finds.resize(index + 1, None);
        }
        let new_find = || Find { species: species.clone(), count: 0, samples: Vec::new() };
        let find = self.finds[index].get_or_insert_with(new_find);
        find.count += count;
        find.add_sample(soup);
    }

    /// Records that a soup had settled by generation `age`.
    pub(super) fn add_settled(&mut self, soup: u64, age: u64) {
        if age >= self.min_notable_age {
            self.haul.unmeasured.push(SoupLifespan { soup, lifespan: age });
        }
    }

    pub(super) fn add_unresolved(&mut self, soup: u64, growth: Option<Growth>) {
        self.haul.unresolved.insert(soup, growth);
    }

    pub(super) fn mark_done(&mut self, soups: Range<u64>) {
        self.haul.done.push(soups);
    }

    /// Moves everything into `total`, and is then ready for the next batch.
    pub(super) fn merge_into(&mut self, total: &mut Haul) {
        let mut batch = std::mem::replace(&mut self.haul, Haul::new(total.plan.clone()));
        batch.finds = self.finds.drain(..).flatten().map(|find| (find.species.apgcode.clone(), find)).collect();
        total.add(batch);
        self.min_notable_age = total.min_notable_age();
    }
}
