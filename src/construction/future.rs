//! The later generations of a pattern, computed when they are first asked for.

use crate::engine::Result;
use crate::format::Document;
use crate::simulation::Limits;
use crate::sync::lock;
use crate::{Options, Pattern, Progress, Simulation};
use std::collections::BTreeMap;
use std::sync::Mutex;

pub(super) struct Future {
    start: Document,
    options: Options,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The cells at each age that has been asked for.
    known: BTreeMap<u64, Pattern>,
    /// The last simulation, with its age.
    running: Option<(u64, Simulation)>,
}

impl Future {
    pub(super) fn new(start: Document, options: &Options) -> Self {
        Self { start, options: options.clone(), state: Mutex::default() }
    }

    /// Returns the future of other cells under the same rule, from the same generation.
    pub(super) fn with_cells(&self, cells: Pattern) -> Self {
        let start = Document::new(cells, self.start.rule.clone());
        Self::new(Document { generation: self.start.generation.clone(), ..start }, &self.options)
    }

    pub(super) fn start(&self) -> &Document {
        &self.start
    }

    /// Returns the cells after this many generations.
    pub(super) fn at(&self, age: u64, progress: &Progress) -> Result<Pattern> {
        let state = &mut *lock(&self.state);
        let (&known_age, cells) = state.known.range(..=age).next_back().unwrap_or((&0, &self.start.pattern));
        if known_age == age {
            return Ok(cells.clone());
        }
        let (from, mut world) = match state.running.take().filter(|(from, _)| (known_age..age).contains(from)) {
            Some(running) => running,
            None => {
                let generation = &self.start.generation + known_age;
                let document = Document { generation, ..Document::new(cells.clone(), self.start.rule.clone()) };
                (known_age, Simulation::new(&document, &self.options)?)
            }
        };
        world.run(&(age - from).into(), Limits::part_of(progress))?;
        let cells = world.pattern()?;
        state.known.insert(age, cells.clone());
        state.running = Some((age, world));
        Ok(cells)
    }
}
