//! Stores the cells of a soup in strips of 64 columns, so that a square can be read or written at any position.

use crate::engine::kernel::Line;
use crate::geometry::Area;

/// A square is 64 cells across. After eight generations its rim is no longer valid, and only its middle is.
pub(super) const RIM: i64 = 8;
pub(super) const MIDDLE: i64 = 48;
const MIDDLE_BITS: u64 = ((1 << MIDDLE) - 1) << RIM;

const SIDE: i64 = 4096;
/// The extra words are an odd number of cache lines, which keeps neighbouring strips in different cache sets.
const STRIP_WORDS: usize = SIDE as usize + 136;
const PLANE_WORDS: usize = STRIP_WORDS * (SIDE as usize / 64 + 1);

/// The top-left corner of a square.
pub(super) type Corner = (i64, i64);

pub(super) struct Board {
    words: Vec<u64>,
}

#[inline(always)]
pub(super) fn planes(square: &[Line]) -> &[[u64; 64]] {
    bytemuck::cast_slice(square)
}

/// Returns the bounding box of the set bits in some rows, counted from the first bit of the first row.
#[inline(always)]
pub(super) fn extent<const ROWS: usize>(rows: &[u64; ROWS]) -> Area {
    let mut columns = 0;
    let mut occupied = 0_u64;
    for (y, &row) in rows.iter().enumerate() {
        columns |= row;
        occupied |= u64::from(row != 0) << y;
    }
    if columns == 0 {
        return Area::NOTHING;
    }
    let [(left, right), (top, bottom)] =
        [columns, occupied].map(|bits| (bits.trailing_zeros().into(), (64 - bits.leading_zeros()).into()));
    Area { left, top, right, bottom }
}

/// Returns a mask of the cells that are not in state 0.
#[inline(always)]
pub(super) fn occupied(square: &[Line]) -> [u64; 64] {
    let planes = planes(square);
    planes[1..].iter().fold(planes[0], |any, plane| std::array::from_fn(|y| any[y] | plane[y]))
}

impl Board {
    /// Cells within this area can be covered with squares that lie wholly on the board.
    pub(super) const USABLE_AREA: Area =
        Area { left: 96 - SIDE / 2, top: 96 - SIDE / 2, right: SIDE / 2 - 96, bottom: SIDE / 2 - 96 };

    pub(super) fn new(planes: usize) -> Self {
        Self { words: vec![0; planes * PLANE_WORDS] }
    }

    /// Returns the index of the word that holds a cell, and the cell's bit in it.
    #[inline(always)]
    fn index(plane: usize, (x, y): Corner) -> (usize, u32) {
        let [x, y] = [x, y].map(|at| (at + SIDE / 2) as usize);
        (plane * PLANE_WORDS + x / 64 * STRIP_WORDS + y, x as u32 % 64)
    }

    /// Makes a cell alive, and returns whether it was dead before.
    #[inline(always)]
    pub(super) fn set(&mut self, cell: Corner) -> bool {
        let (index, bit) = Self::index(0, cell);
        let is_new = self.words[index] >> bit & 1 == 0;
        self.words[index] |= 1 << bit;
        is_new
    }

    /// Clears at least this area.
    pub(super) fn clear(&mut self, area: Area) {
        for plane in 0..self.words.len() / PLANE_WORDS {
            let [first, last] = [area.left, area.right].map(|x| Self::index(plane, (x, area.top)).0);
            for start in (first..=last).step_by(STRIP_WORDS) {
                self.words[start..][..area.height() as usize].fill(0);
            }
        }
    }

    /// Copies the square at `corner` out of the board.
    #[inline(always)]
    pub(super) fn cut(&self, corner: Corner, square: &mut [Line]) {
        for (plane, rows) in bytemuck::cast_slice_mut::<_, [u64; 64]>(square).iter_mut().enumerate() {
            let (index, shift) = Self::index(plane, corner);
            let west = &self.words[index..][..64];
            let east = &self.words[index + STRIP_WORDS..][..64];
            for y in 0..64 {
                rows[y] = west[y] >> shift | east[y] << 1 << (63 - shift);
            }
        }
    }

    /// Writes the middle of a square to the board. Returns the bounding box of the changes, and the change in
    /// population.
    #[inline(always)]
    pub(super) fn paste(&mut self, (left, top): Corner, square: &[Line]) -> (Area, i32) {
        const ROWS: usize = MIDDLE as usize;
        let [mut changed, mut before, mut after] = [[0_u64; ROWS]; 3];
        for (plane, rows) in planes(square).iter().enumerate() {
            let (index, shift) = Self::index(plane, (left, top + RIM));
            let (west, east) = self.words[index..].split_at_mut(STRIP_WORDS);
            let (west, east) = (&mut west[..ROWS], &mut east[..ROWS]);
            for y in 0..ROWS {
                let old = (west[y] >> shift | east[y] << 1 << (63 - shift)) & MIDDLE_BITS;
                let new = rows[y + RIM as usize] & MIDDLE_BITS;
                west[y] ^= (old ^ new) << shift;
                east[y] ^= (old ^ new) >> 1 >> (63 - shift);
                changed[y] |= old ^ new;
                before[y] |= old;
                after[y] |= new;
            }
        }
        let mut gain = 0_i64;
        for y in 0..ROWS {
            gain += i64::from(after[y].count_ones()) - i64::from(before[y].count_ones());
        }
        let changed = extent(&changed);
        (if changed.is_empty() { changed } else { changed.shifted(left, top + RIM) }, gain as i32)
    }
}
