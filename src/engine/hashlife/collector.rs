//! Keeps the store within its memory limit, by freeing the squares that are no longer needed.

use super::leaves::{Id, LEAF};
use super::stop::Stop;
use super::store::{FIRST_CLAIM, Store, UNKNOWN};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A store that is smaller than this is never collected, unless the memory limit requires it.
const FIRST_THRESHOLD: u64 = 512 << 20;
/// A step is assumed to make no progress once it has filled the memory this many times, and with this many bytes in
/// total.
const MAX_COLLECTIONS: u64 = 100;
const MAX_COLLECTED_BYTES: u64 = 1 << 30;

/// Decides when to collect garbage, and how much of the cache to give up.
pub(super) struct Collector {
    /// Garbage is collected when the store grows past this size. The threshold rises over time, up to `ceiling`.
    threshold: u64,
    pub ceiling: u64,
    /// How often the ceiling has been reached during this step.
    pub collections: u64,
}

impl Collector {
    pub(super) fn new(memory_limit: u64) -> Self {
        let mut collector = Self { threshold: 0, ceiling: 0, collections: 0 };
        collector.set_memory_limit(memory_limit);
        collector
    }

    pub(super) fn set_memory_limit(&mut self, bytes: u64) {
        // The other three eighths are for the collector's own lists, and for a hash table that is doubling.
        self.ceiling = (bytes / 8 * 5).min(Store::MAX_BYTES);
        self.threshold = self.threshold.max(FIRST_THRESHOLD).min(self.ceiling);
    }

    pub(super) fn is_due(&self, store: &Store) -> bool {
        store.bytes() > self.threshold
    }

    /// Frees what cannot be reached from the roots. Cached results are dropped only if keeping them would leave too
    /// little memory.
    pub(super) fn collect(&mut self, store: &mut Store, roots: &[Id]) -> Result<(), Stop> {
        self.collections += u64::from(self.threshold == self.ceiling);
        let mut marks = Marks::of(store, roots, FollowedLinks::ChildrenAndResults);
        if marks.bytes_after_sweep(store) > self.ceiling / 3 * 2 {
            self.threshold = self.ceiling;
            drop(marks);
            marks = Marks::of(store, roots, FollowedLinks::Children);
        }
        sweep(store, &marks);
        self.threshold = self.threshold.max(store.bytes() * 3).min(self.ceiling);
        let is_nearly_full = store.bytes() > self.ceiling / 10 * 9;
        let max_collections = MAX_COLLECTIONS.max(MAX_COLLECTED_BYTES / self.ceiling.max(1 << 20));
        if is_nearly_full || self.collections > max_collections { Err(Stop::OutOfMemory) } else { Ok(()) }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum FollowedLinks {
    Children,
    ChildrenAndResults,
}

/// Says which nodes and leaves can be reached from the roots.
struct Marks {
    nodes: Vec<AtomicBool>,
    leaves: Vec<AtomicBool>,
}

impl Marks {
    /// Searches breadth first, so that each round can be divided among threads and its nodes can be prefetched.
    fn of(store: &Store, roots: &[Id], follow: FollowedLinks) -> Self {
        const PREFETCH_DISTANCE: usize = 12;
        let threads = &store.threads;
        let marks = Self { nodes: threads.defaults(store.nodes.end()), leaves: threads.defaults(store.leaves.end()) };
        marks.nodes[0].store(true, Relaxed);
        marks.leaves[0].store(true, Relaxed);
        let mut round = Vec::new();
        for &root in roots {
            marks.mark(root, &mut round);
        }
        while !round.is_empty() {
            let found = threads.map_ranges(round.len(), &|places| {
                let mut found = Vec::new();
                for place in places {
                    store.nodes.prefetch_value(round.get(place + PREFETCH_DISTANCE).map_or(0, |&id| id), 1);
                    for child in store.children(round[place]) {
                        marks.mark(child, &mut found);
                    }
                    let result = store.result(round[place]);
                    if follow == FollowedLinks::ChildrenAndResults && result < FIRST_CLAIM {
                        marks.mark(result, &mut found);
                    }
                }
                found
            });
            round = found.concat();
        }
        marks
    }

    fn mark_of(&self, id: Id) -> &AtomicBool {
        if id & LEAF == 0 { &self.nodes[id as usize] } else { &self.leaves[(id & !LEAF) as usize] }
    }

    /// Two threads may both find that a node is new. It is then visited twice, which does no harm.
    fn mark(&self, id: Id, new_nodes: &mut Vec<Id>) {
        if !self.has(id) {
            self.mark_of(id).store(true, Relaxed);
            if id & LEAF == 0 {
                new_nodes.push(id);
            }
        }
    }

    fn has(&self, id: Id) -> bool {
        self.mark_of(id).load(Relaxed)
    }

    fn bytes_after_sweep(&self, store: &Store) -> u64 {
        let count = |marks: &[AtomicBool]| -> usize {
            let count_in = |range: Range<usize>| marks[range].iter().filter(|mark| mark.load(Relaxed)).count();
            store.threads.map_ranges(marks.len(), &count_in).iter().sum()
        };
        let kept = store.nodes.bytes_for(count(&self.nodes)) + store.leaves.bytes_for(count(&self.leaves));
        store.bytes() - store.nodes.bytes() - store.leaves.bytes() + kept
    }
}

fn sweep(store: &mut Store, marks: &Marks) {
    store.threads.map_ranges(store.nodes.end(), &|indices| {
        for id in indices.start as Id..indices.end as Id {
            // A claim stays, because its worker goes on after the collection.
            let result = store.result(id);
            if marks.has(id) && result < FIRST_CLAIM && !marks.has(result) {
                store.set_result(id, UNKNOWN);
            }
            if let Some(motions) = &store.motions {
                motions[id as usize].lane_set.store(0, Relaxed);
                if !marks.has(id) {
                    motions[id as usize].directions.store(0, Relaxed);
                }
            }
        }
    });
    store.short_results.with_map(|map| {
        map.retain(|&(id, _), &mut result| marks.has(id) && marks.has(result));
        map.shrink_to_fit();
    });
    store.lane_sets.sweep(|index| index == 0, &store.threads);
    store.nodes.sweep(|index| marks.nodes[index].load(Relaxed), &store.threads);
    store.leaves.sweep(|index| marks.leaves[index].load(Relaxed), &store.threads);
}
