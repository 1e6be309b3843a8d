//! Finds the directions and the lanes of squares, and remembers them in the store.

use super::lanes::{Lanes, lane};
use super::motion::{Axis, Directions};
use crate::engine::hashlife::leaves::Id;
use crate::engine::hashlife::stop::Stop;
use crate::engine::hashlife::store::{Motion, NewEntries, Store};
use crate::engine::hashlife::task::{Task, TaskKind};
use crate::engine::hashlife::worker::{BATCH, Worker};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// This bit is set beside the directions of a square that has been classified.
const IS_CLASSIFIED: u32 = 1 << 8;

impl Store {
    fn motion(&self, id: Id) -> &Motion {
        &self.motions.as_ref().expect("StreamLife has been switched on")[id as usize]
    }

    fn known_directions(&self, id: Id) -> Option<Directions> {
        if id == 0 {
            return Some(Directions::ALL);
        }
        let word = self.motion(id).directions.load(Relaxed);
        (word & IS_CLASSIFIED != 0).then_some(Directions(word as u8))
    }

    /// A square that has not been classified counts as one that does not move, which is always safe.
    pub(super) fn directions(&self, id: Id) -> Directions {
        self.known_directions(id).unwrap_or(Directions::NONE)
    }

    fn common_directions(&self, squares: &[Id]) -> Directions {
        squares.iter().fold(Directions::ALL, |common, &id| common.and(self.directions(id)))
    }

    fn set_directions(&self, id: Id, directions: Directions) {
        self.motion(id).directions.store(u32::from(directions.0) | IS_CLASSIFIED, Relaxed);
    }

    pub(super) fn leaf_rows(&self, leaf: Id) -> [u16; 16] {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(self.leaf_words(leaf)))
    }

    pub(super) fn base_rows(&self, leaves: [Id; 4]) -> [u32; 32] {
        let mut rows = [0; 32];
        for (half, [west, east]) in rows.chunks_exact_mut(16).zip(leaves.as_chunks().0) {
            for ((row, west), east) in half.iter_mut().zip(self.leaf_rows(*west)).zip(self.leaf_rows(*east)) {
                *row = u32::from(west) | u32::from(east) << 16;
            }
        }
        rows
    }
}

impl Worker<'_> {
    /// Returns the lanes of a square that is pinned, or is part of a pinned one.
    pub(super) fn lanes(&mut self, id: Id, level: u32, axis: Axis) -> Result<Lanes, Stop> {
        let mut lanes = Lanes::none(axis);
        self.add_lanes(id, level, 0, &mut lanes)?;
        Ok(lanes)
    }

    fn add_lanes(&mut self, id: Id, level: u32, offset: u32, lanes: &mut Lanes) -> Result<(), Stop> {
        let store = self.access.store();
        if id == 0 || lanes.add_words(store.lane_sets.value(store.motion(id).lane_set.load(Acquire)), offset) {
            return Ok(());
        }
        let mut own = Lanes::none(lanes.axis);
        if level == self.base_level {
            own.add_rows(&store.base_rows(store.children(id)));
        } else {
            for (quadrant, child) in (0..).zip(store.children(id)) {
                let child_offset = lane(own.axis, quadrant % 2, quadrant / 2, 1) << (level - 1);
                self.add_lanes(child, level - 1, child_offset, &mut own)?;
            }
        }
        let words = own.to_words();
        self.safe_point(NewEntries::for_lane_sets(1))?;
        let store = self.access.store();
        store.motion(id).lane_set.store(store.add_lane_set(self.scratch, &words), Release);
        lanes.add_words(&words, offset);
        Ok(())
    }

    /// Classifies the pinned squares from `first_pinned` onwards. They stay pinned.
    pub(in crate::engine::hashlife) fn find_motions(&mut self, first_pinned: usize, level: u32) -> Result<(), Stop> {
        let task = Task { kind: TaskKind::Motions, level };
        let store = self.access.store();
        let mut unknown: Vec<Id> =
            self.pinned[first_pinned..].iter().copied().filter(|&id| store.known_directions(id).is_none()).collect();
        unknown.sort_unstable();
        unknown.dedup();
        let has_offer = self.shares(task) && unknown.len() > BATCH;
        if has_offer {
            self.offer(task, unknown[BATCH..].to_vec());
        }
        for some in unknown.chunks(BATCH) {
            let store = self.access.store();
            let batch: Vec<Id> = some.iter().copied().filter(|&id| store.known_directions(id).is_none()).collect();
            if level == self.base_level {
                self.classify_base_squares(&batch)?;
            } else {
                self.classify_larger_squares(batch, level)?;
            }
        }
        if has_offer {
            self.withdraw_offer();
        }
        Ok(())
    }

    fn classify_base_squares(&mut self, batch: &[Id]) -> Result<(), Stop> {
        let first_pinned = self.pinned.len();
        self.pinned.extend_from_slice(batch);
        self.resolve(first_pinned, Task { kind: TaskKind::Squares, level: self.base_level }, self.present_span())?;
        let store = self.access.store();
        for (&id, result) in batch.iter().zip(self.pinned.drain(first_pinned..)) {
            let directions = Directions::of_base_square(&store.base_rows(store.children(id)), &store.leaf_rows(result));
            store.set_directions(id, directions);
        }
        Ok(())
    }

    fn classify_larger_squares(&mut self, mut batch: Vec<Id>, level: u32) -> Result<(), Stop> {
        // The four children rule out most squares, and need no new nodes.
        let first_pinned = self.pinned.len();
        self.pinned.extend(batch.iter().flat_map(|&id| self.access.store().children(id)));
        self.find_motions(first_pinned, level - 1)?;
        self.pinned.truncate(first_pinned);
        let store = self.access.store();
        batch.retain(|&id| {
            let may_move = store.common_directions(&store.children(id)) != Directions::NONE;
            if !may_move {
                store.set_directions(id, Directions::NONE);
            }
            may_move
        });

        self.push_nine_parts(&batch)?;
        self.find_motions(first_pinned, level - 1)?;
        let store = self.access.store();
        for (&id, parts) in batch.iter().zip(self.pinned[first_pinned..].chunks(9)) {
            store.set_directions(id, store.common_directions(parts));
        }
        self.pinned.truncate(first_pinned);
        Ok(())
    }
}
