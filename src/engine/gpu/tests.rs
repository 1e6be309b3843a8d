use super::*;
use crate::engine::tests::{advance, assert_equals_reference, filled, reference};
use crate::gpu::GpuProvider;
use crate::testing::{self, rule};
use proptest::prelude::*;

fn gpu() -> Arc<Gpu> {
    GpuProvider::shared().get().unwrap()
}

#[test]
fn every_shader_is_valid_wgsl() {
    use wgpu::naga::{front::wgsl, valid};
    let fixed = [
        shaders::halo_gather,
        shaders::halo_scatter,
        shaders::soup,
        shaders::survey,
        shaders::raster_count,
        shaders::raster_finish,
        shaders::pack,
    ];
    let rules =
        ["B3/S23:T9", "B013/S23:A9", "B/S:T9", "LifeHistory:P9", "2/3-a/200:T9", "Bosco:T50", "R3,C5,S,B4,7-9,NC:P50"];
    let steps = rules.into_iter().flat_map(|text| step_shaders(&rule(text))).map(|(_, source)| source);
    for source in fixed.map(|shader| shader().source).into_iter().chain(steps) {
        let module = wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all()).validate(&module).unwrap();
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_shape_equals_the_reference() {
    for rule in [rule("B3/S23:T700,41"), rule("B013/S23:A300,20")] {
        for shape in
            [false, true].map(|is_software| Shape::candidates(&rule, is_software, gpu().has_subgroups())).concat()
        {
            let mut engine = GpuEngine::with_plan(&rule, gpu(), Plan::new(&rule, &gpu()), Some(shape), false).unwrap();
            assert_equals_reference(&mut engine, &rule, 1, &[35]);
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn seams_between_chunks_leave_no_trace() {
    for text in ["B1357/S02468:K300*+1,150", "B3/S23:S200", "345/2/4:P260,130", "Bosco:T270,140"] {
        let rule = rule(text);
        let plan = Plan { chunk_width: 128, chunk_height: 64, ..Plan::new(&rule, &gpu()) };
        let engine = || GpuEngine::with_plan(&rule, gpu(), plan, None, false).unwrap();
        assert_equals_reference(&mut engine(), &rule, 2, if rule.near().is_some() { &[37] } else { &[2] });
        assert_eq!(filled(&mut engine(), &rule), filled(&mut *reference(&rule), &rule));
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn tuning_picks_a_shape_that_is_then_used() {
    // No other test tunes a rule of two planes, so none can replace the choice meanwhile.
    let rule = rule("/2/3:T1024");
    let mut engine = GpuEngine::new(&rule, &Options::default()).unwrap();
    let start = filled(&mut engine, &rule);
    tuner::tune(&gpu(), &rule, true).unwrap();
    engine.prepare().unwrap();
    let choice = tuner::known(&gpu(), &rule).unwrap();
    assert_eq!((choice.shape, choice.is_rough), (engine.shape, false));
    assert_eq!(engine.read(None).unwrap(), start);
    advance(&mut engine, 0, 1_u8);
    assert_ne!(engine.read(None).unwrap(), start);
}

proptest! {
    #![proptest_config(testing::seeded(30))]

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn any_rule_and_boundary_equals_the_reference(rule in testing::bounded_rule(), seed: u64, first in 1..6_u64, second in 1..36_u64) {
        let second = if rule.near().is_some() { second } else { 1 };
        assert_equals_reference(&mut GpuEngine::new(&rule, &Options::default()).unwrap(), &rule, seed, &[first, second]);
    }
}
