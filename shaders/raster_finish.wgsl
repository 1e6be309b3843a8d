// Turns the sums of raster_count.wgsl into a raster's values, and clears them for the next time.

struct Job { shift: u32, width: u32, first_row: u32, end_row: u32 }

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var raster: texture_storage_2d<r32uint, write>;
@group(0) @binding(2) var<storage, read_write> sums: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = vec2(id.x % job.width, job.first_row + id.x / job.width);
    if at.y >= job.end_row {
        return;
    }
    var value = sums[at.y * job.width + at.x];
    sums[at.y * job.width + at.x] = 0u;
    if job.shift > 0u && value > 0u {
        value = u32(clamp(ceil(ldexp(f32(value), -2 * i32(job.shift)) * 255.0), 1.0, 255.0));
    }
    textureStore(raster, at, vec4(value));
}
