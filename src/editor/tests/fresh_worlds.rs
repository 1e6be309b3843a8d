//! New soups, grid sizes and showcases, and what they do to the user's work.

use super::*;

fn blank(spelling: &str) -> Workspace {
    open(launch(Pattern::default(), spelling))
}

#[test]
fn a_new_soup_replaces_a_doodle_as_one_undo_step() {
    let mut workspace = blank("B3/S23:T64,64");
    workspace.drag(Button::Left, (0, 0), (5, 0));
    workspace.run_commands([Command::RandomFill { reseeds: true }]);
    assert_eq!(workspace.tabs().len(), 1);
    assert!(workspace.world().0.population() > 500_u32.into());
    workspace.run_commands([Command::Undo]);
    assert_eq!(workspace.world().0, pattern("6o!"));
}

#[test]
fn a_grid_size_fills_an_empty_tab_and_keeps_a_drawing() {
    let mut workspace = blank("B3/S23");
    workspace.run_commands([Command::SetGridSide(256), Command::Stop]);
    let (cells, rule, _) = workspace.world();
    assert_eq!(rule.to_string(), "B3/S23:T256,256");
    assert!(cells.population() > 1000_u32.into());

    let mut workspace = blank("B3/S23:P30,30");
    workspace.drag(Button::Left, (0, 0), (5, 0));
    workspace.run_commands([Command::SetGridSide(1024)]);
    let (cells, rule, _) = workspace.world();
    assert_eq!((cells, rule.to_string()), (pattern("6o!"), "B3/S23:P1024,1024".into()));
}

#[test]
fn a_rule_starts_on_its_showcase_unless_the_tab_holds_work() {
    let mut workspace = blank("B3/S23:T128,128");
    workspace.run_commands([Command::RandomFill { reseeds: true }, Command::FindRule("WireWorld".into())]);
    workspace.run_commands([Command::Stop, Command::Reset]);
    let diodes = crate::library::find("WireWorld diodes").unwrap().document().pattern;
    assert_eq!(workspace.world().0.population(), diodes.population());

    let mut workspace = blank("B3/S23:T128,128");
    workspace.drag(Button::Left, (0, 0), (5, 0));
    workspace.run_commands([Command::FindRule("HighLife".into())]);
    assert_eq!(workspace.world().0, pattern("6o!"));
}

#[test]
fn a_library_pattern_brings_its_rule_into_an_empty_tab() {
    let mut workspace = blank("B3/S23");
    workspace.run_commands([Command::Stamp(Source::Library("WireWorld diodes")), Command::Place]);
    let (cells, rule, _) = workspace.world();
    assert_eq!(rule.to_string(), "WireWorld");
    assert_eq!(cells.population(), crate::library::find("WireWorld diodes").unwrap().document().pattern.population());
}
