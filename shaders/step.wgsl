// Advances a bit-packed texture by `job.generations`, which is at most GENERATIONS.
//
// A texel holds 128 cells of one bit plane. Each lane holds ROWS rows of one texel in registers for the whole pass, and
// a column of lanes forms a tile. The GENERATIONS rows at each end of a tile become invalid during a pass, so tiles
// overlap. Cells at the texture's edges become invalid in the same way, which is why it has a halo.
//
// The generated code above defines the constants, and `advance`, which loads, steps and stores the rows of a lane.

struct Job {
    // The grid's edges in this texture's coordinates. The walls, if there are any, lie beyond them.
    grid_left: i32, grid_top: i32, grid_right: i32, grid_bottom: i32,
    plane_rows: i32,
    texel_columns: u32,
    first_row: i32, end_row: i32,
    generations: u32,
    // The phase of the pass's first generation, in the rule's period in time.
    phase: u32,
    every_fifth_bit: u32,
    // See phases.wgsl.
    phase_patterns: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var cells: texture_2d<u32>;
@group(0) @binding(2) var next: texture_storage_2d<rgba32uint, write>;

struct Lane {
    // The lane's position in its tile, counted from the top.
    index: u32,
    // The coordinates of the lane's first texel.
    x: i32, y: i32,
    // The rows of the tile that stay valid and are stored.
    first_kept: i32, end_kept: i32,
}

// A ring of 160 cells: the 128 of a texel, then the next 16 on its right, then the last 16 on its left.
alias Ring = array<u32, 5>;

fn lane_of(tile: u32, index: u32, lanes: u32) -> Lane {
    let kept = i32(lanes) * ROWS - 2 * GENERATIONS;
    let first_kept = job.first_row + i32(tile / job.texel_columns) * kept;
    let y = first_kept - GENERATIONS + i32(index) * ROWS;
    return Lane(index, i32(tile % job.texel_columns), y, first_kept, min(first_kept + kept, job.end_row));
}

fn seam(left: u32, right: u32) -> u32 {
    return (left & 0xffff0000u) | (right & 0xffffu);
}

fn load_ring(lane: Lane, row: i32, plane: i32) -> Ring {
    let y = lane.y + row + plane * job.plane_rows;
    let own = textureLoad(cells, vec2(lane.x, y), 0);
    let left = textureLoad(cells, vec2(lane.x - 1, y), 0);
    let right = textureLoad(cells, vec2(lane.x + 1, y), 0);
    return Ring(own.x, own.y, own.z, own.w, seam(left.w, right.x));
}

fn store_ring(lane: Lane, row: i32, plane: i32, ring: Ring) {
    let y = lane.y + row;
    if y >= lane.first_kept && y < lane.end_kept {
        textureStore(next, vec2(lane.x, y + plane * job.plane_rows), vec4(ring[0], ring[1], ring[2], ring[3]));
    }
}

fn open_word(x: i32) -> u32 {
    return column_mask(x, job.grid_left, job.grid_right);
}

// Returns a mask of the cells in a lane's rings that lie between the walls.
fn open_columns(lane: Lane) -> Ring {
    let x = lane.x * 128;
    let beside = seam(open_word(x - 32), open_word(x + 128));
    return Ring(open_word(x), open_word(x + 32), open_word(x + 64), open_word(x + 96), beside);
}

fn open_row(lane: Lane, row: i32) -> u32 {
    return select(0u, 0xffffffffu, (lane.y + row >= job.grid_top) & (lane.y + row < job.grid_bottom));
}

fn rotate_right(word: u32, by: u32) -> u32 {
    return (word >> by) | (word << (32u - by));
}

// Returns a mask of every fifth bit, including bit `first`.
fn fifths(first: u32) -> u32 {
    return 0x42108421u << (first % 5u);
}

// Returns `others`, with every fifth bit from `first` on taken from `word`. That is one gate of three inputs, but a
// compiler takes it apart if it knows the mask. So the mask comes from the job.
fn with_fifths(others: u32, word: u32, first: u32) -> u32 {
    let mask = job.every_fifth_bit << (first % 5u);
    return (others & ~mask) | (word & mask);
}

// Takes every fifth bit of each word, starting `stride` bits later in each successive word.
fn gather(ring: Ring, first: u32, stride: u32) -> u32 {
    if HAS_THREE_INPUT_GATES {
        let two = with_fifths(ring[0], ring[1], first + stride);
        let three = with_fifths(two, ring[2], first + 2u * stride);
        return with_fifths(with_fifths(three, ring[3], first + 3u * stride), ring[4], first + 4u * stride);
    }
    return (ring[0] & fifths(first)) | (ring[1] & fifths(first + stride)) | (ring[2] & fifths(first + 2u * stride))
        | (ring[3] & fifths(first + 3u * stride)) | (ring[4] & fifths(first + 4u * stride));
}

// Rearranges a ring so that word j holds cells j, j + 5, j + 10 and so on. The right neighbour of each cell is then the
// same bit of the next word, and only the first and last words need a rotation to find their neighbours. Since 5 and 32
// have no common factor, the cells that go into one word are already at different bit positions.
fn interleave(ring: Ring) -> Ring {
    return Ring(
        gather(ring, 0u, 3u),
        rotate_right(gather(ring, 1u, 3u), 1u),
        rotate_right(gather(ring, 2u, 3u), 2u),
        rotate_right(gather(ring, 3u, 3u), 3u),
        rotate_right(gather(ring, 4u, 3u), 4u),
    );
}

// Undoes `interleave`. It skips the fifth word, which is never stored.
fn deinterleave(ring: Ring) -> Ring {
    let rotated = Ring(
        ring[0], rotate_right(ring[1], 31u), rotate_right(ring[2], 30u), rotate_right(ring[3], 29u), rotate_right(ring[4], 28u),
    );
    return Ring(gather(rotated, 0u, 1u), gather(rotated, 3u, 1u), gather(rotated, 1u, 1u), gather(rotated, 4u, 1u), 0u);
}
