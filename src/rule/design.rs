//! Lets the rule editor change one part of a rule at a time. Each change writes a spelling and parses it, so that the
//! parser's checks apply.

use super::definition::{Definition, Rule};
use super::error::RuleError;
use super::family::Family;
use super::hensel;
use super::neighbourhood::{CENTRE, Neighbourhood, OFFSETS};
use super::ranged::Bands;
use super::three_by_three::ThreeByThree;
use super::truth_table::TruthTable;

/// One arrangement of live neighbours around a cell, together with its rotations and reflections.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Arrangement {
    pub is_survival: bool,
    pub count: usize,
    /// The arrangement's letter in Hensel notation, if its count has several arrangements.
    pub letter: Option<char>,
    pub is_on: bool,
    /// One example of the arrangement, as a table index.
    index: usize,
    shape: Neighbourhood,
}

impl Arrangement {
    /// The centre and its neighbours, and whether each is alive.
    pub(crate) fn cells(self) -> impl Iterator<Item = ((i64, i64), bool)> {
        let bits = OFFSETS.into_iter().zip((0..9).rev().map(|bit| 1 << bit));
        bits.filter(move |(_, bit)| (self.shape.mask() | CENTRE) & bit != 0)
            .map(move |(at, bit)| (at, self.index & bit != 0))
    }

    fn holds(self, index: usize) -> bool {
        (index & CENTRE != 0, self.shape.count(index)) == (self.is_survival, self.count)
            && self.letter.is_none_or(|letter| hensel::letter_of(self.shape, index) == Some(letter))
    }
}

/// The kinds of neighbourhood that the rule editor offers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NeighbourhoodKind {
    Eight,
    Hexagonal,
    Four,
    Range,
}

impl Rule {
    /// The 3x3 rule and its family, if the rule is written with counts and letters.
    fn isotropic(&self) -> Option<(&ThreeByThree, Family)> {
        match self.definition() {
            Definition::ThreeByThree(base_rule, family) if !base_rule.has_own_spelling() => Some((base_rule, *family)),
            _ => None,
        }
    }

    /// Lists the births and then the survivals, by count. It is empty for a rule that is not written with counts and
    /// letters.
    pub(crate) fn arrangements(&self) -> Vec<Arrangement> {
        let Some((base_rule, _)) = self.isotropic() else { return Vec::new() };
        let shape = base_rule.shape;
        let mut all = Vec::new();
        for centre in [0, CENTRE] {
            for count in 0..=shape.size() {
                let mut examples: Vec<_> =
                    hensel::letters(shape, count).map(|(letter, index)| (Some(letter), index)).collect();
                if examples.is_empty() {
                    let is_example = |&index: &usize| index & !shape.mask() == 0 && shape.count(index) == count;
                    examples.extend((0..TruthTable::ENTRIES).rfind(is_example).map(|index| (None, index)));
                }
                for (letter, neighbours) in examples {
                    let index = neighbours | centre;
                    let is_on = base_rule.table().get(index);
                    all.push(Arrangement { is_survival: centre != 0, count, letter, is_on, index, shape });
                }
            }
        }
        all
    }

    /// A rule on the plane that has those of the [`Self::arrangements`] for which `is_on` is true.
    pub(crate) fn with_arrangements(&self, mut is_on: impl FnMut(Arrangement) -> bool) -> Result<Self, RuleError> {
        let Some((base_rule, family)) = self.isotropic() else { return Ok(self.on_the_plane()) };
        let chosen: Vec<Arrangement> =
            self.arrangements().into_iter().filter(|&arrangement| is_on(arrangement)).collect();
        let table = TruthTable::from_fn(|index| chosen.iter().any(|arrangement| arrangement.holds(index)));
        family.spelling(&ThreeByThree::new(base_rule.shape, table)).parse()
    }

    pub(crate) fn bands(&self) -> Option<Bands> {
        if let Definition::Ranged(range) = self.definition() { range.bands() } else { None }
    }

    /// The kind of neighbourhood, or `None` if the editor cannot change it.
    pub(crate) fn neighbourhood_kind(&self) -> Option<NeighbourhoodKind> {
        match self.isotropic().map(|(base_rule, _)| base_rule.shape) {
            Some(Neighbourhood::Moore) => Some(NeighbourhoodKind::Eight),
            Some(Neighbourhood::Hexagonal) => Some(NeighbourhoodKind::Hexagonal),
            Some(Neighbourhood::VonNeumann) => Some(NeighbourhoodKind::Four),
            None => self.bands().map(|_| NeighbourhoodKind::Range),
        }
    }

    /// A rule on the plane with another kind of neighbourhood. A count stays on if any of its arrangements was on. A
    /// change to a range starts from Bosco's rule, and a change from a range starts from Life.
    pub(crate) fn with_neighbourhood_kind(&self, kind: NeighbourhoodKind) -> Result<Self, RuleError> {
        let shape = match kind {
            NeighbourhoodKind::Eight => Neighbourhood::Moore,
            NeighbourhoodKind::Hexagonal => Neighbourhood::Hexagonal,
            NeighbourhoodKind::Four => Neighbourhood::VonNeumann,
            NeighbourhoodKind::Range => return "Bosco".parse::<Self>()?.with_states(self.fading_states().unwrap_or(2)),
        };
        let start =
            if self.isotropic().is_some() { self.clone() } else { Self::default().with_states(self.states())? };
        let before = start.arrangements();
        let family = start.isotropic().map_or(Family::TwoState, |(_, family)| family);
        let table = TruthTable::from_fn(|index| {
            before.iter().any(|arrangement| {
                arrangement.is_on
                    && (arrangement.is_survival, arrangement.count) == (index & CENTRE != 0, shape.count(index))
            })
        });
        family.spelling(&ThreeByThree::new(shape, table)).parse()
    }

    /// The number of states, if that can be changed.
    pub(crate) fn fading_states(&self) -> Option<u16> {
        let is_fading = self.isotropic().is_some() && self.is_two_state_or_generations() || self.bands().is_some();
        is_fading.then(|| self.states())
    }

    /// A rule on the plane with another number of states.
    pub(crate) fn with_states(&self, states: u16) -> Result<Self, RuleError> {
        match (self.isotropic(), self.bands()) {
            (Some((base_rule, _)), _) => base_rule.spelling(Some(states).filter(|&states| states > 2)).parse(),
            (_, Some(bands)) => Bands { states, ..bands }.spelling().parse(),
            _ => Ok(self.on_the_plane()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::rule;

    #[test]
    fn a_rule_is_made_again_from_its_arrangements() {
        for (text, count) in
            [("B3/S2-i34q", 102), ("B2o/S2m34H", 26), ("B13/S04V", 10), ("345/2a/4", 102), ("LifeHistory", 102)]
        {
            assert_eq!(rule(text).arrangements().len(), count, "{text}");
            assert_eq!(rule(text).with_arrangements(|arrangement| arrangement.is_on), Ok(rule(text)));
        }
    }

    #[test]
    fn one_part_changes_at_a_time() {
        assert_eq!(rule("B3/S2-i3").with_states(4), Ok(rule("2-i3/3/4")));
        assert_eq!(rule("345/2/4").with_states(2), Ok(rule("B2/S345")));
        assert_eq!(rule("B2a7/S3").with_neighbourhood_kind(NeighbourhoodKind::Hexagonal), Ok(rule("B2/S3H")));
        assert_eq!(
            rule("345/2/4")
                .with_neighbourhood_kind(NeighbourhoodKind::Range)
                .unwrap()
                .with_neighbourhood_kind(NeighbourhoodKind::Eight),
            Ok(rule("23/3/4"))
        );
        let wider = rule("Bosco").bands().unwrap().resized(10, 'M').unwrap();
        assert_eq!(wider.spelling(), "R10,C2,M1,S124..211,B124..164,NM");
    }
}
