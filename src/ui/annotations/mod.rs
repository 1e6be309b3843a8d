//! What is drawn over the cells: outlines, axes, neighbour counts and the words under the pointer.

mod annotator;
mod edges;
mod guides;
mod labels;
mod shapes;

#[cfg(test)]
pub(super) use guides::measure;
pub(super) use labels::label_at;

use self::annotator::Annotator;
use super::style::{self, MARKER};
use crate::analysis::Kind;
use crate::analysis::explain::{CellExplanation, LONGEST_REACH};
use crate::editing::camera::Pixel;
use crate::editing::symmetry::Symmetry;
use crate::editing::tools::Tool;
use crate::editor::{Tab, Workspace};
use crate::render::overlay::{DEATH, birth_colour};
use crate::render::palette::mix;
use crate::rule::look::Lattice;
use crate::{Point, Rect, text};
use egui::{Align2, Color32, FontId, Painter, Shape, StrokeKind, Vec2};

pub(super) fn draw(workspace: &Workspace, tab: &Tab, painter: &Painter, corner: Pixel) {
    let annotator = Annotator { workspace, tab, painter, corner };
    annotator.grid();
    annotator.edges();
    if tab.is_explaining(workspace.host.display_scale) {
        for explanation in tab.frame.cell_explanations.iter() {
            annotator.explain_cell(explanation);
        }
    }
    if workspace.pen().symmetry != Symmetry::NONE {
        annotator.mirrors();
    }
    if tab.id == workspace.tab().id {
        annotator.aiming();
    }
    annotator.findings();
    annotator.labels();
    if let Some(ends) = &tab.view.ruler {
        annotator.ruler(ends);
    }
    if let Some(selection) = tab.view.shown_selection() {
        annotator.selection(&selection, MARKER.gamma_multiply(0.14));
    }
    if let Some(path) = tab.view.lasso() {
        annotator.lasso(path);
    }
    if let Some((_, frame)) = tab.view.placed_ghost() {
        annotator.outline(&frame, Color32::TRANSPARENT);
        let dot = |middle, size: f32| Shape::circle_filled(middle, (0.26 * size).max(1.0), style::ROTOR);
        if let Some(cells) = workspace.previewed_cells().or(workspace.replacements()) {
            annotator.mark_cells(cells, dot);
        }
    } else if let Some(cell) = tab.view.pointed_cell() {
        annotator.reach(&cell);
        if let Some(words) = annotator.words(&cell) {
            annotator.tag(words);
        }
    }
}

impl Annotator<'_> {
    /// Draws the lanes, the copies of the selection, and the area in which placements are tried.
    fn aiming(&self) {
        const MAX_MARKED_COPIES: usize = 20_000;
        let workspace = self.workspace;
        match workspace.lanes_with_aimed_ghost().map(Ok).or(workspace.lanes()) {
            Some(Ok(lanes)) => self.lanes(lanes, &Point::default()),
            Some(Err(cause)) if workspace.toolbox().shows_lanes => {
                self.tag_at(format!("No lanes are shown, because {cause}"), self.painter.clip_rect().right_bottom());
            }
            _ => {}
        }
        if let Some((lanes, by)) = workspace.lanes_of_ghost() {
            self.lanes(lanes, &by);
        }
        if let Some(copies) = self.tab.copies() {
            for place in copies.bounds_in(&self.tab.view.camera.visible(0.0)).take(MAX_MARKED_COPIES) {
                self.outline(&Rect::spanning(&place.min.offset(-1, -1), &place.end), MARKER.gamma_multiply(0.14));
            }
        }
        if let Some(placements) = workspace.placements() {
            self.selection(&placements.area, Color32::TRANSPARENT);
        }
    }

    /// Marks the results of analysis. The rotor has frames and the stator has squares, so that they differ without
    /// colour.
    fn findings(&self) {
        let findings = &self.tab.findings;
        for place in findings.marked_at(&self.tab.frame.generation) {
            self.outline(&Rect::spanning(&place.min.offset(-1, -1), &place.end), MARKER.gamma_multiply(0.14));
        }
        let oscillator = findings.identity.as_ref().filter(|(_, identity)| identity.kind == Kind::Oscillator);
        let figures = oscillator.and_then(|(_, identity)| identity.figures.as_ref());
        let Some(figures) = figures.filter(|_| self.tab.modes.shows_rotor) else { return };
        let square = |middle, side: f32| egui::Rect::from_center_size(middle, Vec2::splat(side));
        self.mark_cells(&figures.rotor, |middle, size| {
            Shape::rect_stroke(square(middle, 0.9 * size), 0.1 * size, (0.16 * size, style::ROTOR), StrokeKind::Inside)
        });
        self.mark_cells(&figures.stator, |middle, size| {
            Shape::rect_filled(square(middle, size), 0.1 * size, style::STATOR)
        });
    }

    /// Outlines the cells that a click would change. The outlines must not look like live cells.
    fn reach(&self, cell: &Point) {
        match (self.workspace.toolbox().tool, self.workspace.pen().brush.footprint(cell).bounds()) {
            (Tool::Eraser | Tool::Spray, Some(bounds)) => {
                let area = egui::Rect::from_two_pos(self.at(&bounds.min, 0.0), self.at(&bounds.end, 0.0));
                self.painter.circle_stroke(area.center(), (0.6 * area.height()).max(3.0), (1.5, MARKER));
            }
            _ if self.tab.view.is_dragging() => {}
            (Tool::Pan | Tool::Label, _) => {}
            (tool, _) if tool.draws() => {
                let pen = self.workspace.pen();
                let cells = pen.symmetry.spread(&pen.brush.footprint(cell), &self.tab.view.symmetry_centre);
                self.mark_cells(&cells, |middle, size| match self.tab.view.camera.lattice {
                    Lattice::Square => {
                        let square = egui::Rect::from_center_size(middle, Vec2::splat(size));
                        Shape::rect_stroke(square, 0.0, (1.5, MARKER), StrokeKind::Middle)
                    }
                    _ => Shape::circle_stroke(middle, 0.45 * size, (1.5, MARKER)),
                });
            }
            _ => self.outline(&Rect::sized(cell.clone(), 1, 1), Color32::TRANSPARENT),
        }
    }

    /// Shows what happens to a cell next. A ring marks a birth and a disc a death, so that they differ without colour.
    fn explain_cell(&self, explanation: &CellExplanation) {
        let palette = self.tab.palette();
        let look = self.tab.frame.rule.look();
        let seen = explanation.seen;
        let mut middle = self.at(&explanation.cell, 0.5);
        let size = self.cell_size();
        if look.lattice.is_triangular() {
            // A triangle's middle is nearer to its base.
            middle.y += 0.29 * if look.lattice.points_up(explanation.cell.is_odd()) { size } else { -size };
        }
        let Some(count) = seen.count else {
            // A rule table has no neighbour count, so a cell that is about to change shows the colour that it will
            // have.
            if seen.next != seen.state() {
                let next = style::colour(palette.states[usize::from(seen.next)]);
                self.painter.circle(middle, 0.22 * size, next, (0.05 * size, style::colour(palette.ink(1.0))));
            }
            return;
        };
        let birth = birth_colour(palette);
        let is_alive = seen.state() == 1;
        let mut ink =
            if is_alive { palette.background() } else { palette.ink(if seen.state() == 0 { 0.6 } else { 1.0 }) };
        match (look.is_alive(seen.state()), look.is_alive(seen.next)) {
            (false, true) => {
                self.painter.circle(
                    middle,
                    0.38 * size,
                    style::colour(mix(palette.background(), birth, 0.2)),
                    (0.06 * size, style::colour(birth)),
                );
                ink = birth;
            }
            (true, false) => {
                self.painter.circle_filled(middle, 0.38 * size, style::colour(DEATH));
                ink = [255; 3];
            }
            _ if seen.state() > 1 => {
                self.painter.circle_filled(middle, 0.34 * size, style::colour(palette.background()));
            }
            _ => {}
        }
        let count = count.to_string();
        // A few sizes of text are enough, and each one costs room in the font atlas.
        let height = ((0.55 * size / count.len().max(1) as f32).log2() * 4.0).round() / 4.0;
        self.painter.text(middle, Align2::CENTER_CENTER, count, FontId::monospace(height.exp2()), style::colour(ink));
    }

    fn words(&self, cell: &Point) -> Option<String> {
        let workspace = self.workspace;
        let tab = self.tab;
        let rule = &self.tab.frame.rule;
        if tab.view.is_dragging() {
            let is_sizing = workspace.toolbox().tool.selects() && tab.view.lasso().is_none();
            let selection = tab.view.shown_selection().filter(|_| is_sizing)?.bounds().clone();
            let moved = tab
                .view
                .selection
                .as_ref()
                .map(|before| &(&selection.min - &before.bounds().min) + &tab.view.selection_moved());
            return Some(match moved.filter(|by| *by != Point::default()) {
                Some(by) => format!("moved {}, {}", text::grouped(by.x), text::grouped(by.y)),
                None => format!("{} × {}", text::grouped(selection.width()), text::grouped(selection.height())),
            });
        }
        let reason = tab.modes.explains.then(|| {
            match tab.frame.cell_explanations.iter().find(|explanation| explanation.cell == *cell) {
                _ if rule.reach() > LONGEST_REACH => format!("ranges above {LONGEST_REACH} cannot be explained"),
                _ if !tab.is_explaining(workspace.host.display_scale) => "zoom in to see why".into(),
                Some(explanation) => rule.reason(&explanation.seen),
                None if rule.topology().clip(&Rect::sized(cell.clone(), 1, 1)).is_none() => "beyond the grid".into(),
                None => rule.reason(&rule.surroundings(Default::default(), |_, _| 0)),
            }
        });
        tab.pointed_object()
            .filter(|_| workspace.host.names_objects)
            .map(String::from)
            .into_iter()
            .chain(reason)
            .reduce(|name, reason| format!("{name}\n{reason}"))
    }

    fn tag(&self, words: String) {
        let Some(pointer) = self.tab.view.pointer else { return };
        let is_explaining = self.tab.is_explaining(self.workspace.host.display_scale);
        let gap = if is_explaining { 2.0 * self.cell_size().min(40.0) } else { 18.0 };
        self.tag_at(words, self.position(pointer) + Vec2::splat(gap));
    }
}
