//! Recognises guns, puffers and rakes.
//!
//! After one period such a pattern repeats, perhaps moved, except at the far end of its output stream. That end holds
//! any debris from the pattern's start, and one more period's worth of output.

use super::collisions::{self, ObjectPath};
use super::objects::{self, Object, Separation};
use super::search::Search;
use crate::engine::{Result, Survey, as_float};
use crate::format::Document;
use crate::geometry::Area;
use crate::simulation::Limits;
use crate::{Pattern, Point, Rule, Simulation};
use hashbrown::HashSet;

/// The search looks for periods up to each limit in turn, and only then runs long enough for the next.
const PERIOD_LIMITS: [usize; 3] = [128, 400, 1400];
/// Looking for growth may cost this many times the effort that the pattern has had so far.
const EFFORT_FACTOR: f64 = 4.0;
/// A generation costs at least as much as this many live cells.
const MIN_GENERATION_COST: f64 = 64.0;
/// A moving source is seen in only one phase. Its other phases are assumed to reach this many cells further.
const SOURCE_MARGIN: i64 = 8;
/// The longest common period that the emitted objects may have.
const MAX_OUTPUT_PERIOD: usize = 60;
/// How many candidate periods to check for each limit. The true period is one of the first few multiples of the
/// population's period.
const MAX_TRIES: usize = 6;
const MAX_CELLS: u32 = 400_000;
/// The most cells that may differ between periods, counting those that are connected to them.
const MAX_DIFFERING_CELLS: usize = 5000;
/// Cells at most this far apart are treated as connected.
const OBJECT_GAP: i64 = 3;

pub(super) struct PeriodicGrowth {
    pub period: u64,
    pub displacement: (i64, i64),
    /// The objects that are emitted in one period.
    pub output: Vec<Object>,
    /// It is false if the source or its output will hit something.
    is_endless: bool,
}

/// Looks for periodic growth in a copy of a world, which has been run with this much `effort`.
pub(super) fn find(original: &mut Simulation, effort: f64, search: &Search) -> Result<Option<PeriodicGrowth>> {
    let start = original.survey()?;
    let generation_cost = as_float(&start.population).max(MIN_GENERATION_COST) * original.rule().reach().pow(2) as f64;
    let generations_for = |longest: usize| 2 * (longest + MAX_OUTPUT_PERIOD);
    let is_affordable = |longest: &usize| generations_for(*longest) as f64 * generation_cost <= EFFORT_FACTOR * effort;
    let is_too_wide = start.bounds.as_ref().is_none_or(|bounds| bounds.longest_side().bits() > objects::MAX_SIDE_BITS);
    let is_too_large = is_too_wide || start.population > MAX_CELLS.into() || !is_affordable(&PERIOD_LIMITS[0]);
    if !original.rule().topology().is_plane() || is_too_large {
        return Ok(None);
    }
    let document = &original.document()?;
    let mut world = Simulation::new(document, &search.options)?;
    let mut surveys = vec![start];
    let mut first = 1;
    for longest in PERIOD_LIMITS.into_iter().take_while(is_affordable) {
        while surveys.len() < generations_for(longest) {
            world.run(&1.into(), Limits::part_of(&search.progress))?;
            surveys.push(world.survey()?);
            if surveys[surveys.len() - 1].population > MAX_CELLS.into() {
                return Ok(None);
            }
        }
        let populations: Vec<i64> = surveys.iter().map(|survey| (&survey.population).try_into().unwrap_or(0)).collect();
        let is_in_phase = |&period: &usize| document.rule.period().repeats_after(period as u64);
        for period in
            (first..=longest).filter(is_in_phase).filter(|&period| gains_steadily(&populations, period)).take(MAX_TRIES)
        {
            if let Some(growth) = check_period(document, [&surveys[0], &surveys[period]], period as u64, search)? {
                return Ok(Some(growth).filter(|growth| growth.is_endless));
            }
        }
        first = longest + 1;
    }
    Ok(None)
}

/// Whether the gain over each period could be the population of some periodic objects.
fn gains_steadily(populations: &[i64], period: usize) -> bool {
    let gains: Vec<i64> = populations[period..].iter().zip(populations).map(|(later, now)| later - now).collect();
    let repeats = |after: usize| gains[after..].iter().zip(&gains).all(|(later, now)| later == now);
    gains.iter().all(|&gain| gain > 0) && (1..=MAX_OUTPUT_PERIOD).any(repeats)
}

fn advanced(document: &Document, generations: u64, search: &Search) -> Result<Document> {
    let mut world = Simulation::new(document, &search.options)?;
    world.run(&generations.into(), Limits::part_of(&search.progress))?;
    world.document()
}

/// Checks whether the pattern grows with this period. `surveys` are from now and from one period later.
fn check_period(now: &Document, surveys: [&Survey; 2], period: u64, search: &Search) -> Result<Option<PeriodicGrowth>> {
    let [Some(from), Some(to)] = surveys.map(|survey| survey.bounds.as_ref()) else { return Ok(None) };
    let (Some(min_shift), Some(end_shift)) = (to.min.relative_to(&from.min), to.end.relative_to(&from.end)) else {
        return Ok(None);
    };
    let later = advanced(now, period, search)?;
    // A moving source is at the front of the pattern, so one side of the bounding box moves with it.
    let mut displacements: Vec<_> = [0, min_shift.0, end_shift.0]
        .into_iter()
        .flat_map(|dx| [0, min_shift.1, end_shift.1].map(|dy| (dx, dy)))
        .collect();
    displacements.sort_unstable();
    displacements.dedup();
    for displacement @ (dx, dy) in displacements {
        let moved = now.pattern.translated(&Point::new(dx, dy));
        if !now.rule.period().allows_move(displacement) {
            continue;
        }
        let Some(region) = differing_objects(&moved, &later.pattern) else { continue };
        let separate = |cells: &Pattern| {
            let part = Document { pattern: cells.within(&region), ..later.clone() };
            let separation = objects::separate(&part, 2 * MAX_OUTPUT_PERIOD as u64, &search.progress)?;
            Result::<_>::Ok(Some(separation).filter(|separation| separation.unresolved == 0))
        };
        let Some(before) = separate(&moved)? else { continue };
        let Some(after) = separate(&later.pattern)? else { continue };
        let reach = now.rule.reach();
        let is_collision_free = !collisions::any_meet(after.objects.iter().map(Object::trajectory), reach);
        if !is_collision_free {
            continue;
        }
        let rest = moved.without(&region);
        let Some(output) = surplus(&after.objects, &before.objects, &now.rule) else { continue };
        let is_endless = if displacement == (0, 0) {
            !has_target(&after, &rest, reach)
        } else {
            // A spaceship that hits a trail of debris may set off a reaction that reaches the source.
            let is_trail_hit =
                output.iter().all(|object| object.displacement == (0, 0)) && has_target(&after, &rest, reach);
            !is_trail_hit && !is_in_the_way(&after, &rest, displacement, period, reach)
        };
        return Ok(Some(PeriodicGrowth { period, displacement, output, is_endless }));
    }
    Ok(None)
}

/// Returns whether the objects at the far end of a stream will hit any of the other cells, assuming that those stay in place.
fn has_target(head: &Separation, rest: &Pattern, reach: i64) -> bool {
    let still = |cell| Object { phases: vec![vec![cell]], displacement: (0, 0) };
    let cells: Vec<Object> = rest.cells_from(&head.anchor).into_iter().map(still).collect();
    collisions::any_meet(head.objects.iter().chain(&cells).map(Object::trajectory), reach)
}

/// Returns whether a moving source will catch up with any of `others`, or be caught by one. The source is in the front
/// half of `repeating`, which are the cells that repeat with the displacement.
fn is_in_the_way(others: &Separation, repeating: &Pattern, (dx, dy): (i64, i64), period: u64, reach: i64) -> bool {
    let cells = repeating.cells_from(&others.anchor);
    let advance = |x: i64, y: i64| i128::from(x) * i128::from(dx) + i128::from(y) * i128::from(dy);
    let advances = || cells.iter().map(|&(x, y, _)| advance(x, y));
    let (Some(back), Some(front)) = (advances().min(), advances().max()) else { return true };
    // A path is widened by its displacement, so that is given in lowest terms.
    let divisor = [dx, dy].into_iter().fold(period as i64, num_integer::gcd);
    let source = cells.iter().filter(|&&(x, y, _)| 2 * advance(x, y) >= back + front).map(|&(x, y, _)| ObjectPath {
        envelope: Area::sized(x, y, 1, 1).grown(SOURCE_MARGIN),
        displacement: (dx / divisor, dy / divisor),
        period: period as i64 / divisor,
    });
    let is_closing_in = |path: &ObjectPath| {
        let (x, y) = path.displacement;
        let is_ahead = advance(path.envelope.left, path.envelope.top) > front;
        let is_slower = advance(x, y) * i128::from(period) < advance(dx, dy) * i128::from(path.period);
        is_ahead == is_slower
    };
    let closing_in = others.objects.iter().map(Object::trajectory).filter(is_closing_in);
    collisions::any_meet(closing_in.chain(source), reach)
}

/// Returns the cells in which two patterns differ, and the cells connected to those. Returns `None` if there are too
/// many.
fn differing_objects(first: &Pattern, second: &Pattern) -> Option<Pattern> {
    let differing = Some(first.toggled(second)).filter(|cells| cells.population() <= MAX_DIFFERING_CELLS.into())?;
    let anchor = differing.bounds()?.min;
    let positions = |cells: &Pattern| cells.cells_from(&anchor).into_iter().map(|(x, y, _)| (x, y));
    let mut found: Vec<_> = positions(&differing).collect();
    let mut visited = 0;
    let mut rest: HashSet<_> = positions(&first.without(&differing)).collect();
    while let Some(&(x, y)) = found.get(visited) {
        found.extend(Area::sized(x, y, 1, 1).grown(OBJECT_GAP).points().filter(|position| rest.remove(position)));
        visited += 1;
        if found.len() > MAX_DIFFERING_CELLS {
            return None;
        }
    }
    Some(Pattern::from_cells(found.into_iter().map(|(x, y)| (x, y, 1))).translated(&anchor))
}

/// Removes from `more` one matching object for each object in `fewer`, and returns the rest. Returns `None` if a match
/// is missing or nothing remains.
fn surplus(more: &[Object], fewer: &[Object], rule: &Rule) -> Option<Vec<Object>> {
    let mut remaining: Vec<(String, &Object)> = more.iter().map(|object| (object.code(rule), object)).collect();
    for code in fewer.iter().map(|object| object.code(rule)) {
        remaining.swap_remove(remaining.iter().position(|(other, _)| *other == code)?);
    }
    (!remaining.is_empty()).then(|| remaining.into_iter().map(|(_, object)| object.clone()).collect())
}
