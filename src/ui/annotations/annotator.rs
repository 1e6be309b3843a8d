//! Converts cells to positions in the window, and draws the shapes that all annotations use.

use crate::editing::camera::Pixel;
use crate::editor::{Tab, Workspace};
use crate::rule::look::Lattice;
use crate::ui::style::MARKER;
use crate::{Pattern, Point, Rect};
use egui::{Color32, FontId, Painter, Pos2, Shape, Stroke, StrokeKind, pos2, vec2};

pub(super) struct Annotator<'a> {
    pub workspace: &'a Workspace,
    pub tab: &'a Tab,
    pub painter: &'a Painter,
    /// The canvas's corner in the window.
    pub corner: Pixel,
}

impl Annotator<'_> {
    pub(super) fn position(&self, [x, y]: Pixel) -> Pos2 {
        pos2((x + self.corner[0]) as f32, (y + self.corner[1]) as f32) / self.painter.pixels_per_point()
    }

    pub(super) fn at(&self, cell: &Point, within: f64) -> Pos2 {
        self.position(self.tab.view.camera.pixel_of(cell, [within; 2]))
    }

    /// Returns the size of a cell in points.
    pub(super) fn cell_size(&self) -> f32 {
        self.tab.view.camera.scale() as f32 / self.painter.pixels_per_point()
    }

    pub(super) fn outline(&self, rect: &Rect, fill: Color32) {
        let corners = [
            rect.min.clone(),
            Point::new(rect.end.x.clone(), rect.min.y.clone()),
            rect.end.clone(),
            Point::new(rect.min.x.clone(), rect.end.y.clone()),
        ];
        let corners = corners.map(|corner| self.at(&corner, 0.0));
        let stroke = Stroke::new(1.5, MARKER);
        if self.tab.view.camera.lattice == Lattice::Hexagonal {
            self.painter.add(Shape::convex_polygon(corners.into(), fill, stroke));
        } else {
            let shown =
                egui::Rect::from_two_pos(corners[0], corners[2]).intersect(self.painter.clip_rect().expand(4.0));
            self.painter.rect(shown, 0.0, fill, stroke, StrokeKind::Outside);
        }
    }

    /// Draws a mark on each of the cells that are in view, up to a limit.
    pub(super) fn mark_cells(&self, cells: &Pattern, mark: impl Fn(Pos2, f32) -> Shape) {
        const MAX_MARKS: usize = 20_000;
        let cells = cells.cropped(&self.tab.view.camera.visible(0.0));
        let marks = cells.cells().take(MAX_MARKS).map(|(cell, _)| mark(self.at(&cell, 0.5), self.cell_size().max(1.5)));
        self.painter.extend(marks);
    }

    pub(super) fn tag_at(&self, words: String, corner: Pos2) {
        let visuals = self.painter.ctx().global_style().visuals.clone();
        let galley = self.painter.layout_no_wrap(words, FontId::proportional(14.0), visuals.strong_text_color());
        let margin = vec2(8.0, 5.0);
        let room = self.painter.clip_rect().shrink(4.0);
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
