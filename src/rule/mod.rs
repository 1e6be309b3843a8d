//! Rules: their families, their spellings, and their compilation to circuits.

pub(crate) mod circuit;
mod compile;
mod definition;
mod error;
mod family;
mod hensel;
mod minimise;
pub(crate) mod names;
pub(crate) mod neighbourhood;
mod parse;
pub(crate) mod range;
pub(crate) mod table;
#[cfg(test)]
mod tests;
pub(crate) mod three_by_three;

pub(crate) use definition::Neighbours;
pub use definition::Rule;
pub use error::RuleError;
pub(crate) use family::Family;
