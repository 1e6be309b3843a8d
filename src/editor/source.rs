//! Where a pattern can be had, and reading it from there.

use super::jobs::Failure;
use crate::files::FileStamp;
use crate::format::{self, ReadOptions};
use crate::library;
use crate::simulation::Start;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    File(PathBuf),
    /// A name in the built-in library.
    Library(&'static str),
    Text(String),
}

impl Source {
    pub(super) fn read(&self, options: &ReadOptions) -> Result<Start, Failure> {
        Ok(match self {
            Self::File(path) => {
                // Taken first, so that a change during the reading counts as one.
                let stamp = FileStamp::of(path);
                let document =
                    format::open(path, options).map_err(|error| format!("cannot open {}: {error}", path.display()))?;
                Start { path: Some(path.clone()), stamp, ..document.into() }
            }
            Self::Library(name) => library::find(name).ok_or("the library has no such pattern")?.document().into(),
            Self::Text(text) => format::read(text.as_bytes(), options)
                .map_err(|error| format!("cannot read the clipboard: {error}"))?
                .into(),
        })
    }
}
