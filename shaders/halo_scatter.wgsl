// Writes the gathered words to the texels of a halo, and clears them for the next time.

struct Job {
    grid_left: i32, grid_top: i32, grid_right: i32, grid_bottom: i32,
    plane_rows: i32, planes: i32,
    walls_are_alive: u32,
    count: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var next: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(2) var<storage> places: array<vec2<i32>>;
@group(0) @binding(3) var<storage, read_write> texels: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= job.count {
        return;
    }
    let place = places[id.x];
    let is_in_grid_rows = place.y >= job.grid_top && place.y < job.grid_bottom;
    // These are the cells beyond the grid that are held alive. They have state 1, so only the first plane gets them.
    var wall = vec4(0u);
    for (var word = 0; word < 4; word++) {
        let inside = select(0u, column_mask(place.x * 128 + word * 32, job.grid_left, job.grid_right), is_in_grid_rows);
        wall[word] = ~inside * job.walls_are_alive;
    }
    for (var plane = 0; plane < job.planes; plane++) {
        let index = i32(id.x) * job.planes + plane;
        textureStore(next, place + vec2(0, plane * job.plane_rows), texels[index] | wall);
        texels[index] = vec4(0u);
        wall = vec4(0u);
    }
}
