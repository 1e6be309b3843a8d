//! The panels, dialogs and canvas, drawn with egui from the editor's state. Nothing here needs a real window.
//!
//! An [`Interface`] owns the editor's [`Workspace`], and is shown once for each frame. Each file adds one part of the
//! window to it. A control does not change a world itself: it sends a [`Command`] to the workspace. The table in
//! `commands` gives each command its name, icon and keys, and the menus, buttons and help sheet are made from it.

mod analysis;
mod annotations;
mod benchmark;
mod boundary;
mod brush;
mod canvas;
mod canvas_bars;
mod colours;
mod commands;
mod dialogs;
mod engine_card;
mod export;
mod grid;
mod help;
mod input;
mod keymap;
mod keys;
mod label_field;
mod library;
mod look;
mod menus;
mod minimap;
mod moving_picture;
mod notes;
mod overlays;
mod palette;
mod paste_bar;
mod placements;
mod questions;
mod rule;
mod rule_counts;
mod rule_design;
mod rule_list;
mod scripts;
mod search;
mod selection_bar;
mod solver;
mod speed;
mod states;
mod status_bar;
mod style;
mod tab_strip;
#[cfg(test)]
mod tests;
mod timeline;
mod tools;
mod top_bar;
mod tour;
mod widgets;
mod world;

use crate::editing::tools::Toolbox;
use crate::editor::command::{Command, Reply};
use crate::editor::settings::Settings;
use crate::editor::{Modes, TabId, Workspace};
use commands::{Action, Dialog, Page};
use egui::{CentralPanel, Context, Frame, Margin, Panel, ScrollArea, Ui, ViewportCommand};

/// A smaller window shows only the canvas.
const SMALLEST_FOR_CONTROLS: egui::Vec2 = egui::vec2(660.0, 320.0);

const SIDE_WIDTH: f32 = 300.0;

/// What the interface remembers between frames, beside the editor's state.
pub(crate) struct Interface {
    pub workspace: Workspace,
    /// `None` while the side panel is closed.
    page: Option<Page>,
    dialog: Option<Dialog>,
    is_overlay_hidden: bool,
    /// Where the shown tabs were last drawn, in points.
    canvases: Vec<(TabId, egui::Rect)>,
    /// The tab that the strip has last brought into view.
    scrolled_to: Option<TabId>,
    keymap: keymap::Keymap,
    forms: dialogs::Forms,
    gallery: placements::GalleryForm,
    solver: solver::SolverControls,
    world: world::WorldForm,
    library: library::Browser,
    soup_form: crate::format::hashsoup::SoupForm,
    palette: palette::CommandPalette,
    console: scripts::ConsoleForm,
    minimap: Option<minimap::MinimapTexture>,
    icons: Option<states::IconSheet>,
    title: String,
}

impl Interface {
    pub(crate) fn new(workspace: Workspace, context: &Context) -> Self {
        style::install(context);
        let settings = workspace.settings();
        let last_page =
            Page::NAMES.into_iter().find(|(_, name)| settings.reopens_files && *name == settings.session.side_panel);
        Self {
            keymap: keymap::Keymap::new(&settings.keys),
            gallery: Default::default(),
            workspace,
            page: last_page.map_or(Some(Page::World), |(page, _)| page),
            dialog: None,
            is_overlay_hidden: false,
            canvases: Vec::new(),
            scrolled_to: None,
            forms: Default::default(),
            solver: Default::default(),
            world: Default::default(),
            library: Default::default(),
            soup_form: Default::default(),
            palette: Default::default(),
            console: Default::default(),
            minimap: None,
            icons: None,
            title: String::new(),
        }
    }

    pub(crate) fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        style::apply(&context, self.workspace.settings().appearance);
        self.workspace.set_display_scale(context.pixels_per_point().into());
        if !self.capture_key(&context) {
            self.read_input(&context);
        }
        if self.keymap.settings != self.workspace.settings().keys {
            self.keymap = keymap::Keymap::new(&self.workspace.settings().keys);
        }
        let has_room = context.content_rect().size().min(SMALLEST_FOR_CONTROLS) == SMALLEST_FOR_CONTROLS;
        if has_room && !self.is_overlay_hidden {
            self.show_panels(ui);
        }
        self.follow_gallery();
        let page = Page::NAMES.into_iter().find(|(page, _)| *page == self.lasting_page());
        self.workspace.host.side_panel = page.map_or("", |(_, name)| name);
        self.workspace.host.names_objects = self.page == Some(Page::Analyse) && !self.is_overlay_hidden;
        CentralPanel::no_frame().show(ui, |ui| self.show_canvases(ui));
        if has_room {
            self.show_overlays(&context);
        }
        self.show_dialogs(&context);
        self.workspace.request_frames();
        if !context.input(|input| input.pointer.any_down()) {
            self.workspace.store_settings();
        }
        if self.title != self.workspace.title() {
            self.title = self.workspace.title();
            context.send_viewport_cmd(ViewportCommand::Title(self.title.clone()));
        }
        if let Some(text) = self.workspace.clipboard.take_text_to_copy() {
            context.copy_text(text);
        }
        if self.workspace.clipboard.take_request_for_text() {
            context.send_viewport_cmd(ViewportCommand::RequestPaste);
        }
    }

    fn show_panels(&mut self, ui: &mut Ui) {
        let frame = |x, y| Frame::new().fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(x, y));
        let bar = frame(8, 6);
        let status = frame(10, 4);
        let strip = frame(6, 8);
        let side = frame(0, 0);
        let tabs = frame(6, 2);
        let lesson = frame(12, 8);
        Panel::top("bar").resizable(false).frame(bar).show(ui, |ui| self.show_top_bar(ui));
        Panel::bottom("status").resizable(false).frame(status).show(ui, |ui| self.show_status(ui));
        Panel::left("tools").resizable(false).exact_size(44.0).frame(strip).show(ui, |ui| {
            let bar = egui::scroll_area::ScrollBarVisibility::AlwaysHidden;
            ScrollArea::vertical().id_salt("tools").scroll_bar_visibility(bar).show(ui, |ui| self.show_tools(ui));
        });
        if let Some(page) = self.page {
            let width = if page == Page::Notes { self.notes_width(ui.content_rect().width()) } else { SIDE_WIDTH };
            Panel::right("side").resizable(false).exact_size(width).frame(side).show(ui, |ui| {
                Frame::new()
                    .inner_margin(Margin { left: 8, right: 4, top: 8, bottom: 0 })
                    .show(ui, |ui| self.show_page_buttons(ui));
                ScrollArea::vertical().id_salt(page).auto_shrink(false).show(ui, |ui| {
                    Frame::new().inner_margin(Margin { left: 12, right: 14, top: 0, bottom: 12 }).show(ui, |ui| {
                        match page {
                            Page::World => self.show_world(ui),
                            Page::Library => self.show_library(ui),
                            Page::Analyse => self.show_analysis(ui),
                            Page::Search => self.show_search(ui),
                            Page::Notes => self.show_notes(ui),
                            Page::Look => self.show_look(ui),
                            Page::Solver => self.show_solver(ui),
                            Page::Placements => self.show_placements(ui),
                        }
                        widgets::keep_focus_in_view(ui);
                    });
                });
            });
        }
        self.console.is_open |= self.workspace.take_new_console_output();
        if self.console.is_open {
            Panel::bottom("console").resizable(false).frame(status).show(ui, |ui| self.show_console(ui));
        }
        Panel::bottom("timeline").resizable(false).frame(status).show(ui, |ui| self.show_timeline(ui));
        Panel::top("tabs").resizable(false).frame(tabs).show(ui, |ui| self.show_tab_strip(ui));
        if self.workspace.tour().is_some() {
            Panel::top("lesson").resizable(false).frame(lesson).show(ui, |ui| self.show_lesson(ui));
        }
    }

    fn show_page_buttons(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.spacing_mut().button_padding.x = 4.0;
            for entry in commands::Group::named("Side panel").entries() {
                let button = egui::Button::selectable(self.is_on(&entry.action), entry.label);
                self.add_button(ui, entry.action.clone(), button.min_size(egui::vec2(0.0, 28.0)), true);
            }
        });
    }

    fn perform(&mut self, command: Command) {
        if matches!(command, Command::StartLesson(_)) {
            // The lessons refer to the controls on this page.
            self.page = Some(Page::World);
        }
        // A question takes the place of any dialog. Otherwise the dialog would come back after the answer.
        if self.workspace.perform(command) == Reply::Asking && self.dialog.is_some() {
            self.set_dialog(None);
        }
    }

    /// Lets controls work on a copy of the settings, and turns any change into a command.
    fn with_settings<R>(&mut self, controls: impl FnOnce(&mut Settings) -> R) -> R {
        let mut settings = self.workspace.settings().clone();
        let outcome = controls(&mut settings);
        if settings != *self.workspace.settings() {
            self.perform(Command::SetSettings(Box::new(settings)));
        }
        outcome
    }

    /// Like [`Self::with_settings`].
    fn with_toolbox<R>(&mut self, controls: impl FnOnce(&mut Toolbox) -> R) -> R {
        let mut toolbox = self.workspace.toolbox();
        let outcome = controls(&mut toolbox);
        if toolbox != self.workspace.toolbox() {
            self.perform(Command::SetToolbox(toolbox));
        }
        outcome
    }

    /// Like [`Self::with_settings`], for the active tab.
    fn with_modes<R>(&mut self, controls: impl FnOnce(&mut Modes) -> R) -> R {
        let mut modes = self.workspace.tab().modes;
        let outcome = controls(&mut modes);
        if modes != self.workspace.tab().modes {
            self.perform(Command::SetModes(modes));
        }
        outcome
    }

    /// Returns where the active tab was last drawn. A new tab gets the rectangle of the tab whose place it takes.
    fn canvas(&self) -> egui::Rect {
        let place = self.workspace.shown().iter().position(|&id| id == self.workspace.tab().id).unwrap_or(0);
        self.canvases.get(place).or(self.canvases.first()).map_or(egui::Rect::NOTHING, |(_, rect)| *rect)
    }

    fn act(&mut self, action: Action, context: &Context) {
        match action {
            Action::Do(command @ (Command::Identify | Command::CountObjects | Command::Census)) => {
                self.page = Some(Page::Analyse);
                self.perform(command);
            }
            Action::Do(Command::TryPlacements) if self.workspace.can(&Command::TryPlacements) => {
                self.open_gallery();
                self.perform(Command::TryPlacements);
            }
            Action::Do(Command::Solve(job)) => self.start_solver(job),
            Action::Do(command) => self.perform(command),
            Action::Show(page) => {
                self.page = Some(page);
                self.is_overlay_hidden = false;
            }
            Action::Open(dialog) if self.dialog == Some(dialog) => self.set_dialog(None),
            Action::Open(dialog) => self.set_dialog(Some(dialog)),
            Action::ShowRulesOfLife => self.with_settings(|settings| settings.has_seen_hints = false),
            Action::SearchLibrary => {
                self.library.wants_keyboard = true;
                self.act(Action::Show(Page::Library), context);
            }
            Action::ToggleSidePanel => self.page = self.page.xor(Some(Page::World)),
            Action::ScaleControls(0) => context.set_zoom_factor(1.0),
            Action::ScaleControls(tenths) => {
                // The factor is limited, because the controls are hidden when they have no room.
                let room = context.content_rect().size() * context.zoom_factor() / SMALLEST_FOR_CONTROLS;
                let factor = (context.zoom_factor() + 0.1 * f32::from(tenths)).min(0.99 * room.min_elem());
                context.set_zoom_factor(factor.max(0.5));
            }
            Action::ToggleConsole => {
                self.console.is_open ^= true;
                self.console.wants_keyboard = self.console.is_open;
            }
            Action::ToggleOverlay => {
                // Without a key, nothing could bring the controls back.
                let key = self.keymap.key_for(&Action::ToggleOverlay);
                self.is_overlay_hidden = !self.is_overlay_hidden && !key.is_empty();
                if self.is_overlay_hidden {
                    self.workspace.notices.show(format!("press {key} to bring the controls back"));
                } else if key.is_empty() {
                    self.workspace
                        .notices
                        .show("give this command a key first, so that you can bring the controls back");
                }
            }
            Action::ToggleFullScreen => {
                let is_full = context.input(|input| input.viewport().fullscreen).unwrap_or(false);
                context.send_viewport_cmd(ViewportCommand::Fullscreen(!is_full));
            }
        }
        context.request_repaint();
    }
}
