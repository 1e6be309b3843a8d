//! A 3x3 rule on the infinite plane or a strip. Each pass takes the queued patches through eight
//! generations; a patch is queued again only if something that it can see has changed.

use super::patches::{self, Id, OWN, Patches, RIM, Rows, SIDE};
use super::strip::Strip;
use super::{Machine, check_reach};
use crate::engine::kernel::{Kernel, Layout, Line, Scratch, Terms, Walls};
use crate::engine::{Engine, Picture, Result, SimulationError, Step, Survey};
use crate::geometry::{Area, Point, set_bits};
use crate::pattern::raster::{RasterBuilder, View};
use crate::pattern::{PatternBuilder, tile};
use crate::{Pattern, Rule};
use fearless_simd::{Simd, dispatch, prelude::*, u64x8};
use num_bigint::BigUint;
use rayon::prelude::*;

/// Patches in one thread's share of a pass. With fewer than two shares, threads do not pay.
const SHARE: usize = 64;
/// About a millisecond of work.
const VISITS_A_STEP: usize = 8192;

pub(crate) struct Sparse {
    rule: Rule,
    machine: Machine,
    kernel: Kernel,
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
}

#[derive(Default)]
struct Workspace {
    square: Vec<Line>,
    scratch: Scratch,
}

#[inline(always)]
fn load<S: Simd>(simd: S, line: &Line) -> u64x8<S> {
    u64x8::load_array(simd, bytemuck::cast(*line))
}

/// Which of the 3x3 patches can see any of these cells of the middle one.
#[inline(always)]
fn seen_from<S: Simd>(cells: [u64x8<S>; 6]) -> u16 {
    let all = cells[0] | cells[1] | cells[2] | cells[3] | cells[4] | cells[5];
    let mut directions = 0;
    for (row, band) in [cells[0], all, cells[5]].into_iter().enumerate() {
        let columns = band.to_array().into_iter().fold(0, |any, row| any | row);
        let sides =
            u16::from(columns & 0xff << RIM != 0) | u16::from(columns != 0) << 1 | u16::from(columns >> SIDE != 0) << 2;
        directions |= sides << (3 * row);
    }
    directions
}

struct Pass<'a> {
    patches: &'a Patches,
    kernel: &'a Kernel,
    strip: Option<Strip>,
    generations: usize,
    odd: bool,
}

impl Pass<'_> {
    #[inline(always)]
    fn share<S: Simd>(
        &self,
        simd: S,
        ids: &[Id],
        results: &mut [Rows],
        stirred: &mut [u16],
        workspace: &mut Workspace,
    ) {
        let planes = self.patches.cells(0).len();
        workspace.square.resize(8 * planes, Line::default());
        for ((&id, results), stirred) in ids.iter().zip(results.chunks_exact_mut(planes)).zip(stirred) {
            *stirred = self.visit(simd, id, results, workspace);
        }
    }

    #[inline(always)]
    fn visit<S: Simd>(
        &self,
        simd: S,
        id: Id,
        results: &mut [Rows],
        Workspace { square, scratch }: &mut Workspace,
    ) -> u16 {
        let patch = self.patches.patch(id);
        for (plane, square) in square.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let mut around = [&self.patches.cells(0)[0]; 9];
            for (cells, &neighbour) in around.iter_mut().zip(&patch.around) {
                *cells = &self.patches.cells(neighbour)[plane];
            }
            for (line, (row, source)) in
                square.iter_mut().zip([(0, 5), (3, 0), (3, 1), (3, 2), (3, 3), (3, 4), (3, 5), (6, 0)])
            {
                let west = load(simd, &around[row][source]) >> SIDE as u32;
                let east = load(simd, &around[row + 2][source]) << SIDE as u32;
                *line = bytemuck::cast((west | load(simd, &around[row + 1][source]) | east).to_array());
            }
        }
        let mut run = Terms {
            meanwhile: None,
            layout: Layout::Square,
            generations: self.generations,
            odd: self.odd,
            walls: None,
        };
        if let Some(strip) = self.strip.filter(|strip| strip.borders(patch.place)) {
            let open: [Line; 8] = bytemuck::cast(strip.open(patch.place));
            strip.wrap_into(self.patches, patch.place, bytemuck::cast_slice_mut(square));
            run.walls = strip.0.wall().map(|state| Walls { open: &open, state });
            self.kernel.run(simd, square, run, scratch);
            for (line, open) in square.iter_mut().zip(open.iter().cycle()) {
                line.0.iter_mut().zip(open.0).for_each(|(word, open)| *word &= open);
            }
        } else {
            self.kernel.run(simd, square, run, scratch);
        }
        let mut changed = [u64x8::splat(simd, 0); 6];
        for ((square, result), old) in square.as_chunks::<8>().0.iter().zip(results).zip(self.patches.cells(id)) {
            for line in 0..6 {
                let new = load(simd, &square[line + 1]) & OWN;
                changed[line] |= new ^ load(simd, &old[line]);
                result[line] = bytemuck::cast(new.to_array());
            }
        }
        seen_from(changed)
    }
}

impl Sparse {
    pub(crate) fn new(rule: &Rule, machine: Machine) -> Self {
        let grid = rule.topology();
        Self {
            rule: rule.clone(),
            machine,
            kernel: Kernel::new(rule),
            strip: (!grid.is_plane()).then_some(Strip(grid)),
            anchor: grid.corner(),
            patches: Patches::new(rule.planes()),
            last_pass: (0, false),
            active: Vec::new(),
            results: Vec::new(),
            stirred: Vec::new(),
            workspace: Workspace::default(),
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

    fn pass(&mut self, generations: usize, odd: bool, step: Step) -> Result<()> {
        let (planes, level) = (self.rule.planes(), self.machine.options.simd);
        self.machine.options.reserve("the pattern", self.patches.bytes(self.patches.count() as u64))?;
        self.patches.take_queue(&mut self.active);
        let count = self.active.len();
        if self.stirred.len() < count {
            self.results.resize(count * planes, Rows::default());
            self.stirred.resize(count, 0);
        }
        let pass = Pass { patches: &self.patches, kernel: &self.kernel, strip: self.strip, generations, odd };
        if count >= 2 * SHARE && self.machine.pool.current_thread_index().is_some() {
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

    fn passes(&mut self, step: Step) -> Result<BigUint> {
        let generations = step.capped(RIM as u64);
        let (mut done, mut visits) = (0, 0);
        while visits < VISITS_A_STEP && done + generations <= step.capped(u64::MAX) {
            let odd = self.rule.alternates() && step.odd ^ (done % 2 == 1);
            if std::mem::replace(&mut self.last_pass, (generations as usize, odd)) != self.last_pass {
                self.wake_all();
            }
            if self.patches.queued() == 0 && (!self.rule.alternates() || generations.is_multiple_of(2)) {
                return Ok(step.at_most - step.at_most % generations);
            }
            visits += self.patches.queued() + 1;
            match self.pass(generations as usize, odd, step) {
                Ok(()) => done += generations,
                Err(error) if done == 0 => return Err(error),
                Err(_) => break,
            }
        }
        Ok(done.into())
    }

    fn occupied(&self, id: Id) -> [u64; SIDE as usize] {
        let planes = self.patches.words(id);
        std::array::from_fn(|y| planes.iter().fold(0, |row, plane| row | plane[y]))
    }
}

impl Engine for Sparse {
    fn bytes(&self) -> u64 {
        self.patches.bytes(self.patches.count() as u64)
    }

    fn device(&self) -> String {
        self.machine.describe()
    }

    fn step(&mut self, step: Step) -> Result<BigUint> {
        if self.patches.queued() >= 2 * SHARE {
            self.machine.pool.clone().install(|| self.passes(step))
        } else {
            self.passes(step)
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
        self.last_pass = (0, false);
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
