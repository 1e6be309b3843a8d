//! A grid's edges, marked as in the boundary picker.

use super::annotator::Annotator;
use crate::Point;
use crate::topology::Boundary;
use crate::ui::{boundary, style};
use egui::{Shape, Stroke};

impl Annotator<'_> {
    pub(super) fn edges(&self) {
        let grid = self.tab.frame.rule.topology();
        let Some(shown) = grid.clip(&self.tab.view.camera.visible(0.0)) else { return };
        let first = grid.corner();
        let end = grid.corner().offset(grid.width.into(), grid.height.into());
        let across = |y: &crate::BigInt| [&shown.min.x, &shown.end.x].map(|x| Point::new(x.clone(), y.clone()));
        let down = |x: &crate::BigInt| [&shown.min.y, &shown.end.y].map(|y| Point::new(x.clone(), y.clone()));
        let edges = [
            (across(&first.y), grid.height),
            (across(&end.y), grid.height),
            (down(&first.x), grid.width),
            (down(&end.x), grid.width),
        ];
        let ink = style::colour(self.tab.palette().ink(0.9));
        let colours = boundary::pair_colours(!self.tab.palette().has_light_background());
        for ((ends, side), (pair, is_reversed)) in edges.into_iter().zip(boundary::gluing(grid)) {
            let [from, to] = ends.map(|end| self.at(&end, 0.0));
            let way = (to - from).normalized() * if is_reversed { -1.0 } else { 1.0 };
            match grid.boundary() {
                _ if side == 0 => {}
                Boundary::Dead | Boundary::Infinite => {}
                Boundary::Alive => _ = self.painter.line_segment([from, to], (5.0, colours[0])),
                Boundary::Mirror => {
                    for (aside, colour) in [(-2.0, ink), (2.0, colours[1])] {
                        self.painter.line_segment([from, to].map(|end| end + aside * way.rot90()), (1.5, colour));
                    }
                }
                _ => {
                    self.painter.line_segment([from, to], (2.0, colours[pair]));
                    // The second pair of edges has two arrowheads, so that the pairs can be told apart without colour.
                    for head in 0..=pair {
                        let base = from.lerp(to, 0.5) + (11.0 * head as f32 - 8.0) * way;
                        let wing = 7.0 * way.rot90();
                        self.painter.add(Shape::convex_polygon(
                            vec![base + 13.0 * way, base - wing, base + wing],
                            colours[pair],
                            Stroke::NONE,
                        ));
                    }
                }
            }
        }
    }
}
