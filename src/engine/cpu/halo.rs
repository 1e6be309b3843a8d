//! Fills the halo, the cells just outside a bounded grid, from the cells that the grid's topology joins them to.

use crate::engine::bitmap::Bitmap;
use crate::geometry::{Area, low_bits};
use crate::pattern::tile::{self, BLANK};
use crate::topology::Topology;

/// A run of up to 32 cells that lies within one word of the halo.
struct Piece {
    word: usize,
    bit: u8,
    length: u8,
    is_vertical: bool,
    is_reversed: bool,
    /// The position of the leftmost or topmost cell to copy.
    x: u32,
    y: u32,
}

pub(super) struct Halo {
    pieces: Vec<Piece>,
    wall: Option<u8>,
}

impl Halo {
    pub(super) fn bytes(grid: Topology, depth: i64) -> u64 {
        let width = u64::from(grid.width);
        let height = u64::from(grid.height);
        let depth = depth as u64;
        let beside = 2 * (height + 2 * depth) * (depth.div_ceil(width.min(32)) + 1);
        (beside + 2 * depth * width.div_ceil(16)) * size_of::<Piece>() as u64
    }

    pub(super) fn new(grid: Topology, depth: i64, cells: &Bitmap) -> Self {
        let inside = grid.area();
        let outer = grid.area().grown(depth);
        let mut pieces = Vec::new();
        for y in outer.top..outer.bottom {
            let mut x = outer.left;
            while x < outer.right {
                if inside.contains(x, y) {
                    x = inside.right;
                }
                let mut length = (32 - (x & 31)).min(outer.right - x);
                let mut step = (1, 0);
                let mut from = (0, 0);
                if let Some(run) = grid.run(x, y) {
                    // A column is read from one transposed tile, so it must not cross into the next tile.
                    let in_tile = match run.step.1 {
                        0 => 32,
                        1 => 64 - (run.y & 63),
                        _ => (run.y & 63) + 1,
                    };
                    step = run.step;
                    length = length.min(run.length).min(in_tile);
                    from = (run.x + step.0.min(0) * (length - 1), run.y + step.1.min(0) * (length - 1));
                }
                pieces.push(Piece {
                    word: cells.index(x, y),
                    bit: (x & 31) as u8,
                    length: length as u8,
                    is_vertical: step.1 != 0,
                    is_reversed: step.0 + step.1 < 0,
                    x: from.0 as u32,
                    y: from.1 as u32,
                });
                x += length;
            }
        }
        pieces.sort_by_key(|piece| piece.is_vertical.then_some((piece.x / 64, piece.y / 64)));
        Self { pieces, wall: grid.wall() }
    }

    #[inline(always)]
    pub(super) fn fill(&self, cells: &mut Bitmap, inside: Area) {
        for plane in 0..cells.planes.len() {
            let mut transposed_position = None;
            let mut transposed = BLANK;
            for piece in &self.pieces {
                let (x, y) = (i64::from(piece.x), i64::from(piece.y));
                let mut bits = match self.wall {
                    Some(state) => 0_u32.wrapping_sub(u32::from(state >> plane & 1)),
                    None if piece.is_vertical => {
                        if transposed_position.replace((x / 64, y / 64)) != Some((x / 64, y / 64)) {
                            let row =
                                |row: usize| cells.pair(plane, x & !63, ((y & !63) + row as i64).min(inside.bottom));
                            transposed = tile::transposed(&std::array::from_fn(row));
                        }
                        (transposed[x as usize % 64] >> (y % 64)) as u32
                    }
                    None => (cells.pair(plane, x, y) >> (x % 32)) as u32,
                };
                if piece.is_reversed {
                    bits = bits.reverse_bits() >> (32 - piece.length);
                }
                let mask = (low_bits(piece.length.into()) as u32) << piece.bit;
                let word = &mut cells.planes[plane][piece.word];
                *word = *word & !mask | bits << piece.bit & mask;
            }
        }
    }
}
