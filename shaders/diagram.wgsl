// Walks a decision diagram for each of a word's 32 cells.
//
// The generated code above defines ROOT, CELLS, KEEPS_EMPTY and `offset_of`. `data` holds the diagram's entries.

// For each neighbour that the diagram reads, the planes of the 32 cells at that neighbour's offset.
var<private> seen: array<array<u32, PLANES>, CELLS>;

fn next_word(x: i32, y: i32, is_first: bool, lane: i32) {
    var pending = select(0xffffffffu, 0u, KEEPS_EMPTY);
    for (var cell = 0; cell < CELLS; cell++) {
        let offset = offset_of(cell);
        for (var plane = 0; plane < PLANES; plane++) {
            seen[cell][plane] = cells_at(x + offset.x, y + offset.y, plane);
            pending |= seen[cell][plane];
        }
    }
    var result = array<u32, PLANES>();
    for (; pending != 0u; pending &= pending - 1u) {
        let bit = firstTrailingBit(pending);
        var node = ROOT;
        for (var cell = 0; cell < CELLS; cell++) {
            var state = 0u;
            for (var plane = 0; plane < PLANES; plane++) {
                state |= ((seen[cell][plane] >> bit) & 1u) << u32(plane);
            }
            node = u32(data[node + state]);
        }
        for (var plane = 0; plane < PLANES; plane++) {
            result[plane] |= ((node >> u32(plane)) & 1u) << bit;
        }
    }
    for (var plane = 0; plane < PLANES; plane++) {
        words[plane * WORKGROUP + lane] = result[plane];
    }
}
