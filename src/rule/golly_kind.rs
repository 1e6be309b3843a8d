//! How Golly classifies a rule, which its scripts can ask about.

use super::definition::{Definition, Rule};
use super::family::Family;
use super::look::Lattice;
use super::neighbourhood::Neighbourhood;

/// One of Golly's algorithms. Each runs only some rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum GollyAlgorithm {
    #[default]
    QuickLife,
    HashLife,
    Generations,
    LargerThanLife,
    VonNeumann,
    Super,
    RuleLoader,
}

impl GollyAlgorithm {
    /// The algorithms in the order in which Golly numbers and tries them.
    pub(crate) const ALL: [Self; 7] = [
        Self::QuickLife,
        Self::HashLife,
        Self::Generations,
        Self::LargerThanLife,
        Self::VonNeumann,
        Self::Super,
        Self::RuleLoader,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::QuickLife => "QuickLife",
            Self::HashLife => "HashLife",
            Self::Generations => "Generations",
            Self::LargerThanLife => "Larger than Life",
            Self::VonNeumann => "JvN",
            Self::Super => "Super",
            Self::RuleLoader => "RuleLoader",
        }
    }

    /// The rule that Golly switches to if this algorithm is chosen for a rule that it cannot run.
    pub(crate) fn default_rule(self) -> &'static str {
        match self {
            Self::QuickLife | Self::HashLife | Self::RuleLoader => "B3/S23",
            Self::Generations => "12/34/3",
            Self::LargerThanLife => "R1,C0,M0,S2..3,B3..3,NM",
            Self::VonNeumann => "JvN29",
            Self::Super => "LifeSuper",
        }
    }

    /// The default base of a step.
    pub(crate) fn default_base(self) -> i64 {
        if matches!(self, Self::QuickLife | Self::LargerThanLife) { 10 } else { 8 }
    }

    /// Returns the first algorithm that runs a rule.
    pub(crate) fn first_for(rule: &Rule) -> Self {
        match rule.definition() {
            Definition::ThreeByThree(_, Family::TwoState) => Self::QuickLife,
            Definition::ThreeByThree(_, Family::Generations(_)) => Self::Generations,
            Definition::ThreeByThree(_, Family::History | Family::Super | Family::Investigator) => Self::Super,
            Definition::Ranged(_) => Self::LargerThanLife,
            Definition::Tabled(tabled) if ["JvN29", "Nobili32", "Hutton32"].contains(&&*tabled.name) => {
                Self::VonNeumann
            }
            // Golly would need a table for the families that it lacks.
            Definition::Tabled(_) | Definition::Circuit(_) | Definition::ThreeByThree(_, Family::SecondOrder) => {
                Self::RuleLoader
            }
        }
    }

    pub(crate) fn runs(self, rule: &Rule) -> bool {
        match (self, Self::first_for(rule)) {
            (Self::HashLife, Self::QuickLife) => rule.period().repeats_after(1),
            // Golly has a tree for Life built in, and until version 4 it ran LifeHistory from a table.
            (Self::RuleLoader, Self::QuickLife) => rule.is_life(),
            (Self::RuleLoader, Self::Super) => rule.text_without_grid() == "LifeHistory",
            (algorithm, first) => algorithm == first,
        }
    }
}

impl Rule {
    /// Returns Golly's name for the kind of grid.
    pub(crate) fn golly_grid_type(&self) -> &'static str {
        let is_von_neumann = match self.definition() {
            Definition::ThreeByThree(base_rule, _) => base_rule.shape == Neighbourhood::VonNeumann,
            Definition::Ranged(range) => range.is_diamond(),
            // Golly gives a tree the square grid, whatever its neighbourhood.
            Definition::Tabled(tabled) => tabled.line_count() > 0 && tabled.diagram.offsets.len() == 5,
            Definition::Circuit(_) => false,
        };
        match self.look().lattice {
            Lattice::Square if is_von_neumann => "von Neumann",
            Lattice::Square => "Square",
            Lattice::Hexagonal => "Hexagonal",
            Lattice::Triangular | Lattice::UpturnedTriangular => "Triangular",
        }
    }
}
