//! Larger than Life, and its list form HROT.

mod bands;
mod count;
mod outline;
mod range;
mod spelling;

pub(crate) use bands::Bands;
pub(crate) use count::{Count, Figure};

pub(crate) use range::Intervals;
pub(super) use range::Range;
