//! Rules that are given by a table or a tree, in a file or built in.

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
