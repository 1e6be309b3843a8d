//! A bounded grid on the device, with a step kernel of a given shape.

use super::chunks::{Chunk, ChunkPlan};
use super::measure::RasterBuffers;
use super::passes::GpuPass;
use super::shape::Shape;
use super::slices::Slicer;
use super::tuner::{self, Tuner};
use super::{check, halo, shaders};
use crate::engine::error::{Result, SimulationError};
use crate::engine::interface::{Engine, Picture, Step, Survey};
use crate::engine::options::{Options, grid_name};
use crate::gpu::{Batch, Gpu, GridMemory, Shader, Task};
use crate::pattern::raster::View;
use crate::{Pattern, Point, Rect, Rule, Soup};
use hashbrown::HashMap;
use num_bigint::BigUint;
use std::sync::Arc;

pub(in crate::engine) struct GpuGrid {
    pub(super) gpu: Arc<Gpu>,
    pub(super) rule: Rule,
    /// The spans or the decision diagram of a rule that has no circuit.
    pub(super) rule_data: Option<wgpu::Buffer>,
    pub(super) options: Options,
    /// The position of the grid's top-left cell in the world.
    pub(super) corner: Point,
    pub(super) chunks: Vec<Chunk>,
    /// The side of each ping-pong pair that holds the current generation.
    pub(super) front: usize,
    pub(super) batch: Batch,
    /// The number of generations for which the halos are still valid.
    pub(super) halo_generations_left: u64,
    pub(super) raster_buffers: RasterBuffers,
    pub(super) tuner: Tuner,
    kernel: StepKernel,
    halo_tasks: [Vec<Task>; 2],
    _memory: GridMemory,
}

/// The step kernel in use, and the cached dispatches of each pass.
struct StepKernel {
    shape: Shape,
    shader: Shader,
    passes: HashMap<GpuPass, Arc<[Task]>>,
}

impl StepKernel {
    fn new(shape: Shape, rule: &Rule) -> Self {
        Self { shape, shader: shape.shader(rule), passes: HashMap::new() }
    }
}

impl GpuGrid {
    /// Creates a grid with a kernel that has been verified on this device.
    pub(in crate::engine) fn new(rule: &Rule, options: &Options) -> Result<Self> {
        let gpu = options.gpu.get()?;
        let plan = ChunkPlan::new(rule, &gpu);
        options.reserve(grid_name(rule.topology()), plan.bytes())?;
        // Allocate first, so that a grid that does not fit fails without waiting for the compiler.
        let storage = plan.allocate(rule, &gpu)?;
        let shape = match check::verified_shape(&gpu, rule, options) {
            Some(shape) if options.works_in_background => shape,
            _ => check::verify_first_shape(&gpu, rule, options)?,
        };
        let mut grid = Self::assemble(rule, options, gpu, storage, shape)?;
        grid.tuner = Tuner::due();
        match tuner::recorded(&grid.gpu, rule).filter(|choice| choice.shape == shape) {
            Some(choice) => grid.adopt(choice)?,
            None => grid.calibrate()?,
        }
        Ok(grid)
    }

    /// Creates a grid with a kernel of this shape, without verifying it.
    pub(super) fn with_shape(
        rule: &Rule,
        options: &Options,
        gpu: Arc<Gpu>,
        plan: ChunkPlan,
        shape: Shape,
    ) -> Result<Self> {
        let storage = plan.allocate(rule, &gpu)?;
        Self::assemble(rule, options, gpu, storage, shape)
    }

    fn assemble(
        rule: &Rule,
        options: &Options,
        gpu: Arc<Gpu>,
        (chunks, memory): (Vec<Chunk>, GridMemory),
        shape: Shape,
    ) -> Result<Self> {
        let rule_data = shaders::strip_data(rule).map(|data| gpu.buffer_of(&data, wgpu::BufferUsages::STORAGE));
        Ok(Self {
            rule: rule.clone(),
            rule_data: rule_data.transpose()?,
            options: options.clone(),
            corner: rule.topology().corner(),
            halo_tasks: halo::tasks(&gpu, rule.topology(), &chunks)?,
            chunks,
            front: 0,
            batch: Batch::new(gpu.clone(), options.is_interactive),
            halo_generations_left: 0,
            raster_buffers: RasterBuffers::default(),
            tuner: Tuner::default(),
            kernel: StepKernel::new(shape, rule),
            gpu,
            _memory: memory,
        })
    }

    pub(super) fn plan(&self) -> ChunkPlan {
        self.chunks[0].plan
    }

    pub(super) fn rect(&self) -> Rect {
        Rect::sized(self.corner.clone(), self.plan().grid.width(), self.plan().grid.height())
    }

    pub(super) fn move_to(&mut self, corner: Point) {
        self.corner = corner;
        // The cached dispatches depend on the corner's parity.
        self.kernel.passes.clear();
    }

    pub(super) fn shape(&self) -> Shape {
        self.kernel.shape
    }

    pub(super) fn set_shape(&mut self, shape: Shape) {
        self.kernel = StepKernel::new(shape, &self.rule);
    }

    pub(super) fn slicer(&self) -> Slicer {
        Slicer { budget: self.batch.budget, fills_gpu: !self.gpu.is_software() }
    }

    fn pass(&mut self, generations: u32, odd: bool) -> Result<Arc<[Task]>> {
        let pass = GpuPass { generations, odd: odd && self.rule.alternates(), from: self.front };
        if !self.kernel.passes.contains_key(&pass) {
            let tasks = self.pass_tasks(self.kernel.shape, &self.kernel.shader, pass)?;
            self.kernel.passes.insert(pass, tasks.into());
        }
        Ok(self.kernel.passes[&pass].clone())
    }

    /// Runs one pass, and returns whether it filled a submission. A pass that fails has written only to the back
    /// textures.
    fn advance_once(&mut self, generations: u32, odd: bool, step: Step) -> Result<bool> {
        let tasks = self.pass(generations, odd)?;
        let mut filled = false;
        if self.halo_generations_left < generations.into() {
            // These tasks are never cancelled, because each scatter must clear the words that were gathered for it.
            for task in &self.halo_tasks[self.front] {
                filled |= self.batch.push(task.clone())?;
            }
            self.halo_generations_left = (self.plan().depth / self.rule.reach()) as u64;
        }
        for task in tasks.iter() {
            if step.cancel.is_cancelled() {
                return Err(SimulationError::Cancelled);
            }
            filled |= self.batch.push(task.clone())?;
        }
        self.front = 1 - self.front;
        self.halo_generations_left -= u64::from(generations);
        Ok(filled)
    }
}

impl Engine for GpuGrid {
    fn bytes(&self) -> u64 {
        self.plan().bytes()
    }

    fn device(&self) -> String {
        self.gpu.describe()
    }

    fn step(&mut self, step: Step) -> Result<BigUint> {
        self.tune_when_worthwhile()?;
        let wanted = step.capped(1 << 20);
        let mut done = 0;
        while done < wanted {
            let generations = (wanted - done).min(self.kernel.shape.generations.into());
            let filled = match self.advance_once(generations as u32, step.odd ^ (done % 2 == 1), step) {
                // Report the generations so far. The next step will return the same error.
                Err(SimulationError::Cancelled | SimulationError::OutOfMemory(_)) if done > 0 => break,
                outcome => outcome?,
            };
            done += generations;
            if filled {
                self.tuner.note_full_step();
                break;
            }
        }
        Ok(done.into())
    }

    fn read(&mut self, region: Option<&Pattern>) -> Result<Pattern> {
        Ok(self.download(region)?)
    }

    fn toggle(&mut self, change: &Pattern) -> Result<()> {
        Ok(self.paint(change)?)
    }

    fn fill(&mut self, soup: Soup, _: &Rect) -> Result<()> {
        Ok(self.fill_with(soup)?)
    }

    fn survey(&mut self) -> Result<Survey> {
        Ok(self.count()?)
    }

    fn rasterise(&mut self, view: &View) -> Result<Picture> {
        Ok(Picture::Gpu(self.make_raster(view)?))
    }

    fn prepare(&mut self) -> Result<()> {
        self.tune_now()?;
        // The first use of a texture clears it, which takes time. A pass into the back textures does that now, and
        // changes no cell.
        for task in self.pass(self.kernel.shape.generations, false)?.iter().take(1) {
            self.batch.push(task.clone())?;
        }
        self.finish()
    }

    fn finish(&mut self) -> Result<()> {
        Ok(self.batch.finish()?)
    }

    fn into_pattern(mut self: Box<Self>) -> Result<Pattern> {
        self.finish()?;
        for chunk in &self.chunks {
            chunk.textures[1 - self.front].destroy();
        }
        self.read(None)
    }
}
