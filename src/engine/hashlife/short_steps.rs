//! Advances squares by fewer generations than their own results span.
//!
//! Such a square's middle is the four middles of four smaller squares, so the step goes down level by level to the
//! squares whose results span it exactly. It handles many squares at a time, which gives the helpers a long list.

use super::leaves::{Id, LeafStep};
use super::short_results::ShortStep;
use super::stop::Stop;
use super::store::{NewEntries, four};
use super::task::{ProgressRange, Task};
use super::worker::{BATCH, Worker};
use hashbrown::HashMap;

/// The most squares of one level that are handled together. They and their parts stay pinned meanwhile, so a low memory
/// limit allows only one for each so many bytes.
const MAX_SQUARES: u64 = 2048;
const BYTES_PER_SQUARE: u64 = 64 << 10;

impl Worker<'_> {
    /// Replaces each pinned node from `first_pinned` onwards with its middle half after a step. The step's length must be at
    /// most the task's level minus 2. Pairs cannot take a step that is shorter than the result of a base square.
    pub(super) fn advance(
        &mut self,
        first_pinned: usize,
        task: Task,
        step: ShortStep,
        span: ProgressRange,
    ) -> Result<(), Stop> {
        if u32::from(step.length) + 2 == task.level {
            return self.resolve(first_pinned, task, span);
        }
        let end = self.pinned.len();
        let Missing { nodes, uses } = self.use_known_results(first_pinned, step);
        let most = (self.memory_ceiling() / BYTES_PER_SQUARE).clamp(1, MAX_SQUARES) as usize;
        for batch in nodes.chunks(most) {
            let first = self.pinned.len();
            self.advance_batch(batch, task, step, span.part(first - end, batch.len(), nodes.len()))?;
            self.access.store().short_results.with_map(|map| {
                map.extend(batch.iter().zip(&self.pinned[first..]).map(|(&id, &result)| ((id, step), result)));
            });
        }
        for (place, position) in uses {
            self.pinned[place] = self.pinned[end + position];
        }
        self.pinned.truncate(end);
        Ok(())
    }

    /// Replaces the pinned nodes whose results are remembered, and returns the others.
    fn use_known_results(&mut self, first_pinned: usize, step: ShortStep) -> Missing {
        let mut missing = Missing::default();
        let mut positions = HashMap::new();
        self.access.store().short_results.with_map(|map| {
            for (place, id) in self.pinned.iter_mut().enumerate().skip(first_pinned).filter(|(_, id)| **id != 0) {
                if let Some(&result) = map.get(&(*id, step)) {
                    *id = result;
                    continue;
                }
                let position = *positions.entry(*id).or_insert_with(|| {
                    missing.nodes.push(*id);
                    missing.nodes.len() - 1
                });
                missing.uses.push((place, position));
            }
        });
        missing
    }

    /// Pins the result of each node in a batch.
    fn advance_batch(&mut self, batch: &[Id], task: Task, step: ShortStep, span: ProgressRange) -> Result<(), Stop> {
        self.set_progress(span);
        let first_pinned = self.pinned.len();
        self.pinned.extend_from_slice(batch);
        if task.level == self.base_level {
            self.safe_point(NewEntries::for_leaves(batch.len()))?;
            self.groups.clear();
            self.groups.extend(batch.iter().map(|&id| self.access.store().children(id)));
            self.replace_with_middles(
                first_pinned,
                LeafStep { generations: 1 << step.length, phase: step.phase.into() },
            );
            return Ok(());
        }
        self.split_pairs(first_pinned, task.kind);
        self.replace_with_nine_middles(first_pinned, task.level)?;
        self.join_overlapping(first_pinned)?;
        self.pair_up(first_pinned, task.kind)?;
        self.advance(first_pinned, task.below(), step, span)?;
        self.split_pairs(first_pinned, task.kind);
        self.join_fours(first_pinned)?;
        self.pair_up(first_pinned, task.kind)
    }

    /// Replaces each pinned square with the middle halves of its nine overlapping parts.
    fn replace_with_nine_middles(&mut self, first_pinned: usize, level: u32) -> Result<(), Stop> {
        let count = 9 * (self.pinned.len() - first_pinned);
        let are_leaves = level - 1 == self.base_level;
        self.safe_point(if are_leaves { NewEntries::for_leaves(count) } else { NewEntries::for_nodes(count) })?;
        let store = self.access.store();
        self.groups.clear();
        for &id in &self.pinned[first_pinned..] {
            let cells = store.grandchildren(id);
            self.groups.extend((0..9).map(|part| four::<4>(&cells, part % 3, part / 3)));
        }
        if are_leaves {
            self.replace_with_middles(first_pinned, LeafStep { generations: 0, phase: 0 });
            return Ok(());
        }
        for part in &mut self.groups {
            *part = std::array::from_fn(|quadrant| store.children(part[quadrant])[3 - quadrant]);
        }
        self.replace_with_groups(first_pinned);
        Ok(())
    }

    /// Replaces the pinned ids from `first_pinned` onwards with the middle of each group of leaves. There must be room for
    /// those leaves.
    fn replace_with_middles(&mut self, first_pinned: usize, step: LeafStep) {
        self.pinned.resize(first_pinned + self.groups.len(), 0);
        for (groups, middles) in self.groups.chunks(BATCH).zip(self.pinned[first_pinned..].chunks_mut(BATCH)) {
            self.access.store().advance_leaves(self.scratch, groups, step, middles);
        }
    }
}

/// The nodes of a list whose results are not remembered.
#[derive(Default)]
struct Missing {
    /// Each of those nodes once, in the list's order, which keeps neighbours together.
    nodes: Vec<Id>,
    /// Each place in the list that holds one of them, and that node's position in `nodes`.
    uses: Vec<(usize, usize)>,
}
