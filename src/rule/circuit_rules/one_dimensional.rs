//! MCell's one-dimensional rules. Each generation writes the next row under the newest one, so the rows show the past.
//!
//! MCell keeps the number of the newest row beside the cells. Here the states mark that row, which makes the rule an
//! ordinary automaton on any grid. If the row's own rule has `n` states, then the states from 1 to `n - 1` are those of
//! the newest row, state `n` is a dead cell in the newest row, and state `n + s` is state `s` in an earlier row.

use super::family::{CircuitFamily, CircuitRule, StateAt};
use super::wires::{CellWires, Sum};
use crate::rule::circuit::{Logic, Wire};
use crate::rule::colour::{NIGHT, glowing, rgb};
use crate::rule::definition::Definition;
use crate::rule::error::{SpellingError, number};
use crate::rule::family::Family;
use crate::rule::look::Look;
use crate::rule::period::Phase;
use std::collections::BTreeSet;

// These are MCell's limits too.
const MAX_BINARY_RANGE: u32 = 4;
const MAX_TOTALISTIC_RANGE: u32 = 10;
/// Each state of a row takes two states of the grid.
const MAX_ROW_STATES: u32 = 128;

#[derive(Debug)]
struct OneDimensional {
    range: i64,
    row_states: u16,
    condition: Condition,
}

/// Decides whether a cell is born or survives.
#[derive(Debug)]
enum Condition {
    /// The hexadecimal digits of Wolfram's code, lowest first. The leftmost cell is the highest bit of an index.
    Binary(Vec<u8>),
    Totalistic {
        counts_centre: bool,
        survival: BTreeSet<usize>,
        birth: BTreeSet<usize>,
    },
}

/// Reads `1D,R2,W1C2A4798` or `1D,R2,C0,M1,S2,S3,B2`. The first form does not need its prefix.
pub(super) fn parse(text: &str) -> Option<Result<Definition, SpellingError<'_>>> {
    let (range, rest) = text.strip_prefix("1d,").unwrap_or(text).strip_prefix('r')?.split_once(',')?;
    let rule = match rest.strip_prefix('w') {
        Some(code) => read_binary(range, code),
        None if text.starts_with("1d,") => read_totalistic(range, rest),
        None => return None,
    };
    Some(rule.map(|rule| Definition::Circuit(CircuitRule::new(rule))))
}

fn read_binary<'a>(range: &'a str, code: &'a str) -> Result<OneDimensional, SpellingError<'a>> {
    let range = number(range, "the range", 1, MAX_BINARY_RANGE)?;
    let length = 1 << (2 * range - 1);
    let digits: Option<Vec<u8>> = code.chars().rev().map(|digit| Some(digit.to_digit(16)? as u8)).collect();
    let Some(mut digits) = digits.filter(|digits| (1..=length).contains(&digits.len())) else {
        return Err(SpellingError::new(code, format!("this range needs up to {length} hexadecimal digits")));
    };
    digits.resize(length, 0);
    Ok(OneDimensional { range: range.into(), row_states: 2, condition: Condition::Binary(digits) })
}

fn read_totalistic<'a>(range: &'a str, fields: &'a str) -> Result<OneDimensional, SpellingError<'a>> {
    let range = number(range, "the range", 1, MAX_TOTALISTIC_RANGE)?.into();
    let count = |value| Ok(number(value, "a count", 0, 2 * MAX_TOTALISTIC_RANGE + 1)? as usize);
    let mut row_states = 2;
    let mut counts_centre = true;
    let mut survival = BTreeSet::new();
    let mut birth = BTreeSet::new();
    for field in fields.split(',') {
        match field.split_at_checked(1) {
            Some(("c", value)) => row_states = number(value, "the number of states", 0, MAX_ROW_STATES)?.max(2) as u16,
            Some(("m", value)) => counts_centre = number(value, "M", 0, 1)? == 1,
            Some(("s", value)) => survival.extend([count(value)?]),
            Some(("b", value)) => birth.extend([count(value)?]),
            _ => return Err(SpellingError::new(field, "expected a part that starts with C, M, S or B")),
        }
    }
    Ok(OneDimensional { range, row_states, condition: Condition::Totalistic { counts_centre, survival, birth } })
}

fn is_set(digits: &[u8], index: usize) -> bool {
    digits[index / 4] >> (index % 4) & 1 == 1
}

impl OneDimensional {
    /// The offsets of the cells that decide a new cell, from right to left.
    fn above(&self) -> impl Iterator<Item = (i64, i64)> {
        (-self.range..=self.range).rev().map(|dx| (dx, -1))
    }

    fn is_newest(&self, state: u8) -> bool {
        (1..=self.row_states).contains(&state.into())
    }

    /// Returns the state that is written under a cell in `state`.
    fn written_under(&self, state: u8, fires: bool) -> u8 {
        let in_row = if u16::from(state) < self.row_states { state } else { 0 };
        match Family::Generations(self.row_states).after(in_row, fires) {
            0 => self.row_states as u8,
            next => next,
        }
    }

    /// Returns what a cell becomes if nothing is written over it.
    fn aged(&self, state: u8) -> u8 {
        match state {
            _ if u16::from(state) == self.row_states => 0,
            _ if self.is_newest(state) => state + self.row_states as u8,
            _ => state,
        }
    }
}

impl CircuitFamily for OneDimensional {
    fn states(&self) -> u16 {
        2 * self.row_states
    }

    fn spelling(&self) -> String {
        match &self.condition {
            Condition::Binary(digits) => {
                let code: String = digits.iter().rev().map(|digit| format!("{digit:X}")).collect();
                format!("1D,R{},W{code}", self.range)
            }
            Condition::Totalistic { counts_centre, survival, birth } => {
                let states = if self.row_states == 2 { 0 } else { self.row_states };
                let survival: String = survival.iter().map(|count| format!(",S{count}")).collect();
                let birth: String = birth.iter().map(|count| format!(",B{count}")).collect();
                format!("1D,R{},C{states},M{}{survival}{birth}", self.range, u8::from(*counts_centre))
            }
        }
    }

    fn look(&self) -> Look {
        let row_states = self.row_states;
        let fading = |state: u16| glowing(0.8 - 0.7 * f32::from(state - 1) / f32::from(row_states - 1));
        let described = |state: u16| match state {
            0 => ("dead", rgb(NIGHT)),
            1 => ("alive in the newest row", rgb(0xff_ff_ff)),
            _ if state < row_states => ("fading in the newest row", fading(state)),
            _ if state == row_states => ("dead in the newest row", rgb(0x3a_40_55)),
            _ if state == row_states + 1 => ("alive in an earlier row", fading(1)),
            _ => ("fading in an earlier row", fading(state - row_states)),
        };
        let states = (0..self.states()).map(described).map(|(name, colour)| (name.into(), colour)).collect();
        Look { alive: (0..self.states()).map(|state| state % row_states != 0).collect(), ..Look::coloured(states) }
    }

    fn next_state(&self, _: Phase, state_at: StateAt) -> u8 {
        if !self.above().any(|(dx, dy)| self.is_newest(state_at(dx, dy))) {
            return self.aged(state_at(0, 0));
        }
        let alive = self.above().map(|(dx, dy)| usize::from(state_at(dx, dy) == 1));
        let fires = match &self.condition {
            Condition::Binary(digits) => is_set(digits, alive.enumerate().map(|(bit, cell)| cell << bit).sum()),
            Condition::Totalistic { counts_centre, survival, birth } => {
                let is_alive = state_at(0, -1) == 1;
                let count = alive.sum::<usize>() - usize::from(is_alive && !counts_centre);
                if is_alive { survival.contains(&count) } else { birth.contains(&count) }
            }
        };
        self.written_under(state_at(0, -1), fires)
    }

    fn outputs(&self, cells: &mut CellWires, _: usize) -> Vec<Wire> {
        let is_alive = cells.test(|state| state == 1);
        let alive: Vec<Wire> = self.above().map(|offset| cells.at(is_alive, offset)).collect();
        let fires = match &self.condition {
            Condition::Binary(digits) => cells.lookup(&alive, &|index| Some(is_set(digits, index))),
            Condition::Totalistic { counts_centre, survival, birth } => {
                let centre = alive[self.range as usize];
                let mut sum = Sum::default();
                for &cell in alive.iter().filter(|&&cell| cell != centre || *counts_centre) {
                    sum.add(cells, cell, 1);
                }
                let variables = [vec![centre], sum.bits(cells)].concat();
                let counts = [birth, survival];
                cells.lookup(&variables, &|values| Some(counts[values & 1].contains(&(values >> 1))))
            }
        };
        let [if_fires, otherwise] = [true, false].map(|fires| {
            let written = cells.mapped(|state| self.written_under(state, fires));
            written.into_iter().map(|plane| cells.at(plane, (0, -1))).collect::<Vec<_>>()
        });
        let written = cells.select(fires, &if_fires, &otherwise);
        let is_newest = cells.test(|state| self.is_newest(state));
        let newest: Vec<Wire> = self.above().map(|offset| cells.at(is_newest, offset)).collect();
        let is_written = cells.builder.reduce(Logic::Or, &newest);
        let aged = cells.mapped(|state| self.aged(state));
        cells.select(is_written, &written, &aged)
    }

    fn cause(&self, _: u8, _: Option<i32>) -> String {
        String::new()
    }

    fn reach(&self) -> i64 {
        self.range
    }
}
