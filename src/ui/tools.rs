//! The strip of tools, with the brush, the symmetry and the state to draw.

use super::Interface;
use super::commands::Group;
use super::widgets::{TOOL_SIZE, icon_button, note};
use crate::editor::command::Command;
use crate::editor::symmetry::Symmetry;
use crate::editor::tools::{LARGEST_BRUSH, Tool};
use egui::{Button, Popup, PopupCloseBehavior, RectAlign, Response, RichText, Slider, Ui};
use lucide_icons::Icon;

fn flyout(button: &Response, contents: impl FnOnce(&mut Ui)) {
    Popup::from_toggle_button_response(button)
        .align(RectAlign::RIGHT_START)
        .gap(8.0)
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .show(contents);
}

impl Interface {
    pub(super) fn show_tools(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = if ui.available_height() < 560.0 { 1.0 } else { 3.0 };
        for entry in Group::named("Tools").entries() {
            let is_picker = entry.action == Command::UseTool(Tool::Picker).into();
            if !is_picker || self.workspace.tab().frame.rule.states() > 2 {
                self.icon_for(ui, entry.action.clone());
            }
        }
        ui.separator();
        ui.spacing_mut().button_padding.x = 2.0;
        let size = RichText::new(format!("{}×", self.workspace.settings().brush_size)).size(13.0);
        let brush = ui
            .add_sized(TOOL_SIZE, Button::new(size).frame_when_inactive(false))
            .accessible_name("Brush size")
            .on_hover_text("Brush size");
        flyout(&brush, |ui| {
            self.with_settings(|settings| {
                ui.add(Slider::new(&mut settings.brush_size, 1..=LARGEST_BRUSH).logarithmic(true).text("cells across"))
            });
        });
        ui.spacing_mut().button_padding.x = 8.0;
        let symmetry = icon_button(ui, Icon::Snowflake, "Symmetry", self.workspace.pen().symmetry != Symmetry::NONE)
            .on_hover_text("Symmetry, for drawing and soups");
        flyout(&symmetry, |ui| self.show_symmetries(ui));
        if self.workspace.tab().frame.rule.states() > 2 {
            let swatch = self.state_button(ui);
            flyout(&swatch, |ui| self.show_states(ui));
        }
    }

    fn show_symmetries(&mut self, ui: &mut Ui) {
        ui.set_width(270.0);
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (0.0, 22.0);
        for symmetry in Symmetry::all_on(self.workspace.tab().frame.rule.look().lattice) {
            let button = Button::selectable(self.workspace.pen().symmetry == symmetry, symmetry.about());
            let button = button.right_text(RichText::new(symmetry.name()).monospace()).min_size(egui::vec2(270.0, 0.0));
            if ui.add(button).accessible_name(symmetry.about()).clicked() {
                self.perform(Command::SetSymmetry(symmetry));
                ui.close();
            }
        }
        ui.add_space(6.0);
        note(ui, "An odd one is centred on a cell, and an even one between cells.");
        ui.add_space(4.0);
        let centre = ui
            .button("Move the centre")
            .on_hover_text("To the middle of the selection, or else of the grid or the view");
        if centre.clicked() {
            self.perform(Command::CentreSymmetry);
        }
    }
}
