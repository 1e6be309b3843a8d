//! The worker's loop, which executes orders, runs the world and publishes frames.

use super::exchange::{Call, Event, Shared};
use super::frame::{Frame, Wishes};
use super::framer::Framer;
use super::order::{Contents, Order, Snapshot};
use super::settling::SettlingCheck;
use super::stability_watch::StabilityWatch;
use crate::editing::selection_edit::{Carried, SelectionEdit};
use crate::editor::jobs::Waker;
use crate::engine::Result;
use crate::format::Document;
use crate::simulation::pacing::{FRAME, Pacer, Speed};
use crate::simulation::{Edit, Limits, Seed, as_float};
use crate::sync::lock;
use crate::{BigInt, Pattern, Progress, Rect, Rule, Simulation, SimulationError, text};
use num_traits::{Signed, Zero};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

/// How often the worker checks whether the GPU is ready, while the CPU runs the world in its place.
const STAND_IN_GLANCE: Duration = Duration::from_millis(100);

enum Motion {
    Paused,
    /// The run has started, but has not advanced yet. Its first step adds an undo point.
    Starting(Pacer),
    Running(Pacer),
}

impl Motion {
    fn pacer(&mut self) -> Option<&mut Pacer> {
        match self {
            Self::Paused => None,
            Self::Starting(pacer) | Self::Running(pacer) => Some(pacer),
        }
    }
}

/// What there is to do next.
enum Chore {
    Obey(u64, Box<Order>),
    /// The window needs a picture at once, even if the population is out of date.
    Hurry,
    Run,
    Close,
}

pub(super) struct Service {
    world: Simulation,
    shared: Arc<Shared>,
    waker: Waker,
    wishes: Wishes,
    serial: u64,
    motion: Motion,
    watch: Option<StabilityWatch>,
    settling: SettlingCheck,
    carried: Option<Carried>,
    /// The flag of the stroke that already has its undo step.
    last_stroke: Option<Arc<AtomicBool>>,
    framer: Framer,
    /// Whether the world or the request has changed since the last frame.
    is_stale: bool,
    /// A running world gets no frame before this time, so that frames take only a small share of the time.
    next_frame: Instant,
}

impl Service {
    pub(super) fn new(mut world: Simulation, is_shown: bool, shared: Arc<Shared>, waker: Waker) -> Self {
        // With any allowance above zero, the history keeps what undo needs. The first request sets the real allowance.
        world.allow_history(1);
        Self {
            world,
            shared,
            waker,
            wishes: Wishes { is_shown, ..Wishes::default() },
            serial: 0,
            motion: Motion::Paused,
            watch: None,
            settling: SettlingCheck::default(),
            carried: None,
            last_stroke: None,
            framer: Framer::default(),
            is_stale: true,
            next_frame: Instant::now(),
        }
    }

    pub(super) fn serve(&mut self) {
        loop {
            let has_obeyed = match self.wait() {
                Chore::Close => return,
                Chore::Hurry => {
                    self.publish(true);
                    continue;
                }
                Chore::Obey(serial, order) => {
                    (self.serial, self.is_stale) = (serial, true);
                    self.guarded(|service| service.obey(*order));
                    true
                }
                Chore::Run => {
                    self.guarded(Self::run_a_while);
                    false
                }
            };
            let is_idle = {
                let mut exchange = lock(&self.shared.exchange);
                (exchange.busy_since, exchange.owes_step) = (None, false);
                exchange.orders.is_empty() && (has_obeyed || self.motion.pacer().is_none())
            };
            let is_between_frames = self.motion.pacer().is_some_and(|pacer| pacer.is_between_frames());
            if self.is_stale && (is_idle || Instant::now() >= self.next_frame && !is_between_frames) {
                self.publish(false);
            }
        }
    }

    /// Sleeps until there is something to do.
    fn wait(&mut self) -> Chore {
        let next_step = self.motion.pacer().map(|pacer| pacer.next_due(self.wishes.speed));
        let next_glance = self.is_waiting_for_gpu().then(|| Instant::now() + STAND_IN_GLANCE);
        let wake = [next_step, self.is_stale.then_some(self.next_frame), next_glance].into_iter().flatten().min();
        let patience = wake.map_or(Duration::from_secs(1 << 24), |wake| wake.saturating_duration_since(Instant::now()));
        let waited = self.shared.news.wait_timeout_while(lock(&self.shared.exchange), patience, |exchange| {
            exchange.call == Call::None && exchange.orders.is_empty()
        });
        let mut exchange = waited.unwrap_or_else(PoisonError::into_inner).0;
        if exchange.call == Call::Close {
            return Chore::Close;
        }
        let call = std::mem::take(&mut exchange.call);
        if self.wishes.speed != exchange.wishes.speed
            && let Some(pacer) = self.motion.pacer()
        {
            pacer.change_speed(Instant::now());
        }
        if self.wishes != exchange.wishes {
            (self.wishes, self.is_stale) = (exchange.wishes.clone(), true);
            self.world.allow_history(self.wishes.history_bytes.max(1));
        }
        self.shared.run_progress.reset();
        self.shared.order_progress.reset();
        self.shared.order_progress.report(0.0);
        exchange.busy_since = exchange.orders.front().map(|_| Instant::now());
        match exchange.orders.pop_front() {
            Some((serial, order)) => Chore::Obey(serial, Box::new(order)),
            None if call == Call::Picture
                && next_step.is_some_and(|due| !exchange.owes_step || due > Instant::now()) =>
            {
                exchange.owes_step = true;
                Chore::Hurry
            }
            None => Chore::Run,
        }
    }

    fn is_waiting_for_gpu(&self) -> bool {
        self.wishes.is_shown && self.world.is_waiting_for_gpu()
    }

    pub(super) fn describe(&mut self) -> Frame {
        let frame = self.framer.describe(&self.world);
        self.signed(frame)
    }

    fn signed(&mut self, frame: Frame) -> Frame {
        let reached = self.motion.pacer().and_then(|pacer| pacer.reached);
        Frame {
            serial: self.serial,
            is_shown: self.wishes.is_shown,
            is_running: self.motion.pacer().is_some(),
            has_settled: self.settling.has_settled(&self.world),
            speed: self.wishes.speed,
            reached,
            ..frame
        }
    }

    fn publish(&mut self, is_hurried: bool) {
        // The GPU finishes its steps before the clock starts, so that they do not count as the cost of the frame.
        self.guarded(|service| if service.wishes.is_shown { service.world.finish() } else { service.world.suspend() });
        let (start, mut pictured) = (Instant::now(), None);
        if self.wishes.is_shown {
            self.guarded(|Self { framer, world, shared, wishes, motion, .. }| {
                let is_running = motion.pacer().is_some();
                framer.survey(
                    world,
                    &shared.graph,
                    is_hurried || is_running && framer.can_skip_survey(world, wishes),
                )?;
                pictured = Some(framer.picture(world, wishes, is_running)?);
                Ok(())
            });
        }
        let frame = pictured.unwrap_or_else(|| self.framer.describe(&self.world));
        let frame = self.signed(frame);
        lock(&self.shared.exchange).frame = Some(frame);
        if !is_hurried {
            (self.is_stale, self.next_frame) = (false, start + (FRAME * 3 / 4).max(4 * start.elapsed()));
        }
        (self.waker)();
    }

    fn emit(&self, event: Event) {
        lock(&self.shared.exchange).events.push(event);
        (self.waker)();
    }

    fn halt(&mut self) {
        self.is_stale |= self.motion.pacer().is_some();
        self.motion = Motion::Paused;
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

    fn obey(&mut self, order: Order) -> Result<()> {
        let progress = self.shared.order_progress.clone();
        match order {
            Order::Run(runs) => {
                self.motion = if runs { Motion::Starting(Pacer::start(Instant::now())) } else { Motion::Paused };
                self.settling.forget_schedule();
                // The watch would keep a core busy during a pause, and the user may step past the ending that it has
                // found.
                self.watch.take_if(|watch| !watch.has_stopped_run);
            }
            Order::Step(by) if by.is_negative() && !self.world.history().is_before_its_epoch() => {
                self.go_to(&(self.world.generation() + by), false, &progress)?
            }
            Order::Step(by) => self.world.undoably(|world| world.advance_with(by, &progress))?,
            Order::Stride { generations, continues } => self.stride(&generations, continues)?,
            Order::GoTo { generation, continues } => self.go_to(&generation, continues, &progress)?,
            Order::Reset => self.go_to(&self.world.history().first_generation().clone(), false, &progress)?,
            Order::Undo => self.travel(|world| world.undo(&progress))?,
            Order::Redo => self.travel(|world| world.redo(&progress))?,
            Order::Edit(edit) => self.change(|world, _| world.edit(&edit))?,
            Order::Probe(cell, state, erases) => {
                erases.store(self.world.cells_in(&Rect::spanning(&cell, &cell))?.state(&cell) == state, Relaxed)
            }
            Order::Stroke { cells, erases, .. } => self.paint(cells, erases)?,
            Order::Flood(flood) => self.change(|world, _| flood.edit(world).and_then(|edit| world.edit(&edit)))?,
            Order::SetGeneration(generation) => self.world.undoably(|world| world.set_generation(generation))?,
            Order::EditSelection(rect, edit) => self.change(|world, carried| edit.apply(&rect, world, carried))?,
            Order::Restart { rule, contents } => self.restart(rule, contents)?,
            Order::Become { document, continues: true } => self.world.turn_into(*document)?,
            Order::Become { document, continues: false } => {
                self.world.add_undo_point();
                self.world.turn_into(*document)?
            }
            Order::SetRule { rule, may_cut } => self.set_rule(rule, may_cut)?,
            Order::SetEngine(engine) => self.world.set_engine(engine)?,
            Order::UseNewDevice if self.wishes.is_shown => self.world.finish()?,
            Order::UseNewDevice => {}
            Order::Snapshot(region, reply) => drop(reply.send(snapshot(&mut self.world, region))),
            Order::SnapshotWithAllEdits(reply) => {
                let mut ahead = self.world.at_last_edit();
                drop(reply.send(snapshot(ahead.as_mut().unwrap_or(&mut self.world), None)))
            }
            Order::Copy { region, cuts, reply } => drop(reply.send(self.copy(region, cuts))),
            Order::Duplicate(reply) => drop(reply.send(self.world.duplicate())),
            #[cfg(test)]
            Order::Inspect(inspect) => inspect(&mut self.world),
        }
        Ok(())
    }

    fn paint(&mut self, cells: Pattern, erases: Arc<AtomicBool>) -> Result<()> {
        let edit = if erases.load(Relaxed) {
            Edit { cleared: cells, ..Edit::default() }
        } else {
            Edit { cells, ..Edit::default() }
        };
        if self.last_stroke.as_ref().is_some_and(|last| Arc::ptr_eq(last, &erases)) {
            return self.world.edit(&edit);
        }
        let epoch = self.world.history().now().epoch;
        self.change(|world, _| world.edit(&edit))?;
        if self.world.history().now().epoch != epoch {
            self.last_stroke = Some(erases);
        }
        Ok(())
    }

    fn restart(&mut self, rule: Option<Rule>, contents: Contents) -> Result<()> {
        let rule = rule.unwrap_or_else(|| self.world.rule().clone());
        let seed = match contents {
            Contents::Empty => Seed::Cells(Pattern::default()),
            Contents::Soup(fill, rect) => fill.seed(&rect, self.world.options())?,
            Contents::Cells(cells) => Seed::Cells(cells),
        };
        self.world.undoably(|world| world.load(seed, &rule, BigInt::ZERO))?;
        self.framer.generated_roots.insert(self.world.history().root());
        Ok(())
    }

    /// Applies an edit or a change of rule. A change in the past replaces the future, and a notice says so.
    fn change(&mut self, change: impl FnOnce(&mut Simulation, &mut Option<Carried>) -> Result<()>) -> Result<()> {
        let history = self.world.history();
        let (epoch, last, edits_ahead) = (history.now().epoch, history.span().1, history.edits_ahead());
        let outcome = self.world.undoably(|world| change(world, &mut self.carried));
        if self.world.history().now().epoch != epoch && (edits_ahead > 0 || last > *self.world.generation()) {
            let edits =
                if edits_ahead > 0 { format!(", with {},", text::counted(edits_ahead, "edit")) } else { String::new() };
            let last = text::grouped(last);
            self.emit(Event::Notice(format!(
                "this begins a new future. The one up to generation {last}{edits} comes back with Undo"
            )));
        }
        outcome
    }

    fn go_to(&mut self, generation: &BigInt, continues: bool, progress: &Progress) -> Result<()> {
        if continues {
            self.travel(|world| world.rewind(generation, progress))
        } else {
            self.travel(|world| world.undoably(|world| world.rewind(generation, progress)))
        }
    }

    fn travel(&mut self, journey: impl FnOnce(&mut Simulation) -> Result<()>) -> Result<()> {
        self.watch = None;
        journey(&mut self.world)
    }

    fn set_rule(&mut self, rule: Rule, may_cut: bool) -> Result<()> {
        let grid = rule.topology();
        if !may_cut && self.world.bounds()?.is_some_and(|bounds| grid.clip(&bounds) != Some(bounds)) {
            let cells = self.world.pattern()?;
            self.emit(Event::WouldCut(rule, cells.population() - cells.clipped(grid).population()));
            return Ok(());
        }
        self.change(|world, _| world.set_rule(&rule))
    }

    fn copy(&mut self, region: Option<Rect>, cuts: bool) -> Result<Snapshot> {
        /// With more tiles than this, the text would be too long for the programs that it is pasted into.
        const MOST_COPIED_TILES: u64 = 20_000;
        let snapshot = snapshot(&mut self.world, region.clone())?;
        if snapshot.document.pattern.tile_count() > MOST_COPIED_TILES {
            return Err(SimulationError::Unsupported(
                "that is too much for the clipboard; select less, or save it as a file".into(),
            ));
        }
        region.filter(|_| cuts).map_or(Ok(()), |rect| self.obey(Order::EditSelection(rect, SelectionEdit::Clear)))?;
        Ok(snapshot)
    }

    fn stride(&mut self, generations: &BigInt, continues: bool) -> Result<()> {
        if !continues {
            self.world.add_undo_point();
        }
        let closing = self.shared.closing.clone();
        let limits = Limits { deadline: None, ..Limits::watched(&closing, self.wishes.speed) };
        self.world.run(generations, limits).inspect_err(|_| self.halt())
    }

    fn run_a_while(&mut self) -> Result<()> {
        if self.is_waiting_for_gpu() {
            self.world.move_to_gpu_when_ready()?;
            self.is_stale |= !self.world.is_waiting_for_gpu();
        }
        let speed = self.wishes.speed;
        let Some(pacer) = self.motion.pacer().filter(|pacer| pacer.next_due(speed) <= Instant::now()) else {
            return Ok(());
        };
        let direction = if self.wishes.runs_backwards && self.world.rule().is_reversible() { -1 } else { 1 };
        let due = pacer.due(speed, Instant::now(), &(self.world.generation() * direction));
        let outcome = if direction > 0 && self.checks_for_settling() {
            self.run_until_settled(due)
        } else {
            self.run_by(due * direction)
        };
        if outcome.as_ref().is_err_and(|error| *error != SimulationError::Cancelled) {
            self.halt();
        }
        outcome
    }

    /// Returns whether the run is checked for settling, which is when nothing else would ever stop it.
    fn checks_for_settling(&self) -> bool {
        self.wishes.speed == Speed::Unlimited
            && !self.wishes.stops_when_stable
            && self.wishes.repeat.is_none()
            && self.world.history().edits_ahead() == 0
            && SettlingCheck::suits(&self.world, &self.framer.known_survey().population)
    }

    fn run_until_settled(&mut self, stride: BigInt) -> Result<()> {
        let until_next_check = self.settling.next_check(&self.world) - self.world.generation();
        self.run_by(stride.min(until_next_check))?;
        if let Some(verdict) = self.settling.check(&mut self.world, &self.shared.run_progress)? {
            self.halt();
            self.emit(Event::Notice(verdict));
        }
        Ok(())
    }

    fn run_by(&mut self, mut stride: BigInt) -> Result<()> {
        let (before, progress) = (self.world.generation().clone(), self.shared.run_progress.clone());
        // The world's ending cannot be predicted while there are later edits on the timeline.
        let is_wanted =
            self.wishes.stops_when_stable && !stride.is_negative() && self.world.history().edits_ahead() == 0;
        self.watch.take_if(|watch| !is_wanted || watch.epoch != self.world.history().now().epoch);
        if is_wanted && self.watch.is_none() {
            self.watch = Some(StabilityWatch::start(&mut self.world)?);
        }
        if let Some(limit) = self.watch.as_ref().and_then(StabilityWatch::limit) {
            stride = stride.min(limit - &before).max(BigInt::ZERO);
        }
        let first = self.world.history().first_generation().clone();
        let [stop, repeat] =
            [self.wishes.stop, self.wishes.repeat].map(|age| Some(&first + age?).filter(|_| stride.is_positive()));
        if repeat.as_ref().is_some_and(|repeat| before >= *repeat) {
            self.is_stale = true;
            self.motion.pacer().into_iter().for_each(|pacer| pacer.record(1.0, Instant::now()));
            return self.world.rewind(&first, &progress);
        }
        let stop = stop.filter(|stop| *stop > before);
        stride = stop.iter().chain(&repeat).fold(stride, |stride, limit| stride.min(limit - &before));
        self.motion = match std::mem::replace(&mut self.motion, Motion::Paused) {
            Motion::Starting(pacer) if !stride.is_zero() => {
                self.world.add_undo_point();
                Motion::Running(pacer)
            }
            motion => motion,
        };
        let outcome = self.world.run(&stride, Limits::watched(&progress, self.wishes.speed));
        let done = self.world.generation() - before;
        self.is_stale |= !done.is_zero();
        if let Some(pacer) = self.motion.pacer() {
            pacer.record(as_float(done.magnitude()), Instant::now());
        }
        if let Some(stop) = stop.filter(|stop| stop == self.world.generation()) {
            self.halt();
            self.emit(Event::Notice(format!("stopped at generation {}, as the pattern asks", text::grouped(stop))));
        }
        if let Some((generation, ending)) = self.watch.as_mut().and_then(|watch| watch.arrival(self.world.generation()))
        {
            self.world.rewind(&generation, &Progress::default())?;
            self.halt();
            self.emit(Event::Notice(format!("stopped: {ending}")));
        }
        outcome
    }
}

fn snapshot(world: &mut Simulation, region: Option<Rect>) -> Result<Snapshot> {
    let cells = match region {
        Some(rect) => world.cells_in(&rect)?,
        None => world.pattern()?,
    };
    let document = Document { generation: world.generation().clone(), ..Document::new(cells, world.rule().clone()) };
    Ok(Snapshot { document, epoch: world.history().now().epoch, last_epoch: world.history().last_epoch() })
}
