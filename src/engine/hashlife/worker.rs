//! One thread's part in a step: its pinned ids, its safe points, and how it shares work with the others.
//!
//! The thread that calls the engine is the *leader*. It starts at the root, and starts *helpers* while it has work on
//! offer. A worker claims a batch of nodes before it computes them, so that no other worker computes them too. While it
//! waits for nodes that another worker has claimed, it takes offered work of the same or a lower rank. It holds no
//! claim of such a rank itself, so workers can never wait for each other in a circle.

use super::leaves::Id;
use super::method::Sample;
use super::shared_step::{ANY_RANK, SharedStep, Storage};
use super::stop::Stop;
use super::store::{FIRST_CLAIM, NewEntries, Scratch, Store, UNKNOWN};
use super::task::{ProgressRange, Task, TaskKind};
use std::sync::RwLockReadGuard;
use std::time::{Duration, Instant};

/// The recursion handles this many squares at a time, so that the cache misses of their lookups overlap.
pub(super) const BATCH: usize = 48;
/// A batch that is fewer levels than this above the base level takes less time than passing it to another core.
const MIN_SHARED_HEIGHT: u32 = 2;
/// From this many levels above the base level, even half a batch of pairs is worth passing to an idle worker.
const MIN_HALVED_HEIGHT: u32 = 5;
/// The leader reports at one of this many safe points, which is some thousands of times a second.
const SAFE_POINTS_PER_REPORT: u32 = 128;
/// A waiting worker looks for work without a break for this long. It then sleeps for a share of the time that it has
/// waited, so that a pattern with little to share leaves the other cores idle.
const MAX_BUSY_WAIT: Duration = Duration::from_micros(300);
const SLEEP_DIVISOR: u32 = 8;
const MAX_SLEEP: Duration = Duration::from_millis(2);

/// What the leader tells the engine during a step.
#[derive(Clone, Copy)]
pub(super) enum Report {
    /// This fraction of the step is done.
    Progress(f64),
    Sample(Sample),
}

/// Receives the leader's reports. It may stop the step, and otherwise says whether it wants a sample.
pub(super) type Listener<'a> = &'a mut dyn FnMut(Report, &Storage) -> Result<bool, Stop>;

/// A worker's read lock on the store. It is missing only during a pause and while the worker sleeps.
pub(super) struct StoreLock<'a>(Option<RwLockReadGuard<'a, Storage>>);

impl StoreLock<'_> {
    #[inline(always)]
    fn storage(&self) -> &Storage {
        self.0.as_ref().expect("a worker that computes has the lock")
    }

    #[inline(always)]
    pub(super) fn store(&self) -> &Store {
        &self.storage().store
    }
}

pub(super) struct Worker<'a> {
    shared: &'a SharedStep<'a>,
    number: usize,
    pub access: StoreLock<'a>,
    pub scratch: &'a mut Scratch,
    /// The squares that the calls in progress still need. The collector keeps them. A call works on the list from
    /// its `first_pinned` onwards.
    pub pinned: Vec<Id>,
    /// The children of the nodes that are about to be looked up.
    pub groups: Vec<[Id; 4]>,
    /// Nodes that have just been looked up.
    pub joined: Vec<Id>,
    pub base_level: u32,
    /// Only the leader has a listener.
    listener: Option<Listener<'a>>,
    pub wants_sample: bool,
    pub safe_points: u32,
    /// The fraction of the step that comes before the latest batch.
    progress: f64,
    start: Instant,
    waiting_time: Duration,
}

impl<'a> Worker<'a> {
    pub(super) fn new(
        shared: &'a SharedStep<'a>,
        number: usize,
        scratch: &'a mut Scratch,
        listener: Option<Listener<'a>>,
    ) -> Self {
        let storage = shared.read_storage();
        Self {
            shared,
            number,
            base_level: storage.store.base_level,
            access: StoreLock(Some(storage)),
            scratch,
            pinned: Vec::new(),
            groups: Vec::new(),
            joined: Vec::new(),
            listener,
            wants_sample: false,
            safe_points: 0,
            progress: 0.0,
            start: Instant::now(),
            waiting_time: Duration::ZERO,
        }
    }

    pub(super) fn memory_ceiling(&self) -> u64 {
        self.access.storage().collector.ceiling
    }

    /// Makes sure that the worker can add this much to the store. Garbage may be collected here, so every id that is
    /// still needed must be pinned, or be a descendant of a pinned square.
    #[inline(always)]
    pub(super) fn safe_point(&mut self, room: NewEntries) -> Result<(), Stop> {
        self.safe_points = self.safe_points.wrapping_add(1);
        if self.safe_points.is_multiple_of(SAFE_POINTS_PER_REPORT) {
            self.report(Report::Progress(self.progress))?;
        }
        if self.shared.is_pausing_or_ended() || !self.access.store().has_room(self.scratch, room) {
            return self.wait_for_room(room);
        }
        Ok(())
    }

    #[cold]
    pub(super) fn report(&mut self, report: Report) -> Result<(), Stop> {
        if let Some(listener) = &mut self.listener {
            self.wants_sample = listener(report, self.access.storage())?;
        }
        Ok(())
    }

    #[cold]
    fn wait_for_room(&mut self, room: NewEntries) -> Result<(), Stop> {
        loop {
            self.shared.check_not_ended()?;
            let Storage { store, collector } = self.access.storage();
            let needs_room = !store.has_room(self.scratch, room)
                && (collector.is_due(store) || !store.try_to_reserve(self.scratch, room));
            if !needs_room && !self.shared.is_pausing_or_ended() {
                return Ok(());
            }
            let shared = self.shared;
            self.without_lock(|| shared.pause(needs_room));
        }
    }

    fn without_lock(&mut self, call: impl FnOnce()) {
        self.shared.swap_pinned(self.number, &mut self.pinned);
        self.access.0 = None;
        call();
        self.access.0 = Some(self.shared.read_storage());
        self.shared.swap_pinned(self.number, &mut self.pinned);
    }

    /// Replaces each pinned node from `first_pinned` onwards with its result.
    pub(super) fn resolve(&mut self, first_pinned: usize, task: Task, span: ProgressRange) -> Result<(), Stop> {
        let mut claimed_by_others = Vec::new();
        self.resolve_unclaimed(first_pinned, task, span, &mut claimed_by_others)?;
        if claimed_by_others.is_empty() { Ok(()) } else { self.wait_for_results(claimed_by_others, task) }
    }

    /// Works like [`Self::resolve`], but leaves the nodes that other workers have claimed, and lists their places.
    fn resolve_unclaimed(
        &mut self,
        first_pinned: usize,
        task: Task,
        span: ProgressRange,
        left: &mut Vec<usize>,
    ) -> Result<(), Stop> {
        let is_shared = self.shares(task);
        let end = self.pinned.len();
        let batch_size = if is_shared { self.batch_size(first_pinned, task) } else { BATCH };
        let mut has_offer = false;
        let mut next = first_pinned;
        while next < end {
            // This loop does not branch on the results that it finds, because such a branch would be unpredictable.
            // The claims of other workers are rare.
            let store = self.access.store();
            let first = next;
            let mut places = [0; BATCH];
            let mut waiting = 0;
            for id in &mut self.pinned[next..] {
                if waiting >= batch_size.min(BATCH) {
                    break;
                }
                let result = store.result(*id);
                let is_unknown = result >= FIRST_CLAIM;
                *id = std::hint::select_unpredictable(is_unknown, *id, result);
                places[waiting] = next as u32;
                waiting += usize::from(is_unknown);
                if is_shared && (FIRST_CLAIM..UNKNOWN).contains(&result) {
                    waiting -= 1;
                    left.push(next);
                }
                next += 1;
            }
            if is_shared && first == first_pinned && next < end {
                let unknown = self.pinned[next..].iter().copied().filter(|&id| store.result(id) == UNKNOWN);
                self.offer(task, unknown.collect());
                has_offer = true;
            }
            let done = first - first_pinned + if has_offer { self.shared.taken_from(self.number) } else { 0 };
            self.resolve_batch(&places[..waiting], task, span.part(done, next - first, end - first_pinned), left)?;
        }
        if has_offer {
            self.withdraw_offer();
        }
        Ok(())
    }

    /// Returns how many nodes of a list to claim at a time. StreamLife's lists are short, because only the ends of the
    /// streams need work, so they are halved while a worker is idle. Plain HashLife gains nothing from that, because
    /// the squares of a short list mostly need the same parts.
    fn batch_size(&self, first_pinned: usize, task: Task) -> usize {
        let is_large = task.kind == TaskKind::Pairs && task.level >= self.base_level + MIN_HALVED_HEIGHT;
        if !is_large || !self.shared.has_idle_worker_for(task) {
            return BATCH;
        }
        let store = self.access.store();
        let unknown = self.pinned[first_pinned..].iter().filter(|&&id| store.result(id) == UNKNOWN).count();
        unknown.div_ceil(2).clamp(1, BATCH)
    }

    /// Claims and computes the pinned nodes at these places, and replaces them with their results.
    #[inline(always)]
    fn resolve_batch(
        &mut self,
        places: &[u32],
        task: Task,
        span: ProgressRange,
        left: &mut Vec<usize>,
    ) -> Result<(), Stop> {
        // Two workers may claim a node at the same moment. Both then compute it, which costs less than ruling that out.
        let claim = FIRST_CLAIM + self.number as Id;
        let store = self.access.store();
        let mut batch = [0; BATCH];
        let mut distinct = 0;
        for &place in places {
            let id = self.pinned[place as usize];
            batch[distinct] = id;
            distinct += usize::from(store.result(id) != claim);
            store.set_result(id, claim);
        }
        let batch = &batch[..distinct];
        if batch.is_empty() {
            return Ok(());
        }
        self.progress = span.start;
        let outcome = match task.kind {
            TaskKind::Pairs => self.compute_pairs(batch, task.level, span),
            TaskKind::Squares | TaskKind::Motions => self.compute_squares(batch, task.level, span),
        };
        let store = self.access.store();
        if outcome.is_err() {
            for &id in batch {
                store.set_result(id, UNKNOWN);
            }
            return outcome;
        }
        for &place in places {
            let id = &mut self.pinned[place as usize];
            match store.result(*id) {
                FIRST_CLAIM.. => left.push(place as usize),
                result => *id = result,
            }
        }
        Ok(())
    }

    /// Replaces the pinned nodes at these places with their results, once other workers have computed them.
    #[cold]
    fn wait_for_results(&mut self, mut places: Vec<usize>, task: Task) -> Result<(), Stop> {
        let mut waited = Duration::ZERO;
        loop {
            let store = self.access.store();
            let first_pinned = self.pinned.len();
            places.retain(|&place| {
                let id = self.pinned[place];
                let result = store.result(id);
                match result {
                    // The collector has dropped the result again.
                    UNKNOWN => self.pinned.push(id),
                    FIRST_CLAIM.. => {}
                    _ => self.pinned[place] = result,
                }
                result >= FIRST_CLAIM
            });
            if places.is_empty() {
                self.shared.set_idle(self.number, None);
                return Ok(());
            }
            if self.pinned.len() > first_pinned {
                self.do_and_unpin(first_pinned, task)?;
            } else {
                self.help_or_wait(task.rank(), &mut waited)?;
            }
        }
    }

    /// Does the work that other workers offer, until the step ends.
    pub(super) fn help(&mut self) {
        let mut waited = Duration::ZERO;
        while self.help_or_wait(ANY_RANK, &mut waited).is_ok() {}
    }

    /// Does one batch of offered work, or else lets a moment pass. `waited` is the time since the worker last had work.
    fn help_or_wait(&mut self, max_rank: u32, waited: &mut Duration) -> Result<(), Stop> {
        self.safe_point(NewEntries::for_nodes(0))?;
        let first_pinned = self.pinned.len();
        if let Some(task) = self.shared.take(self.number, max_rank, BATCH, &mut self.pinned) {
            *waited = Duration::ZERO;
            return self.do_and_unpin(first_pinned, task);
        }
        self.shared.set_idle(self.number, Some(max_rank));
        let start = Instant::now();
        if *waited < MAX_BUSY_WAIT {
            // Yielding would give the core to any other program for a whole time slice.
            std::hint::spin_loop();
        } else {
            self.report(Report::Progress(self.progress))?;
            self.without_lock(|| std::thread::park_timeout((*waited / SLEEP_DIVISOR).min(MAX_SLEEP)));
        }
        let time = start.elapsed();
        *waited += time;
        self.waiting_time += time;
        Ok(())
    }

    /// Does a task on the pinned nodes from `first_pinned` onwards, only for what that leaves in the store.
    fn do_and_unpin(&mut self, first_pinned: usize, task: Task) -> Result<(), Stop> {
        self.shared.set_idle(self.number, None);
        match task.kind {
            TaskKind::Motions => self.find_motions(first_pinned, task.level)?,
            TaskKind::Squares | TaskKind::Pairs => {
                self.resolve_unclaimed(first_pinned, task, self.present_span(), &mut Vec::new())?
            }
        }
        self.pinned.truncate(first_pinned);
        Ok(())
    }

    /// Returns the span for work that does not count as progress.
    pub(super) fn present_span(&self) -> ProgressRange {
        ProgressRange::at(self.progress)
    }

    pub(super) fn set_progress(&mut self, span: ProgressRange) {
        self.progress = span.start;
    }

    /// Returns whether a task is large enough to be shared with other workers.
    #[inline(always)]
    pub(super) fn shares(&self, task: Task) -> bool {
        self.shared.size() > 1 && task.level >= self.base_level + MIN_SHARED_HEIGHT
    }

    /// An offer need not be withdrawn after an error, because every error ends the step for all workers.
    pub(super) fn offer(&self, task: Task, ids: Vec<Id>) {
        self.shared.offer(self.number, task, ids);
    }

    pub(super) fn withdraw_offer(&self) {
        self.shared.withdraw(self.number);
    }
}

impl Drop for Worker<'_> {
    /// A worker stops only when the step is over or has failed. Either way, and also after a panic, the others must
    /// not wait for it. The step ends before the lock is released, so no collection can free the leader's result.
    fn drop(&mut self) {
        self.shared.end(Stop::Ended);
        self.shared.add_busy_time(self.start.elapsed().saturating_sub(self.waiting_time));
    }
}
