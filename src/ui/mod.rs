//! The panels and the canvas, as a function of the editor's state. It knows egui, and no window.

mod analysis;
mod annotations;
mod bars;
mod benchmark;
mod boundary;
mod canvas;
mod commands;
mod dialogs;
mod input;
mod library;
mod look;
mod overlays;
mod rule;
mod style;
#[cfg(test)]
mod tests;
mod tools;
mod widgets;
mod world;

use crate::editor::{Editor, Request};
use commands::{Action, Dialog, Tab};
use egui::{CentralPanel, Context, Frame, Margin, Panel, ScrollArea, Ui, ViewportCommand};

/// In a smaller window there is only the canvas.
const SMALLEST_FOR_CONTROLS: egui::Vec2 = egui::vec2(660.0, 320.0);

/// What the interface remembers between frames, beside the editor's state.
pub(crate) struct Interface {
    pub editor: Editor,
    /// `None` while the side panel is closed.
    tab: Option<Tab>,
    dialog: Option<Dialog>,
    is_overlay_hidden: bool,
    /// Where the canvas was last drawn, in points.
    canvas: egui::Rect,
    forms: dialogs::Forms,
    world: world::WorldForm,
    library: library::Browser,
    title: String,
}

impl Interface {
    pub(crate) fn new(editor: Editor, context: &Context) -> Self {
        style::install(context);
        Self {
            editor,
            tab: Some(Tab::World),
            dialog: None,
            is_overlay_hidden: false,
            canvas: egui::Rect::NOTHING,
            forms: Default::default(),
            world: Default::default(),
            library: Default::default(),
            title: String::new(),
        }
    }

    pub(crate) fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        style::apply(&context, self.editor.settings.appearance);
        self.editor.display_scale = context.pixels_per_point().into();
        self.read_input(&context);
        let has_room = context.content_rect().size().min(SMALLEST_FOR_CONTROLS) == SMALLEST_FOR_CONTROLS;
        if has_room && !self.is_overlay_hidden {
            self.show_panels(ui);
        }
        self.editor.modes.names_objects = self.tab == Some(Tab::Analyse) && !self.is_overlay_hidden;
        CentralPanel::no_frame().show(ui, |ui| self.show_canvas(ui));
        if has_room {
            self.show_overlays(&context);
        }
        self.show_dialogs(&context);
        self.editor.send_wishes();
        if !context.input(|input| input.pointer.any_down()) {
            self.editor.store_settings();
        }
        if self.title != self.editor.title() {
            self.title = self.editor.title();
            context.send_viewport_cmd(ViewportCommand::Title(self.title.clone()));
        }
        for request in self.editor.requests.extract_if(.., |request| *request != Request::Quit) {
            match request {
                Request::Copy(text) => context.copy_text(text),
                _ => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            }
        }
    }

    fn show_panels(&mut self, ui: &mut Ui) {
        let frame = |x, y| Frame::new().fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(x, y));
        let (bar, status, strip, side) = (frame(8, 6), frame(10, 4), frame(6, 8), frame(0, 0));
        Panel::top("bar").resizable(false).frame(bar).show(ui, |ui| self.show_top_bar(ui));
        Panel::bottom("status").resizable(false).frame(status).show(ui, |ui| self.show_status(ui));
        Panel::left("tools").resizable(false).exact_size(44.0).frame(strip).show(ui, |ui| self.show_tools(ui));
        if let Some(tab) = self.tab {
            Panel::right("side").resizable(false).exact_size(284.0).frame(side).show(ui, |ui| {
                Frame::new()
                    .inner_margin(Margin { left: 10, right: 10, top: 8, bottom: 0 })
                    .show(ui, |ui| self.show_tabs(ui));
                ScrollArea::vertical().id_salt(tab).auto_shrink(false).show(ui, |ui| {
                    Frame::new().inner_margin(Margin { left: 12, right: 14, top: 0, bottom: 12 }).show(ui, |ui| {
                        match tab {
                            Tab::World => self.show_world(ui),
                            Tab::Library => self.show_library(ui),
                            Tab::Analyse => self.show_analysis(ui),
                            Tab::Look => self.show_look(ui),
                        }
                        widgets::keep_focus_in_view(ui);
                    });
                });
            });
        }
        Panel::bottom("timeline").resizable(false).frame(status).show(ui, |ui| self.show_timeline(ui));
    }

    fn act(&mut self, action: Action, context: &Context) {
        match action {
            Action::Editor(command) => self.editor.perform(command),
            Action::Show(tab) => (self.tab, self.is_overlay_hidden) = (Some(tab), false),
            Action::Open(dialog) => self.dialog = Some(dialog).filter(|dialog| self.dialog != Some(*dialog)),
            Action::ToggleSidePanel => self.tab = self.tab.xor(Some(Tab::World)),
            Action::ToggleOverlay => {
                self.is_overlay_hidden ^= true;
                if self.is_overlay_hidden {
                    self.editor.notify("press H to bring the controls back");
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
