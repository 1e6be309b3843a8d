//! The limits and options of an analysis.

use crate::Progress;
use crate::engine::Options;
use crate::format::Document;

/// How hard to look.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Search {
    /// The most work to do, counted as live cells times generations.
    pub effort: u64,
    /// For the simulation that the search runs.
    pub options: Options,
    /// Cancels the search, and hears how much of the effort is spent.
    pub progress: Progress,
    /// Whatever happens after this many generations is of no interest.
    pub(crate) horizon: Option<u64>,
}

impl Default for Search {
    fn default() -> Self {
        Self { effort: 500_000_000, options: Options::default(), progress: Progress::default(), horizon: None }
    }
}

impl Search {
    /// With enough effort for a soup the size of `document` to settle.
    pub(crate) fn patient(document: &Document, options: &Options, progress: &Progress) -> Self {
        let population = u64::try_from(document.pattern.population()).unwrap_or(u64::MAX);
        let effort = Self::default().effort.saturating_add(population.min(1 << 24) * 20_000);
        Self { effort, options: options.clone(), progress: progress.clone(), horizon: None }
    }
}
