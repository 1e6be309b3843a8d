//! Everything that the window does, in a form that needs no window. Commands go in, and state and scenes come out.
//!
//! A [`Workspace`] holds the settings, tools, jobs and notices, and the open tabs. It carries out each
//! [`command::Command`]. A [`Tab`] holds one world with its file, its recovery file and its camera.
//!
//! Each tab's simulation runs on a worker thread. The tab sends it orders, and gets frames back. Other slow work, such
//! as saving, runs as a job on a thread of its own. [`Workspace::poll`] collects the results of both.

mod clipboard;
pub(crate) mod command;
pub(crate) mod copy_form;
pub(crate) mod export_state;
pub(crate) mod file_dialog;
mod flood;

mod graph;
pub(crate) mod invention;
mod jobs;
pub(crate) mod lesson;
pub(crate) mod lexicon;
mod lookahead;
mod notices;
pub(crate) mod pattern_folder;
pub(crate) mod question;
mod recovery;
mod script_run;
mod session;
pub(crate) mod settings;
pub(crate) mod showcase;
pub(crate) mod solver;
mod soup_search;
pub(crate) mod source;
mod tab;
mod tab_id;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod thumbnail;
mod view_history;
mod worker;
mod workspace;

pub(crate) use tab::{Modes, NotesEdit, Tab};
pub(crate) use tab_id::TabId;
pub(crate) use workspace::{Launch, Workspace};
