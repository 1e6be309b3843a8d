//! A world in motion: an engine, a rule, a generation and a history. Everything here blocks.

mod edit;
mod governor;
pub(crate) mod history;
pub(crate) mod pacing;
mod start;
#[cfg(test)]
mod tests;
mod travel;

pub(crate) use edit::{Edit, converted};
pub(crate) use start::Start;

use crate::engine::{Engine, EngineKind, Options, Picture, Result, SimulationError, Step, Survey, choice};
use crate::format::Document;
use crate::pattern::raster::View;
use crate::{Pattern, Progress, Rect, Rule, Soup};
use governor::Governor;
use history::History;
use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, ToPrimitive, Zero};
use std::time::{Duration, Instant};

/// The cells that a world begins with.
#[derive(Clone)]
pub(crate) enum Seed {
    Cells(Pattern),
    /// Made in place by the engine, and remembered in a few bytes.
    Soup(Soup, Rect),
}

/// When to stop advancing early.
#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    pub progress: &'a Progress,
    /// Checked between steps, so that every step can end.
    pub deadline: Option<Instant>,
    /// Whether someone is watching, so that short steps matter more than throughput.
    pub smooth: bool,
    pub reports: bool,
}

impl<'a> Limits<'a> {
    /// For a run within a longer job, which reports its own progress.
    pub(crate) fn part_of(progress: &'a Progress) -> Self {
        Self { progress, deadline: None, smooth: false, reports: false }
    }

    pub(crate) fn reporting(progress: &'a Progress) -> Self {
        Self { reports: true, ..Self::part_of(progress) }
    }

    /// For a slice of a run that someone is watching.
    pub(crate) fn watched(progress: &'a Progress, time: Duration) -> Self {
        Self { deadline: Some(Instant::now() + time), smooth: true, ..Self::part_of(progress) }
    }
}

/// Cells advancing under a rule, on the fastest engine for them.
pub struct Simulation {
    engine: Box<dyn Engine>,
    kind: EngineKind,
    options: Options,
    governor: Governor,
    history: History,
    device_failures: u32,
    notices: Vec<String>,
}

/// The first of `kinds` that takes the cells. If none does, the first one's reason.
fn build(kinds: &[EngineKind], rule: &Rule, seed: &Seed, options: &Options) -> Result<(EngineKind, Box<dyn Engine>)> {
    let mut first_error = None;
    for &kind in kinds {
        let filled = choice::create(kind, rule, options).and_then(|mut engine| {
            match seed {
                Seed::Cells(cells) => engine.toggle(cells)?,
                Seed::Soup(soup, rect) => {
                    if !rule.topology().is_bounded() {
                        options.reserve("the soup", Soup::bytes(rect).saturating_mul(4))?;
                    }
                    engine.fill(*soup, rect)?;
                }
            }
            Ok(engine)
        });
        match filled {
            Ok(engine) => return Ok((kind, engine)),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    Err(first_error.unwrap_or_else(|| SimulationError::Unsupported("no engine can run this world".into())))
}

impl Seed {
    fn candidates(&self, rule: &Rule, options: &Options) -> Vec<EngineKind> {
        match self {
            Self::Cells(cells) => choice::candidates(rule, cells, options),
            Self::Soup(..) => choice::candidates(rule, &Pattern::default(), options),
        }
    }

    /// Without what lies off the grid.
    fn checked(self, rule: &Rule) -> Result<Self> {
        let grid = rule.topology();
        match self {
            Self::Cells(cells) if !cells.states_from(rule.states()).is_empty() => {
                Err(SimulationError::Unsupported(format!("the pattern has states that the rule {rule} lacks")))
            }
            Self::Cells(cells) => Ok(Self::Cells(cells.clipped(grid))),
            Self::Soup(soup, rect) => Ok(grid
                .rect()
                .or_else(|| grid.clip(&rect))
                .map_or(Self::Cells(Pattern::default()), |rect| Self::Soup(soup, rect))),
        }
    }
}

impl Simulation {
    /// Starts from a document's cells, rule and generation. Cells beyond a bounded grid are left out.
    pub fn new(document: &Document, options: &Options) -> Result<Self> {
        Self::from_seed(Seed::Cells(document.pattern.clone()), &document.rule, document.generation.clone(), options)
    }

    /// Starts from a bounded grid filled at random. A soup is the same on every engine and in
    /// every release.
    pub fn from_soup(soup: Soup, rule: &Rule, options: &Options) -> Result<Self> {
        let rect =
            rule.topology().rect().ok_or_else(|| SimulationError::Unsupported("a soup needs a bounded grid".into()))?;
        Self::from_seed(Seed::Soup(soup, rect), rule, BigInt::ZERO, options)
    }

    pub(crate) fn from_seed(seed: Seed, rule: &Rule, generation: BigInt, options: &Options) -> Result<Self> {
        let seed = seed.checked(rule)?;
        let (kind, engine) = build(&seed.candidates(rule, options), rule, &seed, options)?;
        Ok(Self {
            engine,
            kind,
            options: options.clone(),
            governor: Governor::default(),
            history: History::new(seed, rule.clone(), generation),
            device_failures: 0,
            notices: Vec::new(),
        })
    }

    /// The rule and its grid.
    pub fn rule(&self) -> &Rule {
        self.history.rule()
    }

    /// The present generation.
    pub fn generation(&self) -> &BigInt {
        &self.history.now().generation
    }

    /// The engine that holds the cells now.
    pub fn engine(&self) -> EngineKind {
        self.kind
    }

    /// The number of cells that are not in state 0.
    pub fn population(&mut self) -> Result<BigUint> {
        Ok(self.survey()?.population)
    }

    /// The smallest rectangle that holds every cell not in state 0.
    pub fn bounds(&mut self) -> Result<Option<Rect>> {
        Ok(self.survey()?.bounds)
    }

    /// The present cells.
    pub fn pattern(&mut self) -> Result<Pattern> {
        self.with_engine(|engine| engine.read(None))
    }

    /// Advances by some generations, or goes back by them under a reversible rule.
    pub fn advance(&mut self, generations: impl Into<BigInt>) -> Result<()> {
        self.advance_with(generations, &Progress::default())
    }

    /// Like [`Self::advance`], reporting to `progress`. Cancelling leaves a whole generation.
    pub fn advance_with(&mut self, generations: impl Into<BigInt>, progress: &Progress) -> Result<()> {
        self.run(&generations.into(), Limits::reporting(progress))?;
        self.finish()
    }

    /// Waits for the steps that a device is still working on.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.with_engine(|engine| engine.finish())
    }

    pub(crate) fn grid_bytes(&self) -> u64 {
        self.engine.grid_bytes()
    }

    /// The present cells, rule and generation.
    pub fn document(&mut self) -> Result<Document> {
        Ok(Document { generation: self.generation().clone(), ..Document::new(self.pattern()?, self.rule().clone()) })
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn device(&self) -> String {
        self.engine.device()
    }

    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    pub(crate) fn history_mut(&mut self) -> &mut History {
        &mut self.history
    }

    /// What happened on the way that the user should hear of.
    pub(crate) fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    pub(crate) fn survey(&mut self) -> Result<Survey> {
        self.with_engine(|engine| engine.survey())
    }

    pub(crate) fn rasterise(&mut self, view: &View) -> Result<Picture> {
        self.with_engine(|engine| engine.rasterise(view))
    }

    /// Compiles and tunes now, so that no step has to.
    pub(crate) fn prepare(&mut self) -> Result<()> {
        self.with_engine(|engine| engine.prepare())
    }

    /// The cells, with less memory at the peak than [`Self::pattern`] needs.
    pub(crate) fn into_pattern(self) -> Result<Pattern> {
        self.engine.into_pattern()
    }

    /// Advances as far as the limits allow; the generation says how far that was.
    pub(crate) fn run(&mut self, generations: &BigInt, limits: Limits) -> Result<()> {
        let outcome = self.step_by(generations, limits);
        self.history.extend_timeline();
        outcome
    }

    fn step_by(&mut self, generations: &BigInt, limits: Limits) -> Result<()> {
        if generations.is_negative() {
            return self.step_back(generations.magnitude(), limits);
        }
        let mut remaining = generations.magnitude().clone();
        while !remaining.is_zero() {
            if limits.progress.is_cancelled() {
                return Err(SimulationError::Cancelled);
            }
            let start = Instant::now();
            let step = Step {
                at_most: &remaining,
                odd: self.generation().bit(0),
                smooth: limits.smooth,
                cancel: limits.progress,
            };
            let done = self.with_any_engine(|engine| engine.step(step))?;
            remaining -= &done;
            self.history.advance(&done.clone().into(), start.elapsed());
            if limits.reports {
                limits.progress.report(1.0 - as_float(&remaining) / as_float(generations.magnitude()));
            }
            self.govern(governor::Lap {
                done: as_float(&done),
                remaining: as_float(&remaining),
                seconds: start.elapsed().as_secs_f64(),
                smooth: limits.smooth,
            })?;
            if self.history.wants_checkpoint() {
                let start = Instant::now();
                let cells = self.pattern()?;
                self.history.add_checkpoint(cells, start.elapsed());
            }
            if limits.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
        Ok(())
    }

    /// A second-order world runs backwards when its present and past change places.
    fn step_back(&mut self, generations: &BigUint, limits: Limits) -> Result<()> {
        if !self.rule().is_reversible() {
            return Err(SimulationError::Unsupported(format!(
                "the rule {} cannot run backwards; only SecondOrder rules can",
                self.rule().law_text()
            )));
        }
        let now = self.pattern()?;
        let mut mirror = Self::from_seed(Seed::Cells(now.time_reversed()), self.rule(), BigInt::ZERO, &self.options)?;
        let outcome = mirror.step_by(&generations.clone().into(), limits);
        let change = now.toggled(&mirror.pattern()?.time_reversed());
        self.with_any_engine(|engine| engine.toggle(&change))?;
        self.history.advance(&-mirror.generation(), Default::default());
        outcome
    }

    /// Changes between `cpu` and `hashlife` when the other promises to be faster.
    fn govern(&mut self, lap: governor::Lap) -> Result<()> {
        if self.options.engine.is_some()
            || choice::objection(EngineKind::HashLife, self.rule()).is_some()
            || !self.governor.doubts(self.kind, lap)
        {
            return Ok(());
        }
        let population = as_float(&self.population()?);
        if self.governor.confirms(self.kind, lap, population) {
            // If the other engine has no room, staying is right.
            self.switch_to(&[self.other_plane_engine()])
                .unwrap_or_else(|error| log::info!("staying on {}: {error}", self.kind));
        }
        Ok(())
    }

    fn other_plane_engine(&self) -> EngineKind {
        if self.kind == EngineKind::HashLife { EngineKind::Cpu } else { EngineKind::HashLife }
    }

    fn switch_to(&mut self, kinds: &[EngineKind]) -> Result<()> {
        let seed = Seed::Cells(self.pattern()?);
        (self.kind, self.engine) = build(kinds, self.rule(), &seed, &self.options)?;
        log::info!("on {} from generation {}", self.kind, self.generation());
        Ok(())
    }

    /// Uses a named engine from now on, or chooses again.
    pub(crate) fn set_engine(&mut self, engine: Option<EngineKind>) -> Result<()> {
        let options = self.options.with_engine(engine);
        let kinds = choice::candidates(self.rule(), &Pattern::default(), &options);
        if kinds[0] != self.kind && !(engine.is_none() && self.rule().topology().is_plane()) {
            self.switch_to(&kinds)?;
        }
        (self.options, self.governor) = (options, Governor::default());
        Ok(())
    }

    /// Calls the engine. If its device fails, the world is rebuilt from the history for another try.
    fn with_engine<T>(&mut self, mut call: impl FnMut(&mut dyn Engine) -> Result<T>) -> Result<T> {
        match call(&mut *self.engine) {
            Err(SimulationError::Device(cause)) => {
                self.device_failures += 1;
                self.rebuild().map_err(|error| SimulationError::Device(format!("{cause}; then {error}")))?;
                let (generation, device) = (crate::text::grouped(self.generation()), self.device());
                self.notices.push(format!(
                    "the graphics device failed ({cause}); generation {generation} was restored on {device}"
                ));
                self.with_engine(call)
            }
            outcome => outcome,
        }
    }

    /// Like [`Self::with_engine`]; but what one engine of the plane cannot hold, the other may.
    fn with_any_engine<T>(&mut self, mut call: impl FnMut(&mut dyn Engine) -> Result<T>) -> Result<T> {
        match self.with_engine(&mut call) {
            Err(error @ (SimulationError::OutOfMemory(_) | SimulationError::Unsupported(_)))
                if self.options.engine.is_none() && self.rule().topology().is_plane() =>
            {
                self.switch_to(&[self.other_plane_engine()]).map_err(|_| error)?;
                self.with_engine(call)
            }
            outcome => outcome,
        }
    }
}

pub(crate) fn as_float(number: &BigUint) -> f64 {
    number.to_f64().unwrap_or(f64::MAX).min(f64::MAX)
}
