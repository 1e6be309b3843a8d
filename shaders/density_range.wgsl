// Measures the densities of a zoomed-out raster from a lattice of samples, and writes them to a single texel.
// `DensityRange` in src/render/far_view.rs computes the same figures for exported pictures.

@group(0) @binding(0) var values: texture_2d<u32>;

const SAMPLES_ACROSS = 48u;

// The result holds the bits of three floats: the low density, the high density, and how crowded the view is.
@fragment
fn measure() -> @location(0) vec4<u32> {
    let size = textureDimensions(values);
    var occupied = 0u;
    var sum = 0u;
    var sum_of_squares = 0u;
    for (var sample = 0u; sample < SAMPLES_ACROSS * SAMPLES_ACROSS; sample++) {
        let position = vec2(sample % SAMPLES_ACROSS, sample / SAMPLES_ACROSS);
        let density = textureLoad(values, (2u * position + 1u) * size / (2u * SAMPLES_ACROSS), 0).r;
        occupied += min(density, 1u);
        sum += density;
        sum_of_squares += density * density;
    }
    let count = f32(max(occupied, 1u));
    let mean = f32(sum) / count;
    let deviation = sqrt(max(f32(sum_of_squares) / count - mean * mean, 0.0));
    let low = max(mean - 2.0 * deviation - 1.0, 0.0);
    let high = max(mean + 2.0 * deviation, 1.0);
    let occupancy = f32(occupied) / f32(SAMPLES_ACROSS * SAMPLES_ACROSS);
    let crowding = saturate((occupancy - SPARSE_OCCUPANCY) / (CROWDED_OCCUPANCY - SPARSE_OCCUPANCY));
    return bitcast<vec4<u32>>(vec4(low, high, crowding, 0.0));
}
