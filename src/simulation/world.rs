//! The [`Simulation`] type: how one is made, and what can be read from it.

use super::build;
use super::history::History;
use super::probe::GpuProbe;
use super::seed::{SavedCells, Seed};
use super::selector::Selector;
use super::slot::EngineSlot;
use crate::engine::{EngineError, EngineKind, EngineResult, Options, Picture, Result, Survey};
use crate::format::Document;
use crate::memory::Claim;
use crate::pattern::raster::View;
use crate::{Pattern, Rect, Rule, Soup};
use num_bigint::{BigInt, BigUint};
use std::time::Instant;

/// Cells advancing under a rule, on the fastest engine for them.
pub struct Simulation {
    /// This comes before `claim`, so that the engines are dropped before their memory counts as free.
    pub(super) slot: EngineSlot,
    pub(super) selector: Selector,
    pub(super) probe: Option<GpuProbe>,
    /// The moment from which the selector's times are counted.
    pub(super) created: Instant,
    pub(super) saved_cells: Option<SavedCells>,
    pub(super) options: Options,
    pub(super) history: History,
    /// The memory that the history should have, if the limit leaves that much.
    pub(super) history_allowance: u64,
    /// The part of a shared memory budget that the engines and the history take.
    pub(super) claim: Claim,
    pub(super) notices: Vec<String>,
}

impl Simulation {
    /// Starts from a document's cells, rule and generation. Cells beyond a bounded grid are left out.
    pub fn new(document: &Document, options: &Options) -> Result<Self> {
        Self::from_seed(Seed::Cells(document.pattern.clone()), &document.rule, document.generation.clone(), options)
    }

    /// Starts from a bounded grid filled at random. A soup is the same on every engine and in
    /// every release.
    pub fn from_soup(soup: Soup, rule: &Rule, options: &Options) -> Result<Self> {
        let rect = rule.topology().rect().ok_or(EngineError::UnboundedSoup)?;
        Self::from_seed(Seed::Soup(soup, rect), rule, BigInt::ZERO, options)
    }

    pub(crate) fn from_seed(seed: Seed, rule: &Rule, generation: BigInt, options: &Options) -> Result<Self> {
        Ok(Self::build(seed, rule, generation, options)?)
    }

    pub(super) fn build(seed: Seed, rule: &Rule, generation: BigInt, options: &Options) -> EngineResult<Self> {
        let seed = seed.checked(rule)?;
        let kinds = seed.candidates(rule, options);
        let built = build::first_that_works(&kinds, rule, &seed, &options.in_place_of(&Claim::default()))?;
        let mut world = Self::without_engine(History::new(seed, rule.clone(), generation), built.kind, options);
        world.put_in_place(built);
        world.record_initial_reason(&kinds);
        Ok(world)
    }

    pub(super) fn without_engine(history: History, kind: EngineKind, options: &Options) -> Self {
        Self {
            slot: EngineSlot::empty(kind),
            selector: Selector::default(),
            probe: None,
            created: Instant::now(),
            saved_cells: None,
            options: options.clone(),
            history,
            history_allowance: 0,
            claim: options.empty_claim(),
            notices: Vec::new(),
        }
    }

    /// Lets the history use this much memory. With any amount above zero, it keeps what undo and rewind need.
    pub(crate) fn allow_history(&mut self, bytes: u64) {
        self.history_allowance = bytes;
        self.update_claim();
    }

    pub(super) fn update_claim(&mut self) {
        if self.options.budget.is_none() && self.history_allowance == 0 {
            return;
        }
        let engine_bytes = self.slot.bytes();
        // The history gets half of the free memory, and the other half is left for jobs.
        let history_room = self.own_options().memory_limit.saturating_sub(engine_bytes) / 2;
        self.history.set_budget(self.history_allowance.min(history_room.max(1)));
        let saved_bytes = self.saved_cells.as_ref().map_or(0, |saved| saved.bytes);
        self.claim.set(engine_bytes + self.history.bytes() + saved_bytes);
    }

    /// Returns the options, with the memory limit reduced to what other worlds and jobs leave to this world.
    pub(super) fn own_options(&self) -> Options {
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
        self.slot.kind()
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
        Ok(self.read_all()?)
    }

    pub(super) fn read_all(&mut self) -> EngineResult<Pattern> {
        match self.unchanged_seed() {
            Some(Seed::Cells(cells)) if !self.slot.has_engine() => Ok(cells),
            _ => self.inspect(|engine| engine.read(None)),
        }
    }

    /// Returns the cells, with a lower peak of memory than [`Self::pattern`] has.
    pub(crate) fn into_pattern(mut self) -> Result<Pattern> {
        Ok(self.take_cells()?)
    }

    /// The present cells, rule and generation.
    pub fn document(&mut self) -> Result<Document> {
        Ok(Document { generation: self.generation().clone(), ..Document::new(self.pattern()?, self.rule().clone()) })
    }

    pub(crate) fn engine_bytes(&self) -> u64 {
        self.slot.engine_bytes()
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    /// Describes the hardware that the engine runs on.
    pub(crate) fn device(&self) -> String {
        self.slot.device().unwrap_or_else(|| "suspended".into())
    }

    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    pub(crate) fn history_mut(&mut self) -> &mut History {
        &mut self.history
    }

    pub(crate) fn add_notice(&mut self, notice: String) {
        self.notices.push(notice);
    }

    /// Returns the messages for the user that have collected since the last call.
    pub(crate) fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    pub(crate) fn survey(&mut self) -> Result<Survey> {
        Ok(self.count()?)
    }

    pub(super) fn count(&mut self) -> EngineResult<Survey> {
        self.inspect(|engine| engine.survey())
    }

    pub(crate) fn rasterise(&mut self, view: &View) -> Result<Picture> {
        Ok(self.with_any_engine(|engine| engine.rasterise(view))?)
    }
}
