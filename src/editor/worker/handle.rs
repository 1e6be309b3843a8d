//! The handle through which a tab talks to its worker.

use super::exchange::{Event, Shared, Wakeup};
use super::frame::{Frame, FrameRequest};
use super::order::Order;
use super::service::Service;
use crate::editor::graph::Graph;
use crate::editor::jobs::Waker;
use crate::simulation::RecoveryWatcher;
use crate::sync::{lock, thread_with_large_stack};
use crate::{BigInt, Simulation};
use std::sync::{Arc, MutexGuard};
use std::thread::JoinHandle;
use std::time::Instant;

fn recovery_watcher(shared: Arc<Shared>, waker: Waker) -> RecoveryWatcher {
    let progress = shared.restoring_progress.clone();
    let announce = move |is_restoring: bool| {
        let mut exchange = lock(&shared.exchange);
        exchange.restoring_since = is_restoring.then(Instant::now);
        if is_restoring && exchange.wakeup != Wakeup::Close {
            shared.restoring_progress.reset();
        }
        drop(exchange);
        waker();
    };
    RecoveryWatcher { progress, announce: Box::new(announce) }
}

pub(in crate::editor) struct Worker {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
    /// How many orders have been sent.
    pub sent: u64,
}

impl Worker {
    /// Starts the thread. Also returns a first frame, which has no picture yet.
    pub(in crate::editor) fn start(
        mut world: Simulation,
        is_shown: bool,
        waker: Waker,
    ) -> std::io::Result<(Self, Frame)> {
        let shared = Arc::new(Shared::default());
        world.watch_recovery(recovery_watcher(shared.clone(), waker.clone()));
        lock(&shared.exchange).request.is_shown = is_shown;
        let mut service = Service::new(world, is_shown, shared.clone(), waker);
        let frame = service.describe();
        let thread = thread_with_large_stack("simulation").spawn(move || service.serve())?;
        Ok((Self { shared, thread: Some(thread), sent: 0 }, frame))
    }

    pub(in crate::editor) fn send(&mut self, mut order: Order) {
        self.sent += 1;
        self.shared.wake(Wakeup::Changed, |exchange| {
            // While the timeline is being dragged, only the latest position matters.
            if let (
                Order::GoTo { continues: continues @ true, .. },
                Some((_, Order::GoTo { continues: earlier, .. })),
            ) = (&mut order, exchange.orders.back())
            {
                *continues = *earlier;
                exchange.orders.pop_back();
            }
            // A brush sends a part in every frame. If each one cut a step short, a slow world would never advance.
            if !matches!(order, Order::Stroke { is_live: true, .. }) {
                self.shared.run_progress.cancel();
            }
            exchange.orders.push_back((self.sent, order));
        });
    }

    /// Abandons the generations that have been ordered. Edits are never dropped.
    pub(in crate::editor) fn cancel(&self) {
        self.shared.wake(Wakeup::Changed, |exchange| {
            exchange.orders.retain(|(_, order)| !matches!(order, Order::Step(_) | Order::GoTo { .. }));
            self.shared.order_progress.cancel();
        });
    }

    /// Replaces the request for frames. With `is_urgent`, the worker cuts its step short to answer it.
    pub(in crate::editor) fn request_frames(&self, request: FrameRequest, is_urgent: bool) {
        if lock(&self.shared.exchange).request != request {
            self.shared.wake(if is_urgent { Wakeup::Picture } else { Wakeup::Changed }, |exchange| {
                exchange.request = request;
                if is_urgent && !exchange.owes_step {
                    self.shared.run_progress.cancel();
                }
            });
        }
    }

    pub(in crate::editor) fn take_updates(&self) -> (Option<Frame>, Vec<Event>) {
        let mut exchange = lock(&self.shared.exchange);
        (exchange.frame.take(), std::mem::take(&mut exchange.events))
    }

    /// Returns when the worker began its present order, and how much of it is done.
    pub(in crate::editor) fn busy(&self) -> Option<(Instant, f32)> {
        lock(&self.shared.exchange).busy_since.map(|since| (since, self.shared.order_progress.fraction()))
    }

    /// Returns the generation that the present order has reached and its last one, if it runs the world.
    pub(in crate::editor) fn jump(&self) -> Option<(BigInt, BigInt)> {
        self.shared.order_progress.generations()
    }

    /// Like [`Self::busy`], for a world that is being restored.
    pub(in crate::editor) fn restoring(&self) -> Option<(Instant, f32)> {
        lock(&self.shared.exchange).restoring_since.map(|since| (since, self.shared.restoring_progress.fraction()))
    }

    pub(in crate::editor) fn cancel_restoring(&self) {
        self.shared.restoring_progress.cancel();
    }

    pub(in crate::editor) fn graph(&self) -> MutexGuard<'_, Graph> {
        lock(&self.shared.graph)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.shared.wake(Wakeup::Close, |_| {
            self.shared.closing.cancel();
            self.shared.run_progress.cancel();
            self.shared.order_progress.cancel();
            self.shared.restoring_progress.cancel();
        });
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}
