//! The population over time, as far as it has been seen.

use crate::{BigInt, BigUint};
use num_traits::ToPrimitive;
use std::io::{self, Write};

/// When there are this many samples, every other one is dropped.
const MAX_SAMPLES: usize = 20_000;

#[derive(Clone, Default)]
pub(super) struct Graph {
    samples: Vec<(BigInt, BigUint)>,
}

impl Graph {
    /// Adds a sample, and drops the samples after `last`, which is where the timeline ends.
    pub(crate) fn note(&mut self, generation: &BigInt, population: &BigUint, last: &BigInt) {
        self.samples.truncate(self.samples.partition_point(|(earlier, _)| earlier <= last));
        if self.samples.len() >= MAX_SAMPLES {
            self.samples = self.samples.drain(..).step_by(2).collect();
        }
        match self.samples.binary_search_by(|(other, _)| other.cmp(generation)) {
            Ok(index) => self.samples[index].1 = population.clone(),
            Err(index) => self.samples.insert(index, (generation.clone(), population.clone())),
        }
    }

    /// Returns about `count` samples, split into lines. A new line starts after each long jump between generations.
    pub(super) fn stretches(&self, count: usize) -> Vec<Vec<[f64; 2]>> {
        let span = self.samples.first().zip(self.samples.last()).map(|(first, last)| &last.0 - &first.0);
        let longest_step = (span.unwrap_or_default() / 40_u8).max(1.into());
        let point = |(generation, population): &(BigInt, BigUint)| {
            Some([generation.to_f64()?, population.to_f64()?].map(|value| value.min(1e300)))
        };
        let stretches = self.samples.chunk_by(|earlier, later| &later.0 - &earlier.0 <= longest_step);
        let thinned = |stretch: &[_]| {
            stretch.iter().step_by(self.samples.len() / count + 1).chain(stretch.last()).filter_map(point).collect()
        };
        stretches.map(thinned).collect()
    }

    pub(super) fn write_csv(&self, file: &mut dyn Write) -> io::Result<()> {
        let rows: String =
            self.samples.iter().map(|(generation, population)| format!("{generation},{population}\n")).collect();
        write!(file, "generation,population\n{rows}")
    }
}

#[cfg(test)]
#[test]
fn a_jump_is_a_gap() {
    let mut graph = Graph::default();
    for generation in (0..10).chain([3000, 3001]).map(BigInt::from) {
        graph.note(&generation, &5_u8.into(), &generation);
    }
    let ends = graph.stretches(600).into_iter().map(|stretch| [stretch[0][0], stretch[stretch.len() - 1][0]]);
    assert_eq!(ends.collect::<Vec<_>>(), [[0.0, 9.0], [3000.0, 3001.0]]);
}
