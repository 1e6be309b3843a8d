// Copies blocks of 128 by 64 cells from one texture to the other, and can toggle cells while copying.

struct Job {
    plane_rows: i32, planes: u32,
    count: u32,
    // This is all ones to toggle cells, or zero for a plain copy.
    toggles: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var cells: texture_2d<u32>;
@group(0) @binding(2) var next: texture_storage_2d<rgba32uint, write>;
// The first texel of each block.
@group(0) @binding(3) var<storage> places: array<vec2<i32>>;
// The cells to toggle, ordered by block, plane and row.
@group(0) @binding(4) var<storage> changes: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= job.count {
        return;
    }
    let place = places[id.x / 64u / job.planes] + vec2(0, i32(id.x % 64u));
    if place.y < job.plane_rows {
        let at = place + vec2(0, i32(id.x / 64u % job.planes) * job.plane_rows);
        textureStore(next, at, textureLoad(cells, at, 0) ^ (changes[id.x] & vec4(job.toggles)));
    }
}
