//! Everything that a world begins with, whether it came from a file, the library or a soup.

use super::seed::Seed;
use super::world::Simulation;
use crate::engine::{Options, Result};
use crate::files::FileStamp;
use crate::format::{Document, Notes};
use crate::{BigInt, Rule};
use std::path::PathBuf;

#[derive(Clone)]
pub(crate) struct Start {
    pub seed: Seed,
    pub rule: Rule,
    pub generation: BigInt,
    pub notes: Notes,
    pub warnings: Vec<String>,
    /// The file that it was read from.
    pub path: Option<PathBuf>,
    pub stamp: Option<FileStamp>,
    /// Whether the source, such as an archive, also held other patterns.
    pub has_siblings: bool,
}

impl From<Document> for Start {
    fn from(Document { pattern, rule, generation, notes, warnings, choices, .. }: Document) -> Self {
        let has_siblings = choices.len() > 1;
        Self { seed: Seed::Cells(pattern), rule, generation, notes, warnings, path: None, stamp: None, has_siblings }
    }
}

impl Start {
    /// If the file holds more than this pattern, the world is not linked to it, because saving would drop the rest.
    pub(crate) fn of_file(document: Document, file: Option<(PathBuf, Option<FileStamp>)>) -> Self {
        match file {
            Some((path, stamp)) if document.choices.is_empty() => Self { path: Some(path), stamp, ..document.into() },
            _ => document.into(),
        }
    }

    pub(crate) fn simulation(&self, options: &Options) -> Result<Simulation> {
        Simulation::from_seed(self.seed.clone(), &self.rule, self.generation.clone(), options)
    }
}
