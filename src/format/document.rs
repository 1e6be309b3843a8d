//! What a pattern file holds.

use super::origins::Origins;
use crate::{Pattern, Rect, Rule, text};
use num_bigint::BigInt;

/// What a pattern file holds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Document {
    /// The cells.
    pub pattern: Pattern,
    /// The rule and its grid.
    pub rule: Rule,
    /// The generation that the cells are at.
    pub generation: BigInt,
    /// The pattern's name, author and comments.
    pub notes: Notes,
    /// What the reader had to assume or leave out. Warnings are never written to a file.
    pub warnings: Vec<String>,
    /// Whether the file said where the cells are.
    pub(crate) positioned: bool,
    /// The rectangle that an RLE header gives, which may have empty borders.
    pub(crate) frame: Option<Rect>,
    /// The names of all the patterns in an archive, or in a text that has several.
    pub(crate) choices: Vec<String>,
}

/// A pattern's name, author and comments. Reading and writing replace any control characters in them with spaces.
#[derive(Clone, Debug, Default, Eq)]
#[non_exhaustive]
pub struct Notes {
    /// The pattern's name.
    pub name: Option<String>,
    /// Who made or found it.
    pub author: Option<String>,
    /// The comments, with one entry for each line.
    pub comments: Vec<String>,
    /// The origins of the positions in LifeViewer's commands. If this is `None`, the commands are written unchanged.
    pub(crate) origins: Option<Origins>,
}

impl PartialEq for Notes {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.author, &self.comments) == (&other.name, &other.author, &other.comments)
    }
}

/// Documents are equal if they would be written the same.
impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        (&self.pattern, &self.rule, &self.generation, &self.notes)
            == (&other.pattern, &other.rule, &other.generation, &other.notes)
    }
}

impl Document {
    /// A document at generation 0, with no notes.
    pub fn new(pattern: Pattern, rule: Rule) -> Self {
        Self { pattern, rule, positioned: true, ..Self::default() }
    }

    /// Moves cells that have no stated position to the middle of the grid.
    pub(crate) fn centre(&mut self) {
        if !self.positioned
            && let Some(bounds) = self.pattern.bounds()
        {
            let by = &crate::Point::default() - &bounds.centre();
            self.translate(&self.rule.period().lengthened_move(&by));
        }
    }

    fn translate(&mut self, by: &crate::Point) {
        self.pattern = self.pattern.translated(by);
        if let Some(Origins { labels, camera }) = &mut self.notes.origins {
            *labels = &*labels + by;
            *camera = &*camera + by;
        }
    }

    /// Takes the same automaton on another grid. The cells keep their places in the blocks of a Margolus rule.
    pub(crate) fn change_grid(&mut self, rule: Rule) {
        self.translate(&self.rule.move_to_blocks_of(&rule));
        self.rule = rule;
    }

    /// Leaves out the cells beyond the grid, with a warning.
    pub(crate) fn clip_to_grid(&mut self) {
        let grid = self.rule.topology();
        if grid.is_plane() {
            return;
        }
        let inside = self.pattern.clipped(grid);
        let lost = self.pattern.population() - inside.population();
        if lost > 0_u8.into() {
            self.warnings.push(format!("left out {} outside the grid :{grid}", text::counted(lost, "cell")));
        }
        self.pattern = inside;
    }
}
