//! The kernel for Larger than Life. It adds each row of cells to running sums down the columns or the diagonals, and
//! gets each cell's count from a few differences of those sums. Every loop runs along a row, and uses the narrowest
//! integers that can hold a count.

use super::walk::SPREAD;
use crate::engine::bitmap::Bitmap;
use crate::geometry::Area;
use crate::rule::Phase;
use crate::rule::ranged::{Count, Figure, Intervals};
use bytemuck::Pod;
use fearless_simd::{Level, Simd, prelude::*, u8x32, u16x32, u32x16};
use num_traits::{WrappingAdd, WrappingMul, WrappingSub};

/// An unsigned integer type for the running sums, which may wrap around.
trait Lane: Pod + From<u8> + WrappingAdd + WrappingSub + WrappingMul {
    fn wrapped(number: i32) -> Self;
    /// Returns a bit for each count, which is set if the count is between `low` and `low + span`.
    fn within<S: Simd>(simd: S, counts: &[Self; 32], low: Self, span: Self) -> u32;
}

macro_rules! lane {
    ($lane:ty, $vector:ident, $length:literal) => {
        impl Lane for $lane {
            fn wrapped(number: i32) -> Self {
                number as Self
            }

            #[inline(always)]
            fn within<S: Simd>(simd: S, counts: &[Self; 32], low: Self, span: Self) -> u32 {
                let mut bits = 0;
                for (part, counts) in counts.as_chunks::<$length>().0.iter().enumerate() {
                    bits |= (($vector::load_array_ref(simd, counts) - low).simd_le(span).to_bitmask() as u32)
                        << ($length * part);
                }
                bits
            }
        }
    };
}
lane!(u8, u8x32, 32);
lane!(u16, u16x32, 32);
lane!(u32, u32x16, 16);

/// Working memory for one thread.
#[derive(Default)]
pub(super) struct CountScratch {
    words: Vec<u32>,
    weights: Vec<u64>,
    sums: Vec<u32>,
}

/// A ring buffer of the latest rows of running sums. The rows before the first one read as zero.
struct Ring<'a, L> {
    rows: &'a mut [L],
    length: usize,
    count: i64,
}

impl<L: Lane> Ring<'_, L> {
    #[inline(always)]
    fn start(&self, y: i64) -> usize {
        (y & (self.count - 1)) as usize * self.length
    }

    #[inline(always)]
    fn row(&self, y: i64, first: i64) -> &[L] {
        &self.rows[self.start(y)..][first as usize..self.length]
    }

    /// Adds a row in which each sum is the cell's weight plus the sum one row above and `slope` columns to the side.
    #[inline(always)]
    fn add_row(&mut self, y: i64, slope: i64, weights: &[u8]) {
        let above = self.start(y - 1);
        let here = self.start(y);
        let length = self.length;
        let Ok([above, here]) = self.rows.get_disjoint_mut([above..above + length, here..here + length]) else {
            return;
        };
        // The sums of the outermost columns are never needed, so they stay zero.
        let sources = above[(1 + slope) as usize..].iter().zip(&weights[1..]);
        for (sum, (above, &weight)) in here[1..length - 1].iter_mut().zip(sources) {
            *sum = above.wrapping_add(&weight.into());
        }
    }
}

#[inline(always)]
fn add_difference<L: Lane>(counts: &mut [L], ends: &[L], starts: &[L]) {
    for (count, (end, start)) in counts.iter_mut().zip(ends.iter().zip(starts)) {
        *count = count.wrapping_add(end).wrapping_sub(start);
    }
}

#[derive(Clone, Copy)]
pub(super) struct CountKernel<'a>(pub &'a Count);

impl CountKernel<'_> {
    /// Returns the next generation of `area`, whose left and right edges must be multiples of 32. Cells outside
    /// `source` count as empty. `phase` is the phase of the cell `(0, 0)`.
    pub(super) fn run(
        self,
        level: Level,
        source: &Bitmap,
        area: Area,
        phase: Phase,
        scratch: &mut CountScratch,
    ) -> Bitmap {
        let (least, most) = self.0.extremes;
        fearless_simd::dispatch!(level, simd => match most - least {
            ..=0xff => self.run_with::<_, u8>(simd, source, area, phase, scratch),
            0x100..=0xffff => self.run_with::<_, u16>(simd, source, area, phase, scratch),
            _ => self.run_with::<_, u32>(simd, source, area, phase, scratch),
        })
    }

    #[inline(always)]
    fn run_with<S: Simd, L: Lane>(
        self,
        simd: S,
        source: &Bitmap,
        area: Area,
        phase: Phase,
        scratch: &mut CountScratch,
    ) -> Bitmap {
        let Count { reach, figure, flips, .. } = *self.0;
        let width = area.width() as usize;
        let margin = (reach as u64 + 2).next_multiple_of(32) as i64;
        let length = width + 2 * margin as usize;
        let count = (2 * reach as usize + 3).next_power_of_two();
        let ring_lanes = [count * length, if figure == Figure::Diamond { count * length } else { 0 }];
        scratch.sums.clear();
        scratch.sums.resize((ring_lanes[0] + ring_lanes[1] + 3 * length) * size_of::<L>() / 4, 0);
        let (first, rest) = bytemuck::cast_slice_mut::<_, L>(&mut scratch.sums).split_at_mut(ring_lanes[0]);
        let (second, rest) = rest.split_at_mut(ring_lanes[1]);
        let [mut first, mut second] = [first, second].map(|rows| Ring { rows, length, count: count as i64 });
        let (counts, spare) = rest.split_at_mut(length);
        let counts = &mut counts[..width];
        let mut next = Bitmap::new(area, source.planes.len());
        for y in area.top - 2 * reach..area.bottom {
            self.weigh_row(source, (area.left - margin, y + reach), length, &mut scratch.words, &mut scratch.weights);
            let weights = bytemuck::cast_slice(&scratch.weights);
            if figure == Figure::Diamond {
                first.add_row(y + reach, -1, weights);
                second.add_row(y + reach, 1, weights);
                self.move_diamond_down(counts, [&first, &second], margin, y);
            } else {
                first.add_row(y + reach, 0, weights);
            }
            if y < area.top {
                continue;
            }
            let even_cells = if (phase.cell == 1) == (y % 2 != 0) { 0x5555_5555 } else { 0xaaaa_aaaa };
            let halves: &[(bool, u32)] =
                if flips { &[(false, even_cells), (true, !even_cells)] } else { &[(false, u32::MAX)] };
            for &(is_flipped, cells) in halves {
                match figure {
                    Figure::Diamond => {}
                    Figure::Square => self.count_square(counts, &first, spare, margin, y),
                    Figure::Other => self.count_columns(counts, &first, is_flipped, margin, y),
                }
                let firing = &self.0.firing[phase.time];
                for (x, counts) in (area.left..).step_by(32).zip(counts.as_chunks::<32>().0) {
                    let fires = [within(simd, counts, &firing[0]), within(simd, counts, &firing[1])];
                    self.apply_transition(source, (x, y), fires, cells, &mut next);
                }
            }
        }
        next
    }

    /// Writes the weights of `length` cells from `(x, y)` to `weights`, one byte for each cell.
    #[inline(always)]
    fn weigh_row(
        self,
        source: &Bitmap,
        (x, y): (i64, i64),
        length: usize,
        words: &mut Vec<u32>,
        weights: &mut Vec<u64>,
    ) {
        weights.clear();
        weights.resize(length / 8, 0);
        let row = Area::sized(x, y, length as i64, 1);
        let is_whole_plane = |(_, states): &(i32, Vec<u8>)| states[..] == [1] && source.planes.len() == 1;
        for class @ (weight, states) in &self.0.classes {
            let held = if states[0] == 0 { row } else { row.intersection(source.area()) };
            if held.is_empty() {
                continue;
            }
            let cells = if is_whole_plane(class) {
                source.row(0, held.left, y, held.width() as usize / 32)
            } else {
                words.clear();
                let in_class = |x| states.iter().fold(0, |any, &state| any | source.in_state(x, y, state));
                words.extend((held.left..held.right).step_by(32).map(in_class));
                &words[..]
            };
            let weights = &mut weights[(held.left - x) as usize / 8..];
            for (eight, &byte) in weights.iter_mut().zip(bytemuck::cast_slice::<_, u8>(cells)) {
                *eight |= SPREAD[usize::from(byte)] * *weight as u64;
            }
        }
    }

    /// Moves the counts down by one row. It adds the diamond's two new bottom edges, and subtracts its two old top
    /// edges.
    #[inline(always)]
    fn move_diamond_down<L: Lane>(self, counts: &mut [L], [rightward, leftward]: [&Ring<L>; 2], x: i64, y: i64) {
        let reach = self.0.reach;
        add_difference(counts, rightward.row(y + reach, x), rightward.row(y - 1, x - reach - 1));
        add_difference(counts, leftward.row(y + reach - 1, x + 1), leftward.row(y - 1, x + reach + 1));
        add_difference(counts, leftward.row(y - reach - 2, x + 1), leftward.row(y - 1, x - reach));
        add_difference(counts, rightward.row(y - reach - 1, x), rightward.row(y - 1, x + reach));
    }

    /// Counts a square by adding sums of 1, 2, 4 and more columns, one for each set bit of the square's width.
    #[inline(always)]
    fn count_square<L: Lane>(self, counts: &mut [L], columns: &Ring<L>, spare: &mut [L], x: i64, y: i64) {
        let reach = self.0.reach;
        let (mut sums, mut doubled) = spare.split_at_mut(columns.length);
        let ends = columns.row(y + reach, x - reach).iter().zip(columns.row(y - reach - 1, x - reach));
        sums.iter_mut().zip(ends).for_each(|(sum, (end, start))| *sum = end.wrapping_sub(start));
        counts.copy_from_slice(&sums[..counts.len()]);
        let side = 2 * reach as usize + 1;
        let mut covered = 1;
        let needed = (counts.len() + side).next_multiple_of(32).min(columns.length);
        for digit in 1..=side.ilog2() {
            let pairs = sums.iter().zip(&sums[1 << (digit - 1)..]);
            doubled[..needed].iter_mut().zip(pairs).for_each(|(sum, (near, far))| *sum = near.wrapping_add(far));
            std::mem::swap(&mut sums, &mut doubled);
            if side >> digit & 1 == 1 {
                counts.iter_mut().zip(&sums[covered..]).for_each(|(count, sum)| *count = count.wrapping_add(sum));
                covered += 1 << digit;
            }
        }
    }

    #[inline(always)]
    fn count_columns<L: Lane>(self, counts: &mut [L], columns: &Ring<L>, is_flipped: bool, x: i64, y: i64) {
        counts.fill(0.into());
        for span in &self.0.columns {
            let (top, bottom) = if is_flipped { (-span.last, -span.first) } else { (span.first, span.last) };
            let x = x + i64::from(span.line);
            let ends = columns.row(y + i64::from(bottom), x);
            let starts = columns.row(y + i64::from(top) - 1, x);
            if span.weight == 1 {
                add_difference(counts, ends, starts);
            } else {
                let weight = L::wrapped(span.weight);
                for (count, (end, start)) in counts.iter_mut().zip(ends.iter().zip(starts)) {
                    *count = count.wrapping_add(&end.wrapping_sub(start).wrapping_mul(&weight));
                }
            }
        }
    }

    /// Applies births, survivals and decay to the cells of one word that are in the mask `cells`.
    #[inline(always)]
    fn apply_transition(
        self,
        source: &Bitmap,
        (x, y): (i64, i64),
        [born, survives]: [u32; 2],
        cells: u32,
        next: &mut Bitmap,
    ) {
        let to = next.index(x, y);
        let lowest = source.word(0, x, y);
        if let [only] = &mut next.planes[..] {
            only[to] |= (born & !lowest | survives & lowest) & cells;
            return;
        }
        let decaying = (1..source.planes.len()).fold(0, |any, plane| any | source.word(plane, x, y));
        let mut carry = decaying | lowest & !survives;
        let expired = carry & source.in_state(x, y, (self.0.states - 1) as u8);
        for (plane, result) in next.planes.iter_mut().enumerate() {
            let old = source.word(plane, x, y);
            result[to] |= (old ^ carry) & !expired & cells;
            carry &= old;
        }
        next.planes[0][to] |= born & !(lowest | decaying) & cells;
    }
}

#[inline(always)]
fn within<S: Simd, L: Lane>(simd: S, counts: &[L; 32], intervals: &Intervals) -> u32 {
    let mut bits = 0;
    for &(low, high) in intervals {
        bits |= L::within(simd, counts, L::wrapped(low), L::wrapped(high - low));
    }
    bits
}
