// One generation of Larger than Life. Each invocation walks down a column of words with a count
// for each of its 32 cells. For the square it adds the row that enters and subtracts the one that
// leaves; for other outlines it adds up every row afresh.
//
// Generated above: WORKGROUP, PLANES, RADIUS, IS_SQUARE, LAST_STATE, half_width and fires.

struct Job {
    left: i32,
    plane_rows: i32, planes: i32,
    // A multiple of 4, so that the words of a texel are in one workgroup.
    word_columns: u32,
    first_row: i32, end_row: i32,
    strip_rows: i32,
}

@group(0) @binding(2) var next: texture_storage_2d<rgba32uint, write>;

// A texture is written a whole texel at a time, so the words of each plane meet here first.
var<workgroup> words: array<u32, PLANES * WORKGROUP>;

var<private> counts: array<u32, 32>;

// Those of the 32 cells from `x` on that are in state 1.
fn live_cells(x: i32, y: i32) -> u32 {
    var bits = cells_at(x, y, 0);
    for (var plane = 1; plane < PLANES; plane++) {
        bits &= ~cells_at(x, y, plane);
    }
    return bits;
}

// Adds to each count `weight` times the live cells of row `y` within `reach` columns.
fn add_row(x: i32, y: i32, reach: i32, weight: u32) {
    var count = 0u;
    for (var start = -reach; start <= reach; start += 32) {
        count += countOneBits(live_cells(x + start, y) & low_bits(reach + 1 - start));
    }
    let entering = live_cells(x + reach + 1, y);
    let leaving = live_cells(x - reach, y);
    for (var i = 0u; i < 32u; i++) {
        counts[i] += count * weight;
        count += ((entering >> i) & 1u) - ((leaving >> i) & 1u);
    }
}

fn finish_word(x: i32, y: i32, lane: i32) {
    let alive = live_cells(x, y);
    var fired = 0u;
    for (var i = 0u; i < 32u; i++) {
        fired |= u32(fires(((alive >> i) & 1u) == 1u, counts[i])) << i;
    }
    var filled = 0u;
    var in_last_state = 0xffffffffu;
    for (var plane = 0; plane < PLANES; plane++) {
        let bits = word_at(x, y, plane);
        filled |= bits;
        in_last_state &= select(~bits, bits, ((LAST_STATE >> u32(plane)) & 1u) == 1u);
    }
    var carry = filled & ~(alive & fired);
    let expired = carry & in_last_state;
    var born = fired & ~filled;
    for (var plane = 0; plane < PLANES; plane++) {
        let bits = word_at(x, y, plane);
        words[plane * WORKGROUP + lane] = ((bits ^ carry) & ~expired) | born;
        carry &= bits;
        born = 0u;
    }
}

fn store_texel(x: i32, y: i32, lane: i32) {
    for (var plane = 0; plane < PLANES; plane++) {
        let first = plane * WORKGROUP + lane;
        let texel = vec4(words[first], words[first + 1], words[first + 2], words[first + 3]);
        textureStore(next, vec2(x >> 7u, y + plane * job.plane_rows), texel);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let x = job.left + i32(id.x % job.word_columns) * 32;
    let top = job.first_row + i32(id.x / job.word_columns) * job.strip_rows;
    for (var row = 0; row < job.strip_rows; row++) {
        // A lane past the end has nothing to do, but must come to the barriers.
        let y = top + row;
        if y < job.end_row {
            if IS_SQUARE && row > 0 {
                add_row(x, y + RADIUS, RADIUS, 1u);
                add_row(x, y - RADIUS - 1, RADIUS, 0xffffffffu);
            } else {
                counts = array<u32, 32>();
                for (var dy = -RADIUS; dy <= RADIUS; dy++) {
                    add_row(x, y + dy, half_width(dy), 1u);
                }
            }
            finish_word(x, y, i32(lane));
        }
        workgroupBarrier();
        if y < job.end_row && lane % 4u == 0u {
            store_texel(x, y, i32(lane));
        }
        workgroupBarrier();
    }
}
