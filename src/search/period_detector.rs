//! Tells from a soup's population whether the soup may have settled, or grows for ever.
//!
//! The population is sampled once per stride, which is the number of generations that the CPU computes at a time.
//! All periods here are in strides.

/// The longest period that is detected as soon as it begins.
const MAX_SHORT_PERIOD: usize = 16;
/// The longest period that is detected at all.
const MAX_PERIOD: usize = 512;

#[derive(Default)]
pub(super) struct PeriodDetector {
    populations: Vec<u32>,
    /// The last few populations, with the latest first.
    recent: [u32; MAX_SHORT_PERIOD],
    /// For each period, the number of samples in a row that have equalled the sample one period earlier.
    runs: [u32; MAX_SHORT_PERIOD],
}

impl PeriodDetector {
    pub(super) fn clear(&mut self) {
        self.populations.clear();
        self.recent = [u32::MAX; MAX_SHORT_PERIOD];
        self.runs = [0; MAX_SHORT_PERIOD];
    }

    pub(super) fn strides(&self) -> u64 {
        self.populations.len() as u64
    }

    /// Adds a sample. Returns the shortest period that has held for one whole period and two more samples.
    pub(super) fn add(&mut self, population: u32) -> Option<u64> {
        self.populations.push(population);
        let mut repeats = 0_u32;
        for (index, (run, earlier)) in self.runs.iter_mut().zip(self.recent).enumerate() {
            *run = if earlier == population { *run + 1 } else { 0 };
            repeats |= u32::from(*run >= index as u32 + 3) << index;
        }
        self.recent.copy_within(..MAX_SHORT_PERIOD - 1, 1);
        self.recent[0] = population;
        (repeats != 0).then(|| u64::from(repeats.trailing_zeros()) + 1)
    }

    /// Returns a period and the cells gained per period, if that gain was constant in the later half of the samples.
    pub(super) fn trend(&self) -> Option<(u64, i64)> {
        let later = &self.populations[self.populations.len() / 2..];
        (1..=MAX_PERIOD.min(later.len() / 3)).find_map(|period| {
            let mut gains =
                later[period..].iter().zip(later).map(|(&after, &before)| i64::from(after) - i64::from(before));
            let gain = gains.next()?;
            gains.all(|other| other == gain).then_some((period as u64, gain))
        })
    }
}
