//! Golly's macrocell format: a quadtree with each distinct node on a line. It is never expanded.

use super::cells::CellError;
use super::document::Document;
use super::error::FormatError;
use super::limits;
use super::lines::{Line, printable_text};
use super::output::{MAX_LINE_BYTES, Output};
use super::reader::{Reader, big_number};
use crate::geometry::set_bits;
use crate::pattern::tile::{TILE_LEVEL, Tile};
use crate::pattern::tree::{self, Node, Tree};
use crate::{Pattern, Point, Rule, text};
use hashbrown::HashMap;
use num_bigint::BigInt;

/// The writer remembers the lines that it has written, so that it can refer to them instead of repeating them. In a
/// soup hardly any line repeats, and remembering all of them would take ten times the memory of the cells. So it
/// remembers one line for this many bytes of the pattern, and starts afresh when it has that many.
const PATTERN_BYTES_PER_REMEMBERED_LINE: u64 = 256;
const MIN_REMEMBERED_LINES: u64 = 400_000;

/// Why a line of the file is not a valid node.
#[derive(Debug, thiserror::Error)]
enum NodeError {
    #[error("a leaf is larger than 8x8")]
    LeafTooLarge,
    #[error("a leaf may hold only the characters . * and $")]
    UnexpectedCharacter,
    #[error("expected a node: five whole numbers")]
    NotFiveNumbers,
    #[error("a node's level must be from 1 to {}, not {level}", limits::MACROCELL_DEPTH)]
    LevelOutOfRange { level: u32 },
    #[error("the node refers to node {child}, which does not come before it")]
    UndefinedChild { child: u32 },
    #[error("node {child} is of the wrong size for this node")]
    WrongChildSize { child: u32 },
    #[error(transparent)]
    Cell(#[from] CellError),
}

/// A line of the file. Children are line indices from 1, with 0 for an empty square.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NodeLine {
    /// 8x8 cells of a two-state rule, with one byte for each row.
    Picture([u8; 8]),
    /// A level and four children. At level 1 the four numbers are cell states.
    Quad(u32, [u32; 4]),
}

impl NodeLine {
    fn level(self) -> u32 {
        match self {
            Self::Picture(_) => 3,
            Self::Quad(level, _) => level,
        }
    }

    fn parse_leaf(content: &[u8]) -> Result<Self, NodeError> {
        let mut rows = [0; 8];
        let (mut x, mut y) = (0, 0);
        for byte in content {
            match byte {
                b'$' => (x, y) = (0, y + 1),
                b'.' => x += 1,
                b'*' if x < 8 && y < 8 => {
                    rows[y] |= 1 << x;
                    x += 1;
                }
                b'*' => return Err(NodeError::LeafTooLarge),
                _ => return Err(NodeError::UnexpectedCharacter),
            }
        }
        Ok(Self::Picture(rows))
    }

    fn parse_quad(content: &[u8], earlier: &[(Self, Tree)], rule: &Rule) -> Result<Self, NodeError> {
        let numbers: Option<Vec<u32>> =
            String::from_utf8_lossy(content).split_whitespace().map(|part| part.parse().ok()).collect();
        let Some(&[level, a, b, c, d]) = numbers.as_deref() else {
            return Err(NodeError::NotFiveNumbers);
        };
        if !(1..=limits::MACROCELL_DEPTH).contains(&level) {
            return Err(NodeError::LevelOutOfRange { level });
        }
        for child in [a, b, c, d].into_iter().filter(|&child| child != 0) {
            if level == 1 {
                if child >= rule.states().into() {
                    return Err(CellError::no_such_state(child, rule).into());
                }
                continue;
            }
            let (node, _) = earlier.get(child as usize - 1).ok_or(NodeError::UndefinedChild { child })?;
            if node.level() != level - 1 {
                return Err(NodeError::WrongChildSize { child });
            }
        }
        Ok(Self::Quad(level, [a, b, c, d]))
    }

    /// Draws this node into `tile` with its corner at `(x, y)`. The node must be no larger than a tile.
    fn paint(self, earlier: &[(Self, Tree)], tile: &mut Tile, x: usize, y: usize) {
        match self {
            Self::Picture(rows) => {
                for (y, row) in (y..).zip(rows) {
                    tile.add(y, u64::from(row) << x, 1);
                }
            }
            Self::Quad(level, parts) => {
                for (quadrant, part) in parts.into_iter().enumerate().filter(|(_, part)| *part != 0) {
                    let (x, y) = quadrant_corner(x, y, level, quadrant);
                    match level {
                        1 => tile.add(y, 1 << x, part as u8),
                        _ => earlier[part as usize - 1].0.paint(earlier, tile, x, y),
                    }
                }
            }
        }
    }

    fn tree(self, earlier: &[(Self, Tree)]) -> Tree {
        if let Self::Quad(level, parts) = self
            && level > TILE_LEVEL
        {
            return tree::branch(
                parts.map(|part| earlier.get((part as usize).wrapping_sub(1)).and_then(|(_, tree)| tree.clone())),
            );
        }
        let mut tile = Tile::default();
        self.paint(earlier, &mut tile, 0, 0);
        tree::leaf(tile)
    }
}

/// Returns the top-left cell of one quadrant of the node at `(x, y)`. Quadrants are numbered row by row.
fn quadrant_corner(x: usize, y: usize, level: u32, quadrant: usize) -> (usize, usize) {
    let half = 1 << (level - 1);
    (x + quadrant % 2 * half, y + quadrant / 2 * half)
}

/// Returns the top-left cell of a root node. Golly places the root one row below the centre.
fn corner(level: u32) -> Point {
    let half = BigInt::from(1) << (level - 1);
    Point::new(-&half, 1 - half)
}

pub(super) fn read(reader: &mut Reader) -> Result<Pattern, FormatError> {
    let mut entries: Vec<(NodeLine, Tree)> = Vec::new();
    let mut bytes = 0;
    let mut prose: Option<Line> = None;
    while let Some(line) = reader.lines.next_line()? {
        let content = line.content();
        let entry = match content {
            [b'.' | b'*' | b'$', ..] => NodeLine::parse_leaf(content),
            [b'0'..=b'9', ..] => NodeLine::parse_quad(content, &entries, &reader.document.rule),
            _ => {
                match content {
                    [] => {}
                    [b'[', b'M', b'2', b']', ..] if entries.is_empty() => {}
                    [b'#', b'R', b' ', rule @ ..] if entries.is_empty() => {
                        reader.set_rule(&line, &printable_text(rule))?
                    }
                    [b'#', b'G', b' ', count @ ..] => {
                        reader.document.generation = big_number(&line, &printable_text(count))?
                    }
                    [b'#', b'@', text @ ..] if reader.rule_text.is_some() || text.starts_with(b" @RULE ") => {
                        reader.rule_text.get_or_insert_default().add(&line, text.trim_ascii())?
                    }
                    _ if content.starts_with(b"@RULE ") || content.starts_with(b"[M2]") => {
                        reader.lines.put_back(vec![line]);
                        break;
                    }
                    [b'#', ..] => reader.note(&line)?,
                    _ => {
                        reader.prose(&line)?;
                        prose = prose.or(Some(line));
                    }
                }
                continue;
            }
        };
        if let Some(prose) = prose {
            return Err(prose.error("expected a node or a comment"));
        }
        let entry = entry.map_err(|cause| line.error(cause))?;
        let tree = if entry.level() >= TILE_LEVEL { entry.tree(&entries) } else { None };
        // The list of entries doubles when it grows.
        let entry_bytes = 2 * size_of::<(NodeLine, Tree)>() as u64;
        let tile_bytes = if tree.is_some() { Tile::bytes(tree::tile(&tree).planes.len()) } else { 0 };
        bytes += entry_bytes + tile_bytes;
        if bytes > reader.options.memory_limit {
            return Err(line.error(format!(
                "the nodes do not fit in the memory limit of {}",
                text::bytes(reader.options.memory_limit)
            )));
        }
        entries.push((entry, tree));
    }
    reader.document.positioned = true;
    Ok(entries.last().map_or_else(Pattern::default, |(root, _)| {
        Pattern::from_tree(root.tree(&entries), root.level().max(TILE_LEVEL), corner(root.level()))
    }))
}

/// Returns the level of the smallest root node that holds the pattern.
pub(super) fn root_level(pattern: &Pattern) -> u32 {
    let reach = pattern
        .bounds()
        .map(|bounds| [bounds.min.x, bounds.min.y - 1, bounds.end.x, bounds.end.y].iter().map(BigInt::bits).max());
    (reach.flatten().unwrap_or(0) as u32 + 1).max(TILE_LEVEL)
}

pub(super) fn write(document: &Document, out: &mut Output) -> Result<(), FormatError> {
    out.line(format_args!("[M2] (lifeloom {})", env!("CARGO_PKG_VERSION")))?;
    out.line(format_args!("#R {}", document.rule))?;
    out.line(format_args!("#G {}", document.generation))?;
    out.notes(&document.notes, ["#N ", "#O ", "#C "])?;
    // Golly would read a rule's lines as nodes, so they are written as comments. Only prose is ever long enough to be
    // cut.
    for line in document.rule.file_text().into_iter().flat_map(str::lines) {
        out.line(format_args!("#@ {}", &line[..line.floor_char_boundary(MAX_LINE_BYTES)]))?;
    }
    let level = root_level(&document.pattern);
    // Golly reads leaves as pictures only in the algorithm that runs two-state 3x3 rules.
    let has_pictures = document.rule.is_plain_two_state();
    let max_remembered =
        (document.pattern.bytes() / PATTERN_BYTES_PER_REMEMBERED_LINE).max(MIN_REMEMBERED_LINES) as usize;
    let mut writer =
        Writer { out, has_pictures, lines: 0, numbers: HashMap::new(), max_remembered, visited: HashMap::new() };
    writer.write_tree(&document.pattern.square(&corner(level), level), level).map(drop)
}

struct Writer<'a, 'b> {
    out: &'a mut Output<'b>,
    has_pictures: bool,
    lines: u32,
    /// The line number of each node that is still remembered.
    numbers: HashMap<NodeLine, u32>,
    max_remembered: usize,
    /// The line number of each subtree that has been written, by its address.
    visited: HashMap<usize, u32>,
}

impl Writer<'_, '_> {
    fn write_tree(&mut self, tree: &Tree, level: u32) -> Result<u32, FormatError> {
        let number = match tree.as_deref() {
            None => return Ok(0),
            _ if let Some(&known) = self.visited.get(&tree::address(tree)) => return Ok(known),
            Some(Node::Leaf(tile)) => self.write_square(tile, level, 0, 0)?,
            Some(Node::Branch(children)) => {
                self.write_quad(level, |writer, quadrant| writer.write_tree(&children[quadrant], level - 1))?
            }
        };
        self.visited.insert(tree::address(tree), number);
        Ok(number)
    }

    fn write_square(&mut self, tile: &Tile, level: u32, x: usize, y: usize) -> Result<u32, FormatError> {
        match level {
            0 => Ok(tile.state(x, y).into()),
            3 if self.has_pictures => {
                self.write_node(NodeLine::Picture(std::array::from_fn(|row| (tile.plane(0)[y + row] >> x) as u8)))
            }
            _ => self.write_quad(level, |writer, quadrant| {
                let (x, y) = quadrant_corner(x, y, level, quadrant);
                writer.write_square(tile, level - 1, x, y)
            }),
        }
    }

    fn write_quad(
        &mut self,
        level: u32,
        mut part: impl FnMut(&mut Self, usize) -> Result<u32, FormatError>,
    ) -> Result<u32, FormatError> {
        let parts = [part(self, 0)?, part(self, 1)?, part(self, 2)?, part(self, 3)?];
        self.write_node(NodeLine::Quad(level, parts))
    }

    /// Returns the node's line number, and writes the line first if the node is new.
    fn write_node(&mut self, entry: NodeLine) -> Result<u32, FormatError> {
        match entry {
            NodeLine::Picture([0, 0, 0, 0, 0, 0, 0, 0]) | NodeLine::Quad(_, [0, 0, 0, 0]) => return Ok(0),
            _ if let Some(&known) = self.numbers.get(&entry) => return Ok(known),
            NodeLine::Quad(level, [a, b, c, d]) => self.out.line(format_args!("{level} {a} {b} {c} {d}"))?,
            NodeLine::Picture(rows) => {
                let mut line = Vec::new();
                for &row in &rows[..rows.iter().rposition(|&row| row != 0).map_or(0, |last| last + 1)] {
                    let start = line.len();
                    for x in set_bits(row.into()) {
                        line.resize(start + x, b'.');
                        line.push(b'*');
                    }
                    line.push(b'$');
                }
                line.push(b'\n');
                self.out.bytes(&line)?;
            }
        }
        if self.numbers.len() >= self.max_remembered {
            self.numbers.clear();
        }
        self.lines = self.lines.checked_add(1).ok_or_else(|| {
            FormatError::Unsupported("the pattern has too many nodes for a macrocell file; save it as .rle".into())
        })?;
        self.numbers.insert(entry, self.lines);
        Ok(self.lines)
    }
}
