//! Tries a ghost in every position of an area, in every orientation and phase.

use super::cells::{CellMap, Offset, SizeLimit, around, cell_map, normalised};
use super::cycle::LocalRule;
use super::error::{ConstructionError, Result, check_cancelled};
use super::future::Future;
use super::gallery::{Gallery, Placement};
use super::neighbourhood::{HORIZON, Neighbourhood, Trail};
use super::orientation::orientations_kept_by;
use super::outcome::{Experiment, STRIDE};
use super::splitter::Splitter;
use crate::analysis::AnalysedPattern;
use crate::format::Document;
use crate::geometry::Area;
use crate::pattern::Cell;
use crate::runner::{self, CandidateQueue, Evaluator};
use crate::sync::lock;
use crate::topology::Topology;
use crate::{EngineKind, Options, Pattern, Point, Progress};
use hashbrown::HashSet;
use std::sync::Mutex;

const GHOST: SizeLimit = SizeLimit { what: "the ghost", max_cells: 2000, max_side: 500 };
const AREA: SizeLimit = SizeLimit { what: "the area", max_cells: u64::MAX, max_side: 2000 };
const MAX_PLACEMENTS: u64 = 2_000_000;
/// A ghost that moves or emits spaceships is followed for this many cells.
const TRAVEL: i64 = 256;
/// Once the ghost and the world have reached the last of the places that they share, the search waits this many
/// generations for them to meet.
const PATIENCE: u64 = 4 * STRIDE;
const BATCH_SIZE: u64 = 8;

pub(crate) struct PlacementSearch {
    pub world: Document,
    pub ghost: Pattern,
    /// The middle of the ghost is tried on each live cell of this pattern.
    pub area: Pattern,
}

/// The ghost in one orientation and phase, with its middle at the anchor.
struct Variant {
    cells: Vec<Cell>,
    /// The cells with any marks that the rule has, as they are pasted.
    marked: Pattern,
    future: Future,
    /// Where its cells go, each with a generation before which no cell is there.
    trail: Vec<(Offset, u64)>,
}

/// What all threads share.
struct Plan {
    anchor: Point,
    rule: LocalRule,
    grid: Topology,
    world: Future,
    present: CellMap,
    /// The first generation in which the world can affect a cell at each position.
    influence: Trail,
    variants: Vec<Variant>,
    /// The positions nearest to the anchor come first.
    positions: Vec<Offset>,
}

impl PlacementSearch {
    /// The generations for which the search waits for the ghost to meet something.
    pub(crate) const HORIZON: u64 = HORIZON;

    /// Adds the placements to the gallery as they are tried, and calls `tick` a few times a second. If it is
    /// cancelled, the gallery keeps what has been found.
    pub(crate) fn run(
        &self,
        gallery: &Mutex<Gallery>,
        options: &Options,
        progress: &Progress,
        mut tick: impl FnMut(),
    ) -> Result<()> {
        let plan = self.plan(options, progress)?;
        let total = (plan.variants.len() * plan.positions.len()) as u64;
        lock(gallery).total = total;
        let new_evaluator = |stop: &Progress| PlacementEvaluator {
            plan: &plan,
            splitter: Splitter::new(plan.rule.clone()),
            found: Gallery::default(),
            stop: stop.clone(),
        };
        let report = || {
            progress.report(lock(gallery).tried as f64 / total as f64);
            tick();
        };
        let candidates = CandidateQueue::new(std::iter::once(0..total).collect());
        runner::run(&candidates, new_evaluator, gallery, options, progress, report)
    }

    fn plan(&self, options: &Options, progress: &Progress) -> Result<Plan> {
        let too_many = ConstructionError::TooManyPlacements { max_count: MAX_PLACEMENTS };
        if self.area.population() > MAX_PLACEMENTS.into() {
            return Err(too_many);
        }
        AREA.anchor_of(&self.area)?;
        let bounds = self.area.bounds().ok_or(ConstructionError::NothingSought)?;
        let anchor = bounds.centre();
        let world = AnalysedPattern::of(&self.world).document;
        let rule = LocalRule::of(&world, &anchor)?;
        let one_thread = Options { threads: Some(1), ..options.with_engine(Some(EngineKind::Cpu)) };
        let variants = self.variants(&anchor, &one_thread, progress)?;
        let all_positions = self.area.cells_from(&anchor).into_iter().map(|(x, y, _)| (x, y));
        let mut positions: Vec<Offset> = all_positions.filter(|&by| rule.rule.period().allows_move(by)).collect();
        positions.sort_by_key(|(x, y)| x * x + y * y);
        if (variants.len() * positions.len()) as u64 > MAX_PLACEMENTS {
            return Err(too_many);
        }

        let reach = rule.rule.reach();
        let trails = variants.iter().flat_map(|variant| &variant.trail);
        let margin = trails.map(|((x, y), _)| x.abs().max(y.abs())).max().unwrap_or(0) + 2 * reach;
        let watched = crate::Rect { min: bounds.min.offset(-margin, -margin), end: bounds.end.offset(margin, margin) };
        let Neighbourhood { document, trail } = Neighbourhood::of(&world, (&watched, &anchor), options, progress)?;
        Ok(Plan {
            present: cell_map(&world.pattern.cropped(&watched).cells_from(&anchor)),
            influence: trail.widened(2 * reach),
            world: Future::new(document, &one_thread),
            grid: world.rule.topology(),
            anchor,
            rule,
            variants,
            positions,
        })
    }

    /// Returns the ghost in each orientation and phase that looks different.
    fn variants(&self, anchor: &Point, options: &Options, progress: &Progress) -> Result<Vec<Variant>> {
        GHOST.anchor_of(&self.ghost)?;
        let bounds = self.ghost.bounds().ok_or(ConstructionError::NothingSought)?;
        let on_the_plane = |pattern| Document { pattern, rule: self.world.rule.without_edges(), ..self.world.clone() };
        let analysed = |pattern| AnalysedPattern::of(&on_the_plane(pattern)).document;
        let period = self.world.rule.period();
        let marked = self.ghost.translated(&period.lengthened_move(&(anchor - &bounds.centre())));
        let ghost = analysed(marked.clone());
        if ghost.pattern.is_empty() {
            return Err(ConstructionError::NothingSought);
        }
        let rule = LocalRule::of(&ghost, anchor)?;
        let ages: Vec<u64> = rule.phases(&ghost.pattern.cells_from(anchor)).into_iter().map(|(age, _)| age).collect();
        let followed = Area::sized(0, 0, 1, 1).grown(TRAVEL).anchored(anchor).unwrap_or(bounds);
        let (trail, _) = Trail::record(&ghost, (&followed, anchor), options, progress)?;
        let future = Future::new(on_the_plane(marked), options);
        let to_origin = &Point::default() - anchor;
        let mut shapes = HashSet::new();
        let mut variants = Vec::new();
        for orientation in orientations_kept_by(&rule.rule) {
            for &age in &ages {
                let marked =
                    orientation.of_pattern(&future.at(age, progress)?.translated(&to_origin)).translated(anchor);
                let document = analysed(marked.clone());
                let cells = document.pattern.cells_from(anchor);
                if shapes.insert(normalised(&cells).0) {
                    let turned =
                        |(&position, first): (&Offset, &u64)| (orientation.of(position), first.saturating_sub(age));
                    let trail = trail.0.iter().map(turned).collect();
                    variants.push(Variant { cells, marked, future: Future::new(document, options), trail });
                }
            }
        }
        Ok(variants)
    }
}

struct PlacementEvaluator<'a> {
    plan: &'a Plan,
    splitter: Splitter,
    /// The results of the present batch.
    found: Gallery,
    stop: Progress,
}

impl Evaluator for PlacementEvaluator<'_> {
    type Total = Gallery;
    type Error = ConstructionError;

    fn evaluate_batch(&mut self, candidates: &CandidateQueue) -> Result<bool> {
        let Some(numbers) = candidates.take(BATCH_SIZE) else { return Ok(false) };
        for number in numbers {
            check_cancelled(&self.stop)?;
            self.try_placement(number)?;
            self.found.tried += 1;
        }
        Ok(true)
    }

    fn merge_into(&mut self, gallery: &mut Gallery) -> Result<()> {
        gallery.merge(std::mem::take(&mut self.found));
        Ok(())
    }
}

impl PlacementEvaluator<'_> {
    fn try_placement(&mut self, number: u64) -> Result<()> {
        let plan = self.plan;
        let variant = &plan.variants[number as usize % plan.variants.len()];
        let (dx, dy) = plan.positions[number as usize / plan.variants.len()];
        let by = Point::new(dx, dy);
        let touches = |&(x, y, _): &Cell| around((x + dx, y + dy), 1).any(|near| plan.present.contains_key(&near));
        let cells = variant.future.start().pattern.translated(&by);
        if variant.cells.iter().any(touches) || !plan.grid.is_plane() && cells.clipped(plan.grid) != cells {
            self.found.blocked += 1;
            return Ok(());
        }
        let shared_from = |&((x, y), first): &(Offset, u64)| Some(first.max(*plan.influence.0.get(&(x + dx, y + dy))?));
        let ages: Vec<u64> = variant.trail.iter().filter_map(shared_from).collect();
        let (Some(&earliest), Some(&latest)) = (ages.iter().min(), ages.iter().max()) else {
            self.found.untouched += 1;
            return Ok(());
        };
        // Near an edge the ghost's future depends on where it is.
        let on_the_grid =
            (!plan.world.start().rule.topology().is_plane()).then(|| plan.world.with_cells(cells.clone()));
        let experiment = Experiment {
            world: &plan.world,
            ghost: on_the_grid.as_ref().map_or((&variant.future, by.clone()), |future| (future, Point::default())),
            together: plan.world.with_cells(plan.world.start().pattern.overlaid(&cells)),
            anchor: &plan.anchor,
            progress: &self.stop,
        };
        let first_start = earliest.saturating_sub(1) / STRIDE * STRIDE;
        for start in (first_start..(latest + PATIENCE).min(HORIZON)).step_by(STRIDE as usize) {
            if experiment.have_met_by(start + STRIDE)? {
                let verdict = experiment.verdict(start, &mut self.splitter)?;
                let placement = Placement { number, cells: variant.marked.translated(&by), remains: verdict.remains };
                self.found.add(verdict.outcome, 1, vec![placement]);
                return Ok(());
            }
        }
        self.found.untouched += 1;
        Ok(())
    }
}
