//! A Larger than Life rule as the kernels want it: stretches of equal weight, and the sums that fire.

use super::outline::Outline;
use super::range::{Intervals, Range};
use crate::rule::look::Lattice;

/// Beyond any sum, and safe to add to.
const FAR: i32 = 1 << 29;

/// The cells from `left` to `right`, both included, in one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub dy: i32,
    pub left: i32,
    pub right: i32,
    pub weight: i32,
}

#[derive(Clone, Debug)]
pub(crate) struct Count {
    pub reach: i64,
    pub states: u16,
    pub spans: Vec<Span>,
    /// Whether the spans are the whole square within reach, each of weight 1.
    pub is_square: bool,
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
        let mut spans: Vec<Span> = Vec::new();
        for (dx, dy, weight) in range.weights() {
            let (weight, dx, dy) = (if (dx, dy) == (0, 0) { centre } else { weight }, dx as i32, dy as i32);
            match spans.last_mut() {
                Some(span) if (span.dy, span.right + 1, span.weight) == (dy, dx, weight) => span.right = dx,
                _ => spans.extend((weight != 0).then_some(Span { dy, left: dx, right: dx, weight })),
            }
        }
        let states_of = |weight| (0..range.states).map(|s| s as u8).filter(move |&s| range.state_weight(s) == weight);
        let classes = (1..16).map(|weight| (weight, states_of(weight).collect::<Vec<u8>>()));
        let firing = |odd, alive| {
            let extra = if alive { centre - range.weight(0, 0) } else { 0 };
            applied(range, odd, alive).into_iter().map(|(low, high)| (low + extra, high + extra)).collect()
        };
        Self {
            reach: range.reach(),
            states: range.states,
            spans,
            is_square: range.outline == Outline::Square,
            flips: range.lattice() == Lattice::Triangular,
            classes: classes.filter(|(_, states)| !states.is_empty()).collect(),
            firing: [false, true].map(|odd| [false, true].map(|alive| firing(odd, alive))),
        }
    }

    /// How often a row of cells is gone through for one row of counts.
    #[cfg(feature = "gpu")]
    pub(crate) fn span_visits(&self) -> usize {
        let states: usize = self.classes.iter().map(|(_, states)| states.len()).sum();
        self.spans.len() * states * if self.flips { 2 } else { 1 }
    }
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
