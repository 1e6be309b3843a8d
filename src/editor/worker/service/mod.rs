//! The code that runs on a worker's thread.
//!
//! A [`Service`] owns the simulation. Its loop is in `state`, which calls `orders` for each order, and `running`
//! whenever generations are due.

mod orders;
mod running;
mod state;

pub(super) use state::Service;
