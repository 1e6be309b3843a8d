//! The lines that help to place things: major grid lines, axes, mirrors and the ruler.

use super::annotator::Annotator;
use crate::ui::style::{self, MARKER};
use crate::{BigInt, Point, text};
use egui::Stroke;
use num_integer::Integer;
use num_traits::Signed;

/// Major lines fade in from this many points apart.
const CLOSEST_LINES: f32 = 24.0;

/// Describes the distance between two cells. A lane is half a diagonal wide, which is how far apart the closest
/// parallel gliders are.
pub(in crate::ui) fn measure([from, to]: &[Point; 2]) -> String {
    let Point { x, y } = to - from;
    let lanes = |cells: BigInt| text::counted(cells.abs(), "lane");
    format!(
        "{} across, {} down\nDiagonally: {} apart going south-east, {} going north-east",
        text::grouped(&x),
        text::grouped(&y),
        lanes(&x - &y),
        lanes(&x + &y)
    )
}

impl Annotator<'_> {
    pub(super) fn grid(&self) {
        let settings = self.workspace.settings();
        let visible = self.tab.view.camera.visible(0.0);
        let Some(rect) = self.tab.frame.rule.topology().clip(&visible) else { return };
        let ink = style::colour(self.tab.palette().ink(1.0));
        let draw = |at: &BigInt, is_column: bool, stroke: Stroke| {
            let ends = match is_column {
                true => [&rect.min.y, &rect.end.y].map(|y| Point::new(at.clone(), y.clone())),
                false => [&rect.min.x, &rect.end.x].map(|x| Point::new(x.clone(), at.clone())),
            };
            self.painter.line_segment(ends.map(|end| self.at(&end, 0.0)), stroke);
        };
        let apart = settings.major_lines as f32 * self.cell_size();
        let has_lines = self.workspace.has_grid_lines(self.tab) && apart > CLOSEST_LINES && self.cell_size() > 4.0;
        for (first, end, is_column) in [(&rect.min.x, &rect.end.x, true), (&rect.min.y, &rect.end.y, false)] {
            if has_lines && !self.tab.view.camera.lattice.is_triangular() {
                let step = BigInt::from(settings.major_lines);
                let strength = ((self.cell_size() - 4.0) / 6.0).min(1.0);
                let lines = std::iter::successors(Some(first.next_multiple_of(&step)), |at| Some(at + &step));
                let stroke = Stroke::new(1.0, ink.gamma_multiply(0.13 * strength));
                for at in lines.take_while(|at| at < end) {
                    draw(&at, is_column, stroke);
                }
            }
            if settings.axes && (first..=end).contains(&&BigInt::ZERO) {
                draw(&BigInt::ZERO, is_column, Stroke::new(1.5, ink.gamma_multiply(0.5)));
            }
        }
    }

    pub(super) fn mirrors(&self) {
        let camera = &self.tab.view.camera;
        let (middle, directions) = self.workspace.pen().symmetry.guides();
        let centre = self.position(camera.pixel_of(&self.tab.view.symmetry_centre, middle));
        for [x, y] in directions.into_iter().map(|direction| camera.lattice.to_screen(direction)) {
            let along = 1e4 * egui::vec2(x as f32, y as f32).normalized();
            self.painter.line_segment([centre - along, centre + along], (1.0, MARKER.gamma_multiply(0.55)));
        }
        self.painter.circle_stroke(centre, 5.0, (1.5, MARKER));
    }

    pub(super) fn ruler(&self, ends: &[Point; 2]) {
        let points = ends.each_ref().map(|cell| self.at(cell, 0.5));
        for [x, y] in [[1.0, 1.0], [1.0, -1.0]].map(|direction| self.tab.view.camera.lattice.to_screen(direction)) {
            let along = 3e3 * egui::vec2(x as f32, y as f32);
            self.painter.line_segment([points[0] - along, points[0] + along], (1.0, MARKER.gamma_multiply(0.4)));
        }
        self.painter.line_segment(points, (2.0, MARKER));
        self.painter.extend(points.map(|point| egui::Shape::circle_filled(point, 4.0, MARKER)));
        self.tag_at(measure(ends), points[1] + egui::Vec2::splat(14.0));
    }
}
