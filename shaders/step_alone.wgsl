
// Each invocation loads what it needs of its neighbours.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    walk(id.x, true);
}
