//! Langton's ant, on any number of colours. The ant turns according to the colour under it, changes that to the next
//! colour, and steps forward. Ants that step onto the same cell vanish.
//!
//! The first states are the colours without an ant. Each colour then has four more states, one for each direction in
//! which an ant can arrive.

use crate::rule::colour::{Colour, default_colour, rgb};
use crate::rule::diagram::Diagram;
use crate::rule::icons::{Icons, LazyIcons, is_on_arrow};
use crate::rule::tabled::error::RuleFileError;
use crate::rule::tabled::loaded::Tabled;

const HEADINGS: [((i64, i64), &str); 4] = [((0, -1), "north"), ((1, 0), "east"), ((0, 1), "south"), ((-1, 0), "west")];
/// Each colour needs five states, and a rule has at most 256.
const MAX_COLOURS: usize = 51;
const ANT: Colour = rgb(0xff_46_50);

/// `turns` has a letter for each colour: `l` for left, `r` for right, `n` for no turn or `u` for a U-turn.
pub(super) fn rule(name: String, turns: &str) -> Result<Tabled, RuleFileError> {
    let colours = turns.len();
    if !(2..=MAX_COLOURS).contains(&colours) {
        return Err(RuleFileError::AntTurnCount { limit: MAX_COLOURS });
    }
    let quarter_turns: Vec<usize> = turns.chars().map(|turn| "nrul".find(turn).unwrap_or(0)).collect();
    let ant_of = move |state: usize| state.checked_sub(colours).map(|ant| (ant / 4, ant % 4));
    // The neighbour that an ant with each heading comes from.
    let behind = HEADINGS.map(|((dx, dy), _)| (-dx, -dy));
    let arrives = |_, heading: usize, state: u8| {
        ant_of(state.into()).is_some_and(|(colour, old_heading)| (old_heading + quarter_turns[colour]) % 4 == heading)
    };
    let next = |state: u8, arrivals: [bool; 4]| {
        let colour = ant_of(state.into()).map_or(state.into(), |(colour, _)| (colour + 1) % colours);
        match (0..4).filter(|&heading| arrivals[heading]).collect::<Vec<_>>()[..] {
            [heading] => (colours + 4 * colour + heading) as u8,
            _ => colour as u8,
        }
    };
    let name_and_colour = |state: usize| match ant_of(state) {
        Some((colour, heading)) => (format!("ant on colour {colour}, facing {}", HEADINGS[heading].1), ANT),
        None => (format!("colour {state}"), default_colour(state)),
    };
    let colour_at = move |state, x: f32, y: f32| match ant_of(state) {
        Some((_, heading)) if is_on_arrow(HEADINGS[heading].0, x, y) => Some(ANT),
        ant if x.abs().max(y.abs()) < 0.94 => Some(default_colour(ant.map_or(state, |(colour, _)| colour))),
        _ => None,
    };
    let icons = LazyIcons::new(move || Some(Icons::drawn(5 * colours, colour_at)));
    let diagram = Diagram::from_fn(5 * colours as u16, behind, arrives, next);
    Ok(Tabled::built_in(name, diagram, (0..5 * colours).map(name_and_colour).collect(), icons))
}
