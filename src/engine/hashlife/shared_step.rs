//! What the workers of one step share: the store, the work that they offer to each other, and their pauses.
//!
//! A worker holds a read lock on the store for as long as it computes, and takes no other lock to look up or add a
//! node. To grow the store or collect its garbage, one worker asks the others to pause. Each does so at its next *safe
//! point*, where every id that it still needs is in its list of pinned ids.

use super::collector::Collector;
use super::leaves::Id;
use super::stop::Stop;
use super::store::Store;
use super::task::Task;
use crate::sync::lock;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, OnceLock, PoisonError, RwLock, RwLockReadGuard};
use std::time::Duration;

/// This is higher than the rank of any task.
pub(super) const ANY_RANK: u32 = u32::MAX - 1;

/// The store, and the collector that keeps it within its limit.
pub(super) struct Storage {
    pub store: Store,
    pub collector: Collector,
}

impl Storage {
    pub(super) fn read(storage: &RwLock<Self>) -> RwLockReadGuard<'_, Self> {
        storage.read().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Nodes that a worker has not reached yet. Another worker may take some from the end and compute them. Nothing has to
/// be handed back, because the results are stored in the nodes.
struct Offer {
    task: Task,
    ids: Vec<Id>,
    taken: usize,
}

/// What the others can see of one worker. It is aligned so that two workers never write to one cache line.
#[repr(align(128))]
struct WorkerSlot {
    /// The worker's pinned ids, while it pauses.
    pinned: Mutex<Vec<Id>>,
    /// The offers of the calls in progress, from the outermost inwards, and so in order of falling rank.
    offers: Mutex<Vec<Offer>>,
    /// The lowest rank of an offer that has ids left. Idle workers read this instead of taking the lock.
    lowest_rank: AtomicU32,
    /// The highest rank of the work that the worker is waiting to take, or 0 while it is busy.
    wanted_rank: AtomicU32,
}

impl WorkerSlot {
    fn change_offers<T>(&self, change: impl FnOnce(&mut Vec<Offer>) -> T) -> T {
        let mut offers = lock(&self.offers);
        let outcome = change(&mut offers);
        let lowest = offers.iter().rfind(|offer| !offer.ids.is_empty());
        self.lowest_rank.store(lowest.map_or(u32::MAX, |offer| offer.task.rank()), Relaxed);
        outcome
    }
}

pub(super) struct SharedStep<'a> {
    storage: &'a RwLock<Storage>,
    slots: Vec<WorkerSlot>,
    /// Whether the workers should look at `is_pausing` and `ending`. This is all that a safe point reads.
    is_pausing_or_ended: AtomicBool,
    is_pausing: Mutex<bool>,
    pause_ended: Condvar,
    /// Why the step has ended. The first reason counts.
    ending: OnceLock<Stop>,
    busy_nanoseconds: AtomicU64,
}

impl<'a> SharedStep<'a> {
    pub(super) fn new(storage: &'a RwLock<Storage>, workers: usize) -> Self {
        // A helper that has not been started yet counts as idle.
        let slot = |worker| WorkerSlot {
            pinned: Mutex::default(),
            offers: Mutex::default(),
            lowest_rank: u32::MAX.into(),
            wanted_rank: if worker == 0 { 0 } else { ANY_RANK }.into(),
        };
        Self {
            storage,
            slots: (0..workers).map(slot).collect(),
            is_pausing_or_ended: AtomicBool::new(false),
            is_pausing: Mutex::new(false),
            pause_ended: Condvar::new(),
            ending: OnceLock::new(),
            busy_nanoseconds: AtomicU64::new(0),
        }
    }

    pub(super) fn size(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn read_storage(&self) -> RwLockReadGuard<'a, Storage> {
        Storage::read(self.storage)
    }

    #[inline(always)]
    pub(super) fn is_pausing_or_ended(&self) -> bool {
        self.is_pausing_or_ended.load(Relaxed)
    }

    /// Makes every worker stop at its next safe point.
    pub(super) fn end(&self, reason: Stop) {
        let _is_pausing = lock(&self.is_pausing);
        self.ending.get_or_init(|| reason);
        self.is_pausing_or_ended.store(true, Relaxed);
        self.pause_ended.notify_all();
    }

    pub(super) fn check_not_ended(&self) -> Result<(), Stop> {
        self.ending.get().map_or(Ok(()), |&reason| Err(reason))
    }

    /// Exchanges a worker's pinned ids with the list that the collector reads. A worker calls this before it gives up
    /// its read lock, and again when it has the lock back.
    pub(super) fn swap_pinned(&self, worker: usize, pinned: &mut Vec<Id>) {
        std::mem::swap(&mut *lock(&self.slots[worker].pinned), pinned);
    }

    /// Waits for the end of the present pause. If there is none and the caller `needs_room`, the caller starts one, and
    /// makes room once all workers have given up their read locks.
    pub(super) fn pause(&self, needs_room: bool) {
        let mut is_pausing = lock(&self.is_pausing);
        if *is_pausing || !needs_room {
            let goes_on = |is_pausing: &mut bool| *is_pausing && self.ending.get().is_none();
            drop(self.pause_ended.wait_while(is_pausing, goes_on));
            return;
        }
        *is_pausing = true;
        self.is_pausing_or_ended.store(true, Relaxed);
        drop(is_pausing);

        self.make_room(&mut self.storage.write().unwrap_or_else(PoisonError::into_inner));

        let mut is_pausing = lock(&self.is_pausing);
        *is_pausing = false;
        self.is_pausing_or_ended.store(self.ending.get().is_some(), Relaxed);
        self.pause_ended.notify_all();
    }

    fn make_room(&self, storage: &mut Storage) {
        if self.ending.get().is_some() {
            return;
        }
        let Storage { store, collector } = storage;
        if !collector.is_due(store) {
            return store.grow_if_full();
        }
        let mut roots = Vec::new();
        for slot in &self.slots {
            roots.extend_from_slice(&lock(&slot.pinned));
            roots.extend(lock(&slot.offers).iter().flat_map(|offer| &offer.ids));
        }
        if let Err(reason) = collector.collect(store, &roots) {
            self.end(reason);
        }
    }

    pub(super) fn offer(&self, worker: usize, task: Task, ids: Vec<Id>) {
        self.slots[worker].change_offers(|offers| offers.push(Offer { task, ids, taken: 0 }));
    }

    /// Returns how many ids the others have taken from a worker's latest offer.
    pub(super) fn taken_from(&self, worker: usize) -> usize {
        lock(&self.slots[worker].offers).last().map_or(0, |offer| offer.taken)
    }

    /// Removes a worker's latest offer.
    pub(super) fn withdraw(&self, worker: usize) {
        self.slots[worker].change_offers(Vec::pop);
    }

    /// Says up to which rank a worker is waiting for work, if it is.
    pub(super) fn set_idle(&self, worker: usize, max_rank: Option<u32>) {
        let wanted_rank = &self.slots[worker].wanted_rank;
        // A write would take the cache line away from the workers that read it.
        if wanted_rank.load(Relaxed) != max_rank.unwrap_or(0) {
            wanted_rank.store(max_rank.unwrap_or(0), Relaxed);
        }
    }

    pub(super) fn has_idle_worker_for(&self, task: Task) -> bool {
        self.slots.iter().any(|slot| slot.wanted_rank.load(Relaxed) >= task.rank())
    }

    pub(super) fn has_offers(&self) -> bool {
        self.slots.iter().any(|slot| slot.lowest_rank.load(Relaxed) != u32::MAX)
    }

    /// Moves up to `count` ids from another worker's largest task of at most `max_rank` to `pinned`. The caller must
    /// hold a read lock.
    pub(super) fn take(&self, worker: usize, max_rank: u32, count: usize, pinned: &mut Vec<Id>) -> Option<Task> {
        // Each worker starts with its neighbour, so that they do not all queue for one lock.
        let others = self.slots[worker + 1..].iter().chain(&self.slots[..worker]);
        others.filter(|slot| slot.lowest_rank.load(Relaxed) <= max_rank).find_map(|slot| {
            slot.change_offers(|offers| {
                let offer = offers.iter_mut().find(|offer| offer.task.rank() <= max_rank && !offer.ids.is_empty())?;
                let rest = offer.ids.len().saturating_sub(count);
                offer.taken += offer.ids.len() - rest;
                pinned.extend(offer.ids.drain(rest..));
                Some(offer.task)
            })
        })
    }

    pub(super) fn add_busy_time(&self, time: Duration) {
        self.busy_nanoseconds.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    /// Returns the time for which the workers that have ended were not waiting for each other, added up.
    pub(super) fn busy_time(&self) -> Duration {
        Duration::from_nanos(self.busy_nanoseconds.load(Relaxed))
    }
}
