//! Times the engines on soups, and checks that they reach the same cells.
//!
//! A [`Benchmark`] says what to run. It tells its caller each [`Finding`] as it is made, and a [`Report`] collects
//! those into a headline, a table and Markdown. A full run also checks and times every GPU kernel.

mod kernels;
mod machine;
mod report;

pub(crate) use report::Report;

use crate::engine::{EngineError, Result, choice};
use crate::pattern::raster::{Raster, View};
use crate::simulation::Limits;
use crate::topology::Topology;
use crate::{BigInt, EngineKind, Options, Pattern, Progress, Rule, Simulation, SimulationError, Soup, text};
use kernels::{Check, KernelSurvey, Timings};
use num_traits::ToPrimitive;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) const SWEEP_SIDES: [u32; 4] = [256, 1024, 4096, 16_384];
/// The grid of a quick benchmark, if there is the memory for it.
pub(crate) const QUICK_SIDE: u32 = 16_384;
/// A quick benchmark repeats its runs until this time has passed. At least half of it goes to measuring, however long
/// the engines take to prepare.
const QUICK_TIME: Duration = Duration::from_secs(14);
const QUICK_RUN_SECONDS: f64 = 1.2;
/// How long a watched benchmark runs between two pictures.
const PICTURE_INTERVAL: Duration = Duration::from_millis(200);
/// The reference engine is also measured on grids of up to this many cells.
const REFERENCE_CELLS: u64 = 1 << 16;
/// About how long the slowest engine takes for one run, unless the generations are given.
const RUN_SECONDS: f64 = 3.0;
/// A full report starts no new test after this time, so that it ends within five minutes even with a slow compiler.
const REPORT_TIME: Duration = Duration::from_secs(240);
/// The part of a report's progress that the engines make up.
const ENGINES_SHARE: f64 = 0.4;

pub(crate) struct Benchmark {
    /// The rules to run, each on a bounded grid.
    pub rules: Vec<Rule>,
    pub generations: Option<u64>,
    pub soup: Soup,
    /// Without a number, the runs are short, and there are as many as fit in about 15 seconds.
    pub runs: Option<u32>,
    /// Whether to report pictures of the running grid. Making them is not timed.
    pub reports_pictures: bool,
    pub options: Options,
}

/// What the window asks of a benchmark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BenchmarkRequest {
    pub side: u32,
    pub checks_kernels: bool,
}

/// The grid that is being measured.
pub(crate) struct GridPictures {
    /// The engine that is being measured, or `None` while the engines are being prepared.
    pub engine: Option<EngineKind>,
    pub rule: Rule,
    pub whole: Raster,
    pub close_up: Raster,
}

impl GridPictures {
    fn of(world: &mut Simulation) -> Result<Self> {
        const WHOLE_TEXELS: u32 = 256;
        const CLOSE_UP_CELLS: u32 = 64;
        let grid = world.rule().topology();
        let shift = grid.width.max(grid.height).div_ceil(WHOLE_TEXELS).next_power_of_two().ilog2();
        let [width, height] = [grid.width, grid.height].map(|cells| cells.div_ceil(1 << shift));
        let whole = View { origin: grid.corner(), shift, width, height };
        let close_up = View { origin: Default::default(), shift: 0, width: CLOSE_UP_CELLS, height: CLOSE_UP_CELLS };
        Ok(Self {
            engine: Some(world.engine()),
            rule: world.rule().clone(),
            whole: world.rasterise(&whole)?.into_memory()?,
            close_up: world.rasterise(&close_up)?.into_memory()?,
        })
    }
}

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Measurement {
    pub engine: String,
    pub device: String,
    pub width: u32,
    pub height: u32,
    pub generations: u64,
    /// The median of the runs.
    pub seconds: f64,
    pub cells_per_second: f64,
    pub generations_per_second: f64,
    /// The difference between the slowest run and the fastest, as a share of the median.
    pub spread: f64,
    /// The memory that the engine uses for the grid.
    pub memory_bytes: u64,
    pub population: String,
}

pub(crate) enum Finding {
    Machine(Vec<(&'static str, String)>),
    Measured(Measurement),
    Snapshot(Arc<GridPictures>),
    Checked(Check),
    Timed(Timings),
    Skipped(String),
    /// An engine or a kernel gave wrong cells.
    Wrong(String),
}

pub(crate) const COLUMNS: [&str; 7] =
    ["Grid", "Engine", "Cell updates/s", "Generations/s", "Spread", "Memory", "Adapter"];

impl Measurement {
    /// Returns a sentence such as "86 billion cell updates a second on 268 million cells".
    pub(crate) fn headline(&self) -> String {
        let cells = f64::from(self.width) * f64::from(self.height);
        format!("{} cell updates a second on {} cells", text::in_words(self.cells_per_second), text::in_words(cells))
    }

    /// Returns the values for the [`COLUMNS`] of a table.
    pub(crate) fn row(&self) -> [String; 7] {
        [
            format!("{}x{}", self.width, self.height),
            self.engine.clone(),
            text::in_words(self.cells_per_second),
            text::in_words(self.generations_per_second),
            format!("{:.0}%", 100.0 * self.spread),
            text::bytes(self.memory_bytes),
            self.device.clone(),
        ]
    }
}

/// One engine's part of the benchmark on one grid.
struct EngineRun<'a> {
    rule: &'a Rule,
    kind: EngineKind,
    generations: u64,
    /// How long it takes, unless the number of runs is given.
    time: Duration,
}

/// Returns the most generations for one run. In a longer run parts of a soup would settle, and an engine that skips
/// them would seem faster.
fn lively_generations(rule: &Rule) -> u64 {
    if rule.topology().cell_count() < 1 << 20 { 1024 } else { 4096 }
}

fn fingerprint(cells: &Pattern, grid: Topology) -> u64 {
    let mut hasher = DefaultHasher::new();
    cells.for_each_tile(&grid.corner(), |column, row, tile| {
        let planes = tile.planes.iter().enumerate().filter(|(_, plane)| plane.iter().any(|&row| row != 0));
        for plane in planes {
            (column, row, plane).hash(&mut hasher);
        }
    });
    hasher.finish()
}

impl Benchmark {
    /// Returns a benchmark of Life on one torus, which takes about 15 seconds.
    pub(crate) fn quick(side: u32, options: Options) -> Self {
        let rules = Rule::default().on(Topology::torus(side, side)).into_iter().collect();
        Self { rules, generations: None, soup: Soup::new(0.5, 1), runs: None, reports_pictures: false, options }
    }

    /// Returns the largest side that is a power of two and leaves room for an engine and a copy of its cells.
    pub(crate) fn largest_side(options: &Options) -> u32 {
        const CELLS_PER_BYTE: u64 = 2;
        let side = options.memory_limit.saturating_mul(CELLS_PER_BYTE).isqrt().clamp(64, 1 << 30);
        1 << side.ilog2()
    }

    /// Reports each finding as it is made. It fails if nothing could run, or if engines disagree.
    pub(crate) fn run(&self, progress: &Progress, report: impl FnMut(Finding)) -> Result<()> {
        self.run_engines(progress, 1.0, report)
    }

    /// Runs the engines, describes the machine, and checks and times its GPU kernels. The kernels are timed on the
    /// usual grids, or only on this benchmark's own. An error becomes a finding, so that there is always a report.
    pub(crate) fn run_in_full(
        &self,
        only_own_grids: bool,
        progress: &Progress,
        mut report: impl FnMut(Finding),
    ) -> Result<()> {
        let survey = KernelSurvey { options: &self.options, progress, deadline: Instant::now() + REPORT_TIME };
        report(Finding::Machine(machine::describe(&self.options)));
        match self.run_engines(progress, ENGINES_SHARE, &mut report) {
            Err(SimulationError::Cancelled) => return Err(SimulationError::Cancelled),
            Err(error) => report(Finding::Wrong(error.to_string())),
            Ok(()) => {}
        }
        let grids = if only_own_grids { Ok(self.rules.clone()) } else { survey.usual_grids() };
        let done = |share| progress.report(ENGINES_SHARE + (1.0 - ENGINES_SHARE) * share);
        match grids.and_then(|grids| survey.run(&grids, &mut report, done)) {
            Err(SimulationError::Cancelled) => return Err(SimulationError::Cancelled),
            Err(error @ SimulationError::Device(_)) => report(Finding::Wrong(error.to_string())),
            Err(error) => report(Finding::Skipped(format!("skipping the GPU kernels: {error}"))),
            Ok(()) => {}
        }
        Ok(())
    }

    /// Measures the engines. `share` is the part of the whole job's progress that this makes up.
    fn run_engines(&self, progress: &Progress, share: f64, mut report: impl FnMut(Finding)) -> Result<()> {
        let mut has_measured = false;
        let mut refusal = None;
        for (index, rule) in self.rules.iter().enumerate() {
            let start = Instant::now();
            // Compiling and tuning the GPU's kernels can take seconds, so the CPU makes the first pictures.
            if self.reports_pictures
                && let Ok(pictures) =
                    self.world(rule, EngineKind::Cpu).and_then(|mut world| GridPictures::of(&mut world))
            {
                report(Finding::Snapshot(Arc::new(GridPictures { engine: None, ..pictures })));
            }
            let mut rates = Vec::new();
            for kind in self.engines(rule) {
                match self.rough_rate(rule, kind, progress) {
                    Ok(rate) => rates.push((kind, rate)),
                    Err(error @ (SimulationError::Cancelled | SimulationError::Device(_))) => return Err(error),
                    // Whatever else keeps one engine from running, the others can still be measured.
                    Err(error) => {
                        if refusal.as_ref() != Some(&error) && (self.rules.len() > 1 || self.options.engine.is_none()) {
                            report(Finding::Skipped(format!("skipping {kind}: {error}")));
                        }
                        refusal = Some(error);
                    }
                }
            }
            let slowest = rates.iter().map(|&(_, rate)| rate).fold(f64::MAX, f64::min);
            let run_seconds = if self.runs.is_some() { RUN_SECONDS } else { QUICK_RUN_SECONDS };
            let fitting_generations = ((slowest * run_seconds) as u64).clamp(1, lively_generations(rule));
            let generations = self.generations.unwrap_or(fitting_generations.next_multiple_of(16));
            let measuring_time = QUICK_TIME.saturating_sub(start.elapsed()).max(QUICK_TIME / 2);
            let mut first = None;
            for (place, &(kind, _)) in rates.iter().enumerate() {
                let report_share = |engine_share: f64| {
                    let grid_share = (place as f64 + engine_share.min(1.0)) / rates.len() as f64;
                    progress.report(share * (index as f64 + grid_share) / self.rules.len() as f64);
                };
                let engine_run = EngineRun { rule, kind, generations, time: measuring_time / rates.len() as u32 };
                let (measurement, world) = self.measure(engine_run, progress, report_share, &mut report)?;
                let cells = if rates.len() > 1 { fingerprint(&world.into_pattern()?, rule.topology()) } else { 0 };
                let (other, expected) = *first.get_or_insert((kind, cells));
                if cells != expected {
                    let [first, second] = [kind, other].map(|kind| kind.to_string());
                    return Err(EngineError::EnginesDisagree { first, second, rule: rule.to_string() }.into());
                }
                report(Finding::Measured(measurement));
                has_measured = true;
            }
        }
        refusal.filter(|_| !has_measured).map_or(Ok(()), Err)
    }

    fn engines(&self, rule: &Rule) -> Vec<EngineKind> {
        let is_small = rule.topology().cell_count() <= REFERENCE_CELLS && rule.reach() == 1;
        let suits =
            |&kind: &EngineKind| choice::objection(kind, rule).is_none() && (kind != EngineKind::Reference || is_small);
        self.options.engine.map_or_else(|| EngineKind::ALL.into_iter().filter(suits).collect(), |named| vec![named])
    }

    fn world(&self, rule: &Rule, kind: EngineKind) -> Result<Simulation> {
        let mut world = Simulation::from_soup(self.soup, rule, &self.options.with_engine(Some(kind)))?;
        world.prepare()?;
        Ok(world)
    }

    /// Returns an estimate of the generations a second. This also warms the engine up.
    fn rough_rate(&self, rule: &Rule, kind: EngineKind, progress: &Progress) -> Result<f64> {
        let mut world = self.world(rule, kind)?;
        let start = Instant::now();
        let deadline = Some(start + Duration::from_millis(150));
        world.run(
            &self.generations.unwrap_or(lively_generations(rule)).into(),
            Limits { deadline, ..Limits::part_of(progress) },
        )?;
        world.finish()?;
        Ok(world.generation().to_f64().unwrap_or(1.0) / start.elapsed().as_secs_f64())
    }

    /// Runs a world for some generations, and returns the seconds that this took.
    fn timed_run(
        &self,
        world: &mut Simulation,
        generations: u64,
        progress: &Progress,
        report: &mut impl FnMut(Finding),
    ) -> Result<f64> {
        /// A software adapter draws the window on the cores that are being measured, so the benchmark pauses this long
        /// for it.
        const SOFTWARE_DRAWING_TIME: Duration = Duration::from_millis(80);
        let target = BigInt::from(generations);
        let mut took = Duration::ZERO;
        while *world.generation() < target {
            let start = Instant::now();
            let deadline = self.reports_pictures.then(|| start + PICTURE_INTERVAL);
            world.run(&(&target - world.generation()), Limits { deadline, ..Limits::part_of(progress) })?;
            world.finish()?;
            took += start.elapsed();
            if self.reports_pictures {
                report(Finding::Snapshot(Arc::new(GridPictures::of(world)?)));
                if self.options.gpu.get().is_ok_and(|gpu| gpu.is_software()) {
                    std::thread::sleep(SOFTWARE_DRAWING_TIME);
                }
            }
        }
        Ok(took.as_secs_f64().max(1e-9))
    }

    /// Measures one engine, and also returns the world of its last run. `report_share` is called with the share that is
    /// done.
    fn measure(
        &self,
        EngineRun { rule, kind, generations, time }: EngineRun,
        progress: &Progress,
        report_share: impl Fn(f64),
        report: &mut impl FnMut(Finding),
    ) -> Result<(Measurement, Simulation)> {
        let start = Instant::now();
        let mut times = Vec::new();
        loop {
            let mut world = self.world(rule, kind)?;
            times.push(self.timed_run(&mut world, generations, progress, report)?);
            let runs_done = times.len() as f64;
            let share_done = match self.runs {
                Some(runs) => runs_done / f64::from(runs),
                // Another run begins only if at least half of it fits.
                None => start.elapsed().div_duration_f64(time) * (runs_done + 0.5) / runs_done,
            };
            report_share(share_done);
            if share_done < 1.0 {
                continue;
            }
            times.sort_by(f64::total_cmp);
            let seconds = times[times.len() / 2];
            let grid = rule.topology();
            let measurement = Measurement {
                engine: kind.to_string(),
                device: world.device(),
                width: grid.width,
                height: grid.height,
                generations,
                seconds,
                cells_per_second: grid.cell_count() as f64 * generations as f64 / seconds,
                generations_per_second: generations as f64 / seconds,
                spread: (times[times.len() - 1] - times[0]) / seconds,
                memory_bytes: world.engine_bytes(),
                population: world.population()?.to_string(),
            };
            return Ok((measurement, world));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{GLIDER, pattern};

    #[test]
    fn a_fingerprint_tells_position_and_state() {
        let glider = pattern(GLIDER);
        let variants = [glider.clone(), glider.translated(&crate::Point::new(64, 0)), glider.map_states(|_| 2)];
        let [a, b, c] = variants.map(|cells| fingerprint(&cells, Topology::torus(300, 300)));
        assert!(a != b && a != c && b != c);
    }
}
