//! What the writers of all formats share: lines and notes.

use super::document::Notes;
use super::error::FormatError;
use crate::text;
use std::fmt;
use std::io::{BufWriter, Write};

/// Golly cuts a longer line in two, and would read its second half as cells.
pub(super) const MAX_LINE_BYTES: usize = 4000;

pub(super) struct Output<'a>(pub BufWriter<&'a mut dyn Write>);

impl Output<'_> {
    pub(super) fn bytes(&mut self, bytes: &[u8]) -> Result<(), FormatError> {
        Ok(self.0.write_all(bytes)?)
    }

    pub(super) fn line(&mut self, line: fmt::Arguments) -> Result<(), FormatError> {
        Ok(writeln!(self.0, "{line}")?)
    }

    /// Writes the name, the author and the comments, each after its tag. Text that is too long continues as a comment.
    pub(super) fn notes(&mut self, notes: &Notes, [name, author, comment]: [&str; 3]) -> Result<(), FormatError> {
        let named = [(name, &notes.name), (author, &notes.author)]
            .into_iter()
            .filter_map(|(tag, text)| Some((tag, text.as_ref()?)));
        for (mut tag, text) in named.chain(notes.comments.iter().map(|text| (comment, text))) {
            for line in text.split('\n').map(text::printable) {
                let mut rest = line.as_str();
                loop {
                    let (piece, after) = rest.split_at(rest.floor_char_boundary(MAX_LINE_BYTES));
                    self.line(format_args!("{}", format!("{tag}{piece}").trim_end()))?;
                    tag = comment;
                    rest = after;
                    if rest.is_empty() {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}
