//! Reads Weighted Life and General binary, which are 3x3 truth tables with optional Generations states.

use crate::rule::definition::Definition;
use crate::rule::error::{SpellingError, number};
use crate::rule::family::Family;
use crate::rule::neighbourhood::{CENTRE, OFFSETS};
use crate::rule::three_by_three::ThreeByThree;
use crate::rule::truth_table::TruthTable;

/// The names of the weights, in the order of [`OFFSETS`].
const PLACES: [&str; 9] = ["nw", "nn", "ne", "ww", "me", "ee", "sw", "ss", "se"];
/// The neighbours that make up the bits of a General binary index, lowest first.
const CLOCKWISE: [(i64, i64); 8] = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];

fn states(text: &str) -> Result<u16, SpellingError<'_>> {
    Ok(number(text, "the number of states", 0, 256)?.max(2) as u16)
}

/// Returns whether the cell at an offset is alive in a truth table's index.
fn is_alive(index: usize, offset: (i64, i64)) -> bool {
    OFFSETS.iter().rev().enumerate().any(|(bit, &cell)| cell == offset && index >> bit & 1 == 1)
}

pub(super) fn is_weighted_life(text: &str) -> bool {
    text.contains(',')
        && text.split_at_checked(2).is_some_and(|(key, rest)| {
            PLACES.contains(&key) && rest.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        })
}

/// Reads `NW5,NN1,NE5,WW1,ME0,EE1,SW5,SS1,SE5,HI0,RS2,RS3,RB2`.
pub(super) fn weighted_life(text: &str) -> Result<Definition, SpellingError<'_>> {
    let mut weights = [1, 1, 1, 1, 0, 1, 1, 1, 1];
    let mut state_count = 2;
    let mut survival = Vec::new();
    let mut birth = Vec::new();
    for field in text.split_terminator(',') {
        let (key, value) = field.split_at_checked(2).unwrap_or((field, field));
        let signed = || match value.parse::<i16>() {
            Ok(signed) => Ok(i32::from(signed)),
            Err(_) => Err(SpellingError::new(value, "expected a number from -32768 to 32767")),
        };
        match key {
            "hi" => state_count = states(value)?,
            "rs" => survival.push(signed()?),
            "rb" => birth.push(signed()?),
            _ if let Some(place) = PLACES.iter().position(|&name| name == key) => weights[place] = signed()?,
            _ => return Err(SpellingError::new(field, "expected a weight such as NW5, or HI, RS or RB and a number")),
        }
    }
    // As in MCell, a negative total counts as 0, and nothing is born with a total of 0.
    let table = TruthTable::from_fn(|index| {
        let live_places = OFFSETS.iter().zip(weights).filter(|(offset, _)| is_alive(index, **offset));
        let total = live_places.map(|(_, weight)| weight).sum::<i32>().max(0);
        if index & CENTRE != 0 { survival.contains(&total) } else { total > 0 && birth.contains(&total) }
    });
    Ok(Definition::ThreeByThree(ThreeByThree::from_table(table), Family::with_states(state_count)))
}

/// Reads `C0,NN,S3babbabbabba3b,B7ab3aba3b`, where `a` and `b` are the entries 0 and 1, after an optional count.
pub(super) fn general_binary(text: &str) -> Result<Definition, SpellingError<'_>> {
    let mut state_count = 2;
    let mut neighbours = CLOCKWISE.to_vec();
    let mut survival = Vec::new();
    let mut birth = Vec::new();
    for field in text.split(',') {
        match field.split_at_checked(1) {
            Some(("c", value)) => state_count = states(value)?,
            Some(("n", "m")) => {}
            Some(("n", "n")) => neighbours.retain(|&(dx, dy)| dx == 0 || dy == 0),
            Some(("s", runs)) => survival = entries(runs)?,
            Some(("b", runs)) => birth = entries(runs)?,
            _ => return Err(SpellingError::new(field, "expected NM, NN, or a part that starts with C, S or B")),
        }
    }
    let table = TruthTable::from_fn(|index| {
        let bits = neighbours.iter().enumerate().map(|(bit, &offset)| usize::from(is_alive(index, offset)) << bit);
        let entries = if index & CENTRE != 0 { &survival } else { &birth };
        entries.get(bits.sum::<usize>()) == Some(&true)
    });
    if state_count > 2 && table.get(0) {
        return Err(SpellingError::new(text, "only a two-state rule can have B0"));
    }
    Ok(Definition::ThreeByThree(ThreeByThree::from_table(table), Family::with_states(state_count)))
}

fn entries(runs: &str) -> Result<Vec<bool>, SpellingError<'_>> {
    let mut entries = Vec::new();
    for run in runs.split_inclusive(['a', 'b']) {
        let count = run.strip_suffix(['a', 'b']).ok_or_else(|| SpellingError::new(run, "a run must end in a or b"))?;
        let count = if count.is_empty() { 1 } else { number(count, "the length of a run", 1, 256)? };
        entries.resize(entries.len() + count as usize, run.ends_with('b'));
    }
    Ok(entries)
}
