//! What the selector is told, and what it answers. Counts of generations are floats, because they can be huge and
//! only their ratios matter.

use crate::engine::EngineKind;
use crate::simulation::reason::EngineReason;
use std::time::Duration;

/// One thing that the simulation has observed.
#[derive(Clone, Debug)]
pub(crate) enum Measurement {
    /// The running engine has finished a step.
    Step(StepReport),
    /// The simulation has waited this many seconds for the GPU to finish its queued steps.
    DeviceWait(f64),
    /// The answer to [`Decision::MeasureSize`].
    Size(WorldSize),
    /// The running engine has waited while a new trial engine ran alone.
    HeadStart { seconds: f64, trial: TrialProgress },
    /// The GPU probe has timed these engines on a scratch grid.
    Probe(Vec<(EngineKind, Cost)>),
    /// The GPU cannot be used for this world.
    GpuUnavailable(EngineReason),
    /// A bounded grid still holds the soup that it began with, so any engine can make its cells without copying them.
    UnchangedSoup(GridSize),
    /// The run has reached its last generation.
    TargetReached,
}

/// What the simulation should do next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Decision {
    Continue,
    /// Count the cells, and answer with [`Measurement::Size`]. Counting takes time, so it is done only on request.
    MeasureSize,
    /// Start to check and time the GPU, and report [`Measurement::Probe`] or [`Measurement::GpuUnavailable`] later.
    ProbeGpu,
    /// Move the cells to this engine.
    Switch(EngineKind),
    StartTrial(TrialPlan),
    StopTrial,
    /// Make the trial engine the running engine. With `swap`, the engine that it replaces becomes the trial engine.
    AdoptTrial {
        swap: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TrialPlan {
    pub engine: EngineKind,
    /// How long the running engine waits for the trial engine. Unless this is zero, the simulation answers with
    /// [`Measurement::HeadStart`].
    pub head_start: Duration,
    /// The trial starts from the world's seed if that is at most this many generations old.
    pub max_seed_age: Option<f64>,
}

/// One step of the running engine, and the circumstances in which it ran.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StepReport {
    pub engine: EngineKind,
    pub engine_bytes: u64,
    pub generations: f64,
    pub remaining_generations: f64,
    /// The time that the engine spent on the step.
    pub seconds: f64,
    /// When the step ended, in seconds from any fixed moment.
    pub ended_at: f64,
    pub run: RunTraits,
    pub world: WorldTraits,
    pub trial: TrialState,
    pub is_probing_gpu: bool,
}

impl StepReport {
    /// Returns the time that the rest of the run would take at the speed of this step.
    pub(super) fn seconds_left(&self) -> f64 {
        self.remaining_generations * self.seconds / self.generations.max(1.0)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RunTraits {
    pub is_watched: bool,
    /// The generations per second that the user chose, unless the speed is unlimited.
    pub wanted_speed: Option<f64>,
    /// Whether the job ends with this run. Otherwise more runs are likely to follow.
    pub is_whole_job: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WorldTraits {
    pub is_bounded: bool,
    pub is_in_window: bool,
    pub suits_gpu: bool,
    pub suits_hashlife: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TrialState {
    Absent,
    Running(TrialProgress),
    /// A cancelled trial still holds its memory, so no other trial can start yet.
    Stopping,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TrialProgress {
    pub engine: EngineKind,
    /// The generations that the trial engine has computed since the trial began.
    pub generations: f64,
    /// The generations that the running engine has computed in the same time.
    pub running_generations: f64,
    /// Whether the trial engine holds a later generation than the running engine.
    pub is_ahead: bool,
    pub has_reached_target: bool,
    /// This is false once the trial engine has failed, or the running engine needs its memory.
    pub can_continue: bool,
}

/// The quantities that the engines' costs depend on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WorldSize {
    /// The number of live cells, and at least 1. A bounded grid is not counted, and always gives 1.
    pub population: f64,
    /// The grid that the GPU would use, if it can hold the world.
    pub gpu_grid: Option<GridSize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct GridSize {
    pub cells: f64,
    /// The number of bits in a cell's state.
    pub planes: f64,
}

/// The time that an engine took for one generation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    pub seconds: f64,
    /// The size of the world at the time: the grid's cells for the GPU, and the population for other engines.
    pub size: f64,
}
