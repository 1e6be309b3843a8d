//! One turn of the loop, as instructions on 256-bit values that are each assigned once.

use super::{plane_lines, row_words};
use crate::engine::kernel::Layout;
use crate::rule::circuit::{Circuit, Gate, Logic, Wire};
use hashbrown::HashMap;

/// The result of an instruction: its index.
pub(super) type Value = usize;

pub(super) static CONSTANTS: [[u64; 4]; 4] = [[0; 4], [u64::MAX; 4], [1, 0, 0, 0], [0, 0, 0, 1]];
const ZEROS: i32 = 0;
const ONES: i32 = 1;
const FIRST_LANE: i32 = 2;
const LAST_LANE: i32 = 3;

/// In bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Address {
    /// From where the loop has got to.
    Cells(i32),
    Constants(i32),
    Spills(i32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Binary {
    And,
    Or,
    Xor,
    /// `!first & second`
    NotAnd,
    Add,
    /// Each 64-bit lane of the first, by that of the second.
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Unary {
    /// Each 64-bit lane.
    Halve,
    /// Lane `i` goes to `i + 1`, round the end.
    RotateUp,
    RotateDown,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Instruction {
    /// It is left in memory until a register is needed.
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

struct Listing<'a> {
    circuit: &'a Circuit,
    layout: Layout,
    instructions: Vec<Instruction>,
    known: HashMap<Instruction, Value>,
    /// By wire, row from -1 to 1, and half of the row.
    values: HashMap<(Wire, i32, i32), Value>,
}

/// The circuit's west and east are taken for up and down, and its north and south for left and right.
pub(super) fn of(circuit: &Circuit, layout: Layout) -> Vec<Instruction> {
    let mut listing =
        Listing { circuit, layout, instructions: Vec::new(), known: HashMap::new(), values: HashMap::new() };
    let mut stores = Vec::new();
    for half in 0..if layout == Layout::Wide { 2 } else { 1 } {
        for (plane, &output) in circuit.outputs.iter().enumerate() {
            let mut value = listing.value(output, 0, half);
            // It has to be read before any store can overwrite it.
            if matches!(listing.instructions[value], Instruction::Load(_)) {
                value = listing.binary(Binary::Or, value, value);
            }
            stores.push(Instruction::Store(listing.address(plane, -1, half), value));
        }
    }
    [listing.instructions, stores].concat()
}

impl Listing<'_> {
    fn add(&mut self, instruction: Instruction) -> Value {
        *self.known.entry(instruction).or_insert_with(|| {
            self.instructions.push(instruction);
            self.instructions.len() - 1
        })
    }

    fn binary(&mut self, kind: Binary, first: Value, second: Value) -> Value {
        self.add(Instruction::Binary(kind, first, second))
    }

    fn constant(&mut self, index: i32) -> Value {
        self.add(Instruction::Load(Address::Constants(32 * index)))
    }

    fn address(&self, plane: usize, row: i32, half: i32) -> Address {
        Address::Cells(
            (plane * plane_lines(self.layout) * 64) as i32 + (row + 1) * 8 * row_words(self.layout) as i32 + 32 * half,
        )
    }

    fn value(&mut self, wire: Wire, row: i32, half: i32) -> Value {
        if let Some(&known) = self.values.get(&(wire, row, half)) {
            return known;
        }
        let value = match self.circuit.gates[wire] {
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

    /// A wide row is woven: its halves hold the even and the odd cells.
    fn left_of(&mut self, wire: Wire, row: i32, half: i32) -> Value {
        if self.layout == Layout::Square {
            let value = self.value(wire, row, half);
            return self.binary(Binary::Add, value, value);
        }
        let other = self.value(wire, row, 1 - half);
        if half == 1 {
            return other;
        }
        let (rotated, counts) = (self.add(Instruction::Unary(Unary::RotateUp, other)), self.constant(FIRST_LANE));
        self.binary(Binary::ShiftLeft, rotated, counts)
    }

    fn right_of(&mut self, wire: Wire, row: i32, half: i32) -> Value {
        if self.layout == Layout::Square {
            let value = self.value(wire, row, half);
            return self.add(Instruction::Unary(Unary::Halve, value));
        }
        let other = self.value(wire, row, 1 - half);
        if half == 0 {
            return other;
        }
        let (rotated, counts) = (self.add(Instruction::Unary(Unary::RotateDown, other)), self.constant(LAST_LANE));
        self.binary(Binary::ShiftRight, rotated, counts)
    }

    fn logic(&mut self, logic: Logic, [a, b, c]: [Value; 3]) -> Value {
        match logic {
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
                let (differ, both) = (self.binary(Binary::Xor, a, b), self.binary(Binary::And, a, b));
                let decided = self.binary(Binary::And, differ, c);
                self.binary(Binary::Or, both, decided)
            }
            Logic::Select => {
                let (chosen, other) = (self.binary(Binary::And, a, b), self.binary(Binary::NotAnd, a, c));
                self.binary(Binary::Or, chosen, other)
            }
        }
    }
}
