//! Pattern files: one reader that detects the format by content, and a writer for each format.

pub(crate) mod apgcode;
mod cells;
mod decode;
mod detect;
mod life;
pub(crate) mod limits;
mod lines;
mod macrocell;
mod mcell;
mod plaintext;
mod reader;
mod rle;
mod runs;
#[cfg(test)]
mod tests;
mod write;

pub use write::{Format, losses, save, write};
pub(crate) use write::{check_writable, write_atomically};

use crate::{Pattern, Progress, Rule, memory, text};
use num_bigint::BigInt;
use std::{fs::File, io, path::Path};

/// What a pattern file holds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Document {
    /// The cells.
    pub pattern: Pattern,
    /// The rule and its grid.
    pub rule: Rule,
    /// The generation that the cells are at.
    pub generation: BigInt,
    /// The pattern's name, author and comments.
    pub notes: Notes,
    /// What the reader had to assume or leave out. Never written.
    pub warnings: Vec<String>,
    /// Whether the file said where the cells are.
    pub(crate) positioned: bool,
}

/// The words that go with a pattern. They hold no control characters once read or written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notes {
    /// The pattern's name.
    pub name: Option<String>,
    /// Who made or found it.
    pub author: Option<String>,
    /// One entry for each line.
    pub comments: Vec<String>,
}

/// Documents are equal if they would be written the same.
impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        (&self.pattern, &self.rule, &self.generation, &self.notes)
            == (&other.pattern, &other.rule, &other.generation, &other.notes)
    }
}

impl Document {
    /// A document at generation 0, with no notes.
    pub fn new(pattern: Pattern, rule: Rule) -> Self {
        Self { pattern, rule, positioned: true, ..Self::default() }
    }

    /// Moves cells that have no stated position to the middle of the grid.
    pub(crate) fn centre(&mut self) {
        if let Some(bounds) = self.pattern.bounds().filter(|_| !self.positioned) {
            self.pattern = self.pattern.translated(&(&crate::Point::default() - &bounds.centre()));
        }
    }

    /// Leaves out the cells beyond the grid, with a warning.
    pub(crate) fn clip_to_grid(&mut self) {
        let grid = self.rule.topology();
        if grid.is_plane() {
            return;
        }
        let inside = self.pattern.clipped(grid);
        let lost = self.pattern.population() - inside.population();
        if lost > 0_u8.into() {
            self.warnings.push(format!("left out {} outside the grid :{grid}", text::counted(lost, "cell")));
        }
        self.pattern = inside;
    }
}

/// How to read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReadOptions {
    /// A rule to use in place of the file's, which is then not even parsed.
    pub rule: Option<Rule>,
    /// The most bytes that the cells may take. By default, half of the machine's memory.
    pub memory_limit: u64,
    /// Cancels the reading; [`open`] also reports to it.
    pub progress: Progress,
    /// The rule of a source that names none, where that is not Life.
    pub(crate) assumed_rule: Option<Rule>,
    /// Leaves [`Document::clip_to_grid`] to a caller that may change the grid first.
    pub(crate) keep_outside_cells: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            rule: None,
            memory_limit: memory::default_limit(),
            progress: Progress::default(),
            assumed_rule: None,
            keep_outside_cells: false,
        }
    }
}

/// Why a pattern could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The content is damaged, unsupported or past a limit.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    AtLine {
        /// Counted from 1.
        line: u64,
        /// What is wrong there.
        cause: String,
    },
    /// The input as a whole is no pattern, or the format cannot hold this one.
    #[error("{0}")]
    Unsupported(String),
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// [`Progress::cancel`] was called.
    #[error("cancelled")]
    Cancelled,
}

/// Reads a pattern in any supported format and encoding, gzipped or not.
pub fn read(source: impl io::Read, options: &ReadOptions) -> Result<Document, FormatError> {
    let mut reader = reader::Reader::new(lines::Lines::new(decode::to_text(source)?, &options.progress), options);
    let pattern = detect::format(&mut reader)?(&mut reader)?;
    let mut document = reader.finish(pattern)?;
    if !options.keep_outside_cells {
        document.clip_to_grid();
    }
    Ok(document)
}

/// Reads a file as [`read`] does. Its name plays no part.
pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Document, FormatError> {
    let file = File::open(path)?;
    let length = file.metadata()?.len().max(1) as f64;
    read(decode::Counted::new(file, |bytes| options.progress.report(bytes as f64 / length)), options)
}
