//! Draws a scene into a render pass with `shaders/canvas.wgsl`.

use super::layer_textures::LayerTextures;
use super::painter::{ICON_CELL, SHAPED_CELL};
use super::palette::{Colour, Palette, mix};
use super::passes::{COLOUR_FORMAT, Draw, Input, Passes, Program};
use super::scene::{Layer, Placement, Role, Scene, TexelMap};
use crate::gpu::{Gpu, GpuError};
use crate::rule::icons::Icons;
use crate::rule::look::Lattice;
use bytemuck::{Pod, Zeroable};
use std::sync::Arc;

/// The icons lie in rows of this many, as the shader expects.
const ICONS_PER_ROW: usize = 16;

/// `Canvas` in `shaders/canvas.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    origin: [f32; 2],
    across: [f32; 2],
    down: [f32; 2],
    glow_scale: [f32; 2],
    grid: [f32; 4],
    line_colour: [f32; 4],
    background_colour: [f32; 4],
    edge_colour: [f32; 4],
    outside_colour: [f32; 4],
    size: f32,
    opacity: f32,
    parity: u32,
    icon_side: u32,
}

impl Uniforms {
    fn new(scene: &Scene, layer: &Layer, glow_scale: [f32; 2]) -> Self {
        let view = &layer.cells.view;
        let palette = &scene.palette;
        let Placement { origin, across, down, grid, .. } = layer.placement;
        let size = layer.placement.pixels_per_texel();
        let rgba = |colour: Colour, alpha| {
            let [red, green, blue] = colour.map(|channel| f32::from(channel) / 255.0);
            [red, green, blue, alpha]
        };
        let is_world = layer.role == Role::World;
        let has_lines = scene.has_grid_lines && is_world && view.shift == 0;
        Self {
            origin,
            across,
            down,
            glow_scale,
            grid,
            line_colour: rgba(palette.ink(0.11), if has_lines { ((size - 6.0) / 6.0).clamp(0.0, 1.0) } else { 0.0 }),
            background_colour: if is_world { rgba(palette.background(), 1.0) } else { [0.0; 4] },
            edge_colour: rgba(palette.ink(0.45), 1.0),
            outside_colour: rgba(mix(palette.ink(0.05), [128; 3], 0.06), 1.0),
            size,
            opacity: layer.role.opacity(),
            parity: palette.look.lattice.points_up(view.origin.is_odd()).into(),
            icon_side: palette.look.icons.get().map_or(1, |icons| icons.side as u32),
        }
    }
}

pub(super) fn canvas_program(scene: &Scene, layer: &Layer) -> Program {
    let look = &scene.palette.look;
    // The small addition keeps a whole number of pixels from being rounded down.
    let size = layer.placement.pixels_per_texel() + 0.01;
    let is_close = layer.cells.view.shift == 0 && size > SHAPED_CELL as f32;
    let suits_icons =
        look.lattice == Lattice::Square && layer.role != Role::Erase && layer.cells.map == TexelMap::IDENTITY;
    Program {
        source: include_str!("../../shaders/canvas.wgsl"),
        entry_point: "draw",
        switches: vec![
            ("IS_CLOSE", is_close),
            ("HAS_ICONS", is_close && size > ICON_CELL as f32 && suits_icons && look.icons.get().is_some()),
            ("HAS_GLOW", scene.effects.glow && layer.role == Role::World),
            ("IS_HEXAGONAL", look.lattice == Lattice::Hexagonal),
            ("IS_TRIANGULAR", look.lattice.is_triangular()),
            ("IS_OVERLAY", layer.role != Role::World),
        ],
        numbers: Vec::new(),
    }
}

/// One canvas needs one renderer, because the renderer remembers that canvas's trails.
pub(crate) struct CanvasRenderer {
    passes: Passes,
    target: wgpu::ColorTargetState,
    palette_texture: wgpu::Texture,
    /// What `palette_texture` holds.
    palette: Option<Arc<Palette>>,
    icons: Option<(Icons, wgpu::Texture)>,
    layers: Vec<LayerTextures>,
    /// Each layer's draw call, with the left, top, right and bottom of its pixels.
    draws: Vec<(Draw, [u32; 4])>,
}

impl CanvasRenderer {
    pub(crate) fn new(gpu: Arc<Gpu>, format: wgpu::TextureFormat) -> Result<Self, GpuError> {
        Ok(Self {
            palette_texture: gpu.texture(256, Palette::ROWS as u32, COLOUR_FORMAT, wgpu::TextureUsages::empty())?,
            passes: Passes::new(gpu),
            target: wgpu::ColorTargetState {
                blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                ..format.into()
            },
            palette: None,
            icons: None,
            layers: Vec::new(),
            draws: Vec::new(),
        })
    }

    /// Colours whatever has changed since the last scene. The caller holds [`Gpu::hold_memory`].
    pub(crate) fn prepare(&mut self, scene: &Scene, encoder: &mut wgpu::CommandEncoder) {
        if self.palette.as_ref() != Some(&scene.palette) {
            self.upload_palette(&scene.palette);
        }
        self.layers.resize_with(scene.layers.len(), LayerTextures::default);
        self.draws.clear();
        for (index, layer) in scene.layers.iter().enumerate() {
            if let Err(error) = self.prepare_layer(scene, index, layer, encoder) {
                log::warn!("cannot draw a layer of the canvas: {error}");
            }
        }
    }

    fn upload_palette(&mut self, palette: &Arc<Palette>) {
        let colours = palette.rows().into_iter().flatten();
        let bytes: Vec<u8> = colours.flat_map(|&[red, green, blue]| [red, green, blue, 255]).collect();
        self.passes.gpu.upload(&self.palette_texture, &bytes);
        if let Some(icons) = palette.look.icons.get()
            && self.icons.as_ref().is_none_or(|(uploaded, _)| uploaded != icons)
        {
            self.icons = self.icon_texture(icons).map(|texture| (icons.clone(), texture));
        }
        self.palette = Some(palette.clone());
    }

    fn icon_texture(&self, icons: &Icons) -> Option<wgpu::Texture> {
        let side = icons.side;
        let length = side * ICONS_PER_ROW;
        let pixel = |index: usize| {
            let [x, y] = [index % length, index / length];
            let state = y / side * ICONS_PER_ROW + x / side;
            icons.pixels.get((state * side + y % side) * side + x % side).copied().unwrap_or_default()
        };
        let gpu = &self.passes.gpu;
        let texture = gpu.texture(length as u32, length as u32, COLOUR_FORMAT, wgpu::TextureUsages::empty()).ok()?;
        gpu.upload(&texture, &(0..length * length).flat_map(pixel).collect::<Vec<u8>>());
        Some(texture)
    }

    fn prepare_layer(
        &mut self,
        scene: &Scene,
        index: usize,
        layer: &Layer,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), GpuError> {
        let textures = &mut self.layers[index];
        textures.update(&mut self.passes, encoder, &self.palette_texture, scene, layer)?;
        let (Some(colours), Some(values)) = (textures.colours(), &textures.values) else { return Ok(()) };
        // Every binding needs a texture, so the palette is bound in place of one that this layer does not read.
        let glow = textures.glow.as_ref().unwrap_or(&self.palette_texture);
        let icons = self.icons.as_ref().map_or(&self.palette_texture, |(_, texture)| texture);
        let reduction = textures.glow_reduction.unwrap_or(1);
        let glow_scale = [glow.width(), glow.height()].map(|texels| 1.0 / (texels * reduction) as f32);
        let uniforms = Uniforms::new(scene, layer, glow_scale);
        let inputs = [
            Input::Uniform(bytemuck::bytes_of(&uniforms)),
            Input::Texture(colours),
            Input::Texture(glow),
            Input::BilinearSampler,
            Input::Texture(values),
            Input::Texture(icons),
        ];
        let draw = self.passes.prepare(&canvas_program(scene, layer), &inputs, &[Some(self.target.clone())])?;
        self.draws.push((draw, layer.placement.pixels));
        Ok(())
    }

    /// Draws the scene that was last prepared, into a target of this width and height.
    pub(crate) fn paint(&self, pass: &mut wgpu::RenderPass, target_size: [u32; 2]) {
        for (draw, pixels) in &self.draws {
            let [left, top, right, bottom] = [0, 1, 2, 3].map(|edge| pixels[edge].min(target_size[edge % 2]));
            pass.set_scissor_rect(left, top, right.saturating_sub(left), bottom.saturating_sub(top));
            draw.record(pass);
        }
    }
}

/// Draws scenes into a texture instead of the window, and reads their pixels back.
pub(super) struct OffscreenCanvas {
    renderer: CanvasRenderer,
    target: wgpu::Texture,
}

impl OffscreenCanvas {
    pub(super) fn new(gpu: Arc<Gpu>, [width, height]: [u32; 2]) -> Result<Self, GpuError> {
        let target = gpu.texture(width, height, COLOUR_FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT)?;
        Ok(Self { renderer: CanvasRenderer::new(gpu, COLOUR_FORMAT)?, target })
    }

    /// Takes a scene into account for the trails of later ones.
    pub(super) fn observe(&mut self, scene: &Scene) -> Result<(), GpuError> {
        let gpu = self.renderer.passes.gpu.clone();
        let mut encoder = gpu.encoder();
        let uploading = gpu.hold_memory();
        self.renderer.prepare(scene, &mut encoder);
        drop(uploading);
        gpu.submit([encoder.finish()]).map(drop)
    }

    /// Returns the red, green, blue and alpha of each pixel of the scene that was last observed.
    pub(super) fn pixels(&self) -> Result<Vec<u8>, GpuError> {
        let gpu = &self.renderer.passes.gpu;
        let [width, height] = [self.target.width(), self.target.height()];
        let mut encoder = gpu.encoder();
        self.renderer.paint(&mut crate::gpu::clearing_pass(&mut encoder, &self.target), [width, height]);
        gpu.submit([encoder.finish()])?;
        gpu.download(&self.target, [0, 0, width, height])
    }
}
