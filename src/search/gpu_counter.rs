//! Runs soups on the GPU, which counts the objects that it has been given templates for.

use super::catalogue::{self, Catalogue, Cluster, Species};
use super::haul::Plan;
use super::soup_runner::{SoupOutcome, SoupRunner};
use super::trajectory::Trajectory;
use crate::Options;
use crate::engine::gpu::arenas::{self, Arenas, Record, RunningSoups, Template};
use crate::engine::{EngineError, Result, Trace};
use crate::runner::CandidateQueue;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The CPU runs up to this many sample soups, for up to this long, to find the commonest objects. They are not part
/// of the haul.
const MAX_SAMPLE_SOUPS: u64 = 3000;
const MAX_SAMPLE_TIME: Duration = Duration::from_millis(300);
const MAX_TEMPLATES: usize = 160;
const MAX_TEMPLATE_CELLS: usize = 40;
/// The GPU has to agree with the CPU on this many sample soups before it is used.
const CHECKED_SOUPS: u64 = 12;
/// During the search, the CPU runs one in this many of the soups that the GPU has counted, and one of every batch.
const SOUPS_PER_CHECK: usize = 256;
const BATCH_TIME: Duration = Duration::from_millis(50);
/// A window draws through the same queue, so its batches are shorter.
const WINDOW_BATCH_TIME: Duration = Duration::from_millis(12);
/// Windows resets a GPU whose dispatch takes about two seconds.
const MAX_BATCH_TIME: Duration = Duration::from_millis(400);

pub(super) struct GpuCounter {
    arenas: Arenas,
    species: Arc<[Arc<Species>]>,
    /// The trajectory of each template, relative to its anchor cell.
    trajectories: Arc<[Trajectory]>,
    batch_size: u64,
    batch_time: Duration,
    /// The batches that the device has been given, oldest first. It has the next one before the oldest is awaited.
    started: VecDeque<StartedBatch>,
    last_finish: Instant,
}

struct StartedBatch {
    soups: Range<u64>,
    running: RunningSoups,
    start: Instant,
}

/// The GPU's results for a batch of soups.
pub(super) struct GpuBatch {
    pub species: Arc<[Arc<Species>]>,
    trajectories: Arc<[Trajectory]>,
    records: Vec<Record>,
}

impl GpuBatch {
    /// Gives for each soup a generation by which it had settled and the count of each species, or `None` if the CPU
    /// has to run the soup again.
    pub(super) fn soups(&self) -> impl Iterator<Item = Option<(u64, &[u32])>> {
        self.records.iter().map(|record| {
            let trajectory = |(template, x, y, since): (usize, i64, i64, u64)| {
                let start = self.trajectories.get(template)?;
                Some(Trajectory { envelope: start.envelope.shifted(x, y), since, ..*start })
            };
            // The GPU removes spaceships at the edge of its arena, so it cannot see them collide later.
            let ships: Vec<Trajectory> = record.escaped().map(trajectory).collect::<Option<_>>()?;
            let meets_earlier_ship =
                |(index, ship): (usize, &Trajectory)| ships[..index].iter().any(|other| ship.may_meet(other));
            let has_settled = record.age != 0 && !ships.iter().enumerate().any(meets_earlier_ship);
            has_settled.then_some((record.age.into(), &record.counts[..]))
        })
    }

    /// Runs one in `interval` of the soups that the GPU has counted on the CPU, and compares their objects.
    fn check(&self, plan: &Plan, first_soup: u64, interval: usize, runner: &mut SoupRunner) -> Result<()> {
        let counted = (first_soup..).zip(self.soups()).filter_map(|(soup, settled)| Some((soup, settled?.1)));
        let mut cells = Vec::new();
        for (soup, counts) in counted.step_by(interval) {
            plan.form.write_soup(&plan.id(soup), &plan.rule, &mut cells);
            let has_settled = matches!(runner.run(&cells)?, SoupOutcome::Settled(_));
            let count_on_cpu = |species: &Species| {
                runner
                    .objects
                    .iter()
                    .filter(|&&index| runner.catalogue.species[index].apgcode == species.apgcode)
                    .count()
            };
            let total: usize = counts.iter().map(|&count| count as usize).sum();
            let agrees =
                self.species.iter().zip(counts).all(|(species, &count)| count_on_cpu(species) == count as usize);
            if !(has_settled && agrees && total == runner.objects.len()) {
                return Err(EngineError::WrongGpuResult("the graphics driver counts objects wrongly".into()).into());
            }
        }
        Ok(())
    }
}

/// Makes a template, if the object is one that the GPU can recognise: a small spaceship, or one of period 1 or 2.
fn template(traces: &[Trace], cluster: &Cluster, species: usize) -> Option<Template> {
    let [first, second, third] = [0, 1, 2].map(|generation| catalogue::phase(traces, generation));
    let is_ship = cluster.displacement != (0, 0);
    if !is_ship && first != third || first.len().max(second.len()) > MAX_TEMPLATE_CELLS {
        return None;
    }
    let phases = if is_ship { [first.clone(), first] } else { [first, second] };
    let &Cluster { envelope, displacement, window, .. } = cluster;
    Some(Template { species, phases, envelope, displacement, window })
}

/// Returns templates for the commonest objects, and the catalogue's index for each of the GPU's species.
fn commonest_templates(catalogue: &Catalogue) -> (Vec<Template>, Vec<usize>) {
    let clusters = catalogue.clusters.iter().filter_map(|(traces, cluster)| Some((traces, cluster.as_ref()?)));
    let mut single_objects: Vec<_> = clusters.filter(|(_, cluster)| cluster.objects.len() == 1).collect();
    single_objects.sort_by_key(|(traces, cluster)| (std::cmp::Reverse(cluster.sightings), *traces));
    let mut templates = Vec::new();
    let mut catalogue_indices = Vec::new();
    for (traces, cluster) in single_objects {
        let object = cluster.objects[0];
        let species = catalogue_indices.iter().position(|&index| index == object).unwrap_or(catalogue_indices.len());
        let has_room = species < arenas::MAX_SPECIES && templates.len() < MAX_TEMPLATES;
        if has_room && let Some(template) = template(traces, cluster, species) {
            if species == catalogue_indices.len() {
                catalogue_indices.push(object);
            }
            templates.push(template);
        }
    }
    // The spaceships come first.
    templates.sort_by_key(|template| template.displacement == (0, 0));
    (templates, catalogue_indices)
}

/// Fills the runner's catalogue from sample soups.
fn run_samples(samples: &Plan, runner: &mut SoupRunner) -> Result<()> {
    let start = Instant::now();
    let mut cells = Vec::new();
    for soup in (0..MAX_SAMPLE_SOUPS).take_while(|&soup| soup < CHECKED_SOUPS || start.elapsed() < MAX_SAMPLE_TIME) {
        samples.form.write_soup(&samples.id(soup), &samples.rule, &mut cells);
        runner.run(&cells)?;
    }
    Ok(())
}

/// Returns how long a batch should take, given the time of a few soups. A card runs its soups side by side, so even
/// the smallest batch takes as long as its longest soup. Aiming for less would only leave the card empty.
fn batch_time(is_interactive: bool, few_soups: Duration) -> Duration {
    (3 * few_soups).clamp(if is_interactive { WINDOW_BATCH_TIME } else { BATCH_TIME }, MAX_BATCH_TIME)
}

impl GpuCounter {
    /// Gives the GPU templates for the commonest objects, and checks its counts against the CPU's.
    pub(super) fn new(plan: &Plan, options: &Options, runner: &mut SoupRunner) -> Result<Self> {
        options.gpu.get()?;
        let samples = Plan { root: "lesson".into(), ..plan.clone() };
        run_samples(&samples, runner)?;
        let (templates, catalogue_indices) = commonest_templates(&runner.catalogue);
        let trajectory = |template: &Template| {
            let &Template { envelope, displacement, window, .. } = template;
            let (x, y) = template.anchor();
            Trajectory { envelope: envelope.shifted(-x, -y), displacement, window, since: 0 }
        };
        let mut counter = Self {
            arenas: Arenas::new(&plan.rule, &templates, options)?,
            species: catalogue_indices.iter().map(|&index| runner.catalogue.species[index].clone()).collect(),
            trajectories: templates.iter().map(trajectory).collect(),
            batch_size: CHECKED_SOUPS,
            batch_time: BATCH_TIME,
            started: VecDeque::new(),
            last_finish: Instant::now(),
        };
        counter.finish(counter.start(&samples, 0..CHECKED_SOUPS)?)?.check(&samples, 0, 1, runner)?;
        // The soups are timed in a second run, because a driver may finish compiling during the first.
        let start = Instant::now();
        counter.finish(counter.start(&samples, 0..CHECKED_SOUPS)?)?;
        counter.batch_time = batch_time(options.is_interactive, start.elapsed());
        Ok(counter)
    }

    /// Gives the device more candidates, and returns the results of the oldest batch, or `None` if there is no work
    /// left. After an error, all unfinished soups are among the candidates again.
    pub(super) fn next_batch(
        &mut self,
        plan: &Plan,
        candidates: &CandidateQueue,
        runner: &mut SoupRunner,
    ) -> Result<Option<(Range<u64>, GpuBatch)>> {
        let outcome = self.start_batches(plan, candidates).and_then(|()| {
            let Some(oldest) = self.started.pop_front() else { return Ok(None) };
            let soups = oldest.soups.clone();
            let batch =
                self.finish_and_check(plan, oldest, runner).inspect_err(|_| candidates.put_back(soups.clone()))?;
            Ok(Some((soups, batch)))
        });
        if outcome.is_err() {
            for batch in self.started.drain(..) {
                candidates.put_back(batch.soups);
            }
        }
        outcome
    }

    fn start_batches(&mut self, plan: &Plan, candidates: &CandidateQueue) -> Result<()> {
        while self.started.len() < 2
            && let Some(soups) = candidates.take(self.batch_size)
        {
            let running = self.start(plan, soups.clone()).inspect_err(|_| candidates.put_back(soups.clone()))?;
            self.started.push_back(StartedBatch { soups, running, start: Instant::now() });
        }
        Ok(())
    }

    fn start(&self, plan: &Plan, soups: Range<u64>) -> Result<RunningSoups> {
        Ok(self.arenas.start((soups.end - soups.start) as usize, |index, cells| {
            plan.form.write_soup(&plan.id(soups.start + index as u64), &plan.rule, cells);
        })?)
    }

    fn finish(&self, running: RunningSoups) -> Result<GpuBatch> {
        let records = self.arenas.finish(running)?;
        Ok(GpuBatch { species: self.species.clone(), trajectories: self.trajectories.clone(), records })
    }

    fn finish_and_check(&mut self, plan: &Plan, started: StartedBatch, runner: &mut SoupRunner) -> Result<GpuBatch> {
        let StartedBatch { soups, running, start } = started;
        let had_finished = self.arenas.has_finished(&running)?;
        let batch = self.finish(running)?;
        let time = start.max(self.last_finish).elapsed();
        self.last_finish = Instant::now();
        let fitting_size = ((soups.end - soups.start) as f64 * self.batch_time.div_duration_f64(time)) as u64;
        // If the device had finished already, part of the time was the CPU's, and is no reason for smaller batches.
        let smallest = if had_finished { self.batch_size } else { self.batch_size * 3 / 4 };
        let size = fitting_size.clamp(smallest, 2 * self.batch_size);
        self.batch_size = size.clamp(CHECKED_SOUPS, self.arenas.capacity() as u64);
        batch.check(plan, soups.start, SOUPS_PER_CHECK, runner)?;
        Ok(batch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_may_take_longer_than_its_longest_soup() {
        let milliseconds = |few_soups| batch_time(true, Duration::from_millis(few_soups)).as_millis();
        assert_eq!([1, 30, 300].map(milliseconds), [12, 90, 400]);
    }
}
