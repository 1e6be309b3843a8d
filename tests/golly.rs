//! Checks that the reference engine gives the same cells as Golly, that Golly opens the files that we write, and
//! that scripts give the same results as in Golly.

mod common;

use common::{Sandbox, shape};
use lifeloom::Pattern;
use lifeloom::format::{self, Document, Format};
use sha2::{Digest, Sha256};

fn bgolly(sandbox: &Sandbox, algorithm: &str, file: &str, generations: u32) -> Vec<(i64, i64, u8)> {
    let rules = "/usr/share/golly/Rules/";
    let arguments = ["-q", "-q", "-a", algorithm, "-s", rules, "-m", &generations.to_string(), "-o", "golly.rle", file];
    assert!(
        sandbox.command("bgolly").args(arguments).output().expect("bgolly is installed").status.success(),
        "{file}"
    );
    // Golly writes no position, so the cells might not fit their grid when read back. They are read on the plane.
    let text = sandbox.read("golly.rle");
    let (_, cells) = text.split_once("rule = ").and_then(|(_, rest)| rest.split_once('\n')).unwrap();
    sandbox.write("golly.rle", &format!("x = 0, y = 0, rule = /2/256\n{cells}"));
    shape(&sandbox.open("golly.rle"))
}

#[test]
#[ignore = "needs bgolly"]
fn the_reference_equals_golly_for_every_family_and_grid() {
    let sandbox = Sandbox::new();
    let all = ["T34,21", "P34,21", "T34+5,21", "T34,21-3", "K34*,21", "K34,22*+1", "C34,21", "S27"].as_slice();
    let mut seeds = 1..;
    for (rule, algorithm, grids) in [
        ("B3/S23", "QuickLife", all),
        ("B1357/S02468", "QuickLife", all),
        ("B2-a3ce/S12-k3", "QuickLife", all),
        ("B2/S34H", "QuickLife", all),
        ("B13/S012V", "QuickLife", &all[..2]),
        ("B013/S23", "QuickLife", &all[..2]),
        ("345/2/4", "Generations", all),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life", &["T60,50", "P60,50"]),
        ("R3,C4,M0,S6..14,B7..11,NN", "Larger than Life", &["T60,50"]),
        ("R4,C0,M1,S22..40,B26..38,NC", "Larger than Life", &["P60,50"]),
    ] {
        for (grid, seed) in grids.iter().zip(&mut seeds) {
            sandbox.output(&format!("run --rule {rule}:{grid} --soup 45 --seed {seed} -o start.rle"));
            sandbox.output("run start.rle -g 13 --engine reference -o end.rle");
            assert_eq!(shape(&sandbox.open("end.rle")), bgolly(&sandbox, algorithm, "start.rle", 13), "{rule}:{grid}");
        }
    }
}

#[test]
#[ignore = "needs bgolly"]
fn built_in_and_installed_rule_tables_match_golly() {
    let sandbox = Sandbox::new();
    for (rule, algorithm, states) in [
        ("WireWorld", "RuleLoader", 4),
        ("Langtons-Ant", "RuleLoader", 10),
        ("LangtonsAnt_LLRR", "RuleLoader", 20),
        ("Langtons-Loops", "RuleLoader", 8),
        ("JvN29", "JvN", 29),
        ("Nobili32", "JvN", 32),
        ("Hutton32", "JvN", 32),
        ("Codd", "RuleLoader", 8),
        ("BBM-Margolus-emulated", "RuleLoader", 5),
        ("W30", "QuickLife", 2),
    ] {
        let mut random = 1_u64;
        let mut cell = |(x, y)| {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (x, y, ((random >> 33) % states) as u8)
        };
        let places = (-150..150).flat_map(|y| (-150..150).map(move |x| (x, y)));
        let start = Document::new(Pattern::from_cells(places.map(&mut cell)), "/2/256".parse().unwrap());
        let mut text = Vec::new();
        format::write(&start, Format::Rle, &mut text).unwrap();
        sandbox.write("start.rle", &String::from_utf8(text).unwrap().replace("/2/256", rule));
        sandbox.output("run start.rle -g 2 -o end.rle");
        assert!(shape(&sandbox.open("end.rle")) == bgolly(&sandbox, algorithm, "start.rle", 2), "{rule}");
    }
}

#[test]
#[ignore = "needs bgolly"]
fn golly_opens_every_format_to_the_same_cells() {
    let sandbox = Sandbox::new();
    for (rule, algorithm, names) in [
        ("B3/S23", "HashLife", ["a.rle", "a.rle.gz", "a.cells", "a.lif", "a.mc", "a.mc.gz"].as_slice()),
        ("345/2/4", "Generations", &["b.rle", "b.mc"]),
    ] {
        for name in names {
            sandbox.output(&format!("run --rule {rule} --size 150x70 --boundary infinite --soup 30 -g 9 -o {name}"));
            assert_eq!(shape(&sandbox.open(name)), bgolly(&sandbox, algorithm, name, 0), "{name}");
        }
    }
}

#[test]
fn script_calls_return_what_they_do_in_golly() {
    let sandbox = Sandbox::new();
    sandbox.write("calls.lua", include_str!("samples/calls.lua"));
    sandbox.output("script calls.lua");
    let log = sandbox.read("calls.log");
    assert_eq!(log.lines().collect::<Vec<_>>(), include_str!("samples/calls.txt").lines().collect::<Vec<_>>());
}

/// Returns a short hash of the cells, wherever they lie.
fn digest(document: &Document) -> String {
    let mut cells = common::cells(document);
    cells.sort_unstable();
    let left = cells.iter().map(|cell| cell.0).min().unwrap();
    let top = cells.iter().map(|cell| cell.1).min().unwrap();
    let entries: Vec<_> = cells.iter().map(|(x, y, state)| format!("(({}, {}), {state})", x - left, y - top)).collect();
    Sha256::digest(format!("[{}]", entries.join(", ")))[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
#[ignore = "needs Golly's scripts and Python"]
fn gollys_scripts_give_gollys_results() {
    // The results were recorded in the window of Golly 3.3.
    for line in include_str!("samples/scripts.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let [name, script, shown, cells] = ["file", "script", "shows", "cells"].map(|key| case[key].as_str().unwrap());
        let sandbox = Sandbox::new();
        sandbox.write(name, &script.replace("GOLLY/", "/usr/share/golly/"));
        let output = sandbox.output(&format!("script {name} -o end.rle"));
        assert!(output.contains(shown), "{name}: {output}");
        assert_eq!(digest(&sandbox.open("end.rle")), cells, "{name}");
    }
}
