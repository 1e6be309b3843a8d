//! Rules: their families, their spellings, and the one description that they give to engines, palettes
//! and analysis.

pub(crate) mod circuit;
pub(crate) mod colour;
mod compile;
mod definition;
mod design;
pub(crate) mod diagram;
mod diagram_circuit;
mod error;
mod extremes;
mod family;
mod gates;
mod hensel;
pub(crate) mod icons;
mod investigator;
pub(crate) mod look;
mod marks;
mod minimise;
pub(crate) mod names;
mod neighbourhood;
mod parse;
mod phase;
pub(crate) mod ranged;
mod reason;
mod source;
mod super_states;
mod tabled;
#[cfg(test)]
mod tests;
mod three_by_three;
mod truth_table;

pub use definition::Rule;
pub(crate) use definition::Transition;
pub(crate) use design::{Arrangement, Sight};
pub use error::RuleError;
pub(crate) use extremes::SeenNeighbourhoods;
pub(crate) use marks::Unmarked;
pub(crate) use phase::Phase;
pub(crate) use ranged::Bands;
pub(crate) use reason::Surroundings;
pub(crate) use source::RuleSource;
pub(crate) use tabled::file::{MOST_BYTES as MOST_FILE_BYTES, RuleFile};
