//! Runs solutions on the reference engine, which shares no code with the searches.

use crate::engine::Result;
use crate::format::Document;
use crate::topology::Topology;
use crate::{BigInt, EngineKind, Options, Point, Simulation};

/// Returns the document as it is some generations later.
pub(super) fn advance(document: &Document, generations: u64) -> Result<Document> {
    let mut later = Document { generation: &document.generation + generations, ..document.clone() };
    let Some(bounds) = document.pattern.bounds() else { return Ok(later) };
    // The engine needs a bounded grid. This one is so large that no cell can reach its edge.
    let side = |length: BigInt| u32::try_from(length + 2 * generations + 4_u8).unwrap_or(u32::MAX);
    let grid = Topology::torus(side(bounds.width()), side(bounds.height()));
    let centre = bounds.centre();
    let on_grid = Document {
        pattern: document.pattern.translated(&(&Point::default() - &centre)),
        rule: document.rule.on_unchecked(grid),
        ..document.clone()
    };
    let options = Options { engine: Some(EngineKind::Reference), threads: Some(1), ..Options::default() };
    let mut world = Simulation::new(&on_grid, &options)?;
    world.advance(generations)?;
    later.pattern = world.into_pattern()?.translated(&centre);
    Ok(later)
}
