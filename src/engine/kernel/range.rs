//! Larger than Life. A count is made of differences of running sums: of column totals for the square,
//! at a cost that the range does not change, and of each span's row for the other neighbourhoods.

use crate::engine::bitmap::Bitmap;
use crate::geometry::Area;
use crate::rule::Phase;
use crate::rule::ranged::{Count, Intervals, Span};
use fearless_simd::{Level, Simd, prelude::*, u32x16};

#[derive(Clone, Copy)]
pub(crate) struct RangeKernel<'a>(pub &'a Count);

impl RangeKernel<'_> {
    /// The cells needed on each side of a block, in whole tiles.
    pub(crate) fn margin(self) -> i64 {
        (self.0.reach as u64).next_multiple_of(64) as i64
    }

    /// The next generation of `area`, whose sides are at multiples of 32. `source` covers it with a
    /// margin, and `phase` is that of its cell `(0, 0)`.
    pub(crate) fn run(self, level: Level, source: &Bitmap, area: Area, phase: Phase) -> Bitmap {
        fearless_simd::dispatch!(level, simd => self.run_with(simd, source, area, phase))
    }

    #[inline(always)]
    fn run_with<S: Simd>(self, simd: S, source: &Bitmap, area: Area, phase: Phase) -> Bitmap {
        let Count { reach, is_square, flips, ref spans, .. } = *self.0;
        let margin = (reach as usize).next_multiple_of(32);
        let (width, seen) = (area.width() as usize, area.width() as usize + 2 * margin);
        let (left, firing) = (area.left - margin as i64, &self.0.firing[usize::from(phase.is_odd_generation)]);
        let mut next = Bitmap::new(area, source.planes.len());
        let (mut words, mut columns) = (vec![0; seen / 32], vec![0; seen]);
        // Sum `i` of a row is the weight of the cells before cell `i`.
        let mut sums = vec![vec![0; seen + 1]; if is_square { 1 } else { 2 * reach as usize + 1 }];
        let (ring_rows, mut counts) = (sums.len(), vec![0_u32; width]);
        let ring = |y: i64| (y - area.top + reach) as usize % ring_rows;
        let whole_square = [Span { dy: 0, left: -reach as i32, right: reach as i32, weight: 1 }];
        for entering in area.top - reach..area.bottom + reach {
            let y = entering - reach;
            if !is_square {
                columns.fill(0);
            } else if y > area.top {
                cells_in(&[1], source, (left, y - reach - 1), &mut words);
                add_cells(simd, &mut columns, &words, u32::MAX);
            }
            for (weight, states) in &self.0.classes {
                cells_in(states, source, (left, entering), &mut words);
                add_cells(simd, &mut columns, &words, *weight as u32);
            }
            if !is_square || y >= area.top {
                running_sums(simd, &columns, &mut sums[ring(entering)][1..]);
            }
            if y < area.top {
                continue;
            }
            let (from, to) = (source.index(area.left, y), next.index(area.left, y));
            let even_cells = if phase.is_odd_cell == (y % 2 != 0) { 0x5555_5555 } else { 0xaaaa_aaaa };
            let halves: &[(i32, u32)] = if flips { &[(1, even_cells), (-1, !even_cells)] } else { &[(1, u32::MAX)] };
            for &(down, cells) in halves {
                counts.fill(0);
                for span in if is_square { &whole_square[..] } else { spans } {
                    add_span(&mut counts, &sums[ring(y + i64::from(down * span.dy))], margin, span);
                }
                for (word, counts) in counts.as_chunks::<32>().0.iter().enumerate() {
                    let fires = [within(simd, counts, &firing[0]), within(simd, counts, &firing[1])];
                    self.follow(source, from + word, fires, cells, &mut next, to + word);
                }
            }
        }
        next
    }

    /// Births, survivals and decay for some `cells` of one word.
    #[inline(always)]
    fn follow(
        self,
        source: &Bitmap,
        from: usize,
        [born, survives]: [u32; 2],
        cells: u32,
        next: &mut Bitmap,
        to: usize,
    ) {
        let lowest = source.planes[0][from];
        let decaying = source.planes[1..].iter().fold(0, |any, plane| any | plane[from]);
        let mut carry = decaying | lowest & !survives;
        let mut expired = carry;
        for (bit, plane) in source.planes.iter().enumerate() {
            expired &= if (self.0.states - 1) >> bit & 1 == 1 { plane[from] } else { !plane[from] };
        }
        for (plane, result) in source.planes.iter().zip(&mut next.planes) {
            result[to] |= (plane[from] ^ carry) & !expired & cells;
            carry &= plane[from];
        }
        next.planes[0][to] |= born & !(lowest | decaying) & cells;
    }
}

/// The cells of a row that are in any of these states.
#[inline(always)]
fn cells_in(states: &[u8], source: &Bitmap, (x, y): (i64, i64), words: &mut [u32]) {
    if let ([1], [only]) = (states, &source.planes[..]) {
        return words.copy_from_slice(&only[source.index(x, y)..][..words.len()]);
    }
    for (index, word) in (source.index(x, y)..).zip(words) {
        let in_state = |state: u8| {
            let planes = source.planes.iter().enumerate();
            planes.fold(u32::MAX, |all, (bit, plane)| {
                all & if state >> bit & 1 == 1 { plane[index] } else { !plane[index] }
            })
        };
        *word = states.iter().fold(0, |any, &state| any | in_state(state));
    }
}

#[inline(always)]
fn add_span(counts: &mut [u32], sums: &[u32], margin: usize, span: &Span) {
    let [starts, ends] = [span.left, span.right + 1].map(|dx| &sums[margin.wrapping_add_signed(dx as isize)..]);
    let within = starts.iter().zip(ends).map(|(start, end)| end.wrapping_sub(*start));
    if span.weight == 1 {
        counts.iter_mut().zip(within).for_each(|(count, sum)| *count = count.wrapping_add(sum));
    } else {
        let weighted = within.map(|sum| sum.wrapping_mul(span.weight as u32));
        counts.iter_mut().zip(weighted).for_each(|(count, sum)| *count = count.wrapping_add(sum));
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
            bits |= ((u32x16::load_array_ref(simd, counts) - low as u32).simd_le((high - low) as u32).to_bitmask()
                as u32)
                << (16 * half);
        }
    }
    bits
}
