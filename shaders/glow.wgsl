// Makes the glow around cells in two passes. `reduce` shrinks the picture of the cells by averaging each square of
// REDUCTION by REDUCTION texels, and `blur` blurs the result.
// src/render/glow.rs computes the same for exported pictures, and supplies the constants.

@group(0) @binding(0) var colours: texture_2d<f32>;

// Returns transparent black outside the texture. A negative coordinate becomes a huge unsigned one, so it is outside.
fn colour_at(texel: vec2<i32>) -> vec4<f32> {
    let size = textureDimensions(colours);
    let colour = textureLoad(colours, min(vec2<u32>(texel), size - 1u), 0);
    return select(vec4(0.0), colour, all(vec2<u32>(texel) < size));
}

@fragment
fn reduce(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let side = i32(REDUCTION);
    var sum = vec4(0.0);
    for (var y = 0; y < side; y++) {
        for (var x = 0; x < side; x++) {
            sum += colour_at(vec2<i32>(pixel.xy) * side + vec2(x, y));
        }
    }
    return sum / f32(side * side);
}

// The binomial weights 1, 4, 6, 4 and 1, out of 16.
fn weight(offset: i32) -> f32 {
    return select(select(1.0, 4.0, abs(offset) == 1), 6.0, offset == 0) / 16.0;
}

@fragment
fn blur(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    var sum = vec4(0.0);
    for (var y = -2; y <= 2; y++) {
        for (var x = -2; x <= 2; x++) {
            sum += weight(x) * weight(y) * colour_at(vec2<i32>(pixel.xy) + vec2(x, y));
        }
    }
    // The alpha is high where cells are crowded, and the glow is weakened there.
    return sum * GLOW_GAIN / (1.0 + GLOW_CROWD_DIMMING * sum.a);
}
