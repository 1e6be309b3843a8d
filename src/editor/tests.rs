use super::command::{Command, Source};
use super::files::{Answer, Purpose};
use super::study::{Extent, Picture};
use super::symmetry::Symmetry;
use super::tools::Tool;
use super::*;
use crate::format::{self, Document, ReadOptions};
use crate::pattern::Turn;
use crate::testing::{self, GLIDER, R_PENTOMINO, noise, pattern, rule};
use crate::{BigInt, EngineKind, Pattern, Point, Rule};
use proptest::prelude::*;
use std::path::Path;

pub(crate) fn launch(cells: Pattern, text: &str) -> Launch {
    Launch {
        start: Document::new(cells, rule(text)).into(),
        options: Options::default(),
        theme: None,
        is_paused: true,
        is_opening: false,
        settings_path: None,
        recovery_folder: None,
        has_file_dialogs: false,
    }
}

fn open(launch: Launch) -> Editor {
    let mut editor = Editor::new(launch, Arc::new(|| {})).unwrap();
    editor.camera.size = [400.0, 300.0];
    editor.move_camera(0.0);
    editor.wait_until(|editor| editor.frame.picture.is_some());
    editor
}

impl Editor {
    /// The limit only turns a hang into a failure.
    pub(crate) fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        self.send_wishes();
        loop {
            self.poll(Instant::now());
            if is_done(self) {
                break;
            }
            assert!(
                start.elapsed() < Duration::from_secs(120),
                "it never happened; notices: {:?}",
                self.notice_texts()
            );
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    pub(crate) fn settle(&mut self) {
        self.wait_until(|editor| !editor.is_working());
    }

    pub(crate) fn world(&mut self) -> (Pattern, Rule, BigInt) {
        self.settle();
        let document = self.snapshot(None)().unwrap().document;
        self.settle();
        (document.pattern, document.rule, document.generation)
    }

    pub(crate) fn notice_texts(&self) -> String {
        self.notices.iter().map(|notice| notice.text.as_str()).collect()
    }

    fn run_commands(&mut self, commands: impl IntoIterator<Item = Command>) {
        for command in commands {
            self.perform(command);
            self.settle();
        }
    }

    fn drag(&mut self, button: Button, from: (i64, i64), to: (i64, i64)) {
        let [from, to] = [from, to].map(|(x, y)| self.camera.pixel_of(&Point::new(x, y), [0.5; 2]));
        self.press(from, button, false);
        self.move_to(to);
        self.release(button);
    }

    fn give_path(&mut self, purpose: Purpose, path: &Path) {
        self.question = Some(Question::Path(purpose, path.to_str().unwrap().into()));
        self.run_commands([Command::Answer(Answer::Yes)]);
    }
}

fn saved(path: &Path) -> Pattern {
    format::open(path, &ReadOptions::default()).unwrap().pattern
}

#[derive(Clone, Debug)]
enum Deed {
    Drag(Tool, bool, (i64, i64), (i64, i64)),
    Do(Command),
}

fn deed() -> impl Strategy<Value = Deed> {
    let tools = [
        Tool::Pencil,
        Tool::Eraser,
        Tool::Spray,
        Tool::Line,
        Tool::Rectangle,
        Tool::Ellipse,
        Tool::Select,
        Tool::Select,
    ];
    let mut commands = vec![
        Command::Step,
        Command::BigStep,
        Command::StepBack,
        Command::Reset,
        Command::Clear,
        Command::RandomFill { reseeds: false },
    ];
    commands.extend([
        Command::Cut,
        Command::FillSelection,
        Command::SelectAll,
        Command::Shrink,
        Command::Nudge(1, 0),
        Command::NextPasteMode,
    ]);
    commands.extend([
        Command::Turn(Turn::Clockwise),
        Command::Turn(Turn::FlipY),
        Command::Stamp(Source::Library("pulsar")),
    ]);
    commands.extend([Rework::Invert, Rework::ClearOutside].map(Command::Rework));
    commands.extend([Symmetry::QuarterTurn, Symmetry::None].map(Command::SetSymmetry));
    commands.extend(["B36/S23:T70,50", "345/2/4:K70*,50", "B3/S23:M80,60"].map(|text| Command::SetRule(rule(text))));
    let place = || (-40..40_i64, -30..30_i64);
    prop_oneof![
        (prop::sample::select(tools.to_vec()), prop::bool::weighted(0.8), place(), place())
            .prop_map(|(tool, is_left, from, to)| Deed::Drag(tool, is_left, from, to)),
        prop::sample::select(commands).prop_map(Deed::Do),
    ]
}

fn commit(editor: &mut Editor, deed: Deed) {
    match deed {
        Deed::Drag(tool, is_left, from, to) => {
            editor.tool = tool;
            editor.drag(if is_left { Button::Left } else { Button::Right }, from, to);
        }
        Deed::Do(command) => editor.perform(command),
    }
    editor.perform(Command::Answer(Answer::Yes));
}

proptest! {
    #![proptest_config(testing::seeded(40))]

    #[test]
    fn any_commands_undone_restore_the_world(deeds in proptest::collection::vec(deed(), 1..25), is_plane: bool) {
        let mut editor = open(launch(pattern(R_PENTOMINO), if is_plane { "B3/S23" } else { "B3/S23:T70,50" }));
        let before = editor.world();
        for deed in deeds {
            commit(&mut editor, deed);
            editor.settle();
        }
        let after = editor.world();
        let mut undos = 0;
        while editor.frame.can_undo {
            editor.run_commands([Command::Undo]);
            undos += 1;
        }
        prop_assert_eq!(editor.world(), before);
        prop_assert!(!editor.is_unsaved());
        editor.run_commands(vec![Command::Redo; undos]);
        prop_assert_eq!(editor.world(), after);
    }
}

/// Random commands on a running world. Its history is then replayed on the reference engine.
fn soak(engine: Option<EngineKind>) {
    use proptest::strategy::ValueTree;
    let mut runner = proptest::test_runner::TestRunner::new(testing::seeded(1));
    let options =
        Options { gpu: crate::gpu::GpuProvider::new(Default::default()), ..Options::default().with_engine(engine) };
    let provider = Arc::downgrade(&options.gpu);
    let mut editor = open(Launch { options, ..launch(pattern(R_PENTOMINO), "B3/S23:T70,50") });
    (editor.speed, editor.settings.history_mebibytes) = (Speed::Steady(300.0), 1);
    for _ in 0..400 {
        editor.set_running(true);
        commit(&mut editor, deed().new_tree(&mut runner).unwrap().current());
        editor.settle();
        editor.scene([0.0; 2]);
    }
    editor.cancel_work();
    let reached = editor.world();
    editor.worker.send(Order::SetEngine(Some(EngineKind::Reference)));
    editor.worker.send(Order::Inspect(|world| {
        assert!(world.history().bytes() <= 1 << 20);
        world.history_mut().drop_checkpoints();
        world.rebuild().unwrap();
    }));
    assert_eq!(editor.world(), reached);
    assert_eq!(editor.frame.engine, Some(EngineKind::Reference));
    assert!(
        editor.drafts.is_empty() && editor.notices.iter().all(|notice| notice.expires.is_some()),
        "{}",
        editor.notice_texts()
    );
    drop(editor);
    // A job's thread may hold its copy of the options for a moment after it has answered.
    assert!((0..5000).any(|_| (std::thread::sleep(Duration::from_millis(2)), provider.strong_count() == 0).1));
}

#[test]
fn a_soak_ends_equal_to_the_reference() {
    soak(None);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_soak_on_the_gpu_ends_equal_to_the_reference() {
    soak(Some(EngineKind::Gpu));
}

#[test]
fn after_a_panic_in_the_worker_the_pattern_can_be_saved() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = open(launch(pattern(R_PENTOMINO), "B3/S23"));
    editor.run_commands([Command::BigStep]);
    let (before, path) = (editor.world().0, folder.path().join("a.rle"));
    editor.worker.send(Order::Inspect(|_| panic!("as ordered")));
    editor.give_path(Purpose::Save, &path);
    assert!(editor.notice_texts().contains("internal error stopped the simulation: as ordered"));
    assert_eq!(saved(&path), before);
}

#[test]
fn a_refused_file_or_grid_leaves_the_world() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.rle");
    std::fs::write(&path, "x = 3, y = 1, rule = B9/S\n3o!").unwrap();
    let mut editor = open(launch(pattern(GLIDER), "B3/S23"));
    let before = editor.world();
    editor.run_commands([Command::Open(Source::File(path)), Command::SetRule(rule("B3/S23:T2000000000"))]);
    assert!(
        editor.notice_texts().contains("line 1") && editor.notice_texts().contains("available"),
        "{}",
        editor.notice_texts()
    );
    assert_eq!(editor.world(), before);
}

#[test]
fn a_smaller_grid_asks_before_it_cuts() {
    let mut editor = open(launch(pattern("30o!"), "B3/S23"));
    for (answer, population) in [(Answer::Cancel, 30_u8), (Answer::Yes, 10)] {
        editor.run_commands([Command::SetRule(rule("B3/S23:P20,20"))]);
        assert!(matches!(&editor.question, Some(Question::Cut(_, cells)) if *cells == 20_u8.into()));
        editor.run_commands([Command::Answer(answer)]);
        assert_eq!(editor.world().0.population(), population.into());
    }
}

#[test]
fn unsaved_work_is_asked_about_and_its_file_follows_undo() {
    let folder = tempfile::tempdir().unwrap();
    let (mut editor, path) = (open(launch(Pattern::default(), "B3/S23")), folder.path().join("mine.rle"));
    editor.drag(Button::Left, (0, 0), (2, 0));
    editor.run_commands([Command::Quit, Command::Answer(Answer::Yes), Command::Answer(Answer::Cancel)]);
    assert_eq!((editor.title().as_str(), editor.requests.len()), ("*Untitled - Lifeloom", 0));
    editor.give_path(Purpose::Save, &path.with_extension(""));
    assert_eq!((editor.title().as_str(), editor.requests.len()), ("mine.rle - Lifeloom", 0));

    editor.drag(Button::Left, (3, 0), (3, 0));
    editor.run_commands([Command::Open(Source::Library("glider")), Command::Answer(Answer::Yes)]);
    assert_eq!((saved(&path), editor.title().as_str()), (pattern("4o!"), "glider - Lifeloom"));
    editor.run_commands([Command::Undo, Command::Undo]);
    assert_eq!(editor.title(), "*mine.rle - Lifeloom");
}

#[test]
fn commands_in_quick_succession_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (mut editor, path) = (open(launch(pattern(GLIDER), "B3/S23")), folder.path().join("a.rle"));
    editor.give_path(Purpose::Save, &path);
    [Command::New, Command::Save].into_iter().for_each(|command| editor.perform(command));
    editor.run_commands([Command::Stop, Command::Answer(Answer::Cancel), Command::Undo]);
    assert_eq!(saved(&path), pattern(GLIDER), "another world went into the file");

    editor.perform(Command::Save);
    editor.drag(Button::Left, (9, 9), (9, 9));
    editor.run_commands([Command::Quit]);
    assert!(matches!(editor.question.take(), Some(Question::Discard(Command::Quit))) && editor.requests.is_empty());

    editor.replace_world(Command::Open(Source::Library("block")), true);
    editor.drag(Button::Left, (7, 9), (7, 9));
    assert_eq!(editor.world().0.population(), 7_u8.into());
    assert!(matches!(editor.question, Some(Question::Discard(Command::Open(_)))));
}

#[test]
fn a_drawing_stays_unsaved_behind_a_rewind_or_a_soup() {
    for command in [Command::Reset, Command::Clear, Command::RandomFill { reseeds: true }] {
        let mut editor = open(launch(pattern(GLIDER), "B3/S23"));
        editor.run_commands([command.clone(), Command::BigStep]);
        assert!(!editor.is_unsaved(), "{command:?}");
        editor.drag(Button::Left, (90, 9), (90, 9));
        editor.run_commands([command.clone()]);
        assert!(editor.is_unsaved(), "{command:?}");
    }
}

#[test]
fn a_recovery_file_outlasts_a_failure_to_restore_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("1.pattern");
    std::fs::write(&path, "x = 1, y = 1, rule = B3/S23:T2000000000\no!").unwrap();
    let mut editor =
        open(Launch { recovery_folder: Some(folder.path().into()), ..launch(Pattern::default(), "B3/S23") });
    editor.run_commands([Command::Answer(Answer::Yes), Command::Quit]);
    assert!(editor.notice_texts().contains("available") && path.exists());
}

#[test]
fn a_format_that_drops_the_rule_is_asked_about_before_writing() {
    let folder = tempfile::tempdir().unwrap();
    let (mut editor, path) = (open(launch(pattern(GLIDER), "B36/S23")), folder.path().join("a.cells"));
    editor.give_path(Purpose::Save, &path);
    assert!(matches!(editor.question, Some(Question::Lossy(..))) && !path.exists());
    editor.run_commands([Command::Answer(Answer::Yes)]);
    assert_eq!(saved(&path), pattern(GLIDER));
}

#[test]
fn work_comes_back_after_a_crash_and_not_after_a_clean_end() {
    let folder = tempfile::tempdir().unwrap();
    let start =
        || open(Launch { recovery_folder: Some(folder.path().into()), ..launch(Pattern::default(), "B36/S23:P30,30") });
    let mut crashed = start();
    crashed.drag(Button::Left, (-3, 4), (5, 4));
    let work = crashed.world();
    crashed.rescue();
    assert!(start().question.is_none(), "a live window's file was offered");
    drop(crashed);

    let mut next = start();
    next.run_commands([Command::Answer(Answer::Yes)]);
    assert_eq!((next.world(), next.is_unsaved()), (work, true));
    next.run_commands([Command::Quit, Command::Answer(Answer::No)]);
    drop(next);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_run_stops_exactly_where_the_world_dies_or_repeats() {
    for (name, generation, words) in [
        ("diehard", 130, "dies at generation 130"),
        ("pi-heptomino", 173, "repeats from generation 173, with period 2"),
    ] {
        let mut editor = open(launch(crate::library::find(name).unwrap().document().pattern, "B3/S23"));
        (editor.speed, editor.modes.stops_when_stable) = (Speed::Unlimited, true);
        editor.send_wishes();
        editor.perform(Command::RunOrPause);
        editor.wait_until(|editor| !editor.is_running() && !editor.notices.is_empty());
        assert!(editor.notice_texts().contains(words), "{}", editor.notice_texts());
        assert_eq!(editor.world().2, generation.into());
    }
}

#[test]
fn a_reversible_world_runs_backwards_past_its_start() {
    let mut editor = open(launch(noise(&Rect::sized(Point::new(-9, -9), 18, 18), 4, 1), "B3/S23SecondOrder:T30,30"));
    let before = editor.world();
    (editor.speed, editor.modes.runs_backwards) = (Speed::Steady(1e3), true);
    editor.send_wishes();
    editor.perform(Command::RunOrPause);
    editor.wait_until(|editor| editor.frame.generation < (-20).into());
    editor.run_commands([Command::StepBack, Command::GoTo { generation: 0.into(), continues: false }]);
    assert_eq!(editor.world(), before);
}

#[test]
fn stop_cancels_a_journey_at_a_whole_generation() {
    let mut editor = open(launch(pattern(GLIDER), "B3/S23:T64,64"));
    editor.perform(Command::GoTo { generation: BigInt::from(1) << 80, continues: false });
    editor.wait_until(|editor| editor.activity().is_some());
    editor.perform(Command::Stop);
    let (cells, _, generation) = editor.world();
    assert!(generation > BigInt::ZERO);
    // The glider comes round every 256 generations.
    editor.run_commands([Command::GoTo { generation: generation % 256, continues: false }]);
    assert_eq!(editor.world().0, cells);
}

#[test]
fn exports_and_the_graph_leave_the_world_alone() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = open(launch(pattern(R_PENTOMINO), "B3/S23"));
    editor.run_commands([Command::Step, Command::Step]);
    let before = editor.world();
    editor.give_path(Purpose::Csv, &folder.path().join("graph"));
    assert_eq!(
        std::fs::read_to_string(folder.path().join("graph.csv")).unwrap(),
        "generation,population\n0,5\n1,6\n2,7\n"
    );
    let picture = Picture { is_animated: true, extent: Extent::Everything, cell_size: None, frames: 3, every: 1 };
    editor.give_path(Purpose::Picture(picture), &folder.path().join("a.gif"));
    assert_eq!(
        gif::Decoder::new(std::fs::File::open(folder.path().join("a.gif")).unwrap()).unwrap().into_iter().count(),
        3
    );
    assert_eq!(editor.world(), before);
}

#[test]
fn a_folder_of_patterns_is_listed_with_its_subfolders() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("guns")).unwrap();
    for name in ["guns/b.RLE", "a.mc.gz", "notes.pdf"] {
        std::fs::write(folder.path().join(name), GLIDER).unwrap();
    }
    let mut editor = open(launch(Pattern::default(), "B3/S23"));
    editor.give_path(Purpose::Folder, folder.path());
    assert_eq!(
        editor.shelves.unwrap()[0].files.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        ["a.mc.gz", "guns/b.RLE"]
    );
}

#[test]
fn the_panel_shows_the_seed_and_density_of_the_soup_that_was_asked_for() {
    let mut asked = launch(Pattern::default(), "B3/S23:T40,30");
    asked.start.seed = Seed::Soup(Soup::new(0.2, 7), Rect::sized(Point::new(-20, -15), 40, 30));
    let mut editor = open(asked);
    assert_eq!((editor.seed, editor.settings.density_percent), (7, 20));
    let soup = editor.world();
    editor.run_commands([Command::Step, Command::RandomFill { reseeds: false }]);
    assert_eq!(editor.world(), soup);
}

#[test]
fn a_benchmark_is_not_disturbed_by_frames_and_leaves_the_world() {
    let mut editor = open(launch(pattern(GLIDER), "B3/S23"));
    let before = editor.world();
    editor.perform(Command::Benchmark);
    assert_eq!((editor.poll(Instant::now()), editor.can(&Command::Benchmark)), (None, false));
    editor.cancel_work();
    assert_eq!(editor.world(), before);
}
