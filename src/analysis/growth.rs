//! Recognises guns, puffers and rakes. After one period such a pattern is all that it was, perhaps moved. Only
//! the far end of its stream differs: there lie any debris of its start, and one more lot of what it gives off.

use super::collisions;
use super::objects::{self, Object, Separation};
use super::search::Search;
use crate::engine::{Result, Survey};
use crate::format::Document;
use crate::geometry::Area;
use crate::simulation::Limits;
use crate::{Pattern, Point, Rule, Simulation};
use hashbrown::HashSet;

/// The longest periods to look for, in turn.
const PERIODS: [usize; 2] = [128, 1400];
/// The longest common period of the objects given off.
const OUTPUT_PERIOD: usize = 60;
/// The period of the cells is among the first few multiples of that of the population.
const MOST_TRIES: usize = 6;
const MOST_CELLS: u32 = 400_000;
/// In the part that differs, which takes in all cells within a few of it.
const MOST_DIFFERING_CELLS: usize = 5000;
const OBJECT_GAP: i64 = 3;

pub(super) struct Growth {
    pub period: u64,
    pub displacement: (i64, i64),
    /// In one period.
    pub output: Vec<Object>,
    /// Unless its stream is bound for something.
    is_endless: bool,
}

/// For a pattern that has run for long enough to show its ways.
pub(super) fn find(document: &Document, search: &Search) -> Result<Option<Growth>> {
    let is_vast = document.pattern.bounds().is_none_or(|bounds| bounds.longest_side().bits() > objects::MOST_SIDE_BITS);
    if !document.rule.topology().is_plane() || document.pattern.population() > MOST_CELLS.into() || is_vast {
        return Ok(None);
    }
    let mut world = Simulation::new(document, &search.options)?;
    let (mut surveys, mut first) = (vec![world.survey()?], 1);
    for longest in PERIODS {
        while surveys.len() < 2 * (longest + OUTPUT_PERIOD) {
            world.run(&1.into(), Limits::part_of(&search.progress))?;
            surveys.push(world.survey()?);
            if surveys[surveys.len() - 1].population > MOST_CELLS.into() {
                return Ok(None);
            }
        }
        let populations: Vec<i64> = surveys.iter().map(|survey| (&survey.population).try_into().unwrap_or(0)).collect();
        let is_in_phase = |period: &usize| period.is_multiple_of(2) || !document.rule.alternates();
        for period in (first..=longest)
            .filter(is_in_phase)
            .filter(|&period| gains_steadily(&populations, period))
            .take(MOST_TRIES)
        {
            if let Some(growth) = with_period(document, [&surveys[0], &surveys[period]], period as u64, search)? {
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
    gains.iter().all(|&gain| gain > 0) && (1..=OUTPUT_PERIOD).any(repeats)
}

fn after(document: &Document, generations: u64, search: &Search) -> Result<Document> {
    let mut world = Simulation::new(document, &search.options)?;
    world.run(&generations.into(), Limits::part_of(&search.progress))?;
    world.document()
}

fn with_period(now: &Document, surveys: [&Survey; 2], period: u64, search: &Search) -> Result<Option<Growth>> {
    let [Some(from), Some(to)] = surveys.map(|survey| survey.bounds.as_ref()) else { return Ok(None) };
    let (Some(near), Some(far)) = (to.min.relative_to(&from.min), to.end.relative_to(&from.end)) else {
        return Ok(None);
    };
    let later = after(now, period, search)?;
    // Whatever moves with the source is at the front, so it moves a side of the bounding box.
    let mut displacements: Vec<_> =
        [0, near.0, far.0].into_iter().flat_map(|dx| [0, near.1, far.1].map(|dy| (dx, dy))).collect();
    displacements.sort_unstable();
    displacements.dedup();
    for displacement @ (dx, dy) in displacements {
        let moved = now.pattern.translated(&Point::new(dx, dy));
        let is_in_phase = (dx + dy) % 2 == 0 || !now.rule.is_chequered();
        let Some(region) = differing_objects(&moved, &later.pattern).filter(|_| is_in_phase) else { continue };
        let apart = |cells: &Pattern| {
            let part = Document { pattern: cells.within(&region), ..later.clone() };
            let separation = objects::separate(&part, 2 * OUTPUT_PERIOD as u64, &search.progress)?;
            Result::<_>::Ok(Some(separation).filter(|separation| separation.unresolved == 0))
        };
        let Some(before) = apart(&moved)? else { continue };
        let Some(after) = apart(&later.pattern)? else { continue };
        let reach = now.rule.reach();
        let is_orderly = !collisions::any_meet(after.objects.iter().map(Object::trajectory), reach);
        let is_endless = displacement != (0, 0) || !has_target(&after, &moved.without(&region), reach);
        if let Some(output) = surplus(after.objects, &before.objects, &now.rule).filter(|_| is_orderly) {
            return Ok(Some(Growth { period, displacement, output, is_endless }));
        }
    }
    Ok(None)
}

/// Whether the head of a gun's stream will hit any of the other cells, were those to stand still.
fn has_target(head: &Separation, rest: &Pattern, reach: i64) -> bool {
    let still = |cell| Object { phases: vec![vec![cell]], displacement: (0, 0) };
    let cells: Vec<Object> = rest.cells_from(&head.anchor).into_iter().map(still).collect();
    collisions::any_meet(head.objects.iter().chain(&cells).map(Object::trajectory), reach)
}

/// The cells in which two patterns differ, and those of either that belong with them. `None` if they are many.
fn differing_objects(first: &Pattern, second: &Pattern) -> Option<Pattern> {
    let differing = Some(first.toggled(second)).filter(|cells| cells.population() <= MOST_DIFFERING_CELLS.into())?;
    let anchor = differing.bounds()?.min;
    let places = |cells: &Pattern| cells.cells_from(&anchor).into_iter().map(|(x, y, _)| (x, y));
    let (mut found, mut visited): (Vec<_>, _) = (places(&differing).collect(), 0);
    let mut rest: HashSet<_> = places(&first.without(&differing)).collect();
    while let Some(&(x, y)) = found.get(visited) {
        found.extend(Area::sized(x, y, 1, 1).grown(OBJECT_GAP).points().filter(|place| rest.remove(place)));
        visited += 1;
        if found.len() > MOST_DIFFERING_CELLS {
            return None;
        }
    }
    Some(Pattern::from_cells(found.into_iter().map(|(x, y)| (x, y, 1))).translated(&anchor))
}

/// What is left of `more` without one of its kind for each of `fewer`, if they are all there and some are left.
fn surplus(more: Vec<Object>, fewer: &[Object], rule: &Rule) -> Option<Vec<Object>> {
    let mut left: Vec<(String, Object)> = more.into_iter().map(|object| (object.code(rule), object)).collect();
    for code in fewer.iter().map(|object| object.code(rule)) {
        left.swap_remove(left.iter().position(|(other, _)| *other == code)?);
    }
    (!left.is_empty()).then(|| left.into_iter().map(|(_, object)| object).collect())
}
