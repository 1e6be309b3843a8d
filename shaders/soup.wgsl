// Fills the first plane with the same cells as `Soup::word` in src/pattern/soup.rs.

struct Job {
    // The position of the texture's top-left corner on the grid, in words across and rows down.
    first_word: u32, first_y: u32,
    texel_columns: u32,
    first_row: u32, end_row: u32,
    chance: u32, key: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var next: texture_storage_2d<rgba32uint, write>;

const GOLDEN = 0x9e3779b9u;

fn scramble(value: vec4<u32>) -> vec4<u32> {
    let once = (value ^ (value >> vec4(16u))) * 0x85ebca6bu;
    let twice = (once ^ (once >> vec4(13u))) * 0xc2b2ae35u;
    return twice ^ (twice >> vec4(16u));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = vec2(id.x % job.texel_columns, job.first_row + id.x / job.texel_columns);
    if at.y >= job.end_row {
        return;
    }
    let y = job.first_y + at.y;
    let row = scramble(vec4(job.key ^ (y * GOLDEN)));
    let place = scramble(job.first_word + at.x * 4u + vec4(0u, 1u, 2u, 3u) + job.key);
    var bits = vec4(select(0u, 0xffffffffu, job.chance >= 65536u));
    for (var digit = firstTrailingBit(job.chance); digit < 16u; digit++) {
        let random = scramble(scramble((row + digit * GOLDEN) ^ place) + y);
        bits = select(bits & random, bits | random, ((job.chance >> digit) & 1u) == 1u);
    }
    textureStore(next, at, bits);
}
