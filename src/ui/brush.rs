//! The controls for painting: pictures of the brush sizes and of the symmetries.

use super::Interface;
use super::style::MARKER;
use super::widgets::{field, note, picture_button};
use crate::editing::symmetry::Symmetry;
use crate::editor::command::Command;
use crate::rule::look::Lattice;
use crate::{Pattern, Point, text};
use egui::{Button, Color32, Painter, Popup, PopupCloseBehavior, Pos2, Rect, RichText, ScrollArea, Ui, Vec2, vec2};

/// The sizes of the brushes that have buttons, in cells across.
const BRUSH_SIZES: [u32; 6] = [1, 2, 4, 8, 16, 32];
const BUTTON_GAP: f32 = 3.0;
/// A hook that has no symmetry of its own. A symmetry's picture shows it with all its copies.
const MOTIF: [(i64, i64, u8); 4] = [(2, -5, 1), (2, -4, 1), (2, -3, 1), (3, -5, 1)];

/// Paints a dot that grows with the brush, and stays within a button.
pub(super) fn paint_brush(painter: &Painter, middle: Pos2, size: u32, ink: Color32) {
    let radius = (2.0 + 1.8 * (size as f32).log2()).min(11.0);
    painter.circle_filled(middle, radius, ink);
}

fn paint_symmetry(painter: &Painter, button: Rect, symmetry: Symmetry, lattice: Lattice, ink: Color32) {
    const CELL: f32 = 2.0;
    let on_screen = |offset: [f64; 2]| Vec2::from(lattice.to_screen(offset).map(|cells| cells as f32));
    let (fixed_point, mirrors) = symmetry.guides();
    for direction in mirrors {
        let along = 13.0 * on_screen(direction).normalized();
        painter.line_segment([button.center() - along, button.center() + along], (1.0, ink.gamma_multiply(0.3)));
    }
    let cells = symmetry.spread(&Pattern::from_cells(MOTIF), &Point::default());
    let cell_size = if lattice == Lattice::Hexagonal { 0.75 * CELL } else { CELL };
    for (x, y, _) in cells.cells_from(&Point::default()) {
        let offset = on_screen([x as f64 + 0.5 - fixed_point[0], y as f64 + 0.5 - fixed_point[1]]);
        let cell = Rect::from_center_size(button.center() + cell_size * offset, Vec2::splat(cell_size + 0.3));
        painter.rect_filled(cell, 0.0, ink);
    }
}

/// Returns the size at which this many buttons fill the rest of a row.
fn button_size(ui: &mut Ui, count: usize) -> Vec2 {
    ui.spacing_mut().item_spacing.x = BUTTON_GAP;
    let width = (ui.available_size_before_wrap().x + BUTTON_GAP) / count as f32 - BUTTON_GAP;
    vec2(width.floor(), 30.0)
}

impl Interface {
    pub(super) fn show_paint(&mut self, ui: &mut Ui) {
        field(ui, "Brush", |ui| self.show_brush_sizes(ui));
        field(ui, "Symmetry", |ui| self.show_common_symmetries(ui));
    }

    fn show_brush_sizes(&mut self, ui: &mut Ui) {
        let button_size = button_size(ui, BRUSH_SIZES.len());
        for size in BRUSH_SIZES {
            let name = format!("A brush {} across", text::counted(size, "cell"));
            let (button, ink) = picture_button(ui, &name, self.workspace.settings().brush_size == size, button_size);
            paint_brush(ui.painter(), button.rect.center(), size, ink);
            if button.on_hover_text(name).clicked() {
                self.with_settings(|settings| settings.brush_size = size);
            }
        }
    }

    fn show_common_symmetries(&mut self, ui: &mut Ui) {
        let lattice = self.workspace.tab().frame.rule.look().lattice;
        let chosen = self.workspace.pen().symmetry;
        let common = Symmetry::commonest_on(lattice);
        let size = button_size(ui, BRUSH_SIZES.len());
        for &symmetry in &common {
            let name = format!("Symmetry: {}", symmetry.about());
            let (button, ink) = picture_button(ui, &name, symmetry == chosen, size);
            paint_symmetry(ui.painter(), button.rect, symmetry, lattice, ink);
            let hint = if symmetry == chosen { "Click again to paint without symmetry" } else { symmetry.about() };
            if button.on_hover_text(hint).clicked() {
                self.perform(Command::SetSymmetry(if symmetry == chosen { Symmetry::NONE } else { symmetry }));
            }
        }
        let is_other_chosen = chosen != Symmetry::NONE && !common.contains(&chosen);
        let more = Button::new("More").selected(is_other_chosen);
        let more = ui.add_sized([2.0 * size.x + BUTTON_GAP, size.y], more).accessible_name("More symmetries");
        Popup::from_toggle_button_response(&more)
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| self.show_all_symmetries(ui));
    }

    pub(super) fn show_all_symmetries(&mut self, ui: &mut Ui) {
        const WIDTH: f32 = 310.0;
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing.y = 0.0;
        let lattice = self.workspace.tab().frame.rule.look().lattice;
        let height = (ui.content_rect().height() - 120.0).max(100.0);
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            for symmetry in Symmetry::all_on(lattice) {
                let is_chosen = self.workspace.pen().symmetry == symmetry;
                let picture = egui::AtomExt::atom_size(egui::Atom::default(), vec2(28.0, 22.0));
                let button = Button::selectable(is_chosen, (picture, symmetry.about()));
                let button = button.right_text(RichText::new(symmetry.name()).monospace());
                let button = ui.add(button.min_size(vec2(WIDTH - 8.0, 30.0))).accessible_name(symmetry.about());
                let ink = if is_chosen { Color32::WHITE } else { MARKER };
                paint_symmetry(ui.painter(), button.rect.with_max_x(button.rect.left() + 40.0), symmetry, lattice, ink);
                if button.clicked() {
                    self.perform(Command::SetSymmetry(symmetry));
                    ui.close();
                }
            }
        });
        ui.add_space(6.0);
        note(ui, "An odd symmetry is centred on a cell, and an even one between cells.");
        ui.add_space(4.0);
        let hint = "Move it to the middle of the selection, or else of the grid or the view";
        if ui.button("Move the centre").on_hover_text(hint).clicked() {
            self.perform(Command::CentreSymmetry);
        }
    }
}
