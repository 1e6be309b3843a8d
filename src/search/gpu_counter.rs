//! Runs soups on the GPU, which counts the objects that it has been given templates for.

use super::catalogue::{self, Catalogue, Cluster, Species};
use super::haul::Plan;
use super::soup_runner::{SoupOutcome, SoupRunner};
use super::trajectory::Trajectory;
use crate::Options;
use crate::engine::gpu::arenas::{self, Arenas, Record, Template};
use crate::engine::{EngineError, Result, Trace};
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
const BATCH_TIME: Duration = Duration::from_millis(50);
/// A window draws through the same queue, so its batches are shorter.
const WINDOW_BATCH_TIME: Duration = Duration::from_millis(12);

pub(super) struct GpuCounter {
    arenas: Arenas,
    species: Arc<[Arc<Species>]>,
    /// The trajectory of each template, relative to its anchor cell.
    trajectories: Arc<[Trajectory]>,
    batch_size: u64,
    batch_time: Duration,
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

/// Fills the runner's catalogue from sample soups. Returns the sorted objects of the soups that the GPU is checked
/// on, or `None` for one that did not settle.
fn run_samples(samples: &Plan, runner: &mut SoupRunner) -> Result<Vec<Option<Vec<usize>>>> {
    let start = Instant::now();
    let mut cells = Vec::new();
    let mut expected = Vec::new();
    for soup in (0..MAX_SAMPLE_SOUPS).take_while(|&soup| soup < CHECKED_SOUPS || start.elapsed() < MAX_SAMPLE_TIME) {
        samples.form.write_soup(&samples.id(soup), &mut cells);
        let has_settled = matches!(runner.run(&cells)?, SoupOutcome::Settled(_));
        if soup < CHECKED_SOUPS {
            let mut objects = runner.objects.clone();
            objects.sort_unstable();
            expected.push(has_settled.then_some(objects));
        }
    }
    Ok(expected)
}

/// Turns the GPU's counts into a sorted list with the catalogue's index of each object.
fn listed_objects(counts: &[u32], catalogue_indices: &[usize]) -> Vec<usize> {
    /// A faulty driver can give any count, and the list must still fit in memory.
    const MAX_COUNT: u32 = 9999;
    let copies = |(&index, &count): (&usize, &u32)| std::iter::repeat_n(index, count.min(MAX_COUNT) as usize);
    let mut objects: Vec<usize> = catalogue_indices.iter().zip(counts).flat_map(copies).collect();
    objects.sort_unstable();
    objects
}

impl GpuCounter {
    /// Gives the GPU templates for the commonest objects, and checks its counts against the CPU's.
    pub(super) fn new(plan: &Plan, options: &Options, runner: &mut SoupRunner) -> Result<Self> {
        options.gpu.get()?;
        let samples = Plan { root: "lesson".into(), ..plan.clone() };
        let expected = run_samples(&samples, runner)?;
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
            batch_time: if options.is_interactive { WINDOW_BATCH_TIME } else { BATCH_TIME },
        };
        let batch = counter.run(&samples, 0..expected.len() as u64)?;
        for (settled, expected) in batch.soups().zip(expected) {
            if let Some((_, counts)) = settled
                && Some(listed_objects(counts, &catalogue_indices)) != expected
            {
                return Err(EngineError::WrongGpuResult("the graphics driver counts objects wrongly".into()).into());
            }
        }
        Ok(counter)
    }

    pub(super) fn batch_size(&self) -> u64 {
        self.batch_size
    }

    pub(super) fn run(&mut self, plan: &Plan, soups: Range<u64>) -> Result<GpuBatch> {
        let start = Instant::now();
        let count = (soups.end - soups.start) as usize;
        let records = self.arenas.run(count, |index, cells| {
            plan.form.write_soup(&plan.id(soups.start + index as u64), cells);
        })?;
        let size = if start.elapsed() < self.batch_time { 2 * self.batch_size } else { self.batch_size * 3 / 4 };
        self.batch_size = size.clamp(4, self.arenas.capacity() as u64);
        Ok(GpuBatch { species: self.species.clone(), trajectories: self.trajectories.clone(), records })
    }
}
