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
//!
//! The default features add the window and the command line (`app`) and the GPU engine (`gpu`). Without
//! them the crate needs no wgpu, egui, winit or clap. It writes no file unless it is told to save one, or
//! a long run on a GPU needs a temporary checkpoint. Its threads end with the last [`Options`] and
//! [`Simulation`] that use them.

// Much that is private serves only the program.
#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports))]

pub mod analysis;
#[cfg(feature = "app")]
mod app;
#[cfg(feature = "app")]
mod benchmark;
#[cfg(feature = "app")]
mod cli;
mod construction;
#[cfg(feature = "app")]
mod editing;
#[cfg(feature = "app")]
mod editor;
mod engine;
mod files;
#[cfg(feature = "app")]
mod folders;
pub mod format;
mod geometry;
#[cfg(feature = "app")]
mod golly;
#[cfg(feature = "gpu")]
mod gpu;
mod library;
mod memory;
mod pattern;
mod progress;
mod render;
mod reports;
mod rule;
mod runner;
#[cfg(feature = "app")]
mod script;
mod search;
mod simulation;
pub mod solve;
mod sync;
#[cfg(test)]
mod testing;
mod text;
mod topology;
#[cfg(feature = "app")]
mod ui;

#[cfg(feature = "app")]
pub use cli::main;
pub use engine::{EngineKind, Options, SimulationError};
pub use geometry::{Point, Rect};
pub use num_bigint::{BigInt, BigUint};
pub use pattern::{Pattern, Soup, Turn};
pub use progress::Progress;
pub use rule::{Rule, RuleError};
pub use simulation::{PasteMode, Simulation};
