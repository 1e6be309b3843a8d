// Copies runs of cells into the words that a halo is rebuilt from.

struct Job { plane_rows: i32, planes: i32, count: u32 }

// A piece describes one run of cells. It holds the x and y of the first cell, the index of the destination word, and
// four bytes: the first bit in that word, the length, the step along x plus one, and the step along y plus one.
@group(0) @binding(2) var<storage> pieces: array<vec4<i32>>;
@group(0) @binding(3) var<storage, read_write> words: array<atomic<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= job.count {
        return;
    }
    let piece = pieces[id.x];
    let size = (piece.w >> 8u) & 255;
    let along = vec2((piece.w >> 16u) & 255, piece.w >> 24u) - 1;
    for (var plane = 0; plane < job.planes; plane++) {
        var bits = 0u;
        if along.y == 0 {
            let row = cells_at(piece.x + min(along.x, 0) * (size - 1), piece.y, plane);
            bits = select(row, reverseBits(row) >> u32(32 - size), along.x < 0);
        } else {
            for (var i = 0; i < size; i++) {
                bits |= ((word_at(piece.x, piece.y + i * along.y, plane) >> u32(piece.x & 31)) & 1u) << u32(i);
            }
        }
        let word = ((piece.z >> 2u) * job.planes + plane) * 4 + (piece.z & 3);
        atomicOr(&words[word], (bits & low_bits(size)) << u32(piece.w & 255));
    }
}
