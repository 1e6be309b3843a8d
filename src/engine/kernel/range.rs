//! Larger than Life. A count is a difference of running sums: of column totals for the square,
//! at a cost that the range does not change, and of each row for the other outlines.

use crate::engine::bitmap::Bitmap;
use crate::geometry::Area;
use crate::rule::range::{Intervals, Outline, Range};
use fearless_simd::{Level, Simd, prelude::*, u32x16};

pub(crate) struct RangeKernel {
    range: Range,
    states: u16,
    /// For dead and for live cells.
    firing: [Intervals; 2],
}

impl RangeKernel {
    pub(crate) fn new(range: &Range, states: u16) -> Self {
        Self { range: range.clone(), states, firing: [false, true].map(|alive| range.with_centre(alive)) }
    }

    /// The cells needed on each side of a block, in whole tiles.
    pub(crate) fn margin(&self) -> i64 {
        self.range.radius.next_multiple_of(64).into()
    }

    /// The next generation of `area`, whose sides are at multiples of 32. `source` covers it with a margin.
    pub(crate) fn run(&self, level: Level, source: &Bitmap, area: Area) -> Bitmap {
        fearless_simd::dispatch!(level, simd => self.run_with(simd, source, area))
    }

    #[inline(always)]
    fn run_with<S: Simd>(&self, simd: S, source: &Bitmap, area: Area) -> Bitmap {
        let (radius, margin) = (i64::from(self.range.radius), self.range.radius.next_multiple_of(32) as usize);
        let (width, span) = (area.width() as usize, area.width() as usize + 2 * margin);
        let is_square = self.range.outline == Outline::Square;
        let mut next = Bitmap::new(area, source.planes.len());
        let mut alive = vec![0; span / 32];
        let mut columns = vec![0; span];
        // Sum `i` of a row counts the cells before cell `i`.
        let mut sums = vec![vec![0; span + 1]; if is_square { 1 } else { 2 * radius as usize + 1 }];
        let mut counts = vec![0_u32; width];
        let ring = |y: i64| (y - area.top + radius) as usize % (2 * radius as usize + 1);
        for entering in area.top - radius..area.bottom + radius {
            let y = entering - radius;
            if !is_square {
                columns.fill(0);
            } else if y > area.top {
                live_cells(source, area.left - margin as i64, y - radius - 1, &mut alive);
                add_cells(simd, &mut columns, &alive, u32::MAX);
            }
            live_cells(source, area.left - margin as i64, entering, &mut alive);
            add_cells(simd, &mut columns, &alive, 1);
            if !is_square || y >= area.top {
                running_sums(simd, &columns, &mut sums[if is_square { 0 } else { ring(entering) }][1..]);
            }
            if y < area.top {
                continue;
            }
            counts.fill(0);
            for dy in if is_square { 0..1 } else { -radius..radius + 1 } {
                let (sums, half) =
                    (&sums[if is_square { 0 } else { ring(y + dy) }], self.range.half_width(dy) as usize);
                for (count, (end, start)) in
                    counts.iter_mut().zip(sums[margin + half + 1..].iter().zip(&sums[margin - half..]))
                {
                    *count = count.wrapping_add(end.wrapping_sub(*start));
                }
            }
            let (from, to) = (source.index(area.left, y), next.index(area.left, y));
            for (word, counts) in counts.as_chunks::<32>().0.iter().enumerate() {
                let fires = [within(simd, counts, &self.firing[0]), within(simd, counts, &self.firing[1])];
                self.follow(source, from + word, fires, &mut next, to + word);
            }
        }
        next
    }

    /// Births, survivals and decay for one word of cells.
    #[inline(always)]
    fn follow(&self, source: &Bitmap, from: usize, [born, survives]: [u32; 2], next: &mut Bitmap, to: usize) {
        let lowest = source.planes[0][from];
        let decaying = source.planes[1..].iter().fold(0, |any, plane| any | plane[from]);
        let mut carry = decaying | lowest & !survives;
        let mut expired = carry;
        for (bit, plane) in source.planes.iter().enumerate() {
            expired &= if (self.states - 1) >> bit & 1 == 1 { plane[from] } else { !plane[from] };
        }
        for (plane, result) in source.planes.iter().zip(&mut next.planes) {
            result[to] = (plane[from] ^ carry) & !expired;
            carry &= plane[from];
        }
        next.planes[0][to] |= born & !(lowest | decaying);
    }
}

/// The cells of a row that are in state 1.
#[inline(always)]
fn live_cells(source: &Bitmap, x: i64, y: i64, alive: &mut [u32]) {
    let words = alive.len();
    alive.copy_from_slice(source.row(0, x, y, words));
    for plane in 1..source.planes.len() {
        alive.iter_mut().zip(source.row(plane, x, y, words)).for_each(|(alive, higher)| *alive &= !higher);
    }
}

#[inline(always)]
fn add_cells<S: Simd>(simd: S, columns: &mut [u32], cells: &[u32], weight: u32) {
    let bits = u32x16::load_array(
        simd,
        const { [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16_384, 32_768] },
    );
    for (columns, &half) in columns.as_chunks_mut::<16>().0.iter_mut().zip(bytemuck::cast_slice::<_, u16>(cells)) {
        let old = u32x16::load_array_ref(simd, columns);
        *columns = (bits & u32::from(half)).simd_eq(bits).select(old + weight, old).to_array();
    }
}

#[inline(always)]
fn running_sums<S: Simd>(simd: S, values: &[u32], sums: &mut [u32]) {
    let zero = u32x16::splat(simd, 0);
    let mut total = 0_u32;
    for (values, sums) in values.as_chunks::<16>().0.iter().zip(sums.as_chunks_mut::<16>().0) {
        let mut sum = u32x16::load_array_ref(simd, values);
        sum += zero.slide::<15>(sum);
        sum += zero.slide::<14>(sum);
        sum += zero.slide::<12>(sum);
        sum += zero.slide::<8>(sum);
        *sums = (sum + total).to_array();
        total = total.wrapping_add(sum[15]);
    }
}

/// A bit for each count that lies in one of the intervals.
#[inline(always)]
fn within<S: Simd>(simd: S, counts: &[u32; 32], intervals: &Intervals) -> u32 {
    let mut bits = 0;
    for &(low, high) in intervals {
        for (half, counts) in counts.as_chunks::<16>().0.iter().enumerate() {
            bits |=
                ((u32x16::load_array_ref(simd, counts) - low).simd_le(high - low).to_bitmask() as u32) << (16 * half);
        }
    }
    bits
}
