//! Scripts at work on tabs.

use super::*;
use crate::script::Script;

fn lua(lines: &str) -> Command {
    Command::RunScript(Script::of_text("a.lua", &format!("local g = golly() {lines}")))
}

#[test]
fn a_whole_script_is_one_undo_step_in_each_tab() {
    let mut workspace = open(launch(pattern(GLIDER), "Life"));
    workspace.drag(Button::Left, (7, 7), (7, 7));
    let first = workspace.world();
    workspace.run_commands([Command::DuplicateTab]);
    let changes = "for x = 20, 22 do g.setcell(x, 0, 1) end g.update() g.sleep(40) g.run(3) g.update() g.sleep(40) g.setrule('B36/S23')";
    workspace.run_commands([lua(&format!("for layer = 0, 1 do g.setlayer(layer) {changes} end"))]);
    for _ in 0..2 {
        let changed = workspace.world();
        assert_eq!((changed.0.population(), &changed.1, &changed.2), (8_u8.into(), &rule("B36/S23"), &3.into()));
        workspace.run_commands([Command::Undo]);
        assert_eq!(workspace.world(), first);
        workspace.run_commands([Command::Redo]);
        assert_eq!(workspace.world(), changed);
        workspace.run_commands([Command::NextTab(1)]);
    }
}

#[test]
fn a_script_neither_replaces_nor_closes_unsaved_work() {
    let mut workspace = open(launch(Pattern::default(), "Life"));
    workspace.drag(Button::Left, (0, 0), (2, 0));
    let drawn = workspace.world();
    workspace.run_commands([lua("g.new('other') g.setcell(9, 9, 1)")]);
    assert_eq!((workspace.tabs().len(), workspace.tab().file.name()), (2, "other".into()));
    workspace.run_commands([lua("g.setlayer(0) g.dellayer()"), Command::ShowTab(TabId::default())]);
    assert_eq!(workspace.world(), drawn);
}

#[test]
fn escape_stops_a_script_and_an_error_leaves_the_world_whole() {
    let mut workspace = open(launch(pattern(GLIDER), "Life"));
    workspace.perform(lua("g.setcell(9, 9, 1) g.show('going') while true do end"));
    workspace.wait_until(|workspace| workspace.script().is_some_and(|run| run.status == "going"));
    assert_eq!(workspace.perform(Command::Clear), Reply::Refused);
    workspace.run_commands([Command::Stop, lua("g.setcell(20, 9, 1)\nerror('oh')")]);
    assert!(workspace.notice_texts().contains("a.lua:2: oh"));
    assert_eq!(workspace.world().0.population(), 7_u8.into());
}

#[test]
fn an_opened_script_runs_only_after_a_question_and_can_ask_its_own() {
    let mut workspace = open(launch(pattern(GLIDER), "Life"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.lua");
    std::fs::write(&path, "print(golly().getstring('Name?'))").unwrap();
    let opening = Command::Open(Source::File(path.clone()));
    workspace.run_commands([opening.clone(), Command::Answer(Answer::Cancel)]);
    assert!(workspace.script().is_none() && workspace.question().is_none());
    workspace.run_commands([opening, Command::Answer(Answer::Yes), Command::Answer(Answer::Path("Ada".into()))]);
    workspace.run_commands([Command::RunLine("g.getrect()".into())]);
    let lines: Vec<_> = workspace.console().lines.iter().map(|(line, _)| line.clone()).collect();
    assert_eq!(lines, ["Ada", "> g.getrect()", "{0, 0, 3, 3}"]);
    assert_eq!(workspace.settings().recent_scripts, [path]);
}

#[test]
fn a_scripts_run_is_rewound_through_its_edits_and_into_the_time_before_it() {
    for update in ["", "g.update() g.sleep(40)"] {
        let mut by_hand = open(launch(pattern(R_PENTOMINO), "Life"));
        let mut scripted = open(launch(pattern(R_PENTOMINO), "Life"));
        by_hand.run_commands([Command::BigStep]);
        for x in [1, 2] {
            by_hand.run_commands([Command::BigStep, Command::Select(Rect::sized(Point::new(x, 0), 9, 9))]);
            by_hand.run_commands([Command::EditSelection(crate::editing::selection_edit::SelectionEdit::Clear)]);
        }
        by_hand.run_commands([Command::BigStep]);
        let script =
            format!("for x = 1, 2 do g.run(100) {update} g.select({{x, 0, 9, 9}}) g.clear(0) {update} end g.run(100)");
        scripted.run_commands([Command::BigStep, lua(&script)]);
        for generation in [400, 350, 250, 200, 150, 50, 400] {
            let go_to = Command::GoTo { generation: generation.into(), continues: true };
            by_hand.run_commands([go_to.clone()]);
            scripted.run_commands([go_to]);
            assert_eq!(scripted.world(), by_hand.world(), "{generation}");
        }
        scripted.run_commands([Command::Undo]);
        assert_eq!(scripted.world().2, 100.into());
    }
}

#[test]
fn a_run_under_a_rule_that_the_script_has_set_is_rewound_to_that_change() {
    let mut workspace = open(launch(pattern(GLIDER), "Life"));
    workspace.run_commands([
        lua("g.setrule('B36/S23') g.run(40)"),
        Command::GoTo { generation: 4.into(), continues: false },
    ]);
    assert_eq!(workspace.world(), (pattern(GLIDER).translated(&Point::new(1, 1)), rule("B36/S23"), 4.into()));
}
