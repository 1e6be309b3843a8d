//! The planes that tell a circuit each cell's phase in space.
//!
//! The kernels treat them as planes of state that never change, so no kernel needs code for a rule that varies in space.

use super::block::{Layout, Line, RunOptions};
use crate::rule::Period;

pub(in crate::engine) struct PhasePlanes {
    pub(super) period: Period,
    pub(super) state_planes: usize,
    /// Whether the circuit is that of the transposed rule, which reads the bits of a phase in reverse order.
    pub(super) is_transposed: bool,
}

impl PhasePlanes {
    /// Adds the planes to a block that holds the planes of state.
    pub(super) fn append(&self, block: &mut Vec<Line>, options: &RunOptions) {
        let lines = block.len() / self.state_planes;
        let bits = self.period.phase_planes();
        for plane in 0..bits {
            let bit = if self.is_transposed { bits - 1 - plane } else { plane };
            let rows = [0, 1].map(|dy| self.period.phase_word(options.corner_phase, bit, dy));
            let pair = match options.layout {
                Layout::Wide => rows.map(|word| Line([word; 16])),
                Layout::Square => [Line(std::array::from_fn(|word| rows[word / 2 % 2])); 2],
            };
            block.extend(pair.iter().cycle().take(lines));
        }
    }
}
