//! Random commands in one tab.

use super::*;
use crate::editing::selection_edit::SelectionEdit;
use crate::editing::symmetry::Symmetry;
use crate::editing::tools::{Tool, Toolbox};
use crate::{EngineKind, Turn, testing};
use proptest::prelude::*;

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
        Tool::Fill,
        Tool::Select,
        Tool::Select,
        Tool::Lasso,
    ];
    let mut commands = vec![Command::Step, Command::BigStep, Command::StepBack, Command::Reset, Command::Clear];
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
    commands.extend(
        [SelectionEdit::Invert, SelectionEdit::ClearOutside, SelectionEdit::Advance, SelectionEdit::AdvanceOutside]
            .map(Command::EditSelection),
    );
    commands.extend(Symmetry::all_on(Default::default()).step_by(8).map(Command::SetSymmetry));
    commands.extend(["B36/S23:T70,50", "345/2/4:K70*,50", "B3/S23:M80,60"].map(|text| Command::SetRule(rule(text))));
    let place = || (-40..40_i64, -30..30_i64);
    prop_oneof![
        (prop::sample::select(tools.to_vec()), prop::bool::weighted(0.8), place(), place())
            .prop_map(|(tool, is_left, from, to)| Deed::Drag(tool, is_left, from, to)),
        prop::sample::select(commands).prop_map(Deed::Do),
    ]
}

fn commit(workspace: &mut Workspace, deed: Deed) {
    match deed {
        Deed::Drag(tool, is_left, from, to) => {
            workspace.perform(Command::SetToolbox(Toolbox { tool, ..workspace.toolbox() }));
            workspace.drag(if is_left { Button::Left } else { Button::Right }, from, to);
        }
        Deed::Do(command) => drop(workspace.perform(command)),
    }
    workspace.perform(Command::Answer(Answer::Yes));
}

proptest! {
    #![proptest_config(testing::seeded(40))]

    #[test]
    fn any_commands_undone_restore_the_world(deeds in proptest::collection::vec(deed(), 1..25), is_plane: bool) {
        let mut workspace = open(launch(pattern(R_PENTOMINO), if is_plane { "B3/S23" } else { "B3/S23:T70,50" }));
        let before = workspace.world();
        for deed in deeds {
            commit(&mut workspace, deed);
            workspace.settle();
        }
        let after = workspace.world();
        let mut undos = 0;
        while workspace.tab().frame.can_undo {
            workspace.run_commands([Command::Undo]);
            undos += 1;
        }
        prop_assert_eq!(workspace.world(), before);
        prop_assert!(!workspace.tab().is_unsaved());
        workspace.run_commands(vec![Command::Redo; undos]);
        prop_assert_eq!(workspace.world(), after);
    }
}

/// Random commands on a running world. Its history is then replayed on the reference engine.
fn soak(engine: Option<EngineKind>) {
    use proptest::strategy::ValueTree;
    let mut runner = proptest::test_runner::TestRunner::new(testing::seeded(1));
    let options =
        Options { gpu: crate::gpu::GpuProvider::new(Default::default()), ..Options::default().with_engine(engine) };
    let provider = Arc::downgrade(&options.gpu);
    let mut workspace = open(Launch { options, ..launch(pattern(R_PENTOMINO), "B3/S23:T70,50") });
    workspace.perform(Command::SetModes(Modes { speed: Speed::Steady(300.0), ..Modes::default() }));
    let mut settings = workspace.settings().clone();
    settings.history_mebibytes = 1;
    workspace.perform(Command::SetSettings(Box::new(settings)));
    for _ in 0..400 {
        workspace.tab_mut().set_running(true);
        commit(&mut workspace, deed().new_tree(&mut runner).unwrap().current());
        workspace.settle();
        workspace.scene(workspace.tab().id, [0.0; 2]);
    }
    workspace.perform(Command::CancelWork);
    let reached = workspace.world();
    workspace.tab_mut().worker.send(Order::SetEngine(Some(EngineKind::Reference)));
    workspace.tab_mut().worker.send(Order::Inspect(|world| {
        assert!(world.history().bytes() <= 1 << 20);
        world.history_mut().drop_checkpoints();
        world.rebuild().unwrap();
    }));
    assert_eq!(workspace.world(), reached);
    assert_eq!(workspace.tab().frame.engine, Some(EngineKind::Reference));
    assert!(workspace.notices.all().iter().all(|notice| !notice.is_failure()), "{}", workspace.notice_texts());
    drop(workspace);
    // A job's thread may hold its copy of the options for a moment after it has answered.
    // The limit only turns a hang into a failure.
    let start = Instant::now();
    while provider.strong_count() > 0 {
        assert!(start.elapsed() < Duration::from_secs(120), "the graphics device was never released");
        std::thread::sleep(Duration::from_millis(2));
    }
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
