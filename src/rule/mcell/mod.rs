//! MCell's notations for rules that another kind of definition can hold.
//!
//! Weighted Life and General binary are `truth_tables`, so they get the spelling that Golly reads. A Rules table and a
//! Neumann binary rule become `diagrams`, and keep MCell's spelling after a prefix. MCell's other families are in
//! `circuit_rules`.

mod diagrams;
mod truth_tables;

use super::definition::Definition;
use super::error::SpellingError;

/// Reads a lower-case rule. Returns `None` if it does not look like one of these notations.
pub(super) fn parse(text: &str) -> Option<Result<Definition, SpellingError<'_>>> {
    if let Some(numbers) = text.strip_prefix("rulestable,") {
        Some(diagrams::rules_table(numbers))
    } else if let Some(digits) = text.strip_prefix("neumannbinary,") {
        Some(diagrams::neumann_binary(digits))
    } else if text.starts_with('c') && (text.contains(",nm,") || text.contains(",nn,")) {
        Some(truth_tables::general_binary(text))
    } else {
        truth_tables::is_weighted_life(text).then(|| truth_tables::weighted_life(text))
    }
}
