// One generation of Larger than Life. Each invocation walks down a column of words with a count
// for each of its 32 cells. For the square it adds the row that enters and subtracts the one that
// leaves; for other outlines it adds up every row afresh.
//
// Generated above: RADIUS, IS_SQUARE, LAST_STATE, half_width and fires.

struct Job {
    left: i32,
    plane_rows: i32, planes: i32,
    texel_columns: i32,
    word_columns: u32,
    first_row: i32, end_row: i32,
    strip_rows: i32,
}

// The next generation, laid out like the texture.
@group(0) @binding(2) var<storage, read_write> words: array<u32>;

var<private> counts: array<u32, 32>;

// Those of the 32 cells from `x` on that are in state 1.
fn live_cells(x: i32, y: i32) -> u32 {
    var bits = cells_at(x, y, 0);
    for (var plane = 1; plane < job.planes; plane++) {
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

fn store_word(x: i32, y: i32) {
    let alive = live_cells(x, y);
    var fired = 0u;
    for (var i = 0u; i < 32u; i++) {
        fired |= u32(fires(((alive >> i) & 1u) == 1u, counts[i])) << i;
    }
    var filled = 0u;
    var in_last_state = 0xffffffffu;
    for (var plane = 0; plane < job.planes; plane++) {
        let bits = word_at(x, y, plane);
        filled |= bits;
        in_last_state &= select(~bits, bits, ((LAST_STATE >> u32(plane)) & 1u) == 1u);
    }
    var carry = filled & ~(alive & fired);
    let expired = carry & in_last_state;
    var born = fired & ~filled;
    for (var plane = 0; plane < job.planes; plane++) {
        let bits = word_at(x, y, plane);
        words[(plane * job.plane_rows + y) * job.texel_columns * 4 + (x >> 5u)] = ((bits ^ carry) & ~expired) | born;
        carry &= bits;
        born = 0u;
    }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let x = job.left + i32(id.x % job.word_columns) * 32;
    let top = job.first_row + i32(id.x / job.word_columns) * job.strip_rows;
    for (var y = top; y < min(top + job.strip_rows, job.end_row); y++) {
        if IS_SQUARE && y > top {
            add_row(x, y + RADIUS, RADIUS, 1u);
            add_row(x, y - RADIUS - 1, RADIUS, 0xffffffffu);
        } else {
            counts = array<u32, 32>();
            for (var dy = -RADIUS; dy <= RADIUS; dy++) {
                add_row(x, y + dy, half_width(dy), 1u);
            }
        }
        store_word(x, y);
    }
}
