//! Known results for these families. `engine::tests` compares their circuits with their definitions.

use crate::analysis::{self, Kind};
use crate::format::{self, Document, Format, ReadOptions};
use crate::testing::{self, noise, positions, rule};
use crate::{Pattern, Point, Rect, Rule, Simulation, Soup};
use proptest::prelude::*;

const BILLIARDS: &str = "M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15";

fn document(text: &str) -> Document {
    format::read(text.as_bytes(), &ReadOptions::default()).unwrap()
}

fn after(start: &Document, generations: i64) -> Pattern {
    let mut world = Simulation::new(start, &Default::default()).unwrap();
    world.advance(generations).unwrap();
    world.pattern().unwrap()
}

fn cells(pattern: &Pattern) -> Vec<(i64, i64, u8)> {
    pattern.cells_from(&Point::default())
}

#[test]
fn each_notation_has_a_canonical_form() {
    for (typed, canonical) in [
        ("ms,d0;8;4;3;2;5;9;7;1;6;10;11;12;13;14;15", BILLIARDS),
        ("BBM", BILLIARDS),
        ("r2/t5/c3", "R2/T5/C3/NM"),
        ("R2/T4/C5/NN/GH", "R2,C5,S,B4-12,NN"),
        ("R1/T7/C3/NM/GH", "/78/3"),
        ("R2,W5a", "1D,R2,W0000005A"),
        ("1d,r2,c1,b3,s2,s0", "1D,R2,C0,M1,S0,S2,B3"),
        ("WeightedGen,C3,SW0;2,RB4,RS7;6", "WeightedGen,C3,SW0;2;0,PW1;1;1;1;1;1;1;1,RS6;7,RB4"),
        ("b1/s12le", "B1/S12LE"),
        ("B2x/S3/C4L", "R1,C4,S3,B2,10,NL"),
        ("g5b29s3lv", "3/29/5LV"),
        ("23/3|HighLife", "B3/S23|B36/S23"),
        ("B3/S23|B3/S23", "B3/S23"),
        ("B2/S345/4|/2/4", "345/2/4|/2/4"),
        ("NW1,NN1,NE1,WW1,ME0,EE1,SW1,SS1,SE1,HI0,RS2,RS3,RB3", "B3/S23"),
        ("NW0,NN1,NE0,WW1,ME0,EE1,SW0,SS1,SE0,HI25,RB0,RB1", "/1/25V"),
        ("C0,NN,S16b,Babbab3ab7a", "B1/S01234V"),
    ] {
        assert_eq!(rule(typed).to_string(), canonical);
    }
}

#[test]
fn a_mistake_is_named() {
    for (typed, cause) in [
        ("M0,1,2", "needs 16 numbers, not 3"),
        ("M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,16", "from 0 to 15"),
        ("M1,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15", "needs a bounded grid"),
        ("Critters:T31,30", "even sides"),
        ("Critters:T30+1,30", "even shift"),
        ("Critters:K30*,30", "edges that wrap"),
        ("R11/T1/C3/NM", "from 1 to 10"),
        ("R1/T5/C3/NN", "from 1 to 4"),
        ("R2/T5/C3/NM:T0,50", "not on a strip"),
        ("R1,W123", "up to 2 hexadecimal digits"),
        ("WeightedGen,C3,PW1;1", "each of the 8 neighbours"),
        ("B4/S1LE", "have 3 neighbours"),
        ("B03/S23|B3/S23", "B0 cannot alternate"),
        ("B3/S23|B2/S34H", "the same neighbourhood"),
        ("B3/S|B2/S|B1/S", "only two rules"),
        ("Bosco|Life", "on 3x3 cells can alternate"),
        ("NW1,XX2", "expected a weight"),
        ("C0,NM,S3c,Bab", "must end in a or b"),
        ("RulesTable,1,0", "three numbers"),
        ("NeumannBinary,2012", "each less than 2"),
        ("2PCA4,0,4,8,3,1,10,6,7,2,9,5,11,12,13,14,15", "(PCA) are not supported"),
        ("PCA_4", "(PCA) are not supported"),
    ] {
        let message = typed.parse::<Rule>().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_billiard_ball_flies_away_from_its_corner_of_the_block() {
    for (cells, expected) in [("o!", (6, 6)), ("bo!", (-5, 6)), ("$bo!", (-5, -5))] {
        let start = document(&format!("x = 2, y = 2, rule = {BILLIARDS}\n{cells}"));
        assert_eq!(positions(&after(&start, 6)), [expected]);
    }
    // On any grid, a pattern without a position begins at the corner of a block.
    for grid in ["T20,20", "T22,20", "P21,22"] {
        let start = document(&format!("x = 1, y = 1, rule = {BILLIARDS}:{grid}\no!"));
        assert_eq!(after(&start, 3), start.pattern.translated(&Point::new(3, 3)), "{grid}");
        assert_eq!(document(&format!("x = 1, y = 1, rule = BBM:{grid}\no!")).pattern, start.pattern, "{grid}");
    }
}

#[test]
fn a_billiard_ball_keeps_its_direction_when_the_grid_changes() {
    let mut world = Simulation::new(&document("x = 1, y = 1, rule = BBM\no!"), &Default::default()).unwrap();
    for grid in [":T42,40", ":T44,42", ":P43,45", ""] {
        world.set_rule(&rule(&format!("BBM{grid}"))).unwrap();
        let before = world.pattern().unwrap();
        world.advance(3).unwrap();
        assert_eq!(world.pattern().unwrap(), before.translated(&Point::new(3, 3)), "{grid}");
    }
}

#[test]
fn the_example_in_a_census_flies_in_the_direction_of_its_object() {
    for (position, generation) in [("0,0", 0), ("5,2", 0), ("-3,7", 1), ("4,4", 1)] {
        let ball = document(&format!("#CXRLE Pos={position} Gen={generation}\nx = 1, y = 1, rule = BBM\no!"));
        let tally = &analysis::census(&ball, &Default::default()).unwrap().objects[0];
        let example =
            Document { pattern: tally.example.clone(), generation: tally.example_phase.into(), ..ball.clone() };
        let travel = |start: &Document| &after(start, 2).bounds().unwrap().min - &start.pattern.bounds().unwrap().min;
        assert_eq!(travel(&example), travel(&ball), "{position}");
    }
}

#[test]
fn a_pattern_that_never_changes_is_a_still_life_under_alternating_rules() {
    let block = analysis::identify(&document("x = 2, y = 2, rule = B3/S23|B36/S23\n2o$2o!"), &Default::default());
    let block = block.unwrap();
    assert_eq!((block.kind, block.period, block.apgcode), (Kind::StillLife, Some(1), Some("xs4_33".into())));
}

#[test]
fn sand_rests_on_a_wall() {
    let start =
        document("#MCell 4.00\n#GAME Margolus\n#RULE MS,D0;4;8;12;4;12;12;13;8;12;12;14;12;13;14;15\n#L .A4$4C");
    assert_eq!(cells(&after(&start, 20)), [(1, 3, 1), (0, 4, 2), (1, 4, 2), (2, 4, 2), (3, 4, 2)]);
}

#[test]
fn mcells_diversities_bring_a_warning() {
    let warnings = |is_on: u8| document(&format!("#MCell 4.00\n#DIV #SYSTEM,act={is_on}\n#L A")).warnings;
    assert!(warnings(0).is_empty() && warnings(1)[0].contains("diversities"));
}

#[test]
fn a_reversible_rule_runs_backwards_from_any_generation() {
    let alternating = "B3/S23|B36/S125SecondOrder";
    for text in [alternating, "Critters", "Critters:T30,22", "Tron:T20+2,20", "BBM:T0,12", &format!("{BILLIARDS}Walls")]
    {
        let rule = rule(text);
        let start = Document::new(noise(&Rect::sized(Point::new(-5, -4), 10, 9), rule.states(), 3), rule);
        for generations in [1, 36, 37] {
            let later =
                Document { pattern: after(&start, generations), generation: generations.into(), ..start.clone() };
            assert_eq!(after(&later, -generations), start.pattern, "{text} from {generations}");
            assert_eq!(after(&later, -generations - 3), after(&start, -3), "{text} from {generations}");
        }
    }
    assert!(!rule("Sand").is_reversible() && !rule("Critters:P30,30").is_reversible());
}

#[test]
fn a_cell_follows_its_neighbours_around_the_cycle() {
    let start = document("x = 3, y = 1, rule = R1/T1/C3/NN:T3,1\n.AB!");
    assert_eq!(cells(&after(&start, 1)), [(-1, 0, 1), (0, 0, 2)]);
}

#[test]
fn a_soup_under_a_cyclic_rule_has_each_state_equally_often() {
    let mut world =
        Simulation::from_soup(Soup::new(0.3, 1), &rule("R1/T3/C5/NM:T40,1000"), &Default::default()).unwrap();
    let soup = cells(&world.pattern().unwrap());
    let counts = [1, 2, 3, 4, 5].map(|state| soup.iter().filter(|cell| cell.2 == state).count());
    assert!(counts[..4].iter().all(|count| (7700..8300).contains(count)) && counts[4] == 0, "{counts:?}");
}

#[test]
fn a_one_dimensional_rule_draws_the_picture_of_gollys_wolfram_rule() {
    let rows = after(&document("x = 1, y = 1, rule = R1,W1E\nA!"), 40);
    let alive = rows.map_states(|state| state % 2);
    assert_eq!(alive, after(&document("x = 1, y = 1, rule = W30\no!"), 40));
}

#[test]
fn a_one_dimensional_rule_with_b0_writes_whole_rows_and_wraps() {
    let start = document("#MCell 4.00\n#GAME 1-D totalistic\n#RULE R1,C0,M1,B0\n#BOARD 5x2\n#WRAP 1\n#L C");
    assert_eq!(cells(&start.pattern), [(-2, -1, 2), (-1, -1, 2), (0, -1, 1), (1, -1, 2), (2, -1, 2)]);
    let second = [(-2, -1, 2), (-1, -1, 2), (0, -1, 1), (1, -1, 2), (2, -1, 2), (-2, 0, 3), (2, 0, 3)];
    assert_eq!(cells(&after(&start, 2)), second);
}

#[test]
fn the_parts_of_the_triangular_neighbourhood_make_up_the_whole() {
    let born = |suffix: &str| after(&document(&format!("x = 1, y = 1, rule = B1/S{suffix}\no!")), 1);
    assert_eq!(positions(&born("LE")), [(0, -1), (-1, 0), (1, 0)]);
    for (first, second) in [("LE", "LV"), ("LI", "LO"), ("LB", "LR")] {
        assert_eq!(born(first).toggled(&born(second)), born("L"), "{first}");
    }
}

#[test]
fn alternating_rules_take_turns() {
    let soup = noise(&Rect::sized(Point::default(), 20, 20), 2, 1);
    let step = |cells, text| after(&Document::new(cells, rule(text)), 1);
    let expected = step(step(step(soup.clone(), "B3/S23"), "B36/S125"), "B3/S23");
    assert_eq!(after(&Document::new(soup, rule("B3/S23|B36/S125")), 3), expected);
}

#[test]
fn mcells_tables_give_the_rules_that_they_stand_for() {
    let soup = noise(&Rect::sized(Point::default(), 20, 20), 3, 1);
    let copies_the_west: String = (0..243).map(|index| (index % 3).to_string()).collect();
    let run = |text: &str| after(&Document::new(soup.clone(), rule(text)), 5);
    assert_eq!(run(&format!("NeumannBinary,3{copies_the_west}")), soup.translated(&Point::new(5, 0)));
    assert_eq!(run("RulesTable,1,0,0,0,0,1,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2"), run("Brian's Brain"));
    assert_eq!(run("WeightedGen,C3,SW0;3;0,PW2;2;2;2;2;2;2;2,RS18,RB12"), run("3/2/3"));
}

#[test]
fn a_state_beyond_a_rules_table_counts_if_it_is_odd_and_then_dies() {
    let text = "#MCell 4.00\n#GAME Rules table\n#RULE 2,0,1,0,1\n#L E3.D";
    let document = crate::format::read(text.as_bytes(), &Default::default()).unwrap();
    assert_eq!(document.rule.states(), 6);
    assert_eq!(after(&document, 1), Pattern::from_cells([(0, -1, 1), (-1, 0, 1), (1, 0, 1), (0, 1, 1)]));
}

proptest! {
    #![proptest_config(testing::seeded(100))]

    #[test]
    fn every_rule_survives_saving(text in testing::other_family_text(), generation in 0..2_u8) {
        let rule = rule(&format!("{text}:T22,20"));
        let cells = noise(&Rect::sized(Point::new(-4, -3), 7, 6), rule.states(), 1);
        let saved = Document { generation: generation.into(), ..Document::new(cells, rule) };
        for format in [Format::Rle, Format::Macrocell] {
            let mut bytes = Vec::new();
            format::write(&saved, format, &mut bytes).unwrap();
            let read = document(std::str::from_utf8(&bytes).unwrap());
            prop_assert_eq!(read.rule.to_string(), saved.rule.to_string());
            prop_assert_eq!(after(&read, 2), after(&saved, 2));
        }
    }
}
