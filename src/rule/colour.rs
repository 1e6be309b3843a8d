//! The colours that rules give their states.

pub(crate) type Colour = [u8; 3];

pub(crate) const fn rgb(hex: u32) -> Colour {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
}

/// The background of the dark themes, and of a rule that defines no colour for state 0.
pub(crate) const NIGHT: u32 = 0x0f_11_18;

/// The colour of a state for which the rule defines none. Consecutive states get hues that are far apart.
pub(super) fn default_colour(state: usize) -> Colour {
    const GOLDEN_ANGLE_IN_TURNS: f32 = 0.381_966;
    if state == 0 {
        return rgb(NIGHT);
    }
    let hue = 0.43 + GOLDEN_ANGLE_IN_TURNS * (state - 1) as f32;
    [0.0, 1.0, 2.0].map(|channel: f32| (165.0 + 85.0 * (std::f32::consts::TAU * (hue - channel / 3.0)).cos()) as u8)
}

/// A colour on a scale from dark violet at 0, through red and orange, to pale yellow at 1.
pub(super) fn glowing(fraction: f32) -> Colour {
    const STOPS: [u32; 5] = [0x1c_14_4e, 0x6b_21_8c, 0xd1_3d_6e, 0xfa_8e_42, 0xfc_ec_a8];
    let position = fraction.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let stop = (position as usize).min(STOPS.len() - 2);
    let [from, to] = [STOPS[stop], STOPS[stop + 1]].map(|colour| rgb(colour).map(f32::from));
    [0, 1, 2].map(|channel| (from[channel] + (to[channel] - from[channel]) * (position - stop as f32)) as u8)
}
