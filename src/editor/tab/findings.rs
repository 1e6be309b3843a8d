//! What analysis has found out about a tab's pattern.

use crate::analysis::{Census, Identity};
use crate::{BigInt, Rect};

/// Each with the generation that it was asked at.
#[derive(Default)]
pub(crate) struct Findings {
    pub identity: Option<(BigInt, Identity)>,
    pub census: Option<(BigInt, Census)>,
    /// The row of the census that is being looked for, and which of its objects was shown last.
    pub sought: Option<(usize, usize)>,
}

impl Findings {
    /// The generation at which the pattern has settled, and where the objects of a row are by then.
    fn places(&self, row: usize) -> Option<(BigInt, &[Rect])> {
        let (start, census) = self.census.as_ref()?;
        Some((start + census.lifespan?, &census.objects.get(row)?.places))
    }

    /// The generation and the place of a row's next object.
    pub(super) fn seek(&mut self, row: usize) -> Option<(BigInt, Rect)> {
        let (generation, places) = self.places(row)?;
        let next = self.sought.filter(|(sought, _)| *sought == row).map_or(0, |(_, last)| (last + 1) % places.len());
        let place = places.get(next)?.clone();
        self.sought = Some((row, next));
        Some((generation, place))
    }

    /// The objects to mark on the canvas.
    pub(crate) fn marked_at(&self, generation: &BigInt) -> &[Rect] {
        let places = self.sought.and_then(|(row, _)| self.places(row));
        places.filter(|(settled, _)| settled == generation).map_or(&[], |(_, places)| places)
    }
}
