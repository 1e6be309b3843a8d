//! Colours one layer of a scene on the graphics device, and keeps the result until the layer changes.

use super::effects::{Effects, TRAIL_OPACITY, trail_retention};
use super::far_view::{self, BroadHue};
use super::glow::{self, GLOW_CROWD_DIMMING, GLOW_GAIN};
use super::palette::{Palette, residue};
use super::passes::{COLOUR_FORMAT, Input, Passes, Program};
use super::scene::{Layer, MappedPicture, Role, Scene, WorldTime};
use super::theme::Theme;
use crate::engine::Picture;
use crate::gpu::GpuError;
use crate::pattern::raster::View;
use bytemuck::{Pod, Zeroable};
use std::sync::Arc;
use wgpu::{CommandEncoder, Texture, TextureFormat};

/// An origin that lies beyond any texture, so that the shader finds no earlier texel.
const NO_EARLIER_TEXELS: [i32; 2] = [1 << 20; 2];

/// `Colouring` in `shaders/colour.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    source_origin: [i32; 2],
    source_across: [i32; 2],
    source_down: [i32; 2],
    earlier_origin: [i32; 2],
    residue: [u32; 2],
    hue_origin: f32,
    hue_step: f32,
    elapsed: u32,
    trail_retention: u32,
    blend: f32,
    opacity: f32,
}

/// Everything that a layer's colours depend on.
struct Inputs {
    cells: MappedPicture,
    role: Role,
    palette: Arc<Palette>,
    time: WorldTime,
    effects: Effects,
}

impl Inputs {
    fn are_those_of(&self, scene: &Scene, layer: &Layer) -> bool {
        self.cells.is_same_as(&layer.cells)
            && self.role == layer.role
            && self.palette == scene.palette
            && self.time == scene.time
            && self.effects == scene.effects
    }

    /// Returns where `view` begins in the textures that were made from these inputs, and the generations since then.
    /// There is no answer if age, heat and trails have to start afresh.
    fn continued_by(&self, scene: &Scene, view: &View) -> Option<([i32; 2], u8)> {
        let earlier_view = &self.cells.view;
        let is_continued = self.time.world == scene.time.world
            && self.time.generation <= scene.time.generation
            && self.palette.theme == scene.palette.theme
            && earlier_view.shift == view.shift;
        if !is_continued {
            return None;
        }
        let texels = view.texels_from(&earlier_view.origin);
        let origin = [i16::try_from(texels.left).ok()?.into(), i16::try_from(texels.top).ok()?.into()];
        Some((origin, u8::try_from(&scene.time.generation - &self.time.generation).unwrap_or(u8::MAX)))
    }
}

/// What one run of `shaders/colour.wgsl` writes. Only the world has a history.
#[derive(Default)]
struct Outputs {
    colours: Option<Texture>,
    history: Option<Texture>,
}

#[derive(Default)]
pub(super) struct LayerTextures {
    inputs: Option<Inputs>,
    /// A copy of a raster that was made in memory.
    uploaded: Option<Texture>,
    /// The raster's texture, wherever it was made.
    pub values: Option<Texture>,
    /// Each run reads the latest outputs and writes the spare ones, and then they change places.
    latest: Outputs,
    spare: Outputs,
    density_range: Option<Texture>,
    reduced: Option<Texture>,
    pub glow: Option<Texture>,
    /// The texels across one texel of `glow`, if that is up to date.
    pub glow_reduction: Option<u32>,
}

impl LayerTextures {
    pub(super) fn colours(&self) -> Option<&Texture> {
        self.latest.colours.as_ref()
    }

    pub(super) fn update(
        &mut self,
        passes: &mut Passes,
        encoder: &mut CommandEncoder,
        palette: &Texture,
        scene: &Scene,
        layer: &Layer,
    ) -> Result<(), GpuError> {
        if !self.inputs.as_ref().is_some_and(|inputs| inputs.are_those_of(scene, layer)) {
            self.colour(passes, encoder, palette, scene, layer)?;
            self.glow_reduction = None;
        }
        let reduction = glow::reduction(layer.placement.pixels_per_texel());
        if scene.effects.glow && layer.role == Role::World && self.glow_reduction != Some(reduction) {
            self.make_glow(passes, encoder, reduction)?;
        }
        Ok(())
    }

    fn values_texture(&mut self, passes: &Passes, picture: &Picture) -> Result<Texture, GpuError> {
        let (size, bytes) = match picture {
            Picture::Gpu(raster) if Arc::ptr_eq(&raster.gpu, &passes.gpu) => return Ok((*raster.texture).clone()),
            Picture::Memory(raster) if !raster.values.is_empty() => {
                (texture_size(passes, &raster.view), &raster.values[..])
            }
            // The raster is empty, or it was made on a device that has since been lost.
            _ => ([1, 1], &[0][..]),
        };
        let texture = passes.sized_texture(&mut self.uploaded, size, TextureFormat::R8Uint)?;
        passes.gpu.upload(&texture, if size == [1, 1] { &bytes[..1] } else { bytes });
        Ok(texture)
    }

    fn colour(
        &mut self,
        passes: &mut Passes,
        encoder: &mut CommandEncoder,
        palette: &Texture,
        scene: &Scene,
        layer: &Layer,
    ) -> Result<(), GpuError> {
        let view = &layer.cells.view;
        let size = texture_size(passes, view);
        let continuation = self.inputs.take().and_then(|earlier| earlier.continued_by(scene, view));
        let uniforms = uniforms(scene, layer, continuation);
        let values = self.values_texture(passes, &layer.cells.picture)?;
        let colours = passes.sized_texture(&mut self.spare.colours, size, COLOUR_FORMAT)?;
        let program = colour_program(scene, layer);
        let mut inputs =
            vec![Input::Uniform(bytemuck::bytes_of(&uniforms)), Input::Texture(&values), Input::Texture(palette)];
        if layer.role == Role::World {
            let history = passes.sized_texture(&mut self.spare.history, size, TextureFormat::Rgba8Uint)?;
            let range = passes.sized_texture(&mut self.density_range, [1, 1], TextureFormat::Rgba32Uint)?;
            if view.shift > 0 {
                passes.fill(encoder, &density_range_program(), &[Input::Texture(&values)], &[&range])?;
            }
            // Before the first run, any texture of the right kind will do.
            let earlier_history = self.latest.history.as_ref().unwrap_or(&values);
            let earlier_colours = self.latest.colours.as_ref().unwrap_or(palette);
            inputs.extend([earlier_history, earlier_colours, &range].map(Input::Texture));
            passes.fill(encoder, &program, &inputs, &[&colours, &history])?;
        } else {
            passes.fill(encoder, &program, &inputs, &[&colours])?;
        }
        std::mem::swap(&mut self.latest, &mut self.spare);
        self.values = Some(values);
        self.inputs = Some(Inputs {
            cells: layer.cells.clone(),
            role: layer.role,
            palette: scene.palette.clone(),
            time: scene.time.clone(),
            effects: scene.effects,
        });
        Ok(())
    }

    fn make_glow(&mut self, passes: &mut Passes, encoder: &mut CommandEncoder, reduction: u32) -> Result<(), GpuError> {
        let Some(mut source) = self.colours().cloned() else { return Ok(()) };
        let size = [source.width(), source.height()].map(|texels| texels.div_ceil(reduction));
        if reduction > 1 {
            let reduced = passes.sized_texture(&mut self.reduced, size, COLOUR_FORMAT)?;
            passes.fill(encoder, &glow_program("reduce", reduction), &[Input::Texture(&source)], &[&reduced])?;
            source = reduced;
        }
        let glow = passes.sized_texture(&mut self.glow, size, COLOUR_FORMAT)?;
        passes.fill(encoder, &glow_program("blur", 1), &[Input::Texture(&source)], &[&glow])?;
        self.glow_reduction = Some(reduction);
        Ok(())
    }
}

/// A view that is empty, or too large for the device, gets a single texel.
fn texture_size(passes: &Passes, view: &View) -> [u32; 2] {
    let sides = 1..=passes.gpu.device.limits().max_texture_dimension_2d;
    if sides.contains(&view.width) && sides.contains(&view.height) { [view.width, view.height] } else { [1, 1] }
}

fn uniforms(scene: &Scene, layer: &Layer, continuation: Option<([i32; 2], u8)>) -> Uniforms {
    let MappedPicture { view, map, .. } = &layer.cells;
    let (earlier_origin, elapsed) = continuation.unwrap_or((NO_EARLIER_TEXELS, 0));
    let hue = BroadHue::new(view, scene.grid);
    Uniforms {
        source_origin: map.origin,
        source_across: map.across,
        source_down: map.down,
        earlier_origin,
        residue: [residue(&view.origin.x), residue(&view.origin.y)],
        hue_origin: hue.origin,
        hue_step: hue.step,
        elapsed: elapsed.into(),
        trail_retention: trail_retention(elapsed, scene.time.is_running),
        // A paused world shows exactly the cells that it has.
        blend: scene.blend.filter(|_| scene.time.is_running).unwrap_or(1.0),
        opacity: layer.role.opacity(),
    }
}

pub(super) fn colour_program(scene: &Scene, layer: &Layer) -> Program {
    let theme = scene.palette.theme;
    let is_world = layer.role == Role::World;
    Program {
        source: include_str!("../../shaders/colour.wgsl"),
        entry_point: if is_world { "world" } else { "overlay" },
        switches: vec![
            ("IS_FAR", layer.cells.view.shift > 0),
            ("HAS_AFTERGLOW", theme.has_afterglow()),
            ("IS_AGE_THEME", theme == Theme::Age),
            ("IS_TRAILS_THEME", theme == Theme::Trails),
            ("IS_HEAT_THEME", theme == Theme::Heat),
            ("IS_SMOOTH", theme == Theme::Smooth),
            ("HAS_TRAILS", is_world && scene.effects.trails),
            ("BLENDS", is_world && scene.blend.is_some()),
            ("ERASES", layer.role == Role::Erase),
        ],
        numbers: vec![
            ("TRAIL_OPACITY", TRAIL_OPACITY),
            ("MIDDLE_HUE", far_view::MIDDLE_HUE),
            ("HUE_PER_DOUBLING", far_view::HUE_PER_DOUBLING),
            ("LEAST_SPARSE_OPACITY", far_view::LEAST_SPARSE_OPACITY),
            ("LEAST_FITTED_OPACITY", far_view::LEAST_FITTED_OPACITY),
        ],
    }
}

pub(super) fn density_range_program() -> Program {
    Program {
        source: include_str!("../../shaders/density_range.wgsl"),
        entry_point: "measure",
        switches: Vec::new(),
        numbers: vec![
            ("SPARSE_OCCUPANCY", far_view::SPARSE_OCCUPANCY),
            ("CROWDED_OCCUPANCY", far_view::CROWDED_OCCUPANCY),
        ],
    }
}

pub(super) fn glow_program(entry_point: &'static str, reduction: u32) -> Program {
    Program {
        source: include_str!("../../shaders/glow.wgsl"),
        entry_point,
        switches: Vec::new(),
        numbers: vec![
            ("REDUCTION", reduction as f32),
            ("GLOW_GAIN", GLOW_GAIN),
            ("GLOW_CROWD_DIMMING", GLOW_CROWD_DIMMING),
        ],
    }
}
