//! Detects a file's format from its first lines. Any title above the pattern is kept as a comment.

use super::error::FormatError;
use super::lines::{Line, printable_text};
use super::reader::{Reader, number_pair};
use super::runs::is_run_length;
use super::{apgcode, hashsoup, life, limits, macrocell, mcell, plaintext, rle};
use crate::{Pattern, text};

type ReadCells = fn(&mut Reader) -> Result<Pattern, FormatError>;

/// Detection looks at up to this many lines, not counting comments.
const SAMPLE_LINES: usize = 200;

fn is_comment(line: &Line) -> bool {
    matches!(line.content(), [b'#' | b'!', ..])
}

/// Returns the function that reads the cells, and leaves `reader` at the first line that this function needs.
pub(super) fn format(reader: &mut Reader) -> Result<ReadCells, FormatError> {
    let mut sample = Vec::new();
    let mut bytes = 0;
    let mut other_lines = 0;
    while other_lines < SAMPLE_LINES
        && bytes <= 3 * limits::TEXT_BYTES
        && let Some(line) = reader.lines.next_piece()?
    {
        bytes += line.raw().len() + 16;
        if !line.content().is_empty() {
            other_lines += usize::from(!is_comment(&line));
            sample.push(line);
        }
    }
    // A rule file's prose may quote a pattern, and its table may look like one.
    let rule_start = sample.iter().position(|line| line.content().starts_with(b"@RULE ")).unwrap_or(sample.len());
    let Some((start, read)) = recognise(&sample[..rule_start]) else {
        return Err(unrecognised(&sample, bytes));
    };
    let mut kept = Vec::new();
    for (index, line) in sample.into_iter().enumerate() {
        // A `#` line above the pattern can give its position or its rule, so some readers need to see those lines.
        if index >= start || read.keeps_preamble && line.content().starts_with(b"#") {
            kept.push(line);
        } else if is_comment(&line) {
            reader.note(&line)?;
        } else {
            reader.prose(&line)?;
        }
    }
    reader.lines.put_back(kept);
    Ok(read.cells)
}

struct Detected {
    cells: ReadCells,
    /// Whether the reader is also given the `#` lines above the start of the pattern.
    keeps_preamble: bool,
}

/// Returns the index of the line at which the pattern begins, and its format. The most certain signs are tried first.
fn recognise(sample: &[Line]) -> Option<(usize, Detected)> {
    let first = |test: &dyn Fn(&[u8]) -> bool| sample.iter().position(|line| test(line.content()));
    let found = |start: usize, cells: ReadCells, keeps_preamble| Some((start, Detected { cells, keeps_preamble }));
    let closing_line = first(&|content| is_run_length(content) && content.contains(&b'!'));
    let header = first(&|content| rle::Header::parse(content).is_some());
    let tagged = |tag: &'static str| {
        first(&|content| content.starts_with(tag.as_bytes())).filter(|&at| header.is_none_or(|header| at < header))
    };

    if let Some(start) = tagged("[M2]") {
        return found(start, macrocell::read, false);
    }
    if let Some(start) = tagged("#MCell") {
        return found(start, mcell::read, false);
    }
    if let Some(start) = header.filter(|&header| closing_line.is_none_or(|closing_line| header < closing_line)) {
        return found(start, rle::read, true);
    }
    if closing_line.is_none()
        && let Some(start) = tagged("#Life 1.0")
    {
        return found(start, life::read, false);
    }
    if sample.len() == 1
        && let Some(start) = first(&|content| hashsoup::body(content).is_some())
    {
        return found(start, hashsoup::read, false);
    }
    if sample.len() == 1
        && let Some(start) =
            first(&|content| content.starts_with(b"http") && apgcode::in_name_or_link(content).is_some())
    {
        return found(start, apgcode::read, false);
    }
    let mut cells = sample.iter().filter(|line| !is_comment(line)).map(Line::content);
    let has_count = |content: &[u8]| plaintext::is_counted_row(content) && content.iter().any(u8::is_ascii_digit);
    let has_dblife_sign =
        first(&|content| content.starts_with(b"!") || content.contains(&b'.') || content.ends_with(b"@!"));
    if first(&has_count).and(has_dblife_sign).is_some()
        && cells.all(|content| plaintext::is_counted_row(content) || plaintext::is_cursor_move(content))
    {
        return found(0, plaintext::read_counted, false);
    }
    let row = if closing_line.is_none() { first(&plaintext::is_row) } else { None };
    let runs = first(&|content| is_run_length(content) && (closing_line.is_some() || content.contains(&b'$')));
    if let Some(start) = runs.filter(|&runs| row.is_none_or(|row| runs < row)) {
        // The lines just above may be damaged cells. They are included, so that the reader reports the damage.
        let resembles_runs = |line: &&Line| {
            !is_comment(line)
                && !line.content().contains(&b' ')
                && line.content().iter().any(u8::is_ascii_digit)
                && line.content().iter().filter(|byte| b"0123456789bo$".contains(byte)).count() * 2
                    > line.content().len()
        };
        return found(start - sample[..start].iter().rev().take_while(resembles_runs).count(), rle::read, true);
    }
    if let Some(start) = first(&|content| apgcode::body(content).is_some()) {
        return found(start, apgcode::read, false);
    }
    if let Some(row) = row {
        if first(&|content| content.starts_with(b"#P ")).is_some_and(|position| position < row) {
            return found(row, life::read, true);
        }
        let has_dots = first(&|content| plaintext::is_row(content) && content.contains(&b'.')).is_some();
        let damaged =
            sample[..row].iter().rev().take_while(|line| !is_comment(line) && plaintext::resembles_row(line.content()));
        return found(
            row - damaged.count(),
            if has_dots { plaintext::read_dotted } else { plaintext::read_spaced },
            false,
        );
    }
    let pairs = sample.iter().filter(|line| number_pair(line.content()).is_some()).count();
    let other_lines = sample.iter().filter(|line| !is_comment(line)).count();
    if pairs * 2 <= other_lines {
        return None;
    }
    found(first(&|content| number_pair(content).is_some())?, life::read, true)
}

/// Explains why no format was recognised.
fn unrecognised(sample: &[Line], bytes: usize) -> FormatError {
    let Some(line) = sample.iter().find(|line| !is_comment(line)) else {
        return FormatError::Unsupported(match sample {
            _ if bytes > limits::TEXT_BYTES => {
                format!("the comments are longer than {}", text::bytes(limits::TEXT_BYTES as u64))
            }
            [] => "the file is empty".into(),
            _ => "the file has comments but no cells".into(),
        });
    };
    let start = printable_text(line.content());
    line.error(match start.to_lowercase() {
        lower if lower.starts_with("@rule") => {
            "this is a rule table, not a pattern; put it beside a pattern that names it".into()
        }
        lower if lower.starts_with("<!doctype") || lower.starts_with("<html") => {
            "this is a web page, not a pattern; save the raw file".into()
        }
        _ => format!(
            "{} does not begin a pattern in RLE, plaintext, Life 1.05 or 1.06, macrocell, MCell or apgcode form",
            text::quoted(&start)
        ),
    })
}
