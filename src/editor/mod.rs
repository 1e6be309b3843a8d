//! All that the window does, without a window: commands go in, and state and scenes come out.
//!
//! A [`Workspace`] holds the settings, tools, jobs and notices, and the open tabs. A [`Tab`] holds one
//! world with its file and its recovery file, and the viewport through which it is seen.

pub(crate) mod command;
pub(crate) mod copy_form;
pub(crate) mod export_state;
pub(crate) mod file_dialog;
mod flood;
mod foresight;
mod graph;
pub(crate) mod invention;
mod jobs;
pub(crate) mod lesson;
pub(crate) mod lexicon;
mod notices;
pub(crate) mod pattern_folder;
pub(crate) mod question;
mod recovery;
mod script_run;
pub(crate) mod settings;
pub(crate) mod showcase;
mod soup_search;
pub(crate) mod source;
mod tab;
mod tab_id;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod thumbnail;
mod trail;
mod worker;
mod workspace;

pub(crate) use tab::{Modes, NotesEdit, Tab};
pub(crate) use tab_id::TabId;
pub(crate) use workspace::{Launch, Request, Workspace};
