//! Nothing is lost or overwritten unasked.

use super::*;
use crate::testing::{self, positions};
use proptest::prelude::*;
use std::collections::BTreeSet;
use std::fs;
use tempfile::TempDir;

fn yes() -> Command {
    Command::Answer(Answer::Yes)
}

/// Returns an empty plane whose recovery files go to `folder`.
fn guarded(folder: &TempDir, text: &str) -> Workspace {
    open(Launch { recovery_folder: Some(folder.path().join("recovery")), ..launch(Pattern::default(), text) })
}

fn files_in(folder: &Path) -> Vec<std::path::PathBuf> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .collect()
}

#[test]
fn a_recovery_file_that_could_not_be_written_is_tried_again() {
    let folder = tempfile::tempdir().unwrap();
    let recovery = folder.path().join("recovery");
    fs::write(&recovery, "a file in the way of the folder").unwrap();
    let mut workspace = guarded(&folder, "B3/S23");
    workspace.dot(0, 0);
    workspace.write_recovery_files();
    assert!(workspace.notice_texts().contains("Cannot write a recovery file"));
    fs::remove_file(&recovery).unwrap();
    workspace.write_recovery_files();
    let written = files_in(&recovery).into_iter().find(|path| path.extension().unwrap() == "pattern").unwrap();
    assert_eq!(saved(&written), pattern("o!"));
}

#[test]
fn a_drawing_that_a_soup_has_replaced_stays_in_the_recovery_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = guarded(&folder, "B3/S23");
    workspace.dot(0, 0);
    workspace.run_commands([Command::RandomFill { reseeds: true }]);
    workspace.write_recovery_files();
    let files = files_in(&folder.path().join("recovery"));
    assert_eq!(saved(files.iter().find(|path| path.extension().unwrap() == "pattern").unwrap()), pattern("o!"));
}

fn opened(path: &Path) -> Workspace {
    let mut workspace = open(launch(Pattern::default(), "B3/S23"));
    workspace.run_commands([Command::Open(Source::File(path.into()))]);
    workspace
}

#[test]
fn stepping_back_from_the_start_keeps_the_drawing() {
    for text in ["B3/S23", "B3/S23SecondOrder"] {
        let folder = tempfile::tempdir().unwrap();
        let mut workspace = guarded(&folder, text);
        workspace.drag(Button::Left, (0, 0), (2, 0));
        workspace.run_commands([Command::StepBack, Command::Reset]);
        workspace.write_recovery_files();
        assert_eq!((workspace.world().0, workspace.tab().is_unsaved()), (pattern("3o!"), true));
        assert_eq!(files_in(&folder.path().join("recovery")).len(), 2);
    }
}

#[test]
fn a_soup_is_untitled_and_leaves_the_file_in_its_tab() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.rle");
    fs::write(&path, GLIDER).unwrap();
    let mut workspace = opened(&path);
    workspace.run_commands([
        Command::RandomFill { reseeds: true },
        Command::RandomFill { reseeds: true },
        Command::Save,
    ]);
    assert!(matches!(workspace.question(), Some(Question::Path(..))) && !workspace.world().0.is_empty());
    assert_eq!(
        (workspace.names(), saved(&path)),
        (["Untitled", "mine.rle", "Untitled"].map(String::from).into(), pattern(GLIDER))
    );
}

#[test]
fn stepping_replays_edits_and_only_an_edit_branches() {
    let mut workspace = open(launch(Pattern::default(), "B/S012345678"));
    workspace.dot(0, 0);
    workspace.run_commands([Command::Step, Command::Step]);
    workspace.dot(2, 0);
    workspace.run_commands([Command::Reset, Command::Step, Command::Step, Command::Step]);
    assert_eq!((workspace.world().0, workspace.notice_texts()), (pattern("obo!"), String::new()));
    assert_eq!(*workspace.tab().frame.edits, [0.into(), 2.into()]);

    workspace.run_commands([Command::Reset]);
    workspace.dot(1, 0);
    workspace.run_commands([Command::BigStep]);
    assert!(workspace.notice_texts().contains("with 1 edit, up to generation 3"), "{}", workspace.notice_texts());
    workspace.run_commands([Command::Undo, Command::Undo, Command::BigStep]);
    assert_eq!(workspace.world().0, pattern("obo!"));
}

#[test]
fn a_paste_or_a_stroke_and_a_file_that_is_being_read_leave_each_other_alone() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("recovery")).unwrap();
    fs::write(folder.path().join("recovery/1.pattern"), GLIDER).unwrap();
    let mut workspace = guarded(&folder, "B3/S23");
    for command in [yes(), Command::Open(Source::Library("block")), Command::PasteText("3o!".into())] {
        workspace.perform(command);
    }
    workspace.dot(0, 0);
    workspace.settle();
    assert_eq!(workspace.tabs().len(), 3);
    assert!(workspace.tabs().iter().any(|tab| tab.view.ghost.is_some()));
    workspace.run_commands([Command::ShowTab(TabId::default())]);
    assert_eq!(workspace.world().0, pattern("o!"));
}

#[test]
#[ignore = "needs Golly"]
fn gollys_own_patterns_are_never_saved_over() {
    let mut workspace = opened(Path::new("/usr/share/golly/Patterns/Life/../Life/Methuselahs/acorn.lif"));
    workspace.run_commands([Command::Save]);
    assert!(matches!(workspace.question(), Some(Question::Path(..))), "{}", workspace.notice_texts());
    assert_eq!(workspace.tab().file.path, None);
    assert_eq!(workspace.world().0.population(), 7_u8.into());
}

#[test]
fn a_file_that_someone_else_has_changed_is_asked_about() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.rle");
    fs::write(&path, "o!").unwrap();
    let [mut first, mut second] = [(); 2].map(|()| opened(&path));
    // Its own saves are no surprise, however quickly they follow each other.
    for x in 1..4 {
        first.dot(x, 0);
        first.perform(Command::Save);
    }
    first.settle();
    assert!(first.question().is_none() && !first.tab().is_unsaved());
    second.run_commands([Command::Save]);
    assert!(matches!(second.question(), Some(Question::Changed(..))) && saved(&path) == pattern("4o!"));
    second.run_commands([yes()]);
    assert_eq!(saved(&path), pattern("o!"));
}

#[test]
fn a_file_that_another_tab_is_still_writing_is_asked_about() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("both.rle");
    let mut workspace = open(launch(pattern(GLIDER), "Life"));
    workspace.dot(9, 9);
    let drawn = workspace.world().0;
    workspace.run_commands([Command::New, Command::NextTab(1)]);
    for _ in 0..2 {
        workspace.perform(Command::Choose(Purpose::Save));
        workspace.perform(Command::Answer(Answer::Path(path.to_str().unwrap().into())));
        workspace.perform(Command::NextTab(1));
    }
    assert!(matches!(workspace.question(), Some(Question::Changed(..) | Question::Overwrite(..))));
    workspace.run_commands([Command::Answer(Answer::Cancel)]);
    assert_eq!(saved(&path), drawn);
}

#[test]
fn quitting_saves_first_and_stays_if_that_fails() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.rle");
    fs::write(&path, "o!").unwrap();
    let mut workspace = opened(&path);
    let writable = fs::metadata(&path).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    workspace.dot(1, 0);
    for (permissions, cells, requests) in [(read_only, "o!", 0), (writable, "2o!", 1)] {
        fs::set_permissions(&path, permissions).unwrap();
        workspace.run_commands([Command::Quit, yes()]);
        assert_eq!((saved(&path), usize::from(workspace.host.must_quit)), (pattern(cells), requests));
        assert_eq!(workspace.notice_texts().contains("read-only"), requests == 0);
    }
}

#[test]
fn every_tab_comes_back_after_a_crash_and_none_after_a_clean_end() {
    let folder = tempfile::tempdir().unwrap();
    let mut crashed = guarded(&folder, "B36/S23:P30,30");
    crashed.dot(0, 0);
    crashed.run_commands([Command::New]);
    crashed.drag(Button::Left, (0, 0), (2, 0));
    crashed.finish_recovery_files();
    assert!(guarded(&folder, "Life").question().is_none(), "a live window's file was offered");
    drop(crashed);
    let recovery = folder.path().join("recovery");
    fs::write(recovery.join("9-9.pattern"), "x = 1, y = 1\n\0\0\0o!").unwrap();
    fs::write(recovery.join("8-8.pattern"), "x = 1, y = 1, rule = B3/S23:T2000000000\no!").unwrap();

    let mut next = guarded(&folder, "Life");
    next.run_commands([yes()]);
    assert!(
        next.notice_texts().contains("set aside") && next.notice_texts().contains("available"),
        "{}",
        next.notice_texts()
    );
    let mut populations = BTreeSet::new();
    for _ in 0..3 {
        populations.insert((next.world().0.population(), next.tab().is_unsaved()));
        next.run_commands([Command::NextTab(1)]);
    }
    assert_eq!(
        populations,
        [(0_u8, false), (1, true), (3, true)].map(|(cells, is_unsaved)| (cells.into(), is_unsaved)).into()
    );
    next.run_commands([Command::Quit, Command::Answer(Answer::No), Command::Answer(Answer::No)]);
    drop(next);
    let left: BTreeSet<_> = files_in(&recovery).into_iter().collect();
    assert_eq!(left, ["8-8.pattern", "9-9.damaged.rle"].map(|name| recovery.join(name)).into());
}

#[test]
fn a_signal_during_a_save_of_the_past_keeps_the_later_edits() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = guarded(&folder, STILL);
    workspace.run_commands([Command::Step]);
    workspace.dot(7, 7);
    workspace.give_path(Purpose::Save, &folder.path().join("a.rle"));
    workspace.run_commands([Command::Reset]);
    workspace.perform(Command::Save);
    workspace.finish_recovery_files();
    drop(workspace);
    let kept: Vec<_> =
        files_in(&folder.path().join("recovery")).iter().flat_map(|path| positions(&saved(path))).collect();
    assert_eq!(kept, [(7, 7)]);
}

#[derive(Clone, Debug)]
enum UserAction {
    Draw,
    Do(Command),
    /// To one of a few names.
    SaveAs(u8),
    Open(u8),
    /// Saves or cancels, but never discards or replaces.
    Answer(bool),
    /// Starts a soup. If it replaces the cells of the tab, it is undone.
    TrySoup,
    Wait,
    /// A signal ends the window, and the next one restores its work.
    Restart,
}

fn action() -> impl Strategy<Value = UserAction> {
    let commands = vec![
        Command::New,
        Command::DuplicateTab,
        Command::CloseTab(None),
        Command::NextTab(1),
        Command::ShiftTab(1),
        Command::ToggleSideBySide,
        Command::ToggleInStep,
        Command::Save,
        Command::Quit,
        Command::Step,
        Command::BigStep,
        Command::StepBack,
        Command::Reset,
        Command::RunOrPause,
        Command::Open(Source::Library("glider")),
        Command::CancelWork,
    ];
    prop_oneof![
        6 => Just(UserAction::Draw),
        16 => prop::sample::select(commands).prop_map(UserAction::Do),
        2 => (0..3_u8).prop_map(UserAction::SaveAs),
        1 => (0..3_u8).prop_map(UserAction::Open),
        4 => any::<bool>().prop_map(UserAction::Answer),
        1 => Just(UserAction::TrySoup),
        4 => Just(UserAction::Wait),
        1 => Just(UserAction::Restart),
    ]
}

/// Under this rule nothing ever changes, so a dot can be found at any later generation.
const STILL: &str = "B/S012345678";

struct Session {
    workspace: Workspace,
    folder: TempDir,
    /// Each at a place of its own.
    drawn: Vec<(i64, i64)>,
    fresh_names: u32,
}

impl Session {
    fn path(&self, name: impl std::fmt::Display) -> std::path::PathBuf {
        self.folder.path().join(format!("{name}.rle"))
    }

    fn has_quit(&self) -> bool {
        self.workspace.host.must_quit
    }

    fn restart(&mut self) {
        self.workspace.finish_recovery_files();
        self.workspace = open(launch(Pattern::default(), STILL));
        self.workspace = guarded(&self.folder, STILL);
        self.workspace.run_commands([yes()]);
    }

    fn answer(&mut self, saves: bool) {
        self.fresh_names += 1;
        let answer = match self.workspace.question() {
            Some(Question::Discard(_) | Question::DiscardAll(_)) if saves => Answer::Yes,
            Some(Question::Changed(..)) if saves => Answer::No,
            Some(Question::Path(..)) if saves => Answer::Path(self.path(self.fresh_names + 9).to_str().unwrap().into()),
            _ => Answer::Cancel,
        };
        self.workspace.perform(Command::Answer(answer));
    }

    fn perform(&mut self, action: UserAction) {
        match action {
            UserAction::Answer(saves) => self.answer(saves),
            UserAction::Wait => {
                self.workspace.wait_until(|workspace| workspace.is_running() || !workspace.is_working())
            }
            UserAction::Restart => self.restart(),
            // A question keeps the user from everything else.
            _ if self.workspace.question().is_some() => {}
            UserAction::Draw => {
                // An edit in the past gives up the future and says so, so this one is made at the end.
                self.workspace.run_commands([Command::CancelWork]);
                let frame = &self.workspace.tab().frame;
                if frame.rule == rule(STILL) && !self.has_quit() {
                    // A rewind that had not ended could be cancelled, and leave the dot in the past.
                    self.workspace.run_commands([Command::GoTo { generation: frame.span.1.clone(), continues: false }]);
                    // Beyond any soup around the earlier ones, since the pencil erases a live cell.
                    let place = (5000 + 100 * self.drawn.len() as i64, 0);
                    self.workspace.dot(place.0, place.1);
                    self.drawn.push(place);
                }
            }
            UserAction::TrySoup => {
                self.workspace.run_commands([Command::CancelWork]);
                let tab = self.workspace.tab().id;
                self.workspace.run_commands([Command::RandomFill { reseeds: false }]);
                if self.workspace.tab().id == tab {
                    self.workspace.run_commands([Command::Undo]);
                }
            }
            UserAction::Do(command) => drop(self.workspace.perform(command)),
            UserAction::Open(name) => drop(self.workspace.perform(Command::Open(Source::File(self.path(name))))),
            UserAction::SaveAs(name) => {
                self.workspace.perform(Command::Choose(Purpose::Save));
                self.workspace.perform(Command::Answer(Answer::Path(self.path(name).to_str().unwrap().into())));
            }
        }
        if self.has_quit() {
            self.restart();
        }
    }
}

proptest! {
    #![proptest_config(testing::seeded(testing::fuzz_cases(60)))]

    #[test]
    fn what_was_drawn_is_always_in_a_saved_file_or_a_recovery_file(actions in proptest::collection::vec(action(), 1..50)) {
        let folder = tempfile::tempdir().unwrap();
        let mut session = Session { workspace: guarded(&folder, STILL), folder, drawn: Vec::new(), fresh_names: 0 };
        for action in actions {
            session.perform(action);
        }
        session.workspace.finish_recovery_files();
        let Session { workspace, folder, drawn, .. } = session;
        drop(workspace);
        let files = [files_in(folder.path()), files_in(&folder.path().join("recovery"))].concat();
        let kept: BTreeSet<_> = files.iter().flat_map(|path| positions(&saved(path))).collect();
        prop_assert_eq!(drawn.iter().filter(|place| !kept.contains(place)).collect::<Vec<_>>(), Vec::<&(i64, i64)>::new());
    }
}
