//! Run-length encoding, with Golly's multi-state letters and `#CXRLE` line.

use super::cells::{self, CellSink};
use super::document::Document;
use super::error::FormatError;
use super::limits;
use super::lines::{Line, printable_text};
use super::output::Output;
use super::reader::{Reader, big_number, number_pair};
use super::runs::{Runs, is_run_length};
use crate::topology::Topology;
use crate::{Pattern, Point, Rect, Rule};
use std::io::{BufWriter, Write};

/// The line `x = 3, y = 3, rule = B3/S23`.
#[derive(Default)]
pub(super) struct Header {
    /// The width and the height. Each is zero if the line gives no usable value.
    size: (i64, i64),
    rule: String,
    /// Cells that follow on the same line.
    body: String,
}

impl Header {
    pub(super) fn parse(content: &[u8]) -> Option<Self> {
        let text = printable_text(&content[..content.len().min(1 << 16)]).replace('\u{a0}', " ");
        let mut rest = text.as_str();
        let mut header = Self::default();
        // Returns the offset of the value, if `rest` begins with `key =`.
        let value_of = |rest: &'_ str, key: &str| -> Option<usize> {
            let field = rest.trim_start_matches([' ', ',', ';']);
            let value = field.split_at_checked(key.len()).filter(|(name, _)| name.eq_ignore_ascii_case(key))?.1;
            Some(rest.len() - value.trim_start().strip_prefix('=')?.trim_start().len())
        };
        for (key, side) in [("x", &mut header.size.0), ("y", &mut header.size.1)] {
            if let Some(start) = value_of(rest, key) {
                let digits = rest[start..].split(|c: char| !c.is_ascii_digit() && c != '-').next().unwrap_or("");
                *side = digits.parse().unwrap_or(0);
                rest = &rest[start + digits.len()..];
            }
        }
        let Some(start) = value_of(rest, "rule") else {
            let has_body = is_run_length(rest.as_bytes());
            header.body = if has_body { rest.into() } else { String::new() };
            return (rest.len() < text.len()).then_some(header);
        };
        // A chat program may have joined the lines.
        let rule = rest[start..].trim_end_matches([',', ';', ' ']);
        let joined = rule.split_once(' ').filter(|(_, body)| body.contains(['$', '!']));
        let (rule, body) = joined.unwrap_or((rule, ""));
        header.rule = rule.trim_matches('"').into();
        header.body = body.into();
        Some(header)
    }
}

pub(super) fn read(reader: &mut Reader) -> Result<Pattern, FormatError> {
    let mut position = None;
    let mut header = Header::default();
    let mut runs = Runs::default();
    let mut sink = None;
    let mut last = Line::default();
    let mut is_closed = false;
    while !is_closed && let Some(line) = reader.lines.next_piece()? {
        let mut body = line.content();
        if sink.is_some() && body.starts_with(b"@RULE ") {
            reader.lines.put_back(vec![line]);
            break;
        }
        if !last.is_continued && body.starts_with(b"#") {
            read_directive(reader, &line, &mut position)?;
            continue;
        }
        if sink.is_none()
            && let Some(found) = Header::parse(body)
        {
            reader.set_rule(&line, &found.rule)?;
            header = found;
            body = header.body.as_bytes();
        }
        if !body.is_empty() {
            let sink = sink.get_or_insert_with(|| sink_for(reader, body));
            if let Some(after) = runs.feed(body, sink).map_err(|cause| line.error(cause))? {
                is_closed = true;
                if !after.is_empty() && !after.starts_with(b"[/") && !line.is_continued {
                    reader.comment(&line, after)?;
                }
            }
        }
        last = line;
    }
    let mut sink = sink.unwrap_or_else(|| reader.sink());
    runs.end(&mut sink).map_err(|cause| last.error(cause))?;
    if !is_closed && runs.y + 1 < header.size.1 {
        let warning = format!(
            "the file may be cut short: it has no closing \"!\" and ends in row {} of {}",
            runs.y + 1,
            header.size.1
        );
        reader.document.warnings.push(warning);
    }
    let pattern = sink.finish();
    reader.document.positioned = position.is_some();
    let rule = reader.expected_rule();
    // As in LifeViewer, a pattern under a Margolus rule begins at the corner of a block.
    let corner =
        position.unwrap_or_else(|| rule.block_corner(placement(header.size, pattern.bounds(), rule.topology())));
    if let (width @ 1..=limits::EXTENT, height @ 1..=limits::EXTENT) = header.size {
        reader.document.frame = Some(Rect::sized(corner.clone(), width, height));
    }
    Ok(pattern.translated(reader.corner.insert(corner)))
}

/// Makes the sink for the cells. Unless the rule is certain, the letters decide whether it takes more than two states.
fn sink_for(reader: &Reader, first: &[u8]) -> CellSink {
    let uses_any = |wanted: &[u8]| {
        let lines = [first].into_iter().chain(reader.lines.ahead().map(Line::content));
        let letters = lines.filter(|line| !line.starts_with(b"#")).flatten();
        letters.take_while(|&&byte| byte != b'!').any(|byte| wanted.contains(byte))
    };
    // `B` and `O` are left out, because some programs write two states in capitals.
    let has_states = || uses_any(b".ACDEFGHIJKLMNPQRSTUVWX");
    if !reader.has_rule() && has_states() {
        reader.sink().with_any_state()
    } else if reader.expected_rule().states() == 2 && reader.sink().states() > 2 && !has_states() && uses_any(b"boO") {
        reader.strict_sink()
    } else {
        reader.sink()
    }
}

/// Reads a `#` line, which may give the position, the rule or the generation, or be a comment.
fn read_directive(reader: &mut Reader, line: &Line, position: &mut Option<Point>) -> Result<(), FormatError> {
    match line.content() {
        [b'#', b'P' | b'R', rest @ ..] if let Some((x, y)) = number_pair(rest) => {
            position.get_or_insert(Point::new(x, y));
        }
        [b'#', b'r', b' ', rule @ ..] => reader.set_rule(line, &printable_text(rule))?,
        content if let Some(fields) = content.strip_prefix(b"#CXRLE") => {
            for field in printable_text(fields).replace(" = ", "=").replace(", ", ",").split_whitespace() {
                if let Some(place) = field.strip_prefix("Pos=") {
                    let (x, y) =
                        place.split_once(',').ok_or_else(|| line.error("Pos needs two numbers, as in Pos=-5,3"))?;
                    *position = Some(Point::new(big_number(line, x)?, big_number(line, y)?));
                } else if let Some(generation) = field.strip_prefix("Gen=") {
                    reader.document.generation = big_number(line, generation)?;
                }
            }
        }
        _ => reader.note(line)?,
    }
    Ok(())
}

/// Returns the corner at which Golly puts a pattern that has no position. If the header understates the size, so that
/// cells would fall off the grid, the real size is used instead.
pub(super) fn placement(size: (i64, i64), cells: Option<Rect>, grid: Topology) -> Point {
    let centred = |(width, height): (i64, i64)| {
        let fits = |length: i64, side: u32| length > 0 && (side == 0 || length <= side.into());
        if fits(width, grid.width) && fits(height, grid.height) && !grid.is_plane() {
            Point::new(-(width / 2), -(height / 2))
        } else {
            grid.corner()
        }
    };
    let corner = centred(size);
    match cells.map(|cells| (cells.translated(&corner), cells.end)) {
        Some((placed, end)) if grid.clip(&placed).as_ref() != Some(&placed) => {
            centred(end.relative_to(&Point::default()).unwrap_or(size))
        }
        _ => corner,
    }
}

pub(super) fn write(document: &Document, out: &mut Output) -> Result<(), FormatError> {
    let bounds = document.pattern.bounds();
    let corner = bounds.as_ref().map(|bounds| bounds.min.clone()).unwrap_or_default();
    let (width, height) = bounds.map(|bounds| (bounds.width(), bounds.height())).unwrap_or_default();
    out.line(format_args!("#CXRLE Pos={},{} Gen={}", corner.x, corner.y, document.generation))?;
    out.notes(&document.notes, ["#N ", "#O ", "#C "])?;
    out.line(format_args!("x = {width}, y = {height}, rule = {}", document.rule))?;
    write_cells(&document.pattern, &corner, &document.rule, out)
}

/// Returns RLE as Golly copies it: with no comments, and with the size and the empty borders of `frame`.
pub(crate) fn framed_text(pattern: &Pattern, frame: &Rect, rule: &Rule) -> Result<String, FormatError> {
    cells::check_listable(pattern)?;
    let mut bytes = Vec::new();
    let mut out = Output(BufWriter::new(&mut bytes));
    out.line(format_args!("x = {}, y = {}, rule = {rule}", frame.width(), frame.height()))?;
    write_cells(pattern, &frame.min, rule, &mut out)?;
    out.0.flush()?;
    drop(out);
    Ok(String::from_utf8_lossy(&bytes).into())
}

fn write_cells(pattern: &Pattern, corner: &Point, rule: &Rule, out: &mut Output) -> Result<(), FormatError> {
    let two_states = rule.states() == 2;
    let mut body = RunWriter { out, line: Vec::new() };
    let (mut at_x, mut at_y) = (0, 0);
    cells::for_each_run(pattern, corner, |x, y, length, state| {
        if y > at_y {
            body.run(y - at_y, b"$")?;
            at_x = 0;
        }
        if x > at_x {
            body.run(x - at_x, if two_states { b"b" } else { b"." })?;
        }
        (at_x, at_y) = (x + length, y);
        // States 1 to 24 are `A` to `X`. Each further 24 states add a prefix, starting with `p`.
        let letters = [b'o' + (state - 1) / 24, b'A' + (state - 1) % 24];
        body.run(length, if two_states { b"o" } else { &letters[usize::from(state <= 24)..] })
    })?;
    body.run(1, b"!")?;
    body.end_line()?;
    if let Some(table) = rule.file_text() {
        out.line(format_args!("\n{}", table.trim_end()))?;
    }
    Ok(())
}

/// Writes runs, and wraps the lines.
struct RunWriter<'a, 'b> {
    out: &'a mut Output<'b>,
    line: Vec<u8>,
}

impl RunWriter<'_, '_> {
    const WIDTH: usize = 70;

    #[inline]
    fn run(&mut self, count: i64, tag: &[u8]) -> Result<(), FormatError> {
        let digits = if count == 1 { 0 } else { count.ilog10() + 1 };
        if self.line.len() + digits as usize + tag.len() > Self::WIDTH {
            self.end_line()?;
        }
        match digits {
            0 => {}
            1 => self.line.push(b'0' + count as u8),
            _ => self.line.extend(count.to_string().bytes()),
        }
        for &letter in tag {
            self.line.push(letter);
        }
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), FormatError> {
        self.line.push(b'\n');
        self.out.bytes(&self.line)?;
        self.line.clear();
        Ok(())
    }
}
