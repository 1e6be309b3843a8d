// One generation of a rule that has no circuit. Each invocation walks down a column of words.
//
// Generated above: WORKGROUP and PLANES. `next_word`, which follows, puts a word's planes in `words`.

struct Job {
    left: i32,
    plane_rows: i32, planes: i32,
    // A multiple of 4, so that the words of a texel are in one workgroup.
    word_columns: u32,
    first_row: i32, end_row: i32,
    strip_rows: i32,
    // Of the generation, and of x + y in the world at the texture's corner.
    parity: u32, corner_parity: i32,
}

@group(0) @binding(2) var next: texture_storage_2d<rgba32uint, write>;
// The rule's spans, or its diagram.
@group(0) @binding(3) var<storage, read> data: array<i32>;

// A texture is written a whole texel at a time, so the words of each plane meet here first.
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
        // A lane past the end has nothing to do, but must come to the barriers.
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

