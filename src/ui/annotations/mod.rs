//! What is drawn over the cells: outlines, axes, neighbour counts and the words under the pointer.

mod edges;
mod guides;
mod labels;

#[cfg(test)]
pub(super) use guides::measure;
pub(super) use labels::label_at;

use super::style::{self, MARKER};
use crate::analysis::Kind;
use crate::analysis::explain::{LONGEST_REACH, Prospect};
use crate::editing::camera::Pixel;
use crate::editing::symmetry::Symmetry;
use crate::editing::tools::Tool;
use crate::editor::{Tab, Workspace};
use crate::render::overlay::{DEATH, birth_colour};
use crate::render::palette::mix;
use crate::rule::look::Lattice;
use crate::{Pattern, Point, Rect, text};
use egui::{Align2, Color32, FontId, Painter, Pos2, Shape, Stroke, StrokeKind, Vec2, pos2, vec2};

struct Sketch<'a> {
    workspace: &'a Workspace,
    tab: &'a Tab,
    painter: &'a Painter,
    /// The canvas's corner in the window.
    corner: Pixel,
}

pub(super) fn draw(workspace: &Workspace, tab: &Tab, painter: &Painter, corner: Pixel) {
    let sketch = Sketch { workspace, tab, painter, corner };
    sketch.grid();
    sketch.edges();
    if tab.is_explaining(workspace.host.display_scale) {
        tab.frame.prospects.iter().for_each(|prospect| sketch.prospect(prospect));
    }
    if workspace.pen().symmetry != Symmetry::NONE {
        sketch.mirrors();
    }
    sketch.findings();
    sketch.labels();
    tab.view.ruler.iter().for_each(|ends| sketch.ruler(ends));
    if let Some(selection) = tab.view.shown_selection() {
        sketch.outline(&selection, MARKER.gamma_multiply(0.14));
    }
    if let Some((_, frame)) = tab.view.placed_ghost() {
        sketch.outline(&frame, Color32::TRANSPARENT);
        let dot = |middle, size: f32| Shape::circle_filled(middle, (0.26 * size).max(1.0), style::ROTOR);
        workspace.preview().into_iter().for_each(|cells| sketch.mark_cells(cells, dot));
    } else if let Some(cell) = tab.view.pointed_cell() {
        sketch.reach(&cell);
        sketch.words(&cell).into_iter().for_each(|words| sketch.tag(words));
    }
}

impl Sketch<'_> {
    fn position(&self, [x, y]: Pixel) -> Pos2 {
        pos2((x + self.corner[0]) as f32, (y + self.corner[1]) as f32) / self.painter.pixels_per_point()
    }

    fn at(&self, cell: &Point, within: f64) -> Pos2 {
        self.position(self.tab.view.camera.pixel_of(cell, [within; 2]))
    }

    /// Returns the size of a cell in points.
    fn cell_size(&self) -> f32 {
        self.tab.view.camera.scale() as f32 / self.painter.pixels_per_point()
    }

    fn outline(&self, rect: &Rect, fill: Color32) {
        let corners = [
            rect.min.clone(),
            Point::new(rect.end.x.clone(), rect.min.y.clone()),
            rect.end.clone(),
            Point::new(rect.min.x.clone(), rect.end.y.clone()),
        ];
        let (corners, stroke) = (corners.map(|corner| self.at(&corner, 0.0)), Stroke::new(1.5, MARKER));
        if self.tab.view.camera.lattice == Lattice::Hexagonal {
            self.painter.add(Shape::convex_polygon(corners.into(), fill, stroke));
        } else {
            let shown =
                egui::Rect::from_two_pos(corners[0], corners[2]).intersect(self.painter.clip_rect().expand(4.0));
            self.painter.rect(shown, 0.0, fill, stroke, StrokeKind::Outside);
        }
    }

    /// Draws a mark on each of the cells that are in view, up to a limit.
    fn mark_cells(&self, cells: &Pattern, mark: impl Fn(Pos2, f32) -> Shape) {
        const MOST_MARKS: usize = 20_000;
        let cells = cells.cropped(&self.tab.view.camera.visible(0.0));
        let marks =
            cells.cells().take(MOST_MARKS).map(|(cell, _)| mark(self.at(&cell, 0.5), self.cell_size().max(1.5)));
        self.painter.extend(marks);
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
    fn prospect(&self, prospect: &Prospect) {
        let (palette, look, seen) = (self.tab.palette(), self.tab.frame.rule.look(), prospect.seen);
        let (mut middle, size) = (self.at(&prospect.cell, 0.5), self.cell_size());
        if look.lattice.is_triangular() {
            // A triangle's middle is nearer to its base.
            middle.y += 0.29 * if look.lattice.points_up(prospect.cell.is_odd()) { size } else { -size };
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
        let mut ink = if is_alive { palette.ground() } else { palette.ink(if seen.state() == 0 { 0.6 } else { 1.0 }) };
        match (look.is_alive(seen.state()), look.is_alive(seen.next)) {
            (false, true) => {
                self.painter.circle(
                    middle,
                    0.38 * size,
                    style::colour(mix(palette.ground(), birth, 0.2)),
                    (0.06 * size, style::colour(birth)),
                );
                ink = birth;
            }
            (true, false) => {
                self.painter.circle_filled(middle, 0.38 * size, style::colour(DEATH));
                ink = [255; 3];
            }
            _ if seen.state() > 1 => {
                self.painter.circle_filled(middle, 0.34 * size, style::colour(palette.ground()));
            }
            _ => {}
        }
        let count = count.to_string();
        // A few sizes of text are enough, and each one costs room in the font atlas.
        let height = ((0.55 * size / count.len().max(1) as f32).log2() * 4.0).round() / 4.0;
        self.painter.text(middle, Align2::CENTER_CENTER, count, FontId::monospace(height.exp2()), style::colour(ink));
    }

    fn words(&self, cell: &Point) -> Option<String> {
        let (workspace, tab, rule) = (self.workspace, self.tab, &self.tab.frame.rule);
        if tab.view.is_dragging() {
            let selection = tab.view.shown_selection().filter(|_| workspace.toolbox().tool == Tool::Select)?;
            let moved =
                tab.view.selection.as_ref().map(|before| &(&selection.min - &before.min) + &tab.view.selection_moved());
            return Some(match moved.filter(|by| *by != Point::default()) {
                Some(by) => format!("moved {}, {}", text::grouped(by.x), text::grouped(by.y)),
                None => format!("{} × {}", text::grouped(selection.width()), text::grouped(selection.height())),
            });
        }
        let reason =
            tab.modes.explains.then(|| match tab.frame.prospects.iter().find(|prospect| prospect.cell == *cell) {
                _ if rule.reach() > LONGEST_REACH => format!("ranges above {LONGEST_REACH} cannot be explained"),
                _ if !tab.is_explaining(workspace.host.display_scale) => "zoom in to see why".into(),
                Some(prospect) => rule.reason(&prospect.seen),
                None if rule.topology().clip(&Rect::sized(cell.clone(), 1, 1)).is_none() => "beyond the grid".into(),
                None => rule.reason(&rule.surroundings(Default::default(), |_, _| 0)),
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

    fn tag_at(&self, words: String, corner: Pos2) {
        let visuals = self.painter.ctx().global_style().visuals.clone();
        let galley = self.painter.layout_no_wrap(words, FontId::proportional(14.0), visuals.strong_text_color());
        let (margin, room) = (vec2(8.0, 5.0), self.painter.clip_rect().shrink(4.0));
        let size = galley.size() + 2.0 * margin;
        let corner = corner.min(room.max - size).max(room.min);
        self.painter.rect(
            egui::Rect::from_min_size(corner, size),
            6.0,
            visuals.window_fill,
            visuals.window_stroke,
            StrokeKind::Inside,
        );
        self.painter.galley(corner + margin, galley, Color32::PLACEHOLDER);
    }
}
