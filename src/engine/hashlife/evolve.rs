//! HashLife's recursion, which computes the future of a square's middle from the futures of smaller, overlapping
//! squares.

use super::leaves::Id;
use super::store::{PENDING, ShortStep, Store, UNKNOWN};
use crate::engine::error::EngineError;
use crate::engine::options::Options;
use crate::{Progress, Rule, text};
use std::time::Instant;

/// The recursion handles this many squares at a time, so that the cache misses of their lookups overlap.
const BATCH: usize = 48;

/// A step is assumed to make no progress once it has filled the memory this many times, and with this many bytes in
/// total.
const MAX_COLLECTIONS: u64 = 100;
const MAX_COLLECTED_BYTES: u64 = 1 << 30;

/// The reason why the recursion stopped early. The type is small so that results are returned in registers.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    Cancelled,
    OutOfMemory,
    PastDeadline,
}

pub(super) struct Evolver {
    pub store: Store,
    /// The phase in time at which the current step starts. It is 0 unless the step is shorter than the rule's period.
    pub phase: usize,
    /// The squares that the calls in progress still need. The collector keeps them.
    pub pinned: Vec<Id>,
    pub cancel: Progress,
    pub deadline: Option<Instant>,
    /// The collector runs when the store grows past this size. The threshold rises over time, up to `ceiling`.
    threshold: u64,
    pub ceiling: u64,
    memory_limit: u64,
    /// How often the ceiling has been reached during this step.
    pub collections: u64,
    calls: u32,
    groups: Vec<[Id; 4]>,
    joined: Vec<Id>,
}

impl Evolver {
    pub(super) fn new(rule: &Rule, options: &Options) -> Self {
        let mut evolver = Self {
            store: Store::new(rule, options.simd, options.memory_limit.min(Store::MAX_BYTES)),
            phase: 0,
            pinned: Vec::new(),
            cancel: Progress::default(),
            deadline: None,
            threshold: 0,
            ceiling: 0,
            memory_limit: 0,
            collections: 0,
            calls: 0,
            groups: Vec::new(),
            joined: Vec::new(),
        };
        evolver.set_memory_limit(options.memory_limit);
        evolver
    }

    pub(super) fn set_memory_limit(&mut self, bytes: u64) {
        // The other three eighths are for the collector's own lists, and for a hash table that is doubling.
        self.memory_limit = bytes;
        self.ceiling = (bytes / 8 * 5).min(Store::MAX_BYTES);
        self.threshold = self.threshold.max(512 << 20).min(self.ceiling);
    }

    pub(super) fn error_for(&self, stop: Stop) -> EngineError {
        match stop {
            Stop::Cancelled | Stop::PastDeadline => EngineError::Cancelled,
            Stop::OutOfMemory => EngineError::OutOfMemory(format!(
                "the pattern does not fit in the memory limit of {}",
                text::bytes(self.memory_limit)
            )),
        }
    }

    /// Collects garbage if the store has passed the threshold. Cached results are dropped only if keeping them would
    /// leave too little memory.
    #[cold]
    pub(super) fn collect_if_needed(&mut self) -> Result<(), Stop> {
        if self.store.bytes() <= self.threshold {
            return Ok(());
        }
        self.collections += u64::from(self.threshold == self.ceiling);
        self.store.collect(&self.pinned, true);
        self.threshold = self.threshold.max(self.store.bytes() * 3).min(self.ceiling);
        if self.store.bytes() > self.ceiling / 3 * 2 {
            self.store.collect(&self.pinned, false);
        }
        let is_nearly_full = self.store.bytes() > self.ceiling / 10 * 9;
        let max_collections = MAX_COLLECTIONS.max(MAX_COLLECTED_BYTES / self.ceiling.max(1 << 20));
        if is_nearly_full || self.collections > max_collections { Err(Stop::OutOfMemory) } else { Ok(()) }
    }

    #[inline(always)]
    fn check(&mut self) -> Result<(), Stop> {
        self.calls = self.calls.wrapping_add(1);
        if self.calls.is_multiple_of(256) && self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(Stop::PastDeadline);
        }
        match self.calls % 4 {
            0 if self.cancel.is_cancelled() => Err(Stop::Cancelled),
            0 => self.collect_if_needed(),
            _ => Ok(()),
        }
    }

    /// Returns the middle half of a pinned square after `2^step` generations. `step` must be at most `level - 2`.
    pub(super) fn advance(&mut self, id: Id, level: u32, step: u32) -> Result<Id, Stop> {
        let depth = self.pinned.len();
        if id == 0 || step == level - 2 {
            self.pinned.push(id);
            self.resolve(depth, level)?;
            return Ok(self.pinned.remove(depth));
        }
        let key = (id, ShortStep { length: step as u16, phase: self.phase as u16 });
        if let Some(&known) = self.store.short_results.get(&key) {
            return Ok(known);
        }
        let result = if level == self.store.base_level {
            self.run_leaves(self.store.children(id), 1 << step)
        } else {
            self.check()?;
            let cells = self.grandchildren(id);
            let middles = self.middles(std::array::from_fn(|part| four::<4>(&cells, part % 3, part / 3)), level - 1);
            self.store.join_all(&overlapping(&middles), &mut self.pinned);
            if step == level - 3 {
                self.resolve(depth, level - 1)?;
            } else {
                for place in depth..depth + 4 {
                    self.pinned[place] = self.advance(self.pinned[place], level - 1, step)?;
                }
            }
            let parts = self.pinned[depth..].as_chunks().0[0];
            self.pinned.truncate(depth);
            self.store.join(parts)
        };
        self.store.short_results.insert(key, result);
        Ok(result)
    }

    /// Replaces each pinned square from index `depth` onwards with its result.
    fn resolve(&mut self, depth: usize, level: u32) -> Result<(), Stop> {
        let mut next = depth;
        while next < self.pinned.len() {
            // Neither of these two loops branches on the results that it finds, because such a branch would be
            // unpredictable.
            let mut places = [0; BATCH];
            let mut waiting = 0;
            for id in &mut self.pinned[next..] {
                if waiting == BATCH {
                    break;
                }
                let result = self.store.nodes[*id].result;
                *id = std::hint::select_unpredictable(result == UNKNOWN, *id, result);
                places[waiting] = next as u32;
                waiting += usize::from(result == UNKNOWN);
                next += 1;
            }
            let mut batch = [0; BATCH];
            let mut distinct = 0;
            for &place in &places[..waiting] {
                batch[distinct] = self.pinned[place as usize];
                let result = &mut self.store.nodes[batch[distinct]].result;
                distinct += usize::from(std::mem::replace(result, PENDING) == UNKNOWN);
            }
            match &batch[..distinct] {
                [] => {}
                batch if level == self.store.base_level => self.compute_leaves(batch),
                batch => self.compute(batch, level).inspect_err(|_| {
                    for &id in batch {
                        self.store.nodes[id].result = UNKNOWN;
                    }
                })?,
            }
            for &place in &places[..waiting] {
                self.pinned[place as usize] = self.store.nodes[self.pinned[place as usize]].result;
            }
        }
        Ok(())
    }

    fn compute_leaves(&mut self, batch: &[Id]) {
        self.groups.clear();
        self.groups.extend(batch.iter().map(|&id| self.store.children(id)));
        let generations = 1 << (self.store.base_level - 2);
        let results = &mut [0; BATCH][..batch.len()];
        self.store.leaves.advance(&self.groups, generations, 0, results);
        batch.iter().zip(results).for_each(|(&id, result)| self.store.nodes[id].result = *result);
    }

    /// Computes the result of each pinned square in a batch. Its nine overlapping parts are advanced, joined into four,
    /// advanced again, and joined into one.
    fn compute(&mut self, batch: &[Id], level: u32) -> Result<(), Stop> {
        self.check()?;
        let depth = self.pinned.len();
        self.groups.clear();
        for &id in batch {
            let cells = self.grandchildren(id);
            self.groups.extend([
                four::<4>(&cells, 1, 0),
                four::<4>(&cells, 0, 1),
                four::<4>(&cells, 1, 1),
                four::<4>(&cells, 2, 1),
                four::<4>(&cells, 1, 2),
            ]);
        }
        self.joined.clear();
        self.store.join_all(&self.groups, &mut self.joined);
        for (&id, &[north, west, centre, east, south]) in batch.iter().zip(self.joined.as_chunks().0) {
            let [nw, ne, sw, se] = self.store.children(id);
            self.pinned.extend([nw, north, ne, west, centre, east, sw, south, se]);
        }
        self.resolve(depth, level - 1)?;

        self.groups.clear();
        self.pinned[depth..].as_chunks().0.iter().for_each(|nine| self.groups.extend(overlapping(nine)));
        self.pinned.truncate(depth);
        self.store.join_all(&self.groups, &mut self.pinned);
        self.resolve(depth, level - 1)?;

        self.joined.clear();
        self.store.join_all(self.pinned[depth..].as_chunks().0, &mut self.joined);
        self.pinned.truncate(depth);
        batch.iter().zip(&self.joined).for_each(|(&id, &result)| self.store.nodes[id].result = result);
        Ok(())
    }

    /// Returns the 4x4 grandchildren of a square, row by row.
    #[inline(always)]
    pub(super) fn grandchildren(&self, id: Id) -> [Id; 16] {
        let [nw, ne, sw, se] = self.store.children(id);
        let [a, b, c, d] =
            [self.store.children(nw), self.store.children(ne), self.store.children(sw), self.store.children(se)];
        [a[0], a[1], b[0], b[1], a[2], a[3], b[2], b[3], c[0], c[1], d[0], d[1], c[2], c[3], d[2], d[3]]
    }

    /// Returns the middle halves of nine squares of this level. Each square is given as its four children.
    fn middles(&mut self, squares: [[Id; 4]; 9], level: u32) -> [Id; 9] {
        let mut middles = [0; 9];
        if level == self.store.base_level {
            self.store.leaves.advance(&squares, 0, 0, &mut middles);
        } else {
            let inner = |children: [Id; 4]| std::array::from_fn(|part| self.store.children(children[part])[3 - part]);
            let groups = squares.map(inner);
            self.joined.clear();
            self.store.join_all(&groups, &mut self.joined);
            middles.copy_from_slice(&self.joined);
        }
        middles
    }

    fn run_leaves(&mut self, leaves: [Id; 4], generations: usize) -> Id {
        let mut middle = [0];
        self.store.leaves.advance(&[leaves], generations, self.phase, &mut middle);
        middle[0]
    }
}

/// Returns the 2x2 block at `(x, y)` from squares that are listed in rows of `SIDE`.
#[inline(always)]
pub(super) fn four<const SIDE: usize>(squares: &[Id], x: usize, y: usize) -> [Id; 4] {
    let first = y * SIDE + x;
    [squares[first], squares[first + 1], squares[first + SIDE], squares[first + SIDE + 1]]
}

/// Returns the four 2x2 blocks within 3x3 squares.
#[inline(always)]
fn overlapping(nine: &[Id; 9]) -> [[Id; 4]; 4] {
    [four::<3>(nine, 0, 0), four::<3>(nine, 1, 0), four::<3>(nine, 0, 1), four::<3>(nine, 1, 1)]
}
