//! The thread that owns a tab's simulation.
//!
//! Orders wait in a queue. What the window wishes to see, and the frame that answers it, are slots
//! in which the latest wins.

mod beyond;
mod exchange;
mod frame;
mod framer;
mod handle;
mod order;
mod service;
mod settling;
mod stability_watch;

pub(super) use exchange::Event;
pub(super) use frame::{Frame, Wishes};
pub(super) use handle::Worker;
pub(super) use order::{Contents, Order, ReplyTo, Snapshot};
