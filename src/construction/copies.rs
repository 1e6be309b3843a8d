//! Finds every copy of some cells in a pattern, in any orientation and phase.
//!
//! A copy has the same live cells, and no other live cell touches it. The search visits each live cell of the pattern
//! once, and looks its 3x3 neighbourhood up in a table of the neighbourhoods with which a copy can begin.

use super::cells::{Offset, SizeLimit, around, cell_map, normalised, shifted};
use super::cycle::LocalRule;
use super::error::{ConstructionError, Result, check_cancelled};
use super::future::Future;
use super::orientation::orientations_kept_by;
use crate::analysis::AnalysedPattern;
use crate::analysis::objects::extent;
use crate::format::Document;
use crate::geometry::Area;
use crate::pattern::Orientation;
use crate::pattern::{Cell, PatternBuilder, Tile};
use crate::simulation::Edit;
use crate::{Options, Pattern, Point, Progress, Rect};
use hashbrown::{HashMap, HashSet};

const SEARCHED: SizeLimit = SizeLimit { what: "the pattern", max_cells: 50_000_000, max_side: SizeLimit::WIDEST };
const SOUGHT: SizeLimit = SizeLimit { what: "the selection", max_cells: 5000, max_side: 1000 };
const REPLACEMENT: SizeLimit = SizeLimit { what: "the replacement", max_cells: 100_000, max_side: 100_000 };

/// The sought cells in one orientation and phase, relative to their first cell in reading order.
struct Variant {
    orientation: Orientation,
    age: u64,
    cells: Vec<Cell>,
    /// The dead cells that touch the live ones.
    border: Vec<Offset>,
    area: Area,
    /// Where the corner of the sought cells' bounding box lies in this variant.
    origin: Offset,
}

impl Variant {
    fn new(orientation: Orientation, age: u64, phase: &[Cell]) -> Self {
        let (shape, (left, top)) = normalised(&orientation.of_cells(phase));
        let first_column = shape[0].0;
        let cells = shifted(&shape, (-first_column, 0));
        let live = cell_map(&cells);
        let touching = cells.iter().flat_map(|&(x, y, _)| around((x, y), 1));
        let mut border: Vec<Offset> = touching.filter(|position| !live.contains_key(position)).collect();
        border.sort_unstable();
        border.dedup();
        Self { orientation, age, area: extent(&cells), cells, border, origin: (-left - first_column, -top) }
    }

    fn is_at(&self, (x, y): Offset, tiles: &mut TileReader) -> bool {
        self.cells.iter().all(|&(dx, dy, state)| tiles.state((x + dx, y + dy)) == state)
            && self.border.iter().all(|&(dx, dy)| tiles.state((x + dx, y + dy)) == 0)
    }
}

/// Returns the states of the 3x3 cells around a position.
fn neighbourhood((x, y): Offset, mut state_at: impl FnMut(Offset) -> u8) -> [u8; 9] {
    std::array::from_fn(|index| state_at((x + index as i64 % 3 - 1, y + index as i64 / 3 - 1)))
}

/// Reads single cells from a pattern's tiles.
struct TileReader<'a> {
    tiles: HashMap<Offset, &'a Tile>,
    /// Consecutive reads are nearly always in the same tile.
    last: (Offset, Option<&'a Tile>),
}

impl TileReader<'_> {
    fn state(&mut self, (x, y): Offset) -> u8 {
        let position = (x >> 6, y >> 6);
        if self.last.0 != position {
            self.last = (position, self.tiles.get(&position).copied());
        }
        self.last.1.map_or(0, |tile| tile.state((x & 63) as usize, (y & 63) as usize))
    }
}

/// The copies that were found.
pub(crate) struct Copies {
    anchor: Point,
    /// The corner of the sought cells' bounding box.
    sought_corner: Point,
    variants: Vec<Variant>,
    /// The position of each copy's first cell and the index of its variant, row by row.
    places: Vec<(Offset, usize)>,
}

impl Copies {
    /// Finds the copies of `sought` among the cells of a document.
    pub(crate) fn find(document: &Document, sought: &Pattern, progress: &Progress) -> Result<Self> {
        let analysed = AnalysedPattern::of(document).document;
        // The sought cells are taken from the analysed ones, in which History's trails and marks are gone.
        let sought = analysed.pattern.within(sought);
        if sought.is_empty() {
            return Err(ConstructionError::NothingSought);
        }
        let sought_corner = SOUGHT.anchor_of(&sought)?;
        let rule = LocalRule::of(&analysed, &sought_corner)?;
        let phases = rule.phases(&sought.cells_from(&sought_corner));
        let mut variants = Vec::new();
        let mut shapes = HashSet::new();
        for orientation in orientations_kept_by(&rule.rule) {
            let all = phases.iter().map(|(age, cells)| Variant::new(orientation, *age, cells));
            variants.extend(all.filter(|variant| shapes.insert(variant.cells.clone())));
        }
        let anchor = SEARCHED.anchor_of(&analysed.pattern)?;
        let mut copies = Self { anchor, sought_corner, variants, places: Vec::new() };
        copies.search(&analysed.pattern, progress)?;
        let period = rule.rule.period();
        if period.varies_in_space() {
            let mut places = std::mem::take(&mut copies.places);
            places.retain(|place| period.cell_phase(&copies.origin_of(place)) == rule.phase.cell);
            copies.places = places;
        }
        Ok(copies)
    }

    fn search(&mut self, pattern: &Pattern, progress: &Progress) -> Result<()> {
        let mut by_beginning: HashMap<[u8; 9], Vec<usize>> = HashMap::new();
        for (index, variant) in self.variants.iter().enumerate() {
            let live = cell_map(&variant.cells);
            let beginning = neighbourhood((0, 0), |position| live.get(&position).copied().unwrap_or(0));
            by_beginning.entry(beginning).or_default().push(index);
        }
        let (tiles, (left, top)) = pattern.tiles_by_row(&self.anchor);
        let by_position = tiles.iter().map(|&(column, row, tile)| ((column, row), tile)).collect();
        let mut reader = TileReader { tiles: by_position, last: ((i64::MAX, 0), None) };
        for (done, &(column, row, tile)) in tiles.iter().enumerate() {
            check_cancelled(progress)?;
            progress.report(done as f64 / tiles.len() as f64);
            for (x, y, _) in tile.cells() {
                let position = (64 * column + x as i64, 64 * row + y as i64);
                let beginning = neighbourhood(position, |position| reader.state(position));
                let mut candidates = by_beginning.get(&beginning).into_iter().flatten();
                if let Some(&index) = candidates.find(|&&index| self.variants[index].is_at(position, &mut reader)) {
                    self.places.push(((position.0 + left, position.1 + top), index));
                }
            }
        }
        self.places.sort_unstable_by_key(|&((x, y), _)| (y, x));
        Ok(())
    }

    fn origin_of(&self, &((x, y), index): &(Offset, usize)) -> Point {
        let (dx, dy) = self.variants[index].origin;
        self.anchor.offset(x + dx, y + dy)
    }

    fn area_of(&self, &((x, y), index): &(Offset, usize)) -> Area {
        self.variants[index].area.shifted(x, y)
    }

    fn places_in(&self, rect: &Rect) -> impl Iterator<Item = &(Offset, usize)> {
        let everywhere = Area::sized(0, 0, SizeLimit::WIDEST, SizeLimit::WIDEST);
        let shared = everywhere.anchored(&self.anchor).and_then(|all| all.intersection(rect));
        let area = shared.and_then(|shared| shared.relative_to(&self.anchor)).unwrap_or(Area::NOTHING);
        self.places.iter().filter(move |place| !self.area_of(place).intersection(area).is_empty())
    }

    pub(crate) fn count(&self) -> usize {
        self.places.len()
    }

    /// Returns the bounding box of a copy. They are numbered row by row.
    pub(crate) fn bounds_of(&self, number: usize) -> Option<Rect> {
        self.area_of(self.places.get(number)?).anchored(&self.anchor)
    }

    /// Returns the bounding boxes of the copies that reach into a rectangle.
    pub(crate) fn bounds_in(&self, rect: &Rect) -> impl Iterator<Item = Rect> {
        self.places_in(rect).filter_map(|place| self.area_of(place).anchored(&self.anchor))
    }

    /// Returns the edit that removes the copies, and puts the cells of `replacement` in their places. Those lie
    /// relative to each copy as they lie to the sought cells, and are turned and advanced as that copy is. With
    /// `within`, the edit covers only the copies in that rectangle.
    pub(crate) fn replaced_by(
        &self,
        replacement: Document,
        within: Option<&Rect>,
        options: &Options,
        progress: &Progress,
    ) -> Result<Edit> {
        let corner = REPLACEMENT.anchor_of(&replacement.pattern)?;
        if corner.relative_to(&self.sought_corner).is_none_or(|(x, y)| x.abs().max(y.abs()) > SizeLimit::WIDEST) {
            return Err(ConstructionError::TooWide { what: "the replacement", max_side: SizeLimit::WIDEST });
        }
        let planes = replacement.rule.planes();
        let future = Future::new(Document { rule: replacement.rule.without_edges(), ..replacement }, options);
        let places: Vec<_> = within.map_or(self.places.iter().collect(), |rect| self.places_in(rect).collect());
        let mut turned: HashMap<usize, Vec<Cell>> = HashMap::new();
        let mut cleared = PatternBuilder::default();
        let mut added = PatternBuilder::default();
        for &((x, y), index) in places {
            check_cancelled(progress)?;
            let variant = &self.variants[index];
            if !turned.contains_key(&index) {
                let cells = future.at(variant.age, progress)?.cells_from(&self.sought_corner);
                turned.insert(index, shifted(&variant.orientation.of_cells(&cells), variant.origin));
            }
            options.reserve("the replacements", added.tile_count() * Tile::bytes(planes))?;
            for &(dx, dy, _) in &variant.cells {
                cleared.set(x + dx, y + dy, 1);
            }
            for &(dx, dy, state) in &turned[&index] {
                added.set(x + dx, y + dy, state);
            }
        }
        Ok(Edit { cleared: cleared.finish(&self.anchor), cells: added.finish(&self.anchor), cancels: false })
    }
}
