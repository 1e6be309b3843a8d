//! A rule: its neighbours, its family and its grid.

use super::circuit::Circuit;
use super::compile;
use super::error::RuleError;
use super::family::{Family, HISTORY_WALL};
use super::neighbourhood::{CENTRE, Neighbourhood};
use super::range::Range;
use super::table::Table;
use super::three_by_three::ThreeByThree;
use crate::topology::Topology;
use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

/// A cellular automaton and the grid that it runs on.
///
/// Parse one from any usual spelling; it prints in Golly's canonical form. The default is
/// Conway's Life on the infinite plane.
///
/// ```
/// let rule: lifeloom::Rule = "highlife:t64".parse()?;
/// assert_eq!(rule.to_string(), "B36/S23:T64,64");
/// # Ok::<(), lifeloom::RuleError>(())
/// ```
#[derive(Clone)]
pub struct Rule {
    law: Arc<Law>,
    topology: Topology,
}

struct Law {
    neighbours: Neighbours,
    family: Family,
    circuits: OnceLock<Vec<Circuit>>,
}

/// The test of its surroundings that decides whether a cell *fires*: is born, or survives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Neighbours {
    ThreeByThree(ThreeByThree),
    Ranged(Range),
}

impl Rule {
    pub(super) fn from_parts(neighbours: Neighbours, family: Family) -> Self {
        Self { law: Arc::new(Law { neighbours, family, circuits: OnceLock::new() }), topology: Topology::PLANE }
    }

    /// The number of cell states, the dead one included.
    pub fn states(&self) -> u16 {
        self.family().states()
    }

    /// Whether a simulation can also run backwards.
    pub fn is_reversible(&self) -> bool {
        self.family() == Family::SecondOrder
    }

    pub(crate) fn family(&self) -> Family {
        self.law.family
    }

    pub(crate) fn neighbours(&self) -> &Neighbours {
        &self.law.neighbours
    }

    pub(crate) fn near(&self) -> Option<&ThreeByThree> {
        match self.neighbours() {
            Neighbours::ThreeByThree(near) => Some(near),
            Neighbours::Ranged(_) => None,
        }
    }

    pub(crate) fn topology(&self) -> Topology {
        self.topology
    }

    /// The same automaton on another grid.
    pub(crate) fn on(&self, mut topology: Topology) -> Result<Self, String> {
        if let Neighbours::Ranged(range) = self.neighbours() {
            topology = range.fit_grid(topology)?;
        }
        Ok(Self { law: self.law.clone(), topology })
    }

    /// The rule for a world with x and y exchanged.
    pub(crate) fn transposed(&self) -> Self {
        let exchanged = |index: usize| (0..9).map(|cell| (index >> cell & 1) << (cell % 3 * 3 + cell / 3)).sum();
        let law = self.near().map_or(self.law.clone(), |near| {
            let table = Table::from_fn(|index| near.table().get(exchanged(index)));
            Self::from_parts(Neighbours::ThreeByThree(ThreeByThree::new(near.shape, table)), self.family()).law
        });
        Self { law, topology: self.topology.transposed() }
    }

    /// The same automaton on the infinite plane, unless it cannot run there.
    pub(crate) fn on_the_plane(&self) -> Self {
        self.on(Topology::PLANE).unwrap_or_else(|_| self.clone())
    }

    /// The same family and neighbourhood with other counts for birth and survival, on the plane.
    pub(crate) fn with_counts(&self, counts: &[Vec<bool>; 2]) -> Result<Self, RuleError> {
        let shape = self.near().map_or(Neighbourhood::Moore, |near| near.shape);
        let table = Table::from_fn(|index| counts[usize::from(index & CENTRE != 0)][shape.count(index)]);
        // By way of its spelling, so that the parser's checks apply.
        Self::from_parts(Neighbours::ThreeByThree(ThreeByThree::new(shape, table)), self.family()).law_text().parse()
    }

    /// Bits needed for a state.
    pub(crate) fn planes(&self) -> usize {
        (self.states() - 1).ilog2() as usize + 1
    }

    /// How far a cell sees.
    pub(crate) fn reach(&self) -> i64 {
        match self.neighbours() {
            Neighbours::ThreeByThree(_) => 1,
            Neighbours::Ranged(range) => range.radius.into(),
        }
    }

    /// Conway's Life in any spelling, on any grid.
    pub(crate) fn is_life(&self) -> bool {
        self.states() == 2 && self.near().map(ThreeByThree::table) == Self::default().near().map(ThreeByThree::table)
    }

    pub(crate) fn is_hexagonal(&self) -> bool {
        self.near().is_some_and(|near| near.shape == Neighbourhood::Hexagonal)
    }

    /// Whether even and odd generations follow different tables, as B0 rules do.
    pub(crate) fn alternates(&self) -> bool {
        self.near().is_some_and(|near| near.applied(false) != near.applied(true))
    }

    /// Whether an empty grid stays empty.
    pub(crate) fn keeps_empty(&self) -> bool {
        let spontaneous = matches!(self.neighbours(), Neighbours::Ranged(range) if range.fires(false, 0));
        !spontaneous && self.topology.wall() != Some(1)
    }

    /// Whether a halo, once filled, evolves as the cells that it copies do. A twisted edge
    /// reflects the halo, so there only a symmetric rule keeps it true.
    pub(crate) fn halo_stays_true(&self) -> bool {
        !self.topology.is_twisted() || self.near().is_none_or(ThreeByThree::is_symmetric)
    }

    /// One circuit, or one for even and one for odd generations. None for Larger than Life.
    pub(crate) fn circuits(&self) -> &[Circuit] {
        self.law.circuits.get_or_init(|| {
            let phases = if self.alternates() { &[false, true][..] } else { &[false] };
            let compile = |near| phases.iter().map(|&odd| compile::circuit(near, odd, self.family())).collect();
            self.near().map(compile).unwrap_or_default()
        })
    }

    /// The live cells that count towards the fate of the one at offset `(0, 0)`.
    pub(crate) fn live_neighbours(&self, state_at: impl Fn(i64, i64) -> u8) -> u32 {
        let alive = |&(dx, dy): &(i64, i64)| self.family().is_alive(state_at(dx, dy));
        match self.neighbours() {
            Neighbours::ThreeByThree(near) => near.shape.offsets().filter(alive).count() as u32,
            Neighbours::Ranged(range) => range.offsets().filter(alive).count() as u32,
        }
    }

    /// The definition of the rule: the next state of the cell at offset `(0, 0)`.
    pub(crate) fn next_state(&self, odd: bool, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        let (family, state) = (self.family(), state_at(0, 0));
        let alive = family.is_alive(state);
        let fires = match self.neighbours() {
            Neighbours::Ranged(range) => range.fires(alive, self.live_neighbours(&state_at)),
            Neighbours::ThreeByThree(near) => {
                let index = super::neighbourhood::OFFSETS
                    .iter()
                    .fold(0, |index, &(dx, dy)| index << 1 | usize::from(family.is_alive(state_at(dx, dy))));
                let walled = family == Family::History
                    && alive
                    && near.shape.offsets().any(|(dx, dy)| state_at(dx, dy) == HISTORY_WALL);
                near.applied(odd).get(index) && !walled
            }
        };
        family.next(state, fires)
    }

    /// The canonical spelling without the grid.
    pub(crate) fn law_text(&self) -> String {
        match (self.neighbours(), self.family()) {
            (Neighbours::Ranged(range), family) => range.spelling(family.states()),
            (Neighbours::ThreeByThree(near), Family::TwoState) => near.spelling(None),
            (Neighbours::ThreeByThree(near), Family::Generations(states)) => near.spelling(Some(states)),
            (Neighbours::ThreeByThree(near), Family::SecondOrder) => near.spelling(None) + "SecondOrder",
            (Neighbours::ThreeByThree(near), Family::History) => match near.spelling(None).as_str() {
                "B3/S23" => "LifeHistory".into(),
                other => format!("{other}History"),
            },
        }
    }
}

impl Default for Rule {
    fn default() -> Self {
        static LIFE: LazyLock<Rule> = LazyLock::new(|| "B3/S23".parse().expect("Life is a valid rule"));
        LIFE.clone()
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.topology == other.topology && self.family() == other.family() && self.neighbours() == other.neighbours()
    }
}

impl Eq for Rule {}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.topology.is_plane() { "" } else { ":" };
        write!(f, "{}{colon}{}", self.law_text(), self.topology)
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
