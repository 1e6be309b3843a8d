//! Rules on the 3x3 neighbourhood: totalistic, Hensel, MAP and Wolfram.

use super::neighbourhood::{CENTRE, Neighbourhood};
use super::{hensel, truth_table::TruthTable};
use base64::Engine as _;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::{NO_PAD, STANDARD_NO_PAD};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ThreeByThree {
    pub shape: Neighbourhood,
    table: TruthTable,
    /// The table for each phase in time. Only a B0 or alternating rule has other tables here than `table`.
    applied: Vec<TruthTable>,
    /// The spelling of a MAP or Wolfram rule, which is not written with counts.
    fixed_spelling: Option<String>,
    /// The rule for the odd generations, if two rules alternate.
    alternate: Option<Box<Self>>,
}

/// Why the base64 part of a MAP rule cannot be read.
#[derive(Debug, thiserror::Error)]
pub(crate) enum MapError {
    #[error("a MAP has 86, 22 or 6 characters, not {0}")]
    WrongLength(usize),
    #[error("a MAP can contain only letters, digits, + and /")]
    InvalidCharacter,
}

impl ThreeByThree {
    pub(crate) fn new(shape: Neighbourhood, table: TruthTable) -> Self {
        // Like Golly, store a B0 rule's cells relative to the background, which then stays empty.
        let last = TruthTable::ENTRIES - 1;
        let from_complement = TruthTable::from_fn(|index| table.get(last - index));
        let applied = match (table.get(0), table.get(last)) {
            (false, _) => vec![table],
            (true, true) => vec![!from_complement],
            // A rule that treats live and dead cells alike gives the same table in both phases.
            (true, false) if !table == from_complement => vec![from_complement],
            (true, false) => vec![!table, from_complement],
        };
        Self { shape, table, applied, fixed_spelling: None, alternate: None }
    }

    /// Returns the rule for any table. It is spelled with counts and letters if it can be, and otherwise as a MAP.
    pub(super) fn from_table(table: TruthTable) -> Self {
        let rule = Self::new(Neighbourhood::Moore, table);
        if counts(&table, Neighbourhood::VonNeumann).is_some() {
            return Self::new(Neighbourhood::VonNeumann, table);
        }
        if rule.is_symmetric() {
            return rule;
        }
        let byte = |first: usize| (first..first + 8).fold(0, |byte, index| byte << 1 | u8::from(table.get(index)));
        let bytes: Vec<u8> = (0..TruthTable::ENTRIES).step_by(8).map(byte).collect();
        Self { fixed_spelling: Some(format!("MAP{}", STANDARD_NO_PAD.encode(bytes))), ..rule }
    }

    /// Returns the rule that applies this one in even generations and `other` in odd ones. Neither may have B0.
    pub(super) fn alternating_with(self, other: Self) -> Self {
        if other.table == self.table {
            return self;
        }
        Self { applied: vec![self.table, other.table], alternate: Some(Box::new(other)), ..self }
    }

    #[cfg(test)]
    pub(super) fn cycling_through(applied: Vec<TruthTable>) -> Self {
        let fixed_spelling = Some(format!("a cycle of {applied:?}"));
        Self { shape: Neighbourhood::Moore, table: applied[0], applied, fixed_spelling, alternate: None }
    }

    /// Reads the base64 part of a MAP rule. Golly orders a hexagonal map differently for Generations.
    pub(crate) fn from_map(text: &str, generations: bool) -> Result<Self, MapError> {
        let text = text.trim_end_matches('=');
        let (shape, bits): (_, &[usize]) = match text.len() {
            86 => (Neighbourhood::Moore, &[8, 7, 6, 5, 4, 3, 2, 1, 0]),
            22 if generations => (Neighbourhood::Hexagonal, &[8, 7, 5, 4, 3, 1, 0]),
            22 => (Neighbourhood::Hexagonal, &[1, 0, 5, 4, 3, 8, 7]),
            6 => (Neighbourhood::VonNeumann, &[7, 5, 4, 3, 1]),
            other => return Err(MapError::WrongLength(other)),
        };
        let decoder = GeneralPurpose::new(&base64::alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
        let bytes = decoder.decode(text).map_err(|_| MapError::InvalidCharacter)?;
        let table = TruthTable::from_fn(|index| {
            let entry = bits.iter().fold(0, |entry, bit| entry << 1 | index >> bit & 1);
            bytes[entry / 8] >> (7 - entry % 8) & 1 == 1
        });
        Ok(Self { fixed_spelling: Some(format!("MAP{text}")), ..Self::new(shape, table) })
    }

    /// One of Wolfram's elementary rules. Each row is born from the row above, and live cells never die.
    pub(crate) fn wolfram(number: u32) -> Self {
        let table = TruthTable::from_fn(|index| index & CENTRE != 0 || number >> (index >> 6) & 1 == 1);
        Self { fixed_spelling: Some(format!("W{number}")), ..Self::new(Neighbourhood::Moore, table) }
    }

    pub(crate) fn transposed(&self) -> Self {
        let transposed_index = |index: usize| (0..9).map(|cell| (index >> cell & 1) << (cell % 3 * 3 + cell / 3)).sum();
        let transposed = |table: &TruthTable| TruthTable::from_fn(|index| table.get(transposed_index(index)));
        Self {
            shape: self.shape,
            table: transposed(&self.table),
            applied: self.applied.iter().map(transposed).collect(),
            fixed_spelling: self.fixed_spelling.as_ref().map(|text| format!("{text}, transposed")),
            alternate: self.alternate.as_ref().map(|other| Box::new(other.transposed())),
        }
    }

    pub(crate) fn is_own_transpose(&self) -> bool {
        self.transposed().has_same_tables(self)
    }

    pub(crate) fn has_same_tables(&self, other: &Self) -> bool {
        self.table == other.table && self.applied == other.applied
    }

    pub(crate) fn has_own_spelling(&self) -> bool {
        self.fixed_spelling.is_some() || self.alternate.is_some()
    }

    pub(crate) fn table(&self) -> TruthTable {
        self.table
    }

    /// The rule's period in time.
    pub(crate) fn phases(&self) -> usize {
        self.applied.len()
    }

    /// The table that advances the stored cells in one phase.
    pub(crate) fn applied(&self, phase: usize) -> &TruthTable {
        &self.applied[phase]
    }

    pub(crate) fn is_symmetric(&self) -> bool {
        self.applied.iter().all(|table| {
            (0..TruthTable::ENTRIES)
                .all(|index| hensel::images(index).all(|image| table.get(image) == table.get(index)))
        })
    }

    /// The birth counts and the survival counts, if the rule is written with counts alone.
    pub(crate) fn counts(&self) -> Option<[Vec<bool>; 2]> {
        if self.has_own_spelling() { None } else { counts(&self.table, self.shape) }
    }

    /// The canonical spelling. If `states` is given, it uses the Generations notation.
    pub(crate) fn spelling(&self, states: Option<u16>) -> String {
        let [birth, survival] = [0, CENTRE].map(|centre| hensel::spell(&self.table, self.shape, centre));
        let letter = self.shape.letter();
        let own = match (&self.fixed_spelling, states) {
            (Some(fixed_spelling), None) => fixed_spelling.clone(),
            (Some(fixed_spelling), Some(states)) => format!("{fixed_spelling}/{states}"),
            (None, None) => format!("B{birth}/S{survival}{letter}"),
            (None, Some(states)) => format!("{survival}/{birth}/{states}{letter}"),
        };
        match &self.alternate {
            Some(other) => format!("{own}|{}", other.spelling(states)),
            None => own,
        }
    }
}

/// The birth counts and the survival counts of a table, if it depends only on the number of live neighbours.
pub(crate) fn counts(table: &TruthTable, shape: Neighbourhood) -> Option<[Vec<bool>; 2]> {
    let alive_and_count = |index: usize| (usize::from(index & CENTRE != 0), shape.count(index));
    let mut counts = [0, 1].map(|_| vec![false; shape.size() + 1]);
    for index in 0..TruthTable::ENTRIES {
        let (alive, count) = alive_and_count(index);
        counts[alive][count] = table.get(index);
    }
    (TruthTable::from_fn(|index| counts[alive_and_count(index).0][alive_and_count(index).1]) == *table)
        .then_some(counts)
}
