use super::*;
use crate::pattern::raster::View;
use crate::pattern::walk::Quadtree;
use crate::rule::Period;
use crate::testing::{self, GLIDER, R_PENTOMINO, noise, pattern, rule};
use crate::topology::Topology;
use crate::{Pattern, Point, Progress, Rect, Rule, Soup};
use fearless_simd::Level;
use num_bigint::{BigInt, BigUint};
use proptest::prelude::*;

fn engine(kind: EngineKind, rule: &Rule, simd: Level) -> Box<dyn Engine> {
    choice::create(kind, rule, &Options { simd, ..Options::default() }).unwrap()
}

pub(super) fn reference(rule: &Rule) -> Box<dyn Engine> {
    engine(EngineKind::Reference, rule, Level::new())
}

/// Returns every instruction set that this machine has.
fn simd_levels() -> Vec<Level> {
    ["avx512", "avx2", "avx2", "sse4", "scalar"].into_iter().filter_map(simd::capped).collect()
}

/// Advances an engine whose rule is the same in every generation.
pub(super) fn advance(engine: &mut dyn Engine, generations: impl Into<BigUint>) {
    interface::advance(engine, Period::UNIFORM, 0, generations).unwrap();
}

/// Returns a rule with a period in time of up to 8. Its phases need different kinds of kernel.
pub(super) fn cycling_rule(phases: usize) -> Rule {
    let texts = ["B3/S23", "B2-a/S12", "B36/S125", "B3/S0123", "B34/S34", "B3/S23", "B2e3/S23-a", "B37/S234"];
    Rule::cycling_through(&texts.map(rule)[..phases])
}

pub(super) fn filled(engine: &mut dyn Engine, rule: &Rule) -> Pattern {
    engine.fill(Soup::new(0.37, 5), &rule.topology().rect().unwrap()).unwrap();
    engine.read(None).unwrap()
}

fn assert_holds(engine: &mut dyn Engine, expected: &Pattern, context: &str) {
    assert_eq!(&engine.read(None).unwrap(), expected, "{context}");
    assert_eq!(engine.survey().unwrap(), Survey::of(expected), "{context}");
    let region = Pattern::solid(&Rect::sized(Point::default(), 1, 1));
    assert_eq!(engine.read(Some(&region)).unwrap().within(&region), expected.within(&region), "{context}");
    for shift in [0, 2, 7, 70] {
        let view = View {
            origin: Point::new(BigInt::from(-21) << shift, BigInt::from(-13) << shift),
            shift,
            width: 50,
            height: 30,
        };
        let raster = engine.rasterise(&view).unwrap().into_memory().unwrap();
        // Rebuild the expected tree at the raster's origin, so that it is aligned as the engine's raster is.
        let level = shift.max(6) + 7;
        let aligned =
            Pattern::from_tree(expected.square(&raster.view.origin, level), level, raster.view.origin.clone());
        assert!(raster == aligned.as_tree().rasterise(&raster.view), "{context}: raster at shift {shift}");
    }
}

/// Edits and advances an engine and the reference in the same way, and compares them. For an unbounded grid, the
/// reference runs on a bounded one that is too large for its edges to matter.
pub(super) fn assert_equals_reference(engine: &mut dyn Engine, rule: &Rule, seed: u64, stages: &[u64]) {
    let grid = rule.topology();
    let room = 2 * (stages.iter().sum::<u64>() as i64 * rule.reach() + 30) as u32;
    let side = |side| if side == 0 { room } else { side };
    let mut reference =
        reference(&rule.on_unchecked(Topology { width: side(grid.width), height: side(grid.height), ..grid }));
    let field = grid.rect().or_else(|| grid.clip(&Rect::sized(Point::new(-28, -28), 56, 56))).unwrap();
    let mut generation = 0;
    for (stage, &generations) in stages.iter().enumerate() {
        let wanted = noise(&field, rule.states(), seed.wrapping_add(stage as u64));
        let region = if stage == 0 { Pattern::solid(&field) } else { Soup::new(0.01, seed).pattern(&field).unwrap() };
        let change = reference.read(None).unwrap().toggled(&wanted).within(&region);
        for engine in [&mut *engine, &mut *reference] {
            engine.toggle(&change).unwrap();
            interface::advance(engine, rule.period(), generation, generations).unwrap();
        }
        generation += generations;
        assert_holds(engine, &reference.read(None).unwrap(), &format!("{rule} at {generation}"));
    }
}

pub(super) fn unbounded_rule() -> impl Strategy<Value = Rule> {
    let strip = ("[PT]", prop_oneof![1..9, 9..110], any::<bool>())
        .prop_map(|(edges, side, wide)| if wide { format!(":{edges}0,{side}") } else { format!(":{edges}{side},0") });
    let on_strip =
        (testing::three_by_three_rule(), strip).prop_map(|(rule, grid)| rule.on(grid[1..].parse().unwrap()).unwrap());
    prop_oneof![3 => testing::three_by_three_rule(), 3 => on_strip, 2 => testing::ranged_rule_text().prop_map(|text| rule(&text))]
}

proptest! {
    #![proptest_config(testing::seeded(160))]

    #[test]
    fn cpu_equals_the_reference_on_bounded_grids(
        rule in testing::bounded_rule(), seed: u64, first in 1..6_u64, second in 1..66_u64, simd in prop::sample::select(simd_levels()),
    ) {
        let second = if rule.reach() == 1 { second } else { 1 };
        assert_equals_reference(&mut *engine(EngineKind::Cpu, &rule, simd), &rule, seed, &[first, second]);
    }
}

proptest! {
    #![proptest_config(testing::seeded(70))]

    #[test]
    fn cpu_and_hashlife_equal_the_reference_on_endless_grids(
        rule in unbounded_rule(), seed: u64, first in 1..4_u64, second in 1..36_u64, simd in prop::sample::select(simd_levels()),
    ) {
        let second = if rule.reach() == 1 { second } else { 1 };
        for kind in [EngineKind::Cpu, EngineKind::HashLife].into_iter().filter(|&kind| choice::objection(kind, &rule).is_none()) {
            assert_equals_reference(&mut *engine(kind, &rule, simd), &rule, seed, &[first, second]);
        }
    }

    #[test]
    fn cpu_and_hashlife_equal_the_reference_under_the_other_families(
        rule in testing::other_family_rule(), seed: u64, first in 1..4_u64, second in 1..36_u64, simd in prop::sample::select(simd_levels()),
    ) {
        let second = if rule.reach() == 1 { second } else { 2 };
        prop_assert_eq!(choice::objection(EngineKind::HashLife, &rule).is_none(), rule.reach() == 1 && rule.topology().is_plane());
        for kind in [EngineKind::Cpu, EngineKind::HashLife].into_iter().filter(|&kind| choice::objection(kind, &rule).is_none()) {
            assert_equals_reference(&mut *engine(kind, &rule, simd), &rule, seed, &[first, second]);
        }
    }

    #[test]
    fn advancing_in_two_parts_equals_advancing_at_once(seed: u64, a in 0..1500_u64, b in 0..1500_u64, text in "B3(6|8)?/S23(History)?") {
        let rule = rule(&text);
        let start = noise(&Rect::sized(Point::new(-9, 4), 40, 40), 2, seed);
        let run = |kind, stages: &[u64]| {
            let mut engine = engine(kind, &rule, Level::new());
            engine.toggle(&start).unwrap();
            for &generations in stages {
                advance(&mut *engine, generations);
            }
            engine.read(None).unwrap()
        };
        let whole = run(EngineKind::Cpu, &[a + b]);
        prop_assert_eq!(&run(EngineKind::Cpu, &[a, b]), &whole);
        prop_assert_eq!(&run(EngineKind::HashLife, &[a, b]), &whole);
    }
}

#[test]
fn life_is_right_at_every_simd_level() {
    for simd in simd_levels() {
        for (kind, text) in
            [(EngineKind::Cpu, "B3/S23:T500,40"), (EngineKind::Cpu, "B3/S23"), (EngineKind::HashLife, "B3/S23")]
        {
            assert_equals_reference(&mut *engine(kind, &rule(text), simd), &rule(text), 3, &[33]);
        }
    }
}

#[test]
fn a_rule_with_a_longer_period_in_time_equals_the_reference() {
    for phases in [2, 3, 4, 7, 8] {
        let on_plane = cycling_rule(phases);
        assert_eq!(choice::objection(EngineKind::HashLife, &on_plane).is_none(), phases.is_power_of_two());
        for simd in simd_levels() {
            for rule in [on_plane.clone(), on_plane.on_unchecked(Topology::torus(70, 9))] {
                for kind in [EngineKind::Cpu, EngineKind::HashLife] {
                    if choice::objection(kind, &rule).is_none() {
                        assert_equals_reference(&mut *engine(kind, &rule, simd), &rule, 1, &[1, 2, 31, 5]);
                    }
                }
            }
        }
    }
}

#[test]
fn cells_that_are_still_in_some_phases_wake_for_the_others() {
    // A block is still under Life, and dies in the last phase.
    let on_plane = Rule::cycling_through(&["B3/S23", "B3/S23", "B3/S23", "B3/S2"].map(rule));
    let on_torus = on_plane.on_unchecked(Topology::torus(20, 20));
    let block = pattern("2o$2o!");
    for (kind, rule) in [(EngineKind::Cpu, &on_plane), (EngineKind::HashLife, &on_plane), (EngineKind::Cpu, &on_torus)]
    {
        assert_eq!(after(kind, rule, &block, &[1, 1, 1]), block, "{kind}");
        assert_eq!(after(kind, rule, &block, &[1, 1, 1, 1]), Pattern::default(), "{kind}");
    }
}

#[test]
fn sleeping_blocks_wake_for_a_glider_from_across_the_edge() {
    for text in ["B3/S23:T1400,1400", "B3/S23:T0,1400"] {
        let mut engine = engine(EngineKind::Cpu, &rule(text), Level::new());
        let blinker = pattern("3o!").translated(&Point::new(300, -400));
        engine.toggle(&pattern(GLIDER).overlaid(&blinker)).unwrap();
        advance(&mut *engine, 4 * 1400_u32);
        let travelled = Point::new(if text.contains("T0") { 1400 } else { 0 }, 0);
        assert_eq!(engine.read(None).unwrap(), pattern(GLIDER).translated(&travelled).overlaid(&blinker));
    }
}

#[test]
fn a_narrow_grid_costs_little_and_equals_the_reference() {
    for text in [
        "B3/S23:T1,2100",
        "B2/S34H:K3*,2100",
        "B2-a/S12:K4,2100*+1",
        "345/2/4:T5,2100+7",
        "R2,C0,M1,S5..9,B5..7,NM:P9,2100",
    ] {
        assert_equals_reference(&mut *engine(EngineKind::Cpu, &rule(text), Level::new()), &rule(text), 3, &[2, 13]);
    }
    // This rule is not symmetric under any reflection.
    let lopsided = rule(&format!("MAPA{}:T7+2,2100", "Lopsided".repeat(11).split_at(85).0));
    assert_equals_reference(&mut *engine(EngineKind::Cpu, &lopsided, Level::new()), &lopsided, 3, &[9]);
    assert!(engine(EngineKind::Cpu, &rule("B3/S23:T1,1000000"), Level::new()).bytes() < 48 << 20);
}

#[test]
fn a_soup_generated_in_the_engine_equals_the_reference() {
    let rule = rule("B3/S23:T333,77");
    assert_eq!(
        filled(&mut *engine(EngineKind::Cpu, &rule, Level::new()), &rule),
        filled(&mut *reference(&rule), &rule)
    );
}

#[test]
fn hashlife_is_exact_beyond_64_bits() {
    let mut engine = engine(EngineKind::HashLife, &Rule::default(), Level::new());
    engine.toggle(&pattern(GLIDER)).unwrap();
    advance(&mut *engine, BigUint::from(10_u8).pow(30) * 4_u8);
    let distance = BigInt::from(10).pow(30);
    assert_eq!(engine.read(None).unwrap(), pattern(GLIDER).translated(&Point::new(distance.clone(), distance)));
}

#[test]
fn hashlife_collects_within_its_limit_or_says_that_it_cannot() {
    let limited = || {
        choice::create(EngineKind::HashLife, &Rule::default(), &Options { memory_limit: 150_000, ..Options::default() })
            .unwrap()
    };
    let mut engine = limited();
    engine.toggle(&pattern(R_PENTOMINO)).unwrap();
    advance(&mut *engine, 5000_u32);
    assert_eq!(engine.survey().unwrap().population, 116_u8.into());
    let large = noise(&Rect::sized(Point::default(), 2000, 2000), 2, 1);
    assert!(matches!(limited().toggle(&large), Err(EngineError::OutOfMemory(_))));
}

#[test]
fn a_cancelled_step_changes_nothing() {
    let cancel = Progress::default();
    for (kind, text) in [
        (EngineKind::Cpu, "B3/S23:T600"),
        (EngineKind::Cpu, "B3/S23"),
        (EngineKind::Cpu, "Bosco"),
        (EngineKind::HashLife, "B3/S23"),
    ] {
        let start = noise(&Rect::sized(Point::new(-300, -300), 600, 600), 2, 9);
        let [mut cancelled, mut undisturbed] = [(); 2].map(|()| engine(kind, &rule(text), Level::new()));
        cancelled.toggle(&start).unwrap();
        undisturbed.toggle(&start).unwrap();
        cancel.cancel();
        let outcome = cancelled.step(Step { at_most: &16_u8.into(), phase: 0, is_watched: false, cancel: &cancel });
        assert_eq!((outcome, cancelled.read(None).unwrap()), (Err(EngineError::Cancelled), start));
        advance(&mut *cancelled, 16_u8);
        advance(&mut *undisturbed, 16_u8);
        assert_eq!(cancelled.read(None).unwrap(), undisturbed.read(None).unwrap());
    }
}

#[test]
fn a_grid_that_cannot_fit_is_refused_with_the_sizes_in_the_message() {
    let options = Options { memory_limit: 1 << 30, ..Options::default() };
    for kind in [EngineKind::Cpu, EngineKind::Reference] {
        let message = choice::create(kind, &rule("B3/S23:T2000000000"), &options).err().unwrap().to_string();
        assert!(message.contains("needs") && message.contains("1.00 GiB available"), "{message}");
    }
}

fn after(kind: EngineKind, rule: &Rule, start: &Pattern, stages: &[u64]) -> Pattern {
    let mut engine = engine(kind, rule, Level::new());
    engine.toggle(start).unwrap();
    stages.iter().fold(0, |generation, &generations| {
        interface::advance(&mut *engine, rule.period(), generation, generations).unwrap();
        generation + generations
    });
    engine.read(None).unwrap()
}

#[test]
fn a_table_is_right_as_it_passes_between_single_cells_and_whole_patches() {
    let ant = pattern("x = 1, y = 1\nB!");
    let field = Rect::sized(Point::new(-70, -50), 150, 130);
    // The ant's highway outgrows its patches several times. The other two patterns change too much to run cell by cell.
    for (name, start, stages) in [
        ("Langtons-Ant", ant, [11_000, 90_001]),
        ("WireWorld", noise(&field, 4, 1), [131, 2000]),
        ("Hutton32", noise(&field, 32, 2), [3, 700]),
    ] {
        let run = |kind| after(kind, &rule(name), &start, &stages);
        assert_eq!(run(EngineKind::Cpu), run(EngineKind::HashLife), "{name}");
    }
}

#[test]
fn a_small_grid_that_repeats_skips_whole_periods() {
    let torus = rule("B3/S23:T37,20");
    let glider = pattern(GLIDER);
    let lap = 4 * 37 * 20;
    let at = |stages: &[u64]| after(EngineKind::Cpu, &torus, &glider, stages);
    assert_eq!(at(&[7, lap << 40, 6]), after(EngineKind::Reference, &torus, &glider, &[13]));
    for text in ["B026/S1:T6,5", "B0123/S0:K7*,6", "/2/3:T9,8", "R2,C0,M1,S6..11,B7..9,NM:T10,10", "WireWorld:S8"] {
        let rule = rule(text);
        let stages = [2001, 1000];
        let start = noise(&rule.topology().rect().unwrap(), rule.states(), 3);
        let run = |kind| after(kind, &rule, &start, &stages);
        assert_eq!(run(EngineKind::Cpu), run(EngineKind::Reference), "{text}");
        assert_equals_reference(&mut *engine(EngineKind::Cpu, &rule, Level::new()), &rule, 5, &[900, 901]);
    }
}
