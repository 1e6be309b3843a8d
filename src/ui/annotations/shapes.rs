//! The outline of a selection of any shape, the lasso, and the lanes of spaceships.

use super::annotator::Annotator;
use crate::Point;
use crate::construction::Lanes;
use crate::editing::selection::Selection;
use crate::pattern::walk::Quadtree;
use crate::ui::style::{LANE, MARKER};
use egui::{Color32, Mesh, Pos2, Shape, Stroke, Vec2};
use std::ops::Range;

/// A ragged selection is drawn with at most this many pieces.
const MAX_PIECES: usize = 100_000;
const MAX_LANES: usize = 500;
/// The points between the arrowheads on a lane.
const ARROW_SPACING: f32 = 90.0;

/// Returns the runs of consecutive numbers below `count` for which `holds` is true.
fn runs(count: i64, holds: impl Fn(i64) -> bool) -> Vec<Range<i64>> {
    let mut runs: Vec<Range<i64>> = Vec::new();
    for index in (0..count).filter(|&index| holds(index)) {
        match runs.last_mut().filter(|run| run.end == index) {
            Some(run) => run.end += 1,
            None => runs.push(index..index + 1),
        }
    }
    runs
}

impl Annotator<'_> {
    pub(super) fn selection(&self, selection: &Selection, fill: Color32) {
        let Some(shape) = selection.shape() else { return self.outline(selection.bounds(), fill) };
        let camera = &self.tab.view.camera;
        let Some(shown) = selection.bounds().intersection(&camera.visible(8.0)) else { return };
        let raster = shape.as_tree().rasterise(&camera.view_of(&shown));
        let [width, height] = [raster.view.width, raster.view.height].map(i64::from);
        let is_selected = |x: i64, y: i64| {
            (0..width).contains(&x) && (0..height).contains(&y) && raster.values[(y * width + x) as usize] != 0
        };
        let texel = f64::from(raster.view.shift).exp2();
        let corner =
            |x: i64, y: i64| self.position(camera.pixel_of(&raster.view.origin, [x as f64 * texel, y as f64 * texel]));
        let mut mesh = Mesh::default();
        let rows = (0..height).flat_map(|y| runs(width, |x| is_selected(x, y)).into_iter().map(move |run| (run, y)));
        for (Range { start, end }, y) in rows.take(MAX_PIECES) {
            let first = mesh.vertices.len() as u32;
            for (x, y) in [(start, y), (end, y), (end, y + 1), (start, y + 1)] {
                mesh.colored_vertex(corner(x, y), fill);
            }
            mesh.add_triangle(first, first + 1, first + 2);
            mesh.add_triangle(first, first + 2, first + 3);
        }
        self.painter.add(mesh);
        let across = (0..=height).flat_map(|y| {
            let edges = runs(width, |x| is_selected(x, y) != is_selected(x, y - 1));
            edges.into_iter().map(move |run| [corner(run.start, y), corner(run.end, y)])
        });
        let down = (0..=width).flat_map(|x| {
            let edges = runs(height, |y| is_selected(x, y) != is_selected(x - 1, y));
            edges.into_iter().map(move |run| [corner(x, run.start), corner(x, run.end)])
        });
        self.painter.extend(across.chain(down).take(MAX_PIECES).map(|ends| Shape::line_segment(ends, (1.5, MARKER))));
    }

    pub(super) fn lasso(&self, path: &[Point]) {
        let points: Vec<Pos2> = path.iter().map(|cell| self.at(cell, 0.5)).collect();
        if let [first, .., last] = points[..] {
            self.painter.line_segment([last, first], (1.0, MARKER.gamma_multiply(0.5)));
            self.painter.extend(points.windows(2).map(|ends| Shape::line_segment([ends[0], ends[1]], (1.5, MARKER))));
        }
    }

    /// Draws each lane as a band as wide as its spaceships, with arrowheads. All are moved by `by`.
    pub(super) fn lanes(&self, lanes: &Lanes, by: &Point) {
        let camera = &self.tab.view.camera;
        let anchor = &lanes.anchor + by;
        let Some((x, y)) = camera.cell_at(camera.middle()).relative_to(&anchor) else { return };
        let cells_in_view = camera.size[0].hypot(camera.size[1]) / camera.scale();
        for lane in lanes.all.iter().take(MAX_LANES) {
            // Only the part near the view is drawn, because a lane may have no end.
            let middle = lane.distance_of([x as f64, y as f64]);
            let reach = cells_in_view / lane.direction()[0].hypot(lane.direction()[1]);
            let first = lane.start.max(middle - reach);
            let last = lane.end.unwrap_or(f64::INFINITY).min(middle + reach);
            if first >= last {
                continue;
            }
            let [from, to] =
                [first, last].map(|distance| self.position(camera.pixel_of(&anchor, lane.point(distance))));
            let width = (lane.width as f32 * self.cell_size()).max(3.0);
            self.painter.line_segment([from, to], (width, LANE.gamma_multiply(0.11)));
            self.painter.line_segment([from, to], (1.0, LANE.gamma_multiply(0.55)));
            let way: Vec2 = (to - from).normalized();
            let count = (from.distance(to) / ARROW_SPACING).round().clamp(1.0, 100.0);
            for index in 0..count as u32 {
                let tip = from + way * from.distance(to).min(ARROW_SPACING) * (index as f32 + 0.5);
                let wings = [1.0, -1.0].map(|side| tip - 7.0 * way + side * 5.0 * way.rot90());
                self.painter.add(Shape::line(vec![wings[0], tip, wings[1]], Stroke::new(1.5, LANE)));
            }
        }
    }
}
