//! Decides when a trial engine runs beside the running engine on the infinite plane, and for how long.
//!
//! HashLife's cost cannot be predicted. So HashLife gets a trial whenever much work is left, for a share of the time
//! that this work would take. While HashLife runs the world, the CPU gets a trial once HashLife has fallen behind the
//! cost that is predicted for the other engines.

use super::costs::CostModel;
use super::measurement::{StepReport, TrialPlan, TrialProgress, WorldSize};
use crate::engine::EngineKind;
use std::time::Duration;

/// Less work than this would be done before a thread had started.
const MIN_WORK_SECONDS: f64 = 0.001;
/// A watched run that is behind by less than this still keeps its speed.
const MIN_WATCHED_WORK_SECONDS: f64 = 0.03;
/// Copying the cells takes about a nanosecond for each byte of the engine, and must be a small part of the work.
const MIN_WORK_SECONDS_PER_BYTE: f64 = 1e-8;
/// If a world has run for less than this, HashLife's trial starts from its first generation.
const NEW_WORLD_SECONDS: f64 = 0.02;
/// A watched run has no end, so it is assumed to go on for this long.
const WATCHED_SECONDS: f64 = 3.0;
/// HashLife's trials may take this share of a long job.
const TRIAL_SHARE: f64 = 0.1;
/// HashLife may run for all of a short job once it reaches this share of the running engine's speed. The share is
/// below 1 because HashLife speeds up as its cache fills, and because its unfinished step is not counted.
const PROMISING_SPEED: f64 = 0.5;
const SHORT_JOB_SECONDS: f64 = 2.0;
/// HashLife starts with an empty cache, so its speed says little for this long.
const WARM_UP_SECONDS: f64 = 0.02;
/// HashLife's speed can fall at any time, so it takes over early only if it is this many times as fast.
const CLEAR_LEAD: f64 = 2.0;
/// Before the first trial the running engine waits for this share of the time that it needs, so that HashLife has
/// the whole machine if it is going to finish quickly.
const HEAD_START_SHARE: f64 = 0.03;
const MAX_HEAD_START_SECONDS: f64 = 0.15;
/// A trial of HashLife ends once it has lasted this long, and twice as long as the work before it. The next trial
/// starts from the running engine's cells, which may have settled meanwhile.
const STALE_TRIAL_SECONDS: f64 = 0.3;
/// A trial that has lasted this long holds too much memory to be kept for a later run.
const LONG_TRIAL_SECONDS: f64 = 0.1;
/// The CPU shows its speed within this time, once it has its cells.
const CPU_TRIAL_SECONDS: f64 = 0.02;
/// HashLife's short first steps take as long as its longer ones. So it is not judged while each step is this many
/// times as fast as the one before.
const ACCELERATION: f64 = 1.2;
/// Copying the cells to the CPU engine costs about as much as this many generations.
const COPYING_GENERATIONS: f64 = 100.0;

/// The state of a trial after a step.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TrialOutcome {
    Undecided,
    Won,
    Lost,
    Aborted,
}

#[derive(Default)]
pub(super) struct TrialPolicy {
    /// The generations and the time of all steps since the pattern was loaded.
    total_generations: f64,
    total_seconds: f64,
    /// The part of `total_seconds` during which HashLife was the trial engine.
    hashlife_trial_seconds: f64,
    /// The value of `total_seconds` when the latest trial began.
    trial_start: f64,
    /// The time for which the running engine waited at the start of that trial.
    head_start: f64,
    /// The value of `total_seconds` from which the CPU may have another trial.
    next_cpu_trial: f64,
    /// The seconds that HashLife has lost against the predicted cost since it was last ahead.
    hashlife_delay: f64,
    /// The generations per second of HashLife's last step.
    hashlife_speed: f64,
}

impl TrialPolicy {
    pub(super) fn add_step(&mut self, step: &StepReport, trial_engine: Option<EngineKind>) {
        self.total_generations += step.generations;
        self.total_seconds += step.seconds;
        if trial_engine == Some(EngineKind::HashLife) {
            self.hashlife_trial_seconds += step.seconds;
        }
    }

    pub(super) fn add_head_start(&mut self, seconds: f64) {
        self.head_start = seconds;
        self.total_seconds += seconds;
        self.hashlife_trial_seconds += seconds;
    }

    pub(super) fn begin_trial(&mut self) {
        self.trial_start = self.total_seconds;
        self.head_start = 0.0;
        self.hashlife_delay = 0.0;
    }

    fn trial_seconds(&self) -> f64 {
        self.total_seconds - self.trial_start
    }

    pub(super) fn is_trial_long(&self) -> bool {
        self.trial_seconds() > LONG_TRIAL_SECONDS
    }

    /// Returns the time that all trials of HashLife may take, given its speed relative to the running engine.
    fn hashlife_allowance(&self, step: &StepReport, relative_speed: f64) -> f64 {
        let seconds_left = if step.run.is_watched { WATCHED_SECONDS } else { step.seconds_left() };
        let job_seconds = self.total_seconds + seconds_left;
        let promise = (relative_speed / PROMISING_SPEED).powi(2).min(1.0);
        let for_any_job = TRIAL_SHARE * job_seconds;
        let for_a_short_job = promise * job_seconds.min(SHORT_JOB_SECONDS);
        for_any_job.max(for_a_short_job).max(WARM_UP_SECONDS)
    }

    /// Plans a trial of HashLife, if enough work and enough of its allowance are left.
    pub(super) fn plan_hashlife_trial(&self, step: &StepReport) -> Option<TrialPlan> {
        // The first step also compiles the rule and visits every cell, so it says little about later steps.
        let is_first_step = self.total_seconds == step.seconds;
        let min_work = if step.run.is_watched { MIN_WATCHED_WORK_SECONDS } else { MIN_WORK_SECONDS };
        let min_work_for_copying = step.engine_bytes as f64 * MIN_WORK_SECONDS_PER_BYTE;
        let has_work_left = step.seconds_left() > min_work.max(min_work_for_copying);
        let has_allowance_left = self.hashlife_trial_seconds <= self.hashlife_allowance(step, 0.0) / 2.0;
        if is_first_step || !has_work_left || !has_allowance_left {
            return None;
        }
        let head_start = if step.run.is_watched || self.hashlife_trial_seconds > 0.0 {
            0.0
        } else {
            (HEAD_START_SHARE * step.seconds_left()).min(MAX_HEAD_START_SECONDS)
        };
        Some(TrialPlan {
            engine: EngineKind::HashLife,
            head_start: Duration::from_secs_f64(head_start),
            max_seed_age: (self.total_seconds < NEW_WORLD_SECONDS).then_some(self.total_generations),
        })
    }

    pub(super) fn judge(&self, step: &StepReport, trial: &TrialProgress, costs: &CostModel) -> TrialOutcome {
        let (is_fast_enough, is_out_of_time) = if trial.engine == EngineKind::HashLife {
            self.judge_hashlife(step, trial, costs)
        } else {
            (true, self.trial_seconds() > CPU_TRIAL_SECONDS.max(self.trial_start / 2.0))
        };
        if trial.is_ahead && (trial.has_reached_target || is_fast_enough) {
            TrialOutcome::Won
        } else if !trial.can_continue {
            TrialOutcome::Aborted
        } else if is_out_of_time {
            TrialOutcome::Lost
        } else {
            TrialOutcome::Undecided
        }
    }

    /// Returns whether HashLife is fast enough to take over, and whether its trial is out of time.
    fn judge_hashlife(&self, step: &StepReport, trial: &TrialProgress, costs: &CostModel) -> (bool, bool) {
        let seconds = self.trial_seconds();
        let running_seconds = seconds - self.head_start;
        let relative_speed = trial.generations * running_seconds / (trial.running_generations.max(1.0) * seconds);
        let is_stale = seconds > STALE_TRIAL_SECONDS.max(2.0 * self.trial_start);
        let is_out_of_time = is_stale || self.hashlife_trial_seconds > self.hashlife_allowance(step, relative_speed);
        let needed_speed = if is_out_of_time { 1.0 } else { CLEAR_LEAD };
        let is_gpu_faster = costs.predict(EngineKind::Gpu).is_some_and(|cost| cost * trial.generations < seconds);
        (relative_speed > needed_speed && !is_gpu_faster, is_out_of_time)
    }

    /// Adds a step of HashLife's to its delay, and returns whether it seems slower than another engine would be.
    pub(super) fn hashlife_seems_slow(&mut self, step: &StepReport, costs: &CostModel) -> bool {
        let speed = step.generations / step.seconds;
        let is_accelerating = speed > ACCELERATION * self.hashlife_speed;
        self.hashlife_speed = speed;
        let predicted_seconds = step.generations * costs.fastest().1;
        self.hashlife_delay = (self.hashlife_delay + step.seconds - predicted_seconds).max(0.0);
        self.is_hashlife_behind() && !is_accelerating
    }

    fn is_hashlife_behind(&self) -> bool {
        let tolerated_delay = (TRIAL_SHARE * self.total_seconds).max(CPU_TRIAL_SECONDS);
        self.hashlife_delay > tolerated_delay && self.total_seconds >= self.next_cpu_trial
    }

    /// Judges HashLife's last step again by the world's new size, because the pattern may have grown a great deal
    /// since it was last counted. Returns whether another engine should be tried.
    pub(super) fn confirm_hashlife_is_slow(
        &mut self,
        step: &StepReport,
        size: WorldSize,
        costs: &mut CostModel,
    ) -> bool {
        let cost_before = costs.fastest().1;
        costs.size = size;
        let correction = step.generations * (costs.fastest().1 - cost_before);
        self.hashlife_delay = (self.hashlife_delay - correction).max(0.0);
        let copying_seconds = COPYING_GENERATIONS * costs.predict_or_guess_cpu();
        let is_slow = self.is_hashlife_behind() && self.hashlife_delay > copying_seconds;
        if is_slow {
            self.next_cpu_trial = 2.0 * self.total_seconds;
        }
        is_slow
    }
}
