//! Generates the WGSL that depends on a rule's circuit and on the kernel's shape.

use super::formulas::Gates;
use super::ranged_circuit;
use super::shaders::{self, wgsl};
use super::shape::{Exchange, Shape};
use super::shared_rows::{WORDS, most_shared_wires, shared_wires};
use crate::Rule;
use crate::gpu::Shader;
use crate::rule::Transition;
use crate::rule::circuit::{Circuit, Effort, Gate, Wire};
use hashbrown::HashMap;

impl Shape {
    pub(super) fn shader(self, rule: &Rule) -> Shader {
        match rule.fastest_transition(Effort::Thorough) {
            Transition::Circuit => step(rule, self),
            Transition::Diagram(diagram) => shaders::diagram(diagram, rule, self.workgroup),
            Transition::Count(count) => shaders::range(count, rule, self.workgroup),
            Transition::RangedCircuit(circuits) => ranged_circuit::shader(circuits, rule, self.workgroup),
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
    for bit in 0..rule.period().phase_planes() {
        for row in 0..2 {
            let words = vec![format!("phase_word({bit}u, lane.y + {row})"); WORDS];
            loads += &format!("    let phase{bit}_{row} = {interleave}(Ring({}));\n", words.join(", "));
        }
    }
    let words = if shape.is_interleaved { Words::Ring } else { Words::Plain };
    let has_quads = shape.exchange == Exchange::SharedMemory;
    let style = Style { rows: rows as i32, words, gates: shape.gates, has_quads };
    let body = generation(rule, style, wall, "generation + job.phase");
    let code = format!(
        "// {shape}\n\nconst GENERATIONS = {generations};\nconst ROWS = {rows};\nconst WORKGROUP = {workgroup};\n\
         const HAS_THREE_INPUT_GATES = {};\n{}\nfn advance(lane: Lane) {{\n{loads}    \
         for (var generation = 0u; generation < job.generations; generation++) {{\n{body}    }}\n{stores}}}\n\n",
        shape.gates != Gates::TwoInput,
        style.shared_sizes(rule)
    );
    let entry = match shape.exchange {
        Exchange::Shuffles => wgsl!("step_shuffled"),
        _ => concat!(wgsl!("rows_shared"), wgsl!("step_shared")),
    };
    let phases = if rule.period().varies_in_space() { wgsl!("phases") } else { "" };
    Shader { workgroup_size: workgroup, ..Shader::new(&[&code, wgsl!("masks"), phases, wgsl!("step"), entry]) }
}

/// Returns the statements for one generation. `number` is a WGSL expression that gives the phase in time, modulo the
/// rule's period.
fn generation(rule: &Rule, style: Style, wall: Option<u8>, number: &str) -> String {
    let circuits = style.gates.circuits(rule);
    let phases = circuits.len();
    let statements = |phase: usize| Generation::write(&circuits[phase], style, wall);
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
pub(super) fn arena(rule: &Rule, gates: Gates) -> String {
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
    let style = Style { rows: ROWS, words: Words::Eighths, gates, has_quads: true };
    [
        format!("// An arena for a search, 1 generation a pass\n\nconst ROWS = {ROWS};\nconst WORKGROUP = 64;\n"),
        format!("const PLANES = {planes};\n{}\n", style.shared_sizes(rule)),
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
        generation(rule, style, None, "generation"),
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

/// How a lane holds and computes its cells.
#[derive(Clone, Copy)]
struct Style {
    rows: i32,
    words: Words,
    gates: Gates,
    /// Whether lanes share their words in groups of four, as far as they can.
    has_quads: bool,
}

impl Style {
    /// Returns how many quads a shared wire takes in one row, and how many further words.
    fn shared_parts(self) -> (usize, usize) {
        let quads = if self.has_quads { self.words.count() / 4 } else { 0 };
        (quads, self.words.count() - 4 * quads)
    }

    /// Declares the sizes of the arrays in rows_shared.wgsl. An array cannot be empty, even if it is unused.
    fn shared_sizes(self, rule: &Rule) -> String {
        let wires = most_shared_wires(self.gates.circuits(rule));
        let (quads, words) = self.shared_parts();
        format!("const SHARED_QUADS = {};\nconst SHARED_WORDS = {};\n", (wires * quads).max(1), (wires * words).max(1))
    }
}

/// Writes the statements of one generation. Each value is computed where it is first needed, row after row, so that few
/// values are live at a time.
struct Generation<'a> {
    circuit: &'a Circuit,
    style: Style,
    shared: Vec<Wire>,
    /// The variable for each wire, row and word. Row -1 is the last row of the lane above.
    names: HashMap<(Wire, i32, usize), String>,
    code: String,
}

impl<'a> Generation<'a> {
    fn write(circuit: &'a Circuit, style: Style, wall: Option<u8>) -> String {
        let Style { rows, words, .. } = style;
        let shared = shared_wires(circuit);
        let mut this = Self { circuit, style, shared: shared.clone(), names: HashMap::new(), code: String::new() };
        let (quads, singles) = style.shared_parts();
        for (index, &wire) in shared.iter().enumerate() {
            for quad in 0..quads {
                let [first, last] = [0, rows - 1].map(|row| this.quad(wire, row, quad));
                this.line(format!("share_quad(lane, generation, {}u, {first}, {last});", index * quads + quad));
            }
            for single in 0..singles {
                let [first, last] = [0, rows - 1].map(|row| this.value(wire, row, 4 * quads + single));
                this.line(format!("share_word(lane, generation, {}u, {first}, {last});", index * singles + single));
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

    fn quad(&mut self, wire: Wire, row: i32, quad: usize) -> String {
        format!("vec4({})", [0, 1, 2, 3].map(|word| self.value(wire, row, 4 * quad + word)).join(", "))
    }

    /// Returns the expression for a word from the lane above or below. `index` is the wire's place among the shared ones.
    fn received(&mut self, wire: Wire, index: usize, row: i32, word: usize) -> String {
        let (side, own_row) = if row < 0 { ("above", self.style.rows - 1) } else { ("below", 0) };
        let (quads, singles) = self.style.shared_parts();
        if let Some(single) = word.checked_sub(4 * quads) {
            let own = self.value(wire, own_row, word);
            return format!("word_{side}(lane, generation, {}u, {own})", index * singles + single);
        }
        let slot = index * quads + word / 4;
        let name = format!("quad{slot}_{side}");
        if !self.code.contains(&name) {
            self.line(format!("let {name} = quad_{side}(lane, generation, {slot}u);"));
        }
        format!("{name}[{}]", word % 4)
    }

    fn value(&mut self, wire: Wire, row: i32, word: usize) -> String {
        if let Some(name) = self.names.get(&(wire, row, word)) {
            return name.clone();
        }
        let count = self.style.words.count();
        let last_word = count - 1;
        let shared_index = self.shared.iter().position(|&shared| shared == wire);
        let expression = match (self.circuit.gates[wire], shared_index) {
            (_, Some(index)) if !(0..self.style.rows).contains(&row) => self.received(wire, index, row, word),
            (Gate::Zero, _) => "0u".into(),
            (Gate::Plane(plane), _) => match plane.checked_sub(self.circuit.outputs.len()) {
                Some(bit) => format!("phase{bit}_{}[{word}]", row.rem_euclid(2)),
                None => cell(plane, row, word),
            },
            (Gate::North(source), _) => return self.value(source, row - 1, word),
            (Gate::South(source), _) => return self.value(source, row + 1, word),
            (Gate::West(source), _) => {
                let before = self.value(source, row, (word + last_word) % count);
                match self.style.words {
                    Words::Plain => format!("({} << 1u) | ({before} >> 31u)", self.value(source, row, word)),
                    _ if word > 0 => return before,
                    Words::Ring => format!("rotate_right({before}, {}u)", 32 - WORDS),
                    Words::Eighths => format!("{before} << 1u"),
                }
            }
            (Gate::East(source), _) => {
                let after = self.value(source, row, (word + 1) % count);
                match self.style.words {
                    Words::Plain => format!("({} >> 1u) | ({after} << 31u)", self.value(source, row, word)),
                    _ if word < last_word => return after,
                    Words::Ring => format!("rotate_right({after}, {WORDS}u)"),
                    Words::Eighths => format!("{after} >> 1u"),
                }
            }
            (Gate::Logic(logic, inputs), _) => {
                self.style.gates.formula(logic, inputs.map(|input| self.value(input, row, word)))
            }
        };
        let name = format!("wire{wire}_{}_{word}", if row < 0 { "above".into() } else { row.to_string() });
        self.line(format!("let {name} = {expression};"));
        self.names.insert((wire, row, word), name.clone());
        name
    }
}
