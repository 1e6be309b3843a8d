//! The bar at the bottom of the window: the world's figures, the engine and the zoom.

use super::Interface;
use super::top_bar::is_window_wide;
use super::widgets::glyph;
use crate::editor::Workspace;
use crate::editor::command::Command;
use crate::simulation::pacing::Speed;
use crate::text;
use egui::{Align, Button, Label, Layout, RichText, Ui, vec2};

/// On a grid of 2048² or more, generations a second no longer tell how much work is being done.
const LARGE_GRID_CELLS: u64 = 1 << 22;
/// A measured speed is shown in place of the chosen one only if it is less than this share of it.
const KEPT_SPEED_SHARE: f64 = 0.9;

/// Shows a value after its name. It keeps `width`, so that its neighbours stay still as it changes.
fn figure(ui: &mut Ui, name: &str, value: String, width: f32) {
    let start = ui.cursor().left();
    ui.add(Label::new(RichText::new(name).weak()).truncate());
    ui.add(Label::new(RichText::new(value).strong()).truncate());
    let used = ui.cursor().left() - start;
    ui.add_space(if used < width { width - used } else { 16.0 - (used - width) % 16.0 });
}

/// Returns the generations a second to show. Until they have been measured, they are the chosen speed.
fn shown_rate(chosen: Speed, measured: Option<f64>) -> Option<f64> {
    match (chosen.pace(), measured) {
        (Some(chosen), Some(measured)) if measured >= KEPT_SPEED_SHARE * chosen => Some(chosen),
        (chosen, measured) => measured.or(chosen),
    }
}

fn speed_in_words(workspace: &Workspace) -> String {
    let tab = workspace.tab();
    if workspace.jump().is_some() {
        return "jumping".into();
    }
    if !workspace.is_running() {
        return if tab.frame.has_settled { "settled" } else { "paused" }.into();
    }
    let speed =
        shown_rate(tab.modes.speed, workspace.speed_reached()).map_or(tab.modes.speed, Speed::Steady).in_words();
    if tab.modes.runs_backwards && tab.frame.rule.is_reversible() { format!("{speed} backwards") } else { speed }
}

fn zoom_in_words(pixels_per_cell: f64) -> String {
    if pixels_per_cell >= 1.0 {
        format!("{} px/cell", text::in_words(pixels_per_cell))
    } else {
        format!("{} cells/px", text::in_words(1.0 / pixels_per_cell))
    }
}

impl Interface {
    pub(super) fn show_status(&mut self, ui: &mut Ui) {
        ui.allocate_ui_with_layout(vec2(ui.available_width(), 26.0), Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            self.show_zoom(ui);
            ui.add_space(6.0);
            self.show_engine_button(ui);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 5.0;
                ui.shrink_clip_rect(ui.available_rect_before_wrap());
                self.show_figures(ui);
            });
        });
    }

    /// Adds its buttons from right to left.
    fn show_zoom(&mut self, ui: &mut Ui) {
        let mut commands = vec![Command::Zoom(1.0), Command::Zoom(-1.0), Command::Fit];
        if is_window_wide(ui) {
            commands.push(Command::ToggleFollow);
        }
        ui.spacing_mut().button_padding.x = 5.0;
        for command in commands {
            let action = command.into();
            let icon = glyph(super::commands::entry_for(&action).icon);
            let button = Button::selectable(self.is_on(&action), icon);
            self.add_button(ui, action, button, true);
        }
        if is_window_wide(ui) {
            let zoom = zoom_in_words(self.workspace.tab().view.camera.scale());
            ui.add_sized([92.0, 20.0], Label::new(RichText::new(zoom).weak()));
        }
    }

    fn show_figures(&self, ui: &mut Ui) {
        let tab = self.workspace.tab();
        let is_wide = is_window_wide(ui);
        let generation = self.workspace.jump().map_or_else(|| tab.frame.generation.clone(), |jump| jump.reached);
        figure(ui, "Generation", text::grouped(generation), 124.0);
        figure(ui, "Population", text::grouped(&tab.frame.survey.population), 134.0);
        figure(ui, "Speed", speed_in_words(&self.workspace), 124.0);
        let cells = tab.frame.rule.topology().cell_count();
        let rate = self.workspace.speed_reached().filter(|_| self.workspace.is_running() && cells >= LARGE_GRID_CELLS);
        if let Some(rate) = rate {
            let updates = format!("{}/s", text::in_words(rate * cells as f64));
            if is_wide {
                figure(ui, "Cell updates", updates, 190.0);
            } else {
                figure(ui, "Cells", updates, 0.0);
            }
        }
        if let Some(cell) = tab.view.pointed_cell().filter(|_| ui.available_width() > 80.0) {
            ui.add(Label::new(format!("x {}   y {}", text::grouped(cell.x), text::grouped(cell.y))).truncate());
        }
    }
}

#[cfg(test)]
#[test]
fn the_chosen_speed_is_shown_until_the_world_is_found_to_be_slower() {
    let chosen = Speed::Steady(1000.0);
    assert_eq!(
        [None, Some(987.0), Some(400.0)].map(|measured| shown_rate(chosen, measured)),
        [1e3, 1e3, 400.0].map(Some)
    );
    assert_eq!([None, Some(5e6)].map(|measured| shown_rate(Speed::Unlimited, measured)), [None, Some(5e6)]);
}
