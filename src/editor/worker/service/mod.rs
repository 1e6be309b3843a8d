//! The worker's loop: obey orders, run at the wished speed, and publish frames.

mod frames;

use super::lookout::Lookout;
use super::order::{Mark, Order, Sheet, Snapshot};
use super::rework::{Carried, Rework};
use super::{Event, Shared, Waker, Wishes};
use crate::engine::{Result, Survey};
use crate::format::Document;
use crate::render::afterglow::Afterglow;
use crate::simulation::history::{EpochId, Moment};
use crate::simulation::pacing::Pacer;
use crate::simulation::{Limits, Seed, as_float};
use crate::sync::lock;
use crate::{BigInt, Pattern, Progress, Rect, Rule, Simulation, SimulationError, text};
use hashbrown::HashMap;
use num_traits::{Signed, Zero};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

pub(super) struct Service {
    world: Simulation,
    shared: Arc<Shared>,
    waker: Waker,
    wishes: Wishes,
    /// By the epoch in which their world began.
    sheets: HashMap<EpochId, Sheet>,
    serial: u64,
    /// Present while running.
    pacer: Option<Pacer>,
    /// A whole run is one undo.
    is_run_remembered: bool,
    lookout: Option<Lookout>,
    carried: Option<Carried>,
    afterglow: Afterglow,
    surveyed: Option<(Moment, Survey)>,
    graphed_root: EpochId,
    is_stale: bool,
    /// Whether a running world owes the window a picture, even with a population that is out of date.
    is_hurried: bool,
    /// While running, frames wait until then, so that they take a small share of the time.
    next_frame: Instant,
}

impl Service {
    pub(super) fn new(world: Simulation, sheet: Sheet, shared: Arc<Shared>, waker: Waker) -> Self {
        let (root, saved) = (world.history().root(), Some(Mark::of(&world)));
        Self {
            world,
            shared,
            waker,
            wishes: Wishes::default(),
            sheets: [(root, Sheet { saved, ..sheet })].into(),
            serial: 0,
            pacer: None,
            is_run_remembered: false,
            lookout: None,
            carried: None,
            afterglow: Afterglow::default(),
            surveyed: None,
            graphed_root: root,
            is_stale: true,
            is_hurried: false,
            next_frame: Instant::now(),
        }
    }

    pub(super) fn serve(&mut self) {
        while let Some(order) = self.wait() {
            let is_order = order.is_some();
            match order {
                Some((serial, order)) => {
                    self.serial = serial;
                    self.guarded(|service| service.obey(order));
                    self.is_stale = true;
                }
                None if self.is_hurried => {
                    self.publish();
                    continue;
                }
                None => self.guarded(Self::run_a_while),
            }
            let is_idle = {
                let mut exchange = lock(&self.shared.exchange);
                exchange.busy_since = None;
                exchange.orders.is_empty() && (is_order || self.pacer.is_none())
            };
            if self.is_stale && (is_idle || Instant::now() >= self.next_frame) {
                self.publish();
            }
        }
    }

    /// Sleeps until there is something to do, and gives the next order if there is one. `None` closes.
    fn wait(&mut self) -> Option<Option<(u64, Order)>> {
        let next_step = self.pacer.as_ref().map(|pacer| pacer.next_due(self.wishes.speed));
        let next_look = self.world.is_standing_in().then(|| Instant::now() + Duration::from_millis(100));
        let wake = next_step.into_iter().chain(self.is_stale.then_some(self.next_frame)).chain(next_look).min();
        let patience = wake.map_or(Duration::from_secs(1 << 24), |wake| wake.saturating_duration_since(Instant::now()));
        let waited = self.shared.news.wait_timeout_while(lock(&self.shared.exchange), patience, |exchange| {
            !exchange.has_news && exchange.orders.is_empty()
        });
        let mut exchange = waited.unwrap_or_else(PoisonError::into_inner).0;
        exchange.has_news = false;
        self.is_hurried = std::mem::take(&mut exchange.is_urgent) && self.pacer.is_some() && exchange.orders.is_empty();
        if self.wishes != exchange.wishes {
            (self.wishes, self.is_stale) = (exchange.wishes.clone(), true);
            self.world.allow_history(self.wishes.history_bytes);
        }
        self.shared.run_progress.reset();
        self.shared.order_progress.reset();
        self.shared.order_progress.report(0.0);
        exchange.busy_since = exchange.orders.front().map(|_| Instant::now());
        (!exchange.is_closing).then(|| exchange.orders.pop_front())
    }

    fn emit(&self, event: Event) {
        lock(&self.shared.exchange).events.push(event);
        (self.waker)();
    }

    fn halt(&mut self) {
        self.is_stale |= self.pacer.take().is_some();
        self.emit(Event::Halted(self.serial));
    }

    /// Turns an error or a panic into a message. After a panic the world is built again from its history.
    fn guarded(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        match catch_unwind(AssertUnwindSafe(|| work(self))) {
            Ok(Ok(()) | Err(SimulationError::Cancelled)) => {}
            Ok(Err(error)) => self.emit(Event::Failure(error.to_string())),
            Err(panic) => {
                let is_rebuilt = matches!(catch_unwind(AssertUnwindSafe(|| self.world.rebuild())), Ok(Ok(())));
                let fate = if is_rebuilt {
                    "The world was restored, and can be saved"
                } else {
                    "Save the world under a new name, or undo"
                };
                self.halt();
                self.emit(Event::Failure(format!(
                    "an internal error stopped the simulation: {}. {fate}",
                    text::panic_message(&*panic)
                )));
            }
        }
        self.world.take_notices().into_iter().for_each(|notice| self.emit(Event::Notice(notice)));
    }

    fn sheet(&self) -> Sheet {
        self.sheets.get(&self.world.history().root()).cloned().unwrap_or_default()
    }

    fn obey(&mut self, order: Order) -> Result<()> {
        let progress = self.shared.order_progress.clone();
        match order {
            Order::Run(runs) => {
                (self.pacer, self.is_run_remembered) = (runs.then(|| Pacer::start(Instant::now())), false);
                // It would keep a core busy while paused, and what it has seen may be stepped past.
                self.lookout.take_if(|lookout| !lookout.has_stopped_run);
            }
            Order::Step(by) if by.is_negative() && !self.is_before_its_epoch() => {
                self.go_to(&(self.world.generation() + by), false, &progress)?
            }
            Order::Step(by) => self.world.undoably(|world| world.advance_with(by, &progress))?,
            Order::GoTo { generation, continues } => self.go_to(&generation, continues, &progress)?,
            Order::Reset => {
                let history = self.world.history();
                self.go_to(&history.epoch(history.root()).start.clone(), false, &progress)?;
            }
            Order::Undo => self.travel(|world| world.undo(&progress))?,
            Order::Redo => self.travel(|world| world.redo(&progress))?,
            Order::Edit(edit) => self.world.undoably(|world| world.edit(&edit))?,
            Order::Rework(rect, rework) => {
                self.world.undoably(|world| rework.apply(&rect, world, &mut self.carried))?;
            }
            Order::Open { start, is_saved } => {
                self.load(start.seed.clone(), &start.rule, start.generation.clone(), Sheet::of(&start), is_saved)?;
                self.show_whole()?;
            }
            Order::Restart(fill) => {
                let seed = fill.map_or(Ok(Seed::Cells(Pattern::default())), |(fill, rect)| {
                    fill.seed(&rect, self.world.options())
                })?;
                let sheet = self.sheet();
                // Work that was not saved is one undo away, and must still be asked about.
                let is_no_loss = sheet.path.is_none() && !sheet.is_unsaved(&self.world);
                let sheet = if sheet.path.is_some() { sheet } else { Sheet::default() };
                self.load(seed, &self.world.rule().clone(), BigInt::ZERO, sheet, is_no_loss)?;
            }
            Order::SetRule { rule, may_cut } => self.set_rule(rule, may_cut)?,
            Order::SetEngine(engine) => self.world.set_engine(engine)?,
            Order::UseNewDevice => self.world.finish()?,
            Order::Snapshot(region, reply) => drop(reply.send(self.snapshot(region))),
            Order::Copy { region, cuts, reply } => drop(reply.send(self.copy(region, cuts))),
            Order::Saved(path, mark) => {
                self.sheets.entry(mark.root).and_modify(|sheet| (sheet.path, sheet.saved) = (Some(path), Some(mark)));
            }
            #[cfg(test)]
            Order::Inspect(inspect) => inspect(&mut self.world),
        }
        Ok(())
    }

    /// Whether a reversible world has been run back past its last edit, and so off the timeline.
    fn is_before_its_epoch(&self) -> bool {
        let history = self.world.history();
        *self.world.generation() < history.epoch(history.now().epoch).start
    }

    fn go_to(&mut self, generation: &BigInt, continues: bool, progress: &Progress) -> Result<()> {
        self.lookout = None;
        if continues {
            self.world.rewind(generation, progress)
        } else {
            self.world.undoably(|world| world.rewind(generation, progress))
        }
    }

    fn travel(&mut self, journey: impl FnOnce(&mut Simulation) -> Result<()>) -> Result<()> {
        let root = self.world.history().root();
        let file = |service: &Self| Some(service.sheet()).map(|sheet| (sheet.path, sheet.notes.name.clone()));
        let before = file(self);
        self.lookout = None;
        journey(&mut self.world)?;
        if self.world.history().root() != root && file(self) != before { self.show_whole() } else { Ok(()) }
    }

    fn show_whole(&mut self) -> Result<()> {
        let bounds = self.world.bounds()?;
        self.publish();
        self.emit(Event::Replaced(bounds));
        Ok(())
    }

    fn load(&mut self, seed: Seed, rule: &Rule, generation: BigInt, sheet: Sheet, is_saved: bool) -> Result<()> {
        self.world.undoably(|world| world.load(seed, rule, generation))?;
        let history = self.world.history();
        self.sheets.retain(|&root, _| history.holds(root));
        self.sheets.insert(history.root(), Sheet { saved: is_saved.then_some(Mark::of(&self.world)), ..sheet });
        self.afterglow = Afterglow::default();
        Ok(())
    }

    fn set_rule(&mut self, rule: Rule, may_cut: bool) -> Result<()> {
        let grid = rule.topology();
        if !may_cut && self.world.bounds()?.is_some_and(|bounds| grid.clip(&bounds) != Some(bounds)) {
            let cells = self.world.pattern()?;
            self.emit(Event::WouldCut(rule, cells.population() - cells.clipped(grid).population()));
            return Ok(());
        }
        self.world.undoably(|world| world.set_rule(&rule))
    }

    fn snapshot(&mut self, region: Option<Rect>) -> Result<Snapshot> {
        let Sheet { path, notes, .. } = self.sheet();
        let document = match region {
            Some(rect) => Document {
                generation: self.world.generation().clone(),
                ..Document::new(self.world.read(&Pattern::solid(&rect))?, self.world.rule().clone())
            },
            None => Document { notes: (*notes).clone(), ..self.world.document()? },
        };
        Ok(Snapshot { document, path, mark: Mark::of(&self.world) })
    }

    fn copy(&mut self, region: Option<Rect>, cuts: bool) -> Result<Snapshot> {
        /// More text than this would choke the programs that it is pasted into.
        const MOST_COPIED_TILES: u64 = 20_000;
        let snapshot = self.snapshot(region.clone())?;
        if snapshot.document.pattern.tile_count() > MOST_COPIED_TILES {
            return Err(SimulationError::Unsupported(
                "that is too much for the clipboard; select less, or save it as a file".into(),
            ));
        }
        region.filter(|_| cuts).map_or(Ok(()), |rect| self.obey(Order::Rework(rect, Rework::Clear)))?;
        Ok(snapshot)
    }

    fn run_a_while(&mut self) -> Result<()> {
        if self.world.is_standing_in() {
            self.world.relieve_stand_in()?;
            self.is_stale |= !self.world.is_standing_in();
        }
        let speed = self.wishes.speed;
        let Some(pacer) = self.pacer.as_mut().filter(|pacer| pacer.next_due(speed) <= Instant::now()) else {
            return Ok(());
        };
        let due = pacer.due(speed, Instant::now());
        let outcome =
            self.run_by(if self.wishes.runs_backwards && self.world.rule().is_reversible() { -due } else { due });
        if outcome.as_ref().is_err_and(|error| *error != SimulationError::Cancelled) {
            self.halt();
        }
        outcome
    }

    fn run_by(&mut self, mut stride: BigInt) -> Result<()> {
        let (before, progress) = (self.world.generation().clone(), self.shared.run_progress.clone());
        let is_wanted = self.wishes.stops_when_stable && !stride.is_negative();
        self.lookout.take_if(|lookout| !is_wanted || lookout.epoch != self.world.history().now().epoch);
        if is_wanted && self.lookout.is_none() {
            self.lookout = Some(Lookout::post(&mut self.world)?);
        }
        if let Some(limit) = self.lookout.as_ref().and_then(Lookout::limit) {
            stride = stride.min(limit - &before).max(BigInt::ZERO);
        }
        if !stride.is_zero() && !std::mem::replace(&mut self.is_run_remembered, true) {
            let place = self.world.history().place.clone();
            self.world.history_mut().remember(place);
        }
        let outcome = self.world.run(&stride, Limits::watched(&progress, self.wishes.speed));
        let done = self.world.generation() - before;
        self.is_stale |= !done.is_zero();
        if let Some(pacer) = &mut self.pacer {
            pacer.record(as_float(done.magnitude()), Instant::now());
        }
        if let Some((generation, ending)) =
            self.lookout.as_mut().and_then(|lookout| lookout.arrival(self.world.generation()))
        {
            self.world.rewind(&generation, &Progress::default())?;
            self.halt();
            self.emit(Event::Notice(format!("stopped: {ending}")));
        }
        outcome
    }
}
