//! Checks the imports of every source file against the layers in `docs/architecture.md`, and checks that no files
//! import each other in a cycle.
//!
//! An import is any path to an item of this crate, in a `use` declaration or in the middle of the code. It is followed
//! through re-exports to the file that defines the item. Code that is compiled only for tests is left out. So is an
//! import from a module that contains the importing file, because that file is a part of the module.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A path from the crate's root, such as `["engine", "cpu", "Dense"]`.
type ItemPath = Vec<String>;
/// For each module, the modules that it imports.
type Imports = BTreeMap<ItemPath, BTreeSet<ItemPath>>;

/// The paths that one source file names.
#[derive(Default)]
struct Module {
    paths: Vec<ItemPath>,
    /// The paths that its `use` declarations bring into scope. Other modules may import those items by way of this one.
    used: Vec<ItemPath>,
}

/// Returns the source without its comments and without the module of tests at its end.
fn without_comments_and_tests(source: &str) -> String {
    let code = source.split("\n#[cfg(test)]\nmod tests {").next().unwrap();
    code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// Returns the names of the modules that a file declares, except those that exist only in tests.
fn child_names(code: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut is_test_only = false;
    for line in code.lines() {
        let declared = line.strip_suffix(';').and_then(|line| line.split_once("mod ")).map(|(_, name)| name);
        if let Some(name) = declared.filter(|name| !is_test_only && name.chars().all(is_name_character)) {
            names.push(name.to_owned());
        }
        is_test_only = line.starts_with("#[") && (is_test_only || line.contains("(test"));
    }
    names
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Returns the paths that a `use` tree names. For `a::{b, c::d};` they are `a::b` and `a::c::d`.
fn paths_in_use_tree(tree: &str) -> Vec<ItemPath> {
    let mut paths = Vec::new();
    let mut prefixes: Vec<ItemPath> = Vec::new();
    for piece in tree.split_inclusive(['{', '}', ',', ';']) {
        let (text, delimiter) = piece.split_at(piece.len() - 1);
        // Taking the first word of each segment drops an `as` and the name after it.
        let segments: Vec<&str> = text.split("::").filter_map(|segment| segment.split_whitespace().next()).collect();
        let mut path = prefixes.last().cloned().unwrap_or_default();
        path.extend(segments.iter().map(|&segment| segment.to_owned()));
        if delimiter == "{" {
            prefixes.push(path);
        } else if !segments.is_empty() {
            paths.push(path);
        }
        if delimiter == "}" {
            prefixes.pop();
        }
    }
    paths
}

/// Converts a path in the module `own` to a path from the crate's root. Returns `None` if it starts anywhere else, for
/// example in another crate.
fn from_root(path: &[String], own: &[String], children: &[String]) -> Option<ItemPath> {
    if !["crate", "super", "self"].contains(&path[0].as_str()) && !children.contains(&path[0]) {
        return None;
    }
    let mut whole = own.to_vec();
    for segment in path {
        match segment.as_str() {
            "crate" => whole.clear(),
            "super" => drop(whole.pop()),
            "self" => {}
            _ => whole.push(segment.clone()),
        }
    }
    Some(whole)
}

fn parse_module(code: &str, own: &[String]) -> Module {
    let mut used = Vec::new();
    let mut inline = Vec::new();
    let mut rest = code;
    while !rest.is_empty() {
        let (line, after_line) = rest.split_once('\n').unwrap_or((rest, ""));
        let is_public = line.starts_with("pub");
        if let Some(start) = line.find("use ").filter(|&start| is_public || line[..start].trim().is_empty())
            && !line[..start].ends_with(is_name_character)
        {
            let end = rest.find(';').unwrap() + 1;
            used.extend(paths_in_use_tree(&rest[start + "use ".len()..end]));
            rest = &rest[end..];
            continue;
        }
        // The path in `pub(in crate::engine)` limits a visibility, and imports nothing.
        let line = line.replace("pub(in crate::", "");
        let words = line.split(|character| !is_name_character(character) && character != ':');
        let paths = words.map(|word| word.trim_matches(':')).filter(|word| word.contains("::"));
        inline.extend(paths.map(|path| path.split("::").map(str::to_owned).collect::<ItemPath>()));
        rest = after_line;
    }
    let children = child_names(code);
    let absolute = |paths: &[ItemPath]| -> Vec<ItemPath> {
        paths.iter().filter_map(|path| from_root(path, own, &children)).collect()
    };
    Module { paths: [absolute(&used), absolute(&inline)].concat(), used: absolute(&used) }
}

/// Reads a module and all modules below it. `read` returns the source of a module.
fn add_modules(own: ItemPath, read: &dyn Fn(&[String]) -> String, modules: &mut BTreeMap<ItemPath, Module>) {
    let code = without_comments_and_tests(&read(&own));
    for child in child_names(&code) {
        add_modules([own.clone(), vec![child]].concat(), read, modules);
    }
    modules.insert(own.clone(), parse_module(&code, &own));
}

fn defining_module(path: &[String], modules: &BTreeMap<ItemPath, Module>) -> ItemPath {
    let length = (0..=path.len()).rfind(|&length| modules.contains_key(&path[..length])).unwrap();
    let (module, items) = path.split_at(length);
    let re_export = items.first().and_then(|item| modules[module].used.iter().find(|used| used.last() == Some(item)));
    match re_export {
        Some(original) => defining_module(&[original, &items[1..]].concat(), modules),
        None => module.to_vec(),
    }
}

fn imports_of(read: &dyn Fn(&[String]) -> String) -> Imports {
    let mut modules = BTreeMap::new();
    add_modules(Vec::new(), read, &mut modules);
    let mut imports = Imports::new();
    for (own, module) in &modules {
        let imported = module.paths.iter().map(|path| defining_module(path, &modules));
        imports.insert(own.clone(), imported.filter(|imported| !own.starts_with(imported)).collect());
    }
    imports
}

fn crate_imports() -> Imports {
    imports_of(&|module| {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let path = source.join(if module.is_empty() { "lib".into() } else { module.join("/") });
        let file = if path.is_dir() { path.join("mod.rs") } else { path.with_extension("rs") };
        std::fs::read_to_string(file).unwrap()
    })
}

/// Returns the layer of each top-level module, from the table in the section "Modules". The first layer is 0.
fn documented_layers() -> BTreeMap<String, usize> {
    let section = include_str!("../docs/architecture.md").split("\n## Modules").nth(1).unwrap();
    let rows = section.lines().skip_while(|line| !line.starts_with("|---")).skip(1);
    let mut layers = BTreeMap::new();
    for (layer, row) in rows.take_while(|line| line.starts_with('|')).enumerate() {
        for name in row.split('|').nth(1).unwrap().split(',') {
            layers.insert(name.trim().trim_matches(['`', '/']).to_owned(), layer);
        }
    }
    layers
}

/// Describes each import from another top-level module that is not in an earlier layer.
fn imports_against_layers(imports: &Imports, layers: &BTreeMap<String, usize>) -> Vec<String> {
    let mut wrong = Vec::new();
    for (own, all_imported) in imports.iter().filter(|(own, _)| !own.is_empty()) {
        for imported in all_imported {
            if imported[0] != own[0] && layers[&imported[0]] >= layers[&own[0]] {
                wrong.push(format!("{} imports {}", own.join("::"), imported.join("::")));
            }
        }
    }
    wrong
}

fn reachable_from<'a>(start: &'a ItemPath, imports: &'a Imports) -> BTreeSet<&'a ItemPath> {
    let mut seen = BTreeSet::from([start]);
    let mut waiting = vec![start];
    while let Some(module) = waiting.pop() {
        waiting.extend(imports[module].iter().filter(|&next| seen.insert(next)));
    }
    seen
}

/// Describes each import whose target leads back to the importing module.
fn imports_in_cycles(imports: &Imports) -> Vec<String> {
    let reachable: BTreeMap<_, _> = imports.keys().map(|module| (module, reachable_from(module, imports))).collect();
    let mut wrong = Vec::new();
    for (own, all_imported) in imports {
        for imported in all_imported.iter().filter(|imported| reachable[imported].contains(own)) {
            wrong.push(format!("{} imports {}", own.join("::"), imported.join("::")));
        }
    }
    wrong
}

#[test]
fn each_module_imports_only_from_earlier_layers() {
    let imports = crate_imports();
    let layers = documented_layers();
    let top_level: BTreeSet<&String> = imports.keys().filter_map(|module| module.first()).collect();
    assert_eq!(top_level, layers.keys().collect(), "docs/architecture.md must list exactly the modules of lib.rs");
    let wrong = imports_against_layers(&imports, &layers);
    assert!(wrong.is_empty(), "these imports go against the layers:\n{}", wrong.join("\n"));
}

#[test]
fn no_files_import_each_other_in_a_cycle() {
    let wrong = imports_in_cycles(&crate_imports());
    assert!(wrong.is_empty(), "these imports are part of a cycle:\n{}", wrong.join("\n"));
}

#[test]
fn a_wrong_import_is_found_however_it_is_written() {
    let layers = BTreeMap::from([("low".to_owned(), 0), ("high".to_owned(), 1)]);
    let problems = |low: &str| {
        let imports = imports_of(&|module| match module.join("::").as_str() {
            "" => "mod high;\nmod low;\npub use high::Item;".into(),
            "high" => "mod inner;\npub(crate) use inner::Item;".into(),
            "high::inner" => "use crate::low;".into(),
            _ => low.into(),
        });
        (imports_against_layers(&imports, &layers), imports_in_cycles(&imports).len())
    };
    for wrong in [
        "use crate::high::inner::Item;",
        "use crate::Item as Renamed;",
        "use super::{\n    high::{Item},\n};",
        "fn make() {\n    use crate::Item;\n}",
        "fn make() -> Vec<crate::Item> {}",
    ] {
        assert_eq!(problems(wrong), (vec!["low imports high::inner".to_owned()], 2), "{wrong}");
    }
    for harmless in
        ["use std::high::Item;", "/// See crate::Item.", "\n#[cfg(test)]\nmod tests {\n    use crate::Item;\n}"]
    {
        assert_eq!(problems(harmless), (Vec::new(), 0), "{harmless}");
    }
}
