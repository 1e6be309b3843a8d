//! The options for reading a file.

use crate::rule::RuleSource;
use crate::{Progress, Rule, memory};
use std::path::PathBuf;

/// The options for reading a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReadOptions {
    /// A rule to use in place of the file's own. The file's rule is then not parsed.
    pub rule: Option<Rule>,
    /// The most bytes that the cells may take. By default, half of the machine's memory.
    pub memory_limit: u64,
    /// A handle that cancels the reading. [`open`](super::open) also reports its progress there.
    pub progress: Progress,
    /// The folders to search for a `.rule` file that neither comes with the pattern nor lies beside it.
    pub rule_folders: Vec<PathBuf>,
    /// Which of several patterns to read: its number from 1, or its name.
    pub pick: Option<String>,
    /// Where rules are looked for after `rule_folders`.
    pub(crate) rules: RuleSource,
    /// Like `rule`, but given by name, so that it can refer to a rule file that comes with the pattern.
    pub(crate) rule_name: Option<String>,
    pub(crate) may_be_image: bool,
    /// The rule to use if the file names none. The default is Life.
    pub(crate) assumed_rule: Option<Rule>,
    /// Keeps cells that lie outside the grid, for a caller that may change the grid before it clips them.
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
        self.rules.clone().with_first_folders(self.rule_folders.clone()).with_memory_limit(self.memory_limit)
    }
}
