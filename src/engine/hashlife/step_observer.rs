//! Watches a step from within: reports its progress, and stops it if it is cancelled or should be planned again.

use super::leaves::Id;
use super::method::{Method, MethodChooser, Work};
use super::step_sizer::{Attempt, StepSizer};
use super::stop::Stop;
use super::worker::Report;
use crate::engine::interface::{Step, as_float};
use std::time::{Duration, Instant};

/// A step that is tried again first goes back over what is cached. That takes less than this, and says nothing about
/// the method's speed.
const CATCHING_UP_TIME: Duration = Duration::from_millis(2);

pub(super) struct StepObserver<'a> {
    step: Step<'a>,
    step_sizer: &'a mut StepSizer,
    method_chooser: Option<&'a mut MethodChooser>,
    method: Method,
    start: Instant,
    attempt: Attempt,
    /// The generations of the step, and those that the caller wants.
    generations: f64,
    wanted_generations: f64,
}

impl<'a> StepObserver<'a> {
    pub(super) fn new(
        step: Step<'a>,
        length: u32,
        is_on_trial: bool,
        step_sizer: &'a mut StepSizer,
        method_chooser: Option<&'a mut MethodChooser>,
    ) -> Self {
        Self {
            step,
            attempt: Attempt { length, is_watched: step.is_watched, is_on_trial, time: Duration::ZERO, fraction: 0.0 },
            step_sizer,
            method: method_chooser.as_ref().map_or(Method::Plain, |chooser| chooser.method()),
            method_chooser,
            start: Instant::now(),
            generations: f64::from(length).exp2().min(f64::MAX),
            wanted_generations: as_float(step.at_most),
        }
    }

    /// Returns whether a sample is wanted.
    pub(super) fn listen(&mut self, report: Report) -> Result<bool, Stop> {
        if self.step.cancel.is_cancelled() {
            return Err(Stop::Cancelled);
        }
        match report {
            Report::Progress(fraction) => {
                self.advance_to(fraction);
                self.step.cancel.report(self.generations_done() / self.wanted_generations);
            }
            Report::Sample(sample) => {
                let left = if self.step.is_watched {
                    f64::INFINITY
                } else {
                    self.wanted_generations - self.generations_done()
                };
                if let Some(chooser) = &mut self.method_chooser {
                    chooser.add_sample(sample, left);
                }
            }
        }
        let chooser = self.method_chooser.as_deref();
        if chooser.is_some_and(|chooser| chooser.method() != self.method) || self.step_sizer.is_too_long(self.attempt) {
            return Err(Stop::Replanned);
        }
        Ok(chooser.is_some_and(MethodChooser::wants_sample))
    }

    fn generations_done(&self) -> f64 {
        self.attempt.fraction * self.generations
    }

    fn advance_to(&mut self, fraction: f64) {
        let fraction = fraction.max(self.attempt.fraction);
        let time = self.start.elapsed();
        if let Some(chooser) = &mut self.method_chooser {
            let is_catching_up = time < CATCHING_UP_TIME && fraction < 1.0;
            let generations = if is_catching_up { 0.0 } else { (fraction - self.attempt.fraction) * self.generations };
            chooser.add_work(Work { generations, seconds: (time - self.attempt.time).as_secs_f64() });
        }
        self.attempt = Attempt { time, fraction, ..self.attempt };
    }

    pub(super) fn finish(mut self, outcome: &Result<Id, Stop>) {
        let has_changed_method = self.method_chooser.as_ref().is_some_and(|chooser| chooser.method() != self.method);
        if has_changed_method {
            return self.step_sizer.forget_speeds();
        }
        self.advance_to(if outcome.is_ok() { 1.0 } else { self.attempt.fraction });
        self.step_sizer.record_time(self.attempt.length, self.attempt.time);
        if outcome.is_err() {
            self.step_sizer.give_up(self.attempt);
        }
    }
}
