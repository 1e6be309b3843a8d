//! The bars around the canvas: menus and speed, the timeline, and the status.

use super::Interface;
use super::commands::{Action, Dialog, GROUPS, Group};
use super::widgets::{TOOL_SIZE, glyph};
use crate::editor::command::Command;
use crate::editor::source::Source;
use crate::simulation::as_float;
use crate::{BigInt, text};
use egui::{Align, Button, Label, Layout, MenuBar, Response, RichText, Shape, Slider, Stroke, Ui, pos2, vec2};
use lucide_icons::Icon;

/// The stops of the timeline, where it has more generations than that.
const TIMELINE_STOPS: u32 = 1 << 20;
/// From 2048² up, generations a second no longer tell how much work is being done.
const LARGE_GRID_CELLS: u64 = 1 << 22;

fn share_of(generation: &BigInt, first: &BigInt, length: &BigInt) -> f64 {
    as_float((generation - first).magnitude()) / as_float(length.magnitude()).max(1.0)
}

/// Puts a mark above the rail for each edit, given as a share of the way.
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
        slider.on_hover_text("The marks are your edits. Running past one makes it again")
    }
}

impl Interface {
    pub(super) fn show_top_bar(&mut self, ui: &mut Ui) {
        let is_roomy = ui.available_width() > 1120.0;
        ui.horizontal(|ui| {
            ui.set_height(TOOL_SIZE.y);
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.allocate_ui(vec2(if is_roomy { 236.0 } else { 196.0 }, TOOL_SIZE.y), |ui| {
                MenuBar::new().ui(ui, |ui| {
                    ui.spacing_mut().button_padding = vec2(if is_roomy { 8.0 } else { 4.0 }, 4.0);
                    for group in GROUPS.iter().filter(|group| group.is_menu) {
                        ui.menu_button(group.title, |ui| self.show_menu(ui, group));
                    }
                });
            });
            ui.separator();
            self.icon_for(ui, Command::Reset);
            self.icon_for(ui, Command::StepBack);
            let (icon, label) = if self.workspace.is_running() { (Icon::Pause, "Pause") } else { (Icon::Play, "Run") };
            let button = Button::new((glyph(icon), label)).selected(true).min_size(vec2(78.0, TOOL_SIZE.y));
            self.add_button(ui, Command::RunOrPause.into(), button, true);
            self.icon_for(ui, Command::Step);
            if is_roomy {
                self.icon_for(ui, Command::BigStep);
            }
            ui.add_space(10.0);
            ui.spacing_mut().slider_width = if is_roomy { 170.0 } else { 80.0 };
            self.show_speed(ui, |interface, ui| {
                interface.icon_for(ui, Action::ToggleSidePanel);
                if is_roomy {
                    interface.icon_for(ui, Action::Open(Dialog::Help));
                }
                ui.separator();
                interface.button_for(ui, Command::ToggleExplain);
                if is_roomy {
                    interface.icon_for(ui, Command::ToggleFollow);
                }
                interface.icon_for(ui, Command::Fit);
                if is_roomy {
                    ui.separator();
                    interface.icon_for(ui, Command::Redo);
                }
                interface.icon_for(ui, Command::Undo);
            });
        });
    }

    fn show_menu(&mut self, ui: &mut Ui, group: &Group) {
        ui.set_min_width(240.0);
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = if ui.content_rect().height() < 700.0 { 22.0 } else { 26.0 };
        for (index, section) in group.sections.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            for entry in section {
                let icon = if self.is_on(&entry.action) { Icon::Check } else { entry.icon };
                let button =
                    Button::new((glyph(icon).size(14.0), entry.label)).gap(8.0).shortcut_text(entry.keys(ui.ctx()));
                self.add_button(ui, entry.action.clone(), button, false);
                if entry.action == Command::Copy.into() {
                    ui.menu_button((glyph(Icon::Copy).size(14.0), " Copy as"), |ui| {
                        self.show_menu(ui, Group::named("Copy as"))
                    });
                } else if entry.action == Command::FitGrid.into() {
                    ui.menu_button((glyph(Icon::Locate).size(14.0), " Go to"), |ui| self.show_places(ui));
                } else if entry.action == Action::ToggleFullScreen {
                    let group = Group::named("Size of the controls");
                    ui.menu_button((glyph(Icon::ALargeSmall).size(14.0), " Size of the controls"), |ui| {
                        self.show_menu(ui, group)
                    });
                } else if entry.action == Action::ToggleConsole {
                    self.show_script_lists(ui);
                } else if entry.action == Command::OpenClipboard.into() {
                    ui.add_enabled_ui(!self.workspace.settings().recent_files.is_empty(), |ui| {
                        self.show_recent_files(ui)
                    });
                }
            }
        }
    }

    fn show_places(&mut self, ui: &mut Ui) {
        self.show_menu(ui, Group::named("Go to"));
        for (index, bookmark) in self.workspace.tab().staging.clone().bookmarks.iter().enumerate().take(12) {
            let name: String = text::printable(&bookmark.name).chars().take(40).collect();
            if ui.add(Button::new((glyph(Icon::MapPin).size(14.0), &name)).gap(8.0)).accessible_name(name).clicked() {
                self.perform(Command::GoToBookmark(index));
            }
        }
    }

    fn show_recent_files(&mut self, ui: &mut Ui) {
        ui.menu_button((glyph(Icon::History).size(14.0), " Open recent"), |ui| {
            for path in self.workspace.settings().recent_files.clone() {
                let name = text::printable(&path.file_name().unwrap_or_default().to_string_lossy());
                if ui.button(name).on_hover_text(path.to_string_lossy()).clicked() {
                    self.perform(Command::Open(Source::File(path)));
                }
            }
        });
    }

    pub(super) fn show_page_buttons(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (1.0, 4.0);
            for entry in Group::named("Side panel").entries() {
                let button = Button::selectable(
                    self.is_on(&entry.action),
                    (egui::Atom::grow(), entry.label, egui::Atom::grow()),
                )
                .gap(0.0);
                self.add_button(ui, entry.action.clone(), button.min_size(vec2(46.0, 28.0)), true);
            }
        });
    }

    pub(super) fn show_timeline(&mut self, ui: &mut Ui) {
        let (first, last) = self.workspace.tab().frame.span.clone();
        let length = &last - &first;
        let stops = u32::try_from(&length).unwrap_or(u32::MAX).clamp(1, TIMELINE_STOPS);
        let share = share_of(&self.workspace.tab().frame.generation, &first, &length);
        let mut stop = (share * f64::from(stops)).round() as u32;
        ui.horizontal(|ui| {
            ui.set_height(TOOL_SIZE.y);
            ui.label(RichText::new(format!("Rewind   {}", text::grouped(&first))).small().weak());
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.show_theme_swatches(ui);
                self.icon_for(ui, Action::Open(Dialog::GoTo));
                ui.add_sized([64.0, 20.0], Label::new(RichText::new(text::grouped(&last)).small().weak()));
                ui.spacing_mut().slider_width = ui.available_width() - 4.0;
                let slider = ui.add_enabled(
                    length > BigInt::ZERO,
                    Slider::new(&mut stop, 0..=stops).show_value(false).smart_aim(false),
                );
                let slider = slider.accessible_name("Timeline");
                let frame = &self.workspace.tab().frame;
                let slider = mark_edits(ui, slider, frame.edits.iter().map(|edit| share_of(edit, &first, &length)));
                if slider.changed() {
                    let continues = std::mem::replace(&mut self.forms.is_scrubbing, true);
                    self.perform(Command::GoTo { generation: first + length * stop / stops, continues });
                }
                self.forms.is_scrubbing &= slider.is_pointer_button_down_on();
            });
        });
    }

    pub(super) fn show_status(&mut self, ui: &mut Ui) {
        let (workspace, frame) = (&self.workspace, &self.workspace.tab().frame);
        let is_roomy = ui.available_width() > 1000.0;
        let figure = |ui: &mut Ui, name: &str, value: String, width: f32| {
            let start = ui.cursor().left();
            ui.weak(name);
            ui.strong(value);
            // A figure that keeps its room does not shake its neighbours as it changes.
            let used = ui.cursor().left() - start;
            ui.add_space(if used < width { width - used } else { 30.0 - (used - width) % 30.0 });
        };
        ui.horizontal(|ui| {
            figure(ui, "Generation", text::grouped(&frame.generation), 130.0);
            figure(ui, "Population", text::grouped(&frame.survey.population), 140.0);
            let reached =
                workspace.speed_reached().map_or("starting".into(), |rate| format!("{}/s", text::in_words(rate)));
            figure(ui, "Speed", if workspace.is_running() { reached } else { "paused".into() }, 130.0);
            let cells = frame.rule.topology().cell_count();
            if let Some(rate) =
                workspace.speed_reached().filter(|_| workspace.is_running() && cells >= LARGE_GRID_CELLS)
            {
                let updates = format!("{}/s", text::in_words(rate * cells as f64));
                figure(
                    ui,
                    if is_roomy { "Cell updates" } else { "Cells" },
                    updates,
                    if is_roomy { 190.0 } else { 130.0 },
                );
            }
            if let Some(cell) = workspace.tab().view.pointed_cell() {
                ui.label(format!("x {}   y {}", text::grouped(cell.x), text::grouped(cell.y)));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let (engine, scale) = (super::world::engine_name(frame.engine), workspace.tab().view.camera.scale());
                let zoom = if scale >= 1.0 {
                    format!("{} px a cell", text::in_words(scale))
                } else {
                    format!("{} cells a px", text::in_words(1.0 / scale))
                };
                let line = if is_roomy {
                    format!("{zoom}   ·   {engine}: {}", frame.device.trim_start_matches("CPU with "))
                } else {
                    engine.to_owned()
                };
                ui.add(Label::new(RichText::new(line).weak()).truncate());
            });
        });
    }
}
