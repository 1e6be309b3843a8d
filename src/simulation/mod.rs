//! A world in motion: an engine, a rule, a generation and a history. Everything here blocks.

#[cfg(test)]
mod device_tests;
mod edit;
mod engine_selector;
mod engines;
mod gpu_contest;
pub(crate) mod history;
pub(crate) mod pacing;
mod race;
mod race_budget;
mod recovery;
mod resting;
mod rival;
mod start;
mod stored;
#[cfg(test)]
mod tests;
mod travel;

pub use edit::PasteMode;
pub(crate) use edit::{Edit, converted};
pub(crate) use recovery::Watcher;
pub(crate) use start::Start;

use crate::engine::{Engine, EngineKind, Options, Picture, Result, SimulationError, Step, Survey, choice};
use crate::format::Document;
use crate::memory::Claim;
use crate::pattern::raster::View;
use crate::{Pattern, Progress, Rect, Rule, Soup};
use engine_selector::Audition;
use gpu_contest::GpuContest;
use history::History;
use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, ToPrimitive, Zero};
use pacing::{FRAME, Speed};
use race::Race;
use race_budget::RaceBudget;
use recovery::Recovery;
use resting::Resting;
use std::sync::Arc;
use std::time::Instant;
use stored::StoredCells;

/// The cells that a world begins with.
#[derive(Clone)]
pub(crate) enum Seed {
    Cells(Pattern),
    /// Made in place by the engine, and remembered in a few bytes.
    Soup(Soup, Rect),
    /// A checkpoint that is too large for memory.
    Stored(Arc<StoredCells>),
}

/// When to stop advancing early.
#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    pub progress: &'a Progress,
    /// Checked between steps, so that every step can end.
    pub deadline: Option<Instant>,
    /// Whether someone is watching, so that short steps matter more than throughput.
    pub smooth: bool,
    /// The generations a second that they want, unless that is as many as can be.
    pub pace: Option<f64>,
    pub reports: bool,
}

impl<'a> Limits<'a> {
    /// For a run within a longer job, which reports its own progress.
    pub(crate) fn part_of(progress: &'a Progress) -> Self {
        Self { progress, deadline: None, smooth: false, pace: None, reports: false }
    }

    pub(crate) fn reporting(progress: &'a Progress) -> Self {
        Self { reports: true, ..Self::part_of(progress) }
    }

    /// For a slice of a run that someone is watching.
    pub(crate) fn watched(progress: &'a Progress, speed: Speed) -> Self {
        Self { deadline: Some(Instant::now() + FRAME), smooth: true, pace: speed.pace(), ..Self::part_of(progress) }
    }
}

/// One step of an engine.
#[derive(Clone, Copy)]
struct Lap {
    done: f64,
    remaining: f64,
    seconds: f64,
}

impl Lap {
    /// At the pace of this step.
    fn seconds_left(self) -> f64 {
        self.remaining * self.seconds / self.done.max(1.0)
    }
}

/// Cells advancing under a rule, on the fastest engine for them.
pub struct Simulation {
    /// `None` once it is lost or let go. It is then restored from the history when it is next needed.
    engine: Option<Box<dyn Engine>>,
    resting: Option<Resting>,
    kind: EngineKind,
    options: Options,
    race: Option<Race>,
    race_budget: RaceBudget,
    gpu_contest: GpuContest,
    audition: Audition,
    history: History,
    /// The memory that the history should have, if the limit leaves that much.
    history_allowance: u64,
    /// What the engine and the history take of a shared budget.
    claim: Claim,
    recovery: Recovery,
    notices: Vec<String>,
}

impl Seed {
    fn candidates(&self, rule: &Rule, options: &Options) -> Vec<EngineKind> {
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

    /// Without what lies off the grid.
    fn checked(self, rule: &Rule) -> Result<Self> {
        let grid = rule.topology();
        match self {
            Self::Cells(cells) if cells.has_states_from(rule.states()) => {
                Err(SimulationError::Unsupported(format!("the pattern has states that the rule {rule} lacks")))
            }
            Self::Cells(cells) => Ok(Self::Cells(cells.clipped(grid))),
            Self::Soup(soup, rect) => Ok(grid
                .rect()
                .or_else(|| grid.clip(&rect))
                .map_or(Self::Cells(Pattern::default()), |rect| Self::Soup(soup, rect))),
            Self::Stored(_) => Ok(self),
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
        let kinds = seed.candidates(rule, options);
        let built = engines::build(&kinds, rule, &seed, &options.in_place_of(&Claim::default()))?;
        let mut world = Self::without_engine(History::new(seed, rule.clone(), generation), built.kind, options);
        world.put_in_place(built);
        Ok(world)
    }

    fn without_engine(history: History, kind: EngineKind, options: &Options) -> Self {
        Self {
            engine: None,
            resting: None,
            kind,
            options: options.clone(),
            race: None,
            race_budget: RaceBudget::default(),
            gpu_contest: GpuContest::default(),
            audition: Audition::default(),
            history,
            history_allowance: 0,
            claim: options.empty_claim(),
            recovery: Recovery::default(),
            notices: Vec::new(),
        }
    }

    /// With any memory for it, the history keeps what undo and rewind need.
    pub(crate) fn allow_history(&mut self, bytes: u64) {
        self.history_allowance = bytes;
        self.update_claim();
    }

    fn update_claim(&mut self) {
        if self.options.budget.is_none() && self.history_allowance == 0 {
            return;
        }
        let engine = self.engine_bytes() + self.rival_bytes();
        // The other half of what is left is for jobs.
        let room = self.own_options().memory_limit.saturating_sub(engine) / 2;
        self.history.set_budget(self.history_allowance.min(room.max(1)));
        self.claim.set(engine + self.history.bytes() + self.resting.as_ref().map_or(0, |resting| resting.bytes));
    }

    /// With a limit of what others leave to this world.
    fn own_options(&self) -> Options {
        self.options.in_place_of(&self.claim)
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
        match self.unchanged_seed() {
            Some(Seed::Cells(cells)) if self.engine.is_none() => Ok(cells),
            _ => self.inspect(|engine| engine.read(None)),
        }
    }

    /// Advances by some generations, or goes back by them under a reversible rule.
    pub fn advance(&mut self, generations: impl Into<BigInt>) -> Result<()> {
        self.advance_with(generations, &Progress::default())
    }

    /// Like [`Self::advance`], reporting to `progress`. Cancelling leaves a whole generation.
    pub fn advance_with(&mut self, generations: impl Into<BigInt>, progress: &Progress) -> Result<()> {
        self.run(&generations.into(), Limits::reporting(progress))?;
        self.finish_unless_cancelled(progress)
    }

    /// Waits for the steps that a device is still working on.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.finish_unless_cancelled(&Progress::default())
    }

    fn finish_unless_cancelled(&mut self, progress: &Progress) -> Result<()> {
        let waited = self.with_restored_engine(progress, |engine| {
            let start = Instant::now();
            engine.finish().map(|()| start.elapsed())
        })?;
        // On a device that keeps up, this is where most of the time goes.
        self.history.advance(&BigInt::ZERO, waited);
        self.gpu_contest.add_waiting(waited.as_secs_f64());
        Ok(())
    }

    pub(crate) fn engine_bytes(&self) -> u64 {
        self.engine.as_ref().map_or(0, |engine| engine.bytes())
    }

    /// The present cells, rule and generation.
    pub fn document(&mut self) -> Result<Document> {
        Ok(Document { generation: self.generation().clone(), ..Document::new(self.pattern()?, self.rule().clone()) })
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn device(&self) -> String {
        self.engine.as_ref().map_or("resting".into(), |engine| engine.device())
    }

    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    #[cfg(test)]
    pub(crate) fn history_mut(&mut self) -> &mut History {
        &mut self.history
    }

    pub(crate) fn add_notice(&mut self, notice: String) {
        self.notices.push(notice);
    }

    /// What happened on the way that the user should hear of.
    pub(crate) fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    pub(crate) fn survey(&mut self) -> Result<Survey> {
        self.inspect(|engine| engine.survey())
    }

    pub(crate) fn rasterise(&mut self, view: &View) -> Result<Picture> {
        self.with_any_engine(|engine| engine.rasterise(view))
    }

    /// Compiles and tunes now, so that no step has to.
    pub(crate) fn prepare(&mut self) -> Result<()> {
        self.choose_before_running()?;
        self.with_any_engine(|engine| engine.prepare())
    }

    /// The cells, with less memory at the peak than [`Self::pattern`] needs.
    pub(crate) fn into_pattern(mut self) -> Result<Pattern> {
        self.take_cells()
    }

    /// Advances as far as the limits allow; the generation says how far that was.
    pub(crate) fn run(&mut self, generations: &BigInt, limits: Limits) -> Result<()> {
        let outcome = self.follow_timeline(generations, limits);
        self.history.extend_timeline();
        self.update_claim();
        outcome
    }

    fn step_by(&mut self, generations: &BigInt, limits: Limits) -> Result<()> {
        if generations.is_negative() {
            return self.step_back(generations.magnitude(), limits);
        }
        let target = self.generation() + generations;
        let outcome = self.step_to(&target, limits);
        self.pause_race(*self.generation() == target);
        outcome
    }

    fn step_to(&mut self, target: &BigInt, limits: Limits) -> Result<()> {
        let left = |world: &Self| (target - world.generation()).into_parts().1;
        let mut remaining = left(self);
        let whole = as_float(&remaining);
        while !remaining.is_zero() {
            if limits.progress.is_cancelled() {
                return Err(SimulationError::Cancelled);
            }
            let cancel = &self.signal_race(target, limits.progress);
            let (start, odd) = (Instant::now(), self.generation().bit(0));
            let (done, work) = match self.step(Step { at_most: &remaining, odd, smooth: limits.smooth, cancel }) {
                // The rival has arrived.
                Err(SimulationError::Cancelled) if cancel.is_cancelled() && !limits.progress.is_cancelled() => {
                    (BigUint::ZERO, start.elapsed())
                }
                outcome => outcome?,
            };
            let lap =
                Lap { done: as_float(&done), remaining: as_float(&(remaining - &done)), seconds: work.as_secs_f64() };
            self.history.advance(&done.into(), work);
            self.steer(lap, target, limits)?;
            remaining = left(self);
            if limits.reports {
                limits.progress.report(1.0 - as_float(&remaining) / whole);
            }
            self.checkpoint_if_due(limits.progress)?;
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
        self.toggle(&change)?;
        self.history.advance(&-mirror.generation(), Default::default());
        outcome
    }
}

pub(crate) fn as_float(number: &BigUint) -> f64 {
    number.to_f64().unwrap_or(f64::MAX).min(f64::MAX)
}
