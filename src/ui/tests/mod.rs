//! The whole interface, driven through its widgets and judged by the cells.

mod aiming;
mod construction;
mod first_minute;
mod main_jobs;
mod rules;
mod searches;
mod selections;
mod set_up;
mod solver;

use super::Interface;
use super::commands::{self, GROUPS};
use crate::editor::tests::launch;
use crate::editor::{Launch, Workspace};
use crate::testing::{GLIDER, R_PENTOMINO, pattern, positions};
use crate::{Pattern, Point};
use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use std::sync::Arc;

type Cell = (i64, i64);

struct User(Harness<'static, Option<Interface>>);

impl User {
    fn with(launch: Launch, size: [f32; 2], scale: f32) -> Self {
        let mut user = Self::before_the_hints(launch, size, scale);
        user.click("Got it");
        user
    }

    fn before_the_hints(launch: Launch, size: [f32; 2], scale: f32) -> Self {
        let mut workspace = Some(Workspace::new(launch, Arc::new(|| {})).unwrap());
        let show = move |ui: &mut egui::Ui, state: &mut Option<Interface>| match (workspace.take(), state) {
            // The fonts arrive with the next frame.
            (Some(workspace), state) => *state = Some(Interface::new(workspace, ui.ctx())),
            (None, state) => state.as_mut().unwrap().show(ui),
        };
        let mut user = Self(Harness::builder().with_size(size).with_pixels_per_point(scale).build_ui_state(show, None));
        user.settle();
        user
    }

    fn new(cells: &str, rule: &str) -> Self {
        Self::with(
            launch(if cells.is_empty() { Pattern::default() } else { pattern(cells) }, rule),
            [1280.0, 800.0],
            1.0,
        )
    }

    fn interface(&mut self) -> &mut Interface {
        self.0.state_mut().as_mut().unwrap()
    }

    fn settle(&mut self) {
        for _ in 0..3 {
            self.0.step();
            self.interface().workspace.settle();
        }
    }

    fn cells(&mut self) -> Vec<Cell> {
        positions(&self.interface().workspace.world().0)
    }

    fn rule_and_generation(&mut self) -> String {
        let (_, rule, generation) = self.interface().workspace.world();
        format!("{rule} at {generation}")
    }

    fn click(&mut self, label: &str) {
        if !self.0.ctx.content_rect().shrink2(vec2(0.0, 40.0)).contains_rect(self.0.get_by_label(label).rect()) {
            self.0.get_by_label(label).scroll_to_me();
            self.0.run_steps(4);
        }
        self.0.get_by_label(label).click();
        self.settle();
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    fn send(&mut self, event: Event) {
        self.0.event(event);
        self.settle();
    }

    fn position(&mut self, (x, y): Cell) -> Pos2 {
        let canvas = self.interface().canvas();
        let workspace = &self.interface().workspace;
        let [x, y] = workspace
            .tab()
            .view
            .camera
            .pixel_of(&Point::new(x, y), [0.5; 2])
            .map(|pixels| (pixels / workspace.host.display_scale) as f32);
        canvas.min + vec2(x, y)
    }

    fn drag_between(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        let click = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        for event in [Event::PointerMoved(from), click(from, true), Event::PointerMoved(to), click(to, false)] {
            self.0.event(event);
        }
        self.settle();
    }

    fn drag(&mut self, from: Cell, to: Cell) {
        let [from, to] = [from, to].map(|cell| self.position(cell));
        self.drag_between(PointerButton::Primary, from, to);
    }
}

fn picture(rle: &str) -> Vec<Cell> {
    positions(&pattern(rle))
}

#[test]
fn the_pencil_leaves_no_gaps_and_the_right_button_erases_at_any_scale() {
    for scale in [1.0, 1.25, 1.5, 2.0] {
        let mut user = User::with(launch(Pattern::default(), "Life"), [800.0, 600.0], scale);
        user.drag((0, 0), (6, 6));
        assert_eq!(user.cells(), (0..=6).map(|step| (step, step)).collect::<Vec<_>>());
        let [from, to] = [(1, 1), (5, 5)].map(|cell| user.position(cell));
        user.drag_between(PointerButton::Secondary, from, to);
        assert_eq!(user.cells(), [(0, 0), (6, 6)]);
        user.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(user.cells().len(), 7);
    }
}

#[test]
fn each_shape_tool_draws_its_shape() {
    for (tool, to, expected) in
        [("Line", (4, 0), "5o!"), ("Rectangle", (3, 2), "4o$o2bo$4o!"), ("Ellipse", (4, 4), "b3o$o3bo$o3bo$o3bo$b3o!")]
    {
        let mut user = User::new("", "Life");
        user.click(tool);
        user.drag((0, 0), to);
        assert_eq!(user.cells(), picture(expected), "{tool}");
    }
}

#[test]
fn the_eraser_takes_the_brush_size() {
    let mut user = User::new("6o$6o$6o$6o$6o$6o!", "Life");
    user.interface().with_settings(|settings| settings.brush_size = 4);
    user.click("Eraser");
    user.drag((3, 3), (3, 3));
    assert_eq!(user.cells(), picture("6o$2o2b2o$o4bo$o4bo$2o2b2o$6o!"));
}

#[test]
fn the_spray_scatters_cells_near_its_path() {
    let mut user = User::new("", "Life");
    user.key(Key::F6);
    user.drag((-20, 0), (20, 0));
    let cells = user.cells();
    assert!((20..200).contains(&cells.len()) && cells.iter().all(|(x, y)| x.abs() <= 24 && y.abs() <= 4), "{cells:?}");
}

#[test]
fn the_pan_tool_moves_the_view_and_no_cell() {
    let mut user = User::new(GLIDER, "Life");
    user.click("Pan");
    let target = user.position((9, 5));
    user.drag((0, 0), (9, 5));
    assert!(user.position((0, 0)).distance(target) < 0.01);
    assert_eq!(user.cells(), picture(GLIDER));
}

#[test]
fn a_drag_that_starts_on_a_panel_paints_nothing() {
    let mut user = User::new("", "Life");
    let from = user.0.get_by_label("Generation").rect().center();
    let to = user.position((0, 0));
    user.drag_between(PointerButton::Primary, from, to);
    user.click("File");
    user.drag((0, 0), (3, 0));
    assert_eq!(user.cells(), []);
}

#[test]
fn symmetry_and_the_state_picker_apply_to_strokes() {
    let mut user = User::new("", "345/2/4:P20,20");
    for label in ["All symmetries", "Both mirrors, even", "State to draw", "State 3"] {
        user.click(label);
    }
    user.drag((2, 5), (2, 5));
    assert_eq!(
        user.interface().workspace.world().0,
        Pattern::from_cells([(2, 5, 3), (-3, 5, 3), (2, -6, 3), (-3, -6, 3)])
    );
}

#[test]
fn a_selection_is_moved_turned_and_changed() {
    let mut user = User::new("3o$o6$2o!", "Life");
    user.click("Select");
    user.drag((-2, -2), (4, 3));
    user.click("Shrink to fit");
    user.drag((1, 0), (3, 0));
    user.key(Key::ArrowDown);
    assert_eq!(user.cells(), picture("$2b3o$2bo5$2o!"));
    user.key(Key::X);
    assert_eq!(user.cells(), picture("$2b3o$4bo5$2o!"));
    user.click("Invert");
    user.click("Clear outside");
    assert_eq!(user.cells(), [(2, 2), (3, 2)]);
    for _ in 0..4 {
        user.send(Event::Text(">".into()));
    }
    assert_eq!(user.cells(), [(2, 2), (3, 2)]);
    user.interface().with_settings(|settings| settings.density_percent = 100);
    user.click("Fill at random");
    assert_eq!(user.cells(), picture("$2b3o$2b3o!"));
    user.send(Event::Cut);
    assert_eq!(user.cells(), []);
}

#[test]
fn a_nudged_selection_passes_over_other_cells() {
    let mut user = User::new("obo2b2o$5b2o!", "Life");
    user.click("Select");
    user.drag((0, 0), (2, 1));
    for _ in 0..9 {
        user.key(Key::ArrowRight);
    }
    assert_eq!(user.cells(), picture("5b2o2bobo$5b2o!"));
}

#[test]
fn a_paste_is_placed_by_keyboard_alone() {
    let mut user = User::new("", "Life");
    user.send(Event::Paste("3o!".into()));
    for key in [Key::R, Key::ArrowRight, Key::ArrowDown, Key::Enter] {
        user.key(key);
    }
    assert_eq!(user.cells(), [(1, 0), (1, 1), (1, 2)]);
}

#[test]
fn a_paste_is_turned_and_placed_in_each_mode() {
    for (presses, expected) in [(0, "3o$b2o$3o!"), (1, "3o$2bo$2bo!"), (2, "obo$b2o$3o!"), (3, "bo!")] {
        let mut user = User::new("bo$bo$2o!", "Life");
        user.send(Event::Paste("3o$o$o!".into()));
        user.send(Event::Text(">".into()));
        for _ in 0..presses {
            user.key(Key::M);
        }
        user.drag((1, 1), (1, 1));
        assert_eq!(user.cells(), picture(expected), "{presses}");
    }
}

#[test]
fn pasted_text_that_names_another_rule_offers_it() {
    let mut user = User::new("", "B2/S:T40,40");
    user.send(Event::Paste(GLIDER.into()));
    assert!(user.0.query_by_label_contains("switch to").is_none());
    user.send(Event::Paste("x = 3, y = 1, rule = B36/S23\n3o!".into()));
    user.click("It was made for B36/S23: switch to that rule");
    assert_eq!(user.rule_and_generation(), "B36/S23:T40,40 at 0");
}

#[test]
fn the_world_tab_changes_rule_and_boundary_and_keeps_the_cells() {
    let mut user = User::new(GLIDER, "Life");
    for label in ["Birth 6", "Survival 2", "Klein"] {
        user.click(label);
    }
    assert_eq!(user.rule_and_generation(), "B36/S3:K256*,256 at 0");
    user.click("Rule");
    user.press(Modifiers::COMMAND, Key::A);
    user.send(Event::Text("B3/S2x".into()));
    assert!(user.0.query_by_label("B3/S2x").is_some(), "the fault is not shown");
    user.press(Modifiers::COMMAND, Key::A);
    user.send(Event::Text("day & night".into()));
    user.key(Key::Enter);
    user.click("Width");
    user.send(Event::Text("30".into()));
    user.key(Key::Enter);
    assert_eq!(user.rule_and_generation(), "B3678/S34678:K30*,256 at 0");
    user.click("Infinite");
    assert_eq!((user.rule_and_generation(), user.cells()), ("B3678/S34678 at 0".into(), picture(GLIDER)));
}

#[test]
fn keys_and_the_timeline_move_through_time() {
    let mut user = User::new(R_PENTOMINO, "Life");
    for key in [Key::Tab, Key::Tab, Key::Space, Key::Space, Key::Backspace] {
        user.key(key);
    }
    assert_eq!(user.rule_and_generation(), "B3/S23 at 201");
    let rail = user.0.get_by_label("Timeline").rect();
    user.drag_between(PointerButton::Primary, rail.center(), rail.left_center());
    assert_eq!(user.cells(), picture(R_PENTOMINO));
    user.press(Modifiers::COMMAND, Key::Z);
    user.key(Key::G);
    user.send(Event::Text("+1e3".into()));
    user.key(Key::Enter);
    assert_eq!((user.rule_and_generation(), user.cells().len()), ("B3/S23 at 1201".into(), 116));
}

#[test]
fn the_library_stamps_and_the_analysis_names() {
    let mut user = User::new("", "Life");
    user.click("Library");
    user.click("Search the library");
    user.send(Event::Text("pulsar".into()));
    user.click("Stamp pulsar");
    user.drag((0, 0), (0, 0));
    for label in ["Analyse", "Identify", "Census after settling"] {
        user.click(label);
    }
    assert!(user.0.query_by_label("Oscillator of period 3").is_some() && user.0.query_by_label("pulsar").is_some());
}

#[test]
fn tabs_are_made_chosen_dragged_paired_and_closed() {
    let mut user = User::new(GLIDER, "Life");
    let names =
        |user: &mut User| user.interface().workspace.tabs().iter().map(|tab| tab.file.name()).collect::<Vec<_>>();
    user.click("Duplicate the tab");
    user.drag((9, 9), (9, 9));
    user.press(Modifiers::CTRL, Key::Tab);
    assert_eq!(user.cells(), picture(GLIDER));
    let [from, to] = ["Tab Untitled", "Tab Untitled copy"].map(|label| user.0.get_by_label(label).rect());
    user.send(Event::PointerMoved(from.left_center() + vec2(5.0, 0.0)));
    let click = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    for event in [
        click(from.left_center() + vec2(5.0, 0.0), true),
        Event::PointerMoved(to.right_center()),
        click(to.right_center(), false),
    ] {
        user.send(event);
    }
    assert_eq!(names(&mut user), ["Untitled copy", "Untitled"]);

    user.click("Side by side");
    user.click("Run in step");
    let left = user.interface().canvases[0].1.center();
    user.drag_between(PointerButton::Primary, left, left);
    assert_eq!(user.cells().len(), 6, "choosing a side drew on it");
    user.key(Key::Space);
    assert!(user.interface().workspace.tabs().iter().all(|tab| tab.frame.generation == 1.into()));
    user.click("Close Untitled copy");
    user.click("Discard");
    assert_eq!((names(&mut user), user.interface().canvases.len()), (vec!["Untitled".to_owned()], 1));
}

/// The harness itself fails on a missing glyph or an unlabelled control.
#[test]
fn every_menu_tab_and_dialog_shows_within_a_small_window() {
    // With little memory, the benchmark that starts with its dialog has a small grid.
    let options = crate::Options { memory_limit: 1 << 22, ..Default::default() };
    let mut user = User::with(Launch { options, ..launch(pattern(GLIDER), "LifeHistory:T40,40") }, [800.0, 600.0], 1.0);
    let window = egui::Rect::from_min_size(Pos2::ZERO, vec2(800.0, 600.0));
    for group in GROUPS.iter().filter(|group| group.is_menu) {
        user.click(group.title);
        assert!(
            group
                .entries()
                .all(|entry| user.0.get_all_by_label(entry.label).any(|item| window.contains_rect(item.rect()))),
            "{}",
            group.title
        );
        user.key(Key::Escape);
    }
    for entry in commands::entries()
        .filter(|entry| matches!(entry.action, commands::Action::Show(_) | commands::Action::Open(_)))
    {
        // The benchmark would run for a long time, so this takes frames without waiting for it.
        user.0.key_press_modifiers(entry.shortcuts[0].modifiers, entry.shortcuts[0].logical_key);
        user.0.run_steps(3);
        assert!(user.interface().canvas().width() > 430.0);
        assert!(user.0.query_all_by_label("Close").all(|close| window.contains_rect(close.rect())), "{}", entry.label);
        user.key(Key::Escape);
        assert_eq!(user.interface().dialog, None);
    }
    user.key(Key::H);
    assert!(user.interface().canvas().width() > 780.0 && user.0.query_by_label("File").is_none());
}
