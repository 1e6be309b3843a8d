//! States the search for a parent as constraints.

use super::constraints::{ALWAYS_OFF, ALWAYS_ON, Constraints, FIRST_CELL, Variable};
use super::implications::{Implications, NEIGHBOURHOOD};
use crate::geometry::Area;
use hashbrown::{HashMap, HashSet};
use std::sync::Arc;

pub(super) struct ParentBox {
    pub rule: Arc<Implications>,
    /// The live cells that the parent must become, and their bounding box.
    pub target: HashSet<(i64, i64)>,
    pub bounds: Area,
    pub generations: i64,
    /// How far the parent may reach beyond the bounds. If this is `None`, only the cells within the bounds must match.
    pub margin: Option<i64>,
    /// The rule's phase in the parent's generation.
    pub first_phase: usize,
}

impl ParentBox {
    /// Returns the cells that matter in a generation: those that the parent can reach, or that can reach the bounds.
    pub(super) fn area(&self, generation: i64) -> Area {
        self.bounds.grown(self.margin.map_or(self.generations - generation, |margin| margin + generation))
    }

    pub(super) fn constraints(&self) -> Constraints {
        let whole = self.area(0).union(self.area(self.generations - 1));
        let are_columns = whole.width() >= whole.height();
        let mut places: Vec<_> = (0..self.generations)
            .flat_map(|generation| self.area(generation).points().map(move |(x, y)| (x, y, generation)))
            .collect();
        let line_of = |&(x, y, _): &(i64, i64, i64)| if are_columns { x } else { y };
        places.sort_unstable_by_key(|place| (line_of(place), *place));
        let variables: HashMap<_, Variable> = places.iter().copied().zip(FIRST_CELL..).collect();
        let lines = places.chunk_by(|a, b| line_of(a) == line_of(b));
        let lines = lines.map(|line| variables[&line[0]]..variables[&line[0]] + line.len() as Variable).collect();
        let variable = |x: i64, y: i64, generation: i64| {
            let is_target = generation == self.generations && self.target.contains(&(x, y));
            variables.get(&(x, y, generation)).copied().unwrap_or(if is_target { ALWAYS_ON } else { ALWAYS_OFF })
        };

        let mut constraints = Constraints::new(&self.rule, lines, self.area(0));
        constraints.first_generation = self.area(0).points().map(|(x, y)| variable(x, y, 0)).collect();
        for generation in 0..self.generations {
            let phase = (self.first_phase + generation as usize) % self.rule.phases();
            for (x, y) in self.area(generation + 1).points() {
                let neighbourhood = NEIGHBOURHOOD.map(|(dx, dy)| variable(x + dx, y + dy, generation));
                constraints.add_transition(neighbourhood, variable(x, y, generation + 1), phase);
            }
        }
        constraints
    }
}
