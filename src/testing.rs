//! Proptest strategies and helpers that the tests of several modules share.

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

/// Returns the positions of the live cells, row by row.
pub(crate) fn positions(pattern: &Pattern) -> Vec<(i64, i64)> {
    pattern.cells_from(&Point::default()).into_iter().map(|(x, y, _)| (x, y)).collect()
}

/// Returns random cells, mostly in states 0 and 1, with a few in the higher states.
pub(crate) fn noise(rect: &Rect, states: u16, seed: u64) -> Pattern {
    let layer = |density, salt: u64| Soup::new(density, seed ^ salt).pattern(rect).unwrap();
    (2..states.min(32)).fold(layer(0.4, 0), |cells, index| {
        let state = if index == 31 { states - 1 } else { index };
        cells.overlaid(&layer(0.02, index.into()).map_states(|_| state as u8))
    })
}

fn two_state_spelling(births: &'static str) -> BoxedStrategy<String> {
    let regex = |pattern: String| proptest::string::string_regex(&pattern).unwrap().boxed();
    prop_oneof![
        2 => Just("B3/S23".to_owned()),
        2 => regex(format!("B{births}[2-8]{{1,3}}/S[0-8]{{0,4}}")),
        1 => regex(format!("B{births}[2-6]{{1,2}}/S[0-6]{{0,3}}H")),
        1 => regex(format!("B{births}[1-4]{{1,2}}/S[0-4]{{0,3}}V")),
        1 => regex(format!("B{births}2-?[aceikn]{{1,3}}3-?[aceijkqry]{{2}}/S2(4-?[cejntwz]{{3}})?(5[aiy])?")),
        1 => regex(format!("B{births}2-?[mop]3-?[mop]/S2(4-?[mop]{{2}})?H")),
        1 => regex("MAP[A-Z][A-Za-z0-9+/]{85}".into()),
        1 => regex("MAP[A-Z][A-Za-z0-9+]{21}".into()),
    ]
    .boxed()
}

/// Generates the name of any 3x3 rule, without a grid.
pub(crate) fn three_by_three_text() -> impl Strategy<Value = String> {
    prop_oneof![
        4 => two_state_spelling(""),
        1 => two_state_spelling("0"),
        2 => (two_state_spelling(""), prop_oneof![2..9, 9..257]).prop_map(|(text, states)| format!("{text}/{states}")),
        1 => two_state_spelling("").prop_map(|text| text + "History"),
        1 => two_state_spelling("").prop_map(|text| text + "SecondOrder"),
        1 => (two_state_spelling(""), "Super|Investigator").prop_map(|(text, suffix)| text + &suffix),
    ]
}

/// Generates a small rule table in which the order of lines and bound variables matter. Empty space stays empty.
pub(crate) fn table_text() -> impl Strategy<Value = String> {
    const KINDS: [(&str, usize, &str); 4] = [
        ("vonNeumann", 4, "none rotate4 rotate4reflect reflect_horizontal permute"),
        ("Moore", 8, "none rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal permute"),
        ("hexagonal", 6, "none rotate2 rotate3 rotate6 rotate6reflect permute"),
        ("oneDimensional", 2, "none reflect permute"),
    ];
    // Each line has three inputs, given as a position and a choice of word, and a choice for its result.
    let line = (proptest::array::uniform3((0..63_usize, 0..8_usize)), 0..8_usize);
    let lines = proptest::collection::vec(line, 1..10);
    (0..4_usize, 0..210_usize, prop_oneof![2..6_usize, Just(256)], lines).prop_map(|(kind, symmetry, states, lines)| {
        let (name, size, symmetries) = KINDS[kind];
        // With many neighbours, 256 states could exceed the size limit of a decision diagram.
        let states = if size > 4 { states.min(33) } else { states };
        let symmetry = symmetries.split(' ').cycle().nth(symmetry).unwrap();
        let last = states - 1;
        let mut text = format!("@RULE Trial\n@TABLE\nn_states:{states}\nneighborhood:{name}\nsymmetries:{symmetry}\n");
        let all: Vec<String> = (0..states).map(|state| state.to_string()).collect();
        for place in 0..=size {
            text += &format!("var any{place}={{{}}}\n", all.join(","));
        }
        text += &format!("var p={{{last},1}}\nvar q={{0,{last}}}\n{}0\n", "0,".repeat(size + 1));
        let word = |choice: usize| {
            ["p", "p", "q"].get(choice).map_or(((choice - choice.min(3)) % states).to_string(), |name| name.to_string())
        };
        for (choices, result) in lines {
            let mut words: Vec<String> = (0..=size).map(|place| format!("any{place}")).collect();
            for (place, choice) in choices {
                words[place % (size + 1)] = word(choice);
            }
            let result =
                Some(word(result)).filter(|word| words.contains(word)).unwrap_or((result % states).to_string());
            text += &format!("{},{result}\n", words.join(","));
        }
        text
    })
}

/// Generates any 3x3 rule on the plane, including tables.
pub(crate) fn three_by_three_rule() -> impl Strategy<Value = Rule> {
    prop_oneof![
        6 => three_by_three_text().prop_map(|text| rule(&text)),
        3 => table_text().prop_map(|text| Rule::from_table(&text).unwrap()),
        1 => "WireWorld|Langtons-Ant|Langtons-Loops|JvN29|W[1-9][02468]".prop_map(|name| rule(&name)),
    ]
}

/// Generates the name of any Larger than Life rule with a small range, without a grid.
pub(crate) fn ranged_rule_text() -> impl Strategy<Value = String> {
    let solid =
        (2..6_u32, prop_oneof![Just(2), 3..20], "[MNC]", any::<bool>()).prop_map(|(radius, states, outline, list)| {
            let low = radius * radius * 3 / 4;
            let high = radius * radius * 3 / 2;
            if list {
                format!("R{radius},C{states},S1,{low}-{high},B{low},{}-{high},N{outline}", low + 2)
            } else {
                format!("R{radius},C{states},M1,S{low}..{high},B{}..{high},N{outline}", low + 1)
            }
        });
    prop_oneof![
        solid,
        "R[23],(C2,S2-[46],B0,2-4|C[23],S2-5,B3-4),N[2BD+X*#HA3LGL]",
        "R2,C[23],S1-3,B2-3,N@f[0-9a-f]{4}e[HL]?",
        "R1,C3,S2-7,B3-6,NW7[0-9a-f]{8}(,0[1-3][0-2])?[HL]?",
    ]
}

/// Generates the name of a rule from one of MCell's or LifeViewer's other families, without a grid. Empty space stays
/// empty under it.
pub(crate) fn other_family_text() -> impl Strategy<Value = String> {
    prop_oneof![
        3 => "M(0(,([0-9]|1[0-5])){15}(Walls)?|15(,([0-9]|1[0-5])){14},0)",
        2 => "R[123]/T[1-3]/C([2-9]|17)/N[MN]",
        1 => "WeightedGen,C[2-7],SW0(;[0-3]){6},PW[1-9](;([0-3]|15)){7},RS[0-9](;1?[0-9]){4},RB[1-9](;[1-9]){3}",
        1 => "R(1,W[1-9A-F]{2}|2,W[1-9A-F]{8}|4,W[0-9A-F]{128})",
        1 => "1D,R([1-3]|10),C[0-5],M[01](,S[0-5]){0,3}(,B[0-5]){1,3}",
        2 => "(B0?[1-3]{1,2}/S[0-3]{0,3}|[0-3]{2}/[12]/[35])L[EEEVIOBR]",
        1 => "B[2-4]{2}/S[0-4]{2}\\|B[2-4]a?/S[0-4]{3}|[2-5]{2}/2/4\\|[2-5]/[23]/4",
        1 => "NW-?[0-5],NN[0-3],EE[2-4],ME[01],HI[04],RS[0-4],RS[3-6],RB[1-4],RB[3-7]",
        1 => "RulesTable,[12],[01],[01](,[0-3]){38}",
        1 => "NeumannBinary,30[0-2]{242}",
    ]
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

/// Generates any rule on any bounded grid that it allows.
pub(crate) fn bounded_rule() -> impl Strategy<Value = Rule> {
    prop_oneof![
        6 => (three_by_three_rule(), bounded_grid()).prop_map(|(rule, grid)| rule.on(grid).unwrap()),
        2 => (ranged_rule_text(), "[PT]", 1..90, 1..40).prop_map(|(text, edges, width, height)| rule(&format!("{text}:{edges}{width},{height}"))),
    ]
}

/// Generates a rule of [`other_family_text`] on the plane, on a strip or on a bounded grid.
pub(crate) fn other_family_rule() -> impl Strategy<Value = Rule> {
    let endless = "P0,0|P0,0|[PT](0,[1-9][04]|[1-9][26],0)".prop_map(|suffix| suffix.parse().unwrap());
    let even_torus = (1..250_u32, 1..35_u32).prop_map(|(width, height)| Topology::torus(2 * width, 2 * height));
    let grid = prop_oneof![endless, even_torus, bounded_grid()];
    (other_family_text(), grid).prop_filter_map("the grid must suit the rule", |(text, grid)| rule(&text).on(grid).ok())
}

/// Returns the number of cases for a fuzz test. `LIFELOOM_FUZZ_CASES` overrides the usual number.
pub(crate) fn fuzz_cases(usual: u32) -> u32 {
    std::env::var("LIFELOOM_FUZZ_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(usual)
}

/// A few random changes to a file. Each has a position, a number of bytes to remove, and the bytes to insert.
#[derive(Clone, Debug)]
pub(crate) struct Damage(Vec<(prop::sample::Index, usize, Vec<u8>)>);

impl Damage {
    pub(crate) fn applied_to(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        for (place, length, new) in &self.0 {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length), new.iter().copied());
        }
        bytes
    }
}

pub(crate) fn damage() -> impl Strategy<Value = Damage> {
    let text = "[0-9]{1,3}|9{20}|[,{}=:#@\" \n\r$!é-]{1,2}|\n@(TABLE|TREE|ICONS|COLORS|RULE X)\n|var |XPM|"
        .prop_map(String::into_bytes);
    let replaced = (0..4_usize, text);
    // These changes keep the length, so that the offsets in a binary file stay valid.
    let overwritten =
        proptest::collection::vec(prop_oneof![Just(0), Just(255), any::<u8>()], 1..5).prop_map(|new| (new.len(), new));
    let change = (any::<prop::sample::Index>(), prop_oneof![replaced, overwritten]);
    proptest::collection::vec(change.prop_map(|(place, (length, new))| (place, length, new)), 1..4).prop_map(Damage)
}
