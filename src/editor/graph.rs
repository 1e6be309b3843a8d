//! The population over time, as far as it has been seen.

use crate::{BigInt, BigUint};
use num_traits::ToPrimitive;
use std::io::{self, Write};

/// Past this, every other sample goes.
const MOST_SAMPLES: usize = 20_000;

#[derive(Clone, Default)]
pub(super) struct Graph {
    samples: Vec<(BigInt, BigUint)>,
}

impl Graph {
    /// Forgets whatever was noted after `last`, where the timeline ends.
    pub(crate) fn note(&mut self, generation: &BigInt, population: &BigUint, last: &BigInt) {
        self.samples.truncate(self.samples.partition_point(|(earlier, _)| earlier <= last));
        if self.samples.len() >= MOST_SAMPLES {
            self.samples = self.samples.drain(..).step_by(2).collect();
        }
        match self.samples.binary_search_by(|(other, _)| other.cmp(generation)) {
            Ok(index) => self.samples[index].1 = population.clone(),
            Err(index) => self.samples.insert(index, (generation.clone(), population.clone())),
        }
    }

    /// About `count` of the samples, the last among them.
    pub(super) fn points(&self, count: usize) -> Vec<[f64; 2]> {
        let spread = self.samples.iter().step_by(self.samples.len() / count + 1).chain(self.samples.last());
        spread
            .filter_map(|(generation, population)| {
                Some([generation.to_f64()?, population.to_f64()?].map(|value| value.min(1e300)))
            })
            .collect()
    }

    pub(super) fn write_csv(&self, file: &mut dyn Write) -> io::Result<()> {
        let rows: String =
            self.samples.iter().map(|(generation, population)| format!("{generation},{population}\n")).collect();
        write!(file, "generation,population\n{rows}")
    }
}
