//! Finds still lifes, oscillators and spaceships.

use super::answer::{Answer, Outcome, Solution};
use super::error::SolveError;
use super::layout::Layout;
use super::limits::Limits;
use super::parallel::{self, Task};
use super::periodic_box::{Equivalence, PeriodicBox};
use super::reference;
use super::resources::{self, Resources};
use super::side_by_side::{SideBySide, Step};
use super::symmetry::Symmetry;
use crate::analysis::objects::{self, Object};
use crate::format::Document;
use crate::geometry::Area;
use crate::{Pattern, Point, Progress, Rule, text};
use hashbrown::HashSet;

/// Which periodic patterns are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// Any one.
    #[default]
    One,
    /// Up to this many, each of which has an object that the earlier ones lack. A longer list begins with the shorter.
    Several(usize),
    /// One with the fewest live cells.
    Fewest,
    /// One, and the number of all of them. Every placement and phase counts.
    Count,
}

/// Asks for a pattern that is not empty, repeats after exactly its period, and has all its phases within a box.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Periodic {
    /// A two-state 3x3 rule or Generations, on the infinite plane.
    pub rule: Rule,
    /// The width and the height of the box. Its top-left cell is at the origin.
    pub size: (u32, u32),
    /// The pattern repeats after this many generations, and no sooner.
    pub period: u32,
    /// How far the pattern moves to the right and down in one period.
    pub shift: (i32, i32),
    /// The symmetry of every phase.
    pub symmetry: Symmetry,
    /// Cells of generation 0 by their x and y, and whether each must be alive or must not be.
    pub given: Vec<((u32, u32), bool)>,
    /// Which patterns are wanted.
    pub goal: Goal,
}

impl Periodic {
    /// Asks for any one pattern that stays in place.
    pub fn new(rule: Rule, size: (u32, u32), period: u32) -> Self {
        Self { rule, size, period, shift: (0, 0), symmetry: Symmetry::None, given: Vec::new(), goal: Goal::One }
    }

    /// Searches until it has the answer or reaches a limit.
    pub fn solve(&self, limits: &Limits) -> Result<Answer, SolveError> {
        self.check()?;
        let cells = u64::from(self.size.0) * u64::from(self.size.1) * u64::from(self.period);
        let resources = Resources::new(&self.rule, cells, limits)?;
        let whole = self.whole_box();
        let mut collection = Collection { question: self, limits, solutions: Vec::new(), seen: HashSet::new() };
        let mut is_complete = if self.shift.0.unsigned_abs().max(self.shift.1.unsigned_abs()) > self.period {
            // Nothing moves faster than one cell in each generation.
            true
        } else if whole.suits_sat_solver() || matches!(self.goal, Goal::Several(_)) {
            self.search_side_by_side(&whole, &resources, &mut collection)?
        } else {
            self.search_in_parallel(&whole, &resources, &mut collection)?
        };
        let solutions = collection.solutions;
        let mut count = None;
        match self.goal {
            Goal::Count if solutions.is_empty() => count = is_complete.then_some(0),
            Goal::Count => {
                count = count_all(&whole, &resources)?;
                is_complete = count.is_some();
            }
            Goal::One | Goal::Several(_) => is_complete |= !solutions.is_empty(),
            Goal::Fewest => {}
        }
        let outcome = Outcome::of(is_complete, &solutions);
        Ok(Answer { outcome, solutions, count, bounds: self.bounds(), elapsed: resources.stop.start.elapsed() })
    }

    pub(super) fn whole_box(&self) -> PeriodicBox {
        PeriodicBox {
            rule: resources::implications_of(&self.rule),
            dying_states: i64::from(self.rule.states()) - 2,
            area: Area::sized(0, 0, self.size.0.into(), self.size.1.into()),
            period: self.period.into(),
            shift: (self.shift.0.into(), self.shift.1.into()),
            symmetry: self.symmetry,
            given: self.given.iter().map(|&((x, y), is_alive)| ((x.into(), y.into()), is_alive)).collect(),
        }
    }

    fn check(&self) -> Result<(), SolveError> {
        resources::check_rule(&self.rule, true)?;
        resources::check_length("the width", self.size.0.into())?;
        resources::check_length("the height", self.size.1.into())?;
        resources::check_length("the period", self.period.into())?;
        let shift = (self.shift.0.into(), self.shift.1.into());
        if self.goal == Goal::Several(0) {
            Err(SolveError::Zero("the number of results"))
        } else if !self.rule.period().repeats_after(self.period.into()) {
            Err(SolveError::OddPeriod(self.rule.clone()))
        } else if self.symmetry.needs_square() && self.size.0 != self.size.1 {
            Err(SolveError::NotSquare(self.symmetry))
        } else if self.symmetry.orientations().iter().any(|orientation| orientation.of(shift) != shift) {
            Err(SolveError::AsymmetricShift(self.symmetry))
        } else if self.given.iter().any(|&((x, y), _)| x >= self.size.0 || y >= self.size.1) {
            Err(SolveError::GivenOutsideBox)
        } else {
            Ok(())
        }
    }

    fn kind(&self) -> String {
        match (self.shift, self.period) {
            ((0, 0), 1) => "still life".into(),
            ((0, 0), period) => format!("oscillator of period {period}"),
            ((dx, dy), period) => format!("spaceship of period {period} and shift {dx},{dy}"),
        }
    }

    fn bounds(&self) -> String {
        let mut bounds = format!("{} in a box of {}x{}", self.kind(), self.size.0, self.size.1);
        if self.symmetry != Symmetry::None {
            bounds += &format!(", with the symmetry {}", self.symmetry);
        }
        if !self.given.is_empty() {
            bounds += &format!(", with {}", text::counted(self.given.len(), "given cell"));
        }
        bounds
    }

    fn equivalence(&self) -> Equivalence {
        // The phases of a pattern have different populations, so the search for the fewest cells must see them all.
        if self.goal == Goal::Fewest { Equivalence::Placement } else { Equivalence::PlacementAndPhase }
    }

    /// Returns whether the search was completed.
    fn search_in_parallel(
        &self,
        whole: &PeriodicBox,
        resources: &Resources,
        collection: &mut Collection,
    ) -> Result<bool, SolveError> {
        for part in whole.growing_boxes(false) {
            let layout = part.layout();
            let task = if self.goal == Goal::Fewest { Task::Fewest(collection.max_population()) } else { Task::First };
            let findings = parallel::search(&part.constraints(&layout, self.equivalence()), task, resources)?;
            if let Some(solution) = findings.solution {
                collection.add(&part, &layout, &solution)?;
            }
            if !findings.is_complete || collection.is_full() {
                return Ok(collection.is_full());
            }
        }
        Ok(true)
    }

    /// Returns whether the search was completed.
    fn search_side_by_side(
        &self,
        whole: &PeriodicBox,
        resources: &Resources,
        collection: &mut Collection,
    ) -> Result<bool, SolveError> {
        let is_list = matches!(self.goal, Goal::Several(_));
        let whole_layout = whole.layout();
        let whole_constraints = whole.suits_sat_solver().then(|| whole.constraints(&whole_layout, self.equivalence()));
        let mut searches = SideBySide::new(whole_constraints.as_ref(), resources);
        for part in whole.growing_boxes(is_list && self.shift == (0, 0)) {
            let layout = part.layout();
            let constraints = part.constraints(&layout, self.equivalence());
            let mut backtracker = searches.backtracker(&constraints, self.goal == Goal::Fewest);
            loop {
                match searches.next(&constraints, &mut backtracker)? {
                    Step::Found(solution) => {
                        collection.add(&part, &layout, &solution)?;
                        // The SAT solver would fill the list with larger and less orderly patterns.
                        if is_list {
                            searches.stop_sat();
                        }
                    }
                    Step::FoundInWhole(solution) => collection.add(whole, &whole_layout, &solution)?,
                    Step::BoxExhausted => break,
                    Step::WholeExhausted => return Ok(true),
                    Step::Stopped => return Ok(false),
                }
                if collection.is_full() {
                    return Ok(true);
                }
                if self.goal == Goal::Fewest {
                    searches.limit_population(collection.max_population(), &mut backtracker);
                }
            }
        }
        Ok(true)
    }

    /// Checks on the reference engine that a pattern has everything that was asked for.
    fn confirm(&self, document: &Document) -> Result<(), SolveError> {
        let area = Area::sized(0, 0, self.size.0.into(), self.size.1.into());
        let origin = Point::default();
        let first = document.pattern.cells_from(&origin);
        let orientations = self.symmetry.orientations();
        let mut is_right = !first.is_empty()
            && self
                .given
                .iter()
                .all(|&((x, y), is_alive)| (document.pattern.state(&Point::new(x, y)) == 1) == is_alive);
        let mut phase = document.clone();
        for generation in 0..u64::from(self.period) {
            let cells = phase.pattern.cells_from(&origin);
            let has_cell = |(x, y): (i64, i64), state: u8| phase.pattern.state(&Point::new(x, y)) == state;
            is_right &= cells.iter().all(|&(x, y, state)| {
                area.contains(x, y)
                    && orientations.iter().all(|orientation| has_cell(orientation.within(area, (x, y)), state))
            });
            let may_repeat = generation > 0 && self.rule.period().repeats_after(generation);
            if !is_right || may_repeat && objects::displacement(&first, &cells).is_some() {
                return Err(SolveError::Unconfirmed);
            }
            phase = reference::advance(&phase, 1)?;
        }
        let returns = phase.pattern == document.pattern.translated(&Point::new(self.shift.0, self.shift.1));
        if returns { Ok(()) } else { Err(SolveError::Unconfirmed) }
    }
}

/// Returns `None` if the search was stopped.
fn count_all(whole: &PeriodicBox, resources: &Resources) -> Result<Option<u128>, SolveError> {
    let findings = parallel::search(&whole.constraints(&whole.layout(), Equivalence::None), Task::Count, resources)?;
    if findings.count == u128::MAX {
        return Err(SolveError::CountOverflow);
    }
    Ok(findings.is_complete.then_some(findings.count))
}

/// The solutions that are kept, according to the goal.
struct Collection<'a> {
    question: &'a Periodic,
    limits: &'a Limits,
    solutions: Vec<Solution>,
    /// The apgcodes of the objects in a list of solutions.
    seen: HashSet<String>,
}

fn live_cells(document: &Document) -> u32 {
    document.pattern.cells().filter(|&(_, state)| state == 1).count() as u32
}

impl Collection<'_> {
    fn is_full(&self) -> bool {
        match self.question.goal {
            Goal::One | Goal::Count => !self.solutions.is_empty(),
            Goal::Several(wanted) => self.solutions.len() >= wanted,
            Goal::Fewest => false,
        }
    }

    /// Returns the most live cells that a solution can have and still be smaller than the smallest so far.
    fn max_population(&self) -> u32 {
        self.solutions.first().map_or(u32::MAX, |best| live_cells(&best.document).saturating_sub(1))
    }

    fn add(&mut self, part: &PeriodicBox, layout: &Layout, solution: &[bool]) -> Result<(), SolveError> {
        let question = self.question;
        let mut document = Document::new(Pattern::from_cells(part.cells(layout, solution)), question.rule.clone());
        match question.goal {
            Goal::Several(_) if !self.has_new_object(&document)? => return Ok(()),
            Goal::Fewest if live_cells(&document) > self.max_population() => return Ok(()),
            Goal::Fewest => self.solutions.clear(),
            _ => {}
        }
        question.confirm(&document)?;
        document.notes.name = Some(text::capitalised(&question.kind()));
        let solution = Solution { document, generations: question.period.into() };
        if question.goal != Goal::Fewest {
            self.limits.watch.add_solution(&solution);
        }
        self.solutions.push(solution);
        Ok(())
    }

    /// Returns whether a pattern has an object of the full period that has not been seen before, and remembers it.
    fn has_new_object(&mut self, document: &Document) -> Result<bool, SolveError> {
        let period = self.question.period as usize;
        let separation = objects::separate(document, 2 * period as u64, &Progress::default())?;
        let code = |object: &Object| object.code(&document.rule);
        let mut codes: Vec<String> =
            separation.objects.iter().filter(|object| object.phases.len() == period).map(code).collect();
        if codes.is_empty() {
            // The period comes from objects of shorter periods together.
            let mut parts: Vec<String> = separation.objects.iter().map(code).collect();
            parts.sort_unstable();
            parts.dedup();
            codes.push(parts.join(" "));
        }
        let seen_before = self.seen.len();
        self.seen.extend(codes);
        Ok(self.seen.len() > seen_before)
    }
}
