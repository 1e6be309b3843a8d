//! What floats over the canvas: the bars for pasting and selecting, notices, progress and first hints.

use super::Interface;
use super::widgets::{glyph, icon_button, note};
use crate::PasteMode;
use crate::editor::command::Command;
use crate::editor::selection_edit::SelectionEdit;
use crate::pattern::Turn;
use egui::{Align2, Area, Context, Frame, Label, ProgressBar, Ui, vec2};
use lucide_icons::Icon;

const TURNS: [Turn; 4] = [Turn::Anticlockwise, Turn::Clockwise, Turn::FlipX, Turn::FlipY];

fn card(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    Frame::popup(ui.style()).inner_margin(vec2(10.0, 6.0)).show(ui, contents);
}

impl Interface {
    pub(super) fn show_overlays(&mut self, context: &Context) {
        let room = self.canvas().shrink(10.0);
        let float = |name: &str, pivot: Align2| {
            Area::new(egui::Id::unique(name)).pivot(pivot).fixed_pos(pivot.pos_in_rect(&room)).fade_in(false)
        };
        if self.workspace.tab().view.ghost.is_some() {
            float("paste", Align2::CENTER_TOP).show(context, |ui| card(ui, |ui| self.show_paste_bar(ui)));
        } else if self.workspace.tab().view.selection.is_some()
            && !self.workspace.tab().view.is_dragging()
            && !self.is_overlay_hidden
        {
            float("selection", Align2::CENTER_TOP).show(context, |ui| card(ui, |ui| self.show_selection_bar(ui)));
        } else if self.workspace.tab().is_explaining(self.workspace.host.display_scale) && !self.is_overlay_hidden {
            let legend = match self.workspace.tab().frame.rule.diagram() {
                Some(_) => "A disc has the colour that its cell takes next. Point at a cell to see why.",
                None => "Numbers count live neighbours. Green rings are born next, and red discs die.",
            };
            float("legend", Align2::CENTER_TOP).interactable(false).show(context, |ui| {
                card(ui, |ui| drop(ui.add(Label::new(egui::RichText::new(legend).small()).extend())))
            });
        }
        let has_hints = !self.workspace.settings().has_seen_hints && !self.is_overlay_hidden;
        if has_hints || !self.workspace.notices.all().is_empty() || self.workspace.activity().is_some() {
            let room = self.canvases.first().map_or(room, |(_, first)| first.union(room).shrink(10.0));
            let messages = float("messages", Align2::LEFT_BOTTOM).fixed_pos(room.left_bottom());
            messages.show(context, |ui| {
                ui.set_max_width(room.width().min(420.0));
                self.show_notices(ui);
                self.show_activity(ui);
                if has_hints {
                    card(ui, |ui| self.show_hints(ui));
                }
            });
        }
        self.forms.has_focus = context.memory(|memory| memory.focused().is_some());
    }

    fn show_paste_bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            TURNS.into_iter().for_each(|turn| self.icon_for(ui, Command::Turn(turn)));
            ui.separator();
            for (mode, name, about) in [
                (PasteMode::Or, "Add (or)", "Add to the cells that are there  (M)"),
                (PasteMode::Copy, "Replace (copy)", "Replace the whole rectangle  (M)"),
                (PasteMode::Xor, "Toggle (xor)", "Cells that meet cancel out  (M)"),
            ] {
                self.with_toolbox(|toolbox| {
                    ui.selectable_value(&mut toolbox.paste_mode, mode, name).on_hover_text(about)
                });
            }
        });
        ui.add(
            Label::new(
                egui::RichText::new("Click or Enter places, Shift+click repeats.  < > turn,  X Y flip,  Esc cancels.")
                    .small(),
            )
            .extend(),
        );
        if let Some(rule) = self.workspace.tab().offered_rule() {
            let name: String = rule.law_text().chars().take(32).collect();
            if ui.button(format!("It was made for {name}: switch to that rule")).clicked() {
                self.perform(Command::SetRule(rule));
            }
        }
    }

    fn show_selection_bar(&mut self, ui: &mut Ui) {
        let reworks =
            [SelectionEdit::Clear, SelectionEdit::ClearOutside, SelectionEdit::Invert].map(Command::EditSelection);
        let commands = [Command::Copy, Command::Cut].into_iter().chain(TURNS.map(Command::Turn)).chain(reworks);
        ui.horizontal(|ui| {
            if let Some(selection) = &self.workspace.tab().view.selection {
                note(
                    ui,
                    format!(
                        "{} × {}",
                        crate::text::grouped(selection.width()),
                        crate::text::grouped(selection.height())
                    ),
                );
            }
            ui.spacing_mut().item_spacing.x = 0.0;
            commands
                .chain([Command::FillSelection, Command::Shrink, Command::Deselect])
                .for_each(|command| self.icon_for(ui, command));
        });
    }

    fn show_notices(&mut self, ui: &mut Ui) {
        let mut dismissed = None;
        for notice in self.workspace.notices.all() {
            card(ui, |ui| {
                ui.horizontal(|ui| {
                    let is_failure = notice.is_failure();
                    ui.label(if is_failure {
                        glyph(Icon::TriangleAlert).color(ui.visuals().error_fg_color)
                    } else {
                        glyph(Icon::Info)
                    });
                    ui.scope(|ui| {
                        ui.set_max_width((ui.available_width() - 40.0).max(60.0));
                        ui.add(Label::new(&notice.text).wrap());
                    });
                    if is_failure && icon_button(ui, Icon::X, "Dismiss", false).clicked() {
                        dismissed = Some(notice.text.clone());
                    }
                });
            });
        }
        dismissed.into_iter().for_each(|text| self.perform(Command::Dismiss(text)));
    }

    pub(super) fn show_activity(&mut self, ui: &mut Ui) {
        let Some(activity) =
            self.workspace.activity().filter(|_| self.dialog != Some(super::commands::Dialog::Benchmark))
        else {
            return;
        };
        card(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(format!("{}…", activity.doing));
                ui.add(ProgressBar::new(activity.fraction).desired_width(150.0).desired_height(8.0));
                if activity.can_cancel && ui.button("Cancel (Esc)").clicked() {
                    self.perform(Command::CancelWork);
                }
            });
        });
    }

    fn show_hints(&mut self, ui: &mut Ui) {
        ui.spacing_mut().interact_size.y = 22.0;
        for (icon, hint) in [
            (Icon::Pencil, "Drag to paint cells; right-drag erases."),
            (Icon::Play, "Enter runs and pauses; the wheel zooms."),
            (Icon::LibraryBig, "The Library has guns and spaceships to stamp."),
        ] {
            ui.horizontal(|ui| {
                ui.label(glyph(icon).color(ui.visuals().hyperlink_color));
                ui.label(hint);
            });
        }
        ui.horizontal(|ui| {
            let is_seen = ui.button("Got it").clicked();
            self.with_settings(|settings| settings.has_seen_hints = is_seen);
            note(ui, "F1 lists every key.");
        });
    }
}
