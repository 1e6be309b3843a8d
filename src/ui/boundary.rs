//! The boundary picker: a small diagram for each way in which the edges can join.

use super::widgets::caption;
use crate::topology::{Boundary, Edges, Topology};
use egui::{Align2, Button, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, Ui, Vec2, vec2};

const KINDS: [(Boundary, &str, &str); 8] = [
    (Boundary::Infinite, "Infinite", "The world has no edge."),
    (Boundary::Wrap, "Wrap", "What leaves one side comes in at the other."),
    (Boundary::Dead, "Dead", "Every cell beyond the edge is dead."),
    (Boundary::Alive, "Alive", "Every cell beyond the edge is alive."),
    (Boundary::Mirror, "Mirror", "Each edge reflects the cells beside it."),
    (Boundary::Klein, "Klein", "Like Wrap, but two edges flip what crosses."),
    (Boundary::Cross, "Cross", "Like Wrap, but every edge flips what crosses."),
    (Boundary::Sphere, "Sphere", "What leaves at the top comes in at the left."),
];

/// Returns, for the top, bottom, left and right edge, which pair it belongs to and whether its arrow points left or up.
pub(super) fn gluing(grid: Topology) -> [(usize, bool); 4] {
    match grid.edges {
        Edges::Klein { flips_x, .. } => [(0, false), (0, flips_x), (1, false), (1, !flips_x)],
        Edges::Cross => [(0, false), (0, true), (1, false), (1, true)],
        Edges::Sphere => [(0, false), (1, false), (0, false), (1, false)],
        _ => [(0, false), (0, false), (1, false), (1, false)],
    }
}

pub(super) fn pair_colours(is_on_dark: bool) -> [Color32; 2] {
    let pairs = if is_on_dark { [[0xff, 0xc0, 0x5c], [0x6e, 0xe7, 0xf0]] } else { [[0xb4, 0x5a, 0], [0, 0x70, 0x8c]] };
    pairs.map(super::style::colour)
}

/// Draws the diagram of a boundary. Edges of one colour are joined so that their arrows point the same way.
fn diagram(painter: &Painter, middle: Pos2, boundary: Boundary, ink: Color32, [first, second]: [Color32; 2]) {
    const HALF: f32 = 11.0;
    let right = Vec2::X;
    let down = Vec2::Y;
    let arrows = gluing(Topology::with_boundary(boundary, 8, 8).unwrap_or(Topology::PLANE));
    for (outward, (pair, is_reversed)) in [-down, down, -right, right].into_iter().zip(arrows) {
        let colour = [first, second][pair];
        let arrow = outward.yx().abs() * if is_reversed { -1.0 } else { 1.0 };
        let edge = middle + HALF * outward;
        let along = outward.rot90();
        let line = |inset: f32, stroke: Stroke| {
            painter.line_segment(
                [-1.0, 1.0].map(|end| edge - inset * outward + end * (HALF - inset + stroke.width / 2.0) * along),
                stroke,
            )
        };
        let head = |tip: Pos2, way: Vec2| {
            painter.add(Shape::convex_polygon(
                vec![tip, tip - 6.0 * way - 4.0 * way.rot90(), tip - 6.0 * way + 4.0 * way.rot90()],
                colour,
                Stroke::NONE,
            ))
        };
        match boundary {
            Boundary::Infinite => {
                painter.line_segment([middle, edge], (1.5, ink));
                head(edge + 3.0 * outward, outward)
            }
            Boundary::Dead => line(0.0, Stroke::new(1.5, ink)),
            Boundary::Alive => line(0.0, Stroke::new(5.0, first)),
            Boundary::Mirror => {
                line(1.5, Stroke::new(1.5, ink));
                line(-2.0, Stroke::new(1.0, second))
            }
            _ => {
                line(0.0, Stroke::new(1.5, colour));
                head(edge + 3.0 * arrow, arrow)
            }
        };
    }
}

/// Returns the boundary that was clicked, if it is a new one.
pub(super) fn picker(ui: &mut Ui, grid: Topology) -> Option<Boundary> {
    let size = vec2((ui.available_width() - 3.0 * 4.0) / 4.0, 56.0);
    let mut clicked = None;
    for row in KINDS.chunks(4) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for &(boundary, name, about) in row {
                let is_chosen = boundary == grid.boundary();
                let button = ui
                    .add(Button::new("").selected(is_chosen).min_size(size))
                    .accessible_name(name)
                    .on_hover_text(about);
                let Rect { min, max } = button.rect;
                let ink = if is_chosen { Color32::WHITE } else { ui.visuals().strong_text_color() };
                diagram(
                    ui.painter(),
                    min + vec2(size.x / 2.0, 21.0),
                    boundary,
                    ink,
                    pair_colours(ui.visuals().dark_mode || is_chosen),
                );
                ui.painter().text(
                    max - vec2(size.x / 2.0, 3.0),
                    Align2::CENTER_BOTTOM,
                    name,
                    FontId::proportional(12.0),
                    ink,
                );
                clicked = clicked.or(Some(boundary).filter(|_| button.clicked() && !is_chosen));
            }
        });
    }
    if let Some((.., about)) = KINDS.iter().find(|(boundary, ..)| *boundary == grid.boundary()) {
        caption(ui, *about);
    }
    clicked
}
