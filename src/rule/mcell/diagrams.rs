//! Reads a Rules table or a Neumann binary rule, and builds its decision diagram.

use crate::rule::definition::Definition;
use crate::rule::diagram::Diagram;
use crate::rule::error::{SpellingError, number};
use crate::rule::tabled::Tabled;
use std::sync::Arc;

const VON_NEUMANN: [(i64, i64); 4] = [(0, -1), (1, 0), (0, 1), (-1, 0)];
const MOORE: [(i64, i64); 8] = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
/// A Rules table has a row for each state, with an entry for each count from 0 to 9.
const ROW_LENGTH: usize = 10;

fn definition(spelling: String, diagram: Diagram) -> Definition {
    Definition::Tabled(Arc::new(Tabled::spelled(spelling, diagram)))
}

/// Reads the neighbourhood (1 for Moore and 2 for von Neumann), whether a cell counts itself, whether every odd state
/// counts, and then the rows. Missing entries are 0.
pub(super) fn rules_table(text: &str) -> Result<Definition, SpellingError<'_>> {
    let parts: Vec<&str> = text.split(',').collect();
    let [neighbourhood, centre, odd, entries @ ..] = &parts[..] else {
        return Err(SpellingError::new(text, "a Rules table begins with three numbers, as in 1,0,1"));
    };
    let neighbourhood = number(neighbourhood, "the neighbourhood", 1, 2)?;
    let counts_centre = number(centre, "the switch for counting the centre", 0, 1)? == 1;
    let counts_odd_states = number(odd, "the switch for counting odd states", 0, 1)? == 1;
    let entries = entries.iter().map(|part| Ok(number(part, "a state", 0, 255)? as u8));
    let mut entries: Vec<u8> = entries.collect::<Result<_, _>>()?;
    // MCell never lets empty space come alive.
    if let Some(first) = entries.first_mut() {
        *first = 0;
    }
    let highest = entries.iter().copied().max().unwrap_or(0);
    let states = entries.len().div_ceil(ROW_LENGTH).max(usize::from(highest) + 1).max(2);
    if states > 256 {
        return Err(SpellingError::new(text, "a Rules table has at most 256 rows"));
    }
    let is_counted = |state: u8| state == 1 || counts_odd_states && state % 2 == 1;
    let next = |state: u8, neighbours: &[bool]| {
        let count =
            neighbours.iter().filter(|&&counts| counts).count() + usize::from(counts_centre && is_counted(state));
        entries.get(ROW_LENGTH * usize::from(state) + count).copied().unwrap_or(0)
    };
    let classify = |_, _, state| is_counted(state);
    let diagram = match neighbourhood {
        1 => Diagram::from_fn(states as u16, MOORE, classify, |state, seen| next(state, &seen)),
        _ => Diagram::from_fn(states as u16, VON_NEUMANN, classify, |state, seen| next(state, &seen)),
    };
    let switches = format!("{neighbourhood},{},{}", u8::from(counts_centre), u8::from(counts_odd_states));
    let rows: String = entries.iter().map(|state| format!(",{state}")).collect();
    Ok(definition(format!("RulesTable,{switches}{rows}"), diagram))
}

/// Reads the number of states, and then a digit for each combination of the cell and its neighbours, clockwise from the
/// top. Missing digits are 0.
pub(super) fn neumann_binary(text: &str) -> Result<Definition, SpellingError<'_>> {
    let (states, digits) = text.split_at_checked(1).unwrap_or((text, text));
    let states = number(states, "the number of states", 2, 4)?;
    let length = states.pow(5) as usize;
    let entries: Option<Vec<u8>> = digits.chars().map(|digit| Some(digit.to_digit(states)? as u8)).collect();
    let Some(mut entries) = entries.filter(|entries| entries.len() <= length) else {
        return Err(SpellingError::new(digits, format!("expected up to {length} digits, each less than {states}")));
    };
    entries.resize(length, 0);
    let next = |state: u8, neighbours: [u8; 4]| {
        entries[neighbours.iter().fold(usize::from(state), |index, &seen| index * states as usize + usize::from(seen))]
    };
    let diagram = Diagram::from_fn(states as u16, VON_NEUMANN, |_, _, state| state, next);
    let digits: String = entries.iter().map(u8::to_string).collect();
    Ok(definition(format!("NeumannBinary,{states}{digits}"), diagram))
}
