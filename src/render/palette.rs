//! A theme as tables of sRGB colours. `shaders/colour.wgsl` reads the same tables in the same way.

use super::theme::Theme;
pub(crate) use crate::rule::colour::Colour;
use crate::rule::colour::{self, rgb};
use crate::rule::look::{Colouring, Look};
use num_bigint::BigInt;
use num_integer::Integer;
use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) type Table = [Colour; 256];

const WHITE: Colour = [255; 3];
const DARK_BACKGROUND: Colour = rgb(colour::NIGHT);
const LIGHT_BACKGROUND: Colour = rgb(0xf7_f6_f1);
/// Each rainbow ends with its first colour, so that it can be repeated.
const RAINBOW: [u32; 6] = [0x5e_ea_b4, 0x5a_b8_ff, 0xb4_8c_ff, 0xff_7f_b0, 0xff_c8_5c, 0x5e_ea_b4];
const DEEP_RAINBOW: [u32; 6] = [0x2e_e6_a8, 0x38_a0_ff, 0xa8_78_ff, 0xff_5c_a0, 0xff_b8_38, 0x2e_e6_a8];
const DARK_RAINBOW: [u32; 6] = [0x00_6e_50, 0x12_50_b4, 0x62_2a_b8, 0xb0_18_5c, 0x8c_4e_00, 0x00_6e_50];

/// The colours that the user has picked in place of the theme's and the rule's.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PickedColours {
    pub background: Option<Colour>,
    pub live: Option<Colour>,
    pub states: BTreeMap<u8, Colour>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Palette {
    pub theme: Theme,
    pub look: Arc<Look>,
    /// The colours of state 1. The index is x·y or 2x + y mod 255, or the afterglow in a theme that has one.
    pub live: Table,
    /// The colours of state 0. The index is the afterglow.
    pub dead: Table,
    /// The colour of each state. Entry 1 is used for live cells in pickers and previews.
    pub states: Table,
    /// The colours of a texel that covers many cells. The index is the broad hue of its coordinates.
    pub hues: Table,
    /// The colours of trails. The index is the broad hue of their coordinates.
    pub trails: Table,
    /// The colours of a texel that covers many cells, if the contrast is not fitted to the picture. The index is the
    /// density.
    pub far: Table,
}

pub(crate) fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|channel| (f32::from(from[channel]) * (1.0 - share) + f32::from(to[channel]) * share).round() as u8)
}

fn along(stops: &[u32], share: f32) -> Colour {
    let place = share.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
    let first = (place as usize).min(stops.len() - 2);
    mix(rgb(stops[first]), rgb(stops[first + 1]), place - first as f32)
}

/// Returns a gradient through the stops. A `curve` below 1 gives more of the colours to low values.
fn ramp(stops: &[u32], curve: f32) -> Table {
    std::array::from_fn(|index| along(stops, (index as f32 / 255.0).powf(curve)))
}

/// Returns the contrast ratio of WCAG, from 1 to 21.
pub(crate) fn contrast(a: Colour, b: Colour) -> f32 {
    let [a, b] = [a, b].map(|colour| {
        let [red, green, blue] = colour.map(|value| ((f32::from(value) / 255.0 + 0.055) / 1.055).powf(2.4));
        0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
    });
    a.max(b) / a.min(b)
}

/// Returns the colour of the cells whose x·y leaves this remainder when divided by 255.
fn exact(product: usize) -> Colour {
    [1_234_567, 7_654_321, 9_876_543].map(|factor: usize| (product * (factor % 255) % 255) as u8)
}

/// Returns the same hue at full brightness, mixed with white until it stands out on the dark background.
fn brightened(colour: Colour) -> Colour {
    let brightest = u32::from(colour.into_iter().max().unwrap_or(0));
    let full = colour.map(|value| (u32::from(value) * 255).checked_div(brightest).unwrap_or(235) as u8);
    (1..20)
        .map(|step| mix(full, WHITE, step as f32 / 20.0))
        .find(|&paled| contrast(paled, DARK_BACKGROUND) >= 5.5)
        .unwrap_or(WHITE)
}

/// Returns the colours of states 2 and up.
fn higher_state(theme: Theme, look: &Look, state: usize) -> Colour {
    let is_light = matches!(theme, Theme::CoordinateExact | Theme::Contrast);
    let is_safe = theme == Theme::ColourBlind;
    let listed = |colours: [u32; 5]| rgb(colours[(state - 2).min(4)]);
    match &look.colouring {
        Colouring::Own(colours) => colours.get(state).copied().unwrap_or(WHITE),
        Colouring::Fading => {
            let decay = (state - 2) as f32 / (look.states() as f32 - 3.0).max(1.0);
            match () {
                () if is_light => along(&[0xe0_5a_1e, 0xe8_a0_50, 0xb4_c4_e4], decay),
                () if is_safe => along(&[0x3d_8f_d1, 0x1f_5f_9e, 0x1b_33_5c], decay),
                () => along(&[0xc2_41_6b, 0x6e_33_9e, 0x23_2c_6b], decay),
            }
        }
        _ if is_light => listed([0xb4_c8_f0, 0x1a_8f_4a, 0xe0_40_40, 0xd0_90_00, 0x80_80_80]),
        // From Okabe and Ito's set.
        _ if is_safe => listed([0x00_4a_78, 0x56_b4_e9, 0xd5_5e_00, 0xff_ff_ff, 0x77_77_77]),
        _ => listed([0x24_34_80, 0xf4_f4_ff, 0xe0_45_55, 0xff_d8_40, 0x70_76_84]),
    }
}

fn is_light(colour: Colour) -> bool {
    contrast(colour, WHITE) < contrast(colour, [0; 3])
}

fn rainbow_on(background: Colour) -> Table {
    ramp(if is_light(background) { &DARK_RAINBOW } else { &DEEP_RAINBOW }, 1.0)
}

impl Palette {
    pub(super) const ROWS: usize = 5;

    /// The tables in the order in which the shader has them.
    pub(super) fn rows(&self) -> [&Table; Self::ROWS] {
        [&self.live, &self.dead, &self.states, &self.hues, &self.trails]
    }

    pub(crate) fn new(theme: Theme, look: &Arc<Look>) -> Self {
        const MINT: Colour = rgb(0x5e_ea_b4);
        // In a rule with other live states, state 1 has a single colour, so that the states can be told apart.
        let has_other_live_states = look.colouring == Colouring::Marks;
        let (live, dead) = match theme {
            _ if let Colouring::Own(colours) = &look.colouring => ([colours[1]; 256], [colours[0]; 256]),
            Theme::Coordinate | Theme::Smooth if has_other_live_states => ([MINT; 256], [DARK_BACKGROUND; 256]),
            Theme::Coordinate => (std::array::from_fn(|product| brightened(exact(product))), [DARK_BACKGROUND; 256]),
            Theme::CoordinateExact => (std::array::from_fn(exact), [LIGHT_BACKGROUND; 256]),
            Theme::Smooth => (ramp(&RAINBOW, 1.0), [DARK_BACKGROUND; 256]),
            Theme::OneColour => ([MINT; 256], [DARK_BACKGROUND; 256]),
            Theme::Age => (
                ramp(&[0xff_f7_c8, 0xff_e0_66, 0xff_8a_4c, 0xe0_4f_9a, 0x8d_6b_ff, 0x4a_8c_ff], 0.35),
                [DARK_BACKGROUND; 256],
            ),
            Theme::Trails => ([rgb(0xe6_ff_fa); 256], ramp(&[0x0f_11_18, 0x25_1f_5c, 0x1f_55_9e, 0x1c_a3_b8], 1.0)),
            Theme::Heat => (
                ramp(&[0x8f_9f_c8, 0xff_b3_6b, 0xff_f6_d0], 0.6),
                ramp(&[0x0f_11_18, 0x42_14_5c, 0xa3_25_5a, 0xe8_60_22], 0.7),
            ),
            Theme::Contrast => ([[0; 3]; 256], [WHITE; 256]),
            Theme::ColourBlind => ([rgb(0xf0_e4_42); 256], [DARK_BACKGROUND; 256]),
        };
        // Even the thinnest density is bright, so that a lone glider never vanishes.
        let far = match theme {
            _ if is_light(dead[0]) => ramp(&[0x6a_6f_7c, 0x20_22_28, 0], 0.5),
            Theme::ColourBlind => ramp(&[0x3d_8f_d1, 0xf0_e4_42, 0xff_ff_ff], 0.6),
            _ => ramp(&[0x7c_6c_f0, 0x45_b8_f0, 0x6e_f0_b8, 0xff_e9_8a, 0xff_ff_ff], 0.7),
        };
        let states = std::array::from_fn(|state| match (state, theme) {
            (0, _) => dead[0],
            (1, Theme::Coordinate) if look.colouring == Colouring::Fading => MINT,
            (1, _) => live[0],
            _ => higher_state(theme, look, state),
        });
        let has_own_colours = matches!(look.colouring, Colouring::Own(_));
        let follows_coordinates = matches!(theme, Theme::Coordinate | Theme::CoordinateExact | Theme::Smooth);
        // A rule's own colour for state 1 may be too dim to see when zoomed out.
        let hues = if follows_coordinates || has_own_colours { rainbow_on(dead[0]) } else { [live[0]; 256] };
        let trails = if follows_coordinates && !has_own_colours { hues } else { [live[255]; 256] };
        Self { theme, look: look.clone(), live, dead, states, hues, trails, far }
    }

    /// A rule with its own colours keeps them in every theme, so there only the picked states apply.
    pub(crate) fn with_picked(mut self, picked: &PickedColours) -> Self {
        let (background, live) = match self.look.colouring {
            Colouring::Own(_) => (picked.states.get(&0).copied(), picked.states.get(&1).copied()),
            _ => (picked.background, picked.live),
        };
        if let Some(background) = background {
            let old = self.background();
            let on_background =
                |colour: Colour| [0, 1, 2].map(|i| background[i].saturating_add(colour[i].saturating_sub(old[i])));
            self.dead = self.dead.map(on_background);
            self.states[0] = background;
            if self.hues == rainbow_on(old) {
                self.hues = rainbow_on(background);
            }
        }
        if let Some(live) = live {
            for table in [&mut self.live, &mut self.hues, &mut self.trails] {
                table.fill(live);
            }
            self.states[1] = live;
        }
        for (&state, &colour) in picked.states.range(2..) {
            self.states[usize::from(state)] = colour;
        }
        self
    }

    pub(crate) fn has_light_background(&self) -> bool {
        is_light(self.background())
    }

    /// Returns a palette in which all live cells have one colour, so that marks and numbers can be read on them.
    pub(crate) fn muted(&self) -> Self {
        if matches!(self.look.colouring, Colouring::Own(_)) {
            return self.clone();
        }
        Self { live: [self.ink(0.9); 256], dead: [self.background(); 256], ..self.clone() }
    }

    pub(crate) fn background(&self) -> Colour {
        self.dead[0]
    }

    /// Returns a colour for lines and text: the background, moved towards black or white, whichever is further from it.
    pub(crate) fn ink(&self, strength: f32) -> Colour {
        mix(self.background(), if self.has_light_background() { [0; 3] } else { rgb(0xc8_d4_ff) }, strength)
    }
}

/// Returns a coordinate mod 255, which is never negative.
pub(crate) fn residue(coordinate: &BigInt) -> u32 {
    u32::try_from(coordinate.mod_floor(&255.into())).unwrap_or(0)
}
