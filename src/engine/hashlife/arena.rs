//! A hash set that stores each value once, and gives it a 32-bit index. An index stays valid until its value is swept.

use crate::engine::hints;
use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x8};
use std::ops::{Index, IndexMut};

#[inline(always)]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
pub(super) fn hash_words(seed: u64, words: &[u64]) -> u64 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut key = 0xa409_3822_299f_31d0_u64;
    let mut sum = seed;
    for pair in words.chunks(2) {
        key = key.wrapping_add(GOLDEN);
        sum = sum.wrapping_add(fold(pair[0] ^ key, pair.get(1).unwrap_or(&0) ^ key.rotate_left(29)));
    }
    fold(sum, GOLDEN)
}

/// A group of slots that one SIMD comparison searches. The low bits of a slot hold an index. The other bits are copied
/// from the hash, so that most values that do not match need not be read.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Bucket([u32; SLOTS]);
const SLOTS: usize = 8;
/// The table grows when the average bucket has more used slots than this.
const MAX_AVERAGE_LOAD: usize = 5;

pub(super) enum Lookup {
    /// The index of the value.
    Found(u32),
    /// The position of the free slot in which the value belongs.
    Vacant(usize),
}

/// Index 0 holds the blank value, which is never looked up and never swept.
pub(super) struct Arena<T> {
    values: Vec<T>,
    /// The number of `T` in one value.
    width: usize,
    /// The table uses open addressing. A value whose bucket is full goes into the next one.
    buckets: Vec<Bucket>,
    free: Vec<u32>,
    count: usize,
    max_bytes: usize,
    hash: fn(&[T]) -> u64,
}

impl<T: Copy + Default> Arena<T> {
    pub(super) fn new(width: usize, max_bytes: usize, hash: fn(&[T]) -> u64) -> Self {
        Self {
            values: vec![T::default(); width],
            width,
            buckets: vec![Bucket::default(); 1 << 7],
            free: Vec::new(),
            count: 1,
            max_bytes,
            hash,
        }
    }

    /// Returns one more than the highest index.
    pub(super) fn end(&self) -> usize {
        self.values.len() / self.width
    }

    pub(super) fn bytes(&self) -> u64 {
        (self.count * self.width * size_of::<T>() + size_of_val(&self.buckets[..])) as u64
    }

    #[inline(always)]
    pub(super) fn value(&self, index: u32) -> &[T] {
        &self.values[index as usize * self.width..][..self.width]
    }

    #[inline(always)]
    fn home_bucket(&self, hash: u64) -> usize {
        hash as usize & (self.buckets.len() - 1)
    }

    /// Returns the mask of the bits of a slot that hold its index.
    #[inline(always)]
    fn index_mask(&self) -> u32 {
        (self.buckets.len() * SLOTS - 1) as u32
    }

    /// Prefetches the bucket for a hash, so that the cache misses of several lookups overlap.
    #[inline(always)]
    pub(super) fn prefetch(&self, hash: u64) {
        hints::prefetch(self.buckets.as_ptr().wrapping_add(self.home_bucket(hash)));
    }

    /// Returns a bit for each slot whose hash bits match `hash`.
    #[inline(always)]
    fn matching_slots<S: Simd>(&self, simd: S, bucket: &Bucket, hash: u64) -> u32 {
        let tags = u32x8::load_array_ref(simd, &bucket.0) & !self.index_mask();
        tags.simd_eq(self.slot(hash, 0)).to_bitmask() as u32
    }

    /// Returns the index that a hash most likely belongs to, or 0 if there is none, and prefetches that value. It has
    /// no branch, and works only in an arena of width one.
    #[inline(always)]
    pub(super) fn guess<S: Simd>(&self, simd: S, hash: u64) -> u32 {
        let bucket = &self.buckets[self.home_bucket(hash)];
        let matching_slots = self.matching_slots(simd, bucket, hash);
        let first = bucket.0[matching_slots.trailing_zeros() as usize % SLOTS] & self.index_mask();
        let index = std::hint::select_unpredictable(matching_slots == 0, 0, first);
        let value = self.values.as_ptr().wrapping_add(index as usize);
        // The value may span two cache lines.
        hints::prefetch(value);
        hints::prefetch(value.wrapping_add(1).wrapping_byte_sub(1));
        index
    }

    /// Looks for the value that `matches`.
    #[inline(always)]
    pub(super) fn find<S: Simd>(&self, simd: S, hash: u64, matches: impl Fn(u32) -> bool) -> Lookup {
        let mut place = self.home_bucket(hash);
        loop {
            let bucket = &self.buckets[place];
            let mut matching_slots = self.matching_slots(simd, bucket, hash);
            while matching_slots != 0 {
                let index = bucket.0[matching_slots.trailing_zeros() as usize % SLOTS] & self.index_mask();
                if matches(index) {
                    return Lookup::Found(index);
                }
                matching_slots &= matching_slots - 1;
            }
            let free = u32x8::load_array_ref(simd, &bucket.0).simd_eq(0).to_bitmask();
            if free != 0 {
                return Lookup::Vacant(place * SLOTS + free.trailing_zeros() as usize);
            }
            place = (place + 1) & (self.buckets.len() - 1);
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
        self.buckets[position / SLOTS].0[position % SLOTS] = self.slot(hash, index);
        self.count += 1;
        if self.count > self.buckets.len() * MAX_AVERAGE_LOAD {
            // A small table grows faster, because fewer rehashes are worth more than the memory.
            let growth = if size_of_val(&self.buckets[..]) < hints::HUGE_PAGE { 4 } else { 2 };
            self.rehash(self.buckets.len() * growth, |_| true);
        }
        index
    }

    /// Reserves all the memory that a large arena may ever need, so that it moves only once. Each move would break up
    /// its huge pages, and on Linux untouched memory costs nothing.
    #[cold]
    fn grow(&mut self) {
        if cfg!(target_os = "linux") && size_of_val(&self.values[..]) >= hints::HUGE_PAGE {
            let rest = (self.max_bytes / size_of::<T>()).saturating_sub(self.values.len());
            if self.values.try_reserve_exact(rest).is_ok() {
                hints::use_huge_pages(&mut self.values);
            }
        }
    }

    #[inline(always)]
    fn slot(&self, hash: u64, index: u32) -> u32 {
        (hash >> 32) as u32 & !self.index_mask() | index
    }

    /// Frees every value that is not marked.
    pub(super) fn sweep(&mut self, marked: &[bool]) {
        self.free.clear();
        self.free.reserve_exact(marked.iter().filter(|&&is_marked| !is_marked).count());
        self.free.extend((1..marked.len() as u32).rev().filter(|&index| !marked[index as usize]));
        self.count = self.end() - self.free.len();
        self.rehash(self.buckets.len(), |index| marked[index]);
    }

    #[cold]
    fn rehash(&mut self, buckets: usize, is_live: impl Fn(usize) -> bool) {
        self.buckets.clear();
        if buckets != self.buckets.capacity() {
            // Free the old table first. The values are enough to build the new one.
            self.buckets = Vec::new();
            self.buckets = Vec::with_capacity(buckets);
            hints::use_huge_pages(&mut self.buckets);
        }
        self.buckets.resize(buckets, Bucket::default());
        let mut pending = [(0, 0); 16];
        let live = (1..self.end()).filter(|&index| is_live(index)).chain([0; 16]);
        dispatch!(Level::baseline(), simd => for (turn, index) in live.enumerate() {
            let hash = (self.hash)(self.value(index as u32));
            self.prefetch(hash);
            let (hash, index) = std::mem::replace(&mut pending[turn % 16], (hash, index as u32));
            if index != 0
                && let Lookup::Vacant(position) = self.find(simd, hash, |_| false)
            {
                self.buckets[position / SLOTS].0[position % SLOTS] = self.slot(hash, index);
            }
        });
    }
}

impl Arena<u64> {
    pub(super) fn of_words(width: usize, max_bytes: usize) -> Self {
        Self::new(width, max_bytes, |words| hash_words(0, words))
    }

    /// Returns the index of a value, and adds the value if it is new. Returns `None` for the blank value.
    #[inline(always)]
    pub(super) fn index_of<S: Simd>(&mut self, simd: S, words: &[u64]) -> Option<u32> {
        if words.iter().fold(0, |any, word| any | word) == 0 {
            return None;
        }
        let hash = hash_words(0, words);
        let differences =
            |index| self.value(index)[..words.len()].iter().zip(words).fold(0, |any, (a, b)| any | (a ^ b));
        let found = self.find(simd, hash, |index| differences(index) == 0);
        Some(match found {
            Lookup::Found(index) => index,
            Lookup::Vacant(position) => self.insert(position, hash, words),
        })
    }
}

/// Indexing works only in an arena of width one.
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
