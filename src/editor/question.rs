//! The questions that the editor asks the user, mostly before work could be lost.

use super::file_dialog::Purpose;
use super::recovery::Recovery;
use super::source::Source;
use super::tab_id::TabId;
use crate::files::FileStamp;
use crate::rule::RuleFile;
use crate::script::Prompt;
use crate::{BigUint, Rule};
use std::path::PathBuf;

/// What a save expects to find at its path. If it finds something else, the user is asked first.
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

/// A rule file that has been pasted or opened, and that is valid.
pub(crate) struct RuleOffer {
    pub file: RuleFile,
    /// The rule on the tab's grid.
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
    /// Whether to change to a grid that cuts off this many cells.
    Cut(TabId, Rule, BigUint),
    /// Whether to save a search of this many soups, whose own file could not be written.
    DiscardSearch(u64),
    Recover(Vec<Recovery>),
    /// Whether to save although the format cannot hold everything.
    Lossy(TabId, SaveRequest, String),
    /// Whether to save over what another window or program has written.
    Changed(TabId, SaveRequest),
    /// Asks for a path on a system that has no file dialog. The text is the suggested path.
    Path(TabId, Purpose, String),
    Overwrite(TabId, Purpose, PathBuf),
    /// Which of several patterns to open, or to paste.
    Pick {
        source: Source,
        names: Vec<String>,
        is_for_pasting: bool,
    },
    InstallRule(TabId, Box<RuleOffer>),
    /// Whether to run a script that has been opened as if it were a pattern.
    RunScript(PathBuf),
    Script(Prompt),
}

impl Question {
    pub(crate) fn tab(&self) -> Option<TabId> {
        match *self {
            Self::DiscardAll(_)
            | Self::DiscardSearch(_)
            | Self::Recover(_)
            | Self::Pick { .. }
            | Self::RunScript(_)
            | Self::Script(_) => None,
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
    /// The number of a pattern, counted from 1.
    Pattern(usize),
}
