//! Cellular automaton rules: how they are written, and how engines compute them.
//!
//! A [`Rule`] is an automaton and the grid that it runs on. `parse` reads one from text, and a [`RuleError`] points at
//! the part that is wrong. If the text names a rule file, a [`RuleSource`] says where to look for that [`RuleFile`].
//!
//! There are four kinds of definition. A 3x3 rule (`three_by_three`) is a two-state truth table, and its `family` may
//! add states, as Generations and History do. A `ranged` rule is Larger than Life. A `tabled` rule comes from a
//! transition table or tree. The families in `circuit_rules`, such as Margolus and cyclic rules, build their own gates.
//!
//! Code outside this module does not see those kinds. An engine asks for the rule's [`Transition`], which is a
//! [`circuit::Circuit`], a [`diagram::Diagram`], a [`ranged::Count`] or a [`ranged_circuit::RangedCircuit`]. Its
//! [`Period`] says how the transition varies in time and space. The renderer asks for its [`look::Look`], which has the
//! lattice and each state's colour, icon and name.

mod alignment;
pub(crate) mod circuit;
mod circuit_rules;
pub(crate) mod colour;
mod compile;
mod definition;
mod design;
pub(crate) mod diagram;
mod diagram_circuit;
mod error;
mod extremes;
mod family;
mod fuse;
mod gates;
mod golly_kind;
mod hensel;
pub(crate) mod icons;
mod investigator;
pub(crate) mod look;
mod marks;
mod mcell;
mod minimise;
pub(crate) mod names;
mod neighbourhood;
mod parse;
mod parts;
mod period;
pub(crate) mod ranged;
pub(crate) mod ranged_circuit;
mod reason;
mod source;
mod super_states;
mod tabled;
#[cfg(test)]
mod tests;
mod three_by_three;
mod three_input;
mod truth_table;

pub use definition::Rule;
pub(crate) use definition::{Reversal, Transition};
pub(crate) use design::{Arrangement, NeighbourhoodKind};
pub use error::RuleError;
pub(crate) use extremes::SeenNeighbourhoods;
pub(crate) use golly_kind::GollyAlgorithm;
pub(crate) use marks::Unmarked;
pub(crate) use period::{Period, Phase};
pub(crate) use ranged::Bands;
pub(crate) use reason::Surroundings;
pub(crate) use source::RuleSource;
pub(crate) use tabled::file::{MAX_BYTES as MAX_FILE_BYTES, RuleFile};
