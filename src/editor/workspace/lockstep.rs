//! Paces two worlds that run in step. Both advance by the same stride, and the next stride waits until both have
//! finished.

use crate::BigInt;
use crate::engine::as_float;
use crate::simulation::pacing::{FRAME, Pacer, Speed};
use num_traits::Zero;
use std::time::Instant;

pub(super) struct Lockstep {
    pub pacer: Pacer,
    /// The longest stride. A stride cannot be cut short, so this is adjusted to take about one frame.
    longest: BigInt,
    /// The stride in progress, and when it began.
    last: Option<(BigInt, Instant)>,
    pub has_begun: bool,
}

impl Lockstep {
    pub(super) fn start() -> Self {
        Self { pacer: Pacer::start(Instant::now()), longest: 1.into(), last: None, has_begun: false }
    }

    /// Returns the next stride, if one is due. Call this only while both worlds are idle.
    pub(super) fn next_stride(&mut self, speed: Speed, now: Instant, generation: &BigInt) -> Option<BigInt> {
        if let Some((stride, since)) = self.last.take() {
            self.pacer.record(as_float(stride.magnitude()), now);
            let took = now.duration_since(since);
            if took > 6 * FRAME {
                self.longest = (stride / 2_u8).max(1.into());
            } else if stride == self.longest && took < 3 * FRAME {
                self.longest *= 2;
            }
        }
        if self.pacer.next_due(speed) > now {
            return None;
        }
        let stride = Some(self.pacer.due(speed, now, generation).min(self.longest.clone()))
            .filter(|stride| !stride.is_zero())?;
        self.last = Some((stride.clone(), now));
        Some(stride)
    }
}
