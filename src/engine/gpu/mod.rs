//! The `gpu` engine: compute shaders over ping-pong pairs of bit-packed textures.

mod chunks;
mod generate;
mod halo;
mod measure;
mod passes;
mod shaders;
mod shape;
#[cfg(test)]
mod tests;
mod tuner;

use super::{Engine, Options, Picture, Result, SimulationError, Step, Survey, grid_name};
use crate::geometry::{Area, Rect};
use crate::gpu::{Batch, Binding, Gpu, Task};
use crate::pattern::{PatternBuilder, PlacedTile, raster::View};
use crate::rule::Neighbours;
use crate::{Pattern, Rule, Soup};
use chunks::{ACCESS_WORK, Chunk, Plan, slices};
use hashbrown::HashMap;
use num_bigint::BigUint;
use passes::Passes;
use shape::Shape;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Cells move between the device and memory in slabs of at most this many rows of a chunk.
const SLAB_ROWS: i64 = 512;
const SLAB_COLUMNS: i64 = 8192;

pub(crate) struct GpuEngine {
    gpu: Arc<Gpu>,
    rule: Rule,
    chunks: Vec<Chunk>,
    /// The side of each ping-pong pair that holds the present generation.
    front: usize,
    batch: Batch,
    shape: Shape,
    awaits_tuning: bool,
    halo_tasks: [Vec<Task>; 2],
    /// How many more generations the halos are good for.
    halo_life: u64,
    /// By shape, parity and front.
    passes: HashMap<(Shape, bool, usize), Arc<[Task]>>,
    /// Kept between rasters, all zero.
    sums: Option<wgpu::Buffer>,
}

/// Every step kernel that some adapter may get for a rule, by file name.
pub(crate) fn step_shaders(rule: &Rule) -> Vec<(String, String)> {
    let source = |shape| match rule.neighbours() {
        Neighbours::Near(_) => generate::step(rule, shape, false).source,
        Neighbours::Far(range) => shaders::range(range, rule.states()).source,
    };
    let shapes = [false, true].map(|is_software| Shape::candidates(rule, is_software, true)).concat();
    let offered = shapes.iter().filter(|_| rule.near().is_some()).map(|&shape| (shape.file_name(), source(shape)));
    offered.chain([("default.wgsl".into(), source(shapes[0]))]).collect()
}

impl GpuEngine {
    /// Beyond this one invocation would loop for longer than some drivers allow.
    pub(crate) const MAX_RANGE: i64 = 100;

    pub(crate) fn new(rule: &Rule, options: &Options) -> Result<Self> {
        let gpu = options.gpu.get()?;
        let plan = Plan::new(rule, &gpu);
        options.reserve(grid_name(rule.topology()), plan.bytes())?;
        Self::with_plan(rule, gpu, plan, None, options.yields)
    }

    /// Without a `shape`, the tuner's choice is taken up as soon as there is one.
    fn with_plan(rule: &Rule, gpu: Arc<Gpu>, plan: Plan, shape: Option<Shape>, yields: bool) -> Result<Self> {
        let chunks = plan.allocate(&gpu)?;
        Ok(Self {
            rule: rule.clone(),
            halo_tasks: halo::tasks(&gpu, rule.topology(), &chunks)?,
            chunks,
            front: 0,
            batch: Batch::new(gpu.clone(), yields),
            shape: shape.unwrap_or_else(|| Shape::candidates(rule, gpu.is_software(), false)[0]),
            awaits_tuning: shape.is_none()
                && rule.near().is_some()
                && rule.topology().cell_count() >= tuner::WORTHY_CELLS,
            halo_life: 0,
            passes: HashMap::new(),
            sums: None,
            gpu,
        })
    }

    /// Says whether tuning is still awaited.
    fn adopt_tuning(&mut self) -> Result<bool> {
        if self.awaits_tuning
            && let Some(choice) = tuner::known(&self.gpu, &self.rule)
        {
            self.batch.finish()?;
            self.batch.set_rate(choice.rate);
            (self.shape, self.awaits_tuning) = (choice.shape, false);
            self.passes.clear();
        }
        Ok(self.awaits_tuning)
    }

    fn pass(&mut self, shape: Shape, odd: bool, front: usize) -> Result<Arc<[Task]>> {
        let key = (shape, odd && self.rule.alternates(), front);
        if !self.passes.contains_key(&key) {
            let passes = Passes { gpu: &self.gpu, rule: &self.rule, chunks: &self.chunks, budget: self.batch.budget };
            let tasks = match self.rule.neighbours() {
                Neighbours::Near(_) => passes.near(shape, key.1, front)?,
                Neighbours::Far(range) => passes.far(range, front)?,
            };
            self.passes.insert(key, tasks.into());
        }
        Ok(self.passes[&key].clone())
    }

    /// Says whether a submission was filled. A cancelled pass has written only to the back.
    fn run(&mut self, tasks: &[Task], step: Step) -> Result<bool> {
        let mut filled = false;
        for task in tasks {
            if step.cancel.is_cancelled() {
                return Err(SimulationError::Cancelled);
            }
            filled |= self.batch.push(task.clone())?;
        }
        Ok(filled)
    }

    fn advance_once(&mut self, shape: Shape, odd: bool, step: Step) -> Result<bool> {
        let mut filled = false;
        if self.halo_life < shape.generations.into() {
            // Never cancelled, since the gathered words must be cleared by their scatter.
            for task in &self.halo_tasks[self.front] {
                filled |= self.batch.push(task.clone())?;
            }
            let lasts = self.rule.near().is_some() && self.rule.halo_stays_true();
            self.halo_life = if lasts { self.chunks[0].plan.depth as u64 } else { 1 };
        }
        let tasks = self.pass(shape, odd, self.front)?;
        filled |= self.run(&tasks, step)?;
        self.front = 1 - self.front;
        self.halo_life -= u64::from(shape.generations);
        Ok(filled)
    }

    /// The chunk and the slab that a tile is in.
    fn slab_of(&self, column: i64, row: i64) -> (usize, i64, i64) {
        (self.chunks[0].plan.index_of(column * 64, row * 64), row * 64 / SLAB_ROWS, column * 64 / SLAB_COLUMNS)
    }
}

fn tile_area(column: i64, row: i64) -> Area {
    Area::sized(column * 64, row * 64, 64, 64)
}

impl Engine for GpuEngine {
    fn grid_bytes(&self) -> u64 {
        self.chunks[0].plan.bytes()
    }

    fn device(&self) -> String {
        self.gpu.describe()
    }

    fn step(&mut self, step: Step) -> Result<BigUint> {
        if self.adopt_tuning()? {
            tuner::tune_in_background(&self.gpu, &self.rule);
        }
        let (wanted, mut done) = (step.capped(1 << 20), 0);
        while done < wanted {
            let is_whole = self.rule.near().is_some() && wanted - done >= self.shape.generations.into();
            let shape = if is_whole { self.shape } else { self.shape.single() };
            match self.advance_once(shape, step.odd ^ (done % 2 == 1), step) {
                Err(SimulationError::Cancelled) if done > 0 => break,
                outcome => {
                    done += u64::from(shape.generations);
                    if outcome? {
                        break;
                    }
                }
            }
        }
        Ok(done.into())
    }

    fn read(&mut self, region: Option<&Pattern>) -> Result<Pattern> {
        self.batch.flush()?;
        let anchor = self.rule.topology().corner();
        let mut slabs: BTreeMap<(usize, i64, i64), Area> = BTreeMap::new();
        let mut include = |column, row| {
            let slab = slabs.entry(self.slab_of(column, row)).or_insert(Area::NOTHING);
            *slab = slab.union(tile_area(column, row));
        };
        match region {
            Some(region) => region.for_each_tile(&anchor, |column, row, _| include(column, row)),
            None => self.chunks[0].plan.grid.blocks(64, 64).points().for_each(|(column, row)| include(column, row)),
        }
        let mut builder = PatternBuilder::default();
        for ((chunk, ..), area) in slabs {
            let chunk = &self.chunks[chunk];
            let cells = chunk.download(&self.gpu, self.front, area.intersection(chunk.own))?;
            for (column, row) in area.blocks(64, 64).points() {
                if let Some(tile) = cells.tile(column, row, chunk.own) {
                    *builder.tile_mut((column, row)) = tile;
                }
            }
        }
        Ok(builder.finish(&anchor))
    }

    fn toggle(&mut self, change: &Pattern) -> Result<()> {
        self.batch.flush()?;
        let mut slabs: BTreeMap<_, Vec<PlacedTile>> = BTreeMap::new();
        let aligned = change.aligned_to(&self.rule.topology().corner());
        aligned.for_each_tile(|column, row, tile| {
            slabs.entry(self.slab_of(column, row)).or_default().push((column, row, tile))
        });
        for ((chunk, ..), tiles) in slabs {
            let chunk = &self.chunks[chunk];
            let area = tiles
                .iter()
                .fold(Area::NOTHING, |area, &(column, row, _)| area.union(tile_area(column, row)))
                .intersection(chunk.own);
            let mut cells = chunk.download(&self.gpu, self.front, area)?;
            tiles.into_iter().for_each(|(column, row, tile)| cells.toggle_tile(column, row, tile));
            chunk.upload(&self.gpu, self.front, area, &cells);
        }
        self.halo_life = 0;
        Ok(self.gpu.check()?)
    }

    fn fill(&mut self, soup: Soup, _: &Rect) -> Result<()> {
        let shader = shaders::soup();
        for chunk in &self.chunks {
            let columns = chunk.texel_columns();
            let texel_work = ACCESS_WORK * i64::from(17 - soup.chance.trailing_zeros().min(16));
            for (first, end) in slices(0..chunk.covered.height(), 1, columns, columns * texel_work, self.batch.budget) {
                let job = chunk.job(&[
                    ("first_word", chunk.covered.left >> 5),
                    ("first_row", first),
                    ("end_row", end),
                    ("chance", soup.chance.into()),
                    ("key", soup.key.into()),
                ]);
                let count = (end - first) * columns;
                self.batch.push(self.gpu.task(
                    &shader,
                    &job,
                    &[Binding::Write(&chunk.textures[self.front])],
                    count,
                    count * texel_work,
                )?)?;
            }
        }
        self.halo_life = 0;
        Ok(self.batch.finish()?)
    }

    fn survey(&mut self) -> Result<Survey> {
        self.count()
    }

    fn rasterise(&mut self, view: &View) -> Result<Picture> {
        self.picture(view).map(Picture::Gpu)
    }

    fn prepare(&mut self) -> Result<()> {
        if self.awaits_tuning && tuner::known(&self.gpu, &self.rule).is_none_or(|choice| choice.is_rough) {
            tuner::tune(&self.gpu, &self.rule, false)?;
        }
        self.adopt_tuning()?;
        // Some drivers compile only at the first dispatch. A pass into the back changes nothing.
        let mut shapes = vec![self.shape.single(), self.shape];
        shapes.truncate(if self.rule.near().is_some() { 2 } else { 1 });
        for (shape, odd) in shapes.into_iter().flat_map(|shape| [(shape, false), (shape, true)]) {
            self.pass(shape, odd, 1 - self.front)?;
            let first = self.pass(shape, odd, self.front)?[0].clone();
            self.batch.push(first)?;
        }
        for task in &self.halo_tasks[self.front] {
            self.batch.push(task.clone())?;
        }
        self.finish()
    }

    fn finish(&mut self) -> Result<()> {
        Ok(self.batch.finish()?)
    }

    fn into_pattern(mut self: Box<Self>) -> Result<Pattern> {
        self.finish()?;
        self.chunks.iter().for_each(|chunk| chunk.textures[1 - self.front].destroy());
        self.read(None)
    }
}
