//! Judges what becomes of a pattern, called the ghost, that is put into a world.
//!
//! An [`Experiment`] compares the run of both together with the run of each alone. Until those differ, the two have
//! not met. Afterwards, the clusters of cells that neither run alone accounts for are what the reaction has left.

use super::cells::{CellMap, around, cell_map, clusters, pattern_at};
use super::error::Result;
use super::future::Future;
use super::splitter::{Specimen, Splitter};
use crate::analysis::count_and_name;
use crate::analysis::objects::extent;
use crate::pattern::Cell;
use crate::{Pattern, Point, Progress, Rect};
use std::collections::BTreeMap;
use std::fmt;

/// The runs are compared at multiples of this many generations, so that experiments can share the world's future.
pub(super) const STRIDE: u64 = 128;
/// A reaction is judged at these ages, until two verdicts in a row agree.
const STAGES: [u64; 4] = [STRIDE, 2 * STRIDE, 4 * STRIDE, 8 * STRIDE];
/// An eater on a stream is damaged for a part of the time, so each stage takes the cleanest of these generations.
const DELAYS: [u64; 8] = [0, 8, 16, 24, 40, 56, 72, 88];
/// A reaction that leaves more cells is a mess, and its objects are not named.
const MAX_LEFTOVER_CELLS: usize = 150;
/// If the runs differ in more cells than this, the clusters are not even looked at.
const MAX_DIFFERENT_CELLS: u32 = 20_000;

/// The objects of one kind that a reaction leaves.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Product {
    /// The common name, or else the apgcode.
    name: String,
    moves: bool,
    /// It is `None` for spaceships that keep coming.
    count: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    /// The ghost is as it would have been alone, and the reaction has left these other objects.
    Survives(Vec<Product>),
    /// The ghost is gone, and has left these objects.
    Becomes(Vec<Product>),
    /// The reaction is large, or still going on.
    Mess,
}

impl Outcome {
    fn products_mut(&mut self) -> &mut [Product] {
        match self {
            Self::Survives(products) | Self::Becomes(products) => products,
            Self::Mess => &mut [],
        }
    }

    /// Returns the later of two verdicts, if it differs at most by further spaceships of the same kinds.
    fn confirmed_by(mut self, mut later: Self) -> Option<Self> {
        for (before, after) in self.products_mut().iter_mut().zip(later.products_mut()) {
            if before.moves && before.count < after.count {
                before.count = None;
                after.count = None;
            }
        }
        (self == later && later != Self::Mess).then_some(later)
    }

    /// Returns a key that puts the cleanest outcomes first.
    pub(super) fn rank(&self) -> (u8, u64) {
        let count = |products: &[Product]| products.iter().map(|product| product.count.unwrap_or(1)).sum();
        match self {
            Self::Survives(products) => (0, count(products)),
            Self::Becomes(products) => (1, count(products)),
            Self::Mess => (2, 0),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |products: &[Product]| {
            let words = |Product { name, count, .. }: &Product| match count {
                Some(count) => count_and_name(*count, name),
                None => format!("a {name} stream"),
            };
            products.iter().map(words).collect::<Vec<_>>().join(", ")
        };
        match self {
            Self::Survives(products) if products.is_empty() => write!(f, "survives unchanged"),
            Self::Survives(products) => write!(f, "survives, and leaves {}", list(products)),
            Self::Becomes(products) if products.is_empty() => write!(f, "vanishes cleanly"),
            Self::Becomes(products) => write!(f, "leaves {}", list(products)),
            Self::Mess => write!(f, "makes a mess"),
        }
    }
}

/// An outcome, and the generation in which it was seen.
pub(super) struct Verdict {
    pub outcome: Outcome,
    pub age: u64,
    /// What is left of the ghost and the reaction, without the spaceships if there is anything else.
    pub remains: Pattern,
}

/// The state of a reaction in one generation.
struct Look {
    age: u64,
    /// The ghost's own cells, if they are intact.
    survivor: Option<Pattern>,
    /// The cells that neither run alone accounts for. It is `None` if they are too many.
    leftovers: Option<Vec<Cell>>,
}

pub(super) struct Experiment<'a> {
    pub world: &'a Future,
    /// The ghost alone, and how far it must be moved to lie where it is tried.
    pub ghost: (&'a Future, Point),
    pub together: Future,
    /// The splitter's anchor.
    pub anchor: &'a Point,
    pub progress: &'a Progress,
}

/// Returns whether a run has exactly this cluster: the same cells, and no other cell that touches them.
fn has_cluster(run: &CellMap, cluster: &[Cell]) -> bool {
    let own = cell_map(cluster);
    cluster.iter().flat_map(|&(x, y, _)| around((x, y), 1)).all(|position| run.get(&position) == own.get(&position))
}

fn grown(rect: &Rect, by: i64) -> Rect {
    Rect { min: rect.min.offset(-by, -by), end: rect.end.offset(by, by) }
}

impl Experiment<'_> {
    /// Returns the world alone, the ghost alone, and both together.
    fn runs_at(&self, age: u64) -> Result<[Pattern; 3]> {
        let ghost = self.ghost.0.at(age, self.progress)?.translated(&self.ghost.1);
        Ok([self.world.at(age, self.progress)?, ghost, self.together.at(age, self.progress)?])
    }

    pub(super) fn have_met_by(&self, age: u64) -> Result<bool> {
        let [world, ghost, together] = self.runs_at(age)?;
        Ok(together != world.overlaid(&ghost))
    }

    /// Returns the ghost's cells that must be intact for it to survive. A gun, for example, survives the loss of its
    /// gliders. So these are the clusters within the ghost's first bounding box, unless all have left it.
    fn core_of(&self, ghost: &Pattern) -> Vec<Cell> {
        /// A cluster that lies partly in the box is expected to end within this many cells of it.
        const MARGIN: i64 = 32;
        let Some(frame) = self.ghost.0.start().pattern.bounds().map(|bounds| bounds.translated(&self.ghost.1)) else {
            return Vec::new();
        };
        let area = frame.relative_to(self.anchor);
        let is_in_frame = |&(x, y, _): &Cell| area.is_some_and(|area| area.contains(x, y));
        let near = clusters(&ghost.cropped(&grown(&frame, MARGIN)).cells_from(self.anchor), 2);
        let core: Vec<Cell> = near.into_iter().filter(|cluster| cluster.iter().any(is_in_frame)).flatten().collect();
        if core.is_empty() { ghost.cells_from(self.anchor) } else { core }
    }

    fn look(&self, age: u64) -> Result<Look> {
        /// The clusters that a difference belongs to are followed for this many cells.
        const MARGIN: i64 = 16;
        let [world, ghost, together] = self.runs_at(age)?;
        let difference = together.toggled(&world.overlaid(&ghost));
        if difference.population() > MAX_DIFFERENT_CELLS.into() {
            return Ok(Look { age, survivor: None, leftovers: None });
        }
        let core = self.core_of(&ghost);
        let is_intact = !core.is_empty()
            && extent(&core)
                .grown(1)
                .anchored(self.anchor)
                .is_some_and(|rect| has_cluster(&cell_map(&together.cropped(&rect).cells_from(self.anchor)), &core));
        let survivor = is_intact.then(|| pattern_at(&core, self.anchor));
        let Some(region) = difference.bounds().map(|bounds| grown(&bounds, MARGIN)) else {
            return Ok(Look { age, survivor, leftovers: Some(Vec::new()) });
        };
        let rest = together.without(&survivor.clone().unwrap_or_default());
        let [world, ghost, rest] = [world, ghost, rest].map(|cells| cells.cropped(&region).cells_from(self.anchor));
        let alone = [cell_map(&world), cell_map(&ghost)];
        let is_new = |cluster: &Vec<Cell>| !alone.iter().any(|run| has_cluster(run, cluster));
        let leftovers: Vec<Cell> = clusters(&rest, 1).into_iter().filter(is_new).flatten().collect();
        Ok(Look { age, survivor, leftovers: Some(leftovers).filter(|cells| cells.len() <= MAX_LEFTOVER_CELLS) })
    }

    fn verdict_at(&self, age: u64, splitter: &mut Splitter) -> Result<Verdict> {
        let mut looks = Vec::new();
        for delay in DELAYS {
            let look = self.look(age + delay)?;
            let is_final = look.leftovers.as_ref().is_none_or(Vec::is_empty);
            looks.push(look);
            if is_final {
                break;
            }
        }
        looks.sort_by_key(|look| (look.survivor.is_none(), look.leftovers.as_ref().map_or(usize::MAX, Vec::len)));
        let Look { age, survivor, leftovers } = looks.swap_remove(0);
        let mess = |cells: &[Cell]| Verdict { outcome: Outcome::Mess, age, remains: pattern_at(cells, self.anchor) };
        let Some(leftovers) = leftovers else { return Ok(mess(&[])) };
        let split = splitter.split(&leftovers, age, self.progress)?;
        if !split.changing.is_empty() {
            return Ok(mess(&leftovers));
        }
        let products = products_of(&split.objects);
        let outcome = if survivor.is_some() { Outcome::Survives(products) } else { Outcome::Becomes(products) };
        let (ships, others): (Vec<_>, Vec<_>) = split.objects.iter().partition(|object| object.species.moves());
        let mut shown: Vec<Cell> = others.into_iter().flat_map(Specimen::cells).collect();
        if shown.is_empty() && survivor.is_none() {
            shown.extend(ships.into_iter().take(1).flat_map(Specimen::cells));
        }
        Ok(Verdict { outcome, age, remains: pattern_at(&shown, self.anchor).overlaid(&survivor.unwrap_or_default()) })
    }

    /// Judges the reaction, which has begun within the [`STRIDE`] generations after `start`.
    pub(super) fn verdict(&self, start: u64, splitter: &mut Splitter) -> Result<Verdict> {
        let mut last = self.verdict_at(start + STAGES[0], splitter)?;
        for stage in &STAGES[1..] {
            let next = self.verdict_at(start + stage, splitter)?;
            if let Some(outcome) = last.outcome.clone().confirmed_by(next.outcome.clone()) {
                return Ok(Verdict { outcome, ..next });
            }
            let is_too_large = next.outcome == Outcome::Mess && next.remains.is_empty();
            last = next;
            if is_too_large {
                break;
            }
        }
        Ok(Verdict { outcome: Outcome::Mess, ..last })
    }
}

fn products_of(objects: &[Specimen]) -> Vec<Product> {
    let mut counts = BTreeMap::new();
    for Specimen { species, .. } in objects {
        *counts.entry((species.name.unwrap_or(&species.apgcode), species.moves())).or_insert(0) += 1;
    }
    counts.into_iter().map(|((name, moves), count)| Product { name: name.into(), moves, count: Some(count) }).collect()
}
