// Moves words from a buffer to a texture, which can only be written a whole texel at a time.

struct Job { texel_columns: u32, first_row: u32, end_row: u32 }

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var next: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(2) var<storage> texels: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = vec2(id.x % job.texel_columns, job.first_row + id.x / job.texel_columns);
    if at.y < job.end_row {
        textureStore(next, at, texels[at.y * job.texel_columns + at.x]);
    }
}
