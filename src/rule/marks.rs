//! Sees through the marks that History and Super rules leave.

use super::definition::{Definition, Rule};
use super::diagram::Diagram;
use super::family::Family;
use super::icons::LazyIcons;
use super::neighbourhood::Neighbourhood;
use super::super_states::WALL;
use super::tabled::Tabled;
use std::sync::Arc;

/// A rule with no states but dead, alive and perhaps [`Self::WALL`], under which live cells evolve alike.
pub(crate) struct Unmarked {
    pub rule: Rule,
    /// What each state of the first rule is under this one.
    pub states: Vec<u8>,
}

impl Unmarked {
    pub(crate) const WALL: u8 = 2;
}

impl Rule {
    /// `None` for a rule without marks. `has_state` says whether the world has a cell in some state.
    pub(crate) fn unmarked(&self, has_state: impl Fn(u8) -> bool) -> Option<Unmarked> {
        let Definition::ThreeByThree(near, family @ (Family::History | Family::Super)) = self.definition() else {
            return None;
        };
        let plain = |state: u8| if state == WALL { Unmarked::WALL } else { family.is_alive(state).into() };
        let states = (0..family.states() as u8).map(plain).collect();
        if !has_state(WALL) {
            let rule = Self::on_plane(Definition::ThreeByThree(near.clone(), Family::TwoState));
            return Some(Unmarked { rule: rule.standing_on(self.topology()), states });
        }
        if self.alternates() {
            return None;
        }
        let marked = |state: u8| if state == Unmarked::WALL { WALL } else { state };
        let offsets: Vec<(i64, i64)> = Neighbourhood::Moore.offsets().collect();
        let next = |centre: u8, around: [u8; 8]| {
            let state_at = |dx, dy| offsets.iter().position(|&at| at == (dx, dy)).map_or(centre, |at| around[at]);
            plain(family.next_state(near.applied(false), near.shape, |dx, dy| marked(state_at(dx, dy))))
        };
        let diagram = Diagram::from_fn(3, offsets[..].try_into().ok()?, |_, _, state| state, next);
        let described = vec![Default::default(); 3];
        let tabled =
            Tabled::built_in(format!("{} unmarked", self.law_text()), diagram, described, LazyIcons::default());
        Some(Unmarked {
            rule: Self::on_plane(Definition::Tabled(Arc::new(tabled))).standing_on(self.topology()),
            states,
        })
    }
}
