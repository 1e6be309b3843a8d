//! Painting in a running world, and the frames that the window gets.

use super::*;
use crate::EngineKind;
use crate::engine::Picture;

const BLOCK: &str = "2o$2o!";

impl Workspace {
    fn pixel_at(&self, x: i64, y: i64) -> [f64; 2] {
        self.tab().view.camera.pixel_of(&Point::new(x, y), [0.5; 2])
    }

    fn let_run_for(&mut self, generations: u32) {
        let later = &self.tab().frame.generation + generations;
        self.wait_until(|workspace| workspace.tab().frame.generation >= later);
    }

    /// Runs the world, and holds the pencil down along a row while it does.
    fn paint_while_running(&mut self, is_shift_held: bool) {
        self.tab_mut().modes.speed = Speed::Steady(300.0);
        self.perform(Command::RunOrPause);
        self.let_run_for(1);
        self.perform(Command::Press { at: self.pixel_at(-12, 8), button: Button::Left, is_shift_held });
        for x in [-6, 0, 6] {
            self.perform(Command::PointAt(Some(self.pixel_at(x, 8))));
            self.let_run_for(6);
        }
    }
}

#[test]
fn paint_comes_alive_under_the_brush_and_is_one_undo_step() {
    let mut workspace = open(launch(pattern(BLOCK), "B3/S23:T40,40"));
    workspace.paint_while_running(false);
    assert!(workspace.tab().frame.edits.len() > 1, "the stroke waited for its release");
    workspace.run_commands([Command::Release(Button::Left), Command::RunOrPause]);
    let painted = workspace.world();
    workspace.run_commands([Command::Reset]);
    assert_eq!(workspace.world().0, pattern(BLOCK));
    workspace.run_commands([Command::GoTo { generation: painted.2.clone(), continues: false }]);
    assert_eq!(workspace.world(), painted);
    workspace.run_commands([Command::Undo, Command::Undo, Command::Undo]);
    assert_eq!(workspace.world().0, pattern(BLOCK));
    assert!(workspace.tab().frame.edits.is_empty());
}

#[test]
fn with_shift_a_stroke_waits_for_its_release() {
    let mut workspace = open(launch(pattern(BLOCK), "B3/S23:T40,40"));
    workspace.paint_while_running(true);
    assert!(workspace.tab().frame.edits.is_empty());
    workspace.run_commands([Command::Release(Button::Left), Command::RunOrPause]);
    assert_eq!(workspace.tab().frame.edits.len(), 1);
}

#[test]
fn a_world_that_has_settled_at_unlimited_speed_pauses_and_says_so() {
    for (cells, spelling, words) in [
        ("3o!", "B3/S23", "period 2"),
        (R_PENTOMINO, "B3/S23", "spaceships"),
        (BLOCK, "B3/S23:T40,40", "nothing changes"),
    ] {
        let mut workspace = open(Launch { speed: Some(Speed::Unlimited), ..launch(pattern(cells), spelling) });
        workspace.perform(Command::RunOrPause);
        workspace.wait_until(|workspace| workspace.tab().frame.has_settled);
        assert!(workspace.notice_texts().contains(words), "{}", workspace.notice_texts());
        assert!(!workspace.is_running() && workspace.tab().frame.generation < 100_000.into());
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_gpu_engines_pictures_stay_on_the_device_in_every_theme() {
    use clap::ValueEnum;
    let options = Options { engine: Some(EngineKind::Gpu), ..Options::default() };
    let mut workspace = open(Launch { options, ..launch(pattern(GLIDER), "B3/S23:K16*,12") });
    workspace.run_commands([Command::FitGrid]);
    for &theme in crate::render::theme::Theme::value_variants() {
        workspace.run_commands([Command::SetTheme(theme), Command::Step]);
        workspace.wait_until(|workspace| !workspace.tab().frame.beyond.is_empty());
        let scene = workspace.scene(workspace.tab().id, [0.0; 2]).unwrap();
        assert!(scene.layers.iter().all(|layer| matches!(layer.cells.picture, Picture::Gpu(_))), "{theme:?}");
    }
}
