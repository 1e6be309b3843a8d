//! The bar at the top of the window: the menus, the run buttons, the speed, New soup and Clear.

use super::Interface;
use super::commands::{Action, GROUPS};
use super::widgets::{TOOL_SIZE, glyph};
use crate::editor::command::Command;
use egui::{Button, MenuBar, Ui, vec2};
use lucide_icons::Icon;

/// In a narrower window, some buttons move to the timeline and the tab strip.
const WIDE_WINDOW: f32 = 1180.0;
/// In a narrower window, New soup and Clear lose their words.
const NARROW_WINDOW: f32 = 790.0;

pub(super) fn is_window_wide(ui: &Ui) -> bool {
    ui.content_rect().width() >= WIDE_WINDOW
}

impl Interface {
    pub(super) fn show_top_bar(&mut self, ui: &mut Ui) {
        let is_wide = is_window_wide(ui);
        ui.horizontal(|ui| {
            ui.set_height(TOOL_SIZE.y);
            ui.spacing_mut().item_spacing.x = 2.0;
            self.show_menu_bar(ui, is_wide);
            ui.separator();
            if is_wide {
                self.icon_for(ui, Command::Reset);
                self.icon_for(ui, Command::StepBack);
            }
            let (icon, label) = if self.workspace.is_running() { (Icon::Pause, "Pause") } else { (Icon::Play, "Run") };
            let button = Button::new((glyph(icon), label)).selected(true).min_size(vec2(78.0, TOOL_SIZE.y));
            self.add_button(ui, Command::RunOrPause.into(), button, true);
            self.icon_for(ui, Command::Step);
            if is_wide {
                self.icon_for(ui, Command::BigStep);
            }
            ui.add_space(if is_wide { 10.0 } else { 2.0 });
            ui.spacing_mut().slider_width = if is_wide { 170.0 } else { 84.0 };
            self.show_speed(ui, Self::show_right_end);
        });
    }

    fn show_menu_bar(&mut self, ui: &mut Ui, is_wide: bool) {
        let (width, padding) = if is_wide { (284.0, 8.0) } else { (224.0, 3.0) };
        ui.allocate_ui(vec2(width, TOOL_SIZE.y), |ui| {
            MenuBar::new().ui(ui, |ui| {
                ui.spacing_mut().button_padding = vec2(padding, 4.0);
                for group in GROUPS.iter().filter(|group| group.is_menu) {
                    ui.menu_button(group.title, |ui| self.show_menu(ui, group));
                }
            });
        });
    }

    /// Adds its buttons from right to left.
    fn show_right_end(&mut self, ui: &mut Ui) {
        let is_wide = is_window_wide(ui);
        self.icon_for(ui, Action::ToggleSidePanel);
        if is_wide {
            self.button_for(ui, Command::ToggleExplain);
            ui.separator();
            self.icon_for(ui, Command::Redo);
        }
        self.icon_for(ui, Command::Undo);
        ui.spacing_mut().item_spacing.x = 4.0;
        if !is_wide {
            ui.spacing_mut().button_padding.x = 5.0;
        }
        for command in [Command::Clear, Command::RandomFill { reseeds: true }] {
            if ui.content_rect().width() < NARROW_WINDOW {
                self.icon_for(ui, command);
            } else {
                self.button_for(ui, command);
            }
        }
    }
}
