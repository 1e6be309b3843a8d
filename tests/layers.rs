//! Holds the source to the layers of `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// By module path from the crate's root, the modules that each file imports.
type Imports = BTreeMap<Vec<String>, BTreeSet<Vec<String>>>;

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

/// The paths that a `use` tree names, such as `a::{b, c::d}`.
fn paths_of(tree: &str) -> Vec<Vec<String>> {
    let (mut paths, mut prefixes, mut path) = (Vec::new(), Vec::new(), Vec::new());
    for piece in tree.split_inclusive(['{', '}', ',', ';']) {
        let (words, mark) = piece.split_at(piece.len() - 1);
        let words: Vec<String> =
            words.split("::").filter_map(|word| word.split_whitespace().next()).map(Into::into).collect();
        let is_named = !words.is_empty();
        path.extend(words);
        match mark {
            "{" => prefixes.push(path.clone()),
            _ if is_named => paths.push(path.clone()),
            _ => {}
        }
        if mark == "}" {
            prefixes.pop();
        }
        path = prefixes.last().cloned().unwrap_or_default();
    }
    paths
}

fn imports_within(folder: &str) -> Imports {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let module_of = |file: &Path| -> Vec<String> {
        let parts = file.strip_prefix(&root).unwrap().with_extension("");
        parts.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect()
    };
    let mut files = files_below(&root.join(folder));
    files.retain(|file| !module_of(file).iter().any(|part| part.ends_with("tests")));
    let modules: BTreeSet<_> = files.iter().map(|file| module_of(file)).collect();
    let mut imports = Imports::new();
    for file in files {
        let (own, source) = (module_of(&file), std::fs::read_to_string(&file).unwrap());
        let starts = ["\nuse ", "\npub use ", "\npub(crate) use ", "\npub(super) use "];
        let trees = starts.iter().flat_map(|start| source.split(start).skip(1));
        for path in trees.flat_map(|rest| paths_of(&rest[..=rest.find(';').unwrap()])) {
            let mut whole = own.clone();
            for part in path {
                match part.as_str() {
                    "crate" => whole.clear(),
                    "super" => drop(whole.pop()),
                    _ => whole.push(part),
                }
            }
            let module =
                (1..=whole.len()).rev().map(|length| whole[..length].to_vec()).find(|path| modules.contains(path));
            imports.entry(own.clone()).or_default().extend(module.filter(|module| *module != own));
        }
    }
    imports
}

#[test]
fn no_file_imports_itself_by_way_of_others() {
    for folder in ["editor", "format", "rule"] {
        let mut imports = imports_within(folder);
        assert!(imports.values().flatten().count() > 10, "{folder} was not understood");
        // Whatever imports nothing that is left cannot be part of a cycle.
        while let Some(leaf) = imports.iter().find(|(_, used)| !used.iter().any(|used| imports.contains_key(used))) {
            imports.remove(&leaf.0.clone());
        }
        assert!(imports.is_empty(), "there is a cycle among {:?}", imports.keys());
    }
}
