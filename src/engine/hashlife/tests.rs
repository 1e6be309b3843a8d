use super::method::Sample;
use super::worker::Report;
use super::*;
use crate::engine::tests::advance;
use crate::engine::{EngineKind, choice};
use crate::testing::{self, GLIDER, noise, pattern, rule};
use crate::{Point, Progress, Rect, Turn};
use proptest::prelude::*;

const LIGHTWEIGHT_SPACESHIP: &str = "o2bo$4bo$o3bo$b4o!";
const ROOMY: u64 = 1 << 30;

fn hashlife(rule: &Rule, start: &Pattern, method: Method, threads: usize, memory_limit: u64) -> HashLife {
    let mut engine = HashLife::new(rule, &Options { threads: Some(threads), memory_limit, ..Options::default() });
    engine.toggle(start).unwrap();
    engine.method_chooser = Some(MethodChooser::always(method));
    engine
}

fn after(engine: &mut dyn Engine, stages: &[u64]) -> Pattern {
    for &generations in stages {
        advance(engine, generations);
    }
    engine.read(None).unwrap()
}

fn on_the_cpu(rule: &Rule, start: &Pattern, generations: u64) -> Pattern {
    let mut engine = choice::create(EngineKind::Cpu, rule, &Options::default()).unwrap();
    engine.toggle(start).unwrap();
    after(&mut *engine, &[generations])
}

/// Returns small soups in a long row, which give the workers lists that are long enough to share.
fn row_of_soups(states: u16, seed: u64) -> Pattern {
    let soup = |place: u64| noise(&Rect::sized(Point::new(150 * place, 7 * place), 12, 12), states, seed + place);
    (0..60).fold(Pattern::default(), |cells, place| cells.overlaid(&soup(place)))
}

/// Returns spaceships that follow each other at uneven distances. They fly to the lower right, or to the right.
fn stream(ship: &str, ships: u64, seed: u64) -> Pattern {
    let mut cells = Pattern::default();
    let mut distance = 0;
    for number in 0..ships {
        let random = arena::hash_words(&[seed, number]);
        distance += 14 + random % 40;
        let in_phase = on_the_cpu(&Rule::default(), &pattern(ship), (random >> 8) % 4);
        let behind = Point::new(-(distance as i64), if ship == GLIDER { -(distance as i64) } else { 0 });
        cells = cells.overlaid(&in_phase.translated(&behind));
    }
    cells
}

/// Returns two streams that fly towards each other, with `gap` rows between their paths.
fn opposite_streams(ship: &str, ships: u64, gap: i64, seed: u64) -> Pattern {
    let coming = stream(ship, ships, seed + 1).turned(Turn::FlipX).turned(Turn::FlipY);
    let ahead = if ship == GLIDER { Point::new(200, 200 + gap) } else { Point::new(200, gap) };
    let to_its_place = &ahead - coming.bounds().unwrap().top_left();
    stream(ship, ships, seed).overlaid(&coming.translated(&to_its_place))
}

#[test]
fn any_number_of_threads_gives_the_same_cells() {
    for (text, generations) in [("B3/S23", 300), ("B36/S125", 64), ("345/3/4", 100), ("B0123478/S01234678", 70)] {
        let rule = rule(text);
        let start = row_of_soups(rule.states(), 3);
        let expected = on_the_cpu(&rule, &start, generations);
        for threads in [1, 2, 16] {
            let mut engine = hashlife(&rule, &start, Method::Plain, threads, ROOMY);
            assert_eq!(after(&mut engine, &[generations]), expected, "{text} on {threads} threads");
        }
    }
}

#[test]
fn threads_collect_garbage_together_under_a_tight_limit() {
    const TIGHT: u64 = 3400 << 10;
    let start = row_of_soups(2, 11);
    let expected = on_the_cpu(&Rule::default(), &start, 1024);
    for method in [Method::Plain, Method::Streams] {
        for threads in [1, 2, 16] {
            let mut engine = hashlife(&Rule::default(), &start, method, threads, TIGHT);
            assert_eq!(after(&mut engine, &[1024]), expected, "{method:?} on {threads} threads");
            assert!(engine.storage().store.nodes.sweeps() > 0);
            assert!(engine.bytes() <= TIGHT);
        }
    }
}

#[test]
fn a_step_that_is_stopped_part_of_the_way_changes_nothing() {
    let start = row_of_soups(2, 5);
    let expected = on_the_cpu(&Rule::default(), &start, 512);
    for (method, threads) in [(Method::Plain, 1), (Method::Plain, 2), (Method::Plain, 16), (Method::Streams, 16)] {
        let mut engine = hashlife(&Rule::default(), &start, method, threads, ROOMY);
        for reports in [1, 2, 3] {
            engine.pad_for(9).unwrap();
            let request = engine.request(ShortStep { length: 9, phase: 0 });
            let settings = engine.choose_threads();
            let mut left = reports;
            let mut listener = |_| {
                left -= 1;
                if left > 0 { Ok(false) } else { Err(Stop::Cancelled) }
            };
            let outcome = leader::run(&engine.storage, &mut engine.scratches, settings, request, &mut listener);
            assert_eq!(outcome, Err(Stop::Cancelled));
            assert_eq!(engine.read(None).unwrap(), start);
        }
        assert_eq!(after(&mut engine, &[512]), expected, "{method:?} on {threads} threads");
    }
}

/// Returns the reports from one step of plain HashLife, which asks for a sample after every report of progress.
fn reports(start: &Pattern, length: u32) -> Vec<Report> {
    let mut engine = hashlife(&Rule::default(), start, Method::Plain, 1, ROOMY);
    engine.pad_for(length).unwrap();
    let request = engine.request(ShortStep { length: length as u16, phase: 0 });
    let settings = engine.choose_threads();
    let mut reports = Vec::new();
    let mut listener = |report| {
        reports.push(report);
        Ok(matches!(report, Report::Progress(_)))
    };
    leader::run(&engine.storage, &mut engine.scratches, settings, request, &mut listener).unwrap();
    reports
}

#[test]
fn progress_rises_from_within_one_step() {
    let progress = |report| if let Report::Progress(fraction) = report { Some(fraction) } else { None };
    let fractions: Vec<f64> = reports(&row_of_soups(2, 1), 9).into_iter().filter_map(progress).collect();
    assert!(fractions.is_sorted());
    for quarter in [0.0..0.25, 0.25..0.5, 0.5..0.75, 0.75..1.0] {
        assert!(fractions.iter().any(|fraction| quarter.contains(fraction)), "{quarter:?}");
    }
}

#[test]
fn samples_tell_streams_from_soups() {
    let share = |start: &Pattern, length, kind| {
        let sample = |report| if let Report::Sample(sample) = report { Some(sample) } else { None };
        let samples: Vec<Sample> = reports(start, length).into_iter().filter_map(sample).collect();
        samples.iter().filter(|&&sample| sample == kind).count() as f64 / samples.len() as f64
    };
    let passing = opposite_streams(GLIDER, 100, 60, 1);
    assert_eq!(share(&passing, 13, Sample::Other), 0.0);
    assert!(share(&passing, 13, Sample::TwoWay) > 0.4);
    assert_eq!(share(&stream(GLIDER, 100, 1), 13, Sample::OneWay), 1.0);
    // Some of the soups' squares hold nothing but an escaping glider.
    assert!(share(&row_of_soups(2, 1), 9, Sample::Other) > 0.6);
}

#[test]
fn streamlife_passes_streams_with_far_fewer_squares() {
    for ship in [GLIDER, LIGHTWEIGHT_SPACESHIP] {
        // The lanes of the two directions alternate.
        let lanes = opposite_streams(ship, 150, 60, 1);
        let start = lanes.overlaid(&lanes.translated(&Point::new(0, 128)));
        let [mut plain, mut streams] =
            [Method::Plain, Method::Streams].map(|method| hashlife(&Rule::default(), &start, method, 1, ROOMY));
        assert_eq!(after(&mut streams, &[1 << 14]), after(&mut plain, &[1 << 14]));
        assert!(2 * streams.bytes() < plain.bytes(), "{} and {}", streams.bytes(), plain.bytes());
    }
}

#[test]
fn streamlife_is_exact_at_every_gap_between_two_streams() {
    for ship in [GLIDER, LIGHTWEIGHT_SPACESHIP] {
        let mut collisions = 0;
        for gap in -12..48 {
            let start = opposite_streams(ship, 3, gap, gap.unsigned_abs());
            let expected = on_the_cpu(&Rule::default(), &start, 1024);
            let mut engine = hashlife(&Rule::default(), &start, Method::Streams, 1, ROOMY);
            assert_eq!(after(&mut engine, &[8, 1016]), expected, "a gap of {gap}");
            collisions += usize::from(expected.population() != start.population());
        }
        assert!((5..30).contains(&collisions), "{collisions}");
    }
}

proptest! {
    #![proptest_config(testing::seeded(40))]

    #[test]
    fn streamlife_equals_plain_hashlife(
        seed in 0..1_u64 << 32,
        ship in prop::sample::select(&[GLIDER, LIGHTWEIGHT_SPACESHIP]),
        gap in -70..70_i64,
        turn in prop::sample::select(&[Turn::Clockwise, Turn::FlipX, Turn::Transpose, Turn::Anticlockwise]),
        obstacle in prop::sample::select(&["", "2o$2o!", "3o!", "3o$o$bo!", "bo$o$3o!"]),
        text in "B3/S23|B36/S23|B38/S238|B3/S23-q",
        stages in prop::collection::vec(1..700_u64, 1..4),
        threads in prop::sample::select(&[1_usize, 2, 16]),
    ) {
        let mut start = opposite_streams(ship, 8, gap, seed);
        if !obstacle.is_empty() {
            start = start.overlaid(&pattern(obstacle).translated(&Point::new(90, seed % 120)));
        }
        let start = start.turned(turn);
        let mut plain = hashlife(&rule(&text), &start, Method::Plain, 1, ROOMY);
        let mut streams = hashlife(&rule(&text), &start, Method::Streams, threads, ROOMY);
        prop_assert_eq!(after(&mut streams, &stages), after(&mut plain, &stages));

        // An edit must reach whichever layer holds the cells.
        let change = noise(&Rect::sized(Point::new(60, 60), 20, 20), 2, seed);
        plain.toggle(&change).unwrap();
        streams.toggle(&change).unwrap();
        prop_assert_eq!(after(&mut streams, &[64]), after(&mut plain, &[64]));
    }
}

#[test]
fn going_back_to_earlier_cells_reuses_the_cache() {
    let start = row_of_soups(2, 2);
    let mut engine = hashlife(&Rule::default(), &start, Method::Plain, 1, ROOMY);
    let step = Step { at_most: &16_u8.into(), phase: 0, is_watched: false, cancel: &Progress::default() };
    assert_eq!(engine.step(step), Ok(16_u8.into()));
    let expected = engine.read(None).unwrap();
    let bytes = engine.bytes();
    assert_eq!(engine.replace_cells(&start), Some(Ok(())));
    assert_eq!(after(&mut engine, &[16]), expected);
    assert_eq!(engine.bytes(), bytes);
}
