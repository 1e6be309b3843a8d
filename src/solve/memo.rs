//! Remembers the results of the parts of a search that have been completed.
//!
//! When backtracking has decided every cell up to the end of a line, the rest of the search depends only on the last
//! few lines, which are called the *frontier*. Many different beginnings end in the same frontier, and the [`Memo`] lets
//! all but the first skip the search that follows. Keys hold the cells themselves and not a hash of them, so a proof
//! that uses the memo is exact.

use super::constraints::{Constraints, FIRST_CELL, Variable};
use super::implications::{OFF, ON};
use hashbrown::HashMap;
use std::ops::Range;

const KEY_WORDS: usize = 6;
/// A hash table has spare slots, and exists twice while it grows.
const BYTES_PER_ENTRY: u64 = 4 * size_of::<(Key, Entry)>() as u64;
/// A search that took less work than this is quicker to repeat than to remember.
const MIN_WORK: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    /// A bit for each cell of the frontier, and then two bits for each later cell that may have been decided early.
    cells: [u64; KEY_WORDS],
    /// The next line, or 0 if all lines are alike.
    line: u32,
    /// The conditions that the earlier lines have left open, as the caller encodes them.
    open_conditions: [u32; 2],
}

/// The space that a search had for completing a pattern.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub lines: u32,
    pub live_cells: u32,
}

#[derive(Clone, Copy)]
struct Entry {
    solutions: u128,
    allowance: Allowance,
    work: u64,
}

pub(super) struct Memo {
    /// The frontier before each line. It is `None` where nothing is remembered.
    frontiers: Vec<Option<Vec<Variable>>>,
    /// The cells from each line on that may have been decided early.
    cells_ahead: Vec<Range<Variable>>,
    cell_count: Variable,
    is_uniform: bool,
    entries: HashMap<Key, Entry>,
    max_entries: usize,
    min_work: u64,
}

/// Returns a frontier before each line that lets different lines be compared: each has cells at the same offsets.
fn uniform_frontiers(constraints: &Constraints, first_line: usize) -> Vec<Option<Vec<Variable>>> {
    let starts = || constraints.lines.iter().map(|line| line.start);
    let mut is_needed = vec![false; constraints.cells().end as usize];
    for start in starts() {
        for cell in constraints.frontier(start) {
            is_needed[(start - cell) as usize] = true;
        }
    }
    let offsets: Vec<Variable> = (0..).zip(is_needed).filter(|(_, is_needed)| *is_needed).map(|pair| pair.0).collect();
    let reach = offsets.last().copied().unwrap_or(0);
    let frontier = |(line, start): (usize, Variable)| {
        let is_usable = line >= first_line && start >= FIRST_CELL + reach;
        is_usable.then(|| offsets.iter().map(|offset| start - offset).collect())
    };
    starts().enumerate().map(frontier).collect()
}

impl Memo {
    pub(super) fn new(constraints: &Constraints, max_bytes: u64) -> Self {
        let lines = &constraints.lines;
        let lines_ahead = constraints.lines_ahead;
        let cells_ahead = |(index, line): (usize, &Range<Variable>)| match constraints.uniform_from {
            Some(_) => line.start..line.start + (lines_ahead * line.len()) as Variable,
            None => line.start..lines.get(index + lines_ahead).map_or(constraints.cells().end, |line| line.start),
        };
        let frontiers = match constraints.uniform_from {
            Some(first_line) => uniform_frontiers(constraints, first_line),
            None => constraints.lines.iter().map(|line| Some(constraints.frontier(line.start).collect())).collect(),
        };
        Self {
            frontiers,
            cells_ahead: lines.iter().enumerate().map(cells_ahead).collect(),
            cell_count: constraints.cells().end,
            is_uniform: constraints.uniform_from.is_some(),
            entries: HashMap::new(),
            max_entries: (max_bytes / BYTES_PER_ENTRY) as usize,
            min_work: MIN_WORK,
        }
    }

    /// Returns whether the cells before a line are independent of those after it, and could be moved apart from them.
    pub(super) fn is_gap_before(&self, line: usize, values: &[u8]) -> bool {
        let is_empty = |frontier: &Vec<Variable>| frontier.iter().all(|&cell| values[cell as usize] != ON);
        self.is_uniform && self.frontiers[line].as_ref().is_some_and(is_empty)
    }

    /// Returns the key for the search from a line on, unless its frontier is too large.
    pub(super) fn key(&self, line: usize, values: &[u8], open_conditions: [u32; 2]) -> Option<Key> {
        let frontier = self.frontiers[line].as_ref()?;
        let ahead = self.cells_ahead[line].clone();
        if frontier.len() + 1 + 2 * ahead.len() > 64 * KEY_WORDS {
            return None;
        }
        let mut cells = [0; KEY_WORDS];
        for (word, frontier) in cells.iter_mut().zip(frontier.chunks(64)) {
            *word = frontier.iter().rev().fold(0, |word, &cell| word << 1 | u64::from(values[cell as usize] == ON));
        }
        for (bit, cell) in (frontier.len().next_multiple_of(2)..).step_by(2).zip(ahead) {
            let digit = if cell < self.cell_count { values[cell as usize] } else { OFF };
            cells[bit / 64] |= u64::from(digit) << (bit % 64);
        }
        Some(Key { cells, line: if self.is_uniform { 0 } else { line as u32 }, open_conditions })
    }

    /// Returns the number of solutions, if it is known. A search that failed also fails with a smaller allowance.
    pub(super) fn solutions(&self, key: &Key, allowance: Allowance) -> Option<u128> {
        let entry = self.entries.get(key)?;
        let is_covered = allowance.lines <= entry.allowance.lines && allowance.live_cells <= entry.allowance.live_cells;
        is_covered.then_some(entry.solutions)
    }

    pub(super) fn insert(&mut self, key: Key, allowance: Allowance, solutions: u128, work: u64) {
        if work < self.min_work || self.max_entries == 0 {
            return;
        }
        if self.entries.len() >= self.max_entries {
            // Keep the entries that took the most work.
            while self.entries.len() > self.max_entries / 2 {
                self.min_work *= 2;
                self.entries.retain(|_, entry| entry.work >= self.min_work);
            }
        }
        self.entries.insert(key, Entry { solutions, allowance, work });
    }
}
