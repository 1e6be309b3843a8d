//! Reads the XPM pictures of an `@ICONS` section: one column of square icons, from state 1 down.

use super::file::Section;
use crate::rule::colour::Colour;
use crate::rule::icons::{Icons, opaque};
use hashbrown::HashMap;

const MAX_SIDE: usize = 32;

pub(super) fn largest(section: &Section, colours: &[Colour]) -> Option<Icons> {
    let lines: Vec<&str> = section.raw_lines().map(|(_, line)| line).collect();
    let pictures = lines.split(|line| line.starts_with("XPM")).skip(1).filter_map(|lines| {
        let strings: Vec<&str> =
            lines.iter().filter_map(|line| Some(line.strip_prefix('"')?.split_once('"')?.0)).collect();
        parse_picture(&strings)
    });
    let (side, pixels) = pictures.max_by_key(|(side, _)| *side)?;
    let is_grey = pixels.iter().all(|[red, green, blue]| red == green && green == blue);
    let count = pixels.len() / (side * side);
    Some(Icons::from_fn(side, colours.len(), |state, x, y| {
        // If there are fewer icons than states, the remaining states use the last icon.
        match pixels[((state - 1).min(count - 1) * side + y) * side + x] {
            [0, 0, 0] => [0; 4],
            [brightness, ..] if is_grey => {
                opaque(colours[state]).map(|full| (u16::from(full) * u16::from(brightness) / 255) as u8)
            }
            colour => opaque(colour),
        }
    }))
}

/// Parses one XPM picture, and returns the side of its icons and all its pixels.
fn parse_picture(strings: &[&str]) -> Option<(usize, Vec<Colour>)> {
    let (header, rest) = strings.split_first()?;
    let sizes: Vec<usize> = header.split_whitespace().map_while(|word| word.parse().ok()).collect();
    let &[side @ 1..=MAX_SIDE, height, colour_count, letters @ 1..=2, ..] = &sizes[..] else { return None };
    let (entries, rows) = rest.split_at_checked(colour_count)?;
    let mut palette = HashMap::new();
    for entry in entries {
        let (key, value) = entry.split_at_checked(letters)?;
        palette.insert(
            key.as_bytes(),
            value.split_once('#').and_then(|(_, digits)| colour(digits.trim())).unwrap_or_default(),
        );
    }
    let mut pixels = Vec::new();
    if height < side {
        return None;
    }
    for row in rows.get(..height)? {
        for key in row.as_bytes().get(..side * letters)?.chunks(letters) {
            pixels.push(palette.get(key).copied().unwrap_or_default());
        }
    }
    Some((side, pixels))
}

/// Parses a hexadecimal colour with two or four digits for each channel.
fn colour(digits: &str) -> Option<Colour> {
    let channel = |index: usize| u8::from_str_radix(digits.get(index * (digits.len() / 3)..)?.get(..2)?, 16).ok();
    Some([channel(0)?, channel(1)?, channel(2)?])
}
