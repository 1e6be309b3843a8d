// Advances a bit-packed texture by GENERATIONS generations.
//
// A texel holds 128 cells of one bit plane. Each invocation walks down a column of texels, and
// feeds every row that it loads through a pipeline of generations held in registers: generation g
// comes out g rows behind. Cells within GENERATIONS of the texture's rim go stale; that is the halo.
//
// Generated above: the constants, Row, load_row, store_row, advance and advance_rows.

struct Job {
    // The grid's cells in this texture's coordinates. Beyond them lie the walls, if any.
    grid_left: i32, grid_top: i32, grid_right: i32, grid_bottom: i32,
    plane_rows: i32,
    columns: u32,
    first_row: i32, end_row: i32,
    strip_rows: i32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var cells: texture_2d<u32>;
@group(0) @binding(2) var next: texture_storage_2d<rgba32uint, write>;

// The rows of one invocation. Its first texel is in column `x`.
struct Strip {
    x: i32,
    top: i32,
    rows: u32,
}

fn texel(x: i32, y: i32, plane: i32) -> vec4<u32> {
    return textureLoad(cells, vec2(x, y + plane * job.plane_rows), 0);
}

// One extra word closes a row into a ring: 16 cells from its right, then 16 from its left.
fn seam(left: u32, right: u32) -> u32 {
    return (left & 0xffff0000u) | (right & 0xffffu);
}

fn advance_row(strip: Strip, y: i32) {
    let row = advance(load_row(strip.x, y), y);
    if u32(y - GENERATIONS - strip.top) < strip.rows {
        store_row(strip.x, y - GENERATIONS, row);
    }
}

fn walk(index: u32, stores: bool) {
    let top = job.first_row + i32(index / job.columns) * job.strip_rows;
    let rows = select(0, clamp(job.end_row - top, 0, job.strip_rows), stores);
    let strip = Strip(i32(index % job.columns) * TEXELS, top, u32(rows));
    find_walls(strip.x * 128);
    for (var y = -GENERATIONS; y < job.strip_rows + GENERATIONS; y += UNROLL) {
        advance_rows(strip, top + y);
    }
}
