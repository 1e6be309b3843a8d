//! The terms on which a file is read.

use crate::{Progress, Rule, memory};

/// How to read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReadOptions {
    /// A rule to use in place of the file's, which is then not even parsed.
    pub rule: Option<Rule>,
    /// The most bytes that the cells may take. By default, half of the machine's memory.
    pub memory_limit: u64,
    /// Cancels the reading; [`open`](super::open) also reports to it.
    pub progress: Progress,
    /// The rule of a source that names none, where that is not Life.
    pub(crate) assumed_rule: Option<Rule>,
    /// Leaves clipping to the grid to a caller that may change the grid first.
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
