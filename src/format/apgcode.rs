//! Catagolue's names for objects, such as `xq4_153`: strips of five rows, a character a column.

use super::error::FormatError;
use super::lines::decoded;
use super::reader::Reader;
use crate::Pattern;
use crate::geometry::set_bits;
use crate::pattern::Cell;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// The part after the underscore, if `content` has the form of an apgcode.
pub(crate) fn body(content: &[u8]) -> Option<&[u8]> {
    let [b'x', b's' | b'p' | b'q', rest @ ..] = content else { return None };
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    rest[digits..].strip_prefix(b"_").filter(|_| digits > 0)
}

pub(crate) fn read(reader: &mut Reader) -> Result<Pattern, FormatError> {
    let mut sink = reader.sink();
    let Some(line) = reader.lines.next_line()? else { return Ok(Pattern::default()) };
    // A Catagolue address has the rule after the code.
    let mut parts = body(line.content()).unwrap_or_default().splitn(2, |&byte| byte == b'/');
    let mut values = parts.next().unwrap_or_default().iter().map(|byte| DIGITS.iter().position(|digit| digit == byte));
    reader.set_rule(&line, &decoded(parts.next().unwrap_or_default()))?;
    let wrong = || line.error("an apgcode has only digits and lower-case letters after its underscore, in one layer");
    let (mut x, mut top) = (0, 0);
    while let Some(value) = values.next() {
        match value.ok_or_else(wrong)? {
            35 => (x, top) = (0, top + 5),
            34 => x += 4 + values.next().flatten().ok_or_else(wrong)? as i64,
            gap @ (32 | 33) => x += gap as i64 - 30,
            column => {
                for row in set_bits(column as u64) {
                    sink.add_run(x, top + row as i64, 1, 1).map_err(|cause| line.error(cause))?;
                }
                x += 1;
            }
        }
    }
    Ok(sink.finish())
}

/// The shortest, and then the first, encoding among all phases and orientations.
pub(crate) fn canonical(phases: &[Vec<Cell>]) -> String {
    let orientations = phases.iter().flat_map(|cells| {
        (0..8).map(move |symmetry| {
            encode(cells.iter().map(|&(x, y, _)| {
                let (x, y) = if symmetry & 4 == 0 { (x, y) } else { (y, x) };
                (x * (1 - (symmetry & 2)), y * (1 - 2 * (symmetry & 1)))
            }))
        })
    });
    orientations.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).unwrap_or_default()
}

fn encode(cells: impl Iterator<Item = (i64, i64)> + Clone) -> String {
    let left = cells.clone().map(|cell| cell.0).min().unwrap_or(0);
    let top = cells.clone().map(|cell| cell.1).min().unwrap_or(0);
    let mut columns = std::collections::BTreeMap::new();
    cells.for_each(|(x, y)| *columns.entry(((y - top) / 5, x - left)).or_insert(0) |= 1 << ((y - top) % 5));
    let mut code = String::new();
    let (mut at_strip, mut at_x) = (0, 0);
    for ((strip, x), bits) in columns {
        if strip > at_strip {
            code.extend((at_strip..strip).map(|_| 'z'));
            (at_strip, at_x) = (strip, 0);
        }
        while at_x < x {
            let gap = (x - at_x).min(39);
            match gap {
                1..=3 => code.push(['0', 'w', 'x'][gap as usize - 1]),
                _ => code.extend(['y', DIGITS[gap as usize - 4].into()]),
            }
            at_x += gap;
        }
        code.push(DIGITS[bits].into());
        at_x += 1;
    }
    code
}
