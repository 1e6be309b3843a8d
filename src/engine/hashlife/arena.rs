//! A set that stores each value once and gives it a 32-bit index, and that threads can add to at the same time.
//!
//! A thread first takes unused indices from the [`Arena`] into its own [`Reserve`], many at a time. It writes a new
//! value under one of them, and then publishes the index in the [`Table`]. An unused index holds the blank value.
//! Growing and sweeping need `&mut`, so no other thread can be using the arena then.
#![expect(unsafe_code, reason = "values in atomic words could not be read or compared with SIMD instructions")]

use super::parallel::Threads;
use super::table::{Bucket, Table};
use crate::engine::hints;
use fearless_simd::{Level, Simd};
use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The table has one bucket for this many indices, so its eight slots are never all used on average.
const INDICES_PER_BUCKET: usize = 5;
/// Indices are handed out in chunks of this many.
const CHUNK: usize = 64;
/// A thread takes this fraction of all indices at a time, up to a limit, so that it seldom touches the shared counters.
const RESERVE_DIVISOR: usize = 1024;
const MAX_SPARE_INDICES: usize = 4096;

/// Returns the SIMD instructions that every processor of this architecture has. Unlike `dispatch!`, this makes no
/// copies of the calling code.
#[inline(always)]
pub(super) fn baseline_simd() -> impl Simd {
    #[cfg(target_arch = "aarch64")]
    return Level::baseline().as_neon().expect("every 64-bit ARM processor has NEON");
    #[cfg(target_arch = "x86_64")]
    return Level::baseline().as_sse2().expect("every x86-64 processor has SSE2");
    #[cfg(not(any(target_arch = "aarch64", target_arch = "x86_64")))]
    return fearless_simd::Fallback::new();
}

#[inline(always)]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
pub(super) fn hash_words(words: &[u64]) -> u64 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut key = 0xa409_3822_299f_31d0_u64;
    let mut sum = 0_u64;
    for pair in words.chunks(2) {
        key = key.wrapping_add(GOLDEN);
        sum = sum.wrapping_add(fold(pair[0] ^ key, pair.get(1).unwrap_or(&0) ^ key.rotate_left(29)));
    }
    fold(sum, GOLDEN)
}

/// A value consists of one or more items. Those of the blank value are all the default.
pub(super) trait Item: Default + Send + Sync {
    fn hash(value: &[Self]) -> u64;
    fn is_blank(value: &[Self]) -> bool;
}

impl Item for u64 {
    #[inline(always)]
    fn hash(words: &[Self]) -> u64 {
        hash_words(words)
    }

    #[inline(always)]
    fn is_blank(words: &[Self]) -> bool {
        words.iter().fold(0, |any, word| any | word) == 0
    }
}

/// Unused indices of one arena, which only one thread may use.
#[derive(Default)]
pub(super) struct Reserve {
    indices: Vec<u32>,
    /// How often the arena had been swept when the indices were taken. A sweep takes them back.
    sweeps: u64,
}

/// Index 0 always holds the blank value. An index stays valid until its value is swept.
pub(super) struct Arena<T> {
    /// The items of a chunk are uninitialised until it is first handed out, so that untouched memory costs nothing.
    items: Vec<UnsafeCell<MaybeUninit<T>>>,
    /// The number of items in one value.
    width: usize,
    table: Table,
    /// The number of chunks that had been initialised at the last sweep.
    swept_chunks: usize,
    sweeps: u64,
    max_bytes: usize,
    counters: Box<Counters>,
}

/// These have a cache line of their own, because every lookup reads the arena's other fields.
#[repr(align(128))]
struct Counters {
    next_chunk: AtomicUsize,
    /// The number of indices that are in use or in a reserve.
    taken: AtomicUsize,
}

// SAFETY: a value is written only by the one thread that has its index in a reserve or has just been handed its chunk.
// Other threads learn of the index only afterwards, through the table or through another release and acquire.
unsafe impl<T: Item> Sync for Arena<T> {}

impl<T: Item> Arena<T> {
    pub(super) fn new(width: usize, max_bytes: usize) -> Self {
        let mut arena = Self {
            items: Vec::new(),
            width,
            table: Table::new(Vec::new()),
            swept_chunks: 1,
            sweeps: 0,
            max_bytes,
            counters: Box::new(Counters { next_chunk: AtomicUsize::new(0), taken: AtomicUsize::new(1) }),
        };
        arena.resize_items(CHUNK);
        arena.clear(0..CHUNK);
        arena.rebuild(1 << 7, &Threads::ONE);
        arena.set_shared(false);
        arena
    }

    /// Returns the number of indices that there is room for.
    pub(super) fn capacity(&self) -> usize {
        self.table.bucket_count() * INDICES_PER_BUCKET
    }

    /// Returns one more than the highest index that has ever been handed out.
    pub(super) fn end(&self) -> usize {
        self.counters.next_chunk.load(Relaxed).max(self.swept_chunks) * CHUNK
    }

    #[cfg(test)]
    pub(super) fn sweeps(&self) -> u64 {
        self.sweeps
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes_for(self.counters.taken.load(Relaxed))
    }

    /// Returns the memory that the arena would use for this many values.
    pub(super) fn bytes_for(&self, values: usize) -> u64 {
        (values * self.width * size_of::<T>() + self.table.bucket_count() * size_of::<Bucket>()) as u64
    }

    pub(super) fn set_shared(&self, is_shared: bool) {
        self.table.set_shared(is_shared);
    }

    /// Returns the value of an index that this arena has given out, and has not swept since.
    #[inline(always)]
    pub(super) fn value(&self, index: u32) -> &[T] {
        self.value_of_width(index, self.width)
    }

    /// Works like [`Self::value`], and is faster where the width is a constant.
    #[inline(always)]
    pub(super) fn value_of_width(&self, index: u32, width: usize) -> &[T] {
        debug_assert!(width == self.width && (index as usize) < self.end());
        let items = &self.items[index as usize * width..][..width];
        // SAFETY: the index has been handed out, so its items are initialised, and no thread writes to them until the
        // next sweep. `UnsafeCell` and `MaybeUninit` have the layout of what they hold.
        unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), width) }
    }

    /// Writes a value under an index that belongs to the calling thread alone.
    #[inline(always)]
    fn write(&self, index: u32, width: usize, item: impl Fn(usize) -> T) {
        for (position, cell) in self.items[index as usize * width..][..width].iter().enumerate() {
            // SAFETY: no other thread reads or writes this value.
            unsafe { cell.get().write(MaybeUninit::new(item(position))) };
        }
    }

    /// Makes values blank that belong to the calling thread alone.
    fn clear(&self, indices: Range<usize>) {
        for cell in &self.items[indices.start * self.width..indices.end * self.width] {
            // SAFETY: no other thread reads or writes these values.
            unsafe { cell.get().write(MaybeUninit::new(T::default())) };
        }
    }

    /// Prefetches the bucket for a hash, so that the cache misses of several lookups overlap.
    #[inline(always)]
    pub(super) fn prefetch(&self, hash: u64) {
        hints::prefetch(self.table.address(hash));
    }

    #[inline(always)]
    pub(super) fn prefetch_value(&self, index: u32, width: usize) {
        let value = self.items.as_ptr().wrapping_add(index as usize * width);
        // The value may span two cache lines.
        hints::prefetch(value);
        hints::prefetch(value.wrapping_add(width).wrapping_byte_sub(1));
    }

    /// Returns the index that a hash most likely belongs to, or 0 if there is none, and prefetches that value.
    #[inline(always)]
    pub(super) fn guess<S: Simd>(&self, simd: S, hash: u64, width: usize) -> u32 {
        let index = self.table.guess(simd, hash);
        self.prefetch_value(index, width);
        index
    }

    /// Returns the index of the value that `matches`. If there is none, it adds the value whose items `item` returns,
    /// which must not be blank. The reserve must not be empty.
    #[inline(always)]
    pub(super) fn find_or_add<S: Simd>(
        &self,
        simd: S,
        reserve: &mut Reserve,
        (hash, width): (u64, usize),
        matches: impl Fn(&[T]) -> bool,
        item: impl Fn(usize) -> T,
    ) -> u32 {
        let mut written = None;
        let write = || {
            assert!(reserve.sweeps == self.sweeps, "the reserve has been taken back");
            let index = *written.get_or_insert_with(|| reserve.indices.pop().expect("the reserve has an index"));
            self.write(index, width, &item);
            index
        };
        let index = self.table.find_or_add(simd, hash, |index| matches(self.value_of_width(index, width)), write);
        if let Some(unused) = written
            && unused != index
        {
            // Another thread has added the same value first.
            self.clear(unused as usize..unused as usize + 1);
            reserve.indices.push(unused);
        }
        index
    }

    #[inline(always)]
    pub(super) fn has_reserved(&self, reserve: &Reserve, count: usize) -> bool {
        count == 0 || reserve.indices.len() >= count && reserve.sweeps == self.sweeps
    }

    /// Fills a reserve up to at least `count` indices. Returns false if the arena must grow first.
    pub(super) fn refill(&self, reserve: &mut Reserve, count: usize) -> bool {
        if self.has_reserved(reserve, count) {
            return true;
        }
        if reserve.sweeps != self.sweeps {
            reserve.indices.clear();
            reserve.sweeps = self.sweeps;
        }
        let spare = (self.capacity() / RESERVE_DIVISOR).min(MAX_SPARE_INDICES);
        let last_chunk = self.capacity() / CHUNK;
        while reserve.indices.len() < count {
            let wanted_chunks = (count + spare - reserve.indices.len()).div_ceil(CHUNK);
            let end_from = |first: usize| (first + wanted_chunks).min(last_chunk);
            let advance = |first| (first < last_chunk).then(|| end_from(first));
            let Ok(first) = self.counters.next_chunk.fetch_update(Relaxed, Relaxed, advance) else { return false };
            self.take_chunks(first..end_from(first), reserve);
        }
        true
    }

    fn take_chunks(&self, chunks: Range<usize>, reserve: &mut Reserve) {
        let before = reserve.indices.len();
        // The reserve is used from its end, and values that are added in rising order are faster to read again.
        for chunk in chunks.rev() {
            let indices = (chunk * CHUNK).max(1) as u32..((chunk + 1) * CHUNK) as u32;
            if chunk < self.swept_chunks {
                reserve.indices.extend(indices.rev().filter(|&index| T::is_blank(self.value(index))));
            } else {
                self.clear(chunk * CHUNK..(chunk + 1) * CHUNK);
                reserve.indices.extend(indices.rev());
            }
        }
        self.counters.taken.fetch_add(reserve.indices.len() - before, Relaxed);
    }

    /// Makes room for more indices, if all of them have been handed out.
    pub(super) fn grow_if_full(&mut self, threads: &Threads) {
        if self.counters.next_chunk.load(Relaxed) >= self.capacity() / CHUNK {
            // A small table grows faster, because fewer rebuilds are worth more than the memory.
            let buckets = self.table.bucket_count();
            let growth = if buckets * size_of::<Bucket>() < hints::HUGE_PAGE { 4 } else { 2 };
            self.rebuild(buckets * growth, threads);
        }
    }

    /// Frees every value that is not kept, and takes back all reserves.
    pub(super) fn sweep(&mut self, is_kept: impl Fn(usize) -> bool + Sync, threads: &Threads) {
        let end = self.end();
        let kept = threads.map_ranges(end, &|indices| {
            let mut kept = indices.len();
            for index in indices.filter(|&index| !is_kept(index)) {
                self.clear(index..index + 1);
                kept -= 1;
            }
            kept
        });
        self.swept_chunks = end / CHUNK;
        self.sweeps += 1;
        *self.counters = Counters { next_chunk: AtomicUsize::new(0), taken: AtomicUsize::new(kept.iter().sum()) };
        self.rebuild(self.table.bucket_count(), threads);
    }

    /// Replaces the table by one with this many buckets.
    #[cold]
    fn rebuild(&mut self, bucket_count: usize, threads: &Threads) {
        let was_shared = self.table.is_shared();
        // Free the old table first. The values are enough to build the new one.
        self.table = Table::new(Vec::new());
        self.table = Table::new(threads.defaults(bucket_count));
        self.resize_items(self.capacity());
        self.set_shared(threads.would_share(self.end()));
        threads.map_ranges(self.end(), &|indices| self.add_to_table(indices));
        self.set_shared(was_shared);
    }

    fn add_to_table(&self, indices: Range<usize>) {
        const PREFETCH_DISTANCE: usize = 16;
        let mut pending = [(0, 0); PREFETCH_DISTANCE];
        let used = (indices.start as u32..indices.end as u32).filter(|&index| !T::is_blank(self.value(index)));
        let simd = baseline_simd();
        for (turn, index) in used.chain([0; PREFETCH_DISTANCE]).enumerate() {
            let hash = T::hash(self.value(index));
            self.prefetch(hash);
            let (hash, index) = std::mem::replace(&mut pending[turn % PREFETCH_DISTANCE], (hash, index));
            if index != 0 {
                self.table.find_or_add(simd, hash, |_| false, || index);
            }
        }
    }

    fn resize_items(&mut self, values: usize) {
        let length = values * self.width;
        // A large arena reserves all the memory that it may ever need, so that it moves only once. Each move would
        // break up its huge pages, and on Linux untouched memory costs nothing.
        if cfg!(target_os = "linux") && length > self.items.capacity() && length * size_of::<T>() >= hints::HUGE_PAGE {
            let most = (self.max_bytes / size_of::<T>()).max(length);
            if self.items.try_reserve_exact(most - self.items.len()).is_ok() {
                hints::use_huge_pages(&mut self.items);
            }
        }
        self.items.resize_with(length, || UnsafeCell::new(MaybeUninit::uninit()));
    }
}

impl Arena<u64> {
    /// Works like [`Self::index_of`], for code that is not compiled for one instruction set.
    pub(super) fn add(&self, reserve: &mut Reserve, words: &[u64]) -> Option<u32> {
        self.index_of(baseline_simd(), reserve, words)
    }

    /// Returns the index of a value, and adds the value if it is new. Returns `None` for the blank value.
    #[inline(always)]
    pub(super) fn index_of<S: Simd>(&self, simd: S, reserve: &mut Reserve, words: &[u64]) -> Option<u32> {
        if u64::is_blank(words) {
            return None;
        }
        let matches = |value: &[u64]| value.iter().zip(words).fold(0, |any, (a, b)| any | (a ^ b)) == 0;
        Some(self.find_or_add(simd, reserve, (hash_words(words), words.len()), matches, |word| words[word]))
    }
}
