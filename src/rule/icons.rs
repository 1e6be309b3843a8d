//! Small pictures that stand for states when cells are large.

use super::colour::Colour;
use std::panic::UnwindSafe;
use std::sync::{Arc, LazyLock};

/// Red, green and blue, premultiplied by the alpha that follows them.
pub(crate) type Pixel = [u8; 4];

/// The side of the icons that are drawn by a formula.
const DRAWN_SIDE: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Icons {
    pub side: usize,
    /// Row by row, for one state after another from state 0.
    pub pixels: Vec<Pixel>,
}

type IconFactory = Box<dyn FnOnce() -> Option<Icons> + Send + UnwindSafe>;

/// Icons that are drawn on first use, because drawing them takes longer than a short simulation.
#[derive(Clone, Debug, Default)]
pub(crate) struct LazyIcons(Option<Arc<LazyLock<Option<Icons>, IconFactory>>>);

impl LazyIcons {
    pub(super) fn new(make: impl FnOnce() -> Option<Icons> + Send + UnwindSafe + 'static) -> Self {
        Self(Some(Arc::new(LazyLock::new(Box::new(make)))))
    }

    pub(crate) fn get(&self) -> Option<&Icons> {
        LazyLock::force(self.0.as_ref()?).as_ref()
    }
}

impl PartialEq for LazyIcons {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl Eq for LazyIcons {}

impl Icons {
    pub(super) fn from_fn(side: usize, states: usize, pixel: impl Fn(usize, usize, usize) -> Pixel) -> Self {
        let at = |index: usize| match index / (side * side) {
            0 => [0; 4],
            state => pixel(state, index % side, index / side % side),
        };
        Self { side, pixels: (0..states * side * side).map(at).collect() }
    }

    /// Draws icons from a formula. `colour_at` receives a state and a position, with x and y from -1 to 1.
    pub(super) fn drawn(states: usize, colour_at: impl Fn(usize, f32, f32) -> Option<Colour>) -> Self {
        Self::from_fn(DRAWN_SIDE, states, |state, x, y| {
            let position = |pixel: usize, within: f32| (pixel as f32 + within) * 2.0 / DRAWN_SIDE as f32 - 1.0;
            let samples = [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)];
            mean(samples.map(|(dx, dy)| colour_at(state, position(x, dx), position(y, dy)).map_or([0; 4], opaque)))
        })
    }

    /// The pixel of a state's icon at a position within the cell, with x and y from 0 to 1.
    pub(crate) fn at(&self, state: u8, position: [f32; 2]) -> Pixel {
        let [x, y] = position.map(|along| ((along * self.side as f32) as usize).min(self.side - 1));
        self.pixels.get((usize::from(state) * self.side + y) * self.side + x).copied().unwrap_or_default()
    }
}

pub(super) fn opaque([red, green, blue]: Colour) -> Pixel {
    [red, green, blue, u8::MAX]
}

pub(crate) fn mean(samples: [Pixel; 4]) -> Pixel {
    std::array::from_fn(|channel| (samples.iter().map(|pixel| u16::from(pixel[channel])).sum::<u16>() / 4) as u8)
}

/// Returns whether a position lies on an arrow that points along `(dx, dy)`.
pub(super) fn is_on_arrow((dx, dy): (i64, i64), x: f32, y: f32) -> bool {
    let ahead = x * dx as f32 + y * dy as f32;
    let aside = (x * dy as f32 - y * dx as f32).abs();
    let is_on_head = ahead > 0.0 && aside < 0.85 - ahead;
    is_on_head || (-0.85..=0.0).contains(&ahead) && aside < 0.26
}
