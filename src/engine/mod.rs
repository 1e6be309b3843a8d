//! The engines, which hold a world's cells and advance them.
//!
//! Every engine implements [`Engine`], and all of them give the same cells. The methods block. A caller asks for a
//! [`Step`] of at most some number of generations, and the engine says how many it has computed. The caller edits the
//! cells by exclusive or, and reads them back as a pattern, as a [`Survey`] of population and bounds, or as a
//! [`Picture`] of one view.
//!
//! [`EngineKind`] names the four engines, and [`choice`] creates them. [`mod@reference`] applies the rule's definition
//! to one cell at a time, and the others are tested against it. [`cpu`] and [`hashlife`] share the SIMD code in
//! [`kernel`]. [`gpu`] runs compute shaders.
//!
//! [`Options`] says which threads, memory and graphics device an engine may use. An engine knows nothing of generation
//! numbers, history or switching to another engine. Those belong to [`crate::Simulation`].

pub(crate) mod background;
mod bitmap;
pub(crate) mod choice;
mod cpu;
mod error;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
pub(crate) mod gpu;
mod hashlife;
mod hints;
mod interface;
mod kernel;
mod options;
mod reference;
pub(crate) mod simd;
#[cfg(test)]
mod tests;
mod threads;
mod transposed;

pub(crate) use cpu::{SoupWorld, Trace};
pub use error::SimulationError;
pub(crate) use error::{EngineError, EngineResult, Result};
pub(crate) use hints::lower_priority;
pub(crate) use interface::{Engine, Picture, Step, Survey, as_float};
pub use options::{EngineKind, Options};
pub(crate) use options::{grid_name, thread_count};
