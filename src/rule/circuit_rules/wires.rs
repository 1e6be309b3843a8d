//! The wires from which a family builds its circuit, and arithmetic on them.

use crate::rule::circuit::{CircuitBuilder, Effort, Gate, Logic, Wire};
use crate::rule::compile;
use crate::rule::gates::Planes;
use crate::rule::minimise::minimise;
use crate::rule::period::Period;
use crate::rule::truth_table::TruthTable;

/// A circuit that is being built, with the inputs that describe one cell.
pub(in crate::rule) struct CellWires {
    pub(super) builder: CircuitBuilder,
    pub(super) planes: Planes,
    /// The bits of the cell's phase in space, lowest first.
    pub(super) phase: Vec<Wire>,
    is_transposed: bool,
}

impl CellWires {
    pub(super) fn new(states: u16, period: Period, effort: Effort, is_transposed: bool) -> Self {
        let mut builder = CircuitBuilder::new(effort);
        let planes = Planes::new(&mut builder, states);
        let first = planes.wires.len();
        let mut phase: Vec<Wire> =
            (0..period.phase_planes()).map(|bit| builder.add(Gate::Plane(first + bit))).collect();
        if is_transposed {
            phase.reverse();
        }
        Self { builder, planes, phase, is_transposed }
    }

    /// Returns the value at another cell of a wire that depends only on its own cell's state.
    pub(super) fn at(&mut self, wire: Wire, (dx, dy): (i64, i64)) -> Wire {
        self.builder.at(wire, if self.is_transposed { (dy, dx) } else { (dx, dy) })
    }

    /// Returns a wire's values at the other three cells of a 2x2 block: beside the cell, above or below it, and
    /// diagonally opposite. `origin` says whether the blocks begin in odd columns, and whether they begin in odd rows.
    pub(super) fn block_partners(&mut self, wire: Wire, origin: [bool; 2]) -> [Wire; 3] {
        // A circuit must shift along a row first. These are the family's axes along a row and along a column.
        let (row_axis, column_axis) = if self.is_transposed { (1, 0) } else { (0, 1) };
        let mut partner = |wire: Wire, axis: usize, (dx, dy): (i64, i64)| {
            let before = self.builder.at(wire, (-dx, -dy));
            let after = self.builder.at(wire, (dx, dy));
            let (if_odd, if_even) = if origin[axis] { (after, before) } else { (before, after) };
            self.builder.logic(Logic::Select, &[self.phase[axis], if_odd, if_even])
        };
        let in_row = partner(wire, row_axis, (1, 0));
        let in_column = partner(wire, column_axis, (0, 1));
        let diagonal = partner(in_row, column_axis, (0, 1));
        if self.is_transposed { [in_column, in_row, diagonal] } else { [in_row, in_column, diagonal] }
    }

    /// Returns a wire that is true where `holds` is true of the cell's state.
    pub(super) fn test(&mut self, holds: impl Fn(u8) -> bool) -> Wire {
        self.planes.test(&mut self.builder, holds)
    }

    /// Returns the wires of the state that `next` gives for the cell's state.
    pub(super) fn mapped(&mut self, next: impl Fn(u8) -> u8) -> Vec<Wire> {
        self.planes.next(&mut self.builder, &[], |state, _| Some(next(state)))
    }

    /// Chooses between the wires of two states.
    pub(super) fn select(&mut self, condition: Wire, if_true: &[Wire], if_false: &[Wire]) -> Vec<Wire> {
        let pairs = if_true.iter().zip(if_false);
        pairs.map(|(&first, &second)| self.builder.logic(Logic::Select, &[condition, first, second])).collect()
    }

    /// Returns a wire that is true where `holds` is true of the number that has these bits, lowest first. `holds`
    /// returns `None` for a number that cannot occur.
    pub(super) fn lookup(&mut self, bits: &[Wire], holds: &dyn Fn(usize) -> Option<bool>) -> Wire {
        if 1 << bits.len() <= TruthTable::ENTRIES {
            return minimise(&mut self.builder, bits, holds);
        }
        let (lower, highest) = bits.split_at(bits.len() - 1);
        let if_set = self.lookup(lower, &|number| holds(number | 1 << lower.len()));
        let if_clear = self.lookup(lower, holds);
        self.builder.logic(Logic::Select, &[highest[0], if_set, if_clear])
    }

    /// Returns the next state of a Generations rule. `fires` is true where a cell would be born or would survive.
    pub(super) fn generations(&mut self, fires: Wire, states: u16) -> Vec<Wire> {
        compile::generations(&mut self.builder, &self.planes, fires, states)
    }
}

/// Adds up weighted wires. It reduces them as they arrive, so that few are in use at a time.
#[derive(Default)]
pub(super) struct Sum {
    /// For each power of two, the wires that have that weight. There are never more than two.
    columns: Vec<Vec<Wire>>,
    /// The highest possible total.
    pub(super) most: usize,
}

impl Sum {
    pub(super) fn add(&mut self, cells: &mut CellWires, wire: Wire, weight: usize) {
        self.most += weight;
        for column in (0..usize::BITS as usize).filter(|column| weight >> column & 1 == 1) {
            self.push(cells, column, wire);
        }
    }

    fn push(&mut self, cells: &mut CellWires, column: usize, wire: Wire) {
        self.columns.resize(self.columns.len().max(column + 1), Vec::new());
        self.columns[column].push(wire);
        if self.columns[column].len() == 3 {
            self.reduce(cells, column);
        }
    }

    fn reduce(&mut self, cells: &mut CellWires, column: usize) {
        let [low, carry] = cells.builder.sum(&self.columns[column]);
        self.columns[column] = vec![low];
        self.push(cells, column + 1, carry);
    }

    /// Returns the bits of the total, lowest first.
    pub(super) fn bits(mut self, cells: &mut CellWires) -> Vec<Wire> {
        let zero = cells.builder.add(Gate::Zero);
        let length = self.most.max(1).ilog2() as usize + 1;
        self.columns.resize(self.columns.len().max(length), Vec::new());
        for column in 0..length {
            if self.columns[column].len() == 2 {
                self.reduce(cells, column);
            }
        }
        self.columns[..length].iter().map(|wires| wires.first().copied().unwrap_or(zero)).collect()
    }
}
