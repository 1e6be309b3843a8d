//! Gosper's HashLife, with leaves of 32x32 cells that SIMD kernels advance.

mod arena;
mod evolve;
mod store;

use super::{Engine, Options, Picture, Result, SimulationError, Step, Survey, cpu};
use crate::geometry::Point;
use crate::pattern::tile::TILE_LEVEL;
use crate::pattern::tree::{self, Tree};
use crate::pattern::{self, Tile, raster::View, walk::Quadtree};
use crate::{Pattern, Rule};
use evolve::{Evolver, Stop};
use hashbrown::HashMap;
use num_bigint::{BigInt, BigUint};
use std::borrow::Cow;
use std::time::{Duration, Instant};
use store::Id;

/// Bounds the depth of the recursion.
const MAX_LEVEL: u32 = 1200;
/// How long a step may take while someone is watching.
const SMOOTH_STEP: Duration = Duration::from_millis(25);

pub(super) struct HashLife {
    evolver: Evolver,
    alternates: bool,
    root: Id,
    level: u32,
    origin: Point,
    /// Generations since the cells last came from outside. Steps that start at a multiple of
    /// their own length meet the same squares again.
    age: BigUint,
    /// The base-2 logarithm of the longest step to take while someone is watching.
    smooth_step: u32,
    last_duration: Duration,
    /// Likewise, of the longest step that the memory limit has not been too small for.
    affordable_step: u32,
}

impl HashLife {
    pub(super) fn new(rule: &Rule, options: &Options) -> Self {
        Self {
            evolver: Evolver::new(rule, options),
            alternates: rule.alternates(),
            root: 0,
            level: TILE_LEVEL,
            origin: Point::default(),
            age: BigUint::ZERO,
            smooth_step: 0,
            affordable_step: u32::MAX,
            last_duration: Duration::MAX / 4,
        }
    }

    fn half_side(&self) -> Point {
        let half = BigInt::from(1) << (self.level - 1);
        Point::new(half.clone(), half)
    }

    /// Doubles the root around its centre.
    fn pad(&mut self) {
        let children = self.evolver.store.children(self.root);
        let corners = std::array::from_fn(|quadrant| self.corner(children[quadrant], 3 - quadrant));
        self.root = self.evolver.store.join(corners);
        self.origin = &self.origin - &self.half_side();
        self.level += 1;
    }

    /// A node that is empty but for one child.
    fn corner(&mut self, child: Id, quadrant: usize) -> Id {
        self.evolver.store.join(std::array::from_fn(|index| if index == quadrant { child } else { 0 }))
    }

    /// Replaces the root by its middle half.
    fn narrow_to(&mut self, middle: Id) {
        self.root = middle;
        self.level -= 1;
        self.origin = &self.origin + &self.half_side();
    }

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

    fn step_length(&self, step: Step) -> u32 {
        const FIRST_STEP: u64 = 4;
        if self.alternates && step.odd {
            return 0;
        }
        // Under such a rule a single step has to wait until last, or the next would start from an odd generation.
        let is_even = self.alternates && step.at_most.bits() > 1;
        let lowest_bit = (u64::from(is_even)..).find(|&bit| step.at_most.bit(bit)).unwrap_or(0);
        let longest = match step.smooth {
            true => u64::from(self.smooth_step).min(step.at_most.bits() - 1),
            // Short steps come first, while the pattern is small and they are cheap.
            false => self.age.bits().saturating_sub(1).max(FIRST_STEP).min(lowest_bit),
        };
        (longest as u32).min(self.affordable_step)
    }

    /// Lengthens the step while that is quick or nearly free, and shortens it when it drags.
    fn adapt(&mut self, duration: Duration) {
        if duration < SMOOTH_STEP || duration < self.last_duration * 3 / 4 {
            self.smooth_step += 1;
        } else if duration > 8 * SMOOTH_STEP {
            self.smooth_step = self.smooth_step.saturating_sub(1);
        }
        self.last_duration = duration;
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
            return Err(Stop::Full);
        }
        let toggled = if level == TILE_LEVEL {
            let (old, change) = (store.tile(id), tree::tile(change));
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

fn too_wide() -> SimulationError {
    SimulationError::Unsupported(format!("the hashlife engine holds patterns up to 2^{MAX_LEVEL} cells across"))
}

impl Engine for HashLife {
    fn bytes(&self) -> u64 {
        self.evolver.store.bytes()
    }

    fn device(&self) -> String {
        cpu::simd_name(self.evolver.simd).into()
    }

    fn step(&mut self, step: Step) -> Result<BigUint> {
        if self.root == 0 {
            return Ok(step.at_most.clone());
        }
        let (start, length) = (Instant::now(), self.step_length(step));
        self.trim();
        if self.level.max(length + 1) + 2 > MAX_LEVEL {
            return Err(too_wide());
        }
        // In the middle quarter, nothing can leave the middle half in an eighth of the side.
        for _ in 0..(length + 3).saturating_sub(self.level).max(2) {
            self.pad();
        }
        (self.evolver.pinned, self.evolver.is_odd) = (vec![self.root], self.alternates && step.odd);
        (self.evolver.cancel, self.evolver.collections) = (step.cancel.clone(), 0);
        let result = self.evolver.advance(self.root, self.level, length);
        if step.smooth && length == self.smooth_step && !self.evolver.is_odd {
            self.adapt(start.elapsed());
        }
        // Shorter steps need less memory, but more than this many of them would never end.
        const MOST_SHORT_STEPS_LOG: u64 = 8;
        if matches!(result, Err(Stop::Full))
            && length > 0
            && (step.smooth || step.at_most.bits() <= u64::from(length) + MOST_SHORT_STEPS_LOG)
        {
            self.affordable_step = length.saturating_sub(2);
            return self.step(step);
        }
        let middle = result.map_err(|stop| self.evolver.explain(stop))?;
        self.narrow_to(middle);
        let generations = BigUint::from(1_u8) << length;
        self.age += &generations;
        Ok(generations)
    }

    fn read(&mut self, region: Option<&Pattern>) -> Result<Pattern> {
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

    fn toggle(&mut self, change: &Pattern) -> Result<()> {
        let Some(bounds) = change.bounds() else { return Ok(()) };
        if self.root == 0 {
            // The pattern's own lattice keeps its repeats aligned.
            (self.origin, self.level) = (change.as_tree().origin().clone(), change.as_tree().level());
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
        let toggled =
            self.evolver.make_room().and_then(|()| self.toggled(self.root, &change, self.level, &mut HashMap::new()));
        self.root = toggled.map_err(|stop| self.evolver.explain(stop))?;
        (self.age, self.smooth_step) = (BigUint::ZERO, 0);
        Ok(())
    }

    fn survey(&mut self) -> Result<Survey> {
        Ok(Survey { population: self.population(), bounds: self.bounds() })
    }

    fn rasterise(&mut self, view: &View) -> Result<Picture> {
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
