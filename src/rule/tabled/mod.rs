//! Rules that are defined by a transition table or a decision tree, in a file or built in.
//!
//! A [`file::RuleFile`] holds the text of a `.rule` file and splits it into sections. `table` parses a `@TABLE` section
//! into cases, and `compile` turns those into a decision diagram. `tree` reads a `@TREE` section, which already is such
//! a diagram. `appearance` reads the colours, names and icons. The result is a [`Tabled`], which `built_in` also
//! provides for the rules that need no file.

mod appearance;
pub(super) mod built_in;
mod compile;
pub(super) mod error;
pub(super) mod file;
mod loaded;
mod state_set;
mod symmetry;
mod table;
#[cfg(test)]
mod tests;
mod tree;
mod xpm;

pub(super) use loaded::Tabled;
