//! What analysis has found out about a tab's pattern.

use crate::analysis::{Census, Identity};
use crate::construction::Copies;
use crate::editing::selection::Selection;
use crate::simulation::history::{EpochId, Moment};
use crate::{BigInt, Rect};
use std::sync::Arc;

/// The copies of a selection, at one moment.
pub(crate) struct FoundCopies {
    pub copies: Arc<Copies>,
    pub selection: Selection,
    pub epoch: EpochId,
    pub generation: BigInt,
    /// The number of the copy that the view has last moved to.
    pub last_shown: Option<usize>,
}

/// The results of Identify and Census, each with the generation at which it was asked for.
#[derive(Default)]
pub(crate) struct Findings {
    pub identity: Option<(BigInt, Identity)>,
    pub census: Option<(BigInt, Census)>,
    /// Whether the census counts the objects as they were, without running the pattern.
    pub is_census_immediate: bool,
    /// The row of the census that is being looked for, and which of its objects was shown last.
    pub sought: Option<(usize, usize)>,
    pub clusters: Option<Clusters>,
    /// How many clusters have been visited. The count goes on when a running world's clusters are found again.
    pub cluster_visits: usize,
}

/// The clusters that the world had at one moment.
pub(crate) struct Clusters {
    pub moment: Moment,
    pub places: Vec<Rect>,
}

impl Findings {
    /// Returns the generation at which the objects of a row were counted, and where they are then.
    fn places(&self, row: usize) -> Option<(BigInt, &[Rect])> {
        let (start, census) = self.census.as_ref()?;
        Some((start + census.age, &census.objects.get(row)?.places))
    }

    /// Moves on to the next object of a row, and returns its generation and its place.
    pub(super) fn seek(&mut self, row: usize) -> Option<(BigInt, Rect)> {
        let (generation, places) = self.places(row)?;
        let next = self.sought.filter(|(sought, _)| *sought == row).map_or(0, |(_, last)| (last + 1) % places.len());
        let place = places.get(next)?.clone();
        self.sought = Some((row, next));
        Some((generation, place))
    }

    /// Returns the objects to mark on the canvas.
    pub(crate) fn marked_at(&self, generation: &BigInt) -> &[Rect] {
        let places = self.sought.and_then(|(row, _)| self.places(row));
        places.filter(|(settled, _)| settled == generation).map_or(&[], |(_, places)| places)
    }
}
