//! Spaceships that are far from everything else. They are moved instead of being computed.

use super::board::{self, Corner, RIM};
use crate::engine::kernel::Line;
use crate::geometry::Area;

/// Objects that are further apart than this cannot interact within eight generations.
const CLEARANCE: i64 = 2 * RIM + 2;

/// Cells in this part of a square cannot reach outside its middle within eight generations.
const CORE: Area = Area { left: 2 * RIM, top: 2 * RIM, right: 64 - 2 * RIM, bottom: 64 - 2 * RIM };

/// A group of cells that reappears every eight generations in another position.
pub(super) struct DistantShip {
    pub square: Vec<Line>,
    pub corner: Corner,
    /// The bounding box of the ship's cells.
    pub area: Area,
    displacement: (i64, i64),
}

impl DistantShip {
    /// Returns a ship if all cells of a square have moved together between `before` and `after`. Only the middle of
    /// `after` is valid.
    #[inline(always)]
    pub(super) fn between(before: &[Line], after: &[Line], corner: Corner) -> Option<Self> {
        let area = board::extent(&board::occupied(before));
        if area.is_empty() || area.union(CORE) != CORE {
            return None;
        }
        let mut square = after.to_vec();
        for rows in bytemuck::cast_slice_mut::<_, [u64; 64]>(&mut square) {
            for (y, row) in rows.iter_mut().enumerate() {
                *row &= if (8..56).contains(&y) { u64::MAX >> 16 << 8 } else { 0 };
            }
        }
        let moved = Some(board::extent(&board::occupied(&square))).filter(|moved| !moved.is_empty())?;
        let (dx, dy) = (moved.left - area.left, moved.top - area.top);
        let is_moved = |(before, after): (&[u64; 64], &[u64; 64])| {
            (area.top..area.bottom).all(|y| before[y as usize].rotate_left(dx as u32 % 64) == after[(y + dy) as usize])
        };
        let is_ship = (dx, dy) != (0, 0)
            && moved == area.shifted(dx, dy)
            && board::planes(before).iter().zip(board::planes(&square)).all(is_moved);
        is_ship.then(|| Self { square, corner, area: moved.shifted(corner.0, corner.1), displacement: (dx, dy) })
    }

    /// Writes the ship's cells to `square` at the offset that they had eight generations earlier, which leaves a margin
    /// on all sides. Returns the corner that this square has now.
    pub(super) fn centred(&self, square: &mut [Line]) -> Corner {
        let (dx, dy) = self.displacement;
        for (to, from) in bytemuck::cast_slice_mut::<_, [u64; 64]>(square).iter_mut().zip(board::planes(&self.square)) {
            *to = std::array::from_fn(|y| from[(y as i64 + dy) as usize % 64].rotate_right(dx as u32 % 64));
        }
        (self.corner.0 + dx, self.corner.1 + dy)
    }

    pub(super) fn earlier_area(&self) -> Area {
        self.area.shifted(-self.displacement.0, -self.displacement.1)
    }

    pub(super) fn advance(&mut self) {
        let (dx, dy) = self.displacement;
        self.corner = (self.corner.0 + dx, self.corner.1 + dy);
        self.area = self.area.shifted(dx, dy);
    }

    #[inline(always)]
    pub(super) fn is_near(&self, other: Area) -> bool {
        !self.area.grown(CLEARANCE).intersection(other).is_empty()
    }
}
