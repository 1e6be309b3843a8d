//! The recursion: the future of a square's middle, from the futures of overlapping smaller squares.

use super::leaves::Id;
use super::store::{PENDING, Store, UNKNOWN};
use crate::engine::{Options, SimulationError};
use crate::{Progress, Rule, text};
use std::time::Instant;

/// Squares go down the recursion this many at a time, so that their lookups wait for memory together.
const BATCH: usize = 48;

/// A step that has filled the memory this often, and with this much in all, is going round in circles.
const MAX_COLLECTIONS: u64 = 100;
const MAX_COLLECTED_BYTES: u64 = 1 << 30;

/// Stands for the length of a single step from an odd generation, among the results of short steps.
const ODD_STEP: u32 = u32::MAX;

/// Small, so that the recursion returns in registers.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    Cancelled,
    OutOfMemory,
    PastDeadline,
}

pub(super) struct Evolver {
    pub store: Store,
    /// Whether the step under way is a single one from an odd generation, under a rule that alternates.
    /// All other steps start from an even one.
    pub is_odd: bool,
    /// What the calls in progress still need, and the collector must keep.
    pub pinned: Vec<Id>,
    pub cancel: Progress,
    pub deadline: Option<Instant>,
    /// The collector runs when the store grows past this. It rises, up to the ceiling.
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
            is_odd: false,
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
        // The rest is for the collector's own lists, and for a table that doubles.
        (self.memory_limit, self.ceiling) = (bytes, (bytes / 8 * 5).min(Store::MAX_BYTES));
        self.threshold = self.threshold.max(512 << 20).min(self.ceiling);
    }

    pub(super) fn error_for(&self, stop: Stop) -> SimulationError {
        match stop {
            Stop::Cancelled | Stop::PastDeadline => SimulationError::Cancelled,
            Stop::OutOfMemory => SimulationError::OutOfMemory(format!(
                "the pattern does not fit in the memory limit of {}",
                text::bytes(self.memory_limit)
            )),
        }
    }

    /// Collects if it is time to. Results are given up only if keeping them leaves little room.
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
        if self.store.bytes() > self.ceiling / 10 * 9
            || self.collections > MAX_COLLECTIONS.max(MAX_COLLECTED_BYTES / self.ceiling.max(1 << 20))
        {
            Err(Stop::OutOfMemory)
        } else {
            Ok(())
        }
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

    /// The middle half of a pinned square, `2^step` generations on; `step` is at most `level - 2`.
    pub(super) fn advance(&mut self, id: Id, level: u32, step: u32) -> Result<Id, Stop> {
        let depth = self.pinned.len();
        if id == 0 || step == level - 2 {
            self.pinned.push(id);
            self.resolve(depth, level)?;
            return Ok(self.pinned.remove(depth));
        }
        let key = (id, if self.is_odd { ODD_STEP } else { step });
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

    /// Replaces the pinned squares from `depth` on by their results.
    fn resolve(&mut self, depth: usize, level: u32) -> Result<(), Stop> {
        let mut next = depth;
        while next < self.pinned.len() {
            // Neither loop branches on what it finds, which no processor could foresee.
            let (mut places, mut waiting) = ([0; BATCH], 0);
            for id in &mut self.pinned[next..] {
                if waiting == BATCH {
                    break;
                }
                let result = self.store.nodes[*id].result;
                *id = std::hint::select_unpredictable(result == UNKNOWN, *id, result);
                (places[waiting], waiting) = (next as u32, waiting + usize::from(result == UNKNOWN));
                next += 1;
            }
            let (mut batch, mut distinct) = ([0; BATCH], 0);
            for &place in &places[..waiting] {
                batch[distinct] = self.pinned[place as usize];
                let result = &mut self.store.nodes[batch[distinct]].result;
                distinct += usize::from(std::mem::replace(result, PENDING) == UNKNOWN);
            }
            match &batch[..distinct] {
                [] => {}
                batch if level == self.store.base_level => self.compute_leaves(batch),
                batch => self.compute(batch, level).inspect_err(|_| {
                    batch.iter().for_each(|&id| self.store.nodes[id].result = UNKNOWN);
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
        let (generations, results) = (1 << (self.store.base_level - 2), &mut [0; BATCH][..batch.len()]);
        self.store.leaves.advance(&self.groups, generations, self.is_odd, results);
        batch.iter().zip(results).for_each(|(&id, result)| self.store.nodes[id].result = *result);
    }

    /// Gives each of some pinned squares its result: nine overlapping parts are advanced, joined into
    /// four, advanced again, and joined into one.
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

    /// Row by row.
    #[inline(always)]
    pub(super) fn grandchildren(&self, id: Id) -> [Id; 16] {
        let [nw, ne, sw, se] = self.store.children(id);
        let [a, b, c, d] =
            [self.store.children(nw), self.store.children(ne), self.store.children(sw), self.store.children(se)];
        [a[0], a[1], b[0], b[1], a[2], a[3], b[2], b[3], c[0], c[1], d[0], d[1], c[2], c[3], d[2], d[3]]
    }

    /// The middle halves of the squares of this level that have these children.
    fn middles(&mut self, squares: [[Id; 4]; 9], level: u32) -> [Id; 9] {
        let mut middles = [0; 9];
        if level == self.store.base_level {
            self.store.leaves.advance(&squares, 0, false, &mut middles);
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
        self.store.leaves.advance(&[leaves], generations, self.is_odd, &mut middle);
        middle[0]
    }
}

/// The 2x2 block at `(x, y)` of squares listed in rows of `SIDE`.
#[inline(always)]
pub(super) fn four<const SIDE: usize>(squares: &[Id], x: usize, y: usize) -> [Id; 4] {
    let first = y * SIDE + x;
    [squares[first], squares[first + 1], squares[first + SIDE], squares[first + SIDE + 1]]
}

/// The four 2x2 blocks of 3x3 squares.
#[inline(always)]
fn overlapping(nine: &[Id; 9]) -> [[Id; 4]; 4] {
    [four::<3>(nine, 0, 0), four::<3>(nine, 1, 0), four::<3>(nine, 0, 1), four::<3>(nine, 1, 1)]
}
