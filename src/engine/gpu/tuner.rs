//! Chooses the kernel's shape by timing each candidate on the very grid that will run, and remembers
//! the choice for grids of that size.

use super::chunks::ChunkPlan;
use super::passes::{GpuPass, relative_cost};
use super::shape::{AdapterProfile, Shape};
use super::{GpuGrid, check};
use crate::Rule;
use crate::engine::errand::Errand;
use crate::engine::error::{Result, SimulationError};
use crate::gpu::{Gpu, Task};
use crate::sync::lock;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

/// Smaller grids are bound by dispatching, in any shape.
const WORTHY_CELLS: u64 = 1 << 18;
/// Grids from this size on are beyond every cache, and so share a choice.
const UNCACHED_CELLS: u64 = 1 << 30;
/// A step that fills a submission takes some milliseconds. A world that has had fewer of them is not
/// held up by its kernel, and so not worth compiling others for.
const WORTHY_STEPS: u32 = 64;
/// How long a run waits for the other kernels before it starts without them.
const PATIENCE: Duration = Duration::from_secs(4);
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub shape: Shape,
    /// Cell updates of Life a second.
    pub rate: f64,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Record {
    shape: String,
    rate: f64,
}

type Records = BTreeMap<String, Record>;

static RECORDS: Mutex<Records> = Mutex::new(Records::new());

fn file(gpu: &Gpu) -> Option<PathBuf> {
    Some(gpu.setup.cache_folder.as_ref()?.join("kernels.toml"))
}

/// The file is only a cache: whatever cannot be read is measured again.
fn read_file(gpu: &Gpu) -> Option<Records> {
    let path =
        file(gpu).filter(|path| path.metadata().is_ok_and(|file| file.is_file() && file.len() < MAX_FILE_BYTES))?;
    toml::from_str(&std::fs::read_to_string(path).ok()?).ok()
}

fn candidates(gpu: &Gpu, rule: &Rule) -> Vec<Shape> {
    Shape::candidates(rule, &AdapterProfile::of(gpu), ChunkPlan::new(rule, gpu))
}

/// Rules of about the same cost share a choice, on grids whose sides are within a factor of two.
fn key(gpu: &Gpu, rule: &Rule) -> String {
    let side = 1_u64 << (rule.topology().cell_count().min(UNCACHED_CELLS).ilog2() / 2);
    let version = env!("CARGO_PKG_VERSION");
    let adapter = gpu.describe();
    let driver = &gpu.info.driver_info;
    let planes = rule.planes();
    let cost = relative_cost(rule).log2().round();
    let shapes = candidates(gpu, rule);
    format!(
        "{version}; {adapter}; {driver}; side {side}; {planes} planes; cost 2^{cost}; {} shapes from {}",
        shapes.len(),
        shapes[0].name()
    )
}

pub(super) fn recorded(gpu: &Gpu, rule: &Rule) -> Option<Choice> {
    let key = key(gpu, rule);
    let known = lock(&RECORDS).get(&key).cloned();
    let record = known.or_else(|| read_file(gpu)?.remove(&key)).filter(|record| record.rate.is_finite())?;
    let shape = candidates(gpu, rule).into_iter().find(|shape| shape.name() == record.shape)?;
    Some(Choice { shape, rate: record.rate })
}

fn record(gpu: &Gpu, rule: &Rule, choice: Choice) {
    let key = key(gpu, rule);
    let record = Record { shape: choice.shape.name(), rate: choice.rate };
    lock(&RECORDS).insert(key.clone(), record.clone());
    let mut records = read_file(gpu).unwrap_or_default();
    records.insert(key, record);
    if let (Some(path), Ok(text)) = (file(gpu), toml::to_string(&records)) {
        let saved = crate::files::create_parent(&path)
            .and_then(|()| crate::files::write_atomically(&path, |file| file.write_all(text.as_bytes())));
        saved.unwrap_or_else(|error| log::warn!("cannot keep the choice of kernel: {error}"));
    }
}

#[derive(Default)]
pub(super) struct Tuner {
    pub full_steps: u32,
    stage: Stage,
}

#[derive(Default)]
enum Stage {
    #[default]
    Settled,
    Due,
    /// Gives the shapes that compute the right cells.
    Proving(Errand<Vec<Shape>>),
    /// One shape is timed before each step, so that none is held up for long.
    Timing {
        waiting: Vec<Shape>,
        best: Option<Choice>,
    },
}

impl Tuner {
    pub(super) fn due() -> Self {
        Self { full_steps: 0, stage: Stage::Due }
    }

    pub(super) fn note_full_step(&mut self) {
        self.full_steps = self.full_steps.saturating_add(1);
    }
}

/// How fast a shape ran.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    /// Of the smallest dispatch.
    pub workgroups: u32,
    /// Cell updates a second in the fastest run and in the slowest.
    pub best: f64,
    pub worst: f64,
}

impl GpuGrid {
    pub(super) fn adopt(&mut self, choice: Choice) -> Result<()> {
        self.batch.finish()?;
        self.batch.set_rate(choice.rate);
        self.set_shape(choice.shape);
        self.tuner.stage = Stage::Settled;
        Ok(())
    }

    /// Fits submissions to the card's speed before tuning does. Cards differ a hundredfold, and a
    /// submission that is too long freezes the window, or has the driver reset.
    pub(super) fn calibrate(&mut self) -> Result<()> {
        if self.gpu.is_software() || self.rule.topology().cell_count() < WORTHY_CELLS {
            return Ok(());
        }
        // The smallest dispatch that fills the card, twice, since the first also clears the textures.
        self.batch.set_rate(0.0);
        let pass = GpuPass { generations: self.shape().generations, odd: false, from: self.front };
        let task = self.chunk_tasks(&self.chunks[0], self.shape(), &self.shape().shader(&self.rule), pass)?.remove(0);
        self.batch.time(std::slice::from_ref(&task))?;
        let seconds = self.batch.time(std::slice::from_ref(&task))?;
        self.batch.set_rate(task.work as f64 / seconds);
        Ok(())
    }

    pub(super) fn tune_when_worthwhile(&mut self) -> Result<()> {
        if self.tuner.full_steps >= WORTHY_STEPS { self.tune(Duration::ZERO) } else { Ok(()) }
    }

    pub(super) fn tune_now(&mut self) -> Result<()> {
        self.tune(PATIENCE)?;
        while matches!(self.tuner.stage, Stage::Timing { .. }) {
            self.tune(PATIENCE)?;
        }
        Ok(())
    }

    /// Tuning that fails leaves the present shape in use.
    fn tune(&mut self, patience: Duration) -> Result<()> {
        let stage = match std::mem::take(&mut self.tuner.stage) {
            Stage::Due => self.begin_proving(),
            stage => stage,
        };
        let next = match stage {
            Stage::Proving(errand) => match errand.wait(patience) {
                None => Ok(Stage::Proving(errand)),
                Some(shapes) => shapes.and_then(|shapes| self.begin_timing(shapes)),
            },
            Stage::Timing { waiting, best } => self.time_next(waiting, best),
            stage => Ok(stage),
        };
        match next {
            Ok(stage) => self.tuner.stage = stage,
            Err(error @ SimulationError::Device(_)) => return Err(error),
            Err(error) => log::warn!("keeping {}: {error}", self.shape()),
        }
        Ok(())
    }

    fn begin_proving(&self) -> Stage {
        let gpu = self.gpu.clone();
        let rule = self.rule.clone();
        let options = self.options.clone();
        let shapes = recorded(&gpu, &rule).map_or_else(|| candidates(&gpu, &rule), |choice| vec![choice.shape]);
        // One of the other kernels may be what the last device died of.
        if rule.topology().cell_count() < WORTHY_CELLS || shapes == [self.shape()] || options.gpu.has_lost_a_device() {
            return Stage::Settled;
        }
        Stage::Proving(Errand::start(&self.options, move |progress| {
            let mut right = Vec::new();
            for shape in shapes.into_iter().take_while(|_| !progress.is_cancelled()) {
                if check::is_right(&gpu, &rule, shape, &options)? {
                    right.push(shape);
                }
            }
            Ok(right)
        }))
    }

    fn begin_timing(&mut self, shapes: Vec<Shape>) -> Result<Stage> {
        match recorded(&self.gpu, &self.rule).filter(|choice| shapes.contains(&choice.shape)) {
            Some(choice) => self.adopt(choice).map(|()| Stage::Settled),
            None => Ok(Stage::Timing { waiting: shapes, best: None }),
        }
    }

    fn time_next(&mut self, mut waiting: Vec<Shape>, best: Option<Choice>) -> Result<Stage> {
        if let Some(shape) = waiting.pop() {
            let rate = self.time(shape)?.best * relative_cost(&self.rule);
            log::info!("{shape}: the work of {rate:.3e} cell updates of Life a second");
            let best = best.filter(|best| best.rate >= rate).unwrap_or(Choice { shape, rate });
            return Ok(Stage::Timing { waiting, best: Some(best) });
        }
        if let Some(best) = best {
            record(&self.gpu, &self.rule, best);
            self.adopt(best)?;
        }
        Ok(Stage::Settled)
    }

    /// Times passes from the front into the back, which change nothing.
    pub(super) fn time(&mut self, shape: Shape) -> Result<Timing> {
        /// Long enough for a card to raise its clock, and short enough to go unnoticed.
        const RUN_SECONDS: f64 = 0.015;
        const MAX_DISPATCHES: usize = 128;
        const RUNS: usize = 3;
        let pass = GpuPass { generations: shape.generations, odd: false, from: self.front };
        let tasks = self.pass_tasks(shape, &shape.shader(&self.rule), pass)?;
        let work = |tasks: &[Task]| tasks.iter().map(|task| task.work as f64).sum::<f64>();
        let updates_per_work = self.rule.topology().cell_count() as f64 * f64::from(shape.generations) / work(&tasks);

        // The first run also pays for whatever the driver leaves until then.
        self.batch.time(&tasks[..1])?;
        let count = ((RUN_SECONDS / self.batch.time(&tasks[..1])?) as usize).clamp(1, MAX_DISPATCHES);
        // Each run goes on where the last ended, so that a grid beyond the cache is timed as one.
        let mut dispatches = tasks.iter().cycle();
        let workgroups = tasks.iter().map(|task| task.workgroups).min().unwrap_or(0);
        let mut timing = Timing { workgroups, best: 0.0, worst: f64::MAX };
        for _ in 0..RUNS {
            let run: Vec<Task> = dispatches.by_ref().take(count).cloned().collect();
            let rate = work(&run) * updates_per_work / self.batch.time(&run)?;
            timing.best = timing.best.max(rate);
            timing.worst = timing.worst.min(rate);
        }
        Ok(timing)
    }
}
