//! Changes the labels and views in a pattern's comments, and leaves all other words as they are.

use super::staging::{Place, Staging, Viewpoint, number};
use super::words::{quote, replaced, words};
use crate::format::document::Notes;
use crate::format::origins::Origins;
use crate::{BigInt, Point};
use num_traits::ToPrimitive;

/// Formats a number with at most three decimals.
fn format_number(number: f64) -> String {
    let rounded = format!("{number:.3}").trim_end_matches('0').trim_end_matches('.').to_owned();
    if rounded == "-0" { "0".into() } else { rounded }
}

fn format_zoom(scale: f64) -> String {
    format_number(if scale < 1.0 { -1.0 / scale } else { scale })
}

fn offset_between(from: &Point, to: &Point) -> [f64; 2] {
    let cells = |cells: BigInt| cells.to_f64().unwrap_or(0.0).clamp(-1e300, 1e300);
    [cells(&to.x - &from.x), cells(&to.y - &from.y)]
}

/// Returns the comments with every position rewritten relative to the origins `to`.
pub(in crate::format) fn rebased(notes: &Notes, to: &Origins) -> Vec<String> {
    let from = notes.origins.as_ref().unwrap_or(to);
    let words = words(&notes.comments);
    let [x, y] = offset_between(&to.labels, &from.labels);
    let camera = offset_between(&to.camera, &from.camera);
    let mut changes = Vec::new();
    for (index, word) in words.iter().enumerate().filter(|(_, word)| !word.is_quoted) {
        let previous = index.checked_sub(1).map_or("", |index| words[index].text);
        let shifts = match word.text {
            // After these commands the word is an argument, even if it is format_number like a command.
            _ if matches!(previous, "COLOR" | "COLOUR" | "PASTEMODE" | "PASTE" | "RLE") => continue,
            "LABEL" => vec![x, y],
            "ARROW" => vec![x, y, x, y],
            "X" => vec![camera[0]],
            "Y" => vec![camera[1]],
            _ => continue,
        };
        let numbers = words[index + 1..].iter().map_while(|word| Some((word, number(word)?)));
        let moved = numbers.zip(shifts).filter(|(_, shift)| *shift != 0.0);
        changes.extend(moved.map(|((word, value), shift)| (*word, format_number(value + shift))));
    }
    // If the opening view omits X or Y, that coordinate is 0. It has to be written out once the origin has moved.
    let opening = notes.staging().opening_words;
    let is_given = |axis: &str| opening.iter().any(|&index| words[index].text == axis);
    let missing = ["X", "Y"].into_iter().zip(camera).filter(|(axis, shift)| *shift != 0.0 && !is_given(axis));
    let added: String = missing.map(|(axis, shift)| format!(" {axis} {}", format_number(shift))).collect();
    if !added.is_empty()
        && let Some(last) = opening.last().map(|&index| words[index])
    {
        match changes.iter_mut().find(|(word, _)| std::ptr::eq(word.text, last.text)) {
            Some((_, text)) => *text += &added,
            None => changes.push((last, format!("{}{added}", last.text))),
        }
        changes.sort_by_key(|(word, _)| (word.line, word.text.as_ptr()));
    }
    replaced(&notes.comments, &changes)
}

impl Notes {
    pub(crate) fn staging(&self) -> Staging {
        Staging::of(&words(&self.comments), &self.origins.clone().unwrap_or_default())
    }

    /// Removes some of the script's words, and puts `text` in the place of the first.
    fn rewrite(&mut self, indices: impl IntoIterator<Item = usize>, text: String) {
        let words = words(&self.comments);
        let mut text = Some(text);
        let changes: Vec<_> =
            indices.into_iter().map(|index| (words[index], text.take().unwrap_or_default())).collect();
        self.comments = replaced(&self.comments, &changes);
    }

    /// Adds a command above all the others, so that none of their options apply to it.
    fn add_command(&mut self, command: &str) {
        let first = self.comments.iter().position(|comment| comment.split_whitespace().any(|word| word == "[["));
        self.comments.insert(first.unwrap_or(self.comments.len()), format!("[[ {command} ]]"));
    }

    /// Returns the origins. Notes without any commands take `cell` as their origin, so that the numbers stay small and
    /// exact however far out the cell is.
    fn origins_or(&mut self, cell: &Point) -> &Origins {
        let cell = if words(&self.comments).is_empty() { cell.clone() } else { Point::default() };
        self.origins.get_or_insert(Origins { labels: cell.clone(), camera: cell })
    }

    pub(crate) fn add_label(&mut self, cell: &Point, scale: f64, text: &str) {
        let [x, y] = offset_between(&self.origins_or(cell).labels, cell).map(format_number);
        self.add_command(&format!("LABEL {x} {y} {} {}", format_zoom(scale), quote(text)));
    }

    /// Changes a label's text, or removes the label if `text` is blank.
    pub(crate) fn set_label(&mut self, index: usize, text: &str) {
        match self.staging().labels.get(index).map(|label| label.words.clone()) {
            Some([whole, _]) if text.trim().is_empty() => self.rewrite(whole, String::new()),
            Some([_, quoted]) => self.rewrite(quoted, quote(text)),
            None => {}
        }
    }

    /// Moves each of the labels with these numbers, which are in order, by a number of cells.
    pub(crate) fn move_labels(&mut self, moves: &[(usize, Point)]) {
        let labels = self.staging().labels;
        let words = words(&self.comments);
        let mut changes = Vec::new();
        for (index, by) in moves {
            let Some(label) = labels.get(*index) else { continue };
            // The two words after LABEL are its position.
            let position = words[label.words[0].clone()].iter().skip(1);
            for (word, shift) in position.zip(offset_between(&Point::default(), by)) {
                changes
                    .extend(number(word).filter(|_| shift != 0.0).map(|value| (*word, format_number(value + shift))));
            }
        }
        self.comments = replaced(&self.comments, &changes);
    }

    fn camera_commands(&mut self, view: &Viewpoint) -> String {
        let Place { cell, offset } = &view.middle;
        let [x, y] = offset_between(&self.origins_or(cell).camera, cell);
        let zoom = view.scale.map_or(String::new(), |scale| format!(" ZOOM {}", format_zoom(scale)));
        format!("X {} Y {}{zoom}", format_number(x + offset[0]), format_number(y + offset[1]))
    }

    pub(crate) fn set_opening_view(&mut self, view: Option<&Viewpoint>) {
        self.rewrite(self.staging().opening_words, String::new());
        if let Some(commands) = view.map(|view| self.camera_commands(view)) {
            self.add_command(&commands);
        }
    }

    /// Adds a bookmark below all other commands, because the commands that follow a bookmark belong to it.
    pub(crate) fn add_bookmark(&mut self, view: &Viewpoint, name: &str) {
        let commands = self.camera_commands(view);
        self.comments.push(format!("[[ POI {commands} {} ]]", quote(name)));
    }

    pub(crate) fn remove_bookmark(&mut self, index: usize) {
        if let Some(bookmark) = self.staging().bookmarks.into_iter().nth(index) {
            self.rewrite(bookmark.words, String::new());
        }
    }
}
