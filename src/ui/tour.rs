//! The welcome card, and the panel of the tour.

use super::Interface;
use super::style::{self, MARKER};
use super::widgets::{glyph, icon_button, note};
use crate::editor::command::Command;
use crate::editor::lesson::lessons;
use egui::{Align, Button, Label, Layout, Rect, RichText, Sense, Ui, Vec2, vec2};
use lucide_icons::Icon;
use std::time::Duration;

/// Each example has a neighbourhood in reading order, whether its middle cell is alive next, and the rule in words.
const RULES: [(&str, bool, &str); 4] = [
    ("o...o....", false, "A live cell with fewer than two live neighbours dies."),
    (".o..o.o..", true, "With two or three, it lives on."),
    ("o.o.o.oo.", false, "With more than three, it dies."),
    (".o.o....o", true, "An empty cell with exactly three comes to life."),
];
const PICTURE_CELL: f32 = 11.0;

/// Draws a neighbourhood. With `shows_next`, its middle cell has its next state.
fn picture(ui: &mut Ui, cells: &str, lives_next: bool, shows_next: bool) {
    let (frame, _) = ui.allocate_exact_size(Vec2::splat(3.0 * PICTURE_CELL), Sense::hover());
    for (index, cell) in cells.chars().enumerate() {
        let corner = frame.min + PICTURE_CELL * vec2((index % 3) as f32, (index / 3) as f32);
        let colour = match (index == 4, if index == 4 && shows_next { lives_next } else { cell == 'o' }) {
            (_, false) => ui.visuals().widgets.inactive.bg_fill,
            (true, true) => style::ROTOR,
            (false, true) => MARKER,
        };
        ui.painter().rect_filled(Rect::from_min_size(corner, Vec2::splat(PICTURE_CELL - 1.0)), 2.0, colour);
    }
}

impl Interface {
    pub(super) fn show_welcome(&mut self, ui: &mut Ui) {
        ui.label(RichText::new("Life is a grid of cells, and four rules").heading().strong());
        let seconds = ui.input(|input| input.time);
        ui.ctx().request_repaint_after(Duration::from_secs_f64(1.0 - seconds.fract()));
        for (cells, lives_next, words) in RULES {
            ui.horizontal(|ui| {
                picture(ui, cells, lives_next, seconds as u64 % 2 == 1);
                ui.add(Label::new(words).wrap());
            });
        }
        let run = self.keymap.key_or(Command::RunOrPause, "The blue button");
        let help = self.keymap.key_or(super::commands::Action::Open(super::commands::Dialog::Help), "Help");
        note(ui, format!("Drag to paint cells. {run} runs and pauses, the wheel zooms, and {help} lists every key."));
        ui.horizontal(|ui| {
            if ui.add(Button::new("Start the tour").selected(true)).clicked() {
                self.perform(Command::StartLesson(0));
            }
            if ui.button("Got it").clicked() {
                self.with_settings(|settings| settings.has_seen_hints = true);
            }
        });
    }

    pub(super) fn show_lesson(&mut self, ui: &mut Ui) {
        let Some((number, is_done)) = self.workspace.tour().map(|tour| (tour.number, tour.is_done)) else { return };
        let lesson = &lessons()[number];
        let count = lessons().len();
        let mut chosen = None;
        ui.horizontal(|ui| {
            ui.label(RichText::new(&lesson.title).heading().strong());
            ui.weak(format!("{} of {count}", number + 1));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let (label, next) = if number + 1 < count {
                    ("Next", Command::StartLesson(number + 1))
                } else {
                    ("Finish", Command::EndTour)
                };
                if icon_button(ui, Icon::X, "Leave the tour", false).clicked() {
                    chosen = Some(Command::EndTour);
                }
                if ui
                    .add(Button::new(label).selected(is_done))
                    .on_hover_text("This tab is for practice, and is not kept")
                    .clicked()
                {
                    chosen = Some(next);
                }
                if icon_button(ui, Icon::RotateCcw, "Start this lesson again", false).clicked() {
                    chosen = Some(Command::StartLesson(number));
                }
                if number > 0 && icon_button(ui, Icon::ArrowLeft, "Previous lesson", false).clicked() {
                    chosen = Some(Command::StartLesson(number - 1));
                }
            });
        });
        ui.add(Label::new(&lesson.text).wrap());
        ui.horizontal(|ui| {
            let (icon, words) =
                if is_done { (Icon::CircleCheck, &lesson.praise) } else { (Icon::Pointer, &lesson.task) };
            ui.label(glyph(icon).color(ui.visuals().hyperlink_color));
            ui.add(Label::new(RichText::new(words).color(ui.visuals().hyperlink_color)).wrap());
        });
        if let Some(command) = chosen {
            self.perform(command);
        }
    }
}

#[cfg(test)]
#[test]
fn the_pictures_follow_the_rules() {
    for (cells, lives_next, _) in RULES {
        let neighbours = cells.char_indices().filter(|&(index, cell)| index != 4 && cell == 'o').count();
        assert_eq!(lives_next, neighbours == 3 || neighbours == 2 && &cells[4..5] == "o");
    }
}
