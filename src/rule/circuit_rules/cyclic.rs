//! Cyclic rules, in which a cell takes the next state of a cycle once enough of its neighbours have that state.

use super::family::{CircuitFamily, CircuitRule, StateAt};
use super::wires::{CellWires, Sum};
use crate::geometry::Area;
use crate::rule::circuit::{Logic, Wire};
use crate::rule::colour::{NIGHT, glowing, rgb};
use crate::rule::definition::Definition;
use crate::rule::error::{SpellingError, number};
use crate::rule::family::Family;
use crate::rule::look::Look;
use crate::rule::neighbourhood::{CENTRE, Neighbourhood};
use crate::rule::period::Phase;
use crate::rule::ranged::RangedRule;
use crate::rule::three_by_three::ThreeByThree;
use crate::rule::truth_table::TruthTable;
use crate::text;

/// This is MCell's limit too. The circuit grows with the area of the neighbourhood.
const MAX_RANGE: u32 = 10;

#[derive(Debug)]
struct Cyclic {
    range: i64,
    threshold: usize,
    states: u16,
    is_diamond: bool,
}

/// Reads MCell's `R1/T3/C3/NM`, which may end in `/GH`.
pub(super) fn parse(text: &str) -> Option<Result<Definition, SpellingError<'_>>> {
    let (range, rest) = text.strip_prefix('r')?.split_once("/t")?;
    let read = || {
        let mistake = |part| SpellingError::new(part, "a cyclic rule is written like R1/T3/C3/NM or R2/T4/C5/NN/GH");
        let (threshold, rest) = rest.split_once("/c").ok_or_else(|| mistake(rest))?;
        let (states, options) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let neighbourhood = options.strip_suffix("/gh").unwrap_or(options);
        if !["", "/nm", "/nn"].contains(&neighbourhood) {
            return Err(mistake(neighbourhood));
        }
        let mut rule = Cyclic {
            range: number(range, "the range", 1, MAX_RANGE)?.into(),
            threshold: 1,
            states: number(states, "the number of states", 2, 256)? as u16,
            is_diamond: neighbourhood == "/nn",
        };
        rule.threshold = number(threshold, "the threshold", 1, rule.neighbours().count() as u32)? as usize;
        Ok(if neighbourhood == options { Definition::Circuit(CircuitRule::new(rule)) } else { rule.excitable() })
    };
    Some(read())
}

impl Cyclic {
    fn neighbours(&self) -> impl Iterator<Item = (i64, i64)> {
        let is_neighbour =
            |&(dx, dy): &(i64, i64)| (dx, dy) != (0, 0) && (!self.is_diamond || dx.abs() + dy.abs() <= self.range);
        Area::sized(0, 0, 1, 1).grown(self.range).points().filter(is_neighbour)
    }

    fn successor(&self, state: u8) -> u8 {
        ((u16::from(state) + 1) % self.states) as u8
    }

    fn successors_around(&self, state_at: StateAt) -> usize {
        let successor = self.successor(state_at(0, 0));
        self.neighbours().filter(|&(dx, dy)| state_at(dx, dy) == successor).count()
    }

    /// Returns the Greenberg-Hastings form, in which only state 0 waits for its neighbours. That is a Generations rule
    /// without survival.
    fn excitable(&self) -> Definition {
        if self.range > 1 {
            let rule = RangedRule::without_survival(self.range, self.is_diamond, self.threshold as i32, self.states);
            return Definition::Ranged(rule);
        }
        let shape = if self.is_diamond { Neighbourhood::VonNeumann } else { Neighbourhood::Moore };
        let table = TruthTable::from_fn(|index| index & CENTRE == 0 && shape.count(index) >= self.threshold);
        Definition::ThreeByThree(ThreeByThree::new(shape, table), Family::with_states(self.states))
    }
}

impl CircuitFamily for Cyclic {
    fn states(&self) -> u16 {
        self.states
    }

    fn spelling(&self) -> String {
        let Self { range, threshold, states, is_diamond } = self;
        format!("R{range}/T{threshold}/C{states}/{}", if *is_diamond { "NN" } else { "NM" })
    }

    fn look(&self) -> Look {
        let last = f32::from(self.states - 1);
        let colour = |state: u16| if state == 0 { rgb(NIGHT) } else { glowing(f32::from(state) / last) };
        Look::coloured((0..self.states).map(|state| (String::new(), colour(state))).collect())
    }

    fn next_state(&self, _: Phase, state_at: StateAt) -> u8 {
        let state = state_at(0, 0);
        if self.successors_around(state_at) >= self.threshold { self.successor(state) } else { state }
    }

    fn outputs(&self, cells: &mut CellWires, _: usize) -> Vec<Wire> {
        let own = cells.planes.wires.clone();
        let successor = cells.mapped(|state| self.successor(state));
        // Counting the neighbours that differ from the successor saves a negation for each of them.
        let mut others = Sum::default();
        for offset in self.neighbours() {
            let mut differences = Vec::new();
            for (&plane, &wanted) in own.iter().zip(&successor) {
                let seen = cells.at(plane, offset);
                differences.push(cells.builder.logic(Logic::Xor, &[seen, wanted]));
            }
            let differs = cells.builder.reduce(Logic::Or, &differences);
            others.add(cells, differs, 1);
        }
        let size = others.most;
        let bits = others.bits(cells);
        let advances = cells.lookup(&bits, &|others| Some(size.checked_sub(others)? >= self.threshold));
        cells.select(advances, &successor, &own)
    }

    fn count(&self, _: Phase, state_at: StateAt) -> Option<i32> {
        Some(self.successors_around(state_at) as i32)
    }

    fn cause(&self, state: u8, count: Option<i32>) -> String {
        let neighbours = text::counted(count.unwrap_or(0).unsigned_abs(), "neighbour");
        format!(": it has {neighbours} in state {}, and needs {}", self.successor(state), self.threshold)
    }

    fn reach(&self) -> i64 {
        self.range
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn soup_states(&self) -> u16 {
        self.states
    }
}
