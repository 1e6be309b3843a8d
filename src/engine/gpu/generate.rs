//! Generates the WGSL that depends on a rule's circuit and on the kernel's shape.

use super::shaders::{self, wgsl};
use super::shape::{Exchange, Shape};
use super::shared_rows::{WORDS, shared_wires, shared_words};
use crate::Rule;
use crate::gpu::Shader;
use crate::rule::Transition;
use crate::rule::circuit::{Circuit, Effort, Gate, Logic, Wire};
use hashbrown::HashMap;

impl Shape {
    pub(super) fn shader(self, rule: &Rule) -> Shader {
        match rule.fastest_transition(Effort::Thorough) {
            Transition::Circuit => step(rule, self),
            Transition::Diagram(diagram) => shaders::diagram(diagram, rule, self.workgroup),
            Transition::Count(count) => shaders::range(count, rule, self.workgroup),
        }
    }
}

fn cell(plane: usize, row: i32, word: usize) -> String {
    format!("cells{plane}_{row}_{word}")
}

fn step(rule: &Rule, shape: Shape) -> Shader {
    let Shape { generations, rows, workgroup, .. } = shape;
    let (interleave, deinterleave) = if shape.is_interleaved { ("interleave", "deinterleave") } else { ("", "") };
    let mut loads = String::new();
    let mut stores = String::new();
    for row in 0..rows as i32 {
        for plane in 0..rule.planes() {
            let words: Vec<String> = (0..WORDS).map(|word| cell(plane, row, word)).collect();
            loads += &format!("    let ring{plane}_{row} = {interleave}(load_ring(lane, {row}, {plane}));\n");
            for (word, name) in words.iter().enumerate() {
                loads += &format!("    var {name} = ring{plane}_{row}[{word}];\n");
            }
            stores += &format!("    store_ring(lane, {row}, {plane}, {deinterleave}(Ring({})));\n", words.join(", "));
        }
    }
    let wall = rule.topology().wall();
    if wall.is_some() {
        loads += &format!("    let open = {interleave}(open_columns(lane));\n");
    }
    let words = if shape.is_interleaved { Words::Ring } else { Words::Plain };
    let body = generation(rule, rows as i32, words, wall, "generation + job.phase");
    let code = format!(
        "// {shape}\n\nconst GENERATIONS = {generations};\nconst ROWS = {rows};\nconst WORKGROUP = {workgroup};\n\
         const SHARED_WORDS = {};\n\nfn advance(lane: Lane) {{\n{loads}    \
         for (var generation = 0u; generation < job.generations; generation++) {{\n{body}    }}\n{stores}}}\n\n",
        shared_words(rule)
    );
    let entry = match shape.exchange {
        Exchange::Shuffles => wgsl!("step_shuffled"),
        _ => concat!(wgsl!("rows_shared"), wgsl!("step_shared")),
    };
    Shader { workgroup_size: workgroup, ..Shader::new(&[&code, wgsl!("masks"), wgsl!("step"), entry]) }
}

/// Returns the statements for one generation. `number` is a WGSL expression that gives the phase in time, modulo the
/// rule's period.
fn generation(rule: &Rule, rows: i32, words: Words, wall: Option<u8>, number: &str) -> String {
    let circuits = rule.circuits();
    let phases = circuits.len();
    let statements = |phase: usize| Generation::write(&circuits[phase], rows, words, wall);
    if phases == 1 {
        return statements(0);
    }
    let mut code = String::from("        ");
    for phase in 0..phases - 1 {
        code += &format!("if ({number}) % {phases}u == {phase}u {{\n{}        }} else ", statements(phase));
    }
    code + &format!("{{\n{}        }}\n", statements(phases - 1))
}

/// Generates the variables that hold a lane's cells in arena.wgsl, and the functions that must name each of them.
pub(super) fn arena(rule: &Rule) -> String {
    const ROWS: i32 = 4;
    let planes = rule.planes();
    let words = Words::Eighths.count();
    let places: Vec<(i32, usize)> = (0..ROWS).flat_map(|row| (0..words).map(move |word| (row, word))).collect();
    let each_place =
        |line: &dyn Fn(i32, usize) -> String| places.iter().map(|&(row, word)| line(row, word)).collect::<String>();
    let each_cell = |line: &dyn Fn(String, String) -> String| {
        let of_plane =
            |plane| each_place(&|row, word| line(cell(plane, row, word), format!("{plane}u, {row}, {word}")));
        (0..planes).map(of_plane).collect::<String>()
    };
    let any = |row, word| (0..planes).map(|plane| cell(plane, row, word)).collect::<Vec<_>>().join(" | ");
    let cleared = |row, word| {
        (0..planes).map(|plane| format!("    {} &= ~masks[{row}];\n", cell(plane, row, word))).collect::<String>()
    };
    let from_snapshot = |part: &dyn Fn(String, usize) -> String| {
        let parts = (0..planes).map(|plane| part(format!("snapshots[index + {plane}u * PLANE_WORDS]"), plane));
        parts.collect::<Vec<_>>().join(" | ")
    };
    let shared = words * shared_words(rule) / WORDS;
    [
        format!("// An arena for a search, 1 generation a pass\n\nconst ROWS = {ROWS};\nconst WORKGROUP = 64;\n"),
        format!("const PLANES = {planes};\nconst SHARED_WORDS = {shared};\n\n"),
        each_cell(&|name, _| format!("var<private> {name}: u32;\n")),
        "\n// `index` is that of a word in the first plane of a snapshot.\nfn occupied_in(index: u32) -> u32 {\n"
            .into(),
        format!("    return {};\n}}\n\n", from_snapshot(&|word, _| word)),
        "fn state_in(index: u32, bit: u32) -> u32 {\n".into(),
        format!(
            "    return {};\n}}\n",
            from_snapshot(&|word, plane| format!("(extractBits({word}, bit, 1u) << {plane}u)"))
        ),
        "\nfn load_soup(lane: Lane) {\n".into(),
        each_place(&|row, word| format!("    {} = soup_word(lane, {row}, {word});\n", cell(0, row, word))),
        "}\n\nfn take_snapshot(lane: Lane, phase: u32) {\n".into(),
        each_cell(&|name, place| format!("    snapshots[own_index(lane, phase, {place})] = {name};\n")),
        "}\n\nfn differs_from_snapshot(lane: Lane) -> bool {\n    var changed = 0u;\n".into(),
        each_cell(&|name, place| format!("    changed |= snapshots[own_index(lane, 0u, {place})] ^ {name};\n")),
        "    return changed != 0u;\n}\n\nfn digest() -> u32 {\n    var mixed = 0u;\n".into(),
        each_cell(&|name, _| format!("    mixed = (mixed << 5u | mixed >> 27u) + {name};\n")),
        "    return mixed;\n}\n\n// Returns a bit for each eight columns of each row that have cells.\n".into(),
        "fn occupied() -> vec4<u32> {\n    var rows = vec4(0u);\n".into(),
        each_place(&|row, word| format!("    rows[{row}] |= {};\n", any(row, word))),
        "    return rows;\n}\n\nfn population() -> u32 {\n    var count = 0u;\n".into(),
        each_place(&|row, word| format!("    count += countOneBits({});\n", any(row, word))),
        "    return count;\n}\n\n// Returns the number of cells that it cleared.\n".into(),
        "fn clear(masks: vec4<u32>) -> u32 {\n    let before = population();\n".into(),
        each_place(&cleared),
        "    return before - population();\n}\n\nfn advance(lane: Lane, generation: u32) {\n".into(),
        generation(rule, ROWS, Words::Eighths, None, "generation"),
        "}\n\n".into(),
    ]
    .concat()
}

/// How the cells of a lane's row are arranged in its words.
#[derive(Clone, Copy, PartialEq)]
enum Words {
    /// The cells are in order, in a `Ring`.
    Plain,
    /// The cells are interleaved across the words of a `Ring`.
    Ring,
    /// Column x is in word x % 8.
    Eighths,
}

impl Words {
    fn count(self) -> usize {
        if self == Self::Eighths { 8 } else { WORDS }
    }
}

/// Writes the statements of one generation. Each value is computed where it is first needed, row after row, so that few
/// values are live at a time.
struct Generation<'a> {
    circuit: &'a Circuit,
    rows: i32,
    words: Words,
    shared: Vec<Wire>,
    /// The variable for each wire, row and word. Row -1 is the last row of the lane above.
    names: HashMap<(Wire, i32, usize), String>,
    code: String,
}

impl<'a> Generation<'a> {
    fn write(circuit: &'a Circuit, rows: i32, words: Words, wall: Option<u8>) -> String {
        let shared = shared_wires(circuit);
        let mut this =
            Self { circuit, rows, words, shared: shared.clone(), names: HashMap::new(), code: String::new() };
        for (index, &wire) in shared.iter().enumerate() {
            for word in 0..words.count() {
                let first = this.value(wire, 0, word);
                let last = this.value(wire, rows - 1, word);
                this.line(format!("share_rows(lane, generation, {}u, {first}, {last});", index * words.count() + word));
            }
        }
        this.line("wait_for_rows();".into());
        let mut assignments = Vec::new();
        for row in 0..rows {
            for word in 0..words.count() {
                for (plane, &output) in circuit.outputs.iter().enumerate() {
                    let next = this.value(output, row, word);
                    let open = format!("(open[{word}] & open_row(lane, {row}))");
                    let next = match wall {
                        None => next,
                        Some(1) if plane == 0 => format!("{next} | ~{open}"),
                        Some(_) => format!("{next} & {open}"),
                    };
                    assignments.push(format!("{} = {next};", cell(plane, row, word)));
                }
            }
        }
        for assignment in assignments {
            this.line(assignment);
        }
        this.code
    }

    fn line(&mut self, line: String) {
        self.code += &format!("        {line}\n");
    }

    fn value(&mut self, wire: Wire, row: i32, word: usize) -> String {
        if let Some(name) = self.names.get(&(wire, row, word)) {
            return name.clone();
        }
        let count = self.words.count();
        let last_row = self.rows - 1;
        let last_word = count - 1;
        let slot = self.shared.iter().position(|&shared| shared == wire).map(|index| index * count + word);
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
                let before = self.value(source, row, (word + last_word) % count);
                match self.words {
                    Words::Plain => format!("({} << 1u) | ({before} >> 31u)", self.value(source, row, word)),
                    _ if word > 0 => return before,
                    Words::Ring => format!("rotate_right({before}, {}u)", 32 - WORDS),
                    Words::Eighths => format!("{before} << 1u"),
                }
            }
            (Gate::East(source), _) => {
                let after = self.value(source, row, (word + 1) % count);
                match self.words {
                    Words::Plain => format!("({} >> 1u) | ({after} << 31u)", self.value(source, row, word)),
                    _ if word < last_word => return after,
                    Words::Ring => format!("rotate_right({after}, {WORDS}u)"),
                    Words::Eighths => format!("{after} >> 1u"),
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
        Logic::Table(_) => unreachable!("this circuit is not fused"),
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
