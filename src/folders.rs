//! Where Lifeloom keeps its own files. Tests keep none, unless they name a folder themselves.

use directories::ProjectDirs;
use std::path::PathBuf;

fn project() -> Option<ProjectDirs> {
    ProjectDirs::from("", "", "lifeloom").filter(|_| !cfg!(test))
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

pub(crate) fn rules() -> Option<PathBuf> {
    Some(project()?.data_dir().join("rules"))
}

pub(crate) fn scripts() -> Option<PathBuf> {
    Some(project()?.data_dir().join("scripts"))
}

/// For what scripts keep between runs.
pub(crate) fn script_data() -> Option<PathBuf> {
    Some(project()?.data_dir().join("script-data"))
}
