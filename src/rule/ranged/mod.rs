//! Larger than Life rules, and the HROT notation that lists their counts.
//!
//! A [`RangedRule`] is the definition: a radius, a neighbourhood shape (`outline`), and the intervals of counts for
//! birth and survival. `spelling` reads and writes it. Engines use a [`Count`], which is the same rule prepared for
//! running sums. The rule editor uses [`Bands`], whose numbers it can change one at a time.

mod bands;
mod count;
mod outline;
mod range;
mod spelling;

pub(crate) use bands::Bands;
pub(crate) use count::{Count, Figure};

pub(crate) use range::Intervals;
pub(super) use range::RangedRule;
