//! A rule table that is embedded in a pattern file.

use super::error::FormatError;
use super::lines::{Line, printable_text};
use crate::rule::{MAX_FILE_BYTES, RuleFile};
use crate::text;

/// Collects the lines of an `@RULE` text. It restores blank lines, so that errors give the right line numbers.
#[derive(Default)]
pub(super) struct RuleText {
    first: Line,
    last_number: u64,
    text: String,
    /// Whether the current section holds data. The other sections hold prose, which may quote a pattern.
    pub is_in_data: bool,
}

impl RuleText {
    pub(super) fn add(&mut self, line: &Line, content: &[u8]) -> Result<(), FormatError> {
        if self.text.is_empty() {
            self.first = line.clone();
            self.last_number = line.number;
        }
        if content.starts_with(b"@") {
            let data = ["@TABLE", "@TREE", "@COLORS", "@NAMES", "@ICONS"];
            self.is_in_data = data.iter().any(|name| content.starts_with(name.as_bytes()));
        }
        let gap = (line.number - std::mem::replace(&mut self.last_number, line.number)) as usize;
        if self.text.len() + gap + content.len() > MAX_FILE_BYTES {
            return Err(line.error(format!("the rule is longer than {}", text::bytes(MAX_FILE_BYTES as u64))));
        }
        self.text += &"\n".repeat(gap);
        self.text += &printable_text(content);
        Ok(())
    }

    pub(super) fn finish(self) -> Result<RuleFile, FormatError> {
        RuleFile::from_text(&self.text, self.first.number).map_err(|cause| self.first.rule_error(cause))
    }
}
