//! The buttons for birth and survival, and the small pictures of each count's arrangements.

use super::Interface;
use super::widgets::{field, note};
use crate::rule::Arrangement;
use crate::rule::look::Lattice;
use crate::{Rule, text};
use egui::accesskit::{Role, Toggled};
use egui::{Align2, Button, FontId, Rect, Response, Ui, Vec2, vec2};

#[derive(Default)]
pub(super) struct CountsForm {
    /// Whether a click on a count shows its arrangements, instead of switching all of them.
    opens: bool,
    /// The count whose arrangements are shown: whether it is a survival, and the number of neighbours.
    opened: Option<(bool, usize)>,
}

fn title(is_survival: bool) -> &'static str {
    if is_survival { "Survival" } else { "Birth" }
}

/// Returns a button's tooltip, which says what the rule does now for this count.
fn effect(is_survival: bool, count: usize, on: usize, all: usize) -> String {
    let neighbours = text::counted(count, "neighbour");
    match (is_survival, on) {
        (false, 0) => format!("Off: a dead cell with {neighbours} stays dead"),
        (true, 0) => format!("Off: a live cell with {neighbours} dies"),
        _ if on < all => format!("On for {on} of the {all} arrangements of {neighbours}"),
        (false, _) => format!("On: a dead cell with {neighbours} is born"),
        (true, _) => format!("On: a live cell with {neighbours} survives"),
    }
}

fn as_check_box(ui: &Ui, button: &Response, name: String, state: Toggled) {
    button.widget_info(|| egui::WidgetInfo::selected(Role::CheckBox, true, state != Toggled::False, &name));
    ui.ctx().accesskit_node_builder(button.id, |node| node.set_toggled(state));
}

fn picture_button(ui: &mut Ui, arrangement: Arrangement, lattice: Lattice) -> Response {
    let button = ui.add_sized([32.0, 46.0], Button::new("").selected(arrangement.is_on));
    let ink = if arrangement.is_on { ui.visuals().selection.stroke.color } else { ui.visuals().text_color() };
    for ((dx, dy), is_alive) in arrangement.cells() {
        let [x, y] = lattice.to_screen([dx as f64, dy as f64]);
        let middle = button.rect.center_top() + vec2(0.0, 17.0) + 8.5 * vec2(x as f32, y as f32);
        let rounding = if lattice == Lattice::Hexagonal || (dx, dy) == (0, 0) { 4.0 } else { 1.0 };
        let colour = if is_alive { ink } else { ink.gamma_multiply(0.16) };
        ui.painter().rect_filled(Rect::from_center_size(middle, Vec2::splat(7.5)), rounding, colour);
    }
    let name = format!("{}{}", arrangement.count, arrangement.letter.map(String::from).unwrap_or_default());
    ui.painter().text(button.rect.center_bottom(), Align2::CENTER_BOTTOM, &name, FontId::proportional(12.0), ink);
    as_check_box(
        ui,
        &button,
        format!("{} arrangement {name}", title(arrangement.is_survival)),
        arrangement.is_on.into(),
    );
    button
}

impl Interface {
    pub(super) fn show_counts(&mut self, ui: &mut Ui, rule: &Rule) {
        let all = rule.arrangements();
        let groups: Vec<&[Arrangement]> = all.chunk_by(|a, b| a.count == b.count).collect();
        let only_counts = groups.iter().all(|group| group.iter().all(|one| one.is_on == group[0].is_on));
        // The arrangements stay on show even if a click makes the rule depend on counts alone again.
        self.world.counts.opens |= !only_counts;
        for is_survival in [false, true].into_iter().filter(|_| !all.is_empty()) {
            let row = groups.iter().filter(|group| group[0].is_survival == is_survival);
            field(ui, title(is_survival), |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                ui.spacing_mut().button_padding.x = 0.0;
                for group in row.clone() {
                    self.show_count(ui, rule, group);
                }
            });
            let is_opened = |group: &&&[Arrangement]| self.world.counts.opened == Some((is_survival, group[0].count));
            if let Some(group) = row.clone().find(is_opened).filter(|_| self.world.counts.opens) {
                self.show_arrangements(ui, rule, group);
            }
        }
        if all.iter().any(|arrangement| arrangement.letter.is_some()) {
            let choice = egui::Checkbox::new(&mut self.world.counts.opens, "Choose by arrangement");
            ui.add_enabled(only_counts, choice).on_hover_text("Make the rule depend on where the neighbours are");
        } else {
            self.world.counts.opens = false;
        }
        if self.world.counts.opens && self.world.counts.opened.is_none() {
            note(ui, "Click a number to see its arrangements.");
        }
    }

    fn show_count(&mut self, ui: &mut Ui, rule: &Rule, group: &[Arrangement]) {
        let Arrangement { is_survival, count, .. } = group[0];
        let form = &mut self.world.counts;
        let on = group.iter().filter(|arrangement| arrangement.is_on).count();
        let is_opened = form.opened == Some((is_survival, count));
        let mut button = Button::new(count.to_string());
        let state = if on == group.len() || on == 0 { Toggled::from(on > 0) } else { Toggled::Mixed };
        if state == Toggled::Mixed {
            button =
                button.fill(ui.visuals().selection.bg_fill.lerp_to_gamma(ui.visuals().widgets.inactive.bg_fill, 0.6));
        }
        let button = ui.add_sized([19.5, 24.0], button.selected(state == Toggled::True));
        if state == Toggled::Mixed {
            let bar = button.rect.shrink(3.0);
            let bar = bar
                .with_min_y(bar.bottom() - 2.0)
                .with_max_x(bar.left() + bar.width() * on as f32 / group.len() as f32);
            ui.painter().rect_filled(bar, 1.0, ui.visuals().hyperlink_color);
        }
        if is_opened && form.opens {
            ui.painter().rect_stroke(
                button.rect,
                6.0,
                (1.5, ui.visuals().strong_text_color()),
                egui::StrokeKind::Inside,
            );
        }
        as_check_box(ui, &button, format!("{} {count}", title(is_survival)), state);
        match button.on_hover_text(effect(is_survival, count, on, group.len())).clicked() {
            true if form.opens => form.opened = Some((is_survival, count)).filter(|_| !is_opened),
            true => self.switch(rule, group, on == 0),
            false => {}
        }
    }

    fn show_arrangements(&mut self, ui: &mut Ui, rule: &Rule, group: &[Arrangement]) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = Vec2::splat(4.0);
            for &arrangement in group {
                if picture_button(ui, arrangement, rule.look().lattice).clicked() {
                    self.switch(rule, &[arrangement], !arrangement.is_on);
                }
            }
        });
        ui.horizontal(|ui| {
            for (name, is_on) in [("All", true), ("None", false)].into_iter().filter(|_| group.len() > 1) {
                if ui.button(name).clicked() {
                    self.switch(rule, group, is_on);
                }
            }
        });
    }

    fn switch(&mut self, rule: &Rule, changed: &[Arrangement], is_on: bool) {
        self.use_rule_on_this_grid(
            rule.with_arrangements(|one| if changed.contains(&one) { is_on } else { one.is_on }),
        );
    }
}

#[cfg(test)]
#[test]
fn a_button_that_is_off_does_not_read_as_the_rule() {
    assert_eq!(effect(false, 2, 0, 6), "Off: a dead cell with 2 neighbours stays dead");
    assert_eq!(effect(false, 3, 10, 10), "On: a dead cell with 3 neighbours is born");
}
