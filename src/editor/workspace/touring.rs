//! Runs the tour. Each lesson has a practice tab, which closes when the lesson ends.

use super::state::Workspace;
use crate::editing::tools::Toolbox;
use crate::editor::lesson::{BeforeTheTour, Tour, lessons};
use crate::editor::tab::CameraMove;
use crate::editor::tab_id::TabId;
use crate::format::Document;
use crate::format::viewer::{Place, Viewpoint};
use crate::render::theme::Theme;
use crate::simulation::pacing::Speed;
use crate::simulation::{Seed, Start};
use crate::topology::Topology;
use crate::{Point, Rect, Rule};

/// The side of the grid that the user is left with if the tour had the only tab.
const SIDE_AFTER_THE_TOUR: u32 = 1024;

impl Workspace {
    /// Returns the tour, if its tab is the active one.
    pub(crate) fn tour(&self) -> Option<&Tour> {
        self.tour.as_ref().filter(|tour| tour.tab == self.active)
    }

    /// Starts a lesson with the usual tools, whatever the last one left.
    pub(super) fn start_lesson(&mut self, number: usize) {
        let Some(lesson) = lessons().get(number) else { return };
        let spent = self.closable_practice_tab();
        let present = BeforeTheTour {
            toolbox: self.toolbox,
            brush_size: self.settings.brush_size,
            theme_override: self.theme_override,
            speed: self.tab().modes.speed,
        };
        let before = self.tour.as_ref().map_or(present, |tour| tour.before);
        let Some(tab) = self.open_in_new_tab(lesson.start()) else { return };
        tab.is_practice = true;
        tab.view.next_camera_move =
            Some(CameraMove::View(Viewpoint { middle: Place::default(), scale: Some(lesson.cell) }));
        tab.view.selection =
            lesson.selects.map(|[x, y, width, height]| Rect::sized(Point::new(x, y), width, height).into());
        tab.modes.speed = lesson.speed.map(Speed::Steady).unwrap_or_default();
        tab.modes.explains = lesson.explains;
        let tour = Tour::new(number, tab, before);
        if let Some(earlier) = self.tour.replace(tour) {
            self.hand_over_practice_tab(earlier.tab);
        }
        self.toolbox = Toolbox::default();
        self.settings.brush_size = 1;
        self.settings.has_seen_hints = true;
        // The lessons use one colour, because a newcomer would look for a meaning in the coordinate colours.
        self.theme_override = before.theme_override;
        if self.theme() == Theme::Coordinate && !lesson.has_colours {
            self.theme_override = Some(Theme::OneColour);
        }
        if let Some(id) = spent {
            self.remove_tab(id);
        }
    }

    /// Returns the lesson's tab if it can be closed. It stays if the user has saved it, or has switched away from it
    /// after editing it.
    fn closable_practice_tab(&self) -> Option<TabId> {
        let tab = self.find(self.tour.as_ref()?.tab)?;
        let is_kept = tab.file.path.is_some() || self.is_saving() || tab.id != self.active && tab.is_unsaved();
        (!is_kept).then_some(tab.id)
    }

    fn hand_over_practice_tab(&mut self, id: TabId) {
        if let Some(tab) = self.find_mut(id) {
            tab.is_practice = false;
        }
    }

    pub(super) fn end_tour(&mut self) {
        let spent = self.closable_practice_tab();
        let Some(tour) = self.tour.take() else { return };
        let before = tour.before;
        self.hand_over_practice_tab(tour.tab);
        self.toolbox = before.toolbox;
        self.settings.brush_size = before.brush_size;
        // A theme that the user chose during the tour has ended the override, and stays.
        if self.theme_override.is_some() {
            self.theme_override = before.theme_override;
        }
        if spent.is_some() && self.tabs.len() == 1 {
            self.add_running_soup(before.speed);
        }
        if let Some(id) = spent.filter(|_| self.tabs.len() > 1) {
            self.remove_tab(id);
        }
        self.notices.show("there are more patterns in the Library, and more rules on the World page");
    }

    fn add_running_soup(&mut self, speed: Speed) {
        let grid = Topology::torus(SIDE_AFTER_THE_TOUR, SIDE_AFTER_THE_TOUR);
        let (Ok(rule), Some(rect)) = (Rule::default().on(grid), grid.rect()) else { return };
        let seed = Seed::Soup(self.fill().soup, rect);
        let Some(tab) = self.open_in_new_tab(Start { seed, ..Document::new(Default::default(), rule).into() }) else {
            return;
        };
        tab.is_placeholder = true;
        tab.modes.speed = speed;
        tab.view.next_camera_move = Some(CameraMove::Close);
        self.set_running(true);
    }

    pub(super) fn watch_lesson(&mut self) {
        let Some(tour) = &mut self.tour else { return };
        match self.tabs.iter().find(|tab| tab.id == tour.tab) {
            Some(tab) if tab.frame.is_shown => tour.observe(tab, self.host.display_scale),
            Some(_) => {}
            None => self.end_tour(),
        }
    }
}
