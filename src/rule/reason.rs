//! Explains in words why a cell gets its next state.

use super::definition::{Definition, Rule};
use super::family::Family;
use super::investigator;
use super::neighbourhood::OFFSETS;
use super::period::Phase;
use crate::text;

/// A cell's neighbourhood, and the next state that results from it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Surroundings {
    /// The 3x3 states, row by row.
    states: [u8; 9],
    /// The number of live neighbours, or their total weight. It is `None` under a rule that does not count.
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
            Definition::ThreeByThree(base_rule, family) => {
                let is_counted = |state: u8| match family {
                    Family::Investigator => investigator::is_counted(state, state_at(0, 0).min(1)),
                    _ => family.is_alive(state),
                };
                Some(base_rule.shape.offsets().filter(|&(dx, dy)| is_counted(state_at(dx, dy))).count() as i32)
            }
            Definition::Ranged(range) => Some(range.count(phase, &state_at)),
            Definition::Tabled(_) => None,
            Definition::Circuit(rule) => rule.family.count(phase, &state_at),
        };
        Surroundings { states: OFFSETS.map(|(dx, dy)| state_at(dx, dy)), count, next: self.next_state(phase, state_at) }
    }

    /// Returns whether [`Surroundings::count`] has a value under this rule.
    pub(crate) fn counts_neighbours(&self) -> bool {
        self.surroundings(Phase::default(), |_, _| 0).count.is_some()
    }

    /// Explains a cell's next state, such as `dies: 4 neighbours, overcrowding`.
    pub(crate) fn reason(&self, seen: &Surroundings) -> String {
        let look = self.look();
        let state = seen.state();
        let change = format!("{} {}", if seen.next == state { "stays" } else { "becomes" }, look.label(seen.next));
        let family = match self.definition() {
            Definition::ThreeByThree(_, family) => *family,
            Definition::Ranged(range) => Family::Generations(range.states),
            Definition::Tabled(tabled) => return change + &tabled.cause(|dx, dy| seen.at(dx, dy)),
            Definition::Circuit(rule) => return change + &rule.family.cause(state, seen.count),
        };
        let is_alive = look.is_alive(state);
        let will_live = look.is_alive(seen.next);
        let fate = match (family, is_alive, will_live) {
            (Family::Generations(_), ..) if state > 1 => return "fades regardless of its neighbours".into(),
            (Family::Investigator, ..) if state > 1 => return format!("{}: ignores its neighbours", look.label(state)),
            (_, true, true) => "survives",
            (_, true, false) => "dies",
            (_, false, true) => "is born",
            (_, false, false) => "stays dead",
        };
        let count = seen.count.unwrap_or(0);
        let cause = match self.counts() {
            _ if family == Family::SecondOrder && state > 1 => ", reversed because it was alive one generation ago",
            None if matches!(self.definition(), Definition::ThreeByThree(..)) => " in this arrangement",
            // Cells under a B0 rule are shown relative to the background, so the rule's own counts do not describe
            // them.
            Some([births, _]) if births[0] => "",
            Some([_, survivals]) if is_alive && !will_live => {
                let (fewer, more) = survivals.split_at(count as usize);
                match (fewer.contains(&true), more.contains(&true)) {
                    _ if more[0] && family == Family::Investigator => ", but it is next to a killer",
                    _ if more[0] => ", but it is next to a wall",
                    (true, false) => ", overcrowding",
                    (false, true) => ", loneliness",
                    (true, true) => ", which is not a survival count",
                    (false, false) => "; nothing survives under this rule",
                }
            }
            Some([births, _]) if family == Family::Investigator && !is_alive && births[count as usize] != will_live => {
                if will_live {
                    ", and it is next to an egg"
                } else {
                    ", but a birth next to a catalyst needs a live neighbour"
                }
            }
            _ => "",
        };
        match self.definition() {
            Definition::Ranged(range) if range.is_weighted() => {
                format!("{fate}: its weighted neighbour count is {count}")
            }
            _ => format!("{fate}: {}{cause}", text::counted(count.unsigned_abs(), "neighbour")),
        }
    }
}
