//! Tests the calls in both languages, with a frontend that records the script's messages.

use super::*;
use crate::sync::lock;
use crate::testing::{pattern, rule};
use crate::{Options, Progress, Simulation, format::Document};
use std::sync::{Arc, Mutex};

struct Recorder {
    messages: Arc<Mutex<String>>,
    progress: Progress,
}

impl Frontend for Recorder {
    fn say(&mut self, _: MessageKind, text: &str) -> Result<(), Interruption> {
        if text == "stop me" {
            self.progress.cancel();
        }
        lock(&self.messages).push_str(text);
        Ok(())
    }

    fn ask(&mut self, prompt: Prompt) -> Option<String> {
        Some(prompt.suggestion)
    }
}

/// Runs a script on an R-pentomino, and returns its messages and its outcome.
fn run(name: &str, source: &str) -> (String, Result<(), Interruption>) {
    let messages = Arc::default();
    let progress = Progress::default();
    let options = Options::default();
    let mut layer = Layer::new(0, "first".into(), LayerView::default().resized([800.0, 600.0]));
    layer.set_world(Simulation::new(&Document::new(pattern("b2o$2o$bo!"), rule("Life")), &options).unwrap()).unwrap();
    let recorder = Box::new(Recorder { messages: Arc::clone(&messages), progress: progress.clone() });
    let session = Session::new((vec![layer], 0), recorder, options, Default::default(), progress);
    let (_, outcome) = Script::of_text(name, source).run(session);
    (lock(&messages).trim().replace('\t', " "), outcome)
}

fn lua(lines: &str) -> (String, Result<(), Interruption>) {
    run("a.lua", &format!("local g = golly() {lines}"))
}

fn python(lines: &str) -> (String, Result<(), Interruption>) {
    run("a.py", &format!("import golly as g\n{lines}"))
}

fn cause(outcome: (String, Result<(), Interruption>)) -> String {
    let Err(Interruption::Error(cause)) = outcome.1 else { panic!("{outcome:?}") };
    cause
}

#[test]
fn lua_calls_behave_as_golly_documents_them() {
    for (lines, expected) in [
        ("g.run(1103) print(g.getpop(), g.getgen(','))", "116 1,103"),
        ("g.run(9) g.reset() describe(g.getgen(), g.getrect())", "0 {0, 0, 3, 3}"),
        ("g.setbase(2) g.setstep(70) g.step() print(g.getgen())", "1180591620717411303424"),
        ("g.setcell(1, 0, 0) g.setcell(-70, 9, 1) print(g.getcell(1, 0), g.getcell(-70, 9), g.getpop())", "0 1 5"),
        ("describe(g.transform(g.parse('2o!'), 10, 0, 0, -1, 1, 0))", "{10, 0, 10, 1}"),
        ("describe(g.evolve({0, 0, 1, 0, 2, 0}, 1))", "{1, -1, 1, 0, 1, 1}"),
        (
            "g.new('') g.setrule('/2/3') g.putcells({0, 0, 2, 1, 0, 1, 0}) describe(g.getcells({0, 0, 2, 1}))",
            "{0, 0, 2, 1, 0, 1, 0}",
        ),
        ("g.putcells({1, 0, 9, 9}, 0, 0, 1, 0, 0, 1, 'xor') print(g.getcell(1, 0), g.getcell(9, 9))", "0 1"),
        (
            "g.select({0, 0, 3, 1}) g.cut() g.paste(10, 10, 'or') describe(g.getcells({10, 10, 3, 1}), g.getpop())",
            "{11, 10, 12, 10} 5",
        ),
        ("g.select({0, 0, 3, 1}) g.rotate(0) describe(g.getselrect())", "{1, -1, 1, 3}"),
        ("g.addlayer() print(g.numlayers(), g.empty()) g.dellayer() print(g.getname(), g.getpop())", "2 true\nfirst 5"),
        ("g.setpos('12', '-3') g.setmag(-2) print(g.getmag(), g.getpos())", "-2 12 -3"),
        ("g.rewind(101 / 2) print(g.getgen())", "50"),
        ("g.setalgo('HashLife') g.run(4) print(g.getalgo(), g.getpop())", "HashLife 8"),
        ("local f = g.getdir('temp') .. 'x' g.save(f, 'mc.gz') g.new('') g.open(f) print(g.getpop())", "5"),
        ("g.run(50) g.rewind(0) print(g.getpop(), g.identify().lifespan, #g.census().objects)", "5 1103 7"),
        ("print(g.export(g.getdir('temp') .. 'a.png', 1, '4') > 0)", "true"),
        ("print(pcall(g.setcell, 0, 0, 2) == false) g.exit('done') print('never')", "true\ndone"),
    ] {
        assert_eq!(lua(lines), (expected.into(), Ok(())), "{lines}");
    }
}

#[test]
fn an_error_names_its_file_and_line() {
    assert!(cause(lua("\n\nnope()")).starts_with("a.lua:3: "));
    assert!(cause(lua("\nif")).starts_with("a.lua:2: "));
    assert_eq!(cause(lua("\ng.overlay('create 1 1')")), "a.lua:2: g.overlay: Lifeloom has no overlay");
}

#[test]
fn every_endless_lua_loop_can_be_stopped() {
    for endless in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "coroutine.wrap(function() while true do end end)()",
        "while true do string.rep('x', 1 << 24) end",
        "g.sleep(1e9)",
    ] {
        assert_eq!(lua(&format!("g.show('stop me') {endless}")).1, Err(Interruption::Stopped), "{endless}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn stopping_a_lua_script_restores_the_previous_signal_handler() {
    lua_hook::assert_restores_signal_handler(|| {
        assert_eq!(lua("g.show('stop me') while true do end").1, Err(Interruption::Stopped));
    });
}

#[test]
fn no_call_panics_on_unusual_arguments() {
    let odd = "{0, -1, 3, math.mininteger, math.maxinteger, 0/0, '', 'x', {}, {1}, {0, 0, 2, 2}, {math.maxinteger, 0, 2, 2}, true}";
    let skipped =
        ["exit", "sleep", "save", "store", "export", "search", "advance", "continue", "run", "evolve", "rewind"];
    let names: Vec<_> = calls::all().map(|call| call.0).filter(|name| !skipped.contains(name)).collect();
    let lines = format!(
        "local odd = {odd} for name in ('{}'):gmatch('%S+') do for _, a in ipairs(odd) do for _, b in ipairs(odd) do \
         g.setstep(0) g.setbase(2) pcall(g[name], a, b, a) end end end print('through')",
        names.join(" ")
    );
    assert!(lua(&lines).0.ends_with("through"));
}

#[test]
#[ignore = "needs Python"]
fn python_has_the_same_calls() {
    let lines = "for x in range(200): g.setcell(x, 9, 1)\ng.setcell(1, 0, 0)\n\
                 print(g.getcell(1, 0), g.getcell(199, 9), g.getpop(), g.getrect(), g.getpos())";
    assert_eq!(python(lines), ("0 1 204 [0, 0, 200, 10] ('0', '0')".into(), Ok(())));
    assert!(python("g.setgen(10 ** 400)").1.is_err());
    assert_eq!(python("g.setgen(2 ** 70 + 1)\nprint(g.getgen())").0, "1180591620717411303425");
    assert_eq!(python("g.exit()\nprint('never')"), (String::new(), Ok(())));
    assert!(cause(python("\ng.setcell(0, 0, 2)")).starts_with("a.py:3: RuntimeError: g.setcell"));
    assert_eq!(python("g.show('stop me')\nwhile True: pass").1, Err(Interruption::Stopped));
}

#[test]
#[ignore = "needs Python"]
fn the_examples_run() {
    let expected = ["settles after", "nothing", "Run this soup", "peaks at 319, in generation 821", "has 112 cells"];
    for ((name, source), expected) in EXAMPLES.into_iter().zip(expected) {
        let (said, outcome) = run(name, source);
        assert!(said.contains(expected) && outcome.is_ok(), "{name}: {said} {outcome:?}");
    }
}

#[test]
fn the_manual_lists_every_call() {
    let manual = include_str!("../../docs/scripts.md");
    let missing: Vec<_> =
        calls::all().map(|call| call.0).filter(|name| !manual.contains(&format!("`{name}"))).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
