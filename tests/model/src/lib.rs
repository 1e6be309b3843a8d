//! Checks HashLife's shared hash table with loom, which runs a test for every order in which its threads' reads and
//! writes can take effect. This is a separate crate, because the table must be compiled with loom's atomic types.
#![cfg(test)]

#[expect(dead_code, reason = "the table's size and addresses are no part of its protocol")]
#[path = "../../../src/engine/hashlife/table.rs"]
mod table;

use fearless_simd::{Level, dispatch};
use loom::cell::UnsafeCell;
use loom::sync::atomic;
use std::sync::Arc;
use table::{Bucket, Table};

/// All values have the same hash, so that they compete for the same slots.
const HASH: u64 = 0xabcd_0000_0000_0000;

/// Stands for the arena. Loom fails the test if a value is read without its write being visible to that thread.
struct Set {
    table: Table,
    values: Vec<UnsafeCell<u32>>,
}

impl Set {
    /// Returns a set in which `count` other values already have the hash.
    fn with_values(count: u32) -> Arc<Self> {
        let table = Table::new(vec![Bucket::default(), Bucket::default()]);
        let set = Self { table, values: (0..16).map(|_| UnsafeCell::new(0)).collect() };
        for index in 1..=count {
            set.add(100 + index, index);
        }
        #[expect(clippy::arc_with_non_send_sync, reason = "loom runs all of its threads on one real thread")]
        Arc::new(set)
    }

    fn value(&self, index: u32) -> u32 {
        // SAFETY: loom panics before the closure runs if this access races with a write.
        self.values[index as usize].with(|value| unsafe { *value })
    }

    /// Returns the index of a value. `unused` is the index that the calling thread has reserved.
    fn add(&self, value: u32, unused: u32) -> u32 {
        let write = || {
            // SAFETY: loom panics before the closure runs if this access races with another.
            self.values[unused as usize].with_mut(|place| unsafe { *place = value });
            unused
        };
        dispatch!(Level::baseline(), simd => self.table.find_or_add(simd, HASH, |index| self.value(index) == value, write))
    }
}

/// Adds each value on a thread of its own, and checks that equal values, and only those, get the same index. The first
/// free slot is the low half of a word, the high half, or the last of its bucket.
fn check_adding(values: &'static [u32]) {
    for earlier_values in [0, 1, 7] {
        let mut model = loom::model::Builder::new();
        // With three threads there are too many orders, so each may be interrupted only a few times.
        model.preemption_bound = (values.len() > 2).then_some(2);
        model.check(move || {
            let set = Set::with_values(earlier_values);
            let spawn = |(unused, &value)| {
                let set = set.clone();
                loom::thread::spawn(move || set.add(value, unused))
            };
            let threads: Vec<_> = (10..).zip(values).map(spawn).collect();
            let indices: Vec<u32> = threads.into_iter().map(|thread| thread.join().unwrap()).collect();
            for (&value, index) in values.iter().zip(indices) {
                assert_eq!(set.value(index), value);
                assert_eq!(set.add(value, 15), index);
            }
        });
    }
}

#[test]
fn two_threads_that_add_the_same_value_get_the_same_index() {
    check_adding(&[1, 1]);
}

#[test]
fn two_threads_that_add_different_values_lose_neither() {
    check_adding(&[1, 2]);
}

#[test]
fn a_thread_that_loses_a_slot_still_finds_its_value_in_a_later_one() {
    check_adding(&[1, 2, 1]);
}

#[test]
fn a_guess_gives_only_a_value_that_has_been_written() {
    loom::model(|| {
        let set = Set::with_values(0);
        let adding = set.clone();
        let thread = loom::thread::spawn(move || adding.add(7, 10));
        let index = dispatch!(Level::baseline(), simd => set.table.guess(simd, HASH));
        assert!(matches!((index, set.value(index)), (0, 0) | (10, 7)));
        thread.join().unwrap();
    });
}
