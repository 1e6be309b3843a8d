//! A hash table of 32-bit indices, which any number of threads can search and add to at once without a lock.
//!
//! The values themselves are stored elsewhere. Slots are filled in order, and a filled slot never changes. A thread
//! adds an index with one compare-and-swap on the first free slot that it has seen. If that succeeds, it has already
//! compared its value with those of all earlier slots, so no value is ever added twice. `tests/model` checks this for
//! every order of events, and so this file imports its atomic types from its parent.

use super::atomic::{AtomicBool, AtomicU64, Ordering};
use fearless_simd::{Simd, prelude::*, u32x8};

const SLOTS: usize = 8;

/// A group of slots that one SIMD comparison searches, with two slots in each word. The low bits of a slot hold an
/// index. The other bits are copied from the hash, so that most values that do not match need not be read.
#[derive(Default)]
#[repr(align(32))]
pub(super) struct Bucket([AtomicU64; SLOTS / 2]);

impl Bucket {
    #[inline(always)]
    fn load(&self) -> [u64; SLOTS / 2] {
        let [a, b, c, d] = &self.0;
        [a.load(Ordering::Acquire), b.load(Ordering::Acquire), c.load(Ordering::Acquire), d.load(Ordering::Acquire)]
    }

    #[inline(always)]
    fn slot(&self, slot: usize) -> u32 {
        (self.0[slot / 2].load(Ordering::Acquire) >> (slot % 2 * 32)) as u32
    }
}

/// The table uses open addressing: an index whose bucket is full goes into the next one. Index 0 marks a free slot.
pub(super) struct Table {
    buckets: Vec<Bucket>,
    /// A single thread can fill a slot with a plain store, which is faster than a compare-and-swap.
    is_shared: AtomicBool,
}

impl Table {
    /// Makes a table from empty buckets, whose number must be a power of two.
    pub(super) fn new(buckets: Vec<Bucket>) -> Self {
        Self { buckets, is_shared: AtomicBool::new(true) }
    }

    pub(super) fn bucket_count(&self) -> usize {
        self.buckets.len()
    }

    pub(super) fn is_shared(&self) -> bool {
        self.is_shared.load(Ordering::Relaxed)
    }

    /// Says whether more than one thread may add to the table. Only one thread may be using it during this call.
    pub(super) fn set_shared(&self, is_shared: bool) {
        self.is_shared.store(is_shared, Ordering::Relaxed);
    }

    /// Returns the mask of the bits of a slot that hold its index.
    #[inline(always)]
    fn index_mask(&self) -> u32 {
        (self.buckets.len() * SLOTS - 1) as u32
    }

    #[inline(always)]
    fn tag(&self, hash: u64) -> u32 {
        (hash >> 32) as u32 & !self.index_mask()
    }

    /// Returns the address of the first bucket that a search for `hash` reads, so that it can be prefetched.
    #[inline(always)]
    pub(super) fn address(&self, hash: u64) -> *const Bucket {
        self.buckets.as_ptr().wrapping_add(hash as usize & (self.buckets.len() - 1))
    }

    /// Returns the index that a hash most likely belongs to, or 0 if there is none. It has no unpredictable branch.
    #[inline(always)]
    pub(super) fn guess<S: Simd>(&self, simd: S, hash: u64) -> u32 {
        let index_mask = self.index_mask();
        let tag = self.tag(hash);
        let bucket = &self.buckets[hash as usize & (self.buckets.len() - 1)];
        let matching = (slots(simd, bucket.load()) & !index_mask).simd_eq(tag).to_bitmask();
        let first = bucket.slot(matching.trailing_zeros() as usize % SLOTS) & index_mask;
        std::hint::select_unpredictable(matching == 0, 0, first)
    }

    /// Returns the index whose value `matches`. If there is none, it calls `write`, which must store the value under an
    /// unused index and return that index. Another thread may still add the same value first, and then its index is
    /// returned. `write` may be called more than once.
    #[inline(always)]
    pub(super) fn find_or_add<S: Simd>(
        &self,
        simd: S,
        hash: u64,
        matches: impl Fn(u32) -> bool,
        mut write: impl FnMut() -> u32,
    ) -> u32 {
        let index_mask = self.index_mask();
        let tag = self.tag(hash);
        let buckets = &self.buckets[..];
        let mut place = hash as usize;
        loop {
            let bucket = &buckets[place & (buckets.len() - 1)];
            let seen = slots(simd, bucket.load());
            let free = seen.simd_eq(0).to_bitmask();
            let mut matching = (seen & !index_mask).simd_eq(tag).to_bitmask() & !free;
            while matching != 0 {
                let index = bucket.slot(matching.trailing_zeros() as usize % SLOTS) & index_mask;
                if matches(index) {
                    return index;
                }
                matching &= matching - 1;
            }
            if free == 0 {
                place = place.wrapping_add(1);
                continue;
            }
            let index = write();
            if self.try_to_fill(bucket, free.trailing_zeros() as usize % SLOTS, tag | index) {
                return index;
            }
        }
    }

    /// Returns false if another thread has filled the slot first.
    #[inline(always)]
    fn try_to_fill(&self, bucket: &Bucket, slot: usize, content: u32) -> bool {
        let word = &bucket.0[slot / 2];
        let shift = slot % 2 * 32;
        // The slot before this one, if it is in the same word, has been filled for good. A later one is still free.
        let before = word.load(Ordering::Relaxed) & ((1 << shift) - 1);
        let after = before | u64::from(content) << shift;
        if self.is_shared() {
            word.compare_exchange(before, after, Ordering::Release, Ordering::Relaxed).is_ok()
        } else {
            word.store(after, Ordering::Release);
            true
        }
    }
}

/// Every supported processor is little-endian, so the low half of each word comes first.
#[inline(always)]
fn slots<S: Simd>(simd: S, words: [u64; SLOTS / 2]) -> u32x8<S> {
    u32x8::load_array(simd, bytemuck::cast(words))
}
