//! The run-length encoded cells of RLE and MCell files.

use super::cells::{CellError, CellSink};
use super::{limits, lines::printable_text};
use crate::text;

/// Why run-length encoded cells could not be decoded.
#[derive(Debug, thiserror::Error)]
pub(super) enum RunError {
    #[error("a run count is larger than the limit of {}", text::grouped(limits::EXTENT))]
    CountTooLarge,
    #[error("the pattern is wider or higher than the limit of {} cells", text::grouped(limits::EXTENT))]
    PatternTooLarge,
    #[error("unexpected text among the cells: {}", text::quoted(.0))]
    UnexpectedText(Box<str>),
    #[error("unexpected \"{0}\" among the cells")]
    UnexpectedLetter(char),
    #[error("the file ends in the middle of a run; it may be cut short")]
    UnfinishedRun,
    #[error(transparent)]
    Cell(#[from] CellError),
}

/// Decodes cells piece by piece; a piece may end anywhere, even inside a count.
#[derive(Default)]
pub(super) struct Runs {
    x: i64,
    pub y: i64,
    count: Option<i64>,
    /// A lower-case letter that may be the first half of a state.
    prefix: Option<u8>,
    /// In MCell the first letter of a two-letter state starts at `a`, and in RLE it starts at `p`.
    is_mcell: bool,
    /// Whether a multi-state letter or `.` has occurred. Until then, a two-state rule reads `B` and `O` as `b` and `o`.
    has_state_letters: bool,
    /// Whether `B` or `O` has been read as `b` or `o`.
    has_capitals: bool,
}

impl Runs {
    pub(super) fn mcell() -> Self {
        Self { is_mcell: true, has_state_letters: true, ..Self::default() }
    }

    pub(super) fn in_row(y: i64) -> Self {
        Self { y, ..Self::default() }
    }

    /// Decodes the next piece. If the piece contains the closing `!`, returns the bytes after it.
    pub(super) fn feed<'a>(&mut self, piece: &'a [u8], sink: &mut CellSink) -> Result<Option<&'a [u8]>, RunError> {
        for (position, &byte) in piece.iter().enumerate() {
            if let Some(prefix) = self.prefix
                && !byte.is_ascii_whitespace()
            {
                self.prefix = None;
                if let b'A'..=b'X' = byte {
                    let first_prefix = if self.is_mcell { b'a' } else { b'p' };
                    let skipped_states = 24 * (u16::from(prefix - first_prefix) + 1);
                    self.run(skipped_states + u16::from(byte - b'@'), sink)?;
                    continue;
                }
                self.lone_letter(prefix, sink)?;
            }
            match byte {
                b'0'..=b'9' => {
                    let count = self.count.unwrap_or(0) as u64 * 10 + u64::from(byte - b'0');
                    if count > limits::EXTENT as u64 {
                        return Err(RunError::CountTooLarge);
                    }
                    self.count = Some(count as i64);
                }
                b'a'..=b'j' if self.is_mcell => self.prefix = Some(byte),
                b'b' | b'o' => self.run((byte == b'o').into(), sink)?,
                b'$' => (self.x, self.y) = (0, advance(self.y, self.count.take())?),
                b'!' => {
                    // Some programs write a count for the trailing blank rows just before the `!`.
                    self.count = None;
                    return Ok(Some(&piece[position + 1..]));
                }
                b'B' | b'O' if sink.states() == 2 && !self.has_state_letters => {
                    self.has_capitals = true;
                    self.run((byte == b'O').into(), sink)?;
                }
                b'.' | b'A'..=b'X' => {
                    self.has_state_letters = true;
                    // If `B` or `O` came earlier, it was a state after all. State 2 makes the two-state sink say so.
                    self.run(if self.has_capitals { 2 } else { byte.saturating_sub(b'@').into() }, sink)?;
                }
                b'p'..=b'y' if !self.is_mcell => self.prefix = Some(byte),
                b'z' | b'*' => self.run(1, sink)?,
                // 0xc2 and 0xa0 are the two bytes of a no-break space.
                b' ' | b'\t' | 0xc2 | 0xa0 => {}
                _ => {
                    let rest = printable_text(&piece[position..piece.len().min(position + 12)]);
                    return Err(RunError::UnexpectedText(rest.into()));
                }
            }
        }
        Ok(None)
    }

    /// Checks that input which ends without `!` does not end in the middle of a run.
    pub(super) fn end(&mut self, sink: &mut CellSink) -> Result<(), RunError> {
        if let Some(letter) = self.prefix.take() {
            self.lone_letter(letter, sink)?;
        }
        if self.count.is_some() { Err(RunError::UnfinishedRun) } else { Ok(()) }
    }

    /// Some collections mark chosen live cells with `x` or `y`.
    fn lone_letter(&mut self, letter: u8, sink: &mut CellSink) -> Result<(), RunError> {
        match letter {
            b'x' | b'y' => self.run(1, sink),
            _ => Err(RunError::UnexpectedLetter(letter.into())),
        }
    }

    #[inline]
    fn run(&mut self, state: u16, sink: &mut CellSink) -> Result<(), RunError> {
        let end = advance(self.x, self.count.take())?;
        if state != 0 {
            sink.add_run(self.x, self.y, end - self.x, state)?;
        }
        self.x = end;
        Ok(())
    }
}

#[inline]
fn advance(from: i64, count: Option<i64>) -> Result<i64, RunError> {
    // Like Golly, take a count of zero for one.
    let to = from + count.unwrap_or(1).max(1);
    if to > limits::EXTENT {
        return Err(RunError::PatternTooLarge);
    }
    Ok(to)
}

/// Whether the text, up to any `!`, could be run-length encoded cells.
pub(super) fn is_run_length(content: &[u8]) -> bool {
    let cells = content.split(|&byte| byte == b'!').next().unwrap_or_default();
    cells.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'b' | b'o' | b'$' | b'.' | b'A'..=b'X' | b'p'..=b'z' | b' '))
        && (cells.contains(&b'$')
            || cells.iter().all(|byte| b"0123456789bo ".contains(byte))
                && cells.iter().any(|byte| b"bo".contains(byte)))
}
