//! Shares the soups out among threads. Whichever finds the GPU free gives it a batch, and then sifts what the
//! device handed back, so the processor and the card are both kept busy.

use super::catalogue::Species;
use super::device::{Device, Yield};
use super::haul::{self, Find, Growth, Haul, Life, Plan};
use super::sieve::{Sieve, Verdict};
use crate::engine::{self, Result, SimulationError};
use crate::sync::lock;
use crate::{EngineKind, Options, Progress, text};
use std::collections::VecDeque;
use std::fmt::Write;
use std::ops::Range;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// How long a thread's share of soups should take.
const SHARE_TIME: Duration = Duration::from_millis(20);
const TICK: Duration = Duration::from_millis(250);
/// A shorter search is not worth opening a GPU for.
const GPU_AFTER: Duration = Duration::from_secs(1);
/// So many soups tell whether a rule is worth searching.
const TELLING_SOUPS: u64 = 16;

#[derive(Debug, thiserror::Error)]
pub(crate) enum SearchError {
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    #[error("{unresolved} of {soups} soups exploded or never settled, so there is little to find under this rule")]
    Explosive { unresolved: u64, soups: u64 },
}

enum Card {
    Untried,
    Ready(Box<Device>),
    Absent,
}

struct Crew<'a> {
    plan: Plan,
    haul: &'a Mutex<Haul>,
    options: &'a Options,
    /// Also cancelled when a thread fails.
    progress: Progress,
    left: Mutex<VecDeque<Range<u64>>>,
    card: Mutex<Card>,
    start: Instant,
    /// The seconds that the haul had before.
    earlier_seconds: f64,
}

/// Adds the soups of `wanted` that the haul lacks, and calls `tick` a few times a second. Cancelling is no
/// error. However it ends, the haul has all that was done.
pub(crate) fn run(
    haul: &Mutex<Haul>,
    wanted: Range<u64>,
    options: &Options,
    progress: &Progress,
    mut tick: impl FnMut(),
) -> Result<(), SearchError> {
    if let Some(engine @ (EngineKind::HashLife | EngineKind::Reference)) = options.engine {
        return Err(SimulationError::Unsupported(format!("a search runs on cpu or gpu, not on {engine}")).into());
    }
    let Haul { plan, seconds, .. } = lock(haul).clone();
    let left = Mutex::new(lock(haul).missing(wanted.clone()).into());
    let card = Mutex::new(if options.engine == Some(EngineKind::Cpu) { Card::Absent } else { Card::Untried });
    let (progress, watched, start) = (progress.child(), progress, Instant::now());
    let crew = Crew { plan, haul, options, progress, left, card, start, earlier_seconds: seconds };
    let (sender, outcomes) = mpsc::channel();
    let mut failure = None;
    std::thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, engine::thread_count(options)) {
            let (crew, on_failure) = (&crew, sender.clone());
            if let Err(error) = std::thread::Builder::new().spawn_scoped(scope, move || sender.send(crew.work())) {
                on_failure
                    .send(Err(SimulationError::Unsupported(format!("cannot start threads: {error}")).into()))
                    .ok();
            }
        }
        loop {
            match outcomes.recv_timeout(TICK) {
                Ok(Ok(()) | Err(SearchError::Simulation(SimulationError::Cancelled))) => {}
                Ok(Err(error)) => {
                    crew.progress.cancel();
                    failure.get_or_insert(error);
                }
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {
                    let left: u64 = lock(haul).missing(wanted.clone()).iter().map(|left| left.end - left.start).sum();
                    watched.report(1.0 - left as f64 / (wanted.end - wanted.start) as f64);
                    tick();
                }
            }
        }
    });
    Haul::measure_lives(haul, options, usize::MAX);
    failure.map_or(Ok(()), Err)
}

impl Haul {
    /// Finds the exact lifespans of at most so many soups that may be among the longest-lived.
    pub(crate) fn measure_lives(haul: &Mutex<Self>, options: &Options, most: usize) {
        let plan = lock(haul).plan.clone();
        for soup in std::iter::from_fn(|| lock(haul).take_contender()).take(most) {
            haul::life_of(&plan, soup, options).into_iter().for_each(|life| lock(haul).add_life(life));
        }
    }
}

/// What one thread has found in its present share.
struct Basket {
    haul: Haul,
    /// By the index of their species.
    finds: Vec<Option<Find>>,
    shortest_of_interest: u64,
}

impl Basket {
    fn add_objects(&mut self, soup: u64, index: usize, species: &Arc<Species>, count: u64) {
        if self.finds.len() <= index {
            self.finds.resize(index + 1, None);
        }
        let fresh = || Find { species: species.clone(), count: 0, samples: Vec::new() };
        let find = self.finds[index].get_or_insert_with(fresh);
        find.count += count;
        find.add_sample(soup);
    }

    fn add_age(&mut self, soup: u64, age: u64) {
        if age >= self.shortest_of_interest {
            self.haul.contenders.push(Life { soup, lifespan: age });
        }
    }

    fn empty_into(&mut self, haul: &mut Haul) {
        let finds = self.finds.drain(..).flatten().map(|find| (find.species.apgcode.clone(), find));
        let mut full = Haul { finds: finds.collect(), ..Haul::new(haul.plan.clone()) };
        full.add(std::mem::replace(&mut self.haul, Haul::new(haul.plan.clone())));
        haul.add(full);
        self.shortest_of_interest = haul.shortest_of_interest();
    }
}

impl Crew<'_> {
    fn take(&self, most: u64) -> Option<Range<u64>> {
        let mut left = lock(&self.left);
        let Range { start, end } = left.pop_front()?;
        let cut = end.min(start.saturating_add(most));
        if cut < end {
            left.push_front(cut..end);
        }
        Some(start..cut)
    }

    fn work(&self) -> Result<(), SearchError> {
        if self.options.is_interactive {
            engine::lower_priority();
        }
        let mut sieve = Sieve::new(&self.plan.rule, self.options, &self.progress);
        let new_basket = || Basket { haul: Haul::new(self.plan.clone()), finds: Vec::new(), shortest_of_interest: 0 };
        let (mut basket, mut share) = (new_basket(), 1);
        loop {
            let began = Instant::now();
            if let Some((soups, yields)) = self.on_the_card(&mut sieve)? {
                let mut counted = new_basket();
                counted.shortest_of_interest = basket.shortest_of_interest;
                self.gather(soups, &yields, &mut sieve, &mut basket, &mut counted)?;
                counted.empty_into(&mut basket.haul);
            } else {
                let Some(soups) = self.take(share) else { return Ok(()) };
                self.sift(soups.clone(), &mut sieve, &mut basket)?;
                basket.haul.done.push(soups);
                share = if began.elapsed() < SHARE_TIME { 2 * share } else { share.div_ceil(2) };
            }
            let mut haul = lock(self.haul);
            basket.empty_into(&mut haul);
            haul.seconds = self.earlier_seconds + self.start.elapsed().as_secs_f64();
            let (unresolved, soups) = (haul.unresolved.len() as u64, haul.soups());
            if soups >= TELLING_SOUPS && 2 * unresolved > soups {
                return Err(SearchError::Explosive { unresolved, soups });
            }
        }
    }

    fn sift(&self, soups: impl Iterator<Item = u64>, sieve: &mut Sieve, basket: &mut Basket) -> Result<()> {
        let (mut id, mut cells) = (self.plan.root.clone(), Vec::new());
        for soup in soups {
            id.truncate(self.plan.root.len());
            write!(id, "{soup}").ok();
            self.plan.form.write_soup(&id, &mut cells);
            match sieve.sift(&cells)? {
                Verdict::Settled(age) => {
                    basket.add_age(soup, age);
                    for &index in &sieve.objects {
                        basket.add_objects(soup, index, &sieve.catalogue.species[index], 1);
                    }
                }
                Verdict::Grows { cells, period } => {
                    basket.haul.unresolved.insert(soup, Some(Growth { cells, period }));
                }
                Verdict::GivenUp => {
                    basket.haul.unresolved.insert(soup, None);
                }
            }
        }
        Ok(())
    }

    /// The device and the sieve number their species differently, so each has a basket.
    fn gather(
        &self,
        soups: Range<u64>,
        batch: &Yield,
        sieve: &mut Sieve,
        sifted: &mut Basket,
        counted: &mut Basket,
    ) -> Result<()> {
        let mut rest = Vec::new();
        for (soup, settled) in soups.clone().zip(batch.soups()) {
            let Some((age, counts)) = settled else {
                rest.push(soup);
                continue;
            };
            counted.add_age(soup, age);
            for (index, (species, &count)) in batch.species.iter().zip(counts).enumerate() {
                if count > 0 {
                    counted.add_objects(soup, index, species, count.into());
                }
            }
        }
        self.sift(rest.into_iter(), sieve, sifted)?;
        sifted.haul.done.push(soups);
        Ok(())
    }

    /// `None` if the next share is the processor's.
    fn on_the_card(&self, sieve: &mut Sieve) -> Result<Option<(Range<u64>, Yield)>> {
        let is_required = self.options.engine == Some(EngineKind::Gpu);
        let is_worthwhile = self.start.elapsed() > GPU_AFTER && !lock(&self.left).is_empty();
        let card =
            if is_required { Some(lock(&self.card)) } else { self.card.try_lock().ok().filter(|_| is_worthwhile) };
        let Some(mut card) = card else { return Ok(None) };
        if self.progress.is_cancelled() {
            return Err(SimulationError::Cancelled);
        }
        let mut attempt = || {
            if matches!(*card, Card::Untried) {
                let is_wanted = is_required || engine::gpu::is_hardware(self.options).unwrap_or(false);
                *card = match is_wanted {
                    true => Card::Ready(Box::new(Device::new(&self.plan, self.options, sieve)?)),
                    false => Card::Absent,
                };
            }
            let Card::Ready(device) = &mut *card else { return Ok(None) };
            let Some(soups) = self.take(device.batch_size()) else { return Ok(None) };
            let batch = device.run(&self.plan, soups.clone());
            let batch = batch.inspect_err(|_| lock(&self.left).push_front(soups.clone()))?;
            Ok(Some((soups, batch)))
        };
        match attempt() {
            Err(error) if is_required || error == SimulationError::Cancelled => {
                // Before the card is let go, so that no other thread tries it again.
                self.progress.cancel();
                Err(error)
            }
            Err(error) => {
                log::warn!("the search goes on without the GPU: {}", text::printable(&error.to_string()));
                *card = Card::Absent;
                Ok(None)
            }
            outcome => outcome,
        }
    }
}
