//! Starts the active tab afresh: with a soup, on a grid of another size, or with a rule's showcase.
//!
//! Each of these is one undo step.

use super::state::Workspace;
use crate::editing::selection_edit::Fill;
use crate::editing::symmetry::Symmetry;
use crate::editor::showcase::Showcase;
use crate::editor::tab::{CameraMove, Tab};
use crate::editor::tab_id::TabId;
use crate::editor::worker::{Contents, Order};
use crate::format::Document;
use crate::format::viewer::{Place, Viewpoint};
use crate::topology::{Boundary, Topology};
use crate::{Rect, Rule, Soup};

/// The side of a showcase's soup on the plane, where there is no grid to fill.
const SHOWCASE_SIDE: u32 = 256;

impl Workspace {
    pub(super) fn fill(&self) -> Fill {
        let soup = Soup::new(f64::from(self.settings.density_percent) / 100.0, self.toolbox.seed);
        let soup = soup.with_states(self.tab().frame.rule.soup_states());
        Fill { soup, symmetry: self.pen().symmetry, centre: self.tab().view.symmetry_centre.clone() }
    }

    /// Fills the active tab with a soup. If the tab has a file or a name, the soup gets a new tab instead.
    pub(super) fn start_soup(&mut self) {
        let tab = self.tab_mut();
        let selection = tab.view.selection.take();
        tab.centre_symmetry(true);
        tab.view.selection = selection;
        let area = area_to_fill(self.tab(), self.tab().frame.rule.topology(), self.settings.soup_side);
        let contents = Contents::Soup(self.fill(), area);
        if !self.tab().is_untitled() {
            let was_running = self.is_running();
            let view = self.tab().view.for_another_world();
            let rule = self.tab().frame.rule.clone();
            let Some(tab) = self.open_in_new_tab(Document::new(Default::default(), rule).into()) else { return };
            tab.view = view;
            self.set_running(was_running);
        } else if !self.tab().holds_no_work() {
            self.autosave(self.active);
            self.notices.show("a new soup has replaced your drawing. Undo brings it back");
        }
        self.tab_mut().send_change(Order::Restart { rule: None, contents });
    }

    pub(super) fn clear(&mut self) {
        if self.tab().is_unsaved() && !self.tab().holds_no_work() {
            self.autosave(self.active);
            self.notices.show("cleared. Undo brings the cells back");
        }
        self.set_running(false);
        self.tab_mut().send_change(Order::Restart { rule: None, contents: Contents::Empty });
    }

    /// Returns the side of the largest square grid that the memory limit allows under the active tab's rule.
    pub(crate) fn largest_grid_side(&self) -> u32 {
        // An engine holds two generations, and the same amount again is kept free for saving and for changing the
        // engine.
        const BITS_PER_CELL_AND_PLANE: u64 = 4;
        let bits_per_cell = BITS_PER_CELL_AND_PLANE * self.tab().frame.rule.planes() as u64;
        let side = (self.options.memory_limit.saturating_mul(8) / bits_per_cell).isqrt().min(1 << 24) as u32;
        if side < 1024 { side.max(1) } else { side / 1024 * 1024 }
    }

    /// Makes a square grid with the present edges, and fills it unless the tab holds the user's work.
    pub(super) fn set_grid_side(&mut self, side: u32) {
        let present = &self.tab().frame.rule;
        let boundary = if present.topology().is_plane() { Boundary::Wrap } else { present.topology().boundary() };
        let rule = match Topology::with_boundary(boundary, side, side).and_then(|grid| present.on(grid)) {
            Ok(rule) => rule,
            Err(cause) => return self.notices.show_error(cause),
        };
        let grid = rule.topology();
        if self.tab().holds_no_work() && !is_table(&rule) {
            self.toolbox.seed = Soup::fresh_seed();
            let showcase_soup = Showcase::of(&rule).and_then(|showcase| showcase.soup_for_the_grid(self.toolbox.seed));
            let soup = showcase_soup.filter(|_| !rule.is_life()).unwrap_or(self.fill().soup);
            // A symmetric soup is made cell by cell, which takes too long on a huge grid.
            let fill = Fill { soup, symmetry: Symmetry::NONE, ..self.fill() };
            let contents = Contents::Soup(fill, area_to_fill(self.tab(), grid, side));
            self.tab_mut().send_change(Order::Restart { rule: Some(rule), contents });
            self.set_running(true);
        } else {
            self.tab_mut().change_rule(rule, false);
        }
        self.tab_mut().move_camera_after_change(grid, CameraMove::AnimateToGrid);
    }

    /// Changes a tab's rule. If the tab holds none of the user's work, the rule starts on its showcase.
    pub(super) fn start_rule(&mut self, id: TabId, rule: Rule) {
        let seed = Soup::fresh_seed();
        let usual_fill = Fill { symmetry: Symmetry::NONE, ..self.fill() };
        let soup_side = self.settings.soup_side;
        let Some(tab) = self.find_mut(id) else { return };
        let showcase = Showcase::of(&rule);
        let is_empty = tab.frame.survey.bounds.is_none();
        if !tab.holds_no_work() || showcase.is_none() && is_empty {
            tab.change_rule(rule, false);
            return;
        }
        let grid = rule.topology();
        let soup_of = |soup| Contents::Soup(Fill { soup, ..usual_fill.clone() }, area_to_fill(tab, grid, soup_side));
        let contents = match showcase {
            Some(showcase) => match showcase.soup_for_the_grid(seed) {
                Some(soup) if grid.is_bounded() => soup_of(soup),
                _ => Contents::Cells(showcase.cells(&rule, seed, SHOWCASE_SIDE)),
            },
            // A soup means nothing under a table.
            None if is_table(&rule) => Contents::Empty,
            None => soup_of(usual_fill.soup),
        };
        tab.send_change(Order::Restart { rule: Some(rule), contents });
        tab.modes.runs_backwards = false;
        tab.use_showcase_speed(showcase.and_then(|showcase| showcase.speed));
        if let Some(showcase) = showcase {
            let view = Viewpoint { middle: Place::default(), scale: Some(showcase.cell) };
            tab.move_camera_after_change(grid, CameraMove::View(view));
            if id == self.active {
                self.set_running(true);
            }
        }
    }
}

fn is_table(rule: &Rule) -> bool {
    rule.diagram().is_some()
}

/// Returns the area that a soup fills: the grid, or where that is infinite, a square about the centre of symmetry.
fn area_to_fill(tab: &Tab, grid: Topology, side: u32) -> Rect {
    let half = i64::from(side / 2);
    let mut area = Rect::sized(tab.view.symmetry_centre.offset(-half, -half), side, side);
    if grid.width != 0 {
        area.min.x = grid.corner().x;
        area.end.x = grid.corner().x + grid.width;
    }
    if grid.height != 0 {
        area.min.y = grid.corner().y;
        area.end.y = grid.corner().y + grid.height;
    }
    area
}
