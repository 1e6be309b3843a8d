//! The strip of tools on the left, with buttons for the brush, the symmetry and the state to draw.

use super::Interface;
use super::brush::paint_brush;
use super::commands::Group;
use super::widgets::{TOOL_SIZE, icon_button};
use crate::editing::symmetry::Symmetry;
use crate::editing::tools::{MAX_BRUSH_SIZE, Tool};
use crate::editor::command::Command;
use egui::{Button, Popup, PopupCloseBehavior, RectAlign, Response, Slider, Ui};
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
        let has_more_states = self.workspace.tab().frame.rule.states() > 2;
        for entry in Group::named("Tools").entries() {
            if has_more_states || entry.action != Command::UseTool(Tool::Picker).into() {
                self.icon_for(ui, entry.action.clone());
            }
        }
        ui.separator();
        self.show_brush_button(ui);
        let is_symmetric = self.workspace.pen().symmetry != Symmetry::NONE;
        let symmetry = icon_button(ui, Icon::Snowflake, "All symmetries", is_symmetric);
        flyout(&symmetry.on_hover_text("Symmetry, for painting and soups"), |ui| self.show_all_symmetries(ui));
        if has_more_states {
            let swatch = self.state_button(ui);
            flyout(&swatch, |ui| self.show_states(ui));
        }
    }

    fn show_brush_button(&mut self, ui: &mut Ui) {
        let size = self.workspace.settings().brush_size;
        let button = ui
            .add_sized(TOOL_SIZE, Button::new("").frame_when_inactive(false))
            .accessible_name("Brush size")
            .on_hover_text(format!("Brush size: {} across", crate::text::counted(size, "cell")));
        let ink = ui.visuals().text_color();
        ui.painter().circle_stroke(button.rect.center(), 12.0, (1.0, ink.gamma_multiply(0.35)));
        paint_brush(ui.painter(), button.rect.center(), size, ink);
        flyout(&button, |ui| {
            self.with_settings(|settings| {
                ui.add(Slider::new(&mut settings.brush_size, 1..=MAX_BRUSH_SIZE).logarithmic(true).text("cells across"))
            });
        });
    }
}
