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
const MAX_TIME_RATIO: f64 = 1.7;
/// After memory has filled, a longer step is tried again after this many that had room. It doubles each time.
const FIRST_STEPS_BEFORE_RETRY: u32 = 4;

pub(super) struct StepSizer {
    /// Generations since the cells last came from outside. Steps that start at a multiple of their own length meet
    /// the same squares again.
    age: BigUint,
    may_leap: bool,
    /// The longest step to take while someone is watching, and the time of one of half that length.
    watched_length: u32,
    shorter_time: Duration,
    /// The step under way, and its time so far. What a cancelled step has computed is kept.
    current_step: (u32, Duration),
    /// The longest step that the memory limit has not been too small for.
    max_length: u32,
    steps_without_collection: u32,
    steps_before_retry: u32,
}

impl Default for StepSizer {
    fn default() -> Self {
        Self {
            age: BigUint::ZERO,
            may_leap: true,
            watched_length: 0,
            shorter_time: SLOWEST,
            current_step: (0, Duration::ZERO),
            max_length: u32::MAX,
            steps_without_collection: 0,
            steps_before_retry: FIRST_STEPS_BEFORE_RETRY,
        }
    }
}

impl StepSizer {
    pub(super) fn length(&self, step: Step, alternates: bool) -> u32 {
        if alternates && step.odd {
            return 0;
        }
        // Under such a rule a single step has to wait until last, or the next would start from an odd generation.
        let is_even = alternates && step.at_most.bits() > 1;
        let lowest_bit = (u64::from(is_even)..).find(|&bit| step.at_most.bit(bit)).unwrap_or(0);
        let longest = match step.smooth {
            true => u64::from(self.watched_length).min(step.at_most.bits() - 1),
            // Short steps come first, while the pattern is small and they are cheap.
            false if self.may_leap => lowest_bit,
            false => self.doubled_length().min(lowest_bit),
        };
        (longest as u32).min(self.max_length)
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

    pub(super) fn record_time(&mut self, length: u32, time: Duration) {
        let earlier = if self.current_step.0 == length { self.current_step.1 } else { Duration::ZERO };
        self.current_step = (length, earlier + time);
    }

    pub(super) fn note_out_of_memory(&mut self, length: u32) {
        (self.max_length, self.steps_without_collection) = (length.saturating_sub(2), 0);
        self.steps_before_retry = self.steps_before_retry.saturating_mul(2);
    }

    pub(super) fn complete(&mut self, length: u32, is_smooth: bool, has_collected: bool) {
        self.age += BigUint::from(1_u8) << length;
        let time = std::mem::take(&mut self.current_step.1);
        if !is_smooth && time < SLOW && length >= self.watched_length {
            (self.watched_length, self.shorter_time) = (length, time);
        } else if is_smooth && length == self.watched_length {
            self.adapt(time);
        }
        self.steps_without_collection =
            if has_collected || length != self.max_length { 0 } else { self.steps_without_collection + 1 };
        if self.steps_without_collection >= self.steps_before_retry {
            (self.max_length, self.steps_without_collection) = (self.max_length + 1, 0);
        }
    }

    fn adapt(&mut self, time: Duration) {
        let doubling_helped = time < self.shorter_time.mul_f64(MAX_TIME_RATIO);
        if time < QUICK || doubling_helped && time < SLOWEST {
            (self.watched_length, self.shorter_time) = (self.watched_length + 1, time);
        } else if time > SLOW && !doubling_helped {
            (self.watched_length, self.shorter_time) = (self.watched_length.saturating_sub(1), time / 4);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Progress;

    /// The length after many watched steps, given the milliseconds of each length.
    fn settled(step_sizer: &mut StepSizer, cost: impl Fn(u32) -> f64) -> u32 {
        let at_most = &(BigUint::from(1_u8) << 30_u8);
        let step = Step { at_most, odd: false, smooth: true, cancel: &Progress::default() };
        for _ in 0..500 {
            let length = step_sizer.length(step, false);
            step_sizer.record_time(length, Duration::from_secs_f64(cost(length) / 1000.0));
            step_sizer.complete(length, true, false);
        }
        step_sizer.length(step, false)
    }

    #[test]
    fn watched_steps_grow_only_while_that_pays() {
        assert_eq!(settled(&mut StepSizer::default(), |length| 2_f64.powi(length as i32)), 5);
        assert_eq!(settled(&mut StepSizer::default(), |length| 100.0 + 10.0 * f64::from(length)), 30);
    }

    #[test]
    fn steps_grow_again_once_memory_has_room() {
        let mut step_sizer = StepSizer::default();
        step_sizer.note_out_of_memory(12);
        assert_eq!(step_sizer.max_length, 10);
        assert_eq!(settled(&mut step_sizer, |_| 1.0), 30);
    }
}
