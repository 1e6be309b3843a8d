//! The speed slider, and the menu of speeds that have no place on it.

use super::Interface;
use super::widgets::glyph;
use crate::simulation::pacing::Speed;
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Button, Key, Layout, PopupCloseBehavior, RichText, Slider, TextEdit, Ui, vec2};
use lucide_icons::Icon;

impl Interface {
    /// The speed in words gets whatever room `right_end` leaves.
    pub(super) fn show_speed(&mut self, ui: &mut Ui, right_end: impl FnOnce(&mut Self, &mut Ui)) {
        let speed = self.workspace.tab().modes.speed;
        let stops = Speed::stops(self.workspace.tab().frame.rule.topology().is_plane());
        let mut position = speed.at_present(self.workspace.speed_reached()).position(&stops);
        let slider = ui.add(Slider::new(&mut position, 0..=stops.len() - 1).show_value(false));
        if slider.accessible_name("Speed").on_hover_text("Speed, in generations  (+ and -)").changed() {
            self.with_modes(|modes| modes.speed = stops[position]);
        }
        ui.add_space(4.0);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            right_end(self, ui);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let is_tight = ui.available_width() < 150.0;
                let words = if is_tight { speed.in_words().replace(" a second", "/s") } else { speed.in_words() };
                let label = (words, glyph(Icon::ChevronDown).size(12.0));
                let button = Button::new(label).frame_when_inactive(false).truncate();
                let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
                let (response, _) = MenuButton::from_button(button).config(config).ui(ui, |ui| self.show_speeds(ui));
                response.accessible_name("More speeds").on_hover_text("Generations a frame, or a speed that doubles");
            });
        });
    }

    fn show_speeds(&mut self, ui: &mut Ui) {
        ui.set_width(250.0);
        let mut chosen = None;
        ui.strong("Generations a frame");
        let typed = Speed::per_frame(&self.forms.frame_length);
        ui.horizontal(|ui| {
            let field = TextEdit::singleline(&mut self.forms.frame_length).hint_text("such as 35,328");
            let field = ui.add(field.desired_width(180.0).margin(6.0)).accessible_name("Generations a frame");
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            let set = Button::new("Set").selected(typed.is_ok()).min_size(vec2(48.0, 26.0));
            if ui.add_enabled(typed.is_ok(), set).clicked() || is_entered {
                chosen = typed.clone().ok();
            }
        });
        // A menu would justify the lines.
        ui.vertical(|ui| match typed.err().filter(|_| !self.forms.frame_length.is_empty()) {
            Some(cause) => ui.colored_label(ui.visuals().error_fg_color, crate::text::capitalised(&cause)),
            None => ui.label(
                RichText::new("Only multiples of it are shown, so a pattern of that period stands still.").weak(),
            ),
        });
        ui.separator();
        for (label, speed) in [("Double each second", 1.0), ("Double four times a second", 4.0)] {
            let speed = Speed::Doubling(speed);
            if ui.add(Button::selectable(self.workspace.tab().modes.speed == speed, label)).clicked() {
                chosen = Some(speed);
            }
        }
        if let Some(speed) = chosen {
            self.with_modes(|modes| modes.speed = speed);
            ui.close();
        }
    }
}
