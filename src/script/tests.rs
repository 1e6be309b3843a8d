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
    run_with(name, source, Options::default())
}

fn run_with(name: &str, source: &str, options: Options) -> (String, Result<(), Interruption>) {
    let messages = Arc::default();
    let progress = Progress::default();
    let mut layer = Layer::new(0, "first".into(), LayerView::default().resized([800.0, 600.0]));
    layer.set_world(Simulation::new(&Document::new(pattern("b2o$2o$bo!"), rule("Life")), &options).unwrap()).unwrap();
    let recorder = Box::new(Recorder { messages: Arc::clone(&messages), progress: progress.clone() });
    let session = Session::new((vec![layer], 0), recorder, options, Default::default(), progress);
    let (_, outcome) = Script::of_text(name, source).run(session, &super::ConsoleVariables::default());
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
        (
            "print(g.query('Go on?', '', 'Left', 'Right'), g.savechanges('', ''), g.getscale(), g.sound())",
            "Left no 1.0 0",
        ),
        (
            "print(g.appdir() == g.getdir('app'), pcall(g.geturl, 'x', 'y') == false, g.getfiles('none'))",
            "true true nil",
        ),
        (
            "for _, rule in ipairs {'B3/S23', 'B2/S34H', 'B1/S1V', 'R1,C2,S3,B4,NL', 'JvN29'} do \
             g.setrule(rule) print(g.getgridtype()) end",
            "Square\nHexagonal\nvon Neumann\nTriangular\nSquare",
        ),
        (
            "local path = g.getdir('temp') .. 'a.rle' local file = io.open(path, 'w') \
             file:write('x = 1, y = 1, rule = Lava\\no!\\n@RULE Lava\\n@TABLE\\nn_states:2\\nneighborhood:Moore\\nsymmetries:none') \
             file:close() g.open(path) g.setrule('B3/S23') g.setrule('Lava') print(g.getrule(), g.numstates())",
            "Lava 2",
        ),
        ("print(pcall(g.setcell, 0, 0, 2) == false) g.exit('done') print('never')", "true\ndone"),
    ] {
        assert_eq!(lua(lines), (expected.into(), Ok(())), "{lines}");
    }
}

#[test]
fn an_error_names_its_file_and_line() {
    assert!(cause(lua("\n\nnope()")).starts_with("a.lua:3: "));
    assert!(cause(lua("\nif")).starts_with("a.lua:2: "));
    assert_eq!(cause(lua("\ng.overlay('delete')")), "a.lua:2: g.overlay: Lifeloom has no overlay");
}

#[test]
fn a_script_that_creates_the_overlay_does_not_start() {
    let outcome = lua("print('started') g.new('')\ng.overlay('create 1 1')");
    assert_eq!(outcome.0, "");
    assert!(cause(outcome).starts_with("a.lua:2: the script needs Golly's overlay"));
}

fn with_8_mib() -> Options {
    Options { memory_limit: 8 << 20, budget: Some(Default::default()), ..Options::default() }
}

#[test]
fn a_call_that_needs_too_much_memory_names_its_line_and_the_limit() {
    let scattered = "local c = {} for i = 1, 40000 do c[i] = i * 100 end";
    for line in [
        "for i = 1, 300000 do g.setcell(i * 100, i % 1000 * 100, 1) end",
        "g.select {0, 0, 1000, 1000} g.randfill(50) g.getcells(g.getrect())",
        "g.parse('9000000o!')",
        &format!("{scattered} g.putcells(c)"),
        &format!("{scattered} g.evolve(c, 0)"),
        "local c = {0, 0} while true do c = g.join(c, c) end",
        &format!("{scattered} for i = 1, 90 do g.addlayer() g.putcells({{table.unpack(c, 1, 2000)}}) g.getpop() end"),
    ] {
        let cause = cause(run_with("a.lua", &format!("local g = golly()\n{line}"), with_8_mib()));
        assert!(cause.starts_with("a.lua:2: g.") && cause.contains("memory limit of 8"), "{line}: {cause}");
    }
    assert!(cause(run_with("a.lua", "local s = ('x'):rep(1 << 24)", with_8_mib())).contains("memory limit of 8"));
    let makes_garbage = "local g = golly() for _ = 1, 50 do local cells = g.parse('50000o!') end";
    assert_eq!(run_with("a.lua", makes_garbage, with_8_mib()).1, Ok(()));
}

#[test]
#[ignore = "needs Python"]
fn python_keeps_to_the_memory_limit() {
    for line in ["for i in range(300000): g.setcell(i * 100, i % 1000 * 100, 1)", "g.putcells([7] * 4000000)"] {
        let cause = cause(run_with("a.py", &format!("import golly as g\n{line}"), with_8_mib()));
        assert!(cause.starts_with("a.py:2: ") && cause.contains("memory limit of 8"), "{line}: {cause}");
    }
}

#[test]
#[ignore = "needs Python"]
fn python_threads_keep_all_their_cells() {
    let lines = "import sys, threading\nsys.setswitchinterval(1e-5)\ng.new('')\n\
                 def fill(y):\n for x in range(40000):\n  g.setcell(x, y, 1)\n  assert x % 50 or g.getcell(x, y)\n\
                 threads = [threading.Thread(target=fill, args=(y,)) for y in range(3)]\n\
                 for thread in threads: thread.start()\nfor thread in threads: thread.join()\nprint(g.getpop())";
    assert_eq!(python(lines), ("120000".into(), Ok(())));
}

#[test]
#[ignore = "needs Python"]
fn glife_has_patterns_rectangles_and_transforms() {
    for (lines, expected) in [
        ("golly.new('')\npattern('b2o$2o$bo!')[30].put(0, 0)\nprint(g.getpop())", "27"),
        ("print(pattern('2o!')(6, 7, rcw) + pattern('o!', 1, 2))", "[6, 7, 6, 8, 1, 2]"),
        (
            "box = getminbox([1, 2, 3, 4, 9, 1, 0])\nprint(box, box.right, box.bottom, rect().empty)",
            "[1, 2, 4, 8] 4 9 True",
        ),
        ("S, T, p = (1, 2, rcw), (30, 40, flip_x), pattern('b2o$o!')\nprint(p(*compose(S, T)) == p(*S)(*T))", "True"),
        ("setposint(5, -3)\nprint(getposint(), validint('-1,000'), validint('1.5'))", "(5, -3) True False"),
    ] {
        assert_eq!(python(&format!("from glife import *\n{lines}")), (expected.into(), Ok(())), "{lines}");
    }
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
