// Computes Larger than Life, with a count for each of a word's 32 cells. For a square neighbourhood it adds the row
// that enters and subtracts the row that leaves. For other neighbourhoods it adds up every span again for each row.
//
// The generated code above defines REACH, IS_SQUARE, FLIPS, SPANS, LAST_STATE, CLASSES, `class_weight`, `in_class` and
// `fires`. `data` holds the row, left end, right end and weight of each span.

var<private> counts: array<i32, 32>;

// Returns a mask of those of the 32 cells starting at `x` that are in this state.
fn in_state(x: i32, y: i32, state: u32) -> u32 {
    var bits = 0xffffffffu;
    for (var plane = 0; plane < PLANES; plane++) {
        let cells = cells_at(x, y, plane);
        bits &= select(~cells, cells, ((state >> u32(plane)) & 1u) == 1u);
    }
    return bits;
}

// Adds the weighted sum of a span in row `y` to the counts of cells `first`, `first + step` and so on.
fn add_span(x: i32, y: i32, span: vec4<i32>, first: u32, step: u32) {
    for (var kind = 0; kind < CLASSES; kind++) {
        var count = 0;
        for (var start = span.y; start <= span.z; start += 32) {
            count += i32(countOneBits(in_class(x + start, y, kind) & low_bits(span.z + 1 - start)));
        }
        let entering = in_class(x + span.z + 1, y, kind);
        let leaving = in_class(x + span.y, y, kind);
        for (var i = 0u; i < 32u; i++) {
            counts[i] += select(0, count * span.w * class_weight(kind), i % step == first);
            count += i32((entering >> i) & 1u) - i32((leaving >> i) & 1u);
        }
    }
}

fn finish_word(x: i32, y: i32, lane: i32) {
    let alive = in_state(x, y, 1u);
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

fn next_word(x: i32, y: i32, is_first: bool, lane: i32) {
    if IS_SQUARE && !is_first {
        add_span(x, y + REACH, vec4(0, -REACH, REACH, 1), 0u, 1u);
        add_span(x, y - REACH - 1, vec4(0, -REACH, REACH, -1), 0u, 1u);
    } else {
        counts = array<i32, 32>();
        let first_even = u32((y + job.corner_phase) & 1);
        for (var index = 0; index < 4 * SPANS; index += 4) {
            let span = vec4(data[index], data[index + 1], data[index + 2], data[index + 3]);
            if FLIPS {
                add_span(x, y + span.x, span, first_even, 2u);
                add_span(x, y - span.x, span, 1u - first_even, 2u);
            } else {
                add_span(x, y + span.x, span, 0u, 1u);
            }
        }
    }
    finish_word(x, y, lane);
}
