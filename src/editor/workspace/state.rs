//! The workspace's parts, and what can be read from it.

use super::launch::Launch;
use super::lockstep::Lockstep;
use crate::benchmark::Report;
use crate::editing::camera::Pixel;
use crate::editing::tools::{Brush, Pen, Toolbox};
use crate::editor::clipboard::Clipboard;
use crate::editor::export_state::Exports;
use crate::editor::jobs::{Jobs, Waker};
use crate::editor::lesson::Tour;
use crate::editor::lexicon::Term;
use crate::editor::lookahead::Lookahead;
use crate::editor::notices::Notices;
use crate::editor::pattern_folder::{InstalledPatterns, PatternFolder};
use crate::editor::question::Question;
use crate::editor::recovery::Recovery;
use crate::editor::script_run::Scripts;
use crate::editor::session::SavedTab;
use crate::editor::settings::{Settings, SettingsFile};
use crate::editor::solver::SolverPage;
use crate::editor::soup_search::{NextSearch, SoupSearch};
use crate::editor::source::Source;
use crate::editor::tab::{CameraMove, DisplayOptions, FileState, Tab};
use crate::editor::tab_id::TabId;
use crate::engine::EngineError;
use crate::render::effects::Effects;
use crate::render::scene::Scene;
use crate::render::theme::Theme;
use crate::rule::RuleSource;
use crate::simulation::Seed;
use crate::sync::lock;
use crate::{Options, SimulationError};
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

/// What the editor knows of the window that shows it.
pub(crate) struct Host {
    /// The number of pixels in a point.
    pub display_scale: f64,
    /// Whether a panel that names the object under the pointer is open.
    pub names_objects: bool,
    /// The name of the side panel's page, which is kept for the next start.
    pub side_panel: &'static str,
    /// Whether a graphics card draws the window, rather than a software adapter.
    pub has_graphics_card: bool,
    /// Whether the editor has finished, so that the window must close.
    pub must_quit: bool,
    pub(super) has_file_dialogs: bool,
    /// A file dialog that has the window as its parent. It is made in advance, because only the main thread can get the
    /// window's handle.
    pub blank_dialog: rfd::AsyncFileDialog,
}

/// Two tabs side by side. The active tab is one of them.
pub(super) struct TabPair {
    pub tabs: [TabId; 2],
    pub is_in_step: bool,
    /// This is present while both tabs are running in step.
    pub lockstep: Option<Lockstep>,
}

/// A request to close a tab or the window. It is carried out once no work would be lost.
pub(super) struct Closing {
    /// The tab to close, or `None` for the whole window.
    pub tab: Option<TabId>,
    /// The tabs whose changes the user has discarded, each with its count of changes at that time.
    pub discarded: Vec<(TabId, u64)>,
    /// The tabs that the user has asked to save, and whose turn has not come yet.
    pub to_save: Vec<TabId>,
    /// Whether the one question about all unsaved tabs has been asked.
    pub has_listed_tabs: bool,
}

pub(crate) struct Workspace {
    pub host: Host,
    pub notices: Notices,
    pub clipboard: Clipboard,
    pub(super) settings: Settings,
    pub(super) settings_file: SettingsFile,
    pub(super) theme_override: Option<Theme>,
    pub(super) toolbox: Toolbox,
    /// The options of every world, through which they share one memory budget, thread pool and device.
    pub(super) options: Options,
    pub(super) recovery_folder: Option<PathBuf>,
    pub(super) rules: RuleSource,
    pub(super) rule_folder: Option<PathBuf>,
    pub(super) library: InstalledPatterns,
    /// The benchmark's results, which grow while it runs.
    pub(super) report: Arc<Mutex<Report>>,
    pub(super) lookahead: Lookahead,
    pub(super) search: Option<SoupSearch>,
    pub(super) next_search: Option<NextSearch>,
    pub(super) search_folder: Option<PathBuf>,
    pub(super) solver_page: Option<SolverPage>,
    pub(super) scripts: Scripts,
    pub(super) tour: Option<Tour>,
    pub(super) exports: Exports,
    /// The questions for the user. The first is being shown.
    pub(super) questions: VecDeque<Question>,
    /// The patterns that wait to be opened. They are read one at a time, so that their tabs come in order.
    pub(super) to_open: VecDeque<Source>,
    /// The last session's tabs, while their files are being opened.
    pub(super) restored_tabs: Option<Vec<SavedTab>>,
    pub(super) closing: Option<Closing>,
    pub(super) jobs: Jobs<Self>,
    /// There is always at least one tab.
    pub(super) tabs: Vec<Tab>,
    pub(super) active: TabId,
    pub(super) pair: Option<TabPair>,
    pub(super) last_id: TabId,
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // A save under way needs its tab's worker, so the jobs end first.
        self.tabs.iter_mut().for_each(Tab::stop);
        self.jobs.finish();
    }
}

impl Workspace {
    pub(crate) fn new(launch: Launch, waker: Waker) -> Result<Self, SimulationError> {
        let Launch { start, options, .. } = &launch;
        let (settings_file, error_text) = launch.settings_path.clone().map(SettingsFile::open).unwrap_or_default();
        let mut first =
            Tab::new(TabId::default(), start.simulation(options)?, FileState::of(start), true, waker.clone())
                .map_err(|error| EngineError::ThreadStart(error.to_string()))?;
        first.is_placeholder = launch.is_opening;
        first.view.next_camera_move =
            Some(if launch.is_opening { CameraMove::Close } else { CameraMove::Whole(start.seed.bounds()) });
        first.apply_view_from_notes();
        if let Some(speed) = launch.speed {
            first.modes.speed = speed;
        }
        let mut workspace = Self {
            host: Host {
                display_scale: 1.0,
                names_objects: false,
                side_panel: "",
                has_graphics_card: false,
                must_quit: false,
                has_file_dialogs: launch.has_file_dialogs,
                blank_dialog: Default::default(),
            },
            notices: Notices::default(),
            settings: settings_file.stored.clone(),
            settings_file,
            theme_override: launch.theme,
            toolbox: Toolbox::default(),
            options: options.clone(),
            recovery_folder: launch.recovery_folder.clone(),
            rules: launch.rules.clone(),
            rule_folder: launch.rule_folder.clone(),
            library: InstalledPatterns::default(),
            clipboard: Clipboard::default(),
            report: Arc::default(),
            lookahead: Lookahead::default(),
            search: None,
            next_search: None,
            search_folder: launch.search_folder.clone(),
            solver_page: None,
            scripts: Scripts::default(),
            tour: None,
            exports: Exports::default(),
            questions: VecDeque::new(),
            to_open: VecDeque::new(),
            restored_tabs: None,
            closing: None,
            jobs: Jobs::new(waker),
            active: first.id,
            last_id: first.id,
            tabs: vec![first],
            pair: None,
        };
        if let Some(error_text) = error_text {
            workspace.notices.show_error(error_text);
        }
        workspace.begin(launch);
        Ok(workspace)
    }

    fn begin(&mut self, launch: Launch) {
        if let Seed::Soup(soup, _) = launch.start.seed {
            self.toolbox.seed = soup.seed;
            // The density of the default soup must not replace the one that the user has chosen.
            if !launch.is_opening {
                self.settings.density_percent = soup.percent();
            }
        }
        for warning in &launch.start.warnings {
            self.notices.show_error(warning);
        }
        if let Some(words) = self.tabs[0].staging.ignored_commands_notice() {
            self.notices.show(words);
        }
        if let Some(path) = &self.tabs[0].file.path {
            self.settings.note_recent(path);
        }
        for start in launch.more {
            self.open_in_new_tab(start);
        }
        self.show_tab(TabId::default());
        self.to_open.extend(launch.to_open.into_iter().map(Source::File));
        self.restore_session(launch.is_opening, launch.speed.is_some());
        let abandoned = self.recovery_folder.as_deref().map(Recovery::find_abandoned).unwrap_or_default();
        self.questions.extend((!abandoned.is_empty()).then_some(Question::Recover(abandoned)));
        self.tab_mut().set_running(!launch.is_paused);
    }

    pub(crate) fn tabs(&self) -> &[Tab] {
        &self.tabs
    }

    pub(super) fn place_of(&self, id: TabId) -> Option<usize> {
        self.tabs.iter().position(|tab| tab.id == id)
    }

    pub(crate) fn find(&self, id: TabId) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    pub(super) fn find_mut(&mut self, id: TabId) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == id)
    }

    /// Returns the active tab.
    pub(crate) fn tab(&self) -> &Tab {
        &self.tabs[self.place_of(self.active).unwrap_or(0)]
    }

    pub(in crate::editor) fn tab_mut(&mut self) -> &mut Tab {
        self.tab_and_notices().0
    }

    pub(super) fn tab_and_notices(&mut self) -> (&mut Tab, &mut Notices) {
        let place = self.place_of(self.active).unwrap_or(0);
        (&mut self.tabs[place], &mut self.notices)
    }

    /// Returns the tabs that are on the screen, from left to right.
    pub(crate) fn shown(&self) -> Vec<TabId> {
        self.pair.as_ref().map_or(vec![self.active], |pair| pair.tabs.into())
    }

    pub(crate) fn is_in_step(&self) -> bool {
        self.pair.as_ref().is_some_and(|pair| pair.is_in_step)
    }

    fn lockstep(&self) -> Option<&Lockstep> {
        self.pair.as_ref()?.lockstep.as_ref()
    }

    pub(crate) fn is_running(&self) -> bool {
        self.tab().is_running() || self.lockstep().is_some()
    }

    /// Returns the generations a second, once they have been measured at the present speed.
    pub(crate) fn speed_reached(&self) -> Option<f64> {
        let tab = self.tab();
        match self.lockstep() {
            Some(lockstep) => lockstep.pacer.reached,
            None => tab.frame.reached.filter(|_| tab.frame.speed == tab.modes.speed),
        }
    }

    /// Returns whether an order, a job or a script is still under way.
    pub(crate) fn is_working(&self) -> bool {
        self.tabs.iter().any(Tab::is_working)
            || !self.jobs.all().is_empty()
            || !self.to_open.is_empty()
            || self.scripts.running.is_some() && self.questions.is_empty()
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn toolbox(&self) -> Toolbox {
        self.toolbox
    }

    pub(crate) fn question(&self) -> Option<&Question> {
        self.questions.front()
    }

    pub(crate) fn folders(&self) -> Option<&[PatternFolder]> {
        self.library.folders.as_deref()
    }

    /// Returns the Life Lexicon. It is empty until the folders have been listed, and if Golly is not installed.
    pub(crate) fn lexicon(&self) -> Arc<[Term]> {
        self.library.lexicon.clone()
    }

    pub(crate) fn has_grid_lines(&self, tab: &Tab) -> bool {
        tab.modes.grid_lines.unwrap_or(self.settings.grid_lines)
    }

    pub(crate) fn search(&self) -> Option<&SoupSearch> {
        self.search.as_ref()
    }

    /// Returns the benchmark's results so far.
    pub(crate) fn report(&self) -> Report {
        lock(&self.report).clone()
    }

    pub(crate) fn title(&self) -> String {
        format!("{}{} - Lifeloom", if self.tab().is_unsaved() { "*" } else { "" }, self.tab().file.name())
    }

    pub(crate) fn theme(&self) -> Theme {
        self.theme_override.unwrap_or(self.settings.theme)
    }

    /// Returns which effects are switched on.
    pub(crate) fn effects(&self) -> Effects {
        Effects { trails: self.settings.trails, glow: self.settings.glow.unwrap_or(self.host.has_graphics_card) }
    }

    pub(super) fn display_options(&self) -> DisplayOptions {
        // In a lesson, a trail could be taken for live cells.
        let is_plain = self.tour().is_some_and(|tour| !tour.lesson().has_colours);
        DisplayOptions {
            theme: self.theme(),
            effects: if is_plain { Effects::default() } else { self.effects() },
            reduces_flashing: self.settings.reduce_flashing,
            has_grid_lines: self.settings.grid_lines,
            has_minimap: self.settings.minimap,
            display_scale: self.host.display_scale,
            reads_cells: self.host.names_objects || is_plain,
        }
    }

    pub(crate) fn pen(&self) -> Pen {
        let Toolbox { tool, drawn_state, symmetry, paste_mode, .. } = self.toolbox;
        let state = if u16::from(drawn_state) < self.tab().frame.rule.states() { drawn_state } else { 1 };
        Pen {
            brush: Brush { tool, size: self.settings.brush_size, state },
            symmetry: symmetry.on(self.tab().frame.rule.look().lattice),
            paste_mode,
            is_world_running: self.is_running(),
        }
    }

    /// Sets the number of pixels in a point, and keeps each cell's size in points. Wayland reports the scale only after
    /// the first frame.
    pub(crate) fn set_display_scale(&mut self, scale: f64) {
        let doublings = (scale / std::mem::replace(&mut self.host.display_scale, scale)).log2();
        for tab in self.tabs.iter_mut().filter(|_| doublings != 0.0) {
            tab.view.camera.zoom_by(doublings, tab.view.camera.middle());
        }
    }

    /// Sets the size of a tab's canvas and moves its camera. Returns whether the camera is still moving.
    pub(crate) fn resize_and_move_camera(&mut self, id: TabId, size: Pixel, seconds: f64) -> bool {
        let display_scale = self.host.display_scale;
        self.find_mut(id).is_some_and(|tab| tab.move_camera(size, display_scale, seconds))
    }

    /// Returns what to draw for a tab. `corner` is the pixel of the window at which its canvas starts.
    pub(crate) fn scene(&mut self, id: TabId, corner: Pixel) -> Option<Scene> {
        let display = self.display_options();
        let picked_colours = self.settings.picked_colours(display.theme, &self.find(id)?.frame.rule);
        let scene = self.find_mut(id)?.scene(corner, display, picked_colours);
        if let Some((recorder, start)) = self.exports.recorder.as_ref().filter(|_| id == self.active) {
            let middle = self.tab().view.camera.middle();
            recorder.add(&scene, [0, 1].map(|axis| (corner[axis] + middle[axis]) as f32), start.elapsed());
        }
        Some(scene)
    }
}
