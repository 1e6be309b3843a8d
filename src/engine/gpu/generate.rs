//! Writes the part of the step kernel that depends on the rule's circuit and the kernel's shape.

use super::shaders::wgsl;
use super::shape::Shape;
use crate::Rule;
use crate::gpu::Shader;
use crate::rule::circuit::{Circuit, Gate, Logic, Wire};

/// How a circuit divides between the row that comes in and the row that goes out.
struct Stages {
    /// Whether each wire depends on a single row.
    is_of_row: Vec<bool>,
    /// The wires whose value one row, or two rows, earlier is needed.
    carried: Vec<(Wire, usize)>,
}

impl Stages {
    fn new(circuit: &Circuit) -> Self {
        let mut stages = Self { is_of_row: Vec::new(), carried: Vec::new() };
        for gate in &circuit.gates {
            let is_of_row = !matches!(gate, Gate::North(_) | Gate::South(_))
                && gate.inputs().iter().all(|&input| stages.is_of_row[input]);
            stages.is_of_row.push(is_of_row);
            match *gate {
                Gate::North(wire) => stages.carried.extend([(wire, 1), (wire, 2)]),
                Gate::Logic(..) if !is_of_row => stages.carry(gate.inputs()),
                _ => {}
            }
        }
        stages.carry(&circuit.outputs);
        stages.carried.sort_unstable();
        stages.carried.dedup();
        stages
    }

    fn carry(&mut self, wires: &[Wire]) {
        self.carried.extend(wires.iter().filter(|&&wire| self.is_of_row[wire]).map(|&wire| (wire, 1)));
    }
}

/// The words that each generation keeps in registers, for each word of its width.
pub(super) fn carried_words(circuit: &Circuit) -> usize {
    Stages::new(circuit).carried.len()
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// The kernel for passes that start at an even or an odd generation.
pub(super) fn step(rule: &Rule, shape: Shape, odd: bool) -> Shader {
    let Shape { texels, generations, unroll, workgroup, .. } = shape;
    let (circuits, planes, words) = (rule.circuits(), rule.planes(), shape.words());
    let mut code = format!(
        "// {shape}\n\nconst TEXELS = {texels};\nconst GENERATIONS = {generations};\nconst UNROLL = {unroll};\n\
         const WORKGROUP = {workgroup};\nalias Row = array<u32, {}>;\n\n",
        planes * words
    );
    for (phase, circuit) in circuits.iter().enumerate() {
        code += &generation(circuit, phase, shape);
    }
    code += &transfers(planes, shape);
    code += &walls(rule.topology().wall(), planes, shape);
    let mut calls = String::new();
    for index in 1..=generations {
        let phase = (index as usize - 1 + usize::from(odd)) % circuits.len();
        code += &format!("var<private> carried{index}: Carried{phase};\n");
        calls += &format!(
            "    let step{index} = generation{phase}(carried{index}, row{});\n    carried{index} = step{index}.carried;\n    \
             let row{index} = walled(step{index}.row, y - {index});\n",
            index - 1
        );
    }
    code += &format!("\nfn advance(row0: Row, y: i32) -> Row {{\n{calls}    return row{generations};\n}}\n\n");
    let rows: String = (0..unroll).map(|row| format!("    advance_row(strip, y + {row});\n")).collect();
    code += &format!("fn advance_rows(strip: Strip, y: i32) {{\n{rows}}}\n\n");
    let entry = if shape.shuffles { wgsl!("step_shuffled") } else { wgsl!("step_alone") };
    Shader { workgroup_size: workgroup, ..Shader::new(&[&code, wgsl!("masks"), wgsl!("step"), entry]) }
}

/// A function that takes a row in, and gives out the next generation of the row before it.
fn generation(circuit: &Circuit, phase: usize, shape: Shape) -> String {
    let (stages, words) = (Stages::new(circuit), shape.words());
    let value = |wire: Wire, age: usize, word: usize| match stages.carried.binary_search(&(wire, age)) {
        Ok(slot) => format!("carried[{}]", slot * words + word),
        Err(_) => format!("w{wire}_{word}"),
    };
    let mut body = String::new();
    for (wire, gate) in circuit.gates.iter().enumerate() {
        for word in 0..words {
            let new = |source, word: usize| value(source, 0, word % words);
            let expression = match *gate {
                Gate::Zero => "0u".into(),
                Gate::Plane(plane) => format!("row[{}]", plane * words + word),
                Gate::North(source) => value(source, 2, word),
                Gate::South(source) => new(source, word),
                Gate::West(source) => {
                    let before = new(source, word + words - 1);
                    let before =
                        if shape.shuffles && word == 0 { format!("subgroupShuffleUp({before}, 1u)") } else { before };
                    format!("({} << 1u) | ({before} >> 31u)", new(source, word))
                }
                Gate::East(source) => {
                    let after = new(source, word + 1);
                    let after = if shape.shuffles && word == words - 1 {
                        format!("subgroupShuffleDown({after}, 1u)")
                    } else {
                        after
                    };
                    format!("({} >> 1u) | ({after} << 31u)", new(source, word))
                }
                Gate::Logic(logic, inputs) => {
                    formula(logic, inputs.map(|input| value(input, usize::from(!stages.is_of_row[wire]), word)))
                }
            };
            body += &format!("    let w{wire}_{word} = {expression};\n");
        }
    }
    let row = list(circuit.outputs.iter().flat_map(|&wire| (0..words).map(move |word| value(wire, 1, word))));
    let carried = list(
        stages
            .carried
            .iter()
            .flat_map(|&(wire, age)| (0..words).map(move |word| value(wire, age - 1, word)))
            .chain(["0u".into()]),
    );
    format!(
        "alias Carried{phase} = array<u32, {}>;\nstruct Step{phase} {{ row: Row, carried: Carried{phase} }}\n\n\
         fn generation{phase}(carried: Carried{phase}, row: Row) -> Step{phase} {{\n{body}    \
         return Step{phase}(Row({row}), Carried{phase}({carried}));\n}}\n\n",
        // An array cannot be empty.
        stages.carried.len() * words + 1
    )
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

fn transfers(planes: usize, shape: Shape) -> String {
    let (mut loads, mut words, mut stores) = (String::new(), Vec::new(), String::new());
    for plane in 0..planes {
        for texel in 0..shape.texels {
            loads += &format!("    let t{plane}_{texel} = texel(x + {texel}, y, {plane});\n");
            let stored = list((words.len()..words.len() + 4).map(|word| format!("row[{word}]")));
            stores +=
                &format!("    textureStore(next, vec2(x + {texel}, y + {plane} * job.plane_rows), vec4({stored}));\n");
            words.extend(['x', 'y', 'z', 'w'].map(|part| format!("t{plane}_{texel}.{part}")));
        }
        if !shape.shuffles {
            words.push(format!("seam(texel(x - 1, y, {plane}).w, texel(x + TEXELS, y, {plane}).x)"));
        }
    }
    format!(
        "fn load_row(x: i32, y: i32) -> Row {{\n{loads}    return Row({});\n}}\n\nfn store_row(x: i32, y: i32, row: Row) {{\n{stores}}}\n\n",
        list(words)
    )
}

fn walls(wall: Option<u8>, planes: usize, shape: Shape) -> String {
    let Some(state) = wall else {
        return "fn find_walls(x: i32) {}\n\nfn walled(row: Row, y: i32) -> Row {\n    return row;\n}\n\n".into();
    };
    let (words, own) = (shape.words(), 4 * shape.texels as i32);
    let mask = |word: i32| format!("column_mask(x + ({}), job.grid_left, job.grid_right)", 32 * word);
    let masks = (0..own).map(mask).chain((!shape.shuffles).then(|| format!("seam({}, {})", mask(-1), mask(own))));
    let cells = (0..planes * words).map(|index| {
        let open = format!("(open[{}] & open_row)", index % words);
        if state == 1 && index < words { format!("row[{index}] | ~{open}") } else { format!("row[{index}] & {open}") }
    });
    format!(
        "var<private> open: array<u32, {words}>;\n\nfn find_walls(x: i32) {{\n    open = array({});\n}}\n\n\
         fn walled(row: Row, y: i32) -> Row {{\n    \
         let open_row = select(0u, 0xffffffffu, (y >= job.grid_top) & (y < job.grid_bottom));\n    return Row({});\n}}\n\n",
        list(masks),
        list(cells)
    )
}
