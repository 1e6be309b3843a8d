//! Finds the lanes on which spaceships travel.
//!
//! A copy of the cells is run for a while, and looked at now and then. So the lanes include those of spaceships that a
//! gun or a reflector has yet to send, and a lane ends where something stops its spaceships.

use super::cells::{Offset, SizeLimit};
use super::cycle::LocalRule;
use super::error::Result;
use super::splitter::{Specimen, Splitter};
use crate::analysis::AnalysedPattern;
use crate::format::Document;
use crate::simulation::Limits;
use crate::{Options, Point, Progress, Rule, Simulation};
use std::collections::BTreeMap;

const SURVEYED: SizeLimit =
    SizeLimit { what: "the area around the view", max_cells: 30_000, max_side: SizeLimit::WIDEST };
/// The generations between two looks at the cells, and the most looks that are taken.
const INTERVAL: u64 = 32;
const MAX_LOOKS: u64 = 32;
/// No further look is taken once the looks have covered this many cells together. A cell that is part of a reaction
/// takes much longer to examine, and counts several times.
const EFFORT: usize = 200_000;
const COST_OF_A_CHANGING_CELL: usize = 20;

/// A spaceship that is seen on a lane.
pub(super) struct Sighting {
    /// The generations from now until it is there.
    pub age: u64,
    pub ship: Specimen,
    /// How far along the lane it is.
    pub distance: f64,
}

/// The path of one kind of spaceship. Distances along it are counted in displacements, from `base`.
pub(crate) struct Lane {
    /// A point on the middle line, in cells from the anchor.
    base: [f64; 2],
    pub(super) displacement: Offset,
    /// The width in cells that the spaceships cover, at right angles to their direction.
    pub width: f64,
    pub start: f64,
    /// Where the spaceships are last seen. It is `None` if they fly on.
    pub end: Option<f64>,
    /// The earliest come first.
    pub(super) sightings: Vec<Sighting>,
}

impl Lane {
    /// Returns the distance that the spaceships cover in one period, in cells along each axis.
    pub(crate) fn direction(&self) -> [f64; 2] {
        [self.displacement.0 as f64, self.displacement.1 as f64]
    }

    /// Returns a point on the middle line, in cells from the anchor.
    pub(crate) fn point(&self, distance: f64) -> [f64; 2] {
        [0, 1].map(|axis| self.base[axis] + distance * self.direction()[axis])
    }

    /// Returns how far along the lane the nearest point of the middle line is.
    pub(crate) fn distance_of(&self, [x, y]: [f64; 2]) -> f64 {
        let [dx, dy] = self.direction();
        ((x - self.base[0]) * dx + (y - self.base[1]) * dy) / (dx * dx + dy * dy)
    }

    /// Returns how many cells lie between a point and the part of the lane that spaceships use.
    pub(super) fn gap_to(&self, point: [f64; 2]) -> f64 {
        let [x, y] = self.point(self.distance_of(point).clamp(self.start, self.end.unwrap_or(f64::INFINITY)));
        (x - point[0]).hypot(y - point[1])
    }

    fn through(ship: &Specimen) -> Self {
        let (dx, dy) = ship.species.object.displacement;
        let across = ship.species.object.phases.iter().flatten().map(|&(x, y, _)| x * dy - y * dx);
        let spread = across.clone().max().unwrap_or(0) - across.min().unwrap_or(0);
        let width = spread as f64 / (dx as f64).hypot(dy as f64) + 1.0;
        Self { base: middle_of(ship), displacement: (dx, dy), width, start: 0.0, end: None, sightings: Vec::new() }
    }

    /// Sets the start and the end from the sightings. `last_age` is that of the last look.
    fn measure(&mut self, last_age: u64) {
        let furthest_by = |age: u64| {
            let seen = self.sightings.iter().filter(|sighting| sighting.age <= age);
            seen.map(|sighting| sighting.distance).fold(f64::NEG_INFINITY, f64::max)
        };
        let period = self.sightings[0].ship.species.object.phases.len() as f64;
        let front = furthest_by(last_age);
        let last_advance = front - furthest_by(last_age.saturating_sub(1));
        let flies_on = last_age == 0 || last_advance > 0.9 * INTERVAL as f64 / period;
        self.start = self.sightings.iter().map(|sighting| sighting.distance).fold(front, f64::min);
        self.end = (!flies_on).then_some(front);
    }
}

/// Returns the sums of the coordinates of a spaceship's cells over one period, and the number of those cells.
fn sums_of(ship: &Specimen) -> ([i128; 2], i128) {
    let cells = ship.species.object.phases.iter().flatten();
    let count = cells.clone().count() as i128;
    let x: i128 = cells.clone().map(|cell| i128::from(cell.0 + ship.corner.0)).sum();
    let y: i128 = cells.map(|cell| i128::from(cell.1 + ship.corner.1)).sum();
    ([x, y], count)
}

fn middle_of(ship: &Specimen) -> [f64; 2] {
    let (sums, count) = sums_of(ship);
    sums.map(|sum| sum as f64 / count as f64 + 0.5)
}

/// Returns a value that is the same for all spaceships on one lane, whatever their phase.
fn lane_key(ship: &Specimen) -> (String, Offset, i128) {
    let (dx, dy) = ship.species.object.displacement;
    let ([x, y], _) = sums_of(ship);
    (ship.species.apgcode.clone(), (dx, dy), x * i128::from(dy) - y * i128::from(dx))
}

pub(crate) struct Lanes {
    pub anchor: Point,
    pub all: Vec<Lane>,
    /// The rule without any marks and without its grid.
    pub(super) rule: Rule,
}

impl Lanes {
    pub(crate) fn find(document: &Document, options: &Options, progress: &Progress) -> Result<Self> {
        let analysed = AnalysedPattern::of(document).document;
        let anchor = SURVEYED.anchor_of(&analysed.pattern)?;
        let rule = LocalRule::of(&analysed, &anchor)?;

        let mut world = Simulation::new(&Document { rule: rule.rule.clone(), ..analysed }, options)?;
        let mut lanes = Self { anchor, all: Vec::new(), rule: rule.rule.clone() };
        let mut splitter = Splitter::new(rule);
        let mut by_key = BTreeMap::new();
        let mut effort = 0;
        let mut age = 0;
        loop {
            let cells = world.pattern()?.cells_from(&lanes.anchor);
            let split = splitter.split(&cells, age, progress)?;
            for ship in split.objects.into_iter().filter(|object| object.species.moves()) {
                let lane = by_key.entry(lane_key(&ship)).or_insert_with(|| Lane::through(&ship));
                let distance = lane.distance_of(middle_of(&ship));
                lane.sightings.push(Sighting { age, ship, distance });
            }
            effort += cells.len() + COST_OF_A_CHANGING_CELL * split.changing.iter().map(Vec::len).sum::<usize>();
            if effort > EFFORT || age >= INTERVAL * MAX_LOOKS {
                break;
            }
            world.run(&INTERVAL.into(), Limits::part_of(progress))?;
            age += INTERVAL;
        }
        // A reaction often holds a spaceship for a moment, and destroys it again.
        let is_real = |lane: &Lane| lane.sightings.len() > 1 || lane.sightings[0].age == 0;
        lanes.all = by_key.into_values().filter(is_real).collect();
        for lane in &mut lanes.all {
            lane.measure(age);
        }
        Ok(lanes)
    }
}
