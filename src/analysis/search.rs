//! The limits and options of an analysis.

use crate::Progress;
use crate::engine::Options;
use crate::format::Document;

/// The limits and options for [`identify`](super::identify) and [`census`](super::census()).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Search {
    /// The most work to do, counted as live cells times generations.
    pub effort: u64,
    /// The options for the simulations that the search runs.
    pub options: Options,
    /// Lets the caller cancel the search, and receives the fraction of the effort that has been spent.
    pub progress: Progress,
    /// The search may give up once it would have found any ending within this many generations.
    pub(crate) horizon: Option<u64>,
}

impl Default for Search {
    fn default() -> Self {
        Self { effort: 500_000_000, options: Options::default(), progress: Progress::default(), horizon: None }
    }
}

impl Search {
    /// A search with enough effort for a soup the size of `document` to settle.
    pub(crate) fn for_soup(document: &Document, options: &Options, progress: &Progress) -> Self {
        const EFFORT_PER_CELL: u64 = 20_000;
        const MAX_COUNTED_POPULATION: u64 = 1 << 24;
        let population = u64::try_from(document.pattern.population()).unwrap_or(u64::MAX);
        let effort = Self::default().effort.saturating_add(population.min(MAX_COUNTED_POPULATION) * EFFORT_PER_CELL);
        Self { effort, options: options.clone(), progress: progress.clone(), horizon: None }
    }
}
