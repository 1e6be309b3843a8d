// Returns a mask of those of the 32 cells starting at column `x` that lie in the columns from `left` up to `right`.
fn column_mask(x: i32, left: i32, right: i32) -> u32 {
    return low_bits(right - x) & ~low_bits(left - x);
}

fn low_bits(count: i32) -> u32 {
    return select((1u << u32(clamp(count, 0, 31))) - 1u, 0xffffffffu, count >= 32);
}

