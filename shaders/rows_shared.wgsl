
// The lanes of a workgroup share their first and last rows through workgroup memory. Even and odd generations use
// different halves of it, so each generation needs only one barrier.

var<workgroup> first_rows: array<u32, 2 * SHARED_WORDS * WORKGROUP>;
var<workgroup> last_rows: array<u32, 2 * SHARED_WORDS * WORKGROUP>;

fn shared_index(index: u32, generation: u32, slot: u32) -> u32 {
    return (generation % 2u * SHARED_WORDS + slot) * WORKGROUP + index;
}

fn share_rows(lane: Lane, generation: u32, slot: u32, first: u32, last: u32) {
    first_rows[shared_index(lane.index, generation, slot)] = first;
    last_rows[shared_index(lane.index, generation, slot)] = last;
}

fn wait_for_rows() {
    workgroupBarrier();
}

fn row_above(lane: Lane, generation: u32, slot: u32, own_last: u32) -> u32 {
    return last_rows[shared_index((lane.index - 1u) % WORKGROUP, generation, slot)];
}

fn row_below(lane: Lane, generation: u32, slot: u32, own_first: u32) -> u32 {
    return first_rows[shared_index((lane.index + 1u) % WORKGROUP, generation, slot)];
}
