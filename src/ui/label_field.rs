//! The field in which a label on the canvas is typed.

use super::Interface;
use super::widgets::note;
use crate::Point;
use crate::editor::NotesEdit;
use crate::editor::command::Command;
use egui::Ui;

impl Interface {
    /// The field for a label, where the label tool has clicked.
    pub(super) fn show_label_field(&mut self, ui: &mut Ui, cell: &Point) {
        let tab = self.workspace.tab();
        let (index, typed) = self.forms.label.get_or_insert_with(|| {
            let pixel = tab.view.camera.pixel_of(cell, [0.5; 2]);
            let index = super::annotations::label_at(tab, pixel, self.workspace.host.display_scale);
            (index, index.map_or(String::new(), |index| tab.staging.labels[index].text.clone()))
        });
        ui.set_width(230.0);
        let field = ui.add(super::widgets::line_that_wraps(typed).char_limit(400)).accessible_name("Label text");
        note(
            ui,
            if index.is_some() {
                "Enter changes the label. With no text, it is removed."
            } else {
                "Enter adds the label."
            },
        );
        let [is_entered, is_escaped] =
            [egui::Key::Enter, egui::Key::Escape].map(|key| ui.input(|input| input.key_pressed(key)));
        // The click that places a label ends on the canvas, after the field has appeared.
        let is_left = field.lost_focus() && tab.view.pointer.is_none();
        if !(is_entered || is_escaped || is_left) {
            return field.request_focus();
        }
        // Otherwise the field would count as focused in the next frame, and the next key would be lost.
        field.surrender_focus();
        self.end_label(!is_escaped);
    }

    pub(super) fn end_label(&mut self, is_kept: bool) {
        let typed = self.forms.label.take().zip(self.workspace.tab().view.labelled.clone());
        match typed.filter(|_| is_kept) {
            Some(((Some(index), text), _)) => self.perform(Command::EditNotes(NotesEdit::SetLabel(index, text))),
            Some(((None, text), cell)) => self.perform(Command::EditNotes(NotesEdit::AddLabel(cell, text))),
            None => {}
        }
        self.perform(Command::EndLabelling);
    }
}
