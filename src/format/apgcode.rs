//! Catagolue's names for objects, such as `xq4_153`: strips of five rows, a character a column.

use super::error::FormatError;
use super::lines::decoded;
use super::reader::Reader;
use crate::geometry::set_bits;
use crate::pattern::Cell;
use crate::rule::look::Colouring;
use crate::{Pattern, Rule};
use std::collections::BTreeMap;

/// What Generations needs for 256 states.
const MOST_LAYERS: usize = 10;
const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// The part after the underscore, if `content` has the form of an apgcode.
pub(crate) fn body(content: &[u8]) -> Option<&[u8]> {
    let [b'x', b's' | b'p' | b'q', rest @ ..] = content else { return None };
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    rest[digits..].strip_prefix(b"_").filter(|_| digits > 0)
}

pub(crate) fn read(reader: &mut Reader) -> Result<Pattern, FormatError> {
    let Some(line) = reader.lines.next_line()? else { return Ok(Pattern::default()) };
    // A Catagolue address has the rule after the code.
    let mut parts = body(line.content()).unwrap_or_default().splitn(2, |&byte| byte == b'/');
    let layers: Vec<&[u8]> = parts.next().unwrap_or_default().split(|&byte| byte == b'_').collect();
    reader.set_rule(&line, &decoded(parts.next().unwrap_or_default()))?;
    if layers.len() > MOST_LAYERS {
        return Err(line.error(format!("an apgcode has at most {MOST_LAYERS} layers")));
    }
    if layers.len() > 1 && !reader.has_rule() && reader.document.rule.states() == 2 {
        return Err(line.error("an apgcode with several layers needs its rule, as in xq1_3_06/g3b2s"));
    }
    let mut codes: BTreeMap<(i64, i64), u16> = BTreeMap::new();
    for (layer, text) in layers.into_iter().enumerate() {
        let wrong = || line.error("an apgcode has only digits and lower-case letters after its underscore");
        decode(text, |x, y| *codes.entry((y, x)).or_default() |= 1 << layer).ok_or_else(wrong)?;
    }
    let (mut sink, fading_states) = (reader.sink(), reader.fading_states());
    for ((y, x), code) in codes {
        // Under Generations the first layer is the live cells, and the others count down a fading one's time.
        let state = match fading_states {
            Some(_) if code % 2 == 1 => Some(1),
            Some(states) => states.checked_sub(code.div_ceil(4)).filter(|&state| state > 1),
            None => Some(code),
        };
        let state = state.ok_or_else(|| line.error("a layer of the apgcode holds a state that the rule lacks"))?;
        sink.add_run(x, y, 1, state).map_err(|cause| line.error(cause))?;
    }
    Ok(sink.finish())
}

/// Visits the cells of one layer. `None` if it is not well formed.
fn decode(layer: &[u8], mut visit: impl FnMut(i64, i64)) -> Option<()> {
    let mut values = layer.iter().map(|byte| DIGITS.iter().position(|digit| digit == byte));
    let (mut x, mut top) = (0, 0);
    while let Some(value) = values.next() {
        match value? {
            35 => (x, top) = (0, top + 5),
            34 => x += 4 + values.next()?? as i64,
            gap @ (32 | 33) => x += gap as i64 - 30,
            column => {
                set_bits(column as u64).for_each(|row| visit(x, top + row as i64));
                x += 1;
            }
        }
    }
    Some(())
}

/// The shortest, and then the first, encoding among all phases and orientations, of cells in one state.
pub(crate) fn canonical(phases: &[Vec<Cell>]) -> String {
    layered(phases, |_| 1)
}

/// The same with a layer for each bit of a state's code, as [`read`] takes them.
pub(crate) fn canonical_under(rule: &Rule, phases: &[Vec<Cell>]) -> String {
    let (is_fading, states) = (rule.look().colouring == Colouring::Fading, rule.states());
    layered(phases, |state| if is_fading && state > 1 { 4 * (states - u16::from(state)) - 2 } else { state.into() })
}

fn layered(phases: &[Vec<Cell>], code: impl Fn(u8) -> u16) -> String {
    let oriented = |cells: &[Cell], symmetry: i64| {
        let turned = cells.iter().map(|&(x, y, state)| {
            let (x, y) = if symmetry & 4 == 0 { (x, y) } else { (y, x) };
            (x * (1 - (symmetry & 2)), y * (1 - 2 * (symmetry & 1)), code(state))
        });
        let (left, top, codes) = turned
            .clone()
            .fold((i64::MAX, i64::MAX, 0), |(left, top, codes), (x, y, code)| (left.min(x), top.min(y), codes | code));
        let layer = |layer: u32| {
            encode(turned.clone().filter(|cell| cell.2 >> layer & 1 == 1).map(|(x, y, _)| (x - left, y - top)))
        };
        (0..u16::BITS - codes.leading_zeros()).map(layer).collect::<Vec<_>>().join("_")
    };
    let codes = phases.iter().flat_map(|cells| (0..8).map(|symmetry| oriented(cells, symmetry)));
    codes.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).unwrap_or_default()
}

/// No coordinate is negative.
fn encode(cells: impl Iterator<Item = (i64, i64)>) -> String {
    let mut columns = BTreeMap::new();
    cells.for_each(|(x, y)| *columns.entry((y / 5, x)).or_insert(0) |= 1 << (y % 5));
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
