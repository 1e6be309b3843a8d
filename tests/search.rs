//! Tests `lifeloom search` from the command line.

mod common;

use common::{PROGRAM, Sandbox};

fn error_message(sandbox: &Sandbox, arguments: &str) -> String {
    let output = sandbox.lifeloom(arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{arguments}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_sample_opens_as_the_soup_that_made_its_object() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("search --root k_a --symmetry d4_+2 --soups 30");
    let rarest = report["objects"].as_array().unwrap().last().unwrap();
    let census = sandbox.json(&format!("census hashsoup/D4_+2/{}", rarest["samples"][0].as_str().unwrap()));
    assert!(census["objects"].as_array().unwrap().iter().any(|object| object["apgcode"] == rarest["apgcode"]));
}

#[test]
fn a_file_with_other_contents_is_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("glider.rle", "bo$2bo$3o!");
    assert!(error_message(&sandbox, "search --soups 5 -o glider.rle").contains("not a whole file from `search -o`"));
    assert_eq!(sandbox.read("glider.rle"), "bo$2bo$3o!");
    sandbox.output("search --root a --soups 5 -o a.json");
    sandbox.output("search --root a --first 5 --soups 5 -o b.json");
    assert!(error_message(&sandbox, "search --rule HighLife -o a.json").contains("B3/S23"));
    assert!(error_message(&sandbox, "search --merge a.json -o b.json").contains("would be lost"));
    assert!(error_message(&sandbox, "search --merge a.json b.json a.json").contains("counted twice"));
    assert!(error_message(&sandbox, "search --rule Bosco").contains("neither"));
}

#[cfg(unix)]
#[test]
fn an_interrupted_search_resumes_from_its_file() {
    let sandbox = Sandbox::new();
    let mut search = sandbox
        .lifeloom("search --root k_b --soups 1e12 --engine cpu -o haul.json")
        .env("RUST_LOG", "lifeloom=info")
        .stdout(std::process::Stdio::null())
        .stderr(std::fs::File::create(sandbox.path("log")).unwrap())
        .spawn()
        .unwrap();
    // The search logs this only after it has installed the signal handler.
    common::wait_until("it searches", || sandbox.read("log").contains("searching from soup 0"));
    std::thread::sleep(std::time::Duration::from_millis(300));
    sandbox.command("kill").args(["-INT", &search.id().to_string()]).status().unwrap();
    assert_eq!(search.wait().unwrap().code(), Some(130));
    let file: serde_json::Value = serde_json::from_str(&sandbox.read("haul.json")).unwrap();
    let soups = 50 + file["done"].as_array().unwrap().last().map_or(0, |range| range["end"].as_u64().unwrap());
    let resumed = sandbox.json(&format!("search --soups {soups} --engine cpu -o haul.json"));
    let whole = sandbox.json(&format!("search --root k_b --soups {soups} --engine cpu"));
    assert_eq!((&resumed["objects"], &resumed["longest"]), (&whole["objects"], &whole["longest"]));
}

#[test]
#[ignore = "needs GNU parallel"]
fn the_documented_gnu_parallel_recipe_matches_a_single_search() {
    let sandbox = Sandbox::new();
    let manual = include_str!("../docs/command-line.md");
    let recipe: Vec<&str> =
        manual.lines().skip_while(|line| !line.starts_with("seq ")).take_while(|line| *line != "```").collect();
    let recipe = recipe.join("\n").replace("000000", "0").replace("lifeloom ", &format!("{PROGRAM} "));
    assert!(sandbox.command("sh").args(["-ec", &recipe]).output().unwrap().status.success());
    let merged = sandbox.json("search --merge all.json");
    let whole = sandbox.json("search --root k_mine --soups 800");
    assert_eq!((&merged["soups"], &merged["objects"]), (&whole["soups"], &whole["objects"]));
}
