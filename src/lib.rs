//! The engines, rules and file formats of Lifeloom, a fast Game of Life.
//!
//! Read a pattern, run it, ask what it is, and write it out:
//!
//! ```
//! use lifeloom::analysis::{self, Search};
//! use lifeloom::format::{self, Format, ReadOptions};
//! use lifeloom::{BigInt, Options, Simulation};
//!
//! let glider = format::read("bo$2bo$3o!".as_bytes(), &ReadOptions::default())?;
//! assert_eq!(analysis::identify(&glider, &Search::default())?.name, Some("glider"));
//!
//! let mut world = Simulation::new(&glider, &Options::default())?;
//! world.advance(BigInt::from(1) << 100)?;
//! assert_eq!(world.population()?, 5_u8.into());
//!
//! let mut rle = Vec::new();
//! format::write(&world.document()?, Format::Rle, &mut rle)?;
//! assert!(rle.ends_with(b"bo$2bo$3o!\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod analysis;
mod app;
mod benchmark;
mod cli;
mod editor;
mod engine;
mod folders;
pub mod format;
mod geometry;
mod gpu;
mod library;
mod memory;
mod pattern;
mod progress;
mod render;
mod rule;
mod simulation;
#[cfg(test)]
mod testing;
mod text;
mod topology;
mod ui;

pub use cli::main;
pub use engine::{EngineKind, Options, SimulationError};
pub use geometry::{Point, Rect};
pub use num_bigint::{BigInt, BigUint};
pub use pattern::{Pattern, Soup};
pub use progress::Progress;
pub use rule::{Rule, RuleError};
pub use simulation::Simulation;
