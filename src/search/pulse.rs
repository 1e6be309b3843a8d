//! Reads from a soup's population, taken once a stride, whether it may have settled or grows for ever.

/// The longest period, in strides, that is noticed as soon as it sets in.
const PROMPT: usize = 16;
/// The longest that is noticed at all.
const LONGEST: usize = 512;

#[derive(Default)]
pub(super) struct Pulse {
    populations: Vec<u32>,
    /// The latest first.
    recent: [u32; PROMPT],
    /// For each period, how often in a row the population has been what it was that long before.
    runs: [u32; PROMPT],
}

impl Pulse {
    pub(super) fn clear(&mut self) {
        self.populations.clear();
        (self.recent, self.runs) = ([u32::MAX; PROMPT], [0; PROMPT]);
    }

    pub(super) fn strides(&self) -> u64 {
        self.populations.len() as u64
    }

    /// Gives the period that the population seems to have.
    pub(super) fn add(&mut self, population: u32) -> Option<u64> {
        self.populations.push(population);
        let mut repeats = 0_u32;
        for (index, (run, earlier)) in self.runs.iter_mut().zip(self.recent).enumerate() {
            *run = if earlier == population { *run + 1 } else { 0 };
            repeats |= u32::from(*run >= index as u32 + 3) << index;
        }
        self.recent.copy_within(..PROMPT - 1, 1);
        self.recent[0] = population;
        (repeats != 0).then(|| u64::from(repeats.trailing_zeros()) + 1)
    }

    /// A period, and the cells gained in each, if they have held for the later half of the soup's life.
    pub(super) fn trend(&self) -> Option<(u64, i64)> {
        let later = &self.populations[self.populations.len() / 2..];
        (1..=LONGEST.min(later.len() / 3)).find_map(|period| {
            let mut gains =
                later[period..].iter().zip(later).map(|(&after, &before)| i64::from(after) - i64::from(before));
            let gain = gains.next()?;
            gains.all(|other| other == gain).then_some((period as u64, gain))
        })
    }
}
