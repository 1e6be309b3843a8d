
// In these kernels each subgroup computes one tile. Its lanes share their first and last rows through shuffles.

fn share_word(lane: Lane, generation: u32, slot: u32, first: u32, last: u32) {}

fn wait_for_rows() {}

fn word_above(lane: Lane, generation: u32, slot: u32, own_last: u32) -> u32 {
    return subgroupShuffleUp(own_last, 1u);
}

fn word_below(lane: Lane, generation: u32, slot: u32, own_first: u32) -> u32 {
    return subgroupShuffleDown(own_first, 1u);
}

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) workgroup: vec3<u32>,
    @builtin(num_subgroups) subgroups: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) lanes: u32,
    @builtin(subgroup_invocation_id) index: u32,
) {
    let lane = lane_of(workgroup.x * subgroups + subgroup, index, lanes);
    // The dispatch is large enough for any size that a subgroup may have, so some tiles may have no work.
    if lane.first_kept < job.end_row {
        advance(lane);
    }
}
