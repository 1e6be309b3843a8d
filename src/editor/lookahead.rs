//! The state of the jobs that look ahead while the user aims: for the ghost, for the lanes, and for placements.

use super::tab::GhostAdvance;
use super::tab_id::TabId;
use crate::construction::{Gallery, Lanes, Preview};
use crate::editing::selection::Selection;
use crate::simulation::history::EpochId;
use crate::sync::lock;
use crate::{BigInt, PasteMode, Pattern, Rect, Rule};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

/// The cells of one tab at one moment.
#[derive(Clone, PartialEq)]
pub(super) struct WorldKey {
    pub tab: TabId,
    pub epoch: EpochId,
    pub generation: BigInt,
}

/// The result of a job that runs again whenever its request changes.
pub(super) struct Latest<Request, Found> {
    /// The last request. It is kept so that a job that fails or is cancelled is not started again.
    pub request: Option<Request>,
    /// The last result or the text of its error, with the request that it answers.
    pub answer: Option<(Request, Result<Found, String>)>,
}

impl<Request, Found> Default for Latest<Request, Found> {
    fn default() -> Self {
        Self { request: None, answer: None }
    }
}

impl<Request, Found> Latest<Request, Found> {
    /// Returns the last result if its request is one that `suits`.
    pub(super) fn found(&self, suits: impl Fn(&Request) -> bool) -> Option<Result<&Found, &str>> {
        let (_, found) = self.answer.as_ref().filter(|(request, _)| suits(request))?;
        Some(found.as_ref().map_err(String::as_str))
    }
}

#[derive(Clone, PartialEq)]
pub(super) struct PreviewRequest {
    pub world: WorldKey,
    pub ghost: (Pattern, Rect),
    pub in_the_way: Pattern,
    pub mode: PasteMode,
    pub min_generations: u64,
    pub region: Option<Rect>,
}

/// A search through the placements of a ghost, which may still be running.
pub(crate) struct Placements {
    pub(super) world: WorldKey,
    pub area: Selection,
    pub(super) gallery: Arc<Mutex<Gallery>>,
    /// The cells of the placement that is being pointed at in the gallery.
    pub shown: Option<Pattern>,
}

impl Placements {
    pub(crate) fn gallery(&self) -> MutexGuard<'_, Gallery> {
        lock(&self.gallery)
    }
}

#[derive(Default)]
pub(super) struct Lookahead {
    /// The last request to advance the ghost.
    pub advance_request: Option<GhostAdvance>,
    pub preview: Latest<PreviewRequest, Preview>,
    /// The lanes in a rectangle of the world, and when they were last asked for.
    pub lanes: Latest<(WorldKey, Rect), Lanes>,
    pub lanes_asked_at: Option<Instant>,
    /// The lanes of the ghost's own cells.
    pub ghost_lanes: Latest<(Pattern, Rule), Lanes>,
    /// The lanes that the world would have with the ghost that is aimed, whose cells are the request.
    pub aimed_lanes: Latest<Pattern, Lanes>,
    /// The cells that a ghost would put in the places of the copies within a rectangle.
    pub replacements: Latest<(Pattern, Rect), Pattern>,
    pub placements: Option<Placements>,
}
