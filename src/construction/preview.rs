//! Looks ahead until a ghost has met the world, and their reaction is over.

use super::cycle::LocalRule;
use super::error::Result;
use super::future::Future;
use super::outcome::{Experiment, Outcome, STRIDE};
use super::splitter::Splitter;
use crate::analysis::AnalysedPattern;
use crate::engine::as_float;
use crate::format::Document;
use crate::simulation::Edit;
use crate::{Options, Pattern, Point, Progress};

/// The preview waits at least this long for a meeting, which allows for a path through several reflectors.
const MIN_HORIZON: u64 = 4096;
/// It also waits until a spaceship that takes this many generations for a cell could have crossed everything.
const GENERATIONS_PER_CELL: u64 = 12;
/// It gives up sooner once the live cells times the generations are this many.
const EFFORT: f64 = 6e7;

/// A ghost with more cells gets no verdict.
const MAX_JUDGED_CELLS: u32 = 20_000;

pub(crate) struct Preview {
    /// The world with the ghost, `age` generations later.
    pub cells: Pattern,
    pub age: u64,
    /// The first generation in which the ghost and the world affect each other, counted from now.
    pub meeting: Option<u64>,
    /// The generations that were searched for a meeting.
    pub horizon: u64,
    /// It is `None` if they do not meet, if the ghost is very large, or if objects cannot be told apart under the rule.
    pub outcome: Option<Outcome>,
}

/// Runs a world with an edit that pastes a ghost, for at least `min_age` generations.
pub(crate) fn preview(
    world: &Document,
    edit: &Edit,
    min_age: u64,
    options: &Options,
    progress: &Progress,
) -> Result<Preview> {
    let with_cells = |pattern| Document { pattern, ..world.clone() };
    let pasted = with_cells(edit.suited_to(&world.rule).applied_to(&world.pattern));
    let ghost = edit.cells.clipped(world.rule.topology()).within(&pasted.pattern);
    let anchor = ghost.bounds().map(|bounds| bounds.min).unwrap_or_default();
    let [rest, ghost, together] = [pasted.pattern.without(&ghost), ghost, pasted.pattern.clone()]
        .map(|cells| Future::new(AnalysedPattern::of(&with_cells(cells)).document, options));
    let is_small = ghost.start().pattern.population() <= MAX_JUDGED_CELLS.into();
    let rule = LocalRule::of(together.start(), &anchor).ok().filter(|_| is_small);
    let experiment =
        Experiment { world: &rest, ghost: (&ghost, Point::default()), together, anchor: &anchor, progress };

    let width = pasted.pattern.bounds().map_or(0, |bounds| u32::try_from(bounds.longest_side()).unwrap_or(u32::MAX));
    let (horizon, end) = wait_for_meeting(&experiment, MIN_HORIZON.max(GENERATIONS_PER_CELL * u64::from(width)))?;
    let meeting = end.map(|end| first_meeting(&experiment, horizon, end)).transpose()?;
    let verdict = meeting.zip(rule).map(|(meeting, rule)| {
        experiment.verdict(meeting.saturating_sub(1) / STRIDE * STRIDE, &mut Splitter::new(rule))
    });
    let verdict = verdict.transpose()?;
    let age = verdict.as_ref().map_or(meeting.unwrap_or(0) + min_age, |verdict| verdict.age.max(min_age));
    let cells = experiment.together.at(age, progress)?;
    Ok(Preview { cells, age, meeting, horizon, outcome: verdict.map(|verdict| verdict.outcome) })
}

/// Returns the last age at which the ghost and the world were seen apart, and a later one at which they had met.
fn wait_for_meeting(experiment: &Experiment, horizon: u64) -> Result<(u64, Option<u64>)> {
    /// A generation costs as much as this many cells, even if fewer are alive.
    const OVERHEAD: f64 = 64.0;
    let mut age = 0;
    let mut effort = 0.0;
    while age < horizon && effort < EFFORT {
        let next = (age + age / 2).max(age + STRIDE).next_multiple_of(STRIDE);
        if experiment.have_met_by(next)? {
            return Ok((age, Some(next)));
        }
        let population = as_float(&experiment.together.at(next, experiment.progress)?.population());
        effort += (population + OVERHEAD) * (next - age) as f64;
        age = next;
    }
    Ok((age, None))
}

/// Finds the first age at which they have met by bisection.
fn first_meeting(experiment: &Experiment, mut apart: u64, mut met: u64) -> Result<u64> {
    while met - apart > 1 {
        let middle = apart.midpoint(met);
        if experiment.have_met_by(middle)? {
            met = middle;
        } else {
            apart = middle;
        }
    }
    Ok(met)
}
