//! The standard statistics of a periodic pattern, such as heat and volatility.

use super::objects::{Object, extent};
use crate::engine::as_float;
use crate::geometry::Area;
use crate::pattern::Cell;
use crate::rule::SeenNeighbourhoods;
use crate::{Pattern, Point, Rule, text};
use hashbrown::{HashMap, HashSet};

/// The statistics of a still life, an oscillator or a spaceship, over one period.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Figures {
    /// The minimum and the maximum population.
    pub population: [u64; 2],
    /// The width and the height of the bounding box of all phases.
    pub size: [u64; 2],
    /// The minimum and the maximum isotropic rule without B0 in which the pattern goes through the same phases. It is
    /// `None` unless the pattern's own rule is a two-state isotropic rule without B0, on the plane.
    pub rules: Option<[Rule; 2]>,
    period: u64,
    changes: u64,
    /// The cells that change at some point in the period.
    pub(crate) rotor: Pattern,
    /// The cells that stay occupied and never change.
    pub(crate) stator: Pattern,
}

type States = HashMap<(i64, i64), u8>;

fn states(cells: &[Cell], (dx, dy): (i64, i64)) -> States {
    cells.iter().map(|&(x, y, state)| ((x + dx, y + dy), state)).collect()
}

impl Figures {
    pub(super) fn of(object: &Object, anchor: &Point, rule: &Rule) -> Self {
        let mut changes = 0;
        let mut rotor = HashSet::new();
        let mut arrangements = SeenNeighbourhoods::default();
        let has_extremes = rule.has_extremes() && rule.topology().is_plane();
        let later = object.phases[1..].iter().map(|cells| states(cells, (0, 0)));
        let mut before = states(&object.phases[0], (0, 0));
        for after in later.chain([states(&object.phases[0], object.displacement)]) {
            let born = after.keys().filter(|position| !before.contains_key(*position));
            let changed = before.iter().filter(|(position, state)| after.get(*position) != Some(state));
            for &position in born.chain(changed.map(|(position, _)| position)) {
                changes += 1;
                rotor.insert(position);
            }
            if has_extremes {
                let around = |&(x, y): &(i64, i64)| Area::sized(x, y, 1, 1).grown(1).points();
                for (x, y) in before.keys().flat_map(around).collect::<HashSet<_>>() {
                    arrangements.add(|dx, dy| before.contains_key(&(x + dx, y + dy)));
                }
            }
            before = after;
        }
        let populations = || object.phases.iter().map(|cells| cells.len() as u64);
        let covered = object.phases.iter().map(|cells| extent(cells)).fold(Area::NOTHING, Area::union);
        let is_moving = object.displacement != (0, 0);
        let stator = object.phases[0].iter().filter(|&&(x, y, _)| !is_moving && !rotor.contains(&(x, y)));
        Self {
            population: [populations().min(), populations().max()].map(Option::unwrap_or_default),
            size: [covered.width(), covered.height()].map(i64::unsigned_abs),
            rules: if has_extremes { rule.extremes(&arrangements) } else { None },
            period: object.phases.len() as u64,
            changes,
            rotor: Pattern::from_cells(rotor.iter().map(|&(x, y)| (x, y, 1))).translated(anchor),
            stator: Pattern::from_cells(stator.copied()).translated(anchor),
        }
    }

    /// The average number of cells that change in a generation.
    pub fn heat(&self) -> f64 {
        self.changes as f64 / self.period as f64
    }

    /// The fraction of the cells that change, among all that are alive at some point in the period.
    pub fn volatility(&self) -> f64 {
        let [rotor, stator] = [&self.rotor, &self.stator].map(|cells| as_float(&cells.population()));
        rotor / (rotor + stator).max(1.0)
    }

    /// The statistics as labels and values, ready to display.
    pub(crate) fn rows(&self) -> Vec<(&'static str, String)> {
        let [least, most] = self.population.map(text::grouped);
        let [width, height] = self.size.map(text::grouped);
        let mut rows = vec![
            ("population", if least == most { least } else { format!("{least} to {most}") }),
            ("bounding box", format!("{width} x {height}")),
        ];
        if self.changes > 0 {
            rows.extend([("heat", format!("{:.2}", self.heat())), ("volatility", format!("{:.2}", self.volatility()))]);
        }
        if let Some([minimum, maximum]) = &self.rules {
            rows.extend([("minimum rule", minimum.to_string()), ("maximum rule", maximum.to_string())]);
        }
        rows
    }
}
