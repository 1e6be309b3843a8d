//! What the window and the worker share.

use super::frame::{Frame, Wishes};
use super::order::Order;
use crate::editor::graph::Graph;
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
    /// A change of grid was held back, since it would lose this many cells.
    WouldCut(Rule, BigUint),
}

/// Why the worker should look up, least pressing first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Call {
    #[default]
    None,
    News,
    /// The last picture is of no more use, so the next must not wait for a step.
    Picture,
    Close,
}

#[derive(Default)]
pub(super) struct Exchange {
    pub orders: VecDeque<(u64, Order)>,
    pub wishes: Wishes,
    pub call: Call,
    /// Whether a picture has just gone before a step, so that the next step goes before any picture.
    pub owes_step: bool,
    pub frame: Option<Frame>,
    pub events: Vec<Event>,
    /// Since when an order has been in hand.
    pub busy_since: Option<Instant>,
    /// Since when the world has been computed again from its history.
    pub restoring_since: Option<Instant>,
}

#[derive(Default)]
pub(super) struct Shared {
    pub exchange: Mutex<Exchange>,
    pub news: Condvar,
    /// Of the order in hand.
    pub order_progress: Progress,
    /// Cancelled by any order, so that none waits for a long step of a free run.
    pub run_progress: Progress,
    pub restoring_progress: Progress,
    /// Cancelled only when the tab closes.
    pub closing: Progress,
    pub graph: Mutex<Graph>,
}

impl Shared {
    pub(super) fn tell(&self, call: Call, change: impl FnOnce(&mut Exchange)) {
        let mut exchange = lock(&self.exchange);
        change(&mut exchange);
        exchange.call = exchange.call.max(call);
        self.news.notify_one();
    }
}
