// Returns one bit of the phase in space of 32 cells in row `y`, the first of which is in an even column.
//
// `job.phase_patterns` has two bits, for an even and an odd column, for each bit of the phase and each parity of `y`.
fn phase_word(bit: u32, y: i32) -> u32 {
    return extractBits(job.phase_patterns, 4u * bit + 2u * u32(y & 1), 2u) * 0x55555555u;
}

