//! The [`Workspace`], which holds the tabs and everything that they share.
//!
//! `state` defines it, `commands` carries out each command, and `polling` collects results from other threads. The
//! other files each add one group of commands, such as saving or exporting.

mod aiming;
mod analysis_jobs;
mod answers;
mod autosaving;
mod benchmarking;
mod choosing_paths;
mod clipboard;
mod clusters;
mod commands;
mod exporting;
mod fresh_worlds;
mod ghost_jobs;
mod launch;
mod lockstep;
mod opening;
mod polling;
mod rules;
mod saving;
mod scripting;
mod searching;
mod selecting;
mod sessions;
mod solving;
mod spawning;
mod state;
mod tabs;
mod touring;

pub(crate) use launch::Launch;
pub(crate) use state::Workspace;
