//! Runs one soup after another on the CPU, and says what each leaves.
//!
//! A periodic population only suggests that a soup has settled. It has really settled when each cluster of its cells
//! goes through the same phases as it would alone, and no spaceship is on course to hit anything.

use super::catalogue::Catalogue;
use super::period_detector::PeriodDetector;
use super::trajectory::Trajectory;
use crate::analysis::{self, Search};
use crate::engine::{Result, SimulationError, SoupWorld, Trace};
use crate::format::Document;
use crate::{Options, Pattern, Progress, Rule};

/// A soup is given up beyond either of these limits. That many visits to parts of the grid take about a second.
const MAX_CELLS: u32 = 100_000;
const MAX_VISITS: u64 = 4_000_000;
/// From this generation on, the population is searched for long periods and steady growth whenever the age doubles.
const FIRST_TREND_CHECK: u64 = 2048;
/// Steady growth is believed only from this generation on.
const MIN_AGE_FOR_GROWTH: u64 = 16_384;
/// The generations between two checks of whether a soup has settled. The interval doubles after each check.
const MIN_CHECK_INTERVAL: u64 = 16;
const MAX_CHECK_INTERVAL: u64 = 1024;
/// The most generations for which cells are traced.
const MAX_WINDOW: u64 = 480;

pub(super) enum SoupOutcome {
    /// The soup had settled by this generation. Its objects are in [`SoupRunner::objects`].
    Settled(u64),
    /// The soup gains `cells` cells every `period` generations.
    Grows {
        cells: u64,
        period: u64,
    },
    GivenUp,
}

/// Returns the generations for which to trace a soup whose population has a period of `strides`. The cells' period
/// can be a multiple of the population's, so the window grows each time that the cells have failed to repeat.
fn window_to_check(strides: u64, aperiodic_checks: usize) -> Option<u64> {
    let factors: &[u64] = if strides == 1 { &[4, 8, 24, 40, 120] } else { &[8, 24, 40, 120] };
    let window = factors.get(aperiodic_checks)? * strides;
    (window <= MAX_WINDOW).then_some(window)
}

/// Why a soup has not settled yet.
enum Unsettled {
    /// Something does not repeat in the window.
    Aperiodic,
    /// A spaceship may yet hit something.
    Collision,
}

pub(super) struct SoupRunner {
    rule: Rule,
    options: Options,
    progress: Progress,
    pub catalogue: Catalogue,
    /// The objects of the last soup, as indices into the catalogue's species.
    pub objects: Vec<usize>,
    world: SoupWorld,
    period_detector: PeriodDetector,
    // The remaining fields are buffers, which are kept so that a soup needs no allocations.
    traces: Vec<Trace>,
    /// A union-find forest. It holds for each trace the index of an earlier trace in its cluster, or its own index.
    links: Vec<usize>,
    /// The index of each trace, after the index of the first trace in its cluster.
    clustered: Vec<(usize, usize)>,
    cluster: Vec<Trace>,
    trajectories: Vec<Trajectory>,
}

impl SoupRunner {
    pub(super) fn new(rule: &Rule, options: &Options, progress: &Progress) -> Self {
        Self {
            rule: rule.clone(),
            options: super::haul::for_one_soup(options),
            progress: progress.clone(),
            catalogue: Catalogue::new(rule),
            objects: Vec::new(),
            world: SoupWorld::new(rule, options),
            period_detector: PeriodDetector::default(),
            traces: Vec::new(),
            links: Vec::new(),
            clustered: Vec::new(),
            cluster: Vec::new(),
            trajectories: Vec::new(),
        }
    }

    fn age(&self) -> u64 {
        self.period_detector.strides() * SoupWorld::STRIDE
    }

    /// Advances by one stride. Returns the population's period in strides, if it seems to have one.
    fn advance(&mut self) -> Option<u64> {
        self.world.advance();
        self.period_detector.add(self.world.population())
    }

    /// Runs a soup until it settles, turns out to grow for ever, or exceeds the limits.
    pub(super) fn run(&mut self, soup: &[(i64, i64)]) -> Result<SoupOutcome> {
        self.world.fill(soup);
        self.period_detector.clear();
        let mut next_check = 0;
        let mut check_interval = 0;
        let mut aperiodic_checks = 0;
        let mut next_trend_check = FIRST_TREND_CHECK;
        while self.world.population() <= MAX_CELLS && self.world.visits() <= MAX_VISITS {
            if self.progress.is_cancelled() {
                return Err(SimulationError::Cancelled);
            }
            match self.advance().or(self.world.is_asleep().then_some(1)) {
                None => {
                    check_interval = 0;
                    aperiodic_checks = 0;
                }
                Some(strides) if self.age() >= next_check => {
                    match window_to_check(strides, aperiodic_checks).map(|window| self.check_settled(window)) {
                        Some(Ok(())) => return Ok(SoupOutcome::Settled(self.age())),
                        Some(Err(Unsettled::Aperiodic)) => aperiodic_checks += 1,
                        Some(Err(Unsettled::Collision)) | None => {}
                    }
                    check_interval = (2 * check_interval).clamp(MIN_CHECK_INTERVAL, MAX_CHECK_INTERVAL);
                    next_check = self.age() + check_interval;
                }
                Some(_) => {}
            }
            let has_overflowed = self.world.has_overflowed();
            if self.age() >= next_trend_check || has_overflowed {
                next_trend_check *= 2;
                match self.period_detector.trend() {
                    Some((strides, gain @ 1..)) if has_overflowed || self.age() >= MIN_AGE_FOR_GROWTH => {
                        return Ok(SoupOutcome::Grows {
                            cells: gain.unsigned_abs(),
                            period: strides * SoupWorld::STRIDE,
                        });
                    }
                    Some((_, 0)) => return self.census(soup),
                    _ if has_overflowed => return self.census(soup),
                    _ => {}
                }
            }
        }
        Ok(SoupOutcome::GivenUp)
    }

    /// Splits the soup into objects if it repeats in `window` generations. This may advance it by that many.
    fn check_settled(&mut self, window: u64) -> Result<(), Unsettled> {
        self.traces.clear();
        for stride in 0..=window / SoupWorld::STRIDE {
            if stride > 0 {
                self.advance();
            }
            let phases = (window + 1 - stride * SoupWorld::STRIDE).min(SoupWorld::STRIDE);
            self.world.trace(phases as usize, stride as u32, &mut self.traces);
        }
        if self.world.has_overflowed() {
            return Err(Unsettled::Aperiodic);
        }
        self.traces.sort_unstable_by_key(|trace| (i64::from(trace.y) << 32) + i64::from(trace.x));
        // Clusters of touching cells seldom depend on each other, and clusters more than two cells apart never do.
        self.split_into_clusters(window, 1)
            .or_else(|| self.split_into_clusters(window, 2))
            .ok_or(Unsettled::Aperiodic)?;
        let may_hit =
            |ship: &Trajectory, other: &Trajectory| ship.displacement != other.displacement && ship.may_meet(other);
        let mut ships = self.trajectories.iter().filter(|trajectory| trajectory.moves());
        if ships.any(|ship| self.trajectories.iter().any(|other| may_hit(ship, other))) {
            return Err(Unsettled::Collision);
        }
        Ok(())
    }

    fn first_of_cluster(&self, mut index: usize) -> usize {
        while self.links[index] != index {
            index = self.links[index];
        }
        index
    }

    /// Groups the traces that are at most `gap` apart, and looks each cluster up. Gives `None` if one is unstable.
    fn split_into_clusters(&mut self, window: u64, gap: i32) -> Option<()> {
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
        self.trajectories.clear();
        for members in self.clustered.chunk_by(|a, b| a.0 == b.0) {
            let Trace { x, y, .. } = self.traces[members[0].0];
            let traces = members.iter().map(|&(_, index)| self.traces[index]);
            self.cluster.clear();
            self.cluster.extend(traces.map(|trace| Trace { x: trace.x - x, y: trace.y - y, ..trace }));
            if window >= SoupWorld::STRIDE {
                self.cluster.sort_unstable();
            }
            self.catalogue.with_cluster(&self.cluster, window, &self.progress, |cluster| {
                let envelope = cluster.envelope.shifted(x.into(), y.into());
                self.trajectories.push(Trajectory { envelope, displacement: cluster.displacement, window, since: 0 });
                self.objects.extend(&cluster.objects);
            })?;
        }
        Some(())
    }

    /// Runs the soup again with the general census, which is slower but handles any period and any size.
    fn census(&mut self, soup: &[(i64, i64)]) -> Result<SoupOutcome> {
        let document = Document::new(Pattern::from_cells(soup.iter().map(|&(x, y)| (x, y, 1))), self.rule.clone());
        let search = Search { options: self.options.clone(), progress: self.progress.clone(), ..Search::default() };
        let (lifespan, separation) = analysis::remains(&document, &search)?;
        let Some(lifespan) = lifespan else { return Ok(SoupOutcome::GivenUp) };
        self.objects = separation.objects.into_iter().map(|object| self.catalogue.index_of(object)).collect();
        Ok(SoupOutcome::Settled(lifespan))
    }
}
