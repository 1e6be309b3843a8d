//! Computes one generation of a rule that reaches beyond the 3x3 cells, with the kernel that suits its transition.

use super::count::{CountKernel, CountScratch};
use super::ranged_circuit::{CircuitKernel, CircuitScratch};
use crate::Rule;
use crate::engine::bitmap::Bitmap;
use crate::geometry::Area;
use crate::rule::{Phase, Transition};
use fearless_simd::Level;

/// Working memory for one thread.
#[derive(Default)]
pub(in crate::engine) struct RangedScratch {
    count: CountScratch,
    circuit: CircuitScratch,
}

/// Returns the next generation of `area`, whose left and right edges must be multiples of 32. Cells outside `source`
/// count as empty. `phase` is the phase of the cell `(0, 0)`.
pub(in crate::engine) fn advance_ranged(
    rule: &Rule,
    level: Level,
    source: &Bitmap,
    area: Area,
    phase: Phase,
    scratch: &mut RangedScratch,
) -> Bitmap {
    match rule.transition() {
        Transition::Count(count) => CountKernel(count).run(level, source, area, phase, &mut scratch.count),
        Transition::RangedCircuit(circuits) => {
            let ranged = &circuits[phase.time];
            let kernel = CircuitKernel { ranged, reach: rule.reach(), period: rule.period(), corner_phase: phase.cell };
            kernel.run(level, source, area, &mut scratch.circuit)
        }
        Transition::Circuit | Transition::Diagram(_) => unreachable!("a 3x3 rule runs in a `Kernel`"),
    }
}
