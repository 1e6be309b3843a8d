//! Decides which values the lanes of a step kernel pass to the lanes above and below them.

use crate::rule::circuit::{Circuit, Gate, Wire};

/// The number of words in a `Ring` of step.wgsl.
pub(super) const WORDS: usize = 5;

/// Returns the wires that lanes share with each other. They depend on a single cell, and the rows above and below need
/// them.
pub(super) fn shared_wires(circuit: &Circuit) -> Vec<Wire> {
    let mut is_of_cell: Vec<bool> = Vec::new();
    for gate in &circuit.gates {
        let is_local = matches!(gate, Gate::Zero | Gate::Plane(_) | Gate::Logic(..));
        is_of_cell.push(is_local && gate.inputs().iter().all(|&input| is_of_cell[input]));
    }
    let mut is_needed = vec![false; circuit.gates.len()];
    for (wire, gate) in circuit.gates.iter().enumerate().rev() {
        if matches!(gate, Gate::North(_) | Gate::South(_)) || is_needed[wire] && !is_of_cell[wire] {
            for &input in gate.inputs() {
                is_needed[input] = true;
            }
        }
    }
    // A lane knows the phases in space of the rows beside its own.
    let is_phase = |wire: Wire| matches!(circuit.gates[wire], Gate::Plane(plane) if plane >= circuit.outputs.len());
    let candidates = (0..circuit.gates.len()).filter(|&wire| is_of_cell[wire] && !is_phase(wire));
    let needed: Vec<Wire> = candidates.clone().filter(|&wire| is_needed[wire]).collect();
    if needed.len() <= circuit.outputs.len() {
        return needed;
    }
    // There are fewer planes than wires, so it is cheaper to share the planes and compute the wires again.
    candidates.filter(|&wire| matches!(circuit.gates[wire], Gate::Plane(_))).collect()
}

/// Returns how many wires a lane shares in each generation for its first row, and again for its last row.
pub(super) fn most_shared_wires(circuits: &[Circuit]) -> usize {
    circuits.iter().map(|circuit| shared_wires(circuit).len()).max().unwrap_or(0).max(1)
}
