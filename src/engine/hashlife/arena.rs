//! Values stored once each, under 32-bit indices that stay valid until the value is swept.

use crate::engine::hints;
use std::ops::{Index, IndexMut};

/// Index 0 is the blank value. It is never looked up and never swept.
pub(super) struct Arena<T> {
    values: Vec<T>,
    /// The number of `T` in one value.
    width: usize,
    /// Open addressing. The low bits of a slot are an index; the rest repeat bits of the hash,
    /// which saves looking at most values that do not match.
    slots: Vec<u32>,
    free: Vec<u32>,
    count: usize,
    most_bytes: usize,
    hash: fn(&[T]) -> u64,
}

impl<T: Copy + Default> Arena<T> {
    pub(super) fn new(width: usize, most_bytes: usize, hash: fn(&[T]) -> u64) -> Self {
        Self {
            values: vec![T::default(); width],
            width,
            slots: vec![0; 1 << 10],
            free: Vec::new(),
            count: 1,
            most_bytes,
            hash,
        }
    }

    /// One more than the highest index.
    pub(super) fn end(&self) -> usize {
        self.values.len() / self.width
    }

    pub(super) fn bytes(&self) -> u64 {
        (self.count * self.width * size_of::<T>() + size_of_val(&self.slots[..])) as u64
    }

    #[inline(always)]
    pub(super) fn value(&self, index: u32) -> &[T] {
        &self.values[index as usize * self.width..][..self.width]
    }

    /// Starts fetching the slot for a hash, so that several lookups wait for memory together.
    #[inline(always)]
    pub(super) fn prefetch(&self, hash: u64) {
        hints::prefetch(self.slots.as_ptr().wrapping_add(hash as usize & (self.slots.len() - 1)));
    }

    /// Starts fetching the value that a hash most likely belongs to, in an arena of width one.
    #[inline(always)]
    pub(super) fn prefetch_match(&self, hash: u64) {
        let mask = self.slots.len() - 1;
        let [first, second] = [0, 1].map(|probe| self.slots[(hash as usize).wrapping_add(probe) & mask]);
        let slot = std::hint::select_unpredictable((first ^ (hash >> 32) as u32) & !(mask as u32) == 0, first, second);
        let value = self.values.as_ptr().wrapping_add(slot as usize & mask);
        // It may lie across two cache lines.
        hints::prefetch(value);
        hints::prefetch(value.wrapping_add(1).wrapping_byte_sub(1));
    }

    /// The index of the value that `matches`, or else the free slot where it belongs.
    #[inline(always)]
    pub(super) fn find(&self, hash: u64, matches: impl Fn(u32) -> bool) -> Result<u32, usize> {
        let mask = self.slots.len() - 1;
        let mut position = hash as usize & mask;
        loop {
            let slot = self.slots[position];
            if slot == 0 {
                return Err(position);
            }
            if (slot ^ (hash >> 32) as u32) & !(mask as u32) == 0 && matches(slot & mask as u32) {
                return Ok(slot & mask as u32);
            }
            position = (position + 1) & mask;
        }
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, position: usize, hash: u64, value: &[T]) -> u32 {
        let index = match self.free.pop() {
            Some(index) => {
                self.values[index as usize * value.len()..][..value.len()].copy_from_slice(value);
                index
            }
            None => {
                if self.values.len() + value.len() > self.values.capacity() {
                    self.grow();
                }
                self.values.extend_from_slice(value);
                self.count as u32
            }
        };
        self.slots[position] = self.slot(hash, index);
        self.count += 1;
        if self.count * 8 > self.slots.len() * 5 {
            self.index_again(self.slots.len() * 2, |_| true);
        }
        index
    }

    /// Moving would break huge pages up, so where untouched memory is free, a large arena moves once only.
    #[cold]
    fn grow(&mut self) {
        if cfg!(target_os = "linux") && size_of_val(&self.values[..]) >= hints::HUGE_PAGE {
            let rest = (self.most_bytes / size_of::<T>()).saturating_sub(self.values.len());
            if self.values.try_reserve_exact(rest).is_ok() {
                hints::use_huge_pages(&mut self.values);
            }
        }
    }

    #[inline(always)]
    fn slot(&self, hash: u64, index: u32) -> u32 {
        (hash >> 32) as u32 & !(self.slots.len() as u32 - 1) | index
    }

    /// Frees every value that is not marked.
    pub(super) fn sweep(&mut self, marked: &[bool]) {
        self.free.clear();
        self.free.reserve_exact(marked.iter().filter(|&&is_marked| !is_marked).count());
        self.free.extend((1..marked.len() as u32).rev().filter(|&index| !marked[index as usize]));
        self.count = self.end() - self.free.len();
        self.index_again(self.slots.len(), |index| marked[index]);
    }

    #[cold]
    fn index_again(&mut self, slots: usize, is_live: impl Fn(usize) -> bool) {
        if slots == self.slots.len() {
            self.slots.fill(0);
        } else {
            // The old table goes first: the values alone are enough to build the new one.
            self.slots = Vec::new();
            self.slots = vec![0; slots];
            hints::use_huge_pages(&mut self.slots);
        }
        let mut pending = [(0, 0); 16];
        let live = (1..self.end()).filter(|&index| is_live(index)).chain([0; 16]);
        for (turn, index) in live.enumerate() {
            let hash = (self.hash)(self.value(index as u32));
            self.prefetch(hash);
            let (hash, index) = std::mem::replace(&mut pending[turn % 16], (hash, index as u32));
            if index != 0
                && let Err(position) = self.find(hash, |_| false)
            {
                self.slots[position] = self.slot(hash, index);
            }
        }
    }
}

/// For arenas of width one.
impl<T> Index<u32> for Arena<T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        &self.values[index as usize]
    }
}

impl<T> IndexMut<u32> for Arena<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.values[index as usize]
    }
}
