//! Splits text into lines at any kind of line ending, and removes the markup that forums put around them.

use super::decode::Stream;
use super::error::FormatError;
use super::limits;
use crate::{Progress, text};
use std::collections::VecDeque;
use std::io::{BufRead, BufReader};

/// A line, or a piece of a very long one.
#[derive(Clone, Default)]
pub(crate) struct Line {
    pub number: u64,
    bytes: Vec<u8>,
    /// Whether the line was too long and continues in the next piece.
    pub is_continued: bool,
}

const OPENING_MARKUP: [&str; 12] = [
    "[code]",
    "[quote]",
    "<pre>",
    "<code>",
    "```rle",
    "```",
    "`",
    ">",
    "\u{a0}",
    "\u{feff}",
    "\u{200b}",
    "Code: Select all",
];
const CLOSING_MARKUP: [&str; 12] =
    ["[/code]", "[/quote]", "</pre>", "</code>", "<br>", "<br/>", "<br />", "`", "\u{a0}", "\u{200b}", "\x1a", "\0"];

impl Line {
    pub(crate) fn raw(&self) -> &[u8] {
        &self.bytes
    }

    /// Returns the line without indentation, quoting marks and forum tags. The end of a comment is left as it is.
    pub(crate) fn content(&self) -> &[u8] {
        let mut rest = self.bytes.trim_ascii();
        let starts = |rest: &[u8], tag: &str| {
            rest.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()))
        };
        while let Some(tag) = OPENING_MARKUP.iter().find(|tag| starts(rest, tag)) {
            rest = rest[tag.len()..].trim_ascii_start();
        }
        if !matches!(rest.first(), Some(b'#' | b'!')) {
            while let Some(tag) =
                CLOSING_MARKUP.iter().find(|tag| starts(&rest[rest.len().saturating_sub(tag.len())..], tag))
            {
                rest = rest[..rest.len() - tag.len()].trim_ascii_end();
            }
        }
        rest
    }

    pub(crate) fn rule_error(&self, cause: impl ToString) -> FormatError {
        FormatError::AtLine { line: self.number, cause: cause.to_string(), is_about_rule: true }
    }

    pub(crate) fn error(&self, cause: impl ToString) -> FormatError {
        FormatError::AtLine { line: self.number, cause: cause.to_string(), is_about_rule: false }
    }
}

/// Decodes bytes as UTF-8, or as Windows-1252 if they are not valid UTF-8, and replaces control characters.
pub(super) fn printable_text(bytes: &[u8]) -> String {
    match std::str::from_utf8(bytes) {
        Ok(text) => text::printable(text),
        Err(_) => text::printable(&encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0),
    }
}

pub(crate) struct Lines<'a> {
    source: BufReader<Stream<'a>>,
    progress: &'a Progress,
    number: u64,
    unread: VecDeque<Line>,
    /// The number of carriage returns that have just been read and that no line feed has followed yet.
    lone_returns: u64,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(source: Stream<'a>, progress: &'a Progress) -> Self {
        Self {
            source: BufReader::with_capacity(1 << 16, source),
            progress,
            number: 1,
            unread: VecDeque::new(),
            lone_returns: 0,
        }
    }

    pub(crate) fn of(lines: Vec<Line>, progress: &'a Progress) -> Self {
        Self { unread: lines.into(), ..Self::new(Box::new(std::io::empty()), progress) }
    }

    /// Puts lines back, so that they are the next to be read.
    pub(crate) fn put_back(&mut self, lines: Vec<Line>) {
        for line in lines.into_iter().rev() {
            self.unread.push_front(line);
        }
    }

    /// Returns the lines that have been put back and not yet read again.
    pub(crate) fn ahead(&self) -> impl Iterator<Item = &Line> {
        self.unread.iter()
    }

    /// Returns the next non-empty line, or a piece of it if it is very long. Skipped lines still count in the
    /// numbering.
    pub(crate) fn next_piece(&mut self) -> Result<Option<Line>, FormatError> {
        if let Some(line) = self.unread.pop_front() {
            return Ok(Some(line));
        }
        let mut line = Line::default();
        loop {
            if self.progress.is_cancelled() {
                return Err(FormatError::Cancelled);
            }
            let buffer = self.source.fill_buf()?;
            if buffer.is_empty() {
                return Ok((!line.bytes.is_empty()).then_some(line));
            }
            let is_end = |byte: &u8| matches!(byte, b'\r' | b'\n');
            let mut start = 0;
            if line.bytes.is_empty() {
                // Carriage returns end lines of their own only if no line feed follows them.
                for &byte in buffer.iter().take_while(|byte| is_end(byte)) {
                    self.number += u64::from(byte == b'\n');
                    self.lone_returns = if byte == b'\r' { self.lone_returns + 1 } else { 0 };
                    start += 1;
                }
                if start < buffer.len() {
                    self.number += std::mem::take(&mut self.lone_returns);
                }
                line.number = self.number;
            }
            let end = buffer[start..].iter().position(is_end).map_or(buffer.len(), |length| start + length);
            line.bytes.extend_from_slice(&buffer[start..end]);
            let ended = end < buffer.len();
            self.source.consume(end);
            line.is_continued = !ended && line.bytes.len() > limits::TEXT_BYTES;
            if ended || line.is_continued {
                return Ok(Some(line));
            }
        }
    }

    /// Returns the next non-empty line, or an error if it is too long to read whole.
    pub(crate) fn next_line(&mut self) -> Result<Option<Line>, FormatError> {
        match self.next_piece()? {
            Some(line) if line.is_continued => {
                Err(line.error(format!("the line is longer than {}", text::bytes(limits::TEXT_BYTES as u64))))
            }
            other => Ok(other),
        }
    }
}
