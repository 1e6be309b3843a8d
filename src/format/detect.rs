//! Tells a file's format from its first lines, and sets any title above the pattern aside.

use super::error::FormatError;
use super::lines::{Line, decoded};
use super::reader::{Reader, number_pair};
use super::runs::is_run_length;
use super::{apgcode, hashsoup, life, limits, macrocell, mcell, plaintext, rle};
use crate::{Pattern, text};

type ReadCells = fn(&mut Reader) -> Result<Pattern, FormatError>;

/// How many lines that are not comments are looked at.
const SAMPLE_LINES: usize = 200;

fn is_comment(line: &Line) -> bool {
    matches!(line.content(), [b'#' | b'!', ..])
}

pub(super) fn format(reader: &mut Reader) -> Result<ReadCells, FormatError> {
    let mut sample = Vec::new();
    let (mut bytes, mut others) = (0, 0);
    while others < SAMPLE_LINES
        && bytes <= 3 * limits::TEXT_BYTES
        && let Some(line) = reader.lines.next_piece()?
    {
        bytes += line.raw().len() + 16;
        if !line.content().is_empty() {
            others += usize::from(!is_comment(&line));
            sample.push(line);
        }
    }
    // A rule file's prose may quote a pattern, and its table may look like one.
    let rule_start = sample.iter().position(|line| line.content().starts_with(b"@RULE ")).unwrap_or(sample.len());
    let Some((start, read)) = recognise(&sample[..rule_start]) else {
        return Err(refusal(&sample, bytes));
    };
    let mut kept = Vec::new();
    for (index, line) in sample.into_iter().enumerate() {
        // Only RLE has a use for comments that come before its first sure sign.
        if index >= start || read.keeps_preamble && line.content().starts_with(b"#") {
            kept.push(line);
        } else if is_comment(&line) {
            reader.note(&line)?;
        } else {
            reader.prose(&line)?;
        }
    }
    reader.lines.give_back(kept);
    Ok(read.cells)
}

struct Found {
    cells: ReadCells,
    keeps_preamble: bool,
}

/// The format, and the line at which it begins.
fn recognise(sample: &[Line]) -> Option<(usize, Found)> {
    let first = |test: &dyn Fn(&[u8]) -> bool| sample.iter().position(|line| test(line.content()));
    let found = |start: usize, cells: ReadCells, keeps_preamble| Some((start, Found { cells, keeps_preamble }));
    let closed = first(&|content| is_run_length(content) && content.contains(&b'!'));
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
    if let Some(start) = header.filter(|&header| closed.is_none_or(|closed| header < closed)) {
        return found(start, rle::read, true);
    }
    if let Some(start) = tagged("#Life 1.0").filter(|_| closed.is_none()) {
        return found(start, life::read, false);
    }
    if let Some(start) = first(&|content| hashsoup::body(content).is_some()).filter(|_| sample.len() == 1) {
        return found(start, hashsoup::read, false);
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
    let row = first(&plaintext::is_row).filter(|_| closed.is_none());
    let runs = first(&|content| is_run_length(content) && (closed.is_some() || content.contains(&b'$')));
    if let Some(start) = runs.filter(|&runs| row.is_none_or(|row| runs < row)) {
        // Lines just above may be damaged cells; the reader will say so.
        let is_wordless = |line: &&Line| {
            !is_comment(line)
                && !line.content().contains(&b' ')
                && line.content().iter().any(u8::is_ascii_digit)
                && line.content().iter().filter(|byte| b"0123456789bo$".contains(byte)).count() * 2
                    > line.content().len()
        };
        return found(start - sample[..start].iter().rev().take_while(is_wordless).count(), rle::read, true);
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
    let start = first(&|content| number_pair(content).is_some())
        .filter(|_| pairs * 2 > sample.iter().filter(|line| !is_comment(line)).count())?;
    found(start, life::read, true)
}

fn refusal(sample: &[Line], bytes: usize) -> FormatError {
    let Some(line) = sample.iter().find(|line| !is_comment(line)) else {
        return FormatError::Unsupported(match sample {
            _ if bytes > limits::TEXT_BYTES => {
                format!("the comments are longer than {}", text::bytes(limits::TEXT_BYTES as u64))
            }
            [] => "the file is empty".into(),
            _ => "the file has comments but no cells".into(),
        });
    };
    let start = decoded(line.content());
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
