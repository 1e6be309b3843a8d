//! Holds the shaders to the colours that the CPU computes for exports, and tests the recorder.

use super::afterglow::Afterglow;
use super::canvas::{OffscreenCanvas, canvas_program};
use super::effects::{Effects, Trails};
use super::layer_textures::{colour_program, density_range_program, glow_program};
use super::palette::Palette;
use super::recorder::Recorder;
use super::scene::{Layer, Placement, Role, Scene, WorldTime};
use super::shading::Shading;
use super::theme::Theme;
use crate::engine::Picture;
use crate::gpu::GpuProvider;
use crate::pattern::raster::{Raster, View};
use crate::testing::rule;
use crate::topology::Topology;
use crate::{BigInt, Point};
use clap::ValueEnum;
use std::sync::Arc;
use std::time::Duration;

/// The shader samples this many texels in each direction to fit the contrast, so it sees every one.
const SIDE: u32 = 48;
const NO_EFFECTS: Effects = Effects { trails: false, glow: false };

/// Returns a raster that differs in each generation, and pans by one texel.
fn raster(generation: u32, shift: u32) -> Arc<Raster> {
    let origin = Point::new((BigInt::from(generation) - (BigInt::from(1) << 40_u8)) << shift, -32 << shift);
    let value = |index: u32| (index * index / (7 + generation) % 4) as u8 * if shift > 0 { 40 } else { 1 };
    Arc::new(Raster {
        view: View { origin, shift, width: SIDE, height: SIDE },
        values: (0..SIDE * SIDE).map(value).collect(),
    })
}

fn scene(raster: &Arc<Raster>, generation: u32, theme: Theme, pixels_per_texel: u32, effects: Effects) -> Scene {
    let step = 1.0 / pixels_per_texel as f32;
    let grid = [-9.0, -9.0, 99.0, 99.0];
    let placement =
        Placement { origin: [0.0; 2], across: [step, 0.0], down: [0.0, step], grid, pixels: [0, 0, 99, 99] };
    Scene {
        layers: vec![Layer { cells: Picture::Memory(raster.clone()).into(), placement, role: Role::World }],
        palette: Arc::new(Palette::new(theme, rule("/2/4").look())),
        grid: Topology::PLANE,
        time: WorldTime { world: 1, generation: generation.into(), is_running: true },
        effects,
        blend: None,
        has_grid_lines: true,
    }
}

fn canvas() -> OffscreenCanvas {
    OffscreenCanvas::new(GpuProvider::shared().get().unwrap(), [SIDE; 2]).unwrap()
}

fn draw(canvas: &mut OffscreenCanvas, scene: &Scene) -> Vec<u8> {
    canvas.observe(scene).unwrap();
    canvas.pixels().unwrap()
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_window_colours_as_exports_do() {
    let mut canvas = canvas();
    for &theme in Theme::value_variants() {
        for (shift, size, has_trails) in [(0, 1, false), (0, 8, true), (3, 1, false), (3, 1, true)] {
            let mut afterglow = Afterglow::default();
            let mut trails = Trails::default();
            for generation in 0..4 {
                let raster = raster(generation, shift);
                let scene = scene(&raster, generation, theme, size, Effects { trails: has_trails, glow: false });
                let pixels = draw(&mut canvas, &scene);
                afterglow.update(theme, &raster, &generation.into());
                trails.update(&raster, &generation.into());
                let mut expected = Shading::fitted(&raster, &scene.palette, scene.grid);
                expected.afterglow = &afterglow.values;
                if has_trails {
                    expected.trails = &trails.raster.values;
                }
                for (x, y) in (0..SIDE / size).flat_map(|y| (0..SIDE / size).map(move |x| (x, y))) {
                    let middle = 4 * ((y * size + size / 2) * SIDE + x * size + size / 2) as usize;
                    let drawn = &pixels[middle..middle + 3];
                    let expected = expected.colour(x as usize, y as usize);
                    // The device rounds a blend a little differently.
                    let tolerance = if shift == 0 && !has_trails { 0 } else { 4 };
                    let is_close =
                        drawn.iter().zip(expected).all(|(drawn, expected)| drawn.abs_diff(expected) <= tolerance);
                    assert!(
                        is_close,
                        "{theme:?}, shift {shift}, generation {generation}, at {x}, {y}: {drawn:?}, not {expected:?}"
                    );
                }
            }
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_glow_shows_in_every_theme() {
    let mut canvas = canvas();
    for &theme in Theme::value_variants() {
        let [plain, glowing] = [false, true]
            .map(|glow| draw(&mut canvas, &scene(&raster(0, 0), 0, theme, 8, Effects { trails: false, glow })));
        assert_ne!(plain, glowing, "{theme:?}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn reduced_flashing_changes_a_running_world_gradually_and_shows_a_paused_one_exactly() {
    let mut canvas = canvas();
    let filled =
        |value| Arc::new(Raster { view: raster(0, 0).view.clone(), values: vec![value; (SIDE * SIDE) as usize] });
    let mut brightness = Vec::new();
    for (generation, value, is_running) in [(0, 0, false), (1, 1, true), (1, 1, false)] {
        let mut scene = scene(&filled(value), generation, Theme::Contrast, 1, NO_EFFECTS);
        scene.blend = Some(0.25);
        scene.time.is_running = is_running;
        brightness.push(draw(&mut canvas, &scene)[0]);
    }
    assert!(matches!(brightness[..], [255, 190..=192, 0]), "{brightness:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_recording_shows_each_scene_for_as_long_as_it_was_watched() {
    let recorder = Recorder::start(GpuProvider::shared().get().unwrap(), [48.0, 32.0]).unwrap();
    // The recorder's queue holds two scenes, so neither of these can be left out.
    for (generation, milliseconds) in [(0, 0), (1, 300)] {
        let scene = scene(&raster(generation, 0), generation, Theme::Smooth, 1, NO_EFFECTS);
        recorder.add(&scene, [32.0; 2], Duration::from_millis(milliseconds));
    }
    let file = recorder.finish(Duration::from_secs(1)).unwrap();
    let frames = gif::Decoder::new(&file[..]).unwrap().into_iter().map(Result::unwrap);
    let frames: Vec<_> = frames.map(|frame| (frame.width, frame.height, frame.delay)).collect();
    assert_eq!(frames, [(48, 32, 30), (48, 32, 70)]);
}

#[test]
#[ignore = "needs glslang"]
fn every_render_shader_translates_for_every_system() {
    let mut programs = vec![density_range_program(), glow_program("reduce", 4), glow_program("blur", 1)];
    for (spelling, theme, shift, size, role) in [
        ("Life", Theme::Coordinate, 0, 1, Role::World),
        ("Life", Theme::Age, 3, 1, Role::World),
        ("WireWorld", Theme::Heat, 0, 16, Role::World),
        ("B2/S34H", Theme::Smooth, 0, 16, Role::Erase),
        ("B4/S345L", Theme::Trails, 0, 16, Role::World),
    ] {
        let mut scene = scene(&raster(0, shift), 0, theme, size, Effects { trails: true, glow: true });
        scene.palette = Arc::new(Palette::new(theme, rule(spelling).look()));
        scene.blend = Some(0.5);
        scene.layers[0].role = role;
        programs.extend([canvas_program(&scene, &scene.layers[0]), colour_program(&scene, &scene.layers[0])]);
    }
    for program in programs {
        crate::gpu::translation::check(&program.wgsl());
    }
}
