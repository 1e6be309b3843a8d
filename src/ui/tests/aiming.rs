//! Lanes, snapping, the preview and the gallery of placements.

use super::selections::{EATER, at};
use super::*;
use crate::Rect;
use crate::construction::Lanes;
use crate::editor::command::Command;
use crate::ui::commands::Page;

impl User {
    fn take_from_library(&mut self, name: &str) {
        self.press(Modifiers::COMMAND, Key::F);
        self.type_and_enter(name);
    }

    fn point_at(&mut self, cell: Cell) {
        let position = self.position(cell);
        self.send(Event::PointerMoved(position));
    }

    /// Returns the cell that lies some steps along a lane, and whether that lane has no end.
    fn along_lane(&mut self, number: usize, steps: f64) -> (Cell, bool) {
        let lanes = self.interface().workspace.lanes().unwrap().unwrap();
        let lane = &lanes.all[number];
        let [x, y] = lane.point(lane.start + steps);
        (lanes.anchor.offset(x as i64, y as i64).relative_to(&Point::default()).unwrap(), lane.end.is_none())
    }

    fn open_lanes(&mut self) -> Vec<usize> {
        let count = self.interface().workspace.lanes().unwrap().unwrap().all.len();
        (0..count).filter(|&number| self.along_lane(number, 0.0).1).collect()
    }
}

#[test]
fn the_guides_gun_snark_and_eater_each_work_at_the_first_try() {
    let mut user = User::looking_at(Pattern::default(), (0, 0));
    user.take_from_library("simkin");
    user.drag((20, 30), (20, 30));
    for key in [Key::D, Key::V] {
        user.key(key);
    }
    for (name, verdict) in [("snark", "survives, and leaves a glider stream"), ("eater 1", "survives unchanged")] {
        let [lane] = user.open_lanes()[..] else { panic!("there should be one open lane before the {name}") };
        let (cell, _) = user.along_lane(lane, 32.0);
        user.take_from_library(name);
        user.point_at((cell.0 + 3, cell.1));
        assert!(user.sees("It lies on the lane") && user.sees(verdict), "{name}");
        let directions = |lanes: &Lanes| lanes.all.iter().map(|lane| lane.direction()).collect::<Vec<_>>();
        let foreseen = directions(user.interface().workspace.lanes_with_aimed_ghost().unwrap());
        user.key(Key::Enter);
        assert_eq!(directions(user.interface().workspace.lanes().unwrap().unwrap()), foreseen);
    }
    assert!(user.open_lanes().is_empty());
    user.key(Key::G);
    user.type_and_enter("1200");
    user.by_name("identify");
    assert!(user.sees("Oscillator of period 120"));
}

#[test]
fn a_snapped_eater_changes_sides_can_be_pinned_and_can_be_left_free() {
    let mut user = User::looking_at(pattern(GLIDER), (20, 20));
    user.take_from_library("eater 1");
    user.click("Preview with the ghost");
    user.point_at((34, 30));
    let placed = |user: &mut User| user.interface().workspace.tab().view.placed_ghost().unwrap().0;
    let first = placed(&mut user);
    user.key(Key::X);
    let second = placed(&mut user);
    assert!(first != second && user.sees("survives unchanged"));
    user.click("Snap to lanes");
    assert!(placed(&mut user) != second && !user.sees("It lies on the lane"));
    user.click("Snap to lanes");
    user.click("Pin the ghost");
    user.point_at((0, 40));
    assert_eq!(placed(&mut user), second);
    user.key(Key::ArrowRight);
    assert!(user.sees("it reacts") && !user.sees("survives unchanged"));
}

#[test]
fn an_eater_takes_the_place_of_the_glider_that_is_in_its_way() {
    let mut user = User::looking_at(pattern(GLIDER).overlaid(&at(GLIDER, 20, 20)), (20, 20));
    user.take_from_library("eater 1");
    user.point_at((21, 21));
    assert!(user.sees("in place of the ships there"));
    user.key(Key::Enter);
    assert_eq!(user.cells().len(), 5 + 7);
    user.key(Key::Tab);
    assert_eq!(user.cells().len(), 7);
}

#[test]
fn the_preview_waits_for_the_glider_or_says_that_none_comes() {
    let mut user = User::new(GLIDER, "Life");
    user.send(Event::Paste(EATER.into()));
    user.key(Key::V);
    user.fill_in("Ghost x", "400");
    assert!(user.sees("It meets nothing within"));
    user.fill_in("Ghost y", "400");
    assert!(user.sees("After 1,58") && user.sees("survives unchanged"));
    assert_eq!(user.interface().workspace.previewed_cells(), Some(&at(EATER, 400, 400)));
}

#[test]
fn a_ghost_shows_its_own_lanes() {
    let mut user = User::new("", "Life");
    user.send(Event::Paste(GLIDER.into()));
    user.click("Lanes of spaceships");
    user.key(Key::X);
    let (lanes, _) = user.interface().workspace.lanes_of_ghost().unwrap();
    assert_eq!(lanes.all.iter().map(|lane| lane.direction()).collect::<Vec<_>>(), [[-1.0, 1.0]]);
}

#[test]
fn a_placement_is_shown_from_the_gallery_and_placed_by_a_click() {
    let mut user = User::looking_at(pattern(GLIDER), (10, 10));
    user.interface().perform(Command::Select(Rect::sized(Point::new(14, 20), 12, 1)));
    user.send(Event::Paste("2o$2o!".into()));
    user.click("Try every placement");
    assert!(user.sees("Tried 12 of 12") && user.sees("Leaves 4 beehives"));
    let mut shown = Vec::new();
    for _ in 0..2 {
        user.click("Next placement that vanishes cleanly");
        shown.push(user.interface().workspace.tab().view.placed_ghost().unwrap().0);
    }
    assert_ne!(shown[0], shown[1]);
    user.click("Place it so that it vanishes cleanly");
    assert_eq!((user.pattern(), user.interface().page), (pattern(GLIDER).overlaid(&shown[1]), Some(Page::World)));
    user.key(Key::Tab);
    assert_eq!(user.cells(), []);
}

#[test]
fn a_search_for_placements_is_stopped_with_its_results_and_refuses_a_huge_area() {
    let mut user = User::looking_at(pattern(GLIDER), (10, 10));
    user.interface().perform(Command::Select(Rect::sized(Point::new(0, 0), 5000, 5000)));
    user.send(Event::Paste(R_PENTOMINO.into()));
    user.key(Key::W);
    assert!(user.sees("Select a smaller area") && user.interface().page == Some(Page::World));
    user.interface().perform(Command::Select(Rect::sized(Point::new(0, 0), 450, 450)));
    user.0.key_press(Key::W);
    user.0.step();
    user.interface()
        .workspace
        .wait_until(|workspace| workspace.placements().is_some_and(|all| all.gallery().tried > 0));
    user.0.run_steps(2);
    user.click("Stop trying placements");
    let gallery = user.interface().workspace.placements().unwrap().gallery().clone();
    assert!(gallery.tried < gallery.total && user.sees("Tried "));
    user.key(Key::Escape);
    assert!(user.interface().workspace.placements().is_none());
}
