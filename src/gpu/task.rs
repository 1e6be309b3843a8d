//! A compute dispatch, with all that it reads and writes.

use super::{Gpu, GpuError};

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

    /// Returns the contents of the uniform buffer, with the values in the order of the fields of `struct Job`.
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
    Texture(&'a wgpu::TextureView),
    Buffer(&'a wgpu::Buffer),
}

/// A dispatch that can be run again and again.
#[derive(Clone)]
pub(crate) struct Task {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    pub workgroups: u32,
    /// The expected time of the dispatch. The unit is the time of one cell update under Life.
    pub work: u64,
}

impl Task {
    pub(super) fn record(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.dispatch_workgroups(self.workgroups, 1, 1);
    }
}

impl Gpu {
    pub(crate) fn task(
        &self,
        shader: &Shader,
        job: &[(&str, i64)],
        bindings: &[Binding],
        invocations: i64,
        work: i64,
    ) -> Result<Task, GpuError> {
        let pipeline = self.pipeline(shader)?;
        let uniform = self.buffer_of(bytemuck::cast_slice(&shader.job(job)), wgpu::BufferUsages::UNIFORM)?;
        let resources = bindings.iter().map(|binding| match *binding {
            Binding::Texture(view) => wgpu::BindingResource::TextureView(view),
            Binding::Buffer(buffer) => buffer.as_entire_binding(),
        });
        let entries: Vec<_> = (0..)
            .zip(std::iter::once(uniform.as_entire_binding()).chain(resources))
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let bind_group = self.guarded(|| {
            let layout = &pipeline.get_bind_group_layout(0);
            self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
        })?;
        let workgroups = (invocations as u64).div_ceil(shader.workgroup_size.into()) as u32;
        Ok(Task { pipeline, bind_group, workgroups, work: work as u64 })
    }
}
