//! The questions that guard the user's work. Each names the tab that it is about.

use super::file_dialog::Purpose;
use super::recovery::Recovery;
use super::source::Source;
use super::tab_id::TabId;
use crate::files::FileStamp;
use crate::rule::RuleFile;
use crate::script::Prompt;
use crate::{BigUint, Rule};
use std::path::PathBuf;

/// What may be at a path for a save to go ahead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expected {
    /// The user has agreed to replace it.
    Anything,
    NoFile,
    File(FileStamp),
}

#[derive(Clone, Debug)]
pub(crate) struct SaveRequest {
    pub path: PathBuf,
    pub expected: Expected,
    /// Whether the format may drop the rule.
    pub may_lose: bool,
}

/// A rule that has been pasted or opened, and found sound.
pub(crate) struct RuleOffer {
    pub file: RuleFile,
    /// On the tab's grid.
    pub rule: Rule,
    pub path: PathBuf,
    /// Whether another rule is at that path.
    pub replaces: bool,
}

pub(crate) enum Question {
    /// Whether to save a tab before it closes.
    Discard(TabId),
    /// Whether to save these tabs, with these names, before the window closes.
    DiscardAll(Vec<(TabId, String)>),
    /// Whether to take a grid that loses this many cells.
    Cut(TabId, Rule, BigUint),
    Recover(Vec<Recovery>),
    /// Whether to save although the format cannot hold everything.
    Lossy(TabId, SaveRequest, String),
    /// Whether to save over what another window or program has written.
    Changed(TabId, SaveRequest),
    /// For systems without a file dialog; the text is the path to start from.
    Path(TabId, Purpose, String),
    Overwrite(TabId, Purpose, PathBuf),
    /// Which of several patterns to open, or to paste.
    Pick {
        source: Source,
        names: Vec<String>,
        pastes: bool,
    },
    InstallRule(TabId, Box<RuleOffer>),
    /// Whether to run a script that has been opened as if it were a pattern.
    RunScript(PathBuf),
    Script(Prompt),
}

impl Question {
    pub(crate) fn tab(&self) -> Option<TabId> {
        match *self {
            Self::DiscardAll(_) | Self::Recover(_) | Self::Pick { .. } | Self::RunScript(_) | Self::Script(_) => None,
            Self::Discard(tab)
            | Self::InstallRule(tab, _)
            | Self::Cut(tab, ..)
            | Self::Lossy(tab, ..)
            | Self::Changed(tab, _)
            | Self::Path(tab, ..)
            | Self::Overwrite(tab, ..) => Some(tab),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Yes,
    No,
    Cancel,
    Path(String),
    /// Counted from 1.
    Pattern(usize),
}
