//! A 3x3 rule on the infinite plane or a strip. Each pass takes the queued patches through eight
//! generations; a patch is queued again only if something that it can see has changed.

use super::cellwise::Cellwise;
use super::patches::{self, Id, OWN, Patches, RIM, Rows, SIDE};
use super::strip::Strip;
use super::visit::{Pass, Workspace, load, seen_from};
use super::{Machine, check_reach};
use crate::engine::kernel::{Kernel, Layout};
use crate::engine::{Engine, Picture, Result, SimulationError, Step, Survey};
use crate::geometry::{Area, Point, set_bits};
use crate::pattern::raster::{RasterBuilder, View};
use crate::pattern::{PatternBuilder, tile};
use crate::rule::circuit::Effort;
use crate::{Pattern, Rule};
use fearless_simd::{dispatch, prelude::*, u64x8};
use num_bigint::BigUint;
use rayon::prelude::*;
use std::sync::OnceLock;

/// Patches in one thread's share of a pass. With fewer than two shares, threads do not pay.
const SHARE: usize = 64;
/// About a millisecond of work. The first steps are shorter, so that another engine can be called in early.
const VISITS_A_STEP: usize = 4096;
const FIRST_VISITS: usize = 512;
/// So many cells of a table cost about as much as a visit.
const CELLS_A_VISIT: usize = 64;
const FIRST_CELLWISE_WAIT: u64 = 16;

pub(crate) struct Sparse {
    rule: Rule,
    machine: Machine,
    /// Compiled when it is first needed, which for a quiet table is never.
    kernel: OnceLock<Kernel>,
    strip: Option<Strip>,
    anchor: Point,
    patches: Patches,
    /// The generations and parity of the last pass. Only the same again lets settled patches sleep.
    last_pass: (usize, bool),
    active: Vec<Id>,
    results: Vec<Rows>,
    /// For each active patch, a bit for each of the 3x3 patches that can see a change in it.
    stirred: Vec<u16>,
    workspace: Workspace,
    leaves_core: bool,
    visits_a_step: usize,
    cellwise: Option<Cellwise>,
    /// Steps on whole patches before a table is tried a cell at a time again, and how many it will be the next time.
    cellwise_wait: (u64, u64),
}

impl Sparse {
    pub(crate) fn new(rule: &Rule, machine: Machine) -> Self {
        let grid = rule.topology();
        Self {
            rule: rule.clone(),
            kernel: OnceLock::new(),
            machine,
            strip: (!grid.is_plane()).then_some(Strip(grid)),
            anchor: grid.corner(),
            patches: Patches::new(rule.planes()),
            last_pass: (0, false),
            active: Vec::new(),
            results: Vec::new(),
            stirred: Vec::new(),
            workspace: Workspace::default(),
            leaves_core: false,
            visits_a_step: FIRST_VISITS / 2,
            cellwise: None,
            cellwise_wait: (0, FIRST_CELLWISE_WAIT),
        }
    }

    #[inline(always)]
    fn wake(&mut self, id: Id, directions: u16) {
        let place = self.patches.patch(id).place;
        for direction in set_bits(directions.into()) {
            let mut neighbour = self.patches.patch(id).around[direction];
            if neighbour == 0 {
                let place = patches::neighbour_place(place, direction);
                if self.strip.is_some_and(|strip| !strip.holds(place)) {
                    continue;
                }
                neighbour = self.patches.find_or_add(place);
            }
            self.patches.enqueue(neighbour);
        }
        if let Some(strip) = self.strip.filter(|_| directions != 0) {
            self.wake_across(strip, place);
        }
    }

    fn wake_across(&mut self, strip: Strip, place: (i64, i64)) {
        for place in strip.across(place) {
            let id = self.patches.find_or_add(place);
            self.patches.enqueue(id);
        }
    }

    fn wake_all(&mut self) {
        let ids: Vec<Id> = self.patches.ids().collect();
        dispatch!(self.machine.options.simd, simd => for id in ids {
            let mut occupied = [u64x8::splat(simd, 0); 6];
            for rows in self.patches.cells(id) {
                (0..6).for_each(|line| occupied[line] |= load(simd, &rows[line]));
            }
            self.wake(id, seen_from(occupied));
        });
    }

    fn pass(&mut self, generations: usize, odd: bool, step: Step, is_shared: bool) -> Result<()> {
        let (planes, level) = (self.rule.planes(), self.machine.options.simd);
        self.machine.options.reserve("the pattern", self.patches.bytes(self.patches.count() as u64))?;
        self.patches.take_queue(&mut self.active);
        let count = self.active.len();
        if self.stirred.len() < count {
            self.results.resize(count * planes, Rows::default());
            self.stirred.resize(count, 0);
        }
        let kernel = self.kernel.get_or_init(|| Kernel::new(&self.rule, Layout::Square, level, Effort::Quick));
        let pass = Pass { patches: &self.patches, kernel, strip: self.strip, generations, odd };
        if count >= 2 * SHARE && is_shared {
            let shares = (
                self.active.par_chunks(SHARE),
                self.results.par_chunks_mut(SHARE * planes),
                self.stirred.par_chunks_mut(SHARE),
            );
            shares.into_par_iter().for_each_init(Workspace::default, |workspace, (ids, results, stirred)| {
                if !step.cancel.is_cancelled() {
                    dispatch!(level, simd => pass.share(simd, ids, results, stirred, workspace));
                }
            });
        } else {
            dispatch!(level, simd => pass.share(simd, &self.active, &mut self.results, &mut self.stirred, &mut self.workspace));
        }
        if step.cancel.is_cancelled() {
            self.active.iter().for_each(|&id| self.patches.enqueue(id));
            return Err(SimulationError::Cancelled);
        }
        dispatch!(level, _ => for index in 0..count {
            let (id, stirred) = (self.active[index], self.stirred[index]);
            if stirred != 0 {
                self.patches.cells_mut(id).iter_mut().zip(&self.results[index * planes..]).for_each(|(old, new)| *old = *new);
                self.wake(id, stirred);
            }
        });
        self.patches.sweep();
        Ok(())
    }

    fn passes(&mut self, step: Step, is_shared: bool) -> Result<BigUint> {
        let generations = step.capped(RIM as u64);
        let (mut done, mut visits) = (0, 0);
        while visits * self.rule.planes() < self.visits_a_step && done + generations <= step.capped(u64::MAX) {
            let odd = self.rule.alternates() && step.odd ^ (done % 2 == 1);
            if std::mem::replace(&mut self.last_pass, (generations as usize, odd)) != self.last_pass {
                self.wake_all();
            }
            if self.patches.queued() == 0 && (!self.rule.alternates() || generations.is_multiple_of(2)) {
                return Ok(step.at_most - step.at_most % generations);
            }
            visits += self.patches.queued() + 1;
            match self.pass(generations as usize, odd, step, is_shared) {
                Ok(()) => done += generations,
                Err(error) if done == 0 => return Err(error),
                Err(_) => break,
            }
        }
        Ok(done.into())
    }

    /// `None` if whole patches are the way to go.
    fn step_cellwise(&mut self, step: Step) -> Option<BigUint> {
        let diagram = self.rule.diagram().filter(|_| self.strip.is_none())?;
        let (wait, next_wait) = &mut self.cellwise_wait;
        let bytes = self.patches.bytes(self.patches.count() as u64) + Cellwise::most_bytes(self.patches.count());
        if *wait > 0 || bytes > self.machine.options.available() / 2 {
            (*wait, self.cellwise) = (wait.saturating_sub(1), None);
            return None;
        }
        if self.cellwise.is_none() {
            self.patches.sweep();
        }
        let mut cellwise = self.cellwise.take().or_else(|| Cellwise::new(diagram, &mut self.patches))?;
        self.patches.take_queue(&mut self.active);
        self.last_pass = (0, false);
        let done = cellwise.run(diagram, &mut self.patches, step, (self.visits_a_step * CELLS_A_VISIT) as u64);
        let done = if cellwise.is_still() { step.at_most.clone() } else { done.into() };
        if cellwise.is_busy {
            (*wait, *next_wait) = (*next_wait, next_wait.saturating_mul(4));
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
        self.machine.describe()
    }

    fn set_memory_limit(&mut self, bytes: u64) {
        self.machine.options.memory_limit = bytes;
    }

    fn leave_core(&mut self, leaves: bool) {
        self.leaves_core = leaves;
    }

    fn step(&mut self, step: Step) -> Result<BigUint> {
        self.visits_a_step = VISITS_A_STEP.min(2 * self.visits_a_step);
        if let Some(done) = self.step_cellwise(step) {
            Ok(done)
        } else if self.patches.queued() >= 2 * SHARE && self.machine.threads > 1 + usize::from(self.leaves_core) {
            self.machine.pool()?.install(|| self.passes(step, true))
        } else {
            self.passes(step, false)
        }
    }

    fn read(&mut self, region: Option<&Pattern>) -> Result<Pattern> {
        let wanted = region.and_then(|region| region.bounds()?.relative_to(&self.anchor));
        let mut builder = PatternBuilder::default();
        for id in self.patches.ids() {
            let area = patches::area(self.patches.patch(id).place);
            if wanted.is_none_or(|wanted| !wanted.intersection(area).is_empty()) {
                for (plane, rows) in self.patches.words(id).iter().enumerate() {
                    builder.add_rows(area.left - RIM, area.top, plane, rows);
                }
            }
        }
        Ok(builder.finish(&self.anchor))
    }

    fn toggle(&mut self, change: &Pattern) -> Result<()> {
        if let Some(bounds) = change.bounds().filter(|_| self.patches.count() == 0) {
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
        self.machine.options.reserve("the pattern", self.patches.bytes(count))?;
        change.for_each_tile(&self.anchor, |column, row, tile| {
            let area = Area::sized(column * 64, row * 64, 64, 64);
            for place in area.blocks(SIDE, SIDE).points() {
                let patch = patches::area(place);
                let (shared, shift) = (patch.intersection(area), area.left - (patch.left - RIM));
                let mut id = 0;
                for (plane, rows) in tile.planes.iter().enumerate() {
                    for y in shared.top..shared.bottom {
                        let row = rows[(y - area.top) as usize];
                        let bits = if shift < 0 { row >> -shift } else { row << shift } & OWN;
                        if bits != 0 {
                            id = if id == 0 { self.patches.find_or_add(place) } else { id };
                            bytemuck::cast_slice_mut::<_, u64>(&mut self.patches.cells_mut(id)[plane])
                                [(y - patch.top) as usize] ^= bits;
                        }
                    }
                }
            }
        });
        (self.last_pass, self.cellwise) = ((0, false), None);
        Ok(())
    }

    fn survey(&mut self) -> Result<Survey> {
        let (mut population, mut extent) = (0_u64, Area::NOTHING);
        dispatch!(self.machine.options.simd, _ => for id in self.patches.ids() {
            let (rows, area) = (self.occupied(id), patches::area(self.patches.patch(id).place));
            population += rows.iter().map(|row| u64::from(row.count_ones())).sum::<u64>();
            if extent.union(area) != extent && let Some(within) = tile::extent(&rows) {
                extent = extent.union(within.shifted(area.left - RIM, area.top));
            }
        });
        Ok(Survey { population: population.into(), bounds: extent.anchored(&self.anchor) })
    }

    fn rasterise(&mut self, view: &View) -> Result<Picture> {
        let mut raster = RasterBuilder::new(view.aligned_to(&self.anchor), &self.anchor);
        let shift = view.shift.min(62);
        for id in self.patches.ids() {
            let area = patches::area(self.patches.patch(id).place);
            if raster.shows(area.left >> shift, area.top >> shift, (SIDE >> shift) + 2) {
                for (plane, rows) in raster.layers(self.patches.words(id)).iter().enumerate() {
                    raster.add_rows(area.left - RIM, area.top, plane, rows);
                }
            }
        }
        Ok(raster.finish().into())
    }
}
