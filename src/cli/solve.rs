//! The `lifeloom solve` command.

use super::console;
use super::error::Usage;
use super::machine::parse_bytes;
use super::output::{cannot_write, check_pattern_path, is_stdout, save};
use super::world::{self, parse_size};
use crate::format::{Document, ReadOptions};
use crate::solve::{Answer, Goal, Limits, Outcome, Parent, Periodic, SolveError, Surroundings, Symmetry, Synthesis};
use crate::{Options, Rule, text};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
pub(super) struct SolveCommand {
    #[command(subcommand)]
    question: Question,
    /// A two-state 3x3 rule, or Generations for a periodic pattern [default: the pattern's rule, or Life]
    #[arg(long, global = true)]
    rule: Option<String>,
    /// Give up after this many seconds, and report the outcome as unknown
    #[arg(long, global = true, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
    /// Threads to search on [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The most memory to use, such as 500M or 4G [default: half of the machine's memory]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_bytes)]
    memory_limit: Option<u64>,
    /// Save the first solution as .rle, .cells, .lif or .mc, with or without .gz; - is RLE on standard output
    #[arg(short, long, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Report as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Question {
    /// Find a still life, an oscillator or a spaceship
    Periodic(PeriodicArguments),
    /// Find a pattern that becomes this one
    Parent(ParentArguments),
    /// Find gliders that collide and leave this object
    Synthesis(SynthesisArguments),
}

#[derive(clap::Args)]
struct PeriodicArguments {
    /// The box that holds all phases; its area times the period may be at most 65,536
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: (u32, u32),
    /// The pattern repeats after this many generations, and no sooner
    #[arg(long, value_name = "P")]
    period: u32,
    /// How far the pattern moves to the right and down in one period
    #[arg(long, value_name = "DX,DY", default_value = "0,0", allow_hyphen_values = true, value_parser = parse_shift)]
    shift: (i32, i32),
    /// none, left-right, top-bottom, both-axes, diagonal, antidiagonal, both-diagonals, half-turn, quarter-turn or
    /// full; or C1, C2, C4, D2|, D2-, D2\, D2/, D4+, D4x or D8
    #[arg(long, value_name = "NAME", default_value = "none")]
    symmetry: Symmetry,
    /// Count all solutions; every placement and phase counts
    #[arg(long, group = "goal")]
    count: bool,
    /// Find a solution with the fewest live cells
    #[arg(long, group = "goal")]
    fewest: bool,
    /// Go on to the next solution, until there are this many different objects
    #[arg(long, value_name = "N", group = "goal")]
    results: Option<usize>,
}

#[derive(clap::Args)]
struct ParentArguments {
    /// A file, - for standard input, a name from the built-in library, or an apgcode
    pattern: PathBuf,
    /// How many generations to go back
    #[arg(short, long, value_name = "K", default_value_t = 1)]
    generations: u32,
    /// How far the parent may reach beyond the pattern's bounding box [default: 3]
    #[arg(long, value_name = "N")]
    margin: Option<u32>,
    /// Match only the cells in the bounding box; if there is no such parent, the pattern is a Garden of Eden
    #[arg(long, conflicts_with = "margin")]
    inside: bool,
    /// Find a parent with the fewest live cells
    #[arg(long)]
    fewest: bool,
}

#[derive(clap::Args)]
struct SynthesisArguments {
    /// A file, - for standard input, a name from the built-in library, or an apgcode
    pattern: PathBuf,
    /// The most gliders to use, up to 3
    #[arg(long, value_name = "N")]
    gliders: u32,
    /// Find up to this many recipes, with the simplest first
    #[arg(long, value_name = "N", default_value_t = 1)]
    results: usize,
}

fn parse_seconds(typed: &str) -> Result<Duration, String> {
    let seconds = typed.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| "give a number of seconds, such as 30 or 0.5".into())
}

fn parse_shift(typed: &str) -> Result<(i32, i32), String> {
    let shift = typed.split_once(',').and_then(|(dx, dy)| dx.trim().parse().ok().zip(dy.trim().parse().ok()));
    shift.ok_or_else(|| "write it like 1,1 or 0,-2".into())
}

impl SolveCommand {
    pub(super) fn perform(self) -> Result<()> {
        self.check_output()?;
        let rule = self.rule.as_deref().map(str::parse::<Rule>).transpose()?;
        let defaults = Options::default();
        let options = Options {
            threads: self.threads.map(usize::from),
            memory_limit: self.memory_limit.unwrap_or(defaults.memory_limit),
            ..defaults
        };
        let answer = match &self.question {
            Question::Periodic(arguments) => {
                let mut question = Periodic::new(rule.unwrap_or_default(), arguments.size, arguments.period);
                question.shift = arguments.shift;
                question.symmetry = arguments.symmetry;
                question.goal = match arguments.results {
                    Some(results) => Goal::Several(results),
                    None if arguments.count => Goal::Count,
                    None if arguments.fewest => Goal::Fewest,
                    None => Goal::One,
                };
                self.search(options, |limits| question.solve(limits))
            }
            Question::Parent(arguments) => {
                let mut question = Parent::new(self.open(&arguments.pattern, &options)?);
                question.generations = arguments.generations;
                question.fewest = arguments.fewest;
                question.surroundings = match arguments.margin {
                    Some(margin) => Surroundings::Margin(margin),
                    None if arguments.inside => Surroundings::Ignored,
                    None => Surroundings::default(),
                };
                self.search(options, |limits| question.solve(limits))
            }
            Question::Synthesis(arguments) => {
                let mut question = Synthesis::new(self.open(&arguments.pattern, &options)?, arguments.gliders);
                question.recipes = arguments.results;
                self.search(options, |limits| question.solve(limits))
            }
        }?;
        self.report(&answer)
    }

    /// Checks the output path before the search, so that a wrong name does not waste it.
    fn check_output(&self) -> Result<()> {
        match &self.output {
            Some(path) if is_stdout(path) && self.json => {
                Err(Usage("only one of --json and -o - can write to standard output").into())
            }
            Some(path) => check_pattern_path(path),
            None => Ok(()),
        }
    }

    fn open(&self, pattern: &Path, options: &Options) -> Result<Document> {
        let options =
            ReadOptions { rule_name: self.rule.clone(), memory_limit: options.memory_limit, ..ReadOptions::default() };
        let (document, _) = world::read(pattern, &options)?;
        for warning in &document.warnings {
            console::warn(warning);
        }
        Ok(document)
    }

    fn search(
        &self,
        options: Options,
        solve: impl FnOnce(&Limits) -> Result<Answer, SolveError>,
    ) -> Result<Answer, SolveError> {
        let progress = console::catch_interrupts().clone();
        let limits = Limits { options, progress, time_limit: self.time_limit, ..Limits::default() };
        console::with_bar("solving", &limits.progress, || solve(&limits))
    }

    fn report(&self, answer: &Answer) -> Result<()> {
        let saved = match (&self.output, answer.solutions.first()) {
            (Some(path), Some(first)) if answer.outcome == Outcome::Found => {
                save(&first.document, path).with_context(|| cannot_write(path))
            }
            _ => Ok(()),
        };
        if self.json {
            console::print(answer.as_json()?)?;
            return saved;
        }
        // A solution is printed unless it is in the file, so that none is lost.
        let is_saved = self.output.is_some() && answer.outcome == Outcome::Found && saved.is_ok();
        let mut parts = vec![summary(answer)];
        for solution in answer.solutions.iter().skip(is_saved.into()) {
            parts.push(solution.as_rle()?.trim_end().into());
        }
        if self.output.as_deref().is_some_and(is_stdout) {
            console::say(parts.join("\n\n"));
        } else {
            console::print(parts.join("\n\n"))?;
        }
        saved
    }
}

fn summary(answer: &Answer) -> String {
    let Answer { bounds, solutions, .. } = answer;
    let seconds = format!("{:.2} s", answer.elapsed.as_secs_f64());
    match (answer.outcome, answer.count) {
        (Outcome::None, _) => format!("none: there is no {bounds} (proved in {seconds})"),
        (Outcome::Unknown, _) if solutions.is_empty() => {
            format!("unknown: stopped after {seconds} without finding any {bounds}")
        }
        (Outcome::Unknown, _) => format!("unknown: stopped after {seconds}; here is what it has found, for a {bounds}"),
        (Outcome::Found, Some(count)) => format!("found in {seconds}: {bounds}; the count is {count}"),
        (Outcome::Found, None) if solutions.len() > 1 => {
            format!("found {} in {seconds}: {bounds}", text::grouped(solutions.len()))
        }
        (Outcome::Found, None) => format!("found in {seconds}: {bounds}"),
    }
}
