//! Searches for the fewest gates of three inputs that apply a rule which counts its eight neighbours.
//!
//! The search starts from seven wires: the two-bit sums of the three rows, each with its middle cell, and the centre.
//! It first applies three or four gates that count the sums' low bits or their high bits. It then tries many ways
//! to finish with three or four more gates. Life takes six gates in all, and HighLife takes eight.

use super::circuit::{CircuitBuilder, Logic, Wire};

/// A function of the seven wires. The index has two bits for the sum of each row, and then one for the centre.
type Function = u128;

const LOW_BITS: [usize; 3] = [0, 1, 2];
const HIGH_BITS: [usize; 3] = [3, 4, 5];
const CENTRE: usize = 6;
/// The centre, and the four gates that count the low bits and the high bits.
const COUNTED: [usize; 5] = [CENTRE, 7, 8, 9, 10];
/// Any two of these gates determine how many of three inputs are set: odd, at least two, and neither none nor all.
const COUNTERS: [[u8; 2]; 3] = [[0x96, 0xe8], [0x96, 0x7e], [0xe8, 0x7e]];
/// The gates that depend only on how many inputs are set, apart from their negations.
const SYMMETRIC: [u8; 7] = [0x16, 0x68, 0x7e, 0x80, 0x96, 0xe8, 0xfe];

/// Adds the gates for the birth and survival `counts`, if the search finds any. `wires` holds the low bits of the
/// upper, middle and lower row, then their high bits, and then the centre.
pub(super) fn fires(builder: &mut CircuitBuilder, wires: [Wire; 7], counts: &[Vec<bool>; 2]) -> Option<Wire> {
    let start = Search::new(counts);
    let found = start.with_six_gates().or_else(|| start.with_seven_gates()).or_else(|| start.with_eight_gates())?;
    let mut wires = wires.to_vec();
    for (table, inputs) in found.gates {
        wires.push(builder.logic(Logic::Table(table), &inputs.map(|input| wires[input])));
    }
    wires.pop()
}

#[derive(Clone)]
struct Search {
    /// Where the result must be true, and where it must be false.
    on: Function,
    off: Function,
    /// The function of each of the seven wires, and then of each gate.
    signals: Vec<Function>,
    /// The truth table and the input signals of each gate.
    gates: Vec<(u8, [usize; 3])>,
}

fn function(holds: impl Fn(usize) -> bool) -> Function {
    (0..128).filter(|&index| holds(index)).map(|index| 1 << index).sum()
}

/// Lists every choice of `N` of the signals, each with the latest signal first.
fn choices<const N: usize>(signals: &[usize]) -> Vec<[usize; N]> {
    let chosen = |set: u32| (0..signals.len()).rev().filter(move |bit| set >> bit & 1 == 1).map(|bit| signals[bit]);
    let sets = (0..1_u32 << signals.len()).filter(|set| set.count_ones() as usize == N);
    sets.filter_map(|set| chosen(set).collect::<Vec<_>>().try_into().ok()).collect()
}

/// Lists every choice of three of the signals, together with the rest.
fn splits(signals: &[usize]) -> Vec<([usize; 3], Vec<usize>)> {
    let rest = |three: [usize; 3]| signals.iter().copied().filter(|signal| !three.contains(signal)).collect();
    choices(signals).into_iter().map(|three| (three, rest(three))).collect()
}

impl Search {
    fn new(counts: &[Vec<bool>; 2]) -> Self {
        let outcome = |index: usize| {
            let centre = index >> 6;
            // The middle row's sum includes the centre, so some combinations cannot occur.
            let beside = (index >> 2 & 3).checked_sub(centre).filter(|&beside| beside <= 2)?;
            Some(counts[centre][(index & 3) + beside + (index >> 4 & 3)])
        };
        Self {
            on: function(|index| outcome(index) == Some(true)),
            off: function(|index| outcome(index) == Some(false)),
            signals: [0, 2, 4, 1, 3, 5, 6].map(|bit| function(|index| index >> bit & 1 == 1)).into(),
            gates: Vec::new(),
        }
    }

    fn with_six_gates(&self) -> Option<Self> {
        for (counted, other) in [(LOW_BITS, HIGH_BITS), (HIGH_BITS, LOW_BITS)] {
            for [first, second] in COUNTERS {
                for third in SYMMETRIC {
                    let start = self.with(first, counted).with(second, counted).with(third, other);
                    if let Some(found) = start.with_last_three(&[&other[..], &[CENTRE, 7, 8, 9]].concat()) {
                        return Some(found);
                    }
                }
            }
        }
        None
    }

    /// Lists the ways to count both the low bits and the high bits. Their results are the [`COUNTED`] signals.
    fn with_both_counted(&self) -> impl Iterator<Item = Self> {
        let counters = COUNTERS.into_iter().flat_map(|low| COUNTERS.map(|high| (low, high)));
        counters.map(|(low, high)| {
            self.with(low[0], LOW_BITS).with(low[1], LOW_BITS).with(high[0], HIGH_BITS).with(high[1], HIGH_BITS)
        })
    }

    fn with_seven_gates(&self) -> Option<Self> {
        self.with_both_counted().find_map(|start| start.with_last_three(&COUNTED))
    }

    /// Trying every fifth gate after every way to count would take many seconds, so this tries only a few.
    fn with_eight_gates(&self) -> Option<Self> {
        let start = self.with_both_counted().next()?;
        let usable = [&COUNTED[..], &[start.signals.len()]].concat();
        choices::<3>(&COUNTED).into_iter().find_map(|inputs| {
            SYMMETRIC.into_iter().find_map(|table| start.with(table, inputs).with_last_three(&usable))
        })
    }

    /// The last two gates read five signals. One of them is the gate before, which must therefore tell apart all the
    /// cases that the other four do not.
    fn with_last_three(&self, usable: &[usize]) -> Option<Self> {
        let triples: Vec<_> = choices::<3>(usable).into_iter().map(|inputs| (inputs, self.cases(&inputs))).collect();
        for four in choices::<4>(usable) {
            let undecided = self.undecided(&four);
            let five = [&four[..], &[self.signals.len()]].concat();
            let splits = splits(&five);
            for (inputs, rows) in &triples {
                for table in self.deciding_tables(&undecided, rows) {
                    if let Some(found) = self.with(table, *inputs).with_last_two(&splits) {
                        return Some(found);
                    }
                }
            }
        }
        None
    }

    fn with_last_two(&self, splits: &[([usize; 3], Vec<usize>)]) -> Option<Self> {
        splits.iter().find_map(|&(inputs, ref rest)| {
            let table = *self.deciding_tables(&self.undecided(rest), &self.cases(&inputs)).first()?;
            let all_but_last = self.with(table, inputs);
            let inputs = [self.signals.len(), rest[0], rest[1]];
            Some(all_but_last.with(rows_touching(&all_but_last.cases(&inputs), self.on), inputs))
        })
    }

    fn with(&self, table: u8, inputs: [usize; 3]) -> Self {
        let [a, b, c] = inputs.map(|input| self.signals[input]);
        let mut extended = self.clone();
        extended.signals.push(Logic::Table(table).apply(a, b, c));
        extended.gates.push((table, inputs));
        extended
    }

    /// Returns where the signals have each combination of values, in the order of a truth table's rows.
    fn cases(&self, signals: &[usize]) -> Vec<Function> {
        let mut cases = Vec::with_capacity(1 << signals.len());
        cases.push(!0);
        for &signal in signals {
            for row in 0..cases.len() {
                cases.push(cases[row] & self.signals[signal]);
                cases[row] &= !self.signals[signal];
            }
        }
        cases
    }

    /// Returns the cases of the signals in which the result can still be either true or false.
    fn undecided(&self, signals: &[usize]) -> Vec<Function> {
        self.cases(signals).into_iter().filter(|case| case & self.on != 0 && case & self.off != 0).collect()
    }

    /// Lists the truth tables over `rows` that equal the result, or its negation, within each undecided case.
    fn deciding_tables(&self, undecided: &[Function], rows: &[Function]) -> Vec<u8> {
        let mut demands = Vec::new();
        for case in undecided {
            let [on, off] = [self.on, self.off].map(|side| rows_touching(rows, case & side));
            if on & off != 0 {
                return Vec::new();
            }
            demands.push([on, off]);
        }
        let decides = |table: &u8| demands.iter().all(|&[on, off]| [on, off].contains(&(table & (on | off))));
        // A table with its lowest bit set is the negation of another.
        (2..=254).step_by(2).filter(decides).collect()
    }
}

/// Returns a bit for each row that overlaps the function.
fn rows_touching(rows: &[Function], function: Function) -> u8 {
    rows.iter().rev().fold(0, |bits, row| bits << 1 | u8::from(row & function != 0))
}
