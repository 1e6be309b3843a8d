// Draws the texels that colour.wgsl has coloured onto the screen, as cells of their lattice's shape. It writes sRGB
// values with premultiplied alpha, as egui does.
//
// src/render/canvas.rs puts the constants in front of this text. They are constants because a software adapter runs
// both sides of every branch.

struct Canvas {
    // The texel coordinates of the pixel at (0, 0), and their change for a pixel across and a pixel down.
    origin: vec2<f32>,
    across: vec2<f32>,
    down: vec2<f32>,
    // Multiplying texel coordinates by this gives coordinates in the glow's texture.
    glow_scale: vec2<f32>,
    // The grid's left, top, right and bottom, in texel coordinates.
    grid: vec4<f32>,
    // With an alpha of zero, there are no lines.
    line_colour: vec4<f32>,
    // An overlay's background is transparent.
    background_colour: vec4<f32>,
    edge_colour: vec4<f32>,
    outside_colour: vec4<f32>,
    // The pixels across one texel.
    size: f32,
    // Of an overlay's icons.
    opacity: f32,
    // Of the first cell's x + y.
    parity: u32,
    icon_side: u32,
}

@group(0) @binding(0) var<uniform> canvas: Canvas;
@group(0) @binding(1) var colours: texture_2d<f32>;
@group(0) @binding(2) var glow: texture_2d<f32>;
@group(0) @binding(3) var bilinear: sampler;
@group(0) @binding(4) var values: texture_2d<u32>;
// The icons are ordered by state, in rows of 16.
@group(0) @binding(5) var icons: texture_2d<f32>;

const SINE_60 = 0.8660254;

fn over(top: vec4<f32>, bottom: vec4<f32>) -> vec4<f32> {
    return top + bottom * (1.0 - top.a);
}

// Small texels are weighted by the area of the pixel that they cover, so nothing shimmers.
fn small_cells(place: vec2<f32>) -> vec4<f32> {
    let corner = round(place);
    let weighted = corner + clamp((place - corner) * canvas.size, vec2(-0.5), vec2(0.5));
    return textureSampleLevel(colours, bilinear, weighted / vec2<f32>(textureDimensions(colours)), 0.0);
}

// 1 within the raster, and 0 beyond it.
fn raster_mask(place: vec2<f32>) -> f32 {
    return f32(all(place >= vec2(0.0)) && all(place < vec2<f32>(textureDimensions(colours))));
}

// From the middle of a cell, in columns as they stand on the screen. src/render/lattice.rs has the same shapes.
fn offset_from(cell: vec2<f32>, place: vec2<f32>) -> vec2<f32> {
    let offset = place - cell - 0.5;
    if IS_TRIANGULAR {
        // As if it pointed down.
        let points_up = ((i32(cell.x) + i32(cell.y) + i32(canvas.parity)) & 1) == 1;
        return vec2(offset.x, 2.0 * SINE_60 * select(offset.y, -offset.y, points_up));
    }
    return select(offset, vec2(offset.x - 0.5 * offset.y, SINE_60 * offset.y), IS_HEXAGONAL);
}

// The pixels from here to the cell's border.
fn depth_in_cell(offset: vec2<f32>) -> f32 {
    let away = abs(offset);
    if IS_TRIANGULAR {
        let from_base = SINE_60 + offset.y;
        return min(from_base, SINE_60 * (1.0 - away.x) - 0.5 * from_base) * canvas.size;
    }
    return (0.5 - max(away.x, select(away.y, 0.5 * away.x + SINE_60 * away.y, IS_HEXAGONAL))) * canvas.size;
}

fn cell_under(place: vec2<f32>) -> vec2<f32> {
    if !IS_HEXAGONAL && !IS_TRIANGULAR {
        return floor(place);
    }
    var first = vec2(floor(place.x - 0.5), floor(place.y));
    var second = first + vec2(1.0, 0.0);
    if IS_HEXAGONAL {
        let row = floor(place.y - 0.5);
        first = vec2(floor(place.x - 0.5 * (place.y - row - 0.5)), row);
        second = vec2(floor(place.x - 0.5 * (place.y - row - 1.5)), row + 1.0);
    }
    return select(second, first, depth_in_cell(offset_from(first, place)) >= depth_in_cell(offset_from(second, place)));
}

fn cell_cover(offset: vec2<f32>) -> f32 {
    if IS_HEXAGONAL || IS_TRIANGULAR {
        return saturate(depth_in_cell(offset) + 0.5 - 0.03 * canvas.size);
    }
    let radius = 0.2;
    return saturate(0.5 + (radius - length(max(abs(offset) - 0.47 + radius, vec2(0.0)))) * canvas.size);
}

fn icon_at(state: u32, offset: vec2<f32>) -> vec4<f32> {
    var sum = vec4(0.0);
    for (var sample = 0u; sample < 4u; sample++) {
        let within = offset + 0.5 + (vec2<f32>(vec2(sample & 1u, sample >> 1u)) - 0.5) * 0.5 / canvas.size;
        let pixel = min(vec2<u32>(saturate(within) * f32(canvas.icon_side)), vec2(canvas.icon_side - 1u));
        sum += textureLoad(icons, vec2(state & 15u, state >> 4u) * canvas.icon_side + pixel, 0);
    }
    return sum * 0.25 * canvas.opacity;
}

fn large_cell(cell: vec2<f32>, place: vec2<f32>, background: vec4<f32>) -> vec4<f32> {
    let offset = offset_from(cell, place);
    let texel = min(vec2<u32>(vec2<i32>(cell)), textureDimensions(colours) - 1u);
    let line = saturate(1.0 - depth_in_cell(offset)) * canvas.line_colour.a;
    let behind = mix(background, vec4(canvas.line_colour.rgb, 1.0), line);
    if HAS_ICONS {
        return over(icon_at(textureLoad(values, texel, 0).r, offset) * raster_mask(cell), behind);
    }
    let colour = textureLoad(colours, texel, 0) * raster_mask(cell);
    // A trail is faint, and fills its whole cell. Only what is solid takes the shape of a live cell.
    let solidity = select(saturate(2.0 * colour.a - 1.0), 1.0, IS_OVERLAY);
    return over(colour * mix(1.0, cell_cover(offset), solidity), behind);
}

@fragment
fn draw(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let place = canvas.origin + pixel.x * canvas.across + pixel.y * canvas.down;
    var background = canvas.background_colour;
    if HAS_GLOW {
        background = over(textureSampleLevel(glow, bilinear, place * canvas.glow_scale, 0.0) * raster_mask(place), background);
    }
    var colour: vec4<f32>;
    // The grid's edge is judged from this position, so that hexagons and triangles at the edge stay whole.
    var judged = place;
    if IS_CLOSE {
        let cell = cell_under(place);
        colour = large_cell(cell, place, background);
        judged = select(place, cell + 0.5, IS_HEXAGONAL || IS_TRIANGULAR);
    } else {
        colour = over(small_cells(place) * raster_mask(place), background);
    }
    let beyond = max(canvas.grid.xy - judged, judged - canvas.grid.zw) * canvas.size;
    let distance = max(beyond.x, beyond.y);
    let outside = mix(canvas.edge_colour, canvas.outside_colour, saturate(distance - 1.5)) * f32(!IS_OVERLAY);
    return mix(colour, outside, saturate(distance + 0.5));
}
