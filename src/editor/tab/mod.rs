//! One open world: its worker, its file, its recovery file, and the viewport through which it is seen.

mod autosave;
mod file_state;
mod findings;
mod gestures;
mod ghost;
mod scene;
mod selection;
mod staging;
mod state;
mod viewport;

pub(super) use file_state::FileState;
pub(super) use ghost::{Ageing, Ghost};
pub(super) use scene::Look;
pub(crate) use staging::NotesEdit;
pub(crate) use state::{Modes, Tab};
pub(super) use viewport::Framing;
