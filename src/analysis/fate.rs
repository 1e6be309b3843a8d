//! Runs a pattern until it dies, repeats, or separates into objects that never meet again.
//!
//! The search alternates between long unobserved runs and short ones that examine every generation. Once it has seen
//! the final behaviour, a binary search finds the generation at which that began.

use super::objects::{self, Object, Separation};
use super::search::Search;
use super::subject::AnalysedPattern;
use crate::engine::{Result, Survey, as_float};
use crate::format::Document;
use crate::pattern::Cell;
use crate::simulation::Limits;
use crate::topology::{Edges, Topology};
use crate::{BigInt, Pattern, Point, Simulation, text};
use std::fmt;

/// Separating objects works cell by cell, so it is tried only up to this population.
const MAX_CELLS: u64 = 2_000_000;

/// The period to assume when separating objects whose periods are unknown. It covers all common Life objects.
pub(super) const FALLBACK_PERIOD: u64 = 30;

/// What becomes of a pattern. A `lifespan` is the number of generations before that behaviour begins.
pub(crate) enum Fate {
    Dies {
        lifespan: u64,
    },
    /// The whole world repeats.
    Repeats {
        lifespan: u64,
        period: u64,
        displacement: (i64, i64),
    },
    /// Every object is periodic, but spaceships move away from the rest, so the world as a whole never repeats.
    Scatters {
        lifespan: u64,
        period: u64,
        /// The objects, with time counted from the end of the lifespan.
        separation: Separation,
    },
    /// The search gave up. `last` is the world at that point.
    Unknown {
        last: Box<Document>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum EndingKind {
    Dies,
    Repeats,
    Settles,
}

/// When and how a world becomes stable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ending {
    pub kind: EndingKind,
    pub generation: BigInt,
    pub period: Option<u64>,
    /// Whether the repeating shape also moves.
    moves: bool,
}

impl Fate {
    pub(crate) fn ending(&self, start: &BigInt) -> Option<Ending> {
        let (kind, lifespan, period) = match *self {
            Self::Dies { lifespan } => (EndingKind::Dies, lifespan, None),
            Self::Repeats { lifespan, period, .. } => (EndingKind::Repeats, lifespan, Some(period)),
            Self::Scatters { lifespan, period, .. } => (EndingKind::Settles, lifespan, Some(period)),
            Self::Unknown { .. } => return None,
        };
        let moves = matches!(*self, Self::Repeats { displacement, .. } if displacement != (0, 0));
        Some(Ending { kind, generation: start + lifespan, period, moves })
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let generation = text::grouped(&self.generation);
        match (self.period, self.kind) {
            (None, _) => write!(f, "the world dies at generation {generation}"),
            (Some(period), EndingKind::Repeats) if self.moves => {
                write!(f, "the pattern moves and repeats from generation {generation}, with period {period}")
            }
            (Some(period), EndingKind::Repeats) => {
                write!(f, "the world repeats from generation {generation}, with period {period}")
            }
            (Some(period), _) => write!(
                f,
                "the world settles at generation {generation}: its objects repeat with period {period}, and spaceships escape"
            ),
        }
    }
}

/// A simulation that counts its generations from the document's.
struct CountedRun<'a> {
    world: Simulation,
    age: u64,
    search: &'a Search,
}

impl<'a> CountedRun<'a> {
    fn new(document: &Document, search: &'a Search) -> Result<Self> {
        Ok(Self { world: Simulation::new(document, &search.options)?, age: 0, search })
    }

    /// Drops the simulation, so that the next one can use its memory.
    fn into_age(self) -> u64 {
        self.age
    }

    fn advance(&mut self, generations: u64) -> Result<()> {
        self.age += generations;
        self.world.run(&generations.into(), Limits::part_of(&self.search.progress))
    }
}

pub(crate) fn find(document: &Document, search: &Search) -> Result<Fate> {
    of_subject(&AnalysedPattern::of(document), search)
}

pub(super) fn of_subject(subject: &AnalysedPattern, search: &Search) -> Result<Fate> {
    with_checkpoints(subject, search, &mut |_, _| Ok(false))
}

/// Returns the effort at which the checkpoint after `spent` lies: 1e4, 5e4, 1e5, 5e5 and so on. These do not depend on
/// the search's own effort, so a search with less effort does only the first part of the work of one with more.
fn checkpoint_after(spent: f64) -> f64 {
    let power = 10_f64.powi(u64::ilog10((spent as u64).max(1000)) as i32);
    [5.0 * power, 10.0 * power].into_iter().find(|&effort| effort > spent && effort >= 1e4).unwrap_or(f64::INFINITY)
}

/// Like [`of_subject`], but calls `is_explained` at each checkpoint, with the world and the checkpoint's effort. If that
/// returns true, the search ends with [`Fate::Unknown`].
pub(super) fn with_checkpoints(
    AnalysedPattern { document, walls, .. }: &AnalysedPattern,
    search: &Search,
    is_explained: &mut dyn FnMut(&mut Simulation, f64) -> Result<bool>,
) -> Result<Fate> {
    let rule = &document.rule;
    let grid = document.rule.topology();
    let wall_count = walls.population();
    // Reserve memory for three copies: the document, the start of an examined run, and the generation compared with it.
    let _copies = search.options.claim("the search", document.pattern.bytes().saturating_mul(3))?;
    let mut run = CountedRun::new(document, search)?;
    let mut spent = 0.0;
    let mut checkpoint = checkpoint_after(spent);
    // A generation costs this much effort even when few cells are alive.
    let overhead = (grid.cell_count() / 256).max(256) as f64 * (rule.reach() * rule.reach()) as f64;
    loop {
        let base = run.world.document()?;
        let first = run.world.survey()?;
        let age = run.age;
        let mut populations = vec![first.population.clone()];
        let mut survey = first.clone();
        // Older patterns are checked for longer periods. The count is even, so that the usual period of 2 divides it.
        let longest_period = (64 + age / 16) & !1;
        for period in 1..=longest_period {
            if survey.population == wall_count && rule.keeps_empty() {
                let is_dead = |run: &mut CountedRun| Ok(run.world.population()? == wall_count);
                let lifespan = earliest(document, run.into_age(), search, is_dead)?;
                return Ok(Fate::Dies { lifespan });
            }
            while period > 4 && checkpoint <= spent.min(search.effort as f64) {
                if is_explained(&mut run.world, checkpoint)? {
                    return Ok(Fate::Unknown { last: Box::new(run.world.document()?) });
                }
                checkpoint = checkpoint_after(checkpoint);
            }
            let is_out_of_effort = spent > search.effort as f64;
            let is_past_horizon = search.horizon.is_some_and(|horizon| age / 2 > horizon);
            if (is_out_of_effort || is_past_horizon) && period > 4 {
                return Ok(Fate::Unknown { last: Box::new(run.world.document()?) });
            }
            run.advance(1)?;
            survey = run.world.survey()?;
            spent += as_float(&survey.population) + overhead;
            if let Some(displacement) = possible_displacement(&first, &survey, grid)
                && rule.period().repeats_after(period)
                && rule.period().allows_move(displacement)
                && moved(&base.pattern, displacement, grid) == run.world.pattern()?
            {
                drop(run);
                let lifespan = earliest(document, age, search, |run| {
                    let before = run.world.pattern()?;
                    run.advance(period)?;
                    Ok(moved(&before, displacement, grid) == run.world.pattern()?)
                })?;
                return Ok(Fate::Repeats { lifespan, period, displacement });
            }
            populations.push(survey.population.clone());
        }
        let repeats = |period: &usize| populations.iter().zip(&populations[*period..]).all(|(a, b)| a == b);
        if grid.is_plane()
            && let Some(period) = (1..=populations.len() / 3).find(repeats)
            && let Some(separation) = separated(&base, period as u64, search)?
            && let Some(period) = separation.lasting_period(rule.reach())
        {
            let lifespan = earliest(document, age, search, |run| {
                Ok(separation.at(run.age as i64 - age as i64) == run.world.pattern()?)
            })?;
            // The population may have a shorter period than the cells, so the pattern may still repeat as a whole.
            return Ok(match separation.period_as_one_object(period, rule) {
                Some((period, displacement)) => Fate::Repeats { lifespan, period, displacement },
                None => {
                    let separation = Separation { delay: separation.delay + age - lifespan, ..separation };
                    Fate::Scatters { lifespan, period, separation }
                }
            });
        }
        let cost = as_float(&survey.population) + overhead;
        let affordable_generations = ((checkpoint.min(search.effort as f64) - spent) / cost) as u64;
        let stride = (run.age / 4).min(affordable_generations).next_multiple_of(8);
        run.advance(stride)?;
        spent += cost * stride as f64;
        search.progress.report(spent / search.effort as f64);
    }
}

/// How far the pattern would have moved, if the two surveys are of the same shape.
fn possible_displacement(before: &Survey, after: &Survey, grid: Topology) -> Option<(i64, i64)> {
    if before.population != after.population {
        return None;
    }
    let (Some(from), Some(to)) = (&before.bounds, &after.bounds) else { return Some((0, 0)) };
    if (from.width(), from.height()) != (to.width(), to.height()) {
        return None;
    }
    let (dx, dy) = to.min.relative_to(&from.min)?;
    // A moved pattern behaves the same only if that axis is infinite, or wraps with no shift or twist.
    let allows_movement = |side| side == 0 || grid.edges == Edges::Torus { shift_x: 0, shift_y: 0 };
    ((dx == 0 || allows_movement(grid.width)) && (dy == 0 || allows_movement(grid.height))).then_some((dx, dy))
}

/// Moves the cells, wrapping them around the edges of the grid.
fn moved(cells: &Pattern, (dx, dy): (i64, i64), grid: Topology) -> Pattern {
    let copies =
        |by: i64, side: u32| if by == 0 || side == 0 { vec![by] } else { vec![by, by - by.signum() * i64::from(side)] };
    let offsets = copies(dx, grid.width)
        .into_iter()
        .flat_map(|dx| copies(dy, grid.height).into_iter().map(move |dy| Point::new(dx, dy)));
    offsets.fold(Pattern::default(), |all, offset| all.overlaid(&cells.translated(&offset).clipped(grid)))
}

/// Finds the first age at which `holds` is true. It must be true at `known`, and stay true once it is.
fn earliest(
    document: &Document,
    known: u64,
    search: &Search,
    holds: impl Fn(&mut CountedRun) -> Result<bool>,
) -> Result<u64> {
    let (mut low, mut high) = (0, known);
    let mut base = document.clone();
    let mut base_age = 0;
    while low < high {
        let middle = low.midpoint(high);
        let mut run = CountedRun { age: base_age, ..CountedRun::new(&base, search)? };
        run.advance(middle - base_age)?;
        let at_middle = run.world.document()?;
        if holds(&mut run)? {
            high = middle;
        } else {
            low = middle + 1;
            base = at_middle;
            base_age = middle;
        }
    }
    Ok(high)
}

/// Splits a pattern into objects. Returns `None` if the pattern is too large for that.
fn separated(document: &Document, period: u64, search: &Search) -> Result<Option<Separation>> {
    let Some(bounds) = document.pattern.bounds() else { return Ok(Some(Separation::default())) };
    // The population's period may be a half or a quarter of an object's.
    let window = (4 * period).clamp(8, 2400);
    let reach = document.rule.reach() as f64;
    let population = as_float(&document.pattern.population());
    let cell_generations = population * window as f64;
    let is_too_slow = population > MAX_CELLS as f64 || cell_generations * reach.powi(4) > 1e8;
    let needs_too_much_memory = cell_generations * size_of::<Cell>() as f64 > search.options.available() as f64;
    let is_too_wide = bounds.longest_side().bits() > objects::MAX_SIDE_BITS;
    if is_too_slow || needs_too_much_memory || is_too_wide {
        return Ok(None);
    }
    objects::separate(document, window, &search.progress).map(Some)
}

/// Runs a pattern for `generations`, and then splits it into objects.
pub(crate) fn separate_after(
    document: &Document,
    generations: u64,
    period: u64,
    search: &Search,
) -> Result<Separation> {
    let mut run = CountedRun::new(document, search)?;
    run.advance(generations)?;
    // On a torus, a very long period is the time that a spaceship takes to go around, and not the period of an object.
    let period = if period > 600 { FALLBACK_PERIOD } else { period.div_ceil(4) };
    Ok(separated(&run.world.document()?, period, search)?
        .unwrap_or(Separation { unresolved: 1, ..Separation::default() }))
}

/// The period of a whole bounded grid, given the period and displacement of the shape on it.
pub(super) fn grid_period(
    document: &Document,
    lifespan: u64,
    period: u64,
    (dx, dy): (i64, i64),
    search: &Search,
) -> Result<Option<u64>> {
    let grid = document.rule.topology();
    if !grid.is_bounded() || (dx, dy) == (0, 0) {
        return Ok(grid.is_bounded().then_some(period));
    }
    let mut run = CountedRun::new(document, search)?;
    run.advance(lifespan)?;
    let cells = &run.world.pattern()?;
    let [width, height] = [grid.width, grid.height].map(i64::from);
    let mut period_count = num_integer::lcm(width / num_integer::gcd(dx, width), height / num_integer::gcd(dy, height));
    // Evenly spaced copies of a shape move into each other's positions, which shortens the period.
    let repeats_after = |period_count: i64| {
        let along = |by: i64, side: i64| (i128::from(by) * i128::from(period_count) % i128::from(side)) as i64;
        moved(cells, (along(dx, width), along(dy, height)), grid) == *cells
    };
    for factor in 2..=period_count.min(1000) {
        while period_count % factor == 0 && repeats_after(period_count / factor) {
            period_count /= factor;
        }
    }
    Ok(period.checked_mul(period_count.unsigned_abs()))
}

/// Records the phases of a periodic pattern as one object, and returns it with the origin of its coordinates. Returns
/// `None` if the phases are too large to keep.
pub(crate) fn as_object(
    document: &Document,
    period: u64,
    displacement: (i64, i64),
    search: &Search,
) -> Result<Option<(Object, Point)>> {
    /// An apgcode grows with the bounding box, because it also encodes the empty space.
    const MAX_SIDE: u32 = 100_000;
    const MAX_CELLS_IN_ALL_PHASES: f64 = 2e6;
    let is_small = as_float(&document.pattern.population()) * period as f64 <= MAX_CELLS_IN_ALL_PHASES;
    let Some(bounds) = document.pattern.bounds() else { return Ok(None) };
    if !is_small || bounds.longest_side() > MAX_SIDE.into() {
        return Ok(None);
    }
    let mut run = CountedRun::new(document, search)?;
    let mut phases = Vec::new();
    let grid = document.rule.topology();
    let anchor = if grid.is_plane() { bounds.min } else { grid.corner() };
    for _ in 0..period {
        let mut cells = run.world.pattern()?.cells_from(&anchor);
        // A spaceship may cross an edge within its period.
        objects::unwrap_near(&mut cells, phases.last().map_or(&[], Vec::as_slice), grid);
        phases.push(cells);
        run.advance(1)?;
    }
    Ok(Some((Object { phases, displacement }, anchor)))
}
