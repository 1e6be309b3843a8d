//! The folders in which Lifeloom keeps its own files. In unit tests they are all `None`, so tests leave no files there.

use directories::ProjectDirs;
use std::path::PathBuf;

fn project() -> Option<ProjectDirs> {
    if cfg!(test) { None } else { ProjectDirs::from("", "", "lifeloom") }
}

pub(crate) fn cache() -> Option<PathBuf> {
    Some(project()?.cache_dir().into())
}

pub(crate) fn settings() -> Option<PathBuf> {
    Some(project()?.config_dir().join("settings.toml"))
}

pub(crate) fn recovery() -> Option<PathBuf> {
    Some(project()?.data_local_dir().join("recovery"))
}

pub(crate) fn searches() -> Option<PathBuf> {
    Some(project()?.data_dir().join("searches"))
}

pub(crate) fn rules() -> Option<PathBuf> {
    Some(project()?.data_dir().join("rules"))
}

pub(crate) fn scripts() -> Option<PathBuf> {
    Some(project()?.data_dir().join("scripts"))
}

/// Returns the folder in which scripts keep data between runs.
pub(crate) fn script_data() -> Option<PathBuf> {
    Some(project()?.data_dir().join("script-data"))
}
