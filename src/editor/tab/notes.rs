//! Edits a tab's labels, bookmarks and other notes, and applies the view and the speed that they ask for.

use super::state::Tab;
use super::viewport::CameraMove;
use crate::format::viewer::Viewpoint;
use crate::simulation::pacing::Speed;
use crate::{Point, text};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum NotesEdit {
    Name(String),
    Author(String),
    /// Replaces the comments, with one for each line of the text.
    Comments(String),
    AddLabel(Point, String),
    /// Changes the label with this number, or removes it if the text is empty.
    SetLabel(usize, String),
    AddBookmark(String),
    RemoveBookmark(usize),
    /// Makes the present view the one that the pattern opens with, or removes that view.
    OpeningView(bool),
}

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
        let notes = &mut self.file.notes;
        let view = self.view.camera.viewpoint(display_scale);
        let before = notes.clone();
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
        if *notes != before {
            // The positions in LifeViewer commands that the user has typed are relative to the world's origin.
            notes.origins.get_or_insert_default();
            self.staging = notes.staging().into();
            self.file.notes_changes += 1;
            self.mark_edited();
        }
    }
}
