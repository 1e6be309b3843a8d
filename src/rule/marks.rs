//! Simplifies History and Super rules to rules without their trails and other marks.

use super::definition::{Definition, Rule};
use super::diagram::Diagram;
use super::family::Family;
use super::icons::LazyIcons;
use super::neighbourhood::Neighbourhood;
use super::super_states::WALL;
use super::tabled::Tabled;
use std::sync::Arc;

/// A rule whose live cells evolve as under the original. Its only states are dead, alive and perhaps [`Self::WALL`].
pub(crate) struct Unmarked {
    pub rule: Rule,
    /// For each state of the original rule, the corresponding state of this one.
    pub states: Vec<u8>,
}

impl Unmarked {
    pub(crate) const WALL: u8 = 2;
}

impl Rule {
    /// Returns `None` if the rule has no marks to remove. `has_state` says whether the world has any cell in a state.
    pub(crate) fn unmarked(&self, has_state: impl Fn(u8) -> bool) -> Option<Unmarked> {
        let Definition::ThreeByThree(base_rule, family @ (Family::History | Family::Super)) = self.definition() else {
            return None;
        };
        let plain = |state: u8| if state == WALL { Unmarked::WALL } else { family.is_alive(state).into() };
        let states = (0..family.states() as u8).map(plain).collect();
        if !has_state(WALL) {
            let rule = Self::from_definition(Definition::ThreeByThree(base_rule.clone(), Family::TwoState));
            return Some(Unmarked { rule: rule.on_unchecked(self.topology()), states });
        }
        if self.period().time > 1 {
            return None;
        }
        let marked = |state: u8| if state == Unmarked::WALL { WALL } else { state };
        let offsets: Vec<(i64, i64)> = Neighbourhood::Moore.offsets().collect();
        let next = |centre: u8, around: [u8; 8]| {
            let state_at = |dx, dy| offsets.iter().position(|&at| at == (dx, dy)).map_or(centre, |at| around[at]);
            plain(family.next_state(base_rule.applied(0), base_rule.shape, |dx, dy| marked(state_at(dx, dy))))
        };
        let diagram = Diagram::from_fn(3, offsets[..].try_into().ok()?, |_, _, state| state, next);
        let names_and_colours = vec![Default::default(); 3];
        let tabled = Tabled::built_in(
            format!("{} unmarked", self.text_without_grid()),
            diagram,
            names_and_colours,
            LazyIcons::default(),
        );
        Some(Unmarked {
            rule: Self::from_definition(Definition::Tabled(Arc::new(tabled))).on_unchecked(self.topology()),
            states,
        })
    }
}
