//! Runs one soup after another on the CPU, and says what each leaves.
//!
//! The population only says when to look. A soup has settled when each cluster of its cells goes through the same
//! phases as it would alone, and no spaceship is bound for anything.

use super::catalogue::Catalogue;
use super::course::Course;
use super::pulse::Pulse;
use crate::analysis::{self, Search};
use crate::engine::{Dish, Result, SimulationError, Trace};
use crate::format::Document;
use crate::{Options, Pattern, Progress, Rule};

/// Beyond either of these a soup is given up. The visits take about a second.
const MOST_CELLS: u32 = 100_000;
const MOST_VISITS: u64 = 4_000_000;
/// From these generations on, the whole course of the population is read each time that the age has doubled.
const LONG_PERIODS_FROM: u64 = 2048;
const GROWTH_FROM: u64 = 16_384;

pub(super) enum Verdict {
    /// By this generation, or before. The sieve has its objects.
    Settled(u64),
    /// It gains so many cells in so many generations.
    Grows {
        cells: u64,
        period: u64,
    },
    GivenUp,
}

enum Obstacle {
    /// Something does not repeat in the window.
    Aperiodic,
    /// A spaceship may yet hit something.
    Collision,
}

pub(super) struct Sieve {
    rule: Rule,
    options: Options,
    progress: Progress,
    pub catalogue: Catalogue,
    /// Those of the last soup, as indices of species.
    pub objects: Vec<usize>,
    dish: Dish,
    pulse: Pulse,
    traces: Vec<Trace>,
    /// For each trace, an earlier one of its cluster, or itself.
    links: Vec<usize>,
    clustered: Vec<(usize, usize)>,
    cluster: Vec<Trace>,
    courses: Vec<Course>,
}

impl Sieve {
    pub(super) fn new(rule: &Rule, options: &Options, progress: &Progress) -> Self {
        Self {
            rule: rule.clone(),
            options: super::haul::for_one_soup(options),
            progress: progress.clone(),
            catalogue: Catalogue::new(rule),
            objects: Vec::new(),
            dish: Dish::new(rule, options),
            pulse: Pulse::default(),
            traces: Vec::new(),
            links: Vec::new(),
            clustered: Vec::new(),
            cluster: Vec::new(),
            courses: Vec::new(),
        }
    }

    fn age(&self) -> u64 {
        self.pulse.strides() * Dish::STRIDE
    }

    fn advance(&mut self) -> Option<u64> {
        self.dish.advance();
        self.pulse.add(self.dish.population())
    }

    pub(super) fn sift(&mut self, soup: &[(i64, i64)]) -> Result<Verdict> {
        self.dish.fill(soup);
        self.pulse.clear();
        let (mut next_look, mut wait, mut misses, mut next_reading) = (0, 0, 0, LONG_PERIODS_FROM);
        while self.dish.population() <= MOST_CELLS && self.dish.visits() <= MOST_VISITS {
            if self.progress.is_cancelled() {
                return Err(SimulationError::Cancelled);
            }
            match self.advance().or(self.dish.is_asleep().then_some(1)) {
                None => (wait, misses) = (0, 0),
                Some(strides) if self.age() >= next_look => {
                    // The population's period can be a fraction of that of the cells.
                    let windows = [4, 8, 24, 40, 120].into_iter().skip(usize::from(strides > 1));
                    let window = windows.map(|window| window * strides).nth(misses).filter(|&window| window <= 480);
                    match window.map(|window| self.look(window)) {
                        Some(Ok(())) => return Ok(Verdict::Settled(self.age())),
                        Some(Err(Obstacle::Aperiodic)) => misses += 1,
                        _ => {}
                    }
                    wait = (2 * wait).clamp(16, 1024);
                    next_look = self.age() + wait;
                }
                Some(_) => {}
            }
            if self.age() >= next_reading || self.dish.has_overflowed() {
                next_reading *= 2;
                let is_last = self.dish.has_overflowed();
                match self.pulse.trend() {
                    Some((strides, gain @ 1..)) if is_last || self.age() >= GROWTH_FROM => {
                        return Ok(Verdict::Grows { cells: gain.unsigned_abs(), period: strides * Dish::STRIDE });
                    }
                    Some((_, 0)) => return self.census(soup),
                    _ if is_last => return self.census(soup),
                    _ => {}
                }
            }
        }
        Ok(Verdict::GivenUp)
    }

    /// Takes the world apart, if it repeats in `window` generations. It may advance by as many.
    fn look(&mut self, window: u64) -> Result<(), Obstacle> {
        self.traces.clear();
        for stride in 0..=window / Dish::STRIDE {
            if stride > 0 {
                self.advance();
            }
            let phases = (window + 1 - stride * Dish::STRIDE).min(Dish::STRIDE);
            self.dish.trace(phases as usize, stride as u32, &mut self.traces);
        }
        if self.dish.has_overflowed() {
            return Err(Obstacle::Aperiodic);
        }
        self.traces.sort_unstable_by_key(|trace| (i64::from(trace.y) << 32) + i64::from(trace.x));
        // Cells that touch are seldom held in shape by others. Those more than two apart never are.
        self.take_apart(window, 1).or_else(|| self.take_apart(window, 2)).ok_or(Obstacle::Aperiodic)?;
        let is_bound_for =
            |ship: &Course, other: &Course| ship.displacement != other.displacement && ship.may_meet(other);
        let mut ships = self.courses.iter().filter(|course| course.moves());
        match ships.any(|ship| self.courses.iter().any(|other| is_bound_for(ship, other))) {
            true => Err(Obstacle::Collision),
            false => Ok(()),
        }
    }

    fn first_of_cluster(&self, mut index: usize) -> usize {
        while self.links[index] != index {
            index = self.links[index];
        }
        index
    }

    /// Joins the traces that are at most `gap` apart, and looks each cluster up.
    fn take_apart(&mut self, window: u64, gap: i32) -> Option<()> {
        self.links.clear();
        for (index, trace) in self.traces.iter().enumerate() {
            self.links.push(index);
            for (earlier, other) in self.traces[..index].iter().enumerate().rev() {
                if other.y < trace.y - gap {
                    break;
                }
                if (other.x - trace.x).abs() <= gap {
                    let firsts = [index, earlier].map(|index| self.first_of_cluster(index));
                    self.links[firsts[0].max(firsts[1])] = firsts[0].min(firsts[1]);
                }
            }
        }
        self.clustered.clear();
        for index in 0..self.traces.len() {
            self.links[index] = self.links[self.links[index]];
            self.clustered.push((self.links[index], index));
        }
        self.clustered.sort_unstable_by_key(|&(first, index)| (first as u64) << 32 | index as u64);
        self.objects.clear();
        self.courses.clear();
        for members in self.clustered.chunk_by(|a, b| a.0 == b.0) {
            let Trace { x, y, .. } = self.traces[members[0].0];
            let traces = members.iter().map(|&(_, index)| self.traces[index]);
            self.cluster.clear();
            self.cluster.extend(traces.map(|trace| Trace { x: trace.x - x, y: trace.y - y, ..trace }));
            if window >= Dish::STRIDE {
                self.cluster.sort_unstable();
            }
            self.catalogue.with_piece(&self.cluster, window, &self.progress, |piece| {
                let envelope = piece.envelope.shifted(x.into(), y.into());
                self.courses.push(Course { envelope, displacement: piece.displacement, window, since: 0 });
                self.objects.extend(&piece.objects);
            })?;
        }
        Some(())
    }

    /// The slow way, which knows any period and has no edge.
    fn census(&mut self, soup: &[(i64, i64)]) -> Result<Verdict> {
        let document = Document::new(Pattern::from_cells(soup.iter().map(|&(x, y)| (x, y, 1))), self.rule.clone());
        let (options, progress) = (self.options.clone(), self.progress.clone());
        let search = Search { options, progress, ..Search::default() };
        let (lifespan, separation) = analysis::remains(&document, &search)?;
        let Some(lifespan) = lifespan else { return Ok(Verdict::GivenUp) };
        self.objects = separation.objects.into_iter().map(|object| self.catalogue.index_of(object)).collect();
        Ok(Verdict::Settled(lifespan))
    }
}
