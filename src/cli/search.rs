//! The `lifeloom search` command.

use super::console;
use super::error::Usage;
use super::machine::Machine;
use crate::format::hashsoup::SoupForm;
use crate::search::{self, Haul, Plan};
use crate::sync::lock;
use crate::{Rule, files, text};
use anyhow::{Context, Result, anyhow, bail};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const DEFAULT_SOUPS: u64 = 100_000;
/// The manual promises a save every 30 seconds. This leaves time to notice that one is due, and to write it.
const SAVE_INTERVAL: Duration = Duration::from_secs(29);
/// After each save, this many of the soups that may be among the longest-lived are measured.
const MAX_MEASURED_PER_SAVE: usize = 20;
/// The text report lists at most this many of the soups that did not settle.
const MAX_LISTED: usize = 10;

#[derive(clap::Args)]
pub(super) struct SearchCommand {
    /// A two-state 3x3 rule, or Generations [default: Life]
    #[arg(long)]
    rule: Option<String>,
    /// The soups' symmetry, by Catagolue's name for it, such as C1, C2_4, D4_+2 or 8x32 [default: C1]
    #[arg(long, value_name = "NAME")]
    symmetry: Option<SoupForm>,
    /// The prefix of the soups' IDs; soup number i has this text followed by i [default: a new prefix]
    #[arg(long, value_name = "TEXT")]
    root: Option<String>,
    /// The number of the first soup [default: 0]
    #[arg(long, value_name = "I", value_parser = parse_number)]
    first: Option<u64>,
    /// How many soups, such as 1e9 [default: 100,000]
    #[arg(long, value_name = "N", value_parser = parse_number)]
    soups: Option<u64>,
    /// Merge the result files of searches that have the same rule, symmetry and root
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["rule", "symmetry", "root", "first", "soups"])]
    merge: Vec<PathBuf>,
    /// Save the results in this file; if it already holds results, the search resumes from them
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: Machine,
}

fn parse_number(typed: &str) -> Result<u64, String> {
    text::parse_count(typed)?.try_into().map_err(|_| "give a number from 0 to 2^64 - 1".into())
}

fn open(path: &Path) -> Result<(Haul, Range<u64>)> {
    let failed = || format!("cannot open {}", path.display());
    let file = std::fs::File::open(path).with_context(failed)?;
    Haul::read(file).map_err(|cause| anyhow!("{}: {cause}", failed()))
}

impl SearchCommand {
    pub(super) fn perform(self) -> Result<()> {
        // An existing file that does not hold search results is refused here, so that it is never overwritten.
        let has_content = |path: &&PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        let earlier = self.output.as_ref().filter(has_content).map(|path| open(path)).transpose()?;
        if let Some(path) = &self.output {
            files::check_writable(path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        if !self.merge.is_empty() {
            return self.merge_files(earlier.map(|(haul, _)| haul));
        }
        let (haul, wanted) = self.prepare(earlier)?;
        let haul = Mutex::new(haul);
        let options = self.machine.options();
        let progress = console::catch_interrupts();
        log::info!("searching from soup {}", wanted.start);
        let mut saved_at = Instant::now();
        let mut saving = Ok(());
        let save_when_due = || {
            if saved_at.elapsed() > SAVE_INTERVAL && self.output.is_some() && saving.is_ok() {
                saved_at = Instant::now();
                let save = || {
                    let so_far = lock(&haul).clone();
                    self.save(&so_far, &wanted)
                };
                // Measuring lifespans can take many seconds, so the first save does not wait for it.
                saving = save().and_then(|()| {
                    Haul::measure_lifespans(&haul, &options, MAX_MEASURED_PER_SAVE);
                    save()
                });
                if let Err(error) = &saving {
                    console::warn(format_args!("{error:#}"));
                }
            }
        };
        let search = || search::run(&haul, wanted.clone(), &options, progress, save_when_due);
        let outcome = console::with_bar("searching", progress, search);
        let haul = lock(&haul);
        if outcome.is_err() && haul.soups() == 0 {
            return Ok(outcome?);
        }
        // The results are printed even if they cannot be saved.
        let saved = self.save(&haul, &wanted);
        self.report(&haul).and(saved).and(outcome.map_err(Into::into))
    }

    fn prepare(&self, earlier: Option<(Haul, Range<u64>)>) -> Result<(Haul, Range<u64>)> {
        let (before, asked) = earlier.as_ref().map(|(haul, asked)| (&haul.plan, asked)).unzip();
        let rule = self.rule.as_deref().map(str::parse::<Rule>).transpose()?;
        let earlier_form = before.map(|plan| plan.form);
        // A file of version 1 goes on with its own soups, under the symmetry that its command has always named.
        let form = self.symmetry.filter(|&form| earlier_form.map(SoupForm::corrected) != Some(form)).or(earlier_form);
        let plan = Plan::new(
            &rule.or(before.map(|plan| plan.rule.clone())).unwrap_or_default(),
            form.unwrap_or_default(),
            self.root.clone().or(before.map(|plan| plan.root.clone())),
        )?;
        if let Some((difference, path)) = before.and_then(|before| before.difference(&plan)).zip(self.output.as_ref()) {
            bail!("cannot resume from {}: it has {difference}", path.display());
        }
        if plan.form != plan.form.corrected() {
            let form = plan.form;
            console::warn(format_args!("the soups of {form} differ from Catagolue's soups of {}", form.corrected()));
        }
        let first = self.first.or(asked.map(|asked| asked.start)).unwrap_or(0);
        let soups = self.soups.or(asked.map(|asked| asked.end.saturating_sub(asked.start))).unwrap_or(DEFAULT_SOUPS);
        let end = first.checked_add(soups).ok_or(Usage("--first and --soups add up to more than 2^64 - 1"))?;
        Ok((earlier.map_or_else(|| Haul::new(plan), |(haul, _)| haul), first..end))
    }

    fn merge_files(&self, earlier: Option<Haul>) -> Result<()> {
        let (mut sum, _) = open(&self.merge[0])?;
        for path in &self.merge[1..] {
            sum.merge(open(path)?.0).map_err(|cause| anyhow!("cannot merge {}: {cause}", path.display()))?;
        }
        let is_kept =
            |haul: &Haul| haul.plan == sum.plan && haul.done.iter().all(|done| sum.missing(done.clone()).is_empty());
        if let Some(path) = &self.output
            && !earlier.iter().all(is_kept)
        {
            bail!("{} holds soups that would be lost; merge it too, or choose another name", path.display());
        }
        let span = sum.done.first().zip(sum.done.last()).map_or(0..0, |(first, last)| first.start..last.end);
        let sum = Mutex::new(sum);
        Haul::measure_lifespans(&sum, &self.machine.options(), usize::MAX);
        let sum = lock(&sum);
        self.save(&sum, &span)?;
        self.report(&sum)
    }

    fn save(&self, haul: &Haul, wanted: &Range<u64>) -> Result<()> {
        let Some(path) = &self.output else { return Ok(()) };
        haul.save(wanted.clone(), path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn report(&self, haul: &Haul) -> Result<()> {
        if self.json { console::print(haul.as_json()) } else { console::print(report_lines(haul).join("\n")) }
    }
}

fn report_lines(haul: &Haul) -> Vec<String> {
    let plan = &haul.plan;
    let finds = haul.finds();
    let address = |soup: u64| plan.form.address(&plan.id(soup));
    let mut lines = vec![format!(
        "{} from {} of {} in {:.1} s, {} soups/s",
        text::counted(haul.objects(), "object"),
        text::counted(haul.soups(), "soup"),
        plan.rule,
        haul.seconds,
        text::grouped(haul.soups_per_second().round()),
    )];
    let label = |find: &search::Find| find.species.name.unwrap_or(&find.species.apgcode).to_owned();
    let width = finds.iter().map(|find| label(find).len()).max().unwrap_or(0).min(36);
    for find in finds {
        let sample = find.samples.first().map_or(String::new(), |&soup| address(soup));
        lines.push(format!("{:>14}  {:width$}  {sample}", text::grouped(find.count), label(find)));
    }
    if !haul.longest.is_empty() {
        lines.push("\nlongest lifespans, in generations".into());
    }
    for life in &haul.longest {
        lines.push(format!("{:>14}  {}", text::grouped(life.lifespan), address(life.soup)));
    }
    if !haul.unresolved.is_empty() {
        lines.push(format!(
            "\n{} did not settle, and nothing in them is counted",
            text::counted(haul.unresolved.len(), "soup")
        ));
    }
    for (&soup, growth) in haul.unresolved.iter().take(MAX_LISTED) {
        lines.push(format!("  {}  {}", address(soup), search::describe_fate(*growth)));
    }
    if haul.unresolved.len() > MAX_LISTED {
        lines.push("  --json lists them all".into());
    }
    lines
}
