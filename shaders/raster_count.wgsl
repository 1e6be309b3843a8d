// Adds a texture's cells to a raster. Each invocation adds the state of one cell, or the population of a square of
// cells. A square is at most 64 cells wide, so a wider raster texel is the sum of several squares.

struct Job {
    // The cells to read, in this texture's coordinates. The squares start at `left` and `top`.
    left: i32, top: i32, right: i32, bottom: i32,
    // The grid coordinates of the texture's top-left cell.
    first_x: i32, first_y: i32,
    plane_rows: i32, planes: i32,
    squares_across: u32,
    shift: u32,
    // The raster's position and width, in raster texels from the grid's top-left corner.
    raster_left: i32, raster_top: i32, raster_width: i32,
}

@group(0) @binding(2) var<storage, read_write> sums: array<atomic<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let side = 1 << min(job.shift, 6u);
    let x = job.left + i32(id.x % job.squares_across) * side;
    let top = job.top + i32(id.x / job.squares_across) * side;
    var sum = 0u;
    if job.shift == 0u && top < job.bottom {
        for (var plane = 0; plane < job.planes; plane++) {
            sum |= ((word_at(x, top, plane) >> u32(x & 31)) & 1u) << u32(plane);
        }
    } else {
        let mask = texel_mask(x >> 7u, x, min(x + side, job.right));
        for (var y = top; y < min(top + side, job.bottom); y++) {
            sum += count_cells(occupied(x >> 7u, y) & mask);
        }
    }
    if sum != 0u {
        let place = (vec2(job.first_x + x, job.first_y + top) >> vec2(job.shift)) - vec2(job.raster_left, job.raster_top);
        // Beyond this shift a count could overflow. The whole grid is then only a few texels, so they are just marked.
        if job.shift > 15u {
            atomicMax(&sums[place.y * job.raster_width + place.x], 1u);
        } else {
            atomicAdd(&sums[place.y * job.raster_width + place.x], sum);
        }
    }
}
