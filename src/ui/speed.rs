//! The speed slider, and the menu with presets and with the speeds that have no place on the slider.

use super::Interface;
use super::widgets::{glyph, note};
use crate::editor::command::Command;
use crate::simulation::pacing::Speed;
use crate::text;
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Button, Key, Layout, PopupCloseBehavior, Slider, TextEdit, Ui, vec2};
use lucide_icons::Icon;

const PRESETS: [(&str, Speed); 8] = [
    ("Very slow", Speed::Steady(1.0)),
    ("Slow", Speed::Steady(5.0)),
    ("Normal", Speed::Steady(30.0)),
    ("Fast", Speed::Steady(120.0)),
    ("Very fast", Speed::Steady(1000.0)),
    ("As fast as possible", Speed::Unlimited),
    ("Double each second", Speed::Doubling(1.0)),
    ("Double four times a second", Speed::Doubling(4.0)),
];

/// Shows the field for a number of generations in each frame, and returns that speed once it is set.
fn show_generations_per_frame(ui: &mut Ui, typed: &mut String) -> Option<Speed> {
    ui.strong("Generations a frame");
    let speed = Speed::per_frame(typed);
    let row = ui.horizontal(|ui| {
        let field = TextEdit::singleline(typed).hint_text("such as 35,328").desired_width(180.0).margin(6.0);
        let field = ui.add(field).accessible_name("Generations a frame");
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let set = Button::new("Set").selected(speed.is_ok()).min_size(vec2(48.0, 26.0));
        ui.add_enabled(speed.is_ok(), set).clicked() || is_entered
    });
    // A menu would justify the lines.
    ui.vertical(|ui| match &speed {
        Err(cause) if !typed.is_empty() => {
            ui.colored_label(ui.visuals().error_fg_color, text::capitalised(cause));
        }
        _ => note(ui, "Only multiples of this number are shown, so a pattern with that period stands still."),
    });
    speed.ok().filter(|_| row.inner)
}

impl Interface {
    /// Shows the slider and `right_end`. The menu's button gets the room that is left between them.
    pub(super) fn show_speed(&mut self, ui: &mut Ui, right_end: impl FnOnce(&mut Self, &mut Ui)) {
        let speed = self.workspace.tab().modes.speed;
        let stops = Speed::stops(self.workspace.tab().frame.rule.topology().is_plane());
        let mut position = speed.at_present(self.workspace.speed_reached()).position(&stops);
        let slider = ui.add(Slider::new(&mut position, 0..=stops.len() - 1).show_value(false));
        let faster = self.keymap.with_key("Faster", Command::ChangeSpeed(1));
        let slower = self.keymap.with_key("Slower", Command::ChangeSpeed(-1));
        let tip = format!("Speed, in generations a second\n{faster}\n{slower}");
        if slider.accessible_name("Speed").on_hover_text(tip).changed() {
            self.with_modes(|modes| modes.speed = stops[position]);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            right_end(self, ui);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let words = self.workspace.tab().modes.speed.in_words();
                let label = (words, glyph(Icon::ChevronDown).size(12.0));
                let button = Button::new(label).frame_when_inactive(false).truncate();
                let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
                let (button, menu) = MenuButton::from_button(button).config(config).ui(ui, |ui| self.show_speeds(ui));
                button.accessible_name("More speeds").on_hover_text("Presets and more speeds");
                if menu.is_none() {
                    self.forms.frame_length.clear();
                }
            });
        });
    }

    fn show_speeds(&mut self, ui: &mut Ui) {
        ui.set_width(250.0);
        ui.spacing_mut().item_spacing.y = 2.0;
        let mut chosen = None;
        for (name, speed) in PRESETS {
            let rate = if speed.pace().is_some() { speed.in_words() } else { String::new() };
            let button = Button::selectable(self.workspace.tab().modes.speed == speed, name).right_text(rate);
            if ui.add(button).accessible_name(name).clicked() {
                chosen = Some(speed);
            }
        }
        ui.separator();
        ui.spacing_mut().item_spacing.y = 6.0;
        if let Some(speed) = show_generations_per_frame(ui, &mut self.forms.frame_length).or(chosen) {
            self.with_modes(|modes| modes.speed = speed);
            ui.close();
        }
    }
}
