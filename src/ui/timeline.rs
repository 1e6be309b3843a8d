//! The row below the canvas: the slider that rewinds the world, and the Record button.

use super::Interface;
use super::commands::{Action, Dialog};
use super::top_bar::is_window_wide;
use super::widgets::{TOOL_SIZE, glyph};
use crate::editor::command::Command;
use crate::engine::as_float;
use crate::{BigInt, text};
use egui::{Align, Button, Color32, Label, Layout, Response, RichText, Shape, Slider, Stroke, Ui, pos2, vec2};
use lucide_icons::Icon;
use std::time::Duration;

/// The slider has one stop for each generation, up to this many.
const MAX_STOPS: u32 = 1 << 20;
const RECORDING_RED: Color32 = Color32::from_rgb(0xc6, 0x28, 0x28);

/// Returns how far along the timeline a generation is, from 0 to 1.
fn share_of(generation: &BigInt, first: &BigInt, length: &BigInt) -> f64 {
    as_float((generation - first).magnitude()) / as_float(length.magnitude()).max(1.0)
}

/// Puts a mark above the slider for each edit, given as a share of the timeline.
fn mark_edits(ui: &Ui, slider: Response, shares: impl Iterator<Item = f64>) -> Response {
    // egui keeps the handle's radius free at either end.
    let rail = slider.rect.x_range().shrink(slider.rect.height() / 2.5);
    let mut places: Vec<f32> = shares.map(|share| egui::lerp(rail, share.min(1.0) as f32).round()).collect();
    places.dedup();
    for &x in &places {
        let tip = pos2(x, slider.rect.center().y - 5.0);
        let corners = vec![tip, tip + vec2(-4.0, -7.0), tip + vec2(4.0, -7.0)];
        ui.painter().add(Shape::convex_polygon(corners, ui.visuals().warn_fg_color, Stroke::NONE));
    }
    if places.is_empty() {
        slider
    } else {
        slider.on_hover_text("The marks are your edits. Running past a mark applies its edit again")
    }
}

impl Interface {
    pub(super) fn show_timeline(&mut self, ui: &mut Ui) {
        let (first, last) = self.workspace.tab().frame.span.clone();
        let is_wide = is_window_wide(ui);
        ui.horizontal(|ui| {
            ui.set_height(TOOL_SIZE.y);
            ui.spacing_mut().item_spacing.x = if is_wide { 6.0 } else { 2.0 };
            if is_wide {
                ui.label(RichText::new(format!("Rewind   {}", text::grouped(&first))).small().weak());
            } else {
                self.icon_for(ui, Command::Reset);
                self.icon_for(ui, Command::StepBack);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.show_record_button(ui);
                if is_wide {
                    self.show_theme_swatches(ui);
                }
                self.icon_for(ui, Action::Open(Dialog::GoTo));
                ui.add_sized([64.0, 20.0], Label::new(RichText::new(text::grouped(&last)).small().weak()));
                self.show_rewind_slider(ui, &first, &(&last - &first));
            });
        });
    }

    fn show_rewind_slider(&mut self, ui: &mut Ui, first: &BigInt, length: &BigInt) {
        let frame = &self.workspace.tab().frame;
        let stops = u32::try_from(length).unwrap_or(u32::MAX).clamp(1, MAX_STOPS);
        let mut stop = (share_of(&frame.generation, first, length) * f64::from(stops)).round() as u32;
        ui.spacing_mut().slider_width = (ui.available_width() - 4.0).max(16.0);
        let slider = Slider::new(&mut stop, 0..=stops).show_value(false).smart_aim(false);
        let slider = ui.add_enabled(*length > BigInt::ZERO, slider).accessible_name("Timeline");
        let slider = mark_edits(ui, slider, frame.edits.iter().map(|edit| share_of(edit, first, length)));
        if slider.changed() {
            let continues = std::mem::replace(&mut self.forms.is_scrubbing, true);
            self.perform(Command::GoTo { generation: first + length * stop / stops, continues });
        }
        self.forms.is_scrubbing &= slider.is_pointer_button_down_on();
    }

    fn show_record_button(&mut self, ui: &mut Ui) {
        let button = match self.workspace.recorded_time() {
            None => Button::new((glyph(Icon::CircleDot).size(14.0).color(ui.visuals().error_fg_color), "Record")),
            Some(time) => {
                ui.ctx().request_repaint_after(Duration::from_millis(250));
                let stop = glyph(Icon::Square).size(14.0).color(Color32::WHITE);
                let seconds = RichText::new(format!("Stop ({} s)", time.as_secs())).color(Color32::WHITE);
                Button::new((stop, seconds)).fill(RECORDING_RED)
            }
        };
        self.add_button(ui, Command::ToggleRecording.into(), button.min_size(vec2(84.0, 0.0)), true);
    }
}
