//! Generators and shorthands that the tests of several modules share.

use crate::format::{self, ReadOptions};
use crate::pattern::{Pattern, Soup};
use crate::rule::Rule;
use crate::topology::{Edges, Topology};
use crate::{Point, Rect};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) const GLIDER: &str = "bo$2bo$3o!";
pub(crate) const R_PENTOMINO: &str = "b2o$2o$bo!";

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1970),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Default::default()
    }
}

pub(crate) fn rule(text: &str) -> Rule {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

pub(crate) fn pattern(text: &str) -> Pattern {
    format::read(text.as_bytes(), &ReadOptions::default()).unwrap().pattern
}

/// The positions of the live cells, row by row.
pub(crate) fn positions(pattern: &Pattern) -> Vec<(i64, i64)> {
    pattern.cells_from(&Point::default()).into_iter().map(|(x, y, _)| (x, y)).collect()
}

/// Random cells in all of the rule's states, most of them dead or alive.
pub(crate) fn noise(rect: &Rect, states: u16, seed: u64) -> Pattern {
    let layer = |density, salt: u64| Soup::new(density, seed ^ salt).pattern(rect).unwrap();
    (2..states.min(8)).fold(layer(0.4, 0), |cells, index| {
        let state = if index == 7 { states - 1 } else { index };
        cells.overlaid(&layer(0.02, index.into()).map_states(|_| state as u8))
    })
}

fn two_state_law(births: &'static str) -> BoxedStrategy<String> {
    let regex = |pattern: String| proptest::string::string_regex(&pattern).unwrap().boxed();
    prop_oneof![
        2 => Just("B3/S23".to_owned()),
        2 => regex(format!("B{births}[2-8]{{1,3}}/S[0-8]{{0,4}}")),
        1 => regex(format!("B{births}[2-6]{{1,2}}/S[0-6]{{0,3}}H")),
        1 => regex(format!("B{births}[1-4]{{1,2}}/S[0-4]{{0,3}}V")),
        1 => regex(format!("B{births}2-?[aceikn]{{1,3}}3-?[aceijkqry]{{2}}/S2(4-?[cejntwz]{{3}})?(5[aiy])?")),
        1 => regex("MAP[A-Z][A-Za-z0-9+/]{85}".into()),
        1 => regex("MAP[A-Z][A-Za-z0-9+]{21}".into()),
    ]
    .boxed()
}

/// Any 3x3 rule, without a grid.
pub(crate) fn near_law() -> impl Strategy<Value = String> {
    prop_oneof![
        4 => two_state_law(""),
        1 => two_state_law("0"),
        2 => (two_state_law(""), prop_oneof![2..9, 9..257]).prop_map(|(law, states)| format!("{law}/{states}")),
        1 => two_state_law("").prop_map(|law| law + "History"),
        1 => two_state_law("").prop_map(|law| law + "SecondOrder"),
    ]
}

/// Any Larger than Life rule with a small range, without a grid.
pub(crate) fn far_law() -> impl Strategy<Value = String> {
    (2..6_u32, prop_oneof![Just(2), 3..20], "[MNC]", any::<bool>()).prop_map(|(radius, states, outline, list)| {
        let (low, high) = (radius * radius * 3 / 4, radius * radius * 3 / 2);
        match list {
            true => format!("R{radius},C{states},S1,{low}-{high},B{low},{}-{high},N{outline}", low + 2),
            false => format!("R{radius},C{states},M1,S{low}..{high},B{}..{high},N{outline}", low + 1),
        }
    })
}

pub(crate) fn bounded_grid() -> impl Strategy<Value = Topology> {
    let edges = prop_oneof![
        Just(Edges::Dead),
        Just(Edges::Alive),
        Just(Edges::Mirror),
        Just(Edges::Cross),
        Just(Edges::Sphere),
        Just(Edges::Torus { shift_x: 0, shift_y: 0 }),
        (-9..9_i64).prop_map(|shift_x| Edges::Torus { shift_x, shift_y: 0 }),
        (-9..9_i64).prop_map(|shift_y| Edges::Torus { shift_x: 0, shift_y }),
        any::<(bool, bool)>().prop_map(|(flips_x, shifted)| Edges::Klein { flips_x, shifted }),
    ];
    (prop_oneof![1..6_u32, 6..140_u32, 440..520_u32], 1..70_u32, edges).prop_map(|(width, height, edges)| {
        let width = if edges == Edges::Sphere { height } else { width };
        Topology::new(width, height, edges).unwrap()
    })
}

/// Any rule on any bounded grid that it allows.
pub(crate) fn bounded_rule() -> impl Strategy<Value = Rule> {
    prop_oneof![
        6 => (near_law(), bounded_grid()).prop_map(|(law, grid)| rule(&law).on(grid).unwrap()),
        1 => (far_law(), "[PT]", 1..90, 1..40).prop_map(|(law, edges, width, height)| rule(&format!("{law}:{edges}{width},{height}"))),
    ]
}
