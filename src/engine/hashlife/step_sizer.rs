//! Chooses the length of each HashLife step. A length of `n` means `2^n` generations.

use crate::engine::interface::Step;
use num_bigint::BigUint;
use std::time::Duration;

/// Every step goes over the whole pattern, so a run first tries to reach its end in as few steps as possible. Such a
/// step is called a leap. It is judged once it has run for this long.
const LEAP_JUDGING_TIME: Duration = Duration::from_millis(150);
/// A leap is abandoned if it is expected to take longer than this, because the world stays at its old generation when a
/// step is cancelled, and because engines are compared only between steps.
const MAX_LEAP_TIME: Duration = Duration::from_secs(2);
/// The run then continues with steps that double. The first of them is expected to take at most this long.
const FIRST_STEP_TIME: Duration = Duration::from_millis(500);
/// No first step is shorter than this. A trial engine always starts here, so that its speed can be measured soon.
const MIN_FIRST_LENGTH: u64 = 4;
/// While the user is watching, double the step if it takes less than this.
const QUICK: Duration = Duration::from_millis(25);
/// Halve the step if it takes longer than this and doubling did not help.
const SLOW: Duration = Duration::from_millis(200);
/// Double the step if it takes less than this and the last doubling helped.
const SLOWEST: Duration = Duration::from_secs(1);
/// Doubling helped if a step takes less than this many times as long as a step of half the size.
const MAX_TIME_RATIO: f64 = 1.7;
/// After memory has run out, a longer step is tried again once enough steps in a row have needed no collection. The
/// number required starts at this, and doubles each time that memory runs out.
const FIRST_STEPS_BEFORE_RETRY: u32 = 4;

/// A step that is under way.
#[derive(Clone, Copy)]
pub(super) struct Attempt {
    pub length: u32,
    pub is_watched: bool,
    pub is_on_trial: bool,
    pub time: Duration,
    /// The fraction of the step that is done.
    pub fraction: f64,
}

pub(super) struct StepSizer {
    /// The number of generations since the last edit. Steps that start at a multiple of their own size meet the same
    /// squares again.
    age: BigUint,
    may_leap: bool,
    /// Whether the generations ahead have probably been computed before.
    expects_cached_results: bool,
    /// The length from which steps double, once leaps have been given up.
    first_length: u64,
    /// The length of the longest step to take while the user is watching.
    watched_length: u32,
    /// The time taken by a step of half that size.
    shorter_time: Duration,
    /// The length of the current step, and the time spent on it so far. The time adds up over cancelled attempts,
    /// because their results stay cached.
    current_step: (u32, Duration),
    /// The length of the longest step that is expected to fit in the memory limit.
    max_length: u32,
    steps_without_collection: u32,
    steps_before_retry: u32,
}

impl Default for StepSizer {
    fn default() -> Self {
        Self {
            age: BigUint::ZERO,
            may_leap: true,
            expects_cached_results: false,
            first_length: MIN_FIRST_LENGTH,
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
    /// Returns the sizer for a world that has gone back to an earlier generation.
    pub(super) fn for_cached_results() -> Self {
        Self { expects_cached_results: true, ..Self::default() }
    }

    /// Returns the length of the next step. `phases` is the rule's period in time, which is a power of two.
    pub(super) fn length(&self, step: Step, phases: usize) -> u32 {
        // Long steps must start in phase 0, so short steps lead there first.
        if step.phase != 0 {
            return step.phase.trailing_zeros().min(step.at_most.bits() as u32 - 1).min(self.max_length);
        }
        // For the same reason, the steps that are shorter than the period come last.
        let period_length = u64::from(phases.ilog2());
        let min_length = if step.at_most.bits() > period_length { period_length } else { 0 };
        let lowest_bit = (min_length..).find(|&bit| step.at_most.bit(bit)).unwrap_or(0);
        let longest = if step.is_watched {
            u64::from(self.watched_length).min(step.at_most.bits() - 1)
        } else if self.may_leap && self.expects_cached_results {
            // Long steps come first, because those are the ones that start where earlier steps have started.
            step.at_most.bits() - 1
        } else if self.may_leap {
            // Short steps come first, while the pattern is small and they are cheap.
            lowest_bit
        } else {
            self.doubled_length().min(lowest_bit)
        };
        (longest as u32).min(self.max_length)
    }

    fn doubled_length(&self) -> u64 {
        self.age.bits().saturating_sub(1).max(self.first_length)
    }

    fn is_leap(&self, attempt: Attempt) -> bool {
        !attempt.is_watched && u64::from(attempt.length) > self.doubled_length()
    }

    /// Returns whether a step should be abandoned for shorter ones.
    pub(super) fn is_too_long(&self, attempt: Attempt) -> bool {
        let ends_soon = !attempt.is_on_trial && attempt.time < MAX_LEAP_TIME.mul_f64(attempt.fraction);
        self.is_leap(attempt) && attempt.time > LEAP_JUDGING_TIME && !ends_soon
    }

    /// Switches to steps that double, if the unfinished step was a leap. Its results stay cached, and the shorter steps
    /// reuse them.
    pub(super) fn give_up(&mut self, attempt: Attempt) {
        if !self.is_leap(attempt) {
            return;
        }
        self.may_leap = false;
        if !attempt.is_on_trial {
            let fraction_in_time =
                attempt.fraction * FIRST_STEP_TIME.div_duration_f64(attempt.time.max(LEAP_JUDGING_TIME));
            let halvings = (-fraction_in_time.log2()).ceil().max(1.0) as u64;
            self.first_length = u64::from(attempt.length).saturating_sub(halvings).max(MIN_FIRST_LENGTH);
        }
    }

    /// Allows leaps again, because another method takes the next step.
    pub(super) fn forget_speeds(&mut self) {
        self.may_leap = true;
        self.first_length = MIN_FIRST_LENGTH;
        self.current_step = (0, Duration::ZERO);
        self.shorter_time = SLOWEST;
    }

    pub(super) fn record_time(&mut self, length: u32, time: Duration) {
        let earlier = if self.current_step.0 == length { self.current_step.1 } else { Duration::ZERO };
        self.current_step = (length, earlier + time);
    }

    pub(super) fn note_out_of_memory(&mut self, length: u32) {
        self.max_length = length.saturating_sub(2);
        self.steps_without_collection = 0;
        self.steps_before_retry = self.steps_before_retry.saturating_mul(2);
    }

    pub(super) fn complete(&mut self, length: u32, is_watched: bool, has_collected: bool) {
        self.age += BigUint::from(1_u8) << length;
        let time = std::mem::take(&mut self.current_step.1);
        if !is_watched && time < SLOW && length >= self.watched_length {
            self.watched_length = length;
            self.shorter_time = time;
        } else if is_watched && length == self.watched_length {
            self.adapt(time);
        }
        self.steps_without_collection =
            if has_collected || length != self.max_length { 0 } else { self.steps_without_collection + 1 };
        if self.steps_without_collection >= self.steps_before_retry {
            self.max_length += 1;
            self.steps_without_collection = 0;
        }
    }

    fn adapt(&mut self, time: Duration) {
        let doubling_helped = time < self.shorter_time.mul_f64(MAX_TIME_RATIO);
        if time < QUICK || doubling_helped && time < SLOWEST {
            self.watched_length += 1;
            self.shorter_time = time;
        } else if time > SLOW && !doubling_helped {
            self.watched_length = self.watched_length.saturating_sub(1);
            self.shorter_time = time / 4;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Progress;

    /// Returns the length after many watched steps. `cost` gives the milliseconds that a step of each length takes.
    fn settled(step_sizer: &mut StepSizer, cost: impl Fn(u32) -> f64) -> u32 {
        let at_most = &(BigUint::from(1_u8) << 30_u8);
        let step = Step { at_most, phase: 0, is_watched: true, cancel: &Progress::default() };
        for _ in 0..500 {
            let length = step_sizer.length(step, 1);
            step_sizer.record_time(length, Duration::from_secs_f64(cost(length) / 1000.0));
            step_sizer.complete(length, true, false);
        }
        step_sizer.length(step, 1)
    }

    #[test]
    fn watched_steps_grow_only_while_doubling_helps() {
        assert_eq!(settled(&mut StepSizer::default(), |length| 2_f64.powi(length as i32)), 5);
        assert_eq!(settled(&mut StepSizer::default(), |length| 100.0 + 10.0 * f64::from(length)), 30);
    }

    /// Returns the lengths of the steps of an unwatched run.
    fn lengths(mut step_sizer: StepSizer, generations: u64) -> Vec<u32> {
        let mut at_most = BigUint::from(generations);
        let mut lengths = Vec::new();
        while at_most != BigUint::ZERO {
            let length = step_sizer
                .length(Step { at_most: &at_most, phase: 0, is_watched: false, cancel: &Progress::default() }, 1);
            step_sizer.complete(length, false, false);
            at_most -= 1_u64 << length;
            lengths.push(length);
        }
        lengths
    }

    #[test]
    fn a_run_leaps_unless_that_is_expected_to_take_seconds() {
        assert_eq!(lengths(StepSizer::default(), 1000), [3, 5, 6, 7, 8, 9]);
        assert_eq!(lengths(StepSizer::for_cached_results(), 1000), [9, 8, 7, 6, 5, 3]);

        let time = Duration::from_millis(200);
        let leap = |fraction| Attempt { length: 20, is_watched: false, is_on_trial: false, time, fraction };
        let mut step_sizer = StepSizer::default();
        assert!(!step_sizer.is_too_long(leap(0.2)));
        assert!(step_sizer.is_too_long(Attempt { is_on_trial: true, ..leap(0.2) }));
        assert!(step_sizer.is_too_long(leap(0.03)));
        step_sizer.give_up(leap(0.03));
        assert_eq!(lengths(step_sizer, 1 << 20), [16, 16, 17, 18, 19]);
    }

    #[test]
    fn steps_grow_again_once_memory_has_room() {
        let mut step_sizer = StepSizer::default();
        step_sizer.note_out_of_memory(12);
        assert_eq!(step_sizer.max_length, 10);
        assert_eq!(settled(&mut step_sizer, |_| 1.0), 30);
    }
}
