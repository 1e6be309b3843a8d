//! The [`Rule`] type, and the questions that the rest of the crate can ask about a rule.

use super::circuit::{Circuit, Effort};
use super::circuit_rules::CircuitRule;
use super::diagram::Diagram;
use super::family::Family;
use super::look::Look;
use super::neighbourhood::Neighbourhood;
use super::period::{Period, Phase};
use super::ranged::{Count, RangedRule};
use super::ranged_circuit::RangedCircuit;
use super::tabled::Tabled;
use super::three_by_three::{self, ThreeByThree};
use super::{compile, diagram_circuit};
use crate::topology::{GridError, Topology};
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
    automaton: Arc<Automaton>,
    topology: Topology,
}

/// A rule without its grid: the definition, and the forms that are derived from it on first use.
struct Automaton {
    definition: Definition,
    /// The circuits, indexed by [`Effort`].
    circuits: [OnceLock<Vec<Circuit>>; 3],
    count: OnceLock<Count>,
    ranged_circuits: OnceLock<Vec<RangedCircuit>>,
    look: OnceLock<Arc<Look>>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Definition {
    ThreeByThree(ThreeByThree, Family),
    Ranged(RangedRule),
    Tabled(Arc<Tabled>),
    Circuit(CircuitRule),
}

/// How an engine computes the next generation. Every phase of a rule's [`Period`] has the same kind of transition.
#[derive(Clone, Copy)]
pub(crate) enum Transition<'a> {
    /// Gates over the bit planes of the 3x3 cells. [`Rule::circuits`] has one circuit for each phase in time.
    Circuit,
    /// A decision diagram over the states of the 3x3 cells. It is the same in every phase.
    Diagram(&'a Diagram),
    /// A weighted count over a range, with the sums that give a live cell in each phase.
    Count(&'a Count),
    /// Gates over the bit planes of cells that may be further away, with one circuit for each phase in time.
    RangedCircuit(&'a [RangedCircuit]),
}

/// How a reversible rule runs backwards.
pub(crate) enum Reversal {
    /// Each cell's present and previous generation change places, and the same rule is run.
    SwapGenerations,
    /// This rule is run, starting at the negative of the present generation.
    Inverse(Rule),
}

impl Rule {
    pub(super) fn from_definition(definition: Definition) -> Self {
        let automaton = Automaton {
            definition,
            circuits: Default::default(),
            count: OnceLock::new(),
            ranged_circuits: OnceLock::new(),
            look: OnceLock::new(),
        };
        Self { automaton: Arc::new(automaton), topology: Topology::PLANE }
    }

    pub(super) fn definition(&self) -> &Definition {
        &self.automaton.definition
    }

    /// The number of cell states, the dead one included.
    pub fn states(&self) -> u16 {
        match self.definition() {
            Definition::ThreeByThree(_, family) => family.states(),
            Definition::Ranged(range) => range.states,
            Definition::Tabled(tabled) => tabled.diagram.states,
            Definition::Circuit(rule) => rule.family.states(),
        }
    }

    /// Whether a simulation can also run backwards.
    pub fn is_reversible(&self) -> bool {
        match self.definition() {
            Definition::ThreeByThree(_, family) => *family == Family::SecondOrder,
            // A block that crosses a dead or live edge loses the cells beyond it.
            Definition::Circuit(rule) => {
                rule.has_inverse && (self.topology.is_plane() || self.topology.wall().is_none())
            }
            Definition::Ranged(_) | Definition::Tabled(_) => false,
        }
    }

    /// Returns how the rule runs backwards, or `None` if it cannot.
    pub(crate) fn reversal(&self) -> Option<Reversal> {
        match self.definition() {
            _ if !self.is_reversible() => None,
            Definition::Circuit(rule) => {
                let inverse = Self::from_definition(Definition::Circuit(rule.inverse()?));
                Some(Reversal::Inverse(inverse.on_unchecked(self.topology)))
            }
            _ => Some(Reversal::SwapGenerations),
        }
    }

    /// The number of states that a soup is made of. It is more than two only where two states would not be active.
    pub(crate) fn soup_states(&self) -> u16 {
        if let Definition::Circuit(rule) = self.definition() { rule.family.soup_states() } else { 2 }
    }

    /// Whether empty space is alive in every other generation.
    pub(crate) fn has_blinking_background(&self) -> bool {
        match self.definition() {
            Definition::ThreeByThree(base_rule, _) => base_rule.table().get(0) && base_rule.phases() > 1,
            Definition::Ranged(range) => range.period().time > 1,
            Definition::Tabled(_) => false,
            Definition::Circuit(rule) => rule.family.has_blinking_background(),
        }
    }

    /// The number of bits that a state needs.
    pub(crate) fn planes(&self) -> usize {
        (self.states() - 1).ilog2() as usize + 1
    }

    /// The distance to the furthest neighbour that affects a cell.
    pub(crate) fn reach(&self) -> i64 {
        match self.definition() {
            Definition::ThreeByThree(..) | Definition::Tabled(_) => 1,
            Definition::Ranged(range) => range.reach(),
            Definition::Circuit(rule) => rule.family.reach(),
        }
    }

    pub(crate) fn period(&self) -> Period {
        match self.definition() {
            Definition::ThreeByThree(base_rule, _) => Period { time: base_rule.phases(), ..Period::UNIFORM },
            Definition::Ranged(range) => range.period(),
            Definition::Tabled(_) => Period::UNIFORM,
            Definition::Circuit(rule) => rule.family.period(),
        }
    }

    /// The transition in the form in which the rule defines it. Asking for it compiles no 3x3 circuit.
    pub(crate) fn transition(&self) -> Transition<'_> {
        match self.definition() {
            Definition::ThreeByThree(..) => Transition::Circuit,
            Definition::Ranged(range) => Transition::Count(self.automaton.count.get_or_init(|| Count::new(range))),
            Definition::Tabled(tabled) => Transition::Diagram(&tabled.diagram),
            Definition::Circuit(_) if self.reach() == 1 => Transition::Circuit,
            Definition::Circuit(rule) => {
                let compile = || rule.circuits(Effort::Thorough).iter().map(RangedCircuit::new).collect();
                Transition::RangedCircuit(self.automaton.ranged_circuits.get_or_init(compile))
            }
        }
    }

    /// Like [`Self::transition`], but a diagram is compiled to a circuit if that circuit is small enough to be faster.
    pub(crate) fn fastest_transition(&self, effort: Effort) -> Transition<'_> {
        match self.transition() {
            Transition::Diagram(_) if !self.circuits_with(effort).is_empty() => Transition::Circuit,
            transition => transition,
        }
    }

    /// The decision diagram of a table-based rule, even if the rule also has a circuit.
    pub(crate) fn diagram(&self) -> Option<&Diagram> {
        if let Definition::Tabled(tabled) = self.definition() { Some(&tabled.diagram) } else { None }
    }

    /// One circuit for each phase in time. The list is empty if the transition cannot be a 3x3 circuit.
    pub(crate) fn circuits(&self) -> &[Circuit] {
        self.circuits_with(Effort::Thorough)
    }

    pub(crate) fn circuits_with(&self, effort: Effort) -> &[Circuit] {
        self.automaton.circuits[effort as usize].get_or_init(|| match self.definition() {
            Definition::ThreeByThree(base_rule, family) if effort == Effort::ThreeInput => {
                let smaller = |(phase, two_input): (usize, &Circuit)| {
                    let searched = compile::circuit(base_rule, phase, *family, effort).fused();
                    std::cmp::min_by_key(searched, two_input.fused(), Circuit::logic_gates)
                };
                self.circuits().iter().enumerate().map(smaller).collect()
            }
            _ if effort == Effort::ThreeInput => self.circuits().iter().map(Circuit::fused).collect(),
            Definition::ThreeByThree(base_rule, family) => {
                (0..base_rule.phases()).map(|phase| compile::circuit(base_rule, phase, *family, effort)).collect()
            }
            Definition::Circuit(rule) if self.reach() == 1 => rule.circuits(effort),
            Definition::Ranged(_) | Definition::Circuit(_) => Vec::new(),
            Definition::Tabled(tabled) => {
                diagram_circuit::compile_if_small(&tabled.diagram, effort).into_iter().collect()
            }
        })
    }

    /// For a two-state rule that depends only on the number of live Moore neighbours, returns the counts that give a
    /// live cell: first for a dead cell, and then for a live one.
    pub(crate) fn moore_counts(&self, phase: usize) -> Option<[Vec<bool>; 2]> {
        let Definition::ThreeByThree(base_rule, family) = self.definition() else { return None };
        if family.states() != 2 {
            return None;
        }
        three_by_three::counts(base_rule.applied(phase), Neighbourhood::Moore)
    }

    pub(crate) fn look(&self) -> &Arc<Look> {
        self.automaton.look.get_or_init(|| match self.definition() {
            Definition::ThreeByThree(base_rule, family) => Arc::new(family.look(base_rule.shape.lattice())),
            Definition::Ranged(range) => Arc::new(Family::Generations(range.states).look(range.lattice())),
            Definition::Tabled(tabled) => tabled.look.clone(),
            Definition::Circuit(rule) => Arc::new(rule.family.look()),
        })
    }

    pub(crate) fn topology(&self) -> Topology {
        self.topology
    }

    /// The same automaton on another grid.
    pub(crate) fn on(&self, topology: Topology) -> Result<Self, GridError> {
        match self.definition() {
            Definition::Ranged(range) => {
                let (range, topology) = range.on_grid(topology)?;
                Ok(Self::from_definition(Definition::Ranged(range)).on_unchecked(topology))
            }
            Definition::Tabled(tabled) if !tabled.keeps_empty() && !topology.is_bounded() => {
                Err(GridError::RuleFillsEmptySpace)
            }
            Definition::Circuit(rule) => match rule.on_grid(topology)? {
                adapted if adapted == *rule => Ok(self.on_unchecked(topology)),
                adapted => Ok(Self::from_definition(Definition::Circuit(adapted)).on_unchecked(topology)),
            },
            _ => Ok(self.on_unchecked(topology)),
        }
    }

    /// Replaces the grid without checking it or adapting the rule, so the transition stays exactly the same.
    pub(crate) fn on_unchecked(&self, topology: Topology) -> Self {
        Self { automaton: self.automaton.clone(), topology }
    }

    /// The same automaton on the infinite plane. A rule that cannot run there is returned unchanged.
    pub(crate) fn on_the_plane(&self) -> Self {
        self.on(Topology::PLANE).unwrap_or_else(|_| self.clone())
    }

    /// The rule for a world with x and y swapped. Returns `None` for a ranged rule whose neighbourhood may change by
    /// that.
    pub(crate) fn transposed(&self) -> Option<Self> {
        let rule = match self.definition() {
            // These rules do not change, so cloning them keeps their compiled circuits.
            Definition::ThreeByThree(base_rule, _) if base_rule.is_own_transpose() => self.clone(),
            Definition::Tabled(tabled) if tabled.is_symmetric() => self.clone(),
            Definition::Circuit(rule) if rule.family.is_symmetric() => self.clone(),
            Definition::Circuit(rule) => Self::from_definition(Definition::Circuit(rule.transposed())),
            Definition::ThreeByThree(base_rule, family) => {
                Self::from_definition(Definition::ThreeByThree(base_rule.transposed(), *family))
            }
            Definition::Ranged(range) if range.is_own_transpose() => self.clone(),
            Definition::Ranged(_) => return None,
            Definition::Tabled(tabled) => Self::from_definition(Definition::Tabled(Arc::new(tabled.transposed()))),
        };
        Some(rule.on_unchecked(self.topology.transposed()))
    }

    /// The birth counts and the survival counts, if the rule is written with counts alone.
    pub(crate) fn counts(&self) -> Option<[Vec<bool>; 2]> {
        if let Definition::ThreeByThree(base_rule, _) = self.definition() { base_rule.counts() } else { None }
    }

    /// Returns whether this is Conway's Life, in any spelling and on any grid.
    pub(crate) fn is_life(&self) -> bool {
        self.states() == 2 && self.has_same_live_cells(&Self::default())
    }

    /// Returns whether live cells evolve the same way under both rules, ignoring any marks, as with Life and
    /// LifeHistory.
    pub(crate) fn has_same_live_cells(&self, other: &Self) -> bool {
        match (self.definition(), other.definition()) {
            (Definition::ThreeByThree(own, family), Definition::ThreeByThree(others, other_family)) => {
                let are_alike =
                    family == other_family || family.has_two_state_dynamics() && other_family.has_two_state_dynamics();
                are_alike && own.has_same_tables(others)
            }
            (own, others) => {
                own == others || self.text_without_grid() == other.text_without_grid() && self.file_text().is_none()
            }
        }
    }

    /// The state that each state becomes when a pattern is moved to another rule. Returns `None` if no state changes.
    pub(crate) fn conversion_to(&self, other: &Self) -> Option<Vec<u8>> {
        let family = |rule: &Self| match rule.definition() {
            Definition::ThreeByThree(_, family) => Some(*family),
            Definition::Ranged(range) => Some(Family::Generations(range.states)),
            Definition::Tabled(_) | Definition::Circuit(_) => None,
        };
        let converted = |state: u8| match (family(self), family(other)) {
            (Some(from), Some(to)) => from.converted(state, to),
            _ if u16::from(state) < other.states() => state,
            _ => self.look().is_alive(state).into(),
        };
        let states: Vec<u8> = (0..self.states()).map(|state| converted(state as u8)).collect();
        states.iter().enumerate().any(|(from, &to)| from != usize::from(to)).then_some(states)
    }

    /// Whether an empty grid stays empty.
    pub(crate) fn keeps_empty(&self) -> bool {
        let stays_empty = match self.definition() {
            Definition::ThreeByThree(..) => true,
            Definition::Ranged(range) => range.keeps_empty(),
            Definition::Tabled(tabled) => tabled.keeps_empty(),
            Definition::Circuit(rule) => rule.keeps_empty,
        };
        stays_empty && self.topology.wall() != Some(1)
    }

    /// Returns whether a halo (a border of cells copied from across the edges) evolves like the cells that it copies. A
    /// twisted edge reflects the halo, so there the rule must be symmetric.
    pub(crate) fn allows_deep_halo(&self) -> bool {
        !self.topology.is_twisted()
            || match self.definition() {
                Definition::ThreeByThree(base_rule, family) => {
                    base_rule.is_symmetric()
                        && (base_rule.shape != Neighbourhood::Hexagonal || !family.depends_on_neighbour_states())
                }
                Definition::Ranged(_) => true,
                Definition::Tabled(tabled) => tabled.is_symmetric(),
                Definition::Circuit(rule) => rule.family.is_symmetric(),
            }
    }

    /// The next state of the cell at offset `(0, 0)`.
    pub(crate) fn next_state(&self, phase: Phase, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        match self.definition() {
            Definition::Tabled(tabled) => tabled.diagram.next_state(state_at),
            _ => self.defined_state(phase, state_at),
        }
    }

    /// Like [`Self::next_state`], but reads the definition directly and uses nothing that was compiled.
    pub(crate) fn defined_state(&self, phase: Phase, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        match self.definition() {
            Definition::ThreeByThree(base_rule, family) => {
                family.next_state(base_rule.applied(phase.time), base_rule.shape, state_at)
            }
            Definition::Ranged(range) => range.next_state(phase, state_at),
            Definition::Tabled(tabled) => tabled.defined_state(state_at),
            Definition::Circuit(rule) => rule.next_state(phase, &state_at),
        }
    }

    /// The approximate cost of [`Self::defined_state`], as the number of cells and table lines that it reads.
    pub(crate) fn definition_work(&self) -> u64 {
        let lines = if let Definition::Tabled(tabled) = self.definition() { tabled.line_count() } else { 0 };
        (2 * self.reach() as u64 + 1).pow(2) + lines
    }

    /// The canonical spelling without the grid.
    pub(crate) fn text_without_grid(&self) -> String {
        match self.definition() {
            Definition::ThreeByThree(base_rule, family) => family.spelling(base_rule),
            Definition::Ranged(range) => range.spelling(),
            Definition::Tabled(tabled) => tabled.name.clone(),
            Definition::Circuit(rule) => rule.family.spelling(),
        }
    }

    /// A text that differs between any two transitions, even if their rules have the same name.
    pub(crate) fn fingerprint(&self) -> String {
        match self.definition() {
            Definition::Tabled(tabled) => format!("{} {:x}", tabled.name, tabled.diagram.hash_value()),
            Definition::Circuit(rule) => format!("{} {}", rule.fingerprint, self.keeps_empty()),
            _ => format!("{} {}", self.text_without_grid(), self.keeps_empty()),
        }
    }

    /// The `@RULE` text that must be saved with a pattern, or `None` if the rule's spelling is enough.
    pub(crate) fn file_text(&self) -> Option<&str> {
        if let Definition::Tabled(tabled) = self.definition() { tabled.text.as_deref() } else { None }
    }

    pub(crate) fn is_two_state_or_generations(&self) -> bool {
        matches!(self.definition(), Definition::ThreeByThree(_, Family::TwoState | Family::Generations(_)))
    }

    /// Whether Golly runs it with the algorithms that know only two states.
    pub(crate) fn is_plain_two_state(&self) -> bool {
        matches!(self.definition(), Definition::ThreeByThree(_, Family::TwoState))
    }
}

#[cfg(test)]
impl Rule {
    /// Returns a rule that applies some two-state rules in turn, so that tests can try any period in time.
    pub(crate) fn cycling_through(rules: &[Self]) -> Self {
        let tables = rules.iter().map(|rule| match rule.definition() {
            Definition::ThreeByThree(base_rule, _) => base_rule.table(),
            _ => panic!("{rule} has no truth table"),
        });
        Self::from_definition(Definition::ThreeByThree(
            ThreeByThree::cycling_through(tables.collect()),
            Family::TwoState,
        ))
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
        self.topology == other.topology
            && (Arc::ptr_eq(&self.automaton, &other.automaton) || self.definition() == other.definition())
    }
}

impl Eq for Rule {}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.topology.is_plane() { "" } else { ":" };
        write!(f, "{}{colon}{}", self.text_without_grid(), self.topology)
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
