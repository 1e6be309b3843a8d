//! Lists the ways in which two or three gliders can meet.
//!
//! Two groups of cells are *in contact* when they are at most two cells apart. Until then they cannot affect each other.
//! A [`Pair`] is two gliders whose first contact is in generation 0. [`Pair::for_each_third`] lists the gliders whose
//! first contact with that reaction comes in a given range of generations. Every collision of three gliders is one of
//! these, since two of the three must be the first to meet.

use super::limits::Stop;
use crate::Rule;
use crate::geometry::Area;
use crate::pattern::Orientation;
use crate::rule::Phase;
use hashbrown::{HashMap, HashSet};
use std::ops::Range;

/// Live cells, sorted.
pub(super) type Cells = Vec<(i64, i64)>;

/// The third glider makes contact less than this many generations after the first two.
pub(super) const MAX_DELAY: i64 = 128;
/// A reaction is given up when it has more live cells than this.
pub(super) const MAX_POPULATION: usize = 400;
const CONTACT_DISTANCE: i64 = 2;

const DIRECTIONS: [(i64, i64); 4] = [(1, 1), (-1, 1), (1, -1), (-1, -1)];
/// The phases of a glider that flies to the right and down.
const PHASES: [[(i64, i64); 5]; 4] = [
    [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)],
    [(0, 1), (2, 1), (1, 2), (2, 2), (1, 3)],
    [(2, 1), (0, 2), (2, 2), (1, 3), (2, 3)],
    [(1, 1), (2, 2), (3, 2), (1, 3), (2, 3)],
];

/// A glider, as it is in generation 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Glider {
    direction: (i64, i64),
    phase: i64,
    position: (i64, i64),
}

impl Glider {
    /// The 16 directions and phases, at the origin.
    pub(super) fn all_forms() -> impl Iterator<Item = Self> {
        DIRECTIONS
            .into_iter()
            .flat_map(|direction| (0..4).map(move |phase| Self { direction, phase, position: (0, 0) }))
    }

    pub(super) fn cells_at(self, generation: i64) -> [(i64, i64); 5] {
        let age = self.phase + generation;
        let travelled = age.div_euclid(4);
        PHASES[age.rem_euclid(4) as usize].map(|(x, y)| {
            (self.position.0 + self.direction.0 * (x + travelled), self.position.1 + self.direction.1 * (y + travelled))
        })
    }

    fn is_in_contact_at(self, other: Self, generation: i64) -> bool {
        let others = other.cells_at(generation);
        let is_near =
            |(x, y): (i64, i64)| others.iter().any(|&(a, b)| (x - a).abs().max((y - b).abs()) <= CONTACT_DISTANCE);
        self.cells_at(generation).into_iter().any(is_near)
    }

    /// Returns whether the two gliders were in contact at any time before generation 0.
    fn has_met(self, other: Self) -> bool {
        /// Two gliders cannot be in contact if their positions are further apart than this.
        const MAX_OFFSET: i64 = 12;
        let offset = (self.position.0 - other.position.0, self.position.1 - other.position.1);
        let drift = (self.direction.0 - other.direction.0, self.direction.1 - other.direction.1);
        // Each period changes the offset by the drift, which is either nothing or two cells along some axis.
        let periods = if drift == (0, 0) { 1 } else { (offset.0.abs().max(offset.1.abs()) + MAX_OFFSET) / 2 };
        let is_close =
            |&before: &i64| (offset.0 - before * drift.0).abs().max((offset.1 - before * drift.1).abs()) <= MAX_OFFSET;
        let mut generations = (1..=periods).filter(is_close).flat_map(|before| -4 * before..4 - 4 * before);
        generations.any(|generation| self.is_in_contact_at(other, generation))
    }
}

/// Returns the cells of some gliders in one generation.
pub(super) fn cells_of(gliders: &[Glider], generation: i64) -> Cells {
    let mut cells: Cells = gliders.iter().flat_map(|glider| glider.cells_at(generation)).collect();
    cells.sort_unstable();
    cells
}

/// Returns the cells, sorted and moved so that the first is at the origin.
pub(super) fn shape_of(cells: impl IntoIterator<Item = (i64, i64)>) -> Cells {
    let mut cells: Cells = cells.into_iter().collect();
    cells.sort_unstable();
    let (left, top) = cells.first().copied().unwrap_or_default();
    cells.into_iter().map(|(x, y)| (x - left, y - top)).collect()
}

/// Returns a shape that is the same for all the given orientations of the cells.
pub(super) fn canonical_shape(cells: &Cells, orientations: &[Orientation]) -> Cells {
    let shapes = orientations.iter().map(|orientation| shape_of(cells.iter().map(|&cell| orientation.of(cell))));
    shapes.min().unwrap_or_default()
}

/// Returns the next generation of a small pattern, under a two-state rule that is the same in every generation.
pub(super) fn step(rule: &Rule, cells: &Cells) -> Cells {
    let bit = |dx: i64, dy: i64| 3 * (dy + 1) + dx + 1;
    let mut neighbourhoods: HashMap<(i64, i64), u32> = HashMap::new();
    for &(x, y) in cells {
        for (dx, dy) in Area::sized(-1, -1, 3, 3).points() {
            *neighbourhoods.entry((x - dx, y - dy)).or_default() |= 1 << bit(dx, dy);
        }
    }
    neighbourhoods
        .retain(|_, cells| rule.next_state(Phase::default(), |dx, dy| (*cells >> bit(dx, dy) & 1) as u8) == 1);
    let mut next: Cells = neighbourhoods.into_keys().collect();
    next.sort_unstable();
    next
}

/// Remembers which gliders have made contact.
struct Contacts(Vec<bool>);

impl Contacts {
    /// A glider that makes contact in time lies less than this far from the origin in generation 0. The reaction grows
    /// by at most one cell in each generation, and the glider flies a quarter of that.
    const REACH: i64 = MAX_DELAY + MAX_DELAY / 4 + 32;

    fn new() -> Self {
        Self(vec![false; (16 * 4 * Self::REACH * Self::REACH) as usize])
    }

    /// Returns the gliders that are in contact with these cells in one generation, and were not in an earlier call.
    fn add(&mut self, cells: &Cells, generation: i64) -> Vec<Glider> {
        let mut near: Cells =
            cells.iter().flat_map(|&(x, y)| Area::sized(x, y, 1, 1).grown(CONTACT_DISTANCE).points()).collect();
        near.sort_unstable();
        near.dedup();
        let side = 2 * Self::REACH;
        let mut gliders = Vec::new();
        for (index, form) in (0..).zip(Glider::all_forms()) {
            for (dx, dy) in form.cells_at(generation) {
                for position in near.iter().map(|&(x, y)| (x - dx, y - dy)) {
                    let entry = (index * side + position.0 + Self::REACH) * side + position.1 + Self::REACH;
                    if !std::mem::replace(&mut self.0[entry as usize], true) {
                        gliders.push(Glider { position, ..form });
                    }
                }
            }
        }
        gliders
    }
}

/// Two gliders that first make contact in generation 0.
#[derive(Clone, Copy)]
pub(super) struct Pair(pub [Glider; 2]);

impl Pair {
    /// Lists all pairs, apart from those that are one of the `orientations` of another.
    pub(super) fn all(orientations: &[Orientation]) -> Vec<Self> {
        let mut seen = HashSet::new();
        let mut pairs = Vec::new();
        for first in Glider::all_forms() {
            for second in Contacts::new().add(&cells_of(&[first], 0), 0) {
                // One generation before their contact, the cells can still be told apart.
                if !first.has_met(second) && seen.insert(canonical_shape(&cells_of(&[first, second], -1), orientations))
                {
                    pairs.push(Self([first, second]));
                }
            }
        }
        pairs
    }

    /// Calls `visit` with each third glider whose first contact is in one of these generations, with that generation,
    /// and with all the cells at that time. Returns `false` if it was stopped.
    pub(super) fn for_each_third(
        self,
        rule: &Rule,
        delays: Range<i64>,
        stop: &Stop,
        mut visit: impl FnMut(Glider, i64, &Cells),
    ) -> bool {
        let mut contacts = Contacts::new();
        let mut reaction = cells_of(&self.0, 0);
        // Once the reaction repeats, a later glider often meets exactly what an earlier one met.
        let mut first_generations: HashMap<Cells, i64> = HashMap::new();
        let mut seen = HashSet::new();
        let mut cells = Cells::new();
        for generation in 0..delays.end {
            if reaction.len() > MAX_POPULATION {
                break;
            }
            let first_generation = *first_generations.entry(reaction.clone()).or_insert(generation);
            for third in contacts.add(&reaction, generation) {
                if self.0.iter().any(|glider| glider.has_met(third)) {
                    continue;
                }
                if seen.insert((first_generation, third.cells_at(generation))) && delays.contains(&generation) {
                    if stop.is_due() {
                        return false;
                    }
                    cells.clone_from(&reaction);
                    cells.extend(third.cells_at(generation));
                    visit(third, generation, &cells);
                }
            }
            reaction = step(rule, &reaction);
        }
        true
    }
}
