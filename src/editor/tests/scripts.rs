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
