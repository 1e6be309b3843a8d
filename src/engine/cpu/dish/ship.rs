//! Spaceships that are far from everything, and so are moved rather than computed.

use super::board::{self, Corner, RIM};
use crate::engine::kernel::Line;
use crate::geometry::Area;

/// Things that are further apart cannot meet in eight generations.
const CLEARANCE: i64 = 2 * RIM + 2;

/// All that the cells in this part of a square can reach is in its middle.
const CORE: Area = Area { left: 2 * RIM, top: 2 * RIM, right: 64 - 2 * RIM, bottom: 64 - 2 * RIM };

/// Cells that are the same every eight generations, in another place.
pub(super) struct DistantShip {
    pub square: Vec<Line>,
    pub corner: Corner,
    /// Of its cells.
    pub area: Area,
    displacement: (i64, i64),
}

impl DistantShip {
    /// If all the cells of a square have moved as one. Only its middle is right afterwards.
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

    /// Writes its cells as they stood in their square a stride earlier, with room on all sides. Gives the corner.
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
        (self.corner, self.area) = ((self.corner.0 + dx, self.corner.1 + dy), self.area.shifted(dx, dy));
    }

    #[inline(always)]
    pub(super) fn is_near(&self, other: Area) -> bool {
        !self.area.grown(CLEARANCE).intersection(other).is_empty()
    }
}
