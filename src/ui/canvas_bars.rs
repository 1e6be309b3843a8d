//! What the paste bar and the selection bar above the canvas are both made of.

use super::widgets::number_field;
use crate::{Point, Turn, text};
use egui::{Label, RichText, Ui};

pub(super) const TURNS: [Turn; 4] = [Turn::Anticlockwise, Turn::Clockwise, Turn::FlipX, Turn::FlipY];

pub(super) fn bar_label(ui: &mut Ui, words: impl Into<String>) {
    ui.add(Label::new(RichText::new(words).small().weak()).extend());
}

/// Shows two fields after a label. Returns both numbers when either has been changed.
pub(super) fn point_fields(ui: &mut Ui, title: &str, names: [&str; 2], Point { x, y }: &Point) -> Option<Point> {
    bar_label(ui, title);
    match (number_field(ui, names[0], x), number_field(ui, names[1], y)) {
        (None, None) => None,
        (new_x, new_y) => Some(Point::new(new_x.unwrap_or(x.clone()), new_y.unwrap_or(y.clone()))),
    }
}

pub(super) fn row(ui: &mut Ui, gap: f32, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = gap;
        contents(ui);
    });
}

pub(super) fn counted_copies(count: usize) -> String {
    if count == 1 { "1 copy".into() } else { format!("{} copies", text::grouped(count)) }
}
