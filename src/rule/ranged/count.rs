//! A Larger than Life rule as the kernels want it: stretches of equal weight, and the sums that fire.

use super::outline::Outline;
use super::range::{Intervals, Range};

/// Beyond any sum, and safe to add to.
const FAR: i32 = 1 << 29;

/// The cells from `first` to `last`, both included, in one row or column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub line: i32,
    pub first: i32,
    pub last: i32,
    pub weight: i32,
}

/// The neighbourhoods that can be counted at a cost that the range does not change, and the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Figure {
    Square,
    Diamond,
    Other,
}

#[derive(Clone, Debug)]
pub(crate) struct Count {
    pub reach: i64,
    pub states: u16,
    /// The same cells and weights, by rows and by columns.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code))]
    pub rows: Vec<Span>,
    pub columns: Vec<Span>,
    pub figure: Figure,
    /// The least and the greatest sum.
    pub extremes: (i32, i32),
    /// Whether a cell whose x + y is odd has them upside down.
    pub flips: bool,
    /// The weights that states have, each with its states. Usually state 1 alone weighs 1.
    pub classes: Vec<(i32, Vec<u8>)>,
    /// From an even and an odd generation, the sums that fire in a dead and in a live cell.
    pub firing: [[Intervals; 2]; 2],
}

impl Count {
    pub(in crate::rule) fn new(range: &Range) -> Self {
        // Counting the centre too keeps its row in one span.
        let centre = if range.is_weighted() { range.weight(0, 0) } else { 1 };
        let weight = |dx, dy| if (dx, dy) == (0, 0) { centre } else { range.weight(dx, dy) };
        let rows = spans(range.radius, range.reach(), |dy, dx| weight(dx, dy));
        let heaviest = (0..range.states).map(|state| range.state_weight(state as u8)).max().unwrap_or(1);
        let totals = || rows.iter().map(|span| (span.last - span.first + 1) * span.weight * heaviest);
        let extremes = (totals().filter(|&total| total < 0).sum(), totals().filter(|&total| total > 0).sum());
        let states_of = |weight| (0..range.states).map(|s| s as u8).filter(move |&s| range.state_weight(s) == weight);
        let classes = (1..16).map(|weight| (weight, states_of(weight).collect::<Vec<u8>>()));
        let firing = |odd, alive| {
            let extra = if alive { centre - range.weight(0, 0) } else { 0 };
            let possible = |(low, high): (i32, i32)| ((low + extra).max(extremes.0), (high + extra).min(extremes.1));
            applied(range, odd, alive).into_iter().map(possible).filter(|(low, high)| low <= high).collect()
        };
        Self {
            reach: range.reach(),
            states: range.states,
            rows,
            columns: spans(range.reach(), range.radius, weight),
            figure: match range.outline {
                Outline::Square => Figure::Square,
                Outline::Diamond => Figure::Diamond,
                _ => Figure::Other,
            },
            extremes,
            flips: range.lattice().is_triangular(),
            classes: classes.filter(|(_, states)| !states.is_empty()).collect(),
            firing: [false, true].map(|odd| [false, true].map(|alive| firing(odd, alive))),
        }
    }

    /// How often a row of cells is gone through for one row of counts.
    #[cfg(feature = "gpu")]
    pub(crate) fn span_visits(&self) -> usize {
        let states: usize = self.classes.iter().map(|(_, states)| states.len()).sum();
        self.rows.len() * states * if self.flips { 2 } else { 1 }
    }
}

/// `weight` is given a line, and a place along it. Both run from minus their reach to plus.
fn spans(line_reach: i64, place_reach: i64, weight: impl Fn(i64, i64) -> i32) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for line in -line_reach..=line_reach {
        for place in -place_reach..=place_reach {
            let (weight, line, place) = (weight(line, place), line as i32, place as i32);
            match spans.last_mut() {
                Some(span) if (span.line, span.last + 1, span.weight) == (line, place, weight) => span.last = place,
                _ => spans.extend((weight != 0).then_some(Span { line, first: place, last: place, weight })),
            }
        }
    }
    spans
}

/// The counts that fire for the cells as they are stored.
fn applied(range: &Range, is_odd_generation: bool, alive: bool) -> Intervals {
    let complements = range.complements(is_odd_generation);
    let mut intervals = if alive != complements.before { range.survival.clone() } else { range.birth.clone() };
    if complements.before {
        let mirrored = |&(low, high): &(i32, i32)| (range.complemented(high), range.complemented(low));
        intervals = intervals.iter().rev().map(mirrored).collect();
    }
    if complements.after {
        let lows = std::iter::once(-FAR).chain(intervals.iter().map(|&(_, high)| high + 1));
        intervals = lows.zip(intervals.iter().map(|&(low, _)| low - 1).chain([FAR])).collect();
    }
    intervals
}
