//! Turns a circuit into one iteration of the loop, as vector instructions on values that are each assigned once.

use super::planes::{VECTOR_BYTES, plane_bytes, row_words, step_bytes};
use super::validate::ValidCircuit;
use crate::engine::kernel::block::Layout;
use crate::rule::circuit::{Gate, Logic, Wire};
use hashbrown::HashMap;

/// The result of an instruction, identified by that instruction's index in the listing.
pub(super) type Value = usize;

/// The vectors that [`Address::Constants`] refers to. The constants below are their indices.
pub(super) static CONSTANTS: [[u64; 4]; 4] = [[0; 4], [u64::MAX; 4], [1, 0, 0, 0], [0, 0, 0, 1]];
const ZEROS: usize = 0;
const ONES: usize = 1;
const FIRST_LANE: usize = 2;
const LAST_LANE: usize = 3;

/// An offset in bytes into one of the three areas of memory that the generated code uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Address {
    /// The offset counts from the loop's current position in the first plane.
    Cells(usize),
    Constants(usize),
    Spills(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Binary {
    And,
    Or,
    Xor,
    /// `!first & second`
    NotAnd,
    /// Adds the 64-bit lanes.
    Add,
    /// Shifts each 64-bit lane of the first operand by the number in the same lane of the second.
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Unary {
    /// Shifts each 64-bit lane right by one bit.
    Halve,
    /// Moves lane `i` to lane `i + 1`, and the last lane to the first.
    RotateUp,
    RotateDown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Instruction {
    /// Names a value in memory. The allocator loads it only when an instruction needs it in a register.
    Load(Address),
    Unary(Unary, Value),
    Binary(Binary, Value, Value),
    Store(Address, Value),
}

impl Instruction {
    pub(super) fn inputs(self) -> impl Iterator<Item = Value> {
        match self {
            Self::Load(_) => [None, None],
            Self::Unary(_, value) | Self::Store(_, value) => [Some(value), None],
            Self::Binary(_, first, second) => [Some(first), Some(second)],
        }
        .into_iter()
        .flatten()
    }
}

/// Lists the instructions for the circuit of a transposed rule. The circuit's west and east therefore mean up and
/// down in memory, and its north and south mean left and right. All stores come last.
pub(super) fn build(circuit: ValidCircuit, layout: Layout) -> Vec<Instruction> {
    let mut builder =
        ListingBuilder { circuit, layout, instructions: Vec::new(), known: HashMap::new(), values: HashMap::new() };
    let mut stores = Vec::new();
    for half in 0..step_bytes(layout) / VECTOR_BYTES {
        for (plane, &output) in circuit.outputs().iter().enumerate() {
            let mut value = builder.value(output, 0, half);
            // A value that is only copied must be read before any store can overwrite it.
            if matches!(builder.instructions[value], Instruction::Load(_)) {
                value = builder.binary(Binary::Or, value, value);
            }
            stores.push(Instruction::Store(builder.address(plane, -1, half), value));
        }
    }
    [builder.instructions, stores].concat()
}

struct ListingBuilder<'a> {
    circuit: ValidCircuit<'a>,
    layout: Layout,
    instructions: Vec<Instruction>,
    /// The value of each instruction so far, so that equal instructions are listed once.
    known: HashMap<Instruction, Value>,
    /// The value of each wire, by wire, row (-1 to 1) and half of the row.
    values: HashMap<(Wire, isize, usize), Value>,
}

impl ListingBuilder<'_> {
    fn add(&mut self, instruction: Instruction) -> Value {
        *self.known.entry(instruction).or_insert_with(|| {
            self.instructions.push(instruction);
            self.instructions.len() - 1
        })
    }

    fn binary(&mut self, kind: Binary, first: Value, second: Value) -> Value {
        self.add(Instruction::Binary(kind, first, second))
    }

    fn constant(&mut self, index: usize) -> Value {
        self.add(Instruction::Load(Address::Constants(VECTOR_BYTES * index)))
    }

    /// The loop's position is at row -1, the row above the one that it computes.
    fn address(&self, plane: usize, row: isize, half: usize) -> Address {
        assert!((-1..=1).contains(&row), "a valid circuit has a reach of one row");
        let row_offset = (row + 1) as usize * 8 * row_words(self.layout);
        Address::Cells(plane * plane_bytes(self.layout) + row_offset + half * VECTOR_BYTES)
    }

    fn value(&mut self, wire: Wire, row: isize, half: usize) -> Value {
        if let Some(&known) = self.values.get(&(wire, row, half)) {
            return known;
        }
        let value = match self.circuit.gate(wire) {
            Gate::Zero => self.constant(ZEROS),
            Gate::Plane(plane) => self.add(Instruction::Load(self.address(plane, row, half))),
            Gate::West(source) => self.value(source, row - 1, half),
            Gate::East(source) => self.value(source, row + 1, half),
            Gate::North(source) => self.left_of(source, row, half),
            Gate::South(source) => self.right_of(source, row, half),
            Gate::Logic(logic, inputs) => {
                let inputs = inputs.map(|input| self.value(input, row, half));
                self.logic(logic, inputs)
            }
        };
        self.values.insert((wire, row, half), value);
        value
    }

    /// Returns the wire's value at the left neighbour of each cell. The first half of a wide row holds its even cells
    /// and the second half holds its odd cells, so a cell's neighbours are always in the other half.
    fn left_of(&mut self, wire: Wire, row: isize, half: usize) -> Value {
        if self.layout == Layout::Square {
            let value = self.value(wire, row, half);
            return self.binary(Binary::Add, value, value);
        }
        let other = self.value(wire, row, 1 - half);
        if half == 1 {
            return other;
        }
        let rotated = self.add(Instruction::Unary(Unary::RotateUp, other));
        let shifts = self.constant(FIRST_LANE);
        self.binary(Binary::ShiftLeft, rotated, shifts)
    }

    fn right_of(&mut self, wire: Wire, row: isize, half: usize) -> Value {
        if self.layout == Layout::Square {
            let value = self.value(wire, row, half);
            return self.add(Instruction::Unary(Unary::Halve, value));
        }
        let other = self.value(wire, row, 1 - half);
        if half == 0 {
            return other;
        }
        let rotated = self.add(Instruction::Unary(Unary::RotateDown, other));
        let shifts = self.constant(LAST_LANE);
        self.binary(Binary::ShiftRight, rotated, shifts)
    }

    fn logic(&mut self, logic: Logic, [a, b, c]: [Value; 3]) -> Value {
        match logic {
            Logic::Table(_) => unreachable!("this circuit is not fused"),
            Logic::Not => {
                let ones = self.constant(ONES);
                self.binary(Binary::Xor, a, ones)
            }
            Logic::And => self.binary(Binary::And, a, b),
            Logic::Or => self.binary(Binary::Or, a, b),
            Logic::Xor => self.binary(Binary::Xor, a, b),
            Logic::AndNot => self.binary(Binary::NotAnd, b, a),
            Logic::Xor3 => {
                let differ = self.binary(Binary::Xor, a, b);
                self.binary(Binary::Xor, differ, c)
            }
            Logic::Majority => {
                let differ = self.binary(Binary::Xor, a, b);
                let both = self.binary(Binary::And, a, b);
                let decided_by_third = self.binary(Binary::And, differ, c);
                self.binary(Binary::Or, both, decided_by_third)
            }
            Logic::Select => {
                let if_set = self.binary(Binary::And, a, b);
                let if_clear = self.binary(Binary::NotAnd, a, c);
                self.binary(Binary::Or, if_set, if_clear)
            }
        }
    }
}
