//! Boolean circuits over bit planes, from which the CPU and GPU kernels are made.

use hashbrown::HashMap;

/// The output of a gate: its index in the circuit.
pub(crate) type Wire = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Logic {
    Not,
    And,
    Or,
    Xor,
    /// `a & !b`
    AndNot,
    Xor3,
    Majority,
    /// `if a { b } else { c }`
    Select,
    /// Any function of three inputs. Bit `a + 2 * b + 4 * c` of the number is its value.
    Table(u8),
}

impl Logic {
    /// The truth tables of the three inputs themselves.
    pub(crate) const INPUT_TABLES: [u8; 3] = [0xaa, 0xcc, 0xf0];

    pub(crate) fn arity(self) -> usize {
        match self {
            Self::Not => 1,
            Self::And | Self::Or | Self::Xor | Self::AndNot => 2,
            Self::Xor3 | Self::Majority | Self::Select | Self::Table(_) => 3,
        }
    }

    #[inline(always)]
    pub(crate) fn apply<T>(self, a: T, b: T, c: T) -> T
    where
        T: Copy + std::ops::Not<Output = T>,
        T: std::ops::BitAnd<Output = T> + std::ops::BitOr<Output = T> + std::ops::BitXor<Output = T>,
    {
        match self {
            Self::Not => !a,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::AndNot => a & !b,
            Self::Xor3 => a ^ b ^ c,
            Self::Majority => (a & b) | (c & (a ^ b)),
            Self::Select => (a & b) | (!a & c),
            Self::Table(table) => {
                let literal = |value: T, is_set: bool| if is_set { value } else { !value };
                let term = |row: u8| literal(a, row & 1 != 0) & literal(b, row & 2 != 0) & literal(c, row & 4 != 0);
                (0..8).filter(|row| table >> row & 1 == 1).fold(a & !a, |any, row| any | term(row))
            }
        }
    }

    /// Returns the operation's truth table, as [`Self::Table`] holds it.
    pub(crate) fn table(self) -> u8 {
        let [a, b, c] = Self::INPUT_TABLES;
        self.apply(a, b, c)
    }
}

/// One operation of a circuit.
///
/// `West` and `East` shift a wire that depends on one cell. `North` and `South` shift a wire that depends on one row.
/// Anything that is computed from a single row is therefore computed once, and used for three rows of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gate {
    Zero,
    /// One bit of the cell's state. If the rule varies in space, the bits of the cell's phase follow those of its state.
    Plane(usize),
    West(Wire),
    East(Wire),
    North(Wire),
    South(Wire),
    /// If the operation has fewer than three inputs, the unused ones repeat the first.
    Logic(Logic, [Wire; 3]),
}

impl Gate {
    pub(crate) fn inputs(&self) -> &[Wire] {
        match self {
            Self::Zero | Self::Plane(_) => &[],
            Self::West(wire) | Self::East(wire) | Self::North(wire) | Self::South(wire) => std::slice::from_ref(wire),
            Self::Logic(logic, inputs) => &inputs[..logic.arity()],
        }
    }

    pub(super) fn rewired(self, new: impl Fn(Wire) -> Wire) -> Self {
        match self {
            Self::Zero | Self::Plane(_) => self,
            Self::West(wire) => Self::West(new(wire)),
            Self::East(wire) => Self::East(new(wire)),
            Self::North(wire) => Self::North(new(wire)),
            Self::South(wire) => Self::South(new(wire)),
            Self::Logic(logic, inputs) => Self::Logic(logic, inputs.map(new)),
        }
    }
}

/// The gates, each after its inputs, and the output wire for each bit of the next state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Circuit {
    pub gates: Vec<Gate>,
    pub outputs: Vec<Wire>,
}

impl Circuit {
    /// The approximate number of two-input instructions for one word of cells.
    pub(crate) fn cost(&self) -> usize {
        let cost = |gate: &Gate| match gate {
            Gate::Logic(Logic::Majority | Logic::Select | Logic::Table(_), _) => 3,
            Gate::Logic(Logic::Xor3, _) | Gate::West(_) | Gate::East(_) => 2,
            Gate::Logic(..) => 1,
            _ => 0,
        };
        self.gates.iter().map(cost).sum()
    }

    /// Returns a circuit that treats the bits of the phase in space as further planes of state, which never change.
    pub(crate) fn keeping_phase(&self, phase_planes: usize) -> Self {
        let mut circuit = self.clone();
        for plane in self.outputs.len()..self.outputs.len() + phase_planes {
            circuit.outputs.push(circuit.gates.len());
            circuit.gates.push(Gate::Plane(plane));
        }
        circuit
    }

    /// The number of logic gates, which is the cost on hardware that runs any gate of three inputs as one instruction.
    pub(crate) fn logic_gates(&self) -> usize {
        self.gates.iter().filter(|gate| matches!(gate, Gate::Logic(..))).count()
    }
}

/// How hard to search for a small circuit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// A short search, for cases where a thorough one could take longer than the simulation.
    Quick,
    Thorough,
    /// A search for the fewest gates, where a gate may be any function of three inputs. It takes longest.
    ThreeInput,
}

impl Effort {
    /// Returns the effort to use instead where gates of three inputs are not single instructions.
    pub(crate) fn for_two_inputs(self) -> Self {
        if self == Self::ThreeInput { Self::Thorough } else { self }
    }
}

/// Builds a circuit, sharing equal gates.
#[derive(Clone)]
pub(crate) struct CircuitBuilder {
    pub effort: Effort,
    gates: Vec<Gate>,
    known: HashMap<Gate, Wire>,
}

impl CircuitBuilder {
    pub(crate) fn new(effort: Effort) -> Self {
        Self { effort, gates: Vec::new(), known: HashMap::new() }
    }

    pub(crate) fn add(&mut self, gate: Gate) -> Wire {
        *self.known.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            self.gates.len() - 1
        })
    }

    pub(crate) fn logic(&mut self, logic: Logic, inputs: &[Wire]) -> Wire {
        self.add(Gate::Logic(logic, std::array::from_fn(|input| *inputs.get(input).unwrap_or(&inputs[0]))))
    }

    /// Joins one or more wires with a two-input gate.
    pub(crate) fn reduce(&mut self, logic: Logic, wires: &[Wire]) -> Wire {
        wires[1..].iter().fold(wires[0], |joined, &wire| self.logic(logic, &[joined, wire]))
    }

    /// The low and high bit of the sum of two or three wires.
    pub(crate) fn sum(&mut self, wires: &[Wire]) -> [Wire; 2] {
        let adder = if wires.len() == 2 { [Logic::Xor, Logic::And] } else { [Logic::Xor3, Logic::Majority] };
        adder.map(|logic| self.logic(logic, wires))
    }

    /// The wire's value at another cell. Only a `RangedCircuit` can run shifts by more than one cell.
    pub(crate) fn at(&mut self, mut wire: Wire, (dx, dy): (i64, i64)) -> Wire {
        for _ in 0..dx.abs() {
            wire = self.add(if dx < 0 { Gate::West(wire) } else { Gate::East(wire) });
        }
        for _ in 0..dy.abs() {
            wire = self.add(if dy < 0 { Gate::North(wire) } else { Gate::South(wire) });
        }
        wire
    }

    /// Returns a circuit with only the gates that the outputs need.
    pub(crate) fn finish(&self, outputs: &[Wire]) -> Circuit {
        let mut needed = vec![false; self.gates.len()];
        for &wire in outputs {
            needed[wire] = true;
        }
        for wire in (0..self.gates.len()).rev() {
            if needed[wire] {
                for &input in self.gates[wire].inputs() {
                    needed[input] = true;
                }
            }
        }
        let mut renamed = vec![0; self.gates.len()];
        let mut gates = Vec::new();
        for wire in (0..self.gates.len()).filter(|&wire| needed[wire]) {
            renamed[wire] = gates.len();
            gates.push(self.gates[wire].rewired(|input| renamed[input]));
        }
        Circuit { gates, outputs: outputs.iter().map(|&wire| renamed[wire]).collect() }
    }
}
