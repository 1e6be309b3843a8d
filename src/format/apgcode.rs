//! Apgcodes, which are Catagolue's names for objects, such as `xq4_153`.
//!
//! A code cuts the pattern into strips of five rows, and spells each column of a strip as one base-32 digit. The
//! letters `w`, `x` and `y` stand for runs of empty columns, and `z` starts the next strip. A pattern with more than
//! two states has several layers, separated by underscores.

use super::error::FormatError;
use super::lines::printable_text;
use super::reader::Reader;
use crate::geometry::set_bits;
use crate::pattern::Cell;
use crate::rule::look::Colouring;
use crate::{Pattern, Rule};
use std::collections::BTreeMap;

/// A Generations rule with 256 states needs this many layers.
const MAX_LAYERS: usize = 10;
const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP_ROWS: i64 = 5;
/// The longest run of empty columns that `y` and one digit can spell.
const MAX_GAP: i64 = 39;

/// Returns the part after the first underscore, if `content` has the form of an apgcode.
pub(crate) fn body(content: &[u8]) -> Option<&[u8]> {
    let [b'x', b's' | b'p' | b'q', rest @ ..] = content else { return None };
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if digits == 0 { None } else { rest[digits..].strip_prefix(b"_") }
}

/// Returns an apgcode and any rule after it, if `content` is such a text or a link to the object's page on Catagolue.
pub(crate) fn in_name_or_link(content: &[u8]) -> Option<&[u8]> {
    const PATH: &[u8] = b"/object/";
    if !content.starts_with(b"http") {
        return body(content).map(|_| content);
    }
    let start = content.windows(PATH.len()).position(|window| window == PATH)? + PATH.len();
    let path = content[start..].split(|byte| b"?#".contains(byte)).next()?;
    body(path).map(|_| path.strip_suffix(b"/").unwrap_or(path))
}

pub(crate) fn read(reader: &mut Reader) -> Result<Pattern, FormatError> {
    let Some(line) = reader.lines.next_line()? else { return Ok(Pattern::default()) };
    // A Catagolue address has the rule after the code.
    let mut parts = in_name_or_link(line.content()).and_then(body).unwrap_or_default().splitn(2, |&byte| byte == b'/');
    let layers: Vec<&[u8]> = parts.next().unwrap_or_default().split(|&byte| byte == b'_').collect();
    reader.set_rule(&line, &printable_text(parts.next().unwrap_or_default()))?;
    if layers.len() > MAX_LAYERS {
        return Err(line.error(format!("an apgcode has at most {MAX_LAYERS} layers")));
    }
    if layers.len() > 1 && !reader.has_rule() && reader.document.rule.states() == 2 {
        return Err(line.error("an apgcode with several layers needs its rule, as in xq1_3_06/g3b2s"));
    }
    let mut codes: BTreeMap<(i64, i64), u16> = BTreeMap::new();
    for (layer, text) in layers.into_iter().enumerate() {
        let wrong = || line.error("an apgcode has only digits and lower-case letters after its underscore");
        decode(text, |x, y| *codes.entry((y, x)).or_default() |= 1 << layer).ok_or_else(wrong)?;
    }
    let mut sink = reader.sink();
    let fading_states = reader.fading_states();
    for ((y, x), code) in codes {
        // Under Generations the first layer holds the live cells, and the others hold the time that a dying cell has
        // left.
        let state = match fading_states {
            Some(_) if code % 2 == 1 => Some(1),
            Some(states) => states.checked_sub(code.div_ceil(4)).filter(|&state| state > 1),
            None => Some(code),
        };
        let state = state.ok_or_else(|| line.error("the apgcode holds a state that the rule does not have"))?;
        sink.add_run(x, y, 1, state).map_err(|cause| line.error(cause))?;
    }
    Ok(sink.finish())
}

/// Visits the cells of one layer. Returns `None` if the layer is malformed.
fn decode(layer: &[u8], mut visit: impl FnMut(i64, i64)) -> Option<()> {
    let mut values = layer.iter().map(|byte| DIGITS.iter().position(|digit| digit == byte));
    let (mut x, mut top) = (0, 0);
    while let Some(value) = values.next() {
        let value = value?;
        match DIGITS[value] {
            b'z' => (x, top) = (0, top + STRIP_ROWS),
            b'y' => x += 4 + values.next()?? as i64,
            b'x' => x += 3,
            b'w' => x += 2,
            _ => {
                for row in set_bits(value as u64) {
                    visit(x, top + row as i64);
                }
                x += 1;
            }
        }
    }
    Some(())
}

/// Encodes a two-state object. Among all phases and orientations the shortest code wins, and then the alphabetically
/// first.
pub(crate) fn canonical(phases: &[Vec<Cell>]) -> String {
    layered(phases, |_| 1)
}

/// Like [`canonical`], for an object with any number of states. The layers are those that [`read`] expects.
pub(crate) fn canonical_under(rule: &Rule, phases: &[Vec<Cell>]) -> String {
    let is_fading = rule.look().colouring == Colouring::Fading;
    let states = rule.states();
    layered(phases, |state| if is_fading && state > 1 { 4 * (states - u16::from(state)) - 2 } else { state.into() })
}

/// `layer_bits` maps a state to the layers that contain its cells, one bit for each layer.
fn layered(phases: &[Vec<Cell>], layer_bits: impl Fn(u8) -> u16) -> String {
    // The three bits of `orientation` flip y, flip x and swap the axes.
    let encode_oriented = |cells: &[Cell], orientation: u8| {
        let x_sign = if orientation & 2 == 0 { 1 } else { -1 };
        let y_sign = if orientation & 1 == 0 { 1 } else { -1 };
        let turned = cells.iter().map(|&(x, y, state)| {
            let (x, y) = if orientation & 4 == 0 { (x, y) } else { (y, x) };
            (x * x_sign, y * y_sign, layer_bits(state))
        });
        let (mut left, mut top) = (i64::MAX, i64::MAX);
        let mut used_layers = 0_u16;
        for (x, y, bits) in turned.clone() {
            left = left.min(x);
            top = top.min(y);
            used_layers |= bits;
        }
        let encode_layer = |layer: u32| {
            encode(turned.clone().filter(|(.., bits)| bits >> layer & 1 == 1).map(|(x, y, _)| (x - left, y - top)))
        };
        let layer_count = u16::BITS - used_layers.leading_zeros();
        (0..layer_count).map(encode_layer).collect::<Vec<_>>().join("_")
    };
    let codes = phases.iter().flat_map(|cells| (0..8).map(|orientation| encode_oriented(cells, orientation)));
    codes.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).unwrap_or_default()
}

/// Encodes one layer. No coordinate may be negative.
fn encode(cells: impl Iterator<Item = (i64, i64)>) -> String {
    let mut columns = BTreeMap::new();
    for (x, y) in cells {
        *columns.entry((y / STRIP_ROWS, x)).or_insert(0) |= 1 << (y % STRIP_ROWS);
    }
    let mut code = String::new();
    let mut at_strip = 0;
    let mut at_x = 0;
    for ((strip, x), bits) in columns {
        if strip > at_strip {
            code.extend((at_strip..strip).map(|_| 'z'));
            at_strip = strip;
            at_x = 0;
        }
        while at_x < x {
            let gap = (x - at_x).min(MAX_GAP);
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
