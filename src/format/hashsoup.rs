//! Catagolue's soups, named `hashsoup/SYMMETRY/ID`. The 256 bits of the ID's SHA-256 are the cells, and the symmetry
//! adds reflected or rotated copies of them.

use super::error::FormatError;
use super::lines::printable_text;
use super::reader::Reader;
use crate::{Pattern, text};
use sha2::{Digest, Sha256};
use std::fmt;
use std::str::FromStr;

pub(crate) const PREFIX: &str = "hashsoup/";

type Position = (i64, i64);
type Transform = fn(Position) -> Position;

/// How the bits of the hash are laid out, before the symmetry adds copies.
#[derive(Clone, Copy)]
enum HashLayout {
    /// All bits are used, in rows of this width.
    Rows(i64),
    /// Only the cells on and above the diagonal of a 16x16 square are used.
    Triangle,
    /// The upper triangle is used as it is, and the lower triangle is rotated to lie beside it.
    Wedge(Transform),
}

struct SoupSymmetry {
    name: &'static str,
    layout: HashLayout,
    /// Each transform adds a copy of all the cells that the layout and the earlier transforms have made.
    transforms: &'static [Transform],
}

const DIAGONAL: Transform = |(x, y)| (y, x);
const FLIP_X_ODD: Transform = |(x, y)| (-x, y);
const FLIP_X_EVEN: Transform = |(x, y)| (-x - 1, y);
const FLIP_Y_ODD: Transform = |(x, y)| (x, -y);
const FLIP_Y_EVEN: Transform = |(x, y)| (x, -y - 1);
const HALF_ODD: Transform = |(x, y)| (-x, -y);
const HALF_EVEN: Transform = |(x, y)| (-x - 1, -y - 1);
const QUARTER_ODD: Transform = |(x, y)| (y, -x);
const QUARTER_EVEN: Transform = |(x, y)| (y, -x - 1);
const SQUARE: HashLayout = HashLayout::Rows(16);

static DEFINITIONS: [SoupSymmetry; 20] = [
    SoupSymmetry { name: "C1", layout: SQUARE, transforms: &[] },
    SoupSymmetry { name: "C2_1", layout: SQUARE, transforms: &[HALF_ODD] },
    SoupSymmetry { name: "C2_2", layout: SQUARE, transforms: &[|(x, y)| (-x, -y - 1)] },
    SoupSymmetry { name: "C2_4", layout: SQUARE, transforms: &[HALF_EVEN] },
    SoupSymmetry { name: "C4_1", layout: SQUARE, transforms: &[HALF_ODD, QUARTER_ODD] },
    SoupSymmetry { name: "C4_4", layout: SQUARE, transforms: &[HALF_EVEN, QUARTER_EVEN] },
    SoupSymmetry { name: "D2_+1", layout: SQUARE, transforms: &[FLIP_Y_ODD] },
    SoupSymmetry { name: "D2_+2", layout: SQUARE, transforms: &[FLIP_Y_EVEN] },
    SoupSymmetry { name: "D2_x", layout: HashLayout::Triangle, transforms: &[DIAGONAL] },
    SoupSymmetry { name: "D4_+1", layout: SQUARE, transforms: &[FLIP_Y_ODD, FLIP_X_ODD] },
    SoupSymmetry { name: "D4_+2", layout: SQUARE, transforms: &[FLIP_Y_ODD, FLIP_X_EVEN] },
    SoupSymmetry { name: "D4_+4", layout: SQUARE, transforms: &[FLIP_Y_EVEN, FLIP_X_EVEN] },
    SoupSymmetry { name: "D4_x1", layout: HashLayout::Wedge(QUARTER_ODD), transforms: &[DIAGONAL, |(x, y)| (-y, -x)] },
    SoupSymmetry {
        name: "D4_x4",
        layout: HashLayout::Wedge(QUARTER_EVEN),
        transforms: &[DIAGONAL, |(x, y)| (-y - 1, -x - 1)],
    },
    SoupSymmetry { name: "D8_1", layout: HashLayout::Triangle, transforms: &[DIAGONAL, HALF_ODD, QUARTER_ODD] },
    SoupSymmetry { name: "D8_4", layout: HashLayout::Triangle, transforms: &[DIAGONAL, HALF_EVEN, QUARTER_EVEN] },
    SoupSymmetry { name: "8x32", layout: HashLayout::Rows(32), transforms: &[] },
    SoupSymmetry { name: "4x64", layout: HashLayout::Rows(64), transforms: &[] },
    SoupSymmetry { name: "2x128", layout: HashLayout::Rows(128), transforms: &[] },
    SoupSymmetry { name: "1x256", layout: HashLayout::Rows(256), transforms: &[] },
];

/// One of Catagolue's 20 forms of soup on the square grid. The default is `C1`, which has no symmetry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SoupForm(usize);

impl SoupForm {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..DEFINITIONS.len()).map(Self)
    }

    /// Replaces `cells` with the cells of a soup, centred on the origin. A cell on an axis may be listed twice.
    pub(crate) fn write_soup(self, id: &str, cells: &mut Vec<Position>) {
        let SoupSymmetry { layout, transforms, .. } = DEFINITIONS[self.0];
        let width = if let HashLayout::Rows(width) = layout { width } else { 16 };
        let (left, top) = if transforms.is_empty() { (-width / 2, -128 / width) } else { (0, 0) };
        cells.clear();
        for (word, bytes) in Sha256::digest(id).as_chunks::<8>().0.iter().enumerate() {
            for bit in crate::geometry::set_bits(u64::from_be_bytes(*bytes)) {
                let index = (64 * word + 63 - bit) as i64;
                let (x, y) = (index & (width - 1), index >> width.ilog2());
                if x >= y || matches!(layout, HashLayout::Rows(_)) {
                    cells.push((left + x, top + y));
                }
                if let HashLayout::Wedge(turn) = layout
                    && x <= y
                {
                    cells.push(turn((x, y)));
                }
            }
        }
        for transform in transforms {
            for index in 0..cells.len() {
                cells.push(transform(cells[index]));
            }
        }
    }

    pub(crate) fn soup(self, id: &str) -> Pattern {
        let mut cells = Vec::new();
        self.write_soup(id, &mut cells);
        cells.sort_unstable();
        cells.dedup();
        Pattern::from_cells(cells.into_iter().map(|(x, y)| (x, y, 1)))
    }

    /// Returns the name that opens this soup, such as `hashsoup/C1/k_1`.
    pub(crate) fn address(self, id: &str) -> String {
        format!("{PREFIX}{self}/{id}")
    }
}

impl fmt::Display for SoupForm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(DEFINITIONS[self.0].name)
    }
}

/// A text that names none of Catagolue's symmetries.
#[derive(Debug, thiserror::Error)]
#[error("{} is not one of the symmetries {}", text::quoted(.0), symmetry_names())]
pub(crate) struct UnknownSymmetry(String);

fn symmetry_names() -> String {
    let names: Vec<&str> = DEFINITIONS.iter().map(|definition| definition.name).collect();
    names.join(", ")
}

impl FromStr for SoupForm {
    type Err = UnknownSymmetry;

    fn from_str(typed: &str) -> Result<Self, UnknownSymmetry> {
        // A browser's address has the plus sign escaped.
        let name = typed.trim().replace("%2B", "+");
        Self::all()
            .find(|form| DEFINITIONS[form.0].name.eq_ignore_ascii_case(&name))
            .ok_or_else(|| UnknownSymmetry(typed.into()))
    }
}

/// Returns the part after [`PREFIX`], if `content` is a soup's name or its web address.
pub(crate) fn body(content: &[u8]) -> Option<&[u8]> {
    let is_link = content.starts_with(b"http");
    let start = content.windows(PREFIX.len()).position(|window| window == PREFIX.as_bytes())?;
    (start == 0 || is_link).then(|| &content[start + PREFIX.len()..])
}

pub(super) fn read(reader: &mut Reader) -> Result<Pattern, FormatError> {
    let Some(line) = reader.lines.next_line()? else { return Ok(Pattern::default()) };
    let name = printable_text(body(line.content()).unwrap_or_default());
    // Catagolue has the rule after the ID.
    let mut parts = name.splitn(3, '/');
    let form: SoupForm =
        parts.next().unwrap_or_default().parse().map_err(|cause: UnknownSymmetry| line.error(cause.to_string()))?;
    let id = parts.next().filter(|id| !id.is_empty());
    let id = id.ok_or_else(|| line.error("a soup is named like hashsoup/C1/k_example42"))?;
    reader.set_rule(&line, parts.next().unwrap_or_default())?;
    reader.document.notes.name = Some(text::printable(&format!("{form} soup {id}")));
    Ok(form.soup(id))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{self, ReadOptions};
    use crate::{Point, Turn};

    #[test]
    fn a_plain_soup_is_the_hash_row_by_row() {
        // The SHA-256 of "abc" begins with ba 78.
        let soup = SoupForm::default().soup("abc");
        let top_row: String = (-8..8).map(|x| soup.state(&Point::new(x, -8)).to_string()).collect();
        assert_eq!(top_row, "1011101001111000");
    }

    #[test]
    fn a_soup_has_the_symmetry_and_the_centre_of_its_name() {
        for (name, turn, size) in [
            ("C2_2", None, [31, 32]),
            ("C4_1", Some(Turn::Clockwise), [31, 31]),
            ("D2_+2", Some(Turn::FlipY), [16, 32]),
            ("D4_+2", Some(Turn::FlipX), [32, 31]),
            ("D4_x4", None, [32, 32]),
            ("D8_4", Some(Turn::Clockwise), [32, 32]),
            ("4x64", None, [64, 4]),
        ] {
            let soup = name.parse::<SoupForm>().unwrap().soup("k_1");
            let bounds = soup.bounds().unwrap();
            assert_eq!([bounds.width(), bounds.height()], size.map(Into::into), "{name}");
            assert!(turn.is_none_or(|turn| soup.turned_in(&bounds, turn).0 == soup), "{name}");
        }
    }

    #[test]
    fn a_name_or_a_link_opens_and_a_wrong_one_gives_an_error() {
        let read = |text: &str| format::read(text.as_bytes(), &ReadOptions::default());
        let linked = read("https://example.org/hashsoup/D2_%2B1/k_1/b36s23").unwrap();
        assert_eq!(linked.rule.to_string(), "B36/S23");
        assert_eq!(linked.pattern, read("hashsoup/D2_+1/k_1").unwrap().pattern);
        assert!(read("hashsoup/D3/k_1").unwrap_err().to_string().contains("not one of the symmetries C1, "));
        assert!(read("hashsoup/C1").unwrap_err().to_string().contains("is named like"));
    }
}
