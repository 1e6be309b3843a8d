//! The `cpu` engine for bounded grids. [`Dense`] stores the grid in two bitmaps. A pass reads one and writes the other,
//! and takes each block through many generations while it is in cache. A block that did not change sleeps, which means
//! that passes skip it until a neighbour changes.

use super::blocks::{BLOCK_WORDS, Block, BlockBuffers, BlockGrid, BlockPass, bands};
use super::halo::Halo;
use super::measure;
use super::repeat::RepeatDetector;
use super::resources::CpuResources;
use crate::engine::bitmap::Bitmap;
use crate::engine::error::{EngineError, EngineResult};
use crate::engine::hints;
use crate::engine::interface::{Engine, Picture, Step, Survey};
use crate::engine::kernel::{Kernel, Layout};
use crate::engine::options::{grid_name, total_bytes};
use crate::geometry::{Area, Rect};
use crate::pattern::{PatternBuilder, raster::View};
use crate::rule::circuit::Effort;
use crate::rule::{Phase, Transition};
use crate::topology::Topology;
use crate::{Pattern, Rule, Soup};
use fearless_simd::dispatch;
use num_bigint::BigUint;
use rayon::prelude::*;

/// The number of generations in a pass. It fits in a halo of one word, and is a multiple of the common periods.
const PASS_GENERATIONS: u64 = 30;
/// A wide grid with fewer rows than this would be mostly halo, so its passes are shorter.
const THIN_ROWS: u32 = 16;
const THIN_PASS_GENERATIONS: u64 = 6;
/// With this many rows and its halo, one plane of a block stays within 32 KiB.
const BLOCK_ROWS: i64 = 448;
/// A grid with fewer cells than this gets a circuit that is quick to find, and is checked for repeating.
const LARGE_CELLS: u64 = 1 << 20;
/// From this size on, the search for gates of three inputs is short beside a run of a few hundred generations.
const HUGE_CELLS: u64 = 1 << 30;

pub(in crate::engine) struct Dense {
    rule: Rule,
    grid: Topology,
    resources: CpuResources,
    /// This is `None` for a rule that reaches beyond the 3x3 cells.
    kernel: Option<Kernel>,
    block_grid: BlockGrid,
    front: Bitmap,
    back: Bitmap,
    halo: Halo,
    /// The width of the halo in cells.
    depth: i64,
    bytes: u64,
    blocks: Vec<Block>,
    /// The length and the starting phase of the last pass. Unchanged blocks may sleep only through an identical pass.
    last_pass: (usize, usize),
    repeat: RepeatDetector,
    buffers: BlockBuffers,
}

impl Dense {
    pub(in crate::engine) fn new(rule: &Rule, resources: CpuResources) -> EngineResult<Self> {
        let grid = rule.topology();
        let inside = rule.topology().area();
        let effort = match grid.cell_count() {
            ..LARGE_CELLS => Effort::Quick,
            LARGE_CELLS..HUGE_CELLS => Effort::Thorough,
            HUGE_CELLS.. => Effort::ThreeInput,
        };
        let kernel = match rule.transition() {
            Transition::Circuit | Transition::Diagram(_) => {
                Some(Kernel::new(rule, Layout::Wide, resources.options.simd, effort))
            }
            Transition::Count(_) | Transition::RangedCircuit(_) => None,
        };
        let (depth, margin) = match (&kernel, rule.allows_deep_halo()) {
            (None, _) => (rule.reach(), (rule.reach() as u64).next_multiple_of(64) as i64),
            (Some(_), false) => (1, 32),
            _ if grid.height < THIN_ROWS && grid.width > THIN_ROWS * 64 => (THIN_PASS_GENERATIONS as i64, 32),
            _ => (PASS_GENERATIONS as i64, 32),
        };
        // The bands have equal heights, and there is at least one for each thread.
        let threads = resources.threads as u64;
        let bands = u64::from(grid.height).div_ceil(BLOCK_ROWS as u64).next_multiple_of(threads);
        let height = (u64::from(grid.height).div_ceil(bands) as i64).max(4 * margin);
        let width = (BLOCK_WORDS as i64 * 32).max(4 * margin);
        let columns = inside.blocks(width, height).right;
        let padded = Area { right: columns * width, ..inside }.grown(margin);
        let plane_bytes = total_bytes(padded.width() as u64 / 8, padded.height() as u64);
        let bytes = total_bytes(plane_bytes, 2 * rule.planes() as u64).saturating_add(Halo::bytes(grid, depth));
        resources.options.reserve(grid_name(grid), bytes)?;

        let block_grid = BlockGrid { inside, width, height, columns: columns as usize };
        let [front, back] = [(); 2].map(|()| Bitmap::new(padded, rule.planes()));
        let halo = Halo::new(grid, depth, &front);
        let blocks = vec![Block::default(); block_grid.index(0, block_grid.all().bottom)];
        Ok(Self {
            rule: rule.clone(),
            grid,
            resources,
            kernel,
            block_grid,
            front,
            back,
            halo,
            depth,
            bytes,
            blocks,
            last_pass: (0, 0),
            repeat: RepeatDetector::default(),
            buffers: BlockBuffers::default(),
        })
    }

    fn awake_blocks(&self, repeats_last_pass: bool) -> Vec<bool> {
        let block_grid = self.block_grid;
        if !repeats_last_pass && !self.rule.keeps_empty() {
            return vec![true; self.blocks.len()];
        }
        let is_active = |(column, row)| {
            let block = self.blocks[block_grid.index(column, row)];
            block.changed || block.occupied && !repeats_last_pass
        };
        let at_edge = |(column, row)| {
            let seen = block_grid.area(column, row).grown(self.depth);
            self.grid.wall().is_none() && seen.intersection(block_grid.inside) != seen
        };
        let edge_is_active = block_grid.all().points().any(|block| is_active(block) && at_edge(block));
        let around = |(column, row)| Area::sized(column, row, 1, 1).grown(1).intersection(block_grid.all());
        block_grid
            .all()
            .points()
            .map(|block| around(block).points().any(is_active) || edge_is_active && at_edge(block))
            .collect()
    }

    /// Runs one pass, and returns whether any block was awake.
    fn pass(&mut self, generations: usize, phase: usize, step: Step) -> EngineResult<bool> {
        let this_pass = (generations, phase);
        let awake = self.awake_blocks(this_pass == self.last_pass);
        if !awake.contains(&true) {
            return Ok(false);
        }
        let block_grid = self.block_grid;
        let level = self.resources.options.simd;
        dispatch!(level, _ => self.halo.fill(&mut self.front, block_grid.inside));
        let pass = BlockPass {
            front: &self.front,
            rule: &self.rule,
            kernel: self.kernel.as_ref(),
            block_grid,
            wall: self.grid.wall(),
            generations,
            phase: Phase { time: phase, cell: self.rule.period().cell_phase(&self.grid.corner()) },
        };
        let mut blocks = self.blocks.clone();
        let advance_band = |buffers: &mut BlockBuffers, (row, (mut band, blocks)): (usize, (Vec<_>, &mut [Block]))| {
            for (column, block) in (0..).zip(blocks) {
                if awake[block_grid.index(column, row as i64)] && !step.cancel.is_cancelled() {
                    let area = block_grid.area(column, row as i64);
                    *block = dispatch!(level, simd => pass.block(simd, area, &mut band, buffers));
                }
            }
        };
        let mut bands = bands(&mut self.back, block_grid);
        if bands.len() == 1 {
            advance_band(&mut self.buffers, (0, (bands.remove(0), &mut blocks)));
        } else {
            let bands = bands.into_par_iter().zip(blocks.par_chunks_mut(block_grid.columns));
            bands.enumerate().with_max_len(1).for_each_init(BlockBuffers::default, advance_band);
        }
        if step.cancel.is_cancelled() {
            for (block, awake) in self.blocks.iter_mut().zip(awake) {
                block.changed |= awake;
            }
            return Err(EngineError::Cancelled);
        }
        std::mem::swap(&mut self.front, &mut self.back);
        self.blocks = blocks;
        self.last_pass = this_pass;
        Ok(true)
    }

    fn passes(&mut self, step: Step) -> EngineResult<BigUint> {
        /// A small grid gets several passes in each step, because handing work to the threads has a fixed cost.
        const CELLS_PER_STEP: u64 = 1 << 25;
        if let Some(period) = self.repeat.period().filter(|&period| *step.at_most >= period.into()) {
            return Ok(step.at_most - step.at_most % period);
        }
        let longest = if self.kernel.is_some() { self.depth as u64 } else { 1 };
        let generations = step.capped(longest);
        let passes_per_step = (CELLS_PER_STEP / (self.grid.cell_count() * longest)).clamp(1, 64);
        let passes = step.capped(generations * passes_per_step) / generations;
        let rule_period = self.rule.period();
        for done in 0..passes {
            match self.pass(generations as usize, rule_period.phase_after(step.phase, done * generations), step) {
                Ok(true) => {}
                // Every later pass would find all blocks asleep too, unless it starts in another phase.
                Ok(false) if rule_period.repeats_after(generations) => {
                    self.repeat = RepeatDetector::default();
                    return Ok(step.at_most - step.at_most % generations);
                }
                Ok(false) => self.last_pass = (0, 0),
                Err(error) if done == 0 => return Err(error),
                Err(_) => return Ok((done * generations).into()),
            }
            if self.grid.cell_count() < LARGE_CELLS {
                self.repeat.observe(&self.front, self.block_grid.inside, generations, rule_period);
            }
        }
        Ok((passes * generations).into())
    }

    /// Returns, for each band of blocks, the part that may contain cells.
    fn occupied_areas(&self) -> Vec<Area> {
        let block_grid = self.block_grid;
        let span = |(row, blocks): (i64, &[Block])| {
            let first = blocks.iter().position(|block| block.occupied)?;
            let last = blocks.iter().rposition(|block| block.occupied)?;
            Some(block_grid.area(first as i64, row).union(block_grid.area(last as i64, row)))
        };
        (0..).zip(self.blocks.chunks(block_grid.columns)).filter_map(span).collect()
    }
}

impl Engine for Dense {
    fn bytes(&self) -> u64 {
        self.bytes
    }

    fn device(&self) -> String {
        self.resources.describe()
    }

    fn step(&mut self, step: Step) -> EngineResult<BigUint> {
        match self.block_grid.all().height() {
            1 => self.passes(step),
            _ => self.resources.pool()?.install(|| self.passes(step)),
        }
    }

    fn read(&mut self, region: Option<&Pattern>) -> EngineResult<Pattern> {
        let mut builder = PatternBuilder::default();
        let mut copy = |column, row| {
            if let Some(tile) = self.front.tile(column, row, self.block_grid.inside) {
                *builder.tile_mut((column, row)) = tile;
            }
        };
        match region {
            Some(region) => region.for_each_tile(&self.grid.corner(), |column, row, _| copy(column, row)),
            None => {
                for (column, row) in self.occupied_areas().into_iter().flat_map(|area| area.blocks(64, 64).points()) {
                    copy(column, row);
                }
            }
        }
        Ok(builder.finish(&self.grid.corner()))
    }

    fn toggle(&mut self, change: &Pattern) -> EngineResult<()> {
        let block_grid = self.block_grid;
        self.repeat = RepeatDetector::default();
        change.for_each_tile(&self.grid.corner(), |column, row, tile| {
            self.front.toggle_tile(column, row, tile);
            let area = Area::sized(column * 64, row * 64, 64, 64).intersection(block_grid.inside);
            for (column, row) in area.blocks(block_grid.width, block_grid.height).points() {
                self.blocks[block_grid.index(column, row)] = Block { changed: true, occupied: true };
            }
        });
        Ok(())
    }

    fn fill(&mut self, soup: Soup, _: &Rect) -> EngineResult<()> {
        // A soup touches all of both bitmaps, so mapping them lazily or in small pages would save nothing.
        for plane in self.front.planes.iter_mut().chain(&mut self.back.planes) {
            hints::use_huge_pages(plane);
        }
        self.resources
            .pool()?
            .install(|| self.back.planes[0].par_chunks_mut(hints::HUGE_PAGE).for_each(|words| words.fill(0)));
        let stride = self.front.stride;
        let first = self.front.index(0, 0);
        let words = self.grid.width.div_ceil(32) as usize;
        let level = self.resources.options.simd;
        let rows = self.front.planes[0][first..].par_chunks_mut(stride).take(self.grid.height as usize).enumerate();
        self.resources.pool()?.install(|| {
            rows.for_each(|(y, row)| {
                dispatch!(level, _ => {
                    (0..).zip(&mut row[..words]).for_each(|(column, word)| *word = soup.word(column, y as u32))
                });
            });
        });
        self.blocks.fill(Block { changed: true, occupied: true });
        Ok(())
    }

    fn survey(&mut self) -> EngineResult<Survey> {
        let (population, extent) =
            measure::survey(&*self.resources.pool()?, self.resources.options.simd, &self.front, &self.occupied_areas());
        Ok(Survey { population: population.into(), bounds: extent.anchored(&self.grid.corner()) })
    }

    fn rasterise(&mut self, view: &View) -> EngineResult<Picture> {
        let occupied = self.occupied_areas().into_iter().fold(Area::NOTHING, Area::union);
        Ok(measure::rasterise(
            &*self.resources.pool()?,
            self.resources.options.simd,
            &self.front,
            occupied,
            view,
            &self.grid.corner(),
        )
        .into())
    }

    fn into_pattern(mut self: Box<Self>) -> EngineResult<Pattern> {
        self.back = Bitmap::default();
        self.read(None)
    }
}
