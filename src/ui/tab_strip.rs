//! The strip of tabs above the canvas.

use super::Interface;
use super::widgets::glyph;
use crate::editor::command::Command;
use crate::editor::{Tab, TabId};
use crate::text;
use egui::{
    Align, Button, Frame, Label, Layout, PointerButton, Rect, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2,
};
use lucide_icons::Icon;

const HEIGHT: f32 = 26.0;
const MAX_RULE_CHARACTERS: usize = 22;
const WIDEST_NAME: f32 = 170.0;

/// What decides how a tab's button is drawn.
#[derive(Clone, Copy)]
struct TabState {
    is_active: bool,
    is_shown: bool,
    /// Whether it has just become the active one.
    is_new: bool,
}

/// Shows a tab's button. Returns its rectangle, and whether it is being dragged.
fn show_tab(ui: &mut Ui, tab: &Tab, state: TabState, commands: &mut Vec<Command>) -> (Rect, bool) {
    let name = tab.file.name();
    let title = format!("{}{name}", if tab.is_unsaved() { "*" } else { "" });
    let shown = ui.scope_builder(UiBuilder::new().id_salt(tab.id).sense(Sense::click_and_drag()), |ui| {
        let visuals = ui.visuals().clone();
        let is_lit = ui.response().hovered() || ui.response().has_focus();
        let fill = match state.is_active {
            true => visuals.selection.bg_fill,
            false if state.is_shown || is_lit => visuals.widgets.inactive.bg_fill,
            false => visuals.faint_bg_color,
        };
        let ink = if state.is_active { visuals.selection.stroke.color } else { visuals.text_color() };
        Frame::new()
            .fill(fill)
            .corner_radius(6)
            .inner_margin(egui::Margin { left: 10, right: 2, top: 0, bottom: 0 })
            .show(ui, |ui| {
                ui.set_height(HEIGHT);
                ui.spacing_mut().button_padding = vec2(4.0, 0.0);
                ui.scope(|ui| {
                    ui.set_max_width(WIDEST_NAME);
                    ui.add(
                        Label::new(RichText::new(&title).color(ink))
                            .truncate()
                            .selectable(false)
                            .show_tooltip_when_elided(false),
                    );
                });
                let rule = text::shortened(&super::rule_list::name_or_spelling(&tab.frame.rule), MAX_RULE_CHARACTERS);
                ui.add_space(3.0);
                ui.add(
                    Label::new(RichText::new(rule).small().color(ink.gamma_multiply(0.8))).selectable(false).extend(),
                );
                let close =
                    ui.add(Button::new(glyph(Icon::X).size(12.0).color(ink)).frame_when_inactive(false).small());
                if close.accessible_name(format!("Close {name}")).on_hover_text("Close the tab").clicked() {
                    commands.push(Command::CloseTab(Some(tab.id)));
                }
            });
    });
    let path = tab.file.path.as_ref().map(|path| text::printable(&path.to_string_lossy()));
    let response = shown.response.on_hover_text(path.unwrap_or(name.clone()));
    response.widget_info(|| {
        egui::WidgetInfo::selected(egui::accesskit::Role::Tab, true, state.is_active, format!("Tab {name}"))
    });
    if response.clicked() || response.drag_started() {
        commands.push(Command::ShowTab(tab.id));
        response.surrender_focus();
    }
    if response.clicked_by(PointerButton::Middle) {
        commands.push(Command::CloseTab(Some(tab.id)));
    }
    if state.is_new {
        response.scroll_to_me(None);
    }
    (response.rect, response.dragged())
}

impl Interface {
    pub(super) fn show_tab_strip(&mut self, ui: &mut Ui) {
        ui.allocate_ui_with_layout(vec2(ui.available_width(), 30.0), Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            if !super::top_bar::is_window_wide(ui) {
                self.icon_for(ui, Command::ToggleExplain);
            }
            self.icon_for(ui, Command::ToggleSideBySide);
            if self.workspace.can(&Command::ToggleInStep) {
                self.button_for(ui, Command::ToggleInStep);
            }
            self.icon_for(ui, Command::DuplicateTab);
            self.icon_for(ui, Command::New);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.style_mut().always_scroll_the_only_direction = true;
                let hidden = egui::scroll_area::ScrollBarVisibility::AlwaysHidden;
                ScrollArea::horizontal().scroll_bar_visibility(hidden).show(ui, |ui| self.show_tab_buttons(ui));
            });
        });
    }

    fn show_tab_buttons(&mut self, ui: &mut Ui) {
        let active = self.workspace.tab().id;
        let shown = self.workspace.shown();
        let has_changed = self.scrolled_to.replace(active) != Some(active);
        let mut commands = Vec::new();
        let mut places = Vec::new();
        let mut dragged = None::<(usize, TabId)>;
        for (place, tab) in self.workspace.tabs().iter().enumerate() {
            let is_active = tab.id == active;
            let state = TabState { is_active, is_shown: shown.contains(&tab.id), is_new: is_active && has_changed };
            let (rect, is_dragged) = show_tab(ui, tab, state, &mut commands);
            places.push(rect);
            dragged = dragged.or(is_dragged.then_some((place, tab.id)));
        }
        if let (Some((from, tab)), Some(pointer)) = (dragged, ui.input(|input| input.pointer.interact_pos())) {
            // A dragged tab moves once it passes the middle of another, so that tabs of unequal width do not keep
            // changing places.
            let passed = |(place, rect): &(usize, &Rect)| *place != from && rect.center().x < pointer.x;
            let to = places.iter().enumerate().filter(passed).count();
            commands.extend((to != from).then_some(Command::MoveTab { tab, to }));
        }
        for command in commands {
            self.perform(command);
        }
    }
}
