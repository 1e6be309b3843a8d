//! Finds out how a pattern behaves and which objects it leaves behind.
//!
//! [`identify`] classifies a pattern as a still life, an oscillator, a spaceship, a gun and so on, and returns an
//! [`Identity`]. For a periodic pattern that includes its [`Figures`], such as heat and volatility. [`census`] runs a
//! pattern until it settles, and returns a [`Census`] with a [`Tally`] for each kind of object. Both take a [`Search`],
//! which limits their work and lets the caller cancel them.
//!
//! Inside the module, `fate` runs the pattern until it dies, repeats or settles. It uses `objects` to split the cells
//! into periodic objects, and `collisions` to check that those will never meet. If the effort runs out first, `growth`
//! checks for a gun, a puffer or a rake. `explain` and `name_object` serve the window: they say why a cell will change,
//! and which object is under the pointer. So does `clusters`, which finds the parts of a huge pattern that are worth a
//! look.

mod census;
pub(crate) mod clusters;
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

pub use census::{Census, Tally, census};
pub(crate) use census::{count_and_name, remains};
pub use figures::Figures;
pub use identity::{Identity, Kind, identify};
pub use search::Search;
pub(crate) use subject::AnalysedPattern;
