//! Lists of neighbour counts, such as `23`, and Hensel's letters, such as `2-a3ik`.

use super::error::SpellingError;
use super::neighbourhood::{CENTRE, Neighbourhood, OFFSETS};
use super::truth_table::TruthTable;
use std::sync::LazyLock;

/// One arrangement for each letter of one to four neighbours.
#[rustfmt::skip]
const LETTERS: [&[(char, usize)]; 5] = [
    &[],
    &[('c', 1), ('e', 2)],
    &[('a', 3), ('c', 5), ('e', 10), ('i', 40), ('k', 33), ('n', 68)],
    &[('a', 11), ('c', 69), ('e', 42), ('i', 7), ('j', 14), ('k', 98), ('n', 13), ('q', 70), ('r', 41), ('y', 97)],
    &[('a', 15), ('c', 325), ('e', 170), ('i', 45), ('j', 106), ('k', 99), ('n', 71), ('q', 102), ('r', 43),
      ('t', 105), ('w', 78), ('y', 101), ('z', 108)],
];

/// One arrangement for each letter of two and three hexagonal neighbours: ortho (adjacent), meta and para (evenly
/// spread).
const HEXAGONAL_LETTERS: [&[(char, usize)]; 4] =
    [&[], &[], &[('m', 0o410), ('o', 0o600), ('p', 0o401)], &[('m', 0o601), ('o', 0o610), ('p', 0o412)]];

/// The letters for a count, in alphabetical order, each with one of its arrangements.
pub(super) fn letters(shape: Neighbourhood, count: usize) -> impl Iterator<Item = (char, usize)> {
    let fewer = count.min(shape.size() - count);
    let listed = match shape {
        Neighbourhood::Moore => LETTERS[fewer],
        Neighbourhood::Hexagonal => HEXAGONAL_LETTERS[fewer],
        Neighbourhood::VonNeumann => &[],
    };
    let complement = if count > fewer { shape.mask() } else { 0 };
    listed.iter().map(move |&(letter, index)| (letter, index ^ complement))
}

/// The six neighbours of a table index under each rotation and reflection of a hexagon.
fn hexagonal_images(index: usize) -> impl Iterator<Item = usize> {
    /// The neighbours' bits in a table index, clockwise.
    const RING: [usize; 6] = [8, 7, 3, 0, 1, 5];
    (0..12).map(move |symmetry| {
        let image = |position: usize| (if symmetry < 6 { position } else { 6 - position } + symmetry) % 6;
        (0..6).map(|position| (index >> RING[position] & 1) << RING[image(position)]).sum()
    })
}

/// A table index under each rotation and reflection.
pub(super) fn images(index: usize) -> impl Iterator<Item = usize> {
    (0..8).map(move |symmetry| {
        OFFSETS.iter().fold(0, |image, &(dx, dy)| {
            let (dx, dy) = if symmetry & 4 == 0 { (dx, dy) } else { (dy, dx) };
            let (dx, dy) = (dx * (1 - (symmetry & 2)), dy * (1 - 2 * (symmetry & 1)));
            image << 1 | index >> (4 - 3 * dy - dx) & 1
        })
    })
}

/// The letter for the arrangement of the neighbours in a table index.
pub(super) fn letter_of(shape: Neighbourhood, index: usize) -> Option<char> {
    type Letters = [Option<char>; TruthTable::ENTRIES];
    fn by_index<I: Iterator<Item = usize>>(shape: Neighbourhood, images: fn(usize) -> I) -> Letters {
        let mut found = [None; TruthTable::ENTRIES];
        for (letter, index) in (1..shape.size()).flat_map(|count| letters(shape, count)) {
            for image in images(index) {
                found[image] = Some(letter);
            }
        }
        found
    }
    static MOORE: LazyLock<Letters> = LazyLock::new(|| by_index(Neighbourhood::Moore, images));
    static HEXAGONAL: LazyLock<Letters> = LazyLock::new(|| by_index(Neighbourhood::Hexagonal, hexagonal_images));
    let letters = if shape == Neighbourhood::Hexagonal { &HEXAGONAL } else { &MOORE };
    letters[index & shape.mask()]
}

/// Parses a lower-case list, and returns the table entries that it selects among those with this `centre` bit.
pub(super) fn parse<'a>(list: &'a str, shape: Neighbourhood, centre: usize) -> Result<TruthTable, SpellingError<'a>> {
    let mut table = TruthTable::default();
    let mut rest = list;
    while let Some(first) = rest.chars().next() {
        let (digit, tail) = rest.split_at(first.len_utf8());
        let count = first.to_digit(10).ok_or_else(|| SpellingError::new(digit, "expected a neighbour count"))? as usize;
        if count > shape.size() {
            return Err(SpellingError::new(digit, format!("a cell has only {} neighbours", shape.size())));
        }
        let (qualifier, tail) = tail.split_at(tail.find(|c: char| c.is_ascii_digit()).unwrap_or(tail.len()));
        let chosen = qualifier.strip_prefix('-').unwrap_or(qualifier);
        if qualifier == "-" {
            return Err(SpellingError::new(qualifier, "a minus needs letters after it"));
        }
        if !chosen.is_empty() && shape == Neighbourhood::VonNeumann {
            return Err(SpellingError::new(chosen, "the von Neumann neighbourhood has no letters"));
        }
        let known: String = letters(shape, count).map(|(letter, _)| letter).collect();
        if let Some(wrong) = chosen.matches(|c| !known.contains(c)).next() {
            let allowed = if known.is_empty() { "no letters".into() } else { format!("only the letters {known}") };
            return Err(SpellingError::new(wrong, format!("{count} takes {allowed}")));
        }
        let selected =
            |index| letter_of(shape, index).is_some_and(|letter| chosen.contains(letter)) == (chosen == qualifier);
        table = table
            | TruthTable::from_fn(|index| {
                index & CENTRE == centre && shape.count(index) == count && (chosen.is_empty() || selected(index))
            });
        rest = tail;
    }
    Ok(table)
}

/// Writes the shortest list for an isotropic table. On a tie it uses the form without a minus.
pub(super) fn spell(table: &TruthTable, shape: Neighbourhood, centre: usize) -> String {
    let mut list = String::new();
    for count in 0..=shape.size() {
        let mut fired = (0..TruthTable::ENTRIES)
            .filter(|&index| index & CENTRE == centre && shape.count(index) == count)
            .map(|index| table.get(index));
        if !fired.clone().any(|fires| fires) {
            continue;
        }
        list += &count.to_string();
        if !fired.all(|fires| fires) {
            let [with, without] = [true, false].map(|wanted| -> String {
                letters(shape, count)
                    .filter(|(_, index)| table.get(index | centre) == wanted)
                    .map(|(letter, _)| letter)
                    .collect()
            });
            if with.len() <= without.len() + 1 {
                list += &with;
            } else {
                list += &format!("-{without}");
            }
        }
    }
    list
}
