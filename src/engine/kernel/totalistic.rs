//! Kernels for two-state rules that only count their eight neighbours. The whole computation stays in registers.

use super::block::Line;
use fearless_simd::{Simd, prelude::*, u64x8};

type Cells<S> = u64x8<S>;
/// The low and high bit of a count.
type Sum<S> = [Cells<S>; 2];

#[inline(always)]
fn load<S: Simd>(simd: S, line: &Line) -> Cells<S> {
    u64x8::load_array(simd, bytemuck::cast(*line))
}

#[inline(always)]
fn to_line<S: Simd>(cells: Cells<S>) -> Line {
    bytemuck::cast(cells.to_array())
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn ternary<const TABLE: i32>(avx512: Avx512, inputs: [[u64; 8]; 3]) -> [u64; 8] {
        let [a, b, c] = inputs.map(|input| u64x8::load_array(avx512, input).into());
        let output: u64x8<_> = std::arch::x86_64::_mm512_ternarylogic_epi64::<TABLE>(a, b, c).simd_into(avx512);
        output.to_array()
    }
);

/// Applies a gate of three inputs. With AVX-512 that is one instruction, which the compiler does not always find.
macro_rules! gate {
    ($a:ident, $b:ident, $c:ident => $formula:expr) => {{
        #[cfg_attr(not(target_arch = "x86_64"), expect(unused_labels))]
        'gate: {
            #[cfg(target_arch = "x86_64")]
            if let Some(avx512) = $a.simd.level().as_avx512() {
                const TABLE: i32 = {
                    let $a = 0xf0;
                    let $b = 0xcc;
                    let $c = 0xaa;
                    $formula & 0xff
                };
                break 'gate u64x8::load_array($a.simd, ternary::<TABLE>(avx512, [*$a, *$b, *$c]));
            }
            $formula
        }
    }};
}

#[inline(always)]
fn add<S: Simd>(a: Cells<S>, b: Cells<S>, c: Cells<S>) -> Sum<S> {
    [gate!(a, b, c => a ^ b ^ c), gate!(a, b, c => (a & b) | (c & (a ^ b)))]
}

/// The number of live neighbours of each cell, which is `one + 2 * (carry + two) + 4 * four`.
struct Count<S: Simd> {
    one: Cells<S>,
    carry: Cells<S>,
    two: Cells<S>,
    four: Cells<S>,
}

/// The sums of the three lines of a cell's neighbourhood, which are either its rows or its columns.
#[derive(Clone, Copy)]
pub(super) struct Sums<S: Simd> {
    before: Sum<S>,
    /// The two neighbours in the middle line.
    beside: Sum<S>,
    /// The middle line, including the cell itself.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only the circuit for AVX-512 reads it"))]
    middle: Sum<S>,
    after: Sum<S>,
}

/// Computes the next state of cells from the sums around them.
pub(super) trait TotalisticRule {
    fn next<S: Simd>(&self, sums: Sums<S>, centre: Cells<S>) -> Cells<S>;
}

pub(super) struct Life;

impl TotalisticRule for Life {
    #[inline(always)]
    fn next<S: Simd>(&self, sums: Sums<S>, centre: Cells<S>) -> Cells<S> {
        #[cfg(target_arch = "x86_64")]
        if centre.simd.level().as_avx512().is_some() {
            return life_in_six_gates(sums, centre);
        }
        let Count { one, carry, two, four } = count(sums);
        let two_or_three = gate!(carry, two, four => (carry ^ two) & !four);
        gate!(two_or_three, one, centre => two_or_three & (one | centre))
    }
}

/// This is a circuit of the kind that `rule::three_input` finds.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn life_in_six_gates<S: Simd>(sums: Sums<S>, centre: Cells<S>) -> Cells<S> {
    let Sums { before: [low_a, high_a], middle: [low_b, high_b], after: [low_c, high_c], .. } = sums;
    let odd = gate!(low_a, low_b, low_c => low_a ^ low_b ^ low_c);
    let mixed = gate!(low_a, low_b, low_c => (low_a ^ low_b) | (low_a ^ low_c));
    let one_high = gate!(high_a, high_b, high_c => (high_a ^ high_b ^ high_c) & !(high_a & high_b));
    let one_other = gate!(odd, high_a, high_c => (odd ^ high_a ^ high_c) & !(odd & high_a));
    let may_live = gate!(mixed, one_high, one_other => (mixed & one_high) | (one_other & !(mixed | one_high)));
    gate!(may_live, odd, centre => may_live & (odd | centre))
}

/// Any rule of this kind, computed as a tree of selections. For each count it holds a mask for birth and a mask for
/// survival, each of which is all ones or all zeros.
#[derive(Clone, Copy)]
pub(super) struct Counts([[u64; 2]; 9]);

impl Counts {
    pub(super) fn new(counts: &[Vec<bool>; 2]) -> Self {
        Self(std::array::from_fn(|count| [0, 1].map(|alive| u64::from(counts[alive][count]).wrapping_neg())))
    }

    #[inline(always)]
    fn at<S: Simd>(&self, count: usize, centre: Cells<S>) -> Cells<S> {
        select(centre, u64x8::splat(centre.simd, self.0[count][1]), u64x8::splat(centre.simd, self.0[count][0]))
    }

    /// Selects among the four counts that start at `first`, by the two low bits of the count.
    #[inline(always)]
    fn among<S: Simd>(&self, first: usize, [ones, twos]: Sum<S>, centre: Cells<S>) -> Cells<S> {
        let lower = select(ones, self.at(first + 1, centre), self.at(first, centre));
        select(twos, select(ones, self.at(first + 3, centre), self.at(first + 2, centre)), lower)
    }
}

#[inline(always)]
fn select<S: Simd>(condition: Cells<S>, yes: Cells<S>, no: Cells<S>) -> Cells<S> {
    gate!(condition, yes, no => no ^ (condition & (yes ^ no)))
}

impl TotalisticRule for Counts {
    #[inline(always)]
    fn next<S: Simd>(&self, sums: Sums<S>, centre: Cells<S>) -> Cells<S> {
        let Count { one, carry, two, four } = count(sums);
        let low = [one, carry ^ two];
        let fours = gate!(carry, two, four => (carry & two) ^ four);
        let below_eight = select(fours, self.among(4, low, centre), self.among(0, low, centre));
        select(gate!(carry, two, four => carry & two & four), self.at(8, centre), below_eight)
    }
}

/// Adds the sums of the three neighbours on each side to the sum of the two neighbours between them.
#[inline(always)]
fn count<S: Simd>(Sums { before, beside, after, .. }: Sums<S>) -> Count<S> {
    let [one, carry] = add(before[0], beside[0], after[0]);
    let [two, four] = add(before[1], beside[1], after[1]);
    Count { one, carry, two, four }
}

/// Advances 64 rows of 64 cells. On x86-64 it must be inlined to get the caller's instruction set. On ARM it is only a
/// fallback, and a copy in every caller would be very slow to compile.
#[cfg_attr(not(target_arch = "aarch64"), inline(always))]
pub(super) fn square<S: Simd>(simd: S, rule: &impl TotalisticRule, block: &mut [Line], generations: usize) {
    let block = &mut block[..8];
    let mut rows = [load(simd, &block[0]); 8];
    for line in 1..8 {
        rows[line] = load(simd, &block[line]);
    }
    for _ in 0..generations.min(8) {
        square_generation(rule, &mut rows, 0);
    }
    // After eight generations the first and last lines are no longer valid, so they are skipped.
    for _ in 8..generations {
        square_generation(rule, &mut rows, 1);
    }
    for line in 0..8 {
        block[line] = to_line(rows[line]);
    }
}

#[inline(always)]
fn square_generation<S: Simd>(rule: &impl TotalisticRule, rows: &mut [Cells<S>; 8], skipped: usize) {
    let old = *rows;
    macro_rules! lines {
        ($($line:literal)*) => {$(
            if (skipped..8 - skipped).contains(&$line) {
                let centre = old[$line];
                let north = old[($line + 7) % 8].slide::<7>(centre);
                let south = centre.slide::<1>(old[($line + 1) % 8]);
                let [low, high] = add(north, south, centre);
                let sums = Sums {
                    before: [low << 1, high << 1],
                    beside: [north ^ south, north & south],
                    middle: [low, high],
                    after: [low >> 1, high >> 1],
                };
                rows[$line] = rule.next(sums, centre);
            }
        )*};
    }
    lines!(0 1 2 3 4 5 6 7);
}

/// Returns two sums for each cell of a row of 512: that of its west and east neighbours, and that including the cell
/// itself.
#[inline(always)]
fn row_sums<S: Simd>(centre: Cells<S>) -> (Sum<S>, Sum<S>) {
    let west = centre << 1 | centre.slide::<7>(centre) >> 63;
    let east = centre >> 1 | centre.slide::<1>(centre) << 63;
    ([west ^ east, west & east], add(west, east, centre))
}

/// Advances rows of 512 cells by one generation. The first and last rows are only read.
#[inline(always)]
pub(super) fn wide<S: Simd>(simd: S, rule: &impl TotalisticRule, rows: &mut [Line]) {
    let (_, mut above) = row_sums(load(simd, &rows[0]));
    let mut centre = load(simd, &rows[1]);
    let (mut beside, mut level) = row_sums(centre);
    for y in 2..rows.len() {
        let lower = load(simd, &rows[y]);
        let (lower_beside, below) = row_sums(lower);
        rows[y - 1] = to_line(rule.next(Sums { before: above, beside, middle: level, after: below }, centre));
        above = level;
        level = below;
        beside = lower_beside;
        centre = lower;
    }
}
