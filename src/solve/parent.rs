//! Finds a pattern that becomes a given one.

use super::answer::{Answer, Outcome, Solution};
use super::constraints::Constraints;
use super::error::SolveError;
use super::limits::Limits;
use super::parent_box::ParentBox;
use super::reference;
use super::resources::{self, Resources};
use super::side_by_side::{SideBySide, Step};
use crate::format::Document;
use crate::geometry::Area;
use crate::{BigInt, Pattern, Rect, text};

/// What is asked of the cells around the pattern's bounding box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Surroundings {
    /// They must end up dead, and the parent may reach this many cells beyond the bounding box.
    Margin(u32),
    /// They may end up in any state, and the parent is as large as it needs to be. A pattern that has no such parent is
    /// a Garden of Eden.
    Ignored,
}

impl Default for Surroundings {
    fn default() -> Self {
        Self::Margin(3)
    }
}

/// Asks for a pattern that becomes the target, in the same place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parent {
    /// The pattern to become, under a two-state 3x3 rule on the infinite plane.
    pub target: Document,
    /// How many generations the parent lies before the target.
    pub generations: u32,
    /// What is asked of the cells around the target.
    pub surroundings: Surroundings,
    /// Whether the parent must have the fewest live cells.
    pub fewest: bool,
}

impl Parent {
    /// Asks for any parent one generation back, which reaches at most three cells beyond the target.
    pub fn new(target: Document) -> Self {
        Self { target, generations: 1, surroundings: Surroundings::default(), fewest: false }
    }

    /// Searches until it has the answer or reaches a limit.
    pub fn solve(&self, limits: &Limits) -> Result<Answer, SolveError> {
        let rule = &self.target.rule;
        resources::check_rule(rule, false)?;
        let bounds = self.target.pattern.bounds().ok_or(SolveError::EmptyTarget)?;
        let margin = if let Surroundings::Margin(margin) = self.surroundings { Some(i64::from(margin)) } else { None };
        let side = bounds.longest_side() + 2 * margin.unwrap_or(0);
        resources::check_length("each side of the pattern with its margin", side.try_into().unwrap_or(u64::MAX))?;
        resources::check_length("the number of generations", self.generations.into())?;
        let anchor = bounds.top_left();
        let parent_box = ParentBox {
            rule: resources::implications_of(rule),
            target: self.target.pattern.cells_from(anchor).into_iter().map(|(x, y, _)| (x, y)).collect(),
            bounds: bounds.relative_to(anchor).expect("the sides have been checked"),
            generations: self.generations.into(),
            margin,
            first_phase: rule.period().phase_of(&(&self.target.generation - self.generations)),
        };
        let areas = (0..parent_box.generations).map(|generation| parent_box.area(generation));
        let resources = Resources::new(rule, areas.map(|area| (area.width() * area.height()) as u64).sum(), limits)?;
        let constraints = parent_box.constraints();
        let (is_complete, best) = self.search(&constraints, &resources)?;

        let mut solutions = Vec::new();
        if let Some(best) = best {
            let cells = constraints.area.points().zip(&constraints.first_generation);
            let cells = cells.filter(|&(_, &variable)| best[variable as usize]).map(|((x, y), _)| (x, y, 1));
            let mut document = Document::new(Pattern::from_cells(cells).translated(anchor), rule.clone());
            document.generation = BigInt::from(parent_box.first_phase);
            document.notes.name =
                Some(self.target.notes.name.as_ref().map_or("Parent".into(), |name| format!("Parent of {name}")));
            self.confirm(&document, &bounds)?;
            solutions.push(Solution { document, generations: self.generations.into() });
        }
        Ok(Answer {
            outcome: Outcome::of(is_complete, &solutions),
            solutions,
            count: None,
            bounds: self.bounds(parent_box.bounds),
            elapsed: resources.stop.start.elapsed(),
        })
    }

    /// Returns whether the search was completed, and its best solution.
    fn search(
        &self,
        constraints: &Constraints,
        resources: &Resources,
    ) -> Result<(bool, Option<Vec<bool>>), SolveError> {
        let mut searches = SideBySide::new(Some(constraints), resources);
        let mut backtracker = searches.backtracker(constraints, self.fewest);
        let mut best: Option<Vec<bool>> = None;
        loop {
            let solution = match searches.next(constraints, &mut backtracker)? {
                Step::Found(solution) | Step::FoundInWhole(solution) => solution,
                Step::BoxExhausted | Step::WholeExhausted => return Ok((true, best)),
                Step::Stopped => return Ok((false, best)),
            };
            if !self.fewest {
                return Ok((true, Some(solution)));
            }
            let population = constraints.population(&solution);
            if best.as_ref().is_none_or(|best| population < constraints.population(best)) {
                best = Some(solution);
                // The target is not empty, so neither is a parent.
                searches.limit_population(population - 1, &mut backtracker);
            }
        }
    }

    fn confirm(&self, parent: &Document, bounds: &Rect) -> Result<(), SolveError> {
        let mut child = reference::advance(parent, self.generations.into())?.pattern;
        if self.surroundings == Surroundings::Ignored {
            child = child.cropped(bounds);
        }
        if child == self.target.pattern { Ok(()) } else { Err(SolveError::Unconfirmed) }
    }

    fn bounds(&self, area: Area) -> String {
        let generations = text::counted(self.generations, "generation");
        match self.surroundings {
            Surroundings::Margin(margin) => {
                format!(
                    "parent {generations} back, within {} of the pattern's bounding box",
                    text::counted(margin, "cell")
                )
            }
            Surroundings::Ignored => {
                format!("parent of any size {generations} back, for these {}x{} cells", area.width(), area.height())
            }
        }
    }
}
