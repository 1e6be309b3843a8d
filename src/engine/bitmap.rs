//! A rectangle of cells as bit planes of 32-bit words. The lowest bit is the leftmost cell.

use crate::geometry::Area;
use crate::pattern::Tile;

#[derive(Default)]
pub(super) struct Bitmap {
    /// The grid cell that the first word begins at; `left` is a multiple of 32.
    pub left: i64,
    pub top: i64,
    /// Words in a row.
    pub stride: usize,
    pub rows: usize,
    pub planes: Vec<Vec<u32>>,
}

impl Bitmap {
    /// Blank cells over `area`, whose sides are at multiples of 32. Pages stay unmapped until written.
    pub(super) fn new(area: Area, planes: usize) -> Self {
        let stride = area.width() as usize / 32;
        let planes = (0..planes).map(|_| vec![0; stride * area.height() as usize]).collect();
        Self { left: area.left, top: area.top, stride, rows: area.height() as usize, planes }
    }

    #[inline(always)]
    pub(super) fn area(&self) -> Area {
        Area::sized(self.left, self.top, 32 * self.stride as i64, self.rows as i64)
    }

    /// The word that holds a cell. Beyond the bitmap it is empty.
    #[inline(always)]
    pub(super) fn word(&self, plane: usize, x: i64, y: i64) -> u32 {
        if self.area().contains(x, y) { self.planes[plane][self.index(x, y)] } else { 0 }
    }

    /// Those of that word's cells that are in a state.
    #[inline(always)]
    pub(super) fn in_state(&self, x: i64, y: i64, state: u8) -> u32 {
        let matching = |plane: usize| self.word(plane, x, y) ^ if state >> plane & 1 == 1 { 0 } else { u32::MAX };
        (0..self.planes.len()).fold(u32::MAX, |all, plane| all & matching(plane))
    }

    /// The bounding box of the cells in an area of whole words.
    #[inline(always)]
    pub(super) fn occupied_words(&self, area: Area) -> Option<Area> {
        let words = area.width() as usize / 32;
        let (mut columns, mut rows) = (vec![0; words], None);
        for y in area.top..area.bottom {
            for plane in 0..self.planes.len() {
                let row = self.row(plane, area.left, y, words);
                if row.iter().fold(0, |any, word| any | word) != 0 {
                    columns.iter_mut().zip(row).for_each(|(column, word)| *column |= word);
                    rows.get_or_insert((y, y)).1 = y + 1;
                }
            }
        }
        let (first, last) = (columns.iter().position(|&word| word != 0)?, columns.iter().rposition(|&word| word != 0)?);
        let left = area.left + 32 * first as i64 + i64::from(columns[first].trailing_zeros());
        let right = area.left + 32 * (last as i64 + 1) - i64::from(columns[last].leading_zeros());
        rows.map(|(top, bottom)| Area { left, top, right, bottom })
    }

    /// `part` lies within it.
    pub(super) fn copy_from(&mut self, part: Self) {
        if part.area() == self.area() {
            return *self = part;
        }
        for (plane, words) in part.planes.iter().enumerate() {
            for (y, row) in (part.top..).zip(words.chunks_exact(part.stride)) {
                let start = self.index(part.left, y);
                self.planes[plane][start..][..row.len()].copy_from_slice(row);
            }
        }
    }

    /// The index of the word that holds a cell.
    #[inline(always)]
    pub(super) fn index(&self, x: i64, y: i64) -> usize {
        (y - self.top) as usize * self.stride + ((x - self.left) >> 5) as usize
    }

    #[inline(always)]
    pub(super) fn row(&self, plane: usize, x: i64, y: i64, words: usize) -> &[u32] {
        &self.planes[plane][self.index(x, y)..][..words]
    }

    /// The 64 cells from the start of the word that holds `(x, y)`.
    #[inline(always)]
    pub(super) fn pair(&self, plane: usize, x: i64, y: i64) -> u64 {
        let words = self.row(plane, x, y, 2);
        u64::from(words[0]) | u64::from(words[1]) << 32
    }

    #[inline(always)]
    pub(super) fn toggle_pair(&mut self, plane: usize, x: i64, y: i64, bits: u64) {
        let index = self.index(x, y);
        self.planes[plane][index] ^= bits as u32;
        self.planes[plane][index + 1] ^= (bits >> 32) as u32;
    }

    /// The cells of one tile, as far as they lie within `inside`.
    pub(super) fn tile(&self, column: i64, row: i64, inside: Area) -> Option<Tile> {
        let mask = inside.column_mask(column * 64);
        let word = |plane, y| match row * 64 + y as i64 {
            y if y < inside.bottom => self.pair(plane, column * 64, y) & mask,
            _ => 0,
        };
        Tile::from_fn(self.planes.len(), word).trimmed()
    }

    pub(super) fn toggle_tile(&mut self, column: i64, row: i64, tile: &Tile) {
        for (plane, rows) in tile.planes.iter().enumerate() {
            for (y, &bits) in (row * 64..).zip(rows).filter(|(_, bits)| **bits != 0) {
                self.toggle_pair(plane, column * 64, y, bits);
            }
        }
    }
}
