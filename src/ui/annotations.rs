//! What is drawn over the cells: outlines, axes, neighbour counts and the words under the pointer.

use super::style::{self, MARKER};
use crate::analysis::Kind;
use crate::analysis::explain::{LONGEST_REACH, Prospect};
use crate::editor::camera::Pixel;
use crate::editor::symmetry::Symmetry;
use crate::editor::tools::Tool;
use crate::editor::{Tab, Workspace};
use crate::render::palette::{Colour, contrast, mix};
use crate::rule::look::Lattice;
use crate::{Pattern, Point, Rect, text};
use egui::{Align2, Color32, FontId, Painter, Pos2, Shape, Stroke, StrokeKind, Vec2, pos2, vec2};

const DEATH: Colour = [0xc8, 0x28, 0x3c];

struct Sketch<'a> {
    workspace: &'a Workspace,
    tab: &'a Tab,
    painter: &'a Painter,
    /// The canvas's corner in the window.
    corner: Pixel,
}

pub(super) fn draw(workspace: &Workspace, tab: &Tab, painter: &Painter, corner: Pixel) {
    let sketch = Sketch { workspace, tab, painter, corner };
    if tab.is_explaining(workspace.host.display_scale) {
        tab.frame.prospects.iter().for_each(|prospect| sketch.prospect(prospect));
    }
    if workspace.toolbox().symmetry != Symmetry::None {
        sketch.axes();
    }
    sketch.findings();
    if let Some(selection) = tab.view.shown_selection() {
        sketch.outline(&selection, MARKER.gamma_multiply(0.14));
    }
    if let Some((_, frame)) = tab.view.placed_ghost() {
        sketch.outline(&frame, Color32::TRANSPARENT);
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

    /// In points.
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

    /// A mark on each of the cells that are in view, unless they are too small or too many to tell apart.
    fn mark_cells(&self, cells: &Pattern, mark: impl Fn(Pos2, f32) -> Shape) {
        const MOST_MARKS: usize = 20_000;
        let cells = cells.cropped(&self.tab.view.camera.visible(0.0));
        let marks =
            cells.cells().take(MOST_MARKS).map(|(cell, _)| mark(self.at(&cell, 0.5), self.cell_size().max(1.5)));
        self.painter.extend(marks);
    }

    /// The rotor has frames and the stator has squares, so that neither rests on colour.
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

    fn axes(&self) {
        let frame = self.tab.symmetry_frame(self.workspace.toolbox().symmetry);
        let within = [frame.width(), frame.height()].map(|cells| if cells.bit(0) { 0.5 } else { 0.0 });
        let centre = self.position(self.tab.view.camera.pixel_of(&frame.centre(), within));
        let directions = [vec2(0.0, 1.0), vec2(1.0, 0.0), vec2(1.0, 1.0), vec2(1.0, -1.0)];
        let mirrors = match self.workspace.toolbox().symmetry {
            Symmetry::LeftRight => 0..1,
            Symmetry::TopBottom => 1..2,
            Symmetry::FourMirrors => 0..2,
            Symmetry::Kaleidoscope => 0..4,
            _ => 0..0,
        };
        for &direction in directions[mirrors].iter().filter(|_| self.tab.view.camera.lattice == Lattice::Square) {
            self.painter
                .line_segment([centre - 1e4 * direction, centre + 1e4 * direction], (1.0, MARKER.gamma_multiply(0.55)));
        }
        self.painter.circle_stroke(centre, 5.0, (1.5, MARKER));
    }

    /// The preview of the tools that put no ghost under the pointer.
    fn reach(&self, cell: &Point) {
        match (self.workspace.toolbox().tool, self.workspace.pen().brush.footprint(cell).bounds()) {
            (Tool::Eraser | Tool::Spray, Some(bounds)) => {
                let area = egui::Rect::from_two_pos(self.at(&bounds.min, 0.0), self.at(&bounds.end, 0.0));
                self.painter.circle_stroke(area.center(), (0.6 * area.height()).max(3.0), (1.5, MARKER));
            }
            (Tool::Select | Tool::Picker, _) if !self.tab.view.is_dragging() => {
                self.outline(&Rect::sized(cell.clone(), 1, 1), Color32::TRANSPARENT)
            }
            _ => {}
        }
    }

    /// A ring marks a birth and a disc a death, so that neither rests on colour.
    fn prospect(&self, prospect: &Prospect) {
        let (palette, look, seen) = (self.tab.palette(), self.tab.frame.rule.look(), prospect.seen);
        let (mut middle, size) = (self.at(&prospect.cell, 0.5), self.cell_size());
        if look.lattice.is_triangular() {
            // A triangle's middle is nearer to its base.
            middle.y += 0.29 * if look.lattice.points_up(prospect.cell.is_odd()) { size } else { -size };
        }
        let Some(count) = seen.count else {
            // A table counts nothing, so a cell that is about to change shows the colour that it will have.
            if seen.next != seen.state() {
                let next = style::colour(palette.states[usize::from(seen.next)]);
                self.painter.circle(middle, 0.22 * size, next, (0.05 * size, style::colour(palette.ink(1.0))));
            }
            return;
        };
        let is_dark = contrast(palette.ground(), [0; 3]) < 4.0;
        let birth = if is_dark { [0x4a, 0xe0, 0x8a] } else { [0x0a, 0x80, 0x40] };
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
            return Some(format!("{} × {}", text::grouped(selection.width()), text::grouped(selection.height())));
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
        let visuals = self.painter.ctx().global_style().visuals.clone();
        let galley = self.painter.layout_no_wrap(words, FontId::proportional(14.0), visuals.strong_text_color());
        let (margin, room) = (vec2(8.0, 5.0), self.painter.clip_rect().shrink(4.0));
        let size = galley.size() + 2.0 * margin;
        let corner = (self.position(pointer)
            + Vec2::splat(if self.tab.is_explaining(self.workspace.host.display_scale) {
                2.0 * self.cell_size().min(40.0)
            } else {
                18.0
            }))
        .min(room.max - size);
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
