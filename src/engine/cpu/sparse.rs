//! The `cpu` engine for a 3x3 rule on the infinite plane or on a strip. Each pass advances the queued patches by up to
//! eight generations. A patch is queued again only if a cell within its reach has changed. Otherwise it sleeps.

use super::cellwise::Cellwise;
use super::patches::{self, Id, OWN, Patches, RIM, Rows, SIDE};
use super::resources::{CpuResources, check_reach};
use super::strip::Strip;
use super::visit::{PatchBuffers, PatchPass, load, seen_from};
use crate::engine::error::{EngineError, EngineResult};
use crate::engine::interface::{Engine, Picture, Step, Survey};
use crate::engine::kernel::{Kernel, Layout};
use crate::geometry::{Area, Point, set_bits};
use crate::pattern::raster::{RasterBuilder, View};
use crate::pattern::{PatternBuilder, tile};
use crate::rule::Phase;
use crate::rule::circuit::Effort;
use crate::{Pattern, Rule};
use fearless_simd::{dispatch, prelude::*, u64x8};
use num_bigint::BigUint;
use rayon::prelude::*;
use std::sync::OnceLock;

/// The number of patches that a thread takes at a time. With fewer than two such tasks, threads cost more than they
/// save.
const PATCHES_PER_TASK: usize = 64;
/// A visit advances one patch through one pass, and this many visits take about a millisecond. The first steps are
/// shorter, so that the simulation can switch engines early.
const VISITS_PER_STEP: usize = 4096;
const FIRST_VISITS: usize = 512;
/// Computing this many cells one at a time costs about as much as a visit.
const CELLS_PER_VISIT: usize = 64;
const FIRST_CELLWISE_WAIT: u64 = 16;

pub(in crate::engine) struct Sparse {
    rule: Rule,
    resources: CpuResources,
    /// The kernel is compiled when it is first needed. A rule table with few changes never needs it.
    kernel: OnceLock<Kernel>,
    strip: Option<Strip>,
    anchor: Point,
    patches: Patches,
    /// The length and the starting phase of the last pass. Settled patches may sleep only through an identical pass.
    last_pass: (usize, usize),
    active: Vec<Id>,
    results: Vec<Rows>,
    /// For each active patch, a bit for each of the 3x3 patches around it that its changes can reach.
    to_wake: Vec<u16>,
    buffers: PatchBuffers,
    leaves_core: bool,
    visits_per_step: usize,
    cellwise: Option<Cellwise>,
    /// The number of steps to take on whole patches before trying cell by cell again, and the length of the wait after
    /// that.
    cellwise_wait: (u64, u64),
}

impl Sparse {
    pub(in crate::engine) fn new(rule: &Rule, resources: CpuResources) -> Self {
        let grid = rule.topology();
        Self {
            rule: rule.clone(),
            kernel: OnceLock::new(),
            resources,
            strip: (!grid.is_plane()).then_some(Strip(grid)),
            anchor: grid.corner(),
            patches: Patches::new(rule.planes()),
            last_pass: (0, 0),
            active: Vec::new(),
            results: Vec::new(),
            to_wake: Vec::new(),
            buffers: PatchBuffers::default(),
            leaves_core: false,
            visits_per_step: FIRST_VISITS / 2,
            cellwise: None,
            cellwise_wait: (0, FIRST_CELLWISE_WAIT),
        }
    }

    /// Queues the neighbours of a patch that have a bit in `directions`, and creates those that are missing.
    #[inline(always)]
    fn wake(&mut self, id: Id, directions: u16) {
        let position = self.patches.patch(id).position;
        for direction in set_bits(directions.into()) {
            let mut neighbour = self.patches.patch(id).around[direction];
            if neighbour == 0 {
                let position = patches::neighbour_position(position, direction);
                if self.strip.is_some_and(|strip| !strip.holds(position)) {
                    continue;
                }
                neighbour = self.patches.find_or_add(position);
            }
            self.patches.enqueue(neighbour);
        }
        if let Some(strip) = self.strip
            && directions != 0
        {
            self.wake_across(strip, position);
        }
    }

    fn wake_across(&mut self, strip: Strip, position: (i64, i64)) {
        for position in strip.across(position) {
            let id = self.patches.find_or_add(position);
            self.patches.enqueue(id);
        }
    }

    fn wake_all(&mut self) {
        let ids: Vec<Id> = self.patches.ids().collect();
        dispatch!(self.resources.options.simd, simd => for id in ids {
            let mut occupied = [u64x8::splat(simd, 0); 6];
            for rows in self.patches.cells(id) {
                (0..6).for_each(|line| occupied[line] |= load(simd, &rows[line]));
            }
            self.wake(id, seen_from(occupied));
        });
    }

    fn pass(&mut self, generations: usize, phase: usize, step: Step, is_parallel: bool) -> EngineResult<()> {
        let planes = self.rule.planes();
        let level = self.resources.options.simd;
        self.resources.options.reserve("the pattern", self.patches.bytes(self.patches.count() as u64))?;
        self.patches.take_queue(&mut self.active);
        let count = self.active.len();
        if self.to_wake.len() < count {
            self.results.resize(count * planes, Rows::default());
            self.to_wake.resize(count, 0);
        }
        let kernel = self.kernel.get_or_init(|| Kernel::new(&self.rule, Layout::Square, level, Effort::Quick));
        let phase = Phase { time: phase, cell: self.rule.period().cell_phase(&self.anchor) };
        let pass = PatchPass { patches: &self.patches, kernel, strip: self.strip, generations, phase };
        if count >= 2 * PATCHES_PER_TASK && is_parallel {
            let tasks = (
                self.active.par_chunks(PATCHES_PER_TASK),
                self.results.par_chunks_mut(PATCHES_PER_TASK * planes),
                self.to_wake.par_chunks_mut(PATCHES_PER_TASK),
            );
            tasks.into_par_iter().for_each_init(PatchBuffers::default, |buffers, (ids, results, to_wake)| {
                if !step.cancel.is_cancelled() {
                    dispatch!(level, simd => pass.advance_patches(simd, ids, results, to_wake, buffers));
                }
            });
        } else {
            dispatch!(level, simd => {
                pass.advance_patches(simd, &self.active, &mut self.results, &mut self.to_wake, &mut self.buffers)
            });
        }
        if step.cancel.is_cancelled() {
            for &id in &self.active {
                self.patches.enqueue(id);
            }
            return Err(EngineError::Cancelled);
        }
        dispatch!(level, _ => for index in 0..count {
            let id = self.active[index];
            let to_wake = self.to_wake[index];
            if to_wake != 0 {
                let results = &self.results[index * planes..];
                self.patches.cells_mut(id).iter_mut().zip(results).for_each(|(old, new)| *old = *new);
                self.wake(id, to_wake);
            }
        });
        self.patches.sweep();
        Ok(())
    }

    fn passes(&mut self, step: Step, is_parallel: bool) -> EngineResult<BigUint> {
        let generations = step.capped(RIM as u64);
        let mut done = 0;
        let mut visits = 0;
        let period = self.rule.period();
        while visits * self.rule.planes() < self.visits_per_step && done + generations <= step.capped(u64::MAX) {
            let phase = period.phase_after(step.phase, done);
            if std::mem::replace(&mut self.last_pass, (generations as usize, phase)) != self.last_pass {
                self.wake_all();
            }
            if self.patches.queued() == 0 && period.repeats_after(generations) {
                return Ok(step.at_most - step.at_most % generations);
            }
            visits += self.patches.queued() + 1;
            match self.pass(generations as usize, phase, step, is_parallel) {
                Ok(()) => done += generations,
                Err(error) if done == 0 => return Err(error),
                Err(_) => break,
            }
        }
        Ok(done.into())
    }

    /// Advances cell by cell, or returns `None` if whole patches should be computed instead.
    fn step_cellwise(&mut self, step: Step) -> Option<BigUint> {
        let diagram = self.rule.diagram()?;
        if self.strip.is_some() {
            return None;
        }
        let (wait, next_wait) = &mut self.cellwise_wait;
        let bytes = self.patches.bytes(self.patches.count() as u64) + Cellwise::max_bytes(self.patches.count());
        if *wait > 0 || bytes > self.resources.options.available() / 2 {
            *wait = wait.saturating_sub(1);
            self.cellwise = None;
            return None;
        }
        if self.cellwise.is_none() {
            self.patches.sweep();
        }
        let mut cellwise = self.cellwise.take().or_else(|| Cellwise::new(diagram, &mut self.patches))?;
        self.patches.take_queue(&mut self.active);
        self.last_pass = (0, 0);
        let done = cellwise.run(diagram, &mut self.patches, step, (self.visits_per_step * CELLS_PER_VISIT) as u64);
        let done = if cellwise.is_still() { step.at_most.clone() } else { done.into() };
        if cellwise.is_busy {
            *wait = *next_wait;
            *next_wait = next_wait.saturating_mul(4);
        } else if !cellwise.has_outgrown(&self.patches) {
            self.cellwise = Some(cellwise);
        }
        Some(done)
    }

    fn occupied(&self, id: Id) -> [u64; SIDE as usize] {
        let planes = self.patches.words(id);
        std::array::from_fn(|y| planes.iter().fold(0, |row, plane| row | plane[y]))
    }
}

impl Engine for Sparse {
    fn bytes(&self) -> u64 {
        self.patches.bytes(self.patches.count() as u64) + self.cellwise.as_ref().map_or(0, Cellwise::bytes)
    }

    fn device(&self) -> String {
        self.resources.describe()
    }

    fn set_memory_limit(&mut self, bytes: u64) {
        self.resources.options.memory_limit = bytes;
    }

    fn keep_one_core_free(&mut self, leaves: bool) {
        self.leaves_core = leaves;
    }

    fn step(&mut self, step: Step) -> EngineResult<BigUint> {
        self.visits_per_step = VISITS_PER_STEP.min(2 * self.visits_per_step);
        if let Some(done) = self.step_cellwise(step) {
            Ok(done)
        } else if self.patches.queued() >= 2 * PATCHES_PER_TASK
            && self.resources.threads > 1 + usize::from(self.leaves_core)
        {
            self.resources.pool()?.install(|| self.passes(step, true))
        } else {
            self.passes(step, false)
        }
    }

    fn read(&mut self, region: Option<&Pattern>) -> EngineResult<Pattern> {
        let wanted = region.and_then(|region| region.bounds()?.relative_to(&self.anchor));
        let mut builder = PatternBuilder::default();
        // The patches of a small region are looked up, so that reading it does not cost more in a larger world.
        let is_small = |blocks: &Area| blocks.width().saturating_mul(blocks.height()) < self.patches.count() as i64;
        let ids: Vec<Id> = match wanted.map(|wanted| wanted.blocks(SIDE, SIDE)).filter(is_small) {
            Some(blocks) => blocks.points().map(|position| self.patches.find(position)).filter(|&id| id != 0).collect(),
            None => self.patches.ids().collect(),
        };
        for id in ids {
            let area = patches::area(self.patches.patch(id).position);
            if wanted.is_none_or(|wanted| !wanted.intersection(area).is_empty()) {
                for (plane, rows) in self.patches.words(id).iter().enumerate() {
                    builder.add_rows(area.left - RIM, area.top, plane, rows);
                }
            }
        }
        Ok(builder.finish(&self.anchor))
    }

    fn toggle(&mut self, change: &Pattern) -> EngineResult<()> {
        if self.patches.count() == 0
            && let Some(bounds) = change.bounds()
        {
            let grid = self.rule.topology();
            let along =
                |side: u32, middle: &num_bigint::BigInt, corner| if side == 0 { middle.clone() } else { corner };
            self.anchor = Point::new(
                along(grid.width, &bounds.centre().x, grid.corner().x),
                along(grid.height, &bounds.centre().y, grid.corner().y),
            );
        }
        check_reach(change, &self.anchor)?;
        let count = change.tile_count().saturating_mul(2).saturating_add(self.patches.count() as u64);
        self.resources.options.reserve("the pattern", self.patches.bytes(count))?;
        change.for_each_tile(&self.anchor, |column, row, tile| {
            let area = Area::sized(column * 64, row * 64, 64, 64);
            for position in area.blocks(SIDE, SIDE).points() {
                let patch = patches::area(position);
                let shared = patch.intersection(area);
                let shift = area.left - (patch.left - RIM);
                let mut id = 0;
                for (plane, rows) in tile.planes.iter().enumerate() {
                    for y in shared.top..shared.bottom {
                        let row = rows[(y - area.top) as usize];
                        let bits = if shift < 0 { row >> -shift } else { row << shift } & OWN;
                        if bits != 0 {
                            if id == 0 {
                                id = self.patches.find_or_add(position);
                            }
                            bytemuck::cast_slice_mut::<_, u64>(&mut self.patches.cells_mut(id)[plane])
                                [(y - patch.top) as usize] ^= bits;
                        }
                    }
                }
            }
        });
        self.last_pass = (0, 0);
        self.cellwise = None;
        Ok(())
    }

    fn survey(&mut self) -> EngineResult<Survey> {
        let mut population = 0_u64;
        let mut extent = Area::NOTHING;
        dispatch!(self.resources.options.simd, _ => for id in self.patches.ids() {
            let rows = self.occupied(id);
            let area = patches::area(self.patches.patch(id).position);
            population += rows.iter().map(|row| u64::from(row.count_ones())).sum::<u64>();
            if extent.union(area) != extent && let Some(within) = tile::extent(&rows) {
                extent = extent.union(within.shifted(area.left - RIM, area.top));
            }
        });
        Ok(Survey { population: population.into(), bounds: extent.anchored(&self.anchor) })
    }

    fn rasterise(&mut self, view: &View) -> EngineResult<Picture> {
        let mut raster = RasterBuilder::new(view.aligned_to(&self.anchor), &self.anchor);
        let shift = view.shift.min(62);
        for id in self.patches.ids() {
            let area = patches::area(self.patches.patch(id).position);
            if raster.shows(area.left >> shift, area.top >> shift, (SIDE >> shift) + 2) {
                for (plane, rows) in raster.layers(self.patches.words(id)).iter().enumerate() {
                    raster.add_rows(area.left - RIM, area.top, plane, rows);
                }
            }
        }
        Ok(raster.finish().into())
    }
}
