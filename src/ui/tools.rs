//! The strip of tools, with the brush, the symmetry and the state to draw.

use super::commands::Group;
use super::widgets::{TOOL_SIZE, icon_button, note};
use super::{Interface, style};
use crate::editor::command::Command;
use crate::editor::symmetry::Symmetry;
use crate::editor::tools::LARGEST_BRUSH;
use egui::{Button, Popup, PopupCloseBehavior, RectAlign, Response, RichText, ScrollArea, Slider, Ui, vec2};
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
        ui.spacing_mut().item_spacing.y = 3.0;
        for entry in Group::named("Tools").entries() {
            self.icon_for(ui, entry.action.clone());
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
        let symmetry =
            icon_button(ui, Icon::Snowflake, "Symmetry", self.workspace.toolbox().symmetry != Symmetry::None)
                .on_hover_text("Symmetry, for drawing and soups");
        flyout(&symmetry, |ui| self.show_symmetries(ui));
        if self.workspace.tab().frame.rule.states() > 2 {
            let state = self.workspace.pen().brush.state;
            let swatch = self.swatch(ui, state, false).accessible_name("State to draw").on_hover_text("State to draw");
            flyout(&swatch, |ui| self.show_states(ui));
        }
    }

    fn show_symmetries(&mut self, ui: &mut Ui) {
        ui.set_width(170.0);
        for (symmetry, name) in Symmetry::ALL {
            if ui.radio(self.workspace.toolbox().symmetry == symmetry, name).clicked() {
                self.perform(Command::SetSymmetry(symmetry));
                ui.close();
            }
        }
        note(ui, "About the middle of the selection, or else of the grid or the view.");
    }

    fn swatch(&self, ui: &mut Ui, state: u8, is_chosen: bool) -> Response {
        let fill = self.workspace.tab().palette().states[usize::from(state)];
        let ink = if crate::render::palette::contrast(fill, [0; 3]) > 5.0 {
            egui::Color32::BLACK
        } else {
            egui::Color32::WHITE
        };
        let border = egui::Stroke::new(if is_chosen { 2.0 } else { 0.0 }, ui.visuals().strong_text_color());
        ui.spacing_mut().button_padding = vec2(1.0, 1.0);
        ui.add_sized(
            TOOL_SIZE,
            Button::new(RichText::new(state.to_string()).small().color(ink)).fill(style::colour(fill)).stroke(border),
        )
    }

    fn show_states(&mut self, ui: &mut Ui) {
        ui.set_max_width(8.0 * (TOOL_SIZE.x + 6.0));
        ScrollArea::vertical().max_height(280.0).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                for state in (1..self.workspace.tab().frame.rule.states()).map(|state| state as u8) {
                    if self
                        .swatch(ui, state, state == self.workspace.pen().brush.state)
                        .accessible_name(format!("State {state}"))
                        .clicked()
                    {
                        self.with_toolbox(|toolbox| toolbox.drawn_state = state);
                        ui.close();
                    }
                }
            });
        });
    }
}
