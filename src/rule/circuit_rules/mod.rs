//! The families that build their own circuit, because they are neither a 3x3 truth table nor a count over a range.
//!
//! Each family implements [`family::CircuitFamily`] in one file, which also reads and writes its notation. It defines
//! the next state twice: for one cell, which the reference engine runs, and as gates, which every other engine runs.
//! The gates are made with [`wires::CellWires`], and may read cells at any distance and the cell's phase in space. A
//! [`CircuitRule`] holds a rule of any such family, so the rest of the module needs no code for each.

mod cyclic;
mod family;
mod margolus;
mod one_dimensional;
#[cfg(test)]
mod tests;
mod triangles;
mod weighted_generations;
mod wires;

pub(super) use family::CircuitRule;

use super::definition::Definition;
use super::error::SpellingError;

/// Reads a lower-case rule. Returns `None` if it does not look like the notation of any of these families.
pub(super) fn parse(text: &str) -> Option<Result<Definition, SpellingError<'_>>> {
    margolus::parse(text)
        .or_else(|| cyclic::parse(text))
        .or_else(|| weighted_generations::parse(text))
        .or_else(|| one_dimensional::parse(text))
        .or_else(|| triangles::parse(text))
}
