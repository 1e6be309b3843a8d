//! What the settings keep of the last session, so that the next start can bring it back.

use crate::Point;
use crate::editing::tools::Tool;
use crate::format::viewer::{Place, Viewpoint};
use crate::simulation::pacing::Speed;
use std::path::PathBuf;

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct Session {
    pub tool: Tool,
    /// The name of the side panel's page, or of its absence. Only the window knows these names.
    pub side_panel: String,
    /// The active tab's speed, as `--speed` takes it.
    pub speed: String,
    /// The tabs that had a file.
    pub tabs: Vec<SavedTab>,
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct SavedTab {
    pub path: PathBuf,
    pub is_active: bool,
    pub speed: String,
    /// The cell in the middle of the view. Its coordinates are texts, because they may be too large for TOML.
    pub cell: [String; 2],
    pub offset: [f64; 2],
    /// The points per cell.
    pub zoom: f64,
}

impl SavedTab {
    pub(super) fn new(path: PathBuf, is_active: bool, speed: Speed, view: Viewpoint) -> Self {
        let Place { cell, offset } = view.middle;
        let cell = [cell.x.to_string(), cell.y.to_string()];
        Self { path, is_active, speed: speed.spelling(), cell, offset, zoom: view.scale.unwrap_or(1.0) }
    }

    /// Returns the view, unless the file's values make no sense.
    pub(super) fn view(&self) -> Option<Viewpoint> {
        let cell = Point { x: self.cell[0].parse().ok()?, y: self.cell[1].parse().ok()? };
        let is_valid = self.zoom.is_finite() && self.zoom > 0.0 && self.offset.iter().all(|cells| cells.is_finite());
        is_valid.then_some(Viewpoint { middle: Place { cell, offset: self.offset }, scale: Some(self.zoom) })
    }
}
