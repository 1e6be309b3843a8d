//! Finds when a picture repeats, so that a GIF of it can loop without a jump.

use crate::analysis::Search;
use crate::analysis::fate::{self, Fate};
use crate::engine::Result;
use crate::simulation::Limits;
use crate::{Progress, Rect, Simulation};

/// The longest period that is found, and the most generations before it begins.
const LONGEST: u64 = 1200;
const EFFORT: u64 = 30_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cycle {
    /// The number of generations before the cycle begins.
    pub wait: u64,
    pub period: u64,
    pub displacement: (i64, i64),
}

/// Finds a cycle of the cells in `region`, or else of the whole world. A region can repeat although the world does not,
/// as the part around a gun does.
pub(crate) fn find(world: &mut Simulation, region: Option<&Rect>, progress: &Progress) -> Result<Option<Cycle>> {
    let document = world.document()?;
    let options = world.options().clone();
    let Some(region) = region.cloned().or(document.rule.topology().rect()) else {
        let search = Search { effort: EFFORT, options, progress: progress.clone(), ..Search::default() };
        return Ok(match fate::find(&document, &search)? {
            Fate::Repeats { lifespan, period, displacement } if lifespan.max(period) <= LONGEST => {
                Some(Cycle { wait: lifespan, period, displacement })
            }
            _ => None,
        });
    };
    let mut copy = Simulation::new(&document, &options)?;
    let mut pictures = Vec::new();
    let mut spent = 0;
    while pictures.len() < 3 * LONGEST as usize && spent < EFFORT {
        let cells = copy.cells_in(&region)?;
        // Each stored tile counts as 500 units of effort, so that the effort also limits the memory.
        spent += 500 * cells.tile_count();
        pictures.push((cells.population(), cells));
        copy.run(&1.into(), Limits::part_of(progress))?;
    }
    // A period is accepted if it holds for the last two thirds of the generations that were seen.
    let repeats_from = |period: usize| {
        let last_odd_one = (period..pictures.len()).rfind(|&index| pictures[index] != pictures[index - period]);
        last_odd_one.map_or(0, |index| index + 1 - period)
    };
    let mut cycles = (1..=pictures.len() / 3).map(|period| (repeats_from(period), period));
    let cycle = cycles.find(|&(wait, _)| wait <= pictures.len() / 3);
    Ok(cycle.map(|(wait, period)| Cycle { wait: wait as u64, period: period as u64, displacement: (0, 0) }))
}
