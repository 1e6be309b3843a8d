use super::*;
use crate::Point;
use crate::testing::{GLIDER, R_PENTOMINO, pattern, rule};

fn identity(cells: Pattern, text: &str) -> Identity {
    identify(&Document::new(cells, rule(text)), &Search { effort: 20_000_000, ..Search::default() }).unwrap()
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
fn a_distant_collision_is_waited_for() {
    let cells = pattern(GLIDER).overlaid(&pattern("2o$2o!").translated(&Point::new(500, 501)));
    assert!(identity(cells, "B3/S23").lifespan.unwrap() > 1900);
}

#[test]
fn a_gun_is_unknown_and_a_wall_stops_a_glider() {
    let gun = crate::library::find("gosper glider gun").unwrap().document();
    assert_eq!(identity(gun.pattern, "B3/S23").kind, Kind::Unknown);
    assert_eq!(identity(pattern(GLIDER), "B3/S23:T20,20").kind, Kind::Spaceship);
    assert_eq!(counts(pattern(GLIDER), "B3/S23:P20,20"), [("block", 1)]);
}

#[test]
fn gliders_between_two_guns_are_part_of_one_oscillator() {
    let objects = counts(crate::library::find("NOT gate").unwrap().document().pattern, "B3/S23");
    assert_eq!(objects, [("?", 1)]);
}

#[test]
fn neighbours_are_told_apart_and_objects_across_an_edge_are_whole() {
    assert_eq!(counts(pattern("2ob2o$2ob2o!"), "B3/S23"), [("block", 2)]);
    let corners = Pattern::from_cells([(-10, -10, 1), (9, -10, 1), (-10, 9, 1), (9, 9, 1)]);
    assert_eq!(counts(corners, "B3/S23:T20,20"), [("block", 1)]);
    assert_eq!(counts(crate::library::find("pulsar").unwrap().document().pattern, "B3/S23"), [("pulsar", 1)]);
}
