//! Checks that a circuit is well formed and reads only the 3x3 neighbourhood, before it is compiled.

use super::error::CompileError;
use crate::rule::circuit::{Circuit, Gate, Wire};

/// A circuit in which each gate reads only earlier wires and existing planes, each plane has one output, and no wire
/// depends on a cell that is more than one cell away in either direction.
#[derive(Clone, Copy)]
pub(super) struct ValidCircuit<'a>(&'a Circuit);

impl<'a> ValidCircuit<'a> {
    pub(super) fn new(circuit: &'a Circuit, planes: usize) -> Result<Self, CompileError> {
        // For each wire, how many cells away it reads along x and along y.
        let mut reaches: Vec<[u8; 2]> = Vec::with_capacity(circuit.gates.len());
        for (wire, &gate) in circuit.gates.iter().enumerate() {
            let (inputs, mut reach): (&[Wire], _) = match &gate {
                Gate::Plane(plane) if *plane >= planes => return Err(CompileError::UnknownPlane(wire)),
                Gate::Zero | Gate::Plane(_) => (&[], [0, 0]),
                Gate::West(_) | Gate::East(_) => (gate.inputs(), [1, 0]),
                Gate::North(_) | Gate::South(_) => (gate.inputs(), [0, 1]),
                // The listing computes all three inputs, even those that the gate ignores.
                Gate::Logic(_, inputs) => (inputs, [0, 0]),
            };
            let shift = reach;
            for &input in inputs {
                let input_reach = reaches.get(input).ok_or(CompileError::UndefinedInput(wire))?;
                reach = [0, 1].map(|axis| reach[axis].max(input_reach[axis] + shift[axis]));
            }
            if reach.iter().any(|&cells| cells > 1) {
                return Err(CompileError::ReachesTooFar(wire));
            }
            reaches.push(reach);
        }
        if circuit.outputs.len() != planes || circuit.outputs.iter().any(|&wire| wire >= circuit.gates.len()) {
            return Err(CompileError::WrongOutputs);
        }
        Ok(Self(circuit))
    }

    pub(super) fn gate(self, wire: Wire) -> Gate {
        self.0.gates[wire]
    }

    pub(super) fn outputs(self) -> &'a [Wire] {
        &self.0.outputs
    }
}
