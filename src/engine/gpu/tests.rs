use super::chunks::ChunkPlan;
use super::grid::{GpuGrid, GpuPass};
use super::shape::Exchange;
use super::*;
use crate::engine::tests::{advance, assert_equals_reference, cycling_rule, filled, reference, unbounded_rule};
use crate::engine::{Engine, EngineError, EngineKind, Options, Picture, choice};
use crate::gpu::faults::Faults;
use crate::gpu::{GpuProvider, Setup};
use crate::pattern::raster::View;
use crate::testing::{self, GLIDER, noise, pattern, rule};
use crate::{Point, Rect};
use proptest::prelude::*;
use std::sync::Arc;

fn grid_with(rule: &Rule, options: &Options, shape: Shape) -> GpuGrid {
    let gpu = options.gpu.get().unwrap();
    GpuGrid::with_shape(rule, options, gpu.clone(), ChunkPlan::new(rule, &gpu), shape).unwrap()
}

fn card(lanes: std::ops::RangeInclusive<u32>) -> AdapterProfile {
    AdapterProfile { is_software: false, lanes: Some(lanes), gates: Gates::TwoInput }
}

#[test]
fn every_shader_is_valid_wgsl() {
    use wgpu::naga::{front::wgsl, valid};
    let rules = [
        "B3/S23:T9",
        "B013/S23:A9",
        "B/S:T9",
        "LifeHistory:P9",
        "2/3-a/200:T9",
        "Bosco:T50",
        "R3,C5,S,B4,7-9,NC:P50",
        "R1,C2,S,B0,NW123456789,12L",
        "JvN29:T9",
        "LifeSuper:P9",
    ];
    let steps = rules.into_iter().flat_map(|text| step_shaders(&rule(text))).map(|(_, source)| source);
    let steps = steps.chain(rules.into_iter().filter_map(|text| search_shader(&rule(text))));
    for source in shaders::helpers(true).into_iter().map(|shader| shader.source).chain(steps) {
        let module = wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all()).validate(&module).unwrap();
    }
}

#[test]
#[ignore = "needs glslang"]
fn every_shader_translates_for_every_system() {
    use crate::gpu::translation::check;
    check(&crate::gpu::mark_shader().source);
    for shader in shaders::helpers(true) {
        check(&shader.source);
    }
    let texts = ["Life", "345/2/4", "B0/S2", "LifeHistory", "Bosco", "WireWorld", "Langtons-Loops", "Tron", "B1/S2LV"];
    for rule in texts.map(rule) {
        let steps = step_shaders(&rule).into_iter().map(|(_, source)| source);
        for source in steps.chain(search_shader(&rule)) {
            check(&source);
        }
    }
}

#[test]
fn a_card_is_offered_deep_kernels_with_and_without_subgroups() {
    for text in ["B3/S23:T9", "345/2/4:T9", "LifeHistory:T9"] {
        let shapes = Shape::all(&rule(text), &card(32..=32));
        for exchange in [Exchange::Shuffles, Exchange::SharedMemory] {
            for generations in [8, 16] {
                let is_offered =
                    shapes.iter().any(|shape| (shape.exchange, shape.generations) == (exchange, generations));
                assert!(is_offered, "{text}, {exchange:?}, {generations}");
            }
        }
    }
}

#[test]
fn a_card_starts_with_a_taller_tile_where_the_grid_still_fills_it() {
    let first_lanes = |side: i64| {
        let rule = rule(&format!("B3/S23:T{side}"));
        let plan =
            ChunkPlan { grid: rule.topology().area(), planes: 1, depth: 64, chunk_width: side, chunk_height: side };
        Shape::candidates(&rule, &card(32..=32), plan)[0].workgroup
    };
    assert_eq!([1024, 4096, 8192].map(first_lanes), [64, 64, 128]);
}

/// Returns the shapes that NVIDIA, AMD, Intel and OpenGL adapters get. If a shape's tile needs more lanes than the test
/// adapter has, it gets fewer generations in a pass.
fn hardware_shapes(rule: &Rule, adapter: &AdapterProfile) -> Vec<Shape> {
    let nvidia = AdapterProfile { gates: Gates::BEST_FUSED, ..card(32..=32) };
    let targets = [nvidia, card(32..=32), card(32..=64), card(8..=32), AdapterProfile { lanes: None, ..card(8..=8) }];
    let mut shapes = Vec::new();
    for mut shape in targets.iter().flat_map(|target| Shape::all(rule, target)) {
        if shape.exchange == Exchange::Shuffles {
            let Some(lanes) = &adapter.lanes else { continue };
            shape.generations = shape.generations.min((lanes.start() * shape.rows - 1) / 2);
            shape.workgroup = shape.workgroup.max(*lanes.end());
        }
        if !shapes.contains(&shape) {
            shapes.push(shape);
        }
    }
    shapes
}

fn assert_every_shape_is_right(text: &str, stages: &[u64]) {
    let rule = rule(text);
    let options = Options::default();
    let adapter = AdapterProfile::of(&options.gpu.get().unwrap());
    for shape in [hardware_shapes(&rule, &adapter), Shape::all(&rule, &adapter)].concat() {
        println!("{}", shape.name());
        assert_equals_reference(&mut grid_with(&rule, &options, shape), &rule, 1, stages);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_shape_equals_the_reference_under_life() {
    // The grid is taller than the tallest tile, and the run is longer than a halo lasts.
    assert_every_shape_is_right("B3/S23:T131,1000", &[67]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_shape_equals_the_reference_between_walls_under_b0() {
    assert_every_shape_is_right("B013/S23:A135,250", &[3, 32]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_shape_equals_the_reference_with_many_states() {
    assert_every_shape_is_right("345/2/4:K140*,250", &[35]);
    assert_every_shape_is_right("LifeHistory:P140,250", &[35]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_shape_equals_the_reference_where_halos_last_one_generation() {
    assert_every_shape_is_right("B2/S34H:C140,250", &[5]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_shape_equals_the_reference_under_larger_than_life() {
    assert_every_shape_is_right("Bosco:T140,75", &[2]);
    assert_every_shape_is_right("R3,C5,S6-12,B7-9,NC:P140,30", &[2]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_subgroup_that_is_larger_than_reported_gives_the_right_cells() {
    let options = Faults { fewest_lanes: Some(4), ..Faults::card() }.options();
    let rule = rule("B3/S23:T131,200");
    let adapter = AdapterProfile::of(&options.gpu.get().unwrap());
    for shape in Shape::all(&rule, &adapter) {
        assert!(check::is_right(&options.gpu.get().unwrap(), &rule, shape, &options).unwrap(), "{shape}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_dispatch_fills_a_card() {
    let options = Faults::card().options();
    let gpu = options.gpu.get().unwrap();
    for text in
        ["B3/S23:T4096", "B3/S23:T9000,5000", "345/2/4:T4096", "Bosco:T4096", "R100,C0,M1,S9..99,B9..99,NM:T4096"]
    {
        let rule = rule(text);
        for shape in Shape::candidates(&rule, &AdapterProfile::of(&gpu), ChunkPlan::new(&rule, &gpu)) {
            let mut grid = grid_with(&rule, &options, shape);
            // This is the rate of an integrated GPU.
            grid.batch.set_rate(3e11);
            let pass = GpuPass { generations: shape.generations, phase: 0, from: 0 };
            let tasks = grid.pass_tasks(shape, &shape.shader(&rule), pass).unwrap();
            assert!(tasks.iter().all(|task| (512..65_536).contains(&task.workgroups)), "{text}: {shape}");
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_grid_of_many_chunks_equals_the_reference() {
    let options = Options::default();
    let gpu = options.gpu.get().unwrap();
    for text in ["B1357/S02468:K300*+1,150", "B3/S23:S200", "345/2/4:P260,130", "Bosco:T270,140"] {
        let rule = rule(text);
        let plan = ChunkPlan { chunk_width: 128, chunk_height: 64, ..ChunkPlan::new(&rule, &gpu) };
        let shape = Shape::candidates(&rule, &AdapterProfile::of(&gpu), plan)[0];
        let engine = || GpuGrid::with_shape(&rule, &options, gpu.clone(), plan, shape).unwrap();
        assert_equals_reference(&mut engine(), &rule, 2, if !rule.circuits().is_empty() { &[69] } else { &[2] });
        assert_eq!(filled(&mut engine(), &rule), filled(&mut *reference(&rule), &rule));
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_rule_with_a_longer_period_in_time_equals_the_reference() {
    let rule = cycling_rule(3).on_unchecked(crate::topology::Topology::torus(150, 40));
    assert_equals_reference(&mut TunedGrid::new(&rule, &Options::default()).unwrap(), &rule, 1, &[1, 37, 5]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn tuning_is_for_one_size_and_changes_no_cell() {
    let folder = tempfile::tempdir().unwrap();
    let setup = Setup { cache_folder: Some(folder.path().into()), ..Setup::default() };
    let options = Options { gpu: GpuProvider::new(setup), ..Options::default() };
    // No other test tunes these kinds of rule, so none can record a choice at the same time.
    for (text, sides) in [("/2/9", [1024, 4096]), ("R2,C3,M1,S5..9,B5..7,NM", [1024, 2048])] {
        let [tuned, larger] = sides.map(|side| rule(&format!("{text}:T{side}")));
        let mut engine = TunedGrid::new(&tuned, &options).unwrap();
        let start = filled(&mut engine, &tuned);
        engine.prepare().unwrap();
        assert_eq!(shape_cache::recorded(&engine.grid.gpu, &tuned).unwrap().shape, engine.grid.shape());
        assert!(shape_cache::recorded(&engine.grid.gpu, &larger).is_none());
        assert_eq!(engine.read(None).unwrap(), start);
        assert!(
            std::fs::read_to_string(folder.path().join("kernels.toml")).unwrap().contains(&engine.grid.shape().name())
        );
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_driver_that_is_wrong_about_any_shader_gives_no_engine() {
    let mistakes = [
        ("left & 0xffff0000u", "left & 0x7fff0000u"),
        ("(generation + job.phase)", "(generation)"),
        ("0x85ebca6bu", "0x85ebca6du"),
        ("texels[index] | wall", "wall"),
        ("population += count", "population |= count"),
        ("vec4(job.toggles)", "vec4(job.toggles >> 1u)"),
        ("x % 4u * 8u", "x % 2u * 8u"),
    ];
    for mistake in mistakes {
        let options =
            Options { is_interactive: true, ..Faults { miscompiles: Some(mistake), ..Faults::default() }.options() };
        let refusal = TunedGrid::new(&rule("B013/S23:T300"), &options).err();
        assert!(
            matches!(refusal, Some(EngineError::WrongGpuResult(why)) if why.contains("wrong cells")),
            "{mistake:?}"
        );
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_kernel_that_does_not_compile_leaves_the_device_working() {
    let rule = rule("B3/S23:T300");
    let options = Faults { miscompiles: Some(("job.generations", "job.missing")), ..Faults::card() }.options();
    let refusal = TunedGrid::new(&rule, &options).err();
    assert!(matches!(refusal, Some(EngineError::KernelNotCompiled(why)) if why.contains("cannot compile")));
    // A rule with another kind of kernel still runs on the same device.
    let ranged = testing::rule("Bosco:T40");
    assert_equals_reference(&mut TunedGrid::new(&ranged, &options).unwrap(), &ranged, 1, &[1]);
    assert!(!options.gpu.has_lost_a_device());
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_kernel_that_loses_the_device_is_not_compiled_again() {
    let rule = rule("B3/S23:T300");
    let options = Faults { fatal_source: Some("fn wait_for_rows() {\n"), ..Faults::card() }.options();
    assert!(matches!(TunedGrid::new(&rule, &options).err(), Some(EngineError::Device(_))));
    let mut grid = TunedGrid::new(&rule, &options).unwrap();
    assert_eq!(grid.grid.shape().exchange, Exchange::Shuffles);
    assert_equals_reference(&mut grid, &rule, 1, &[9]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_driver_that_runs_no_shader_is_refused_but_not_lost() {
    let options = Faults { miscompiles: Some(("job.amount", "job.amount & 0u")), ..Faults::card() }.options();
    let refusal = TunedGrid::new(&rule("B3/S23:T300"), &options).err();
    assert!(matches!(refusal, Some(EngineError::WrongGpuResult(why)) if why.contains("wrong cells")));
    assert!(options.gpu.get().is_ok() && !options.gpu.has_lost_a_device());
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_raster_is_made_in_a_texture_that_no_frame_shows() {
    let mut grid = TunedGrid::new(&rule("B3/S23:T300"), &Options::default()).unwrap();
    let mut texture = || match grid.rasterise(&View { origin: Point::default(), shift: 0, width: 70, height: 50 }) {
        Ok(Picture::Gpu(raster)) => raster.texture,
        _ => panic!("no raster on the device"),
    };
    let first = texture();
    let shown = texture();
    let released = Arc::downgrade(&first);
    assert!(!Arc::ptr_eq(&first, &shown));
    drop(first);
    assert!(Arc::ptr_eq(&texture(), &released.upgrade().unwrap()));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_plane_grows_moves_and_shrinks_with_its_pattern() {
    let far = Point::new(crate::BigInt::from(1) << 80, -77);
    let cloud = noise(&Rect::sized(far.clone(), 50, 40), 2, 3);
    for (text, start, generations) in [
        ("B2/S", cloud.clone(), 700_u32),
        ("B013/S23", cloud.clone(), 301),
        ("/2/3:T0,90", noise(&Rect::sized(Point::new(5000, -30), 50, 40), 3, 3), 900),
        ("B1/S1:P70,0", pattern(GLIDER), 600),
        ("R4,C0,M1,S1..9,B3..6,NM", cloud, 150),
        ("B3/S23", pattern(GLIDER).translated(&far), 3000),
    ] {
        let [mut on_gpu, mut on_cpu] = [EngineKind::Gpu, EngineKind::Cpu]
            .map(|kind| choice::create(kind, &rule(text), &Options::default()).unwrap());
        for engine in [&mut on_gpu, &mut on_cpu] {
            engine.toggle(&start).unwrap();
            advance(&mut **engine, generations);
        }
        let cells = on_cpu.read(None).unwrap();
        let bytes = on_gpu.bytes();
        assert!(!cells.is_empty() && on_gpu.read(None).unwrap() == cells, "{text}");
        assert_eq!(on_gpu.survey().unwrap(), on_cpu.survey().unwrap(), "{text}");

        on_gpu.toggle(&cells.toggled(&start)).unwrap();
        advance(&mut *on_gpu, 1_u8);
        assert!(on_gpu.bytes() <= bytes && (text != "B2/S" || on_gpu.bytes() < bytes / 3), "{text}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_plane_that_cannot_have_a_grid_keeps_its_cells() {
    let mut plane = GpuPlane::new(&Rule::default(), &Options::default()).unwrap();
    plane.toggle(&pattern(GLIDER)).unwrap();
    advance(&mut plane, 4_u8);
    for distance in [1_i64 << 30, 1 << 59] {
        let before = plane.read(None).unwrap();
        let change = pattern(GLIDER).translated(&Point::new(distance, distance));
        plane.toggle(&change).unwrap();
        assert!(crate::engine::interface::advance(&mut plane, crate::rule::Period::UNIFORM, 0, 1_u8).is_err());
        assert_eq!(plane.read(None).unwrap(), before.overlaid(&change));
    }
}

proptest! {
    #![proptest_config(testing::seeded(30))]

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn any_rule_and_boundary_equals_the_reference(rule in testing::bounded_rule(), seed: u64, first in 1..6_u64, second in 1..70_u64) {
        let second = if rule.reach() == 1 { second } else { 1 };
        assert_equals_reference(&mut TunedGrid::new(&rule, &Options::default()).unwrap(), &rule, seed, &[first, second]);
    }
}

proptest! {
    #![proptest_config(testing::seeded(40))]

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn the_other_families_equal_the_reference(rule in testing::other_family_rule(), seed: u64, first in 1..4_u64, second in 1..24_u64) {
        let second = if rule.reach() == 1 { second } else { 2 };
        assert_equals_reference(&mut *super::create(&rule, &Options::default()).unwrap(), &rule, seed, &[first, second]);
    }
}

proptest! {
    #![proptest_config(testing::seeded(12))]

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn any_rule_on_an_endless_grid_equals_the_reference(rule in unbounded_rule(), seed: u64, first in 1..4_u64, second in 1..36_u64) {
        let second = if rule.reach() == 1 { second } else { 1 };
        assert_equals_reference(&mut GpuPlane::new(&rule, &Options::default()).unwrap(), &rule, seed, &[first, second]);
    }
}
