//! A bounded grid as two bitmaps. A pass takes each block, with its halo, through many generations
//! in cache. Blocks that a pass left unchanged sleep until a neighbour changes.

use super::blocks::{BLOCK_WORDS, Block, Lattice, Pass, Workspace, bands};
use super::halo::Halo;
use super::repeat::RepeatWatch;
use super::{Machine, measure};
use crate::engine::bitmap::Bitmap;
use crate::engine::hints;
use crate::engine::kernel::{Kernel, Layout};
use crate::engine::{Engine, Picture, Result, SimulationError, Step, Survey, grid_name, total_bytes};
use crate::geometry::{Area, Rect};
use crate::pattern::{PatternBuilder, raster::View};
use crate::rule::circuit::Effort;
use crate::topology::Topology;
use crate::{Pattern, Rule, Soup};
use fearless_simd::dispatch;
use num_bigint::BigUint;
use rayon::prelude::*;

/// Generations in a pass: within the halo of one word, and a multiple of the common periods.
const PASS: u64 = 30;
/// A long grid of few rows would be mostly halo, so its passes are shorter.
const THIN_ROWS: u32 = 16;
const THIN_PASS: u64 = 6;
/// With its halo, a block of one plane stays within 32 KiB.
const BLOCK_ROWS: i64 = 448;
/// A smaller grid gets a quick circuit, and is watched for a repeat.
const LARGE_CELLS: u64 = 1 << 20;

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
    repeat: RepeatWatch,
    workspace: Workspace,
}

impl Dense {
    pub(crate) fn new(rule: &Rule, machine: Machine) -> Result<Self> {
        let (grid, inside) = (rule.topology(), rule.topology().area());
        let effort = if grid.cell_count() < LARGE_CELLS { Effort::Quick } else { Effort::Thorough };
        let kernel = rule.is_three_by_three().then(|| Kernel::new(rule, Layout::Wide, machine.options.simd, effort));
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
            repeat: RepeatWatch::default(),
            workspace: Workspace::default(),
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
        let advance_band = |workspace: &mut Workspace, (row, (mut band, blocks)): (usize, (Vec<_>, &mut [Block]))| {
            for (column, block) in (0..).zip(blocks) {
                if awake[lattice.index(column, row as i64)] && !step.cancel.is_cancelled() {
                    let area = lattice.area(column, row as i64);
                    *block = dispatch!(level, simd => pass.block(simd, area, &mut band, workspace));
                }
            }
        };
        let mut bands = bands(&mut self.back, lattice);
        if bands.len() == 1 {
            advance_band(&mut self.workspace, (0, (bands.remove(0), &mut blocks)));
        } else {
            let bands = bands.into_par_iter().zip(blocks.par_chunks_mut(lattice.columns));
            bands.enumerate().with_max_len(1).for_each_init(Workspace::default, advance_band);
        }
        if step.cancel.is_cancelled() {
            self.blocks.iter_mut().zip(awake).for_each(|(block, awake)| block.changed |= awake);
            return Err(SimulationError::Cancelled);
        }
        std::mem::swap(&mut self.front, &mut self.back);
        (self.blocks, self.last_pass) = (blocks, terms);
        Ok(true)
    }

    fn passes(&mut self, step: Step) -> Result<BigUint> {
        /// Small grids take several passes a step, since handing work to the threads has its cost.
        const CELLS_A_STEP: u64 = 1 << 25;
        if let Some(period) = self.repeat.period().filter(|&period| *step.at_most >= period.into()) {
            return Ok(step.at_most - step.at_most % period);
        }
        let longest = if self.kernel.is_some() { self.depth as u64 } else { 1 };
        let generations = step.capped(longest);
        let passes =
            step.capped(generations * (CELLS_A_STEP / (self.grid.cell_count() * longest)).clamp(1, 64)) / generations;
        for done in 0..passes {
            match self.pass(generations as usize, step.odd ^ (done * generations % 2 == 1), step) {
                Ok(true) => {}
                // Every later pass would find the same, unless it starts at the other parity.
                Ok(false) if !self.rule.alternates() || generations.is_multiple_of(2) => {
                    self.repeat = RepeatWatch::default();
                    return Ok(step.at_most - step.at_most % generations);
                }
                Ok(false) => self.last_pass = (0, false),
                Err(error) if done == 0 => return Err(error),
                Err(_) => return Ok((done * generations).into()),
            }
            if self.grid.cell_count() < LARGE_CELLS {
                self.repeat.look(&self.front, self.lattice.inside, generations, self.rule.alternates());
            }
        }
        Ok((passes * generations).into())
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

impl Engine for Dense {
    fn bytes(&self) -> u64 {
        self.bytes
    }

    fn device(&self) -> String {
        self.machine.describe()
    }

    fn step(&mut self, step: Step) -> Result<BigUint> {
        match self.lattice.all().height() {
            1 => self.passes(step),
            _ => self.machine.pool()?.install(|| self.passes(step)),
        }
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
        self.repeat = RepeatWatch::default();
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
