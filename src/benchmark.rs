//! Times the engines on soups, and checks that they reach the same cells.

use crate::engine::{Result, choice};
use crate::simulation::Limits;
use crate::topology::Topology;
use crate::{EngineKind, Options, Pattern, Progress, Rule, Simulation, SimulationError, Soup, text};
use num_traits::ToPrimitive;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

pub(crate) const SWEEP_SIDES: [u32; 4] = [256, 1024, 4096, 16_384];
/// The reference engine joins a sweep up to this many cells.
const REFERENCE_CELLS: u64 = 1 << 16;
/// About how long the slowest engine takes for one run, unless the generations are given.
const RUN_SECONDS: f64 = 3.0;

pub(crate) struct Benchmark {
    /// Each on a bounded grid.
    pub rules: Vec<Rule>,
    pub generations: Option<u64>,
    pub soup: Soup,
    pub runs: u32,
    pub options: Options,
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
    /// From the fastest run to the slowest, as a share of the median.
    pub spread: f64,
    /// What the engine holds for the grid.
    pub memory_bytes: u64,
    pub population: String,
}

pub(crate) enum Finding {
    Measured(Measurement),
    Skipped(String),
}

pub(crate) const COLUMNS: [&str; 7] =
    ["Grid", "Engine", "Cell updates/s", "Generations/s", "Spread", "Memory", "Adapter"];

impl Measurement {
    /// Under [`COLUMNS`].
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

/// A table in Markdown, aligned so that it also reads well as it is.
pub(crate) fn markdown(measurements: &[Measurement]) -> String {
    let mut rows = vec![COLUMNS.map(String::from)];
    rows.extend(measurements.iter().map(|measurement| measurement.row().map(|cell| cell.replace('|', "\\|"))));
    let widths: [usize; 7] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    rows.insert(1, widths.map(|width| "-".repeat(width)));
    let line = |row: &[String; 7]| {
        row.iter().zip(widths).map(|(cell, width)| format!("| {cell:width$} ")).collect::<String>() + "|\n"
    };
    rows.iter().map(line).collect()
}

/// For longer than this, parts of a soup would settle, and an engine that skips them would seem faster.
fn lively_generations(rule: &Rule) -> u64 {
    if rule.topology().cell_count() < 1 << 20 { 1024 } else { 4096 }
}

fn fingerprint(cells: &Pattern, grid: Topology) -> u64 {
    let mut hasher = DefaultHasher::new();
    cells.for_each_tile(&grid.corner(), |column, row, tile| {
        let planes = tile.planes.iter().enumerate().filter(|(_, plane)| plane.iter().any(|&row| row != 0));
        planes.for_each(|plane| (column, row, plane).hash(&mut hasher));
    });
    hasher.finish()
}

impl Benchmark {
    /// Life on tori of several sizes.
    pub(crate) fn sweep(options: Options) -> Self {
        let rules =
            SWEEP_SIDES.iter().filter_map(|&side| Rule::default().on(Topology::torus(side, side)).ok()).collect();
        Self { rules, generations: None, soup: Soup::new(0.5, 1), runs: 3, options }
    }

    /// Reports each finding as it is made. It fails if nothing could run, or if engines disagree.
    pub(crate) fn run(&self, progress: &Progress, mut report: impl FnMut(Finding)) -> Result<()> {
        let (mut has_measured, mut refusal) = (false, None);
        for (index, rule) in self.rules.iter().enumerate() {
            let mut rates = Vec::new();
            for kind in self.engines(rule) {
                match self.rough_rate(rule, kind, progress) {
                    Ok(rate) => rates.push((kind, rate)),
                    Err(error @ (SimulationError::Unsupported(_) | SimulationError::OutOfMemory(_))) => {
                        if refusal.as_ref() != Some(&error) && (self.rules.len() > 1 || self.options.engine.is_none()) {
                            report(Finding::Skipped(format!("skipping {kind}: {error}")));
                        }
                        refusal = Some(error);
                    }
                    Err(error) => return Err(error),
                }
            }
            let slowest = rates.iter().map(|&(_, rate)| rate).fold(f64::MAX, f64::min);
            let generations = self
                .generations
                .unwrap_or(((slowest * RUN_SECONDS) as u64).clamp(1, lively_generations(rule)).next_multiple_of(16));
            let mut first = None;
            for (place, &(kind, _)) in rates.iter().enumerate() {
                let done = |run: u32| {
                    (index as f64 + (place as f64 + f64::from(run) / f64::from(self.runs)) / rates.len() as f64)
                        / self.rules.len() as f64
                };
                let (measurement, world) = self.measure(rule, kind, generations, progress, done)?;
                let cells = if rates.len() > 1 { fingerprint(&world.into_pattern()?, rule.topology()) } else { 0 };
                let (other, expected) = *first.get_or_insert((kind, cells));
                if cells != expected {
                    return Err(SimulationError::Unsupported(format!(
                        "{kind} and {other} reached different cells under {rule}"
                    )));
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

    /// Generations a second. This also warms the engine up.
    fn rough_rate(&self, rule: &Rule, kind: EngineKind, progress: &Progress) -> Result<f64> {
        let (mut world, start) = (self.world(rule, kind)?, Instant::now());
        let deadline = Some(start + Duration::from_millis(150));
        world.run(
            &self.generations.unwrap_or(lively_generations(rule)).into(),
            Limits { deadline, ..Limits::part_of(progress) },
        )?;
        world.finish()?;
        Ok(world.generation().to_f64().unwrap_or(1.0) / start.elapsed().as_secs_f64())
    }

    fn measure(
        &self,
        rule: &Rule,
        kind: EngineKind,
        generations: u64,
        progress: &Progress,
        done: impl Fn(u32) -> f64,
    ) -> Result<(Measurement, Simulation)> {
        let mut times = Vec::new();
        loop {
            let (mut world, start) = (self.world(rule, kind)?, Instant::now());
            world.run(&generations.into(), Limits::part_of(progress))?;
            world.finish()?;
            times.push(start.elapsed().as_secs_f64().max(1e-9));
            progress.report(done(times.len() as u32));
            if times.len() < self.runs as usize {
                continue;
            }
            times.sort_by(f64::total_cmp);
            let (seconds, grid) = (times[times.len() / 2], rule.topology());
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
                memory_bytes: world.grid_bytes(),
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
