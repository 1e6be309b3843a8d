//! Writes the part of the step kernel that depends on the rule's circuit and the kernel's shape.

use super::shaders::wgsl;
use super::shape::{Exchange, Shape};
use crate::Rule;
use crate::gpu::Shader;
use crate::rule::circuit::{Circuit, Gate, Logic, Wire};
use hashbrown::HashMap;

/// The words of a `Ring` in step.wgsl.
const WORDS: usize = 5;

/// The wires of single cells that the rows above and below need. Lanes show these to each other.
fn shown_wires(circuit: &Circuit) -> Vec<Wire> {
    let mut is_of_cell: Vec<bool> = Vec::new();
    for gate in &circuit.gates {
        let is_local = matches!(gate, Gate::Zero | Gate::Plane(_) | Gate::Logic(..));
        is_of_cell.push(is_local && gate.inputs().iter().all(|&input| is_of_cell[input]));
    }
    let mut is_needed = vec![false; circuit.gates.len()];
    for (wire, gate) in circuit.gates.iter().enumerate().rev() {
        if matches!(gate, Gate::North(_) | Gate::South(_)) || is_needed[wire] && !is_of_cell[wire] {
            gate.inputs().iter().for_each(|&input| is_needed[input] = true);
        }
    }
    let needed: Vec<Wire> = (0..circuit.gates.len()).filter(|&wire| is_needed[wire] && is_of_cell[wire]).collect();
    if needed.len() <= circuit.outputs.len() {
        return needed;
    }
    // It is cheaper to show the planes, and work the wires out again.
    (0..circuit.gates.len()).filter(|&wire| matches!(circuit.gates[wire], Gate::Plane(_))).collect()
}

/// The words of its first row, and of its last, that a lane shows in each generation.
pub(super) fn shown_words(rule: &Rule) -> usize {
    WORDS * rule.circuits().iter().map(|circuit| shown_wires(circuit).len()).max().unwrap_or(0).max(1)
}

fn cell(plane: usize, row: i32, word: usize) -> String {
    format!("cells{plane}_{row}_{word}")
}

pub(super) fn step(rule: &Rule, shape: Shape) -> Shader {
    let Shape { generations, rows, workgroup, .. } = shape;
    let (weave, unweave) = if shape.is_woven { ("weave", "unweave") } else { ("", "") };
    let (mut loads, mut stores) = (String::new(), String::new());
    for row in 0..rows as i32 {
        for plane in 0..rule.planes() {
            let words: Vec<String> = (0..WORDS).map(|word| cell(plane, row, word)).collect();
            loads += &format!("    let ring{plane}_{row} = {weave}(load_ring(lane, {row}, {plane}));\n");
            for (word, name) in words.iter().enumerate() {
                loads += &format!("    var {name} = ring{plane}_{row}[{word}];\n");
            }
            stores += &format!("    store_ring(lane, {row}, {plane}, {unweave}(Ring({})));\n", words.join(", "));
        }
    }
    let wall = rule.topology().wall();
    if wall.is_some() {
        loads += &format!("    let open = {weave}(open_columns(lane));\n");
    }
    let phases: Vec<String> = rule.circuits().iter().map(|circuit| Generation::write(circuit, shape, wall)).collect();
    let body = match &phases[..] {
        [even, odd] => {
            format!("        if (generation + job.parity) % 2u == 0u {{\n{even}        }} else {{\n{odd}        }}\n")
        }
        _ => phases.concat(),
    };
    let code = format!(
        "// {shape}\n\nconst GENERATIONS = {generations};\nconst ROWS = {rows};\nconst WORKGROUP = {workgroup};\n\
         const SHOWN_WORDS = {};\n\nfn advance(lane: Lane) {{\n{loads}    \
         for (var generation = 0u; generation < job.generations; generation++) {{\n{body}    }}\n{stores}}}\n\n",
        shown_words(rule)
    );
    let entry = if shape.exchange == Exchange::Shuffles { wgsl!("step_shuffled") } else { wgsl!("step_shared") };
    Shader { workgroup_size: workgroup, ..Shader::new(&[&code, wgsl!("masks"), wgsl!("step"), entry]) }
}

/// The statements of one generation. Each value is written where it is first needed, which is row
/// after row, so that few are held at a time.
struct Generation<'a> {
    circuit: &'a Circuit,
    shape: Shape,
    shown: Vec<Wire>,
    /// By wire, row and word. Row -1 is the last of the lane above.
    names: HashMap<(Wire, i32, usize), String>,
    code: String,
}

impl<'a> Generation<'a> {
    fn write(circuit: &'a Circuit, shape: Shape, wall: Option<u8>) -> String {
        let shown = shown_wires(circuit);
        let mut this = Self { circuit, shape, shown: shown.clone(), names: HashMap::new(), code: String::new() };
        for (index, &wire) in shown.iter().enumerate() {
            for word in 0..WORDS {
                let (first, last) = (this.value(wire, 0, word), this.value(wire, shape.rows as i32 - 1, word));
                this.line(format!("show_rows(lane, generation, {}u, {first}, {last});", index * WORDS + word));
            }
        }
        this.line("wait_for_rows();".into());
        let mut assignments = Vec::new();
        for row in 0..shape.rows as i32 {
            for word in 0..WORDS {
                for (plane, &output) in circuit.outputs.iter().enumerate() {
                    let (next, open) =
                        (this.value(output, row, word), format!("(open[{word}] & open_row(lane, {row}))"));
                    let next = match wall {
                        None => next,
                        Some(1) if plane == 0 => format!("{next} | ~{open}"),
                        Some(_) => format!("{next} & {open}"),
                    };
                    assignments.push(format!("{} = {next};", cell(plane, row, word)));
                }
            }
        }
        assignments.into_iter().for_each(|assignment| this.line(assignment));
        this.code
    }

    fn line(&mut self, line: String) {
        self.code += &format!("        {line}\n");
    }

    fn value(&mut self, wire: Wire, row: i32, word: usize) -> String {
        if let Some(name) = self.names.get(&(wire, row, word)) {
            return name.clone();
        }
        let (last_row, last_word) = (self.shape.rows as i32 - 1, WORDS - 1);
        let slot = self.shown.iter().position(|&shown| shown == wire).map(|index| index * WORDS + word);
        let expression = match (self.circuit.gates[wire], slot) {
            (_, Some(slot)) if row < 0 => {
                format!("row_above(lane, generation, {slot}u, {})", self.value(wire, last_row, word))
            }
            (_, Some(slot)) if row > last_row => {
                format!("row_below(lane, generation, {slot}u, {})", self.value(wire, 0, word))
            }
            (Gate::Zero, _) => "0u".into(),
            (Gate::Plane(plane), _) => cell(plane, row, word),
            (Gate::North(source), _) => return self.value(source, row - 1, word),
            (Gate::South(source), _) => return self.value(source, row + 1, word),
            (Gate::West(source), _) => {
                let before = self.value(source, row, (word + last_word) % WORDS);
                match self.shape.is_woven {
                    true if word > 0 => return before,
                    true => format!("turn_right({before}, {}u)", 32 - WORDS),
                    false => format!("({} << 1u) | ({before} >> 31u)", self.value(source, row, word)),
                }
            }
            (Gate::East(source), _) => {
                let after = self.value(source, row, (word + 1) % WORDS);
                match self.shape.is_woven {
                    true if word < last_word => return after,
                    true => format!("turn_right({after}, {WORDS}u)"),
                    false => format!("({} >> 1u) | ({after} << 31u)", self.value(source, row, word)),
                }
            }
            (Gate::Logic(logic, inputs), _) => formula(logic, inputs.map(|input| self.value(input, row, word))),
        };
        let name = format!("wire{wire}_{}_{word}", if row < 0 { "above".into() } else { row.to_string() });
        self.line(format!("let {name} = {expression};"));
        self.names.insert((wire, row, word), name.clone());
        name
    }
}

fn formula(logic: Logic, [a, b, c]: [String; 3]) -> String {
    match logic {
        Logic::Not => format!("~{a}"),
        Logic::And => format!("{a} & {b}"),
        Logic::Or => format!("{a} | {b}"),
        Logic::Xor => format!("{a} ^ {b}"),
        Logic::AndNot => format!("{a} & ~{b}"),
        Logic::Xor3 => format!("{a} ^ {b} ^ {c}"),
        Logic::Majority => format!("({a} & {b}) | ({c} & ({a} ^ {b}))"),
        Logic::Select => format!("({a} & {b}) | (~{a} & {c})"),
    }
}
