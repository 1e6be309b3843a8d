//! The record from which any earlier state can be computed again. It serves undo, rewind and
//! recovery from a lost device.
//!
//! An [`Epoch`] is a span of generations without edits. It begins with a seed, or with an edit or a change of rule at
//! some [`Moment`] of its parent epoch. A timeline is an epoch together with its ancestors. Checkpoints hold the cells
//! at some generations of an epoch, and only make a replay shorter.

use super::seed::Seed;
use super::stored::StoredCells;
use crate::format::Notes;
use crate::{Pattern, Rule};
use num_bigint::BigInt;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

pub(crate) type EpochId = u64;

const MAX_UNDOS: usize = 10_000;
/// The computing time between checkpoints. It doubles whenever the checkpoints have to be thinned out.
const FIRST_INTERVAL: Duration = Duration::from_millis(60);
/// The longest computing time between checkpoints in memory, and between those on disk. With the time that a
/// checkpoint takes to load, a replay stays within about a minute.
const MAX_INTERVAL: Duration = Duration::from_secs(30);
const STORED_INTERVAL: Duration = Duration::from_secs(45);
/// Beyond either of these limits the oldest checkpoints on disk are deleted. The latest one always stays.
const MAX_STORED_CHECKPOINTS: usize = 32;
const MAX_STORED_BYTES: u64 = 4 << 30;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Moment {
    pub epoch: EpochId,
    pub generation: BigInt,
}

#[derive(Clone)]
pub(crate) enum Origin {
    Seed(Seed),
    /// The parent epoch, and the states that the edit toggled.
    Edit(EpochId, Pattern),
    Rule(EpochId),
}

#[derive(Clone)]
pub(crate) struct Epoch {
    pub origin: Origin,
    pub rule: Rule,
    pub start: BigInt,
    /// The epoch of the seed that it descends from.
    root: EpochId,
    origin_bytes: u64,
    checkpoints: BTreeMap<BigInt, (Pattern, u64)>,
    stored: BTreeMap<BigInt, Arc<StoredCells>>,
}

impl Epoch {
    pub(crate) fn parent(&self) -> Option<EpochId> {
        match self.origin {
            Origin::Seed(_) => None,
            Origin::Edit(parent, _) | Origin::Rule(parent) => Some(parent),
        }
    }

    /// Returns the latest checkpoint that is not after `generation`.
    pub(crate) fn checkpoint(&self, generation: &BigInt) -> Option<(&BigInt, Seed)> {
        let on_disk = self.stored.range(..=generation).rfind(|(_, cells)| !cells.is_damaged());
        let on_disk = on_disk.map(|(at, cells)| (at, Seed::Stored(cells.clone())));
        let in_memory = self.checkpoints.range(..=generation).next_back();
        let in_memory = in_memory.map(|(at, (cells, _))| (at, Seed::Cells(cells.clone())));
        on_disk.into_iter().chain(in_memory).max_by_key(|(at, _)| *at)
    }
}

/// The notes that belong to a world at some time. The history only keeps them, so that undo can bring them back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NotesVersion {
    /// No other version of the same world's notes has this number.
    pub number: u64,
    pub notes: Arc<Notes>,
}

pub(crate) struct NotesChange {
    pub before: NotesVersion,
    pub after: NotesVersion,
}

/// The present moment, and the end of the timeline that it lies on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct TimelinePosition {
    pub now: Moment,
    pub end: Moment,
    /// It is `None` until the notes first change.
    pub notes: Option<NotesVersion>,
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Undo,
    Redo,
}

#[derive(Clone)]
pub(crate) struct History {
    epochs: BTreeMap<EpochId, Epoch>,
    next_epoch: EpochId,
    position: TimelinePosition,
    undos: VecDeque<TimelinePosition>,
    redos: VecDeque<TimelinePosition>,
    /// The bytes that checkpoints and edits may take. At zero, no checkpoints are taken.
    budget: u64,
    bytes: u64,
    interval: Duration,
    /// How long the last checkpoint took.
    checkpoint_cost: Duration,
    /// The computing time since the last checkpoint.
    unsaved_work: Duration,
}

impl History {
    pub(crate) fn new(seed: Seed, rule: Rule, generation: BigInt) -> Self {
        let mut history = Self {
            epochs: BTreeMap::new(),
            next_epoch: 0,
            position: TimelinePosition::default(),
            undos: VecDeque::new(),
            redos: VecDeque::new(),
            budget: 0,
            bytes: 0,
            interval: FIRST_INTERVAL,
            checkpoint_cost: Duration::ZERO,
            unsaved_work: Duration::ZERO,
        };
        history.begin(Origin::Seed(seed), rule, generation);
        history
    }

    pub(crate) fn now(&self) -> &Moment {
        &self.position.now
    }

    pub(crate) fn epoch(&self, id: EpochId) -> &Epoch {
        &self.epochs[&id]
    }

    pub(crate) fn position(&self) -> &TimelinePosition {
        &self.position
    }

    /// The epoch in which the timeline ends.
    pub(crate) fn last_epoch(&self) -> EpochId {
        self.position.end.epoch
    }

    pub(crate) fn last_edit(&self) -> Moment {
        Moment { epoch: self.last_epoch(), generation: self.epoch(self.last_epoch()).start.clone() }
    }

    pub(crate) fn first_generation(&self) -> &BigInt {
        &self.epoch(self.root()).start
    }

    /// The generations of the timeline at which cells or the rule were changed, in order.
    pub(crate) fn edit_generations(&self) -> Vec<BigInt> {
        let edits = self.lineage(self.last_epoch()).map(|id| self.epoch(id)).filter(|epoch| epoch.parent().is_some());
        edits.map(|epoch| &epoch.start).collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }

    fn epochs_ahead(&self) -> impl Iterator<Item = &Epoch> {
        self.lineage(self.last_epoch()).take_while(|&id| id != self.now().epoch).map(|id| self.epoch(id))
    }

    pub(crate) fn edits_ahead(&self) -> usize {
        self.epochs_ahead().count()
    }

    /// Returns the generation of the next edit that lies ahead on the timeline.
    pub(crate) fn next_edit(&self) -> Option<BigInt> {
        Some(self.epochs_ahead().map(|epoch| &epoch.start).min()?.max(&self.now().generation).clone())
    }

    /// Whether a reversible world has been run back past its last edit, and so off the timeline.
    pub(crate) fn is_before_its_epoch(&self) -> bool {
        self.now().generation < self.epoch(self.now().epoch).start
    }

    pub(crate) fn can_undo(&self) -> bool {
        !self.undos.is_empty()
    }

    pub(crate) fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }

    /// Returns the position that an undo or a redo leads to. The present is recorded first, so that a move that is
    /// cancelled on the way can still be reversed.
    pub(crate) fn begin_move(&mut self, direction: Direction) -> Option<TimelinePosition> {
        let here = self.position.clone();
        let (ahead, behind) = self.stacks(direction);
        ahead.back().cloned().inspect(|_| behind.push_back(here))
    }

    pub(crate) fn finish_move(&mut self, direction: Direction) {
        if let Some(reached) = self.stacks(direction).0.pop_back() {
            self.position.notes = reached.notes;
        }
    }

    pub(crate) fn set_notes(&mut self, notes: NotesVersion) {
        self.position.notes = Some(notes);
    }

    fn stacks(&mut self, direction: Direction) -> (&mut VecDeque<TimelinePosition>, &mut VecDeque<TimelinePosition>) {
        match direction {
            Direction::Undo => (&mut self.undos, &mut self.redos),
            Direction::Redo => (&mut self.redos, &mut self.undos),
        }
    }

    /// Records that the cells now belong to `epoch`, because an edit has been applied or undone.
    pub(crate) fn enter(&mut self, epoch: EpochId) {
        self.position.now.epoch = epoch;
    }

    /// Selects the timeline that ends at `end` if the present lies on it. Otherwise the timeline ends at the present.
    pub(crate) fn join_timeline(&mut self, end: &Moment) {
        let is_on_it = self.lineage(end.epoch).any(|id| id == self.now().epoch);
        self.position.end = if is_on_it { end } else { self.now() }.clone();
    }

    /// Whether anything is kept for undo and rewind.
    pub(crate) fn allows_undo(&self) -> bool {
        self.budget > 0
    }

    pub(crate) fn set_budget(&mut self, bytes: u64) {
        self.budget = bytes;
    }

    #[cfg(test)]
    pub(crate) fn undo_count(&self) -> usize {
        self.undos.len()
    }

    pub(crate) fn rule(&self) -> &Rule {
        &self.epoch(self.now().epoch).rule
    }

    /// The epoch in which the present world was opened or made.
    pub(crate) fn root(&self) -> EpochId {
        self.epoch(self.now().epoch).root
    }

    /// An epoch and its ancestors.
    pub(crate) fn lineage(&self, id: EpochId) -> impl Iterator<Item = EpochId> {
        std::iter::successors(Some(id), |&id| self.epoch(id).parent())
    }

    /// The first and last generation of the timeline.
    pub(crate) fn span(&self) -> (BigInt, BigInt) {
        let start = self.first_generation();
        let now = &self.now().generation;
        (start.min(now).clone(), now.max(&self.position.end.generation).clone())
    }

    /// The moment of the timeline at a generation, after any edits made there.
    pub(crate) fn moment_at(&self, generation: &BigInt) -> Moment {
        let epochs = || self.lineage(self.last_epoch());
        // Before the timeline begins, the edits made at its beginning still count.
        let within = epochs().map(|id| &self.epoch(id).start).min().map_or(generation, |first| first.max(generation));
        let epoch = epochs().find(|&id| self.epoch(id).start <= *within).unwrap_or(self.root());
        let Epoch { rule, start, .. } = self.epoch(epoch);
        Moment { epoch, generation: if rule.is_reversible() { generation } else { generation.max(start) }.clone() }
    }

    /// Starts an epoch, and makes it the present.
    pub(crate) fn begin(&mut self, origin: Origin, rule: Rule, start: BigInt) {
        let id = self.next_epoch;
        self.next_epoch += 1;
        let (root, origin_bytes) = match &origin {
            Origin::Seed(seed) => {
                self.interval = FIRST_INTERVAL;
                self.checkpoint_cost = Duration::ZERO;
                self.unsaved_work = Duration::ZERO;
                (id, if let Seed::Cells(cells) = seed { cells.bytes() } else { 0 })
            }
            Origin::Edit(parent, change) => (self.epoch(*parent).root, change.bytes()),
            Origin::Rule(parent) => (self.epoch(*parent).root, 0),
        };
        self.bytes += origin_bytes;
        let checkpoints = BTreeMap::new();
        let stored = BTreeMap::new();
        self.epochs.insert(id, Epoch { origin, rule, start: start.clone(), root, origin_bytes, checkpoints, stored });
        let now = Moment { epoch: id, generation: start };
        self.position.end = now.clone();
        self.position.now = now;
    }

    /// Makes a checkpoint or a seed the present.
    pub(crate) fn resume_at(&mut self, moment: Moment) {
        self.position.now = moment;
        self.unsaved_work = Duration::ZERO;
    }

    pub(crate) fn advance(&mut self, generations: &BigInt, work: Duration) {
        self.position.now.generation += generations;
        self.unsaved_work += work;
    }

    /// Moves the end of the timeline to the present, if a run has gone beyond it.
    pub(crate) fn extend_timeline(&mut self) {
        let TimelinePosition { now, end, .. } = &self.position;
        if now.epoch == end.epoch && now.generation > end.generation {
            self.position.end = now.clone();
        }
    }

    /// Records `position` as the state that the next undo returns to.
    pub(crate) fn remember(&mut self, position: TimelinePosition) {
        self.redos.clear();
        if self.undos.back() != Some(&position) {
            self.undos.push_back(position);
        }
        if self.undos.len() > MAX_UNDOS {
            self.undos.pop_front();
        }
        self.keep_within_budget();
    }

    pub(crate) fn wants_checkpoint(&self) -> bool {
        let grid_bytes = self.rule().topology().cell_count() / 8 * self.rule().planes() as u64;
        // Checkpoints should take no more than a thirtieth of the time.
        let affordable_interval = 30 * self.checkpoint_cost;
        let interval = self.interval.max(affordable_interval).min(MAX_INTERVAL);
        grid_bytes < self.budget / 4 && self.unsaved_work > interval
    }

    pub(crate) fn add_checkpoint(&mut self, cells: Pattern, cost: Duration) {
        self.checkpoint_cost = cost;
        self.unsaved_work = Duration::ZERO;
        let bytes = cells.bytes();
        let Moment { epoch, generation } = self.position.now.clone();
        if let Some(epoch) = self.epochs.get_mut(&epoch).filter(|epoch| !epoch.checkpoints.contains_key(&generation)) {
            epoch.checkpoints.insert(generation, (cells, bytes));
            self.bytes += bytes;
            self.thin_checkpoints();
        }
    }

    pub(crate) fn wants_stored_checkpoint(&self) -> bool {
        self.unsaved_work > STORED_INTERVAL
    }

    pub(crate) fn intact_stored_checkpoints(&self) -> usize {
        self.epochs.values().flat_map(|epoch| epoch.stored.values()).filter(|cells| !cells.is_damaged()).count()
    }

    /// Records a checkpoint on disk. `None` means that none could be written, and delays the next try by an interval.
    pub(crate) fn add_stored_checkpoint(&mut self, cells: Option<StoredCells>) {
        self.unsaved_work = Duration::ZERO;
        let Moment { epoch, generation } = self.position.now.clone();
        let (Some(cells), Some(epoch)) = (cells, self.epochs.get_mut(&epoch)) else { return };
        epoch.stored.insert(generation, Arc::new(cells));

        let mut files: Vec<_> = self.epochs.values().flat_map(|epoch| epoch.stored.values()).cloned().collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.written));
        // With no budget nothing is rewound, so only the latest is of any use.
        files.truncate(if self.budget == 0 { 1 } else { MAX_STORED_CHECKPOINTS });
        while files.len() > 1 && files.iter().map(|file| file.bytes).sum::<u64>() > MAX_STORED_BYTES {
            files.pop();
        }
        for epoch in self.epochs.values_mut() {
            epoch.stored.retain(|_, cells| files.iter().any(|file| Arc::ptr_eq(file, cells)));
        }
    }

    pub(crate) fn is_mostly_edits(&self, engine_bytes: u64) -> bool {
        const MIN_BYTES: u64 = 1 << 20;
        self.bytes > MIN_BYTES + engine_bytes + 2 * self.epoch(self.root()).origin_bytes
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    #[cfg(test)]
    pub(crate) fn drop_checkpoints(&mut self) {
        self.budget = 0;
        self.thin_checkpoints();
    }

    /// Drops every other checkpoint, and takes them half as often, until they fit.
    fn thin_checkpoints(&mut self) {
        while self.bytes > self.budget && self.epochs.values().any(|epoch| !epoch.checkpoints.is_empty()) {
            let mut keeps = true;
            for epoch in self.epochs.values_mut() {
                epoch.checkpoints.retain(|_, (_, bytes)| {
                    keeps = !keeps;
                    if !keeps {
                        self.bytes -= *bytes;
                    }
                    keeps
                });
            }
            self.interval = self.interval.saturating_mul(2).min(MAX_INTERVAL);
        }
    }

    /// Frees memory when the history exceeds its budget: first checkpoints, and then earlier worlds. It always keeps
    /// the last undo, and the edits that lead to the present world.
    fn keep_within_budget(&mut self) {
        if self.bytes <= self.budget && !self.next_epoch.is_multiple_of(64) {
            return;
        }
        self.drop_unreachable();
        self.thin_checkpoints();
        while self.bytes > self.budget
            && self.undos.len() > 1
            && self.epoch(self.undos[0].now.epoch).root != self.root()
        {
            self.undos.pop_front();
            self.drop_unreachable();
        }
    }

    fn drop_unreachable(&mut self) {
        let mut reachable = BTreeSet::new();
        for position in self.undos.iter().chain(&self.redos).chain([&self.position]) {
            for id in [position.now.epoch, position.end.epoch] {
                let unseen: Vec<EpochId> = self.lineage(id).take_while(|id| !reachable.contains(id)).collect();
                reachable.extend(unseen);
            }
        }
        self.epochs.retain(|id, _| reachable.contains(id));
        let bytes =
            |epoch: &Epoch| epoch.origin_bytes + epoch.checkpoints.values().map(|(_, bytes)| bytes).sum::<u64>();
        self.bytes = self.epochs.values().map(bytes).sum();
    }
}
