//! Runs a script on its own thread beside the window.
//!
//! A [`ScriptRun`] is the window's handle on the script. When the script needs something from the window, it sends a
//! [`ScriptRequest`] and waits. Values that need no waiting pass through [`SharedState`].

use super::jobs::{Failure, Waker};
use super::tab_id::TabId;
use crate::rule::RuleSource;
use crate::script::{ConsoleVariables, MessageKind, Script, Session};
use crate::script::{Controls, Frontend, Interruption, Layer, LayerKey, LayerView, Prompt, PromptKind, Update};
use crate::sync::{lock, thread_with_large_stack};
use crate::{Options, Point, Progress, Simulation, text};
use hashbrown::{HashMap, HashSet};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const MAX_LINES: usize = 2000;
const MAX_LINE_LENGTH: usize = 2000;
const MAX_EVENTS: usize = 256;

pub(super) type PendingWorld = Box<dyn FnOnce() -> Result<Simulation, Failure> + Send>;

/// What a script asks of the window. If the request has a sender, the script waits for the answer.
pub(super) enum ScriptRequest {
    World(LayerKey, Sender<PendingWorld>),
    Show(Update, Sender<()>),
    Ask(Prompt, Sender<String>),
    Clipboard(Sender<String>),
    Ended(Result<(), Interruption>),
}

/// What scripts have printed.
#[derive(Default)]
pub(crate) struct Console {
    /// Each line, and whether it is an error.
    pub lines: VecDeque<(String, bool)>,
    is_line_open: bool,
}

impl Console {
    pub(super) fn write(&mut self, text: &str, is_error: bool) {
        for piece in text.split_inclusive('\n') {
            if !self.is_line_open || is_error {
                self.lines.push_back((String::new(), is_error));
            }
            if let Some((line, _)) = self.lines.back_mut().filter(|(line, _)| line.len() < MAX_LINE_LENGTH) {
                let piece = piece.trim_end_matches(['\r', '\n']).replace('\t', "    ");
                line.extend(text::printable(&piece).chars().take(MAX_LINE_LENGTH));
            }
            self.is_line_open = !piece.ends_with('\n') && !is_error;
            self.lines.drain(..self.lines.len().saturating_sub(MAX_LINES));
        }
    }
}

/// The script that is running, if there is one, and the console that all scripts print to.
#[derive(Default)]
pub(super) struct Scripts {
    pub running: Option<ScriptRun>,
    pub console: Arc<Mutex<Console>>,
    /// Whether a script has printed something since the console was last brought into view.
    pub has_new_output: bool,
    pub variables: ConsoleVariables,
}

/// Values that the script and the window leave for each other, without waiting.
#[derive(Default)]
pub(super) struct SharedState {
    pub view: Option<(LayerKey, LayerView, Controls)>,
    pub pointer: Option<Point>,
    /// The events for the script to read. This is `None` unless the script listens for events.
    pub events: Option<VecDeque<String>>,
    pub status: Option<(MessageKind, String)>,
    pub copied: Option<String>,
    pub has_printed: bool,
    /// Whether the script's code has ended, and only its final worlds remain to be handed over.
    pub has_ended: bool,
}

struct WindowFrontend {
    requests: Sender<ScriptRequest>,
    shared: Arc<Mutex<SharedState>>,
    console: Arc<Mutex<Console>>,
    blank_dialog: Option<rfd::AsyncFileDialog>,
    waker: Waker,
}

impl WindowFrontend {
    fn wait_for<T>(&self, request: impl FnOnce(Sender<T>) -> ScriptRequest) -> Option<T> {
        let (sender, answer) = mpsc::channel();
        self.requests.send(request(sender)).ok()?;
        (self.waker)();
        answer.recv().ok()
    }
}

impl Frontend for WindowFrontend {
    fn say(&mut self, tone: MessageKind, text: &str) -> Result<(), Interruption> {
        if tone == MessageKind::Output {
            lock(&self.console).write(text, false);
            lock(&self.shared).has_printed = true;
        } else {
            lock(&self.shared).status = Some((tone, text.into()));
        }
        Ok(())
    }

    fn ask(&mut self, prompt: Prompt) -> Option<String> {
        if let Some(blank) = self.blank_dialog.clone()
            && matches!(prompt.kind, PromptKind::FileToOpen | PromptKind::FileToSave | PromptKind::Folder)
        {
            let start = Instant::now();
            match super::file_dialog::ask_system_for_script(blank, &prompt) {
                None if start.elapsed() < super::file_dialog::MIN_TIME_TO_CANCEL => self.blank_dialog = None,
                chosen => return chosen.map(|path| path.to_string_lossy().into()),
            }
        }
        self.wait_for(|reply| ScriptRequest::Ask(prompt, reply))
    }

    fn world(&mut self, layer: LayerKey) -> Result<Simulation, Interruption> {
        let pending = self.wait_for(|reply| ScriptRequest::World(layer, reply)).ok_or(Interruption::Stopped)?;
        pending().map_err(|failure| Interruption::Error(failure.to_string()))
    }

    fn note_end(&mut self) {
        lock(&self.shared).has_ended = true;
    }

    fn is_watching(&self) -> bool {
        true
    }

    fn show(&mut self, update: Update) {
        self.wait_for(|reply| ScriptRequest::Show(update, reply));
    }

    fn view_and_controls(&self) -> Option<(LayerKey, LayerView, Controls)> {
        lock(&self.shared).view.clone()
    }

    fn pointer(&self) -> Option<Point> {
        lock(&self.shared).pointer.clone()
    }

    fn next_event(&mut self, listens: bool) -> Option<String> {
        let events = &mut lock(&self.shared).events;
        events.take_if(|_| !listens);
        listens.then(|| events.get_or_insert_default().pop_front())?
    }

    fn clipboard(&mut self) -> String {
        self.wait_for(ScriptRequest::Clipboard).unwrap_or_default()
    }

    fn set_clipboard(&mut self, text: &str) {
        lock(&self.shared).copied = Some(text.into());
    }
}

/// What a script starts with.
pub(super) struct ScriptSetup {
    pub layers: (Vec<Layer>, usize),
    pub tabs: HashMap<LayerKey, TabId>,
    pub shared: SharedState,
    pub options: Options,
    pub rules: RuleSource,
    pub console: Arc<Mutex<Console>>,
    pub variables: ConsoleVariables,
    pub blank_dialog: Option<rfd::AsyncFileDialog>,
    pub waker: Waker,
}

pub(crate) struct ScriptRun {
    pub name: String,
    pub status: String,
    pub(super) is_console_line: bool,
    since: Instant,
    pub(super) requests: Receiver<ScriptRequest>,
    pub(super) shared: Arc<Mutex<SharedState>>,
    pub(super) tabs: HashMap<LayerKey, TabId>,
    /// The tabs that the script has changed, and those that it has created.
    pub(super) changed: HashSet<TabId>,
    pub(super) made: HashSet<TabId>,
    /// The tabs that held none of the user's work when the script first showed something in them.
    pub(super) borrowed: HashSet<TabId>,
    pub(super) ends_in_quitting: bool,
    /// Where to send the answer to the question, or the clipboard's text, that the script waits for.
    pub(super) reply: Option<Sender<String>>,
    /// The script waits on this channel until the tabs have applied its latest update.
    pub(super) showing: Option<Sender<()>>,
    progress: Progress,
    stopped_at: Option<Instant>,
}

impl ScriptRun {
    pub(super) fn start(script: Script, setup: ScriptSetup) -> std::io::Result<Self> {
        let ScriptSetup { layers, tabs, shared, options, rules, console, variables, blank_dialog, waker } = setup;
        let (sender, requests) = mpsc::channel();
        let shared = Arc::new(Mutex::new(shared));
        let progress = Progress::default();
        let window = WindowFrontend {
            requests: sender.clone(),
            shared: shared.clone(),
            console,
            blank_dialog,
            waker: waker.clone(),
        };
        let name = script.name.clone();
        let is_console_line = script.is_console_line;
        let stopping = progress.clone();
        thread_with_large_stack("script").spawn(move || {
            let session = Session::new(layers, Box::new(window), options, rules, stopping);
            let run = || script.run(session, &variables).1;
            let internal =
                |panic: Box<_>| Err(Interruption::Error(format!("internal error: {}", text::panic_message(&*panic))));
            sender.send(ScriptRequest::Ended(catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(internal))).ok();
            waker();
        })?;
        Ok(Self {
            name,
            is_console_line,
            status: String::new(),
            since: Instant::now(),
            requests,
            shared,
            tabs,
            changed: HashSet::new(),
            made: HashSet::new(),
            borrowed: HashSet::new(),
            ends_in_quitting: false,
            reply: None,
            showing: None,
            progress,
            stopped_at: None,
        })
    }

    pub(super) fn stop(&mut self) {
        self.progress.cancel();
        self.stopped_at.get_or_insert_with(Instant::now);
        self.reply = None;
    }

    pub(super) fn stop_and_quit(&mut self) {
        self.ends_in_quitting = true;
        self.stop();
    }

    pub(crate) fn is_noticeable(&self) -> bool {
        !self.status.is_empty() || self.since.elapsed() > Duration::from_millis(300)
    }

    /// Returns whether the script is blocked in something that cannot be stopped, such as reading from a pipe.
    pub(super) fn is_stuck(&self) -> bool {
        self.showing.is_none()
            && !lock(&self.shared).has_ended
            && self.stopped_at.is_some_and(|stopped_at| stopped_at.elapsed() > Duration::from_secs(4))
    }

    pub(crate) fn listens(&self) -> bool {
        lock(&self.shared).events.is_some()
    }

    pub(super) fn send_event(&self, event: &str) {
        if let Some(events) = lock(&self.shared).events.as_mut().filter(|events| events.len() < MAX_EVENTS) {
            events.push_back(event.into());
        }
    }
}

impl Drop for ScriptRun {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
