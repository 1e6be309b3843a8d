//! A Larger than Life rule prepared for the kernels: runs of cells with equal weight, and the sums that give a live
//! cell.

use super::outline::RangeShape;
use super::range::{Intervals, RangedRule};

/// It is larger than any sum, and small enough that adding to it cannot overflow.
const UNREACHABLE_SUM: i32 = 1 << 29;

/// The cells from `first` to `last`, both included, in one row or column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub line: i32,
    pub first: i32,
    pub last: i32,
    pub weight: i32,
}

/// The shape of a neighbourhood. Squares and diamonds can be counted at a cost that does not depend on the range.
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
    /// `rows` and `columns` describe the same cells and weights.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code))]
    pub rows: Vec<Span>,
    pub columns: Vec<Span>,
    pub figure: Figure,
    /// The least and the greatest sum.
    pub extremes: (i32, i32),
    /// Whether the neighbourhood is upside down for a cell whose phase in space is 1.
    pub flips: bool,
    /// Each non-zero state weight, with the states that have it. Usually only state 1 counts, with weight 1.
    pub classes: Vec<(i32, Vec<u8>)>,
    /// The sums that give a live cell, indexed by the phase in time and then by whether the cell is alive.
    pub firing: Vec<[Intervals; 2]>,
}

impl Count {
    pub(in crate::rule) fn new(range: &RangedRule) -> Self {
        // Including the centre in the sum keeps its row in a single span.
        let centre = if range.is_weighted() { range.weight(0, 0) } else { 1 };
        let weight = |dx, dy| if (dx, dy) == (0, 0) { centre } else { range.weight(dx, dy) };
        let rows = spans(range.radius, range.reach(), |dy, dx| weight(dx, dy));
        let max_state_weight = (0..range.states).map(|state| range.state_weight(state as u8)).max().unwrap_or(1);
        let totals = || rows.iter().map(|span| (span.last - span.first + 1) * span.weight * max_state_weight);
        let extremes = (totals().filter(|&total| total < 0).sum(), totals().filter(|&total| total > 0).sum());
        let states_of = |weight| (0..range.states).map(|s| s as u8).filter(move |&s| range.state_weight(s) == weight);
        let classes = (1..16).map(|weight| (weight, states_of(weight).collect::<Vec<u8>>()));
        let firing = |phase, alive| {
            let extra = if alive { centre - range.weight(0, 0) } else { 0 };
            let possible = |(low, high): (i32, i32)| ((low + extra).max(extremes.0), (high + extra).min(extremes.1));
            stored_intervals(range, phase, alive).into_iter().map(possible).filter(|(low, high)| low <= high).collect()
        };
        Self {
            reach: range.reach(),
            states: range.states,
            rows,
            columns: spans(range.reach(), range.radius, weight),
            figure: match range.outline {
                RangeShape::Square => Figure::Square,
                RangeShape::Diamond => Figure::Diamond,
                _ => Figure::Other,
            },
            extremes,
            flips: range.lattice().is_triangular(),
            classes: classes.filter(|(_, states)| !states.is_empty()).collect(),
            firing: (0..range.period().time).map(|phase| [false, true].map(|alive| firing(phase, alive))).collect(),
        }
    }

    /// The number of passes over rows of cells that one row of counts needs.
    #[cfg(feature = "gpu")]
    pub(crate) fn span_visits(&self) -> usize {
        let states: usize = self.classes.iter().map(|(_, states)| states.len()).sum();
        self.rows.len() * states * if self.flips { 2 } else { 1 }
    }
}

/// Groups cells of equal weight into spans. `weight` receives a line and a position along it, each from minus its reach
/// to plus its reach.
fn spans(line_reach: i64, position_reach: i64, weight: impl Fn(i64, i64) -> i32) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for line in -line_reach..=line_reach {
        for position in -position_reach..=position_reach {
            let weight = weight(line, position);
            let line = line as i32;
            let position = position as i32;
            match spans.last_mut() {
                Some(span) if (span.line, span.last + 1, span.weight) == (line, position, weight) => {
                    span.last = position
                }
                _ if weight == 0 => {}
                _ => spans.push(Span { line, first: position, last: position, weight }),
            }
        }
    }
    spans
}

/// The counts that give a live cell, adjusted for cells that are stored complemented under a B0 rule.
fn stored_intervals(range: &RangedRule, phase: usize, alive: bool) -> Intervals {
    let complements = range.complements(phase);
    let mut intervals = if alive != complements.before { range.survival.clone() } else { range.birth.clone() };
    if complements.before {
        let mirrored = |&(low, high): &(i32, i32)| (range.complemented(high), range.complemented(low));
        intervals = intervals.iter().rev().map(mirrored).collect();
    }
    if complements.after {
        let lows = std::iter::once(-UNREACHABLE_SUM).chain(intervals.iter().map(|&(_, high)| high + 1));
        intervals = lows.zip(intervals.iter().map(|&(low, _)| low - 1).chain([UNREACHABLE_SUM])).collect();
    }
    intervals
}
