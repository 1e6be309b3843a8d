//! Uses the public Rust items, commands, flags, script calls and JSON fields that release 3764f33 added.
//!
//! **Never edit this file.** It stands for the programs that were written against that release. If it
//! fails or stops compiling, the change that made it so has broken a promise.

use lifeloom::analysis::{self, Figures, Identity, Kind, Search};
use lifeloom::format::{self, Document, FormatError, ReadOptions};
use lifeloom::{Options, PasteMode, Pattern, Point, Rect, Rule, RuleError, Simulation, Turn};
use serde_json::{Value, json};
use std::fmt::Debug;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output};

const GLIDER: &str = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n";
const BLINKER: &str = "x = 3, y = 1, rule = B3/S23\n3o!\n";
const GOSPER_GUN: &str = "x = 36, y = 9, rule = B3/S23\n24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$\
    2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!\n";
/// Every live cell dies, and lights the cell below it.
const FALLING_RULE: &str =
    "@RULE Falling\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n0,1,0,0,0,1\n1,0,0,0,0,0\n";

fn read(text: &str) -> Document {
    format::read(text.as_bytes(), &ReadOptions::default()).unwrap()
}

fn live_cells(places: &[(i64, i64)]) -> Pattern {
    Pattern::from_cells(places.iter().map(|&(x, y)| (x, y, 1)))
}

fn rect(left: i64, top: i64, right: i64, bottom: i64) -> Rect {
    Rect::spanning(&Point::new(left, top), &Point::new(right, bottom))
}

fn archive_of_two_patterns() -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [("blinker.rle", BLINKER), ("glider.rle", GLIDER)] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn the_types_keep_their_traits() {
    fn comparable<T: Clone + Debug + Eq + Send + Sync + 'static>() {}
    fn copy<T: Copy>() {}
    let _: [fn(); 3] = [comparable::<Turn>, comparable::<PasteMode>, comparable::<Figures>];
    let _: [fn(); 2] = [copy::<Turn>, copy::<PasteMode>];
    assert_eq!(PasteMode::default(), PasteMode::Or);
    assert_eq!([Kind::Gun, Kind::Puffer, Kind::Rake].map(|kind| kind.to_string()), ["gun", "puffer", "rake"]);
}

#[test]
fn combining_and_turning_patterns() {
    let (left, right) = (live_cells(&[(0, 0), (1, 0)]), live_cells(&[(1, 0), (2, 0)]));
    assert_eq!(left.overlaid(&right), live_cells(&[(0, 0), (1, 0), (2, 0)]));
    assert_eq!(left.toggled(&right), live_cells(&[(0, 0), (2, 0)]));
    assert_eq!(left.within(&right), live_cells(&[(1, 0)]));
    assert_eq!(left.without(&right), live_cells(&[(0, 0)]));
    assert_eq!(right.cropped(&rect(2, 0, 5, 5)), live_cells(&[(2, 0)]));

    let turns = [
        (Turn::FlipX, (-2, 1)),
        (Turn::FlipY, (2, -1)),
        (Turn::Transpose, (1, 2)),
        (Turn::Clockwise, (-1, 2)),
        (Turn::Anticlockwise, (1, -2)),
    ];
    for (turn, place) in turns {
        assert_eq!(live_cells(&[(2, 1)]).turned(turn), live_cells(&[place]), "{turn:?}");
    }
}

#[test]
fn editing_a_simulation() {
    let document = Document::new(live_cells(&[(0, 0), (1, 0)]), Rule::default());
    let pastes: [(PasteMode, &[(i64, i64)]); 4] = [
        (PasteMode::Or, &[(-1, 0), (0, 0), (1, 0)]),
        (PasteMode::Copy, &[(-1, 0), (1, 0)]),
        (PasteMode::Xor, &[(-1, 0), (0, 0)]),
        (PasteMode::And, &[(1, 0)]),
    ];
    for (mode, result) in pastes {
        let mut world = Simulation::new(&document, &Options::default()).unwrap();
        world.paste(&live_cells(&[(-1, 0), (1, 0)]), mode).unwrap();
        assert_eq!(world.pattern().unwrap(), live_cells(result), "{mode:?}");
    }

    let mut world = Simulation::new(&document, &Options::default()).unwrap();
    world.set_cell(&Point::new(5, 5), 1).unwrap();
    world.clear(&rect(0, 0, 0, 0)).unwrap();
    assert_eq!(world.cells_in(&rect(0, 0, 4, 4)).unwrap(), live_cells(&[(1, 0)]));
    world.set_rule(&Rule::from_table(FALLING_RULE).unwrap()).unwrap();
    world.advance(2).unwrap();
    assert_eq!(world.pattern().unwrap(), live_cells(&[(1, 2), (5, 7)]));
    let _: RuleError = Rule::from_table("no table").unwrap_err();
}

#[test]
fn rule_files_and_archives() {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), ReadOptions::default());
    let text = "x = 1, y = 1, rule = Falling\no!";
    assert!(matches!(format::read(text.as_bytes(), &options), Err(FormatError::AtLine { is_about_rule: true, .. })));
    std::fs::write(folder.path().join("Falling.rule"), FALLING_RULE).unwrap();
    options.rule_folders = vec![folder.path().to_owned()];
    assert_eq!(format::read(text.as_bytes(), &options).unwrap().rule.to_string(), "Falling");

    let archive = archive_of_two_patterns();
    let Err(FormatError::Several { names, .. }) = format::read(&archive[..], &options) else {
        panic!("an archive of two patterns opened without a choice");
    };
    assert_eq!(names, ["blinker.rle", "glider.rle"]);
    options.pick = Some("2".to_owned());
    assert_eq!(format::read(&archive[..], &options).unwrap().pattern, read(GLIDER).pattern);
}

#[test]
fn figures_and_guns() {
    let figures = analysis::identify(&read(BLINKER), &Search::default()).unwrap().figures.unwrap();
    assert_eq!((figures.heat(), figures.volatility()), (4.0, 0.8));
    let Figures { population, size, rules, .. } = figures;
    assert_eq!((population, size), ([3_u64, 3], [3_u64, 3]));
    let [least, _]: [Rule; 2] = rules.unwrap();
    assert_eq!(least.to_string(), "B3i/S2i");

    let mut search = Search::default();
    search.effort = 5_000_000;
    let Identity { kind, period, output, .. } = analysis::identify(&read(GOSPER_GUN), &search).unwrap();
    assert_eq!((kind, period, output[0].name, output[0].count), (Kind::Gun, Some(30), Some("glider"), 1));
    let on_a_torus = read(&GLIDER.replace("B3/S23", "B3/S23:T8,8"));
    assert_eq!(analysis::identify(&on_a_torus, &search).unwrap().grid_period, Some(32_u64));
}

fn run(folder: &Path, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lifeloom"));
    command.current_dir(folder).env("HOME", folder).env("WGPU_BACKEND", "noop");
    for name in ["DISPLAY", "WAYLAND_DISPLAY", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"] {
        command.env_remove(name);
    }
    command.args(arguments.split_whitespace()).output().unwrap()
}

fn printed(folder: &Path, arguments: &str) -> String {
    let output = run(folder, arguments);
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Later releases may add fields.
fn holds(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (_, Value::Object(fields)) => {
            fields.iter().all(|(name, value)| found.get(name).is_some_and(|own| holds(own, value)))
        }
        (Value::Array(own), Value::Array(items)) => {
            own.len() == items.len() && own.iter().zip(items).all(|(a, b)| holds(a, b))
        }
        _ => found == wanted,
    }
}

fn assert_json(folder: &Path, arguments: &str, wanted: Value) -> Value {
    let found = serde_json::from_str(&printed(folder, &format!("{arguments} --json"))).unwrap();
    assert!(holds(&found, &wanted), "{arguments}: {found}");
    found
}

#[test]
fn json_fields_of_identify() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let figures = json!({
        "grid_period": null, "heat": 4.0, "volatility": 0.8, "minimum_population": 3, "maximum_population": 3,
        "bounding_box": [3, 3], "minimum_rule": "B3i/S2i",
    });
    assert!(assert_json(folder, "identify blinker", figures)["maximum_rule"].is_string());
    assert_json(folder, "identify glider --size 8x8", json!({ "period": 4, "grid_period": 32 }));
    std::fs::write(folder.join("gun.rle"), GOSPER_GUN).unwrap();
    let output = json!([{ "apgcode": "xq4_153", "name": "glider", "count": 1 }]);
    assert_json(folder, "identify gun.rle --effort 5e6", json!({ "kind": "gun", "period": 30, "output": output }));
}

#[test]
fn the_search_command() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let search =
        "search --rule Life --symmetry C1 --root k_test --engine cpu --threads 1 --memory-limit 1G --adapter 0";
    printed(folder, &format!("{search} --soups 10 -o first.json"));
    printed(folder, &format!("{search} --first 20 --soups 1e1 --output second.json"));
    assert_json(folder, "search -o first.json --soups 20", json!({ "soups": 20 }));

    let wanted =
        json!({ "rule": "B3/S23", "symmetry": "C1", "root": "k_test", "soups": 30, "unresolved": [], "growing": [] });
    let merged = assert_json(folder, "search --merge first.json second.json -o all.json", wanted);
    let (object, longest) = (&merged["objects"][0], &merged["longest"][0]);
    assert!(merged["seconds"].is_number() && object["count"].is_number() && object["name"].is_string());
    assert!(object["apgcode"].is_string() && object["samples"][0].as_str().unwrap().starts_with("k_test"));
    let soup = format!("hashsoup/C1/{}", longest["id"].as_str().unwrap());
    assert_json(folder, &format!("census {soup}"), json!({ "lifespan": longest["lifespan"] }));

    let symmetries = "C2_1 C2_2 C2_4 C4_1 C4_4 D2_+1 D2_+2 D2_x D4_+1 D4_+2 D4_+4 D4_x1 D4_x4 D8_1 D8_4 \
        8x32 4x64 2x128 1x256";
    for symmetry in symmetries.split_whitespace() {
        let arguments = format!("search --symmetry {symmetry} --root k_test --soups 1 --engine cpu");
        assert_json(folder, &arguments, json!({ "symmetry": symmetry, "soups": 1 }));
    }
}

const GOLLYS_CALLS: &str = "open save load store getdir setdir getfiles getinfo getpath opendialog savedialog \
    new setcell getcell getcells putcells parse transform join evolve hash getrect \
    select getselrect shrink clear flip rotate randfill advance cut copy paste getclip getclipstr setclipstr \
    run step reset setstep getstep setbase getbase setgen getgen getpop empty \
    setrule getrule numstates getwidth getheight setalgo getalgo numalgos \
    setpos getpos setmag getmag fit fitsel visrect getview setview update autoupdate \
    addlayer duplicate dellayer movelayer setlayer getlayer numlayers maxlayers setname getname \
    getevent doevent getkey dokey getxy sleep check show error note warn getstring savechanges continue exit \
    setoption getoption setcursor getcursor setcolor getcolor setcolors getcolors settitle os millisecs";

const LUA_SCRIPT: &str = r#"
local g = golly()
for name in CALLS:gmatch("%S+") do
    assert(type(g[name]) == "function", name)
end
assert(g.identify().apgcode == "xq4_153")
g.putcells(g.pattern("block"), 100, 0)
assert(#g.census().objects == 2)
assert(g.search(2, "C1", "k_test").soups == 2)
g.run(8)
g.rewind(4)
g.select(g.getrect())
assert(g.export("picture.png", 1, 2))
g.show(g.getgen() .. " " .. g.getpop())
"#;

#[test]
fn lua_scripts() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("calls.lua"), format!("local CALLS = '{GOLLYS_CALLS}'{LUA_SCRIPT}")).unwrap();
    assert_eq!(printed(folder, "script calls.lua glider --engine cpu -o out.rle").trim(), "4 9");
    assert_json(folder, "run out.rle", json!({ "generation": "4", "population": "9" }));
    assert!(folder.join("picture.png").exists());
}

#[test]
#[ignore = "needs python3"]
fn python_scripts() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let script = "import golly as g\ng.putcells(g.pattern('glider'))\ng.run(4)\ng.show(g.identify()['name'])\n";
    std::fs::write(folder.join("calls.py"), script).unwrap();
    assert_eq!(printed(folder, "script calls.py --output out.rle").trim(), "glider");
    assert_json(folder, "run out.rle", json!({ "generation": "4", "population": "5" }));
}

#[test]
fn other_flags() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::create_dir(folder.join("rules")).unwrap();
    std::fs::write(folder.join("rules/Falling.rule"), FALLING_RULE).unwrap();
    std::fs::write(folder.join("two.zip"), archive_of_two_patterns()).unwrap();
    assert_json(folder, "run blinker --rules rules --rule Falling", json!({ "rule": "Falling" }));
    assert_json(folder, "run two.zip --pick 2", json!({ "population": "5" }));
    assert_json(folder, "run two.zip --pick blinker.rle", json!({ "population": "3" }));
    for theme in ["smooth", "one-colour", "one-color", "high-contrast", "plain", "colorblind"] {
        printed(folder, &format!("render glider -o a.png --theme {theme}"));
    }

    // These are understood, and then fail for want of a terminal or a display.
    for arguments in
        ["glider block --paused --speed 35328/frame", "--speed unlimited --paused", "run --watch --speed 1e7"]
    {
        assert_eq!(run(folder, arguments).status.code(), Some(1), "{arguments}");
    }
    assert!(printed(folder, "bench --help").contains("--report"));
}
