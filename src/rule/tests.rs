use super::circuit::{Circuit, Gate, Wire};
use super::names::PRESETS;
use super::*;
use crate::testing::{self, rule};
use proptest::prelude::*;

#[test]
fn every_spelling_prints_as_golly_prints_it() {
    for (typed, canonical) in [
        ("23/3", "B3/S23"),
        ("b3s23", "B3/S23"),
        ("S23/B3", "B3/S23"),
        (" B3 / S32 ", "B3/S23"),
        ("B3", "B3/S"),
        ("b2/s34h", "B2/S34H"),
        ("B13/S012v", "B13/S012V"),
        ("B2nkiec3_S12ic", "B2-a3/S12ci"),
        ("B2ceikn/S4aceijkn3aceij", "B2-a/S3aceij4aceijkn"),
        ("B2/S345/C4", "345/2/4"),
        ("B2/S345/4", "345/2/4"),
        ("g4b2s345", "345/2/4"),
        ("34/2/5h", "34/2/5H"),
        ("23/3/2", "23/3/2"),
        ("MAPARYXfg==", "MAPARYXfg"),
        ("MAPARYXfg/4", "MAPARYXfg/4"),
        ("5,34,45,34,58", "R5,C0,M1,S34..58,B34..45,NM"),
        ("r5,c2,m0,s34..58,b34..45,nm:t5,5", "R5,C0,M0,S34..58,B34..45,NM:T10,10"),
        ("R2,C3,S9,4-6,7,B7-8,NN", "R2,C3,S4-7,9,B7-8,NN"),
        ("R2,C2,S,B3", "R2,C2,S,B3"),
        ("DAY and night", "B3678/S34678"),
        ("brians brain:T9", "/2/3:T9,9"),
        ("B3/S23History", "LifeHistory"),
        ("highlifehistory", "B36/S23History"),
        ("History", "LifeHistory"),
        ("b3s23super", "LifeSuper"),
        ("LeapLifeInvestigator", "B2n3/S23-qInvestigator"),
        ("Conway--", "B3/S2-ei3"),
        ("Day-and-Night", "B3678/S34678"),
        ("b2op3-m/s2mop4oh", "B2op3op/S24oH"),
        ("w110", "W110"),
        ("g4r2b4t5s3t6", "R2,C4,M1,S3..6,B4..5,NM"),
        ("r2b0000c0s00001bz", "R2,C2,S0-2,4-5,B7-8"),
        ("B4/S345XZL", "R1,C2,S3-5,10,12,B4,NL"),
        ("r1,c3,s,b1,nw1a0b0cdef,01fl:t1,9", "R1,C3,S,B1,NW1A0B0CDEF,01FL:T2,9"),
        ("R2,C0,S,B1,NL:T5,3", "R2,C2,S,B1,NL:T8,8"),
        ("langton's ant", "Langtons-Ant"),
        ("lifesecondorder", "B3/S23SecondOrder"),
    ] {
        assert_eq!(rule(typed).to_string(), canonical, "{typed}");
    }
}

#[test]
fn every_preset_name_parses_to_its_canonical_spelling() {
    for preset in PRESETS {
        for name in preset.names {
            assert_eq!(rule(&name.to_uppercase()).to_string(), preset.spelling);
        }
    }
}

#[test]
fn every_additional_name_parses_to_its_listed_rule() {
    for (name, spelling) in names::more() {
        assert_eq!(rule(name), rule(spelling), "{name}");
    }
    assert!(names::ambiguity("bugs:T99").is_some() && names::ambiguity("Bosco").is_none());
}

#[test]
fn the_exact_spelling_of_a_name_comes_first_and_a_kept_meaning_brings_a_warning() {
    for (name, spelling, has_warning) in [
        ("BoatLife", "B3-knqy/S2-n3-ey4akwy5aik6kn", false),
        ("boatLife", "B3ainqy4aeq5ejn8/S2-in3-aek4aciq5ae6-c7c8", false),
        ("boatLifeHistory", "B3ainqy4aeq5ejn8/S2-in3-aek4aciq5ae6-c7c8History", false),
        ("olife", "B2in3/S2-in3", false),
        ("HexLife", "B3o/S234-o6H", true),
        ("hex life:T9", "B2/S34H:T9", true),
        ("Hexagonal Life", "B2/S34H", false),
        ("Vote 4/5", "B4678/S35678", false),
        ("9:43 at Knight:T9", "237/34578/4:T9", false),
    ] {
        assert_eq!((rule(name), !rule(name).warnings(name).is_empty()), (rule(spelling), has_warning), "{name}");
    }
    assert_ne!(rule("OLife"), rule("olife"));
}

#[test]
fn states_keep_their_meaning_between_life_history_and_super() {
    let converted = |from: &str, to: &str| rule(from).conversion_to(&rule(to));
    assert_eq!((converted("Life", "LifeSuper"), converted("LifeHistory", "LifeSuper")), (None, None));
    assert_eq!(converted("LifeHistory", "Life").unwrap(), [0, 1, 0, 1, 0, 1, 0]);
    assert_eq!(converted("LifeSuper", "LifeHistory").unwrap()[..16], [0, 1, 2, 3, 4, 5, 6, 3, 4, 1, 2, 1, 2, 1, 0, 1]);
}

#[test]
fn a_wrong_rule_points_at_the_wrong_part() {
    for (typed, part, cause) in [
        ("B39/S23", "9", "only 8 neighbours"),
        ("B2/S7H", "7", "only 6 neighbours"),
        ("B2z/S23", "z", "aceikn"),
        ("23/3/257", "257", "2 to 256"),
        ("B3/S23:T20+1,20+2", "T20+1,20+2", "shift"),
        ("R501,C0,M1,S1..2,B1..2,NM", "501", "1 to 500"),
        ("R1,C2,S2-3,B3,NQ", "Q", "after N comes"),
        ("R1,C2,S2-3,B3,N@abc", "abc", "2 digits"),
        ("R51,C2,S2-3,B3,NG", "R51", "at most 50"),
        ("bosco:K50*,50", "K50*,50", "torus"),
        ("B03/S23History", "B03/S23History", "B0"),
        ("WireWord", "WireWord", "Did you mean WireWorld?"),
        ("Feders", "Feders", "Did you mean Faders?"),
        ("W31", "31", "odd"),
        ("MAPabc", "abc", "86, 22 or 6"),
        ("B3é/S23", "é", "letters"),
    ] {
        let error = typed.parse::<Rule>().unwrap_err();
        assert_eq!(error.parts()[1], part, "{typed}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn the_top_left_triangle_of_a_grid_points_down() {
    for (grid, corner_is_odd) in [(":T8,8", false), (":T10,8", true), (":P9,11", true), (":T10,10", false)] {
        let rule = rule(&format!("R1,C2,S,B1,NL{grid}"));
        assert_eq!(rule.topology().corner().is_odd(), corner_is_odd);
        assert!(!rule.look().lattice.points_up(corner_is_odd));
        // It has five neighbours along its base, which is above it, and three at its tip.
        let phase = Phase { time: 0, cell: rule.period().cell_phase(&rule.topology().corner()) };
        let born_by = |cell| rule.next_state(phase, |dx, dy| ((dx, dy) == cell).into());
        assert_eq!([born_by((2, -1)), born_by((2, 1))], [1, 0], "{grid}");
    }
}

#[test]
fn life_compiles_to_two_adders_and_four_gates() {
    let life = Rule::default();
    let logic = life.circuits()[0].gates.iter().filter(|gate| matches!(gate, Gate::Logic(..)));
    assert_eq!(logic.count(), 12);
}

fn evaluate(
    circuit: &Circuit,
    wire: Wire,
    at: (i64, i64),
    cells: &[u8; 9],
    memo: &mut hashbrown::HashMap<(Wire, (i64, i64)), bool>,
) -> bool {
    if let Some(&known) = memo.get(&(wire, at)) {
        return known;
    }
    let mut input = |wire, dx, dy| evaluate(circuit, wire, (at.0 + dx, at.1 + dy), cells, memo);
    let value = match circuit.gates[wire] {
        Gate::Zero => false,
        Gate::Plane(plane) => cells[(4 + 3 * at.1 + at.0) as usize] >> plane & 1 == 1,
        Gate::West(wire) => input(wire, -1, 0),
        Gate::East(wire) => input(wire, 1, 0),
        Gate::North(wire) => input(wire, 0, -1),
        Gate::South(wire) => input(wire, 0, 1),
        Gate::Logic(logic, [a, b, c]) => logic.apply(input(a, 0, 0), input(b, 0, 0), input(c, 0, 0)),
    };
    memo.insert((wire, at), value);
    value
}

proptest! {
    #![proptest_config(testing::seeded(60))]

    #[test]
    fn a_circuit_computes_its_rule(rule in testing::three_by_three_rule(), noise: [u8; 9]) {
        let three_input = rule.circuits_with(circuit::Effort::ThreeInput).iter().enumerate();
        for (phase, circuit) in rule.circuits().iter().enumerate().chain(three_input) {
            for index in 0..512_usize {
                let cells = std::array::from_fn(|cell| match index >> cell & 1 {
                    1 => 1,
                    _ if rule.states() == 2 => 0,
                    _ => ((usize::from(noise[cell]) + index / 3) % usize::from(rule.states())) as u8,
                });
                let mut memo = Default::default();
                let bits = circuit.outputs.iter().rev().map(|&wire| evaluate(circuit, wire, (0, 0), &cells, &mut memo));
                let computed = bits.fold(0, |state, bit| state << 1 | u8::from(bit));
                prop_assert_eq!(computed, rule.defined_state(Phase { time: phase, cell: 0 }, |dx, dy| cells[(4 + 3 * dy + dx) as usize]));
            }
        }
    }

    #[test]
    fn the_canonical_spelling_reads_back(world in testing::bounded_rule()) {
        let files = world.file_text().map(|text| RuleFile::from_text(text, 1).unwrap());
        let source = RuleSource::default().with_first(files.into_iter().collect());
        prop_assert_eq!(Rule::find(&world.to_string(), &source).unwrap(), world);
    }
}

proptest! {
    #![proptest_config(testing::seeded(3000))]

    #[test]
    fn no_text_panics_the_parser(text in "(MAP|R|B|S|g|[0-9]{1,3}|[a-zé]|[/,:_*+=.-]|History|Super|T|K|NW|N@|r2b|W|[|;]|M0,|/T|1D,R|LE|WeightedGen,|RulesTable,|NeumannBinary,|C0,NM,){0,12}") {
        match text.parse::<Rule>() {
            Ok(read) => prop_assert_eq!(rule(&read.to_string()), read),
            Err(error) => prop_assert_eq!(error.parts().concat(), text),
        }
    }
}

#[test]
fn common_rules_take_few_gates_of_three_inputs() {
    let gates = |text| rule(text).circuits_with(circuit::Effort::ThreeInput)[0].logic_gates();
    assert_eq!(["B3/S23", "B3678/S34678", "B36/S23"].map(gates), [8, 9, 10]);
}
