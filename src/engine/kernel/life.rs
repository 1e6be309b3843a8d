//! Conway's Life with its circuit in registers.

use super::Line;
use fearless_simd::{Simd, prelude::*, u64x8};

type Cells<S> = u64x8<S>;
/// The low and high bit of a count.
type Sum<S> = [Cells<S>; 2];

#[inline(always)]
fn load<S: Simd>(simd: S, line: &Line) -> Cells<S> {
    u64x8::load_array(simd, bytemuck::cast(*line))
}

#[inline(always)]
fn stored<S: Simd>(cells: Cells<S>) -> Line {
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

/// A three-input gate: one instruction with AVX-512, which the compiler would not always find.
macro_rules! gate {
    ($a:ident, $b:ident, $c:ident => $formula:expr) => {
        'gate: {
            #[cfg(target_arch = "x86_64")]
            if let Some(avx512) = $a.simd.level().as_avx512() {
                const TABLE: i32 = {
                    let ($a, $b, $c) = (0xf0, 0xcc, 0xaa);
                    $formula & 0xff
                };
                break 'gate u64x8::load_array($a.simd, ternary::<TABLE>(avx512, [*$a, *$b, *$c]));
            }
            $formula
        }
    };
}

#[inline(always)]
fn add<S: Simd>(a: Cells<S>, b: Cells<S>, c: Cells<S>) -> Sum<S> {
    [gate!(a, b, c => a ^ b ^ c), gate!(a, b, c => (a & b) | (c & (a ^ b)))]
}

/// The next cells, from the sums of the three cells on either side and of the two in between.
#[inline(always)]
fn next<S: Simd>(before: Sum<S>, between: Sum<S>, after: Sum<S>, centre: Cells<S>) -> Cells<S> {
    let [one, carry] = add(before[0], between[0], after[0]);
    let [two, four] = add(before[1], between[1], after[1]);
    let two_or_three = gate!(carry, two, four => (carry ^ two) & !four);
    gate!(two_or_three, one, centre => two_or_three & (one | centre))
}

/// Advances 64 rows of 64 cells.
#[inline(always)]
pub fn square<S: Simd>(simd: S, block: &mut [Line], generations: usize) {
    let block = &mut block[..8];
    let mut rows = [load(simd, &block[0]); 8];
    for line in 1..8 {
        rows[line] = load(simd, &block[line]);
    }
    for _ in 0..generations.min(8) {
        square_generation(&mut rows, 0);
    }
    // By now the first and last line are stale.
    for _ in 8..generations {
        square_generation(&mut rows, 1);
    }
    for line in 0..8 {
        block[line] = stored(rows[line]);
    }
}

#[inline(always)]
fn square_generation<S: Simd>(rows: &mut [Cells<S>; 8], skipped: usize) {
    let old = *rows;
    macro_rules! lines {
        ($($line:literal)*) => {$(
            if (skipped..8 - skipped).contains(&$line) {
                let centre = old[$line];
                let north = old[($line + 7) % 8].slide::<7>(centre);
                let south = centre.slide::<1>(old[($line + 1) % 8]);
                let [low, high] = add(north, south, centre);
                rows[$line] = next([low << 1, high << 1], [north ^ south, north & south], [low >> 1, high >> 1], centre);
            }
        )*};
    }
    lines!(0 1 2 3 4 5 6 7);
}

/// The sums of each cell's two and three nearest in its row of 512.
#[inline(always)]
fn row_sums<S: Simd>(centre: Cells<S>) -> (Sum<S>, Sum<S>) {
    let west = centre << 1 | centre.slide::<7>(centre) >> 63;
    let east = centre >> 1 | centre.slide::<1>(centre) << 63;
    ([west ^ east, west & east], add(west, east, centre))
}

/// Advances all but the first and last of some rows of 512 cells, by one generation.
#[inline(always)]
pub fn wide<S: Simd>(simd: S, rows: &mut [Line]) {
    let (_, mut above) = row_sums(load(simd, &rows[0]));
    let mut centre = load(simd, &rows[1]);
    let (mut beside, mut level) = row_sums(centre);
    for y in 2..rows.len() {
        let lower = load(simd, &rows[y]);
        let (lower_beside, below) = row_sums(lower);
        rows[y - 1] = stored(next(above, beside, below, centre));
        (above, level, beside, centre) = (level, below, lower_beside, lower);
    }
}
