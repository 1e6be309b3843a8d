//! The state of the two jobs that look ahead for a ghost: advancing it, and previewing the world with it.

use super::tab::GhostAdvance;
use super::tab_id::TabId;
use crate::simulation::history::EpochId;
use crate::{BigInt, PasteMode, Pattern, Rect};

/// Everything that a preview depends on. The preview is made again when this changes.
#[derive(Clone, PartialEq)]
pub(super) struct PreviewRequest {
    pub world: (TabId, EpochId, BigInt),
    pub ghost: (Pattern, Rect),
    pub mode: PasteMode,
    pub generations: u64,
    pub region: Option<Rect>,
}

#[derive(Default)]
pub(super) struct GhostPreview {
    /// The last requests. They are kept so that a job that fails or is cancelled is not started again.
    pub advance_request: Option<GhostAdvance>,
    pub request: Option<PreviewRequest>,
    pub preview: Option<Pattern>,
}
