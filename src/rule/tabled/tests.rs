use crate::Rule;
use crate::rule::look::{Colouring, Lattice};
use crate::rule::{Phase, RuleFile, RuleSource};
use crate::testing::{self, rule};
use proptest::prelude::*;
use std::fs;

const HEADER: &str = "@RULE Trial\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n";
/// State 1 moves south.
const TREE: &str =
    "num_states=2\nnum_neighbors=4\nnum_nodes=9\n1 0 0\n2 0 0\n3 1 1\n4 2 2\n1 1 1\n2 4 4\n3 5 5\n4 6 6\n5 3 7\n";
const LOOK: &str = "@COLORS\n0 0 0 255 0 0 gradient\n0 9 9 9\n@NAMES\n1 sand\n@ICONS\nXPM\n\"2 2 2 1\"\n\". c #000000\"\n\"A c #FFFFFF\"\n\"A.\"\n\".A\"\n";

fn next(rule: &Rule, [centre, north, east, south, west]: [u8; 5]) -> u8 {
    rule.next_state(Phase::default(), |dx, dy| {
        [[0, north, 0], [west, centre, east], [0, south, 0]][(dy + 1) as usize][(dx + 1) as usize]
    })
}

#[test]
fn the_first_line_that_matches_decides_and_a_variable_keeps_its_value() {
    let table =
        Rule::from_table(&format!("{HEADER}var a={{1,2}}\n0,2,0,2,0,1 # an exception\n0,a,0,a,0,a\n100002")).unwrap();
    let outcomes = [[0, 0, 2, 0, 2], [0, 1, 0, 1, 0], [0, 1, 0, 2, 0], [1, 0, 0, 0, 0], [2, 1, 1, 1, 1]]
        .map(|cells| next(&table, cells));
    assert_eq!(outcomes, [1, 1, 0, 2, 2]);
    let reason = table.reason(&table.surroundings(Phase::default(), |dx, dy| u8::from(dx == 0 && dy != 0)));
    assert_eq!(reason, "becomes state 1\nby line 8 of the table: 0,a,0,a,0,a");
}

#[test]
fn a_broken_table_or_tree_is_refused_with_its_line() {
    let tree = |from: &str, to: &str| format!("@RULE Trial\n@TREE\n{}", TREE.replace(from, to));
    for (text, wanted) in [
        (format!("{HEADER}0,1,0,0,3,1"), "line 6: there is no state 3"),
        (format!("{HEADER}\n\n0,1,0,b,0,1"), "line 8: \"b\" is neither"),
        (format!("{HEADER}0,1,0"), "line 6: a transition needs 6 entries"),
        (format!("{HEADER}var a={{1,2}}\n0,1,0,0,0,a"), "line 7: the result \"a\""),
        (HEADER.replace("rotate4", "rotate8"), "line 5: the symmetries of vonNeumann"),
        (HEADER.replace(":3", ":257"), "line 3: n_states"),
        (HEADER.replace("n_states:3\n", "") + "000001", "line 5: the table needs its n_states"),
        (format!("{HEADER}000001"), "needs a bounded grid"),
        (HEADER.replace("Trial", "../up"), "cannot be the name"),
        (tree("3 1 1", "3 0 1"), "line 8: node 0 is not an earlier node of level 2"),
        (tree("5 3 7\n", ""), "num_nodes is 9"),
    ] {
        let error = Rule::from_table(&text).unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn a_table_that_expands_too_far_is_refused() {
    let all: Vec<String> = (0..256).map(|state| state.to_string()).collect();
    let mut text =
        HEADER.replace(":3", ":256").replace("vonNeumann", "Moore") + &format!("var a={{{}}}\n", all.join(","));
    for name in "bcdefghi".chars() {
        text += &format!("var {name}={{a}}\n");
    }
    let error = |lines: &str| Rule::from_table(&(text.clone() + lines)).unwrap_err().to_string();
    assert!(error("1,a,a,b,b,c,c,d,d,2").contains("1,000,000 cases"));
    // The diagram must remember each cell's state until it reads the opposite cell.
    assert!(error("1,a,b,c,d,a,e,f,g,2\n1,b,a,c,d,e,a,f,g,3\n1,b,c,a,d,e,f,a,g,4").contains("too complex"));
}

#[test]
fn rules_are_looked_up_in_order_and_keep_their_appearance() {
    let [first, second, golly_folder] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let source = RuleSource::new(vec![first.path().into(), second.path().into()], Some(golly_folder.path().into()));
    let find = |name: &str| Rule::find(name, &source);
    for name in ["Sand-1", "WireWorld", "Faders", "HighLife"] {
        fs::write(golly_folder.path().join(format!("{name}.rule")), HEADER).unwrap();
    }
    assert_eq!(["sand-1", "WireWorld", "Faders", "HighLife"].map(|name| find(name).unwrap().states()), [3, 4, 25, 2]);
    assert!(!source.names().contains(&"HighLife".into()));
    for name in ["Sand-1", "WireWorld", "Faders", "HighLife"] {
        fs::write(second.path().join(format!("{name}.tree")), TREE.replace('\n', "\r\n")).unwrap();
        assert_eq!(next(&find(name).unwrap(), [0, 1, 0, 0, 0]), 1);
    }
    fs::write(first.path().join("Sand-shared.rule"), format!("@RULE Sand-shared\n{LOOK}")).unwrap();
    let sand = find("Sand-1").unwrap();
    assert_eq!(
        (sand.look().label(1), &sand.look().colouring),
        ("1, sand".into(), &Colouring::Own(vec![[9; 3], [0; 3]]))
    );
    assert_eq!([[0.1, 0.1], [0.9, 0.1]].map(|position| sand.look().icons.get().unwrap().at(1, position)[3]), [255, 0]);
    let reloaded = Rule::from_table(sand.file_text().unwrap()).unwrap();
    assert_eq!((&reloaded, reloaded.look()), (&sand, sand.look()));
    assert!(find("Sand-2").unwrap_err().to_string().ends_with("Did you mean Sand-1?"));
    assert!(find("../Sand-1").is_err() && "Sand-1".parse::<Rule>().is_err());
    assert!(source.names().contains(&"Sand-1".into()) && !source.names().contains(&"Sand-shared".into()));
}

#[test]
fn built_in_rules_need_no_file_and_small_ones_are_circuits() {
    for (name, _) in RuleSource::BUILT_IN {
        let built_in = rule(&name.to_lowercase());
        assert_eq!((built_in.to_string(), built_in.file_text()), (name.to_string(), None));
        assert!((0..built_in.states()).all(|state| built_in.look().name(state as u8).is_some()), "{name}");
    }
    assert!(rule("WireWorld").circuits()[0].cost() < 60);
    assert!(rule("Hutton32").circuits().is_empty());
    assert_eq!(rule("LangtonsAnt_rlun").states(), 20);
    let hexagonal = Rule::from_table(&HEADER.replace("vonNeumann", "hexagonal").replace("rotate4", "rotate6")).unwrap();
    assert_eq!(hexagonal.look().lattice, Lattice::Hexagonal);
}

proptest! {
    #![proptest_config(testing::seeded(150))]

    #[test]
    fn the_compiled_diagram_agrees_with_the_table(text in testing::table_text(), samples: [[u8; 9]; 32]) {
        let table = Rule::from_table(&text).unwrap();
        for cells in samples {
            let states = [0, 1, 2, 3, 255].map(|state: u16| state.min(table.states() - 1) as u8);
            let state_at = |dx: i64, dy: i64| states[usize::from(cells[(4 + 3 * dy + dx) as usize]) % 5];
            prop_assert_eq!(table.next_state(Phase::default(), state_at), table.defined_state(Phase::default(), state_at));
        }
    }
}

proptest! {
    #![proptest_config(testing::seeded(testing::fuzz_cases(600)))]

    #[test]
    fn a_damaged_rule_file_is_read_or_refused(
        table in testing::table_text(),
        is_tree: bool,
        damage in testing::damage(),
    ) {
        let text = if is_tree { format!("@RULE Trial\n@TREE\n{TREE}{LOOK}") } else { table + LOOK };
        let file = RuleFile::from_reader("Trial.rule", &damage.applied_to(text.into_bytes())[..]).unwrap();
        match Rule::find("Trial:T9,9", &RuleSource::default().with_first(vec![file])) {
            Ok(read) => {
                let last = (read.states() - 1) as u8;
                prop_assert!(read.next_state(Phase::default(), |_, _| last) <= last);
                prop_assert!(read.circuits().len() <= 1 && read.look().states() == usize::from(read.states()));
            }
            Err(error) => prop_assert!(!error.cause().is_empty()),
        }
    }
}

#[test]
fn a_stray_mark_after_a_state_is_ignored_with_a_warning() {
    let table = |lines: &str| {
        Rule::from_table(&format!(
            "@RULE Drip\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n{lines}"
        ))
    };
    let clean = table("var w={1,2}\n0,w,0,0,0,2").unwrap();
    assert!(clean.warnings("Drip").is_empty());
    for (lines, warning) in [
        ("var w={1,2]\n0,w,0,0,0,2", "line 6: ignored the stray mark in \"2]\""),
        ("var w={1,2}\n0,w,0,0,0,2;", "line 7: ignored the stray mark in \"2;\""),
    ] {
        let rule = table(lines).unwrap();
        assert_eq!(rule, clean);
        assert!(rule.warnings("Drip")[0].starts_with(warning), "{:?}", rule.warnings("Drip"));
    }
    // This may be a mistyped comma, so it has no certain meaning.
    assert!(table("var w={1.2}\n0,w,0,0,0,2").is_err());
}

#[test]
fn an_empty_rule_file_is_not_reported_as_missing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("Mine.rule"), "").unwrap();
    let error = Rule::find("Mine", &RuleSource::new(vec![folder.path().into()], None)).unwrap_err();
    assert!(error.to_string().ends_with("Mine.rule has no @TABLE or @TREE section"), "{error}");
}

#[test]
fn compiling_a_table_keeps_to_the_memory_limit() {
    let line = |number: u32| format!("{:09}1\n", number.wrapping_mul(2_654_435_761) % 1_000_000_000);
    let lines: String = (1..2000).map(line).collect();
    let text = format!("@RULE Long\n@TABLE\nn_states:10\nneighborhood:Moore\nsymmetries:none\n{lines}");
    let source = RuleSource::default().with_first(vec![RuleFile::from_text(&text, 1).unwrap()]);
    let find = |limit: u64| Rule::find("Long", &source.clone().with_memory_limit(limit));
    assert!(find(100 << 20).is_ok());
    for limit in [100 << 10, 1 << 20] {
        let error = find(limit).unwrap_err().to_string();
        assert!(error.ends_with(&format!("more memory than the limit of {}", crate::text::bytes(limit))), "{error}");
    }
}
