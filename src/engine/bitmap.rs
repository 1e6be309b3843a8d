//! A rectangle of cells, stored as bit planes of 32-bit words. The lowest bit of a word is its leftmost cell.

use crate::geometry::Area;
use crate::pattern::Tile;

#[derive(Default)]
pub(super) struct Bitmap {
    /// The grid coordinates of the first cell. `left` is a multiple of 32.
    pub left: i64,
    pub top: i64,
    /// The number of words in a row.
    pub stride: usize,
    pub rows: usize,
    pub planes: Vec<Vec<u32>>,
}

impl Bitmap {
    /// Creates empty cells over `area`, whose left and right edges must be multiples of 32. The system maps the memory
    /// only when it is written.
    pub(super) fn new(area: Area, planes: usize) -> Self {
        let stride = area.width() as usize / 32;
        let planes = (0..planes).map(|_| vec![0; stride * area.height() as usize]).collect();
        Self { left: area.left, top: area.top, stride, rows: area.height() as usize, planes }
    }

    #[inline(always)]
    pub(super) fn area(&self) -> Area {
        Area::sized(self.left, self.top, 32 * self.stride as i64, self.rows as i64)
    }

    /// Returns the word that holds a cell, or 0 if the cell lies outside the bitmap.
    #[inline(always)]
    pub(super) fn word(&self, plane: usize, x: i64, y: i64) -> u32 {
        if self.area().contains(x, y) { self.planes[plane][self.index(x, y)] } else { 0 }
    }

    /// Returns a mask of the cells in that word that are in `state`.
    #[inline(always)]
    pub(super) fn in_state(&self, x: i64, y: i64, state: u8) -> u32 {
        let matching = |plane: usize| self.word(plane, x, y) ^ if state >> plane & 1 == 1 { 0 } else { u32::MAX };
        (0..self.planes.len()).fold(u32::MAX, |all, plane| all & matching(plane))
    }

    /// Returns the bounding box of the occupied cells in `area`, which must consist of whole words.
    #[inline(always)]
    pub(super) fn occupied_words(&self, area: Area) -> Option<Area> {
        let words = area.width() as usize / 32;
        let mut columns = vec![0; words];
        let mut rows = None;
        for y in area.top..area.bottom {
            for plane in 0..self.planes.len() {
                let row = self.row(plane, area.left, y, words);
                if row.iter().fold(0, |any, word| any | word) != 0 {
                    columns.iter_mut().zip(row).for_each(|(column, word)| *column |= word);
                    rows.get_or_insert((y, y)).1 = y + 1;
                }
            }
        }
        let first = columns.iter().position(|&word| word != 0)?;
        let last = columns.iter().rposition(|&word| word != 0)?;
        let left = area.left + 32 * first as i64 + i64::from(columns[first].trailing_zeros());
        let right = area.left + 32 * (last as i64 + 1) - i64::from(columns[last].leading_zeros());
        rows.map(|(top, bottom)| Area { left, top, right, bottom })
    }

    /// Overwrites the cells under `part`, which must lie within this bitmap.
    pub(super) fn copy_from(&mut self, part: Self) {
        if part.area() == self.area() {
            *self = part;
            return;
        }
        for (plane, words) in part.planes.iter().enumerate() {
            for (y, row) in (part.top..).zip(words.chunks_exact(part.stride)) {
                let start = self.index(part.left, y);
                self.planes[plane][start..][..row.len()].copy_from_slice(row);
            }
        }
    }

    /// Returns the index of the word that holds a cell.
    #[inline(always)]
    pub(super) fn index(&self, x: i64, y: i64) -> usize {
        (y - self.top) as usize * self.stride + ((x - self.left) >> 5) as usize
    }

    #[inline(always)]
    pub(super) fn row(&self, plane: usize, x: i64, y: i64, words: usize) -> &[u32] {
        &self.planes[plane][self.index(x, y)..][..words]
    }

    /// Returns 64 cells, starting with the word that holds `(x, y)`.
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

    /// Returns the cells of one tile that lie within `inside`, or `None` if they are all empty.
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
