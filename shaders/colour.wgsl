// Gives each texel of a raster its colour, with premultiplied alpha, for canvas.wgsl to lay over the background.
// It runs once for each new raster, and keeps the age, the heat and the trail of each texel in a history texture.
// src/render/shading.rs computes the same colours for exported pictures.
//
// src/render/layer_textures.rs puts the constants in front of this text. The switches are constants because a
// software adapter runs both sides of every branch.

struct Colouring {
    // The texel of `values` that the first texel shows, and its change for a texel across and a texel down.
    source_origin: vec2<i32>,
    source_across: vec2<i32>,
    source_down: vec2<i32>,
    // Where the first texel lies in the earlier textures.
    earlier_origin: vec2<i32>,
    // The first cell's coordinates mod 255.
    residue: vec2<u32>,
    // The fields of `BroadHue`.
    hue_origin: f32,
    hue_step: f32,
    // The generations since the earlier textures were made, up to 255.
    elapsed: u32,
    // The share of a trail that remains, out of 256.
    trail_retention: u32,
    // How far a colour moves from the earlier one towards the new one.
    blend: f32,
    // Of an overlay.
    opacity: f32,
}

@group(0) @binding(0) var<uniform> colouring: Colouring;
@group(0) @binding(1) var values: texture_2d<u32>;
@group(0) @binding(2) var palette: texture_2d<f32>;
// For each texel: its value, its afterglow and its trail.
@group(0) @binding(3) var earlier_history: texture_2d<u32>;
@group(0) @binding(4) var earlier_colours: texture_2d<f32>;
@group(0) @binding(5) var density_range: texture_2d<u32>;

// The rows of the palette.
const LIVE = 0u;
const DEAD = 1u;
const STATES = 2u;
const HUES = 3u;
const TRAILS = 4u;

fn palette_colour(entry: vec2<u32>) -> vec4<f32> {
    return textureLoad(palette, entry, 0);
}

fn value_at(texel: vec2<i32>) -> u32 {
    let source = colouring.source_origin + texel.x * colouring.source_across + texel.y * colouring.source_down;
    return textureLoad(values, min(vec2<u32>(source), textureDimensions(values) - 1u), 0).r;
}

// The remainder by 255. It needs no division, because 256 leaves a remainder of one.
fn residue(number: u32) -> u32 {
    var sum = (number >> 16u) + (number & 0xffffu);
    sum = (sum >> 8u) + (sum & 0xffu);
    sum = (sum >> 8u) + (sum & 0xffu);
    return select(sum, sum - 255u, sum >= 255u);
}

fn broad_hue(texel: vec2<i32>) -> u32 {
    let along = colouring.hue_origin + colouring.hue_step * f32(2 * texel.x + texel.y);
    return u32(255.0 * fract(MIDDLE_HUE + HUE_PER_DOUBLING * sign(along) * log2(1.0 + abs(along))));
}

// The palette's entry for a texel that is not empty.
fn occupied_entry(texel: vec2<i32>, value: u32, afterglow: u32) -> vec2<u32> {
    var entry = vec2(afterglow, LIVE);
    if !HAS_AFTERGLOW {
        if IS_FAR {
            return vec2(broad_hue(texel), HUES);
        }
        // A raster is small enough that the product fits.
        let cell = colouring.residue + vec2<u32>(texel);
        entry.x = residue(select(cell.x * cell.y, 2u * cell.x + cell.y, IS_SMOOTH));
    }
    return select(entry, vec2(value, STATES), value > 1u && !IS_FAR);
}

fn is_live(value: u32) -> bool {
    return select(value == 1u, value != 0u, IS_FAR);
}

// `Afterglow::update` has the same formulas.
fn next_afterglow(afterglow: u32, before: u32, now: u32, elapsed: u32) -> u32 {
    if IS_AGE_THEME {
        return select(0u, min(afterglow + elapsed, 255u), is_live(before) && is_live(now));
    }
    if IS_TRAILS_THEME {
        let faded = select(select(0u, afterglow, before == 0u), afterglow * 15u / 16u, elapsed > 0u);
        return select(faded, 255u, now != 0u);
    }
    if IS_HEAT_THEME {
        return select(afterglow, afterglow * 31u / 32u + select(0u, 8u, before != now), elapsed > 0u);
    }
    return 0u;
}

// A cell that was erased, rather than one that died, leaves no trail.
fn next_trail(trail: u32, before: u32, now: u32, elapsed: u32) -> u32 {
    let faded = select((trail * colouring.trail_retention) >> 8u, 0u, elapsed == 0u && is_live(before));
    return select(faded, 255u, is_live(now));
}

fn far_opacity(density: u32) -> f32 {
    let range = bitcast<vec4<f32>>(textureLoad(density_range, vec2(0), 0));
    let sparse = mix(LEAST_SPARSE_OPACITY, 1.0, f32(density) / 255.0);
    let fitted = mix(LEAST_FITTED_OPACITY, 1.0, saturate((f32(density) - range.x) / (range.y - range.x)));
    return mix(sparse, fitted, range.z);
}

struct ColourAndHistory {
    @location(0) colour: vec4<f32>,
    @location(1) history: vec4<u32>,
}

@fragment
fn world(@builtin(position) pixel: vec4<f32>) -> ColourAndHistory {
    let texel = vec2<i32>(pixel.xy);
    let value = value_at(texel);
    let earlier_size = textureDimensions(earlier_history);
    let is_known = all(vec2<u32>(texel + colouring.earlier_origin) < earlier_size);
    let earlier_texel = min(vec2<u32>(texel + colouring.earlier_origin), earlier_size - 1u);
    let elapsed = select(0u, colouring.elapsed, is_known);
    var history = vec4(value, 0u, 0u, 0u);
    if HAS_AFTERGLOW || HAS_TRAILS {
        let earlier = textureLoad(earlier_history, earlier_texel, 0) * u32(is_known);
        history.y = next_afterglow(earlier.y, earlier.x, value, elapsed);
        history.z = next_trail(earlier.z, earlier.x, value, elapsed);
    }

    var entry = occupied_entry(texel, value, history.y);
    var opacity = 1.0;
    if IS_FAR {
        opacity = far_opacity(value);
    }
    var trail_opacity = 0.0;
    if HAS_TRAILS {
        trail_opacity = TRAIL_OPACITY * f32(history.z) / 255.0;
        if !IS_SMOOTH {
            entry = select(entry, vec2(broad_hue(texel), TRAILS), value == 0u);
        }
    }
    var colour = palette_colour(entry) * select(opacity, trail_opacity, value == 0u);
    if HAS_AFTERGLOW {
        // With no alpha, this adds to the background.
        let added = max(palette_colour(vec2(history.y, DEAD)) - palette_colour(vec2(0u, DEAD)), vec4(0.0));
        colour += added * (1.0 - colour.a);
    }
    if BLENDS {
        let earlier = textureLoad(earlier_colours, earlier_texel, 0);
        let distance = abs(colour - earlier);
        // Without the least step, rounding to a byte would stop a colour short of its goal.
        let step = min(distance, max(distance * colouring.blend, vec4(1.0 / 255.0)));
        colour = select(colour, earlier + sign(colour - earlier) * step, is_known);
    }
    return ColourAndHistory(colour, history);
}

@fragment
fn overlay(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let texel = vec2<i32>(pixel.xy);
    let value = value_at(texel);
    let entry = select(occupied_entry(texel, value, 0u), vec2(0u, DEAD), ERASES);
    return palette_colour(entry) * colouring.opacity * f32(value != 0u);
}
