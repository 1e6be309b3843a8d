//! What a two-state rule implies when only some cells of a neighbourhood are known.
//!
//! A transition involves ten cells: the nine of a neighbourhood, and the centre cell one generation later. Each is
//! unknown, off or on, so what is known about all ten is a number of ten digits in base 3. That number is called the
//! transition's *descriptor*. [`Implications`] has an entry for each descriptor. Backtracking looks these up, and the
//! clauses for the SAT solver are derived from them.

/// The cells of a neighbourhood, in the order of a descriptor's digits.
pub(super) const NEIGHBOURHOOD: [(i64, i64); 9] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
/// The number of cells in a transition. The last one is the result.
pub(super) const CELLS: usize = 10;
pub(super) const DESCRIPTORS: usize = 3_usize.pow(CELLS as u32);
pub(super) const DIGIT_WEIGHTS: [usize; CELLS] = [1, 3, 9, 27, 81, 243, 729, 2187, 6561, 19_683];

/// The digits of a descriptor.
pub(super) const UNKNOWN: u8 = 0;
pub(super) const OFF: u8 = 1;
pub(super) const ON: u8 = 2;

/// The entry for a descriptor that contradicts the rule.
pub(super) const CONFLICT: u32 = 1 << 31;

/// The flags in a summary. Its other bits estimate how much the descriptor implies, now or after one more decision.
pub(super) const IMPLIES: u8 = 1;
pub(super) const CONFLICTS: u8 = 2;

/// A clause over the cells of a transition. It holds if any of these cells has the value beside it.
pub(super) type ClauseTemplate = Vec<(usize, bool)>;

pub(super) struct Implications {
    /// For each phase of the rule, the next state of each neighbourhood. Bit `i` of the index is cell `i`.
    next_states: Vec<Vec<bool>>,
    /// The entries of each phase in turn. Bit `2 * i` means that the unknown cell `i` must be off, and the bit above it
    /// means that the cell must be on.
    pub entries: Vec<u32>,
    /// A byte for each entry. Unlike the entries, the summaries that are in use fit in the fastest cache.
    pub summaries: Vec<u8>,
}

fn digit(descriptor: usize, cell: usize) -> u8 {
    (descriptor / DIGIT_WEIGHTS[cell] % 3) as u8
}

impl Implications {
    pub(super) fn new(next_states: Vec<Vec<bool>>) -> Self {
        let entries: Vec<u32> = next_states.iter().flat_map(|table| entries_of(table)).collect();
        let summaries = entries.chunks(DESCRIPTORS).flat_map(summaries_of).collect();
        Self { next_states, entries, summaries }
    }

    /// The rule's period in time.
    pub(super) fn phases(&self) -> usize {
        self.next_states.len()
    }

    /// Returns whether the rule stays the same when its neighbourhood is flipped or rotated by `image`.
    pub(super) fn is_unchanged_by(&self, image: impl Fn((i64, i64)) -> (i64, i64)) -> bool {
        let places = NEIGHBOURHOOD.map(image).map(|(x, y)| 3 * (y + 1) + x + 1);
        let moved = |index: usize| (0..9).map(|cell| (index >> cell & 1) << places[cell]).sum::<usize>();
        self.next_states.iter().all(|table| (0..table.len()).all(|index| table[index] == table[moved(index)]))
    }

    /// Returns a small set of short clauses that together state the rule in one phase.
    pub(super) fn clauses(&self, phase: usize) -> Vec<ClauseTemplate> {
        let entries = &self.entries[phase * DESCRIPTORS..][..DESCRIPTORS];
        let known_cells = |descriptor: usize| (0..CELLS).filter(move |&cell| digit(descriptor, cell) != UNKNOWN);
        let without = |descriptor: usize, cell| descriptor - usize::from(digit(descriptor, cell)) * DIGIT_WEIGHTS[cell];
        // Each conflict that needs all of its known cells gives a clause, which forbids those values.
        let mut candidates: Vec<(ClauseTemplate, Vec<usize>)> = (0..DESCRIPTORS)
            .filter(|&descriptor| entries[descriptor] == CONFLICT)
            .filter(|&descriptor| known_cells(descriptor).all(|cell| entries[without(descriptor, cell)] != CONFLICT))
            .map(|descriptor| known_cells(descriptor).map(|cell| (cell, digit(descriptor, cell) == OFF)).collect())
            .map(|clause: ClauseTemplate| {
                let breaks = |values: &usize| clause.iter().all(|&(cell, value)| (values >> cell & 1 == 1) != value);
                let forbidden = (0..1 << CELLS).filter(breaks).collect();
                (clause, forbidden)
            })
            .collect();
        candidates.sort_by_key(|(clause, _)| clause.len());

        let mut is_forbidden = [false; 1 << CELLS];
        let mut clauses = Vec::new();
        for (clause, forbidden) in candidates {
            if forbidden.iter().any(|&values| !is_forbidden[values]) {
                clauses.push(clause);
            }
            for values in forbidden {
                is_forbidden[values] = true;
            }
        }
        clauses
    }
}

fn summaries_of(entries: &[u32]) -> Vec<u8> {
    const MUST_BE_ON: u32 = 0xaaaaa;
    /// The score of a cell that must be off. One that must be on scores twice as much, since it leads to more.
    const SCORE: u32 = 16;
    // A conflict has the highest score, and the flag that says so.
    let mut summaries = vec![!IMPLIES; DESCRIPTORS];
    for descriptor in (0..DESCRIPTORS).rev().filter(|&descriptor| entries[descriptor] != CONFLICT) {
        let entry = entries[descriptor];
        let score = if entry != 0 {
            SCORE * (entry.count_ones() + (entry & MUST_BE_ON).count_ones())
        } else {
            // Half of the mean score after one more cell has been decided.
            let weights = (0..CELLS).filter(|&cell| digit(descriptor, cell) == UNKNOWN).map(|cell| DIGIT_WEIGHTS[cell]);
            let scores = weights.flat_map(|weight| [1, 2].map(|digit| summaries[descriptor + digit * weight]));
            let (sum, count) = scores.fold((0, 0), |(sum, count), score| (sum + u32::from(score), count + 1));
            sum / (2 * count).max(1)
        };
        summaries[descriptor] = score.min(255) as u8 & !(IMPLIES | CONFLICTS) | if entry != 0 { IMPLIES } else { 0 };
    }
    summaries
}

fn entries_of(next_states: &[bool]) -> Vec<u32> {
    // The values that each cell can still take, in the layout of an entry. Filling in an unknown cell gives a larger
    // descriptor, so the list is computed from its end.
    let mut possible = vec![0_u32; DESCRIPTORS];
    let mut entries = vec![CONFLICT; DESCRIPTORS];
    for descriptor in (0..DESCRIPTORS).rev() {
        let digits: [u8; CELLS] = std::array::from_fn(|cell| digit(descriptor, cell));
        possible[descriptor] = match digits.iter().position(|&digit| digit == UNKNOWN) {
            Some(cell) => possible[descriptor + DIGIT_WEIGHTS[cell]] | possible[descriptor + 2 * DIGIT_WEIGHTS[cell]],
            None => {
                let neighbourhood: usize = (0..9).map(|cell| usize::from(digits[cell] == ON) << cell).sum();
                let is_allowed = next_states[neighbourhood] == (digits[9] == ON);
                if is_allowed { (0..CELLS).map(|cell| u32::from(digits[cell]) << (2 * cell)).sum() } else { 0 }
            }
        };
        if possible[descriptor] != 0 {
            let unknown_cells = (0..CELLS).filter(|&cell| digits[cell] == UNKNOWN);
            let choices = unknown_cells.map(|cell| possible[descriptor] & (0b11 << (2 * cell)));
            entries[descriptor] = choices.filter(|choices| choices.count_ones() == 1).sum();
        }
    }
    entries
}
