//! Computes the results of pairs of squares.

use super::lanes::MAX_LANE_LEVEL;
use super::motion::Directions;
use crate::engine::hashlife::leaves::{Id, LEAF};
use crate::engine::hashlife::stop::Stop;
use crate::engine::hashlife::store::{FIRST_CLAIM, NewEntries, Scratch, Store};
use crate::engine::hashlife::task::{ProgressRange, Task, TaskKind};
use crate::engine::hashlife::worker::Worker;

/// The third child of every pair. No leaf has this id, so no square has the same children as a pair.
const PAIR_MARK: Id = LEAF;
/// A stream moves by a multiple of a sixteenth of its square's side. From this many levels above the base level, that
/// is a whole number of leaves, so its result can be put together from its descendants.
const MIN_MOVED_HEIGHT: u32 = 3;

/// Returns the children of the node that holds one square of each layer. The pair of two empty squares is 0.
#[inline(always)]
pub(in crate::engine::hashlife) fn pair_children([first, second]: [Id; 2]) -> [Id; 4] {
    [first, second, if first | second == 0 { 0 } else { PAIR_MARK }, 0]
}

#[inline(always)]
pub(in crate::engine::hashlife) fn layers_of(store: &Store, pair: Id) -> [Id; 2] {
    let [first, second, ..] = store.children(pair);
    [first, second]
}

/// Returns the leaf that has the live cells of both. There must be room for one leaf.
pub(in crate::engine::hashlife) fn merged_leaf(store: &Store, scratch: &mut Scratch, first: Id, second: Id) -> Id {
    if first == 0 || second == 0 {
        return first | second;
    }
    let words: [u64; 4] = std::array::from_fn(|word| store.leaf_words(first)[word] | store.leaf_words(second)[word]);
    store.add_leaf(scratch, &words)
}

/// Puts a square into the layer for its directions, and leaves the other layer empty.
fn sorted(id: Id, directions: Directions) -> [Id; 2] {
    let mut layers = [0; 2];
    layers[directions.layer()] = id;
    layers
}

/// Returns the part of a square at `(x, y)`, counted in sixteenths of its side.
fn sixteenth(store: &Store, mut id: Id, x: i32, y: i32) -> Id {
    for bit in (0..4).rev() {
        id = store.children(id)[((y >> bit & 1) * 2 + (x >> bit & 1)) as usize];
    }
    id
}

impl Worker<'_> {
    /// Under StreamLife, replaces the pinned squares of the first and then the second layer with their pairs.
    #[inline(always)]
    pub(in crate::engine::hashlife) fn pair_up(&mut self, first_pinned: usize, kind: TaskKind) -> Result<(), Stop> {
        if kind != TaskKind::Pairs {
            return Ok(());
        }
        let count = (self.pinned.len() - first_pinned) / 2;
        self.safe_point(NewEntries::for_nodes(count))?;
        let (firsts, seconds) = self.pinned[first_pinned..].split_at(count);
        self.groups.clear();
        self.groups.extend(firsts.iter().zip(seconds).map(|(&first, &second)| pair_children([first, second])));
        self.replace_with_groups(first_pinned);
        Ok(())
    }

    /// Undoes [`Self::pair_up`].
    #[inline(always)]
    pub(in crate::engine::hashlife) fn split_pairs(&mut self, first_pinned: usize, kind: TaskKind) {
        if kind != TaskKind::Pairs {
            return;
        }
        let store = self.access.store();
        for place in first_pinned..self.pinned.len() {
            let [first, second] = layers_of(store, self.pinned[place]);
            self.pinned[place] = first;
            self.pinned.push(second);
        }
    }

    /// Computes and stores the result of each pinned pair in a batch.
    pub(in crate::engine::hashlife) fn compute_pairs(
        &mut self,
        batch: &[Id],
        level: u32,
        span: ProgressRange,
    ) -> Result<(), Stop> {
        // The results stay pinned until the whole batch is done, so that the collector keeps them.
        let first_pinned = self.pinned.len();
        self.push_layers(batch);
        self.find_motions(first_pinned, level)?;
        self.pinned.truncate(first_pinned);
        let mut separable = Vec::new();
        let mut mixed = Vec::new();
        for &pair in batch {
            if self.is_separable(pair, level)? { separable.push(pair) } else { mixed.push(pair) }
        }
        if !separable.is_empty() {
            self.push_separate_results(&separable, level)?;
        }
        if !mixed.is_empty() {
            self.push_mixed_results(&mixed, level, span)?;
        }
        self.store_results(&[separable, mixed].concat(), first_pinned);
        Ok(())
    }

    /// Returns whether each square of a pair only moves, and the two can never affect each other.
    fn is_separable(&mut self, pair: Id, level: u32) -> Result<bool, Stop> {
        let store = self.access.store();
        let [first, second] = layers_of(store, pair);
        let Some(axis) = store.directions(first).common_axis(store.directions(second)) else { return Ok(false) };
        if first == 0 || second == 0 {
            return Ok(true);
        }
        Ok(level <= MAX_LANE_LEVEL && self.lanes(first, level, axis)?.is_clear_of(&self.lanes(second, level, axis)?))
    }

    fn push_layers(&mut self, pairs: &[Id]) {
        let first_pinned = self.pinned.len();
        self.pinned.extend_from_slice(pairs);
        self.split_pairs(first_pinned, TaskKind::Pairs);
    }

    /// Pins the results of pairs whose squares cannot affect each other.
    fn push_separate_results(&mut self, pairs: &[Id], level: u32) -> Result<(), Stop> {
        let first_pinned = self.pinned.len();
        self.push_layers(pairs);
        if level >= self.base_level + MIN_MOVED_HEIGHT {
            self.move_streams(first_pinned)?;
        }
        self.resolve(first_pinned, Task { kind: TaskKind::Squares, level }, self.present_span())?;
        // A stream that is alone goes into the layer for its direction.
        let store = self.access.store();
        let (firsts, seconds) = self.pinned[first_pinned..].split_at_mut(pairs.len());
        for ((&pair, first), second) in pairs.iter().zip(firsts).zip(seconds) {
            if let [stream, 0] | [0, stream] = layers_of(store, pair) {
                [*first, *second] = sorted(*first | *second, store.directions(stream));
            }
        }
        self.pair_up(first_pinned, TaskKind::Pairs)
    }

    /// Stores the results of the pinned streams from `first_pinned` onwards, without any recursion.
    fn move_streams(&mut self, first_pinned: usize) -> Result<(), Stop> {
        let store = self.access.store();
        let end = self.pinned.len();
        let mut streams = Vec::new();
        for place in first_pinned..end {
            let id = self.pinned[place];
            let Some((dx, dy)) = store.directions(id).velocity().filter(|_| store.result(id) >= FIRST_CLAIM) else {
                continue;
            };
            streams.push(id);
            // The result has 8x8 sixteenths. They are listed so that each four in a row form a square, at every level.
            for part in 0..64 {
                let x = part & 1 | part >> 1 & 2 | part >> 2 & 4;
                let y = part >> 1 & 1 | part >> 2 & 2 | part >> 3 & 4;
                self.pinned.push(sixteenth(store, id, 4 + x - dx / 2, 4 + y - dy / 2));
            }
        }
        for _ in 0..3 {
            self.join_fours(end)?;
        }
        self.store_results(&streams, end);
        Ok(())
    }

    /// Pins the results of pairs that hold more than separate streams.
    fn push_mixed_results(&mut self, pairs: &[Id], level: u32, span: ProgressRange) -> Result<(), Stop> {
        if level == self.base_level {
            return self.push_merged_results(pairs);
        }
        let first_pinned = self.pinned.len();
        self.push_layers(pairs);
        let squares = self.pinned.split_off(first_pinned);
        self.push_nine_parts(&squares)?;
        self.advance_parts(first_pinned, Task { kind: TaskKind::Pairs, level: level - 1 }, span)?;
        self.pair_up(first_pinned, TaskKind::Pairs)
    }

    /// Merges the layers of each pair of base squares, advances them, and sorts the result into a layer.
    fn push_merged_results(&mut self, pairs: &[Id]) -> Result<(), Stop> {
        self.safe_point(NewEntries { nodes: pairs.len(), leaves: 4 * pairs.len(), lane_sets: 0 })?;
        let first_pinned = self.pinned.len();
        let store = self.access.store();
        self.groups.clear();
        for &pair in pairs {
            let [first, second] = layers_of(store, pair).map(|id| store.children(id));
            self.groups.push(std::array::from_fn(|part| merged_leaf(store, self.scratch, first[part], second[part])));
        }
        self.replace_with_groups(first_pinned);
        self.find_motions(first_pinned, self.base_level)?;

        let store = self.access.store();
        let directions: Vec<Directions> = self.pinned[first_pinned..].iter().map(|&id| store.directions(id)).collect();
        self.resolve(first_pinned, Task { kind: TaskKind::Squares, level: self.base_level }, self.present_span())?;
        for (place, directions) in (first_pinned..).zip(directions) {
            let [first, second] = sorted(self.pinned[place], directions);
            self.pinned[place] = first;
            self.pinned.push(second);
        }
        self.pair_up(first_pinned, TaskKind::Pairs)
    }
}
