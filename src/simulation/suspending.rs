//! Worlds without an engine: those in hidden tabs, and new copies. Such a world gets an engine when it is next used.

use super::build;
use super::history::History;
use super::seed::{SavedCells, Seed};
use super::start::Start;
use super::stored::StoredCells;
use super::world::Simulation;
use crate::Progress;
use crate::engine::{EngineError, EngineKind, EngineResult, Options, Result};
use std::sync::Arc;

/// The cells of an engine of this size or more are saved on disk.
const MIN_STORED_BYTES: u64 = 32 << 20;

impl Start {
    /// Makes a world that has no engine yet. It refuses only a grid that would not fit even with all of the memory.
    pub(crate) fn simulation_without_engine(&self, options: &Options) -> Result<Simulation> {
        build::check_grid_fits(&self.rule, &Options { budget: None, ..options.clone() })?;
        let history = History::new(self.seed.clone().checked(&self.rule)?, self.rule.clone(), self.generation.clone());
        Ok(Simulation::without_engine(history, EngineKind::Cpu, options))
    }
}

impl Simulation {
    /// Frees the trial engine. If the running engine is large or on the GPU, it saves the cells and frees that too.
    pub(crate) fn suspend(&mut self) -> Result<()> {
        self.slot.end_trial();
        if self.slot.has_engine() && (self.engine() == EngineKind::Gpu || self.slot.is_large()) {
            self.saved_cells = Some(self.save_cells()?);
            self.slot.release();
        }
        self.update_claim();
        Ok(())
    }

    fn save_cells(&mut self) -> EngineResult<SavedCells> {
        if let Some(saved) = &self.saved_cells {
            return Ok(saved.clone());
        }
        if let Some(cells) = self.unchanged_seed() {
            return Ok(SavedCells { cells, bytes: 0 });
        }
        if self.engine_bytes() >= MIN_STORED_BYTES
            && let Some(rect) = self.rule().topology().rect()
        {
            let folder = self.options.checkpoint_folder.clone();
            match self.inspect(|engine| StoredCells::write(engine, &rect, folder.as_deref(), &Progress::default())) {
                // If the disk has no room, the cells stay in memory.
                Err(EngineError::CheckpointWrite(_)) => {}
                stored => return Ok(SavedCells { cells: Seed::Stored(Arc::new(stored?)), bytes: 0 }),
            }
        }
        let cells = self.read_all()?;
        Ok(SavedCells { bytes: cells.bytes(), cells: Seed::Cells(cells) })
    }

    /// Gives a suspended world an engine. If that fails, the world keeps its cells and can still be saved to a file.
    pub(super) fn resume(&mut self, cells: &Seed) -> EngineResult<()> {
        let rule = self.rule().clone();
        match self.install(&rule, cells, None) {
            // Without saved cells, the next use replays the history.
            Err(_) if matches!(cells, Seed::Stored(stored) if stored.is_damaged()) => self.saved_cells = None,
            Err(error) if self.options.engine == Some(EngineKind::Gpu) => {
                self.give_up_gpu(&error);
                self.install(&rule, cells, None)?;
            }
            outcome => outcome?,
        }
        Ok(())
    }

    /// Returns a world with the same cells and the same history.
    pub(crate) fn duplicate(&mut self) -> Result<Self> {
        let saved_cells = Some(self.save_cells()?);
        Ok(Self { saved_cells, ..Self::without_engine(self.history.clone(), self.engine(), &self.options) })
    }

    /// Returns the world as it was just after the timeline's last edit, if that edit lies ahead.
    pub(crate) fn at_last_edit(&self) -> Option<Self> {
        if self.history.edits_ahead() == 0 {
            return None;
        }
        let mut history = self.history.clone();
        history.resume_at(history.last_edit());
        Some(Self::without_engine(history, EngineKind::Cpu, &self.options.with_engine(None)))
    }
}
