//! Langton's ant, on any number of colours. It turns by the colour under it, moves that colour on by
//! one, and steps forward. Ants that step onto the same cell vanish.
//!
//! The first states are the bare colours. Each colour then has four for an ant that has just arrived on it.

use crate::rule::colour::{Colour, default_colour, rgb};
use crate::rule::diagram::Diagram;
use crate::rule::icons::{Icons, LazyIcons, is_on_arrow};
use crate::rule::tabled::error::RuleFileError;
use crate::rule::tabled::loaded::Tabled;

const HEADINGS: [((i64, i64), &str); 4] = [((0, -1), "north"), ((1, 0), "east"), ((0, 1), "south"), ((-1, 0), "west")];
/// As many as leave room for their ants within 256 states.
const MOST_COLOURS: usize = 51;
const ANT: Colour = rgb(0xff_46_50);

/// `turns` has `l`, `r`, `n` for none or `u` for a U-turn, for each colour.
pub(super) fn rule(name: String, turns: &str) -> Result<Tabled, RuleFileError> {
    let colours = turns.len();
    if !(2..=MOST_COLOURS).contains(&colours) {
        return Err(RuleFileError::AntTurnCount { limit: MOST_COLOURS });
    }
    let quarter_turns: Vec<usize> = turns.chars().map(|turn| "nrul".find(turn).unwrap_or(0)).collect();
    let ant_of = move |state: usize| state.checked_sub(colours).map(|ant| (ant / 4, ant % 4));
    // The neighbour that an ant with each heading comes from.
    let behind = HEADINGS.map(|((dx, dy), _)| (-dx, -dy));
    let arrives = |_, heading: usize, state: u8| {
        ant_of(state.into()).is_some_and(|(colour, was)| (was + quarter_turns[colour]) % 4 == heading)
    };
    let next = |state: u8, arrivals: [bool; 4]| {
        let colour = ant_of(state.into()).map_or(state.into(), |(colour, _)| (colour + 1) % colours);
        match (0..4).filter(|&heading| arrivals[heading]).collect::<Vec<_>>()[..] {
            [heading] => (colours + 4 * colour + heading) as u8,
            _ => colour as u8,
        }
    };
    let described = |state: usize| match ant_of(state) {
        Some((colour, heading)) => (format!("ant on colour {colour}, facing {}", HEADINGS[heading].1), ANT),
        None => (format!("colour {state}"), default_colour(state)),
    };
    let colour_at = move |state, x: f32, y: f32| match ant_of(state) {
        Some((_, heading)) if is_on_arrow(HEADINGS[heading].0, x, y) => Some(ANT),
        ant => Some(default_colour(ant.map_or(state, |(colour, _)| colour))).filter(|_| x.abs().max(y.abs()) < 0.94),
    };
    let icons = LazyIcons::new(move || Some(Icons::drawn(5 * colours, colour_at)));
    let diagram = Diagram::from_fn(5 * colours as u16, behind, arrives, next);
    Ok(Tabled::built_in(name, diagram, (0..5 * colours).map(described).collect(), icons))
}
