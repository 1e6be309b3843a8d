//! Painting, speed, edges and huge grids, with the mouse alone, and the controls around them.

use super::*;
use crate::editing::symmetry::Symmetry;
use crate::editor::command::Command;
use crate::editor::file_dialog::Purpose;
use crate::editor::question::Question;
use crate::simulation::pacing::Speed;

#[test]
fn the_main_controls_are_in_sight_in_a_small_window() {
    let user = User::with(launch(pattern(GLIDER), "B3/S23:T64,64"), [800.0, 600.0], 1.0);
    let window = egui::Rect::from_min_size(Pos2::ZERO, vec2(800.0, 600.0));
    let labels =
        ["New soup", "Clear", "More speeds", "A brush 8 cells across", "Mirror", "16K", "Max", "Engine", "Zoom out"];
    let rects = labels.map(|label| user.0.get_by_label(label).rect());
    for (index, rect) in rects.iter().enumerate() {
        assert!(window.contains_rect(*rect), "{}", labels[index]);
        assert!(rects[..index].iter().all(|other| !other.intersects(*rect)), "{}", labels[index]);
    }
}

#[test]
fn brushes_and_symmetries_are_chosen_by_their_pictures() {
    let mut user = User::new("", "B3/S23:P40,40");
    user.click("A brush 2 cells across");
    user.click("Symmetry: Both mirrors, even");
    user.drag((5, 5), (5, 5));
    assert_eq!(user.cells().len(), 16);
    user.click("Symmetry: Both mirrors, even");
    assert_eq!(user.interface().workspace.pen().symmetry, Symmetry::NONE);
    user.click("More symmetries");
    user.click("Top and bottom, odd");
    assert_eq!(user.interface().workspace.pen().symmetry.name(), "D2_+1");
}

#[test]
fn a_speed_preset_shows_in_the_status_bar_at_once() {
    let mut user = User::new(GLIDER, "Life");
    user.click("Run or pause");
    user.click("More speeds");
    user.click("Very slow");
    assert_eq!(user.interface().workspace.tab().modes.speed, Speed::Steady(1.0));
    assert!(user.0.query_by_label("1 gen/s").is_some());
}

#[test]
fn new_edges_and_sizes_are_brought_into_view() {
    let mut user = User::new(GLIDER, "B3/S23:T1024,1024");
    let sees_all_of_the_grid = |user: &mut User| {
        let tab = user.interface().workspace.tab();
        tab.view.camera.visible(0.0).covers(&tab.frame.rule.topology().rect().unwrap())
    };
    user.interface().perform(Command::Fit);
    user.settle();
    user.click("Dead");
    user.0.run_steps(30);
    let visible = user.interface().workspace.tab().view.camera.visible(0.0);
    assert!(!crate::Rect::sized(Point::new(-512, -512), 1024, 1024).covers(&visible), "no edge is in view");
    user.click("4K");
    user.0.run_steps(30);
    assert_eq!(user.rule_and_generation(), "B3/S23:P4096,4096 at 0");
    assert!(sees_all_of_the_grid(&mut user));
}

#[test]
fn the_engine_card_says_why_and_switches() {
    let mut user = User::new(GLIDER, "B3/S23:T64,64");
    user.click("Engine");
    assert!(user.sees(", because "));
    user.click("Reference");
    assert!(user.sees("Reference, because you chose it"));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_benchmark_starts_with_its_dialog_and_ends_with_a_headline() {
    let options = crate::Options { memory_limit: 1 << 22, ..Default::default() };
    let mut user = User::with(Launch { options, ..launch(pattern(GLIDER), "Life") }, [800.0, 600.0], 1.0);
    user.click("Benchmark this computer");
    assert!(user.sees("cell updates a second on") && user.sees("times as fast as"));
    let window = egui::Rect::from_min_size(Pos2::ZERO, vec2(800.0, 600.0));
    assert!(window.contains_rect(user.0.get_by_label("Run again").rect()));
    assert!(user.interface().workspace.report().pictures.is_some());
}

#[test]
fn the_rule_search_has_the_focus_and_enter_takes_its_best_match() {
    let mut user = User::new(GLIDER, "Life");
    user.click("Named rules");
    assert!(user.sees("Featured: Seeds"));
    user.type_and_enter("highl");
    assert_eq!(user.rule_and_generation(), "B36/S23 at 0");
    assert!(user.sees("HighLife"));
}

#[test]
fn cancelled_text_is_dropped_and_stays_out_of_other_tabs() {
    let mut user = User::new(GLIDER, "B3/S23:T64,64");
    user.key(Key::G);
    user.send(Event::Text("500".into()));
    user.key(Key::Escape);
    user.key(Key::G);
    user.type_and_enter("70");
    user.click("Width");
    user.send(Event::Text("99".into()));
    user.key(Key::Escape);
    user.fill_in("Height", "48");
    assert_eq!(user.rule_and_generation(), "B3/S23:T64,48 at 70");
    user.click("Width");
    user.send(Event::Text("99".into()));
    user.click("Duplicate the tab");
    user.fill_in("Height", "50");
    assert_eq!(user.rule_and_generation(), "B3/S23:T64,50 at 70");
}

#[test]
fn a_key_straight_after_a_label_is_not_lost() {
    let mut user = User::new(GLIDER, "Life");
    user.click("Label");
    user.drag((4, 1), (4, 1));
    user.send(Event::Text("gun".into()));
    user.0.key_press(Key::Enter);
    user.key(Key::Space);
    assert_eq!(user.rule_and_generation(), "B3/S23 at 1");
}

#[test]
fn the_minimap_stays_on_the_canvas_when_a_file_opens() {
    let mut user = User::new(GLIDER, "Life");
    user.key(Key::N);
    user.interface().perform(Command::Open(crate::editor::source::Source::Library("acorn")));
    for _ in 0..4 {
        user.0.step();
        let canvas = user.interface().canvas();
        assert!(canvas.contains_rect(user.0.get_by_label("Overview").rect()));
        user.interface().workspace.settle();
    }
}

#[test]
fn quitting_lists_the_unsaved_tabs_in_one_question() {
    let mut user = User::new("", "Life");
    for _ in 0..2 {
        user.drag((0, 0), (3, 0));
        user.click("New tab");
    }
    user.press(Modifiers::COMMAND, Key::Q);
    assert!(matches!(user.interface().workspace.question(), Some(Question::DiscardAll(tabs)) if tabs.len() == 2));
    user.click("Discard all");
    assert!(user.interface().workspace.host.must_quit);
}

#[test]
fn the_look_page_switches_effects_and_resets_colours() {
    let mut user = User::new(GLIDER, "/2/3");
    let theme = user.interface().workspace.theme();
    user.interface()
        .with_settings(|settings| settings.theme_colours.entry(theme).or_default().live = Some([9, 9, 200]));
    for label in ["Look", "Trails", "Glow", "Reduce flashing"] {
        user.0.get_all_by_label(label).next().unwrap().click();
        user.settle();
    }
    let workspace = &user.interface().workspace;
    assert!(!workspace.effects().trails && workspace.effects().glow && workspace.settings().reduce_flashing);
    assert_eq!(workspace.tab().palette().states[1], [9, 9, 200]);
    assert_eq!(user.0.query_all_by_label_contains("Colour of ").count(), 3);
    user.click("Reset the colours");
    assert_ne!(user.interface().workspace.tab().palette().states[1], [9, 9, 200]);
}

#[test]
fn the_export_dialog_estimates_the_size() {
    let mut user = User::new(GLIDER, "Life");
    user.press(Modifiers::COMMAND, Key::E);
    assert!(user.sees("pixels, about "));
    user.key(Key::Escape);
    assert!(user.interface().workspace.export_preview().is_none());
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_record_button_writes_a_gif_of_the_canvas() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("watched.gif");
    let mut user = User::with(launch(pattern(GLIDER), "Life"), [800.0, 600.0], 1.0);
    for label in ["Record the view", "Step", "Record the view"] {
        user.click(label);
    }
    assert!(matches!(user.interface().workspace.question(), Some(Question::Path(_, Purpose::Recording, _))));
    user.fill_in("Path", path.to_str().unwrap());
    let decoder = gif::Decoder::new(std::fs::File::open(path).unwrap()).unwrap();
    assert_eq!(f32::from(decoder.width()), user.interface().canvas().width().round());
}
