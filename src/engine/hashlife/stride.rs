//! Chooses the length of each step, as a base-2 logarithm.

use crate::engine::Step;
use num_bigint::BigUint;
use std::time::Duration;

/// Each step goes over the whole pattern, so a run first tries to leap to its end, for this long. If it takes longer,
/// its steps double from the first length, so that it shows progress and can be judged.
const LEAP_TIME: Duration = Duration::from_millis(150);
const FIRST_LENGTH: u64 = 4;
/// While someone is watching, a step that is this quick is followed by a longer one. So is one that was worth its
/// length, up to the slowest. One that was not may take as long as the middle figure.
const QUICK: Duration = Duration::from_millis(25);
const SLOW: Duration = Duration::from_millis(200);
const SLOWEST: Duration = Duration::from_secs(1);
/// A step is worth its length if it takes at most this many times as long as one of half the length.
const WORTHY_GROWTH: f64 = 1.7;
/// After memory has filled, a longer step is tried again after this many that had room. It doubles each time.
const FIRST_PATIENCE: u32 = 4;

pub(super) struct Stride {
    /// Generations since the cells last came from outside. Steps that start at a multiple of their own length meet
    /// the same squares again.
    age: BigUint,
    may_leap: bool,
    /// The longest step to take while someone is watching, and the time of one of half that length.
    smooth: u32,
    shorter_time: Duration,
    /// The step under way, and its time so far. What a cancelled step has computed is kept.
    under_way: (u32, Duration),
    /// The longest step that the memory limit has not been too small for.
    affordable: u32,
    roomy_steps: u32,
    patience: u32,
}

impl Default for Stride {
    fn default() -> Self {
        Self {
            age: BigUint::ZERO,
            may_leap: true,
            smooth: 0,
            shorter_time: SLOWEST,
            under_way: (0, Duration::ZERO),
            affordable: u32::MAX,
            roomy_steps: 0,
            patience: FIRST_PATIENCE,
        }
    }
}

impl Stride {
    pub(super) fn length(&self, step: Step, alternates: bool) -> u32 {
        if alternates && step.odd {
            return 0;
        }
        // Under such a rule a single step has to wait until last, or the next would start from an odd generation.
        let is_even = alternates && step.at_most.bits() > 1;
        let lowest_bit = (u64::from(is_even)..).find(|&bit| step.at_most.bit(bit)).unwrap_or(0);
        let longest = match step.smooth {
            true => u64::from(self.smooth).min(step.at_most.bits() - 1),
            // Short steps come first, while the pattern is small and they are cheap.
            false if self.may_leap => lowest_bit,
            false => self.doubled_length().min(lowest_bit),
        };
        (longest as u32).min(self.affordable)
    }

    fn doubled_length(&self) -> u64 {
        self.age.bits().saturating_sub(1).max(FIRST_LENGTH)
    }

    /// How long a step may take, if it is a leap.
    pub(super) fn leap_time(&self, step: Step, length: u32) -> Option<Duration> {
        (!step.smooth && u64::from(length) > self.doubled_length()).then_some(LEAP_TIME)
    }

    /// What the leap has computed is kept, and the shorter steps need it too.
    pub(super) fn give_up_leaps(&mut self) {
        self.may_leap = false;
    }

    pub(super) fn spend(&mut self, length: u32, time: Duration) {
        let earlier = if self.under_way.0 == length { self.under_way.1 } else { Duration::ZERO };
        self.under_way = (length, earlier + time);
    }

    pub(super) fn note_full(&mut self, length: u32) {
        (self.affordable, self.roomy_steps) = (length.saturating_sub(2), 0);
        self.patience = self.patience.saturating_mul(2);
    }

    pub(super) fn complete(&mut self, length: u32, is_smooth: bool, has_collected: bool) {
        self.age += BigUint::from(1_u8) << length;
        let time = std::mem::take(&mut self.under_way.1);
        if !is_smooth && time < SLOW && length >= self.smooth {
            (self.smooth, self.shorter_time) = (length, time);
        } else if is_smooth && length == self.smooth {
            self.adapt(time);
        }
        self.roomy_steps = if has_collected || length != self.affordable { 0 } else { self.roomy_steps + 1 };
        if self.roomy_steps >= self.patience {
            (self.affordable, self.roomy_steps) = (self.affordable + 1, 0);
        }
    }

    fn adapt(&mut self, time: Duration) {
        let is_worthy = time < self.shorter_time.mul_f64(WORTHY_GROWTH);
        if time < QUICK || is_worthy && time < SLOWEST {
            (self.smooth, self.shorter_time) = (self.smooth + 1, time);
        } else if time > SLOW && !is_worthy {
            (self.smooth, self.shorter_time) = (self.smooth.saturating_sub(1), time / 4);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Progress;

    /// The length after many watched steps, given the milliseconds of each length.
    fn settled(stride: &mut Stride, cost: impl Fn(u32) -> f64) -> u32 {
        let at_most = &(BigUint::from(1_u8) << 30_u8);
        let step = Step { at_most, odd: false, smooth: true, cancel: &Progress::default() };
        for _ in 0..500 {
            let length = stride.length(step, false);
            stride.spend(length, Duration::from_secs_f64(cost(length) / 1000.0));
            stride.complete(length, true, false);
        }
        stride.length(step, false)
    }

    #[test]
    fn watched_steps_grow_only_while_that_pays() {
        assert_eq!(settled(&mut Stride::default(), |length| 2_f64.powi(length as i32)), 5);
        assert_eq!(settled(&mut Stride::default(), |length| 100.0 + 10.0 * f64::from(length)), 30);
    }

    #[test]
    fn steps_grow_again_once_memory_has_room() {
        let mut stride = Stride::default();
        stride.note_full(12);
        assert_eq!(stride.affordable, 10);
        assert_eq!(settled(&mut stride, |_| 1.0), 30);
    }
}
