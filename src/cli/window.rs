//! `lifeloom` with no command: the window, or the terminal view where there is no display.

use super::world::{PickNeeded, WorldSource};
use super::{console, run, watch};
use crate::app::{self, WindowError};
use crate::editor::Launch;
use crate::folders;
use crate::render::theme::Theme;
use crate::rule::RuleFile;
use crate::simulation::pacing::Speed;
use anyhow::{Result, bail};
use std::io::{self, IsTerminal};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct Window {
    /// Start without running
    #[arg(long)]
    paused: bool,
    /// Generations a second, such as 60 or 1e7; or N/frame, or unlimited [default: 30]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    speed: Option<Speed>,
    /// The colours [default: those last chosen in the window]
    #[arg(long, value_enum, ignore_case = true)]
    theme: Option<Theme>,
    #[command(flatten)]
    source: WorldSource,
    /// More patterns, each in a tab of its own
    #[arg(value_name = "PATTERN")]
    more: Vec<PathBuf>,
}

impl Window {
    pub(super) fn open(self) -> Result<()> {
        #[cfg(windows)]
        super::windows_console::close_if_unshared();
        let mut starts = Vec::new();
        let mut to_open = Vec::new();
        for pattern in self.source.pattern.iter().chain(&self.more) {
            if crate::script::Language::of_path(pattern).is_some() && pattern.is_file() {
                to_open.push(pattern.clone());
                continue;
            }
            match self.source.open(pattern) {
                // The window can ask what a command cannot.
                Err(error) if error.is::<PickNeeded>() => to_open.push(pattern.clone()),
                Err(_)
                    if pattern.is_file()
                        && RuleFile::is_file_name(&pattern.file_name().unwrap_or_default().to_string_lossy()) =>
                {
                    to_open.push(pattern.clone())
                }
                Ok(start) if start.has_siblings && pattern.is_file() && self.source.pick.is_none() => {
                    to_open.push(pattern.clone())
                }
                start => starts.push(start?),
            }
        }
        let is_opening = starts.is_empty() && (self.source.is_opening() || !to_open.is_empty());
        let start = if starts.is_empty() { self.source.fresh_soup()? } else { starts.remove(0) };
        let launch = Launch {
            start: start.clone(),
            more: starts,
            to_open,
            rules: self.source.world.rule_source(),
            rule_folder: folders::rules(),
            options: self.source.world.options(),
            theme: self.theme,
            speed: self.speed,
            is_paused: self.paused,
            is_opening,
            settings_path: folders::settings(),
            recovery_folder: folders::recovery(),
            search_folder: folders::searches(),
            has_file_dialogs: true,
        };
        let cause = match app::run(launch, console::interruption(), console::on_interrupt) {
            Err(WindowError::Unavailable(cause)) => cause,
            outcome => return Ok(outcome?),
        };
        if !io::stdout().is_terminal() {
            bail!(
                "cannot open a window: {cause}\nWithout a display, use a command such as `lifeloom run`; `lifeloom --help` lists them."
            );
        }
        console::warn(format_args!("playing in the terminal, since no window can be opened: {cause}"));
        let start = if is_opening { self.source.start_to_watch()? } else { start };
        let mut world = run::begin(&start, &self.source)?;
        watch::play(
            &mut world,
            None,
            self.theme.unwrap_or_default(),
            self.speed.unwrap_or_default(),
            self.paused,
            &format!("q quits. This plays in the terminal, since {cause}"),
        )
    }
}
