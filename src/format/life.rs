//! Life 1.05, which places blocks of dots and stars at given positions, and Life 1.06, which lists coordinates.

use super::document::Document;
use super::error::FormatError;
use super::lines::printable_text;
use super::output::Output;
use super::reader::{Reader, number_pair};
use super::{cells, plaintext};
use crate::{Pattern, Point, text};

pub(super) fn read(reader: &mut Reader) -> Result<Pattern, FormatError> {
    let mut sink = reader.sink();
    let (mut left, mut y) = (0, 0);
    // A blank line inside a picture is an empty row.
    let mut previous_row = None;
    let mut prose = None;
    while let Some(line) = reader.lines.next_line()? {
        let content = line.content();
        match content {
            [] => continue,
            b"#P" => {
                (left, y) = (0, 0);
                previous_row = None;
            }
            [b'#', b'P', b' ' | b'\t', rest @ ..] => {
                (left, y) = number_pair(rest).ok_or_else(|| line.error("#P needs two whole numbers"))?;
                previous_row = None;
            }
            [b'#', b'R', b' ' | b'\t', rule @ ..] => reader.set_rule(&line, &printable_text(rule))?,
            _ if content.starts_with(b"#Life 1.0") => {}
            [b'#', ..] => {
                reader.note(&line)?;
                previous_row = previous_row.map(|number| number + 1);
            }
            _ if let Some((x, y)) = number_pair(content) => {
                sink.add_run(x, y, 1, 1).map_err(|cause| line.error(cause))?
            }
            [b'0'..=b'9' | b'-' | b'+', ..] => {
                return Err(line.error(format!(
                    "expected two whole numbers up to 2^60, not {}",
                    text::quoted(&printable_text(content))
                )));
            }
            _ if plaintext::resembles_row(content) => {
                y += previous_row.replace(line.number).map_or(0, |previous| line.number - previous) as i64;
                plaintext::add_row(&mut sink, &line, (left, y), false)?;
            }
            _ => {
                reader.prose(&line)?;
                prose = prose.or(Some(line));
                continue;
            }
        }
        if !content.starts_with(b"#")
            && let Some(prose) = &prose
        {
            return Err(prose.error(format!(
                "unexpected text among the cells: {}",
                text::quoted(&printable_text(prose.content()))
            )));
        }
    }
    reader.document.positioned = true;
    Ok(sink.finish())
}

pub(super) fn write(document: &Document, out: &mut Output) -> Result<(), FormatError> {
    out.line(format_args!("#Life 1.06"))?;
    out.notes(&document.notes, ["#N ", "#O ", "#D "])?;
    cells::for_each_run(&document.pattern, &Point::default(), |left, y, length, _| {
        (left..left + length).try_for_each(|x| out.line(format_args!("{x} {y}")))
    })
}
