//! Predicts the time that each engine would take for a generation of the present world.

use super::measurement::{Cost, WorldSize};
use crate::engine::EngineKind;

/// The seconds that the CPU is assumed to take for one generation of one live cell, until it has been measured.
const GUESSED_CPU_SECONDS_PER_CELL: f64 = 3e-10;

/// Keeps each engine's latest measured cost, and scales it to the world's latest measured size.
#[derive(Default)]
pub(super) struct CostModel {
    costs: [Option<Cost>; EngineKind::ALL.len()],
    pub size: WorldSize,
}

impl CostModel {
    pub(super) fn set(&mut self, engine: EngineKind, cost: Option<Cost>) {
        self.costs[engine as usize] = cost;
    }

    pub(super) fn is_measured(&self, engine: EngineKind) -> bool {
        self.costs[engine as usize].is_some()
    }

    /// Records that `engine` takes `seconds` for a generation of the world at its present size.
    pub(super) fn record(&mut self, engine: EngineKind, seconds: f64) {
        if let Some(size) = self.size_for(engine) {
            self.set(engine, Some(Cost { seconds, size }));
        }
    }

    /// Returns the quantity that an engine's cost is proportional to. HashLife's cost follows no such quantity.
    fn size_for(&self, engine: EngineKind) -> Option<f64> {
        match engine {
            EngineKind::Gpu => self.size.gpu_grid.map(|grid| grid.cells),
            EngineKind::Cpu | EngineKind::Reference => Some(self.size.population),
            EngineKind::HashLife => None,
        }
    }

    /// Returns the seconds for one generation, if the engine has been measured and its cost can be predicted.
    pub(super) fn predict(&self, engine: EngineKind) -> Option<f64> {
        let cost = self.costs[engine as usize]?;
        let growth = self.size_for(engine)? / cost.size;
        // A smaller grid may be no faster on the GPU, because it leaves part of the card idle.
        let growth = if engine == EngineKind::Gpu { growth.max(1.0) } else { growth };
        Some(cost.seconds * growth)
    }

    pub(super) fn predict_or_guess_cpu(&self) -> f64 {
        self.predict(EngineKind::Cpu).unwrap_or(GUESSED_CPU_SECONDS_PER_CELL * self.size.population)
    }

    /// Returns the engine with the lowest predicted cost, and that cost.
    pub(super) fn fastest(&self) -> (EngineKind, f64) {
        let mut fastest = (EngineKind::Cpu, self.predict_or_guess_cpu());
        for engine in EngineKind::ALL {
            if let Some(seconds) = self.predict(engine)
                && seconds < fastest.1
            {
                fastest = (engine, seconds);
            }
        }
        fastest
    }
}
