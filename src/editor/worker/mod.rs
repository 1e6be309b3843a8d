//! The one thread that owns the simulation, seen from the window's side.
//!
//! Orders wait in a queue. What the window wishes to see, and the frame that answers it, are slots
//! in which the latest wins.

mod lookout;
pub(super) mod order;
pub(crate) mod rework;
mod service;

use super::graph::Graph;
use crate::analysis::explain::Prospect;
use crate::engine::{Picture, Survey};
use crate::pattern::raster::View;
use crate::render::theme::Theme;
use crate::simulation::Watcher;
use crate::simulation::history::EpochId;
use crate::simulation::pacing::Speed;
use crate::sync::lock;
use crate::{BigInt, EngineKind, Progress, Rect, Rule, Simulation};
use order::{Order, Sheet};
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::Instant;

/// Asks the window to look for news, from any thread.
pub(crate) type Waker = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Wishes {
    pub view: View,
    pub theme: Theme,
    /// Whether the window needs to read the raster itself.
    pub in_memory: bool,
    pub explained: Option<Rect>,
    pub speed: Speed,
    pub runs_backwards: bool,
    pub stops_when_stable: bool,
    pub history_bytes: u64,
}

/// The world at one moment.
#[derive(Clone, Default)]
pub(crate) struct Frame {
    /// How many orders it includes.
    pub serial: u64,
    pub picture: Option<Picture>,
    pub glow: Arc<Vec<u8>>,
    pub prospects: Arc<Vec<Prospect>>,
    pub rule: Rule,
    pub generation: BigInt,
    pub survey: Survey,
    /// The first and last generation of the timeline.
    pub span: (BigInt, BigInt),
    pub epoch: EpochId,
    /// The epoch in which the timeline ends.
    pub last_epoch: EpochId,
    pub sheet: Sheet,
    pub is_unsaved: bool,
    pub engine: Option<EngineKind>,
    pub named_engine: Option<EngineKind>,
    pub device: String,
    /// Generations a second.
    pub reached: Option<f64>,
    pub can_undo: bool,
    pub can_redo: bool,
}

pub(super) enum Event {
    Notice(String),
    Failure(String),
    /// The run ended by itself, after this many orders.
    Halted(u64),
    /// Another world is in place: this part of it is worth showing.
    Replaced(Option<Rect>),
    /// A change of grid was held back, since it would lose this many cells.
    WouldCut(Rule, crate::BigUint),
}

#[derive(Default)]
struct Exchange {
    orders: VecDeque<(u64, Order)>,
    wishes: Wishes,
    frame: Option<Frame>,
    events: Vec<Event>,
    /// Since when an order has been in hand.
    busy_since: Option<Instant>,
    /// Since when the world has been computed again from its history.
    restoring_since: Option<Instant>,
    /// Whether anything has changed since the worker last looked.
    has_news: bool,
    is_urgent: bool,
    is_closing: bool,
}

#[derive(Default)]
struct Shared {
    exchange: Mutex<Exchange>,
    news: Condvar,
    /// Of the order in hand.
    order_progress: Progress,
    /// Cancelled by any order, so that none waits for a long step of a free run.
    run_progress: Progress,
    restoring_progress: Progress,
    graph: Mutex<Graph>,
}

impl Shared {
    fn tell(&self, change: impl FnOnce(&mut Exchange)) {
        let mut exchange = lock(&self.exchange);
        change(&mut exchange);
        exchange.has_news = true;
        self.news.notify_one();
    }
}

fn recovery_watcher(shared: Arc<Shared>, waker: Waker) -> Watcher {
    let progress = shared.restoring_progress.clone();
    let announce = move |is_restoring: bool| {
        let mut exchange = lock(&shared.exchange);
        exchange.restoring_since = is_restoring.then(Instant::now);
        if is_restoring && !exchange.is_closing {
            shared.restoring_progress.reset();
        }
        drop(exchange);
        waker();
    };
    Watcher { progress, announce: Box::new(announce) }
}

pub(super) struct Worker {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
    /// How many orders have been sent.
    pub sent: u64,
}

impl Worker {
    /// Also gives a first frame, which has no picture yet.
    pub(super) fn start(mut world: Simulation, sheet: Sheet, waker: Waker) -> std::io::Result<(Self, Frame)> {
        let shared = Arc::new(Shared::default());
        world.watch_recovery(recovery_watcher(shared.clone(), waker.clone()));
        let mut service = service::Service::new(world, sheet, shared.clone(), waker);
        let frame = service.describe();
        let thread = std::thread::Builder::new()
            .name("simulation".into())
            .stack_size(16 << 20)
            .spawn(move || service.serve())?;
        Ok((Self { shared, thread: Some(thread), sent: 0 }, frame))
    }

    pub(super) fn send(&mut self, mut order: Order) {
        self.sent += 1;
        self.shared.tell(|exchange| {
            // Of a scrub's places only the last matters.
            if let (
                Order::GoTo { continues: continues @ true, .. },
                Some((_, Order::GoTo { continues: earlier, .. })),
            ) = (&mut order, exchange.orders.back())
            {
                *continues = *earlier;
                exchange.orders.pop_back();
            }
            exchange.orders.push_back((self.sent, order));
            self.shared.run_progress.cancel();
        });
    }

    /// Abandons the generations that have been ordered. Edits are never dropped.
    pub(super) fn cancel(&self) {
        self.shared.tell(|exchange| {
            exchange.orders.retain(|(_, order)| !matches!(order, Order::Step(_) | Order::GoTo { .. }));
            self.shared.order_progress.cancel();
        });
    }

    /// If the last picture is of no more use, `is_urgent` gets the next one without waiting for a step.
    pub(super) fn wish(&self, wishes: Wishes, is_urgent: bool) {
        if lock(&self.shared.exchange).wishes != wishes {
            self.shared.tell(|exchange| {
                (exchange.wishes, exchange.is_urgent) = (wishes, exchange.is_urgent || is_urgent);
                if is_urgent {
                    self.shared.run_progress.cancel();
                }
            });
        }
    }

    pub(super) fn take_news(&self) -> (Option<Frame>, Vec<Event>) {
        let mut exchange = lock(&self.shared.exchange);
        (exchange.frame.take(), std::mem::take(&mut exchange.events))
    }

    /// Since when the order in hand has been worked on, and how far it has come.
    pub(super) fn busy(&self) -> Option<(Instant, f32)> {
        lock(&self.shared.exchange).busy_since.map(|since| (since, self.shared.order_progress.fraction()))
    }

    /// Like [`Self::busy`], for a world that is being restored.
    pub(super) fn restoring(&self) -> Option<(Instant, f32)> {
        lock(&self.shared.exchange).restoring_since.map(|since| (since, self.shared.restoring_progress.fraction()))
    }

    pub(super) fn cancel_restoring(&self) {
        self.shared.restoring_progress.cancel();
    }

    pub(super) fn graph(&self) -> MutexGuard<'_, Graph> {
        lock(&self.shared.graph)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.shared.tell(|exchange| {
            exchange.is_closing = true;
            self.shared.run_progress.cancel();
            self.shared.order_progress.cancel();
            self.shared.restoring_progress.cancel();
        });
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}
