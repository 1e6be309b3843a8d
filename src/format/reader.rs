//! What the readers of all formats share: the lines, the notes and the rule.

use super::cells::CellSink;
use super::document::Document;
use super::error::FormatError;
use super::limits;
use super::lines::{Line, Lines, decoded};
use super::options::ReadOptions;
use crate::{Pattern, Rule, text};
use num_bigint::BigInt;

pub(crate) struct Reader<'a> {
    pub lines: Lines<'a>,
    pub options: &'a ReadOptions,
    pub document: Document,
    text_bytes: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(lines: Lines<'a>, options: &'a ReadOptions) -> Self {
        let document = Document {
            rule: options.rule.clone().or_else(|| options.assumed_rule.clone()).unwrap_or_default(),
            ..Document::default()
        };
        Self { lines, options, document, text_bytes: 0 }
    }

    pub(crate) fn sink(&self) -> CellSink {
        CellSink::new(&self.document.rule, self.options.memory_limit)
    }

    pub(crate) fn set_rule(&mut self, line: &Line, spelling: &str) -> Result<(), FormatError> {
        if self.options.rule.is_none() && !spelling.trim().is_empty() {
            self.document.rule = spelling.parse::<Rule>().map_err(|error| line.rule_error(error))?;
        }
        Ok(())
    }

    /// Counts text against the limit, and decodes it.
    fn text(&mut self, line: &Line, bytes: &[u8]) -> Result<String, FormatError> {
        self.text_bytes += bytes.len() + 1;
        if self.text_bytes > limits::TEXT_BYTES {
            return Err(line.error(format!("the comments are longer than {}", text::bytes(limits::TEXT_BYTES as u64))));
        }
        Ok(decoded(bytes.strip_prefix(b" ").unwrap_or(bytes)))
    }

    pub(crate) fn comment(&mut self, line: &Line, bytes: &[u8]) -> Result<(), FormatError> {
        let comment = self.text(line, bytes)?;
        self.document.notes.comments.push(comment);
        Ok(())
    }

    /// Keeps a title or other prose that stands outside the pattern.
    pub(crate) fn prose(&mut self, line: &Line) -> Result<(), FormatError> {
        if line.content().is_empty() { Ok(()) } else { self.comment(line, line.content()) }
    }

    /// Takes a line that starts with `#` or `!` as the name, the author or a comment.
    pub(crate) fn note(&mut self, line: &Line) -> Result<(), FormatError> {
        let content = line.content();
        let field = |tags: [&[u8]; 2]| tags.iter().find_map(|tag| content.strip_prefix(*tag));
        let notes = &self.document.notes;
        if let Some(name) = field([b"#N ", b"!Name:"]).filter(|_| notes.name.is_none()) {
            self.document.notes.name = Some(self.text(line, name.trim_ascii())?);
        } else if let Some(author) = field([b"#O ", b"!Author:"]).filter(|_| notes.author.is_none()) {
            self.document.notes.author = Some(self.text(line, author.trim_ascii())?);
        } else {
            match content {
                b"#N" | b"#O" => {}
                [b'#', b'C' | b'c' | b'D' | b'N' | b'O', rest @ ..]
                    if matches!(rest.first(), None | Some(b' ' | b'\t')) =>
                {
                    self.comment(line, rest)?;
                }
                _ => self.comment(line, &content[1..])?,
            }
        }
        Ok(())
    }

    /// Reads to the end, which checks a gzip stream, and keeps what follows the cells as comments.
    pub(crate) fn finish(mut self, pattern: Pattern) -> Result<Document, FormatError> {
        let mut has_room = true;
        while let Some(line) = self.lines.next_piece()? {
            if has_room {
                has_room = if line.content().starts_with(b"#") { self.note(&line) } else { self.prose(&line) }.is_ok();
            }
        }
        if !has_room {
            self.document.warnings.push("left out some of the text after the pattern: it is too long".into());
        }
        Ok(Document { pattern, ..self.document })
    }
}

/// A whole number of a size that a position or a generation can have.
pub(super) fn big_number(line: &Line, digits: &str) -> Result<BigInt, FormatError> {
    let number =
        Some(digits.trim()).filter(|digits| digits.len() < 320).and_then(|digits| digits.replace(',', "").parse().ok());
    number.ok_or_else(|| {
        line.error(format!("expected a whole number of at most 319 digits, not {}", text::quoted(digits)))
    })
}

/// Exactly two whole numbers, apart by spaces, a comma or a semicolon.
pub(super) fn number_pair(bytes: &[u8]) -> Option<(i64, i64)> {
    let mut numbers = std::str::from_utf8(bytes).ok()?.split([' ', '\t', ',', ';']).filter(|part| !part.is_empty());
    let mut next = || {
        numbers
            .next()
            .map(|part| part.parse::<i64>().ok().filter(|number| number.unsigned_abs() <= limits::EXTENT as u64))
    };
    match (next(), next(), next()) {
        (Some(x), Some(y), None) => x.zip(y),
        _ => None,
    }
}
