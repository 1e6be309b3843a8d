//! Chooses the engine for a world from measurements alone.
//!
//! The simulation gives each [`Measurement`] to the [`Selector`], and carries out the [`Decision`] that it gets back.
//! Some decisions ask for another measurement. The selector has no clock, thread or engine of its own, so the same
//! measurements always give the same decisions, and its tests are scripts.
//!
//! One [`CostModel`] predicts what each engine would take for a generation. The [`SwitchPolicy`] uses it to move a
//! world between the CPU and the GPU. HashLife's cost cannot be predicted, so the [`TrialPolicy`] has it run beside
//! another engine for a while and keeps the faster of the two. Both policies only advise the selector, which makes at
//! most one change after a step and records the reason for it.

mod costs;
mod measurement;
mod switching;
#[cfg(test)]
mod tests;
mod trials;

pub(super) use measurement::{
    Cost, Decision, GridSize, Measurement, RunTraits, StepReport, TrialPlan, TrialProgress, TrialState, WorldSize,
    WorldTraits,
};

use super::reason::EngineReason;
use crate::engine::EngineKind;
use costs::CostModel;
use std::time::Duration;
use switching::{Choice, Forecast, SwitchPolicy};
use trials::{TrialOutcome, TrialPolicy};

/// With less work left than this, opening a device and compiling shaders would not pay.
const MIN_PROBE_SECONDS: f64 = 0.5;
/// On the plane the GPU is probed only for a pattern with this many live cells, and at least this density.
const MIN_GPU_POPULATION: f64 = 50_000.0;
const MIN_GPU_DENSITY: f64 = 1.0 / 500.0;

/// Why the selector has asked for the world's size.
#[derive(Clone, Copy)]
enum SizePurpose {
    CompareCpuAndGpu,
    CheckHashLife,
    /// HashLife is about to replace the CPU, and will be judged against the CPU's cost per cell.
    RecordCpuCost,
}

#[derive(Default)]
pub(super) struct Selector {
    costs: CostModel,
    switching: SwitchPolicy,
    trials: TrialPolicy,
    last_step: Option<StepReport>,
    size_purpose: Option<SizePurpose>,
    /// Why the GPU cannot be used, once that is known.
    gpu_obstacle: Option<EngineReason>,
    /// Why each engine was last chosen. If a move fails, the engine that stays keeps its own reason.
    reasons: [EngineReason; EngineKind::ALL.len()],
}

impl Selector {
    pub(super) fn observe(&mut self, measurement: Measurement) -> Decision {
        match measurement {
            Measurement::Step(step) => return self.observe_step(step),
            Measurement::Size(size) => return self.observe_size(size),
            Measurement::HeadStart { seconds, trial } => {
                self.trials.add_head_start(seconds);
                if let Some(step) = self.last_step {
                    return self.judge_trial(&step, &trial);
                }
            }
            Measurement::UnchangedSoup(grid) => {
                self.costs.size = WorldSize { population: 1.0, gpu_grid: Some(grid) };
                let choice = Forecast::for_unchanged_soup().choose_on_cpu(&self.costs);
                return self.follow(choice, EngineKind::Cpu);
            }
            Measurement::TargetReached if self.trials.is_trial_long() => return Decision::StopTrial,
            Measurement::TargetReached => {}
            Measurement::DeviceWait(seconds) => self.switching.add_seconds(seconds),
            Measurement::Probe(costs) => {
                for (engine, cost) in costs {
                    self.costs.set(engine, Some(cost));
                }
                self.switching.compare_soon();
            }
            Measurement::GpuUnavailable(reason) => {
                self.gpu_obstacle = Some(reason);
                self.costs.set(EngineKind::Gpu, None);
            }
        }
        Decision::Continue
    }

    /// Returns why the world runs on `engine`.
    pub(super) fn reason(&self, engine: EngineKind) -> EngineReason {
        self.reasons[engine as usize]
    }

    pub(super) fn set_reason(&mut self, engine: EngineKind, reason: EngineReason) {
        self.reasons[engine as usize] = reason;
    }

    pub(super) fn gpu_obstacle(&self) -> Option<EngineReason> {
        self.gpu_obstacle
    }

    pub(super) fn is_gpu_untried(&self) -> bool {
        self.gpu_obstacle.is_none() && !self.costs.is_measured(EngineKind::Gpu)
    }

    /// Discards the steps that were timed on the previous engine.
    pub(super) fn engine_replaced(&mut self) {
        self.switching.engine_replaced();
    }

    /// Forgets what was learnt about the previous pattern. What is known about the GPU still holds.
    pub(super) fn pattern_replaced(&mut self, is_bounded: bool) {
        self.trials = TrialPolicy::default();
        self.costs.size = WorldSize::default();
        if !is_bounded {
            // On the plane the cost per live cell differs greatly from one pattern to another.
            self.costs.set(EngineKind::Cpu, None);
        }
    }

    fn observe_step(&mut self, step: StepReport) -> Decision {
        self.last_step = Some(step);
        let may_use_gpu = step.engine == EngineKind::Gpu || step.world.suits_gpu && self.gpu_obstacle.is_none();
        let is_sampled = may_use_gpu && step.engine != EngineKind::HashLife && step.generations > 0.0;
        if is_sampled {
            self.switching.add_step(&step);
        }
        let decision = if step.world.suits_hashlife { self.consider_trial(&step) } else { Decision::Continue };
        if decision == Decision::Continue && is_sampled { self.consider_comparison(&step) } else { decision }
    }

    fn observe_size(&mut self, size: WorldSize) -> Decision {
        let (Some(purpose), Some(step)) = (self.size_purpose.take(), self.last_step) else {
            return Decision::Continue;
        };
        match purpose {
            SizePurpose::CompareCpuAndGpu => self.compare_cpu_and_gpu(&step, size),
            SizePurpose::CheckHashLife => self.check_hashlife(&step, size),
            SizePurpose::RecordCpuCost => {
                self.costs.size = size;
                if step.generations > 0.0 {
                    self.costs.record(EngineKind::Cpu, step.seconds / step.generations);
                }
                Decision::AdoptTrial { swap: false }
            }
        }
    }

    fn ask_for_size(&mut self, purpose: SizePurpose) -> Decision {
        self.size_purpose = Some(purpose);
        Decision::MeasureSize
    }

    fn consider_trial(&mut self, step: &StepReport) -> Decision {
        if let TrialState::Running(trial) = &step.trial {
            self.trials.add_step(step, Some(trial.engine));
            return self.judge_trial(step, trial);
        }
        self.trials.add_step(step, None);
        let is_slot_free = matches!(step.trial, TrialState::Absent);
        if step.engine == EngineKind::HashLife {
            if self.trials.hashlife_seems_slow(step, &self.costs) && is_slot_free {
                return self.ask_for_size(SizePurpose::CheckHashLife);
            }
        } else if is_slot_free && let Some(plan) = self.trials.plan_hashlife_trial(step) {
            self.trials.begin_trial();
            return Decision::StartTrial(plan);
        }
        Decision::Continue
    }

    fn judge_trial(&mut self, step: &StepReport, trial: &TrialProgress) -> Decision {
        match self.trials.judge(step, trial, &self.costs) {
            TrialOutcome::Undecided => Decision::Continue,
            TrialOutcome::Aborted => Decision::StopTrial,
            TrialOutcome::Lost => {
                self.set_reason_if_missing(step.engine, EngineReason::FasterThan(trial.engine));
                Decision::StopTrial
            }
            TrialOutcome::Won => self.adopt(step, trial),
        }
    }

    fn adopt(&mut self, step: &StepReport, trial: &TrialProgress) -> Decision {
        self.set_reason(trial.engine, EngineReason::FasterThan(step.engine));
        match step.engine {
            EngineKind::Cpu if !trial.has_reached_target => self.ask_for_size(SizePurpose::RecordCpuCost),
            // HashLife may only have had a bad stretch, and its cache took long to fill.
            EngineKind::HashLife if !trial.has_reached_target => {
                self.trials.begin_trial();
                Decision::AdoptTrial { swap: true }
            }
            _ => Decision::AdoptTrial { swap: false },
        }
    }

    fn check_hashlife(&mut self, step: &StepReport, size: WorldSize) -> Decision {
        if !self.trials.confirm_hashlife_is_slow(step, size, &mut self.costs) {
            return Decision::Continue;
        }
        self.trials.begin_trial();
        if self.costs.fastest().0 == EngineKind::Gpu {
            // A world reaches the GPU only by way of a comparison with the CPU.
            self.set_reason(EngineKind::Cpu, EngineReason::CpuBeingTimed);
            return Decision::Switch(EngineKind::Cpu);
        }
        Decision::StartTrial(TrialPlan { engine: EngineKind::Cpu, head_start: Duration::ZERO, max_seed_age: None })
    }

    fn needs_probe(&self, step: &StepReport) -> bool {
        step.engine == EngineKind::Cpu && self.is_gpu_untried()
    }

    fn consider_comparison(&mut self, step: &StepReport) -> Decision {
        // In a window a bounded grid goes to any card that keeps its speed, so the probe need not wait for a sample.
        let probes_at_once = self.needs_probe(step) && step.world.is_bounded && step.world.is_in_window;
        if step.is_probing_gpu || !(probes_at_once || self.switching.is_comparison_due(step.engine)) {
            return Decision::Continue;
        }
        let is_too_short =
            self.needs_probe(step) && !probes_at_once && self.switching.expected_seconds(step) < MIN_PROBE_SECONDS;
        let is_counting_slow = step.engine == EngineKind::Cpu && !step.world.is_bounded;
        if is_too_short || is_counting_slow && !self.switching.try_to_schedule_count() {
            self.switching.discard_sample();
            return Decision::Continue;
        }
        self.ask_for_size(SizePurpose::CompareCpuAndGpu)
    }

    fn compare_cpu_and_gpu(&mut self, step: &StepReport, size: WorldSize) -> Decision {
        self.costs.size = size;
        let Some(grid) = size.gpu_grid else {
            self.switching.discard_sample();
            return Decision::Continue;
        };
        let choice = self.switching.compare(step, grid, &mut self.costs);
        if !self.needs_probe(step) {
            return self.follow(choice, step.engine);
        }
        let is_dense = size.population >= MIN_GPU_POPULATION && size.population >= MIN_GPU_DENSITY * grid.cells;
        if step.world.is_bounded || is_dense {
            return Decision::ProbeGpu;
        }
        self.set_reason_if_missing(step.engine, EngineReason::TooSparseForGpu);
        Decision::Continue
    }

    fn follow(&mut self, choice: Option<Choice>, running: EngineKind) -> Decision {
        let Some((engine, reason)) = choice else { return Decision::Continue };
        self.set_reason(engine, reason);
        if engine == running { Decision::Continue } else { Decision::Switch(engine) }
    }

    /// When several reasons hold, the first one stays, so that the text in the window does not alternate.
    fn set_reason_if_missing(&mut self, engine: EngineKind, reason: EngineReason) {
        if self.reason(engine) == EngineReason::default() {
            self.set_reason(engine, reason);
        }
    }
}
