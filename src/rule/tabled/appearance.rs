//! Reads `@COLORS`, `@NAMES` and `@ICONS`. Invalid lines are ignored, because the rule can run without them.

use super::file::{RuleFile, Section};
use super::xpm;
use crate::rule::colour::{Colour, default_colour};
use crate::rule::icons::{Icons, LazyIcons};
use crate::rule::look::{Colouring, Lattice, Look};
use std::sync::Arc;

const MAX_NAME_LENGTH: usize = 60;

fn default_colours(states: usize) -> Vec<Colour> {
    (0..states).map(default_colour).collect()
}

pub(super) fn plain(states: u16, lattice: Lattice) -> Look {
    let states = usize::from(states);
    Look {
        lattice,
        colouring: if states == 2 { Colouring::Fading } else { Colouring::Own(default_colours(states)) },
        icons: LazyIcons::default(),
        names: vec![String::new(); states],
        alive: (0..states).map(|state| state > 0).collect(),
    }
}

pub(super) fn restyled(mut look: Look, files: &[Arc<RuleFile>]) -> Look {
    let section = |name| files.iter().find_map(|file| file.section(name));
    for (_, line) in section("NAMES").iter().flat_map(Section::raw_lines) {
        let (state, name) = line.split_once(' ').unwrap_or_default();
        if let Some(slot) = state.parse().ok().and_then(|state: usize| look.names.get_mut(state)) {
            *slot = name.trim().chars().take(MAX_NAME_LENGTH).collect();
        }
    }
    let colour_section = section("COLORS");
    let icon_section = section("ICONS");
    if colour_section.is_some() || icon_section.is_some() {
        let mut colours = match look.colouring {
            Colouring::Own(colours) => colours,
            _ => default_colours(look.alive.len()),
        };
        if let Some(section) = &colour_section {
            for (_, line) in section.lines() {
                recolour(&mut colours, line);
            }
        }
        let files = files.to_vec();
        let tints = colours.clone();
        look.icons = LazyIcons::new(move || icons(&files.iter().find_map(|file| file.section("ICONS"))?, &tints));
        look.colouring = Colouring::Own(colours);
    }
    look
}

/// Applies one line of `@COLORS`, which is either a state and its colour, or the two ends of a gradient.
fn recolour(colours: &mut [Colour], line: &str) {
    let numbers: Vec<u8> =
        line.split([' ', ',']).filter(|word| !word.is_empty()).map_while(|word| word.parse::<u8>().ok()).collect();
    match numbers[..] {
        [_, _, _, _, _, _, ..] => {
            let steps = (colours.len() - 2).max(1);
            for (step, colour) in colours[1..].iter_mut().enumerate() {
                *colour = [0, 1, 2].map(|channel| {
                    let first = usize::from(numbers[channel]);
                    let last = usize::from(numbers[3 + channel]);
                    ((first * (steps - step) + last * step) / steps) as u8
                });
            }
        }
        [state, red, green, blue, ..] if usize::from(state) < colours.len() => {
            colours[usize::from(state)] = [red, green, blue];
        }
        _ => {}
    }
}

fn icons(section: &Section, colours: &[Colour]) -> Option<Icons> {
    let shaped = |covers: fn(usize, f32, f32) -> bool| {
        Some(Icons::drawn(colours.len(), |state, x, y| covers(state, x, y).then_some(colours[state])))
    };
    let named = section.lines().find_map(|(_, line)| match line {
        "circles" => shaped(|_, x, y| x.hypot(y) < 0.9),
        "diamonds" => shaped(|_, x, y| x.abs() + y.abs() < 0.98),
        "hexagons" => shaped(|_, x, y| x.abs().max(y.abs()).max((x - y).abs()) < 0.94),
        // Each cell holds two triangles, and the state has one bit for each.
        "triangles" => shaped(|state, x, y| state & 1 == 1 && y - x > 0.08 || state & 2 == 2 && x - y > 0.08),
        _ => None,
    });
    xpm::largest(section, colours).or(named)
}
