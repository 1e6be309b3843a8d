//! Counts the objects that a pattern holds now, and finds the one at a cell.

use super::cells::{SizeLimit, around, cell_map, clusters, pattern_at, take_cluster};
use super::cycle::LocalRule;
use super::error::Result;
use super::splitter::{Specimen, Splitter};
use crate::analysis::objects::{extent, near_the_origin};
use crate::analysis::{AnalysedPattern, Census, Tally};
use crate::format::Document;
use crate::pattern::Cell;
use crate::{Pattern, Point, Progress};
use std::collections::BTreeMap;

const COUNTED: SizeLimit = SizeLimit { what: "the pattern", max_cells: 4_000_000, max_side: SizeLimit::WIDEST };
/// [`object_at`] needs the cells up to this far from the cell that it is given.
pub(crate) const OBJECT_RADIUS: i64 = 512;

/// Counts the objects as they are, without running the pattern.
pub(crate) fn count_objects(document: &Document, progress: &Progress) -> Result<Census> {
    let subject = AnalysedPattern::of(document);
    let pattern = subject.document.pattern.without(&subject.walls);
    let anchor = COUNTED.anchor_of(&pattern)?;
    let mut splitter = Splitter::new(LocalRule::of(&subject.document, &anchor)?);
    let split = splitter.split(&pattern.cells_from(&anchor), 0, progress)?;
    let mut by_code = BTreeMap::new();
    for specimen in &split.objects {
        let species = &specimen.species;
        let tally = by_code.entry(&species.apgcode).or_insert_with(|| Tally {
            apgcode: species.apgcode.clone(),
            name: species.name,
            count: 0,
            example: near_the_origin(&specimen.cells(), &anchor, &document.rule),
            example_phase: document.rule.period().phase_of(&document.generation),
            places: Vec::new(),
        });
        tally.count += 1;
        if tally.places.len() < Tally::MAX_PLACES {
            tally.places.extend(extent(&specimen.cells()).anchored(&anchor));
        }
    }
    let mut objects: Vec<Tally> = by_code.into_values().collect();
    objects.sort_by_key(|tally| (std::cmp::Reverse(tally.count), tally.name.is_none(), tally.name));
    Ok(Census { lifespan: Some(0), age: 0, objects, unresolved: split.changing.len() as u64 })
}

/// Returns the cells of the object at or beside a cell. If the cells there would not repeat on their own, it returns
/// them together with the other changing cells nearby.
pub(crate) fn object_at(document: &Document, at: &Point, progress: &Progress) -> Result<Option<Pattern>> {
    /// The cell may be this far from the object, which allows for the hole in a pond.
    const TOLERANCE: i64 = 2;
    /// Cells that are further apart than this are never parts of one object.
    const GAP: i64 = 14;
    const GAP_IN_A_REACTION: i64 = 7;
    const MAX_CELLS: usize = 3000;
    let subject = AnalysedPattern::of(document);
    let rule = LocalRule::of(&subject.document, at)?;
    let reach = rule.rule.reach();
    let mut rest = cell_map(&subject.document.pattern.cells_from(at));
    let nearest = around((0, 0), TOLERANCE).filter(|cell| rest.contains_key(cell)).min_by_key(|(x, y)| x * x + y * y);
    let Some(nearest) = nearest else { return Ok(None) };
    let near = take_cluster(&mut rest, nearest, GAP * reach, MAX_CELLS);
    let split = Splitter::new(rule).split(&near, 0, progress)?;
    let reactions = clusters(&split.changing.concat(), GAP_IN_A_REACTION * reach);
    let mut pieces = split.objects.iter().map(Specimen::cells).chain(reactions);
    let piece = pieces.find(|cells: &Vec<Cell>| cells.iter().any(|&(x, y, _)| (x, y) == nearest));
    Ok(piece.map(|cells| pattern_at(&cells, at)))
}
