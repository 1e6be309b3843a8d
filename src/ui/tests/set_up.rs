//! The user's own keys, the last session, and the settings for new tabs.

use super::*;
use crate::editing::tools::Tool;
use crate::editor::command::Command;
use crate::editor::file_dialog::Purpose;
use crate::simulation::pacing::Speed;
use crate::ui::commands::Page;
use std::path::Path;

impl User {
    fn with_settings_in(folder: &Path) -> Self {
        let path = folder.join("settings.toml");
        let has_seen_hints = path.exists();
        let launch = Launch { settings_path: Some(path), is_opening: true, ..launch(Pattern::default(), "Life") };
        let mut user = Self::before_the_hints(launch, [1280.0, 800.0], 1.0);
        if !has_seen_hints {
            user.click("Got it");
        }
        user
    }

    fn find_key(&mut self, words: &str) {
        self.press(Modifiers::SHIFT, Key::F1);
        self.fill_in("Search the keys", words);
    }
}

#[test]
fn a_key_is_changed_shown_everywhere_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::with_settings_in(folder.path());
    user.find_key("big step");
    user.click("Tab for Big step");
    user.press(Modifiers::ALT, Key::J);
    user.key(Key::Escape);
    drop(user);

    let mut user = User::with_settings_in(folder.path());
    user.press(Modifiers::ALT, Key::J);
    assert_eq!(user.rule_and_generation(), "B3/S23 at 100");
    user.key(Key::F1);
    assert!(user.sees("Alt+J"));
    user.click("Change the keys…");
    user.fill_in("Search the keys", "alt+j");
    user.click("Reset the keys for Big step");
    assert!(user.interface().workspace.settings().keys.is_empty());
}

#[test]
fn a_conflict_is_shown_and_settled_either_way() {
    let mut user = User::new(GLIDER, "Life");
    user.find_key("glow");
    for answer in ["Cancel", "Use it here instead"] {
        assert!(user.interface().workspace.settings().keys.is_empty());
        user.click("Add a key for Glow");
        user.send(Event::Cut);
        assert!(user.sees("Ctrl+X is the key for Cut."));
        user.click(answer);
    }
    user.fill_in("Search the keys", "cut");
    user.click("Reset the keys for Cut");
    assert!(user.sees("Ctrl+X for Cut, and also for Glow"));
    user.key(Key::Escape);
    user.press(Modifiers::COMMAND, Key::A);
    user.send(Event::Cut);
    assert!(user.interface().workspace.effects().glow && user.cells().len() == 5);
}

#[test]
fn a_key_is_removed_and_all_are_reset() {
    let mut user = User::new(GLIDER, "Life");
    user.find_key("rotate right");
    user.click("> for Rotate right");
    user.click("Remove this key");
    user.key(Key::Escape);
    user.press(Modifiers::COMMAND, Key::A);
    user.send(Event::Text(">".into()));
    assert_eq!(user.cells(), picture(GLIDER));
    user.press(Modifiers::SHIFT, Key::F1);
    user.click("Reset all");
    user.key(Key::Escape);
    user.send(Event::Text(">".into()));
    assert_ne!(user.cells(), picture(GLIDER));
}

#[test]
fn a_script_is_put_on_a_key() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("dot.lua");
    std::fs::write(&path, "local g = golly() g.setcell(tonumber(g.getpop()), 0, 1)").unwrap();
    let mut user = User::new("", "Life");
    user.choose_path(Purpose::Script, &path);
    user.find_key("dot.lua");
    user.click("Add a key for dot.lua");
    user.key(Key::F12);
    user.key(Key::Escape);
    user.key(Key::F12);
    assert_eq!(user.cells(), picture("2o!"));
    user.key(Key::F1);
    assert!(user.sees("dot.lua") && user.sees("F12"));
}

#[test]
fn a_restart_brings_back_the_active_tab_the_views_the_speeds_the_tool_and_the_side_panel() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::with_settings_in(folder.path());
    user.click("Look");
    user.click("Go on where I left off");
    let far = Point::new(crate::BigInt::from(1) << 70, -3);
    let tabs = [("a.rle", far, Speed::PerFrame(8)), ("b.rle", Point::new(5, 5), Speed::Steady(0.5))];
    for (name, cell, speed) in &tabs {
        std::fs::write(folder.path().join(name), GLIDER).unwrap();
        user.choose_path(Purpose::Open, &folder.path().join(name));
        user.interface().with_modes(|modes| modes.speed = *speed);
        for command in [Command::Pinch(-1.0), Command::GoToCell(cell.clone())] {
            user.interface().perform(command);
        }
        user.settle();
    }
    let scale = user.interface().workspace.tab().view.camera.scale();
    user.press(Modifiers::CTRL, Key::Tab);
    user.click("Lasso");
    user.click("Library");
    user.press(Modifiers::COMMAND, Key::Q);
    drop(user);

    let mut user = User::with_settings_in(folder.path());
    assert_eq!((user.interface().workspace.toolbox().tool, user.interface().page), (Tool::Lasso, Some(Page::Library)));
    for (name, cell, speed) in tabs {
        assert_eq!(user.middle(), cell);
        let tab = user.interface().workspace.tab();
        assert_eq!((tab.file.name(), tab.modes.speed), (name.to_owned(), speed));
        assert!((tab.view.camera.scale() - scale).abs() < 1e-6);
        user.press(Modifiers::CTRL, Key::Tab);
    }
}

#[test]
fn a_new_tab_takes_its_rule_and_speed_from_the_settings() {
    let mut user = User::new(GLIDER, "Life");
    user.click("Look");
    user.fill_in("Speed of a new tab", "fast");
    assert!(user.sees("Expected a speed"));
    user.fill_in("Speed of a new tab", "120");
    user.fill_in("Rule of a new tab", "HighLife");
    user.press(Modifiers::COMMAND, Key::N);
    assert_eq!(user.rule_and_generation(), "B36/S23 at 0");
    assert_eq!(user.interface().workspace.tab().modes.speed, Speed::Steady(120.0));
    user.fill_in("Rule of a new tab", "B9");
    user.press(Modifiers::COMMAND, Key::N);
    assert!(user.sees("The rule for new tabs cannot be used") && user.interface().workspace.tabs().len() == 3);
}
