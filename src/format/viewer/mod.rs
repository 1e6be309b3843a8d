//! LifeViewer's commands, which appear in a pattern's comments between `[[` and `]]`.
//!
//! The comments are the only place where the commands are stored, so the ones that Lifeloom does not support are never
//! lost. `words` splits the comments into words. [`Staging`] is parsed from those words, and holds the [`Label`]s, the
//! [`Viewpoint`]s and the playback settings. `editing` changes labels and views by replacing words in the comments, and
//! `paste` turns `PASTE` commands into cells when a file is read.

mod editing;
mod evolution;
mod paste;
mod staging;
#[cfg(test)]
mod tests;
mod words;

pub(super) use editing::rebased;
pub(super) use paste::paste;
pub(crate) use staging::{Align, Label, Place, Staging, Viewpoint};
pub(crate) use words::JOINER;
