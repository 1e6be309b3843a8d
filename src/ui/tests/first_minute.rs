//! The tour, and keys as other systems and keyboards send them.

use super::*;
use crate::editing::selection_edit::SelectionEdit;
use crate::editor::Modes;
use crate::editor::command::Command;
use crate::editor::lesson::lessons;
use crate::simulation::pacing::Speed;
use crate::{Rect, testing::rule};

#[test]
fn each_lesson_notices_when_its_task_is_done_and_no_sooner() {
    let mut user = User::with(launch(pattern(GLIDER), "Life"), [800.0, 600.0], 1.0);
    let go_to = |generation: i32| Command::GoTo { generation: generation.into(), continues: false };
    let edit = |x, y, side, edit| {
        vec![Command::Select(Rect::sized(Point::new(x, y), side, side)), Command::EditSelection(edit)]
    };
    let faster = Command::SetModes(Modes { speed: Speed::Steady(120.0), ..Modes::default() });
    // For each lesson: a generation that is not enough, a change, and the generation by which the task is done.
    let tasks = [
        (2, vec![], 3),
        (50, edit(-9, -2, 1, SelectionEdit::Invert), 54),
        (5, vec![], 6),
        (4, vec![], 24),
        (112, vec![Command::SetRule(rule("B3/S23:P14,14"))], 200),
        (1103, vec![faster], 1103),
        (200, vec![Command::Pinch(-2.5)], 201),
        (300, edit(-4, -4, 8, SelectionEdit::Clear), 390),
        (600, vec![Command::EditSelection(SelectionEdit::Clear)], 1200),
        (2, vec![], 3),
        (1, vec![Command::SetGridSide(4096)], 1),
    ];
    assert_eq!(tasks.len(), lessons().len());
    user.interface().perform(Command::StartLesson(0));
    for (number, (lesson, (too_soon, change, enough))) in (1..).zip(lessons().iter().zip(tasks)) {
        user.settle();
        user.interface().perform(go_to(too_soon));
        user.settle();
        assert!(user.0.query_by_label(&lesson.task).is_some(), "{}", lesson.title);
        for command in change.into_iter().chain([go_to(enough)]) {
            user.interface().perform(command);
        }
        user.settle();
        assert!(user.0.query_by_label(&lesson.praise).is_some(), "{}", lesson.title);
        assert_eq!(user.interface().workspace.tabs().len(), 2);
        user.click(if number == lessons().len() { "Finish" } else { "Next" });
    }
    let workspace = &user.interface().workspace;
    assert!(workspace.tour().is_none() && workspace.question().is_none());
    assert_eq!(workspace.tabs().len(), 1);
}

#[test]
fn the_tour_takes_nothing_in_and_leaves_nothing_behind() {
    let mut user = User::new(GLIDER, "Life");
    user.click("Symmetry: Both mirrors, even");
    user.interface().perform(Command::StartLesson(4));
    user.settle();
    assert_eq!(user.interface().workspace.pen().symmetry.name(), "C1");
    user.click("Leave the tour");
    assert_eq!(user.interface().workspace.pen().symmetry.name(), "D4_+4");
    user.click("Wrap");
    assert_eq!(user.rule_and_generation(), "B3/S23:T256,256 at 0");
}

#[test]
fn a_cell_that_disturbs_no_still_life_is_not_praised() {
    let mut user = User::new(GLIDER, "Life");
    user.interface().perform(Command::StartLesson(1));
    user.settle();
    user.drag((0, 9), (0, 9));
    user.click("Big step");
    assert!(user.0.query_by_label(&lessons()[1].task).is_some());
}

#[test]
fn digits_work_on_azerty_with_shift_and_without() {
    let mut user = User::new(GLIDER, "Life");
    for (key, physical, modifiers, page) in [
        (Key::Num2, Key::Num2, Modifiers::SHIFT, commands::Page::Library),
        (Key::Quote, Key::Num4, Modifiers::NONE, commands::Page::Look),
    ] {
        user.send(Event::Key { key, physical_key: Some(physical), pressed: true, repeat: false, modifiers });
        assert_eq!(user.interface().page, Some(page));
    }
}

#[test]
fn on_a_mac_the_delete_key_clears_a_selection() {
    let mut user = User::new(GLIDER, "Life");
    user.0.ctx.set_os(egui::os::OperatingSystem::Mac);
    user.interface().perform(Command::SelectAll);
    user.key(Key::Backspace);
    assert_eq!(user.cells(), []);
}

#[test]
fn cells_keep_their_size_in_points_when_the_scale_arrives_late() {
    let mut user = User::new(GLIDER, "Life");
    let before = user.interface().workspace.tab().view.camera.scale();
    user.0.set_pixels_per_point(2.0);
    user.settle();
    assert!((user.interface().workspace.tab().view.camera.scale() / before - 2.0).abs() < 1e-9);
}
