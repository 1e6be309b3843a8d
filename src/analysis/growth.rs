//! Recognises guns, puffers and rakes.
//!
//! After one period such a pattern repeats, perhaps moved, except at the far end of its output stream. That end holds
//! any debris from the pattern's start, and one more period's worth of output.

use super::collisions;
use super::objects::{self, Object, Separation};
use super::search::Search;
use crate::engine::{Result, Survey};
use crate::format::Document;
use crate::geometry::Area;
use crate::simulation::Limits;
use crate::{Pattern, Point, Rule, Simulation};
use hashbrown::HashSet;

/// The search looks for periods up to the first limit, and only then runs long enough for the second.
const PERIOD_LIMITS: [usize; 2] = [128, 1400];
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
    /// It is false if the output stream will hit something.
    is_endless: bool,
}

/// Looks for periodic growth. The pattern must already have run past any irregular start.
pub(super) fn find(document: &Document, search: &Search) -> Result<Option<PeriodicGrowth>> {
    let is_too_wide =
        document.pattern.bounds().is_none_or(|bounds| bounds.longest_side().bits() > objects::MAX_SIDE_BITS);
    if !document.rule.topology().is_plane() || document.pattern.population() > MAX_CELLS.into() || is_too_wide {
        return Ok(None);
    }
    let mut world = Simulation::new(document, &search.options)?;
    let mut surveys = vec![world.survey()?];
    let mut first = 1;
    for longest in PERIOD_LIMITS {
        while surveys.len() < 2 * (longest + MAX_OUTPUT_PERIOD) {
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
        let is_endless = displacement != (0, 0) || !has_target(&after, &moved.without(&region), reach);
        if is_collision_free && let Some(output) = surplus(after.objects, &before.objects, &now.rule) {
            return Ok(Some(PeriodicGrowth { period, displacement, output, is_endless }));
        }
    }
    Ok(None)
}

/// Returns whether the head of a gun's stream will hit any of the other cells, assuming that those stay in place.
fn has_target(head: &Separation, rest: &Pattern, reach: i64) -> bool {
    let still = |cell| Object { phases: vec![vec![cell]], displacement: (0, 0) };
    let cells: Vec<Object> = rest.cells_from(&head.anchor).into_iter().map(still).collect();
    collisions::any_meet(head.objects.iter().chain(&cells).map(Object::trajectory), reach)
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
fn surplus(more: Vec<Object>, fewer: &[Object], rule: &Rule) -> Option<Vec<Object>> {
    let mut remaining: Vec<(String, Object)> = more.into_iter().map(|object| (object.code(rule), object)).collect();
    for code in fewer.iter().map(|object| object.code(rule)) {
        remaining.swap_remove(remaining.iter().position(|(other, _)| *other == code)?);
    }
    (!remaining.is_empty()).then(|| remaining.into_iter().map(|(_, object)| object).collect())
}
