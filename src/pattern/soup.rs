//! Seeded random cells. `shaders/soup.wgsl` computes the same ones, and neither may ever change.

use super::builder::PatternBuilder;
use super::cells::Pattern;
use super::tile::Tile;
use crate::geometry::{Area, Rect};
use std::ops::Range;

/// A random fill: a hash of the seed and of the position within the filled rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Soup {
    /// The probability of a live cell, in units of 1/65,536.
    pub(crate) chance: u32,
    pub(crate) seed: u64,
    /// The hash of the seed.
    pub(crate) key: u32,
    /// With more than two states, each state is equally likely and `chance` is ignored.
    pub(crate) states: u16,
}

/// The 32-bit finaliser of MurmurHash3.
#[inline]
fn mix(mut value: u32) -> u32 {
    value = (value ^ value >> 16).wrapping_mul(0x85eb_ca6b);
    value = (value ^ value >> 13).wrapping_mul(0xc2b2_ae35);
    value ^ value >> 16
}

const GOLDEN_RATIO: u32 = 0x9e37_79b9;

impl Soup {
    /// A soup in which about `density`, from 0 to 1, of the cells are alive.
    pub fn new(density: f64, seed: u64) -> Self {
        let key = mix(mix((seed as u32).wrapping_add(GOLDEN_RATIO)) ^ (seed >> 32) as u32);
        Self { chance: (density.clamp(0.0, 1.0) * 65_536.0).round() as u32, seed, key, states: 2 }
    }

    pub(crate) fn with_states(self, states: u16) -> Self {
        Self { states, ..self }
    }

    /// The density, rounded to the nearest percent.
    pub(crate) fn percent(self) -> u32 {
        (self.chance * 100 + 32_768) >> 16
    }

    /// A seed that differs from call to call, and is short enough to note down.
    pub(crate) fn fresh_seed() -> u64 {
        std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0) % 1_000_000
    }

    /// Returns 32 cells of row `y` as bits, starting at x = `32 * column`.
    #[inline]
    pub(crate) fn word(self, column: u32, y: u32) -> u32 {
        if self.chance >= 65_536 {
            return u32::MAX;
        }
        let row = mix(self.key ^ y.wrapping_mul(GOLDEN_RATIO));
        let column_hash = mix(column.wrapping_add(self.key));
        // Go through the binary digits of `chance`, lowest first. An AND with a random word halves the probability of a
        // live cell, and an OR halves the probability of a dead one.
        (self.chance.trailing_zeros()..16).fold(0, |cells, digit| {
            let random = mix(mix(row.wrapping_add(digit.wrapping_mul(GOLDEN_RATIO)) ^ column_hash).wrapping_add(y));
            if self.chance >> digit & 1 == 1 { cells | random } else { cells & random }
        })
    }

    /// Returns each plane of 32 cells, starting at x = `32 * column`.
    fn plane_words(self, column: u32, y: u32) -> [u32; 8] {
        let mut words = [0; 8];
        if self.states == 2 {
            words[0] = self.word(column, y);
            return words;
        }
        let place = mix(mix(self.key ^ y.wrapping_mul(GOLDEN_RATIO)) ^ mix(column.wrapping_add(self.key)));
        let mut draws = 0_u32;
        // A cell draws random bits again for as long as they give a state that is too high.
        let mut pending = u32::MAX;
        while pending != 0 {
            let mut too_high = 0;
            for (plane, word) in words[..self.planes()].iter_mut().enumerate() {
                draws += 1;
                let random = mix(place.wrapping_add(draws.wrapping_mul(GOLDEN_RATIO)));
                *word = *word & !pending | random & pending;
                too_high = if (self.states - 1) >> plane & 1 == 1 { too_high & random } else { too_high | random };
            }
            pending &= too_high;
        }
        words
    }

    fn planes(self) -> usize {
        (self.states - 1).ilog2() as usize + 1
    }

    /// The memory that [`Self::pattern`] needs.
    pub(crate) fn bytes(self, rect: &Rect) -> u64 {
        let tiles = (rect.width() + 63) / 64 * ((rect.height() + 63) / 64);
        u64::try_from(tiles * Tile::bytes(self.planes())).unwrap_or(u64::MAX)
    }

    /// Fills a rectangle. Returns `None` if it is wider or taller than any grid can be.
    pub(crate) fn pattern(self, rect: &Rect) -> Option<Pattern> {
        self.rows(rect, 0..i64::MAX)
    }

    /// Fills some rows of a rectangle, which are counted from its top and must begin at a multiple of 64.
    pub(crate) fn rows(self, rect: &Rect, rows: Range<i64>) -> Option<Pattern> {
        u32::try_from(rect.longest_side()).ok()?;
        let whole = rect.relative_to(&rect.min)?;
        let area = Area { top: rows.start, bottom: rows.end.min(whole.bottom), ..whole };
        let mut builder = PatternBuilder::default();
        for (column, row) in area.blocks(64, 64).points() {
            let mut tile = Tile::from_fn(self.planes(), |_, _| 0);
            for y in row * 64..area.bottom.min(row * 64 + 64) {
                let [low, high] = [0, 1].map(|half| self.plane_words(column as u32 * 2 + half, y as u32));
                for (index, plane) in tile.planes.iter_mut().enumerate() {
                    let word = u64::from(low[index]) | u64::from(high[index]) << 32;
                    plane[y as usize % 64] = word & area.column_mask(column * 64);
                }
            }
            *builder.tile_mut((column, row)) = tile;
        }
        Some(builder.finish(&rect.min))
    }
}
