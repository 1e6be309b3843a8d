//! Soup searches that are saved, resumed and opened, and what scripts leave behind.

use super::*;
use crate::editor::command::Command;
use crate::editor::file_dialog::Purpose;
use crate::editor::question::Question;
use crate::format::{self, ReadOptions};
use crate::search::Haul;
use std::path::Path;

impl User {
    fn searching_in(folder: Option<&Path>) -> Self {
        let launch = Launch { search_folder: folder.map(Into::into), ..launch(Pattern::default(), "Life") };
        let mut user = Self::with(launch, [1280.0, 800.0], 1.0);
        user.click("Soup search");
        user
    }

    fn soups(&mut self) -> u64 {
        self.interface().workspace.search().map_or(0, |search| search.haul().soups())
    }

    /// Clicks a button that starts the search, and waits until it has got further.
    fn search_on(&mut self, button: &str) {
        let before = if button == "Resume" { self.soups() } else { 0 };
        let root = self.interface().workspace.search().map(|search| search.haul().plan.root.clone());
        self.click(button);
        self.interface().workspace.wait_until(|workspace| {
            let search = workspace.search().unwrap();
            let is_new = Some(&search.haul().plan.root) != root.as_ref();
            (is_new || button == "Resume") && search.haul().soups() > before
        });
        self.settle();
    }

    fn stop_searching(&mut self) {
        self.click("Stop");
        self.interface().workspace.wait_until(|workspace| workspace.search().unwrap().is_idle());
        self.settle();
    }
}

fn saved_hauls(folder: &Path) -> Vec<Haul> {
    let read = |entry: std::fs::DirEntry| Haul::read(std::fs::File::open(entry.path()).unwrap()).unwrap().0;
    let mut hauls: Vec<Haul> = std::fs::read_dir(folder).unwrap().flatten().map(read).collect();
    hauls.sort_by_key(|haul| haul.plan.root.clone());
    hauls
}

#[test]
fn a_search_is_kept_when_another_starts_and_when_the_window_closes() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::searching_in(Some(folder.path()));
    user.fill_in("Search threads", "1");
    for (root, button) in [("first_", "Start"), ("second_", "New search")] {
        user.fill_in("Soup root", root);
        user.search_on(button);
    }
    assert!(user.sees("The earlier search is kept in"));
    user.press(Modifiers::COMMAND, Key::Q);
    user.interface().workspace.wait_until(|workspace| workspace.host.must_quit);
    let hauls = saved_hauls(folder.path());
    assert_eq!(hauls.iter().map(|haul| haul.plan.id(0)).collect::<Vec<_>>(), ["first_0", "second_0"]);
    assert!(hauls[0].soups() > 0 && hauls[1].soups() == user.soups());
    let settings = user.interface().workspace.settings();
    assert_eq!((settings.search_threads, settings.recent_searches.len()), (1, 2));
}

#[test]
fn a_search_that_could_not_be_kept_is_asked_about_and_saved_elsewhere() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("file"), "").unwrap();
    let mut user = User::searching_in(Some(&folder.path().join("file/searches")));
    user.search_on("Start");
    user.stop_searching();
    assert!(user.sees("Cannot save the search in"));
    user.click("New search");
    user.click("Cancel");
    let soups = user.soups();
    user.press(Modifiers::COMMAND, Key::Q);
    assert!(matches!(user.interface().workspace.question(), Some(Question::DiscardSearch(count)) if *count == soups));
    user.click("Save it");
    let elsewhere = tempfile::tempdir().unwrap();
    user.fill_in("Path", elsewhere.path().join("a").to_str().unwrap());
    assert!(user.interface().workspace.host.must_quit);
    assert_eq!(saved_hauls(elsewhere.path())[0].soups(), soups);
}

#[test]
fn a_file_of_the_command_line_is_opened_and_resumed_and_a_find_opens_as_its_apgcode() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.json");
    std::fs::write(&path, "{}").unwrap();
    let mut user = User::searching_in(None);
    user.click("Open a search…");
    user.fill_in("Path", path.to_str().unwrap());
    assert!(user.sees("Cannot open") && user.soups() == 0);

    std::fs::write(&path, include_str!("../../../tests/samples/search-v1.json")).unwrap();
    user.choose_path(Purpose::OpenSearch, &path);
    let before = user.soups();
    user.click("Found glider");
    user.click("Open in a tab");
    let rule = user.interface().workspace.tab().frame.rule.clone();
    let expected = format::read(&b"xq4_153"[..], &ReadOptions { rule: Some(rule), ..ReadOptions::default() });
    assert_eq!(user.pattern(), expected.unwrap().pattern);

    user.0.get_by_label("Soup symmetry").scroll_to_me();
    user.0.run_steps(4);
    user.search_on("Resume");
    user.interface().perform(Command::StopSearch);
    user.interface().workspace.wait_until(|workspace| workspace.search().unwrap().is_idle());
    assert!(saved_hauls(folder.path())[0].soups() > before);
    user.click("Recent searches");
    assert!(user.0.query_by_label("a.json").is_some());
}

#[test]
fn the_console_keeps_its_variables_through_errors_and_stops() {
    let mut user = User::new(GLIDER, "Life");
    user.press(Modifiers::COMMAND, Key::J);
    for line in ["n = 20", "local function twice(x) return 2 * x end", "error('oh')"] {
        user.type_and_enter(line);
    }
    user.type_and_enter("twice(n)");
    assert_eq!(user.interface().workspace.console().lines.back().unwrap().0, "40");
    user.interface().perform(Command::RunLine("n = n + 1 g.show('going') g.sleep(1000000)".into()));
    user.interface().workspace.wait_until(|workspace| workspace.script().is_some_and(|run| run.status == "going"));
    user.key(Key::Escape);
    assert_eq!(user.interface().workspace.console().lines.back().unwrap().0, "The line was stopped.");
    user.type_and_enter("twice(n) .. ' ' .. g.getpop()");
    assert_eq!(user.interface().workspace.console().lines.back().unwrap().0, "42 5");
}
