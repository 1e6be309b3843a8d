//! Collects and lists cells for the formats that spell out every cell, which is all of them except macrocell.

use super::error::FormatError;
use super::limits;
use crate::geometry::{Point, set_bits};
use crate::pattern::{Pattern, PatternBuilder, Tile};
use crate::{Rule, text};

/// Collects the cells that a reader decodes, and returns an error before they exceed a limit.
pub(crate) struct CellSink {
    builder: PatternBuilder,
    rule: Rule,
    states: u16,
    cells: u64,
    memory_limit: u64,
    max_tiles: u64,
}

/// Why cells could not be added to a pattern.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CellError {
    #[error("cell state {state} does not exist in the rule {rule}, which has {states} states")]
    NoSuchState { state: u32, rule: Box<str>, states: u16 },
    #[error("the pattern has more than {} live cells, the limit outside macrocell files", text::grouped(limits::CELLS))]
    TooManyCells,
    #[error("the cells are spread over more than the limit of {} tiles of 64x64 cells", text::grouped(limits::TILES))]
    TooManyTiles,
    #[error("the cells do not fit in the memory limit of {}", text::bytes(*limit))]
    OutOfMemory { limit: u64 },
}

impl CellError {
    pub(super) fn no_such_state(state: u32, rule: &Rule) -> Self {
        Self::NoSuchState { state, rule: rule.text_without_grid().into(), states: rule.states() }
    }
}

impl CellSink {
    pub(crate) fn new(rule: &Rule, memory_limit: u64) -> Self {
        // The cells may use half of the limit, because the engine that runs them needs its own copy.
        let max_tiles = limits::TILES.min(memory_limit / 2 / Tile::bytes(rule.planes()));
        Self {
            builder: PatternBuilder::default(),
            rule: rule.clone(),
            states: rule.states(),
            cells: 0,
            memory_limit,
            max_tiles,
        }
    }

    /// Accepts every state. This is for cells whose rule is not known yet.
    pub(crate) fn with_any_state(self) -> Self {
        Self { states: 256, ..self }
    }

    pub(crate) fn with_max_tiles(self, tiles: u64) -> Self {
        Self { max_tiles: self.max_tiles.min(tiles), ..self }
    }

    pub(crate) fn states(&self) -> u16 {
        self.states
    }

    /// Adds a horizontal run of cells. Neither `length` nor the size of a coordinate may exceed [`limits::EXTENT`].
    #[inline]
    pub(crate) fn add_run(&mut self, x: i64, y: i64, length: i64, state: u16) -> Result<(), CellError> {
        self.cells += length as u64;
        if state >= self.states
            || self.cells > limits::CELLS
            || self.builder.tile_count() + length as u64 / 64 > self.max_tiles
        {
            return Err(self.error_for(state));
        }
        self.builder.add_run(x, y, length, state as u8);
        Ok(())
    }

    #[cold]
    fn error_for(&self, state: u16) -> CellError {
        if state >= self.states {
            CellError::no_such_state(state.into(), &self.rule)
        } else if self.cells > limits::CELLS {
            CellError::TooManyCells
        } else if self.max_tiles == limits::TILES {
            CellError::TooManyTiles
        } else {
            CellError::OutOfMemory { limit: self.memory_limit }
        }
    }

    pub(crate) fn finish(self) -> Pattern {
        self.builder.finish(&Point::default())
    }
}

/// Refuses a pattern that could not be read back from a format that lists all cells.
pub(super) fn check_listable(pattern: &Pattern) -> Result<(), FormatError> {
    let too_wide = pattern.bounds().is_some_and(|bounds| bounds.longest_side() > limits::EXTENT.into());
    if too_wide || pattern.tile_count() > limits::TILES || pattern.population() > limits::CELLS.into() {
        return Err(FormatError::Unsupported(
            "the pattern is too large for this format; save it as macrocell (.mc)".into(),
        ));
    }
    Ok(())
}

/// Visits each run of one live state as `(x, y, length, state)`, row by row, relative to `anchor`.
pub(crate) fn for_each_run<E>(
    pattern: &Pattern,
    anchor: &Point,
    mut visit: impl FnMut(i64, i64, i64, u8) -> Result<(), E>,
) -> Result<(), E> {
    // These are the pattern's own tiles, so none has to be shifted or copied.
    let (tiles, (left, top)) = pattern.tiles_by_row(anchor);
    for band in tiles.chunk_by(|a, b| a.1 == b.1) {
        let mut used_rows = 0;
        for (.., tile) in band {
            for y in 0..64 {
                used_rows |= u64::from(tile.occupied_row(y) != 0) << y;
            }
        }
        for row in set_bits(used_rows) {
            let y = top + band[0].1 * 64 + row as i64;
            // The last run is held back, because it may continue in the next tile.
            let mut pending: Option<(i64, i64, u8)> = None;
            for (column, _, tile) in band {
                let mut rest = tile.occupied_row(row);
                while rest != 0 {
                    let start = rest.trailing_zeros();
                    let state = tile.state(start as usize, row);
                    let same_state = (0..).zip(&tile.planes).fold(rest, |same_state, (plane, rows)| {
                        same_state & if state >> plane & 1 == 1 { rows[row] } else { !rows[row] }
                    });
                    let length = (same_state >> start).trailing_ones();
                    rest &= u64::MAX.unbounded_shl(start + length);
                    let x = left + column * 64 + i64::from(start);
                    match &mut pending {
                        Some((from, so_far, same)) if *from + *so_far == x && *same == state => {
                            *so_far += i64::from(length)
                        }
                        _ => {
                            if let Some((from, length, state)) = pending.replace((x, length.into(), state)) {
                                visit(from, y, length, state)?;
                            }
                        }
                    }
                }
            }
            if let Some((from, length, state)) = pending {
                visit(from, y, length, state)?;
            }
        }
    }
    Ok(())
}
