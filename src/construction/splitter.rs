//! Divides cells into the objects that they hold now.
//!
//! A cluster of cells counts as an object if it would repeat on its own, whatever its neighbours are about to do to it.
//! A census instead runs the whole pattern until nothing interacts any more.

use super::cells::{Offset, around, clusters, normalised, shifted};
use super::cycle::LocalRule;
use super::error::{Result, check_cancelled};
use crate::analysis::objects::{self, Object};
use crate::format::Document;
use crate::pattern::Cell;
use crate::{Pattern, Progress, library};
use hashbrown::HashMap;
use std::sync::Arc;

const MAX_PERIOD: usize = 64;
/// A larger cluster is not tried as a whole.
const MAX_CELLS: usize = 500;
/// The parts of one object may be this far apart, in multiples of the rule's reach. The nearer ones are tried first.
const GAPS_WITHIN_OBJECTS: [i64; 3] = [4, 7, 14];
/// The splitter forgets the shapes that it knows once they are this many.
const MAX_KNOWN_SHAPES: usize = 100_000;

/// An object in one phase and orientation, with the bounding box of that phase at the origin.
pub(super) struct Species {
    pub apgcode: String,
    pub name: Option<&'static str>,
    pub object: Object,
}

impl Species {
    pub(super) fn moves(&self) -> bool {
        self.object.displacement != (0, 0)
    }
}

/// One object among the cells.
#[derive(Clone)]
pub(super) struct Specimen {
    pub species: Arc<Species>,
    pub corner: Offset,
}

impl Specimen {
    pub(super) fn cells(&self) -> Vec<Cell> {
        shifted(&self.species.object.phases[0], self.corner)
    }
}

#[derive(Default)]
pub(super) struct Split {
    pub objects: Vec<Specimen>,
    /// The groups of cells that would not repeat on their own.
    pub changing: Vec<Vec<Cell>>,
}

/// A shape, and the rule's phases in time and space at its corner.
type ShapeKey = (Vec<Cell>, [usize; 2]);

pub(super) struct Splitter {
    rule: LocalRule,
    /// The generations from the rule's own to the cells that are being split.
    age: u64,
    /// The objects in each shape that has been tried.
    known: HashMap<ShapeKey, Option<Vec<Specimen>>>,
}

impl Splitter {
    pub(super) fn new(rule: LocalRule) -> Self {
        Self { rule, age: 0, known: HashMap::new() }
    }

    /// Splits cells that are `age` generations later than the rule's generation.
    pub(super) fn split(&mut self, cells: &[Cell], age: u64, progress: &Progress) -> Result<Split> {
        self.age = age;
        let reach = self.rule.rule.reach();
        let mut groups = Vec::new();
        for cluster in clusters(cells, 2 * reach) {
            check_cancelled(progress)?;
            groups.push(Group { objects: self.objects_in(&cluster), cells: cluster });
        }
        self.join_parts(&mut groups, progress)?;
        let mut split = Split::default();
        for Group { cells, objects } in groups {
            check_cancelled(progress)?;
            match objects {
                Some(objects) => split.objects.extend(objects),
                None => self.split_reaction(&cells, &mut split),
            }
        }
        Ok(split)
    }

    /// Takes the intact objects out of a cluster that does not repeat, such as an eater that a glider is about to hit.
    fn split_reaction(&mut self, cells: &[Cell], split: &mut Split) {
        let mut changing = Vec::new();
        for part in clusters(cells, self.rule.rule.reach()) {
            match self.objects_in(&part) {
                Some(objects) => split.objects.extend(objects),
                None => changing.extend(part),
            }
        }
        if !changing.is_empty() {
            split.changing.push(changing);
        }
    }

    /// Joins each group that does not repeat with its neighbours, if they repeat together. A pentadecathlon, for
    /// example, has phases in which its halves are far apart.
    fn join_parts(&mut self, groups: &mut [Group], progress: &Progress) -> Result<()> {
        if groups.iter().all(|group| group.objects.is_some()) {
            return Ok(());
        }
        let reach = self.rule.rule.reach();
        let index = GroupIndex::of(groups, reach);
        for start in 0..groups.len() {
            let attempts = GAPS_WITHIN_OBJECTS.into_iter().flat_map(|gap| [(gap * reach, false), (gap * reach, true)]);
            let mut last_tried = vec![start];
            for (gap, includes_objects) in attempts {
                if groups[start].objects.is_some() {
                    break;
                }
                check_cancelled(progress)?;
                let Some(members) = index.gather(groups, start, gap, includes_objects) else { continue };
                if members == last_tried {
                    continue;
                }
                let cells: Vec<Cell> = members.iter().flat_map(|&member| groups[member].cells.clone()).collect();
                if let Some(objects) = self.objects_in(&cells) {
                    for &member in &members {
                        groups[member] = Group { cells: Vec::new(), objects: Some(Vec::new()) };
                    }
                    groups[start].objects = Some(objects);
                }
                last_tried = members;
            }
        }
        Ok(())
    }

    /// Returns the objects that the cells consist of, if they repeat on their own.
    fn objects_in(&mut self, cells: &[Cell]) -> Option<Vec<Specimen>> {
        if cells.len() > MAX_CELLS {
            return None;
        }
        if self.known.len() > MAX_KNOWN_SHAPES {
            self.known.clear();
        }
        let (shape, (left, top)) = normalised(cells);
        let phase = self.rule.phase_at((left, top), self.age);
        let found = self.known.entry((shape, [phase.time, phase.cell]));
        let found = found.or_insert_with_key(|(shape, _)| identify(shape, &self.rule.moved((left, top), self.age)));
        let placed = |Specimen { species, corner }: &Specimen| Specimen {
            species: species.clone(),
            corner: (corner.0 + left, corner.1 + top),
        };
        Some(found.as_ref()?.iter().map(placed).collect())
    }
}

/// Runs a shape, and if it repeats, separates it into objects as a census does.
fn identify(shape: &[Cell], rule: &LocalRule) -> Option<Vec<Specimen>> {
    let specimen = |object: Object, corner| {
        let apgcode = object.code(&rule.rule);
        Specimen {
            species: Arc::new(Species { name: library::name_of(&apgcode, &rule.rule), apgcode, object }),
            corner,
        }
    };
    let whole = rule.object(shape, MAX_PERIOD)?;
    let parts = independent_parts(shape, whole.phases.len() as u64, rule).and_then(|parts| {
        let identified = parts.iter().map(|part| {
            let (shape, corner) = normalised(part);
            Some(specimen(rule.moved(corner, 0).object(&shape, MAX_PERIOD)?, corner))
        });
        identified.collect()
    });
    Some(parts.unwrap_or_else(|| vec![specimen(whole, (0, 0))]))
}

/// Returns the parts of a periodic shape that do not affect each other, if there are several.
fn independent_parts(shape: &[Cell], period: u64, rule: &LocalRule) -> Option<Vec<Vec<Cell>>> {
    if rule.rule.period().varies_in_space() || clusters(shape, 1).len() == 1 {
        return None;
    }
    let cells = Pattern::from_cells(shape.iter().copied());
    let document = Document { generation: rule.phase.time.into(), ..Document::new(cells, rule.rule.clone()) };
    let separation = objects::separate(&document, 2 * period, &Progress::default()).ok()?;
    let parts = separation.objects.iter().map(|object| separation.cells_of(object, 0).collect());
    (separation.unresolved == 0 && separation.objects.len() > 1).then(|| parts.collect())
}

/// A cluster, and the objects in it if it repeats. A group that has been joined to others has no cells left.
struct Group {
    cells: Vec<Cell>,
    objects: Option<Vec<Specimen>>,
}

/// Finds the groups that lie near a group.
struct GroupIndex {
    /// The side of the squares. Cells within the widest gap of each other are in the same or in adjacent squares.
    side: i64,
    groups_by_square: HashMap<Offset, Vec<usize>>,
}

impl GroupIndex {
    fn of(groups: &[Group], reach: i64) -> Self {
        let mut index = Self { side: GAPS_WITHIN_OBJECTS[2] * reach, groups_by_square: HashMap::new() };
        for (number, group) in groups.iter().enumerate() {
            for square in index.squares_of(group) {
                index.groups_by_square.entry(square).or_default().push(number);
            }
        }
        index
    }

    fn squares_of(&self, group: &Group) -> Vec<Offset> {
        let square = |&(x, y, _): &Cell| (x.div_euclid(self.side), y.div_euclid(self.side));
        let mut squares: Vec<Offset> = group.cells.iter().map(square).collect();
        squares.sort_unstable();
        squares.dedup();
        squares
    }

    /// Returns the changing groups that are connected to `start` by steps of at most `gap` cells, in order. With
    /// `includes_objects`, it adds the objects beside them. Returns `None` if those have too many cells for one object.
    fn gather(&self, groups: &[Group], start: usize, gap: i64, includes_objects: bool) -> Option<Vec<usize>> {
        let mut members = vec![start];
        let mut cell_count = groups[start].cells.len();
        let mut visited = 0;
        while let Some(group) = members.get(visited).map(|&member| &groups[member]) {
            if cell_count > MAX_CELLS {
                return None;
            }
            visited += 1;
            if group.objects.is_some() {
                continue;
            }
            let squares = self.squares_of(group).into_iter().flat_map(|square| around(square, 1));
            for &number in squares.filter_map(|square| self.groups_by_square.get(&square)).flatten() {
                let other = &groups[number];
                let is_wanted = (includes_objects || other.objects.is_none()) && other.cells.len() <= MAX_CELLS;
                let is_near = |&(x, y, _): &Cell| {
                    other.cells.iter().any(|cell| (cell.0 - x).abs() <= gap && (cell.1 - y).abs() <= gap)
                };
                if is_wanted && !members.contains(&number) && group.cells.iter().any(is_near) {
                    members.push(number);
                    cell_count += other.cells.len();
                }
            }
        }
        members.sort_unstable();
        Some(members)
    }
}
