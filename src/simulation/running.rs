//! Advances a world step by step.

use super::limits::Limits;
use super::seed::Seed;
use super::selector::Measurement;
use super::world::Simulation;
use crate::engine::{EngineError, EngineResult, Result, Step, as_float};
use crate::rule::Reversal;
use crate::{Pattern, Progress, Rule};
use num_bigint::{BigInt, BigUint};
use num_traits::Signed;
use std::time::{Duration, Instant};

impl Simulation {
    /// Advances by some generations, or goes back by them under a reversible rule.
    pub fn advance(&mut self, generations: impl Into<BigInt>) -> Result<()> {
        self.advance_with(generations, &Progress::default())
    }

    /// Works like [`Self::advance`], and reports to `progress`. A cancelled run stops at a whole generation.
    pub fn advance_with(&mut self, generations: impl Into<BigInt>, progress: &Progress) -> Result<()> {
        self.run(&generations.into(), Limits::reporting(progress))?;
        Ok(self.finish_unless_cancelled(progress)?)
    }

    /// Waits for the steps that a device is still working on.
    pub(crate) fn finish(&mut self) -> Result<()> {
        Ok(self.finish_unless_cancelled(&Progress::default())?)
    }

    fn finish_unless_cancelled(&mut self, progress: &Progress) -> EngineResult<()> {
        let waited = self.with_recovery(progress, |slot| {
            let start = Instant::now();
            slot.call(|engine| engine.finish().map(|()| start.elapsed()))
        })?;
        // When the GPU keeps up with the chosen speed, most of its working time passes here.
        self.history.advance(&BigInt::ZERO, waited);
        self.selector.observe(Measurement::DeviceWait(waited.as_secs_f64()));
        Ok(())
    }

    /// Compiles and tunes the engine now, so that no step has to.
    pub(crate) fn prepare(&mut self) -> Result<()> {
        self.choose_engine_before_running()?;
        Ok(self.with_any_engine(|engine| engine.prepare())?)
    }

    /// Advances as far as the limits allow. [`Self::generation`] then says how far that was.
    pub(crate) fn run(&mut self, generations: &BigInt, limits: Limits) -> Result<()> {
        let outcome = self.follow_timeline(generations, limits);
        self.history.extend_timeline();
        self.update_claim();
        Ok(outcome?)
    }

    /// Advances without regard to the edits that lie ahead on the timeline.
    pub(super) fn step_by(&mut self, generations: &BigInt, limits: Limits) -> EngineResult<()> {
        let target = self.generation() + generations;
        if limits.reports_progress {
            limits.progress.set_generations(self.generation().clone(), target.clone());
        }
        if generations.is_negative() {
            return self.step_back(generations.magnitude(), limits);
        }
        let outcome = self.step_to(&target, limits);
        self.slot.pause_trial();
        if *self.generation() == target {
            self.consult_selector(Measurement::TargetReached, &target)?;
        }
        outcome
    }

    fn step_to(&mut self, target: &BigInt, limits: Limits) -> EngineResult<()> {
        let generations_left = |world: &Self| (target - world.generation()).into_parts().1;
        let mut remaining = generations_left(self);
        let total = as_float(&remaining);
        while remaining != BigUint::ZERO {
            if limits.progress.is_cancelled() {
                return Err(EngineError::Cancelled);
            }
            let done = 1.0 - as_float(&remaining) / total;
            let cancel = if limits.reports_progress { limits.progress.rest(done) } else { limits.progress.child() };
            self.slot.begin_step(target, &cancel);
            let start = Instant::now();
            let (generations, work) = match self.step_once(&remaining, limits.is_watched, &cancel) {
                // The trial engine has reached the target first.
                Err(EngineError::Cancelled) if cancel.is_cancelled() && !limits.progress.is_cancelled() => {
                    let work = start.elapsed();
                    self.history.advance(&BigInt::ZERO, work);
                    (0.0, work)
                }
                outcome => outcome?,
            };
            self.choose_engine_after_step(generations, work, target, limits)?;
            remaining = generations_left(self);
            if limits.reports_progress {
                limits.progress.report(1.0 - as_float(&remaining) / total);
            }
            self.checkpoint_if_due(limits.progress)?;
            if limits.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
        Ok(())
    }

    /// Has the engine take one step. Returns the generations that it advanced by, and the time that it took.
    pub(super) fn step_once(
        &mut self,
        at_most: &BigUint,
        is_watched: bool,
        cancel: &Progress,
    ) -> EngineResult<(f64, Duration)> {
        let step = Step { at_most, phase: self.rule().period().phase_of(self.generation()), is_watched, cancel };
        let (done, work) = self.try_engines(|world| world.step_with_recovery(step))?;
        let generations = as_float(&done);
        self.history.advance(&done.into(), work);
        Ok((generations, work))
    }

    /// Runs another world forwards, in which time is reversed, and then takes its cells.
    fn step_back(&mut self, generations: &BigUint, limits: Limits) -> EngineResult<()> {
        let (rule, start, reverse): (Rule, BigInt, fn(&Pattern) -> Pattern) = match self.rule().reversal() {
            // The first step back needs the phase of the generation before this one.
            Some(Reversal::SwapGenerations) => (self.rule().clone(), 1 - self.generation(), Pattern::time_reversed),
            Some(Reversal::Inverse(inverse)) => (inverse, -self.generation(), Pattern::clone),
            None => return Err(EngineError::Irreversible { rule: self.rule().to_string() }),
        };
        let now = self.read_all()?;
        let mut reversed = Self::build(Seed::Cells(reverse(&now)), &rule, start.clone(), &self.options)?;
        let outcome = reversed.step_to(&(&start + BigInt::from(generations.clone())), limits);
        let change = now.toggled(&reverse(&reversed.read_all()?));
        self.toggle(&change)?;
        self.history.advance(&(start - reversed.generation()), Duration::ZERO);
        outcome
    }
}
