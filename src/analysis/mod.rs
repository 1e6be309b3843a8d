//! What a pattern is, and what it leaves behind.

mod census;
mod collisions;
pub(crate) mod explain;
pub(crate) mod fate;
mod figures;
mod growth;
mod identity;
pub(crate) mod name_object;
pub(crate) mod objects;
mod search;
mod subject;
#[cfg(test)]
mod tests;

pub(crate) use census::remains;
pub use census::{Census, Tally, census};
pub use figures::Figures;
pub use identity::{Identity, Kind, identify};
pub use search::Search;
