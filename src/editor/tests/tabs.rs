//! Making, showing, pairing and closing tabs.

use super::*;
use crate::EngineKind;
use crate::gpu::faults::Faults;

fn opening() -> Launch {
    Launch { is_opening: true, ..launch(pattern(R_PENTOMINO), "B3/S23:T64,64") }
}

#[test]
fn an_opening_soup_makes_way_unless_it_has_been_touched() {
    for (is_touched, expected) in [(false, &["glider", "block"][..]), (true, &["Untitled", "glider", "block"])] {
        let mut workspace = open(opening());
        workspace.run_commands([Command::BigStep, Command::RandomFill { reseeds: true }]);
        if is_touched {
            // Not even let go yet.
            workspace.perform(Command::Press { at: [200.0, 150.0], button: Button::Left, is_shift_held: false });
        }
        workspace.perform(Command::Open(Source::Library("glider")));
        workspace.run_commands([Command::Open(Source::Library("block"))]);
        assert_eq!(workspace.names(), expected);
    }
}

#[test]
fn each_tab_has_its_own_world_history_and_selection() {
    let mut workspace = open(launch(pattern(GLIDER), "B36/S23"));
    workspace.run_commands([Command::BigStep, Command::SelectAll, Command::Copy, Command::DuplicateTab]);
    let (first, Some(text)) = (workspace.world(), workspace.clipboard.take_text_to_copy()) else { panic!("no copy") };
    assert!(workspace.tab().view.selection.is_none());
    workspace.run_commands([Command::Undo]);
    assert_eq!(workspace.world().0, pattern(GLIDER));
    workspace.run_commands([Command::New, Command::PasteText(text), Command::Place]);
    assert_eq!((workspace.world().0.population(), workspace.title()), (5_u8.into(), "*Untitled - Lifeloom".into()));

    workspace.run_commands([Command::ShiftTab(-1), Command::NextTab(-1)]);
    assert_eq!(workspace.names(), ["Untitled", "Untitled", "Untitled copy"]);
    assert!(workspace.world() == first && workspace.tab().view.selection.is_some() && !workspace.tab().is_unsaved());
    assert_eq!(workspace.perform(Command::ToggleInStep), Reply::Refused);
}

#[test]
fn closing_asks_about_unsaved_tabs_and_a_cancel_keeps_them_all() {
    let mut workspace = open(launch(Pattern::default(), "B3/S23"));
    for _ in 0..2 {
        workspace.dot(0, 0);
        workspace.run_commands([Command::New]);
    }
    assert_eq!(workspace.perform(Command::Quit), Reply::Asking);
    workspace.run_commands([Command::Answer(Answer::Yes), Command::Answer(Answer::Cancel)]);
    assert!(!workspace.host.must_quit && workspace.tabs().iter().filter(|tab| tab.is_unsaved()).count() == 2);
    for left in [2, 1, 1] {
        workspace.run_commands([Command::CloseTab(None), Command::Answer(Answer::No)]);
        assert_eq!(workspace.tabs().len(), left);
    }
    assert!(workspace.world().0.is_empty());
    workspace.run_commands([Command::Quit]);
    assert!(workspace.host.must_quit);
}

#[test]
fn two_tabs_keep_in_step_however_unequal_their_work() {
    let mut workspace = open(launch(pattern(GLIDER), "B3/S23"));
    workspace.run_commands([
        Command::Step,
        Command::ToggleSideBySide,
        Command::SetRule(rule("B2/S:T900,900")),
        Command::Step,
    ]);
    workspace.run_commands([
        Command::ToggleInStep,
        Command::SetModes(Modes { speed: Speed::Unlimited, ..Modes::default() }),
    ]);
    workspace.perform(Command::RunOrPause);
    workspace.wait_until(|workspace| workspace.tab().frame.generation > 500.into());
    for command in
        [Command::Stop, Command::BigStep, Command::StepBack, Command::GoTo { generation: 9.into(), continues: false }]
    {
        workspace.run_commands([command]);
        let [left, right] = [0, 1].map(|place| &workspace.tabs()[place].frame.generation);
        assert_eq!((right - left, workspace.is_running()), (1.into(), false));
    }
}

#[test]
fn a_hidden_tab_is_paused_and_leaves_its_memory_to_the_next() {
    let options = Options { budget: Some(Default::default()), memory_limit: 10 << 20, ..Options::default() };
    assert_takes_turns(options, EngineKind::Cpu);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_hidden_tab_gives_up_its_device_memory() {
    let options = Faults { video_bytes: Some(6 << 20), ..Faults::default() }.options();
    assert_takes_turns(options.with_engine(Some(EngineKind::Gpu)), EngineKind::Gpu);
}

/// With room for only one of two large worlds.
fn assert_takes_turns(options: Options, engine: EngineKind) {
    let mut workspace = open(Launch { options, is_paused: false, ..launch(pattern(R_PENTOMINO), "B3/S23:T4096") });
    workspace.wait_until(|workspace| workspace.tab().frame.generation > 0.into());
    workspace.run_commands([Command::DuplicateTab]);
    for _ in 0..3 {
        workspace.wait_until(|workspace| workspace.tab().frame.is_shown);
        assert!(workspace.tab().frame.picture.is_some() && workspace.tab().frame.engine == Some(engine));
        assert!(workspace.tabs().iter().all(|tab| !tab.is_running()));
        workspace.run_commands([Command::Step, Command::NextTab(1)]);
    }
    assert_eq!(workspace.notice_texts(), "");
}

#[test]
fn the_open_files_come_back_only_if_that_is_wanted() {
    let folder = tempfile::tempdir().unwrap();
    let start = || {
        let mut workspace = open(Launch { settings_path: Some(folder.path().join("settings.toml")), ..opening() });
        workspace.settle();
        workspace
    };
    for (is_wanted, expected) in [(false, &["Untitled"][..]), (true, &["b.rle", "a.rle"])] {
        let mut workspace = start();
        for name in ["b.rle", "a.rle", "b.rle"] {
            if !folder.path().join(name).exists() {
                std::fs::write(folder.path().join(name), GLIDER).unwrap();
            }
            workspace.run_commands([Command::Open(Source::File(folder.path().join(name)))]);
        }
        let mut settings = workspace.settings().clone();
        settings.reopens_files = is_wanted;
        workspace.perform(Command::SetSettings(Box::new(settings)));
        workspace.store_settings();
        assert_eq!(start().names(), expected);
    }
}
