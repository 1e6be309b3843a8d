//! The changes that the user can make to a tab's notes.

use crate::Point;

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
