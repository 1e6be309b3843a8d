//! Draws rasters into a render pass with `shaders/canvas.wgsl`.

use super::palette::{Colour, Palette, mix, residue};
use crate::engine::Picture;
use crate::gpu::{Gpu, GpuError};
use crate::rule::icons::Icons;
use crate::rule::look::Lattice;
use bytemuck::{Pod, Zeroable};
use hashbrown::HashMap;
use std::sync::Arc;

/// From this many pixels on, a cell is drawn as a shape.
pub(crate) const SHAPED_CELL: u32 = 6;
/// And from this many, as its icon if it has one.
pub(crate) const ICON_CELL: u32 = 8;
/// The icons lie in rows of so many, as in the shader.
const ICONS_A_ROW: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    World,
    /// A stroke that the world does not include yet.
    Paint,
    Erase,
    /// What a click would put down.
    Ghost,
    /// What lies across a joined edge.
    Beyond,
}

/// Where a raster lies on the target.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    /// The texel coordinates of the target's corner, and their change for a pixel across and down.
    pub origin: [f32; 2],
    pub across: [f32; 2],
    pub down: [f32; 2],
    /// The grid's left, top, right and bottom, in texel coordinates.
    pub grid: [f32; 4],
    /// The left, top, right and bottom of the pixels to draw.
    pub pixels: [u32; 4],
}

#[derive(Clone)]
pub(crate) struct Layer {
    pub picture: Picture,
    /// Empty, or a byte for each texel.
    pub glow: Arc<Vec<u8>>,
    pub placement: Placement,
    pub role: Role,
}

/// The layers are drawn first to last.
#[derive(Clone)]
pub(crate) struct Scene {
    pub layers: Vec<Layer>,
    pub palette: Arc<Palette>,
    pub has_grid_lines: bool,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    origin: [f32; 2],
    across: [f32; 2],
    down: [f32; 2],
    residue: [u32; 2],
    grid: [f32; 4],
    line_colour: [f32; 4],
    ground_colour: [f32; 4],
    edge_colour: [f32; 4],
    outside_colour: [f32; 4],
    size: f32,
    opacity: f32,
    parity: u32,
    icon_side: u32,
}

impl Uniforms {
    fn new(scene: &Scene, layer: &Layer) -> Self {
        let (view, palette) = (layer.picture.view(), &scene.palette);
        let Placement { origin, across, down, grid, .. } = layer.placement;
        let size = 1.0 / across[0];
        let rgba = |colour: Colour, alpha| {
            [colour[0] as f32 / 255.0, colour[1] as f32 / 255.0, colour[2] as f32 / 255.0, alpha]
        };
        let has_lines = scene.has_grid_lines && layer.role == Role::World && view.shift == 0;
        Self {
            origin,
            across,
            down,
            residue: [residue(&view.origin.x), residue(&view.origin.y)],
            grid,
            line_colour: rgba(palette.ink(0.11), if has_lines { ((size - 6.0) / 6.0).clamp(0.0, 1.0) } else { 0.0 }),
            ground_colour: rgba(palette.ground(), 1.0),
            edge_colour: rgba(palette.ink(0.45), 1.0),
            outside_colour: rgba(mix(palette.ink(0.05), [128; 3], 0.06), 1.0),
            size,
            opacity: match layer.role {
                Role::Ghost => 0.45,
                Role::Beyond => 0.25,
                _ => 1.0,
            },
            parity: palette.look.lattice.points_up(view.origin.is_odd()).into(),
            icon_side: palette.look.icons.get().map_or(1, |icons| icons.side as u32),
        }
    }
}

/// The names and values that specialise the shader.
type Constants = [(&'static str, bool); 10];

fn constants(scene: &Scene, layer: &Layer) -> Constants {
    let (look, size) = (&scene.palette.look, 1.0 / layer.placement.across[0] + 0.01);
    let is_close = layer.picture.view().shift == 0 && size > SHAPED_CELL as f32;
    let has_icons =
        is_close && size > ICON_CELL as f32 && look.icons.get().is_some() && look.lattice == Lattice::Square;
    [
        ("IS_CLOSE", is_close),
        ("HAS_ICONS", has_icons && layer.role != Role::Erase),
        ("IS_FAR", layer.picture.view().shift > 0),
        ("GLOWS", scene.palette.theme.glows()),
        ("STIRS", !scene.palette.theme.glows() && !layer.glow.is_empty() && layer.picture.view().shift > 0),
        ("IS_SMOOTH", scene.palette.theme == super::theme::Theme::Smooth),
        ("IS_HEXAGONAL", look.lattice == Lattice::Hexagonal),
        ("IS_TRIANGULAR", look.lattice.is_triangular()),
        ("IS_OVERLAY", layer.role != Role::World),
        ("ERASES", layer.role == Role::Erase),
    ]
}

fn source(constants: &Constants) -> String {
    constants.map(|(name, value)| format!("const {name} = {value};\n")).concat()
        + include_str!("../../shaders/canvas.wgsl")
}

struct Draw {
    pipeline: wgpu::RenderPipeline,
    bind_group: wgpu::BindGroup,
    pixels: [u32; 4],
}

pub(crate) struct CanvasRenderer {
    gpu: Arc<Gpu>,
    target: wgpu::TextureFormat,
    layout: wgpu::BindGroupLayout,
    pipelines: HashMap<Constants, wgpu::RenderPipeline>,
    palette: wgpu::Texture,
    icons: Option<(Icons, wgpu::Texture)>,
    /// For each layer, the textures of its values and its glow.
    textures: Vec<[Option<wgpu::Texture>; 2]>,
    draws: Vec<Draw>,
}

impl CanvasRenderer {
    pub(crate) fn new(gpu: Arc<Gpu>, target: wgpu::TextureFormat) -> Result<Self, GpuError> {
        use wgpu::{BindingType, TextureSampleType};
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: wgpu::BufferSize::new(size_of::<Uniforms>() as u64),
        };
        let colours = TextureSampleType::Float { filterable: false };
        let textures = [TextureSampleType::Uint, TextureSampleType::Uint, colours, colours].map(|sample_type| {
            BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
        });
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty,
            count: None,
        };
        let entries: Vec<_> = (0..).zip([uniform].into_iter().chain(textures)).map(entry).collect();
        let layout =
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let palette = gpu.texture(256, 4, wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::empty())?;
        Ok(Self {
            gpu,
            target,
            layout,
            pipelines: HashMap::new(),
            palette,
            icons: None,
            textures: Vec::new(),
            draws: Vec::new(),
        })
    }

    fn pipeline(&mut self, constants: Constants) -> wgpu::RenderPipeline {
        let device = &self.gpu.device;
        let create = |constants: &Constants| {
            let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("canvas"),
                source: wgpu::ShaderSource::Wgsl(source(constants).into()),
            });
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&self.layout)],
                ..Default::default()
            });
            let target = wgpu::ColorTargetState {
                blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                ..self.target.into()
            };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("canvas"),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    targets: &[Some(target)],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        self.pipelines.entry(constants).or_insert_with_key(create).clone()
    }

    pub(crate) fn prepare(&mut self, scene: &Scene) {
        let tables = [&scene.palette.live, &scene.palette.dead, &scene.palette.states, &scene.palette.far];
        let colours: Vec<u8> =
            tables.into_iter().flatten().flat_map(|&[red, green, blue]| [red, green, blue, 255]).collect();
        self.gpu.upload(&self.palette, &colours);
        if let Some(icons) = scene.palette.look.icons.get()
            && self.icons.as_ref().is_none_or(|(uploaded, _)| uploaded != icons)
        {
            self.icons = self.icon_texture(icons).map(|texture| (icons.clone(), texture));
        }
        self.textures.resize(scene.layers.len(), [None, None]);
        let draw = |(index, layer): (usize, &Layer)| {
            Some(Draw {
                bind_group: self.bind(scene, index, layer)?,
                pipeline: self.pipeline(constants(scene, layer)),
                pixels: layer.placement.pixels,
            })
        };
        self.draws = scene.layers.iter().enumerate().filter_map(draw).collect();
    }

    fn icon_texture(&self, icons: &Icons) -> Option<wgpu::Texture> {
        let (side, length) = (icons.side, icons.side * ICONS_A_ROW);
        let pixel = |index: usize| {
            let (x, y) = (index % length, index / length);
            let state = y / side * ICONS_A_ROW + x / side;
            icons.pixels.get((state * side + y % side) * side + x % side).copied().unwrap_or_default()
        };
        let (format, usage) = (wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::empty());
        let texture = self.gpu.texture(length as u32, length as u32, format, usage).ok()?;
        self.gpu.upload(&texture, &(0..length * length).flat_map(pixel).collect::<Vec<u8>>());
        Some(texture)
    }

    fn bind(&mut self, scene: &Scene, index: usize, layer: &Layer) -> Option<wgpu::BindGroup> {
        let (gpu, view) = (&self.gpu, layer.picture.view());
        let upload = |slot: &mut Option<wgpu::Texture>, bytes: &[u8]| {
            let fits = !bytes.is_empty() && view.width.max(view.height) <= gpu.device.limits().max_texture_dimension_2d;
            let (width, height, bytes) = if fits { (view.width, view.height, bytes) } else { (1, 1, &[0][..]) };
            slot.take_if(|texture| (texture.width(), texture.height()) != (width, height));
            if slot.is_none() {
                *slot = gpu.texture(width, height, wgpu::TextureFormat::R8Uint, wgpu::TextureUsages::empty()).ok();
            }
            slot.clone().inspect(|texture| gpu.upload(texture, bytes))
        };
        let [value_slot, glow_slot] = &mut self.textures[index];
        let values = match &layer.picture {
            Picture::Memory(raster) => upload(value_slot, &raster.values)?,
            Picture::Gpu(raster) if Arc::ptr_eq(&raster.gpu, gpu) => (*raster.texture).clone(),
            // It was made on a device that has since been lost.
            Picture::Gpu(_) => upload(value_slot, &[])?,
        };
        let icons = self.icons.as_ref().map_or(&self.palette, |(_, texture)| texture);
        let views = [&values, &upload(glow_slot, &layer.glow)?, &self.palette, icons]
            .map(|texture| texture.create_view(&Default::default()));
        let look = gpu
            .buffer(size_of::<Uniforms>() as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST)
            .ok()?;
        gpu.queue.write_buffer(&look, 0, bytemuck::bytes_of(&Uniforms::new(scene, layer)));
        let resources =
            std::iter::once(look.as_entire_binding()).chain(views.iter().map(wgpu::BindingResource::TextureView));
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        Some(gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        }))
    }

    /// Draws nothing beyond `room`, the width and height of the target.
    pub(crate) fn paint(&self, pass: &mut wgpu::RenderPass, room: [u32; 2]) {
        for Draw { pipeline, bind_group, pixels } in &self.draws {
            let [left, top, right, bottom] = [0, 1, 2, 3].map(|edge| pixels[edge].min(room[edge % 2]));
            pass.set_scissor_rect(left, top, right.saturating_sub(left), bottom.saturating_sub(top));
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bind_group, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}

#[cfg(test)]
#[test]
#[ignore = "needs glslang"]
fn the_shader_translates_for_every_system() {
    let names = "IS_CLOSE HAS_ICONS IS_FAR GLOWS STIRS IS_SMOOTH IS_HEXAGONAL IS_TRIANGULAR IS_OVERLAY ERASES";
    for value in [false, true] {
        let constants: Vec<_> = names.split(' ').map(|name| (name, value)).collect();
        crate::gpu::translation::check(&source(&constants.try_into().unwrap()));
    }
}
