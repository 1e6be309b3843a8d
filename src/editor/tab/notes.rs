//! Edits a tab's labels, bookmarks and other notes, and applies the view and the speed that they ask for.

use super::notes_edit::NotesEdit;
use super::state::Tab;
use super::viewport::CameraMove;
use crate::editor::worker::Order;
use crate::format::Notes;
use crate::format::viewer::Viewpoint;
use crate::simulation::history::{NotesChange, NotesVersion};
use crate::simulation::pacing::Speed;
use crate::text;
use std::mem::discriminant;

impl Tab {
    /// Applies the view, the speed and the grid lines that the notes ask for.
    pub(in crate::editor) fn apply_view_from_notes(&mut self) {
        let staging = &self.staging;
        if let Some(view) = &staging.opening_view {
            self.view.next_camera_move = Some(CameraMove::View(view.clone()));
        }
        if staging.steps_a_second.or(staging.step).is_some() {
            self.modes.speed = Speed::Steady(staging.steps_a_second.unwrap_or(60.0) * staging.step.unwrap_or(1.0));
        }
        self.modes.grid_lines = staging.has_grid_lines;
    }

    /// Returns the number of generations since the world's first.
    pub(crate) fn age(&self) -> f64 {
        crate::engine::as_float((&self.frame.generation - &self.frame.span.0).magnitude())
    }

    pub(in crate::editor) fn jump_to(&mut self, view: Viewpoint) {
        self.modes.follows = false;
        self.view.next_camera_move = Some(CameraMove::View(view));
    }

    pub(in crate::editor) fn edit_notes(&mut self, edit: NotesEdit, display_scale: f64) {
        // Each key that is typed in a field is an edit, and those in a row make one undo step.
        let is_typing = matches!(edit, NotesEdit::Name(_) | NotesEdit::Author(_) | NotesEdit::Comments(_));
        let continues = is_typing && self.last_typing == Some((discriminant(&edit), self.change_count()));
        let field = discriminant(&edit);
        let mut notes = self.file.notes.clone();
        let view = self.view.camera.viewpoint(display_scale);

        let line = |typed: &str| Some(text::printable(typed)).filter(|line| !line.trim().is_empty());
        match edit {
            NotesEdit::Name(name) => notes.name = line(&name),
            NotesEdit::Author(author) => notes.author = line(&author),
            NotesEdit::Comments(typed) if typed.is_empty() => notes.comments.clear(),
            NotesEdit::Comments(typed) => notes.comments = typed.split('\n').map(text::printable).collect(),
            NotesEdit::AddLabel(_, text) if text.trim().is_empty() => {}
            NotesEdit::AddLabel(cell, text) => notes.add_label(&cell, view.scale.unwrap_or(1.0), &text),
            NotesEdit::SetLabel(index, text) => notes.set_label(index, &text),
            NotesEdit::AddBookmark(name) if name.trim().is_empty() => {
                notes.add_bookmark(&view, &format!("View {}", self.staging.bookmarks.len() + 1));
            }
            NotesEdit::AddBookmark(name) => notes.add_bookmark(&view, &name),
            NotesEdit::RemoveBookmark(index) => notes.remove_bookmark(index),
            NotesEdit::OpeningView(is_set) => notes.set_opening_view(is_set.then_some(&view)),
        }
        if let Some(change) = self.replace_notes(notes) {
            self.send_change(Order::RecordNotes { change, continues });
            self.last_typing = Some((field, self.change_count()));
        }
    }

    /// Takes new notes, and returns the change unless they are the same. The next order must record it for undo.
    pub(in crate::editor) fn replace_notes(&mut self, mut notes: Notes) -> Option<NotesChange> {
        if notes == self.file.notes {
            return None;
        }
        // The positions in LifeViewer commands that the user has typed are relative to the world's origin.
        notes.origins.get_or_insert_default();
        let before = NotesVersion { number: self.file.notes_version, notes: self.file.notes.clone().into() };
        let after = NotesVersion { number: self.worker.sent + 1, notes: notes.clone().into() };
        self.staging = notes.staging().into();
        self.file.notes = notes;
        self.file.notes_version = after.number;
        self.mark_edited();
        Some(NotesChange { before, after })
    }

    /// Applies what an undo or a redo has changed. The rest stays, such as the name that a duplicate has been given.
    pub(in crate::editor) fn restore_notes(&mut self, NotesChange { before, after }: NotesChange) {
        let notes = &mut self.file.notes;
        if before.notes.name != after.notes.name {
            notes.name.clone_from(&after.notes.name);
        }
        notes.author.clone_from(&after.notes.author);
        notes.comments.clone_from(&after.notes.comments);
        notes.origins.clone_from(&after.notes.origins);
        self.staging = notes.staging().into();
        self.file.notes_version = after.number;
    }
}
