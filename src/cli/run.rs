//! The `lifeloom run` command.

use super::error::{Usage, is_cancellation};
use super::output::{cannot_write, check_pattern_path, is_stdout, save};
use super::world::WorldSource;
use super::{console, watch};
use crate::analysis::Search;
use crate::analysis::fate::{self, Ending};
use crate::engine::{Survey, as_float};
use crate::files::{self, Piped};
use crate::format::Document;
use crate::render::theme::Theme;
use crate::simulation::pacing::Speed;
use crate::simulation::{Limits, RecoveryWatcher, Start};
use crate::{BigInt, Progress, Simulation, SimulationError, text};
use anyhow::{Context, Result};
use num_traits::{Signed, Zero};
use serde_json::json;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

#[derive(clap::Args)]
pub(super) struct RunCommand {
    /// Generations to advance by, such as 1000, 1e9 or 2^100; negative for a reversible rule [default: 0]
    #[arg(short, long, value_name = "N", allow_hyphen_values = true, value_parser = text::parse_count)]
    generations: Option<BigInt>,
    /// Save the result as .rle, .cells, .lif or .mc, with or without .gz; - is RLE on standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Report as JSON
    #[arg(long)]
    json: bool,
    /// Play in the terminal, until -g generations have passed or you quit
    #[arg(long, conflicts_with = "csv")]
    watch: bool,
    /// Generations per second for --watch, such as 60 or 1e7; or N/frame, or unlimited [default: 30]
    #[arg(long, value_name = "N", allow_hyphen_values = true, requires = "watch")]
    speed: Option<Speed>,
    /// The colours for --watch
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    theme: Theme,
    /// Write the population over time to this file; - is standard output
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Generations between the rows of --csv
    #[arg(long, value_name = "N", default_value = "1", requires = "csv", value_parser = text::parse_positive)]
    every: BigInt,
    /// Stop when the world dies or starts to repeat; -g then sets the maximum number of generations
    #[arg(long)]
    until_stable: bool,
    #[command(flatten)]
    source: WorldSource,
}

fn stopped_at(generation: &BigInt) -> String {
    format!("stopped at generation {}", text::grouped(generation))
}

fn warn_of_notices(world: &mut Simulation) {
    for notice in world.take_notices() {
        console::warn(notice);
    }
}

/// Prints the warnings from reading the pattern, and builds the simulation.
pub(super) fn begin(start: &Start, source: &WorldSource) -> Result<Simulation> {
    for warning in &start.warnings {
        console::warn(warning);
    }
    let mut world = start.simulation(&source.world.options())?;
    let announce = |is_restoring| {
        if is_restoring {
            console::warn("the graphics device failed; restoring the world from its last checkpoint");
        }
    };
    world.watch_recovery(RecoveryWatcher { progress: console::interruption().clone(), announce: Box::new(announce) });
    Ok(world)
}

impl RunCommand {
    fn files_on_stdout(&self) -> usize {
        [&self.output, &self.csv].into_iter().flatten().filter(|path| is_stdout(path)).count()
    }

    /// Checks the output paths before the run, so that a wrong name does not waste it.
    fn check_outputs(&self) -> Result<()> {
        if self.files_on_stdout() + usize::from(self.json) > 1 {
            return Err(Usage("only one of --json, -o - and --csv - can write to standard output").into());
        }
        if let Some(csv) = &self.csv
            && !is_stdout(csv)
        {
            let mut others = self.output.iter().chain(self.source.file());
            if others.any(|other| files::is_same_file(csv, other)) {
                return Err(Usage("--csv cannot name the same file as the pattern or -o").into());
            }
            files::check_writable(csv).with_context(|| cannot_write(csv))?;
        }
        self.output.as_deref().map_or(Ok(()), check_pattern_path)
    }

    pub(super) fn perform(self) -> Result<()> {
        self.check_outputs()?;
        let start = if self.watch { self.source.start_to_watch() } else { self.source.start() }?;
        let mut world = begin(&start, &self.source)?;
        let notes = start.notes.clone();
        drop(start);
        let progress = console::catch_interrupts();
        if self.until_stable || self.generations.as_ref().is_some_and(|generations| !generations.is_zero()) {
            world.prepare()?;
            warn_of_notices(&mut world);
        }

        let clock = Instant::now();
        let first = world.generation().clone();
        let mut ending = None;
        let outcome = self.advance(&mut world, progress, &mut ending).and_then(|()| Ok(world.finish()?));
        let seconds = clock.elapsed().as_secs_f64();
        let has_failed = outcome.as_ref().is_err_and(|error| !is_cancellation(error));
        warn_of_notices(&mut world);
        if has_failed && *world.generation() == first {
            return outcome;
        }
        if has_failed && self.output.is_none() {
            return outcome.context(stopped_at(world.generation()));
        }
        // The user can cancel the recovery of a lost world. The second survey then describes an earlier generation.
        let survey = console::with_bar("restoring", progress, || world.survey()).or_else(|_| world.survey())?;
        warn_of_notices(&mut world);
        let engine = world.engine();
        let generation = world.generation().clone();
        let ending = ending.filter(|ending: &Ending| ending.generation == generation);
        let mut document = Document { generation, notes, ..Document::new(Default::default(), world.rule().clone()) };
        // A run that failed part of the way is still saved, at its last complete generation.
        if let Some(path) = &self.output {
            document.pattern = world.into_pattern()?;
            save(&document, path).with_context(|| cannot_write(path))?;
        }
        let outcome = match outcome {
            // The error becomes text so that a closed pipe counts as a failure here: the saved file is not at its
            // target.
            Err(error) if has_failed => anyhow::bail!("{}: {error:#}", stopped_at(&document.generation)),
            outcome => outcome,
        };
        self.report(&document, &survey, &engine.to_string(), seconds, ending).and(outcome)
    }

    fn advance(&self, world: &mut Simulation, progress: &Progress, ending: &mut Option<Ending>) -> Result<()> {
        let mut generations = self.generations.clone();
        if self.until_stable {
            *ending = self.find_ending(world, progress, &mut generations)?;
        }
        if self.watch {
            return watch::play(
                world,
                generations.map(|generations| world.generation() + generations),
                self.theme,
                self.speed.unwrap_or_default(),
                false,
                "",
            );
        }
        let generations = generations.unwrap_or_default();
        console::with_bar("running", progress, || match &self.csv {
            Some(path) => self.record(world, &generations, path, progress),
            None => Ok(world.advance_with(generations, progress)?),
        })
    }

    /// Finds when the world dies or starts to repeat, and shortens `generations` to stop there.
    fn find_ending(
        &self,
        world: &mut Simulation,
        progress: &Progress,
        generations: &mut Option<BigInt>,
    ) -> Result<Option<Ending>> {
        if generations.as_ref().is_some_and(Signed::is_negative) {
            return Err(Usage("--until-stable cannot run backwards").into());
        }
        let document = world.document()?;
        let mut search = Search::for_soup(&document, world.options(), progress);
        search.horizon = generations.as_ref().and_then(|most| most.try_into().ok());
        let fate = console::with_bar("searching", progress, || fate::find(&document, &search))?;
        let ending = fate.ending(&document.generation);
        let end = match (&ending, &fate) {
            (Some(ending), _) => Some(&ending.generation),
            (None, fate::Fate::Unknown { last }) if generations.is_none() => Some(&last.generation),
            _ => None,
        };
        *generations = generations.take().into_iter().chain(end.map(|end| end - &document.generation)).min();
        Ok(ending)
    }

    /// Advances the world, and writes its population to a CSV file.
    fn record(&self, world: &mut Simulation, generations: &BigInt, path: &Path, progress: &Progress) -> Result<()> {
        let mut outcome = Ok(());
        let mut write_rows = |file: &mut dyn Write| {
            let mut file = BufWriter::new(file);
            let mut remaining = generations.clone();
            writeln!(file, "generation,population")?;
            while let Ok(population) = world.population().inspect_err(|error| outcome = Err(error.clone())) {
                writeln!(file, "{},{population}", world.generation())?;
                if remaining.is_zero() || outcome.is_err() {
                    break;
                }
                let before = world.generation().clone();
                let stride = remaining.clone().clamp(-&self.every, self.every.clone());
                outcome = world.run(&stride, Limits::part_of(progress));
                if *world.generation() == before {
                    break;
                }
                remaining -= stride;
                progress.report(1.0 - as_float(remaining.magnitude()) / as_float(generations.magnitude()));
            }
            file.flush()
        };
        let written = if is_stdout(path) {
            write_rows(&mut Piped(io::stdout().lock()))
        } else {
            files::write_atomically(path, write_rows)
        };
        written.with_context(|| cannot_write(path))?;
        outcome.map_err(|error: SimulationError| error.into())
    }

    fn report(
        &self,
        document: &Document,
        survey: &Survey,
        engine: &str,
        seconds: f64,
        ending: Option<Ending>,
    ) -> Result<()> {
        let verdict =
            ending.as_ref().map_or("the world did not die or repeat within this run".into(), Ending::to_string);
        if self.json {
            let bounds = survey.bounds.as_ref().map(|bounds| {
                let [x, y, width, height] =
                    [&bounds.min.x, &bounds.min.y, &bounds.width(), &bounds.height()].map(BigInt::to_string);
                json!({ "x": x, "y": y, "width": width, "height": height })
            });
            let mut report = json!({
                "rule": document.rule.to_string(),
                "generation": document.generation.to_string(),
                "population": survey.population.to_string(),
                "bounds": bounds,
                "engine": engine,
                "seconds": seconds,
            });
            if self.until_stable {
                let stable = ending.map(|ending| {
                    json!({ "kind": ending.kind, "generation": ending.generation.to_string(), "period": ending.period })
                });
                report["stable"] = json!(stable);
            }
            console::print(report)?;
        } else if self.files_on_stdout() == 0 {
            let bounds = survey.bounds.as_ref().map_or("none".into(), |bounds| {
                format!(
                    "{} x {} at ({}, {})",
                    text::grouped(bounds.width()),
                    text::grouped(bounds.height()),
                    bounds.min.x,
                    bounds.min.y
                )
            });
            let rule = &document.rule;
            let generation = text::in_full(&document.generation);
            let population = text::in_full(&survey.population);
            console::print(format_args!(
                "rule        {rule}\ngeneration  {generation}\npopulation  {population}\nbounds      {bounds}\nengine      {engine}, {seconds:.3} s"
            ))?;
            if self.until_stable {
                console::print(format_args!("stopped     {verdict}"))?;
            }
            return Ok(());
        }
        if self.until_stable {
            console::say(verdict);
        }
        Ok(())
    }
}
