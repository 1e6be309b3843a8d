//! Remembers the results of steps that are shorter than the one whose result a node holds itself.

use super::leaves::Id;
use crate::sync::lock;
use hashbrown::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ShortStep {
    /// The step has `2^length` generations.
    pub length: u16,
    /// The phase in time at which it starts.
    pub phase: u16,
}

pub(super) type ShortResultMap = HashMap<(Id, ShortStep), Id>;

/// Only the thread that leads a step uses the map, so its lock is never contended. The others only read its size.
#[derive(Default)]
pub(super) struct ShortResults {
    map: Mutex<ShortResultMap>,
    bytes: AtomicU64,
}

impl ShortResults {
    pub(super) fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    pub(super) fn with_map<T>(&self, call: impl FnOnce(&mut ShortResultMap) -> T) -> T {
        let mut map = lock(&self.map);
        let outcome = call(&mut map);
        self.bytes.store(map.allocation_size() as u64, Relaxed);
        outcome
    }
}
