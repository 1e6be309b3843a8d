//! The cells that a new engine is filled with.

use super::stored::StoredCells;
use crate::engine::{EngineError, EngineKind, EngineResult, Options, choice};
use crate::{Pattern, Rect, Rule, Soup};
use std::sync::Arc;

/// The cells that a world begins with.
#[derive(Clone)]
pub(crate) enum Seed {
    Cells(Pattern),
    /// The engine generates a soup in place, so the history needs only a few bytes for it.
    Soup(Soup, Rect),
    /// A checkpoint that is too large for memory.
    Stored(Arc<StoredCells>),
}

impl Seed {
    /// Returns the engines to try for these cells, best first.
    pub(super) fn candidates(&self, rule: &Rule, options: &Options) -> Vec<EngineKind> {
        match self {
            Self::Cells(cells) => choice::candidates(rule, cells, options),
            Self::Soup(..) | Self::Stored(_) => choice::candidates(rule, &Pattern::default(), options),
        }
    }

    pub(crate) fn bounds(&self) -> Option<Rect> {
        match self {
            Self::Cells(cells) => cells.bounds(),
            Self::Soup(_, rect) => Some(rect.clone()),
            Self::Stored(stored) => Some(stored.rect.clone()),
        }
    }

    /// Refuses states that the rule lacks, and leaves out the cells that lie off its grid.
    pub(super) fn checked(self, rule: &Rule) -> EngineResult<Self> {
        let grid = rule.topology();
        match self {
            Self::Cells(cells) if cells.has_states_from(rule.states()) => {
                Err(EngineError::UnknownStates { rule: rule.to_string() })
            }
            Self::Cells(cells) => Ok(Self::Cells(cells.clipped(grid))),
            Self::Soup(soup, rect) => Ok(match grid.rect().or_else(|| grid.clip(&rect)) {
                Some(rect) => Self::Soup(soup.with_states(rule.soup_states()), rect),
                None => Self::Cells(Pattern::default()),
            }),
            Self::Stored(_) => Ok(self),
        }
    }
}

/// The present cells of a world that has released its engine.
#[derive(Clone)]
pub(super) struct SavedCells {
    pub cells: Seed,
    /// The memory that the cells take, unless the history already counts it.
    pub bytes: u64,
}
