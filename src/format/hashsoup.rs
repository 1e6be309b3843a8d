//! Catagolue's soups, named `hashsoup/SYMMETRY/ID`: the 256 bits of the ID's SHA-256, and their images.

use super::error::FormatError;
use super::lines::decoded;
use super::reader::Reader;
use crate::{Pattern, text};
use sha2::{Digest, Sha256};
use std::fmt;
use std::str::FromStr;

pub(crate) const PREFIX: &str = "hashsoup/";

type Place = (i64, i64);
type Image = fn(Place) -> Place;

/// Which of the hash's cells a soup starts from.
#[derive(Clone, Copy)]
enum Start {
    /// In rows of this many.
    Rows(i64),
    /// Those on and above the diagonal.
    Triangle,
    /// That triangle, and the other one turned to lie beside it.
    Wedge(Image),
}

struct Recipe {
    name: &'static str,
    start: Start,
    /// Each adds an image of all that is there by then.
    images: &'static [Image],
}

const DIAGONAL: Image = |(x, y)| (y, x);
const FLIP_X_ODD: Image = |(x, y)| (-x, y);
const FLIP_X_EVEN: Image = |(x, y)| (-x - 1, y);
const FLIP_Y_ODD: Image = |(x, y)| (x, -y);
const FLIP_Y_EVEN: Image = |(x, y)| (x, -y - 1);
const HALF_ODD: Image = |(x, y)| (-x, -y);
const HALF_EVEN: Image = |(x, y)| (-x - 1, -y - 1);
const QUARTER_ODD: Image = |(x, y)| (y, -x);
const QUARTER_EVEN: Image = |(x, y)| (y, -x - 1);
const SQUARE: Start = Start::Rows(16);

static RECIPES: [Recipe; 20] = [
    Recipe { name: "C1", start: SQUARE, images: &[] },
    Recipe { name: "C2_1", start: SQUARE, images: &[HALF_ODD] },
    Recipe { name: "C2_2", start: SQUARE, images: &[|(x, y)| (-x, -y - 1)] },
    Recipe { name: "C2_4", start: SQUARE, images: &[HALF_EVEN] },
    Recipe { name: "C4_1", start: SQUARE, images: &[HALF_ODD, QUARTER_ODD] },
    Recipe { name: "C4_4", start: SQUARE, images: &[HALF_EVEN, QUARTER_EVEN] },
    Recipe { name: "D2_+1", start: SQUARE, images: &[FLIP_Y_ODD] },
    Recipe { name: "D2_+2", start: SQUARE, images: &[FLIP_Y_EVEN] },
    Recipe { name: "D2_x", start: Start::Triangle, images: &[DIAGONAL] },
    Recipe { name: "D4_+1", start: SQUARE, images: &[FLIP_Y_ODD, FLIP_X_ODD] },
    Recipe { name: "D4_+2", start: SQUARE, images: &[FLIP_Y_ODD, FLIP_X_EVEN] },
    Recipe { name: "D4_+4", start: SQUARE, images: &[FLIP_Y_EVEN, FLIP_X_EVEN] },
    Recipe { name: "D4_x1", start: Start::Wedge(QUARTER_ODD), images: &[DIAGONAL, |(x, y)| (-y, -x)] },
    Recipe { name: "D4_x4", start: Start::Wedge(QUARTER_EVEN), images: &[DIAGONAL, |(x, y)| (-y - 1, -x - 1)] },
    Recipe { name: "D8_1", start: Start::Triangle, images: &[DIAGONAL, HALF_ODD, QUARTER_ODD] },
    Recipe { name: "D8_4", start: Start::Triangle, images: &[DIAGONAL, HALF_EVEN, QUARTER_EVEN] },
    Recipe { name: "8x32", start: Start::Rows(32), images: &[] },
    Recipe { name: "4x64", start: Start::Rows(64), images: &[] },
    Recipe { name: "2x128", start: Start::Rows(128), images: &[] },
    Recipe { name: "1x256", start: Start::Rows(256), images: &[] },
];

/// One of Catagolue's 20 forms of soup on the square grid. The default is `C1`, which has no symmetry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SoupForm(usize);

impl SoupForm {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..RECIPES.len()).map(Self)
    }

    /// Replaces `cells` by those of a soup, around the origin. A cell on an axis can come twice.
    pub(crate) fn write_soup(self, id: &str, cells: &mut Vec<Place>) {
        let Recipe { start, images, .. } = RECIPES[self.0];
        let width = if let Start::Rows(width) = start { width } else { 16 };
        let (left, top) = if images.is_empty() { (-width / 2, -128 / width) } else { (0, 0) };
        cells.clear();
        for (word, bytes) in Sha256::digest(id).as_chunks::<8>().0.iter().enumerate() {
            for bit in crate::geometry::set_bits(u64::from_be_bytes(*bytes)) {
                let index = (64 * word + 63 - bit) as i64;
                let (x, y) = (index & (width - 1), index >> width.ilog2());
                if x >= y || matches!(start, Start::Rows(_)) {
                    cells.push((left + x, top + y));
                }
                if let (Start::Wedge(turn), true) = (start, x <= y) {
                    cells.push(turn((x, y)));
                }
            }
        }
        for image in images {
            for index in 0..cells.len() {
                cells.push(image(cells[index]));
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

    /// The name by which a soup opens.
    pub(crate) fn address(self, id: &str) -> String {
        format!("{PREFIX}{self}/{id}")
    }
}

impl fmt::Display for SoupForm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(RECIPES[self.0].name)
    }
}

impl FromStr for SoupForm {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        // A browser's address has the plus sign escaped.
        let name = typed.trim().replace("%2B", "+");
        Self::all().find(|form| RECIPES[form.0].name.eq_ignore_ascii_case(&name)).ok_or_else(|| {
            let names: Vec<&str> = RECIPES.iter().map(|recipe| recipe.name).collect();
            format!("{} is none of the symmetries {}", text::quoted(typed), names.join(", "))
        })
    }
}

/// What follows the prefix, in a soup's name or in its address on the web.
pub(crate) fn body(content: &[u8]) -> Option<&[u8]> {
    let is_link = content.starts_with(b"http");
    let start = content.windows(PREFIX.len()).position(|window| window == PREFIX.as_bytes())?;
    (start == 0 || is_link).then(|| &content[start + PREFIX.len()..])
}

pub(super) fn read(reader: &mut Reader) -> Result<Pattern, FormatError> {
    let Some(line) = reader.lines.next_line()? else { return Ok(Pattern::default()) };
    let name = decoded(body(line.content()).unwrap_or_default());
    // Catagolue has the rule after the ID.
    let mut parts = name.splitn(3, '/');
    let form: SoupForm = parts.next().unwrap_or_default().parse().map_err(|cause: String| line.error(cause))?;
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
    fn a_name_or_a_link_opens_and_a_wrong_one_says_why() {
        let read = |text: &str| format::read(text.as_bytes(), &ReadOptions::default());
        let linked = read("https://example.org/hashsoup/D2_%2B1/k_1/b36s23").unwrap();
        assert_eq!(linked.rule.to_string(), "B36/S23");
        assert_eq!(linked.pattern, read("hashsoup/D2_+1/k_1").unwrap().pattern);
        assert!(read("hashsoup/D3/k_1").unwrap_err().to_string().contains("none of the symmetries C1, "));
        assert!(read("hashsoup/C1").unwrap_err().to_string().contains("is named like"));
    }
}
