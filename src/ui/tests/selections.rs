//! Selections of any shape, copies, counting objects, and labels that move and are undone.

use super::*;
use crate::editing::selection::Selection;
use crate::editor::command::Command;
use crate::editor::file_dialog::Purpose;
use crate::script::Script;
use crate::{Rect, Turn};

pub(super) const EATER: &str = "2o$obo$2bo$2b2o!";
const BLOCK: &str = "2o$2o!";

pub(super) fn at(rle: &str, x: i64, y: i64) -> Pattern {
    pattern(rle).translated(&Point::new(x, y))
}

fn union(parts: impl IntoIterator<Item = Pattern>) -> Pattern {
    parts.into_iter().fold(Pattern::default(), |all, part| all.overlaid(&part))
}

impl User {
    /// Opens cells under Life, with the view on a cell at six points for each cell.
    pub(super) fn looking_at(cells: Pattern, (x, y): Cell) -> Self {
        let mut user = Self::with(launch(cells, "Life"), [1280.0, 800.0], 1.0);
        let doublings = (6.0 / user.interface().workspace.tab().view.camera.scale()).log2();
        user.interface().perform(Command::Pinch(doublings));
        user.interface().perform(Command::GoToCell(Point::new(x, y)));
        user.settle();
        user
    }

    /// Drags through some cells within a single frame, and does so `times` times.
    fn trace(&mut self, modifiers: Modifiers, path: &[Cell], times: usize) {
        let points: Vec<Pos2> = path.iter().map(|&cell| self.position(cell)).collect();
        let button = |pos, pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
        for _ in 0..times {
            let events = &mut self.0.input_mut().events;
            events.extend([Event::PointerMoved(points[0]), button(points[0], true)]);
            events.extend(points.iter().map(|&point| Event::PointerMoved(point)));
            events.push(button(points[points.len() - 1], false));
        }
        self.settle();
    }

    pub(super) fn pattern(&mut self) -> Pattern {
        self.interface().workspace.world().0
    }

    fn selection(&mut self) -> Selection {
        self.interface().workspace.tab().view.selection.clone().unwrap()
    }

    fn labels(&mut self) -> Vec<(String, Point)> {
        let labels = &self.interface().workspace.tab().staging.labels;
        labels.iter().map(|label| (label.text.clone(), label.cell())).collect()
    }

    fn add_label(&mut self, cell: Cell, text: &str) {
        self.click("Label");
        self.drag(cell, cell);
        self.type_and_enter(text);
    }
}

#[test]
fn a_lasso_moves_a_diagonal_salvo_out_from_between_its_neighbours() {
    let salvo = union((0..5).map(|index| at(GLIDER, 6 * index, 6 * index)));
    let neighbours =
        union((0..4).flat_map(|index| [at(BLOCK, 6 * index + 9, 6 * index), at(BLOCK, 6 * index, 6 * index + 9)]));
    let mut user = User::looking_at(salvo.overlaid(&neighbours), (12, 12));
    user.click("Lasso");
    user.trace(Modifiers::NONE, &[(2, -2), (29, 25), (25, 29), (-2, 2)], 1);
    assert!(user.sees("25 cells"));
    user.drag((13, 13), (53, 13));
    assert_eq!(user.pattern(), salvo.translated(&Point::new(40, 0)).overlaid(&neighbours));
}

#[test]
fn double_clicks_select_add_and_subtract_objects() {
    let mut user = User::looking_at(union([at(GLIDER, 0, 0), at(BLOCK, 4, 1), at(EATER, 8, 0)]), (0, 0));
    user.click("Select");
    user.trace(Modifiers::NONE, &[(1, 1)], 2);
    assert_eq!(user.selection(), Rect::sized(Point::new(0, 0), 3, 3).into());
    for cell in [(4, 1), (10, 2)] {
        user.trace(Modifiers::SHIFT, &[cell], 2);
    }
    user.trace(Modifiers::COMMAND, &[(5, 2)], 2);
    user.key(Key::Delete);
    assert_eq!(user.pattern(), at(BLOCK, 4, 1));
}

#[test]
fn every_command_keeps_to_the_shape_of_the_selection() {
    let mut user = User::looking_at(at("3o2$2bo!", 0, 0), (0, 0));
    user.click("Select");
    user.trace(Modifiers::NONE, &[(0, 0), (2, 0)], 1);
    user.trace(Modifiers::SHIFT, &[(0, 0), (1, 2)], 1);
    user.trace(Modifiers::COMMAND, &[(1, 1), (4, 4)], 1);
    assert_eq!(user.selection().mask(), pattern("3o$o$o!"));
    user.interface().with_settings(|settings| settings.density_percent = 100);
    for (button, expected) in [
        ("Invert", "$o$obo!"),
        ("Fill at random", "3o$o$obo!"),
        ("Clear inside", "2$2bo!"),
        ("Clear outside", "3o!"),
        ("Cut", "2$2bo!"),
        ("Step only the selection or ghost", "bo2$2bo!"),
    ] {
        user.click(button);
        assert_eq!(user.cells(), picture(expected), "{button}");
        user.press(Modifiers::COMMAND, Key::Z);
    }
    user.click("Flood fill");
    user.drag((0, 1), (0, 1));
    assert_eq!(user.cells(), picture("3o$o$obo!"));
    user.key(Key::X);
    assert_eq!((user.cells(), user.selection().mask()), (picture("3o$2bo$2bo!"), pattern("3o$2bo$2bo!")));
    user.fill_in("Selection x", "-1");
    assert_eq!(user.selection().mask(), at("3o$2bo$2bo!", -1, 0));
    user.click("Shrink to fit");
    assert_eq!(user.selection(), Rect::sized(Point::new(0, 0), 2, 1).into());
}

#[test]
fn a_script_sees_the_bounds_and_leaves_the_shape() {
    let mut user = User::looking_at(pattern(GLIDER), (0, 0));
    let shape = Selection::of_mask(at("3o$o!", 2, 5)).unwrap();
    user.interface().perform(Command::SelectShape(shape.clone().into()));
    let script = "local g = golly() g.show(table.concat(g.getselrect(), ' '))";
    user.interface().perform(Command::RunScript(Script::of_text("a.lua", script)));
    user.settle();
    assert!(user.sees("2 5 3 2"));
    assert_eq!(user.selection(), shape);
}

#[test]
fn every_eater_is_found_and_replaced_in_one_undo_step() {
    let places = |cells: Pattern| {
        let others = [(Turn::Clockwise, 20), (Turn::FlipY, 40)];
        union(others.map(|(turn, x)| cells.turned(turn).translated(&Point::new(x, 300)))).overlaid(&cells)
    };
    let before = places(pattern(EATER)).overlaid(&at(BLOCK, 10, 0));
    let mut user = User::looking_at(before.clone(), (0, 0));
    user.click("Select");
    user.trace(Modifiers::NONE, &[(0, 0)], 2);
    user.click("Find copies");
    assert!(user.sees("3 copies"));
    user.click("Show the next copy");
    user.click("Show the next copy");
    assert!(user.middle().y > 290.into());
    user.click("Replace with the clipboard");
    user.send(Event::Paste("2o$obo$bo!".into()));
    user.key(Key::ArrowRight);
    assert_eq!(user.interface().workspace.replacements().unwrap().population(), 10_u8.into());
    user.key(Key::Enter);
    assert!(user.sees("Replaced 3 copies"));
    assert_eq!(user.pattern(), places(at("2o$obo$bo!", 2, 1)).overlaid(&at(BLOCK, 10, 0)));
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.pattern(), before);
}

#[test]
fn any_ghost_can_replace_the_copies_until_the_world_moves_on() {
    let mut user = User::looking_at(union([at(BLOCK, 0, 0), at(BLOCK, 9, 0)]), (0, 0));
    user.interface().perform(Command::Select(Rect::sized(Point::new(0, 0), 2, 2)));
    user.key(Key::C);
    user.key(Key::Space);
    assert!(!user.sees("2 copies"));
    user.key(Key::C);
    user.send(Event::Paste("o!".into()));
    user.click("Replace 2 copies");
    user.drag((20, 20), (20, 20));
    assert_eq!(user.cells(), [(1, 1), (10, 1)]);
}

#[test]
fn the_objects_are_counted_now_or_after_settling_and_both_are_found() {
    let mut user = User::looking_at(union([at(GLIDER, 0, 0), at(EATER, 8, 8), at(EATER, 100, 0)]), (0, 0));
    user.click("Analyse");
    user.click("Count objects now");
    assert!(user.sees("OBJECTS AT GENERATION 0") && user.sees("3 objects"));
    user.click("Find glider");
    assert_eq!((user.middle(), user.rule_and_generation()), (Point::new(1, 1), "B3/S23 at 0".into()));
    user.click("Census after settling");
    assert!(
        user.sees("CENSUS AFTER RUNNING FROM GENERATION 0")
            && user.sees("2 objects after")
            && !user.sees("Find glider")
    );
}

#[test]
fn labels_notes_and_bookmarks_are_undone_in_their_turn() {
    let mut user = User::new(GLIDER, "Life");
    let folder = tempfile::tempdir().unwrap();
    user.drag((6, 6), (6, 6));
    user.choose_path(Purpose::Save, &folder.path().join("a.rle"));
    user.add_label((4, 1), "in");
    user.press(Modifiers::COMMAND, Key::M);
    user.type_and_enter("Here");
    user.key(Key::I);
    user.click("Pattern's author");
    for letter in ["A", "d", "a"] {
        user.send(Event::Text(letter.into()));
    }
    user.key(Key::Escape);
    let state = |user: &mut User| {
        let cells = user.cells().len();
        let tab = user.interface().workspace.tab();
        (tab.file.notes.author.clone(), tab.staging.bookmarks.len(), tab.staging.labels.len(), cells, tab.is_unsaved())
    };
    let states = [
        (Some("Ada".into()), 1, 1, 6, true),
        (None, 1, 1, 6, true),
        (None, 0, 1, 6, true),
        (None, 0, 0, 6, false),
        (None, 0, 0, 5, true),
    ];
    for expected in &states[1..] {
        user.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(state(&mut user), *expected);
    }
    for expected in states.iter().rev().skip(1) {
        user.press(Modifiers::COMMAND, Key::Y);
        assert_eq!(state(&mut user), *expected);
    }
}

#[test]
fn labels_move_and_turn_with_the_selection_and_others_are_passed_over() {
    let mut user = User::new("5o!", "Life");
    user.add_label((0, 0), "a");
    user.add_label((6, 0), "b");
    user.interface().perform(Command::Select(Rect::sized(Point::new(0, 0), 5, 1)));
    for _ in 0..3 {
        user.key(Key::ArrowRight);
    }
    user.send(Event::Text(">".into()));
    let labels = |a: Point| vec![("b".to_owned(), Point::new(6, 0)), ("a".to_owned(), a)];
    assert_eq!(user.labels(), labels(Point::new(5, -2)));
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((user.labels(), user.cells()), (labels(Point::new(3, 0)), picture("3b5o!")));
}
