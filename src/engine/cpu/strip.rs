//! The edges of a grid that is infinite one way only. Nothing is stored beyond them.

use super::patches::{self, Patches, RIM, SIDE};
use crate::geometry::Area;
use crate::topology::Topology;

#[derive(Clone, Copy)]
pub(super) struct Strip(pub Topology);

impl Strip {
    /// Whether a patch, or its rim, reaches beyond an edge.
    pub(super) fn borders(self, position: (i64, i64)) -> bool {
        let seen = patches::area(position).grown(RIM);
        seen.intersection(self.0.area()) != seen
    }

    pub(super) fn holds(self, position: (i64, i64)) -> bool {
        !patches::area(position).intersection(self.0.area()).is_empty()
    }

    /// The cells of a patch's square of 64 that lie on the strip.
    pub(super) fn open(self, position: (i64, i64)) -> [u64; 64] {
        let (seen, strip) = (patches::area(position).grown(RIM), self.0.area());
        std::array::from_fn(|y| {
            if (strip.top..strip.bottom).contains(&(seen.top + y as i64)) { strip.column_mask(seen.left) } else { 0 }
        })
    }

    /// The offsets of the copies of the strip, itself aside, that `area` touches when the edges wrap.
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

    /// Adds, to a patch's square of 64, the cells that wrap around into it.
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

    /// The places across the edges from which a patch can be seen.
    pub(super) fn across(self, position: (i64, i64)) -> impl Iterator<Item = (i64, i64)> {
        let reach = patches::area(position).intersection(self.0.area()).grown(RIM);
        self.copies(reach)
            .flat_map(move |(dx, dy)| reach.shifted(-dx, -dy).intersection(self.0.area()).blocks(SIDE, SIDE).points())
    }
}
