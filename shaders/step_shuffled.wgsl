
// Neighbouring columns exchange their edge cells by shuffles. The first and last lane of a
// subgroup have no one to ask, so they only feed the others.
@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) workgroup: vec3<u32>,
    @builtin(num_subgroups) subgroups: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) lanes: u32,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    let first = (workgroup.x * subgroups + subgroup) * (lanes - 2u);
    walk(max(first + lane, 1u) - 1u, lane > 0u && lane < lanes - 1u);
}
