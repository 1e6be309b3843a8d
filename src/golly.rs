//! Finds installed copies of Golly, so that Lifeloom can use their patterns, rules and script modules.

use std::path::PathBuf;

/// Returns the subfolder called `name` of each installed copy of Golly.
pub(crate) fn folders(name: &'static str) -> impl Iterator<Item = PathBuf> {
    possible_homes().filter_map(move |home| home.join(name).canonicalize().ok())
}

/// Returns the first of [`folders`], in a form that scripts can use. On Windows a canonical path begins with `\\?\`,
/// which allows no forward slashes after it, and Lua replaces every `?` in its search path.
pub(crate) fn folder_for_scripts(name: &str) -> Option<PathBuf> {
    possible_homes().find_map(|home| std::path::absolute(home.join(name)).ok().filter(|folder| folder.is_dir()))
}

fn possible_homes() -> impl Iterator<Item = PathBuf> {
    let programs =
        std::env::var_os("PATH").map(|paths| std::env::split_paths(&paths).collect::<Vec<_>>()).unwrap_or_default();
    let beside_programs = programs.into_iter().map(|folder| folder.join("../share/golly"));
    let applications =
        ["/Applications", "C:\\Program Files", "/opt"].into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let installed = applications
        .filter(|entry| entry.file_name().to_string_lossy().to_lowercase().starts_with("golly"))
        .map(|entry| entry.path());
    ["/usr/share/golly", "/usr/local/share/golly"]
        .map(PathBuf::from)
        .into_iter()
        .chain(beside_programs)
        .chain(installed)
}
