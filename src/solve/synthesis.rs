//! Finds collisions of gliders that make an object.
//!
//! The search runs every collision that `collisions` lists, on the small world that soup search uses. It works through
//! them in groups, from two gliders to three that meet ever later. Each group is completed and sorted, so the simplest
//! recipes come first and do not depend on the threads.

use super::answer::{Answer, Outcome, Solution};
use super::collisions::{self, Cells, Glider, MAX_DELAY, MAX_POPULATION, Pair};
use super::error::SolveError;
use super::limits::{Limits, Stop};
use super::{reference, resources};
use crate::engine::{self, SimulationError, SoupWorld, Trace};
use crate::format::Document;
use crate::pattern::Orientation;
use crate::runner::{self, CandidateQueue, Evaluator};
use crate::sync::lock;
use crate::{Options, Pattern, Point, Rule, text};
use hashbrown::HashSet;
use std::ops::Range;
use std::sync::Mutex;

/// The object must be alone this many generations after the last glider has made contact.
const MAX_GENERATIONS: u64 = 512;
const MAX_PERIOD: usize = 256;
/// A recipe begins this many generations before the first contact.
const GENERATIONS_BEFORE_CONTACT: i64 = 16;
/// The delays of the third glider at which one group of collisions ends and the next begins.
const GROUP_LIMITS: [i64; 9] = [0, 1, 2, 4, 8, 16, 32, 64, MAX_DELAY];
/// The memory for one thread's world and lists.
const BYTES_PER_THREAD: u64 = 16 << 20;

/// Asks for gliders that could have come from far away, and that leave an object and nothing else.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Synthesis {
    /// A still life, an oscillator or a spaceship. It may be made in any place, orientation and phase.
    pub target: Document,
    /// The most gliders that may be used, from 1 to 3.
    pub gliders: u32,
    /// The most recipes to return. A longer list begins with the shorter.
    pub recipes: usize,
}

/// A collision that makes the object. The order puts the simplest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Recipe {
    /// The generation in which the last glider makes contact.
    delay: i64,
    gliders: Vec<Glider>,
}

/// The object that is wanted.
struct Target {
    /// Every phase in every orientation that the rule treats alike.
    shapes: HashSet<Cells>,
    populations: HashSet<u32>,
}

fn positions(pattern: &Pattern) -> Cells {
    let anchor = pattern.bounds().map_or_else(Point::default, |bounds| bounds.top_left().clone());
    collisions::shape_of(pattern.cells_from(&anchor).into_iter().map(|(x, y, _)| (x, y)))
}

impl Target {
    fn new(Document { pattern, rule, .. }: &Document, orientations: &[Orientation]) -> Result<Self, SolveError> {
        let not_an_object = SolveError::NotAnObject { max_cells: MAX_POPULATION, max_period: MAX_PERIOD };
        let bounds = pattern.bounds().ok_or(SolveError::EmptyTarget)?;
        if pattern.population() > MAX_POPULATION.into() || bounds.longest_side() > i32::MAX.into() {
            return Err(not_an_object);
        }
        let mut phases = vec![positions(pattern)];
        loop {
            let next = collisions::shape_of(collisions::step(rule, &phases[phases.len() - 1]));
            if next == phases[0] {
                break;
            }
            if next.len() > MAX_POPULATION || phases.len() == MAX_PERIOD {
                return Err(not_an_object);
            }
            phases.push(next);
        }
        let turned = |cells: &Cells, orientation: &Orientation| {
            collisions::shape_of(cells.iter().map(|&cell| orientation.of(cell)))
        };
        Ok(Self {
            shapes: phases
                .iter()
                .flat_map(|cells| orientations.iter().map(|orientation| turned(cells, orientation)))
                .collect(),
            populations: phases.iter().map(|cells| cells.len() as u32).collect(),
        })
    }
}

/// Runs the collisions of one group on one thread. Each candidate is a pair of gliders.
struct Collider<'a> {
    rule: &'a Rule,
    target: &'a Target,
    pairs: &'a [Pair],
    /// The delays of the third glider, or `None` if the pairs collide alone.
    delays: Option<Range<i64>>,
    stop: &'a Stop,
    world: SoupWorld,
    traces: Vec<Trace>,
    recipes: Vec<Recipe>,
}

/// What the threads have found in one group.
#[derive(Default)]
struct GroupResults {
    finished_pairs: usize,
    recipes: Vec<Recipe>,
}

impl Collider<'_> {
    fn makes_target(&mut self, cells: &Cells) -> bool {
        self.world.fill(cells);
        for _ in 0..MAX_GENERATIONS / SoupWorld::STRIDE {
            self.world.advance();
            if !(1..=MAX_POPULATION).contains(&(self.world.population() as usize)) {
                return false;
            }
        }
        if !self.target.populations.contains(&self.world.population()) {
            return false;
        }
        self.traces.clear();
        self.world.trace(1, 0, &mut self.traces);
        self.target
            .shapes
            .contains(&collisions::shape_of(self.traces.iter().map(|trace| (trace.x.into(), trace.y.into()))))
    }
}

impl Evaluator for Collider<'_> {
    type Total = GroupResults;
    type Error = SimulationError;

    fn evaluate_batch(&mut self, candidates: &CandidateQueue) -> Result<bool, SimulationError> {
        let Some(batch) = candidates.take(1).filter(|_| !self.stop.is_due()) else { return Ok(false) };
        let pair = self.pairs[batch.start as usize];
        let Some(delays) = self.delays.clone() else {
            if self.makes_target(&collisions::cells_of(&pair.0, 0)) {
                self.recipes.push(Recipe { delay: 0, gliders: pair.0.into() });
            }
            return Ok(true);
        };
        Ok(pair.for_each_third(self.rule, delays, self.stop, |third, delay, cells| {
            if self.makes_target(cells) {
                self.recipes.push(Recipe { delay, gliders: vec![pair.0[0], pair.0[1], third] });
            }
        }))
    }

    fn merge_into(&mut self, total: &mut GroupResults) -> Result<(), SimulationError> {
        total.finished_pairs += 1;
        total.recipes.append(&mut self.recipes);
        Ok(())
    }
}

impl Synthesis {
    /// Asks for one recipe with at most this many gliders.
    pub fn new(target: Document, gliders: u32) -> Self {
        Self { target, gliders, recipes: 1 }
    }

    /// Searches until it has the answer or reaches a limit.
    pub fn solve(&self, limits: &Limits) -> Result<Answer, SolveError> {
        self.check()?;
        let stop = Stop::new(limits);
        let rule = &self.target.rule;
        let implications = resources::implications_of(rule);
        let orientations: Vec<_> =
            Orientation::all().filter(|turn| implications.is_unchanged_by(|cell| turn.of(cell))).collect();
        let target = Target::new(&self.target, &orientations)?;
        limits.options.reserve("the search", BYTES_PER_THREAD)?;
        let threads =
            (engine::thread_count(&limits.options) as u64).min(limits.options.available() / BYTES_PER_THREAD).max(1);
        let _claim = limits.options.claim("the search", threads * BYTES_PER_THREAD)?;
        let options = Options { threads: Some(threads as usize), ..limits.options.clone() };

        let pairs = if self.gliders >= 2 { Pair::all(&orientations) } else { Vec::new() };
        let delayed = GROUP_LIMITS.windows(2).filter(|_| self.gliders == 3).map(|limits| Some(limits[0]..limits[1]));
        let mut solutions = Vec::new();
        let mut seen = HashSet::new();
        let mut is_complete = true;
        for delays in std::iter::once(None).chain(delayed) {
            let results = Mutex::new(GroupResults::default());
            let new_collider = |_: &_| Collider {
                rule,
                target: &target,
                pairs: &pairs,
                delays: delays.clone(),
                stop: &stop,
                world: SoupWorld::new(rule, &options),
                traces: Vec::new(),
                recipes: Vec::new(),
            };
            let report = || {
                let Range { start, end } = delays.clone().unwrap_or(0..0);
                let finished = lock(&results).finished_pairs as f64 / pairs.len() as f64;
                limits.progress.report((start as f64 + finished * (end - start) as f64) / MAX_DELAY as f64);
            };
            let candidates = CandidateQueue::new((0..pairs.len() as u64).map(|pair| pair..pair + 1).collect());
            runner::run(&candidates, new_collider, &results, &options, &stop.progress, report)?;
            let GroupResults { finished_pairs, mut recipes } = std::mem::take(&mut *lock(&results));
            recipes.sort_unstable();
            recipes.retain(|recipe| {
                seen.insert(collisions::canonical_shape(
                    &collisions::cells_of(&recipe.gliders, -GENERATIONS_BEFORE_CONTACT),
                    &orientations,
                ))
            });
            for recipe in recipes.iter().take(self.recipes - solutions.len()) {
                if !solutions.is_empty() && stop.is_due() {
                    break;
                }
                let solution = self.confirm(recipe, &target)?;
                limits.watch.add_solution(&solution);
                solutions.push(solution);
            }
            is_complete = finished_pairs == pairs.len();
            if !is_complete || solutions.len() == self.recipes {
                break;
            }
        }
        // If no collision makes a glider, one glider is its own synthesis.
        let is_target = |glider: &Glider| target.shapes.contains(&collisions::shape_of(glider.cells_at(0)));
        if let Some(glider) = Glider::all_forms().find(is_target).filter(|_| solutions.is_empty()) {
            solutions.push(self.confirm(&Recipe { delay: 0, gliders: vec![glider] }, &target)?);
        }
        let outcome = Outcome::of(is_complete || !solutions.is_empty(), &solutions);
        Ok(Answer { outcome, solutions, count: None, bounds: self.bounds(), elapsed: stop.start.elapsed() })
    }

    fn check(&self) -> Result<(), SolveError> {
        let rule = &self.target.rule;
        resources::check_rule(rule, false)?;
        let flies = |glider: Glider| {
            collisions::step(rule, &collisions::cells_of(&[glider], 0)) == collisions::cells_of(&[glider], 1)
        };
        if !(1..=3).contains(&self.gliders) {
            Err(SolveError::UnsupportedGliderCount)
        } else if self.recipes == 0 {
            Err(SolveError::Zero("the number of results"))
        } else if rule.period().time > 1 || !Glider::all_forms().all(flies) {
            Err(SolveError::NoGlider(rule.clone()))
        } else {
            Ok(())
        }
    }

    /// Runs a recipe on the reference engine, from before the first contact until only the object is left.
    fn confirm(&self, recipe: &Recipe, target: &Target) -> Result<Solution, SolveError> {
        let cells =
            collisions::cells_of(&recipe.gliders, -GENERATIONS_BEFORE_CONTACT).into_iter().map(|(x, y)| (x, y, 1));
        let mut document = Document::new(Pattern::from_cells(cells), self.target.rule.clone());
        let gliders = text::counted(recipe.gliders.len(), "glider");
        let name = self.target.notes.name.as_ref();
        document.notes.name =
            Some(name.map_or(format!("Synthesis from {gliders}"), |name| format!("{name} from {gliders}")));
        let mut later = document.clone();
        for generations in 0..=(GENERATIONS_BEFORE_CONTACT + recipe.delay) as u64 + MAX_GENERATIONS {
            if target.shapes.contains(&positions(&later.pattern)) {
                return Ok(Solution { document, generations });
            }
            later = reference::advance(&later, 1)?;
        }
        Err(SolveError::Unconfirmed)
    }

    fn bounds(&self) -> String {
        let gliders = text::counted(self.gliders, "glider");
        let delay = if self.gliders == 3 {
            format!("meet within {MAX_DELAY} generations of each other, ")
        } else {
            String::new()
        };
        format!(
            "synthesis from at most {gliders} that {delay}stay within {MAX_POPULATION} live cells and finish within {MAX_GENERATIONS} generations"
        )
    }
}
