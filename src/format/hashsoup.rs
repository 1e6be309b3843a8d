//! Catagolue's soups, named `hashsoup/SYMMETRY/ID`. The 256 bits of the ID's SHA-256 are the cells, and the symmetry
//! adds reflected or rotated copies of them.

use super::error::FormatError;
use super::lines::printable_text;
use super::reader::Reader;
use crate::rule::look::Lattice;
use crate::{Pattern, Rule, text};
use sha2::{Digest, Sha256};
use std::fmt;
use std::str::FromStr;

pub(crate) const PREFIX: &str = "hashsoup/";
/// This ending of a symmetry's name asks for the soups that search files of version 1 refer to.
const VERSION_1_SUFFIX: &str = "_v1";
/// No soup may reach further from the origin, because a search runs it on a board of a fixed size.
const MAX_REACH: i64 = 512;

type Position = (i64, i64);
type Transform = fn(Position) -> Position;

/// How the bits of the hash are laid out, before the symmetry adds copies.
#[derive(Clone, Copy)]
enum HashLayout {
    /// All bits are used, in rows of this width.
    Rows(i64),
    /// Only the cells on and above the diagonal of a 16x16 square are used.
    Triangle,
    /// The same triangle, upside down.
    FlippedTriangle,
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
const ANTIDIAGONAL: Transform = |(x, y)| (-y, -x);
/// A third of a turn on the hexagonal lattice.
const THIRD: Transform = |(x, y)| (y, -x - y);
const SQUARE: HashLayout = HashLayout::Rows(16);

/// The definitions from this index on are for the hexagonal lattice.
const FIRST_HEXAGONAL: usize = 23;

static DEFINITIONS: [SoupSymmetry; 29] = [
    SoupSymmetry { name: "C1", layout: SQUARE, transforms: &[] },
    SoupSymmetry { name: "C2_1", layout: SQUARE, transforms: &[HALF_ODD] },
    SoupSymmetry { name: "C2_2", layout: SQUARE, transforms: &[|(x, y)| (-x - 1, -y)] },
    SoupSymmetry { name: "C2_4", layout: SQUARE, transforms: &[HALF_EVEN] },
    SoupSymmetry { name: "C4_1", layout: SQUARE, transforms: &[HALF_ODD, QUARTER_ODD] },
    SoupSymmetry { name: "C4_4", layout: SQUARE, transforms: &[HALF_EVEN, QUARTER_EVEN] },
    SoupSymmetry { name: "D2_+1", layout: SQUARE, transforms: &[FLIP_Y_ODD] },
    SoupSymmetry { name: "D2_+2", layout: SQUARE, transforms: &[FLIP_Y_EVEN] },
    SoupSymmetry { name: "D2_x", layout: HashLayout::Triangle, transforms: &[DIAGONAL] },
    SoupSymmetry { name: "D4_+1", layout: SQUARE, transforms: &[FLIP_Y_ODD, FLIP_X_ODD] },
    SoupSymmetry { name: "D4_+2", layout: SQUARE, transforms: &[FLIP_Y_ODD, FLIP_X_EVEN] },
    SoupSymmetry { name: "D4_+4", layout: SQUARE, transforms: &[FLIP_Y_EVEN, FLIP_X_EVEN] },
    SoupSymmetry { name: "D4_x1", layout: HashLayout::Wedge(QUARTER_ODD), transforms: &[DIAGONAL, ANTIDIAGONAL] },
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
    SoupSymmetry { name: "D2_+1_gO1s0", layout: SQUARE, transforms: &[|(x, y)| (x, -y - 2)] },
    SoupSymmetry { name: "D2_+1_gO1s1", layout: SQUARE, transforms: &[|(x, y)| (x - 1, -y - 2)] },
    SoupSymmetry { name: "D2_+1_gO1s2", layout: SQUARE, transforms: &[|(x, y)| (x - 2, -y - 2)] },
    SoupSymmetry { name: "D2_xo", layout: HashLayout::FlippedTriangle, transforms: &[ANTIDIAGONAL] },
    SoupSymmetry { name: "C3_1", layout: SQUARE, transforms: &[THIRD, THIRD] },
    SoupSymmetry { name: "C6", layout: SQUARE, transforms: &[HALF_ODD, THIRD, THIRD] },
    SoupSymmetry { name: "D6_1", layout: HashLayout::Triangle, transforms: &[DIAGONAL, THIRD, THIRD] },
    SoupSymmetry { name: "D6_1o", layout: HashLayout::FlippedTriangle, transforms: &[ANTIDIAGONAL, THIRD, THIRD] },
    SoupSymmetry { name: "D12", layout: HashLayout::Triangle, transforms: &[DIAGONAL, HALF_ODD, THIRD, THIRD] },
];

impl SoupSymmetry {
    fn width(&self) -> i64 {
        if let HashLayout::Rows(width) = self.layout { width } else { 16 }
    }

    /// Replaces `cells` with the hash's cells and their copies.
    fn lay_out(&self, id: &str, is_block_transposed: bool, cells: &mut Vec<Position>) {
        let width = self.width();
        let (left, top) = if self.transforms.is_empty() { (-width / 2, -128 / width) } else { (0, 0) };
        cells.clear();
        for (word, bytes) in Sha256::digest(id).as_chunks::<8>().0.iter().enumerate() {
            for bit in crate::geometry::set_bits(u64::from_be_bytes(*bytes)) {
                let index = (64 * word + 63 - bit) as i64;
                let (x, y) = (index & (width - 1), index >> width.ilog2());
                match self.layout {
                    HashLayout::Rows(_) if is_block_transposed => cells.push((y, x)),
                    HashLayout::Rows(_) => cells.push((left + x, top + y)),
                    HashLayout::Triangle | HashLayout::Wedge(_) if x >= y => cells.push((x, y)),
                    HashLayout::FlippedTriangle if x >= y => cells.push((x, -y)),
                    _ => {}
                }
                if let HashLayout::Wedge(turn) = self.layout
                    && x <= y
                {
                    cells.push(turn((x, y)));
                }
            }
        }
        for transform in self.transforms {
            for index in 0..cells.len() {
                cells.push(transform(cells[index]));
            }
        }
    }
}

/// One of Catagolue's forms of soup. The default is `C1`, which has no symmetry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SoupForm {
    /// An index into [`DEFINITIONS`].
    symmetry: usize,
    /// Catagolue's searches on a GPU have the same soups, under names that begin with `G` for `C` and `H` for `D`.
    has_gpu_name: bool,
    /// How often each cell is doubled in both directions. The name has an `i` for each time.
    inflations: u32,
    /// Whether the soups are those of search files of version 1, some of which differ from Catagolue's.
    is_version_1: bool,
}

fn is_hexagonal(rule: &Rule) -> bool {
    rule.look().lattice == Lattice::Hexagonal
}

impl SoupForm {
    /// Returns each symmetry once, under its plain name.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..DEFINITIONS.len()).map(|symmetry| Self { symmetry, ..Self::default() })
    }

    fn definition(self) -> &'static SoupSymmetry {
        &DEFINITIONS[self.symmetry]
    }

    fn is_c2_2(self) -> bool {
        self.definition().name == "C2_2"
    }

    /// Returns the form that gives the soups which a search file of version 1 means by this one.
    pub(crate) fn as_in_version_1(self, root: &str, rule: &Rule) -> Self {
        Self { is_version_1: self.is_c2_2() && root.starts_with("l_") || is_hexagonal(rule), ..self }
    }

    /// Returns the form that gives Catagolue's soups.
    pub(crate) fn corrected(self) -> Self {
        Self { is_version_1: false, ..self }
    }

    /// Replaces `cells` with the cells of a soup, centred on the origin. A cell may be listed more than once.
    pub(crate) fn write_soup(self, id: &str, rule: &Rule, cells: &mut Vec<Position>) {
        let transform_all = |cells: &mut [Position], transform: Transform| {
            for cell in cells {
                *cell = transform(*cell);
            }
        };
        // Catagolue transposes the block of `C2_2` unless the ID begins with `l_`.
        let is_transposed = self.is_c2_2() && (self.is_version_1 || !id.starts_with("l_"));
        self.definition().lay_out(id, is_transposed, cells);
        if self.symmetry >= FIRST_HEXAGONAL || is_hexagonal(rule) && !self.is_version_1 {
            // apgsearch runs the mirror image of the hash's rows, which evolves differently on hexagons.
            transform_all(cells, FLIP_X_EVEN);
        } else if is_transposed {
            // Transposing the whole soup brings the hash's rows back into reading order.
            transform_all(cells, DIAGONAL);
        }
        for _ in 0..self.inflations {
            let square = |&(x, y): &Position| [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| (2 * x + dx, 2 * y + dy));
            *cells = cells.iter().flat_map(square).collect();
        }
    }

    pub(crate) fn soup(self, id: &str, rule: &Rule) -> Pattern {
        let mut cells = Vec::new();
        self.write_soup(id, rule, &mut cells);
        Pattern::from_cells(cells.into_iter().map(|(x, y)| (x, y, 1)))
    }

    /// Returns the name that opens this soup, such as `hashsoup/C1/k_1`.
    pub(crate) fn address(self, id: &str) -> String {
        format!("{PREFIX}{self}/{id}")
    }

    /// Returns the forms of this symmetry that have a name.
    fn variants(self) -> Vec<Self> {
        if self.symmetry >= FIRST_HEXAGONAL {
            return vec![self];
        }
        let reach = (self.definition().width() / 2).max(32);
        let inflated = (0..=(MAX_REACH / reach).ilog2()).map(|inflations| Self { inflations, ..self });
        let named = inflated.flat_map(|form| [form, Self { has_gpu_name: true, ..form }]);
        named.chain([Self { is_version_1: true, ..self }]).collect()
    }
}

impl fmt::Display for SoupForm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.definition().name;
        let name = if self.has_gpu_name { name.replace('C', "G").replace('D', "H") } else { name.into() };
        let suffix = if self.is_version_1 { VERSION_1_SUFFIX } else { "" };
        f.pad(&format!("{}{name}{suffix}", "i".repeat(self.inflations as usize)))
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
            .flat_map(Self::variants)
            .find(|form| form.to_string().eq_ignore_ascii_case(&name))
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
    Ok(form.soup(id, reader.expected_rule()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{self, ReadOptions};
    use crate::{Point, Turn};

    #[test]
    fn a_plain_soup_is_the_hash_row_by_row() {
        // The SHA-256 of "abc" begins with ba 78.
        let soup = SoupForm::default().soup("abc", &Rule::default());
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
            let soup = name.parse::<SoupForm>().unwrap().soup("k_1", &Rule::default());
            let bounds = soup.bounds().unwrap();
            assert_eq!([bounds.width(), bounds.height()], size.map(Into::into), "{name}");
            assert!(turn.is_none_or(|turn| soup.turned_in(&bounds, turn).0 == soup), "{name}");
        }
    }

    #[test]
    fn every_form_gives_the_soup_that_apgsearch_runs() {
        // Each line has a soup's name, and the cells that lifelib 2.5.6 makes for it. That version moves the block of
        // `C3_1`, `D6_1` and `D12` by 8 cells, which spoils their reflections, so they were recorded without the move.
        for line in include_str!("../../tests/samples/soups.txt").lines() {
            let (name, cells) = line.split_once(' ').unwrap();
            let soup = format::read(name.as_bytes(), &ReadOptions::default()).unwrap();
            let at_origin = |cells: &Pattern| cells.translated(&(&Point::default() - &cells.bounds().unwrap().min));
            let mirrored = at_origin(&soup.pattern.turned(Turn::FlipX));
            let rotated = at_origin(&soup.pattern.turned(Turn::Clockwise));
            // A square lattice has the same results in any orientation, and a hexagonal one does not.
            let images =
                if is_hexagonal(&soup.rule) { vec![at_origin(&soup.pattern)] } else { vec![mirrored, rotated] };
            assert!(images.contains(&crate::testing::pattern(cells)), "{name}");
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
