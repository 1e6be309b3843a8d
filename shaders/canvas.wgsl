// Colours one raster onto the screen. It writes sRGB values with premultiplied alpha, as egui does.
//
// Set above: IS_CLOSE, HAS_ICONS, IS_FAR, GLOWS, STIRS, IS_SMOOTH, IS_HEXAGONAL, IS_TRIANGULAR, IS_OVERLAY and ERASES.
// They are constants because a software adapter runs both sides of every branch.

struct Look {
    // The texel coordinates of the pixel at (0, 0), and their change for a pixel across and down.
    origin: vec2<f32>,
    across: vec2<f32>,
    down: vec2<f32>,
    // The first cell's coordinates mod 255.
    residue: vec2<u32>,
    // The grid's left, top, right and bottom, in texel coordinates.
    grid: vec4<f32>,
    // With an alpha of zero, there are no lines.
    line_colour: vec4<f32>,
    ground_colour: vec4<f32>,
    edge_colour: vec4<f32>,
    outside_colour: vec4<f32>,
    // The pixels across one texel.
    size: f32,
    // Of an overlay.
    opacity: f32,
    // Of the first cell's x + y.
    parity: u32,
    icon_side: u32,
}

@group(0) @binding(0) var<uniform> look: Look;
@group(0) @binding(1) var values: texture_2d<u32>;
@group(0) @binding(2) var glows: texture_2d<u32>;
@group(0) @binding(3) var palette: texture_2d<f32>;
// By state, in rows of 16.
@group(0) @binding(4) var icons: texture_2d<f32>;

const SINE_60 = 0.8660254;
// Seen from far, a place tends to this colour as its density keeps changing.
const STIRRED = vec4(1.0, 0.55, 0.15, 1.0);
const STIRRED_SHARE = 0.9 / 255.0;

// The palette's rows.
const LIVE = 0u;
const DEAD = 1u;
const STATES = 2u;
const FAR = 3u;

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn byte_at(image: texture_2d<u32>, texel: vec2<i32>) -> u32 {
    let size = textureDimensions(image);
    let value = textureLoad(image, min(vec2<u32>(texel), size - 1u), 0).r;
    return select(0u, value, all(vec2<u32>(texel) < size));
}

fn glow_at(texel: vec2<i32>) -> u32 {
    if !GLOWS {
        return 0u;
    }
    return byte_at(glows, texel);
}

// What shows between and behind the cells.
fn backdrop(texel: vec2<i32>) -> vec4<f32> {
    if IS_OVERLAY {
        return vec4(0.0);
    }
    if !GLOWS {
        return look.ground_colour;
    }
    return textureLoad(palette, vec2(glow_at(texel), DEAD), 0);
}

// As `Palette::colours` has it.
fn colour_of(value: u32, texel: vec2<i32>) -> vec4<f32> {
    let glow = glow_at(texel);
    // A raster is small enough that the product fits.
    let cell = look.residue + (vec2<u32>(texel) & vec2(0x7fffu));
    var entry = vec2(value, FAR);
    if GLOWS {
        entry = vec2(glow, LIVE);
    } else if !IS_FAR {
        entry = vec2(residue(select(cell.x * cell.y, 2u * cell.x + cell.y, IS_SMOOTH)), LIVE);
    }
    entry = select(entry, vec2(value, STATES), value > 1u && !IS_FAR);
    entry = select(entry, vec2(glow, DEAD), value == 0u || ERASES);
    if STIRS {
        return mix(textureLoad(palette, entry, 0), STIRRED, f32(byte_at(glows, texel)) * STIRRED_SHARE);
    }
    return textureLoad(palette, entry, 0) * select(1.0, look.opacity * f32(value != 0u), IS_OVERLAY);
}

fn colour_at(texel: vec2<i32>) -> vec4<f32> {
    return colour_of(byte_at(values, texel), texel);
}

// The remainder by 255, without a division: 256 leaves a remainder of one.
fn residue(number: u32) -> u32 {
    var sum = (number >> 16u) + (number & 0xffffu);
    sum = (sum >> 8u) + (sum & 0xffu);
    sum = (sum >> 8u) + (sum & 0xffu);
    return select(sum, sum - 255u, sum >= 255u);
}

// Small texels are weighted by the area of the pixel that they cover, so nothing shimmers.
fn small_cells(place: vec2<f32>) -> vec4<f32> {
    let corner = round(place);
    let share = saturate((place - corner) * look.size + 0.5);
    let texel = vec2<i32>(corner);
    let above = mix(colour_at(texel - 1), colour_at(texel - vec2(0, 1)), share.x);
    let below = mix(colour_at(texel - vec2(1, 0)), colour_at(texel), share.x);
    return mix(above, below, share.y);
}

// From the middle of a cell, in columns as they stand on the screen. src/render/lattice.rs has the same shapes.
fn offset_from(cell: vec2<f32>, place: vec2<f32>) -> vec2<f32> {
    let offset = place - cell - 0.5;
    if IS_TRIANGULAR {
        // As if it pointed down.
        let points_up = ((i32(cell.x) + i32(cell.y) + i32(look.parity)) & 1) == 1;
        return vec2(offset.x, 2.0 * SINE_60 * select(offset.y, -offset.y, points_up));
    }
    return select(offset, vec2(offset.x - 0.5 * offset.y, SINE_60 * offset.y), IS_HEXAGONAL);
}

// The pixels from here to the cell's border.
fn depth_in_cell(offset: vec2<f32>) -> f32 {
    let away = abs(offset);
    if IS_TRIANGULAR {
        let from_base = SINE_60 + offset.y;
        return min(from_base, SINE_60 * (1.0 - away.x) - 0.5 * from_base) * look.size;
    }
    return (0.5 - max(away.x, select(away.y, 0.5 * away.x + SINE_60 * away.y, IS_HEXAGONAL))) * look.size;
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
        return saturate(depth_in_cell(offset) + 0.5 - 0.03 * look.size);
    }
    let radius = 0.2;
    return saturate(0.5 + (radius - length(max(abs(offset) - 0.47 + radius, vec2(0.0)))) * look.size);
}

fn icon_at(state: u32, offset: vec2<f32>) -> vec4<f32> {
    var sum = vec4(0.0);
    for (var sample = 0u; sample < 4u; sample++) {
        let within = offset + 0.5 + (vec2<f32>(vec2(sample & 1u, sample >> 1u)) - 0.5) * 0.5 / look.size;
        let pixel = min(vec2<u32>(saturate(within) * f32(look.icon_side)), vec2(look.icon_side - 1u));
        sum += textureLoad(icons, vec2(state & 15u, state >> 4u) * look.icon_side + pixel, 0);
    }
    return sum * 0.25 * look.opacity;
}

@fragment
fn fragment(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let place = look.origin + pixel.x * look.across + pixel.y * look.down;
    var colour: vec4<f32>;
    // Where the grid's edge is judged from: hexagons and triangles at the edge stay whole.
    var judged = place;
    if !IS_CLOSE {
        colour = small_cells(place);
    } else {
        let cell = cell_under(place);
        let offset = offset_from(cell, place);
        let texel = vec2<i32>(cell);
        let line = saturate(1.0 - depth_in_cell(offset)) * look.line_colour.a;
        let ground = mix(backdrop(texel), vec4(look.line_colour.rgb, 1.0), line);
        let value = byte_at(values, texel);
        if HAS_ICONS {
            let icon = icon_at(value, offset);
            colour = icon + ground * (1.0 - icon.a);
        } else {
            colour = mix(ground, colour_of(value, texel), cell_cover(offset) * f32(value != 0u));
        }
        judged = select(place, cell + 0.5, IS_HEXAGONAL || IS_TRIANGULAR);
    }
    let beyond = max(look.grid.xy - judged, judged - look.grid.zw) * look.size;
    let distance = max(beyond.x, beyond.y);
    let outside = mix(look.edge_colour, look.outside_colour, saturate(distance - 1.5)) * f32(!IS_OVERLAY);
    return mix(colour, outside, saturate(distance + 0.5));
}
