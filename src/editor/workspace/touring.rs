//! Leads through the lessons, each in a tab that is only for practice.

use super::state::Workspace;
use crate::editor::jobs::JobPurpose;
use crate::editor::lesson::{Tour, lessons};
use crate::editor::tab::{Framing, Tab};
use crate::editor::tools::Tool;
use crate::format::viewer::{Place, Viewpoint};
use crate::render::theme::Theme;
use crate::simulation::pacing::Speed;
use crate::{Point, Rect};

impl Workspace {
    /// While its tab is the active one.
    pub(crate) fn tour(&self) -> Option<&Tour> {
        self.tour.as_ref().filter(|tour| tour.tab == self.active)
    }

    pub(super) fn start_lesson(&mut self, number: usize) {
        let Some(lesson) = lessons().get(number) else { return };
        // One that is being saved has become the user's own, and so has one that they have left with work in it.
        let is_spent = |tab: &&Tab| tab.file.path.is_none() && (tab.id == self.active || !tab.is_unsaved());
        let is_saving =
            [JobPurpose::ChoosingPath, JobPurpose::Saving].iter().any(|&purpose| self.jobs.has(purpose, None));
        let spent = self.tour.as_ref().and_then(|tour| self.find(tour.tab)).filter(is_spent).map(|tab| tab.id);
        let Some(tab) = self.add_start(lesson.document().into()) else { return };
        tab.view.to_show = Some(Framing::View(Viewpoint { middle: Place::default(), scale: Some(lesson.cell) }));
        (tab.modes.speed, tab.modes.explains) = (lesson.speed.map(Speed::Steady).unwrap_or_default(), lesson.explains);
        tab.view.selection = lesson.selects.map(|[x, y, width, height]| Rect::sized(Point::new(x, y), width, height));
        let tour = Tour::new(number, tab.id, &tab.frame);
        (self.toolbox.tool, self.settings.has_seen_hints) = (Tool::Pencil, true);
        // A newcomer would look for a meaning in the colours.
        if self.tour.replace(tour).is_none() && self.theme() == Theme::Coordinate {
            self.theme_override = Some(Theme::OneColour);
        }
        spent.filter(|_| !is_saving).into_iter().for_each(|id| self.remove_tab(id));
    }

    pub(super) fn end_tour(&mut self) {
        (self.tour, self.toolbox.tool) = (None, Tool::Pencil);
        self.theme_override.take_if(|theme| *theme == Theme::OneColour);
        self.notices.tell("the Library has more to try, and R makes a random soup. Colours are only for show");
    }

    pub(super) fn watch_lesson(&mut self) {
        if let Some(tour) = &mut self.tour
            && let Some(tab) = self.tabs.iter().find(|tab| tab.id == tour.tab && tab.frame.is_shown)
        {
            tour.observe(&tab.frame);
        }
    }
}
