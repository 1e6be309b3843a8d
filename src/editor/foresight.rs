//! What has been asked and found out about the future of a ghost.

use super::tab::Ageing;
use super::tab_id::TabId;
use crate::simulation::history::EpochId;
use crate::{BigInt, PasteMode, Pattern, Rect};

/// All that a preview follows from.
#[derive(Clone, PartialEq)]
pub(super) struct Premise {
    pub world: (TabId, EpochId, BigInt),
    pub ghost: (Pattern, Rect),
    pub mode: PasteMode,
    pub generations: u64,
    pub region: Option<Rect>,
}

#[derive(Default)]
pub(super) struct Foresight {
    /// What was last asked for. A job that fails or is cancelled is not begun again.
    pub ageing: Option<Ageing>,
    pub premise: Option<Premise>,
    pub preview: Option<Pattern>,
}
