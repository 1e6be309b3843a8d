//! One open world, with everything that belongs to it.
//!
//! A [`Tab`] owns the worker that runs the world, and keeps the latest frame from it. Its [`FileState`] says what has
//! been saved, its `Autosave` keeps the recovery file, and its `Viewport` has the camera, the selection and the
//! [`Ghost`].

mod autosave;
mod file_state;
mod findings;
mod gestures;
mod ghost;
mod notes;
mod notes_edit;
mod scene;
mod selection;
mod state;
mod viewport;

pub(super) use file_state::FileState;
pub(super) use findings::{Clusters, FoundCopies};
pub(super) use ghost::{Ghost, GhostAdvance};
pub(crate) use notes_edit::NotesEdit;
pub(super) use scene::DisplayOptions;
pub(crate) use state::{Modes, Tab};
pub(super) use viewport::CameraMove;
