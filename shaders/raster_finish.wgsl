// Turns the sums of raster_count.wgsl into a raster's bytes, and clears them for the next time.

struct Job { shift: u32, width: u32, row_words: u32, first_row: u32, end_row: u32 }

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> raster: array<u32>;
@group(0) @binding(2) var<storage, read_write> sums: array<u32>;

// Clears one sum, and returns its raster value: a state, or a density from 1 to 255 if a texel covers several cells.
fn take_value(index: u32) -> u32 {
    let sum = sums[index];
    sums[index] = 0u;
    if job.shift == 0u || sum == 0u {
        return sum;
    }
    return u32(clamp(ceil(ldexp(f32(sum), -2 * i32(job.shift)) * 255.0), 1.0, 255.0));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let column = id.x % job.row_words;
    let y = job.first_row + id.x / job.row_words;
    if y >= job.end_row {
        return;
    }
    var word = 0u;
    for (var x = 4u * column; x < min(4u * column + 4u, job.width); x++) {
        word |= take_value(y * job.width + x) << (x % 4u * 8u);
    }
    raster[y * job.row_words + column] = word;
}
