//! Whoever a script runs for: a window, or a terminal.

use super::layer::{LayerKey, LayerView};
use super::value::Interruption;
use crate::editor::tools::Tool;
use crate::format::{Document, Notes};
use crate::{Point, Rect, Simulation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    /// From `print`, with its own line ends.
    Output,
    /// It replaces the last one.
    Status,
    Complaint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PromptKind {
    Note,
    Text,
    /// The answer is `yes` or `no`.
    Choice,
    FileToOpen,
    FileToSave,
    Folder,
}

#[derive(Clone, Debug)]
pub(crate) struct Prompt {
    pub kind: PromptKind,
    pub title: String,
    pub message: String,
    pub suggestion: String,
}

/// A layer as the script has left it. What is `None` has not changed.
pub(crate) struct Shown {
    pub key: LayerKey,
    pub name: Option<String>,
    pub world: Option<Document>,
    /// Present if it has become another pattern.
    pub new_notes: Option<Notes>,
    pub selection: Option<Rect>,
    pub view: Option<LayerView>,
}

pub(crate) struct Publication {
    pub layers: Vec<Shown>,
    pub current: usize,
    /// If the script has set any.
    pub controls: Option<Controls>,
}

/// The window's controls that a script can read and set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Controls {
    pub tool: Tool,
    pub drawn_state: u8,
    pub grid_lines: bool,
}

impl Default for Controls {
    fn default() -> Self {
        Self { tool: Tool::Pencil, drawn_state: 1, grid_lines: true }
    }
}

/// The defaults are for one that sees nothing.
pub(crate) trait Audience {
    fn say(&mut self, tone: Tone, text: &str) -> Result<(), Interruption>;

    /// `None` if they cancel.
    fn ask(&mut self, prompt: Prompt) -> Option<String>;

    fn world(&mut self, _layer: LayerKey) -> Result<Simulation, Interruption> {
        Err(Interruption::Error("the layer has no world".into()))
    }

    fn is_watching(&self) -> bool {
        false
    }

    fn note_end(&mut self) {}

    fn show(&mut self, _publication: Publication) {}

    /// Of the layer that was last shown as the current one, as the user has left them.
    fn view_and_controls(&self) -> Option<(LayerKey, LayerView, Controls)> {
        None
    }

    fn pointer(&self) -> Option<Point> {
        None
    }

    /// With `listens`, keys and clicks go to the script from now on.
    fn next_event(&mut self, _listens: bool) -> Option<String> {
        None
    }

    fn clipboard(&mut self) -> String {
        String::new()
    }

    fn set_clipboard(&mut self, _text: &str) {}
}
