//! Uses every public Rust item, command, flag and JSON field of release 7ee646c.
//!
//! **Never edit this file.** It stands for the programs that were written against that release. If it
//! fails or stops compiling, the change that made it so has broken a promise.

use lifeloom::analysis::{self, Census, Identity, Kind, Search, Tally};
use lifeloom::format::{self, Document, Format, FormatError, Notes, ReadOptions};
use lifeloom::{
    BigInt, BigUint, EngineKind, Options, Pattern, Point, Progress, Rect, Rule, RuleError, Simulation, SimulationError,
    Soup,
};
use serde_json::{Value, json};
use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::process::{Command, ExitCode, Output};

const GLIDER: &str = "#N Glider\n#O Richard Guy\n#C It moves.\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!";

fn glider() -> Document {
    format::read(GLIDER.as_bytes(), &ReadOptions::default()).unwrap()
}

#[test]
fn the_types_keep_their_traits() {
    fn plain<T: Clone + Debug + Send + Sync + Unpin + 'static>() {}
    fn equal<T: PartialEq + Clone + Debug + Send + Sync>() {}
    fn exact<T: Eq + Clone + Debug + Send + Sync + UnwindSafe + RefUnwindSafe>() {}
    fn default<T: Default>() {}
    fn copy<T: Copy>() {}
    fn hash<T: Hash>() {}
    fn display<T: Display>() {}
    fn error<T: Error + Send + Sync + 'static>() {}
    fn send<T: Send + 'static>() {}
    let _: [fn(); 4] = [plain::<Options>, plain::<Progress>, plain::<ReadOptions>, plain::<Search>];
    let _: [fn(); 2] = [equal::<Document>, equal::<Soup>];
    let _: [fn(); 6] =
        [exact::<Point>, exact::<Rect>, exact::<Pattern>, exact::<Rule>, exact::<RuleError>, exact::<SimulationError>];
    let _: [fn(); 4] = [exact::<Notes>, exact::<Identity>, exact::<Census>, exact::<Tally>];
    let _: [fn(); 3] = [exact::<EngineKind>, exact::<Format>, exact::<Kind>];
    let _: [fn(); 5] = [default::<Point>, default::<Pattern>, default::<Rule>, default::<Document>, default::<Notes>];
    let _: [fn(); 4] = [copy::<EngineKind>, copy::<Format>, copy::<Kind>, copy::<Soup>];
    let _: [fn(); 2] = [hash::<Point>, hash::<EngineKind>];
    let _: [fn(); 4] = [display::<Rule>, display::<EngineKind>, display::<Kind>, display::<Identity>];
    let _: [fn(); 4] = [error::<RuleError>, error::<FormatError>, error::<SimulationError>, send::<Simulation>];
    let _: fn() -> ExitCode = lifeloom::main;
    let engines = [EngineKind::Gpu, EngineKind::Cpu, EngineKind::HashLife, EngineKind::Reference];
    assert_eq!(engines.map(|engine| engine.to_string()), ["gpu", "cpu", "hashlife", "reference"]);
    let kinds = [Kind::StillLife, Kind::Oscillator, Kind::Spaceship, Kind::Dies, Kind::Settles, Kind::Unknown];
    assert_eq!(
        kinds.map(|kind| kind.to_string()),
        ["still life", "oscillator", "spaceship", "dies", "settles", "unknown"]
    );
}

#[test]
fn points_patterns_and_rules() {
    let (corner, far) = (Point::new(1, 2), Point { x: BigInt::from(4), y: BigInt::from(3) });
    assert_eq!((&corner + &far, &far - &corner), (Point::new(5, 5), Point::new(3, 1)));
    let rect = Rect::spanning(&far, &corner);
    assert_eq!((rect.top_left(), rect.width(), rect.height()), (&corner, 4.into(), 2.into()));

    let pattern = Pattern::from_cells([(0, 0, 1), (3, 1, 2)]).translated(&corner);
    assert_eq!((pattern.is_empty(), pattern.population(), pattern.state(&far)), (false, BigUint::from(2_u8), 2));
    assert_eq!((pattern.bounds(), pattern.cells().find(|(_, state)| *state == 1)), (Some(rect), Some((corner, 1))));

    let rule: Rule = "star wars:t64".parse().unwrap();
    assert_eq!((rule.to_string().as_str(), rule.states(), rule.is_reversible()), ("345/2/4:T64,64", 4, false));
    let _: RuleError = "B9/S".parse::<Rule>().unwrap_err();
}

#[test]
fn files() {
    let Document { pattern, rule, generation, notes, warnings, .. } = glider();
    let Notes { name, author, comments, .. } = notes;
    assert_eq!(
        (name.unwrap(), author.unwrap(), comments),
        ("Glider".into(), "Richard Guy".into(), vec!["It moves.".into()])
    );
    assert_eq!((&rule, generation, warnings), (&Rule::default(), BigInt::ZERO, Vec::<String>::new()));

    let document = Document::new(pattern, rule);
    for format in [Format::Rle, Format::Plaintext, Format::Life106, Format::Macrocell] {
        let mut bytes = Vec::new();
        assert_eq!(format::losses(&document, format).unwrap(), None::<String>);
        format::write(&document, format, &mut bytes).unwrap();
        assert_eq!(format::read(&bytes[..], &ReadOptions::default()).unwrap().pattern, document.pattern);
    }
    let (folder, mut options) = (tempfile::tempdir().unwrap(), ReadOptions::default());
    (options.rule, options.memory_limit, options.progress) = ("HighLife".parse().ok(), 1 << 30, Progress::default());
    format::save(&document, folder.path().join("a.mc.gz")).unwrap();
    assert_eq!(format::open(folder.path().join("a.mc.gz"), &options).unwrap().rule.to_string(), "B36/S23");

    let refusal = format::read("x = 1, y = 1, rule = B9\no!".as_bytes(), &ReadOptions::default());
    assert!(matches!(refusal, Err(FormatError::AtLine { line: 1, cause, .. }) if !cause.is_empty()));
    assert!(matches!(format::save(&document, "a.pdf"), Err(FormatError::Unsupported(_))));
    assert!(matches!(format::open(folder.path().join("none"), &options), Err(FormatError::Io(_))));
    assert!(matches!(std::io::Error::other("").into(), FormatError::Io(_)));
    options.progress.cancel();
    assert!(matches!(format::read(GLIDER.as_bytes(), &options), Err(FormatError::Cancelled)));
}

#[test]
fn simulations() {
    let mut options = Options::default();
    (options.engine, options.threads, options.memory_limit) = (Some(EngineKind::Cpu), Some(1), 8 << 20);
    let (mut world, progress) = (Simulation::new(&glider(), &options).unwrap(), Progress::default());
    world.advance(3).unwrap();
    world.advance_with(BigInt::from(1), &progress).unwrap();
    assert_eq!((world.generation(), world.rule(), world.engine()), (&4.into(), &Rule::default(), EngineKind::Cpu));
    assert_eq!((world.population(), progress.fraction()), (Ok(5_u8.into()), 1.0));
    assert_eq!(world.bounds().unwrap().unwrap().top_left(), &Point::new(1, 1));
    assert_eq!(world.document().unwrap().pattern, world.pattern().unwrap());
    progress.cancel();
    assert!(progress.is_cancelled() && world.advance_with(1, &progress) == Err(SimulationError::Cancelled));
    assert!(matches!(world.advance(-1), Err(SimulationError::Unsupported(_))));

    // The limit is each simulation's own.
    let soup = |side| Simulation::from_soup(Soup::new(0.5, 1), &format!("B3/S23:T{side}").parse().unwrap(), &options);
    let mut soups = [soup(4096).unwrap(), soup(4096).unwrap()];
    soups[1].advance(1).unwrap();
    assert_eq!(soups[1].population(), Ok(4_588_979_u32.into()));
    assert!(matches!(soup(100_000), Err(SimulationError::OutOfMemory(_))));
    assert!(SimulationError::Device("gone".into()).to_string().contains("gone"));
}

#[test]
fn analyses() {
    let mut search = Search::default();
    (search.effort, search.options, search.progress) = (1_000_000, Options::default(), Progress::default());
    let identity = analysis::identify(&glider(), &search).unwrap();
    assert_eq!(identity.speed().unwrap(), "c/4 diagonal");
    let Identity { kind, period, displacement, lifespan, apgcode, name, .. } = identity;
    assert_eq!(
        (kind, period, displacement, lifespan),
        (Kind::Spaceship, Some(4_u64), Some((1_i64, 1_i64)), None::<u64>)
    );
    assert_eq!((apgcode, name), (Some("xq4_153".to_owned()), Some::<&'static str>("glider")));

    let Census { lifespan, objects, unresolved, .. } = analysis::census(&glider(), &search).unwrap();
    let [Tally { apgcode, name, count, example, .. }] = &objects[..] else { panic!("{objects:?}") };
    assert_eq!(
        (lifespan, unresolved, apgcode.as_str(), *name, *count),
        (Some(0_u64), 0_u64, "xq4_153", Some("glider"), 1_u64)
    );
    assert_eq!(example.population(), 5_u8.into());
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
fn json_fields() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("g.rle"), GLIDER).unwrap();
    let bounds = json!({ "x": "1", "y": "1", "width": "3", "height": "3" });
    let wanted =
        json!({ "rule": "B3/S23", "generation": "4", "population": "5", "bounds": bounds, "engine": "hashlife" });
    assert!(assert_json(folder, "run g.rle -g 4 --engine hashlife", wanted)["seconds"].is_number());
    let stable = json!({ "kind": "dies", "generation": "130", "period": null });
    assert_json(folder, "run diehard --until-stable", json!({ "bounds": null, "stable": stable }));
    assert_json(folder, "run blinker --until-stable", json!({ "stable": { "kind": "repeats", "period": 2 } }));
    assert_json(
        folder,
        "run R-pentomino --until-stable",
        json!({ "stable": { "kind": "settles", "generation": "1103" } }),
    );

    let identity = json!({
        "kind": "spaceship", "period": 4, "displacement": [1, 1], "speed": "c/4 diagonal",
        "apgcode": "xq4_153", "name": "glider", "lifespan": null,
    });
    assert_json(folder, "identify g.rle --effort 1e6", identity);
    let objects = json!([{ "apgcode": "xs4_33", "name": "block", "count": 1 }]);
    assert_json(folder, "census xs4_33 --effort 1e6", json!({ "objects": objects, "lifespan": 0, "unresolved": 0 }));

    let results = json!([{ "engine": "cpu", "width": 64, "height": 32, "generations": 8 }]);
    let found = assert_json(folder, "bench --size 64x32 -g 8 --runs 1 --engine cpu", json!({ "results": results }));
    let result = &found["results"][0];
    let numbers = ["seconds", "cells_per_second", "generations_per_second", "spread", "memory_bytes"];
    assert!(
        numbers.iter().all(|name| result[name].is_number())
            && result["device"].is_string()
            && result["population"].is_string()
    );
}

#[test]
fn commands_and_flags() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let world = "--rule HighLife --size 40x30 --soup 30 --seed 7 --threads 1 --memory-limit 500M --adapter 0";
    for boundary in ["infinite", "wrap", "dead", "alive", "mirror", "klein", "cross"] {
        printed(folder, &format!("run {world} --boundary {boundary} --engine auto --generations 1e1"));
    }
    printed(folder, "run --size 9 --boundary sphere --engine reference -g 2^3 --output a.cells");
    assert!(printed(folder, "run glider -o -").ends_with("!\n"));
    assert_eq!(printed(folder, "run glider -g 4 --csv - --every 4"), "generation,population\n0,5\n4,5\n");
    printed(folder, "run glider --rule B3/S23SecondOrder -g -3 -o a.mc.gz --csv a.csv");
    for theme in ["coordinate", "coordinate-exact", "age", "trails", "heat", "contrast", "colour-blind"] {
        printed(folder, &format!("render glider -g 2 -o a.png --cell-size 1/2 --theme {theme}"));
    }
    printed(folder, "render glider --generations 1 --output a.gif --cell-size 4 --frames 2 --every 2 --fps 10");
    printed(folder, "bench --dump-shaders kernels");
    printed(folder, "bench --size 64 --generations 4 --engine cpu");
    assert!(
        ["a.cells", "a.mc.gz", "a.csv", "a.png", "a.gif", "kernels/default.wgsl"]
            .iter()
            .all(|name| folder.join(name).exists())
    );
    assert!(printed(folder, "library").contains("glider") && printed(folder, "--version").starts_with("lifeloom"));
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert!(printed(folder, &format!("completions {shell}")).contains("census"));
    }
    assert!(printed(folder, "--help").contains("identify"));

    // These are understood, and then fail for want of a terminal, a display or an adapter.
    let window = format!("{world} --paused --theme age");
    for arguments in ["run glider --watch --theme age", "glider --paused", &window, "run --size 9 --engine gpu"] {
        assert_eq!(run(folder, arguments).status.code(), Some(1), "{arguments}");
    }
    assert_eq!(run(folder, "run --no-such-flag").status.code(), Some(2));
}
