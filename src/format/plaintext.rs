//! The plaintext format, which draws the cells as rows of dots and letters, and starts comments with `!`.

use super::cells::{self, CellSink};
use super::document::Document;
use super::error::FormatError;
use super::lines::{Line, printable_text};
use super::output::Output;
use super::reader::Reader;
use super::runs::Runs;
use crate::{Pattern, text};

const LIVE: &[u8] = b"O*oXx";

fn is_picture_byte(byte: &u8) -> bool {
    LIVE.contains(byte) || b". \t".contains(byte)
}

pub(super) fn is_row(content: &[u8]) -> bool {
    !content.is_empty() && content.iter().all(is_picture_byte)
}

/// Whether a line is more like a row, perhaps a damaged one, than like prose.
pub(super) fn resembles_row(content: &[u8]) -> bool {
    content.iter().filter(|byte| **byte != b' ' && is_picture_byte(byte)).count() * 2 >= content.len().max(1)
}

/// Adds one row of cells. Spaces are dead cells if `spaces_are_dead` is set, and are skipped otherwise.
pub(super) fn add_row(
    sink: &mut CellSink,
    line: &Line,
    (left, y): (i64, i64),
    spaces_are_dead: bool,
) -> Result<(), FormatError> {
    if let Some(wrong) = line.content().iter().position(|byte| !is_picture_byte(byte)) {
        let rest = printable_text(&line.content()[wrong..]);
        return Err(line.error(format!("unexpected text among the cells: {}", text::quoted(&rest))));
    }
    let indent = line.raw().iter().take_while(|byte| byte.is_ascii_whitespace()).count();
    let left = if spaces_are_dead { left + indent as i64 } else { left };
    let cells = line.content().iter().filter(|byte| spaces_are_dead || !byte.is_ascii_whitespace());
    for (x, _) in (left..).zip(cells).filter(|(_, byte)| LIVE.contains(byte)) {
        sink.add_run(x, y, 1, 1).map_err(|cause| line.error(cause))?;
    }
    Ok(())
}

/// Whether a line is a row in David Bell's dblife format, in which a count may come before a cell.
pub(super) fn is_counted_row(content: &[u8]) -> bool {
    content.iter().all(|byte| byte.is_ascii_digit() || b".O*o".contains(byte))
        && content.last().is_some_and(is_picture_byte)
}

/// Whether a line is one of dblife's commands that move the cursor, such as `2k3h@!`.
pub(super) fn is_cursor_move(content: &[u8]) -> bool {
    content
        .strip_suffix(b"@!")
        .is_some_and(|moves| moves.iter().all(|byte| byte.is_ascii_digit() || b"hjkl".contains(byte)))
}

pub(super) fn read_counted(reader: &mut Reader) -> Result<Pattern, FormatError> {
    let mut sink = reader.sink();
    let mut first_row = None;
    while let Some(line) = reader.lines.next_line()? {
        let content = line.content();
        if is_counted_row(content) {
            let y = (line.number - *first_row.get_or_insert(line.number)) as i64;
            let letters: Vec<u8> = content.iter().map(|&byte| if LIVE.contains(&byte) { b'o' } else { byte }).collect();
            Runs::in_row(y).feed(&letters, &mut sink).map_err(|cause| line.error(cause))?;
        } else if content.starts_with(b"!") || content.starts_with(b"#") {
            reader.note(&line)?;
            first_row = first_row.map(|first| first + 1);
        } else if !content.is_empty() && !is_cursor_move(content) {
            return Err(
                line.error(format!("unexpected text among the cells: {}", text::quoted(&printable_text(content))))
            );
        }
    }
    Ok(sink.finish())
}

pub(super) fn read_dotted(reader: &mut Reader) -> Result<Pattern, FormatError> {
    read(reader, false)
}

pub(super) fn read_spaced(reader: &mut Reader) -> Result<Pattern, FormatError> {
    read(reader, true)
}

fn read(reader: &mut Reader, spaces_are_dead: bool) -> Result<Pattern, FormatError> {
    let mut sink = reader.sink();
    // The line number that row zero would have if there were no comments in between.
    let mut first_row = None;
    let mut prose_after_rows: Option<Line> = None;
    while let Some(line) = reader.lines.next_line()? {
        match line.content() {
            [] => {}
            [b'!' | b'#', ..] => {
                reader.note(&line)?;
                first_row = first_row.map(|first| first + 1);
            }
            content if is_row(content) || resembles_row(content) => {
                if let Some(prose) = prose_after_rows {
                    return Err(prose.error("there is text between the rows of the picture"));
                }
                let y = line.number - *first_row.get_or_insert(line.number);
                add_row(&mut sink, &line, (0, y as i64), spaces_are_dead)?;
            }
            _ => {
                reader.prose(&line)?;
                if first_row.is_some() {
                    prose_after_rows.get_or_insert(line);
                }
            }
        }
    }
    Ok(sink.finish())
}

pub(super) fn write(document: &Document, out: &mut Output) -> Result<(), FormatError> {
    out.notes(&document.notes, ["!Name: ", "!Author: ", "! "])?;
    let corner = document.pattern.bounds().map(|bounds| bounds.min).unwrap_or_default();
    let mut row = Vec::new();
    let mut at_y = 0;
    let mut end_row = |row: &mut Vec<u8>| {
        row.extend(if row.is_empty() { &b".\n"[..] } else { b"\n" });
        out.bytes(&std::mem::take(row))
    };
    cells::for_each_run(&document.pattern, &corner, |x, y, length, _| {
        for _ in std::mem::replace(&mut at_y, y)..y {
            end_row(&mut row)?;
        }
        row.resize(x as usize, b'.');
        row.resize((x + length) as usize, b'O');
        Ok::<_, FormatError>(())
    })?;
    end_row(&mut row)
}
