//! Numbers the cells of a periodic pattern's box.

use super::constraints::{ALWAYS_OFF, FIRST_CELL, Variable};
use super::symmetry::Symmetry;
use crate::geometry::Area;
use std::ops::Range;

/// A cell's x and y, and a generation.
pub(super) type Place = (i64, i64, i64);

/// The variable of each cell in each generation.
pub(super) struct Layout {
    area: Area,
    period: i64,
    shift: (i64, i64),
    variables: Vec<Variable>,
    /// One place for each variable from [`FIRST_CELL`] on.
    pub places: Vec<Place>,
    /// The step from one line to the next.
    pub direction: (i64, i64),
    pub lines: Vec<Range<Variable>>,
}

impl Layout {
    pub(super) fn new(area: Area, period: i64, shift: (i64, i64), symmetry: Symmetry, direction: (i64, i64)) -> Self {
        let variables = vec![ALWAYS_OFF; (area.width() * area.height() * period) as usize];
        let mut layout = Self { area, period, shift, variables, places: Vec::new(), direction, lines: Vec::new() };
        let line_of = |&(x, y): &(i64, i64)| x * direction.0 + y * direction.1;
        let mut cells: Vec<_> = area.points().collect();
        cells.sort_by_key(line_of);
        let orientations = symmetry.orientations();
        let mut next = FIRST_CELL;
        for line in cells.chunk_by(|a, b| line_of(a) == line_of(b)) {
            let start = next;
            for &(x, y) in line {
                // A cell may already have the variables of one of its mirror images.
                if layout.variable((x, y, 0)) != ALWAYS_OFF {
                    continue;
                }
                for generation in 0..period {
                    for (x, y) in orientations.iter().map(|orientation| orientation.within(area, (x, y))) {
                        let index = layout.index((x, y, generation)).expect("a symmetry keeps a cell in the box");
                        layout.variables[index] = next;
                    }
                    layout.places.push((x, y, generation));
                    next += 1;
                }
            }
            if next > start {
                layout.lines.push(start..next);
            }
        }
        layout
    }

    fn index(&self, (x, y, generation): Place) -> Option<usize> {
        let periods = generation.div_euclid(self.period);
        let x = x - periods * self.shift.0;
        let y = y - periods * self.shift.1;
        let cell = (y - self.area.top) * self.area.width() + x - self.area.left;
        self.area.contains(x, y).then(|| (cell * self.period + generation.rem_euclid(self.period)) as usize)
    }

    /// Returns the variable of a cell anywhere on the plane, in any generation.
    pub(super) fn variable(&self, place: Place) -> Variable {
        self.index(place).map_or(ALWAYS_OFF, |index| self.variables[index])
    }

    /// Returns for each variable the variable that `image` moves it to.
    pub(super) fn permutation(&self, image: impl Fn(Place) -> Place) -> Vec<Variable> {
        (0..FIRST_CELL).chain(self.places.iter().map(|&place| self.variable(image(place)))).collect()
    }
}
