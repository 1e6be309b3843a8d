//! A bounded grid on the device, with a step kernel of a given shape.

use super::chunks::{Chunk, ChunkPlan};
use super::raster_buffers::RasterBuffers;
use super::shape::Shape;
use super::slices::Slicer;
use super::{halo, shaders};
use crate::engine::error::EngineResult;
use crate::engine::options::Options;
use crate::gpu::{Batch, Gpu, GridMemory, Shader, Task};
use crate::{Point, Rect, Rule};
use hashbrown::HashMap;
use std::sync::Arc;

pub(super) struct GpuGrid {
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
    /// The number of steps so far that have filled a submission.
    pub(super) full_steps: u32,
    pub(super) kernel: StepKernel,
    pub(super) halo_tasks: [Vec<Task>; 2],
    _memory: GridMemory,
}

/// Everything that the dispatches of a pass depend on, besides the grid and its kernel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct GpuPass {
    pub generations: u32,
    /// The phase in time at which the pass starts.
    pub phase: usize,
    /// The side of the ping-pong pair that the pass reads.
    pub from: usize,
}

/// The step kernel in use, and the cached dispatches of each pass.
pub(super) struct StepKernel {
    pub shape: Shape,
    pub shader: Shader,
    pub passes: HashMap<GpuPass, Arc<[Task]>>,
}

impl StepKernel {
    fn new(shape: Shape, rule: &Rule) -> Self {
        Self { shape, shader: shape.shader(rule), passes: HashMap::new() }
    }
}

impl GpuGrid {
    /// Creates a grid with a kernel of this shape, without verifying it.
    pub(super) fn with_shape(
        rule: &Rule,
        options: &Options,
        gpu: Arc<Gpu>,
        plan: ChunkPlan,
        shape: Shape,
    ) -> EngineResult<Self> {
        let storage = plan.allocate(rule, &gpu)?;
        Self::assemble(rule, options, gpu, storage, shape)
    }

    /// Like [`Self::with_shape`], for chunks that are already allocated.
    pub(super) fn assemble(
        rule: &Rule,
        options: &Options,
        gpu: Arc<Gpu>,
        (chunks, memory): (Vec<Chunk>, GridMemory),
        shape: Shape,
    ) -> EngineResult<Self> {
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
            full_steps: 0,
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
        // The cached dispatches depend on the corner's phase in space.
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
}
