//! Replaces a world's engine, without holding two large engines at once.

use super::build::{self, BuiltEngine};
use super::history::Origin;
use super::reason::EngineReason;
use super::seed::Seed;
use super::selector::Selector;
use super::world::Simulation;
use crate::engine::gpu::{self, trials};
use crate::engine::{Engine, EngineKind, EngineResult, Options, Result, choice};
use crate::{Pattern, Progress, Rule};

impl Simulation {
    /// Refuses a grid that cannot fit, before a large engine is freed to make room for it.
    pub(super) fn check_grid_fits(&self, rule: &Rule) -> EngineResult<()> {
        if self.slot.is_large() { build::check_grid_fits(rule, &self.own_options()) } else { Ok(()) }
    }

    /// Returns all cells. A large engine is freed on the way, so the caller must put another in its place.
    pub(super) fn take_cells(&mut self) -> EngineResult<Pattern> {
        match self.slot.make_room().map(Engine::into_pattern) {
            Some(Ok(cells)) => Ok(cells),
            Some(Err(error)) => {
                self.slot.lose_engine(&error)?;
                self.read_all()
            }
            None => self.read_all(),
        }
    }

    /// Returns the present cells if their engine has to be freed for a world under `rule` that may turn out not to fit.
    pub(super) fn release_engine_if_memory_is_short(&mut self, rule: &Rule) -> EngineResult<Option<Seed>> {
        self.check_grid_fits(rule)?;
        let is_no_larger =
            rule.topology().is_bounded() && build::min_grid_bytes(rule) <= build::min_grid_bytes(self.rule());
        if is_no_larger || !self.slot.is_large() { Ok(None) } else { Ok(Some(Seed::Cells(self.take_cells()?))) }
    }

    /// Replaces the engine by a new one that holds `seed`. If the named engine cannot run the rule, the choice becomes
    /// automatic and the user gets a notice. After a failure the present world goes on, from `fallback` or else from
    /// the history.
    pub(super) fn install(&mut self, rule: &Rule, seed: &Seed, fallback: Option<Seed>) -> EngineResult<()> {
        let objection = self.options.engine.and_then(|named| choice::objection(named, rule));
        let options = if objection.is_some() { self.options.with_engine(None) } else { self.options.clone() };
        let mut kinds = seed.candidates(rule, &options);
        let is_same_grid = rule.topology().is_bounded() && rule.topology() == self.rule().topology();
        let is_on_automatic_gpu = options.engine.is_none() && self.engine() == EngineKind::Gpu;
        if is_on_automatic_gpu && is_same_grid && trials::is_ready(rule, &options) {
            kinds.insert(0, EngineKind::Gpu);
        }
        self.replace_engine(&kinds, rule, seed, &options, fallback)?;
        self.options = options;
        self.selector.pattern_replaced(rule.topology().is_bounded());
        self.record_initial_reason(&kinds);
        if let Some(objection) = objection {
            self.notices.push(format!("{objection}, so the engine is chosen automatically again"));
        }
        Ok(())
    }

    /// Records why the engine was picked from `candidates`, which happens before anything has been measured.
    pub(super) fn record_initial_reason(&mut self, candidates: &[EngineKind]) {
        let engine = self.engine();
        let reason = match engine {
            _ if candidates.first() != Some(&engine) => EngineReason::PreferredEngineFailed,
            EngineKind::HashLife => EngineReason::RepeatedParts,
            EngineKind::Gpu => EngineReason::AlreadyRunning,
            EngineKind::Cpu | EngineKind::Reference => EngineReason::NothingElseTried,
        };
        self.selector.set_reason(engine, reason);
    }

    fn replace_engine(
        &mut self,
        kinds: &[EngineKind],
        rule: &Rule,
        seed: &Seed,
        options: &Options,
        fallback: Option<Seed>,
    ) -> EngineResult<()> {
        drop(self.slot.make_room());
        match build::first_that_works(kinds, rule, seed, &options.in_place_of(&self.claim)) {
            Ok(built) => {
                // The measurements hold for as long as the rule, the grid and the user's choice stay the same.
                if rule != self.rule() || options.engine != self.options.engine {
                    self.reset_selector();
                }
                self.put_in_place(built);
                Ok(())
            }
            Err(error) => {
                if !self.slot.has_engine()
                    && let Some(cells) = fallback
                    && let Ok(built) =
                        build::first_that_works(&[self.engine()], self.rule(), &cells, &self.own_options())
                {
                    self.put_in_place(built);
                }
                Err(error)
            }
        }
    }

    fn reset_selector(&mut self) {
        self.slot.end_trial();
        self.selector = Selector::default();
        self.probe = None;
    }

    pub(super) fn put_in_place(&mut self, built: BuiltEngine) {
        self.slot.put(built.kind, built.engine);
        self.saved_cells = None;
        self.selector.engine_replaced();
        self.update_claim();
        if built.probe.is_some() {
            self.probe = built.probe;
        }
    }

    /// Returns the present cells without reading the engine, if they are still the seed or have been saved.
    pub(super) fn unchanged_seed(&self) -> Option<Seed> {
        let epoch = self.history.epoch(self.history.now().epoch);
        match &epoch.origin {
            Origin::Seed(seed) if epoch.start == *self.generation() => Some(seed.clone()),
            _ => self.saved_cells.as_ref().map(|saved| saved.cells.clone()),
        }
    }

    fn move_to_first_of(&mut self, kinds: &[EngineKind], options: &Options) -> EngineResult<()> {
        let seed = match self.unchanged_seed() {
            Some(seed) => seed,
            None => Seed::Cells(self.take_cells()?),
        };
        self.replace_engine(kinds, &self.rule().clone(), &seed, options, Some(seed.clone()))?;
        self.log_engine();
        Ok(())
    }

    pub(super) fn log_engine(&self) {
        log::info!("on {} from generation {}", self.engine(), self.generation());
    }

    pub(super) fn move_to(&mut self, kind: EngineKind) -> EngineResult<()> {
        self.move_to_first_of(&[kind], &self.options.clone())
    }

    /// Uses the named engine from now on. With `None`, the engine is chosen automatically.
    pub(crate) fn set_engine(&mut self, engine: Option<EngineKind>) -> Result<()> {
        let options = self.options.with_engine(engine);
        if engine == Some(EngineKind::Gpu) {
            gpu::allow_another_device(&options);
        }
        let kinds = choice::candidates(self.rule(), &Pattern::default(), &options);
        let stays_on_card =
            engine.is_none() && self.engine() == EngineKind::Gpu && gpu::is_hardware(&options) == Ok(true);
        if stays_on_card || kinds.contains(&self.engine()) {
            self.reset_selector();
        } else {
            self.move_to_first_of(&kinds, &options)?;
            self.selector.pattern_replaced(self.rule().topology().is_bounded());
        }
        self.options = options;
        Ok(())
    }

    pub(super) fn toggle(&mut self, change: &Pattern) -> EngineResult<()> {
        self.try_engines(|world| world.with_recovery(&Progress::default(), |slot| slot.toggle(change)))
    }

    /// Calls the engine as [`Self::with_engine`] does, and moves to another engine if this one cannot hold the world.
    pub(super) fn with_any_engine<T>(
        &mut self,
        mut call: impl FnMut(&mut dyn Engine) -> EngineResult<T>,
    ) -> EngineResult<T> {
        self.try_engines(|world| world.with_engine(&mut call))
    }

    /// Runs `attempt`. If the engine cannot hold the world and the choice is automatic, it tries another engine.
    pub(super) fn try_engines<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> EngineResult<T>) -> EngineResult<T> {
        let error = match attempt(self) {
            Err(error) if error.calls_for_another_engine() => error,
            outcome => return outcome,
        };
        if self.options.engine.is_some() || !self.slot.has_engine() {
            return Err(error);
        }
        if self.engine() == EngineKind::Gpu {
            self.move_to(EngineKind::Cpu).map_err(|_| error.clone())?;
            self.give_up_gpu(&error);
            return self.try_engines(attempt);
        }
        if !self.rule().topology().is_plane() {
            return Err(error);
        }
        let other = if self.engine() == EngineKind::HashLife { EngineKind::Cpu } else { EngineKind::HashLife };
        self.move_to(other).map_err(|_| error)?;
        self.selector.set_reason(other, EngineReason::PreferredEngineFailed);
        attempt(self)
    }
}
