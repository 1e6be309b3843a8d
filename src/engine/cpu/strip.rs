//! Handles the edges of a strip, which is a grid that is infinite along only one axis. No cells are stored beyond the
//! edges.

use super::patches::{self, Patches, RIM, SIDE};
use crate::geometry::Area;
use crate::topology::Topology;

#[derive(Clone, Copy)]
pub(super) struct Strip(pub Topology);

impl Strip {
    /// Returns whether a patch or its rim extends beyond an edge.
    pub(super) fn borders(self, position: (i64, i64)) -> bool {
        let seen = patches::area(position).grown(RIM);
        seen.intersection(self.0.area()) != seen
    }

    pub(super) fn holds(self, position: (i64, i64)) -> bool {
        !patches::area(position).intersection(self.0.area()).is_empty()
    }

    /// Returns a mask of the cells in a patch's 64x64 square that lie on the strip.
    pub(super) fn open(self, position: (i64, i64)) -> [u64; 64] {
        let seen = patches::area(position).grown(RIM);
        let strip = self.0.area();
        std::array::from_fn(|y| {
            if (strip.top..strip.bottom).contains(&(seen.top + y as i64)) { strip.column_mask(seen.left) } else { 0 }
        })
    }

    /// When the edges wrap, the plane is tiled with copies of the strip. Returns the offsets of the copies that `area`
    /// touches, without the strip itself.
    fn copies(self, area: Area) -> impl Iterator<Item = (i64, i64)> {
        let Topology { width, height, .. } = self.0;
        let side = i64::from(width.max(height));
        let touched = area.blocks(side, side);
        let copies = match self.0.wall() {
            Some(_) => 0..0,
            None if width == 0 => touched.top..touched.bottom,
            None => touched.left..touched.right,
        };
        copies.filter(|&copy| copy != 0).map(move |copy| (copy * i64::from(width), copy * i64::from(height)))
    }

    /// Adds to a patch's 64x64 square the cells that wrap around from the opposite edge.
    pub(super) fn wrap_into(self, patches: &Patches, position: (i64, i64), square: &mut [[u64; 64]]) {
        let seen = patches::area(position).grown(RIM);
        for (dx, dy) in self.copies(seen) {
            let source = seen.shifted(-dx, -dy);
            for other in source.blocks(SIDE, SIDE).points() {
                let origin = patches::area(other);
                let shift = origin.left - RIM - source.left;
                let shared = origin.intersection(source);
                for (rows, square) in patches.words(patches.find(other)).iter().zip(&mut *square) {
                    for y in shared.top..shared.bottom {
                        let row = rows[(y - origin.top) as usize];
                        square[(y - source.top) as usize] |= if shift < 0 { row >> -shift } else { row << shift };
                    }
                }
            }
        }
    }

    /// Returns the positions of the patches at the opposite edge that a patch's cells can reach.
    pub(super) fn across(self, position: (i64, i64)) -> impl Iterator<Item = (i64, i64)> {
        let reach = patches::area(position).intersection(self.0.area()).grown(RIM);
        self.copies(reach)
            .flat_map(move |(dx, dy)| reach.shifted(-dx, -dy).intersection(self.0.area()).blocks(SIDE, SIDE).points())
    }
}
