//! The `hashlife` engine, which implements Gosper's algorithm.
//!
//! [`HashLife`] holds the root of a quadtree. The [`store`] keeps each distinct square once, in an [`arena`], together
//! with its cached result, and collects those that are no longer needed. The smallest squares are [`leaves`], whose
//! size depends on the rule.
//!
//! For each step, [`StepSizer`] chooses a power of two of generations. The root is padded with empty space, and
//! [`Evolver`] computes its middle half after that many generations.

mod arena;
mod evolve;
mod leaves;
mod step_sizer;
mod store;

use super::error::{EngineError, EngineResult};
use super::interface::{Engine, Picture, Step, Survey};
use super::options::Options;
use super::simd;
use crate::geometry::Point;
use crate::pattern::tile::TILE_LEVEL;
use crate::pattern::tree::{self, Tree};
use crate::pattern::{self, Tile, raster::View, walk::Quadtree};
use crate::rule::{Period, Transition};
use crate::{Pattern, Rule};
use evolve::{Evolver, Stop};
use hashbrown::HashMap;
use leaves::Id;
use num_bigint::{BigInt, BigUint};
use std::borrow::Cow;
use std::time::Instant;
use step_sizer::StepSizer;

/// This limit on the root's level also limits the depth of the recursion.
const MAX_LEVEL: u32 = 1200;

/// The shortest step whose results are cached in the nodes has this many generations, under a rule with a circuit. Such
/// steps always start in phase 0, so the rule's period must divide this number.
const NODE_GENERATIONS: u64 = 8;

/// Returns the reason why this engine cannot run a rule, or `None` if it can.
pub(super) fn objection(rule: &Rule) -> Option<String> {
    if !rule.topology().is_plane() {
        return Some("runs only on the infinite plane".into());
    }
    match rule.transition() {
        Transition::Count(_) => Some("cannot run Larger than Life".into()),
        Transition::Circuit if !rule.period().repeats_after(NODE_GENERATIONS) => {
            Some(format!("runs only rules whose period in time divides {NODE_GENERATIONS}"))
        }
        Transition::Circuit | Transition::Diagram(_) => None,
    }
}

pub(super) struct HashLife {
    evolver: Evolver,
    simd: fearless_simd::Level,
    period: Period,
    root: Id,
    level: u32,
    origin: Point,
    step_sizer: StepSizer,
}

impl HashLife {
    pub(super) fn new(rule: &Rule, options: &Options) -> Self {
        Self {
            evolver: Evolver::new(rule, options),
            simd: options.simd,
            period: rule.period(),
            root: 0,
            level: TILE_LEVEL,
            origin: Point::default(),
            step_sizer: StepSizer::default(),
        }
    }

    fn half_side(&self) -> Point {
        let half = BigInt::from(1) << (self.level - 1);
        Point::new(half.clone(), half)
    }

    /// Doubles the root's side, and keeps its centre in place.
    fn pad(&mut self) {
        let children = self.evolver.store.children(self.root);
        let corners = std::array::from_fn(|quadrant| self.corner(children[quadrant], 3 - quadrant));
        self.root = self.evolver.store.join(corners);
        self.origin = &self.origin - &self.half_side();
        self.level += 1;
    }

    /// Returns a node that is empty except for one child.
    fn corner(&mut self, child: Id, quadrant: usize) -> Id {
        self.evolver.store.join(std::array::from_fn(|index| if index == quadrant { child } else { 0 }))
    }

    /// Replaces the root by its middle half.
    fn narrow_to(&mut self, middle: Id) {
        self.root = middle;
        self.level -= 1;
        self.origin = &self.origin + &self.half_side();
    }

    /// Shrinks the root for as long as all cells lie in its middle half.
    fn trim(&mut self) {
        while self.level > TILE_LEVEL {
            let cells = self.evolver.grandchildren(self.root);
            if (0..16).any(|index| cells[index] != 0 && ![5, 6, 9, 10].contains(&index)) {
                break;
            }
            let middle = self.evolver.store.join(evolve::four::<4>(&cells, 1, 1));
            self.narrow_to(middle);
        }
    }

    fn toggled(&mut self, id: Id, change: &Tree, level: u32, memo: &mut HashMap<(Id, usize), Id>) -> Result<Id, Stop> {
        if change.is_none() {
            return Ok(id);
        }
        if let Some(&known) = memo.get(&(id, tree::address(change))) {
            return Ok(known);
        }
        let store = &mut self.evolver.store;
        if store.bytes() > self.evolver.ceiling {
            return Err(Stop::OutOfMemory);
        }
        let toggled = if level == TILE_LEVEL {
            let old = store.tile(id);
            let change = tree::tile(change);
            store.add_tile(&Tile::from_fn(store.planes(), |plane, y| old.plane(plane)[y] ^ change.plane(plane)[y]))
        } else {
            let mut children = store.children(id);
            for (quadrant, child) in children.iter_mut().enumerate() {
                *child = self.toggled(*child, tree::child(change, quadrant), level - 1, memo)?;
            }
            self.evolver.store.join(children)
        };
        memo.insert((id, tree::address(change)), toggled);
        Ok(toggled)
    }

    fn exported(&self, id: Id, level: u32, memo: &mut HashMap<Id, Tree>) -> Tree {
        if id == 0 {
            return None;
        }
        if let Some(known) = memo.get(&id) {
            return known.clone();
        }
        let tree = match level {
            TILE_LEVEL => tree::leaf(self.evolver.store.tile(id)),
            _ => tree::branch(self.evolver.store.children(id).map(|child| self.exported(child, level - 1, memo))),
        };
        memo.insert(id, tree.clone());
        tree
    }
}

fn too_wide() -> EngineError {
    EngineError::PatternTooWide { engine: "hashlife", limit: format!("2^{MAX_LEVEL}") }
}

impl Engine for HashLife {
    fn bytes(&self) -> u64 {
        self.evolver.store.bytes()
    }

    fn device(&self) -> String {
        simd::name(self.simd).into()
    }

    fn step(&mut self, step: Step) -> EngineResult<BigUint> {
        if self.root == 0 {
            return Ok(step.at_most.clone());
        }
        let start = Instant::now();
        let length = self.step_sizer.length(step, self.period.time);
        self.trim();
        if self.level.max(length + 1) + 2 > MAX_LEVEL {
            return Err(too_wide());
        }
        // Pad until the pattern lies in the middle quarter and the step is at most an eighth of the side. Then no cell
        // can leave the middle half.
        for _ in 0..(length + 3).saturating_sub(self.level).max(2) {
            self.pad();
        }
        self.evolver.pinned = vec![self.root];
        self.evolver.phase = step.phase;
        self.evolver.cancel = step.cancel.clone();
        self.evolver.collections = 0;
        let leap_time = self.step_sizer.leap_time(step, length);
        self.evolver.deadline = leap_time.map(|time| start + time);
        let result = self.evolver.advance(self.root, self.level, length);
        self.step_sizer.record_time(length, start.elapsed());
        if leap_time.is_some() && result.is_err() {
            self.step_sizer.give_up_leaps();
            if !step.cancel.is_cancelled() {
                return self.step(step);
            }
        }
        // Shorter steps need less memory. But if more than 2^8 of them were needed, the run would take too long to
        // finish.
        const MAX_SHORT_STEPS_LOG: u64 = 8;
        if matches!(result, Err(Stop::OutOfMemory))
            && length > 0
            && (step.smooth || step.at_most.bits() <= u64::from(length) + MAX_SHORT_STEPS_LOG)
        {
            self.step_sizer.note_out_of_memory(length);
            return self.step(step);
        }
        let middle = result.map_err(|stop| self.evolver.error_for(stop))?;
        self.narrow_to(middle);
        self.step_sizer.complete(length, step.smooth, self.evolver.collections > 0);
        Ok(BigUint::from(1_u8) << length)
    }

    fn set_memory_limit(&mut self, bytes: u64) {
        self.evolver.set_memory_limit(bytes);
    }

    fn read(&mut self, region: Option<&Pattern>) -> EngineResult<Pattern> {
        let mut memo = HashMap::new();
        let Some(bounds) = region.and_then(Pattern::bounds) else {
            return Ok(Pattern::from_tree(
                self.exported(self.root, self.level, &mut memo),
                self.level,
                self.origin.clone(),
            ));
        };
        let (corner, level, squares) = self.cover(&bounds, 0);
        let root = tree::branch(squares.map(|square| self.exported(square.unwrap_or(0), level, &mut memo)));
        Ok(Pattern::from_tree(root, level + 1, corner))
    }

    fn toggle(&mut self, change: &Pattern) -> EngineResult<()> {
        let Some(bounds) = change.bounds() else { return Ok(()) };
        if self.root == 0 {
            // Aligning the root with the pattern's own tree keeps its repeated parts identical.
            self.origin = change.as_tree().origin().clone();
            self.level = change.as_tree().level();
        }
        if pattern::level_for(&bounds.union(&self.frame())) > MAX_LEVEL {
            return Err(too_wide());
        }
        while !self.frame().covers(&bounds) {
            let quadrant = pattern::grow_towards(&mut self.origin, &mut self.level, &bounds);
            self.root = self.corner(self.root, quadrant);
        }
        self.evolver.pinned = vec![self.root];
        let change = change.square(&self.origin, self.level);
        let toggled = self
            .evolver
            .collect_if_needed()
            .and_then(|()| self.toggled(self.root, &change, self.level, &mut HashMap::new()));
        self.root = toggled.map_err(|stop| self.evolver.error_for(stop))?;
        self.step_sizer = StepSizer::default();
        Ok(())
    }

    fn survey(&mut self) -> EngineResult<Survey> {
        Ok(Survey { population: self.total(|id| self.evolver.store.population(id)), bounds: self.bounds() })
    }

    fn rasterise(&mut self, view: &View) -> EngineResult<Picture> {
        Ok(Quadtree::rasterise(self, view).into())
    }
}

impl Quadtree for HashLife {
    type Id = Id;

    fn root(&self) -> Option<Id> {
        (self.root != 0).then_some(self.root)
    }

    fn level(&self) -> u32 {
        self.level
    }

    fn origin(&self) -> &Point {
        &self.origin
    }

    fn children(&self, id: Id) -> [Option<Id>; 4] {
        self.evolver.store.children(id).map(|child| (child != 0).then_some(child))
    }

    fn tile(&self, id: Id) -> Cow<'_, Tile> {
        Cow::Owned(self.evolver.store.tile(id))
    }
}
