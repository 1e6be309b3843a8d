//! Truth tables of up to nine variables.

use std::ops::{BitAnd, BitOr, BitXor, Not};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TruthTable([u64; 8]);

impl TruthTable {
    pub(crate) const ENTRIES: usize = 512;

    pub(crate) fn from_fn(mut entry: impl FnMut(usize) -> bool) -> Self {
        let mut table = Self::default();
        for index in (0..Self::ENTRIES).filter(|&index| entry(index)) {
            table.set(index);
        }
        table
    }

    pub(crate) fn get(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    pub(crate) fn set(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    pub(crate) fn is_empty(self) -> bool {
        // Comparing arrays would call `memcmp`, which doubles the time to minimise a circuit.
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// The table with one variable negated.
    pub(crate) fn flipped(self, variable: usize) -> Self {
        Self(std::array::from_fn(|word| match variable {
            6.. => self.0[word ^ (1 << (variable - 6))],
            _ => {
                let distance = 1 << variable;
                let low = u64::MAX / ((1 << distance) + 1);
                (self.0[word] & low) << distance | (self.0[word] >> distance) & low
            }
        }))
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl $name for TruthTable {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    };
}
operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);

impl Not for TruthTable {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(Not::not))
    }
}
