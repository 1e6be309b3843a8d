//! The workspace: what all tabs share, and what is done between them.

mod analysis_jobs;
mod clipboard;
mod commands;
mod exporting;
mod fresh_worlds;
mod ghost_jobs;
mod lockstep;
mod opening;
mod polling;
mod rules;
mod saving;
mod scripting;
mod state;
mod tabs;
mod touring;

pub(crate) use state::{Launch, Request, Workspace};
