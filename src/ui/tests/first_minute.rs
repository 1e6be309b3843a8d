//! The tour, and keys as other systems and keyboards send them.

use super::*;
use crate::editor::command::Command;
use crate::editor::lesson::lessons;
use crate::editor::selection_edit::SelectionEdit;
use crate::{Rect, testing::rule};

#[test]
fn each_lesson_notices_when_its_task_is_done_and_no_sooner() {
    let mut user = User::with(launch(pattern(GLIDER), "Life"), [800.0, 600.0], 1.0);
    let go_to = |generation: i32| Command::GoTo { generation: generation.into(), continues: false };
    let edit = |x, y, side, edit| {
        vec![Command::Select(Rect::sized(Point::new(x, y), side, side)), Command::EditSelection(edit)]
    };
    // What is not enough, a change, and the generation by which it is.
    let tasks = [
        (2, vec![], 3),
        (50, edit(-9, -2, 1, SelectionEdit::Invert), 54),
        (5, vec![], 6),
        (4, vec![], 24),
        (112, vec![Command::SetRule(rule("B3/S23:P14,14"))], 200),
        (1102, vec![], 1103),
        (300, edit(-4, -4, 8, SelectionEdit::Clear), 390),
        (600, vec![Command::EditSelection(SelectionEdit::Clear)], 1200),
    ];
    assert_eq!(tasks.len(), lessons().len());
    user.interface().perform(Command::StartLesson(0));
    for (lesson, (too_soon, change, enough)) in lessons().iter().zip(tasks) {
        user.settle();
        user.interface().perform(go_to(too_soon));
        user.settle();
        assert!(user.0.query_by_label(&lesson.task).is_some(), "{}", lesson.title);
        change.into_iter().chain([go_to(enough)]).for_each(|command| user.interface().perform(command));
        user.settle();
        assert!(user.0.query_by_label(&lesson.praise).is_some(), "{}", lesson.title);
        assert_eq!(user.interface().workspace.tabs().len(), 2);
        user.click(if enough == 1200 { "Finish" } else { "Next" });
    }
    assert!(user.interface().workspace.tour().is_none());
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
