//! All that the window does, without a window: commands go in, and state and a scene come out.

mod autosave;
pub(crate) mod camera;
pub(crate) mod command;
pub(crate) mod files;
mod gesture;
mod graph;
mod jobs;
mod recovery;
mod saving;
mod scene;
pub(crate) mod selection;
pub(crate) mod settings;
pub(crate) mod shelf;
pub(crate) mod study;
pub(crate) mod symmetry;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod tools;
mod worker;

pub(crate) use gesture::Button;
pub(crate) use worker::Waker;
pub(crate) use worker::rework::Rework;

use crate::pattern::raster::View;
use crate::render::palette::Palette;
use crate::render::theme::Theme;
use crate::simulation::pacing::Speed;
use crate::simulation::{Seed, Start};
use crate::{Options, Rect, SimulationError, Soup, text};
use camera::{Camera, Pixel};
use files::Question;
use settings::{Settings, SettingsFile};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};
use worker::order::{Order, Sheet};
use worker::{Event, Frame, Wishes, Worker};

/// Explain mode needs cells of this many points to write in.
const EXPLAINED_CELL: f64 = 14.0;

/// How the window starts.
#[derive(Clone)]
pub(crate) struct Launch {
    pub start: Start,
    pub options: Options,
    pub theme: Option<Theme>,
    pub is_paused: bool,
    /// Whether the world is the opening soup, which is better seen close than whole.
    pub is_opening: bool,
    pub settings_path: Option<PathBuf>,
    pub recovery_folder: Option<PathBuf>,
    /// Without them, the window asks for paths itself.
    pub has_file_dialogs: bool,
}

pub(crate) struct Notice {
    pub text: String,
    /// A failure stays until it is dismissed.
    pub expires: Option<Instant>,
}

/// What only the window system can do.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Copy(String),
    /// To be answered with [`command::Command::PasteText`].
    Paste,
    Quit,
}

/// The switches that last until the window closes.
#[derive(Default)]
pub(crate) struct Modes {
    pub follows: bool,
    pub explains: bool,
    pub names_objects: bool,
    pub runs_backwards: bool,
    pub stops_when_stable: bool,
}

pub(crate) struct Editor {
    pub frame: Frame,
    pub camera: Camera,
    pub settings: Settings,
    pub modes: Modes,
    pub speed: Speed,
    pub tool: tools::Tool,
    pub drawn_state: u8,
    pub symmetry: symmetry::Symmetry,
    pub seed: u64,
    pub selection: Option<Rect>,
    pub ghost: Option<selection::Ghost>,
    pub paste_mode: selection::PasteMode,
    pub pointer: Option<Pixel>,
    pub notices: Vec<Notice>,
    pub question: Option<Question>,
    pub requests: Vec<Request>,
    pub findings: study::Findings,
    /// The patterns in folders, once they have been listed.
    pub shelves: Option<Vec<shelf::Shelf>>,
    /// Pixels for a point.
    pub display_scale: f64,
    /// The number of the order that started the run.
    run_order: Option<u64>,
    /// The number of the last order that left something to save.
    edit_order: u64,
    /// What to frame, once the canvas has a size.
    to_show: Option<scene::Framing>,
    gesture: Option<gesture::Gesture>,
    /// Finished strokes, until a frame includes their order.
    drafts: Vec<(u64, gesture::Stroke)>,
    /// On the infinite plane, its middle is the centre of symmetry.
    symmetry_frame: Rect,
    palette: Arc<Palette>,
    theme_override: Option<Theme>,
    options: Options,
    files: files::Files,
    saves: saving::Saves,
    autosave: autosave::Autosave,
    settings_file: SettingsFile,
    jobs: jobs::Jobs,
    worker: Worker,
}

impl Editor {
    pub(crate) fn new(launch: Launch, waker: Waker) -> Result<Self, SimulationError> {
        let Launch { start, options, .. } = &launch;
        let (settings_file, complaint) = launch.settings_path.clone().map(SettingsFile::open).unwrap_or_default();
        let started = Worker::start(start.simulation(options)?, Sheet::of(start), waker.clone());
        let (worker, frame) =
            started.map_err(|error| SimulationError::Unsupported(format!("cannot start a thread: {error}")))?;
        let mut editor = Self {
            palette: Arc::new(Palette::new(Theme::default(), frame.rule.family())),
            frame,
            camera: Camera::default(),
            settings: settings_file.stored.clone(),
            modes: Modes::default(),
            speed: Speed::default(),
            tool: Default::default(),
            drawn_state: 1,
            symmetry: Default::default(),
            seed: Soup::fresh_seed(),
            selection: None,
            ghost: None,
            paste_mode: Default::default(),
            pointer: None,
            notices: Vec::new(),
            question: None,
            requests: Vec::new(),
            findings: Default::default(),
            shelves: None,
            display_scale: 1.0,
            run_order: None,
            edit_order: 0,
            to_show: Some(match launch.is_opening {
                true => scene::Framing::Close,
                false => scene::Framing::Whole(start.seed.bounds()),
            }),
            gesture: None,
            drafts: Vec::new(),
            symmetry_frame: Rect::sized(Default::default(), 1, 1),
            theme_override: launch.theme,
            options: options.clone(),
            files: files::Files::new(launch.has_file_dialogs),
            saves: Default::default(),
            autosave: autosave::Autosave::new(launch.recovery_folder.clone()),
            settings_file,
            jobs: jobs::Jobs::new(waker),
            worker,
        };
        if let Seed::Soup(soup, _) = start.seed {
            editor.seed = soup.seed;
            // The opening soup must not undo the user's choice at every start.
            if !launch.is_opening {
                editor.settings.density_percent = soup.percent();
            }
        }
        complaint.into_iter().for_each(|complaint| editor.fail(complaint));
        start.warnings.iter().for_each(|warning| editor.fail(warning));
        start.path.iter().for_each(|path| editor.settings.note_recent(path));
        editor.question = editor.autosave.find_abandoned().map(Question::Recover);
        editor.set_running(!launch.is_paused);
        Ok(editor)
    }

    pub(crate) fn is_running(&self) -> bool {
        self.run_order.is_some()
    }

    fn set_running(&mut self, runs: bool) {
        if runs != self.is_running() {
            self.worker.send(Order::Run(runs));
            self.run_order = runs.then_some(self.worker.sent);
        }
    }

    /// Sends an order that changes the cells.
    fn send_edit(&mut self, order: Order) {
        self.worker.send(order);
        self.edit_order = self.worker.sent;
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.frame.is_unsaved || self.frame.serial < self.edit_order
    }

    /// Whether an order or a job is still under way.
    pub(crate) fn is_working(&self) -> bool {
        self.frame.serial < self.worker.sent || !self.jobs.is_empty() || self.worker.restoring().is_some()
    }

    pub(crate) fn theme(&self) -> Theme {
        self.theme_override.unwrap_or(self.settings.theme)
    }

    pub(crate) fn palette(&self) -> &Palette {
        &self.palette
    }

    pub(crate) fn is_explaining(&self) -> bool {
        self.modes.explains && self.camera.scale() >= EXPLAINED_CELL * self.display_scale - 1e-6
    }

    pub(crate) fn name(&self) -> String {
        let Sheet { path, notes, .. } = &self.frame.sheet;
        let file_name = path.as_ref().and_then(|path| path.file_name()).map(|name| name.to_string_lossy().into_owned());
        text::printable(&file_name.or(notes.name.clone()).unwrap_or_else(|| "Untitled".into()))
            .chars()
            .take(120)
            .collect()
    }

    pub(crate) fn title(&self) -> String {
        format!("{}{} - Lifeloom", if self.is_unsaved() { "*" } else { "" }, self.name())
    }

    pub(crate) fn notify(&mut self, text: impl ToString) {
        self.add_notice(&text.to_string(), Some(Instant::now() + Duration::from_secs(7)));
    }

    pub(crate) fn fail(&mut self, text: impl ToString) {
        self.add_notice(&text.to_string(), None);
    }

    fn add_notice(&mut self, text: &str, expires: Option<Instant>) {
        const MOST_NOTICES: usize = 3;
        let text = text::capitalised(&text::printable(text).chars().take(600).collect::<String>());
        self.notices.retain(|notice| notice.text != text && (notice.expires.is_none() || expires.is_none()));
        self.notices.push(Notice { text, expires });
        self.notices.drain(..self.notices.len().saturating_sub(MOST_NOTICES));
    }

    /// Takes in what the other threads have done. Gives the time by which to call again, if any.
    pub(crate) fn poll(&mut self, now: Instant) -> Option<Instant> {
        let (frame, events) = self.worker.take_news();
        if let Some(frame) = frame {
            self.drafts.retain(|(order, _)| *order > frame.serial);
            self.camera.is_hexagonal = frame.rule.is_hexagonal();
            self.drawn_state = if u16::from(self.drawn_state) < frame.rule.states() { self.drawn_state } else { 1 };
            if frame.epoch != self.frame.epoch {
                self.findings.about_pattern = Default::default();
            }
            self.frame = frame;
        }
        for event in events {
            match event {
                Event::Notice(text) => self.notify(text),
                Event::Failure(text) => self.fail(text),
                Event::Halted(orders) => drop(self.run_order.take_if(|order| *order <= orders)),
                Event::Replaced(bounds) => (self.to_show, self.selection) = (Some(scene::Framing::Whole(bounds)), None),
                Event::WouldCut(rule, cells) => self.question = Some(Question::Cut(rule, cells)),
            }
        }
        self.finish_jobs();
        self.notices.retain(|notice| notice.expires.is_none_or(|expires| expires > now));
        let next_autosave = self.autosave(now);
        // Drawing would take from what a benchmark measures, so it asks for a frame only with each result.
        let next_progress =
            (self.is_working() && self.can(&command::Command::Benchmark)).then(|| now + Duration::from_millis(100));
        self.notices.iter().filter_map(|notice| notice.expires).chain(next_autosave).chain(next_progress).min()
    }

    /// Tells the worker what the window shows now.
    pub(crate) fn send_wishes(&mut self) {
        let visible = self.frame.rule.topology().clip(&self.camera.visible(0.0));
        let serves = |view: &View| {
            view.shift == self.camera.shift() && visible.iter().all(|visible| view.rect().covers(visible))
        };
        let is_urgent = !self.frame.picture.as_ref().is_some_and(|picture| serves(picture.view()));
        let wishes = Wishes {
            view: self.camera.view(self.frame.rule.topology()),
            theme: self.theme(),
            in_memory: self.modes.names_objects && self.camera.shift() == 0,
            explained: self.is_explaining().then(|| self.camera.visible(0.0)),
            speed: self.speed,
            runs_backwards: self.modes.runs_backwards,
            stops_when_stable: self.modes.stops_when_stable,
            history_bytes: u64::from(self.settings.history_mebibytes) << 20,
        };
        self.worker.wish(wishes, is_urgent);
    }

    pub(crate) fn store_settings(&mut self) {
        if let Err(error) = self.settings_file.store(&self.settings) {
            self.fail(format!("cannot keep the settings: {error}"));
        }
    }

    /// The window has replaced a lost device.
    pub(crate) fn use_new_device(&mut self) {
        self.worker.send(Order::UseNewDevice);
    }
}
