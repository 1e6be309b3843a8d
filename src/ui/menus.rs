//! The contents of the menus, which come from the table of commands.

use super::Interface;
use super::commands::{Action, Group};
use super::widgets::glyph;
use crate::editor::command::Command;
use crate::editor::source::Source;
use crate::text;
use egui::{Button, Ui};
use lucide_icons::Icon;

const MAX_LISTED_BOOKMARKS: usize = 12;

pub(super) fn submenu(ui: &mut Ui, icon: Icon, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.menu_button((glyph(icon).size(14.0), format!(" {title}")), contents);
}

impl Interface {
    pub(super) fn show_menu(&mut self, ui: &mut Ui, group: &Group) {
        ui.set_min_width(240.0);
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = if ui.content_rect().height() < 700.0 { 22.0 } else { 26.0 };
        for (index, section) in group.sections.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            for entry in section {
                let icon = if self.is_on(&entry.action) { Icon::Check } else { entry.icon };
                let button = Button::new((glyph(icon).size(14.0), entry.label));
                self.add_button(
                    ui,
                    entry.action.clone(),
                    button.gap(8.0).shortcut_text(self.keymap.key_for(&entry.action)),
                    false,
                );
                self.show_submenus_after(ui, &entry.action);
            }
        }
    }

    fn show_submenus_after(&mut self, ui: &mut Ui, action: &Action) {
        match action {
            Action::Do(Command::Copy) => self.show_group_as_submenu(ui, Icon::Copy, "Copy as"),
            Action::Do(Command::Shrink) => self.show_group_as_submenu(ui, Icon::ScanSearch, "Copies and aiming"),
            Action::Do(Command::FitGrid) => submenu(ui, Icon::Locate, "Go to", |ui| self.show_places(ui)),
            Action::Do(Command::OpenClipboard) => {
                ui.add_enabled_ui(!self.workspace.settings().recent_files.is_empty(), |ui| {
                    submenu(ui, Icon::History, "Open recent", |ui| self.show_recent_files(ui));
                });
            }
            Action::ToggleFullScreen => self.show_group_as_submenu(ui, Icon::ALargeSmall, "Size of the controls"),
            Action::ToggleConsole => self.show_script_lists(ui),
            _ => {}
        }
    }

    fn show_group_as_submenu(&mut self, ui: &mut Ui, icon: Icon, title: &str) {
        submenu(ui, icon, title, |ui| self.show_menu(ui, Group::named(title)));
    }

    fn show_places(&mut self, ui: &mut Ui) {
        self.show_menu(ui, Group::named("Go to"));
        let staging = self.workspace.tab().staging.clone();
        for (index, bookmark) in staging.bookmarks.iter().enumerate().take(MAX_LISTED_BOOKMARKS) {
            let name: String = text::printable(&bookmark.name).chars().take(40).collect();
            if ui.add(Button::new((glyph(Icon::MapPin).size(14.0), &name)).gap(8.0)).accessible_name(name).clicked() {
                self.perform(Command::GoToBookmark(index));
            }
        }
    }

    fn show_recent_files(&mut self, ui: &mut Ui) {
        for path in self.workspace.settings().recent_files.clone() {
            let name = text::printable(&path.file_name().unwrap_or_default().to_string_lossy());
            if ui.button(name).on_hover_text(path.to_string_lossy()).clicked() {
                self.perform(Command::Open(Source::File(path)));
            }
        }
    }
}
