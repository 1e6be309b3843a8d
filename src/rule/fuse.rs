//! Merges the gates of a circuit into gates of three inputs, for hardware that runs any such gate as one instruction.

use super::circuit::{Circuit, CircuitBuilder, Effort, Gate, Logic, Wire};

impl Circuit {
    /// Returns a circuit with the same outputs. A gate is removed if each gate that reads it can compute it too.
    pub(crate) fn fused(&self) -> Self {
        let mut gates = self.gates.clone();
        let mut readers = vec![Vec::new(); gates.len()];
        for (wire, gate) in gates.iter().enumerate() {
            for input in distinct(gate.inputs().iter().copied()) {
                readers[input].push(wire);
            }
        }
        // A gate with several readers uses up an input of each, so those with one reader go first.
        for max_readers in [1, usize::MAX, usize::MAX] {
            for wire in (0..gates.len()).filter(|wire| !self.outputs.contains(wire)) {
                if !(1..=max_readers).contains(&readers[wire].len()) {
                    continue;
                }
                let replacements = readers[wire].iter().map(|&reader| merged(gates[reader], wire, gates[wire]));
                let Some(replacements) = replacements.collect::<Option<Vec<Gate>>>() else { continue };
                let former_readers = std::mem::take(&mut readers[wire]);
                for &input in gates[wire].inputs() {
                    let others = readers[input].iter().copied().filter(|&reader| reader != wire);
                    readers[input] = distinct(others.chain(former_readers.iter().copied()));
                }
                for (reader, replacement) in former_readers.into_iter().zip(replacements) {
                    gates[reader] = replacement;
                }
            }
        }
        let mut builder = CircuitBuilder::new(Effort::ThreeInput);
        let mut renamed: Vec<Wire> = Vec::new();
        for gate in gates {
            renamed.push(builder.add(gate.rewired(|input| renamed[input])));
        }
        builder.finish(&self.outputs.iter().map(|&wire| renamed[wire]).collect::<Vec<_>>())
    }
}

fn distinct(wires: impl Iterator<Item = Wire>) -> Vec<Wire> {
    let mut distinct = Vec::new();
    for wire in wires {
        if !distinct.contains(&wire) {
            distinct.push(wire);
        }
    }
    distinct
}

/// Returns one gate that does the work of `outer` and of `inner`, whose output is `wire`, if three inputs are enough.
fn merged(outer: Gate, wire: Wire, inner: Gate) -> Option<Gate> {
    let (Gate::Logic(outer_logic, outer_inputs), Gate::Logic(inner_logic, inner_inputs)) = (outer, inner) else {
        return None;
    };
    let inputs = distinct(outer.inputs().iter().chain(inner.inputs()).copied().filter(|&input| input != wire));
    if inputs.len() > 3 {
        return None;
    }
    let table_of = |wire| inputs.iter().position(|&input| input == wire).map_or(0, |index| Logic::INPUT_TABLES[index]);
    let [a, b, c] = inner_inputs.map(table_of);
    let inner_table = inner_logic.apply(a, b, c);
    let [a, b, c] = outer_inputs.map(|input| if input == wire { inner_table } else { table_of(input) });
    let padded = std::array::from_fn(|index| *inputs.get(index).unwrap_or(&inputs[0]));
    Some(Gate::Logic(Logic::Table(outer_logic.apply(a, b, c)), padded))
}
