//! The thread that owns a tab's simulation.
//!
//! The tab holds a [`Worker`], and sends each [`Order`] through its queue. It also sets a [`FrameRequest`], which the
//! thread answers with a [`Frame`]. Those two are not queued: a newer one replaces an older one.
//!
//! On the thread, a `Service` executes the orders and runs the world, and its `FrameBuilder` makes the frames.

mod beyond;
mod exchange;
mod frame;
mod frame_builder;
mod handle;
mod order;
mod service;
mod settling;
mod stability_watch;

pub(super) use exchange::Event;
pub(super) use frame::{Frame, FrameRequest};
pub(super) use handle::Worker;
pub(super) use order::{Contents, Order, ReplyTo, Snapshot};
