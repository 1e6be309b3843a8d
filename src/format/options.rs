//! The terms on which a file is read.

use crate::rule::RuleSource;
use crate::{Progress, Rule, memory};
use std::path::PathBuf;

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
    /// Where `.rule` files are looked for, after those that come with the pattern or lie beside it.
    pub rule_folders: Vec<PathBuf>,
    /// Which of several patterns to read: its number from 1, or its name.
    pub pick: Option<String>,
    /// Where they are looked for after that.
    pub(crate) rules: RuleSource,
    /// Like `rule`, for one that may be in a file that comes with the pattern.
    pub(crate) rule_name: Option<String>,
    pub(crate) may_be_image: bool,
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
            rule_folders: Vec::new(),
            pick: None,
            rules: RuleSource::default(),
            rule_name: None,
            may_be_image: true,
            assumed_rule: None,
            keep_outside_cells: false,
        }
    }
}

impl ReadOptions {
    pub(crate) fn rule_source(&self) -> RuleSource {
        self.rules.clone().with_first_folders(self.rule_folders.clone())
    }
}
