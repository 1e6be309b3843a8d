//! Chooses between the CPU and the GPU, whose costs can be predicted.
//!
//! The GPU's cost follows the size of the grid, and the CPU's cost follows the activity in it. A grid can settle
//! unnoticed while the GPU runs it, so the CPU is timed again now and then, at intervals that double.

use super::costs::CostModel;
use super::measurement::{GridSize, RunTraits, StepReport};
use crate::engine::EngineKind;
use crate::simulation::reason::EngineReason;

/// On a bounded grid the GPU may take this multiple of the CPU's time, because it leaves the processor free.
const MAX_GPU_TIME_ON_GRID: f64 = 1.25;
/// On the plane the GPU also has to move its grid along with the pattern, so it must be clearly faster.
const MAX_GPU_TIME_ON_PLANE: f64 = 0.7;
/// The CPU must be this many times as fast to get a world back. This exceeds [`MAX_GPU_TIME_ON_GRID`], so that a
/// world does not move back and forth.
const MIN_CPU_SPEEDUP: f64 = 1.5;
/// The GPU is expected to keep a speed if that keeps it busy for at most this share of the time. The margin is wide
/// because the probe times only long passes.
const MAX_GPU_LOAD: f64 = 0.25;
/// The same limit for the CPU, which is timed on the real steps.
const MAX_CPU_LOAD: f64 = 0.8;
/// A sample is slow if it reaches less than this share of the wanted speed.
const MIN_SPEED_SHARE: f64 = 0.8;
/// The GPU has fallen behind after this many slow samples in a row. A single slow sample may just contain a pause.
const MAX_SLOW_SAMPLES: u32 = 3;
/// Cautious estimates of the rate at which cells move between engines, and of the fixed cost of a move.
const MOVED_CELLS_PER_SECOND: f64 = 2e9;
const MOVE_SECONDS: f64 = 0.02;
/// The run must be this many times as long as the time that it takes to measure the CPU again.
const RUN_TO_RETIMING_RATIO: f64 = 20.0;
/// In a watched run, a longer interruption would show as a stutter.
const MAX_WATCHED_RETIMING_SECONDS: f64 = 0.15;
/// Measuring the CPU takes about this many generations.
const RETIMING_GENERATIONS: f64 = 100.0;
/// A watched run is assumed to go on for at least this long.
const WATCHED_SECONDS: f64 = 10.0;
/// The length of a sample. A step on the GPU returns before its work is done, which evens out only over many steps.
const CPU_SAMPLE_SECONDS: f64 = 0.02;
const GPU_SAMPLE_SECONDS: f64 = 0.2;

/// An engine, and the reason for using it.
pub(super) type Choice = (EngineKind, EngineReason);

/// What the rest of the run is expected to be like.
#[derive(Clone, Copy)]
pub(super) struct Forecast {
    is_bounded: bool,
    run: RunTraits,
    /// The time that the rest of the run would take on the running engine.
    seconds: f64,
    /// The time that a change of engine would take.
    move_seconds: f64,
}

impl Forecast {
    pub(super) fn for_unchanged_soup() -> Self {
        Self { is_bounded: true, run: RunTraits::default(), seconds: WATCHED_SECONDS, move_seconds: MOVE_SECONDS }
    }

    /// Whether an engine with this cost keeps the wanted speed while it is busy for at most `max_load` of the time.
    fn keeps_speed(&self, cost: f64, max_load: f64) -> bool {
        self.run.wanted_speed.is_some_and(|speed| cost * speed <= max_load)
    }

    /// Decides whether a world on the CPU moves to the GPU. It gives `None` until both have been measured.
    pub(super) fn choose_on_cpu(&self, costs: &CostModel) -> Option<Choice> {
        let gpu = costs.predict(EngineKind::Gpu)?;
        let cpu = costs.predict(EngineKind::Cpu)?;
        if self.is_bounded && self.keeps_speed(gpu, MAX_GPU_LOAD) {
            return Some((EngineKind::Gpu, EngineReason::GpuKeepsSpeed));
        }
        if !self.is_bounded && self.keeps_speed(cpu, MAX_CPU_LOAD) {
            return Some((EngineKind::Cpu, EngineReason::CpuKeepsSpeed));
        }
        let max_ratio = if self.is_bounded { MAX_GPU_TIME_ON_GRID } else { MAX_GPU_TIME_ON_PLANE };
        let seconds_on_gpu = self.seconds * gpu / cpu + self.move_seconds;
        Some(if seconds_on_gpu <= max_ratio * self.seconds {
            gpu_choice(gpu, cpu)
        } else if cpu < gpu {
            (EngineKind::Cpu, EngineReason::FasterThan(EngineKind::Gpu))
        } else {
            (EngineKind::Cpu, EngineReason::GpuGainsTooLittle)
        })
    }
}

fn gpu_choice(gpu: f64, cpu: f64) -> Choice {
    let reason = if gpu < cpu { EngineReason::FasterThan(EngineKind::Cpu) } else { EngineReason::GpuNearlyAsFast };
    (EngineKind::Gpu, reason)
}

/// The steps since the engines were last compared.
#[derive(Default)]
struct Sample {
    steps: u32,
    generations: f64,
    seconds: f64,
    first_step_generations: f64,
    first_step_end: f64,
    last_step_end: f64,
}

impl Sample {
    fn seconds_per_generation(&self) -> Option<f64> {
        (self.generations > 0.0).then(|| self.seconds / self.generations)
    }

    /// Returns the generations per second by the clock. A step's own time is no guide to this, because it includes
    /// waiting for the window's frames.
    fn speed(&self) -> f64 {
        let elapsed = self.last_step_end - self.first_step_end;
        if elapsed > 0.0 { (self.generations - self.first_step_generations) / elapsed } else { 0.0 }
    }
}

/// Collects the steps of the CPU or the GPU into samples, and compares the two engines after each sample.
#[derive(Default)]
pub(super) struct SwitchPolicy {
    sample: Sample,
    /// The time spent in steps on either engine.
    total_seconds: f64,
    /// The time spent in steps since the world last moved to the GPU.
    seconds_on_gpu: f64,
    cpu_retimings: i32,
    slow_samples: u32,
    /// The value of `total_seconds` at which the plane's cells may be counted again.
    next_count: f64,
    wanted_speed: Option<f64>,
    /// Whether something has changed that calls for a comparison before the sample is complete.
    is_urgent: bool,
}

impl SwitchPolicy {
    pub(super) fn engine_replaced(&mut self) {
        self.discard_sample();
        self.seconds_on_gpu = 0.0;
        self.next_count = 0.0;
    }

    pub(super) fn discard_sample(&mut self) {
        self.sample = Sample::default();
        self.is_urgent = false;
    }

    pub(super) fn compare_soon(&mut self) {
        self.is_urgent = true;
    }

    pub(super) fn add_seconds(&mut self, seconds: f64) {
        self.sample.seconds += seconds;
        self.total_seconds += seconds;
    }

    pub(super) fn add_step(&mut self, step: &StepReport) {
        if self.wanted_speed != step.run.wanted_speed {
            self.wanted_speed = step.run.wanted_speed;
            // Steps at another speed are no guide, because short steps cost more per generation.
            self.sample = Sample::default();
            self.is_urgent |= step.engine == EngineKind::Cpu;
        }
        if self.sample.steps == 0 {
            self.sample.first_step_generations = step.generations;
            self.sample.first_step_end = step.ended_at;
        }
        self.add_seconds(step.seconds);
        self.sample.steps += 1;
        self.sample.generations += step.generations;
        self.sample.last_step_end = step.ended_at;
    }

    pub(super) fn is_comparison_due(&self, engine: EngineKind) -> bool {
        let full_length = if engine == EngineKind::Gpu { GPU_SAMPLE_SECONDS } else { CPU_SAMPLE_SECONDS };
        let is_long = self.sample.steps >= 3 && self.sample.seconds >= full_length;
        let has_many_steps = self.sample.steps >= 64 && self.sample.seconds >= full_length / 10.0;
        self.is_urgent || is_long || has_many_steps
    }

    /// Allows a count of the cells each time that the work has grown by a fifth, or by two seconds.
    pub(super) fn try_to_schedule_count(&mut self) -> bool {
        let is_due = self.total_seconds >= self.next_count;
        if is_due {
            self.next_count = self.total_seconds + (self.total_seconds / 5.0).min(2.0);
        }
        is_due
    }

    /// Returns the time that the job is expected to go on for, on the running engine.
    pub(super) fn expected_seconds(&self, step: &StepReport) -> f64 {
        let rest_of_run = step.remaining_generations * self.sample.seconds_per_generation().unwrap_or(0.0);
        if step.run.is_whole_job {
            return rest_of_run;
        }
        // A job that consists of many runs is assumed to go on for as long again.
        let rest_of_job = rest_of_run.max(self.total_seconds);
        if step.run.is_watched { rest_of_job.max(WATCHED_SECONDS) } else { rest_of_job }
    }

    /// Ends the sample, records its cost, and chooses an engine. It gives `None` if there is nothing to compare with.
    pub(super) fn compare(&mut self, step: &StepReport, grid: GridSize, costs: &mut CostModel) -> Option<Choice> {
        let forecast = Forecast {
            is_bounded: step.world.is_bounded,
            run: step.run,
            seconds: self.expected_seconds(step),
            move_seconds: MOVE_SECONDS + grid.cells * grid.planes / MOVED_CELLS_PER_SECOND,
        };
        let sample = std::mem::take(&mut self.sample);
        self.is_urgent = false;
        if let Some(seconds) = sample.seconds_per_generation() {
            costs.record(step.engine, seconds);
        }
        if step.engine != EngineKind::Gpu {
            self.slow_samples = 0;
            return forecast.choose_on_cpu(costs);
        }
        let is_slow = step.run.wanted_speed.is_some_and(|speed| sample.speed() < MIN_SPEED_SHARE * speed);
        self.slow_samples = if is_slow { self.slow_samples + 1 } else { 0 };
        self.seconds_on_gpu += sample.seconds;
        self.choose_on_gpu(forecast, costs)
    }

    fn choose_on_gpu(&mut self, forecast: Forecast, costs: &CostModel) -> Option<Choice> {
        let gpu = costs.predict(EngineKind::Gpu)?;
        let cpu = costs.predict(EngineKind::Cpu);
        let keeps_speed = forecast.run.wanted_speed.is_some() && self.slow_samples < MAX_SLOW_SAMPLES;
        if forecast.is_bounded && keeps_speed {
            return Some((EngineKind::Gpu, EngineReason::GpuKeepsSpeed));
        }
        if let Some(cpu) = cpu
            && MIN_CPU_SPEEDUP * forecast.seconds * cpu / gpu + forecast.move_seconds < forecast.seconds
        {
            return Some((EngineKind::Cpu, EngineReason::FasterThan(EngineKind::Gpu)));
        }
        if !keeps_speed && self.is_retiming_due(forecast, cpu.unwrap_or(gpu)) {
            self.cpu_retimings += 1;
            return Some((EngineKind::Cpu, EngineReason::CpuBeingTimed));
        }
        cpu.map(|cpu| gpu_choice(gpu, cpu))
    }

    fn is_retiming_due(&self, forecast: Forecast, cpu: f64) -> bool {
        let seconds = 2.0 * forecast.move_seconds + RETIMING_GENERATIONS * cpu;
        let min_run = RUN_TO_RETIMING_RATIO * seconds;
        let has_waited = self.seconds_on_gpu > min_run * 2_f64.powi(self.cpu_retimings);
        let would_stutter = forecast.run.is_watched && seconds > MAX_WATCHED_RETIMING_SECONDS;
        has_waited && forecast.seconds > min_run && !would_stutter
    }
}
