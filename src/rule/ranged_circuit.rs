//! A circuit that reads cells beyond the 3x3 neighbourhood.

use super::circuit::{Circuit, CircuitBuilder, Effort, Gate, Wire};
use hashbrown::HashMap;

/// A value that a [`RangedCircuit`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// One bit of the state of the cell at an offset. `dx` is less than 32 either way.
    Cell { plane: usize, dx: i64, dy: i64 },
    /// One bit of the cell's phase in space.
    Phase { bit: usize },
}

/// A circuit without shifts, in which `Gate::Plane(i)` stands for `inputs[i]`.
pub(crate) struct RangedCircuit {
    pub inputs: Vec<Input>,
    pub circuit: Circuit,
}

impl RangedCircuit {
    /// Converts a circuit whose shifts may follow each other, by moving every shift to the planes that it reads.
    pub(super) fn new(source: &Circuit) -> Self {
        let mut converter = Converter {
            source,
            builder: CircuitBuilder::new(Effort::Quick),
            inputs: Vec::new(),
            converted: HashMap::new(),
        };
        // Keeping the order of the gates keeps the number of values that are in use at a time low.
        for (wire, gate) in source.gates.iter().enumerate() {
            if matches!(gate, Gate::Logic(..)) {
                converter.value(wire, (0, 0));
            }
        }
        let outputs: Vec<Wire> = source.outputs.iter().map(|&wire| converter.value(wire, (0, 0))).collect();
        Self { circuit: converter.builder.finish(&outputs), inputs: converter.inputs }
    }
}

struct Converter<'a> {
    source: &'a Circuit,
    builder: CircuitBuilder,
    inputs: Vec<Input>,
    converted: HashMap<(Wire, (i64, i64)), Wire>,
}

impl Converter<'_> {
    /// Returns the new wire for a source wire's value at an offset.
    fn value(&mut self, wire: Wire, (dx, dy): (i64, i64)) -> Wire {
        if let Some(&known) = self.converted.get(&(wire, (dx, dy))) {
            return known;
        }
        let value = match self.source.gates[wire] {
            Gate::Zero => self.builder.add(Gate::Zero),
            Gate::Plane(plane) => {
                self.inputs.push(match plane.checked_sub(self.source.outputs.len()) {
                    Some(bit) if (dx, dy) == (0, 0) => Input::Phase { bit },
                    Some(_) => unreachable!("a circuit with a range above 1 reads only the cell's own phase"),
                    None => Input::Cell { plane, dx, dy },
                });
                self.builder.add(Gate::Plane(self.inputs.len() - 1))
            }
            Gate::West(source) => self.value(source, (dx - 1, dy)),
            Gate::East(source) => self.value(source, (dx + 1, dy)),
            Gate::North(source) => self.value(source, (dx, dy - 1)),
            Gate::South(source) => self.value(source, (dx, dy + 1)),
            Gate::Logic(logic, inputs) => {
                let inputs = inputs.map(|input| self.value(input, (dx, dy)));
                self.builder.logic(logic, &inputs)
            }
        };
        self.converted.insert((wire, (dx, dy)), value);
        value
    }
}
