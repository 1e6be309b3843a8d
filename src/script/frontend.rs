//! The interface between a script and the window or terminal that it runs in.

use super::layer::{LayerKey, LayerView};
use super::value::Interruption;
use crate::editing::tools::Tool;
use crate::format::{Document, Notes};
use crate::simulation::TimelinePart;
use crate::{Point, Rect, Simulation};

/// The kind of a message from a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MessageKind {
    /// Text from `print`, which includes its own line endings.
    Output,
    /// A message for the status line, which replaces the previous one.
    Status,
    /// A message from `g.error`.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PromptKind {
    Note,
    Text,
    /// The answer is `yes`, `no` or `cancel`, whatever the labels of those buttons are.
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
    /// For a choice, the labels of the buttons for `yes` and `no`, and for `cancel` if it has that button.
    pub labels: Vec<String>,
}

impl Prompt {
    /// The answers to a choice, in the order of the labels.
    pub(crate) const CHOICES: [&str; 3] = ["yes", "no", "cancel"];
}

/// The state of one layer in an update. Apart from `selection`, a field is `None` if it has not changed.
pub(crate) struct LayerUpdate {
    pub key: LayerKey,
    pub name: Option<String>,
    pub world: Option<Document>,
    /// How the world has got from the last update to this one, if that is known.
    pub timeline: Option<TimelinePart>,
    /// The new notes, if the script has replaced the layer's pattern with another.
    pub new_notes: Option<Notes>,
    pub selection: Option<Rect>,
    pub view: Option<LayerView>,
}

/// An update, which tells the frontend the state of all the script's layers.
pub(crate) struct Update {
    pub layers: Vec<LayerUpdate>,
    pub current: usize,
    /// The controls, if the script has changed any of them.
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

/// The frontend that a script runs in. The default methods suit a terminal, which displays no worlds.
pub(crate) trait Frontend: Send {
    fn say(&mut self, kind: MessageKind, text: &str) -> Result<(), Interruption>;

    /// Asks the user a question. Returns `None` if the user cancels.
    fn ask(&mut self, prompt: Prompt) -> Option<String>;

    /// Returns a copy of a layer's world. It is called when the script first needs that world.
    fn world(&mut self, _layer: LayerKey) -> Result<Simulation, Interruption> {
        Err(Interruption::Error("the layer has no world".into()))
    }

    /// Whether the frontend displays the worlds, and so wants calls to [`Self::show`].
    fn is_watching(&self) -> bool {
        false
    }

    /// Tells the frontend that the script has ended, just before the final update.
    fn note_end(&mut self) {}

    fn show(&mut self, _update: Update) {}

    /// Returns the current layer's key, and its view and the controls as the user has left them.
    fn view_and_controls(&self) -> Option<(LayerKey, LayerView, Controls)> {
        None
    }

    fn pointer(&self) -> Option<Point> {
        None
    }

    /// Returns the next key or click. If `listens` is true, keys and clicks go to the script from now on.
    fn next_event(&mut self, _listens: bool) -> Option<String> {
        None
    }

    fn clipboard(&mut self) -> String {
        String::new()
    }

    fn set_clipboard(&mut self, _text: &str) {}
}
