//! Reduces a world to the part that matters for an area, and records where its cells go.
//!
//! A placement search runs the world thousands of times. A [`Neighbourhood`] leaves out what cannot affect the area,
//! such as a long stream that has passed, and its [`Trail`] shows which placements can meet anything at all.

use super::cells::{Offset, around, clusters, pattern_at};
use super::error::{ConstructionError, Result};
use crate::format::Document;
use crate::simulation::Limits;
use crate::{Options, Pattern, Point, Progress, Rect, Simulation};
use hashbrown::HashMap;

/// The search looks this many generations ahead for a meeting.
pub(crate) const HORIZON: u64 = 4096;
/// A part of the world stands for the whole if the watched cells agree at every multiple of this many generations.
const CHECK_INTERVAL: u64 = 31;
/// The parts that are tried reach this far beyond the watched area.
const MARGINS: [i64; 5] = [32, 64, 128, 256, 1024];
const MAX_CELLS: u32 = 30_000;
/// A bounded grid with more cells is never run as a whole for each placement.
const MAX_GRID_CELLS: u64 = 1 << 20;

/// For each position, the first generation in which the cell there is alive.
#[derive(Default)]
pub(super) struct Trail(pub HashMap<Offset, u64>);

impl Trail {
    /// Runs a pattern up to the horizon, and records the cells in a rectangle. It also returns those cells at each
    /// multiple of [`CHECK_INTERVAL`].
    pub(super) fn record(
        document: &Document,
        (watched, anchor): (&Rect, &Point),
        options: &Options,
        progress: &Progress,
    ) -> Result<(Self, Vec<Pattern>)> {
        let mut world = Simulation::new(document, options)?;
        let mut trail = Self::default();
        let mut samples = Vec::new();
        let mut visited = Pattern::default();
        let region = Pattern::solid(watched);
        for age in 0..=HORIZON {
            let cells = world.read(&region)?;
            if cells.population() > MAX_CELLS.into() {
                return Err(ConstructionError::NeighbourhoodTooLarge);
            }
            let new = cells.without(&visited);
            if !new.is_empty() {
                trail.0.extend(new.cells_from(anchor).into_iter().map(|(x, y, _)| ((x, y), age)));
                visited = visited.overlaid(&new);
            }
            if age.is_multiple_of(CHECK_INTERVAL) {
                samples.push(cells);
            }
            world.run(&1.into(), Limits::part_of(progress))?;
        }
        Ok((trail, samples))
    }

    /// Returns the first generation in which a live cell is within `distance` of each position.
    pub(super) fn widened(&self, distance: i64) -> Self {
        let mut wide = HashMap::new();
        for (&position, &age) in &self.0 {
            for near in around(position, distance) {
                wide.entry(near).and_modify(|first: &mut u64| *first = age.min(*first)).or_insert(age);
            }
        }
        Self(wide)
    }
}

pub(super) struct Neighbourhood {
    /// A part of the world in which the watched cells evolve as they do in the whole.
    pub document: Document,
    pub trail: Trail,
}

impl Neighbourhood {
    pub(super) fn of(
        world: &Document,
        (watched, anchor): (&Rect, &Point),
        options: &Options,
        progress: &Progress,
    ) -> Result<Self> {
        let (trail, samples) = Trail::record(world, (watched, anchor), options, progress)?;
        for margin in MARGINS {
            let Some(pattern) = cells_near(&world.pattern, watched, margin, anchor) else { break };
            let document = Document { pattern, rule: world.rule.without_edges(), ..world.clone() };
            if agrees(&document, watched, &samples, options, progress)? {
                return Ok(Self { document, trail });
            }
        }
        if world.pattern.population() > MAX_CELLS.into() || world.rule.topology().cell_count() > MAX_GRID_CELLS {
            return Err(ConstructionError::NeighbourhoodTooLarge);
        }
        Ok(Self { document: world.clone(), trail })
    }
}

/// Returns the clusters that come within `margin` of a rectangle, unless they have too many cells.
fn cells_near(pattern: &Pattern, rect: &Rect, margin: i64, anchor: &Point) -> Option<Pattern> {
    /// A cluster is followed for this many cells beyond the margin.
    const OVERHANG: i64 = 64;
    /// Cells that are this close are kept together, because they may be parts of one object.
    const GAP: i64 = 3;
    let area = rect.relative_to(anchor)?.grown(margin);
    let cells = pattern.cropped(&area.grown(OVERHANG).anchored(anchor)?);
    if cells.population() > MAX_CELLS.into() {
        return None;
    }
    let mut near = clusters(&cells.cells_from(anchor), GAP);
    near.retain(|cluster| cluster.iter().any(|&(x, y, _)| area.contains(x, y)));
    Some(pattern_at(&near.concat(), anchor))
}

fn agrees(
    part: &Document,
    watched: &Rect,
    samples: &[Pattern],
    options: &Options,
    progress: &Progress,
) -> Result<bool> {
    let mut world = Simulation::new(part, options)?;
    for sample in samples {
        if world.cells_in(watched)? != *sample {
            return Ok(false);
        }
        world.run(&CHECK_INTERVAL.into(), Limits::part_of(progress))?;
    }
    Ok(true)
}
