//! LifeViewer's commands, which stand in a pattern's comments between `[[` and `]]`. The comments stay the only
//! place where they are kept, so those that Lifeloom does not act on are never lost.

mod editing;
mod paste;
mod staging;
#[cfg(test)]
mod tests;
mod words;

pub(super) use editing::rebased;
pub(super) use paste::paste;
pub(crate) use staging::{Align, Label, Place, Staging, Viewpoint};
pub(crate) use words::JOINER;
