// The entry point for kernels in which each workgroup computes one tile.

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    advance(lane_of(workgroup.x, index, WORKGROUP));
}
