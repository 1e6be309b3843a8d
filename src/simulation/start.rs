//! All that a world begins with, wherever it came from.

use super::{Seed, Simulation};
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
    /// Whether there were other patterns where it came from.
    pub has_siblings: bool,
}

impl From<Document> for Start {
    fn from(Document { pattern, rule, generation, notes, warnings, choices, .. }: Document) -> Self {
        let has_siblings = choices.len() > 1;
        Self { seed: Seed::Cells(pattern), rule, generation, notes, warnings, path: None, stamp: None, has_siblings }
    }
}

impl Start {
    /// A file that holds more than this pattern is not the world's own, or a save would drop the rest.
    pub(crate) fn of_file(document: Document, file: Option<(PathBuf, Option<FileStamp>)>) -> Self {
        let (path, stamp) = file.filter(|_| document.choices.is_empty()).unzip();
        Self { path, stamp: stamp.flatten(), ..document.into() }
    }

    pub(crate) fn simulation(&self, options: &Options) -> Result<Simulation> {
        Simulation::from_seed(self.seed.clone(), &self.rule, self.generation.clone(), options)
    }
}
