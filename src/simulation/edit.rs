//! Edits a world's cells, rule or generation. Each change begins a new epoch in the history.

use super::history::{History, Origin};
use super::seed::Seed;
use super::world::Simulation;
use crate::engine::{EngineError, EngineResult, Result};
use crate::{Pattern, Point, Rect, Rule};
use num_bigint::BigInt;

/// Empties each position at which `cleared` has a live cell, and then adds `cells`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Edit {
    pub cleared: Pattern,
    pub cells: Pattern,
    /// Whether a cell of `cells` and a live cell at the same position cancel out and leave it empty.
    pub cancels: bool,
}

/// How pasted cells are combined with the cells that are already there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PasteMode {
    /// Adds to the cells that are there.
    #[default]
    Or,
    /// Replaces the whole rectangle.
    Copy,
    /// Two live cells at the same position cancel out.
    Xor,
    /// Within the rectangle, a cell stays only if a pasted cell has the same position.
    And,
}

impl PasteMode {
    pub(crate) fn next(self) -> Self {
        match self {
            Self::Or => Self::Copy,
            Self::Copy => Self::Xor,
            Self::Xor => Self::And,
            Self::And => Self::Or,
        }
    }
}

impl Edit {
    /// `frame` is the rectangle that [`PasteMode::Copy`] and [`PasteMode::And`] apply to.
    pub(crate) fn pasting(cells: Pattern, frame: &Rect, mode: PasteMode) -> Self {
        if mode == PasteMode::And {
            return Self { cleared: Pattern::solid(frame).without(&cells), ..Self::default() };
        }
        let cleared = if mode == PasteMode::Copy { Pattern::solid(frame) } else { Pattern::default() };
        Self { cleared, cells, cancels: mode == PasteMode::Xor }
    }

    /// Returns the edit as `rule` allows it. Cells beyond the grid are left out, and a state that the rule lacks
    /// becomes state 1.
    pub(crate) fn suited_to(&self, rule: &Rule) -> Self {
        let cells = self.cells.clipped(rule.topology());
        let too_high = cells.states_from(rule.states());
        Self { cells: cells.overlaid(&too_high.map_states(|_| 1)), ..self.clone() }
    }

    /// Returns what `old` becomes.
    pub(crate) fn applied_to(&self, old: &Pattern) -> Pattern {
        let kept = old.without(&self.cleared);
        if self.cancels {
            kept.without(&self.cells).overlaid(&self.cells.without(&kept))
        } else {
            kept.overlaid(&self.cells)
        }
    }
}

/// Converts cells to the states and the grid of another rule.
pub(crate) fn converted(cells: &Pattern, from: &Rule, to: &Rule) -> Pattern {
    let cells = cells.translated(&from.move_to_blocks_of(to)).clipped(to.topology());
    match from.conversion_to(to) {
        Some(states) => cells.map_states(|state| states.get(usize::from(state)).copied().unwrap_or(1)),
        None => cells,
    }
}

impl Simulation {
    /// Adds cells to the world at their own coordinates. Those beyond a bounded grid are left out, and a
    /// state that the rule lacks becomes state 1.
    pub fn paste(&mut self, cells: &Pattern, mode: PasteMode) -> Result<()> {
        let Some(frame) = cells.bounds() else { return Ok(()) };
        self.edit(&Edit::pasting(cells.clone(), &frame, mode))
    }

    /// Sets one cell, as [`Self::paste`] would. For many cells, a single paste is far faster.
    pub fn set_cell(&mut self, at: &Point, state: u8) -> Result<()> {
        let cell = Pattern::from_cells([(0, 0, state)]).translated(at);
        self.edit(&Edit::pasting(cell, &Rect::spanning(at, at), PasteMode::Copy))
    }

    /// Empties a rectangle.
    pub fn clear(&mut self, rect: &Rect) -> Result<()> {
        self.edit(&Edit::pasting(Pattern::default(), rect, PasteMode::Copy))
    }

    /// The cells within a rectangle.
    pub fn cells_in(&mut self, rect: &Rect) -> Result<Pattern> {
        self.read(&Pattern::solid(rect))
    }

    /// When undo is switched off, the history is needed only to compute the present cells again. So once its edits take
    /// more memory than the cells do, it is restarted from the present cells.
    fn keep_history_short(&mut self) -> EngineResult<()> {
        if !self.history.allows_undo() && self.history.is_mostly_edits(self.engine_bytes()) {
            self.history = History::new(Seed::Cells(self.read_all()?), self.rule().clone(), self.generation().clone());
        }
        self.update_claim();
        Ok(())
    }

    /// Returns the cells at the positions where `region` has live cells.
    pub(crate) fn read(&mut self, region: &Pattern) -> Result<Pattern> {
        let region = region.clipped(self.rule().topology());
        if region.is_empty() {
            return Ok(region);
        }
        Ok(self.inspect(|engine| engine.read(Some(&region)))?.within(&region))
    }

    pub(crate) fn edit(&mut self, edit: &Edit) -> Result<()> {
        let edit = edit.suited_to(self.rule());
        let old = self.read(&edit.cleared.overlaid(&edit.cells))?;
        let change = old.toggled(&edit.applied_to(&old));
        if !change.is_empty() {
            self.toggle(&change)?;
            let now = self.history.now().clone();
            self.history.begin(Origin::Edit(now.epoch, change), self.rule().clone(), now.generation);
        }
        Ok(self.keep_history_short()?)
    }

    /// Replaces the whole world. If the new one cannot be built, the old one stays.
    pub(crate) fn load(&mut self, seed: Seed, rule: &Rule, generation: BigInt) -> Result<()> {
        let seed = seed.checked(rule)?;
        let fallback = self.release_engine_if_memory_is_short(rule)?;
        self.install(rule, &seed, fallback)?;
        self.history.begin(Origin::Seed(seed), rule.clone(), generation);
        Ok(())
    }

    /// Replaces the world by a document. If only the cells differ, they are applied as an edit, to keep the timeline.
    pub(crate) fn turn_into(&mut self, document: crate::format::Document) -> Result<()> {
        if document.rule != *self.rule() || document.generation != *self.generation() {
            return self.load(Seed::Cells(document.pattern), &document.rule, document.generation);
        }
        let cleared = self.pattern()?;
        self.edit(&Edit { cleared, cells: document.pattern, ..Edit::default() })
    }

    /// Starts a new timeline with the same cells at another generation.
    pub(crate) fn set_generation(&mut self, generation: BigInt) -> Result<()> {
        let period = self.rule().period();
        if period.phase_of(&generation) != period.phase_of(self.generation()) {
            return Err(EngineError::GenerationOutOfPhase { period: period.time }.into());
        }
        let cells = self.pattern()?;
        let rule = self.rule().clone();
        self.load(Seed::Cells(cells), &rule, generation)
    }

    /// Changes the rule, which includes the grid, and keeps the cells that fit. If the new world cannot be built, the
    /// old one stays. If the engine that the options ask for cannot run the rule, the engine is chosen automatically
    /// from then on.
    pub fn set_rule(&mut self, rule: &Rule) -> Result<()> {
        if rule != self.rule() {
            self.convert(rule)?;
            let now = self.history.now().clone();
            self.history.begin(Origin::Rule(now.epoch), rule.clone(), now.generation);
        }
        Ok(())
    }

    /// Puts the present cells in an engine for another rule.
    pub(super) fn convert(&mut self, rule: &Rule) -> EngineResult<()> {
        self.check_grid_fits(rule)?;
        let cells = self.take_cells()?;
        self.install(rule, &Seed::Cells(converted(&cells, self.rule(), rule)), Some(Seed::Cells(cells)))
    }
}
