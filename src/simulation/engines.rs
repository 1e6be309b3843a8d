//! Builds a world's engine, and puts another in its place without holding both.

use super::engine_selector::{self, Audition};
use super::history::Origin;
use super::{GpuContest, RaceBudget, Seed, Simulation};
use crate::engine::gpu::{self, trials};
use crate::engine::{Engine, EngineKind, Options, Result, SimulationError, choice, grid_name};
use crate::{Pattern, Rule, Soup};
use std::time::Duration;

/// A smaller engine stays until its successor is built, so that a refusal costs nothing.
const LARGE_BYTES: u64 = 4 << 20;
/// How long a window waits for the compiler before the CPU stands in.
const COMPILE_PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Built {
    pub kind: EngineKind,
    pub engine: Box<dyn Engine>,
    /// For a CPU that stands in for the GPU.
    pub audition: Option<Audition>,
}

fn filled(kind: EngineKind, rule: &Rule, seed: &Seed, options: &Options) -> Result<Built> {
    let mut engine = choice::create(kind, rule, options)?;
    match seed {
        Seed::Cells(cells) => engine.toggle(cells)?,
        Seed::Stored(stored) => stored.load_into(&mut *engine)?,
        Seed::Soup(soup, rect) => {
            if !rule.topology().is_bounded() {
                options.reserve("the soup", Soup::bytes(rect).saturating_mul(4))?;
            }
            engine.fill(*soup, rect)?;
        }
    }
    Ok(Built { kind, engine, audition: None })
}

/// The GPU for a window that names it, or else the CPU until the GPU is ready.
fn gpu_or_stand_in(rule: &Rule, seed: &Seed, options: &Options) -> Result<Built> {
    let grid = engine_selector::gpu_grid(rule, seed.bounds())?;
    let stand_in = |audition| Ok(Built { audition: Some(audition), ..filled(EngineKind::Cpu, rule, seed, options)? });
    let mut readiness = Ok(());
    if !trials::is_ready(&grid, options) {
        let errand = engine_selector::ready_gpu(&grid, options);
        let Some(outcome) = errand.wait(COMPILE_PATIENCE) else { return stand_in(Audition::Running(errand)) };
        readiness = outcome.map(drop);
    }
    match readiness.and_then(|()| filled(EngineKind::Gpu, rule, seed, options)) {
        Err(SimulationError::Device(_)) => stand_in(Audition::NotHeld),
        outcome => outcome,
    }
}

fn build_one(kind: EngineKind, rule: &Rule, seed: &Seed, options: &Options) -> Result<Built> {
    let is_named_gpu = options.engine == Some(EngineKind::Gpu) && kind == EngineKind::Gpu;
    if is_named_gpu && options.is_interactive && choice::objection(kind, rule).is_none() {
        return gpu_or_stand_in(rule, seed, options);
    }
    loop {
        match filled(kind, rule, seed, options) {
            // The provider counts each loss, and soon gives no more devices.
            Err(SimulationError::Device(_)) if is_named_gpu && gpu::is_hardware(options).is_ok() => {}
            outcome => return outcome,
        }
    }
}

/// The first of `kinds` that takes the cells. If none does, the first one's reason.
pub(super) fn build(kinds: &[EngineKind], rule: &Rule, seed: &Seed, options: &Options) -> Result<Built> {
    let mut first_error = None;
    for &kind in kinds {
        match build_one(kind, rule, seed, options) {
            Ok(built) => return Ok(built),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    Err(first_error.unwrap_or_else(|| SimulationError::Unsupported("no engine can run this world".into())))
}

/// What a bounded grid takes at least, on any engine.
fn least_bytes(rule: &Rule) -> u64 {
    (rule.topology().cell_count() / 4).saturating_mul(rule.planes() as u64)
}

pub(super) fn admit(rule: &Rule, options: &Options) -> Result<()> {
    options.reserve(grid_name(rule.topology()), least_bytes(rule))
}

impl Simulation {
    pub(super) fn is_large(&self) -> bool {
        self.engine_bytes() >= LARGE_BYTES
    }

    /// Refuses at once, while the present engine is whole, a grid that cannot fit.
    pub(super) fn admit(&self, rule: &Rule) -> Result<()> {
        if self.is_large() { admit(rule, &self.own_options()) } else { Ok(()) }
    }

    /// All cells. A large engine is let go on the way, so another must be put in its place.
    pub(super) fn take_cells(&mut self) -> Result<Pattern> {
        let is_large = self.is_large();
        match self.engine.take_if(|_| is_large).map(Engine::into_pattern) {
            Some(Ok(cells)) => Ok(cells),
            Some(Err(error)) => {
                self.lose_engine(&error)?;
                self.pattern()
            }
            None => self.pattern(),
        }
    }

    /// The present cells, if making room for a world under `rule` might turn out to be in vain.
    pub(super) fn cells_at_risk(&mut self, rule: &Rule) -> Result<Option<Seed>> {
        self.admit(rule)?;
        let is_no_larger = rule.topology().is_bounded() && least_bytes(rule) <= least_bytes(self.rule());
        if is_no_larger || !self.is_large() { Ok(None) } else { Ok(Some(Seed::Cells(self.take_cells()?))) }
    }

    /// Puts a new engine with these cells in place. A named engine that cannot run the world gives way,
    /// with a notice. After a failure the present world goes on, from `fallback` or else from the history.
    pub(super) fn install(&mut self, rule: &Rule, seed: &Seed, fallback: Option<Seed>) -> Result<()> {
        self.race = None;
        let objection = self.options.engine.and_then(|named| choice::objection(named, rule));
        let options = self.options.with_engine(self.options.engine.filter(|_| objection.is_none()));
        let mut kinds = seed.candidates(rule, &options);
        let is_same_grid = rule.topology().is_bounded() && rule.topology() == self.rule().topology();
        if options.engine.is_none() && self.kind == EngineKind::Gpu && is_same_grid && trials::is_ready(rule, &options)
        {
            kinds.insert(0, EngineKind::Gpu);
        }
        self.replace_engine(&kinds, rule, seed, &options, fallback)?;
        (self.options, self.race_budget) = (options, RaceBudget::default());
        self.notices
            .extend(objection.map(|objection| format!("{objection}, so the engine is chosen automatically again")));
        Ok(())
    }

    fn replace_engine(
        &mut self,
        kinds: &[EngineKind],
        rule: &Rule,
        seed: &Seed,
        options: &Options,
        fallback: Option<Seed>,
    ) -> Result<()> {
        if self.is_large() {
            self.engine = None;
        }
        match build(kinds, rule, seed, &options.in_place_of(&self.claim)) {
            Ok(built) => {
                // What was measured holds for as long as the rule, the grid and the choice stay.
                if rule != self.rule() || options.engine != self.options.engine {
                    (self.gpu_contest, self.audition) = Default::default();
                }
                self.put_in_place(built);
                Ok(())
            }
            Err(error) => {
                if let Some(cells) = fallback.filter(|_| self.engine.is_none())
                    && let Ok(built) = build(&[self.kind], self.rule(), &cells, &self.own_options())
                {
                    self.put_in_place(built);
                }
                Err(error)
            }
        }
    }

    pub(super) fn put_in_place(&mut self, built: Built) {
        (self.kind, self.engine, self.resting) = (built.kind, Some(built.engine), None);
        self.gpu_contest.begin_anew();
        self.update_claim();
        if let Some(audition) = built.audition {
            self.audition = audition;
        }
    }

    /// The seed that the present cells still are, if they have not changed since.
    pub(super) fn unchanged_seed(&self) -> Option<Seed> {
        let epoch = self.history.epoch(self.history.now().epoch);
        match &epoch.origin {
            Origin::Seed(seed) if epoch.start == *self.generation() => Some(seed.clone()),
            _ => self.resting.as_ref().map(|resting| resting.cells.clone()),
        }
    }

    fn move_with(&mut self, kinds: &[EngineKind], options: &Options) -> Result<()> {
        let seed = self.unchanged_seed().map_or_else(|| self.take_cells().map(Seed::Cells), Ok)?;
        self.replace_engine(kinds, &self.rule().clone(), &seed, options, Some(seed.clone()))?;
        log::info!("on {} from generation {}", self.kind, self.generation());
        Ok(())
    }

    pub(super) fn move_to(&mut self, kind: EngineKind) -> Result<()> {
        self.move_with(&[kind], &self.options.clone())
    }

    /// Uses a named engine from now on, or chooses again.
    pub(crate) fn set_engine(&mut self, engine: Option<EngineKind>) -> Result<()> {
        self.race = None;
        let options = self.options.with_engine(engine);
        if engine == Some(EngineKind::Gpu) {
            gpu::forgive_losses(&options);
        }
        let kinds = choice::candidates(self.rule(), &Pattern::default(), &options);
        let is_on_hardware = || gpu::is_hardware(&options) == Ok(true);
        if kinds.contains(&self.kind) || engine.is_none() && self.kind == EngineKind::Gpu && is_on_hardware() {
            (self.gpu_contest, self.audition) = (GpuContest::default(), Audition::default());
        } else {
            self.move_with(&kinds, &options)?;
        }
        (self.options, self.race_budget) = (options, RaceBudget::default());
        Ok(())
    }

    pub(super) fn toggle(&mut self, change: &Pattern) -> Result<()> {
        self.race = None;
        self.with_any_engine(|engine| engine.toggle(change))
    }

    fn other_plane_engine(&self) -> EngineKind {
        if self.kind == EngineKind::HashLife { EngineKind::Cpu } else { EngineKind::HashLife }
    }

    /// Like [`Self::with_engine`]; but what one engine cannot hold, another may.
    pub(super) fn with_any_engine<T>(&mut self, mut call: impl FnMut(&mut dyn Engine) -> Result<T>) -> Result<T> {
        self.on_any_engine(|world| world.with_engine(&mut call))
    }

    pub(super) fn on_any_engine<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        let error = match attempt(self) {
            Err(error @ (SimulationError::OutOfMemory(_) | SimulationError::Unsupported(_))) => error,
            outcome => return outcome,
        };
        if self.options.engine.is_some() || self.engine.is_none() {
            return Err(error);
        }
        if self.kind == EngineKind::Gpu {
            self.move_to(EngineKind::Cpu).map_err(|_| error.clone())?;
            self.do_without_gpu(&error);
            return self.on_any_engine(attempt);
        }
        if !self.rule().topology().is_plane() {
            return Err(error);
        }
        self.race = None;
        self.move_to(self.other_plane_engine()).map_err(|_| error)?;
        attempt(self)
    }
}
