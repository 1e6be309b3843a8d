//! The worker's loop, which executes orders, runs the world and publishes frames.

use crate::editing::selection_edit::Carried;
use crate::editor::jobs::Waker;
use crate::editor::worker::exchange::{Event, Shared, Wakeup};
use crate::editor::worker::frame::{Frame, FrameRequest};
use crate::editor::worker::frame_builder::FrameBuilder;
use crate::editor::worker::order::Order;
use crate::editor::worker::settling::SettlingCheck;
use crate::editor::worker::stability_watch::StabilityWatch;
use crate::engine::Result;
use crate::simulation::pacing::{FRAME, Pacer};
use crate::sync::lock;
use crate::{Simulation, SimulationError, text};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

/// How often the worker checks whether the GPU is ready, while the CPU runs the world in its place.
const GPU_CHECK_INTERVAL: Duration = Duration::from_millis(100);

pub(super) enum RunState {
    Paused,
    /// The run has started, but has not advanced yet. Its first step adds an undo point.
    Starting(Pacer),
    Running(Pacer),
}

impl RunState {
    pub(super) fn pacer(&mut self) -> Option<&mut Pacer> {
        match self {
            Self::Paused => None,
            Self::Starting(pacer) | Self::Running(pacer) => Some(pacer),
        }
    }
}

/// What there is to do next.
enum Task {
    Execute(u64, Box<Order>),
    /// The window needs a picture at once, even if the population is out of date.
    PublishPictureNow,
    Run,
    Close,
}

pub(in crate::editor::worker) struct Service {
    pub world: Simulation,
    pub shared: Arc<Shared>,
    waker: Waker,
    pub request: FrameRequest,
    orders_done: u64,
    pub(super) motion: RunState,
    pub watch: Option<StabilityWatch>,
    pub settling: SettlingCheck,
    pub carried: Option<Carried>,
    /// The flag of the stroke that already has its undo step.
    pub last_stroke: Option<Arc<AtomicBool>>,
    /// Whether the last result from a script could not be applied.
    pub has_missed_an_update: bool,
    pub frame_builder: FrameBuilder,
    /// Whether the world or the request has changed since the last frame.
    pub is_stale: bool,
    /// A running world gets no frame before this time, so that frames take only a small share of the time.
    next_frame: Instant,
}

impl Service {
    pub(in crate::editor::worker) fn new(
        mut world: Simulation,
        is_shown: bool,
        shared: Arc<Shared>,
        waker: Waker,
    ) -> Self {
        // With any allowance above zero, the history keeps what undo needs. The first request sets the real allowance.
        world.allow_history(1);
        Self {
            world,
            shared,
            waker,
            request: FrameRequest { is_shown, ..FrameRequest::default() },
            orders_done: 0,
            motion: RunState::Paused,
            watch: None,
            settling: SettlingCheck::default(),
            carried: None,
            last_stroke: None,
            has_missed_an_update: false,
            frame_builder: FrameBuilder::default(),
            is_stale: true,
            next_frame: Instant::now(),
        }
    }

    pub(in crate::editor::worker) fn serve(&mut self) {
        loop {
            let has_executed_an_order = match self.wait() {
                Task::Close => return,
                Task::PublishPictureNow => {
                    self.publish(true);
                    continue;
                }
                Task::Execute(orders_done, order) => {
                    self.orders_done = orders_done;
                    self.is_stale = true;
                    self.guarded(|service| service.execute(*order));
                    true
                }
                Task::Run => {
                    self.guarded(Self::run_a_while);
                    false
                }
            };
            let is_idle = {
                let mut exchange = lock(&self.shared.exchange);
                exchange.busy_since = None;
                exchange.owes_step = false;
                exchange.orders.is_empty() && (has_executed_an_order || self.motion.pacer().is_none())
            };
            let is_between_frames = self.motion.pacer().is_some_and(|pacer| pacer.is_between_frames());
            if self.is_stale && (is_idle || Instant::now() >= self.next_frame && !is_between_frames) {
                self.publish(false);
            }
        }
    }

    /// Sleeps until there is something to do.
    fn wait(&mut self) -> Task {
        let next_step = self.motion.pacer().map(|pacer| pacer.next_due(self.request.speed));
        let next_gpu_check = self.is_waiting_for_gpu().then(|| Instant::now() + GPU_CHECK_INTERVAL);
        let wake = [next_step, self.is_stale.then_some(self.next_frame), next_gpu_check].into_iter().flatten().min();
        let timeout = wake.map_or(Duration::from_secs(1 << 24), |wake| wake.saturating_duration_since(Instant::now()));
        let waited = self.shared.condition.wait_timeout_while(lock(&self.shared.exchange), timeout, |exchange| {
            exchange.wakeup == Wakeup::None && exchange.orders.is_empty()
        });
        let mut exchange = waited.unwrap_or_else(PoisonError::into_inner).0;
        if exchange.wakeup == Wakeup::Close {
            return Task::Close;
        }
        let wakeup = std::mem::take(&mut exchange.wakeup);
        if self.request.speed != exchange.request.speed
            && let Some(pacer) = self.motion.pacer()
        {
            pacer.change_speed(Instant::now());
        }
        if self.request != exchange.request {
            self.request = exchange.request.clone();
            self.is_stale = true;
            self.world.allow_history(self.request.history_bytes.max(1));
        }
        self.shared.run_progress.reset();
        self.shared.order_progress.reset();
        self.shared.order_progress.report(0.0);
        exchange.busy_since = exchange.orders.front().map(|_| Instant::now());
        match exchange.orders.pop_front() {
            Some((orders_done, order)) => Task::Execute(orders_done, Box::new(order)),
            None if wakeup == Wakeup::Picture
                && next_step.is_some_and(|due| !exchange.owes_step || due > Instant::now()) =>
            {
                exchange.owes_step = true;
                Task::PublishPictureNow
            }
            None => Task::Run,
        }
    }

    pub(super) fn is_waiting_for_gpu(&self) -> bool {
        self.request.is_shown && self.world.is_waiting_for_gpu()
    }

    pub(in crate::editor::worker) fn describe(&mut self) -> Frame {
        let frame = self.frame_builder.describe(&self.world);
        self.with_run_state(frame)
    }

    fn with_run_state(&mut self, frame: Frame) -> Frame {
        let reached = self.motion.pacer().and_then(|pacer| pacer.reached);
        Frame {
            orders_done: self.orders_done,
            is_shown: self.request.is_shown,
            is_running: self.motion.pacer().is_some(),
            has_settled: self.settling.has_settled(&self.world),
            speed: self.request.speed,
            reached,
            ..frame
        }
    }

    fn publish(&mut self, may_reuse_count: bool) {
        // The GPU finishes its steps before the clock starts, so that they do not count as the cost of the frame.
        self.guarded(|service| if service.request.is_shown { service.world.finish() } else { service.world.suspend() });
        let start = Instant::now();
        let mut pictured = None;
        if self.request.is_shown {
            self.guarded(|Self { frame_builder, world, shared, request, motion, .. }| {
                let is_running = motion.pacer().is_some();
                frame_builder.survey(
                    world,
                    &shared.graph,
                    may_reuse_count || is_running && frame_builder.can_skip_survey(world, request),
                )?;
                pictured = Some(frame_builder.picture(world, request, is_running)?);
                Ok(())
            });
        }
        let frame = pictured.unwrap_or_else(|| self.frame_builder.describe(&self.world));
        let frame = self.with_run_state(frame);
        lock(&self.shared.exchange).frame = Some(frame);
        if !may_reuse_count {
            self.is_stale = false;
            self.next_frame = start + (FRAME * 3 / 4).max(4 * start.elapsed());
        }
        (self.waker)();
    }

    pub(super) fn emit(&self, event: Event) {
        lock(&self.shared.exchange).events.push(event);
        (self.waker)();
    }

    pub(super) fn halt(&mut self) {
        self.is_stale |= self.motion.pacer().is_some();
        self.motion = RunState::Paused;
        self.emit(Event::Halted(self.orders_done));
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
        for notice in self.world.take_notices() {
            self.emit(Event::Notice(notice));
        }
    }
}
