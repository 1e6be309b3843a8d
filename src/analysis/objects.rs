//! Takes a settled pattern apart into objects.
//!
//! Every cell starts as an object of its own. The pattern is then run, and objects are joined
//! wherever they touch, or wherever a cell's fate differs from what they would give it alone.

use super::collisions::{self, Trajectory, Velocity};
use crate::engine::{Result, SimulationError};
use crate::format::{Document, apgcode};
use crate::geometry::Area;
use crate::pattern::Cell;
use crate::rule::Phase;
use crate::topology::{Edges, Topology};
use crate::{Pattern, Point, Progress, Rect, Rule};
use hashbrown::{HashMap, HashSet};

/// Coordinates across a wider pattern would not fit in machine integers.
pub(super) const MOST_SIDE_BITS: u64 = 60;

/// A still life, oscillator or spaceship.
pub(crate) struct Object {
    pub phases: Vec<Vec<Cell>>,
    pub displacement: (i64, i64),
}

pub(super) fn extent(cells: &[Cell]) -> Area {
    cells.iter().fold(Area::NOTHING, |area, &(x, y, _)| area.union(Area::sized(x, y, 1, 1)))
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

    pub(crate) fn code(&self, rule: &Rule) -> String {
        let prefix = match (self.displacement, self.phases.len()) {
            ((0, 0), 1) => format!("xs{}", self.phases[0].len()),
            ((0, 0), period) => format!("xp{period}"),
            (_, period) => format!("xq{period}"),
        };
        format!("{prefix}_{}", apgcode::canonical_under(rule, &self.phases))
    }

    /// Without the cells in some state. `None` if it has no others.
    pub(super) fn without_state(mut self, unwanted: u8) -> Option<Self> {
        self.phases.iter_mut().for_each(|cells| cells.retain(|cell| cell.2 != unwanted));
        (!self.phases[0].is_empty()).then_some(self)
    }

    fn velocity(&self) -> Velocity {
        Velocity::new(self.displacement, self.phases.len() as i64)
    }

    pub(super) fn trajectory(&self) -> Trajectory {
        Trajectory { envelope: self.envelope(), displacement: self.displacement, period: self.phases.len() as i64 }
    }

    /// The bounding box of all its phases.
    pub(crate) fn envelope(&self) -> Area {
        self.phases.iter().map(|cells| extent(cells)).fold(Area::NOTHING, Area::union)
    }
}

#[derive(Default)]
pub(crate) struct Separation {
    /// Their cells are relative to `anchor`.
    pub objects: Vec<Object>,
    pub unresolved: u64,
    pub anchor: Point,
    /// The generations for which the objects were seen to leave each other alone.
    pub window: u64,
    /// The generations after the document's at which the first phases stand.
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

    /// If all objects have one velocity: the least period of the whole, which divides theirs, and its displacement.
    pub(super) fn as_one(&self, common_period: u64, rule: &Rule) -> Option<(u64, (i64, i64))> {
        let first = self.objects.first()?;
        if self.objects.iter().any(|object| object.velocity() != first.velocity()) {
            return None;
        }
        let (start, own_period) = (self.at(0), first.phases.len() as i64);
        (1..=common_period).filter(|&period| common_period.is_multiple_of(period)).find_map(|period| {
            let [dx, dy] = [first.displacement.0, first.displacement.1].map(|cells| cells * period as i64 / own_period);
            let is_in_phase = (period % 2 == 0 || !rule.alternates()) && ((dx + dy) % 2 == 0 || !rule.is_chequered());
            (is_in_phase && self.at(period as i64) == start.translated(&Point::new(dx, dy)))
                .then_some((period, (dx, dy)))
        })
    }

    /// An object's cells, some generations after the document's or before it.
    fn cells_of(&self, object: &Object, generations: i64) -> impl Iterator<Item = Cell> {
        let (time, period) = (generations - self.delay as i64, object.phases.len() as i64);
        let (laps, (dx, dy)) = (time.div_euclid(period), object.displacement);
        shifted(&object.phases[time.rem_euclid(period) as usize], laps * dx, laps * dy)
    }

    /// The same for all objects.
    pub(crate) fn at(&self, generations: i64) -> Pattern {
        let cells = self.objects.iter().flat_map(|object| self.cells_of(object, generations));
        Pattern::from_cells(cells).translated(&self.anchor)
    }

    /// At the document's generation.
    pub(super) fn place_of(&self, object: &Object) -> Option<Rect> {
        extent(&self.cells_of(object, 0).collect::<Vec<_>>()).anchored(&self.anchor)
    }
}

/// Live cells with their state and owner, and which owners have been joined.
struct Field<'a> {
    rule: &'a Rule,
    odd: bool,
    is_anchor_odd: bool,
    cells: HashMap<(i64, i64), (u8, usize)>,
    joined_to: Vec<usize>,
}

impl Field<'_> {
    fn owner(&mut self, mut id: usize) -> usize {
        while self.joined_to[id] != id {
            self.joined_to[id] = self.joined_to[self.joined_to[id]];
            id = self.joined_to[id];
        }
        id
    }

    /// Advances one generation, and says whether any objects were joined.
    fn step(&mut self, progress: &Progress) -> Result<bool> {
        let (grid, reach) = (self.rule.topology(), self.rule.reach());
        let around = |(x, y)| Area::sized(x, y, 1, 1).grown(reach).points().map(move |(x, y)| grid.source(x, y));
        let places: HashSet<(i64, i64)> = self
            .cells
            .keys()
            .take_while(|_| !progress.is_cancelled())
            .flat_map(|&place| around(place))
            .flatten()
            .collect();
        let (mut next, mut has_joined) = (HashMap::with_capacity(self.cells.len()), false);
        let (mut seen, mut owners) = (Vec::new(), Vec::new());
        for place in places {
            if progress.is_cancelled() {
                return Err(SimulationError::Cancelled);
            }
            seen.clear();
            for source in around(place) {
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
            let is_odd_cell = self.is_anchor_odd != ((place.0 + place.1) % 2 != 0);
            let fate = |only: Option<usize>| {
                self.rule.next_state(Phase { is_odd_generation: self.odd, is_odd_cell }, |dx, dy| {
                    match seen[((dy + reach) * (2 * reach + 1) + dx + reach) as usize] {
                        (_, owner @ Some(_)) if only.is_some() && owner != only => 0,
                        (state, _) => state,
                    }
                })
            };
            let (state, Some(&first)) = (fate(None), owners.first()) else { continue };
            let mut owner = first;
            if owners.len() > 1 {
                let mut claims =
                    owners.iter().map(|&owner| (owner, fate(Some(owner)))).filter(|(_, state)| *state != 0);
                let touches = reach == 1 && seen[seen.len() / 2].0 != 0;
                match (claims.next(), claims.next()) {
                    (None, _) if state == 0 && !touches => {}
                    (Some((only, claimed)), None) if claimed == state && !touches => owner = only,
                    _ => {
                        owners.iter().for_each(|&other| self.joined_to[other] = first);
                        has_joined = true;
                    }
                }
            }
            if state != 0 {
                next.insert(place, (state, owner));
            }
        }
        (self.cells, self.odd) = (next, !self.odd);
        if progress.is_cancelled() { Err(SimulationError::Cancelled) } else { Ok(has_joined) }
    }

    fn by_owner(&mut self) -> HashMap<usize, Vec<Cell>> {
        let mut groups: HashMap<usize, Vec<Cell>> = HashMap::new();
        for ((x, y), (state, id)) in self.cells.clone() {
            groups.entry(self.owner(id)).or_default().push((x, y, state));
        }
        for cells in groups.values_mut() {
            cells.sort_unstable();
            unwrap(cells, self.rule.topology(), self.rule.reach());
        }
        groups
    }
}

/// Lays out in one piece an object that lies across joined edges.
fn unwrap(cells: &mut Vec<Cell>, grid: Topology, reach: i64) {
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

/// Moves each cell across joined edges to where it is nearest to an earlier phase, if that takes little of a torus.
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
        (*x, *y) =
            (nearest(*x, area.left, area.width(), grid.width), nearest(*y, area.top, area.height(), grid.height));
    }
}

/// Finds the objects whose period is at most `window`, which is even.
pub(crate) fn separate(document: &Document, window: u64, progress: &Progress) -> Result<Separation> {
    let grid = document.rule.topology();
    let anchor =
        document.pattern.bounds().filter(|_| grid.is_plane()).map_or_else(|| grid.corner(), |bounds| bounds.min);
    let cells: HashMap<_, _> = document
        .pattern
        .cells_from(&anchor)
        .into_iter()
        .enumerate()
        .map(|(id, (x, y, state))| ((x, y), (state, id)))
        .collect();
    let most_cells = 4 * cells.len() + 1000;
    let mut field = Field {
        rule: &document.rule,
        odd: document.generation.bit(0),
        is_anchor_odd: anchor.is_odd(),
        joined_to: (0..cells.len()).collect(),
        cells,
    };
    let mut separation = Separation { anchor, window, ..Separation::default() };
    // Something that is still joining objects after this many windows has not settled. A glider on
    // its way to an eater joins late, so a small pattern gets longer.
    let most_windows = (1_000_000 / (most_cells as u64 * window)).clamp(3, 40);
    for round in 0..most_windows {
        let mut open: HashMap<usize, Vec<Vec<Cell>>> =
            field.by_owner().into_iter().map(|(id, cells)| (id, vec![cells])).collect();
        let (mut closed, mut has_joined) = (Vec::new(), false);
        for _ in 0..window {
            if field.cells.len() > most_cells {
                return Ok(Separation { unresolved: 1, objects: Vec::new(), ..separation });
            }
            has_joined |= field.step(progress)?;
            if round > 0 && !open.is_empty() {
                let mut groups = field.by_owner();
                let is_in_phase = field.odd == document.generation.bit(0) || !document.rule.alternates();
                open.retain(|&id, phases| {
                    let cells = groups.remove(&id).unwrap_or_default();
                    let displacement = displacement(&phases[0], &cells)
                        .filter(|(dx, dy)| is_in_phase && ((dx + dy) % 2 == 0 || !document.rule.is_chequered()));
                    match displacement {
                        Some(displacement) => {
                            closed.push((id, Object { phases: std::mem::take(phases), displacement }))
                        }
                        None => phases.push(cells),
                    }
                    displacement.is_none()
                });
            }
        }
        closed.sort_by_key(|(_, object)| object.phases[0][0]);
        separation.unresolved = open.len() as u64 + u64::from(has_joined && open.is_empty());
        (separation.objects, separation.delay) =
            (closed.into_iter().map(|(_, object)| object).collect(), round * window);
        if round > 0 && !has_joined {
            break;
        }
    }
    Ok(separation)
}

/// How far `before` has moved, if `after` is the same shape. Both are sorted.
pub(crate) fn displacement(before: &[Cell], after: &[Cell]) -> Option<(i64, i64)> {
    let (dx, dy) = (after.first()?.0 - before[0].0, after[0].1 - before[0].1);
    shifted(before, dx, dy).eq(after.iter().copied()).then_some((dx, dy))
}
