//! `lifeloom bench`

use super::output::cannot_write;
use super::world::WorldArguments;
use super::{Usage, console};
use crate::benchmark::{Benchmark, Finding, QUICK_SIDE, Report, SWEEP_SIDES};
use crate::engine::gpu::{search_shader, step_shaders};
use crate::{BigInt, Options, Rule, text};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(super) struct Bench {
    /// Measure one large grid, for about 15 seconds
    #[arg(long, conflicts_with = "runs")]
    quick: bool,
    /// Generations for each run [default: what takes up to about three seconds]
    #[arg(short, long, value_name = "N", value_parser = text::parse_positive)]
    generations: Option<BigInt>,
    /// Runs for each grid and engine; the median counts
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=1000))]
    runs: u32,
    /// Report as JSON
    #[arg(long)]
    json: bool,
    /// Also check and time every GPU kernel, and write it all as Markdown; takes up to five minutes
    #[arg(long, value_name = "FILE.md")]
    report: Option<PathBuf>,
    /// Write each candidate step kernel to this folder as WGSL; then measure only if -g, --quick, --json or --report is given
    #[arg(long, value_name = "FOLDER")]
    dump_shaders: Option<PathBuf>,
    #[command(flatten)]
    world: WorldArguments,
}

fn dump_shaders(rule: &Rule, folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    // Apart from the step kernels, which are compared with each other.
    if let Some(source) = search_shader(rule) {
        fs::create_dir_all(folder.join("search"))?;
        fs::write(folder.join("search/arena.wgsl"), source)?;
    }
    step_shaders(rule).into_iter().try_for_each(|(name, source)| fs::write(folder.join(name), source))
}

impl Bench {
    pub(super) fn perform(self) -> Result<()> {
        let rule = self.world.rule()?.unwrap_or_default();
        let has_own_grids = self.world.rule()?.is_some() || self.world.size(&rule).is_some();
        let quick_side = QUICK_SIDE.min(Benchmark::largest_side(&self.world.options()));
        let sizes = match self.world.size(&rule) {
            Some(size) => vec![size],
            None if self.quick => vec![(quick_side, quick_side)],
            None => SWEEP_SIDES.map(|side| (side, side)).to_vec(),
        };
        let rules =
            sizes.into_iter().map(|size| self.world.regridded(&rule, Some(size))).collect::<Result<Vec<_>>>()?;
        if !rules[0].topology().is_bounded() {
            return Err(Usage("bench measures bounded grids; on the infinite plane, time `lifeloom run`").into());
        }
        if let Some(folder) = &self.dump_shaders {
            dump_shaders(&rules[0], folder).with_context(|| cannot_write(folder))?;
            if self.generations.is_none() && !self.json && !self.quick && self.report.is_none() {
                return Ok(());
            }
        }
        let generations = self
            .generations
            .as_ref()
            .map(u64::try_from)
            .transpose()
            .map_err(|_| Usage("-g is too large for a benchmark"))?;
        if let Some(path) = &self.report {
            crate::files::check_writable(path).with_context(|| cannot_write(path))?;
        }
        // Nothing may compile beside a measurement.
        let options = Options { works_in_background: false, ..self.world.options() };
        if self.world.machine.adapter.is_some() {
            options.gpu.get()?;
        }
        let runs = (!self.quick).then_some(self.runs);
        let benchmark =
            Benchmark { rules, generations, soup: self.world.soup(50.0, 1), runs, reports_pictures: false, options };
        let progress = console::catch_interrupts();
        let mut report = Report::default();
        let note = |finding| {
            if let Finding::Skipped(why) = &finding {
                console::warn(why);
            }
            report.add(finding);
        };
        let outcome = console::with_bar("measuring", progress, || match self.report {
            Some(_) => benchmark.run_in_full(has_own_grids, progress, note),
            None => benchmark.run(progress, note),
        });
        if let Some(path) = &self.report {
            report.skipped.extend(outcome.is_err().then(|| "the benchmark was interrupted".into()));
            crate::files::write_atomically(path, |file| file.write_all(report.markdown().as_bytes()))
                .with_context(|| cannot_write(path))?;
            report.warnings().iter().for_each(console::warn);
        }
        let results = &report.measurements;
        if self.json && !results.is_empty() {
            console::print(serde_json::json!({ "results": results, "best": report.best() }))?;
        } else if !results.is_empty() {
            console::print(report.engine_table().trim_end())?;
            if outcome.is_ok() && report.faults.is_empty() && results.len() > benchmark.rules.len() {
                console::print("\nOn each grid, the engines reached the same cells.")?;
            }
            if let Some(summary) = report.kernel_summary() {
                console::print(summary)?;
            }
            if let Some(best) = report.best() {
                console::print(format_args!("\n{}", best.headline()))?;
            }
        }
        outcome?;
        ensure!(report.faults.is_empty(), "some results were wrong; the report has the details");
        Ok(())
    }
}
