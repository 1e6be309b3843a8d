//! Runs a world: its cells, its rule, its generation and its history. Every call here blocks until it is done.
//!
//! [`Simulation`] is the main type. It starts from a [`Seed`], advances within [`Limits`], and is changed by an
//! [`Edit`]. It is defined in `world`, and each of `running`, `edit`, `travel`, `engines`, `engine_choice`, `recovery` and
//! `suspending` adds the methods for one job.
//!
//! The cells are in an engine, which an `EngineSlot` owns together with at most one trial engine. After each step the
//! simulation gives a `Measurement` to its `Selector`, and carries out the `Decision` that it gets back: for example
//! to probe the GPU, to start a trial of HashLife, or to move the cells to another engine. The selector records an
//! [`EngineReason`] for the user.
//!
//! The [`history::History`] records every seed and edit, and some checkpoints. Replaying it can compute any earlier
//! state again, which is how undo, rewind and the recovery from a lost graphics device all work. A world without an
//! engine gets a new one when it is next used.

mod build;
#[cfg(all(test, feature = "gpu"))]
mod device_tests;
mod edit;
mod engine_choice;
mod engines;
pub(crate) mod history;
mod limits;
pub(crate) mod pacing;
mod probe;
mod reason;
mod recovery;
mod running;
mod seed;
mod selector;
mod slot;
mod start;
mod stored;
mod suspending;
#[cfg(test)]
mod tests;
mod timeline_part;
mod travel;
mod trial;
mod world;

pub use edit::PasteMode;
pub(crate) use edit::{Edit, converted};
pub(crate) use limits::Limits;
pub(crate) use reason::EngineReason;
pub(crate) use seed::Seed;
pub(crate) use slot::RecoveryWatcher;
pub(crate) use start::Start;
pub(crate) use timeline_part::TimelinePart;
pub use world::Simulation;
