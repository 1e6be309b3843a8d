// Counts the cells of a texture and finds their bounding box.

struct Job {
    // The texture's own cells, without its halo.
    left: i32, right: i32,
    // The grid coordinates of the texture's top-left cell.
    first_x: i32, first_y: i32,
    plane_rows: i32, planes: i32,
    texel_columns: u32,
    first_row: i32, end_row: i32,
    strip_rows: i32,
}

// The totals are the low and high words of the population, and then the left, top, right and bottom edges. Left and top
// are stored as complements, so that all four edges can start at zero and use `atomicMax`.
@group(0) @binding(2) var<storage, read_write> totals: array<atomic<u32>, 6>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let column = i32(id.x % job.texel_columns);
    let top = job.first_row + i32(id.x / job.texel_columns) * job.strip_rows;
    let mask = texel_mask(column, job.left, job.right);
    var population = 0u;
    var columns = vec4(0u);
    var rows = vec2(job.end_row, 0);
    for (var y = top; y < min(top + job.strip_rows, job.end_row); y++) {
        let bits = occupied(column, y) & mask;
        let count = count_cells(bits);
        population += count;
        columns |= bits;
        rows = select(rows, vec2(min(rows.x, y), y + 1), count > 0u);
    }
    if population == 0u {
        return;
    }
    if atomicAdd(&totals[0], population) > ~population {
        atomicAdd(&totals[1], 1u);
    }
    let starts = u32(job.first_x + column * 128) + vec4(0u, 32u, 64u, 96u);
    // OpenGL 4.3 cannot select integers by a vector of conditions.
    let is_occupied = min(columns, vec4(1u));
    let lefts = ~(starts + firstTrailingBit(columns)) * is_occupied;
    let rights = (starts + firstLeadingBit(columns) + 1u) * is_occupied;
    atomicMax(&totals[2], max(max(lefts.x, lefts.y), max(lefts.z, lefts.w)));
    atomicMax(&totals[3], ~u32(job.first_y + rows.x));
    atomicMax(&totals[4], max(max(rights.x, rights.y), max(rights.z, rights.w)));
    atomicMax(&totals[5], u32(job.first_y + rows.y));
}
