//! Splits a settled pattern into objects.
//!
//! Each group of touching cells starts as a separate object. The pattern is then run, and objects are merged wherever
//! they touch, or wherever a cell's next state differs from the one that they would give it on their own.

use super::collisions::{self, ObjectPath, Velocity};
use crate::engine::{Result, SimulationError};
use crate::format::{Document, apgcode};
use crate::geometry::Area;
use crate::pattern::Cell;
use crate::rule::{Period, Phase};
use crate::topology::{Edges, Topology};
use crate::{Pattern, Point, Progress, Rect, Rule};
use hashbrown::{HashMap, HashSet};

/// Coordinates across a wider pattern would not fit in machine integers.
pub(super) const MAX_SIDE_BITS: u64 = 60;

/// A still life, oscillator or spaceship.
#[derive(Clone)]
pub(crate) struct Object {
    pub phases: Vec<Vec<Cell>>,
    pub displacement: (i64, i64),
}

/// The bounding box of some cells.
pub(crate) fn extent(cells: &[Cell]) -> Area {
    cells.iter().fold(Area::NOTHING, |area, &(x, y, _)| area.union(Area::sized(x, y, 1, 1)))
}

/// Moves cells that are relative to `anchor` as near to the origin as they can go and still evolve in the same way, under
/// their rule on the infinite plane.
pub(crate) fn near_the_origin(cells: &[Cell], anchor: &Point, rule: &Rule) -> Pattern {
    let area = extent(cells);
    let corner = &anchor.offset(area.left, area.top) + &rule.move_to_blocks_of(&rule.on_the_plane());
    let place = &corner + &rule.period().lengthened_move(&(&Point::default() - &corner));
    Pattern::from_cells(shifted(cells, -area.left, -area.top)).translated(&place)
}

fn shifted(cells: &[Cell], dx: i64, dy: i64) -> impl Iterator<Item = Cell> {
    cells.iter().map(move |&(x, y, state)| (x + dx, y + dy, state))
}

impl Object {
    /// The first phase, moved to the origin.
    pub(crate) fn shape(&self) -> Vec<Cell> {
        let area = extent(&self.phases[0]);
        shifted(&self.phases[0], -area.left, -area.top).collect()
    }

    /// The number of phases, or 1 if the cells never change. An object has a phase for each phase of its rule.
    pub(super) fn period(&self, rule: &Rule) -> usize {
        let is_still = self.displacement == (0, 0) && self.phases.iter().all(|cells| *cells == self.phases[0]);
        if is_still && !rule.has_blinking_background() { 1 } else { self.phases.len() }
    }

    /// The object's apgcode.
    pub(crate) fn code(&self, rule: &Rule) -> String {
        let prefix = match (self.displacement, self.period(rule)) {
            ((0, 0), 1) => format!("xs{}", self.phases[0].len()),
            ((0, 0), period) => format!("xp{period}"),
            (_, period) => format!("xq{period}"),
        };
        format!("{prefix}_{}", apgcode::canonical_under(rule, &self.phases))
    }

    /// Removes the cells in one state. Returns `None` if no cells remain.
    pub(super) fn without_state(mut self, unwanted: u8) -> Option<Self> {
        for cells in &mut self.phases {
            cells.retain(|&(_, _, state)| state != unwanted);
        }
        (!self.phases[0].is_empty()).then_some(self)
    }

    fn velocity(&self) -> Velocity {
        Velocity::new(self.displacement, self.phases.len() as i64)
    }

    pub(super) fn trajectory(&self) -> ObjectPath {
        ObjectPath { envelope: self.envelope(), displacement: self.displacement, period: self.phases.len() as i64 }
    }

    /// The bounding box of all its phases.
    pub(crate) fn envelope(&self) -> Area {
        self.phases.iter().map(|cells| extent(cells)).fold(Area::NOTHING, Area::union)
    }
}

/// The objects that a pattern was split into.
#[derive(Default)]
pub(crate) struct Separation {
    /// The cells of these objects are relative to `anchor`.
    pub objects: Vec<Object>,
    /// The number of clusters that did not turn out to be periodic.
    pub unresolved: u64,
    pub anchor: Point,
    /// The number of generations for which the objects were seen not to interact.
    pub window: u64,
    /// The number of generations from the document to the first phase of each object.
    pub delay: u64,
}

impl Separation {
    /// The common period, if the objects will never disturb each other.
    pub(crate) fn lasting_period(&self, reach: i64) -> Option<u64> {
        let period = self.objects.iter().try_fold(1, |period, object| {
            Some(num_integer::lcm(period, object.phases.len() as u64)).filter(|&period| period <= self.window)
        })?;
        (self.unresolved == 0 && !collisions::any_meet(self.objects.iter().map(Object::trajectory), reach))
            .then_some(period)
    }

    /// Returns the period and displacement of the whole pattern, if all objects have the same velocity. That period
    /// divides `common_period`.
    pub(super) fn period_as_one_object(&self, common_period: u64, rule: &Rule) -> Option<(u64, (i64, i64))> {
        let first = self.objects.first()?;
        if self.objects.iter().any(|object| object.velocity() != first.velocity()) {
            return None;
        }
        let start = self.at(0);
        let own_period = first.phases.len() as i64;
        (1..=common_period).filter(|&period| common_period.is_multiple_of(period)).find_map(|period| {
            let [dx, dy] = [first.displacement.0, first.displacement.1].map(|cells| cells * period as i64 / own_period);
            let is_in_phase = rule.period().repeats_after(period) && rule.period().allows_move((dx, dy));
            (is_in_phase && self.at(period as i64) == start.translated(&Point::new(dx, dy)))
                .then_some((period, (dx, dy)))
        })
    }

    /// An object's cells, `generations` after the document. A negative number goes back in time.
    pub(crate) fn cells_of(&self, object: &Object, generations: i64) -> impl Iterator<Item = Cell> {
        let time = generations - self.delay as i64;
        let period = object.phases.len() as i64;
        let periods = time.div_euclid(period);
        let (dx, dy) = object.displacement;
        shifted(&object.phases[time.rem_euclid(period) as usize], periods * dx, periods * dy)
    }

    /// The cells of all objects, `generations` after the document.
    pub(crate) fn at(&self, generations: i64) -> Pattern {
        let cells = self.objects.iter().flat_map(|object| self.cells_of(object, generations));
        Pattern::from_cells(cells).translated(&self.anchor)
    }

    /// An object's bounding box at the document's generation.
    pub(super) fn bounds_of(&self, object: &Object) -> Option<Rect> {
        extent(&self.cells_of(object, 0).collect::<Vec<_>>()).anchored(&self.anchor)
    }
}

/// A slow simulation that tracks which object owns each live cell.
struct OwnedCells<'a> {
    rule: &'a Rule,
    period: Period,
    /// The phase of the anchor cell in the current generation.
    phase: Phase,
    /// The state and the owner's id for each position.
    cells: HashMap<(i64, i64), (u8, usize)>,
    /// A union-find forest: the parent of each owner's id.
    parents: Vec<usize>,
}

impl OwnedCells<'_> {
    fn owner(&mut self, mut id: usize) -> usize {
        while self.parents[id] != id {
            self.parents[id] = self.parents[self.parents[id]];
            id = self.parents[id];
        }
        id
    }

    /// Merges two objects under the lower of their ids, so that the order of merges does not matter.
    fn merge(&mut self, first: usize, second: usize) {
        let [first, second] = [first, second].map(|id| self.owner(id));
        self.parents[first.max(second)] = first.min(second);
    }

    fn merge_touching_cells(&mut self) {
        let grid = self.rule.topology();
        for ((x, y), (_, id)) in self.cells.clone() {
            for position in Area::sized(x, y, 1, 1).grown(1).points().filter_map(|(x, y)| grid.source(x, y)) {
                if let Some(&(_, other)) = self.cells.get(&position) {
                    self.merge(id, other);
                }
            }
        }
    }

    /// Advances one generation, and returns whether any objects were merged.
    fn step(&mut self, progress: &Progress) -> Result<bool> {
        let grid = self.rule.topology();
        let reach = self.rule.reach();
        let around = |(x, y)| Area::sized(x, y, 1, 1).grown(reach).points().map(move |(x, y)| grid.source(x, y));
        let positions: HashSet<(i64, i64)> = self
            .cells
            .keys()
            .take_while(|_| !progress.is_cancelled())
            .flat_map(|&position| around(position))
            .flatten()
            .collect();
        let mut next = HashMap::with_capacity(self.cells.len());
        // A merge changes what the cells near it find, and the positions come in no fixed order. So merges wait until
        // every position has been examined.
        let mut merges = Vec::new();
        let mut seen = Vec::new();
        let mut owners = Vec::new();
        for position in positions {
            if progress.is_cancelled() {
                return Err(SimulationError::Cancelled);
            }
            seen.clear();
            for source in around(position) {
                let cell = source.map(|source| self.cells.get(&source).copied());
                seen.push(match cell {
                    Some(Some((state, id))) => (state, Some(self.owner(id))),
                    Some(None) => (0, None),
                    None => (grid.wall().unwrap_or(0), None),
                });
            }
            owners.clear();
            owners.extend(seen.iter().filter_map(|(_, owner)| *owner));
            owners.sort_unstable();
            owners.dedup();
            let phase = Phase { cell: self.period.cell_phase_beside(self.phase.cell, position), ..self.phase };
            // The next state as if only one owner's cells existed, or with all cells for `None`.
            let next_state_among = |only: Option<usize>| {
                self.rule.next_state(phase, |dx, dy| {
                    match seen[((dy + reach) * (2 * reach + 1) + dx + reach) as usize] {
                        (_, owner @ Some(_)) if only.is_some() && owner != only => 0,
                        (state, _) => state,
                    }
                })
            };
            let Some(&first) = owners.first() else { continue };
            let state = next_state_among(None);
            let mut owner = first;
            if owners.len() > 1 {
                let mut outcomes_alone =
                    owners.iter().map(|&owner| (owner, next_state_among(Some(owner)))).filter(|(_, state)| *state != 0);
                let touches = reach == 1 && seen[seen.len() / 2].0 != 0;
                match (outcomes_alone.next(), outcomes_alone.next()) {
                    (None, _) if state == 0 && !touches => {}
                    (Some((only, state_alone)), None) if state_alone == state && !touches => owner = only,
                    _ => merges.extend(owners[1..].iter().map(|&other| (first, other))),
                }
            }
            if state != 0 {
                next.insert(position, (state, owner));
            }
        }
        for &(first, second) in &merges {
            self.merge(first, second);
        }
        self.cells = next;
        self.phase.time = self.period.phase_after(self.phase.time, 1);
        if progress.is_cancelled() { Err(SimulationError::Cancelled) } else { Ok(!merges.is_empty()) }
    }

    fn by_owner(&mut self) -> HashMap<usize, Vec<Cell>> {
        let mut groups: HashMap<usize, Vec<Cell>> = HashMap::new();
        for ((x, y), (state, id)) in self.cells.clone() {
            groups.entry(self.owner(id)).or_default().push((x, y, state));
        }
        for cells in groups.values_mut() {
            cells.sort_unstable();
            make_contiguous(cells, self.rule.topology(), self.rule.reach());
        }
        groups
    }
}

/// Makes the coordinates of an object contiguous, if it lies across joined edges of the grid.
fn make_contiguous(cells: &mut Vec<Cell>, grid: Topology, reach: i64) {
    let area = extent(cells);
    let spans = |length: i64, side: u32| side != 0 && 2 * length > side.into();
    if grid.wall().is_some() || !(spans(area.width(), grid.width) || spans(area.height(), grid.height)) {
        return;
    }
    let mut rest: HashMap<(i64, i64), u8> = cells[1..].iter().map(|&(x, y, state)| ((x, y), state)).collect();
    cells.truncate(1);
    let mut visited = 0;
    while let Some(&(x, y, _)) = cells.get(visited) {
        let near = Area::sized(x, y, 1, 1).grown(5 * reach).points();
        cells.extend(near.filter_map(|(x, y)| Some((x, y, rest.remove(&grid.source(x, y)?)?))));
        visited += 1;
    }
    cells.extend(rest.into_iter().map(|((x, y), state)| (x, y, state)));
    cells.sort_unstable();
}

/// On a torus, moves each cell by whole grid sizes to where it is nearest to an earlier phase. An axis is left alone if
/// the earlier phase nearly fills it.
pub(super) fn unwrap_near(cells: &mut [Cell], earlier: &[Cell], grid: Topology) {
    let area = extent(earlier);
    if earlier.is_empty() || grid.edges != (Edges::Torus { shift_x: 0, shift_y: 0 }) {
        return;
    }
    let nearest = |at: i64, first: i64, length: i64, side: u32| match i64::from(side) {
        side if length + 2 < side => {
            let start = first - (side - length) / 2;
            start + (at - start).rem_euclid(side)
        }
        _ => at,
    };
    for (x, y, _) in cells {
        *x = nearest(*x, area.left, area.width(), grid.width);
        *y = nearest(*y, area.top, area.height(), grid.height);
    }
}

/// Finds the objects whose period is at most `window`, which is even.
pub(crate) fn separate(document: &Document, window: u64, progress: &Progress) -> Result<Separation> {
    let grid = document.rule.topology();
    let anchor = match document.pattern.bounds() {
        Some(bounds) if grid.is_plane() => bounds.min,
        _ => grid.corner(),
    };
    let cells: HashMap<_, _> = document
        .pattern
        .cells_from(&anchor)
        .into_iter()
        .enumerate()
        .map(|(id, (x, y, state))| ((x, y), (state, id)))
        .collect();
    let max_cells = 4 * cells.len() + 1000;
    let period = document.rule.period();
    let first_phase = Phase { time: period.phase_of(&document.generation), cell: period.cell_phase(&anchor) };
    let mut world =
        OwnedCells { rule: &document.rule, period, phase: first_phase, parents: (0..cells.len()).collect(), cells };
    world.merge_touching_cells();
    let mut separation = Separation { anchor, window, ..Separation::default() };
    // If objects are still merging after this many windows, the pattern has not settled. A glider on its way to an
    // eater merges late, so a small pattern gets more windows.
    let max_windows = (1_000_000 / (max_cells as u64 * window)).clamp(3, 40);
    for round in 0..max_windows {
        let mut unfinished: HashMap<usize, Vec<Vec<Cell>>> =
            world.by_owner().into_iter().map(|(id, cells)| (id, vec![cells])).collect();
        let mut periodic = Vec::new();
        let mut has_merged = false;
        for _ in 0..window {
            if world.cells.len() > max_cells {
                return Ok(Separation { unresolved: 1, objects: Vec::new(), ..separation });
            }
            has_merged |= world.step(progress)?;
            if round > 0 && !unfinished.is_empty() {
                let mut groups = world.by_owner();
                let is_in_phase = world.phase == first_phase;
                unfinished.retain(|&id, phases| {
                    let cells = groups.remove(&id).unwrap_or_default();
                    let displacement = displacement(&phases[0], &cells)
                        .filter(|&displacement| is_in_phase && period.allows_move(displacement));
                    match displacement {
                        Some(displacement) => {
                            periodic.push((id, Object { phases: std::mem::take(phases), displacement }))
                        }
                        None => phases.push(cells),
                    }
                    displacement.is_none()
                });
            }
        }
        periodic.sort_by_key(|(_, object)| object.phases[0][0]);
        separation.unresolved = unfinished.len() as u64 + u64::from(has_merged && unfinished.is_empty());
        separation.objects = periodic.into_iter().map(|(_, object)| object).collect();
        separation.delay = round * window;
        if round > 0 && !has_merged {
            break;
        }
    }
    Ok(separation)
}

/// Returns how far `before` has moved, if `after` is the same shape. Both must be sorted.
pub(crate) fn displacement(before: &[Cell], after: &[Cell]) -> Option<(i64, i64)> {
    let (dx, dy) = (after.first()?.0 - before[0].0, after[0].1 - before[0].1);
    shifted(before, dx, dy).eq(after.iter().copied()).then_some((dx, dy))
}
