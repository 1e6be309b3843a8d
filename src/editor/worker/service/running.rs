//! Advances a running world at its speed, and pauses it when it should stop.

use super::state::{RunState, Service};
use crate::editor::worker::exchange::Event;
use crate::editor::worker::settling::SettlingCheck;
use crate::editor::worker::stability_watch::StabilityWatch;
use crate::engine::{Result, as_float};
use crate::simulation::Limits;
use crate::simulation::pacing::Speed;
use crate::{BigInt, Progress, SimulationError, text};
use num_traits::{Signed, Zero};
use std::time::Instant;

impl Service {
    pub(super) fn stride(&mut self, generations: &BigInt, continues: bool) -> Result<()> {
        if !continues {
            self.world.add_undo_point();
        }
        let closing = self.shared.closing.clone();
        let limits = Limits { deadline: None, ..Limits::watched(&closing, self.request.speed) };
        self.world.run(generations, limits).inspect_err(|_| self.halt())
    }

    pub(super) fn run_a_while(&mut self) -> Result<()> {
        if self.is_waiting_for_gpu() {
            self.world.move_to_gpu_when_ready()?;
            self.is_stale |= !self.world.is_waiting_for_gpu();
        }
        let speed = self.request.speed;
        let Some(pacer) = self.motion.pacer().filter(|pacer| pacer.next_due(speed) <= Instant::now()) else {
            return Ok(());
        };
        let direction = if self.request.runs_backwards && self.world.rule().is_reversible() { -1 } else { 1 };
        let due = pacer.due(speed, Instant::now(), &(self.world.generation() * direction));
        let outcome = if direction > 0 && self.checks_for_settling() {
            self.run_until_settled(due)
        } else {
            self.run_by(due * direction)
        };
        if outcome.as_ref().is_err_and(|error| *error != SimulationError::Cancelled) {
            self.halt();
        }
        outcome
    }

    /// Returns whether the run is checked for settling, which is when nothing else would ever stop it.
    fn checks_for_settling(&self) -> bool {
        self.request.speed == Speed::Unlimited
            && !self.request.stops_when_stable
            && self.request.repeat.is_none()
            && self.world.history().edits_ahead() == 0
            && SettlingCheck::suits(&self.world, &self.frame_builder.known_survey().population)
    }

    fn run_until_settled(&mut self, stride: BigInt) -> Result<()> {
        let until_next_check = self.settling.next_check(&self.world) - self.world.generation();
        self.run_by(stride.min(until_next_check))?;
        if let Some(verdict) = self.settling.check(&mut self.world, &self.shared.run_progress)? {
            self.halt();
            self.emit(Event::Notice(verdict));
        }
        Ok(())
    }

    fn run_by(&mut self, mut stride: BigInt) -> Result<()> {
        let before = self.world.generation().clone();
        let progress = self.shared.run_progress.clone();
        // The world's ending cannot be predicted while there are later edits on the timeline.
        let is_wanted =
            self.request.stops_when_stable && !stride.is_negative() && self.world.history().edits_ahead() == 0;
        self.watch.take_if(|watch| !is_wanted || watch.epoch != self.world.history().now().epoch);
        if is_wanted && self.watch.is_none() {
            self.watch = Some(StabilityWatch::start(&mut self.world)?);
        }
        if let Some(limit) = self.watch.as_ref().and_then(StabilityWatch::limit) {
            stride = stride.min(limit - &before).max(BigInt::ZERO);
        }
        let first = self.world.history().first_generation().clone();
        let [stop, repeat] =
            [self.request.stop, self.request.repeat].map(|age| Some(&first + age?).filter(|_| stride.is_positive()));
        if repeat.as_ref().is_some_and(|repeat| before >= *repeat) {
            self.is_stale = true;
            if let Some(pacer) = self.motion.pacer() {
                pacer.record(1.0, Instant::now());
            }
            return self.world.rewind(&first, &progress);
        }
        let stop = stop.filter(|stop| *stop > before);
        stride = stop.iter().chain(&repeat).fold(stride, |stride, limit| stride.min(limit - &before));
        let returns_to_start = before > first && &before + &stride <= first;
        if returns_to_start {
            stride = &first - &before;
        }
        self.motion = match std::mem::replace(&mut self.motion, RunState::Paused) {
            RunState::Starting(pacer) if !stride.is_zero() => {
                self.world.add_undo_point();
                RunState::Running(pacer)
            }
            motion => motion,
        };
        let outcome = self.world.run(&stride, Limits::watched(&progress, self.request.speed));
        let done = self.world.generation() - before;
        self.is_stale |= !done.is_zero();
        if let Some(pacer) = self.motion.pacer() {
            pacer.record(as_float(done.magnitude()), Instant::now());
        }
        if returns_to_start && *self.world.generation() == first {
            self.halt();
            self.emit(Event::Notice("the world is back at its start. Run again to go further back".into()));
        }
        if let Some(stop) = stop.filter(|stop| stop == self.world.generation()) {
            self.halt();
            self.emit(Event::Notice(format!("stopped at generation {}, as the pattern asks", text::grouped(stop))));
        }
        if let Some((generation, ending)) = self.watch.as_mut().and_then(|watch| watch.arrival(self.world.generation()))
        {
            self.world.rewind(&generation, &Progress::default())?;
            self.halt();
            self.emit(Event::Notice(format!("stopped: {ending}")));
        }
        outcome
    }
}
