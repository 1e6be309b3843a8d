//! Puts an eater or a reflector on a lane.
//!
//! The library shows each input of a [`Device`] as the device together with a spaceship on its way in. To put the
//! device on a lane, that picture is turned and moved until its spaceship lies exactly on one that travels there.

use super::cells::{Offset, normalised, pattern_at, shifted};
use super::cycle::LocalRule;
use super::lanes::{Lane, Lanes, Sighting};
use super::orientation::orientations_kept_by;
use super::splitter::{Specimen, Splitter};
use crate::analysis::objects::extent;
use crate::format::Document;
use crate::pattern::Cell;
use crate::pattern::Orientation;
use crate::{Pattern, Point, Progress, Rule, library};

/// A spaceship that is within this many cells of a device's bounding box is in its way.
const CLEARANCE: i64 = 3;

/// A device that lies on a lane.
pub(crate) struct Snap {
    pub cells: Pattern,
    /// The lane's spaceships that must be removed to make room. A dense stream has no gap that an eater fits in.
    pub in_the_way: Pattern,
}

/// A device in one orientation, with a spaceship on its way in.
struct Input {
    /// The phases of the device.
    body: Vec<Vec<Cell>>,
    /// The shape of the spaceship in each of its phases, with the corner that it has then.
    ship: Vec<(Vec<Cell>, Offset)>,
    displacement: Offset,
}

pub(crate) struct Device {
    rule: Rule,
    inputs: Vec<Input>,
}

impl Device {
    /// Returns the device that a pattern of the library is, unless that has no inputs.
    pub(crate) fn of(entry: &library::Entry) -> Option<Self> {
        let mut inputs = Vec::new();
        for picture in entry.inputs() {
            inputs.extend(inputs_in(&picture)?);
        }
        (!inputs.is_empty()).then(|| Self { rule: entry.rule(), inputs })
    }

    /// Returns the device without any spaceship.
    pub(crate) fn cells(&self) -> Pattern {
        pattern_at(&self.inputs[0].body[0], &Point::default())
    }

    /// Returns the device on the lane nearest to `pointer`, if that is at most `radius` cells away and the
    /// device takes its spaceships. Where several inputs or mirror images fit, `choice` picks one of them.
    pub(crate) fn snapped(&self, lanes: &Lanes, pointer: &Point, radius: f64, choice: usize) -> Option<Snap> {
        if lanes.rule != self.rule {
            return None;
        }
        let (x, y) = pointer.relative_to(&lanes.anchor)?;
        let pointer = [x as f64 + 0.5, y as f64 + 0.5];
        let near = lanes.all.iter().filter(|lane| lane.gap_to(pointer) <= radius);
        let fitting = near.map(|lane| (lane, self.inputs_for(lane))).filter(|(_, inputs)| !inputs.is_empty());
        let (lane, inputs) = fitting.min_by(|(a, _), (b, _)| a.gap_to(pointer).total_cmp(&b.gap_to(pointer)))?;
        let input = inputs[choice % inputs.len()];
        let cells = input.placed(lane, lane.distance_of(pointer))?;
        let room = extent(&cells).grown(CLEARANCE);
        let ships = lane.sightings.iter().filter(|sighting| sighting.age == 0).map(|sighting| sighting.ship.cells());
        let in_the_way: Vec<Cell> =
            ships.filter(|ship| !extent(ship).intersection(room).is_empty()).flatten().collect();
        Some(Snap { cells: pattern_at(&cells, &lanes.anchor), in_the_way: pattern_at(&in_the_way, &lanes.anchor) })
    }

    fn inputs_for(&self, lane: &Lane) -> Vec<&Input> {
        let fits = |input: &&Input| {
            input.displacement == lane.displacement && input.phase_of(&lane.sightings[0].ship).is_some()
        };
        self.inputs.iter().filter(fits).collect()
    }
}

/// Reads a picture of a device and one spaceship, and returns that input in every orientation.
fn inputs_in(picture: &Document) -> Option<Vec<Input>> {
    const MAX_PERIOD: usize = 120;
    let origin = Point::default();
    let rule = LocalRule::of(picture, &origin).ok()?;
    let split =
        Splitter::new(rule.clone()).split(&picture.pattern.cells_from(&origin), 0, &Progress::default()).ok()?;
    let ship = split.objects.iter().find(|object| object.species.moves())?;
    let body = picture.pattern.without(&pattern_at(&ship.cells(), &origin));
    let body = rule.object(&body.cells_from(&origin), MAX_PERIOD)?;
    let turned = |orientation: Orientation| {
        let ship_phases = ship.species.object.phases.iter().map(|cells| shifted(cells, ship.corner));
        Input {
            body: body.phases.iter().map(|cells| orientation.of_cells(cells)).collect(),
            ship: ship_phases.map(|cells| normalised(&orientation.of_cells(&cells))).collect(),
            displacement: orientation.of(ship.species.object.displacement),
        }
    };
    Some(orientations_kept_by(&rule.rule).into_iter().map(turned).collect())
}

impl Input {
    /// Returns the age at which the input's spaceship has the same shape as this one.
    fn phase_of(&self, ship: &Specimen) -> Option<usize> {
        self.ship.iter().position(|(shape, _)| *shape == ship.species.object.phases[0])
    }

    /// Returns the device with its middle at about this distance along the lane. A device that oscillates is in the
    /// phase that suits the next spaceship to arrive.
    fn placed(&self, lane: &Lane, distance: f64) -> Option<Vec<Cell>> {
        let period = self.ship.len() as i64;
        let area = extent(&self.body[0]);
        let middle = [area.left + area.right, area.top + area.bottom].map(|sum| sum as f64 / 2.0);
        // Each spaceship gives an offset for the device, and the generations until it is where the picture shows it.
        let fit = |sighting: &Sighting| {
            let phase = self.phase_of(&sighting.ship)?;
            let (left, top) = self.ship[phase].1;
            let (x, y) = (sighting.ship.corner.0 - left, sighting.ship.corner.1 - top);
            let steps = (distance - lane.distance_of([middle[0] + x as f64, middle[1] + y as f64])).round() as i64;
            let offset = (x + steps * self.displacement.0, y + steps * self.displacement.1);
            Some((offset, sighting.age as i64 + steps * period - phase as i64))
        };
        let fits = lane.sightings.iter().filter_map(fit);
        let (offset, arrival) = fits.min_by_key(|&(_, arrival)| (arrival < 0, arrival.abs()))?;
        Some(shifted(&self.body[(-arrival).rem_euclid(self.body.len() as i64) as usize], offset))
    }
}
