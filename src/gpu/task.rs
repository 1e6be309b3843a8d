//! Compute dispatches, and their batching into short submissions.

use super::{Gpu, GpuError, lock};
use std::collections::VecDeque;
use std::sync::Arc;

/// A whole WGSL module with one entry point. Binding 0 is a uniform `struct Job` of 32-bit
/// integers, which are filled in by name, so no layout has to be kept in step by hand.
#[derive(Clone)]
pub(crate) struct Shader {
    pub source: String,
    pub workgroup_size: u32,
}

impl Shader {
    pub(crate) fn new(parts: &[&str]) -> Self {
        Self { source: parts.concat(), workgroup_size: 64 }
    }

    fn job(&self, values: &[(&str, i64)]) -> Vec<u32> {
        let body =
            self.source.split_once("struct Job {").and_then(|(_, rest)| rest.split_once('}')).expect("a Job struct").0;
        let names = body
            .lines()
            .filter_map(|line| line.split("//").next())
            .flat_map(|line| line.split(','))
            .filter_map(|field| field.split_once(':'));
        let value = |name: &str| {
            values.iter().find(|(given, _)| *given == name).unwrap_or_else(|| panic!("no value for job.{name}")).1
        };
        let mut words: Vec<u32> = names.map(|(name, _)| value(name.trim()) as u32).collect();
        words.resize(words.len().next_multiple_of(4), 0);
        words
    }
}

/// A resource at binding 1 and up.
#[derive(Clone, Copy)]
pub(crate) enum Binding<'a> {
    Read(&'a wgpu::Texture),
    Write(&'a wgpu::Texture),
    Table(&'a wgpu::Buffer),
    Storage(&'a wgpu::Buffer),
}

impl Binding<'_> {
    fn kind(self) -> wgpu::BindingType {
        let view_dimension = wgpu::TextureViewDimension::D2;
        match self {
            Self::Read(_) => wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Uint,
                view_dimension,
                multisampled: false,
            },
            Self::Write(texture) => wgpu::BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: texture.format(),
                view_dimension,
            },
            Self::Table(_) => buffer_kind(wgpu::BufferBindingType::Storage { read_only: true }),
            Self::Storage(_) => buffer_kind(wgpu::BufferBindingType::Storage { read_only: false }),
        }
    }
}

fn buffer_kind(ty: wgpu::BufferBindingType) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

/// A dispatch that can be run again and again.
#[derive(Clone)]
pub(crate) struct Task {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    workgroups: u32,
    work: u64,
}

impl Gpu {
    /// `work` is the time that it will take, in the time of one cell update of Life.
    pub(crate) fn task(
        &self,
        shader: &Shader,
        job: &[(&str, i64)],
        bindings: &[Binding],
        invocations: i64,
        work: i64,
    ) -> Result<Task, GpuError> {
        let kinds = std::iter::once(buffer_kind(wgpu::BufferBindingType::Uniform))
            .chain(bindings.iter().map(|binding| binding.kind()));
        let entries: Vec<_> = (0..)
            .zip(kinds)
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty,
                count: None,
            })
            .collect();
        let layout =
            self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });

        let uniform = self.buffer_of(bytemuck::cast_slice(&shader.job(job)), wgpu::BufferUsages::UNIFORM)?;
        let views: Vec<Result<wgpu::TextureView, &wgpu::Buffer>> = bindings
            .iter()
            .map(|binding| match *binding {
                Binding::Read(texture) | Binding::Write(texture) => Ok(texture.create_view(&Default::default())),
                Binding::Table(buffer) | Binding::Storage(buffer) => Err(buffer),
            })
            .collect();
        let resources = views.iter().map(|view| {
            view.as_ref().map_or_else(|buffer| buffer.as_entire_binding(), wgpu::BindingResource::TextureView)
        });
        let entries: Vec<_> = (0..)
            .zip(std::iter::once(uniform.as_entire_binding()).chain(resources))
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let bind_group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });

        let workgroups = (invocations as u64).div_ceil(shader.workgroup_size.into()) as u32;
        let task = Task { pipeline: self.pipeline(shader, &layout), bind_group, workgroups, work: work as u64 };
        self.check().map(|()| task)
    }

    fn pipeline(&self, shader: &Shader, layout: &wgpu::BindGroupLayout) -> wgpu::ComputePipeline {
        const MOST_KEPT: usize = 64;
        if let Some(known) = lock(&self.pipelines).get(&shader.source) {
            return known.clone();
        }
        let source = wgpu::ShaderSource::Wgsl(shader.source.as_str().into());
        let layout =
            wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &[Some(layout)], immediate_size: 0 };
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let mut pipelines = lock(&self.pipelines);
        if pipelines.len() >= MOST_KEPT {
            pipelines.clear();
        }
        pipelines.insert(shader.source.clone(), pipeline.clone());
        pipeline
    }
}

/// Drawing shares the queue with compute, and Windows resets a driver that is busy for seconds. So
/// tasks go out in submissions of about 4 ms, with at most two in flight.
pub(crate) struct Batch {
    gpu: Arc<Gpu>,
    /// The work of one submission.
    pub budget: u64,
    /// How long one submission should take.
    seconds: f64,
    pending: Vec<Task>,
    pending_work: u64,
    in_flight: VecDeque<super::Submission>,
}

impl Batch {
    const SECONDS: f64 = 0.004;
    const MOST_TASKS: u64 = 128;

    /// `yields` is for a window.
    pub(crate) fn new(gpu: Arc<Gpu>, yields: bool) -> Self {
        let assumed = match gpu.info.device_type {
            wgpu::DeviceType::Cpu => 4e10,
            wgpu::DeviceType::DiscreteGpu => 2e12,
            _ => 3e11,
        };
        // A software adapter's frame waits for the queue several times over.
        let seconds = if yields && gpu.is_software() { Self::SECONDS / 3.0 } else { Self::SECONDS };
        let budget = (assumed * seconds) as u64;
        Self { gpu, budget, seconds, pending: Vec::new(), pending_work: 0, in_flight: VecDeque::new() }
    }

    /// Takes up the adapter's measured cell updates a second.
    pub(crate) fn set_rate(&mut self, rate: f64) {
        self.budget = (rate.max(1e9) * self.seconds) as u64;
    }

    /// Says whether that filled a submission.
    pub(crate) fn push(&mut self, task: Task) -> Result<bool, GpuError> {
        self.pending_work += task.work + self.budget / Self::MOST_TASKS;
        self.pending.push(task);
        let is_full = self.pending_work >= self.budget * 3 / 4;
        if is_full {
            self.flush()?;
        }
        Ok(is_full)
    }

    pub(crate) fn flush(&mut self) -> Result<(), GpuError> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let mut encoder = self.gpu.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for task in self.pending.drain(..) {
            pass.set_pipeline(&task.pipeline);
            pass.set_bind_group(0, &task.bind_group, &[]);
            pass.dispatch_workgroups(task.workgroups, 1, 1);
        }
        drop(pass);
        self.pending_work = 0;
        self.wait_until(1)?;
        self.in_flight.push_back(self.gpu.submit([encoder.finish()])?);
        Ok(())
    }

    pub(crate) fn finish(&mut self) -> Result<(), GpuError> {
        self.flush()?;
        self.wait_until(0)
    }

    fn wait_until(&mut self, in_flight: usize) -> Result<(), GpuError> {
        while self.in_flight.len() > in_flight
            && let Some(oldest) = self.in_flight.pop_front()
        {
            self.gpu.wait(&oldest)?;
        }
        self.gpu.check()
    }
}
