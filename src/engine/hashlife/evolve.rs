//! HashLife's recursion, which computes the future of a square's middle from the futures of smaller, overlapping
//! squares.

use super::leaves::{Id, LeafStep};
use super::stop::Stop;
use super::store::{NewEntries, four, overlapping};
use super::task::{ProgressRange, Task, TaskKind};
use super::worker::{BATCH, Worker};

impl Worker<'_> {
    /// Computes and stores the result of each pinned square in a batch.
    pub(super) fn compute_squares(&mut self, batch: &[Id], level: u32, span: ProgressRange) -> Result<(), Stop> {
        if level == self.base_level {
            return self.compute_base_squares(batch);
        }
        if self.wants_sample {
            self.take_sample(batch, level)?;
        }
        let first_pinned = self.pinned.len();
        self.push_nine_parts(batch)?;
        self.advance_parts(first_pinned, Task { kind: TaskKind::Squares, level: level - 1 }, span)?;
        self.store_results(batch, first_pinned);
        Ok(())
    }

    fn compute_base_squares(&mut self, batch: &[Id]) -> Result<(), Stop> {
        self.safe_point(NewEntries::for_leaves(batch.len()))?;
        let store = self.access.store();
        self.groups.clear();
        self.groups.extend(batch.iter().map(|&id| store.children(id)));
        let step = LeafStep { generations: 1 << (self.base_level - 2), phase: 0 };
        let results = &mut [0; BATCH][..batch.len()];
        store.advance_leaves(self.scratch, &self.groups, step, results);
        for (&id, &result) in batch.iter().zip(&*results) {
            store.set_result(id, result);
        }
        Ok(())
    }

    /// Replaces each nine pinned parts of a square with the square's result. The nine are advanced, joined into four,
    /// advanced again, and joined into one.
    #[inline(always)]
    pub(super) fn advance_parts(&mut self, first_pinned: usize, task: Task, span: ProgressRange) -> Result<(), Stop> {
        self.resolve_layers(first_pinned, task, span.part(0, 1, 2))?;
        self.join_overlapping(first_pinned)?;
        self.resolve_layers(first_pinned, task, span.part(1, 1, 2))?;
        self.join_fours(first_pinned)
    }

    /// Under StreamLife the list holds the squares of one layer and then those of the other, which are resolved in
    /// pairs.
    #[inline(always)]
    fn resolve_layers(&mut self, first_pinned: usize, task: Task, span: ProgressRange) -> Result<(), Stop> {
        self.pair_up(first_pinned, task.kind)?;
        self.resolve(first_pinned, task, span)?;
        self.split_pairs(first_pinned, task.kind);
        Ok(())
    }

    /// Unpins the results of a batch, and stores them in its nodes.
    #[inline(always)]
    pub(super) fn store_results(&mut self, batch: &[Id], first_pinned: usize) {
        let store = self.access.store();
        for (&id, &result) in batch.iter().zip(&self.pinned[first_pinned..]) {
            store.set_result(id, result);
        }
        self.pinned.truncate(first_pinned);
    }

    /// Pins the nine overlapping parts of each square, which have half its side.
    pub(super) fn push_nine_parts(&mut self, squares: &[Id]) -> Result<(), Stop> {
        self.safe_point(NewEntries::for_nodes(5 * squares.len()))?;
        let store = self.access.store();
        self.groups.clear();
        for &id in squares {
            let cells = store.grandchildren(id);
            self.groups.extend([
                four::<4>(&cells, 1, 0),
                four::<4>(&cells, 0, 1),
                four::<4>(&cells, 1, 1),
                four::<4>(&cells, 2, 1),
                four::<4>(&cells, 1, 2),
            ]);
        }
        self.joined.clear();
        store.join_all(self.scratch, &self.groups, &mut self.joined);
        for (&id, &[north, west, centre, east, south]) in squares.iter().zip(self.joined.as_chunks().0) {
            let [nw, ne, sw, se] = store.children(id);
            self.pinned.extend([nw, north, ne, west, centre, east, sw, south, se]);
        }
        Ok(())
    }

    /// Replaces each 3x3 pinned squares with the four squares of twice their side that they form.
    pub(super) fn join_overlapping(&mut self, first_pinned: usize) -> Result<(), Stop> {
        self.safe_point(NewEntries::for_nodes((self.pinned.len() - first_pinned) / 9 * 4))?;
        self.groups.clear();
        for nine in self.pinned[first_pinned..].as_chunks().0 {
            self.groups.extend(overlapping(nine));
        }
        self.replace_with_groups(first_pinned);
        Ok(())
    }

    /// Replaces each four pinned squares with the square that they form.
    pub(super) fn join_fours(&mut self, first_pinned: usize) -> Result<(), Stop> {
        self.safe_point(NewEntries::for_nodes((self.pinned.len() - first_pinned) / 4))?;
        self.groups.clear();
        self.groups.extend_from_slice(self.pinned[first_pinned..].as_chunks().0);
        self.replace_with_groups(first_pinned);
        Ok(())
    }

    /// Replaces the pinned ids from `first_pinned` onwards with the node of each group. There must be room for those nodes.
    #[inline(always)]
    pub(super) fn replace_with_groups(&mut self, first_pinned: usize) {
        self.pinned.truncate(first_pinned);
        self.access.store().join_all(self.scratch, &self.groups, &mut self.pinned);
    }
}
