//! Worlds without an engine: those that no one looks at, and copies. The next use gives them one.

use super::history::History;
use super::{Seed, Simulation, Start, StoredCells};
use crate::engine::{EngineKind, Options, Result, SimulationError};
use crate::{Pattern, Progress};
use std::sync::Arc;

/// The cells of an engine of this size or more are put on disk.
const STORED_BYTES: u64 = 32 << 20;

/// The present cells, while there is no engine.
#[derive(Clone)]
pub(super) struct Resting {
    pub cells: Seed,
    pub bytes: u64,
}

impl Resting {
    fn in_memory(cells: Pattern) -> Self {
        Self { bytes: cells.bytes(), cells: Seed::Cells(cells) }
    }
}

impl Start {
    /// Only what could not fit even alone is refused now.
    pub(crate) fn dormant(&self, options: &Options) -> Result<Simulation> {
        super::engines::admit(&self.rule, &Options { budget: None, ..options.clone() })?;
        let history = History::new(self.seed.clone().checked(&self.rule)?, self.rule.clone(), self.generation.clone());
        Ok(Simulation::without_engine(history, EngineKind::Cpu, options))
    }
}

impl Simulation {
    /// Gives up the device's memory, or a large engine's.
    pub(crate) fn rest(&mut self) -> Result<()> {
        self.race = None;
        if self.engine.is_some() && (self.kind == EngineKind::Gpu || self.is_large()) {
            self.resting = Some(self.copy_of_cells()?);
            self.engine = None;
            self.update_claim();
        }
        Ok(())
    }

    fn copy_of_cells(&mut self) -> Result<Resting> {
        if let Some(resting) = self.resting.clone().or(self.unchanged_seed().map(|cells| Resting { cells, bytes: 0 })) {
            return Ok(resting);
        }
        if let Some(rect) = self.rule().topology().rect().filter(|_| self.engine_bytes() >= STORED_BYTES) {
            let folder = self.options.checkpoint_folder.clone();
            match self.inspect(|engine| StoredCells::write(engine, &rect, folder.as_deref(), &Progress::default())) {
                // With no room on disk, memory has to do.
                Err(SimulationError::Unsupported(_)) => {}
                stored => return Ok(Resting { cells: Seed::Stored(Arc::new(stored?)), bytes: 0 }),
            }
        }
        self.pattern().map(Resting::in_memory)
    }

    /// Gives a resting world its engine. If that cannot be, the world rests on, and can still be saved.
    pub(super) fn wake(&mut self, cells: &Seed) -> Result<()> {
        let rule = self.rule().clone();
        match self.install(&rule, cells, None) {
            Err(_) if matches!(cells, Seed::Stored(stored) if stored.is_damaged()) => self.resting = None,
            Err(error) if self.options.engine == Some(EngineKind::Gpu) => {
                self.do_without_gpu(&error);
                self.install(&rule, cells, None)?;
            }
            outcome => outcome?,
        }
        Ok(())
    }

    /// With the same cells and the same history.
    pub(crate) fn duplicate(&mut self) -> Result<Self> {
        let resting = Some(self.copy_of_cells()?);
        Ok(Self { resting, ..Self::without_engine(self.history.clone(), self.kind, &self.options) })
    }

    /// The world as the timeline's last edit left it, if that lies ahead.
    pub(crate) fn at_last_edit(&self) -> Option<Self> {
        let mut history = (self.history.edits_ahead() > 0).then(|| self.history.clone())?;
        history.resume_at(history.last_edit());
        Some(Self::without_engine(history, EngineKind::Cpu, &self.options.with_engine(None)))
    }
}
