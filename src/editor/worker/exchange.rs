//! What the window and the worker share.

use super::frame::{Frame, FrameRequest};
use super::order::Order;
use crate::editor::graph::Graph;
use crate::simulation::history::NotesChange;
use crate::sync::lock;
use crate::{BigUint, Progress, Rule};
use std::collections::VecDeque;
use std::sync::{Condvar, Mutex};
use std::time::Instant;

pub(crate) enum Event {
    Notice(String),
    Failure(String),
    /// The run ended by itself, after this many orders.
    Halted(u64),
    /// The grid was not changed, because that would cut off this many cells.
    WouldCut(Rule, BigUint),
    /// An undo or a redo has changed the notes.
    NotesRestored(NotesChange),
}

/// The reason for waking the worker, from the least urgent to the most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wakeup {
    #[default]
    None,
    Changed,
    /// The last picture no longer covers the view, so the next one must not wait for a step.
    Picture,
    Close,
}

#[derive(Default)]
pub(super) struct Exchange {
    pub orders: VecDeque<(u64, Order)>,
    pub request: FrameRequest,
    pub wakeup: Wakeup,
    /// Whether the last step was delayed for a picture. The next step then comes before any picture.
    pub owes_step: bool,
    pub frame: Option<Frame>,
    pub events: Vec<Event>,
    /// When the worker began the present order.
    pub busy_since: Option<Instant>,
    /// When the worker began to compute the world again from its history.
    pub restoring_since: Option<Instant>,
}

#[derive(Default)]
pub(super) struct Shared {
    pub exchange: Mutex<Exchange>,
    pub condition: Condvar,
    /// The progress of the present order.
    pub order_progress: Progress,
    /// The progress of a running world's step. Any order cancels it, so that no order waits for a long step.
    pub run_progress: Progress,
    pub restoring_progress: Progress,
    /// This is cancelled only when the tab closes.
    pub closing: Progress,
    pub graph: Mutex<Graph>,
}

impl Shared {
    pub(super) fn wake(&self, wakeup: Wakeup, change: impl FnOnce(&mut Exchange)) {
        let mut exchange = lock(&self.exchange);
        change(&mut exchange);
        exchange.wakeup = exchange.wakeup.max(wakeup);
        self.condition.notify_one();
    }
}
