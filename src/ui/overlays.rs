//! Places what floats over the canvas, and shows the notices, progress and the welcome.

use super::Interface;
use super::commands::{Dialog, Page};
use super::widgets::{glyph, icon_button};
use crate::editor::command::Command;
use crate::text;
use egui::{Align2, Area, Context, CursorIcon, Frame, Label, ProgressBar, Sense, Ui, vec2};
use lucide_icons::Icon;

fn card(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    Frame::popup(ui.style()).inner_margin(vec2(10.0, 6.0)).show(ui, contents);
}

impl Interface {
    /// Shows a bar at the top of the canvas, or wherever the user has dragged it by the grip at its left.
    fn show_bar(&mut self, context: &Context, name: &str, contents: fn(&mut Self, &mut Ui)) {
        let room = self.canvas().shrink(10.0);
        let place = room.clamp(room.center_top() + self.forms.bar_offset);
        let area = Area::new(egui::Id::unique(name)).pivot(Align2::CENTER_TOP).fixed_pos(place).constrain_to(room);
        area.fade_in(false).show(context, |ui| {
            let top_middle = ui.max_rect().center_top();
            card(ui, |ui| {
                ui.horizontal_top(|ui| {
                    ui.spacing_mut().item_spacing.x = 2.0;
                    let grip = Label::new(glyph(Icon::GripVertical).weak()).selectable(false).sense(Sense::drag());
                    let grip = ui.add_sized([12.0, 28.0], grip).accessible_name("Move the bar");
                    if grip.dragged() {
                        self.forms.bar_offset = top_middle + grip.drag_delta() - room.center_top();
                    }
                    grip.on_hover_cursor(CursorIcon::Grab).on_hover_text("Drag the bar out of the way");
                    ui.vertical(|ui| contents(self, ui));
                });
            });
        });
    }

    pub(super) fn show_overlays(&mut self, context: &Context) {
        let room = self.canvas().shrink(10.0);
        let float = |name: &str, pivot: Align2| {
            Area::new(egui::Id::unique(name)).pivot(pivot).fixed_pos(pivot.pos_in_rect(&room)).fade_in(false)
        };
        // A lesson that has selected cells for the user needs none of the selection's controls.
        let is_selected_by_a_lesson = self.workspace.tour().is_some() && !self.workspace.toolbox().tool.selects();
        if self.workspace.tab().view.ghost.is_some() {
            self.show_bar(context, "paste", Self::show_paste_bar);
        } else if self.workspace.tab().view.selection.is_some()
            && !self.workspace.tab().view.is_dragging()
            && !self.is_overlay_hidden
            && !is_selected_by_a_lesson
        {
            self.show_bar(context, "selection", Self::show_selection_bar);
        } else if self.workspace.tab().is_explaining(self.workspace.host.display_scale) && !self.is_overlay_hidden {
            let legend = if self.workspace.tab().frame.rule.counts_neighbours() {
                "Numbers count live neighbours. Green rings are born next, and red discs die."
            } else {
                "A disc has the colour that its cell takes next. Point at a cell to see why."
            };
            float("legend", Align2::CENTER_TOP).interactable(false).show(context, |ui| {
                ui.set_max_width(room.width());
                card(ui, |ui| {
                    ui.add(Label::new(egui::RichText::new(legend).small()).wrap());
                });
            });
        }
        if self.workspace.settings().minimap && !self.is_overlay_hidden {
            float("minimap", Align2::RIGHT_BOTTOM).constrain_to(room).show(context, |ui| self.show_minimap(ui));
        }
        if let Some(cell) = self.workspace.tab().view.labelled.clone() {
            let [x, y] = self.workspace.tab().view.camera.pixel_of(&cell, [0.5; 2]);
            let place = self.canvas().min + vec2(x as f32, y as f32) / context.pixels_per_point();
            let field = float("label", Align2::CENTER_TOP).fixed_pos(place + vec2(0.0, 16.0)).constrain_to(room);
            field.show(context, |ui| card(ui, |ui| self.show_label_field(ui, &cell)));
        } else {
            self.forms.label = None;
        }
        let has_hints = !self.workspace.settings().has_seen_hints && !self.is_overlay_hidden;
        let is_busy = self.workspace.activity().is_some() || self.workspace.script().is_some();
        if has_hints || !self.workspace.notices.all().is_empty() || is_busy {
            let room = self.canvases.first().map_or(room, |(_, first)| first.union(room).shrink(10.0));
            let messages = float("messages", Align2::LEFT_BOTTOM).fixed_pos(room.left_bottom());
            messages.show(context, |ui| {
                ui.set_max_width(room.width().min(420.0));
                self.show_notices(ui);
                self.show_activity(ui);
                if self.workspace.script().is_some_and(|run| run.is_noticeable()) {
                    card(ui, |ui| self.show_running_script(ui));
                }
                if has_hints {
                    card(ui, |ui| self.show_welcome(ui));
                }
            });
        }
        self.forms.has_focus = context.memory(|memory| memory.focused().is_some());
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
        if let Some(text) = dismissed {
            self.perform(Command::Dismiss(text));
        }
    }

    pub(super) fn show_activity(&mut self, ui: &mut Ui) {
        let has_own_bar = self.dialog == Some(Dialog::Benchmark)
            || self.page == Some(Page::Solver) && self.workspace.solver_progress().is_some()
            || self.page == Some(Page::Placements) && self.workspace.is_trying_placements();
        let Some(activity) = self.workspace.activity().filter(|_| !has_own_bar) else {
            return;
        };
        card(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(format!("{}…", activity.doing));
                ui.add(ProgressBar::new(activity.fraction).desired_width(150.0).desired_height(8.0));
                if activity.can_cancel && ui.button(self.keymap.with_key("Cancel", Command::Stop)).clicked() {
                    self.perform(Command::CancelWork);
                }
            });
            if let Some(jump) = self.workspace.jump() {
                ui.weak(format!("Generation {} of {}", text::grouped(jump.reached), text::grouped(jump.last)));
                if let Some(time_left) = jump.time_left {
                    ui.weak(format!("About {} left", text::rough_duration(time_left)));
                }
            }
        });
    }
}
