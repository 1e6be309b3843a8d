
// The lanes of a workgroup share their first and last rows through workgroup memory. Even and odd generations use
// different halves of it, so each generation needs only one barrier. Four words, or a quad, move in one instruction.
// Each slot has two entries, for the first and the last row. Every index is visibly in range, so that the compiler can
// drop its bounds checks.

var<workgroup> shared_quads: array<array<array<vec4<u32>, WORKGROUP>, 2 * SHARED_QUADS>, 2>;
var<workgroup> shared_words: array<array<array<u32, WORKGROUP>, 2 * SHARED_WORDS>, 2>;

fn share_quad(lane: Lane, generation: u32, slot: u32, first: vec4<u32>, last: vec4<u32>) {
    shared_quads[generation % 2u][2u * slot][lane.index % WORKGROUP] = first;
    shared_quads[generation % 2u][2u * slot + 1u][lane.index % WORKGROUP] = last;
}

fn share_word(lane: Lane, generation: u32, slot: u32, first: u32, last: u32) {
    shared_words[generation % 2u][2u * slot][lane.index % WORKGROUP] = first;
    shared_words[generation % 2u][2u * slot + 1u][lane.index % WORKGROUP] = last;
}

fn wait_for_rows() {
    workgroupBarrier();
}

fn quad_above(lane: Lane, generation: u32, slot: u32) -> vec4<u32> {
    return shared_quads[generation % 2u][2u * slot + 1u][(lane.index - 1u) % WORKGROUP];
}

fn quad_below(lane: Lane, generation: u32, slot: u32) -> vec4<u32> {
    return shared_quads[generation % 2u][2u * slot][(lane.index + 1u) % WORKGROUP];
}

fn word_above(lane: Lane, generation: u32, slot: u32, own_last: u32) -> u32 {
    return shared_words[generation % 2u][2u * slot + 1u][(lane.index - 1u) % WORKGROUP];
}

fn word_below(lane: Lane, generation: u32, slot: u32, own_first: u32) -> u32 {
    return shared_words[generation % 2u][2u * slot][(lane.index + 1u) % WORKGROUP];
}
