// Computes one generation of a rule that has no 3x3 circuit. Each invocation works down a column of words.
//
// The generated code above defines WORKGROUP and PLANES. `next_word`, which is defined below, writes the planes of a
// word's next generation to `words`.

struct Job {
    left: i32,
    plane_rows: i32, planes: i32,
    // This is a multiple of 4, so that the words of a texel are in one workgroup.
    word_columns: u32,
    first_row: i32, end_row: i32,
    strip_rows: i32,
    // The rule's phase in time, and its phase in space at the texture's corner.
    phase: u32, corner_phase: i32,
    // See phases.wgsl.
    phase_patterns: u32,
}

@group(0) @binding(2) var next: texture_storage_2d<rgba32uint, write>;
// The rule's spans, or its decision diagram.
@group(0) @binding(3) var<storage, read> data: array<i32>;

// A texture is written one whole texel at a time, so the words of each plane are collected here first.
var<workgroup> words: array<u32, PLANES * WORKGROUP>;

fn store_texel(x: i32, y: i32, lane: i32) {
    for (var plane = 0; plane < PLANES; plane++) {
        let first = plane * WORKGROUP + lane;
        let texel = vec4(words[first], words[first + 1], words[first + 2], words[first + 3]);
        textureStore(next, vec2(x >> 7u, y + plane * job.plane_rows), texel);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let x = job.left + i32(id.x % job.word_columns) * 32;
    let top = job.first_row + i32(id.x / job.word_columns) * job.strip_rows;
    for (var row = 0; row < job.strip_rows; row++) {
        // A lane past the end has no work, but it must still reach the barriers.
        let y = top + row;
        if y < job.end_row {
            next_word(x, y, row == 0, i32(lane));
        }
        workgroupBarrier();
        if y < job.end_row && lane % 4u == 0u {
            store_texel(x, y, i32(lane));
        }
        workgroupBarrier();
    }
}

