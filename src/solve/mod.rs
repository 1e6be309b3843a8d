//! Finds patterns with a wanted behaviour: parents, still lifes, oscillators, spaceships and glider syntheses.
//!
//! Describe the question as a [`Periodic`], a [`Parent`] or a [`Synthesis`], and call its `solve` method with some
//! [`Limits`]. The [`Answer`] has an [`Outcome`] and the [`Solution`]s. Each solution has been run on the reference
//! engine, and the same question gives the same solutions on any number of threads.
//!
//! ```
//! use lifeloom::solve::{Limits, Outcome, Periodic};
//!
//! let mut glider = Periodic::new(Default::default(), (4, 4), 4);
//! glider.shift = (1, 1);
//! let answer = glider.solve(&Limits::default())?;
//! assert_eq!(answer.outcome, Outcome::Found);
//! assert_eq!(answer.solutions[0].document.pattern.population(), 5_u8.into());
//! # Ok::<(), lifeloom::solve::SolveError>(())
//! ```
//!
//! Inside the module, `periodic_box` and `parent_box` turn a question into `constraints` on Boolean variables. Two
//! searches read those: `backtracking`, and the SAT solver in `sat`. `parallel` shares backtracking between threads, and
//! `side_by_side` runs both searches at once. A synthesis needs neither. `collisions` lists the ways in which gliders can
//! meet, and `synthesis` runs each of them.

mod answer;
mod backtracking;
mod collisions;
mod constraints;
mod error;
mod implications;
mod layout;
mod limits;
mod memo;
mod parallel;
mod parent;
mod parent_box;
mod periodic;
mod periodic_box;
mod propagation;
mod reference;
mod resources;
mod sat;
mod side_by_side;
mod symmetry;
mod synthesis;
#[cfg(test)]
mod tests;

pub use answer::{Answer, Outcome, Solution};
pub use error::SolveError;
pub use limits::Limits;
pub(crate) use limits::{PartialPattern, Watch};
pub use parent::{Parent, Surroundings};
pub use periodic::{Goal, Periodic};
pub use symmetry::{Symmetry, UnknownSymmetry};
pub use synthesis::Synthesis;
