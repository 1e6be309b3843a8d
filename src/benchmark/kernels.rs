//! Checks every family of GPU kernels against the reference, and times every shape beside the CPU.

use super::Finding;
use crate::engine::Result;
use crate::engine::gpu::trials::{self, KernelTrial, Timing};
use crate::{EngineKind, Options, Progress, Rule, SimulationError};
use std::time::Instant;

/// One rule for each kind of kernel. Together they also cover every kind of edge.
const FAMILIES: [(&str, &str); 13] = [
    ("Life", "B3/S23:T64"),
    ("Dead edges", "B36/S23:P64"),
    ("B0, alive edges", "B013/S23:A64"),
    ("Non-totalistic, Klein bottle", "B2-a/S12:K64*,64"),
    ("Hexagonal, cross-surface", "B2/S34H:C64"),
    ("Generations", "345/2/4:T64"),
    ("Generations with many states", "23/3/40:M64"),
    ("History", "LifeHistory:T64"),
    ("Second order", "B3/S23SecondOrder:T64"),
    ("Larger than Life, square", "Bosco:T64"),
    ("Larger than Life, round", "R4,C3,M1,S14..28,B15..21,NC:P64"),
    ("Margolus", "Critters:T64"),
    ("Cyclic, range 2", "R2/T3/C5/NN:T64"),
];
const TIMED_RULES: [&str; 3] = ["B3/S23", "345/2/4", "Bosco"];
/// The sides of the timed grids: one too small to keep a card busy, one that fits in its cache, and one that does not.
const TIMED_SIDES: [u32; 3] = [1024, 4096, 16_384];
/// The largest cards hold even a 16,384² grid in their cache, so a real card is also timed on this one.
const CARD_SIDE: u32 = 32_768;

/// The result of checking one shape of one family's kernel against the reference engine.
#[derive(Clone)]
pub(crate) struct Check {
    pub family: &'static str,
    pub shape: String,
    /// This is `None` if there was no time for the check.
    pub is_right: Option<bool>,
}

/// The speed of every shape of kernel on one grid.
#[derive(Clone)]
pub(crate) struct Timings {
    pub rule: Rule,
    pub shapes: Vec<(String, Timing)>,
    /// The CPU engine's cell updates a second on the same grid.
    pub cpu: Option<f64>,
}

pub(super) struct KernelSurvey<'a> {
    pub options: &'a Options,
    pub progress: &'a Progress,
    /// No new trial begins after this.
    pub deadline: Instant,
}

fn parsed(rule: &str) -> Rule {
    rule.parse().expect("the rules in this file are valid")
}

impl KernelSurvey<'_> {
    fn has_time(&self) -> Result<bool> {
        if self.progress.is_cancelled() { Err(SimulationError::Cancelled) } else { Ok(Instant::now() < self.deadline) }
    }

    /// Returns the grids to time if the user has named none.
    pub(super) fn usual_grids(&self) -> Result<Vec<Rule>> {
        let mut grids: Vec<_> = TIMED_RULES.iter().flat_map(|rule| TIMED_SIDES.map(|side| (rule, side))).collect();
        if !self.options.gpu.get()?.is_software() {
            grids.insert(TIMED_SIDES.len(), (&TIMED_RULES[0], CARD_SIDE));
        }
        Ok(grids.into_iter().map(|(rule, side)| parsed(&format!("{rule}:T{side},{side}"))).collect())
    }

    /// Checks one shape of each family, then times the shapes, and then checks the other shapes. The most important
    /// work comes first, in case a slow compiler uses up the time. `done` is called with the share that is finished.
    pub(super) fn run(&self, grids: &[Rule], mut report: impl FnMut(Finding), done: impl Fn(f64)) -> Result<()> {
        let mut first = Vec::new();
        let mut others = Vec::new();
        for (family, rule) in FAMILIES {
            let mut trials = KernelTrial::all(&parsed(rule), self.options)?.into_iter().map(|trial| (family, trial));
            first.extend(trials.next());
            others.extend(trials);
        }
        for (index, (family, trial)) in first.iter().enumerate() {
            report(Finding::Checked(self.check(family, trial)?));
            done(0.1 * index as f64 / first.len() as f64);
        }
        for (index, grid) in grids.iter().enumerate() {
            match self.time(grid, &mut report) {
                Ok(()) => {}
                Err(error @ (SimulationError::Cancelled | SimulationError::Device(_))) => return Err(error),
                Err(error) => report(Finding::Skipped(format!("skipping the kernels of {grid}: {error}"))),
            }
            done(0.1 + 0.5 * (index + 1) as f64 / grids.len() as f64);
        }
        for (index, (family, trial)) in others.iter().enumerate() {
            report(Finding::Checked(self.check(family, trial)?));
            done(0.6 + 0.4 * index as f64 / others.len() as f64);
        }
        Ok(())
    }

    fn check(&self, family: &'static str, trial: &KernelTrial) -> Result<Check> {
        Ok(Check { family, shape: trial.name(), is_right: self.has_time()?.then(|| trial.is_right()).transpose()? })
    }

    fn time(&self, grid: &Rule, report: &mut impl FnMut(Finding)) -> Result<()> {
        let mut shapes = Vec::new();
        for trial in KernelTrial::all(grid, self.options)? {
            if !self.has_time()? {
                report(Finding::Skipped(format!("there was no time for every kernel of {grid}")));
                break;
            }
            if trial.is_right()? {
                shapes.push((trial.name(), trial.time()?));
            } else {
                report(Finding::Wrong(format!("{} gives wrong cells under {grid}", trial.name())));
            }
        }
        if !shapes.is_empty() {
            let cells = grid.topology().cell_count();
            let seconds = trials::generation_seconds(EngineKind::Cpu, grid, cells, self.options).ok();
            report(Finding::Timed(Timings {
                rule: grid.clone(),
                shapes,
                cpu: seconds.map(|each| cells as f64 / each),
            }));
        }
        Ok(())
    }
}
