//! Assembles the compute shaders from the files in `shaders/`.

use crate::Rule;
use crate::gpu::Shader;
use crate::rule::Transition;
use crate::rule::circuit::Effort;
use crate::rule::diagram::Diagram;
use crate::rule::ranged::{Count, Figure, Intervals};

macro_rules! wgsl {
    ($name:literal) => {
        include_str!(concat!("../../../shaders/", $name, ".wgsl"))
    };
}
pub(super) use wgsl;

fn reading_cells(body: &str) -> Shader {
    Shader::new(&[wgsl!("masks"), wgsl!("cells"), body])
}

pub(super) fn halo_gather() -> Shader {
    reading_cells(wgsl!("halo_gather"))
}

pub(super) fn halo_scatter() -> Shader {
    Shader::new(&[wgsl!("masks"), wgsl!("halo_scatter")])
}

pub(super) fn soup() -> Shader {
    Shader::new(&[wgsl!("soup")])
}

pub(super) fn survey() -> Shader {
    reading_cells(wgsl!("survey"))
}

pub(super) fn raster_count() -> Shader {
    reading_cells(wgsl!("raster_count"))
}

pub(super) fn raster_finish() -> Shader {
    Shader::new(&[wgsl!("raster_finish")])
}

pub(super) fn paint() -> Shader {
    Shader::new(&[wgsl!("paint")])
}

/// Returns every shader that an engine needs besides its step kernel. Only a window needs the raster shaders from the
/// start.
pub(super) fn helpers(with_rasters: bool) -> Vec<Shader> {
    let mut shaders = vec![halo_gather(), halo_scatter(), soup(), paint(), survey()];
    if with_rasters {
        shaders.extend([raster_count(), raster_finish()]);
    }
    shaders
}

pub(super) fn strip(rule: &Rule, workgroup: u32, generated: &str, body: &str) -> Shader {
    let sizes = format!("const WORKGROUP = {workgroup};\nconst PLANES = {};\n", rule.planes());
    Shader { workgroup_size: workgroup, ..reading_cells(&[&sizes, generated, wgsl!("strip"), body].concat()) }
}

/// Returns the contents of the buffer that a rule's strip kernel reads, or `None` if the rule has a circuit.
pub(super) fn strip_data(rule: &Rule) -> Option<Vec<u8>> {
    match rule.fastest_transition(Effort::Thorough) {
        Transition::Circuit | Transition::RangedCircuit(_) => None,
        Transition::Diagram(diagram) => Some(bytemuck::cast_slice(&diagram.entries).into()),
        Transition::Count(count) => {
            // The extra zero is there because a buffer cannot be empty.
            let spans = count.rows.iter().flat_map(|span| [span.line, span.first, span.last, span.weight]).chain([0]);
            Some(spans.flat_map(i32::to_le_bytes).collect())
        }
    }
}

pub(super) fn diagram(diagram: &Diagram, rule: &Rule, workgroup: u32) -> Shader {
    let offsets: Vec<String> = diagram.offsets.iter().map(|(dx, dy)| format!("vec2({dx}, {dy})")).collect();
    let generated = format!(
        "const ROOT = {}u;\nconst CELLS = {};\nconst KEEPS_EMPTY = {};\n\
         fn offset_of(cell: i32) -> vec2<i32> {{ var offsets = array({}); return offsets[cell]; }}\n\n",
        diagram.root,
        offsets.len(),
        diagram.next_state(|_, _| 0) == 0,
        offsets.join(", ")
    );
    strip(rule, workgroup, &generated, wgsl!("diagram"))
}

pub(super) fn range(count: &Count, rule: &Rule, workgroup: u32) -> Shader {
    let within = |intervals: &Intervals| {
        let tests = intervals.iter().map(|(low, high)| format!(" | (u32(count - ({low})) <= {}u)", high - low));
        format!("false{}", tests.collect::<String>())
    };
    let mut fires = String::new();
    for (phase, [birth, survival]) in count.firing.iter().enumerate() {
        let in_phase = format!("select({}, {}, alive)", within(birth), within(survival));
        fires = if phase == 0 { in_phase } else { format!("select({fires}, {in_phase}, job.phase == {phase}u)") };
    }
    let mut weights = String::new();
    let mut members = String::new();
    for (kind, (weight, states)) in count.classes.iter().enumerate() {
        let cells: Vec<String> = states.iter().map(|state| format!("in_state(x, y, {state}u)")).collect();
        weights += &format!("if kind == {kind} {{ return {weight}; }} ");
        members += &format!("if kind == {kind} {{ return {}; }} ", cells.join(" | "));
    }
    let Count { reach, flips, .. } = count;
    let is_square = count.figure == Figure::Square;
    let generated = format!(
        "const REACH = {reach};\nconst IS_SQUARE = {is_square};\nconst FLIPS = {flips};\nconst SPANS = {};\n\
         const LAST_STATE = {}u;\nconst CLASSES = {};\n\
         fn class_weight(kind: i32) -> i32 {{ {weights}return 0; }}\n\
         fn in_class(x: i32, y: i32, kind: i32) -> u32 {{ {members}return 0u; }}\n\
         fn fires(alive: bool, count: i32) -> bool {{ return {fires}; }}\n\n",
        count.rows.len(),
        count.states - 1,
        count.classes.len(),
    );
    strip(rule, workgroup, &generated, wgsl!("range"))
}
