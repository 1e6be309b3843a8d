//! Generates the strip kernel for a circuit that reads beyond the 3x3 cells.

use super::formulas::Gates;
use super::shaders::{self, wgsl};
use crate::Rule;
use crate::gpu::Shader;
use crate::rule::circuit::Gate;
use crate::rule::ranged_circuit::{Input, RangedCircuit};
use hashbrown::HashSet;

pub(super) fn shader(circuits: &[RangedCircuit], rule: &Rule, workgroup: u32) -> Shader {
    let mut body = String::from("fn next_word(x: i32, y: i32, is_first: bool, lane: i32) {\n");
    for (phase, circuit) in circuits.iter().enumerate() {
        body += &format!("    if job.phase == {phase}u {{\n{}    }}\n", statements(circuit));
    }
    body += "}\n";
    shaders::strip(rule, workgroup, wgsl!("phases"), &body)
}

fn statements(RangedCircuit { inputs, circuit }: &RangedCircuit) -> String {
    let mut code = String::new();
    let mut loaded = HashSet::new();
    for (wire, gate) in circuit.gates.iter().enumerate() {
        // Each word is loaded once, where it is first needed.
        let mut word = |plane: usize, column: i64, dy: i64| {
            let name = format!("word{plane}_{column}_{dy}").replace('-', "minus");
            if loaded.insert(name.clone()) {
                code += &format!("        let {name} = word_at(x + ({}), y + ({dy}), {plane});\n", 32 * column);
            }
            name
        };
        let expression = match *gate {
            Gate::Logic(logic, wires) => Gates::TwoInput.formula(logic, wires.map(|wire| format!("wire{wire}"))),
            Gate::Plane(input) => match inputs[input] {
                Input::Phase { bit } => format!("phase_word({bit}u, y)"),
                Input::Cell { plane, dx: 0, dy } => word(plane, 0, dy),
                Input::Cell { plane, dx, dy } => {
                    let [left, right] = [0, 1].map(|side| word(plane, dx.div_euclid(32) + side, dy));
                    let shift = dx.rem_euclid(32);
                    format!("({left} >> {shift}u) | ({right} << {}u)", 32 - shift)
                }
            },
            _ => "0u".into(),
        };
        code += &format!("        let wire{wire} = {expression};\n");
    }
    for (plane, wire) in circuit.outputs.iter().enumerate() {
        code += &format!("        words[{plane} * WORKGROUP + lane] = wire{wire};\n");
    }
    code
}
