//! The page about a pattern: its name, author and comments, and its views.

use super::Interface;
use super::commands::Action;
use super::widgets::{field, icon_button, line_that_wraps, note, section, text_button};
use crate::editor::NotesEdit;
use crate::editor::command::Command;
use crate::text;
use egui::{Button, Label, RichText, ScrollArea, TextEdit, TextStyle, Ui};
use lucide_icons::Icon;

/// Laying out more than this for each key that is typed would hold up the window.
const MAX_EDITED_BYTES: usize = 50_000;

impl Interface {
    /// Returns a width for the page that fits the longest line of the comments, within limits.
    pub(super) fn notes_width(&self, window: f32) -> f32 {
        let comments = self.workspace.tab().file.notes.comments.iter().take(500);
        let columns = comments.filter(|line| !line.starts_with("[[")).map(|line| line.chars().count()).max();
        (48.0 + 7.3 * columns.unwrap_or(0) as f32).min(window - 720.0).clamp(super::SIDE_WIDTH, 640.0)
    }

    pub(super) fn show_notes(&mut self, ui: &mut Ui) {
        let tab = self.workspace.tab();
        let notes = &tab.file.notes;
        let mut edits = Vec::new();
        section(ui, "About this pattern");
        for (title, value, edit) in [
            ("Name", &notes.name, NotesEdit::Name as fn(String) -> NotesEdit),
            ("Author", &notes.author, NotesEdit::Author),
        ] {
            let mut typed = value.clone().unwrap_or_default();
            if field(ui, title, |ui| {
                ui.add(line_that_wraps(&mut typed)).accessible_name(format!("Pattern's {}", title.to_lowercase()))
            })
            .changed()
            {
                edits.push(edit(typed));
            }
        }
        if let Some(path) = &tab.file.path {
            note(ui, text::printable(&path.to_string_lossy()));
        }
        section(ui, "Comments");
        if notes.comments.iter().map(String::len).sum::<usize>() <= MAX_EDITED_BYTES {
            let mut typed = notes.comments.join("\n");
            let field =
                TextEdit::multiline(&mut typed).font(egui::FontId::monospace(12.0)).desired_width(f32::INFINITY);
            if ui.add(field.desired_rows(3).margin(5.0)).accessible_name("Pattern's comments").changed() {
                edits.push(NotesEdit::Comments(typed));
            }
        } else {
            note(ui, "They are too long to be edited here.");
            let height = ui.text_style_height(&TextStyle::Monospace);
            ScrollArea::both().max_height(400.0).show_rows(ui, height, notes.comments.len(), |ui, rows| {
                for comment in &notes.comments[rows] {
                    ui.add(
                        Label::new(RichText::new(comment.chars().take(1000).collect::<String>()).monospace()).extend(),
                    );
                }
            });
        }
        note(ui, "Labels and views are kept here, as LifeViewer's commands in [[ ]].");
        if let Some(words) = tab.staging.ignored_commands_notice() {
            note(ui, words + ".");
        }
        for edit in edits {
            self.perform(Command::EditNotes(edit));
        }
        self.show_bookmarks(ui);
    }

    fn show_bookmarks(&mut self, ui: &mut Ui) {
        section(ui, "Views");
        let staging = self.workspace.tab().staging.clone();
        let mut opens_here = staging.opening_view.is_some();
        if ui
            .checkbox(&mut opens_here, "Always open at a saved view")
            .on_hover_text("Ticking this saves the present view")
            .changed()
        {
            self.perform(Command::EditNotes(NotesEdit::OpeningView(opens_here)));
        }
        for (index, bookmark) in staging.bookmarks.iter().enumerate() {
            ui.horizontal(|ui| {
                if icon_button(ui, Icon::Trash2, &format!("Remove {}", bookmark.name), false).clicked() {
                    self.perform(Command::EditNotes(NotesEdit::RemoveBookmark(index)));
                }
                if ui.add(Button::new(&bookmark.name).truncate()).clicked() {
                    self.perform(Command::GoToBookmark(index));
                }
            });
        }
        if text_button(ui, Icon::Bookmark, "Add a bookmark…").clicked() {
            self.act(Action::Open(super::commands::Dialog::Bookmark), ui.ctx());
        }
    }
}
