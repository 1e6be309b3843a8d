//! Runs a pattern until it dies, repeats, or falls apart into objects that never meet again.
//!
//! Long strides alternate with short probes that look at every generation. Once a probe has seen
//! the end state, bisection finds the generation at which it began.

use super::objects::{self, Object, Separation};
use super::search::Search;
use super::subject::Subject;
use crate::engine::{Result, Survey};
use crate::format::Document;
use crate::pattern::Cell;
use crate::simulation::{Limits, as_float};
use crate::topology::{Edges, Topology};
use crate::{BigInt, Pattern, Point, Simulation, text};
use std::fmt;

/// Patterns are taken apart cell by cell only up to this population.
const MOST_CELLS: u64 = 2_000_000;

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
    /// Spaceships fly off, so the whole never repeats, but every part does.
    Scatters {
        lifespan: u64,
        period: u64,
        /// From the end of the lifespan.
        separation: Separation,
    },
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

/// When and how a world comes to rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ending {
    pub kind: EndingKind,
    pub generation: BigInt,
    pub period: Option<u64>,
    /// Whether what repeats is a shape that has moved.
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
                write!(f, "the shape repeats from generation {generation}, with period {period}, as it moves")
            }
            (Some(period), EndingKind::Repeats) => {
                write!(f, "the world repeats from generation {generation}, with period {period}")
            }
            (Some(period), _) => write!(
                f,
                "the world settles at generation {generation}: it repeats with period {period} while spaceships fly off"
            ),
        }
    }
}

/// A simulation that counts its generations from the document's.
struct Probe<'a> {
    world: Simulation,
    age: u64,
    search: &'a Search,
}

impl<'a> Probe<'a> {
    fn new(document: &Document, search: &'a Search) -> Result<Self> {
        Ok(Self { world: Simulation::new(document, &search.options)?, age: 0, search })
    }

    /// Frees the engine for another probe.
    fn into_age(self) -> u64 {
        self.age
    }

    fn advance(&mut self, generations: u64) -> Result<()> {
        self.age += generations;
        self.world.run(&generations.into(), Limits::part_of(&self.search.progress))
    }
}

pub(crate) fn find(document: &Document, search: &Search) -> Result<Fate> {
    of_subject(&Subject::of(document), search)
}

pub(super) fn of_subject(Subject { document, walls, .. }: &Subject, search: &Search) -> Result<Fate> {
    let (rule, grid, wall_count) = (&document.rule, document.rule.topology(), walls.population());
    // The document, the start of a probe, and what is compared with that.
    let _copies = search.options.claim("the search", document.pattern.bytes().saturating_mul(3))?;
    let mut probe = Probe::new(document, search)?;
    let mut spent = 0.0;
    // Charged for what a generation costs even when few cells are alive.
    let overhead = (grid.cell_count() / 256).max(256) as f64 * (rule.reach() * rule.reach()) as f64;
    loop {
        let (base, first, age) = (probe.world.document()?, probe.world.survey()?, probe.age);
        let mut populations = vec![first.population.clone()];
        let mut survey = first.clone();
        for period in 1..=(64 + age / 16) & !1 {
            if survey.population == wall_count && rule.keeps_empty() {
                return Ok(Fate::Dies {
                    lifespan: earliest(document, probe.into_age(), search, |probe| {
                        Ok(probe.world.population()? == wall_count)
                    })?,
                });
            }
            if (spent > search.effort as f64 || search.horizon.is_some_and(|last| age / 2 > last)) && period > 4 {
                return Ok(Fate::Unknown { last: Box::new(probe.world.document()?) });
            }
            probe.advance(1)?;
            survey = probe.world.survey()?;
            spent += as_float(&survey.population) + overhead;
            if let Some(displacement) = possible_displacement(&first, &survey, grid)
                .filter(|_| period % 2 == 0 || !rule.alternates())
                .filter(|(dx, dy)| (dx + dy) % 2 == 0 || !rule.is_chequered())
                && moved(&base.pattern, displacement, grid) == probe.world.pattern()?
            {
                drop(probe);
                let lifespan = earliest(document, age, search, |probe| {
                    let before = probe.world.pattern()?;
                    probe.advance(period)?;
                    Ok(moved(&before, displacement, grid) == probe.world.pattern()?)
                })?;
                return Ok(Fate::Repeats { lifespan, period, displacement });
            }
            populations.push(survey.population.clone());
        }
        let repeats = |period: &usize| populations.iter().zip(&populations[*period..]).all(|(a, b)| a == b);
        if let Some(period) = (1..=populations.len() / 3).find(repeats).filter(|_| grid.is_plane())
            && let Some(separation) = separated(&base, period as u64, search)?
            && let Some(period) = separation.lasting_period(rule.reach())
        {
            let lifespan = earliest(document, age, search, |probe| {
                Ok(separation.at(probe.age as i64 - age as i64) == probe.world.pattern()?)
            })?;
            // A population can repeat sooner than the cells do, without anything flying off.
            return Ok(match separation.as_one(period, rule) {
                Some((period, displacement)) => Fate::Repeats { lifespan, period, displacement },
                None => {
                    let separation = Separation { delay: separation.delay + age - lifespan, ..separation };
                    Fate::Scatters { lifespan, period, separation }
                }
            });
        }
        let cost = as_float(&survey.population) + overhead;
        let stride = (probe.age / 4).min(((search.effort as f64 - spent) / cost) as u64).next_multiple_of(8);
        probe.advance(stride)?;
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
    let (dx, dy) =
        to.min.relative_to(&from.min).filter(|_| (from.width(), from.height()) == (to.width(), to.height()))?;
    // Only along an infinite or plainly wrapped side does a pattern behave the same when moved.
    let is_free = |side| side == 0 || grid.edges == Edges::Torus { shift_x: 0, shift_y: 0 };
    ((dx == 0 || is_free(grid.width)) && (dy == 0 || is_free(grid.height))).then_some((dx, dy))
}

/// Moved, and wrapped around the grid.
fn moved(cells: &Pattern, (dx, dy): (i64, i64), grid: Topology) -> Pattern {
    let copies =
        |by: i64, side: u32| if by == 0 || side == 0 { vec![by] } else { vec![by, by - by.signum() * i64::from(side)] };
    let offsets = copies(dx, grid.width)
        .into_iter()
        .flat_map(|dx| copies(dy, grid.height).into_iter().map(move |dy| Point::new(dx, dy)));
    offsets.fold(Pattern::default(), |all, offset| all.overlaid(&cells.translated(&offset).clipped(grid)))
}

/// The first age at which `holds` is true, given that it is at `known` and stays so.
fn earliest(
    document: &Document,
    known: u64,
    search: &Search,
    holds: impl Fn(&mut Probe) -> Result<bool>,
) -> Result<u64> {
    let (mut low, mut high) = (0, known);
    let mut base = (document.clone(), 0);
    while low < high {
        let middle = low.midpoint(high);
        let mut probe = Probe { age: base.1, ..Probe::new(&base.0, search)? };
        probe.advance(middle - base.1)?;
        let here = probe.world.document()?;
        if holds(&mut probe)? {
            high = middle;
        } else {
            (low, base) = (middle + 1, (here, middle));
        }
    }
    Ok(high)
}

/// `None` if the pattern is too large to take apart.
fn separated(document: &Document, period: u64, search: &Search) -> Result<Option<Separation>> {
    let Some(bounds) = document.pattern.bounds() else { return Ok(Some(Separation::default())) };
    // The population's period may be a half or a quarter of an object's.
    let window = (4 * period).clamp(8, 2400);
    let reach = document.rule.reach() as f64;
    let population = as_float(&document.pattern.population());
    if population > MOST_CELLS as f64
        || population * window as f64 * reach.powi(4) > 1e8
        || population * window as f64 * size_of::<Cell>() as f64 > search.options.available() as f64
        || bounds.longest_side().bits() > objects::MOST_SIDE_BITS
    {
        return Ok(None);
    }
    objects::separate(document, window, &search.progress).map(Some)
}

pub(crate) fn separate_after(
    document: &Document,
    generations: u64,
    period: u64,
    search: &Search,
) -> Result<Separation> {
    let mut probe = Probe::new(document, search)?;
    probe.advance(generations)?;
    // On a torus the whole may repeat only when a spaceship has come around.
    let period = if period > 600 { 30 } else { period.div_ceil(4) };
    Ok(separated(&probe.world.document()?, period, search)?
        .unwrap_or(Separation { unresolved: 1, ..Separation::default() }))
}

/// The generations until every cell of a bounded grid is as it was, given when its shape is.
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
    let mut probe = Probe::new(document, search)?;
    probe.advance(lifespan)?;
    let (cells, [width, height]) = (&probe.world.pattern()?, [grid.width, grid.height].map(i64::from));
    let mut laps = num_integer::lcm(width / num_integer::gcd(dx, width), height / num_integer::gcd(dy, height));
    // Evenly spaced copies take each other's places sooner.
    let is_whole = |laps: i64| {
        let along = |by: i64, side: i64| (i128::from(by) * i128::from(laps) % i128::from(side)) as i64;
        moved(cells, (along(dx, width), along(dy, height)), grid) == *cells
    };
    for factor in 2..=laps.min(1000) {
        while laps % factor == 0 && is_whole(laps / factor) {
            laps /= factor;
        }
    }
    Ok(period.checked_mul(laps.unsigned_abs()))
}

/// A periodic pattern as one object, with the origin of its cells, unless its phases are too large to hold.
pub(crate) fn as_object(
    document: &Document,
    period: u64,
    displacement: (i64, i64),
    search: &Search,
) -> Result<Option<(Object, Point)>> {
    /// The code spells out the gaps too.
    const LONGEST_SIDE: u32 = 100_000;
    const MOST_CELLS_IN_ALL: f64 = 2e6;
    let is_small = as_float(&document.pattern.population()) * period as f64 <= MOST_CELLS_IN_ALL;
    let Some(bounds) =
        document.pattern.bounds().filter(|bounds| is_small && bounds.longest_side() <= LONGEST_SIDE.into())
    else {
        return Ok(None);
    };
    let mut probe = Probe::new(document, search)?;
    let (mut phases, grid) = (Vec::new(), document.rule.topology());
    let anchor = if grid.is_plane() { bounds.min } else { grid.corner() };
    for _ in 0..period {
        let mut cells = probe.world.pattern()?.cells_from(&anchor);
        // A spaceship may cross an edge within its period.
        objects::unwrap_near(&mut cells, phases.last().map_or(&[], Vec::as_slice), grid);
        phases.push(cells);
        probe.advance(1)?;
    }
    Ok(Some((Object { phases, displacement }, anchor)))
}
