//! The four jobs of the selection's Solve menu.

use super::*;
use crate::Rect;
use crate::editor::command::Command;
use crate::editor::solver::PeriodicForm;
use crate::ui::commands::Page;

impl User {
    fn solve(&mut self, (x, y): Cell, (width, height): Cell, job: &str) {
        self.interface().perform(Command::Select(Rect::sized(Point::new(x, y), width, height)));
        self.settle();
        self.click("Solve");
        self.click(job);
    }

    fn change_form(&mut self, change: impl FnOnce(&mut PeriodicForm)) {
        let mut form = self.interface().workspace.solver_page().unwrap().form.clone().unwrap();
        change(&mut form);
        self.interface().perform(Command::SetPeriodicForm(Box::new(form)));
        self.settle();
    }

    fn found_names(&mut self) -> Vec<&'static str> {
        let gallery = &self.interface().workspace.solver_page().unwrap().gallery;
        let mut names: Vec<_> = gallery.iter().filter_map(|item| item.name).collect();
        names.sort_unstable();
        names
    }
}

const FIND_PERIODIC: &str = "Find an oscillator or spaceship here";

#[test]
fn a_parent_opens_in_a_new_tab_and_becomes_the_selection() {
    let word = "obob3o$obo2bo$3o2bo$obo2bo$obob3o!";
    let mut user = User::new(word, "B3/S23:T64,64");
    user.solve((0, 0), (7, 5), "Find a parent");
    assert_eq!(user.interface().workspace.tabs().len(), 2);
    assert_ne!(user.cells(), picture(word));
    user.click("Step");
    assert_eq!(user.cells(), picture(word));
}

#[test]
fn a_pattern_without_a_parent_is_called_a_garden_of_eden() {
    let mut user = User::new("6o$6o$6o$6o$6o$6o!", "B2/S");
    user.solve((0, 0), (6, 6), "Find a parent");
    assert!(user.sees("Garden of Eden"));
}

#[test]
fn a_drawing_is_made_stable_beside_its_neighbour_and_can_be_undone() {
    let drawing = "4o2$6b2o$6b2o!";
    let mut user = User::new(drawing, "Life");
    user.solve((0, 0), (4, 1), "Make it stable");
    let stable = user.cells();
    assert!(picture(drawing).iter().all(|cell| stable.contains(cell)), "{stable:?}");
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.cells(), picture(drawing));
    user.press(Modifiers::COMMAND, Key::Y);
    user.click("Step");
    assert_eq!(user.cells(), stable);
}

#[test]
fn the_gallery_follows_the_painted_cells() {
    let mut user = User::new("", "Life");
    user.solve((0, 0), (4, 4), FIND_PERIODIC);
    user.click("Search the box");
    assert_eq!(user.found_names(), ["beacon", "blinker", "clock", "toad"]);
    assert!(user.sees("The search is complete"));

    // Only a beacon has a live cell in the corner of its box.
    let corner = user.0.get_by_label("The box to search").rect().min + vec2(5.0, 5.0);
    let paint = |user: &mut User| {
        user.send(Event::PointerMoved(corner));
        for pressed in [true, false] {
            user.send(Event::PointerButton {
                pos: corner,
                button: PointerButton::Primary,
                pressed,
                modifiers: Modifiers::NONE,
            });
        }
        user.click("Search the box");
    };
    paint(&mut user);
    assert_eq!(user.found_names(), ["beacon"]);
    user.click("Unknown");
    paint(&mut user);
    assert_eq!(user.found_names().len(), 4);

    user.change_form(|form| form.period = 3);
    user.click("Search the box");
    assert!(user.sees("There is no oscillator of period 3"));
    user.change_form(|form| *form = PeriodicForm { period: 4, shift: (1, 1), ..form.clone() });
    user.click("Search the box");
    user.click("Result 1: glider");
    user.click("Open in a tab");
    assert_eq!(user.cells().len(), 5);
    user.click("Close the solver");
    assert_eq!(user.interface().page, Some(Page::World));
}

#[test]
fn escape_stops_a_search_that_could_never_end() {
    let mut user = User::new("", "Life");
    user.solve((0, 0), (30, 30), FIND_PERIODIC);
    user.change_form(|form| *form = PeriodicForm { period: 19, shift: (1, 2), ..form.clone() });
    user.interface().perform(Command::FindPeriodic);
    user.key(Key::Escape);
    assert!(user.sees("The search was stopped"));
}

#[test]
fn recipes_open_and_make_the_object() {
    let mut user = User::new("2o$2o!", "Life");
    user.solve((0, 0), (2, 2), "How can gliders make this?");
    user.click("Result 1: 2 gliders");
    user.click("Open in a tab");
    assert_eq!(user.cells().len(), 10);
    user.interface().perform(Command::GoTo { generation: 100.into(), continues: false });
    user.settle();
    assert_eq!(user.cells().len(), 4);
}

#[test]
fn a_refusal_gives_its_reason() {
    let mut user = User::new("o!", "Life");
    user.solve((0, 0), (100, 100), FIND_PERIODIC);
    assert!(user.sees("at most 64x64"));
    user.solve((0, 0), (1, 1), "How can gliders make this?");
    assert!(user.sees("this pattern is none of those"));
}
