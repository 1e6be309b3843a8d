// Functions that read a bit-packed texture, whose planes lie one below another.

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var cells: texture_2d<u32>;

fn texel(column: i32, y: i32, plane: i32) -> vec4<u32> {
    return textureLoad(cells, vec2(column, y + plane * job.plane_rows), 0);
}

// Returns a mask of the cells of a texel that are not in state 0.
fn occupied(column: i32, y: i32) -> vec4<u32> {
    var bits = texel(column, y, 0);
    for (var plane = 1; plane < job.planes; plane++) {
        bits |= texel(column, y, plane);
    }
    return bits;
}

// Returns a mask of the cells of a texel that lie in the columns from `left` up to `right`.
fn texel_mask(column: i32, left: i32, right: i32) -> vec4<u32> {
    let x = column * 128;
    return vec4(
        column_mask(x, left, right), column_mask(x + 32, left, right),
        column_mask(x + 64, left, right), column_mask(x + 96, left, right),
    );
}

fn count_cells(bits: vec4<u32>) -> u32 {
    return dot(countOneBits(bits), vec4(1u));
}

// Returns the word that holds cell `x`.
fn word_at(x: i32, y: i32, plane: i32) -> u32 {
    return texel(x >> 7u, y, plane)[(x >> 5u) & 3];
}

// Returns the 32 cells that start at `x`.
fn cells_at(x: i32, y: i32, plane: i32) -> u32 {
    let shift = u32(x & 31);
    return (word_at(x, y, plane) >> shift) | ((word_at(x + 32, y, plane) << 1u) << (31u - shift));
}

