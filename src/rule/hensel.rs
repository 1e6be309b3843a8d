//! Lists of neighbour counts, such as `23`, and Hensel's letters, such as `2-a3ik`.

use super::error::Fault;
use super::neighbourhood::{CENTRE, Neighbourhood, OFFSETS};
use super::table::Table;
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

/// The letters for a count, in alphabetical order, each with one of its arrangements.
fn letters(count: usize) -> impl Iterator<Item = (char, usize)> {
    let complement = if count > 4 { Neighbourhood::Moore.mask() } else { 0 };
    LETTERS[count.min(8 - count)].iter().map(move |&(letter, index)| (letter, index ^ complement))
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
fn letter_of(index: usize) -> Option<char> {
    static BY_INDEX: LazyLock<[Option<char>; Table::ENTRIES]> = LazyLock::new(|| {
        let mut found = [None; Table::ENTRIES];
        for (letter, index) in (1..8).flat_map(letters) {
            images(index).for_each(|image| found[image] = Some(letter));
        }
        found
    });
    BY_INDEX[index & !CENTRE]
}

/// The entries, among those with this `centre` bit, that the lower-case `list` selects.
pub(super) fn parse<'a>(list: &'a str, shape: Neighbourhood, centre: usize) -> Result<Table, Fault<'a>> {
    let mut table = Table::default();
    let mut rest = list;
    while let Some(first) = rest.chars().next() {
        let (digit, tail) = rest.split_at(first.len_utf8());
        let count = first.to_digit(10).ok_or_else(|| Fault::new(digit, "expected a neighbour count"))? as usize;
        if count > shape.size() {
            return Err(Fault::new(digit, format!("a cell has only {} neighbours", shape.size())));
        }
        let (qualifier, tail) = tail.split_at(tail.find(|c: char| c.is_ascii_digit()).unwrap_or(tail.len()));
        let chosen = qualifier.strip_prefix('-').unwrap_or(qualifier);
        if qualifier == "-" {
            return Err(Fault::new(qualifier, "a minus needs letters after it"));
        }
        if !chosen.is_empty() && shape != Neighbourhood::Moore {
            return Err(Fault::new(chosen, "letters are supported on the Moore neighbourhood only"));
        }
        let known: String = letters(count).map(|(letter, _)| letter).collect();
        if let Some(wrong) = chosen.matches(|c| !known.contains(c)).next() {
            let allowed = if known.is_empty() { "no letters".into() } else { format!("only the letters {known}") };
            return Err(Fault::new(wrong, format!("{count} takes {allowed}")));
        }
        let selected = |index| letter_of(index).is_some_and(|letter| chosen.contains(letter)) == (chosen == qualifier);
        table = table
            | Table::from_fn(|index| {
                index & CENTRE == centre && shape.count(index) == count && (chosen.is_empty() || selected(index))
            });
        rest = tail;
    }
    Ok(table)
}

/// The shortest list for an isotropic table; of two as short, the one without a minus.
pub(super) fn spell(table: &Table, shape: Neighbourhood, centre: usize) -> String {
    let mut list = String::new();
    for count in 0..=shape.size() {
        let mut fired = (0..Table::ENTRIES)
            .filter(|&index| index & CENTRE == centre && shape.count(index) == count)
            .map(|index| table.get(index));
        if !fired.clone().any(|fires| fires) {
            continue;
        }
        list += &count.to_string();
        if !fired.all(|fires| fires) {
            let [with, without] = [true, false].map(|wanted| -> String {
                letters(count)
                    .filter(|(_, index)| table.get(index | centre) == wanted)
                    .map(|(letter, _)| letter)
                    .collect()
            });
            list += &if with.len() <= without.len() + 1 { with } else { format!("-{without}") };
        }
    }
    list
}
