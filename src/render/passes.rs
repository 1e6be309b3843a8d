//! What the renderer's passes share: their pipelines, bind groups and textures.

use crate::gpu::{Gpu, GpuError};
use hashbrown::HashMap;
use std::sync::Arc;
use wgpu::TextureFormat;

pub(super) const COLOUR_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// A fragment shader, specialised by constants.
pub(super) struct Program {
    pub source: &'static str,
    pub entry_point: &'static str,
    pub switches: Vec<(&'static str, bool)>,
    pub numbers: Vec<(&'static str, f32)>,
}

impl Program {
    fn constants(&self) -> String {
        let switches = self.switches.iter().map(|(name, value)| format!("const {name} = {value};\n"));
        let numbers = self.numbers.iter().map(|(name, value)| format!("const {name} = {value:?};\n"));
        switches.chain(numbers).collect()
    }

    pub(super) fn wgsl(&self) -> String {
        self.constants() + include_str!("../../shaders/full_target.wgsl") + self.source
    }
}

/// What is bound at 0, 1, 2 and so on.
pub(super) enum Input<'a> {
    Uniform(&'a [u8]),
    Texture(&'a wgpu::Texture),
    BilinearSampler,
}

/// A program with its inputs, ready to draw.
pub(super) struct Draw {
    pipeline: wgpu::RenderPipeline,
    bind_group: wgpu::BindGroup,
}

impl Draw {
    pub(super) fn record(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.draw(0..3, 0..1);
    }
}

pub(super) struct Passes {
    pub gpu: Arc<Gpu>,
    /// The compiled pipelines, by entry point and constants.
    pipelines: HashMap<(&'static str, String), wgpu::RenderPipeline>,
    bilinear: wgpu::Sampler,
}

impl Passes {
    pub(super) fn new(gpu: Arc<Gpu>) -> Self {
        let bilinear = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self { gpu, pipelines: HashMap::new(), bilinear }
    }

    /// Returns the texture in `slot` if it has this size, and otherwise puts a new one there.
    pub(super) fn sized_texture(
        &self,
        slot: &mut Option<wgpu::Texture>,
        [width, height]: [u32; 2],
        format: TextureFormat,
    ) -> Result<wgpu::Texture, GpuError> {
        if let Some(texture) = slot.as_ref().filter(|texture| [texture.width(), texture.height()] == [width, height]) {
            return Ok(texture.clone());
        }
        let texture = self.gpu.texture(width, height, format, wgpu::TextureUsages::RENDER_ATTACHMENT)?;
        Ok(slot.insert(texture).clone())
    }

    /// A program must always be given the same `targets`.
    pub(super) fn prepare(
        &mut self,
        program: &Program,
        inputs: &[Input],
        targets: &[Option<wgpu::ColorTargetState>],
    ) -> Result<Draw, GpuError> {
        let key = (program.entry_point, program.constants());
        let pipeline = self.pipelines.entry(key).or_insert_with(|| compile(&self.gpu.device, program, targets)).clone();
        let bind_group = self.bind(&pipeline, inputs)?;
        Ok(Draw { pipeline, bind_group })
    }

    /// Runs a program for every texel of the `outputs`.
    pub(super) fn fill(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        program: &Program,
        inputs: &[Input],
        outputs: &[&wgpu::Texture],
    ) -> Result<(), GpuError> {
        let targets: Vec<_> = outputs.iter().map(|texture| Some(texture.format().into())).collect();
        let draw = self.prepare(program, inputs, &targets)?;
        let views: Vec<_> = outputs.iter().map(|texture| texture.create_view(&Default::default())).collect();
        let attachment = |view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })
        };
        let attachments: Vec<_> = views.iter().map(attachment).collect();
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &attachments, ..Default::default() };
        draw.record(&mut encoder.begin_render_pass(&descriptor));
        Ok(())
    }

    fn bind(&self, pipeline: &wgpu::RenderPipeline, inputs: &[Input]) -> Result<wgpu::BindGroup, GpuError> {
        enum Resource {
            Buffer(wgpu::Buffer),
            View(wgpu::TextureView),
            Sampler,
        }
        let mut resources = Vec::new();
        for input in inputs {
            resources.push(match input {
                Input::Uniform(bytes) => {
                    let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
                    let buffer = self.gpu.buffer(bytes.len() as u64, usage)?;
                    self.gpu.queue.write_buffer(&buffer, 0, bytes);
                    Resource::Buffer(buffer)
                }
                Input::Texture(texture) => Resource::View(texture.create_view(&Default::default())),
                Input::BilinearSampler => Resource::Sampler,
            });
        }
        let mut entries = Vec::new();
        for (binding, resource) in (0..).zip(&resources) {
            let resource = match resource {
                Resource::Buffer(buffer) => buffer.as_entire_binding(),
                Resource::View(view) => wgpu::BindingResource::TextureView(view),
                Resource::Sampler => wgpu::BindingResource::Sampler(&self.bilinear),
            };
            entries.push(wgpu::BindGroupEntry { binding, resource });
        }
        let layout = &pipeline.get_bind_group_layout(0);
        Ok(self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries }))
    }
}

fn compile(
    device: &wgpu::Device,
    program: &Program,
    targets: &[Option<wgpu::ColorTargetState>],
) -> wgpu::RenderPipeline {
    let label = Some(program.entry_point);
    let source = wgpu::ShaderSource::Wgsl(program.wgsl().into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(program.entry_point),
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
