//! Turns a circuit into one iteration of the loop, as vector instructions on values that are each assigned once.

use super::architecture::Architecture;
use super::planes::{plane_bytes, row_words};
use super::validate::ValidCircuit;
use crate::engine::kernel::block::Layout;
use crate::rule::circuit::{Gate, Logic, Wire};
use hashbrown::HashMap;

/// The result of an instruction, identified by that instruction's index in the listing.
pub(super) type Value = usize;

/// The memory that [`Address::Constants`] refers to.
#[repr(C, align(64))]
pub(super) struct Constants([[u64; 8]; 4]);

pub(super) static CONSTANTS: Constants =
    Constants([[0; 8], [u64::MAX; 8], [1, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, ONE_TO_THE_RIGHT]]);
/// NEON has one instruction for both directions, which shifts to the right by a negative number.
const ONE_TO_THE_RIGHT: u64 = if cfg!(target_arch = "aarch64") { 1_u64.wrapping_neg() } else { 1 };
// These are offsets in the constants. The vector for a shift of the last lane is at their end.
const ZEROS: usize = 0;
const ONES: usize = 64;
const FIRST_LANE: usize = 128;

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
    Ternary(Logic, [Value; 3]),
    Store(Address, Value),
}

impl Instruction {
    pub(super) fn inputs(self) -> impl Iterator<Item = Value> {
        match self {
            Self::Load(_) => [None, None, None],
            Self::Unary(_, value) | Self::Store(_, value) => [Some(value), None, None],
            Self::Binary(_, first, second) => [Some(first), Some(second), None],
            Self::Ternary(_, inputs) => inputs.map(Some),
        }
        .into_iter()
        .flatten()
    }
}

/// Lists the instructions for the circuit of a transposed rule. The circuit's west and east therefore mean up and
/// down in memory, and its north and south mean left and right. All stores come last.
pub(super) fn build(circuit: ValidCircuit, layout: Layout, architecture: Architecture) -> Vec<Instruction> {
    let mut builder = ListingBuilder {
        circuit,
        layout,
        architecture,
        instructions: Vec::new(),
        known: HashMap::new(),
        values: HashMap::new(),
    };
    let mut stores = Vec::new();
    for part in 0..architecture.parts(layout) {
        for (plane, &output) in circuit.outputs().iter().enumerate() {
            let mut value = builder.value(output, 0, part);
            // A value that is only copied must be read before any store can overwrite it.
            if matches!(builder.instructions[value], Instruction::Load(_)) {
                value = builder.binary(Binary::Or, value, value);
            }
            stores.push(Instruction::Store(builder.address(plane, -1, part), value));
        }
    }
    [builder.instructions, stores].concat()
}

struct ListingBuilder<'a> {
    circuit: ValidCircuit<'a>,
    layout: Layout,
    architecture: Architecture,
    instructions: Vec<Instruction>,
    /// The value of each instruction so far, so that equal instructions are listed once.
    known: HashMap<Instruction, Value>,
    /// The value of each wire, by wire, row (-1 to 1) and vector of the iteration.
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

    fn constant(&mut self, offset: usize) -> Value {
        self.add(Instruction::Load(Address::Constants(offset)))
    }

    /// The loop's position is at row -1, the row above the one that it computes.
    fn address(&self, plane: usize, row: isize, part: usize) -> Address {
        assert!((-1..=1).contains(&row), "a valid circuit has a reach of one row");
        let row_offset = (row + 1) as usize * 8 * row_words(self.layout);
        Address::Cells(plane * plane_bytes(self.layout) + row_offset + part * self.architecture.vector_bytes)
    }

    fn value(&mut self, wire: Wire, row: isize, part: usize) -> Value {
        if let Some(&known) = self.values.get(&(wire, row, part)) {
            return known;
        }
        let value = match self.circuit.gate(wire) {
            Gate::Zero => self.constant(ZEROS),
            Gate::Plane(plane) => self.add(Instruction::Load(self.address(plane, row, part))),
            Gate::West(source) => self.value(source, row - 1, part),
            Gate::East(source) => self.value(source, row + 1, part),
            Gate::North(source) => self.left_of(source, row, part),
            Gate::South(source) => self.right_of(source, row, part),
            Gate::Logic(logic, inputs) => {
                let inputs = inputs.map(|input| self.value(input, row, part));
                self.logic(logic, inputs)
            }
        };
        self.values.insert((wire, row, part), value);
        value
    }

    /// Returns the wire's value at the left neighbour of each cell. In a wide row, that is the same bit of the vector
    /// before. Only the first vector has to take it from another lane of the last.
    fn left_of(&mut self, wire: Wire, row: isize, part: usize) -> Value {
        if self.layout == Layout::Square {
            let value = self.value(wire, row, part);
            return self.binary(Binary::Add, value, value);
        }
        if part > 0 {
            return self.value(wire, row, part - 1);
        }
        let last = self.value(wire, row, self.architecture.parts(self.layout) - 1);
        let rotated = self.add(Instruction::Unary(Unary::RotateUp, last));
        let shifts = self.constant(FIRST_LANE);
        self.binary(Binary::ShiftLeft, rotated, shifts)
    }

    fn right_of(&mut self, wire: Wire, row: isize, part: usize) -> Value {
        if self.layout == Layout::Square {
            let value = self.value(wire, row, part);
            return self.add(Instruction::Unary(Unary::Halve, value));
        }
        if part + 1 < self.architecture.parts(self.layout) {
            return self.value(wire, row, part + 1);
        }
        let first = self.value(wire, row, 0);
        let rotated = self.add(Instruction::Unary(Unary::RotateDown, first));
        let shifts = self.constant(size_of::<Constants>() - self.architecture.vector_bytes);
        self.binary(Binary::ShiftRight, rotated, shifts)
    }

    fn logic(&mut self, logic: Logic, [a, b, c]: [Value; 3]) -> Value {
        let has_gate = self.architecture.has_gate;
        if logic.arity() == 3 && has_gate(logic) {
            return self.add(Instruction::Ternary(logic, [a, b, c]));
        }
        match logic {
            Logic::Table(_) => unreachable!("a circuit is only fused for an architecture that has every gate"),
            Logic::Majority if has_gate(Logic::Select) => {
                let differ = self.binary(Binary::Xor, a, b);
                self.logic(Logic::Select, [differ, c, a])
            }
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
