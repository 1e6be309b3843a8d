//! LifeViewer's rules on triangles that count only some of the twelve triangles around a cell.

use super::family::{CircuitFamily, CircuitRule, StateAt};
use super::wires::{CellWires, Sum};
use crate::geometry::Point;
use crate::rule::circuit::{Logic, Wire};
use crate::rule::definition::Definition;
use crate::rule::error::{SpellingError, number};
use crate::rule::family::Family;
use crate::rule::look::{Lattice, Look};
use crate::rule::parts::sort_parts;
use crate::rule::period::{Period, Phase};
use crate::rule::ranged::RangedRule;
use crate::text;
use std::sync::Arc;

/// Offsets from a triangle that points down.
type Offsets = &'static [(i64, i64)];
const ACROSS_EDGES: Offsets = &[(-1, 0), (1, 0), (0, -1)];
const OPPOSITE_CORNERS: Offsets = &[(-2, -1), (2, -1), (0, 1)];
const BESIDE_CORNERS: Offsets = &[(-1, -1), (1, -1), (-2, 0), (2, 0), (-1, 1), (1, 1)];

/// The letter after `L`, and the triangles that it counts.
const NEIGHBOURHOODS: [(&str, &[Offsets]); 7] = [
    ("", &[ACROSS_EDGES, OPPOSITE_CORNERS, BESIDE_CORNERS]),
    ("e", &[ACROSS_EDGES]),
    ("v", &[OPPOSITE_CORNERS, BESIDE_CORNERS]),
    ("i", &[ACROSS_EDGES, OPPOSITE_CORNERS]),
    ("o", &[BESIDE_CORNERS]),
    ("b", &[ACROSS_EDGES, BESIDE_CORNERS]),
    ("r", &[OPPOSITE_CORNERS]),
];
const COUNT_DIGITS: &str = "0123456789xyz";

#[derive(Clone, Debug)]
struct Triangles {
    letter: &'static str,
    neighbours: Vec<(i64, i64)>,
    /// For each count, whether a cell is born, and then whether it survives.
    counts: [Vec<bool>; 2],
    states: u16,
    lattice: Lattice,
}

/// Reads `B1/S12LE`, `B4/S345/4L`, `345/4/4LV` and the like, where X, Y and Z are 10, 11 and 12.
pub(super) fn parse(text: &str) -> Option<Result<Definition, SpellingError<'_>>> {
    let (lists, letter) = text.rsplit_once('l')?;
    let (letter, groups) = NEIGHBOURHOODS.into_iter().find(|(known, _)| *known == letter)?;
    let has_two_lists = lists.contains('/') || lists.starts_with(['b', 'g']) && lists.contains('s');
    if !has_two_lists || !lists.chars().all(|c| COUNT_DIGITS.contains(c) || "bscg/".contains(c)) {
        return None;
    }
    let read = || {
        let [survival, birth, states] = sort_parts(&lists.split('/').collect::<Vec<_>>())?;
        let neighbours = groups.concat();
        let counts = [read_counts(birth, neighbours.len())?, read_counts(survival, neighbours.len())?];
        let states = states.map_or(Ok(2), |part| number(part, "the number of states", 2, 256))? as u16;
        if states > 2 && counts[0][0] {
            return Err(SpellingError::new(text, "only a two-state rule can have B0"));
        }
        // Golly has the whole neighbourhood, as a Larger than Life rule.
        if letter.is_empty() {
            return Ok(Definition::Ranged(RangedRule::on_triangles(&counts, states)));
        }
        let rule = Triangles { letter, neighbours, counts, states, lattice: Lattice::Triangular };
        Ok(Definition::Circuit(CircuitRule::new(rule)))
    };
    Some(read())
}

fn read_counts(list: Option<&str>, most: usize) -> Result<Vec<bool>, SpellingError<'_>> {
    let list = list.unwrap_or_default();
    let digits = &COUNT_DIGITS[..=most];
    if let Some(index) = list.find(|digit| !digits.contains(digit)) {
        return Err(SpellingError::new(&list[index..=index], format!("these triangles have {most} neighbours")));
    }
    Ok(digits.chars().map(|digit| list.contains(digit)).collect())
}

impl Triangles {
    fn live_neighbours(&self, phase: Phase, state_at: StateAt) -> usize {
        let flip = if self.lattice.points_up(phase.cell == 1) { -1 } else { 1 };
        self.neighbours.iter().filter(|&&(dx, dy)| state_at(dx, flip * dy) == 1).count()
    }

    /// Returns whether a cell is born or survives. Under B0, cells are stored relative to the background.
    fn fires(&self, phase: usize, is_alive: bool, count: usize) -> bool {
        let is_complemented_in = |phase: usize| self.counts[0][0] && (self.period().time == 1 || phase == 1);
        let fires = if is_complemented_in(phase) {
            self.counts[usize::from(!is_alive)][self.neighbours.len() - count]
        } else {
            self.counts[usize::from(is_alive)][count]
        };
        fires != is_complemented_in(self.period().phase_after(phase, 1))
    }
}

impl CircuitFamily for Triangles {
    fn states(&self) -> u16 {
        self.states
    }

    fn spelling(&self) -> String {
        let [birth, survival] = self.counts.each_ref().map(|counts| {
            COUNT_DIGITS.chars().zip(counts).filter(|(_, is_on)| **is_on).map(|(digit, _)| digit).collect::<String>()
        });
        let lists = match self.states {
            2 => format!("B{birth}/S{survival}"),
            states => format!("{survival}/{birth}/{states}"),
        };
        format!("{lists}L{}", self.letter.to_uppercase())
    }

    fn look(&self) -> Look {
        Family::Generations(self.states).look(self.lattice)
    }

    fn next_state(&self, phase: Phase, state_at: StateAt) -> u8 {
        let state = state_at(0, 0);
        let fires = self.fires(phase.time, state == 1, self.live_neighbours(phase, state_at));
        Family::Generations(self.states).after(state, fires)
    }

    fn outputs(&self, cells: &mut CellWires, phase: usize) -> Vec<Wire> {
        let is_alive = cells.test(|state| state == 1);
        let odd_cell_flip = if self.lattice.points_up(true) { -1 } else { 1 };
        let mut sum = Sum::default();
        for &(dx, dy) in &self.neighbours {
            let mut seen = cells.at(is_alive, (dx, odd_cell_flip * dy));
            if dy != 0 {
                let from_even_cell = cells.at(is_alive, (dx, -odd_cell_flip * dy));
                seen = cells.builder.logic(Logic::Select, &[cells.phase[0], seen, from_even_cell]);
            }
            sum.add(cells, seen, 1);
        }
        let variables = [vec![is_alive], sum.bits(cells)].concat();
        let fires = cells.lookup(&variables, &|values| {
            let count = values >> 1;
            (count <= self.neighbours.len()).then(|| self.fires(phase, values & 1 == 1, count))
        });
        cells.generations(fires, self.states)
    }

    fn count(&self, phase: Phase, state_at: StateAt) -> Option<i32> {
        Some(self.live_neighbours(phase, state_at) as i32)
    }

    fn cause(&self, state: u8, count: Option<i32>) -> String {
        match state {
            0 | 1 => format!(": {}", text::counted(count.unwrap_or(0).unsigned_abs(), "neighbour")),
            _ => ", regardless of its neighbours".into(),
        }
    }

    fn reach(&self) -> i64 {
        self.neighbours.iter().map(|(dx, _)| dx.abs()).max().unwrap_or(1)
    }

    fn period(&self) -> Period {
        let has_blinking_background = self.counts[0][0] && !self.counts[1][self.neighbours.len()];
        Period { time: if has_blinking_background { 2 } else { 1 }, ..Period::CHESSBOARD }
    }

    /// The top-left triangle of a grid points down.
    fn has_blinking_background(&self) -> bool {
        self.period().time > 1
    }

    fn starting_at(&self, corner: &Point) -> Option<Arc<dyn CircuitFamily>> {
        let lattice = if corner.is_odd() { Lattice::UpturnedTriangular } else { Lattice::Triangular };
        Some(Arc::new(Self { lattice, ..self.clone() }))
    }
}
