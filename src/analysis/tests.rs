use super::*;
use crate::format::Document;
use crate::testing::{GLIDER, R_PENTOMINO, pattern, rule};
use crate::{Options, Pattern, Point};

fn identity(cells: Pattern, text: &str) -> Identity {
    identify(&Document::new(cells, rule(text)), &Search { effort: 20_000_000, ..Search::default() }).unwrap()
}

/// Identifies a pattern in Life with less effort, for tests in which all of the effort is used up.
fn identity_within(cells: Pattern, effort: u64) -> Identity {
    identify(&Document::new(cells, rule("B3/S23")), &Search { effort, ..Search::default() }).unwrap()
}

fn counts(cells: Pattern, text: &str) -> Vec<(&'static str, u64)> {
    let census = census(&Document::new(cells, rule(text)), &Search::default()).unwrap();
    assert_eq!(census.unresolved, 0);
    census.objects.iter().map(|tally| (tally.name.unwrap_or("?"), tally.count)).collect()
}

#[test]
fn a_glider_is_named_with_its_speed() {
    let glider = identity(pattern("3o$o$bo!"), "B3/S23");
    assert_eq!(
        (glider.name, glider.apgcode.as_deref(), glider.displacement),
        (Some("glider"), Some("xq4_153"), Some((-1, -1)))
    );
    assert_eq!(glider.to_string(), "spaceship of period 4, c/4 diagonal");
}

#[test]
fn the_r_pentomino_settles_into_its_known_objects() {
    assert_eq!(identity(pattern(R_PENTOMINO), "B3/S23").lifespan, Some(1103));
    let expected = [("block", 8), ("glider", 6), ("beehive", 4), ("blinker", 4), ("boat", 1), ("loaf", 1), ("ship", 1)];
    assert_eq!(counts(pattern(R_PENTOMINO), "B3/S23"), expected);
}

#[test]
fn the_lifespan_includes_a_distant_collision() {
    let cells = pattern(GLIDER).overlaid(&pattern("2o$2o!").translated(&Point::new(500, 501)));
    assert!(identity(cells, "B3/S23").lifespan.unwrap() > 1900);
}

#[test]
fn a_bounded_grid_has_a_period_of_its_own_and_a_wall_stops_a_glider() {
    let alone = identity(pattern(GLIDER), "B3/S23:T20,30");
    let words = "spaceship of period 4, c/4 diagonal; the whole grid repeats with period 240";
    assert_eq!((alone.to_string().as_str(), alone.name), (words, Some("glider")));
    let pair = pattern(GLIDER).overlaid(&pattern(GLIDER).translated(&Point::new(-10, -10)));
    assert_eq!(identity(pair, "B3/S23:T20,20").grid_period, Some(40));
    assert_eq!(counts(pattern(GLIDER), "B3/S23:P20,20"), [("block", 1)]);
}

#[test]
fn gliders_between_two_guns_are_part_of_one_oscillator() {
    let objects = counts(crate::library::find("NOT gate").unwrap().document().pattern, "B3/S23");
    assert_eq!(objects, [("?", 1)]);
}

#[test]
fn a_census_separates_close_objects_and_joins_those_across_an_edge() {
    assert_eq!(counts(pattern("2ob2o$2ob2o!"), "B3/S23"), [("block", 2)]);
    let corners = Pattern::from_cells([(-10, -10, 1), (9, -10, 1), (-10, 9, 1), (9, 9, 1)]);
    assert_eq!(counts(corners, "B3/S23:T20,20"), [("block", 1)]);
    assert_eq!(counts(crate::library::find("pulsar").unwrap().document().pattern, "B3/S23"), [("pulsar", 1)]);
}

#[test]
fn neighbours_that_do_not_need_each_other_are_two_objects_in_every_run() {
    let document = crate::format::read(&b"xs10_o7ggz7/B2-a/S12"[..], &Default::default()).unwrap();
    for _ in 0..100 {
        let objects = census(&document, &Search::default()).unwrap().objects;
        assert_eq!(objects.iter().map(|tally| tally.count).sum::<u64>(), 2);
    }
}

#[test]
fn a_pattern_that_needs_no_time_to_settle_is_described_as_already_stable() {
    let cells = pattern(GLIDER).overlaid(&pattern("2o$2o!").translated(&Point::new(-20, -20)));
    assert_eq!(identity(cells.clone(), "B3/S23").to_string(), "already stable, period 4");
    let census = census(&Document::new(cells, rule("B3/S23")), &Search::default()).unwrap();
    assert_eq!(census.summary(), "2 objects, already stable");
    assert_eq!(identity(Pattern::default(), "B3/S23").to_string(), "already empty");
}

#[test]
fn a_tally_uses_a_plural_only_where_the_name_has_one() {
    let described = |count, name| {
        Tally {
            apgcode: "xs7_178c".into(),
            name,
            count,
            example: Pattern::default(),
            example_phase: 0,
            places: Vec::new(),
        }
        .count_and_name()
    };
    assert_eq!(described(1, Some("glider")), "1 glider");
    assert_eq!(described(4, Some("glider")), "4 gliders");
    assert_eq!(described(2, Some("lightweight spaceship")), "2 lightweight spaceships");
    assert_eq!(described(2, Some("loaf")), "2 loaves");
    assert_eq!(described(2, Some("boat on ship")), "2 copies of boat on ship");
    assert_eq!(described(2, None), "2 copies of xs7_178c");
}

fn built_in(name: &str) -> Pattern {
    crate::library::find(name).unwrap().document().pattern
}

#[test]
fn a_gun_is_identified_unless_its_stream_will_hit_something() {
    let gun = identity(built_in("gosper glider gun"), "B3/S23");
    assert_eq!((gun.to_string(), gun.details()), ("gun of period 30".into(), vec![("gives off", "1 glider".into())]));
    let target = pattern("2o$2o!")
        .translated(&(&built_in("gosper glider gun").bounds().unwrap().min + &Point::new(1_000_014, 1_000_000)));
    assert_eq!(identity(built_in("gosper glider gun").overlaid(&target), "B3/S23").kind, Kind::Unknown);
}

#[test]
fn a_rake_and_a_puffer_with_debris_from_its_start_are_known_by_their_output() {
    assert_eq!(identity(built_in("space rake"), "B3/S23").to_string(), "rake of period 20, c/2 orthogonal");
    let puffer = identity(built_in("block-laying switch engine"), "B3/S23");
    assert_eq!(puffer.to_string(), "puffer of period 288, c/12 diagonal");
    assert_eq!(puffer.details(), [("gives off", "8 blocks".into())]);
}

#[test]
fn a_puffer_is_identified_as_soon_as_it_is_proved_whatever_the_effort() {
    let cells = pattern(
        "13bo7bo$14bo5bo$10bob2o7b2obo$11b3o7b3o$3bo7b2o2b2ob2o2b2o7bo$b2ob2o5bo3b2ob2o3bo5b2ob2o$7bo3bo11bo3bo$\
         obo5bo2bo11bo2bo5bobo$o3bobo21bobo3bo$2o2bo25bo2b2o$b3o27b3o$2bo29bo4$b2o29b2o$b2o29b2o!",
    );
    // The largest effort could never be used up.
    for effort in [1_000_000, u64::MAX] {
        let search = Search { effort, ..Search::default() };
        let puffer = identify(&Document::new(cells.clone(), rule("B3/S23-e")), &search).unwrap();
        assert_eq!((puffer.kind, puffer.period), (Kind::Puffer, Some(180)));
    }
}

#[test]
fn a_rake_that_will_crash_is_not_called_a_rake() {
    let rake = built_in("space rake");
    let (dx, dy) = identity_within(rake.clone(), 100_000).displacement.unwrap();
    let ahead = rake.bounds().unwrap().centre().offset(dx * 100_000, dy * 100_000);
    assert_eq!(identity_within(rake.overlaid(&pattern("2o$2o!").translated(&ahead)), 100_000).kind, Kind::Unknown);
}

#[test]
fn an_oscillator_gets_its_full_period_even_if_its_population_repeats_sooner() {
    let cells = built_in("pentadecathlon").overlaid(&built_in("pulsar").translated(&Point::new(40, 0)));
    let cells = cells.overlaid(&built_in("figure eight").translated(&Point::new(80, 0)));
    assert_eq!(identity(cells, "B3/S23").to_string(), "oscillator of period 120");
    let cells = built_in("pulsar").overlaid(&built_in("tumbler").translated(&Point::new(40, 0)));
    let cells = cells.overlaid(&built_in("mazing").translated(&Point::new(80, 0)));
    assert_eq!(identity(cells, "B3/S23").to_string(), "oscillator of period 84");
}

#[test]
fn marks_are_ignored_but_walls_kill_cells() {
    let marks = Pattern::from_cells([(50, 0, 2), (51, 0, 4)]);
    for text in ["LifeHistory", "LifeSuper"] {
        assert_eq!(identity(pattern(GLIDER).overlaid(&marks), text).name, Some("glider"));
        assert_eq!(counts(marks.clone(), text), []);
        let wall = Pattern::from_cells((0..60).map(|x| (x, 20, 6)));
        let mut world =
            crate::Simulation::new(&Document::new(pattern(GLIDER).overlaid(&wall), rule(text)), &Options::default())
                .unwrap();
        let lifespan = identity(world.pattern().unwrap(), text).lifespan.unwrap();
        let mut is_alive_after = |generations: u64| {
            world.advance(generations).unwrap();
            world.pattern().unwrap().cells().any(|(_, state)| state % 2 == 1)
        };
        assert_eq!([is_alive_after(lifespan - 1), is_alive_after(1)], [true, false], "{text}");
        assert_eq!(counts(pattern("3o!").overlaid(&wall), text), [("blinker", 1)]);
    }
}

#[test]
fn a_multistate_apgcode_reads_back_as_its_object() {
    // The expected codes are the ones that lifelib gives.
    for (text, rule_text, code) in
        [("x = 2, y = 2\n2A$2B!", "g3b2s", "xq1_03_3"), ("x = 2, y = 3\n2A$2B$2C!", "g4b2s345", "xq1_11_66_22")]
    {
        assert_eq!(identity(pattern(text), rule_text).apgcode.unwrap(), code);
        let read = crate::format::read(format!("{code}/{rule_text}").as_bytes(), &Default::default()).unwrap();
        assert_eq!(read.pattern.population(), pattern(text).population(), "{code}");
        assert_eq!(census(&read, &Search::default()).unwrap().objects[0].apgcode, code);
    }
}

#[test]
fn gliders_meet_or_miss_however_far_apart_they_are() {
    let far = 1_i64 << 59;
    let block_at = |x: i64| pattern(GLIDER).overlaid(&pattern("2o$2o!").translated(&Point::new(x, far)));
    assert_eq!(counts(block_at(far + 20), "B3/S23"), [("block", 1), ("glider", 1)]);
    assert_eq!(identity(block_at(far + 20), "B3/S23").kind, Kind::Settles);
    assert_eq!(identity(block_at(far), "B3/S23").kind, Kind::Unknown);
}

#[test]
fn the_pulsar_and_the_glider_have_their_published_figures() {
    let pulsar = identity(built_in("pulsar"), "B3/S23").figures.unwrap();
    assert_eq!((pulsar.population, pulsar.size), ([48, 72], [15, 15]));
    assert_eq!(format!("{:.2} {:.2}", pulsar.heat(), pulsar.volatility()), "42.67 0.73");
    let glider = identity(pattern(GLIDER), "B3/S23").figures.unwrap();
    assert_eq!((glider.heat(), glider.volatility()), (4.0, 1.0));
    let [minimum, maximum] = glider.rules.unwrap();
    assert_eq!(minimum, rule("B3aijn/S2ae3jnr"));
    assert_eq!(identity(pattern(GLIDER), &maximum.to_string()).apgcode.as_deref(), Some("xq4_153"));
}
