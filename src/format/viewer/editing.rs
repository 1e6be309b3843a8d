//! Changes the labels and views in a pattern's comments, and leaves all other words as they are.

use super::staging::{Place, Staging, Viewpoint, number};
use super::words::{quote, replaced, words};
use crate::format::document::Notes;
use crate::format::origins::Origins;
use crate::{BigInt, Point};
use num_traits::ToPrimitive;

fn spelled(number: f64) -> String {
    let rounded = format!("{number:.3}").trim_end_matches('0').trim_end_matches('.').to_owned();
    if rounded == "-0" { "0".into() } else { rounded }
}

fn zoom(scale: f64) -> String {
    spelled(if scale < 1.0 { -1.0 / scale } else { scale })
}

fn between(from: &Point, to: &Point) -> [f64; 2] {
    let cells = |cells: BigInt| cells.to_f64().unwrap_or(0.0).clamp(-1e300, 1e300);
    [cells(&to.x - &from.x), cells(&to.y - &from.y)]
}

/// The comments, with their positions counted from other origins.
pub(in crate::format) fn rebased(notes: &Notes, to: &Origins) -> Vec<String> {
    let (from, words) = (notes.origins.as_ref().unwrap_or(to), words(&notes.comments));
    let ([x, y], camera) = (between(&to.labels, &from.labels), between(&to.camera, &from.camera));
    let mut changes = Vec::new();
    for (index, word) in words.iter().enumerate().filter(|(_, word)| !word.is_quoted) {
        let earlier = |back: usize| index.checked_sub(back).map_or("", |index| words[index].text);
        let shifts = match word.text {
            _ if matches!(earlier(1), "COLOR" | "COLOUR" | "PASTEMODE" | "PASTE" | "RLE") => continue,
            "LABEL" => vec![x, y],
            "ARROW" => vec![x, y, x, y],
            "X" => vec![camera[0]],
            "Y" => vec![camera[1]],
            _ => continue,
        };
        let numbers = words[index + 1..].iter().map_while(|word| Some((word, number(word)?)));
        let moved = numbers.zip(shifts).filter(|(_, shift)| *shift != 0.0);
        changes.extend(moved.map(|((word, value), shift)| (*word, spelled(value + shift))));
    }
    // An axis that the opening view leaves out is at 0, which has moved as well.
    let opening = notes.staging().opening_words;
    let is_given = |axis: &str| opening.iter().any(|&index| words[index].text == axis);
    let missing = ["X", "Y"].into_iter().zip(camera).filter(|(axis, shift)| *shift != 0.0 && !is_given(axis));
    let added: String = missing.map(|(axis, shift)| format!(" {axis} {}", spelled(shift))).collect();
    if let Some(last) = opening.last().map(|&index| words[index]).filter(|_| !added.is_empty()) {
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
        let (words, mut text) = (words(&self.comments), Some(text));
        let changes: Vec<_> =
            indices.into_iter().map(|index| (words[index], text.take().unwrap_or_default())).collect();
        self.comments = replaced(&self.comments, &changes);
    }

    /// Above all other commands, so that none of their options apply to it.
    fn add_command(&mut self, command: &str) {
        let first = self.comments.iter().position(|comment| comment.split_whitespace().any(|word| word == "[["));
        self.comments.insert(first.unwrap_or(self.comments.len()), format!("[[ {command} ]]"));
    }

    /// Notes that have none yet count from here, which keeps their numbers exact however far out that is.
    fn origins_or(&mut self, cell: &Point) -> &Origins {
        let cell = if words(&self.comments).is_empty() { cell.clone() } else { Point::default() };
        self.origins.get_or_insert(Origins { labels: cell.clone(), camera: cell })
    }

    pub(crate) fn add_label(&mut self, cell: &Point, scale: f64, text: &str) {
        let [x, y] = between(&self.origins_or(cell).labels, cell).map(spelled);
        self.add_command(&format!("LABEL {x} {y} {} {}", zoom(scale), quote(text)));
    }

    /// With no text, the label goes.
    pub(crate) fn set_label(&mut self, index: usize, text: &str) {
        match self.staging().labels.get(index).map(|label| label.words.clone()) {
            Some([whole, _]) if text.trim().is_empty() => self.rewrite(whole, String::new()),
            Some([_, quoted]) => self.rewrite(quoted, quote(text)),
            None => {}
        }
    }

    fn camera_commands(&mut self, view: &Viewpoint) -> String {
        let Place { cell, offset } = &view.middle;
        let [x, y] = between(&self.origins_or(cell).camera, cell);
        let zoom = view.scale.map_or(String::new(), |scale| format!(" ZOOM {}", zoom(scale)));
        format!("X {} Y {}{zoom}", spelled(x + offset[0]), spelled(y + offset[1]))
    }

    pub(crate) fn set_opening_view(&mut self, view: Option<&Viewpoint>) {
        self.rewrite(self.staging().opening_words, String::new());
        if let Some(commands) = view.map(|view| self.camera_commands(view)) {
            self.add_command(&commands);
        }
    }

    /// Below all other commands, since those that follow a bookmark belong to it.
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
