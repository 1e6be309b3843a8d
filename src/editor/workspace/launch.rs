//! What the command line tells the window when it opens.

use crate::Options;
use crate::render::theme::Theme;
use crate::rule::RuleSource;
use crate::simulation::Start;
use crate::simulation::pacing::Speed;
use std::path::PathBuf;

#[derive(Clone)]
pub(crate) struct Launch {
    pub start: Start,
    /// Patterns for further tabs.
    pub more: Vec<Start>,
    /// Files that need a question before they open: rule files, and files with several patterns.
    pub to_open: Vec<PathBuf>,
    pub options: Options,
    pub theme: Option<Theme>,
    /// The speed that the user has asked for.
    pub speed: Option<Speed>,
    pub is_paused: bool,
    /// Whether the world is the default soup, because the user named no pattern.
    pub is_opening: bool,
    pub settings_path: Option<PathBuf>,
    pub recovery_folder: Option<PathBuf>,
    /// Where a new soup search keeps its results.
    pub search_folder: Option<PathBuf>,
    /// Where rule files are looked for, and where a pasted one is kept.
    pub rules: RuleSource,
    pub rule_folder: Option<PathBuf>,
    /// Whether the system has file dialogs. Without them, the window asks for paths itself.
    pub has_file_dialogs: bool,
}
