//! A 64x64 square of cells as bit planes.

use crate::geometry::{Area, set_bits};

pub(crate) const TILE_LEVEL: u32 = 6;

/// A word for each row; the lowest bit is the leftmost cell.
pub(crate) type Plane = [u64; 64];
pub(crate) const BLANK: Plane = [0; 64];

/// Plane `p` holds bit `p` of each state. Missing planes are blank.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Tile {
    pub planes: Vec<Plane>,
}

impl Tile {
    /// The approximate memory that a tile takes in a tree, not counting its planes.
    pub(crate) const OVERHEAD_BYTES: u64 = 112;

    pub(crate) fn from_fn(planes: usize, mut word: impl FnMut(usize, usize) -> u64) -> Self {
        Self { planes: (0..planes).map(|plane| std::array::from_fn(|y| word(plane, y))).collect() }
    }

    pub(crate) fn bytes(planes: usize) -> u64 {
        Self::OVERHEAD_BYTES + (planes * size_of::<Plane>()) as u64
    }

    pub(crate) fn plane(&self, plane: usize) -> &Plane {
        self.planes.get(plane).unwrap_or(&BLANK)
    }

    #[inline]
    pub(crate) fn plane_mut(&mut self, plane: usize) -> &mut Plane {
        if self.planes.len() <= plane {
            self.planes.reserve_exact(plane + 1 - self.planes.len());
            self.planes.resize(plane + 1, BLANK);
        }
        &mut self.planes[plane]
    }

    /// Sets the bits of `state` in those cells of row `y` that are in `mask`.
    #[inline]
    pub(crate) fn add(&mut self, y: usize, mask: u64, state: u8) {
        for plane in set_bits(state.into()) {
            self.plane_mut(plane)[y] |= mask;
        }
    }

    /// Removes trailing blank planes. Returns `None` if the tile is empty.
    pub(crate) fn trimmed(mut self) -> Option<Self> {
        while self.planes.last()? == &BLANK {
            self.planes.pop();
        }
        Some(self)
    }

    pub(crate) fn state(&self, x: usize, y: usize) -> u8 {
        self.planes.iter().rev().fold(0, |state, plane| state << 1 | (plane[y] >> x & 1) as u8)
    }

    /// The cells of a row that are not in state 0.
    #[inline]
    pub(crate) fn occupied_row(&self, y: usize) -> u64 {
        self.planes.iter().fold(0, |row, plane| row | plane[y])
    }

    pub(crate) fn occupied(&self) -> Plane {
        let mut all = BLANK;
        for plane in &self.planes {
            for (all, row) in all.iter_mut().zip(plane) {
                *all |= row;
            }
        }
        all
    }

    pub(crate) fn population(&self) -> u32 {
        self.occupied().iter().map(|row| row.count_ones()).sum()
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = (usize, usize, u8)> {
        (0..64).flat_map(move |y| set_bits(self.occupied_row(y)).map(move |x| (x, y, self.state(x, y))))
    }

    pub(crate) fn map_planes(&self, map: impl Fn(&Plane) -> Plane) -> Self {
        Self { planes: self.planes.iter().map(map).collect() }
    }
}

/// The bounding box of the set bits in some rows.
pub(crate) fn extent(rows: &[u64]) -> Option<Area> {
    let columns = rows.iter().fold(0, |columns, row| columns | row);
    Some(Area {
        top: rows.iter().position(|&row| row != 0)? as i64,
        bottom: rows.iter().rposition(|&row| row != 0)? as i64 + 1,
        left: columns.trailing_zeros().into(),
        right: 64 - i64::from(columns.leading_zeros()),
    })
}

/// Swaps rows and columns, by swapping smaller and smaller off-diagonal blocks.
#[inline]
pub(crate) fn transposed(plane: &Plane) -> Plane {
    let mut rows = *plane;
    for size in [32, 16, 8, 4, 2, 1] {
        let low = u64::MAX / ((1 << size) + 1);
        for block in rows.chunks_exact_mut(2 * size) {
            let (upper, lower) = block.split_at_mut(size);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> size ^ *lower) & low;
                *upper ^= differing << size;
                *lower ^= differing;
            }
        }
    }
    rows
}
