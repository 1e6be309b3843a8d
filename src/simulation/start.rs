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
}

impl From<Document> for Start {
    fn from(Document { pattern, rule, generation, notes, warnings, .. }: Document) -> Self {
        Self { seed: Seed::Cells(pattern), rule, generation, notes, warnings, path: None, stamp: None }
    }
}

impl Start {
    pub(crate) fn simulation(&self, options: &Options) -> Result<Simulation> {
        Simulation::from_seed(self.seed.clone(), &self.rule, self.generation.clone(), options)
    }
}
