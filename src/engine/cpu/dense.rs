//! A bounded grid as two bitmaps. A pass takes each block, with its halo, through many generations
//! in cache. Blocks that a pass left unchanged sleep until a neighbour changes.

use super::halo::Halo;
use super::{Machine, measure};
use crate::engine::bitmap::Bitmap;
use crate::engine::hints;
use crate::engine::kernel::{Kernel, Layout, Line, Scratch, Terms, Walls, range};
use crate::engine::{Engine, Picture, Result, SimulationError, Step, Survey, grid_name, total_bytes};
use crate::geometry::{Area, Rect};
use crate::pattern::{PatternBuilder, raster::View};
use crate::rule::{Phase, Transition};
use crate::topology::Topology;
use crate::{Pattern, Rule, Soup};
use fearless_simd::{Level, Simd, dispatch};
use num_bigint::BigUint;
use rayon::prelude::*;

/// Generations in a pass: within the halo of one word, and a multiple of the common periods.
const PASS: u64 = 30;
/// A long grid of few rows would be mostly halo, so its passes are shorter.
const THIN_ROWS: u32 = 16;
const THIN_PASS: u64 = 6;
/// A line of 16 words, less a word of halo on each side.
const BLOCK_WORDS: usize = 14;
/// With its halo, a block of one plane stays within 32 KiB.
const BLOCK_ROWS: i64 = 448;
/// A plane of up to this size stays in cache from one pass to the next.
const CACHED_WORDS: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
struct Block {
    /// Where it is not set, both bitmaps hold the same cells.
    changed: bool,
    occupied: bool,
}

/// Where the blocks lie.
#[derive(Clone, Copy)]
struct Lattice {
    inside: Area,
    width: i64,
    height: i64,
    columns: usize,
}

impl Lattice {
    fn area(self, column: i64, row: i64) -> Area {
        Area::sized(column * self.width, row * self.height, self.width, self.height).intersection(self.inside)
    }

    fn all(self) -> Area {
        self.inside.blocks(self.width, self.height)
    }

    fn index(self, column: i64, row: i64) -> usize {
        row as usize * self.columns + column as usize
    }
}

pub(crate) struct Dense {
    rule: Rule,
    grid: Topology,
    machine: Machine,
    /// Larger than Life has none.
    kernel: Option<Kernel>,
    lattice: Lattice,
    front: Bitmap,
    back: Bitmap,
    halo: Halo,
    depth: i64,
    bytes: u64,
    blocks: Vec<Block>,
    /// The generations and parity of the last pass. Only the same again lets unchanged blocks sleep.
    last_pass: (usize, bool),
}

impl Dense {
    pub(crate) fn new(rule: &Rule, machine: Machine) -> Result<Self> {
        let (grid, inside) = (rule.topology(), rule.topology().area());
        let kernel = rule.is_three_by_three().then(|| Kernel::new(rule, Layout::Wide, machine.options.simd));
        let (depth, margin) = match (&kernel, rule.halo_stays_true()) {
            (None, _) => (rule.reach(), (rule.reach() as u64).next_multiple_of(64) as i64),
            (Some(_), false) => (1, 32),
            _ if grid.height < THIN_ROWS && grid.width > THIN_ROWS * 64 => (THIN_PASS as i64, 32),
            _ => (PASS as i64, 32),
        };
        // Bands of equal height, at least one for each thread.
        let threads = machine.threads as u64;
        let bands = u64::from(grid.height).div_ceil(BLOCK_ROWS as u64).next_multiple_of(threads);
        let height = (u64::from(grid.height).div_ceil(bands) as i64).max(4 * margin);
        let width = (BLOCK_WORDS as i64 * 32).max(4 * margin);
        let columns = inside.blocks(width, height).right;
        let padded = Area { right: columns * width, ..inside }.grown(margin);
        let plane_bytes = total_bytes(padded.width() as u64 / 8, padded.height() as u64);
        let bytes = total_bytes(plane_bytes, 2 * rule.planes() as u64).saturating_add(Halo::bytes(grid, depth));
        machine.options.reserve(grid_name(grid), bytes)?;

        let lattice = Lattice { inside, width, height, columns: columns as usize };
        let [front, back] = [(); 2].map(|()| Bitmap::new(padded, rule.planes()));
        let halo = Halo::new(grid, depth, &front);
        let blocks = vec![Block::default(); lattice.index(0, lattice.all().bottom)];
        Ok(Self {
            rule: rule.clone(),
            grid,
            machine,
            kernel,
            lattice,
            front,
            back,
            halo,
            depth,
            bytes,
            blocks,
            last_pass: (0, false),
        })
    }

    fn awake_blocks(&self, repeats_last_pass: bool) -> Vec<bool> {
        let lattice = self.lattice;
        if !repeats_last_pass && !self.rule.keeps_empty() {
            return vec![true; self.blocks.len()];
        }
        let stirs = |(column, row)| {
            let block = self.blocks[lattice.index(column, row)];
            block.changed || block.occupied && !repeats_last_pass
        };
        let at_edge = |(column, row)| {
            let seen = lattice.area(column, row).grown(self.depth);
            self.grid.wall().is_none() && seen.intersection(lattice.inside) != seen
        };
        let edge_stirs = lattice.all().points().any(|block| stirs(block) && at_edge(block));
        let around = |(column, row)| Area::sized(column, row, 1, 1).grown(1).intersection(lattice.all());
        lattice.all().points().map(|block| around(block).points().any(stirs) || edge_stirs && at_edge(block)).collect()
    }

    /// Says whether anything was awake.
    fn pass(&mut self, generations: usize, odd: bool, step: Step) -> Result<bool> {
        let terms = (generations, odd && self.rule.alternates());
        let awake = self.awake_blocks(terms == self.last_pass);
        if !awake.contains(&true) {
            return Ok(false);
        }
        let (lattice, level) = (self.lattice, self.machine.options.simd);
        dispatch!(level, _ => self.halo.fill(&mut self.front, lattice.inside));
        let pass = Pass {
            front: &self.front,
            rule: &self.rule,
            kernel: self.kernel.as_ref(),
            lattice,
            wall: self.grid.wall(),
            generations,
            odd,
        };
        let mut blocks = self.blocks.clone();
        let bands = bands(&mut self.back, lattice).into_par_iter().zip(blocks.par_chunks_mut(lattice.columns));
        bands.enumerate().with_max_len(1).for_each_init(Workspace::default, |workspace, (row, (mut band, blocks))| {
            for (column, block) in (0..).zip(blocks) {
                if awake[lattice.index(column, row as i64)] && !step.cancel.is_cancelled() {
                    *block = dispatch!(level, simd => pass.block(simd, lattice.area(column, row as i64), &mut band, workspace));
                }
            }
        });
        if step.cancel.is_cancelled() {
            self.blocks.iter_mut().zip(awake).for_each(|(block, awake)| block.changed |= awake);
            return Err(SimulationError::Cancelled);
        }
        std::mem::swap(&mut self.front, &mut self.back);
        (self.blocks, self.last_pass) = (blocks, terms);
        Ok(true)
    }

    /// For each band of blocks, the part in which there may be cells.
    fn occupied_areas(&self) -> Vec<Area> {
        let lattice = self.lattice;
        let span = |(row, blocks): (i64, &[Block])| {
            let (first, last) =
                (blocks.iter().position(|block| block.occupied)?, blocks.iter().rposition(|block| block.occupied)?);
            Some(lattice.area(first as i64, row).union(lattice.area(last as i64, row)))
        };
        (0..).zip(self.blocks.chunks(lattice.columns)).filter_map(span).collect()
    }
}

/// For each row of blocks, its rows of each plane.
fn bands(cells: &mut Bitmap, lattice: Lattice) -> Vec<Vec<&mut [u32]>> {
    let rows = cells.index(cells.left, 0)..cells.index(cells.left, lattice.inside.bottom);
    let mut bands: Vec<Vec<&mut [u32]>> = (0..lattice.all().bottom).map(|_| Vec::new()).collect();
    for plane in &mut cells.planes {
        let parts = plane[rows.clone()].chunks_mut(cells.stride * lattice.height as usize);
        bands.iter_mut().zip(parts).for_each(|(band, part)| band.push(part));
    }
    bands
}

#[derive(Default)]
struct Workspace {
    block: Vec<Line>,
    open: Vec<Line>,
    scratch: Scratch,
    ranged: range::Room,
}

struct Pass<'a> {
    front: &'a Bitmap,
    rule: &'a Rule,
    kernel: Option<&'a Kernel>,
    lattice: Lattice,
    wall: Option<u8>,
    generations: usize,
    odd: bool,
}

impl Pass<'_> {
    #[inline(always)]
    fn block<S: Simd>(&self, simd: S, area: Area, band: &mut [&mut [u32]], workspace: &mut Workspace) -> Block {
        let inside = self.lattice.inside;
        let Some(kernel) = self.kernel else {
            return self.ranged_block(simd.level(), area, band, &mut workspace.ranged);
        };
        let seen = area.grown(self.generations as i64);
        let rows = seen.height() as usize;
        let Workspace { block, open, scratch, .. } = workspace;
        block.resize(rows * band.len(), Line::default());
        for (plane, lines) in block.chunks_exact_mut(rows).enumerate() {
            for (y, line) in (seen.top..).zip(lines) {
                line.0.copy_from_slice(self.front.row(plane, area.left - 32, y, 16));
            }
        }
        let mask = Line(std::array::from_fn(|word| inside.column_mask(area.left + 32 * (word as i64 - 1)) as u32));
        let walls = self.wall.filter(|_| seen.intersection(inside) != seen).map(|state| {
            open.clear();
            open.extend((seen.top..seen.bottom).map(|y| if inside.contains(0, y) { mask } else { Line::default() }));
            Walls { open, state }
        });
        // The rows of a block lie too far apart for the processor to foresee: fetch where this block
        // will be stored, and what the next one will load.
        let fetch = |generation: usize| {
            let share = rows.div_ceil(self.generations);
            for (front, back) in self.front.planes.iter().zip(&*band) {
                for row in generation * share..rows.min((generation + 1) * share) {
                    let end = self.front.index(area.right, self.front.top + row as i64);
                    hints::prefetch_far(back.as_ptr().wrapping_add(end));
                    hints::prefetch_far(
                        front.as_ptr().wrapping_add(end + self.front.index(self.front.left, seen.top) + BLOCK_WORDS),
                    );
                }
            }
        };
        let meanwhile = (self.front.planes[0].len() > CACHED_WORDS).then_some(&fetch as _);
        kernel.run(
            simd,
            block,
            Terms { layout: Layout::Wide, generations: self.generations, odd: self.odd, walls, meanwhile },
            scratch,
        );
        self.store(area, band, &mask.0[1..=BLOCK_WORDS], |plane, y| {
            &block[plane * rows + (y - seen.top) as usize].0[1..=BLOCK_WORDS]
        })
    }

    #[inline(always)]
    fn ranged_block(&self, level: Level, area: Area, band: &mut [&mut [u32]], room: &mut range::Room) -> Block {
        let Transition::Count(count) = self.rule.transition() else { unreachable!("any other rule has a kernel") };
        let phase = Phase { is_odd_generation: self.odd, is_odd_cell: self.rule.topology().corner().is_odd() };
        let whole_words = |area: Area| Area { left: area.left & !31, right: (area.right + 31) & !31, ..area };
        let area = whole_words(area);
        let reached = match self.rule.keeps_empty() {
            true => {
                self.front.occupied_words(whole_words(area.grown(count.reach))).map(|cells| cells.grown(count.reach))
            }
            false => Some(area),
        };
        let mut next = Bitmap::new(area, band.len());
        if let Some(due) = reached.map(|reached| whole_words(reached).intersection(area)).filter(|due| !due.is_empty())
        {
            next.copy_from(range::RangeKernel(count).run(level, self.front, due, phase, room));
        }
        let mask = |word: i64| self.lattice.inside.column_mask(area.left + 32 * word) as u32;
        let mask: Vec<u32> = (0..next.stride as i64).map(mask).collect();
        self.store(area, band, &mask, |plane, y| next.row(plane, area.left, y, next.stride))
    }

    #[inline(always)]
    fn store<'a>(
        &self,
        area: Area,
        band: &mut [&mut [u32]],
        mask: &[u32],
        row: impl Fn(usize, i64) -> &'a [u32],
    ) -> Block {
        let (mut changed, mut occupied) = (0, 0);
        for (plane, words) in band.iter_mut().enumerate() {
            for y in area.top..area.bottom {
                let (old, new) = (self.front.row(plane, area.left, y, mask.len()), &row(plane, y)[..mask.len()]);
                let stored = &mut words[self.front.index(area.left, y - area.top + self.front.top)..][..mask.len()];
                stored.copy_from_slice(new);
                // Once both are known, comparing the remaining rows would tell nothing more.
                if changed == 0 || occupied == 0 {
                    for word in 0..mask.len() {
                        changed |= (old[word] ^ new[word]) & mask[word];
                        occupied |= new[word] & mask[word];
                    }
                }
            }
        }
        Block { changed: changed != 0, occupied: occupied != 0 }
    }
}

impl Engine for Dense {
    fn bytes(&self) -> u64 {
        self.bytes
    }

    fn device(&self) -> String {
        self.machine.describe()
    }

    fn step(&mut self, step: Step) -> Result<BigUint> {
        /// Small grids take several passes a step, since handing work to the threads has its cost.
        const CELLS_A_STEP: u64 = 1 << 25;
        let longest = if self.kernel.is_some() { self.depth as u64 } else { 1 };
        let generations = step.capped(longest);
        let passes =
            step.capped(generations * (CELLS_A_STEP / (self.grid.cell_count() * longest)).clamp(1, 64)) / generations;
        self.machine.pool()?.install(|| {
            for done in 0..passes {
                match self.pass(generations as usize, step.odd ^ (done * generations % 2 == 1), step) {
                    Ok(true) => {}
                    // Every later pass would find the same, unless it starts at the other parity.
                    Ok(false) if !self.rule.alternates() || generations.is_multiple_of(2) => {
                        return Ok(step.at_most - step.at_most % generations);
                    }
                    Ok(false) => self.last_pass = (0, false),
                    Err(error) if done == 0 => return Err(error),
                    Err(_) => return Ok((done * generations).into()),
                }
            }
            Ok((passes * generations).into())
        })
    }

    fn read(&mut self, region: Option<&Pattern>) -> Result<Pattern> {
        let mut builder = PatternBuilder::default();
        let mut copy = |column, row| {
            if let Some(tile) = self.front.tile(column, row, self.lattice.inside) {
                *builder.tile_mut((column, row)) = tile;
            }
        };
        match region {
            Some(region) => region.for_each_tile(&self.grid.corner(), |column, row, _| copy(column, row)),
            None => self
                .occupied_areas()
                .into_iter()
                .flat_map(|area| area.blocks(64, 64).points())
                .for_each(|(column, row)| copy(column, row)),
        }
        Ok(builder.finish(&self.grid.corner()))
    }

    fn toggle(&mut self, change: &Pattern) -> Result<()> {
        let lattice = self.lattice;
        change.for_each_tile(&self.grid.corner(), |column, row, tile| {
            self.front.toggle_tile(column, row, tile);
            let area = Area::sized(column * 64, row * 64, 64, 64).intersection(lattice.inside);
            for (column, row) in area.blocks(lattice.width, lattice.height).points() {
                self.blocks[lattice.index(column, row)] = Block { changed: true, occupied: true };
            }
        });
        Ok(())
    }

    fn fill(&mut self, soup: Soup, _: &Rect) -> Result<()> {
        // A soup touches all of both bitmaps, so nothing is saved by mapping them late or in small pages.
        self.front.planes.iter_mut().chain(&mut self.back.planes).for_each(hints::use_huge_pages);
        self.machine
            .pool()?
            .install(|| self.back.planes[0].par_chunks_mut(hints::HUGE_PAGE).for_each(|words| words.fill(0)));
        let (stride, first) = (self.front.stride, self.front.index(0, 0));
        let (words, level) = (self.grid.width.div_ceil(32) as usize, self.machine.options.simd);
        let rows = self.front.planes[0][first..].par_chunks_mut(stride).take(self.grid.height as usize).enumerate();
        self.machine.pool()?.install(|| {
            rows.for_each(|(y, row)| {
                dispatch!(level, _ => (0..).zip(&mut row[..words]).for_each(|(column, word)| *word = soup.word(column, y as u32)));
            });
        });
        self.blocks.fill(Block { changed: true, occupied: true });
        Ok(())
    }

    fn survey(&mut self) -> Result<Survey> {
        let (population, extent) =
            measure::survey(&*self.machine.pool()?, self.machine.options.simd, &self.front, &self.occupied_areas());
        Ok(Survey { population: population.into(), bounds: extent.anchored(&self.grid.corner()) })
    }

    fn rasterise(&mut self, view: &View) -> Result<Picture> {
        let occupied = self.occupied_areas().into_iter().fold(Area::NOTHING, Area::union);
        Ok(measure::rasterise(
            &*self.machine.pool()?,
            self.machine.options.simd,
            &self.front,
            occupied,
            view,
            &self.grid.corner(),
        )
        .into())
    }

    fn into_pattern(mut self: Box<Self>) -> Result<Pattern> {
        self.back = Bitmap::default();
        self.read(None)
    }
}
