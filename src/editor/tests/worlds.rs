//! Running, exporting and refusing, in one tab.

use super::*;
use crate::Soup;
use crate::editor::file_dialog::{Extent, PictureRequest};
use crate::simulation::Seed;
use crate::testing::noise;

#[test]
fn after_a_panic_in_the_worker_the_pattern_can_be_saved() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = open(launch(pattern(R_PENTOMINO), "B3/S23"));
    workspace.run_commands([Command::BigStep]);
    let before = workspace.world().0;
    let path = folder.path().join("a.rle");
    workspace.tab_mut().worker.send(Order::Inspect(|_| panic!("as ordered")));
    workspace.give_path(Purpose::Save, &path);
    assert!(workspace.notice_texts().contains("internal error stopped the simulation: as ordered"));
    assert_eq!(saved(&path), before);
}

#[test]
fn a_refused_file_or_grid_leaves_the_world() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.rle");
    std::fs::write(&path, "x = 3, y = 1, rule = B9/S\n3o!").unwrap();
    let mut workspace = open(launch(pattern(GLIDER), "B3/S23"));
    let before = workspace.world();
    workspace.run_commands([Command::Open(Source::File(path)), Command::SetRule(rule("B3/S23:T2000000000"))]);
    assert!(
        workspace.notice_texts().contains("line 1") && workspace.notice_texts().contains("available"),
        "{}",
        workspace.notice_texts()
    );
    assert_eq!(workspace.world(), before);
}

#[test]
fn a_smaller_grid_asks_before_it_cuts() {
    let mut workspace = open(launch(pattern("30o!"), "B3/S23"));
    for (answer, population) in [(Answer::Cancel, 30_u8), (Answer::Yes, 10)] {
        workspace.run_commands([Command::SetRule(rule("B3/S23:P20,20"))]);
        assert!(matches!(workspace.question(), Some(Question::Cut(.., cells)) if *cells == 20_u8.into()));
        workspace.run_commands([Command::Answer(answer)]);
        assert_eq!(workspace.world().0.population(), population.into());
    }
}

#[test]
fn a_format_that_drops_the_rule_is_asked_about_before_writing() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = open(launch(pattern(GLIDER), "B36/S23"));
    let path = folder.path().join("a.cells");
    workspace.give_path(Purpose::Save, &path);
    assert!(matches!(workspace.question(), Some(Question::Lossy(..))) && !path.exists());
    workspace.run_commands([Command::Answer(Answer::Yes)]);
    assert_eq!(saved(&path), pattern(GLIDER));
}

#[test]
fn a_run_stops_exactly_where_the_world_dies_or_repeats() {
    for (name, generation, words) in [
        ("diehard", 130, "dies at generation 130"),
        ("pi-heptomino", 173, "repeats from generation 173, with period 2"),
    ] {
        let mut workspace = open(launch(crate::library::find(name).unwrap().document().pattern, "B3/S23"));
        workspace.perform(Command::SetModes(Modes {
            speed: Speed::Unlimited,
            stops_when_stable: true,
            ..Modes::default()
        }));
        workspace.request_frames();
        workspace.perform(Command::RunOrPause);
        workspace.wait_until(|workspace| !workspace.is_running() && !workspace.notices.all().is_empty());
        assert!(workspace.notice_texts().contains(words), "{}", workspace.notice_texts());
        assert_eq!(workspace.world().2, generation.into());
    }
}

#[test]
fn a_reversible_world_runs_backwards_past_its_start() {
    let mut workspace = open(launch(noise(&Rect::sized(Point::new(-9, -9), 18, 18), 4, 1), "B3/S23SecondOrder:T30,30"));
    let before = workspace.world();
    workspace.perform(Command::SetModes(Modes { speed: Speed::Steady(1e3), runs_backwards: true, ..Modes::default() }));
    workspace.request_frames();
    workspace.perform(Command::RunOrPause);
    workspace.wait_until(|workspace| workspace.tab().frame.generation < (-20).into());
    workspace.run_commands([Command::StepBack, Command::GoTo { generation: 0.into(), continues: false }]);
    assert_eq!(workspace.world(), before);
}

#[test]
fn stop_cancels_a_journey_at_a_whole_generation() {
    // A smaller grid would be seen to repeat, and arrive at once.
    let mut workspace = open(launch(pattern(GLIDER), "B3/S23:T1024,1024"));
    workspace.perform(Command::GoTo { generation: BigInt::from(1) << 80, continues: false });
    workspace.wait_until(|workspace| workspace.activity().is_some());
    workspace.perform(Command::Stop);
    let (cells, _, generation) = workspace.world();
    assert!(generation > BigInt::ZERO);
    // The glider comes round every 4,096 generations.
    workspace.run_commands([Command::GoTo { generation: generation % 4096, continues: false }]);
    assert_eq!(workspace.world().0, cells);
}

#[test]
fn exports_and_the_graph_leave_the_world_alone() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = open(launch(pattern(R_PENTOMINO), "B3/S23"));
    workspace.run_commands([Command::Step, Command::Step]);
    let before = workspace.world();
    workspace.give_path(Purpose::Csv, &folder.path().join("graph"));
    assert_eq!(
        std::fs::read_to_string(folder.path().join("graph.csv")).unwrap(),
        "generation,population\n0,5\n1,6\n2,7\n"
    );
    let picture = PictureRequest {
        is_animated: true,
        extent: Extent::Everything,
        cell_size: None,
        frames: 3,
        ..Default::default()
    };
    workspace.give_path(Purpose::Picture(picture), &folder.path().join("a.gif"));
    assert_eq!(
        gif::Decoder::new(std::fs::File::open(folder.path().join("a.gif")).unwrap()).unwrap().into_iter().count(),
        3
    );
    assert_eq!(workspace.world(), before);
}

#[test]
fn a_folder_of_patterns_is_listed_with_its_subfolders() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("guns")).unwrap();
    for name in ["guns/b.RLE", "a.mc.gz", "notes.pdf"] {
        std::fs::write(folder.path().join(name), GLIDER).unwrap();
    }
    let mut workspace = open(launch(Pattern::default(), "B3/S23"));
    workspace.give_path(Purpose::Folder, folder.path());
    assert_eq!(
        workspace.folders().unwrap()[0].files.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        ["a.mc.gz", "guns/b.RLE"]
    );
}

#[test]
fn the_panel_shows_the_seed_and_density_of_the_soup_that_was_asked_for() {
    let mut asked = launch(Pattern::default(), "B3/S23:T40,30");
    asked.start.seed = Seed::Soup(Soup::new(0.2, 7), Rect::sized(Point::new(-20, -15), 40, 30));
    let mut workspace = open(asked);
    assert_eq!((workspace.toolbox().seed, workspace.settings().density_percent), (7, 20));
    let soup = workspace.world();
    workspace.run_commands([Command::Step, Command::RandomFill { reseeds: false }]);
    assert_eq!(workspace.world(), soup);
}

#[test]
fn a_benchmark_is_not_disturbed_by_frames_and_leaves_the_world() {
    let mut workspace = open(launch(pattern(GLIDER), "B3/S23"));
    let before = workspace.world();
    let benchmark = Command::Benchmark(crate::benchmark::BenchmarkRequest { side: 256, checks_kernels: false });
    workspace.perform(benchmark.clone());
    assert_eq!((workspace.poll(Instant::now()), workspace.can(&benchmark)), (None, false));
    workspace.perform(Command::CancelWork);
    assert_eq!(workspace.world(), before);
}

#[test]
fn the_view_visits_each_cluster_in_turn() {
    let corners = [Point::new(0, 0), Point::new(100_000, 50_000)];
    let blocks = pattern("2o$2o!").overlaid(&pattern("2o$2o!").translated(&corners[1]));
    let mut workspace = open(launch(blocks, "B3/S23"));
    let mut visited = Vec::new();
    for _ in 0..3 {
        workspace.run_commands([Command::NextCluster]);
        workspace.wait_until(|workspace| workspace.tab().view.next_camera_move.is_none());
        let in_view = workspace.tab().view.camera.visible(0.0);
        visited.push(corners.each_ref().map(|corner| in_view.contains(corner)));
    }
    assert_eq!(visited, [[true, false], [false, true], [true, false]]);
}
