//! The [`FrameRequest`] says what the window wants to see of a world, and the [`Frame`] is the worker's answer.

use crate::analysis::explain::CellExplanation;
use crate::editing::selection::Selection;
use crate::engine::{Picture, Survey};
use crate::pattern::raster::{Raster, View};
use crate::render::scene::MappedPicture;
use crate::simulation::EngineReason;
use crate::simulation::history::EpochId;
use crate::simulation::pacing::Speed;
use crate::{BigInt, BigUint, EngineKind, Rect, Rule};
use std::sync::Arc;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct FrameRequest {
    /// A world that is not shown gives up its engine's memory.
    pub is_shown: bool,
    pub view: View,
    /// Whether the window needs to read the raster itself.
    pub in_memory: bool,
    /// Whether the window needs the population and the bounds of every frame, rather than a few times a second.
    pub needs_every_survey: bool,
    /// The cells in view, if some of them lie beyond the grid.
    pub beyond: Option<Rect>,
    pub explained: Option<Rect>,
    /// The selection, whose cells are counted.
    pub selection: Option<Selection>,
    pub has_overview: bool,
    /// The run pauses `stop` generations after the first, and starts again after `repeat` generations.
    pub stop: Option<u64>,
    pub repeat: Option<u64>,
    pub speed: Speed,
    pub runs_backwards: bool,
    pub stops_when_stable: bool,
    pub history_bytes: u64,
}

/// The world at one moment.
#[derive(Clone, Default)]
pub(crate) struct Frame {
    /// The number of orders that had been carried out when it was made.
    pub orders_done: u64,
    /// The `is_shown` of the request that it answers.
    pub is_shown: bool,
    pub picture: Option<Picture>,
    /// A number that no other world in any tab has. It changes when the world starts afresh.
    pub world: u64,
    /// Whether the world is empty, a soup or a showcase, with no cell that the user has edited.
    pub is_generated: bool,
    pub is_running: bool,
    /// Whether an unlimited run has paused here because the world has settled.
    pub has_settled: bool,
    /// Pictures of what lies across the joined edges.
    pub beyond: Vec<MappedPicture>,
    pub cell_explanations: Arc<Vec<CellExplanation>>,
    /// A small picture of the whole world, for the minimap.
    pub overview: Option<Arc<Raster>>,
    /// The live cells in the selection, unless counting them would slow the world down.
    pub selected_population: Option<BigUint>,
    pub rule: Rule,
    pub generation: BigInt,
    pub survey: Survey,
    /// The first and the last generation of the timeline. `edits` has the generations at which it was edited.
    pub span: (BigInt, BigInt),
    pub edits: Arc<Vec<BigInt>>,
    pub epoch: EpochId,
    /// The epoch in which the timeline ends.
    pub last_epoch: EpochId,
    pub engine: Option<EngineKind>,
    pub engine_reason: EngineReason,
    pub named_engine: Option<EngineKind>,
    pub device: String,
    /// The speed that was asked for, and the generations a second that were reached at it.
    pub speed: Speed,
    pub reached: Option<f64>,
    pub can_undo: bool,
    pub can_redo: bool,
}
