//! Says in words why a cell will do what it does.

use super::definition::{Definition, Rule};
use super::family::Family;
use super::investigator;
use super::neighbourhood::OFFSETS;
use super::phase::Phase;
use crate::text;

/// What a cell's fate follows from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Surroundings {
    /// The 3x3 states, row by row.
    states: [u8; 9],
    /// The live neighbours, or their weight. A table counts nothing.
    pub count: Option<i32>,
    pub next: u8,
}

impl Surroundings {
    pub(crate) fn state(&self) -> u8 {
        self.at(0, 0)
    }

    fn at(&self, dx: i64, dy: i64) -> u8 {
        self.states[(4 + 3 * dy + dx) as usize]
    }
}

impl Rule {
    pub(crate) fn surroundings(&self, phase: Phase, state_at: impl Fn(i64, i64) -> u8) -> Surroundings {
        let count = match self.definition() {
            Definition::ThreeByThree(near, family) => {
                let is_counted = |state: u8| match family {
                    Family::Investigator => investigator::is_counted(state, state_at(0, 0).min(1)),
                    _ => family.is_alive(state),
                };
                Some(near.shape.offsets().filter(|&(dx, dy)| is_counted(state_at(dx, dy))).count() as i32)
            }
            Definition::Ranged(range) => Some(range.count(phase, &state_at)),
            Definition::Tabled(_) => None,
        };
        Surroundings { states: OFFSETS.map(|(dx, dy)| state_at(dx, dy)), count, next: self.next_state(phase, state_at) }
    }

    /// Such as `dies: 4 neighbours, overcrowding`.
    pub(crate) fn reason(&self, seen: &Surroundings) -> String {
        let (look, state) = (self.look(), seen.state());
        let family = match self.definition() {
            Definition::ThreeByThree(_, family) => *family,
            Definition::Ranged(range) => Family::Generations(range.states),
            Definition::Tabled(tabled) => {
                let verb = if seen.next == state { "stays" } else { "becomes" };
                return format!("{verb} {}{}", look.label(seen.next), tabled.cause(|dx, dy| seen.at(dx, dy)));
            }
        };
        let (is_alive, will_live) = (look.is_alive(state), look.is_alive(seen.next));
        let fate = match (family, is_alive, will_live) {
            (Family::Generations(_), ..) if state > 1 => return "fades, whatever its neighbours do".into(),
            (Family::Investigator, ..) if state > 1 => return format!("{}: heeds no neighbour", look.label(state)),
            (_, true, true) => "survives",
            (_, true, false) => "dies",
            (_, false, true) => "is born",
            (_, false, false) => "stays dead",
        };
        let count = seen.count.unwrap_or(0);
        let cause = match self.counts() {
            _ if family == Family::SecondOrder && state > 1 => ", reversed because it lived a generation ago",
            None if self.is_three_by_three() => " in this arrangement",
            // A B0 rule is shown against its background, so its own counts do not apply.
            Some([births, _]) if births[0] => "",
            Some([_, survivals]) if is_alive && !will_live => {
                let (fewer, more) = survivals.split_at(count as usize);
                match (fewer.contains(&true), more.contains(&true)) {
                    _ if more[0] && family == Family::Investigator => ", but a killer beside it",
                    _ if more[0] => ", but a wall beside it",
                    (true, false) => ", overcrowding",
                    (false, true) => ", loneliness",
                    (true, true) => ", not a number that it survives with",
                    (false, false) => "; nothing survives under this rule",
                }
            }
            Some([births, _]) if family == Family::Investigator && !is_alive && births[count as usize] != will_live => {
                if will_live {
                    ", and an egg beside it"
                } else {
                    ", but a catalyst needs a live cell to help it"
                }
            }
            _ => "",
        };
        match self.definition() {
            Definition::Ranged(range) if range.is_weighted() => format!("{fate}: its neighbours weigh {count}"),
            _ => format!("{fate}: {}{cause}", text::counted(count.unsigned_abs(), "neighbour")),
        }
    }
}
