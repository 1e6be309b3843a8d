//! Tests the commands, flags, JSON and exit statuses that other programs rely on.

mod common;

use common::{Sandbox, cells};
use serde_json::json;
use std::io::Read;
use std::process::{Command, Stdio};

fn failure(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn run_reports_exactly_beyond_64_bits() {
    let sandbox = Sandbox::new();
    sandbox.write("g.rle", "#N Mine\n#CXRLE Pos=-7,11 Gen=4\nx = 3, y = 3\nbo$2bo$3o!");
    let mut report = sandbox.json("run g.rle -g 2^70 -o out.mc.gz");
    assert!(report["seconds"].take().is_f64());
    let bounds = json!({ "x": "295147905179352825849", "y": "295147905179352825867", "width": "3", "height": "3" });
    let expected = json!({ "rule": "B3/S23", "generation": "1180591620717411303428", "population": "5", "bounds": bounds, "engine": "hashlife", "seconds": null });
    assert_eq!(report, expected);
    assert!(
        sandbox.output("run out.mc.gz -o -").starts_with(
            "#CXRLE Pos=295147905179352825849,295147905179352825867 Gen=1180591620717411303428\n#N Mine\n"
        )
    );
}

#[test]
fn size_boundary_and_rule_options_set_the_grid() {
    let sandbox = Sandbox::new();
    for (options, rule) in [
        ("glider --size 30x20", "B3/S23:T30,20"),
        ("xq4_153 --size 30x20 --boundary mirror --rule HighLife", "B36/S23:M30,20"),
        ("glider --rule seeds:p9,9 --boundary klein", "B2/S:K9*,9"),
        ("--size 8x8 --soup 100 --boundary infinite", "B3/S23"),
    ] {
        let report = sandbox.json(&format!("run {options}"));
        assert_eq!(
            (&report["rule"], &report["population"]),
            (&json!(rule), &json!(if options.contains("soup") { "64" } else { "5" }))
        );
    }
}

#[test]
fn a_second_order_run_is_undone_by_a_negative_one() {
    let sandbox = Sandbox::new();
    for arguments in
        ["--rule B3/S23SecondOrder --size 40x30 --soup 30 -o a.rle", "a.rle -g 50 -o b.rle", "b.rle -g -50 -o c.rle"]
    {
        sandbox.output(&format!("run {arguments}"));
    }
    assert!(
        sandbox.read("a.rle") == sandbox.read("c.rle")
            && cells(&sandbox.open("a.rle")) != cells(&sandbox.open("b.rle"))
    );
}

#[test]
fn bad_input_exits_with_1_and_wrong_usage_with_2() {
    let sandbox = Sandbox::new();
    for (arguments, status, words) in [
        ("run missing.rle", 1, "missing.rle"),
        ("run glidr", 1, "lifeloom library"),
        ("run glider --rule B3/S2x", 1, "\"x\""),
        ("run glider --rule WireWord", 1, "Did you mean WireWorld?"),
        ("run glider --engine reference", 1, "bounded grid"),
        ("run glider -g -1", 1, "backwards"),
        ("run glider -g 2^999 --size 9x9 -o a.bmp", 1, ".rle"),
        ("run glider -g 2^999 --size 9x9 -o nowhere/a.rle", 1, "nowhere"),
        ("run --size 1000000x1000000 --soup 50 --engine cpu --memory-limit 1G", 1, "1.00 GiB available"),
        ("render glider --size 9000x9000 --cell-size 8 -o a.png", 1, "a cell size of 1 would fit"),
        ("", 1, "lifeloom run"),
        ("run glider -g ten", 2, "1e9"),
        ("run --soup 50", 2, "--size"),
        ("run glider --json -o -", 2, "standard output"),
    ] {
        // Outside Linux there is always a display, so running with no arguments would open a window.
        if arguments.is_empty() && !cfg!(target_os = "linux") {
            continue;
        }
        let (code, message) = failure(&mut sandbox.lifeloom(arguments));
        assert!(code == status && message.contains(words), "{arguments}: {code}, {message}");
    }
}

#[test]
fn a_run_that_cannot_start_leaves_its_output_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("kept.rle", "3o!");
    for options in ["-g -5", "--until-stable -g -1", "--watch", "-g 9 --csv nowhere/a.csv"] {
        assert_ne!(failure(&mut sandbox.lifeloom(&format!("run glider -o kept.rle {options}"))).0, 0);
        assert_eq!(sandbox.read("kept.rle"), "3o!", "{options}");
    }
}

#[test]
fn csv_and_until_stable_follow_the_population() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.output("run R-pentomino -g 5 --csv - --every 2"), "generation,population\n0,5\n2,7\n4,8\n5,9\n");
    assert_eq!(
        sandbox.json("run diehard --until-stable")["stable"],
        json!({ "kind": "dies", "generation": "130", "period": null })
    );
    assert_eq!(
        sandbox.json("run pi-heptomino --until-stable -g 500")["stable"],
        json!({ "kind": "repeats", "generation": "173", "period": 2 })
    );
    let early = sandbox.json("run diehard --until-stable -g 100");
    assert_eq!((&early["generation"], &early["stable"]), (&json!("100"), &json!(null)));
}

#[test]
fn identify_and_census_answer_in_json() {
    let sandbox = Sandbox::new();
    let expected = json!({ "kind": "spaceship", "period": 4, "displacement": [1, 1], "speed": "c/4 diagonal", "apgcode": "xq4_153", "name": "glider", "lifespan": null });
    sandbox.write("g.rle", "bo$2bo$3o!");
    let found = sandbox.json("identify g.rle");
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(found.get(field), Some(value), "{field}");
    }
    assert_eq!((&found["heat"], &found["minimum_rule"]), (&json!(4.0), &json!("B3aijn/S2ae3jnr")));
    assert_eq!(
        sandbox.json("census R-pentomino")["objects"][1],
        json!({ "apgcode": "xq4_153", "name": "glider", "count": 6 })
    );
}

#[test]
fn without_an_adapter_the_headless_commands_use_the_cpu() {
    let sandbox = Sandbox::new();
    // This build does not include wgpu's `noop` back end, so asking for it leaves no adapter.
    let without = |arguments: &str| {
        let mut command = sandbox.lifeloom(arguments);
        command.env("WGPU_BACKEND", "noop");
        command
    };
    for arguments in [
        "run --size 2048x1024 --soup 50 -g 3",
        "render --size 2048x1024 --soup 50 -o a.png",
        "bench --size 300x300 -g 8",
    ] {
        assert_eq!(failure(&mut without(arguments)).0, 0, "{arguments}");
    }
    let (status, message) = failure(&mut without("run glider --size 9x9 --engine gpu"));
    assert!(status == 1 && message.contains("driver"), "{message}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn bench_compares_the_engines_and_dumps_shaders() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("bench --size 200x100 -g 20 --dump-shaders kernels");
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.iter().map(|result| &result["engine"]).collect::<Vec<_>>(), ["gpu", "cpu", "reference"]);
    let population = &sandbox.json("run --size 200x100 --soup 50 -g 20")["population"];
    assert!(results.iter().all(|result| result["population"] == *population
        && result["width"] == 200
        && result["cells_per_second"].is_f64()));
    assert!(sandbox.read("kernels/default.wgsl").starts_with("//"));
    assert!(failure(&mut sandbox.lifeloom("bench --adapter no-such-card")).1.contains("0: "));
}

#[test]
fn every_bench_ends_with_a_headline() {
    let sandbox = Sandbox::new();
    let output = sandbox.lifeloom("bench --size 2000x1000 -g 16 --runs 1 --engine cpu").output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().ends_with(" cell updates a second on 2 million cells\n"));
    let report = sandbox.json("bench --quick --size 256 --engine cpu");
    assert_eq!(report["best"], report["results"][0]);
    assert_eq!(report["best"]["width"], 256);
}

#[test]
fn trails_and_glow_change_a_picture_only_when_they_are_asked_for() {
    let sandbox = Sandbox::new();
    let colours = ["", "--trails", "--glow"].map(|effect| {
        let mut render =
            sandbox.lifeloom(&format!("render acorn -g 50 --theme one-colour --cell-size 4 -o a.png {effect}"));
        assert!(render.output().unwrap().status.success());
        let picture = image::open(sandbox.path("a.png")).unwrap().into_rgb8();
        picture.pixels().collect::<std::collections::HashSet<_>>().len()
    });
    assert!(colours[0] == 2 && colours[1] > 5 && colours[2] > 5, "{colours:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_bench_report_names_the_machine_and_checks_every_family() {
    let sandbox = Sandbox::new();
    assert!(failure(&mut sandbox.lifeloom("bench --report missing/report.md")).1.contains("cannot write"));
    assert_eq!(sandbox.json("bench --size 300x200 -g 20 --report report.md")["results"].as_array().unwrap().len(), 3);
    let report = sandbox.read("report.md");
    let machine = ["Version: 0", "Date: 2", "System: ", "Processor: ", "Adapter: ", "Driver: "];
    let parts = ["| 300x200 | gpu", "| History ", "| Larger than Life, round ", "### B3/S23:T300,200", "| cpu engine "];
    assert!(
        machine.iter().chain(&parts).all(|part| report.contains(part)) && !report.contains("wrong cells"),
        "{report}"
    );
}

#[test]
fn the_population_file_never_replaces_a_pattern() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.rle", "3o!");
    for arguments in ["run glider --csv s.rle -o ./s.rle", "run mine.rle --csv mine.rle"] {
        assert_eq!(failure(&mut sandbox.lifeloom(arguments)).0, 2, "{arguments}");
    }
    assert!(sandbox.read("mine.rle") == "3o!" && !sandbox.path("s.rle").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_ends_a_run_that_is_blocked_on_a_pipe() {
    let sandbox = Sandbox::new();
    assert!(sandbox.command("mkfifo").arg("pipe.rle").status().unwrap().success());
    let mut child = sandbox.lifeloom("run glider -g 4 --csv ready.csv -o pipe.rle").spawn().unwrap();
    common::wait_until("it had run", || sandbox.path("ready.csv").exists());
    assert!(sandbox.command("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap().success());
    common::wait_until("it had ended", || child.try_wait().unwrap().is_some());
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    let mut child = sandbox
        .lifeloom("run --size 2000x2000 --soup 50 --engine cpu -o -")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_with_its_cause() {
    let sandbox = Sandbox::new();
    for name in ["full.rle", "full.png", "full.gif"] {
        std::os::unix::fs::symlink("/dev/full", sandbox.path(name)).unwrap();
    }
    for arguments in [
        "run glider",
        "run glider -o -",
        "run glider -o full.rle",
        "run glider --csv full.rle",
        "render glider -o full.png",
        "render glider -o full.gif",
        "completions bash",
    ] {
        let (status, message) =
            failure(sandbox.lifeloom(arguments).stdout(std::fs::File::create("/dev/full").unwrap()));
        assert!(status == 1 && message.contains("No space left"), "{arguments}: {message}");
    }
}

#[test]
#[cfg(unix)]
fn an_interrupt_stops_at_a_whole_generation_and_still_saves() {
    let sandbox = Sandbox::new();
    let mut child = sandbox
        .lifeloom("run --size 99x99 --rule Seeds --soup 20 -g 1e15 --csv - -o last.rle")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 100]).unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
    sandbox.output(&format!(
        "run --size 99x99 --rule Seeds --soup 20 -g {} -o again.rle",
        sandbox.open("last.rle").generation
    ));
    assert_eq!(sandbox.read("last.rle"), sandbox.read("again.rle"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_lua_inside_a_library_call_and_the_output_is_written() {
    let sandbox = Sandbox::new();
    let endless_match = "('a'):rep(400):find(('a-'):rep(20) .. 'b')";
    sandbox.write("a.lua", &format!("golly().setcell(0, 0, 1) io.open('started', 'w'):close(); {endless_match}"));
    let mut script = common::Process(sandbox.lifeloom("script a.lua -o end.rle").spawn().unwrap());
    common::wait_until("the script runs", || sandbox.path("started").exists());
    sandbox.command("kill").args(["-INT", &script.0.id().to_string()]).status().unwrap();
    common::wait_until("it ends", || script.0.try_wait().unwrap().is_some());
    assert_eq!(script.0.wait().unwrap().code(), Some(130));
    assert_eq!(common::cells(&sandbox.open("end.rle")), [(0, 0, 1)]);
}

#[test]
fn solve_reports_each_outcome_and_writes_only_what_it_found() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("solve periodic --size 5x5 --period 2 --count -o found.rle");
    assert_eq!((&report["outcome"], &report["count"]), (&json!("found"), &json!(86)));
    assert!(report["seconds"].is_f64());
    assert_eq!(sandbox.json("identify found.rle")["period"], 2);

    for (question, outcome) in [
        ("periodic --size 3x3 --period 4 --shift -1,1", "none"),
        ("periodic --size 40x40 --period 9 --shift 0,1 --time-limit 0", "unknown"),
        ("synthesis xs4_252 --gliders 2", "none"),
    ] {
        assert_eq!(sandbox.json(&format!("solve {question} -o missing.rle"))["outcome"], outcome);
        assert!(!sandbox.path("missing.rle").exists());
    }

    sandbox.write("child.rle", "#CXRLE Pos=-40,17\nx = 3, y = 3, rule = B36/S23\nb2o$2o$bo!");
    sandbox.output("solve parent child.rle --generations 2 --margin 1 -o parent.rle");
    sandbox.output("run parent.rle -g 2 -o again.rle");
    assert_eq!(cells(&sandbox.open("again.rle")), cells(&sandbox.open("child.rle")));

    let (status, message) = failure(&mut sandbox.lifeloom("solve periodic --size 300x300 --period 2"));
    assert!(status == 1 && message.contains("65,536"), "{message}");
}
