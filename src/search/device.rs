//! The search's side of the GPU: it teaches the device the commonest objects, and reads what that has counted.

use super::catalogue::{self, Piece, Species};
use super::course::Course;
use super::haul::Plan;
use super::sieve::{Sieve, Verdict};
use crate::Options;
use crate::engine::gpu::arenas::{self, Arenas, Record, Template};
use crate::engine::{Result, SimulationError, Trace};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The soups from which the commonest objects are learnt. They are counted nowhere.
const LESSON_SOUPS: u64 = 3000;
const LESSON_TIME: Duration = Duration::from_millis(300);
const MOST_TEMPLATES: usize = 160;
const MOST_TEMPLATE_CELLS: usize = 40;
/// The device has to agree with the processor on so many soups before it is used.
const CHECKED_SOUPS: u64 = 12;
/// Without a window, and with one that draws by the same queue.
const BATCH_TIMES: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(12)];

pub(super) struct Device {
    arenas: Arenas,
    species: Arc<[Arc<Species>]>,
    /// By template.
    courses: Arc<[Course]>,
    batch_size: u64,
    batch_time: Duration,
}

/// What the device made of a batch.
pub(super) struct Yield {
    pub species: Arc<[Arc<Species>]>,
    courses: Arc<[Course]>,
    records: Vec<Record>,
}

impl Yield {
    /// For each soup that it has settled: a generation by which it had, and the count of each species.
    pub(super) fn soups(&self) -> impl Iterator<Item = Option<(u64, &[u32])>> {
        self.records.iter().map(|record| {
            let course = |(template, x, y, since): (usize, i64, i64, u64)| {
                let start = self.courses.get(template)?;
                Some(Course { envelope: start.envelope.shifted(x, y), since, ..*start })
            };
            let ships: Vec<Course> = record.escaped().map(course).collect::<Option<_>>()?;
            let meets = |(index, ship): (usize, &Course)| ships[..index].iter().any(|other| ship.may_meet(other));
            (record.age != 0 && !ships.iter().enumerate().any(meets)).then_some((record.age.into(), &record.counts[..]))
        })
    }
}

/// The device knows spaceships, and objects of period 1 or 2.
fn template(traces: &[Trace], piece: &Piece, species: usize) -> Option<Template> {
    let [first, second, third] = [0, 1, 2].map(|generation| catalogue::phase(traces, generation));
    let is_ship = piece.displacement != (0, 0);
    if !is_ship && first != third || first.len().max(second.len()) > MOST_TEMPLATE_CELLS {
        return None;
    }
    let phases = if is_ship { [first.clone(), first] } else { [first, second] };
    Some(Template { species, phases, envelope: piece.envelope, displacement: piece.displacement, window: piece.window })
}

impl Device {
    pub(super) fn new(plan: &Plan, options: &Options, sieve: &mut Sieve) -> Result<Self> {
        options.gpu.get()?;
        let (lesson, start) = (Plan { root: "lesson".into(), ..plan.clone() }, Instant::now());
        let (mut cells, mut expected) = (Vec::new(), Vec::new());
        for soup in (0..LESSON_SOUPS).take_while(|&soup| soup < CHECKED_SOUPS || start.elapsed() < LESSON_TIME) {
            lesson.form.write_soup(&lesson.id(soup), &mut cells);
            let is_settled = matches!(sieve.sift(&cells)?, Verdict::Settled(_));
            expected.extend((soup < CHECKED_SOUPS).then(|| is_settled.then(|| sieve.objects.clone())));
        }
        let pieces = sieve.catalogue.pieces.iter().filter_map(|(traces, piece)| Some((traces, piece.as_ref()?)));
        let mut pieces: Vec<_> = pieces.filter(|(_, piece)| piece.objects.len() == 1).collect();
        pieces.sort_by_key(|(traces, piece)| (std::cmp::Reverse(piece.sightings), *traces));
        let (mut known, mut templates) = (Vec::new(), Vec::new());
        for (traces, piece) in pieces {
            let place = known.iter().position(|&index| index == piece.objects[0]).unwrap_or(known.len());
            let has_room = place < arenas::MOST_SPECIES && templates.len() < MOST_TEMPLATES;
            if let Some(template) = template(traces, piece, place).filter(|_| has_room) {
                known.extend((place == known.len()).then_some(piece.objects[0]));
                templates.push(template);
            }
        }
        templates.sort_by_key(|template| template.displacement == (0, 0));
        let course = |template: &Template| {
            let (&Template { envelope, displacement, window, .. }, (x, y)) = (template, template.anchor());
            Course { envelope: envelope.shifted(-x, -y), displacement, window, since: 0 }
        };
        let mut device = Self {
            arenas: Arenas::new(&plan.rule, &templates, options)?,
            species: known.iter().map(|&index| sieve.catalogue.species[index].clone()).collect(),
            courses: templates.iter().map(course).collect(),
            batch_size: CHECKED_SOUPS,
            batch_time: BATCH_TIMES[usize::from(options.is_interactive)],
        };
        let batch = device.run(&lesson, 0..expected.len() as u64)?;
        let is_right = |settled: Option<(u64, &[u32])>, expected: &Option<Vec<usize>>| {
            let Some((_, counts)) = settled else { return true };
            let mut objects: Vec<usize> =
                known.iter().zip(counts).flat_map(|(&index, &count)| vec![index; count.min(9999) as usize]).collect();
            let mut expected = expected.clone();
            expected.iter_mut().chain([&mut objects]).for_each(|objects| objects.sort_unstable());
            expected == Some(objects)
        };
        match batch.soups().zip(&expected).all(|(settled, expected)| is_right(settled, expected)) {
            true => Ok(device),
            false => Err(SimulationError::Unsupported("the graphics driver counts objects wrongly".into())),
        }
    }

    pub(super) fn batch_size(&self) -> u64 {
        self.batch_size
    }

    pub(super) fn run(&mut self, plan: &Plan, soups: Range<u64>) -> Result<Yield> {
        let (start, count) = (Instant::now(), soups.end - soups.start);
        let records = self.arenas.run(count as usize, |index, cells| {
            plan.form.write_soup(&plan.id(soups.start + index as u64), cells);
        })?;
        let size = if start.elapsed() < self.batch_time { 2 * self.batch_size } else { self.batch_size * 3 / 4 };
        self.batch_size = size.clamp(4, self.arenas.capacity() as u64);
        Ok(Yield { species: self.species.clone(), courses: self.courses.clone(), records })
    }
}
